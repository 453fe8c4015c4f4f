"""Each row's effect on a metric, from which come its variance and its design effect."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from math import dist, hypot, inf
from operator import add, mul
from typing import NamedTuple

from .clusters import Clump, design_effect, group_sums
from .tallies import dot
from .weights import WeightMoments


class Influence(NamedTuple):
    """By stratum, each row's effect and the largest that a row could have; then each group's."""

    rows: Sequence[Sequence[float]]
    largest: Sequence[float]
    by_group: Sequence[float]
    # How many rows of the largest effect a group can add up to, unless more are seen to clump.
    clump: float = inf

    def variances(self, other: Influence | None = None) -> list[float]:
        """Each stratum's sum of squared effects on the metric, or on its lead over another's."""
        if other is None:
            return [hypot(*own) ** 2 for own in self.rows]
        return [dist(own, theirs) ** 2 for own, theirs in zip(self.rows, other.rows)]


class Design:
    """How rows are weighted and grouped. A stratum is a true class, or all of many classes.

    Rows that were tested `repeats` times stand here as often, in groups of their own.
    """

    def __init__(
        self,
        sizes: Sequence[int],
        weights: Sequence[Sequence[float]] | None,
        groups: Sequence[Sequence[int]] | None,
        repeats: float = 1,
    ) -> None:
        self.weights, self.groups, self.repeats = weights, groups, repeats
        self.strata = [WeightMoments(size, size) for size in sizes]
        if weights is not None:
            self.strata = [WeightMoments(sum(own), dot(own, own)) for own in weights]
        if groups is None:
            return
        self._count = max(chain.from_iterable(groups)) + 1
        each: Sequence[Iterable[float]] = weights or [repeat(1) for _ in groups]
        sums = [group_sums(ids, own, self._count) for ids, own in zip(groups, each)]
        self._clumps = [
            Clump(dot(own, own) / (stratum.squares or 1), (len(own) - own.count(0)) / repeats)
            for own, stratum in zip(sums, self.strata)
        ]
        whole = sums[0] if len(sums) == 1 else list(map(add, *sums))
        self.group_size = dot(whole, whole) / sum(stratum.squares for stratum in self.strata)

    def influence(self, slopes: Sequence[Sequence[float]], largest: Sequence[float]) -> Influence:
        """From the metric's change for a unit of each row's weight."""
        rows = [list(map(mul, *pair)) for pair in zip(slopes, self.weights or ())] or slopes
        by_group = []
        if self.groups is not None:
            by_group = group_sums(chain(*self.groups), chain(*rows), self._count)
        return Influence(rows=rows, largest=largest, by_group=by_group)

    def effect(
        self, level: float, own: Influence, other: Influence | None = None, growth: float = 1
    ) -> float:
        """The design effect of the groups, on a metric or on its lead over another's."""
        if self.groups is None:
            return 1.0
        between = dist(own.by_group, other.by_group) if other else hypot(*own.by_group)
        largest = map(max, own.largest, (other or own).largest)
        within = sum(own.variances(other))
        most = max(own.clump, (other or own).clump, between**2 / within if within else inf)
        clumps = (Clump(min(size, most), groups) for size, groups in self._clumps)
        classes = zip((effect * self.repeats**0.5 for effect in largest), clumps)
        return design_effect(between**2, within, classes, self.group_size, level, growth)
