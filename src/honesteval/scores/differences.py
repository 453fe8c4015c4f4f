"""Two models on the same rows: one method for the interval and p-value of every difference.

It is a t interval on the paired influence values, with the variance of a few pseudo-observations
added. The p-value comes from the same statistic, so the two agree.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache, partial, reduce
from math import copysign, expm1, inf, isfinite, isnan, log, nan, sqrt
from operator import gt, sub
from statistics import fmean, variance
from typing import NamedTuple

from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings
from .._assessment.metric import CountRatio, Metric, Side, as_counts, disputed_rows
from .._figures import amount
from .._stats.clusters import least_p
from .._stats.design import RowInfluence
from .._stats.distributions import binomial_tail, normal_quantile, normal_tail, t_quantile, t_tail
from .._stats.formulas import Pair
from .._stats.grouped_design import unseen_share
from .._stats.vectors import Vector, as_list, flagged_rows, sum_of_squares
from ..counts import ConfusionCounts, weighted_table
from ..intervals import Estimate, Method, estimate
from .paired_variance import (
    PairedVariance,
    class_variances,
    correlation_of,
    hull,
    is_simple,
    paired_variance,
    recovered_limits,
)
from .vectors import least

# A difference this small is rounding.
_ROUNDING = 1e-13
_DELONG = Method("paired DeLong", "the paired test of DeLong, DeLong and Clarke-Pearson (1988)")


class Rival:
    """One model's side of its comparisons, worked out once for all of them."""

    def __init__(self, estimates: Estimates, metric: Metric) -> None:
        self.settings, self.evidence, self.metric = estimates.settings, estimates.evidence, metric
        self.value = estimates.value(metric)

    @cached_property
    def side(self) -> Side:
        return self.metric.side(self.evidence)

    @cached_property
    def by_fold(self) -> list[float]:
        return list(map(self.metric.value, self.evidence.folds()))

    @property
    def limits_at(self) -> Callable[[float, float], Pair]:
        """From a level and a design effect to its own limits. It keeps no rows."""
        return partial(_limits_of_counts, self.metric, self.evidence.counts)


@lru_cache(256)  # each model meets every rival
def _limits_of_counts(metric: Metric, counts: ConfusionCounts, level: float, effect: float) -> Pair:
    return metric.interval(Evidence(counts=counts), Settings(level=level), effect)


class _Pivot(NamedTuple):
    """An estimate whose error, over its standard error, follows Student's t or the normal."""

    centre: float
    error: float
    degrees: float
    # How much of `error` the lower limit takes, and the upper.
    shares: Pair = (1, 1)

    def limits(self, level: float) -> Pair:
        tail = (1 - level) / 2
        quantile = t_quantile(tail, self.degrees) if self.degrees < inf else normal_quantile(tail)
        margin = -quantile * self.error if self.error else 0.0
        return self.centre - margin * self.shares[0], self.centre + margin * self.shares[1]

    def p_value(self, sign: float) -> float:
        """Two-sided, but 1 if it points the other way."""
        error = self.error * self.shares[sign < 0]
        if self.centre * sign <= 0 or not error:
            return float(self.centre * sign <= 0)
        t = abs(self.centre) / error
        return 2 * (t_tail(t, self.degrees) if self.degrees < inf else normal_tail(t))


class _Skew(NamedTuple):
    """A difference of skewed ratios. It combines each side's limits, and tests their logs."""

    plain: _Pivot
    of_logs: _Pivot
    values: Pair
    limits_at: Sequence[Callable[[float, float], Pair]]
    correlation: float
    design_effect: float

    def limits(self, level: float) -> Pair:
        limits = (limits_at(level, self.design_effect) for limits_at in self.limits_at)
        first, second = ((low, value, high) for value, (low, high) in zip(self.values, limits))
        recovered = recovered_limits(first, second, self.correlation)
        low, high = hull(self.plain.limits(level), recovered)
        # A lead a - b is a (1 - b / a), so it is at least what the limits of a and a / b give.
        least_log, most_log = self.of_logs.limits(level)
        if least_log > 0:
            low = max(low, -first[0] * expm1(-least_log))
        if most_log < 0:
            high = min(high, second[0] * expm1(most_log))
        return low, high

    def p_value(self, sign: float) -> float:
        return self.of_logs.p_value(sign)


