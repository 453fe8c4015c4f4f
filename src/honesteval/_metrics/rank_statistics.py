"""Metrics that depend only on the order of the scores."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum, inf, isnan, nan
from operator import attrgetter

from .._numerics.auc import PSEUDO_ROW, auc_limits, delong_limits, pool_placements
from .._numerics.formulas import Pair, bounded, mean_of
from .._numerics.precision import precision_limits
from .._numerics.ranks import Ranks
from .._numerics.vectors import InOrder, Vector, joined, linear
from .._render import figures
from .._sampling.design import Influence
from .._sampling.evidence import Evidence, Settings
from ..counts.confusion import ConfusionCounts, per_class
from ..errors import InputError
from ..intervals import Method
from .class_sums import rare_class_limit
from .metric import ScoreMetric

_PLACEMENTS = Method(
    "Beta with a pseudo-row",
    "the variance of DeLong, DeLong and Clarke-Pearson (1988)",
    "the limits are those of a Beta distribution with that variance, after half a "
    "pseudo-observation in the rarer class",
)
_DELONG = Method("DeLong", "the method of DeLong, DeLong and Clarke-Pearson (1988)")
_ADAPTED = Method(
    "Clopper-Pearson, adapted",
    "a binomial interval on the positives (Boyd, Eng and Page, 2013), with Clopper and Pearson's "
    "limits (1934)",
    "the positives count as fewer where the influence values of both classes show a larger "
    "variance, and negatives that weigh more than positives widen the limits further",
)
_LACKS_A_CLASS = (
    "the rows that were tested together hold only one class. Test on rows that mix them"
)


class RankStatistic(ScoreMetric):
    """A metric of two classes' sorted scores. Over folds it is the mean, as scores do not pool.

    A subclass gives `of_ranks` and `derivatives`, and has every interval and test from those.
    """

    needs_each_class = True
    when_undefined = _LACKS_A_CLASS
    # The general interval reads each row, which a `Ranking` does not hold.
    needs_rows = True

    def of_ranks(self, ranks: Ranks) -> float:
        """Its value, or nan where a class is missing."""
        raise NotImplementedError

    def derivatives(self, ranks: Ranks, scores: Vector, is_positive: bool) -> Vector:
        """For each score, the derivative of `of_ranks` in the weight of a row with that score.

        The rows are positives if `is_positive`, and else negatives. A row's weight also counts in
        its class's total. The scores need not be among those in `ranks`.
        """
        raise NotImplementedError

    def pseudo_derivatives(self, ranks: Ranks, scores: Vector, is_positive: bool) -> Vector:
        """The change from adding a whole row at each score, where the derivative overstates it."""
        return self.derivatives(ranks, scores, is_positive)

    def reach(self, evidence: Evidence, value: float) -> list[float]:
        """For each class, how far half a row with an extreme score can move the metric."""
        ends = [InOrder([-inf, inf])] * len(evidence.parts)
        moves = (self._placed(evidence, ends, side, is_pseudo=True) for side in (True, False))
        strata = zip(moves, evidence.design.strata)
        return [PSEUDO_ROW * max(map(abs, own)) * size.typical for own, size in strata]

    def check(self, evidence: Evidence, subject: str = "") -> None:
        super().check(evidence, subject)
        if not evidence.ranks:
            raise InputError(
                f"{subject}{self.title} needs the scores of two classes, and there are more. Take "
                "one class against the rest, as in y == label."
            )
        if self.needs_rows and not evidence.parts:
            raise InputError(
                f"{subject}{self.title} needs the rows, and a result from a Ranking holds none. "
                "Pass the columns to evaluate."
            )

    def value(self, evidence: Evidence) -> float:
        return mean_of(map(self.of_ranks, evidence.ranks))

    def counts_beside(self, counts: ConfusionCounts) -> str:
        return class_sizes_beside(counts)

    def _defined(self, evidence: Evidence) -> list[Ranks]:
        return [ranks for ranks in evidence.ranks if not isnan(self.of_ranks(ranks))]

    def _placed(
        self, evidence: Evidence, by_fold: Sequence[InOrder], is_positive: bool, *, is_pseudo: bool
    ) -> Vector:
        """The derivatives of the mean over the folds, with each score ranked in its own fold."""
        sizes = attrgetter("positives.total" if is_positive else "negatives.total")
        # The rows of a fold that lacks a class tell nothing, and take no share of the influence.
        used = fsum(map(sizes, self._defined(evidence))) / fsum(map(sizes, evidence.ranks))
        folds, total = [], evidence.design.strata[not is_positive].weight * used
        value, derive = (
            self.value(evidence),
            self.pseudo_derivatives if is_pseudo else self.derivatives,
        )
        for ranks, scores in zip(evidence.ranks, by_fold):
            if isnan(own := self.of_ranks(ranks)):
                folds.append([0.0] * len(scores.values))
                continue
            share = sizes(ranks) / total
            found = scores.by_row(derive(ranks, scores.values, is_positive))
            folds.append(linear(found, share, (own - value) / total))
        return joined(folds)

    def _by_class(self, evidence: Evidence, *, is_relabelled: bool = False) -> list[Vector]:
        """The derivatives of the rows that count as positive, and of those that do not."""
        found = []
        for is_positive in (True, False):
            stratum = is_positive == is_relabelled
            scores = [part.scores_by_stratum[stratum] for part in evidence.parts]
            found.append(self._placed(evidence, scores, is_positive, is_pseudo=is_relabelled))
        return found

    def influence(self, evidence: Evidence) -> Influence:
        design, rows = evidence.design, self._by_class(evidence)
        if evidence.prevalence:
            rows = [linear(own, 1, -mean) for own, mean in zip(rows, design.means(rows))]
        return design.influence(rows, self.reach(evidence, self.value(evidence)))

    def relabelled(self, evidence: Evidence) -> Sequence[Vector]:
        design = evidence.design
        means = design.means(self._by_class(evidence)) if evidence.prevalence else (0.0, 0.0)
        strata = zip(self._by_class(evidence, is_relabelled=True), design.strata, means)
        return [linear(own, size.typical, -mean * size.typical) for own, size, mean in strata]

    def limits(
        self, evidence: Evidence, value: float, settings: Settings, design_effect: float
    ) -> Pair:
        if min(stratum.effective_size for stratum in evidence.design.strata) <= 1:
            return nan, nan
        return super().limits(evidence, value, settings, design_effect)


class RocAuc(RankStatistic):
    """The chance that a positive outscores a negative, with ties as half."""

    name, title = "roc_auc", "ROC AUC"
    has_delong, needs_rows = True, False
    paired_sources = (
        "the paired variance of DeLong, DeLong and Clarke-Pearson (1988), with t limits",
        "Obuchowski's paired variance for clustered data (1997), with t limits",
    )

    def of_ranks(self, ranks: Ranks) -> float:
        return ranks.roc_auc

    def derivatives(self, ranks: Ranks, scores: Vector, is_positive: bool) -> Vector:
        return ranks.auc_influence(scores, is_positive)

    def reach(self, evidence: Evidence, value: float) -> list[float]:
        return [PSEUDO_ROW * own for own in _even_reach(evidence, value)]

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return _DELONG if settings.method == "delong" else _PLACEMENTS

    def interval(self, evidence: Evidence, settings: Settings, design_effect: float) -> Pair:
        value = self.value(evidence)
        folds = [(ranks.sample or ranks).placements(value) for ranks in self._defined(evidence)]
        spreads = [own.spread(design_effect) for own in pool_placements(folds)]
        if settings.method == "delong":
            return delong_limits(value, spreads, settings.level)
        return bounded(value, auc_limits(value, spreads, settings.level))


class AveragePrecision(RankStatistic):
    """The mean, over the positives, of the precision at each one's score."""

    name, title = "average_precision", "average precision"
    needs_rows = False

    def of_ranks(self, ranks: Ranks) -> float:
        """Without negatives, any scores would get a precision of 1."""
        return ranks.average_precision if ranks.negatives.total else nan

    def derivatives(self, ranks: Ranks, scores: Vector, is_positive: bool) -> Vector:
        return ranks.precision_influence(scores, is_positive)

    def pseudo_derivatives(self, ranks: Ranks, scores: Vector, is_positive: bool) -> Vector:
        own = ranks.positives if is_positive else ranks.negatives
        return ranks.precision_influence(scores, is_positive, own.squares[-1] / (own.total or 1))

    def reach(self, evidence: Evidence, value: float) -> list[float]:
        """The reach of a positive or a typical negative.

        One negative at the very top moves the metric much further, but a group of them does not.
        """
        return _even_reach(evidence, value)

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return _ADAPTED

    def limits(
        self, evidence: Evidence, value: float, settings: Settings, design_effect: float
    ) -> Pair:
        return precision_limits(value, self._defined(evidence), design_effect, settings.level)


