"""Feature tables as plain values: by column for the audit, and by row for finding copies."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from operator import eq, index
from typing import Any

from ..errors import InputError
from .arguments import quote
from .columns import SIMPLE, as_column, by_value, check_ordered, is_missing
from .containers import (
    by_rows,
    column_cells,
    frame_names,
    is_array,
    is_ordered,
    is_sparse,
    plain,
    row_count,
    rows_of,
    shape_of,
    unboxed,
)
from .frames import is_indexed, sparse_rows, take_rows

_BATCH_ROWS = 2048

RowKey = tuple[Hashable, ...]


def as_table(rows: Any, name: str) -> Any:
    """Rows that can be counted and taken more than once."""
    check_ordered(rows, name)
    if isinstance(rows, memoryview):  # it cannot be taken from, copied or pickled
        return rows.tolist()
    return rows if is_indexed(rows) else list(rows)


def holds_label_sets(y: Any) -> bool:
    """Whether rows that are no column of classes may each hold several labels."""
    shape = shape_of(y) or ()
    if len(shape) > 1 and shape[1:] != (1,):
        return len(shape) == 2
    rows = list(map(plain, plain(unboxed(y)))) if is_ordered(y) else []
    if any(isinstance(row, Set) for row in rows):
        return True
    listed = [row for row in rows if isinstance(row, (list, tuple))]
    if len(widths := set(map(len, listed))) != 1:
        return bool(listed)
    # Lists of one value are a column. Tuples such as ("a", "x") cross two columns of classes.
    is_flags = all(type(cell) in SIMPLE and cell in (0, 1) for cell in chain.from_iterable(listed))
    return widths != {1} and (is_flags or isinstance(listed[0], list))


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


def column_names(X: Any) -> Sequence[Hashable]:
    """The columns' names, or else their positions. Documents and images have no columns."""
    if (names := frame_names(X)) is not None:
        return names
    if len(shape := shape_of(X) or ()) > 1:
        return range(shape[1] if len(shape) == 2 else 0)
    rows = list(map(plain, plain(X)))
    if all(isinstance(row, Mapping) for row in rows):
        return list(dict.fromkeys(chain.from_iterable(rows)))
    if all(isinstance(row, (list, tuple)) and len(row) == len(rows[0]) for row in rows):
        is_nested = any(isinstance(plain(cell), (list, tuple)) for cell in rows[0])
        return () if is_nested else getattr(rows[0], "_fields", range(len(rows[0])))
    return range(all(row is None or isinstance(row, (int, float)) for row in rows))


def read_column(X: Any, position: int, name: Hashable) -> list[Any]:
    """Hashable cells, with None for every missing value and numbers for dates."""
    cells = column_cells(X, position, name)
    if cells is None:
        cells = [cell_of(row, position, name) for row in plain(X)]
    if set(map(type, cells)) <= {int, float, bool}:
        return [cell if cell == cell else None for cell in cells]
    return list(map(_clean, cells))


def cell_of(row: Any, position: int, name: Hashable) -> Any:
    if isinstance(row, Mapping):
        return row.get(name)
    return row[position] if isinstance(row := plain(row), (list, tuple)) else row


def _clean(cell: Any) -> Hashable:
    cell = plain(cell)
    if isinstance(cell, (list, tuple)) or not isinstance(cell, Hashable):
        return repr(cell)
    if is_missing(cell):
        return None
    if isinstance(cell, datetime):
        return cell.toordinal() + (cell.hour * 3600 + cell.minute * 60 + cell.second) / 86400
    if isinstance(cell, date):
        return cell.toordinal()
    return float(cell) if isinstance(cell, Decimal) else cell


def is_whole_or_text(cells: Sequence[Any]) -> bool:
    """Whether these could be ids or codes, which measurements with fractions cannot."""
    return not any(isinstance(cell, float) and not cell.is_integer() for cell in cells)


def row_keys(table: Any, sparse: bool, positions: Sequence[int] | None = None) -> Iterator[RowKey]:
    """A hashable key for each row, equal where the rows' values are.

    With `sparse`, a key lists only the cells that are not 0, as those of a sparse matrix do.
    """
    rows = range(row_count(table)) if positions is None else positions
    table = by_rows(table)
    for start in range(0, len(rows), _BATCH_ROWS):
        batch = take_rows(table, list(rows[start : start + _BATCH_ROWS]))
        if is_sparse(batch):
            yield from (_nonzero(zip(places, _key(cells))) for places, cells in sparse_rows(batch))
        elif sparse:
            yield from (_nonzero(enumerate(_key(row))) for row in rows_of(batch))
        elif is_array(batch) and batch.ndim == 2 and (batch == batch).all():
            yield from map(tuple, batch.tolist())
        else:
            yield from map(_key, rows_of(batch))


def _nonzero(cells: Iterable[tuple[int, Hashable]]) -> RowKey:
    return tuple(cell for cell in cells if cell[1] != 0)


def _key(row: Any) -> RowKey:
    row = plain(row)
    cells = tuple(row) if isinstance(row, (list, tuple)) else (row,)
    if SIMPLE.issuperset(map(type, cells)) and all(map(eq, cells, cells)):
        return cells
    return tuple(map(_cell_key, cells))


def _cell_key(value: Any) -> Hashable:
    if type(value) in SIMPLE:
        return value if value == value else None
    value = by_value(value)
    if isinstance(value, (list, tuple)):
        return _key(value)
    if type(value) is date:
        return datetime(value.year, value.month, value.day)
    if isinstance(value, Mapping):
        return frozenset(zip(value, _key(list(value.values()))))
    if isinstance(value, Set):
        return frozenset(value)
    if not isinstance(value, Hashable):
        return _cell_key(vars(value)) if hasattr(value, "__dict__") else repr(value)
    try:
        return value if value == value else None
    except TypeError:  # pd.NA
        return None
