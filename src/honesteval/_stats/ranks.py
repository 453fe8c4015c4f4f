"""Two classes' sorted scores set against each other, for ROC AUC and average precision."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import fsum
from operator import add, mul, sub
from typing import Any

from .auc import Spread
from .formulas import Table, divide
from .scores import Scores, all_thresholds, from_column, locate, select, some_thresholds


@dataclass(frozen=True)
class Ranks:
    positives: Scores
    negatives: Scores

    @cached_property
    def _negatives_under(self) -> tuple[Sequence[float], Sequence[float]]:
        """For each distinct positive score, the negatives below it and at most it."""
        return locate(self.positives, self.negatives)

    def __add__(self, other: Ranks) -> Ranks:
        return Ranks(self.positives + other.positives, self.negatives + other.negatives)

    def thresholds(self) -> array[float]:
        return all_thresholds(self.positives, self.negatives)

    def some_thresholds(self, each: int) -> list[float]:
        return some_thresholds(self.positives, self.negatives, each=each)

    def at(self, threshold: float) -> Table:
        tp, fp = self.positives.flagged(threshold), self.negatives.flagged(threshold)
        return Table(tp, fp, self.positives.total - tp, self.negatives.total - fp)

    def flagged_at(self, indexes: Sequence[int]) -> tuple[list[float], list[float]]:
        """tp and fp with the threshold at some of the positives' distinct scores."""
        missed, (cleared, _) = self.positives.below, self._negatives_under
        positives, negatives = self.positives.total, self.negatives.total
        return [positives - missed[i] for i in indexes], [negatives - cleared[i] for i in indexes]

    @cached_property
    def roc_auc(self) -> float:
        doubled = sum(map(mul, self.positives.sizes(), map(add, *self._negatives_under)))
        return divide(doubled, 2 * self.positives.total * self.negatives.total)

    @cached_property
    def average_precision(self) -> float:
        positives, total = self.positives.total, self.positives.total + self.negatives.total
        steps = zip(self.positives.sizes(), self.positives.below, self._negatives_under[0])
        precisions = [n * (positives - fn) / (total - fn - tn) for n, fn, tn in steps]
        return divide(fsum(precisions), positives)

    def spreads(self, centre: float) -> tuple[Spread, Spread]:
        """How the positives' and the negatives' placements vary about an AUC."""
        positives, negatives = self.positives.total, self.negatives.total
        below, at_most = self._negatives_under

        def squares(sizes: Iterable[float], doubled: Iterable[float], rows: float) -> float:
            return fsum([n * (d / (2 * rows) - centre) ** 2 for n, d in zip(sizes, doubled) if n])

        # Negatives between two neighbouring positive scores share one placement.
        between = map(sub, chain(below, [negatives]), chain([0], at_most))
        above = [positives - rows for rows in self.positives.below]
        of_negatives = squares(between, map(add, above, above), positives)
        of_negatives += squares(map(sub, at_most, below), map(add, above, above[1:]), positives)
        of_positives = squares(self.positives.sizes(), map(add, below, at_most), negatives)
        return Spread(positives, of_positives), Spread(negatives, of_negatives)

    def ends(self) -> list[float]:
        """Each class's lowest and highest score."""
        return [s.values[i] for s in (self.positives, self.negatives) if s.total for i in (0, -1)]

    def is_probability(self) -> bool:
        return all(0 <= score <= 1 for score in self.ends())

    def is_hard_labels(self) -> bool:
        return {*self.positives.values[:3], *self.negatives.values[:3]} <= {0, 1}


def rank_scores(is_positive: bytes, scores: Any) -> Ranks:
    is_negative = is_positive.translate(b"\1".ljust(256, b"\0"))
    return Ranks(*(from_column(select(scores, flags)) for flags in (is_positive, is_negative)))
