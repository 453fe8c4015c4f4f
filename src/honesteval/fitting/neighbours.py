"""Rows that are much like the next row, as overlapping windows of one recording are."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import accumulate, chain, pairwise
from math import sqrt
from operator import gt, lt, mul
from statistics import median_low
from typing import Any, NamedTuple

from .._inputs.tables import column_names, read_column
from .samples import for_reading, glimpse

_MOST_CLASSES, _MOST_COLUMNS = 10, 30
_LEAST_CLASS_ROWS, _MOST_CLASS_ROWS = 30, 500
_LEAST_COLUMNS = 2
_LEAST_VALUES = 20
_MOST_ONE_WAY = 0.85
_ALIKE = 0.8
# The flanked rows are fewer than all, so their correlation is given room for chance.
_STILL_ALIKE = 0.7
_LEAST_FLANKED, _LEAST_FLANKED_SHARE = 10, 0.05


class Flanked(NamedTuple):
    """Of the `tested` rows that were read, `rows` stand between two training rows like them."""

    rows: int
    tested: int
    correlation: float


class Neighbours:
    """A stretch of consecutive rows from each class, read once for all the splits of a table."""

    def __init__(self, X: Any, classes: Iterable[Sequence[int]]) -> None:
        largest = sorted(classes, key=len, reverse=True)[:_MOST_CLASSES]
        stretches = [_middle(rows) for rows in largest if len(rows) >= _LEAST_CLASS_ROWS]
        self._rows = list(chain.from_iterable(stretches))
        ends = [0, *accumulate(map(len, stretches))]
        self._spans = [range(start, end) for start, end in pairwise(ends)]
        self._columns = self._alike_columns(X) if stretches else []
        # Places in `_rows`.
        self._tested: set[int] = set()
        self._flanked: set[int] = set()

    def _alike_columns(self, X: Any) -> list[list[float]]:
        """The columns without their trends, or none unless the median one follows its last row."""
        columns = glimpse(X, _LEAST_CLASS_ROWS, _MOST_COLUMNS)[1]
        if len(columns) < _LEAST_COLUMNS:
            return []
        taken = for_reading(X, self._rows)
        if not column_names(taken):  # the glimpse missed that a list's rows differ in length
            return []
        found, unlike = [], 0
        for column in columns:
            cells = read_column(taken, *column)
            parts = [_detrended(cells[span.start : span.stop]) for span in self._spans]
            if any(residuals := list(chain.from_iterable(parts))):
                found.append(residuals)
                unlike += _correlation(residuals[:-1], residuals[1:]) <= _ALIKE
            if 2 * unlike >= len(columns):
                break
        return found if len(found) >= _LEAST_COLUMNS and 2 * unlike < len(found) else []

    def note_split(self, train: Iterable[int], test: Iterable[int]) -> None:
        """Groups and cuts in time leave a training row on one side of a test row at most."""
        if not self._columns:
            return
        rows, trained, tested = self._rows, set(train), set(test)
        for place in chain.from_iterable(span[1:-1] for span in self._spans):
            if rows[place] in tested:
                self._tested.add(place)
                if rows[place - 1] in trained and rows[place + 1] in trained:
                    self._flanked.add(place)

    def flanked(self) -> Flanked | None:
        """The test rows that the noted splits put between their like, if there are many."""
        places = sorted(self._flanked)
        if len(places) < max(_LEAST_FLANKED, _LEAST_FLANKED_SHARE * len(self._tested)):
            return None
        beside = [place + step for step in (-1, 1) for place in places]
        correlation = median_low(
            _correlation([column[p] for p in places * 2], [column[p] for p in beside])
            for column in self._columns
        )
        is_alike = correlation > _STILL_ALIKE
        return Flanked(len(places), len(self._tested), correlation) if is_alike else None


def _middle(rows: Sequence[int]) -> Sequence[int]:
    start = max(len(rows) - _MOST_CLASS_ROWS, 0) // 2
    return rows[start : start + _MOST_CLASS_ROWS]


def _detrended(cells: list[Any]) -> list[float]:
    """Ranks less their moving average over a fifth of the rows, or zeros if they tell nothing.

    A sorted table has a trend in every column that goes with its key. The keys themselves, and
    columns that have few values or mostly stand still, would look smooth even without it.
    """
    numbers = [cell for cell in cells if isinstance(cell, (int, float))]
    rises, falls = (sum(map(moves, numbers, numbers[1:])) for moves in (lt, gt))
    is_coarse = len(set(numbers)) < _LEAST_VALUES or rises + falls < len(cells) / 2
    if is_coarse or max(rises, falls) > _MOST_ONE_WAY * (rises + falls):
        return [0.0] * len(cells)
    rank = {number: place for place, number in enumerate(sorted(numbers))}
    ranks = [rank.get(cell, len(numbers) // 2) for cell in cells]
    sums, width = [0, *accumulate(ranks)], len(ranks) // 10 * 2 + 1
    means = [(after - before) / width for before, after in zip(sums, sums[width:])]
    # The rows at either end have no full window, and are left at 0.
    edge = [0.0] * (width // 2)
    return [*edge, *(value - mean for value, mean in zip(ranks[width // 2 :], means)), *edge]


def _correlation(first: Sequence[float], second: Sequence[float]) -> float:
    """Of two columns whose means are taken as 0."""
    spread = sqrt(sum(map(mul, first, first)) * sum(map(mul, second, second)))
    return sum(map(mul, first, second)) / spread if spread else 0.0
