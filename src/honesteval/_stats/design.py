"""The sampling design: how rows were weighted, grouped and folded.

It alone turns a metric's influence into a variance, a design effect, degrees of freedom and limits.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from math import fsum, inf
from operator import mul
from typing import TYPE_CHECKING, NamedTuple

from .._assessment.rows import Predictions
from ..counts import ConfusionCounts
from .formulas import Pair, bounded, class_factors
from .influence import Cells, Influence, TableInfluence, Variance, variance_of
from .vectors import Vector, combined, dot, flagged_rows, joined, sum_of_squares
from .weights import WeightMoments

if TYPE_CHECKING:
    from .._assessment.evidence import Evidence, Settings
    from .._assessment.metric import Metric
    from ..costs import Pricing
    from ..intervals import Method
    from ..scores.paired_variance import Leaning

# Folds share training rows, so their scores hold about half as much evidence.
_FOLD_EFFECT = 2
# A variance under this share of one row's is rounding.
NOISE = 1e-9


class RowInfluence(NamedTuple):
    """Each row's influence value: its weight times the metric's derivative in that weight."""

    # By stratum, each row's value, and each group's sum of those.
    rows: Sequence[Vector]
    groups: Sequence[Sequence[float]]
    # As `Influence` has them.
    reach: Sequence[float]
    largest_cluster: float = inf

    @property
    def variance(self) -> float:
        """If the rows were independent."""
        return sum(map(sum_of_squares, self.rows))


class Design:
    """Independent rows, which `GroupedDesign` extends.

    A stratum is a true class of two, or all the rows. Each fold is one of the `parts`.
    The counts are already divided by `repeats`. Rows stand once for each repeat.
    """

    is_grouped = False
    # How its intervals are made, if that is the same for every metric.
    method: Method | None = None

    def __init__(
        self, parts: Sequence[Predictions], counts: ConfusionCounts, repeats: float = 1
    ) -> None:
        self._parts, self._counts, self.repeats = parts, counts, repeats
        self.prevalence: float | None = getattr(counts, "prevalence", None)

    def against_rest(self, index: int, counts: ConfusionCounts) -> Design:
        """The design for the metrics of one class against the rest."""
        return Design((), counts)

    @property
    def groups(self) -> float:
        """The independent units. Without groups, each row is one."""
        return self._counts.rows.total

    @property
    def least_p(self) -> float:
        """The smallest one-sided p-value that so many groups can support."""
        return 0.0

    @property
    def cluster_size(self) -> float:
        """The size of a typical row's group."""
        return 1

    @property
    def has_folds(self) -> bool:
        return len(self._parts) > 1

    def by_stratum(self, columns: Sequence[Vector]) -> list[Vector]:
        """Regroup one column for each fold into one column for each stratum."""
        strata = zip(*(part.strata for part in self._parts))
        return [joined(list(map(flagged_rows, columns, flags))) for flags in strata]

    def fold_weights(self) -> list[Sequence[float] | None]:
        """Each fold's weights, with the classes reweighted to the prevalence over all folds."""
        if self.prevalence is None:
            return [part.weights for part in self._parts]
        given = [part.weights or [1] * len(part) for part in self._parts]
        # Not from the counts, whose rounding would differ from one model to the next.
        positives, negatives = map(fsum, self.by_stratum(given))
        by_class = class_factors(positives, negatives, self.prevalence)[::-1]
        factors = (map(by_class.__getitem__, part.truth) for part in self._parts)
        return [list(map(mul, *pair)) for pair in zip(factors, given)]

    @cached_property
    def weights(self) -> list[Vector] | None:
        """By stratum, each row's weight."""
        return self.by_stratum(self.fold_weights()) if self._counts.is_weighted else None

    @cached_property
    def strata(self) -> list[WeightMoments]:
        if self.weights is not None:
            return [WeightMoments(sum(weights), dot(weights, weights)) for weights in self.weights]
        by_stratum = zip(*(part.strata for part in self._parts))
        sizes = (sum(flags.count(1) for flags in folds) for folds in by_stratum)
        return [WeightMoments(size, size) for size in sizes]

    def by_row(self, influence: Influence) -> RowInfluence:
        """Weigh each row's derivative, and sum the results by group."""
        rows = influence.rows
        if self.weights is not None:
            rows = [combined(mul, *pair) for pair in zip(rows, self.weights)]
        return RowInfluence(rows, [], influence.reach[: len(rows)], influence.largest_cluster)

    def variance(self, influence: Influence) -> Variance:
        """The variance if the rows were independent. A design effect multiplies it."""
        if influence.cells:
            return variance_of(influence.cells())
        return variance_of(map(Cells, self.by_row(influence).rows))

    def interval(
        self, metric: Metric, evidence: Evidence, level: float, design_effect: float | None
    ) -> Pair:
        effect = design_effect or metric.design_effect(evidence, level)
        return self.limits(metric.influence(evidence, effect), metric.bounds, level, effect)

    def claim_ps(self, evidence: Evidence, settings: Settings) -> Pair:
        """One-sided: that the model has skill, and that it beats every trivial rule."""
        task = evidence.counts.task
        return task.skill_p(evidence), task.baseline_p(evidence, settings)

    def claim_sentences(self, evidence: Evidence, costs: Pricing | None) -> list[str]:
        return evidence.counts.task.test_sentences(evidence, costs)

    def limits(
        self, influence: Influence, bounds: Pair, level: float, design_effect: float
    ) -> Pair:
        """Every interval of one model. Each limit is taken after its own pseudo-observation."""
        chances = (1 - level) / 2, (1 + level) / 2
        if isinstance(influence, TableInfluence):
            low, high = (influence.tilted_limit(chance, design_effect) for chance in chances)
        else:
            variance = self.variance(influence)
            low, high = (influence.limit(p, variance, design_effect, bounds) for p in chances)
        return bounded(influence.value, (low, high), bounds)

    def effect(
        self,
        influence: Influence | RowInfluence | None,
        level: float | None,
        *,
        of_scores: bool = False,
        growth: float = 1,
    ) -> float:
        """The design effect: the factor by which groups and folds divide the evidence.

        With a `level`, it also allows for judging the correlation from few groups. `growth`
        gives the effect that so many times the groups would show.
        """
        return self.repeats * self.fold_effect if of_scores else 1

    @property
    def fold_effect(self) -> float:
        return _FOLD_EFFECT if self.has_folds else 1

    def difference_spread(
        self, first: RowInfluence, second: RowInfluence, pseudo: PseudoTerms, within: float
    ) -> Spread:
        """What the rows show of a difference, whose rows' squared influence sums to `within`."""
        sizes = [len(first.rows[c]) / self.repeats for c in self._strata_used(first, second)]
        units = min(sizes, default=0) if pseudo.needs_each_class else sum(sizes)
        return Spread(within * units / max(units - 1, NOISE), units, units - 1)

    def _strata_used(self, first: RowInfluence, second: RowInfluence) -> list[int]:
        reach = list(map(max, first.reach, second.reach))
        return [c for c, stratum in enumerate(self.strata) if reach[c] > 0 and stratum.weight]


