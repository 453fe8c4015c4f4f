"""The leak checks that a study and a cross-validation run on their rows."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from math import sqrt
from typing import Any

from .._assessment.evidence import Evidence
from .._figures import counted
from .._inputs.containers import is_array, is_sparse, shape_of
from .._inputs.frames import array_column, has_array_columns
from .._inputs.tables import row_keys
from ..findings import Finding, warning
from ..split import TrainTest
from .audit import too_good
from .derived_rows import Neighbours, synthetic_rows
from .duplicates import Duplicates
from .setup import Setup, is_pool

# The arguments that take features alone, in scikit-learn and LightGBM.
_FEATURES_ALONE = ("X_val", "eval_X")
_MOST_SETS = 10
_SIEVE_COLUMNS = 8
_STANDARD_DEVIATIONS = 4


def leaks_in_rows(
    setup: Setup,
    evidence: Evidence,
    splits: Sequence[TrainTest],
    audited: Sequence[int],
    *,
    is_by_time: bool,
    is_kernel: bool,
) -> list[Finding]:
    """`evidence` has a part for each of the splits. Columns are tried on the `audited` rows."""
    return [
        *too_good(evidence, setup, audited, is_kernel=is_kernel),
        *Duplicates(setup, evidence, splits).findings(),
        *synthetic_rows(setup, evidence),
        # A model that is tested on later rows will have the same neighbours in real use.
        *(() if is_by_time else Neighbours(setup).findings(splits)),
    ]


def fitted_on_test_rows(
    setup: Setup, params: Mapping[str, Any], tested: Iterable[int]
) -> list[Finding]:
    """A warning if test rows reach `fit` through `fit_params`, as a set for early stopping."""
    held = rows_in_params(setup, params, tested)
    places = " and ".join(
        f"fit_params[{name!r}] holds {counted(rows, 'test row')}" for name, rows in held.items()
    )
    message = (
        f"The figures may be too good: {places}, which may stop the training or choose its best "
        "round. Use study.validation there, or have the model set aside some of its training rows."
    )
    return [warning("reused-rows", message)] if held else []


def rows_in_params(
    setup: Setup, params: Mapping[str, Any], tested: Iterable[int]
) -> dict[str, int]:
    """How many of these rows each of `fit_params` holds, if it holds any."""
    X = setup.X
    most_held: dict[str, int] = {}
    tables = [
        (name, table)
        for name, value in params.items()
        if not setup.is_by_row(value)
        for table in _tables(value, str(name).endswith(_FEATURES_ALONE))
    ]
    rows, hashes_of_X = sorted(set(tested)) if tables else [], cache(partial(_hashes, X))
    for name, table in tables:
        with suppress(Exception):  # it is no table of rows, or will not give them up
            features = table.get_features() if is_pool(table) else table
            if _is_apart(X, rows, features):
                continue
            sparse = is_sparse(X) or is_sparse(features)
            if held := _count_held(hashes_of_X(sparse), rows, _hashes(features, sparse)):
                most_held[name] = max(held, most_held.get(name, 0))
    return most_held


def _tables(value: Any, is_features: bool) -> Iterator[Any]:
    """The features in (X, y), in a list of those, or in CatBoost's `Pool`."""
    is_short = isinstance(value, (list, tuple)) and 0 < len(value) <= _MOST_SETS
    if is_short and len(value) > 1 and _is_long(value[0]) and not is_features:
        yield value[0]
    elif is_short:
        for item in value:
            yield from _tables(item, is_features)
    elif is_pool(value) or (is_features and _is_long(value)):
        yield value


def _is_long(value: Any) -> bool:
    if isinstance(value, (list, tuple, range)):
        return len(value) > _MOST_SETS
    return bool(shape_of(value)) and not is_pool(value)


def _is_apart(X: Any, rows: Sequence[int], table: Any) -> bool:
    """Whether a few columns already show that none of these rows stands in the table."""
    if not (has_array_columns(X) and has_array_columns(table)):
        return False
    for position in range(min(X.shape[1], table.shape[1], _SIEVE_COLUMNS)):
        columns = array_column(X, position), array_column(table, position)
        if all(is_array(column) and column.ndim == 1 for column in columns):
            cells, given = array("f", columns[0].tolist()), set(array("f", columns[1].tolist()))
            rows = [row for row in rows if cells[row] in given or cells[row] != cells[row]]
        if not rows:
            return True
    return False


def _hashes(table: Any, sparse: bool) -> list[int]:
    """In single precision, as a copy is often cast to float32 on its way to a booster."""
    return list(map(hash, map(_in_single_precision, row_keys(table, sparse))))


def _count_held(keys: Sequence[int], tested: Sequence[int], table: Sequence[int]) -> int:
    """The test rows that stand in the table, or 0 if chance explains them. Rows are hashes."""
    given = Counter(table)
    everywhere, test_keys = Counter(keys), [keys[row] for row in tested]
    if given in (everywhere, Counter(test_keys)):
        return len(tested)
    # With coarse features, other rows can equal test rows by chance. Good and Turing's
    # estimate says how often a row that stands once in X would recur in a table of this size.
    unique = [key for key in test_keys if everywhere[key] == 1]
    held, frequencies = sum(key in given for key in unique), Counter(everywhere.values())
    rate = 2 * (frequencies[2] + 1) / max(frequencies[1], 1)
    expected = len(unique) * rate * len(table) / len(keys)
    return held if held > expected + _STANDARD_DEVIATIONS * sqrt(expected) else 0


def _in_single_precision(key: Hashable) -> Hashable:
    if isinstance(key, (int, float)):
        return array("f", [key])[0]
    if not isinstance(key, tuple):
        return key
    try:
        return tuple(array("f", key))
    except TypeError:  # it holds text, a missing value or the cells of a sparse row
        return tuple(map(_in_single_precision, key))
