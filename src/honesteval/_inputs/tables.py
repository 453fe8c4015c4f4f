"""Feature tables: counting their rows and taking some, whatever their kind."""

from __future__ import annotations

import sys
from array import array
from collections.abc import Sequence
from operator import index
from typing import Any

from ..errors import InputError
from .arguments import quote
from .columns import as_column, check_ordered, has_method, is_array, plain


def as_table(rows: Any, name: str) -> Any:
    """Rows that can be counted and taken more than once."""
    check_ordered(rows, name)
    is_indexed = hasattr(rows, "__getitem__") and hasattr(rows, "__len__")
    return rows if is_indexed or hasattr(rows, "shape") else list(rows)


def row_count(rows: Any) -> int:
    # A sparse matrix has a shape and no length.
    return int(rows.shape[0]) if hasattr(rows, "shape") else len(rows)


def read_positions(values: Any, name: str, rows: float = float("inf")) -> list[int]:
    """Row positions, each from 0 up to `rows`."""
    positions = list(plain(as_column(values, name)))
    if set(map(type, positions)) - {int}:
        for value in map(plain, positions):
            if isinstance(value, bool) or not hasattr(value, "__index__"):
                raise InputError(
                    f"{name} holds {quote(value)}, but row positions are whole "
                    "numbers. For a mask, use [i for i, m in enumerate(mask) if m]."
                )
        positions = list(map(index, positions))
    if positions and not (min(positions) >= 0 and max(positions) < rows):
        outside = next(row for row in positions if not 0 <= row < rows)
        span = "upward" if outside < 0 else f"to {rows - 1:,}"
        raise InputError(
            f"{name} holds the position {outside}, but rows are numbered from 0 "
            f"{span}. Give positions in this data, not index keys."
        )
    return positions


def take_rows(rows: Any, positions: Sequence[int]) -> Any:
    """A copy of the rows at checked positions, in the same kind of container."""
    if hasattr(rows, "iloc"):
        return rows.take(positions)
    if hasattr(rows, "tocsr"):
        return rows.tocsr()[positions].asformat(rows.format)
    if hasattr(rows, "to_pylist"):
        return _take_arrow(rows, positions)
    if hasattr(rows, "with_format"):  # a Hugging Face Dataset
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
        if hasattr(rows, "columns"):
            columns = [_take_arrow(column, positions) for column in rows.columns]
            return type(rows).from_arrays(columns, schema=rows.schema)
        return sys.modules["pyarrow"].array([rows[row].as_py() for row in positions], rows.type)
