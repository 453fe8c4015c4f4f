"""Taking rows and columns from other libraries' tables, and copying those."""

from __future__ import annotations

import sys
from array import array
from collections.abc import Hashable, Iterator, Sequence
from copy import copy, deepcopy
from itertools import pairwise
from typing import Any

from .containers import (
    by_position,
    frame_names,
    has_method,
    is_array,
    is_arrow,
    is_dataset,
    is_pandas,
    is_polars_frame,
    is_sparse,
    rows_of,
    shape_of,
    unboxed,
)


def is_indexed(values: Any) -> bool:
    """Whether rows can be counted and taken from it more than once."""
    is_sequence = hasattr(values, "__getitem__") and hasattr(values, "__len__")
    return is_sequence or shape_of(values) is not None


def is_sequence(values: Any) -> bool:
    """Whether this is a list, array or table, and so could hold one value a row."""
    is_held = isinstance(values, Sequence) or bool(shape_of(values)) or is_arrow(values)
    return is_held and not isinstance(values, (str, bytes))


def has_default_names(table: Any) -> bool:
    """Whether pandas numbered the columns, because nobody named them."""
    names: Any = table.columns if is_pandas(table) and table.ndim == 2 else None
    return type(names).__name__ == "RangeIndex" and names.step == 1 and names.name is None


def labelled_grid(table: Any) -> tuple[list[Any], list[Any], list[list[Any]]] | None:
    """A pandas frame's index keys, column names and rows; None for any other container."""
    if not (is_pandas(table) and table.ndim == 2):
        return None
    return list(table.index), list(table.columns), [*map(list, rows_of(table))]


def sparse_rows(matrix: Any) -> Iterator[tuple[list[int], list[Any]]]:
    """Each row's stored columns and values. It sorts the matrix in place, so pass a copy."""
    matrix.sum_duplicates()
    ends, columns, values = (part.tolist() for part in (matrix.indptr, matrix.indices, matrix.data))
    return ((columns[start:end], values[start:end]) for start, end in pairwise(ends))


def stored_per_column(matrix: Any) -> list[int]:
    """How many cells a sparse matrix stores in each column."""
    return [end - start for start, end in pairwise(matrix.tocsc().indptr.tolist())]


def has_array_columns(table: Any) -> bool:
    """Whether this is a table with rows, whose columns `array_column` can give cheaply."""
    is_known = is_array(table) or is_pandas(table) or is_polars_frame(table)
    return is_known and len(table.shape) == 2 and all(table.shape)


def array_column(table: Any, position: int) -> Any:
    """A column of such a table: a NumPy array where it can be one, or else a list."""
    return unboxed(by_position(table)[:, position])


def by_columns(table: Any) -> Any:
    """The same table, in a form that gives columns quickly."""
    return table.tocsc() if is_sparse(table) else table


def take_rows(rows: Any, positions: Sequence[int]) -> Any:
    """A copy of the rows at checked positions, in the same kind of container."""
    if is_pandas(rows):
        return rows.take(positions)
    if is_sparse(rows):
        return rows.tocsr()[positions].asformat(rows.format)
    if is_arrow(rows):
        return _take_arrow(rows, positions)
    if is_dataset(rows):
        return rows.select(positions)
    if is_array(rows):
        return rows.take(array("q", positions), axis=0)
    if hasattr(rows, "at") and has_method(rows, "__array_namespace__"):  # JAX takes no lists
        return rows[rows.__array_namespace__().asarray(positions, dtype=int)]
    if hasattr(rows, "shape"):
        return rows[positions]
    taken = list(map(rows.__getitem__, positions))
    if isinstance(rows, array):
        return array(rows.typecode, taken)
    return tuple(taken) if isinstance(rows, tuple) else taken


def _take_arrow(rows: Any, positions: Sequence[int]) -> Any:
    try:
        return rows.take(positions) if positions else rows[:0]
    except NotImplementedError:  # Arrow cannot take from its view types
        if frame_names(rows) is not None:
            columns = [_take_arrow(column, positions) for column in rows.columns]
            return type(rows).from_arrays(columns, schema=rows.schema)
        return sys.modules["pyarrow"].array([rows[row].as_py() for row in positions], rows.type)


def take_columns(table: Any, positions: Sequence[int]) -> Any:
    """The columns at these positions, of an array, a frame or a list of rows."""
    if is_dataset(table) or is_arrow(table):
        names = frame_names(table) or []
        return select_columns(table, [names[position] for position in positions])
    if shape_of(table) is None:
        return [take_rows(row, positions) for row in table]
    return by_position(table)[:, positions]


def select_columns(frame: Any, names: list[Hashable]) -> Any:
    """The columns with these names, in this order."""
    if is_pandas(frame):
        return frame[names]
    if is_dataset(frame):
        return frame.with_format(None, columns=names).select_columns(names)
    return frame.select(names)


def own_rows(rows: Any) -> Any:
    """A list's or tuple's rows copied, so that editing a row changes no other table."""
    if type(rows) not in (list, tuple) or not rows:
        return rows
    if hasattr(rows[0], "shape"):  # a tensor's shallow copy shares its numbers
        return type(rows)(map(deepcopy, rows))
    return type(rows)(map(copy, rows)) if isinstance(rows[0], (list, dict)) else rows


def snapshot(table: Any) -> Any:
    """The table as it is now. One that lives on disk, or cannot be copied, is itself."""
    if type(table).__name__ == "memmap":
        return table
    if isinstance(table, array):
        return table[:]
    copier = getattr(type(table), "copy", None) or getattr(type(table), "clone", None)
    return own_rows(copier(table) if copier else table)
