"""One class's scores, sorted once and stored without repeats."""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, compress, count, groupby, islice
from math import inf, nan
from operator import eq, ne, sub
from sys import float_info
from typing import Any


@dataclass(frozen=True, eq=False)
class Scores:
    """Distinct scores in ascending order. `below[i]` rows score under `values[i]`.

    `below` ends with the number of rows, and is a mere range where nothing ties.
    """

    values: array[float]
    below: Sequence[int]

    @property
    def total(self) -> int:
        return self.below[-1]

    def sizes(self) -> Iterator[int]:
        """The number of rows at each value."""
        return map(sub, islice(self.below, 1, None), self.below)

    def flagged(self, threshold: float) -> int:
        if threshold == inf:
            return 0
        return self.total - self.below[bisect_left(self.values, threshold)]

    def __add__(self, other: Scores) -> Scores:
        sizes = Counter(dict(zip(self.values, self.sizes())))
        sizes.update(dict(zip(other.values, other.sizes())))
        return from_sizes(sizes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scores) and self.as_bytes() == other.as_bytes()

    def __hash__(self) -> int:
        return hash(self.as_bytes())

    def as_bytes(self) -> tuple[bytes, ...]:
        ties = array("q", self.below if self.total > len(self.values) else ())
        return self.values.tobytes(), ties.tobytes()


def select(scores: Any, flags: bytes) -> Any:
    """A new column of the flagged scores."""
    if hasattr(scores, "dtype"):
        return scores.compress(memoryview(flags).cast("?"))
    return list(compress(scores, flags))


def from_column(scores: Any) -> Scores:
    """Sort a column that `select` made, in place."""
    scores.sort()
    rows = len(scores)
    if hasattr(scores, "dtype"):
        ends = (scores[1:] != scores[:-1]).nonzero()[0]
        values = array("d", scores[ends].tobytes() + scores[-1:].tobytes())
        if len(values) == rows:
            return _scores(values, range(rows + 1))
        return _scores(values, array("q", [0, *(ends + 1).tolist(), rows]))
    values = array("d", scores)
    if not any(map(eq, values, islice(values, 1, None))):
        return _scores(values, range(rows + 1))
    starts = [0, *compress(count(1), map(ne, values, islice(values, 1, None)))]
    return _scores(array("d", map(values.__getitem__, starts)), array("q", [*starts, rows]))


def from_sizes(sizes: Mapping[float, int]) -> Scores:
    values = sorted(sizes)
    below = array("q", accumulate(map(sizes.__getitem__, values), initial=0))
    return _scores(array("d", values), below if below[-1] > len(values) else range(len(below)))


def _scores(values: array[float], below: Sequence[int]) -> Scores:
    zero = bisect_left(values, 0)
    if zero < len(values) and values[zero] == 0:
        values[zero] = 0.0  # not -0.0, whose bytes differ
    return Scores(values, below)


def locate(scores: Scores, among: Scores) -> tuple[array[int], array[int]]:
    """For each distinct score, the rows of `among` that score below it, and at most it."""
    # NaN ends the walk, and equals nothing.
    values, others = scores.values, among.values + array("d", [nan])
    if 10 * len(values) < len(others):
        firsts = [bisect_left(among.values, value) for value in values]
    else:
        firsts, index = [], 0
        for value in values:
            while others[index] < value:
                index += 1
            firsts.append(index)
    lasts = [index + (others[index] == value) for index, value in zip(firsts, values)]
    if among.total > len(among.values):
        firsts, lasts = ([among.below[i] for i in indexes] for indexes in (firsts, lasts))
    return array("q", firsts), array("q", lasts)


def as_threshold(score: float) -> float:
    """The threshold that flags a score and all above it; `inf` would flag nobody."""
    return float_info.max if score == inf else score


def all_thresholds(*classes: Scores) -> array[float]:
    """One for each distinct score, from the highest."""
    merged = sorted(chain.from_iterable(scores.values for scores in classes), reverse=True)
    return array("d", (as_threshold(score) for score, _ in groupby(merged)))


def some_thresholds(*classes: Scores, each: int) -> list[float]:
    """The scores at even steps through each class's rows, from the highest."""
    chosen: set[float] = set()
    for scores in classes:
        if len(scores.values) <= each:
            chosen.update(scores.values)
            continue
        rows = (step * (scores.total - 1) // (each - 1) for step in range(each))
        chosen.update(scores.values[bisect_right(scores.below, row) - 1] for row in rows)
    return list(map(as_threshold, sorted(chosen, reverse=True)))