class MeanRocAuc(ScoreMetric):
    """The mean, over the classes in the truth, of each one's ROC AUC against the rest."""

    name, title = "roc_auc", "ROC AUC"
    when_undefined = _LACKS_A_CLASS

    def value(self, evidence: Evidence) -> float:
        return mean_of(fold.roc_auc for fold in evidence.scored)

    def influence(self, evidence: Evidence) -> Influence:
        folds = [part.class_scores.mean_auc for part in evidence.parts]
        defined = [fold for fold in folds if not isnan(fold.value)]
        rows = [own / len(defined) for fold in folds for own in fold.influence]
        reach = max(fold.reach for fold in defined) / len(defined)
        found = evidence.design.influence([rows], [reach])
        return found._replace(cluster_limit=rare_class_limit(self, evidence, reach))

    def relabelled(self, evidence: Evidence) -> Sequence[Vector]:
        folds = [part.class_scores for part in evidence.parts]
        rows = joined([fold.auc_influence_under(fold.relabelled()) for fold in folds])
        defined = sum(not isnan(fold.roc_auc) for fold in folds)
        return [linear(rows, evidence.design.strata[0].typical / defined, 0)]


def class_sizes_beside(counts: ConfusionCounts) -> str:
    negatives, positives = (figures.tally(own.positives) for own in per_class(counts.rows))
    return f"{positives} pos, {negatives} neg"


def _even_reach(evidence: Evidence, value: float) -> list[float]:
    return [max(value, 1 - value) / (own.effective_size or 1) for own in evidence.design.strata]


ROC_AUC, AVERAGE_PRECISION, MEAN_ROC_AUC = RocAuc(), AveragePrecision(), MeanRocAuc()
