"""Intervals for ROC AUC, from DeLong's placements."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan, nan, sqrt
from typing import NamedTuple

from .distributions import matched_beta_quantile, normal_quantile
from .formulas import Pair

PSEUDO_ROW = 0.5


class Spread(NamedTuple):
    """A class's size, and the sum of squared deviations of its placements."""

    rows: float
    squares: float

    def variance_of_mean(self) -> float:
        return self.squares / (self.rows - 1) / self.rows if self.rows > 1 else nan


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


def delong_limits(value: float, spreads: Sequence[Spread], level: float) -> Pair:
    """As published, so the interval has no width at an AUC of 0 or 1."""
    error = sqrt(sum(spread.variance_of_mean() for spread in spreads))
    margin = -normal_quantile((1 - level) / 2) * error
    return (nan, nan) if isnan(margin) else (max(value - margin, 0.0), min(value + margin, 1.0))


def auc_limits(value: float, spreads: Sequence[Spread], level: float) -> Pair:
    """A Beta with DeLong's variance, after half a pseudo-observation in the rarer class."""
    rare, other = sorted(spreads, key=lambda spread: spread.rows)
    if rare.rows <= 1:
        return nan, nan
    tail, weight = (1 - level) / 2, rare.rows + PSEUDO_ROW
    kept = rare.rows / weight

    def limit(end: int, probability: float) -> float:
        squares = rare.squares + PSEUDO_ROW * kept * (value - end) ** 2
        variance = squares / (weight * (weight + 1)) + other.variance_of_mean() * kept**2
        return matched_beta_quantile(probability, end + kept * (value - end), variance)

    return limit(0, tail), limit(1, 1 - tail)
