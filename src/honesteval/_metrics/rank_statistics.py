"""Metrics that depend only on the order of the scores."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from math import fsum, inf, isnan, nan, sqrt
from operator import attrgetter

from .._numerics.distributions import normal_quantile
from .._numerics.formulas import Pair, mean_of
from .._numerics.influence import Influence, Pull, Pulls, extreme_scores, pulls_to_bounds
from .._numerics.limits import Cells, variance_of
from .._numerics.ranks import Ranks
from .._numerics.vectors import InOrder, Vector, joined, linear
from .._numerics.weights import WeightMoments
from .._render import figures
from .._sampling.evidence import Evidence, Settings
from ..counts.confusion import ConfusionCounts, per_class
from ..errors import InputError
from ..intervals import Method
from .class_sums import rare_class_limit
from .metric import MATCHED_LIMITS, ScoreMetric

# How much of a row a pseudo-observation with an extreme score is.
PSEUDO_ROW = 0.5

_PLACEMENTS = Method(
    "matched Gamma ratio",
    "the variance of DeLong, DeLong and Clarke-Pearson (1988)",
    MATCHED_LIMITS,
)
_DELONG = Method("DeLong", "the method of DeLong, DeLong and Clarke-Pearson (1988)")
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
    # One row of a class shows no spread, and half a pseudo-observation cannot stand in for that.
    needs_spread = True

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

    def bias(self, ranks: Ranks, design_effect: float) -> float:
        """How far it runs high on these scores."""
        return 0.0

    def pulls(self, value: float, folds: Sequence[Ranks], design_effect: float) -> Pulls:
        """Half a row of the rarer class, with the worst score and with the best."""
        rarer = min(size.effective_size for size in class_sizes(folds))
        return extreme_scores(value, self.bounds, rarer / design_effect, PSEUDO_ROW)

    def cells(self, value: float, folds: Sequence[Ranks]) -> Callable[[], Iterable[Cells]] | None:
        """Its influence from the sorted scores alone, if it needs no rows."""
        return None

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        def rows() -> list[Vector]:
            strata = self._by_class(evidence)
            if not evidence.prevalence:
                return strata
            means = evidence.design.means(strata)
            return [linear(column, 1, -mean) for column, mean in zip(strata, means)]

        value, folds = self.value(evidence), self._defined(evidence)
        # Folds multiply the variance, and leave the bias as it is.
        of_groups = design_effect / evidence.design.effect(None, None, of_scores=True)
        bias = mean_of(self.bias(ranks, of_groups) for ranks in folds), 0.0
        reach, pulls = self.reach(evidence, value), self.pulls(value, folds, design_effect)
        return Influence(value, rows, reach, pulls, cells=self.cells(value, folds), bias=bias)

    def relabelled(self, evidence: Evidence) -> Sequence[Vector]:
        design = evidence.design
        means = design.means(self._by_class(evidence)) if evidence.prevalence else (0.0, 0.0)
        strata = zip(self._by_class(evidence, is_relabelled=True), design.strata, means)
        return [linear(own, size.typical, -mean * size.typical) for own, size, mean in strata]

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        fewest = min(size.effective_size for size in class_sizes(self._defined(evidence)))
        if self.needs_spread and fewest <= 1 + 1e-9:
            return nan, nan
        return super().interval(evidence, settings, design_effect)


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

    def _placements(self, value: float, folds: Sequence[Ranks]) -> list[list[Cells]]:
        """Of the positives and of the negatives, over all the folds."""
        samples = [ranks.sample or ranks for ranks in folds]
        positives, negatives = class_sizes(samples)
        each = (ranks.placements(value, (positives.weight, negatives.weight)) for ranks in samples)
        return [list(chain.from_iterable(cells)) for cells in zip(*each)]

    def cells(self, value: float, folds: Sequence[Ranks]) -> Callable[[], Iterable[Cells]]:
        return lambda: chain.from_iterable(self._placements(value, folds))

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        """DeLong's is as published, so it has no width at an AUC of 0 or 1."""
        if settings.method != "delong":
            return super().interval(evidence, settings, design_effect)
        value, folds = self.value(evidence), self._defined(evidence)
        effect = design_effect or self.design_effect(evidence, settings.level)
        rows = [size.effective_size / effect for size in class_sizes(folds)]
        if min(rows) <= 1 + 1e-9:
            return nan, nan
        classes = zip(self._placements(value, folds), rows)
        variance = effect * sum(variance_of(cells).total * n / (n - 1) for cells, n in classes)
        margin = -normal_quantile((1 - settings.level) / 2) * sqrt(variance)
        return max(value - margin, 0.0), min(value + margin, 1.0)


