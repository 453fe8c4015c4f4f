"""Read columns and tables of scores or prices, and keep the width of their floats."""

from __future__ import annotations

import re
import struct
import sys
from array import array
from collections.abc import Collection, Iterable, Iterator, Sequence
from math import isnan
from typing import Any

from .._inputs.arguments import quote, quote_all, read_share, to_number
from .._inputs.classes import in_order
from .._inputs.columns import DOUBLE, LARGEST, Column, as_column, is_missing, missing_error
from .._inputs.containers import (
    as_numbers,
    first_cell,
    frame_names,
    holds_lists,
    is_array,
    is_arrow,
    is_dataset,
    is_dataset_column,
    is_ordered,
    is_pandas,
    plain,
    row_count,
    shape_of,
)
from .._inputs.labels import Label, clean
from .._inputs.shapes import SAVED_INDEX, check_no_saved_index, shape_error, starts_with_row_numbers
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


def read_shares(values: Iterable[float], name: str, ends: tuple[int, ...]) -> tuple[float, ...]:
    given = [values] if isinstance(values, (int, float)) else plain(as_column(values, name))
    if not given:
        raise InputError(f"{name} is empty. Give at least one, such as [0.1].")
    return tuple(read_share(value, f"One of {name}", 0.1, ends) for value in given)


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
    of_first = cell_types(first)
    return of_first if of_first == {""} or len(set(map(type, cells))) == 1 else {""}


MAX_CELLS = 200_000_000


def table_width(values: Any) -> int:
    """The number of columns, which is 1 for anything that is no table."""
    if holds_lists(values):
        return len(first_cell(values))
    if (shape := shape_of(values)) is not None:
        return int(shape[1]) if len(shape) == 2 else 1
    first = plain(values[0]) if isinstance(values, (list, tuple)) and values else None
    return len(first) if isinstance(first, (list, tuple)) else 1


def column_classes(
    values: Any, name: str, declared: Sequence[Label] | None, truth: Collection[Label]
) -> tuple[Label, ...] | None:
    """Each column's class; or None for two unnamed columns, of which the user must take one."""
    check_no_saved_index(values, name)
    width = table_width(values)
    names = [clean(n) for n in frame_names(values) or ()]
    by_text = {str(label): label for label in declared or truth}
    named = tuple(by_text.get(str(column), column) for column in names)
    is_named = len(set(named)) == width and set(declared or truth) <= set(named)
    # pandas numbers the columns that nobody named.
    is_default = names == list(range(width))
    if is_named and not is_default and len(declared or named) == width:
        return named
    by_position = tuple(declared or range(width))
    is_at_odds = (is_named and named != by_position) or _spell_other_order(names, by_position)
    if declared and len(declared) == width and not is_at_odds:
        return by_position
    if not declared and width == 2:
        return None
    if not declared and set(truth) == set(by_position) and not is_at_odds:
        return by_position
    if starts_with_row_numbers(values):
        raise InputError(f"{name} has {width:,} columns. {SAVED_INDEX}")
    raise InputError(
        f"{name} has {width:,} columns, and which class each is for cannot be told from "
        f"{quote_all(declared or in_order(truth))}. Pass labels= with one class for each column, "
        "in their order, such as a model's classes_; and for a frame, pass its .to_numpy()."
    )


def _spell_other_order(names: Sequence[Label], classes: Sequence[Label]) -> bool:
    """Whether names such as "p_cat" and "p_dog" give the classes in another order."""
    texts, first = list(map(str, names)), str(names[0]) if names else ""
    for label in map(str, classes):
        for start in (n for n in range(len(first)) if first.startswith(label, n)):
            spelt = [f"{first[:start]}{other}{first[start + len(label) :]}" for other in classes]
            if set(spelt) == set(texts):
                return spelt != texts
    return False


def check_cells(rows: int, columns: int, name: str) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} has {rows:,} rows of {columns:,} scores, past the limit of {MAX_CELLS:,} "
            "in all. Pass a random sample of the rows, or only the predicted labels."
        )


def read_table(values: Any, name: str, order: Sequence[int]) -> Any:
    """The columns in this order: as an array of numbers, or as a list of tuples of floats."""
    check_cells(row_count(values), len(order), name)
    given, values = values, as_numbers(values)
    # The minimum is NaN if any value is.
    if is_array(values) and values.size and values.min() == values.min():
        return values if list(order) == sorted(order) else values.take(order, axis=1)
    table = list(map(plain, plain(values)))
    for row, scores in enumerate(table):
        if not isinstance(scores, (list, tuple)) or len(scores) != len(order):
            raise InputError(
                f"Row {row} of {name} is not {len(order)} scores. Give one for each class."
            )
    columns = list(zip(*table))
    rows = list(zip(*(read_scores(columns[index], name) for index in order))) if table else []
    return widened(rows, width_of_floats(given))


def with_zero_columns(table: Any, is_given: Sequence[bool]) -> Any:
    """The table's columns where `is_given`, and zeros between them."""
    if all(is_given):
        return table
    if not is_array(table):
        rows = map(iter, table)
        return [tuple(next(row) if given else 0.0 for given in is_given) for row in rows]
    wider = table[:, :1].repeat(len(is_given), axis=1)
    wider[:], wider[:, list(is_given)] = 0, table
    return wider
