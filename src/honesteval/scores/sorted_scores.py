"""One class's scores, sorted once and stored without repeats.

A column is a list or a NumPy array. An array is left to its own loops.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, compress, count, groupby, islice, repeat
from math import inf, nan
from operator import eq, mul, ne, sub
from sys import float_info
from typing import Any

from .._stats.vectors import array_like, has_dtype


@dataclass(frozen=True, eq=False)
class Scores:
    """Distinct scores in ascending order. Under `values[i]` lies the weight `below[i]`.

    So do `rows[i]` rows, with the squared weight `squares[i]`. Each of the three ends with
    its total. Without weights they are one object, and a mere range where nothing ties.
    """

    values: array[float]
    below: Sequence[float]
    rows: Sequence[float]
    squares: Sequence[float]

    @property
    def total(self) -> float:
        return self.below[-1]

    @property
    def is_weighted(self) -> bool:
        return self.below is not self.rows

    def sizes(self) -> Iterator[float]:
        """The weight at each value."""
        return steps(self.below)

    def first_flagged(self, threshold: float) -> int:
        return len(self.values) if threshold == inf else bisect_left(self.values, threshold)

    def scaled(self, factor: float) -> Scores:
        below = array("d", map(mul, self.below, repeat(factor)))
        squares = array("d", map(mul, self.squares, repeat(factor * factor)))
        return Scores(self.values, below, self.rows, squares)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Scores) or self.as_bytes() != other.as_bytes():
            return False
        return list(self.below) == list(other.below) if self.is_weighted else not other.is_weighted

    def __hash__(self) -> int:
        return hash(self.as_bytes())

    def as_bytes(self) -> tuple[bytes, ...]:
        """The scores and their ties, without the weights."""
        ties = array("d", self.rows if self.rows[-1] > len(self.values) else ())
        return self.values.tobytes(), ties.tobytes()


def steps(running: Sequence[float]) -> Iterator[float]:
    """The terms of a running sum."""
    return map(sub, islice(running, 1, None), running)


def from_column(scores: Any) -> Scores:
    """Sort a column that `select` made, in place."""
    scores.sort()
    rows = len(scores)
    below: Sequence[int] = range(rows + 1)
    if has_dtype(scores):
        differs = scores[1:] != scores[:-1]
        if not differs.all():
            ends = differs.nonzero()[0]
            later = array("q", (ends + 1).astype("q").tobytes())
            below = array("q", [0]) + later + array("q", [rows])
            scores = scores.take(below[:-1])
        values = array("d", scores.tobytes())
    else:
        values = array("d", scores)
        if any(map(eq, values, islice(values, 1, None))):
            starts = _starts(values)
            values, below = array("d", map(values.__getitem__, starts)), array("q", [*starts, rows])
    return Scores(_without_minus_zero(values), below, below, below)


def from_weighted(scores: Any, weights: Sequence[float]) -> Scores:
    if not (has_dtype(scores) and len(scores)):
        return from_entries(scores, [weights, [1] * len(weights), list(map(mul, weights, weights))])
    ordered, plain = array_like(scores, weights)[scores.argsort()], from_column(scores)
    lasts = array_like(scores, plain.rows[1:]).astype("q") - 1
    below, squares = (
        array("d", [0]) + array("d", column.cumsum()[lasts].tobytes())
        for column in (ordered, ordered * ordered)
    )
    return Scores(plain.values, below, plain.rows, squares)


def from_entries(scores: Sequence[float], layers: Sequence[Sequence[float]]) -> Scores:
    """From scores in any order, with each one's rows; or its weight, rows and squared weight."""
    order = sorted(range(len(scores)), key=scores.__getitem__)
    ordered = list(map(scores.__getitem__, order))
    starts = _starts(ordered) if ordered else []
    sums: list[Sequence[float]] = []
    for layer in layers:
        running = list(accumulate(map(layer.__getitem__, order), initial=0))
        kind = "q" if isinstance(running[-1], int) else "d"
        sums.append(array(kind, [*map(running.__getitem__, starts), running[-1]]))
    values = _without_minus_zero(array("d", map(ordered.__getitem__, starts)))
    if len(sums) == 1:
        below = sums[0] if sums[0][-1] > len(values) else range(len(values) + 1)
        sums = [below, below, below]
    return Scores(values, *sums)


