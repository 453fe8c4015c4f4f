"""Intervals for ROC AUC, and for a difference of two, from DeLong's placements."""

from __future__ import annotations

from collections.abc import Sequence
from math import nan, sqrt
from typing import NamedTuple

from .distributions import matched_beta_quantile, normal_quantile
from .formulas import Pair, bounded

AUC_METHODS = {"beta": "Beta with a pseudo-row", "delong": "DeLong"}
_PSEUDO_ROW = 0.5


class Spread(NamedTuple):
    """A class's size, and the sum of squared deviations of its placements."""

    rows: float
    squares: float

    def variance_of_mean(self) -> float:
        return self.squares / (self.rows - 1) / self.rows if self.rows > 1 else nan


def standard_error(positives: Spread, negatives: Spread) -> float:
    return sqrt(positives.variance_of_mean() + negatives.variance_of_mean())


class Placements(NamedTuple):
    """Of one class: its weight, its squared weight, and its squared weighted deviations."""

    weight: float
    squares: float
    deviations: float

    def spread(self, design_effect: float = 1) -> Spread:
        """As so many equal, independent rows."""
        typical = self.squares / self.weight
        rows = self.weight / typical / design_effect
        return Spread(round(rows, 9), self.deviations / typical**2 / design_effect)


def pool_placements(folds: Sequence[Sequence[Placements]]) -> list[Placements]:
    return [Placements(*map(sum, zip(*own))) for own in zip(*folds)]


def auc_limits(
    value: float, spreads: Sequence[Spread], level: float, method: str, lowest: float = 0.0
) -> Pair:
    """The limits of a mean placement, which lies between `lowest` and 1."""
    tail, (positives, negatives) = (1 - level) / 2, spreads
    if min(positives.rows, negatives.rows) <= 1:
        return nan, nan
    if method == "delong":
        margin = -normal_quantile(tail) * standard_error(positives, negatives)
        return max(value - margin, lowest), min(value + margin, 1.0)
    rare, other = sorted((positives, negatives), key=lambda spread: spread.rows)
    width = 1 - lowest
    share, weight = (value - lowest) / width, rare.rows + _PSEUDO_ROW
    kept = rare.rows / weight

    def limit(end: int, probability: float) -> float:
        squares = rare.squares / width**2 + _PSEUDO_ROW * kept * (share - end) ** 2
        variance = squares / (weight * (weight + 1))
        variance += other.variance_of_mean() * (kept / width) ** 2
        mean = end + kept * (share - end)
        return lowest + width * matched_beta_quantile(probability, mean, variance)

    return bounded(value, (limit(0, tail), limit(1, 1 - tail)), (lowest, 1.0))
