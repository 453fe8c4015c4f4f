"""Scores, read as 64-bit floats."""

from __future__ import annotations

from collections.abc import Iterator
from math import isnan
from typing import Any

from ..errors import InputError
from .arguments import quote
from .columns import Column, as_column, is_missing, missing_error, shape_error
from .containers import is_array, plain
from .float_widths import widened, width_of_floats

_EXACT_INTEGERS = 2.0**53


def read_scores(
    values: Any, name: str = "scores", start: int = 0, *, seen: dict[float, Any] | None = None
) -> Column:
    """A column of floats with no NaN. An array stays an array.

    Distinct values that would round to one float are refused. The batches of a stream share
    one `seen`, so that this also holds between batches.
    """
    values = list(values) if isinstance(values, Iterator) else values
    floats = _as_floats(as_column(values, name), name, start, seen)
    return widened(floats, width_of_floats(values))


def _as_floats(column: Column, name: str, start: int, seen: dict[float, Any] | None) -> Column:
    if is_array(column) and column.dtype.char in "efd" and not (column != column).any():
        return column.astype("d", copy=False)
    rows = plain(column)
    kinds = set(map(type, rows))
    is_floats = kinds <= {float} and not any(map(isnan, rows))
    if is_floats and seen is None:
        return rows
    floats = rows
    if str in kinds:
        _check_no_words(rows, name, start)
    if not is_floats:
        floats = [_to_float(v, name, row, len(rows)) for row, v in enumerate(rows, start)]
    is_large = max(map(abs, floats), default=0) >= _EXACT_INTEGERS
    if kinds <= {float, int, bool} and not is_large:
        return floats
    exact = list(map(plain, rows))
    if list(map(({} if seen is None else seen).setdefault, floats, exact)) != exact:
        raise InputError(
            f"{name} holds values that differ by less than a 64-bit float can show, "
            "so they would tie. Subtract a common offset, or pass their ranks."
        )
    return floats


def _check_no_words(rows: Column, name: str, start: int) -> None:
    """One stray word makes a reader of files give the whole column as text, so name that word."""
    for row, value in enumerate(rows, start):
        try:
            if isinstance(value, str) and not is_missing(value):
                float(value)
        except ValueError:
            raise InputError(
                f"{name} holds the text {quote(value)} at row {row}, which is no number. Correct "
                f"it, and convert the scores, as in [float(s) for s in {name}]."
            ) from None


def _to_float(value: Any, name: str, row: int, rows: int) -> float:
    value = plain(value)
    if is_missing(value):
        way_out = "Give it the score that it would get in use, such as -inf if it is not flagged"
        raise missing_error(name, row, value, way_out)
    if isinstance(value, (str, bytes)):
        raise InputError(
            f"{name} holds the text {quote(value)} at row {row}. Convert the scores "
            f"first, as in [float(s) for s in {name}]."
        )
    if isinstance(value, (tuple, list)):
        raise shape_error(name, (rows, len(value)))
    try:
        return float(value)
    except (TypeError, ValueError, OverflowError):
        raise InputError(
            f"{name} holds {quote(value)} at row {row}. Give one real number per row, "
            "within the range of a float."
        ) from None