def merge(parts: Sequence[Scores]) -> Scores:
    scores = list(chain.from_iterable(part.values for part in parts))
    if all(isinstance(part.below, range) for part in parts):
        return from_column(scores)
    is_weighted = any(part.is_weighted for part in parts)
    layers = zip(*((p.below, p.rows, p.squares) if is_weighted else (p.rows,) for p in parts))
    return from_entries(scores, [list(chain.from_iterable(map(steps, own))) for own in layers])


def _starts(ordered: Sequence[float]) -> list[int]:
    return [0, *compress(count(1), map(ne, ordered, islice(ordered, 1, None)))]


def _without_minus_zero(values: array[float]) -> array[float]:
    zero = bisect_left(values, 0)
    if zero < len(values) and values[zero] == 0:
        values[zero] = 0.0  # not -0.0, whose bytes differ
    return values


def locate(scores: Scores, among: Scores, like: Any = None) -> tuple[array[int], array[int]]:
    """For each distinct score, how many of `among`'s lie below it, and at most at it."""
    if has_dtype(like) and scores.values and among.values:
        own, others = array_like(like, scores.values), array_like(like, among.values)
        left, right = (others.searchsorted(own, side).astype("q") for side in ("left", "right"))
        return array("q", left.tobytes()), array("q", right.tobytes())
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
    return array("q", firsts), array("q", lasts)


def pick(running: Sequence[float], indexes: Sequence[int]) -> Sequence[float]:
    return indexes if isinstance(running, range) else list(map(running.__getitem__, indexes))


def read_off(scores: Any, among: Scores, heights: Sequence[float], at_ties: float) -> Any:
    """A step function at each score. `heights[i]` holds just under `among.values[i]`.

    A score equal to one of those values gets the share `at_ties` of the step there.
    """
    if has_dtype(scores):
        values = array_like(scores, among.values + array("d", [nan]))
        index = _search(values, scores)
        is_tied = values[index] == scores
        if heights == range(len(values)):  # no weights and no ties, so the index is the height
            return index + is_tied * float(at_ties)
        table = array_like(scores, heights)
        under = table[index]
        return under + (table[index + is_tied] - under) * at_ties
    values, table = [*among.values, nan], list(heights)
    return [
        table[i] + (table[i + 1] - table[i]) * at_ties if values[i] == score else table[i]
        for score, i in zip(scores, map(bisect_left, repeat(values[:-1]), scores))
    ]


def as_threshold(score: float) -> float:
    """The threshold that flags a score and all above it; `inf` would flag nobody."""
    return float_info.max if score == inf else score


def all_thresholds(classes: Iterable[Scores]) -> array[float]:
    """One for each distinct score, from the highest."""
    merged = sorted(chain.from_iterable(scores.values for scores in classes), reverse=True)
    return array("d", (as_threshold(score) for score, _ in groupby(merged)))


def some_thresholds(classes: Iterable[Scores], each: int) -> list[float]:
    """The scores at even steps through each class's rows, from the highest."""
    chosen: set[float] = set()
    for scores in classes:
        if len(scores.values) <= each:
            chosen.update(scores.values)
            continue
        rows = (step * (scores.rows[-1] - 1) // (each - 1) for step in range(each))
        chosen.update(scores.values[bisect_right(scores.rows, row) - 1] for row in rows)
    return list(map(as_threshold, sorted(chosen, reverse=True)))


def _search(values: Any, scores: Any) -> Any:
    """A class's own sorted scores, where none tie, stand at 0, 1, 2 and so on."""
    if len(scores) == len(values) - 1 and (is_same := scores == values[:-1]).all():
        return is_same.cumsum() - 1
    return values.searchsorted(scores)
