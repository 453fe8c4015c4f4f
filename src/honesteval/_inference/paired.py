"""Two models on the same rows: the interval of their difference, and whether one leads."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress
from math import inf, isclose, isfinite, isnan, nan, sqrt
from operator import eq

from .._metrics.metric import Interval, Metric
from .._numerics.auc import Spread, auc_limits, standard_error
from .._numerics.distributions import normal_tail
from .._numerics.formulas import Pair, at_share, bounded, hull
from .._numerics.influence import Influence
from .._numerics.matched_limits import Triple, corrected_t_limits, effect_limits, recovered_limits
from .._numerics.proportions import Agreement, ellipse_limits, paired_limits
from .._numerics.tallies import pair_codes, tally_pairs
from .._numerics.weights import WeightMoments, chance_behind
from ..counts import Counts
from ..counts.confusion import weighted_table
from ..intervals import Estimate, estimate
from .estimates import Estimates
from .influence import influence_of


class Rival:
    """One model's side of its comparisons, worked out once for all of them."""

    def __init__(self, estimates: Estimates, metric: Metric) -> None:
        self.estimates, self.evidence, self.metric = estimates, estimates.evidence, metric
        self.value = estimates.value(metric)
        self._quotients: dict[Pair, Triple] = {}

    @cached_property
    def influence(self) -> Influence:
        return influence_of(self.metric, self.evidence, self.value)

    @cached_property
    def variance(self) -> float:
        return sum(self.influence.variances())

    def quotient(self, level: float, design_effect: float) -> Triple:
        """A likelihood ratio between its own limits."""
        if (level, design_effect) not in self._quotients:
            counts, ratio = self.evidence.counts, self.metric.ratio
            assert isinstance(counts, Counts) and ratio
            table = weighted_table(counts.sample).with_design_effect(
                design_effect / self.evidence.repeats
            )
            low, high = ellipse_limits(ratio, table, level)
            self._quotients[level, design_effect] = low, self.value, high
        return self._quotients[level, design_effect]

    @cached_property
    def right(self) -> bytes:
        """Flags the rows that it got right."""
        return b"".join(bytes(map(eq, p.truth, p.predicted or ())) for p in self.evidence.parts)


