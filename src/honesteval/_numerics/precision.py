"""The interval of average precision."""

from __future__ import annotations

from collections.abc import Sequence
from math import hypot, sqrt

from .distributions import normal_quantile
from .formulas import Pair, mean_of
from .proportions import clopper_pearson
from .ranks import Ranks
from .weights import WeightMoments


def precision_limits(
    value: float, folds: Sequence[Ranks], design_effect: float, level: float
) -> Pair:
    """Clopper-Pearson's limits on the positives, whose number is divided by `shrink`.

    That covers negatives that weigh no more than positives. Heavier ones widen it, by how far
    the metric moves with every count of false alarms at its own limit.
    """
    positives, negatives = (
        WeightMoments(sum(s.total for s in own), sum(s.squares[-1] for s in own))
        for own in zip(*((ranks.positives, ranks.negatives) for ranks in folds))
    )
    rows = positives.effective_size / design_effect
    low, high = clopper_pearson(value * rows, rows, level)
    if negatives.typical <= positives.typical * (1 + 1e-9):
        return low, high
    excess, z = sqrt(1 - positives.typical / negatives.typical), -normal_quantile((1 - level) / 2)
    # A fold's false alarms stand for those of all the folds.
    row = negatives.typical * design_effect / len(folds)

    def moved(with_pseudo: int, z: float) -> float:
        def limit(false_alarms: float) -> float:
            shape = false_alarms / row + with_pseudo  # Wilson and Hilferty's Gamma quantile
            return shape and row * shape * max(1 - 1 / (9 * shape) + z / (3 * sqrt(shape)), 0) ** 3

        return mean_of(ranks.precision_with(map(limit, ranks.false_alarms())) for ranks in folds)

    fall, rise = (value - moved(1, z)) * excess, (moved(0, -z) - value) * excess
    return value - hypot(value - low, fall), value + hypot(high - value, rise)
