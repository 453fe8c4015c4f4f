"""The interval of average precision."""

from __future__ import annotations

from collections.abc import Sequence
from math import hypot, inf, sqrt

from .distributions import normal_quantile
from .formulas import Pair, hull, mean_of
from .proportions import clopper_pearson
from .ranks import Ranks
from .weights import WeightMoments


def precision_limits(
    value: float, folds: Sequence[Ranks], design_effect: float, level: float
) -> Pair:
    """Clopper-Pearson's limits, on as many positives as the variance allows.

    A sample seldom shows the heavy negatives that would score best. So where negatives weigh
    more than positives, the limits also move with every count of false alarms at its own limit.
    """
    positives, negatives = (
        WeightMoments(sum(s.total for s in own), sum(s.squares[-1] for s in own))
        for own in zip(*((ranks.positives, ranks.negatives) for ranks in folds))
    )
    rows = positives.effective_size / design_effect
    variance = sum(
        ranks.precision_variance() * (ranks.positives.total / positives.weight) ** 2
        for ranks in folds
    )
    fewer = min(rows, value * (1 - value) / (variance * design_effect) if variance else inf) or rows
    limits = clopper_pearson(value * fewer, fewer, level)
    if negatives.typical <= positives.typical * (1 + 1e-9):
        return limits
    low, high = clopper_pearson(value * rows, rows, level)
    excess, z = sqrt(1 - positives.typical / negatives.typical), -normal_quantile((1 - level) / 2)
    # A fold's false alarms stand for those of all the folds.
    row = negatives.typical * design_effect / len(folds)

    def moved(pseudo_rows: int, z: float) -> float:
        def limit(false_alarms: float) -> float:
            shape = false_alarms / row + pseudo_rows  # Wilson and Hilferty's Gamma quantile
            return shape and row * shape * max(1 - 1 / (9 * shape) + z / (3 * sqrt(shape)), 0) ** 3

        return mean_of(ranks.precision_with(map(limit, ranks.false_alarms())) for ranks in folds)

    fall, rise = (value - moved(1, z)) * excess, (moved(0, -z) - value) * excess
    return hull(limits, (value - hypot(value - low, fall), value + hypot(high - value, rise)))