@dataclass(frozen=True)
class Paired:
    """The first model's metric minus the second's. Draws are too slow for many such pairs."""

    first: Rival
    second: Rival
    may_draw: bool
    _known: dict[float, Pair] = field(default_factory=dict)

    @property
    def value(self) -> float:
        return self.first.value - self.second.value

    def estimate(self, level: float) -> Estimate:
        method = "Beta of the rows' effects"
        if self._is_drawn():
            method = "tilted Dirichlet"
        elif self._is_placed():
            method = self.first.estimates.limits.method(self.first.metric)
        return estimate(self.value, self._limits(level), level, f"paired {method}")

    def first_leads(self, level: float) -> bool:
        """Whether the first is shown to be the better, at half of 1 - level."""
        metric = self.first.metric
        if not (self.value < 0 if metric.lower_is_better else self.value > 0):
            return False
        low, high = self._limits(level)
        is_shown = high < 0 if metric.lower_is_better else low > 0
        return is_shown and not (metric.has_mcnemar and self._mcnemar(level) > 1 - level + 1e-12)

    def p_value(self, level: float) -> float | None:
        """McNemar's or DeLong's, where the rows are those that the published test takes."""
        evidence, settings = self.first.evidence, self.first.estimates.settings
        if isnan(self.value) or evidence.is_grouped or len(evidence.parts) > 1:
            return None
        if self.first.metric.has_mcnemar:
            rows = self._rows_concerned()
            is_even = isclose(_pooled(rows).effective_size, self._raw_rows_concerned())
            return self._mcnemar(level) if is_even else None
        is_delong = settings.method == "delong" and self._is_placed()
        if not is_delong or isnan(error := standard_error(*self._spreads(1))):
            return None
        return 2 * normal_tail(abs(self.value) / error if error else inf if self.value else 0)

    def disputed(self) -> Pair:
        """Of the metric's own rows, those that only the first got right, and only the second."""
        columns = self.first.right, self.second.right
        if hits := self.first.metric.sole_class():
            flags = self.first.evidence.parts[0].strata[hits == "tn"]
            columns = bytes(compress(columns[0], flags)), bytes(compress(columns[1], flags))
        rows = tally_pairs(*columns)[0]
        return rows.get((1, 0), 0), rows.get((0, 1), 0)

    def _is_drawn(self) -> bool:
        return (
            self.may_draw
            and self.first.metric.ratio is not None
            and len(self.first.evidence.parts) == 1
        )

    def _is_placed(self) -> bool:
        is_binary = isinstance(self.first.evidence.counts, Counts)
        return is_binary and self.first.metric.interval is Interval.PLACEMENTS

    def _shrink(self, level: float) -> float:
        """By how much groups and folds divide the evidence."""
        evidence = self.first.evidence
        if not evidence.is_grouped:
            return evidence.fold_effect
        return evidence.fold_effect * evidence.design.effect(
            level, self.first.influence, self.second.influence
        )

    def _limits(self, level: float) -> Pair:
        if level not in self._known:
            self._known[level] = self._find_limits(level)
        return self._known[level]

    def _find_limits(self, level: float) -> Pair:
        metric, evidence, value = self.first.metric, self.first.evidence, self.value
        if not isfinite(value):
            return nan, nan
        width, design_effect = metric.bounds[1] - metric.bounds[0], self._shrink(level)
        if self._is_placed():
            method = self.first.estimates.settings.method
            limits = auc_limits(value, self._spreads(design_effect), level, method, lowest=-1.0)
            if method == "delong" and len(evidence.parts) == 1:
                return limits
        elif metric.ratio and self._is_drawn():
            # The two classes share one imagined row, unless only one of them counts.
            share = 1 if metric.sole_class() else 0.5
            classes = [own.with_design_effect(design_effect, share) for own in self._agreements]
            ratio = at_share(metric.ratio, evidence.prevalence)
            limits = paired_limits(ratio, classes[0], classes[1], level, metric.lower_is_better)
        else:
            own, other = self.first.influence, self.second.influence
            new_row = max(*own.largest, *other.largest) * design_effect
            limits = effect_limits(
                value,
                sum(self._variances) * design_effect,
                (new_row, new_row),
                (-width, width),
                level,
            )
            if metric.ratio and width == inf:
                limits = hull(limits, self._of_quotients(level, design_effect))
        if len(evidence.parts) > 1:
            limits = hull(limits, self._across_folds(level))
        return bounded(value, limits, (-width, width))

    @cached_property
    def _variances(self) -> list[float]:
        return self.first.influence.variances(self.second.influence)

    def _of_quotients(self, level: float, design_effect: float) -> Pair:
        """A few rows under the line make a ratio far too skewed for its variance to tell."""
        own, other = self.first, self.second
        covariance = (own.variance + other.variance - sum(self._variances)) / 2
        correlation = covariance / (sqrt(own.variance * other.variance) or inf)
        return recovered_limits(
            own.quotient(level, design_effect), other.quotient(level, design_effect), correlation
        )

    def _spreads(self, design_effect: float) -> list[Spread]:
        sizes = [stratum.effective_size for stratum in self.first.evidence.design.strata]
        return [
            Spread(round(n / design_effect, 9), v * n * n / design_effect)
            for n, v in zip(sizes, self._variances)
        ]

    def _across_folds(self, level: float) -> Pair:
        metric, evidence = self.first.metric, self.first.evidence
        folds = zip(evidence.parts, self.second.evidence.parts)
        by_fold = [own.value(metric) - other.value(metric) for own, other in folds]
        return corrected_t_limits(by_fold, evidence.test_over_train, level)

    @cached_property
    def _agreements(self) -> list[Agreement]:
        """Of the positives, then of the negatives; or, of many classes, of all rows."""
        evidence = self.first.evidence
        in_first = b"".join(part.strata[0] for part in evidence.parts)
        weights = None
        if evidence.counts.is_weighted:
            weights = list(chain.from_iterable(own or () for own in evidence.weights()))
        layers = tally_pairs(
            bytes(pair_codes(in_first, self.first.right, 2)),
            self.second.right,
            weights,
            (range(4), range(2)),
        )
        pseudo = zip(_unseen_errors(self.first), _unseen_errors(self.second))

        def rows(stratum: int, first: bool, second: bool) -> WeightMoments:
            cell = 2 * stratum + first, second
            return WeightMoments(layers[0].get(cell, 0), layers[-1].get(cell, 0))

        return [
            Agreement(
                both=rows(stratum, True, True),
                only_first=rows(stratum, True, False),
                only_second=rows(stratum, False, True),
                neither=rows(stratum, False, False),
                pseudo=max(heaviest),
            )
            for stratum, heaviest in zip((1, 0), pseudo)
        ]

    def _rows_concerned(self) -> list[Agreement]:
        hits = self.first.metric.sole_class()
        return self._agreements if hits is None else [self._agreements[hits == "tn"]]

    def _raw_rows_concerned(self) -> float:
        return self.first.metric.fraction(self.first.evidence.counts.rows)[1]

    def _mcnemar(self, level: float) -> float:
        """The two-sided sign test on the rows in dispute."""
        classes = [own.with_design_effect(self._shrink(level)) for own in self._rows_concerned()]
        fewer, more = sorted(
            map(WeightMoments.of_all, zip(*((c.only_first, c.only_second) for c in classes)))
        )
        return min(2 * chance_behind(more, fewer.plus(max(c.pseudo for c in classes))), 1.0)


def _pooled(classes: list[Agreement]) -> WeightMoments:
    return WeightMoments.of_all(
        cell for c in classes for cell in (c.both, c.only_first, c.only_second, c.neither)
    )


def _unseen_errors(rival: Rival) -> list[float]:
    confusion = rival.evidence.counts
    if not isinstance(confusion, Counts):
        return [confusion.squares.total / confusion.total]
    tp, fp, fn, tn = weighted_table(confusion).pseudo
    return [max(tp, fn), max(fp, tn)]
