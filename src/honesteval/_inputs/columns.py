"""Columns: one value a row, from any container, and the errors for what is not that."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import datetime, timezone
from itertools import chain, combinations
from math import prod
from operator import is_
from typing import Any

from ..errors import InputError
from .arguments import quote, read_share, to_number
from .containers import (
    as_numbers,
    frame_names,
    holds_lists,
    index_keys,
    is_array,
    is_lazy,
    is_ordered,
    is_reordered,
    plain,
    shape_of,
    slice_rows,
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
RATERS = (
    "If the columns are raters, settle on one label a row, such as their majority vote; or "
    "evaluate one rater against another, whose kappa is their agreement."
)
_DROP_INDEX = "Drop it, or read the file with index_col=0."
SAVED_INDEX = f"Its first column counts the rows, as a saved index does. {_DROP_INDEX}"
_INDEX_NAMES = ("Unnamed: 0", "", "__index_level_0__")
# So many rows show whether a column counts them.
_PEEK = 20
_LABEL_COLUMNS = ("y", "y_true", "y_pred")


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
    return InputError(f"{name} has a missing value at row {row}: {quote(value)}. {way_out}.")


def shape_error(name: str, shape: tuple[int, ...], some_rows: Iterable[Any] = ()) -> InputError:
    rows = [row for row in some_rows if isinstance(row, (list, tuple))]
    is_flags = all(type(cell) in SIMPLE and cell in (0, 1) for row in rows for cell in row)
    way_out = (
        "For scores from predict_proba, take the positive class's column: [:, 1] if it is "
        "second in the model's classes_. For labels from rows with exactly one 1 each, take "
        "argmax(axis=1)."
    )
    if is_flags and rows and name == "y_true":
        way_out += f" For multilabel rows, use evaluate_multilabel. {COMPARE_MULTILABEL}"
    if len(set(map(len, rows))) > 1 or (is_flags and any(sum(row) != 1 for row in rows)):
        way_out = (
            "These look like multilabel rows, which hold any number of labels. Pass them to "
            "evaluate_multilabel, or judge one label as a column of 0 and 1, such as [:, j]. "
            f"{COMPARE_MULTILABEL}"
        )
    if name in _LABEL_COLUMNS and len(set(map(len, rows))) == 1:
        if is_flags and any(sum(row) != 1 for row in rows):
            way_out += f" {RATERS}"
        elif not is_flags and all(map(_is_rating, chain.from_iterable(rows))):
            way_out = f"{RATERS} If a row can have several labels, use evaluate_multilabel."
    if starts_with_row_numbers(rows):
        way_out = SAVED_INDEX
    if name == "y" and rows:
        way_out = f"{way_out} {ONE_LABEL_TO_FIT}"
    return InputError(f"{name} has shape {shape}, but one value per row is expected. {way_out}")


def _is_rating(cell: Any) -> bool:
    return not isinstance(cell, float) or cell.is_integer() or cell != cell


def starts_with_row_numbers(table: Any) -> bool:
    """Whether the first of several columns counts the rows, from 0 or from 1."""
    rows = list(map(plain, plain(unboxed(slice_rows(table, 0, _PEEK)))))
    firsts = [row[0] for row in rows if isinstance(row, (list, tuple)) and len(row) > 1]
    numbers = [first for first in firsts if type(first) in (int, float)]
    counted = list(range(len(rows) + 1))
    return len(rows) > 4 and numbers in (counted[:-1], counted[1:])


def check_no_saved_index(table: Any, name: str) -> None:
    """Refuse a frame with a column that is named as the readers of files name a saved index."""
    for column in frame_names(table) or ():
        if column in _INDEX_NAMES:
            raise InputError(
                f"{name} has the column {quote(column)}, which is a saved index. {_DROP_INDEX}"
            )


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
                raise shape_error(name, (len(rows), len(row)), rows[:BATCH_ROWS])
        rows = [row[0] if isinstance(row, list) else row for row in rows]
    return rows


def check_one_column(values: Any, name: str) -> None:
    if (shape_of(values) or ())[1:] not in ((), (1,)):
        raise table_error(values, name)


def table_error(table: Any, name: str) -> InputError:
    """For a table where a column is expected. Its first rows decide which way out is named."""
    check_no_saved_index(table, name)
    shape = shape_of(table) or ()
    if holds_lists(table) or not shape:
        rows = as_numbers(table)
        return shape_error(name, (len(rows), len(rows[0])), map(plain, rows[:BATCH_ROWS]))
    some = slice_rows(table, 0, 1 + 10**6 // (prod(shape[1:]) or 1))
    return shape_error(name, shape, map(plain, plain(unboxed(some))))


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
