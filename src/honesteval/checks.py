"""Leak checks on feature tables."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from typing import Any

from ._inputs.arguments import quote_all
from ._inputs.columns import is_array
from ._inputs.rows import row_keys
from ._inputs.tables import as_table, row_count, take_rows
from .errors import InputError

__all__ = ["overlap"]


def overlap(X_train: Any, X_test: Any) -> list[int]:
    """The positions of test rows that also stand in train. Missing values match.

    >>> overlap([[1, None], [2, 5]], [[3, 4], [1, float("nan")]])
    [1]
    """
    train, test = as_table(X_train, "X_train"), as_table(X_test, "X_test")
    test = _same_columns(train, test)
    sparse = hasattr(train, "tocsr") or hasattr(test, "tocsr")
    # Hashes clear most rows first, so that few are ever held as Python values.
    hashes = list(map(hash, row_keys(test, sparse)))
    in_test = set(hashes)
    shared = {key for key in row_keys(train, sparse) if hash(key) in in_test}
    in_both = set(map(hash, shared))
    suspects = [position for position, code in enumerate(hashes) if code in in_both]
    return list(compress(suspects, map(shared.__contains__, row_keys(test, sparse, suspects))))


def _same_columns(train: Any, test: Any) -> Any:
    """The test table with its columns in the training table's order."""
    if hasattr(train, "schema") or hasattr(train, "iloc"):
        names = [list(getattr(t, "column_names", getattr(t, "columns", ()))) for t in (train, test)]
        if all(names) and names[0] != names[1]:
            if odd := set(names[0]) ^ set(names[1]):
                raise InputError(
                    f"X_train and X_test differ in the columns {quote_all(sorted(odd, key=str))}. "
                    "Pass the same feature columns in both."
                )
            return test.select(names[0]) if hasattr(test, "schema") else test[names[0]]
    widths = [_width(table) for table in (train, test)]
    if None not in widths and widths[0] != widths[1]:
        raise InputError(
            f"X_train has {widths[0]} columns but X_test has {widths[1]}. Pass the same "
            "feature columns in both."
        )
    return test


def _width(table: Any) -> int | None:
    """The number of columns, if all rows have the same."""
    if hasattr(table, "shape"):
        return int(table.shape[1]) if len(table.shape) == 2 else None
    widths = {len(row) if isinstance(row, (list, tuple)) else None for row in table}
    # Token lists vary in length, so one row proves nothing.
    return widths.pop() if len(widths) == 1 and len(table) > 1 else None


class Copies:
    """The equal rows of one table, found once for all its splits."""

    def __init__(self, X: Any) -> None:
        sparse = hasattr(X, "tocsr")
        suspects: Sequence[int] = range(row_count(X))
        # Cheap passes clear most rows, so that few are ever held as Python values.
        if (column := _most_varied_column(X)) is not None:
            suspects = _repeated(suspects, column)
        suspects = _repeated(suspects, map(hash, row_keys(X, sparse, suspects)))
        firsts: dict[Hashable, int] = {}
        keys = row_keys(X, sparse, suspects)
        self._first_of = dict(zip(suspects, map(firsts.setdefault, keys, suspects)))

    def count(self, train: Iterable[int], test: Iterable[int]) -> int:
        """The number of test rows that also stand in train."""
        if not self._first_of:
            return 0
        known = set(map(self._first_of.get, train)) - {None}
        return sum(map(known.__contains__, map(self._first_of.get, test)))


def _repeated(rows: Sequence[int], keys: Iterable[Hashable]) -> list[int]:
    keys = list(keys)
    if len(set(keys)) == len(keys):
        return []
    seen = Counter(keys)
    return list(compress(rows, [seen[key] > 1 for key in keys]))


def _most_varied_column(X: Any) -> Iterable[Hashable] | None:
    is_frame = hasattr(X, "iloc")
    if not (is_frame or is_array(X)) or len(X.shape) != 2 or not all(X.shape):
        return None
    sample = row_keys(take_rows(X, list(range(min(len(X), 100)))), False)
    variety = [len(set(column)) for column in zip(*sample)]
    index = variety.index(max(variety))
    column = X.iloc[:, index].to_numpy() if is_frame else X[:, index]
    if is_array(column) and (column == column).all():
        return list(column.tolist())
    return row_keys(column, False)
