"""The variance of a difference between two models, on the same rows or on others."""

from __future__ import annotations

from collections.abc import Sequence
from math import expm1, inf, isclose, isnan, nan, sqrt
from typing import NamedTuple

from .._stats.design import NOISE, Design, PseudoTerms, RowInfluence
from .._stats.distributions import normal_quantile
from .._stats.formulas import Pair
from .._stats.influence import Variance, matched_shift
from .._stats.weights import WeightMoments
from .vectors import squared_distance


class PairedVariance(NamedTuple):
    """The variance of a difference: what the rows show, and what the pseudo-observations add."""

    observed: float
    pseudo: float
    # The independent units, which are groups or rows.
    units: float
    degrees: float
    design_effect: float = 1


class Leaning(NamedTuple):
    """What one limit of a skewed difference takes, in place of the terms that both would share."""

    variance: float
    # The rows that pull away from this limit: their share of the variance, and effective number.
    opposing_share: float = 0
    opposing_rows: float = inf

    def error(self, paired: PairedVariance, most: float, level: float) -> float:
        """A sum of few amounts is skewed, so it cannot fall as far as its variance suggests."""
        kept, tail = 1.0, (1 - level) / 2
        if self.opposing_share:
            spread = 1 / self.opposing_rows
            fall = expm1(matched_shift(tail, Variance(spread, 0), 1))
            kept -= self.opposing_share * (1 - fall**2 / spread / normal_quantile(tail) ** 2)
        return sqrt(paired.observed * kept + paired.pseudo * self.variance / (most or 1))


def class_variances(design: Design, first: RowInfluence, second: RowInfluence) -> list[float]:
    """Each stratum's unbiased share in the variance of a difference, as DeLong has it."""
    sizes = (stratum.effective_size for stratum in design.strata)
    strata = zip(map(squared_distance, first.rows, second.rows), sizes)
    return [squares * n / (n - 1) if n > 1 + 1e-9 else nan for squares, n in strata]


def is_simple(design: Design, influence: RowInfluence) -> bool:
    """Whether the rows that a metric uses are independent, and all weigh the same."""
    used = [c for c, reach in enumerate(influence.reach) if reach]
    if design.is_grouped or design.has_folds or not used:
        return False
    rows = sum(len(influence.rows[c]) for c in used)
    return isclose(WeightMoments.of_all(design.strata[c] for c in used).effective_size, rows)


def correlation_of(first: RowInfluence, second: RowInfluence) -> float:
    of_first, of_second = first.variance, second.variance
    covariance = (of_first + of_second - sum(map(squared_distance, first.rows, second.rows))) / 2
    return covariance / (sqrt(of_first * of_second) or inf)


def paired_variance(
    design: Design, first: RowInfluence, second: RowInfluence, pseudo: PseudoTerms
) -> PairedVariance:
    """The cluster-robust variance of a difference. Without groups, each row is one."""
    repeats, within = design.repeats, sum(map(squared_distance, first.rows, second.rows))
    observed, units, degrees, cluster_size = design.difference_spread(first, second, pseudo, within)
    if units <= 1 + 1e-9:
        return PairedVariance(nan, nan, units, 0)
    # A pseudo-observation stands for a cluster of rows, as large as the errors' own.
    is_seen = within > NOISE * max(map(max, first.reach, second.reach)) ** 2
    effect = max(observed / within if is_seen else 1, cluster_size, 1)
    scale = repeats * design.fold_effect
    added = max(pseudo.variance * effect**2 * repeats, pseudo.floor * effect * repeats - observed)
    return PairedVariance(
        observed * scale, added * scale, units, degrees, effect * design.fold_effect
    )


# A value between its limits: (low, value, high).
Triple = tuple[float, float, float]


def summed_margin(first: float, second: float, correlation: float = 0) -> float:
    """The margin of a difference, from one margin of each side (Zou and Donner, 2008)."""
    square = first * first + second * second - 2 * correlation * first * second
    return inf if isnan(square) else sqrt(max(square, 0))


def recovered_limits(first: Triple, second: Triple, correlation: float = 0) -> Pair:
    """The limits of the first less the second, however skewed their own intervals are."""
    (low, value, high), (other_low, other, other_high) = first, second
    return (
        value - other - summed_margin(value - low, other_high - other, correlation),
        value - other + summed_margin(high - value, other - other_low, correlation),
    )


def hull(first: Pair, second: Pair) -> Pair:
    return min(first[0], second[0]), max(first[1], second[1])


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for passed, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = max(highest, (len(p_values) - passed) * p_values[index])
        adjusted[index] = min(highest, 1.0)
    return adjusted
