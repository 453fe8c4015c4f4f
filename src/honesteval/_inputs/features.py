"""A feature table's columns, as plain values."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from copy import copy, deepcopy
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from typing import Any

from .columns import has_method, is_missing, plain


def column_names(X: Any) -> Sequence[Hashable]:
    """Names, or else positions. What is no table, such as documents or images, has none."""
    if hasattr(X, "columns"):
        return list(X.columns if hasattr(X, "iloc") else getattr(X, "column_names", X.columns))
    if len(getattr(X, "shape", ())) > 1:
        return range(X.shape[1] if len(X.shape) == 2 else 0)
    rows = list(map(plain, plain(X)))
    if all(isinstance(row, Mapping) for row in rows):
        return list(dict.fromkeys(chain.from_iterable(rows)))
    if all(isinstance(row, (list, tuple)) and len(row) == len(rows[0]) for row in rows):
        is_nested = any(isinstance(plain(cell), (list, tuple)) for cell in rows[0])
        return () if is_nested else getattr(rows[0], "_fields", range(len(rows[0])))
    return range(all(row is None or isinstance(row, (int, float)) for row in rows))


def read_column(X: Any, position: int, name: Hashable) -> list[Any]:
    """Hashable cells, with None for every missing value and numbers for dates."""
    if hasattr(X, "iloc") and hasattr(X, "columns"):
        cells = X.iloc[:, position].tolist()
    elif hasattr(X, "columns"):
        cells = X[name].to_pylist() if has_method(X, "to_pylist") else X[name].to_list()
    elif has_method(X, "tocsc"):
        cells = X.tocsc()[:, [position]].toarray().ravel().tolist()
    elif len(getattr(X, "shape", ())) == 2:
        cells = X[:, position].tolist()
    else:
        cells = [_cell_of(row, position, name) for row in plain(X)]
    if set(map(type, cells)) <= {int, float, bool}:
        return [cell if cell == cell else None for cell in cells]
    return list(map(_clean, cells))


def _cell_of(row: Any, position: int, name: Hashable) -> Any:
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


def own_rows(rows: Any) -> Any:
    """A list's or tuple's rows copied, so that an edit of one reaches nobody else."""
    if type(rows) not in (list, tuple) or not rows:
        return rows
    if hasattr(rows[0], "shape"):  # a tensor's shallow copy shares its numbers
        return type(rows)(map(deepcopy, rows))
    return type(rows)(map(copy, rows)) if isinstance(rows[0], (list, dict)) else rows


def snapshot(table: Any) -> Any:
    """The table as it is now. One that lives on disk, or cannot be copied, is itself."""
    if hasattr(table, "filename"):
        return table
    if hasattr(table, "typecode"):
        return table[:]
    copier = getattr(type(table), "copy", None) or getattr(type(table), "clone", None)
    return own_rows(copier(table) if copier else table)
