"""Columns: one value a row, from any container, and the errors for what is not that."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime, timezone
from itertools import combinations
from operator import is_
from typing import Any

from ..errors import InputError
from .arguments import quote, read_share, to_number
from .containers import (
    index_keys,
    is_array,
    is_lazy,
    is_ordered,
    is_reordered,
    plain,
    shape_of,
    unboxed,
)

# A list, a tuple, or a flat NumPy array of numbers.
Column = Any

BATCH_ROWS = 1 << 15
# Types that hash and compare by value.
SIMPLE = frozenset({bool, int, float, str, bytes, type(None)})
COMPARE_MULTILABEL = "To compare models, pass its reports to compare_results."
ONE_LABEL_TO_FIT = (
    "Study and cross_validate take one label a row. For multilabel rows, use split.holdout or "
    "split.kfold, fit the model yourself, and judge it with evaluate_multilabel."
)


def by_value(value: Any) -> Any:
    """The value in a form that hashes and compares by value. Most values already do."""
    if type(value) in SIMPLE:
        return value
    value = plain(value)
    if isinstance(value, tuple) and not SIMPLE.issuperset(map(type, value)):
        parts = [tuple(p) if isinstance(p, list) else p for p in map(by_value, value)]
        return value if all(map(is_, parts, value)) else tuple(parts)
    if hasattr(value, "nanosecond"):  # a pandas Timestamp
        return value.isoformat() if value.nanosecond > 0 and not value.tzinfo else value
    if isinstance(value, datetime) and not isinstance(value.tzinfo, timezone):
        # Within one zone, Python equates the two passes through a repeated hour.
        offset = value.utcoffset()
        return value if offset is None else value.replace(tzinfo=timezone(offset))
    is_long_double = hasattr(value, "dtype") and hasattr(value, "as_integer_ratio")
    return float(value) if is_long_double and float(value) == value else value


def is_missing(value: Any) -> bool:
    """None, NaN, NaT, `pd.NA`, a masked value or blank text."""
    value = value if type(value) in SIMPLE else plain(value)
    if isinstance(value, (str, bytes)):
        return not value.strip()
    try:
        if isinstance(value, tuple):
            return any(part != part for part in value)
        return value is None or bool(value != value)
    except TypeError:  # pd.NA is neither true nor false
        return True


def missing_error(name: str, row: int, value: object, way_out: str = "") -> InputError:
    # Advise dropping a row only if its truth is missing: rows that a model leaves unanswered
    # are its hardest, so dropping those would flatter it.
    drop = ", or drop that row from every column" if name in ("y", "y_true") else ""
    way_out = way_out or f"Fill it in{drop}"
    if name in ("y_true", "correct"):
        way_out += ". If only a sample is labelled, say how it was picked, with strata= or judge="
        way_out += "; a plain random sample has the same stratum on every row"
    return InputError(f"{name} has a missing value at row {row}: {quote(value)}. {way_out}.")


def check_ordered(values: object, name: str) -> None:
    """Refuse what cannot be rows in order."""
    if not is_ordered(values):
        hint = ""
        if isinstance(values, str):
            hint = f" For a column, pass data[{quote(values)}] and not its name."
        elif is_lazy(values):
            hint = " For a lazy frame, call .collect() first."
        elif isinstance(values, Mapping) and values:
            hint = f" It holds several by name: take one, such as [{quote(next(iter(values)))}]."
        raise InputError(
            f"{name} is of type {type(values).__name__}, but a sequence with one "
            f"value per row is expected, such as a list, an array or a Series.{hint}"
        )


def as_column(values: Any, name: str) -> Column:
    """A whole column, as a list, a tuple or a flat NumPy array of numbers."""
    check_ordered(values, name)
    check_one_column(values, name)
    values = unboxed(values)
    if shape_of(values) is not None:
        check_one_column(values, name)
        if is_array(values):
            return values.reshape(-1)
        values = plain(values)
    rows = values if isinstance(values, (list, tuple)) else list(values)
    if rows and (isinstance(rows[0], list) or shape_of(rows[0]) is not None):
        rows = list(map(plain, rows))
        for row in rows:
            if isinstance(row, list) and len(row) != 1:
                from .shapes import shape_error

                raise shape_error(name, (len(rows), len(row)), rows[:BATCH_ROWS])
        rows = [row[0] if isinstance(row, list) else row for row in rows]
    return rows


def check_one_column(values: Any, name: str) -> None:
    if (shape_of(values) or ())[1:] not in ((), (1,)):
        from .shapes import table_error

        raise table_error(values, name)


def check_lengths(**lengths: int) -> None:
    """Refuse arguments that differ in their number of rows."""
    (first, expected), *others = lengths.items()
    for name, length in others:
        if length != expected:
            hint = "" if length and expected else " A generator's source can be read only once."
            raise InputError(
                f"{first} has {expected:,} rows but {name} has {length:,}. Pass the "
                f"same rows, in the same order, to both.{hint}"
            )


def check_has_rows(rows: float, *names: str) -> None:
    if not rows:
        verb = "have" if len(names) > 1 else "has"
        raise InputError(
            f"{' and '.join(names)} {verb} 0 rows. Check the filter or split that "
            "made the data, and that no generator was already used up."
        )


def check_aligned(**columns: Any) -> None:
    """Refuse pandas objects that would pair differently by index than by position."""
    for first, second in combinations(columns, 2):
        if is_reordered(index_keys(columns[first]), index_keys(columns[second])):
            raise InputError(
                f"{first} and {second} hold the same index keys in another order. Align them, "
                f"as in {second}.loc[{first}.index], or pass .to_numpy() to pair the rows by "
                "position."
            )


# A width goes by its letter in `struct`.
DOUBLE = "d"


# Within these, products of four sums of weights stay in the range of a float.
_LEAST, LARGEST = 1e-30, 1e20


def read_weights(values: Any, name: str = "weights", start: int = 0) -> list[float]:
    """A new list of finite weights of at least 0, from a column that begins at row `start`."""
    column = as_column(values, name)
    if is_array(column) and len(column) and column.min() >= 0 and float(column.max()) <= LARGEST:
        return list(column.astype("d", copy=False).tolist())
    rows = plain(column)
    if set(map(type, rows)) <= {float, int, bool}:
        with suppress(OverflowError):
            weights = list(map(float, rows))
            # `min` can miss a NaN, but the sum cannot.
            if min(weights, default=0) >= 0 and sum(weights) <= LARGEST:
                return weights
    return [_read_weight(plain(value), row) for row, value in enumerate(rows, start)]


def _read_weight(value: object, row: int) -> float:
    weight = value if isinstance(value, bool) else to_number(value)
    if not 0 <= weight <= LARGEST:
        way_out = "Convert the text first." if isinstance(value, str) else "Correct it."
        raise InputError(
            f"weights holds {quote(value)} at row {row}, but a weight is a finite number from 0 "
            f"to {LARGEST:g}. {way_out} A weight of 0 leaves its row out."
        )
    return float(weight)


def first_weight(weights: list[float]) -> float:
    """The first weight that is large enough to count, or else 0."""
    return next(filter(_LEAST.__le__, weights), 0.0)


def check_some_weight(heaviest: float, rows: str = "") -> None:
    if heaviest < _LEAST:
        raise InputError(
            f"weights are all 0{rows}, or under {_LEAST:g}, so no row is left to judge. Give some "
            "rows a weight; multiplying them all by one number changes no result."
        )


def read_prevalence(value: object, is_binary: bool = True) -> float | None:
    if value is not None and not is_binary:
        raise InputError(
            "prevalence is the positives' share, which needs two classes. For more, give each "
            "row its class's real share over its share here, as weights=."
        )
    return None if value is None else read_share(value, "prevalence", 0.01)
