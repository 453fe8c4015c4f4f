"""Feature rows as hashable keys that are equal where the rows' values are."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from datetime import date, datetime
from operator import eq
from typing import Any

from .columns import SIMPLE, by_value, has_method, is_array, plain
from .tables import row_count, take_rows

_BATCH_ROWS = 2048

Key = tuple[Hashable, ...]


def row_keys(table: Any, sparse: bool, positions: Sequence[int] | None = None) -> Iterator[Key]:
    """One key for each row. With `sparse`, a key lists only the cells that are not 0."""
    rows = range(row_count(table)) if positions is None else positions
    if has_method(table, "tocsr"):
        table = table.tocsr()
    for start in range(0, len(rows), _BATCH_ROWS):
        batch = take_rows(table, list(rows[start : start + _BATCH_ROWS]))
        if has_method(batch, "tocsr"):
            yield from _sparse_keys(batch)
        elif sparse:
            yield from (_nonzero(enumerate(_key(row))) for row in _dense_rows(batch))
        elif is_array(batch) and batch.ndim == 2 and (batch == batch).all():
            yield from map(tuple, batch.tolist())
        else:
            yield from map(_key, _dense_rows(batch))


def _dense_rows(table: Any) -> Any:
    # Frames are read by column, as one array would round large ids to floats.
    if hasattr(table, "iloc"):
        return table.itertuples(index=False, name=None) if table.ndim == 2 else table.tolist()
    if hasattr(table, "with_format"):  # a Hugging Face Dataset
        table = table.with_format("arrow", columns=table.format["columns"])[:]
    if hasattr(table, "iter_rows"):
        return table.iter_rows()
    if hasattr(table, "column_names"):
        return zip(*(column.to_pylist() for column in table.columns))
    return table.to_pylist() if hasattr(table, "to_pylist") else plain(table)


def _sparse_keys(batch: Any) -> Iterator[Key]:
    batch.sum_duplicates()
    ends, columns, values = (part.tolist() for part in (batch.indptr, batch.indices, batch.data))
    for start, end in itertools.pairwise(ends):
        yield _nonzero(zip(columns[start:end], _key(values[start:end])))


def _nonzero(cells: Iterable[tuple[int, Hashable]]) -> Key:
    return tuple(cell for cell in cells if cell[1] != 0)


def _key(row: Any) -> Key:
    row = plain(row)
    cells = tuple(row) if isinstance(row, (list, tuple)) else (row,)
    if SIMPLE.issuperset(map(type, cells)) and all(map(eq, cells, cells)):
        return cells
    return tuple(map(_cell, cells))


def _cell(value: Any) -> Hashable:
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
        return _cell(vars(value)) if hasattr(value, "__dict__") else repr(value)
    try:
        return value if value == value else None
    except TypeError:  # pd.NA
        return None
