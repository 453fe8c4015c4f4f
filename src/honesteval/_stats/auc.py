"""Intervals for ROC AUC, and for a difference of two, from DeLong's placements."""

from __future__ import annotations

from dataclasses import dataclass
from math import nan, sqrt

from ..intervals.estimate import bounded
from .distributions import matched_beta_quantile, normal_quantile

AUC_METHODS = {"beta": "Beta with a pseudo-row", "delong": "DeLong"}
_PSEUDO_ROW = 0.5


@dataclass(frozen=True)
class Spread:
    """A class's size, and the sum of squared deviations of its placements."""

    rows: int
    squares: float

    def variance_of_mean(self) -> float:
        return self.squares / (self.rows - 1) / self.rows if self.rows > 1 else nan


def standard_error(positives: Spread, negatives: Spread) -> float:
    return sqrt(positives.variance_of_mean() + negatives.variance_of_mean())


def auc_limits(
    value: float,
    positives: Spread,
    negatives: Spread,
    level: float,
    method: str,
    lowest: float = 0.0,
) -> tuple[float, float, float]:
    """A mean placement between `lowest` and 1, with its limits."""
    tail = (1 - level) / 2
    if min(positives.rows, negatives.rows) < 2:
        return value, nan, nan
    if method == "delong":
        margin = -normal_quantile(tail) * standard_error(positives, negatives)
        return value, max(value - margin, lowest), min(value + margin, 1.0)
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