class Difference(NamedTuple):
    """The first model's metric minus the second's. It holds no rows."""

    value: float
    metric: Metric
    method: Method
    # The interval takes in all of these. Without any, there is none.
    parts: Sequence[_Pivot | _Skew] = ()
    variance: PairedVariance | None = None
    # McNemar's, which decides where it applies.
    exact_p: float | None = None
    # The groups that it rests on, if there are any.
    groups: float = inf
    # The pseudo-observations in the centre, as a share of the rows.
    added: float = 0

    @property
    def _sign(self) -> float:
        return copysign(1, self.value) if abs(self.value) > _ROUNDING else 0

    @property
    def test_name(self) -> str:
        """What stands before the p-value, where the test is a published one."""
        if self.exact_p is not None:
            return "McNemar's "
        return "DeLong's " if self.method == _DELONG else ""

    def has_enough_groups(self, level: float) -> bool:
        return 2 * least_p(self.groups) <= 1 - level

    @property
    def p_value(self) -> float:
        """Two-sided. Where there is no interval, the rows give no evidence and it is 1."""
        if self.exact_p is not None:
            return self.exact_p
        p_values = [part.p_value(self._sign) for part in self.parts] or [1.0]
        return min(max(*p_values, 2 * least_p(self.groups)), 1.0)

    def limits(self, level: float) -> Pair:
        if not self.parts:
            return nan, nan
        width, sign = self.metric.bounds[1] - self.metric.bounds[0], self._sign
        low, high = reduce(hull, (part.limits(level) for part in self.parts))
        low, high = max(min(low, self.value), -width), min(max(high, self.value), width)
        if not sign:
            return min(low, 0.0), max(high, 0.0)
        near = _agreeing(min(low * sign, high * sign), abs(self.value), self.p_value, level)
        return (near, high) if sign > 0 else (low, -near)

    def estimate(self, level: float) -> Estimate:
        return estimate(self.value, self.limits(level), level, self.method.name)

    def first_leads(self, level: float) -> bool:
        """Whether the first is shown to be the better, at half of 1 - level."""
        if not (self.value < 0 if self.metric.lower_is_better else self.value > 0):
            return False
        low, high = self.limits(level)
        return high < 0 if self.metric.lower_is_better else low > 0

    @property
    def is_plannable(self) -> bool:
        return len(self.parts) == 1 and isinstance(self.parts[0], _Pivot)

    def rows_for(self, margin: float, level: float, power: float, tested: float) -> int | None:
        """The rows that would show the first to be no worse by `margin`, if any number would."""
        return least(lambda rows: self._power(margin, level, rows / tested) >= power)

    def _power(self, margin: float, level: float, growth: float) -> float:
        """The power on `growth` times these rows, with the difference and variance as seen."""
        pivot = self.parts[0]
        assert self.variance and isinstance(pivot, _Pivot)
        observed, pseudo, units, degrees, _ = self.variance
        if units * growth < 2 or 2 * least_p(self.groups * growth) > 1 - level:
            return 0.0
        if (share := pivot.shares[self.metric.lower_is_better]) < 1:
            pseudo = max((pivot.error * share) ** 2 - observed, 0)
        # The pull of pseudo-observations fades faster than the error does.
        centre = self.value + (pivot.centre - self.value) / max(growth, 1)
        # A row's influence shrinks with all the rows, of which the added ones do not grow.
        shrink = (1 + self.added) / (growth + self.added)
        spread = sqrt(observed * growth) * shrink
        grown = _Pivot(
            -centre if self.metric.lower_is_better else centre,
            sqrt(observed * growth + pseudo) * shrink,
            max((degrees + 1) * growth - 1, 1),
        )
        room = grown.limits(level)[0] + margin
        return normal_tail(-room / spread) if spread > _ROUNDING else float(room > 0)


