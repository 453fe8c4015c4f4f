"""Columns of scores and of prices, and the width of their floats."""

from __future__ import annotations

import re
import struct
import sys
from array import array
from collections.abc import Iterator
from math import isnan
from typing import Any

from .._inputs.arguments import quote, to_number
from .._inputs.columns import (
    DOUBLE,
    LARGEST,
    Column,
    as_column,
    is_missing,
    missing_error,
    shape_error,
)
from .._inputs.containers import (
    frame_names,
    is_array,
    is_arrow,
    is_dataset,
    is_dataset_column,
    is_ordered,
    is_pandas,
    plain,
)
from ..errors import InputError

_NARROW = {"float32": "f", "float": "f", "float16": "e", "halffloat": "e"}


class _Widened(list[Any]):
    width: str


def width_of_floats(values: Any) -> str:
    """The width of a column or table, or the one that `widened` noted."""
    if isinstance(values, _Widened):
        return values.width
    if is_array(values) and values.dtype.metadata:
        return str(values.dtype.metadata.get("width", DOUBLE))
    widths = {_NARROW.get(name, DOUBLE) for name in cell_types(values)}
    return widths.pop() if len(widths) == 1 else DOUBLE


def widened(floats: Any, width: str) -> Any:
    """A list or an array of 64-bit floats, noted as having had this width."""
    if width == DOUBLE:
        return floats
    if is_array(floats):
        return floats.view(sys.modules["numpy"].dtype(DOUBLE, metadata={"width": width}))
    noted = _Widened(floats)
    noted.width = width
    return noted


def at_width(threshold: float, width: str) -> float:
    """The nearest float of this width. One that is out of its range stays as it is."""
    if width == DOUBLE:
        return threshold
    try:
        return float(struct.unpack(f"<{width}", struct.pack(f"<{width}", threshold))[0])
    except OverflowError:
        return threshold


def step_below_one(width: str) -> float:
    """The distance between neighbouring floats from 0.5 to 1."""
    return 2.0 ** -{"e": 11, "f": 24, DOUBLE: 53}[width]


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


def read_prices(values: Any, name: str) -> Column:
    """A new column of finite prices of at least 0. An array stays an array."""
    column = as_column(values, name)
    if is_array(column) and len(column) and column.min() >= 0 and float(column.max()) <= LARGEST:
        return column.astype("d")
    rows = plain(column)
    prices = (
        rows if set(map(type, rows)) <= {float, int} else list(map(to_number, map(plain, rows)))
    )
    for row, price in enumerate(prices):
        if not 0 <= price <= LARGEST:
            way_out = "Convert the text first" if isinstance(rows[row], str) else "Correct it"
            raise InputError(
                f"{name} holds {quote(plain(rows[row]))} at row {row}, but a price is a finite "
                f"number from 0 to {LARGEST:g}. {way_out}, or give 0 where an error costs nothing."
            )
    return list(map(float, prices))


def cell_types(values: Any) -> set[str]:
    """What the container calls its floats, such as "float32", with "" for any other type."""
    if is_dataset(values):
        kinds = [values.features[name] for name in frame_names(values) or ()]
    elif is_dataset_column(values):
        kinds = [values.features]
    elif is_arrow(values):
        kinds = [values.type] if frame_names(values) is None else values.schema.types
    elif frame_names(values) is not None and hasattr(values, "dtypes"):
        kinds = list(values.dtypes)
    elif isinstance(values, (array, memoryview)):
        kinds = [{"f": "float32", "e": "float16"}.get(memoryview(values).format)]
    else:
        kinds = [getattr(values, "dtype", "object" if isinstance(values, (list, tuple)) else "")]
    if list(map(str, kinds)) == ["object"]:
        return _types_of_objects(values)
    names = (re.search(r"\b(half)?float\d*", str(kind).lower()) for kind in kinds)
    return {name[0] if name else "" for name in names}


def _types_of_objects(values: Any) -> set[str]:
    """A list of NumPy's scalars or of arrays goes by its first, if all are of one type."""
    cells = values.iloc[:, 0] if is_pandas(values) and values.ndim == 2 else values
    first = next(iter(cells), None) if is_ordered(cells) else None
    found = cell_types(first)
    return found if found == {""} or len(set(map(type, cells))) == 1 else {""}