class Spread(NamedTuple):
    """The variance of a difference between the independent units, which are groups or rows."""

    variance: float
    units: float
    degrees: float
    # The rows that one pseudo-observation stands for, until disputes are seen.
    cluster_size: float = 1


class PseudoTerms(NamedTuple):
    """What a family of metrics adds to the variance of a difference."""

    variance: float
    # Whether the rarer class alone sets the degrees of freedom, as for a rank statistic.
    needs_each_class: bool = False
    # For a metric of counts, how many of its rows one model got right and the other wrong.
    disputed: float | None = None
    # The least that the whole variance may be, for models that hardly differ.
    floor: float = 0
    # For the lower limit and the upper, if they differ. `variance` is then the larger of theirs.
    leanings: Sequence[Leaning] = ()


def design_of(parts: Sequence[Predictions], counts: ConfusionCounts, repeats: float) -> Design:
    if parts and parts[0].sampling:
        return parts[0].sampling.design(parts[0], counts)
    if not (any(part.is_grouped for part in parts) or has_recurring_groups(parts, repeats)):
        return Design(parts, counts, repeats)
    from .grouped_design import GroupedDesign

    return GroupedDesign(parts, counts, repeats)


def has_recurring_groups(parts: Sequence[Predictions], repeats: float) -> bool:
    """Whether one group is tested in several folds, as a customer is over time."""
    if len(parts) < 2 or repeats != 1 or parts[0].groups is None:
        return False
    held = [set(part.groups or ()) for part in parts]
    return len(set().union(*held)) < sum(map(len, held))