def _agreeing(near: float, size: float, p: float, level: float) -> float:
    """The limit nearer to 0, moved to a test-based one (Miettinen) if it disagrees with p."""
    is_shown = p <= (1 - level) * (1 + 1e-12)
    if is_shown == (near > 0) and near:
        return near
    share = 1 - normal_quantile((1 - level) / 2) / normal_quantile(p / 2) if p < 1 else -1
    return size * (max(share, _ROUNDING) if is_shown else min(max(share, -1), -_ROUNDING))


def difference(first: Rival, second: Rival) -> Difference:
    metric, evidence, value = first.metric, first.evidence, first.value - second.value
    design, method = evidence.design, metric.paired_method(evidence)
    if not isfinite(value):
        return Difference(value, metric, method)
    side, rival = first.side, second.side
    if metric.has_delong and first.settings.method == "delong":
        variance = sum(class_variances(design, side.influence, rival.influence))
        pivots = [] if isnan(variance) else [_Pivot(value, sqrt(variance), inf)]
        rows = design.strata[0].effective_size
        return Difference(
            value, metric, _DELONG, pivots, PairedVariance(variance, 0, rows, rows - 1)
        )
    if isinstance(metric, CountRatio) and design.weights is not None:
        side, rival = _lightened(first, second), _lightened(second, first)
    pseudo = metric.pseudo_terms(side, rival)
    paired = paired_variance(design, side.influence, rival.influence, pseudo)
    groups = paired.units if design.is_grouped else inf
    if isnan(error := sqrt(paired.observed + paired.pseudo)):
        return Difference(value, metric, method, groups=groups)
    pivot = _Pivot(side.centre - rival.centre, error, paired.degrees)
    if pseudo.leanings and error:
        level = first.settings.level
        low, high = (leaning.error(paired, pseudo.variance, level) for leaning in pseudo.leanings)
        pivot = pivot._replace(shares=(low / error, high / error))
    parts = [_skew(first, second, pivot, paired.design_effect) or pivot]
    if design.has_folds:
        parts.append(_across_folds(first, second))
    exact_p, added = _mcnemar(first, second), max(side.added, rival.added)
    return Difference(value, metric, method, parts, paired, exact_p, groups, added)


def _lightened(model: Rival, rival: Rival) -> Side:
    """Its side, with each pseudo-dispute no heavier than the disputes of its kind suggest.

    An audit samples the rows that no model flags lightly, and those are never in dispute. So the
    squared weight is the mean over the disputes seen and one row of the class's heavy weight.
    """
    design, side = model.evidence.design, model.side
    tp, fp, fn, tn = weighted_table(as_counts(model.evidence.counts)).pseudo

    def factor(stratum: int, winner: Side, loser: Side) -> float:
        assert design.weights is not None
        is_disputed = bytes(map(gt, winner.right[stratum], loser.right[stratum]))
        weights = flagged_rows(design.weights[stratum], is_disputed)
        seen = sum_of_squares(weights) / (max(tp, fn), max(fp, tn))[stratum] ** 2
        return sqrt(min((seen + design.repeats) / (len(weights) + design.repeats), 1))

    pseudo = [
        (hit * factor(stratum, side, rival.side), miss * factor(stratum, rival.side, side))
        for stratum, (hit, miss) in enumerate(side.pseudo)
    ]
    return side._replace(pseudo=pseudo)


def _skew(first: Rival, second: Rival, plain: _Pivot, design_effect: float) -> _Skew | None:
    if not first.metric.is_skewed:
        return None
    limits = first.limits_at, second.limits_at
    design, side, rival = first.evidence.design, _logged(first.side), _logged(second.side)
    pseudo = first.metric.pseudo_terms(side, rival)
    logs = paired_variance(design, side.influence, rival.influence, pseudo)
    of_logs = _Pivot(side.centre - rival.centre, sqrt(logs.observed + logs.pseudo), plain.degrees)
    correlation = correlation_of(side.influence, rival.influence)
    return _Skew(plain, of_logs, (first.value, second.value), limits, correlation, design_effect)


