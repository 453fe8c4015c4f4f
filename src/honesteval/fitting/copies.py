"""Test rows that are copies of training rows."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Sequence
from itertools import compress
from statistics import median_low
from typing import Any

from .._inputs.arguments import quote_all
from .._inputs.containers import is_array, is_sparse, row_count, shape_of
from .._inputs.frames import array_column, has_array_columns, take_rows
from .._inputs.tables import column_names, is_whole_or_text, read_column, row_keys
from .samples import SampleColumn


class Copies:
    """The equal rows of one table, found once for all its splits.

    A column of `ids` would hide every copy, so it is left out. Columns of `texts` are no ids.
    """

    def __init__(self, X: Any, texts: Collection[SampleColumn] = ()) -> None:
        sparse = is_sparse(X)
        suspects: Sequence[int] = range(row_count(X))
        self.ids, others = ("", []) if sparse else _beside_ids(X, texts)
        keys: Iterable[Hashable]
        # Cheap passes clear most rows, so that few are ever held as Python values.
        if others:
            suspects = _repeated(suspects, read_column(X, *others[0]))
            taken = take_rows(X, suspects)
            keys = zip(*(read_column(taken, *column) for column in others))
        else:
            if (column := _most_varied_column(X)) is not None:
                suspects = _repeated(suspects, column)
            suspects = _repeated(suspects, map(hash, row_keys(X, sparse, suspects)))
            keys = row_keys(X, sparse, suspects)
        firsts: dict[Hashable, int] = {}
        self._first_of = dict(zip(suspects, map(firsts.setdefault, keys, suspects)))

    def flags(self, train: Iterable[int], test: Sequence[int]) -> bytes:
        """One byte for each test row: 1 where it also stands in train."""
        if not self._first_of:
            return bytes(len(test))
        known = set(map(self._first_of.get, train)) - {None}
        return bytes(map(known.__contains__, map(self._first_of.get, test)))

    def come_by_chance(self, truth: Sequence[int]) -> bool:
        """Whether rows repeat because the features are coarse, and not because they were copied.

        A copy keeps its label, so equal rows with different labels point to chance. Equal rows
        that are all of the commonest class say nothing, as most would share that label anyway.
        """
        by_first = defaultdict(list)
        for row, first in self._first_of.items():
            by_first[first].append(truth[row])
        repeated, distinct = [own for own in by_first.values() if len(own) > 1], Counter(truth)
        for labels in repeated:
            distinct.subtract(labels)
            distinct.update(set(labels))
        commonest = {distinct.most_common(1)[0][0]}
        telling = [labels for labels in map(set, repeated) if labels != commonest]
        mixed = sum(len(labels) > 1 for labels in telling)
        if not repeated or mixed < len(telling) / 5:
            return False
        sizes = sorted(map(len, repeated))
        is_one_ahead = 2 * sizes[-1] > sum(sizes) or sizes[-1] >= 5 * median_low(sizes)
        return is_one_ahead or mixed >= len(repeated) / 100


def _beside_ids(X: Any, texts: Collection[SampleColumn]) -> tuple[str, list[SampleColumn]]:
    """The id columns' names and, if there are any, the others with the most varied first."""
    if not (shape_of(X) or isinstance(X, (list, tuple))):
        return "", []
    sample = take_rows(X, list(range(min(row_count(X), 100))))
    cells = {column: read_column(sample, *column) for column in enumerate(column_names(sample))}
    variety = {column: len(set(values)) for column, values in cells.items()}
    unique = [c for c in cells if variety[c] == len(cells[c]) and c not in texts]
    ids = [column for column in unique if is_whole_or_text(cells[column])]
    # Later rows of a list may have other columns than the first.
    if not 0 < len(ids) < len(cells) or list(column_names(X)) != [name for _, name in cells]:
        return "", []
    ids = [column for column in ids if len(set(read_column(X, *column))) == row_count(X)]
    others = sorted((c for c in cells if ids and c not in ids), key=lambda c: -variety[c])
    return quote_all([name for _, name in ids]), others


def _repeated(rows: Sequence[int], keys: Iterable[Hashable]) -> list[int]:
    keys = list(keys)
    if len(set(keys)) == len(keys):
        return []
    seen = Counter(keys)
    return list(compress(rows, [seen[key] > 1 for key in keys]))


def _most_varied_column(X: Any) -> Iterable[Hashable] | None:
    if not has_array_columns(X):
        return None
    sample = row_keys(take_rows(X, list(range(min(len(X), 100)))), False)
    variety = [len(set(column)) for column in zip(*sample)]
    index = variety.index(max(variety))
    column = array_column(X, index)
    if is_array(column) and column.ndim == 1 and (column == column).all():
        return list(column.tolist())
    return row_keys(column, False)
