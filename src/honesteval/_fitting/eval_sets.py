"""Test rows that reach `fit` through `fit_params`, as a set for early stopping."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from math import sqrt
from typing import Any

from .._inputs.columns import has_method
from .._inputs.rows import row_keys
from .._inputs.tables import row_count

# The arguments that take features alone, in scikit-learn and LightGBM.
_FEATURES_ALONE = ("X_val", "eval_X")
_MOST_SETS = 10
_STANDARD_DEVIATIONS = 4


def find_test_rows(X: Any, tested: Iterable[int], params: Mapping[str, Any]) -> dict[str, int]:
    """For each argument that holds test rows, how many. `params` are not cut to the rows."""
    found: dict[str, int] = {}
    tables = [
        (name, table)
        for name, value in params.items()
        for table in _tables(value, str(name).endswith(_FEATURES_ALONE))
    ]
    rows = sorted(set(tested)) if tables else []
    for name, table in tables:
        with suppress(Exception):  # it is no table of rows, or will not give them up
            if held := _count_held(X, rows, table):
                found[name] = max(held, found.get(name, 0))
    return found


def _tables(value: Any, is_features: bool) -> Iterator[Any]:
    """The features in (X, y), in a list of those, or in CatBoost's `Pool`."""
    is_short = isinstance(value, (list, tuple)) and 0 < len(value) <= _MOST_SETS
    if is_short and len(value) > 1 and _is_long(value[0]) and not is_features:
        yield value[0]
    elif is_short:
        for item in value:
            yield from _tables(item, is_features)
    elif has_method(value, "get_features") or (is_features and _is_long(value)):
        yield value


def _is_long(value: Any) -> bool:
    if isinstance(value, (list, tuple, range)):
        return len(value) > _MOST_SETS
    return bool(getattr(value, "shape", None)) and not has_method(value, "get_features")


def _count_held(X: Any, tested: Sequence[int], table: Any) -> int:
    """The test rows that stand in the table, or 0 if chance explains them."""
    is_pool = has_method(table, "get_features")
    table = table.get_features() if is_pool else table
    sparse = has_method(X, "tocsr") or has_method(table, "tocsr")

    def hashes(rows: Any) -> list[int]:
        keys: Iterable[Hashable] = row_keys(rows, sparse)
        return list(map(hash, map(_in_single_precision, keys) if is_pool else keys))

    keys, given = hashes(X), Counter(hashes(table))
    everywhere, test_keys = Counter(keys), [keys[row] for row in tested]
    if given in (everywhere, Counter(test_keys)):
        return len(tested)
    # With coarse features, other rows can equal test rows by chance. Good and Turing's
    # estimate says how often a row that stands once in X would recur in a table of this size.
    unique = [key for key in test_keys if everywhere[key] == 1]
    held, frequencies = sum(key in given for key in unique), Counter(everywhere.values())
    rate = 2 * (frequencies[2] + 1) / max(frequencies[1], 1)
    expected = len(unique) * rate * row_count(table) / len(keys)
    return held if held > expected + _STANDARD_DEVIATIONS * sqrt(expected) else 0


def _in_single_precision(row: Any) -> bytes:
    return array("f", (float("nan") if cell is None else cell for cell in row)).tobytes()