class AveragePrecision(RankStatistic):
    """The mean, over the positives, of the precision at each one's score."""

    name, title = "average_precision", "average precision"
    needs_rows = needs_spread = False
    is_biased = True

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

    def bias(self, ranks: Ranks, design_effect: float) -> float:
        return ranks.precision_bias(design_effect)

    def pulls(self, value: float, folds: Sequence[Ranks], design_effect: float) -> Pulls:
        """A positive; or a negative at the top, if negatives are heavy and so seldom seen there."""
        positives, negatives = class_sizes(folds)
        size = positives.effective_size / design_effect
        down, up = extreme_scores(value, self.bounds, size, 1)[0], Pull((1 - value) / (size + 1))
        if (excess := negatives.typical - positives.typical) <= positives.typical * 1e-9:
            return down, up
        # Its effect levels off, so it is measured at the three rows that chance could have hidden.
        added = 3 * excess * design_effect / len(folds)
        moved = mean_of(r.precision_with(fp + added for fp in r.false_alarms()) for r in folds)
        return max(down, Pull((value - moved) / 3)), up

    def cells(self, value: float, folds: Sequence[Ranks]) -> Callable[[], Iterable[Cells]]:
        weight = class_sizes(folds)[0].weight
        return lambda: chain(*(r.precision_cells(r.positives.total / weight) for r in folds))


class MeanRocAuc(ScoreMetric):
    """The mean, over the classes in the truth, of each one's ROC AUC against the rest."""

    name, title = "roc_auc", "ROC AUC"
    when_undefined = _LACKS_A_CLASS

    def value(self, evidence: Evidence) -> float:
        return mean_of(fold.roc_auc for fold in evidence.scored)

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        folds = [part.class_scores.mean_auc for part in evidence.parts]
        defined, value = [fold for fold in folds if not isnan(fold.value)], self.value(evidence)
        reach = max(fold.reach for fold in defined) / len(defined)
        return Influence(
            value,
            lambda: [[row / len(defined) for fold in folds for row in fold.influence]],
            [reach],
            pulls_to_bounds(value, self.bounds, reach, design_effect),
            largest_cluster=rare_class_limit(self, evidence, reach),
        )

    def relabelled(self, evidence: Evidence) -> Sequence[Vector]:
        folds = [part.class_scores for part in evidence.parts]
        rows = joined([fold.auc_influence_under(fold.relabelled()) for fold in folds])
        defined = sum(not isnan(fold.roc_auc) for fold in folds)
        return [linear(rows, evidence.design.strata[0].typical / defined, 0)]


def class_sizes_beside(counts: ConfusionCounts) -> str:
    negatives, positives = (figures.tally(own.positives) for own in per_class(counts.rows))
    return f"{positives} pos, {negatives} neg"


def class_sizes(folds: Sequence[Ranks]) -> list[WeightMoments]:
    """The positives and the negatives, over all the folds."""
    classes = zip(*((ranks.positives, ranks.negatives) for ranks in folds))
    return [
        WeightMoments(sum(s.total for s in scores), sum(s.squares[-1] for s in scores))
        for scores in classes
    ]


def _even_reach(evidence: Evidence, value: float) -> list[float]:
    sizes = class_sizes(evidence.ranks)
    return [max(value, 1 - value) / (size.effective_size or 1) for size in sizes]


ROC_AUC, AVERAGE_PRECISION, MEAN_ROC_AUC = RocAuc(), AveragePrecision(), MeanRocAuc()
