"""Test rows that are copies of training rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from typing import Any

from .._inputs.columns import is_array
from .._inputs.rows import row_keys
from .._inputs.tables import row_count, take_rows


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