def _logged(side: Side) -> Side:
    """The side of the metric's log, by the delta method. Its centre is always above 0."""

    def scaled(strata: Iterable[Vector]) -> list[list[float]]:
        return [[value / side.centre for value in as_list(stratum)] for stratum in strata]

    rows, groups, reach, largest_cluster = side.influence
    influence = RowInfluence(scaled(rows), scaled(groups), scaled([reach])[0], largest_cluster)
    return side._replace(centre=log(side.centre), influence=influence, pseudo=scaled(side.pseudo))


def _across_folds(first: Rival, second: Rival) -> _Pivot:
    """Nadeau and Bengio's corrected t, as Bouckaert and Frank apply it to repeated folds.

    It sees the luck of fitting, which the rows' influence values do not.
    """
    known = list(filter(isfinite, map(sub, first.by_fold, second.by_fold)))
    if len(known) < 2:
        return _Pivot(0, inf, 1)
    shared = max(first.evidence.test_over_train, second.evidence.test_over_train)
    return _Pivot(fmean(known), sqrt(variance(known) * (1 / len(known) + shared)), len(known) - 1)


def _mcnemar(first: Rival, second: Rival) -> float | None:
    """The exact test on the rows in dispute, if they are independent and weigh the same."""
    if not (first.metric.has_mcnemar and is_simple(first.evidence.design, first.side.influence)):
        return None
    fewer, more = sorted(disputed_rows(first.side, second.side))
    return min(2 * binomial_tail(more, fewer, 0.5), 1.0)


class Basis(NamedTuple):
    """The rows or groups that a difference rests on, and the share of them that may be unseen."""

    size: str
    noun: str
    unseen: str


def difference_sentences(differences: Iterable[Difference], evidence: Evidence) -> list[str]:
    """How some differences in one metric were judged, and what they rest on."""
    pairs = list(differences)
    sentences = judging_sentences(pairs, evidence)
    if basis := basis_of(pairs[0], evidence):
        sentences.append(
            f"It rests on {basis.size}, so a kind that makes up under {basis.unseen} of such "
            f"{basis.noun} may be missing altogether, and no interval allows for a gross failure "
            "there."
        )
    return sentences


def judging_sentences(differences: Iterable[Difference], evidence: Evidence) -> list[str]:
    first, *others = differences
    design, metric = evidence.design, first.metric
    sentences = [first.method.after(f"Differences in {metric.title} were judged by")]
    if any(pair.exact_p is not None for pair in (first, *others)):
        sentences.append(
            "The p-value is that of McNemar's exact test (1947). Where the limit nearer to 0 would "
            "disagree with it, we move that limit to agree."
        )
    elif metric.is_skewed:
        sentences.append(
            "The p-value is that of the same t test on the ratios' logarithms, and we move the "
            "limit nearer to 0 to agree with it."
        )
    else:
        sentences.append("The two-sided p-value comes from the same statistic as the interval.")
    if design.is_grouped:
        sentences.append(
            "Influence values are summed by group, with Bell and McCaffrey's correction for large "
            "groups (2002). The degrees of freedom are one less than Kish's effective number of "
            "groups, or than the fewest that hold a class. Of G groups, we take no p-value under "
            "2 / 2^G."
        )
    if design.has_folds:
        sentences.append(
            "Across folds we double the variance, and widen the interval to Nadeau and Bengio's "
            "corrected t interval (2003), as Bouckaert and Frank (2004) apply it to repeated folds."
        )
    return sentences


def basis_of(pair: Difference, evidence: Evidence) -> Basis | None:
    if not (pair.variance and pair.variance.units > 1):
        return None
    design, units = evidence.design, pair.variance.units
    is_all = units >= (design.groups if design.is_grouped else evidence.counts.rows.total) - 1e-6
    noun = "groups" if design.is_grouped else "rows"
    return Basis(
        f"{amount(units)} {noun}{'' if is_all else ' of one class'}", noun, unseen_share(units)
    )
