"""Metrics of scores: those of their order, such as ROC AUC, and mean losses, such as Brier's."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from math import fsum, inf, isnan, nan, sqrt
from operator import attrgetter, mul, sub

from .. import _figures as figures
from .._assessment.evidence import Evidence, Settings
from .._assessment.groups import rare_class_limit
from .._assessment.metric import MATCHED_LIMITS, Metric, Side
from .._inputs.arguments import read_share
from .._stats.design import PseudoTerms
from .._stats.distributions import normal_quantile
from .._stats.formulas import Pair, bounded
from .._stats.influence import LOWER, Cells, Influence, Pull, Pulls, variance_of
from .._stats.vectors import Vector, as_list, combined, dot, joined, sum_of_squares
from .._stats.weights import WeightMoments
from ..counts import ConfusionCounts, per_class, weighted_tables
from ..errors import InputError
from ..intervals import Method
from .class_scores import ClassLoss, ClassScores
from .ranks import Losses, Ranks, Scores, brier_losses, log_losses, pool_losses
from .scored_rows import (
    check_probabilities,
    check_scores,
    class_scores_of,
    pooled_ranks,
    scores_by_stratum,
    surprise,
)
from .vectors import (
    Searchable,
    deviations,
    extreme_scores,
    linear,
    mean_of,
    pulls_to_bounds,
    stratum_centres,
    stratum_means,
)


class ScoreMetric(Metric):
    """A metric of scores, which totals and stored reports do not hold."""

    uses_scores = True
    # Whether it sets one class against another, so that the rarer one limits what is known.
    needs_each_class = False
    # The published form of its paired interval, on independent rows and on groups.
    paired_sources = ("a paired t interval on the rows' influence values (the delta method)",) * 2

    def check(self, evidence: Evidence, subject: str = "") -> None:
        check_scores(evidence, f"{subject}{self.title}")

    def relabelled(self, evidence: Evidence) -> Sequence[Vector]:
        """By stratum, the influence value that each row would have under another label."""
        raise NotImplementedError

    def side(self, evidence: Evidence) -> Side:
        influence = self.influence(evidence)
        return Side(influence.value, evidence.design.by_row(influence), self.relabelled(evidence))

    def pseudo_terms(self, first: Side, second: Side) -> PseudoTerms:
        """An added variance that grows as the models disagree, and is 0 for identical scores."""
        variance = 0.0
        for of_first, of_second in zip(first.pseudo, second.pseudo):
            gaps = combined(sub, of_first, of_second)
            if squares := sum_of_squares(gaps):
                # The second term is for models that differ on few rows, as when a rule is added.
                typical = sum_of_squares(combined(mul, gaps, gaps)) / squares
                variance = max(variance, _RELABELLED_ROWS * squares / len(gaps), typical)
        return PseudoTerms(variance, self.needs_each_class)

    def paired_method(self, evidence: Evidence) -> Method:
        return Method(
            "paired delta method",
            self.paired_sources[evidence.is_grouped],
            "the variance also takes in a few pseudo-observations, which are these rows under "
            "another label",
        )


_RELABELLED_ROWS = 3


# How much of a row a pseudo-observation with an extreme score is.
PSEUDO_WEIGHT = 0.5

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
        ends = [Searchable([-inf, inf])] * len(evidence.parts)
        moves = (self._placed(evidence, ends, side, is_pseudo=True) for side in (True, False))
        strata = zip(moves, evidence.design.strata)
        return [PSEUDO_WEIGHT * max(map(abs, at_ends)) * size.typical for at_ends, size in strata]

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
        self, evidence: Evidence, by_fold: Sequence[Searchable], is_positive: bool, is_pseudo: bool
    ) -> Vector:
        """The derivatives of the mean over the folds, with each score ranked in its own fold."""
        sizes = attrgetter("positives.total" if is_positive else "negatives.total")
        # The rows of a fold that lacks a class tell nothing, and take no share of the influence.
        used = fsum(map(sizes, self._defined(evidence))) / fsum(map(sizes, evidence.ranks))
        folds, total = [], evidence.design.strata[not is_positive].weight * used
        value = self.value(evidence)
        derive = self.pseudo_derivatives if is_pseudo else self.derivatives
        for ranks, scores in zip(evidence.ranks, by_fold):
            if isnan(of_fold := self.of_ranks(ranks)):
                folds.append([0.0] * len(scores.values))
                continue
            share = sizes(ranks) / total
            by_row = scores.by_row(derive(ranks, scores.values, is_positive))
            folds.append(linear(by_row, share, (of_fold - value) / total))
        return joined(folds)

    def _by_class(self, evidence: Evidence, *, is_relabelled: bool = False) -> list[Vector]:
        """The derivatives of the rows that count as positive, and of those that do not."""
        strata = []
        for is_positive in (True, False):
            stratum = is_positive == is_relabelled
            scores = [scores_by_stratum(part)[stratum] for part in evidence.parts]
            strata.append(self._placed(evidence, scores, is_positive, is_pseudo=is_relabelled))
        return strata

    def bias(self, ranks: Ranks, design_effect: float) -> float:
        """How far it runs high on these scores."""
        return 0.0

    def pulls(self, value: float, folds: Sequence[Ranks], design_effect: float) -> Pulls:
        """Half a row of the rarer class, with the worst score and with the best."""
        rarer = min(size.effective_size for size in class_sizes(folds))
        return extreme_scores(value, self.bounds, rarer / design_effect, PSEUDO_WEIGHT)

    def cells(self, value: float, folds: Sequence[Ranks]) -> Callable[[], Iterable[Cells]] | None:
        """Its influence from the sorted scores alone, if it needs no rows."""
        return None

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        def rows() -> list[Vector]:
            strata = self._by_class(evidence)
            if not evidence.prevalence:
                return strata
            means = stratum_means(evidence.design, strata)
            return [linear(column, 1, -mean) for column, mean in zip(strata, means)]

        value, folds = self.value(evidence), self._defined(evidence)
        # Folds multiply the variance, and leave the bias as it is.
        of_groups = design_effect / evidence.design.effect(None, None, of_scores=True)
        bias = mean_of(self.bias(ranks, of_groups) for ranks in folds), 0.0
        reach, pulls = self.reach(evidence, value), self.pulls(value, folds, design_effect)
        return Influence(value, rows, reach, pulls, cells=self.cells(value, folds), bias=bias)

    def relabelled(self, evidence: Evidence) -> Sequence[Vector]:
        design = evidence.design
        means = stratum_means(design, self._by_class(evidence)) if evidence.prevalence else (0, 0)
        strata = zip(self._by_class(evidence, is_relabelled=True), design.strata, means)
        return [linear(column, size.typical, -mean * size.typical) for column, size, mean in strata]

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        if self._lacks_spread(evidence):
            return nan, nan
        return super().interval(evidence, settings, design_effect)

    def _lacks_spread(self, evidence: Evidence) -> bool:
        fewest = min(size.effective_size for size in class_sizes(self._defined(evidence)))
        return self.needs_spread and fewest <= 1 + 1e-9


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
        return [PSEUDO_WEIGHT * reach for reach in _even_reach(evidence, value)]

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return _DELONG if settings.method == "delong" else _PLACEMENTS

    def _placements(self, value: float, folds: Sequence[Ranks]) -> list[list[Cells]]:
        """Of the positives and of the negatives, over all the folds."""
        samples = [ranks.sample or ranks for ranks in folds]
        positives, negatives = class_sizes(samples)
        by_fold = (
            ranks.placements(value, (positives.weight, negatives.weight)) for ranks in samples
        )
        return [list(chain.from_iterable(cells)) for cells in zip(*by_fold)]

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
        of_class = ranks.positives if is_positive else ranks.negatives
        return ranks.precision_influence(
            scores, is_positive, of_class.squares[-1] / (of_class.total or 1)
        )

    def reach(self, evidence: Evidence, value: float) -> list[float]:
        """The reach of a positive or a typical negative.

        One negative at the very top moves the metric much further, but a group of them does not.
        """
        return _even_reach(evidence, value)

    def bias(self, ranks: Ranks, design_effect: float) -> float:
        return ranks.precision_bias(design_effect)

    def pseudo_terms(self, first: Side, second: Side) -> PseudoTerms:
        """They fade as more rows or groups share the variance, since one at the top weighs much."""
        terms, sides = super().pseudo_terms(first, second), (first.influence, second.influence)
        units = ([[*map(sum, zip(*side.groups))]] if side.groups else side.rows for side in sides)
        gaps = [combined(sub, *pair) for pair in zip(*units)]
        fourths = sum(sum_of_squares(combined(mul, stratum, stratum)) for stratum in gaps)
        sharing = sum(map(sum_of_squares, gaps)) ** 2 / fourths if fourths else 0
        return terms._replace(variance=terms.variance * min(_RELABELLED_ROWS / (1 + sharing), 1))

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
        folds = [class_scores_of(part).mean_auc for part in evidence.parts]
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
        folds = [class_scores_of(part) for part in evidence.parts]
        rows = joined([fold.auc_influence_under(fold.relabelled()) for fold in folds])
        defined = sum(not isnan(fold.roc_auc) for fold in folds)
        return [linear(rows, evidence.design.strata[0].typical / defined, 0)]


def class_sizes_beside(counts: ConfusionCounts) -> str:
    negatives, positives = (figures.tally(table.positives) for table in per_class(counts.rows))
    return f"{positives} pos, {negatives} neg"


def class_sizes(folds: Sequence[Ranks]) -> list[WeightMoments]:
    """The positives and the negatives, over all the folds."""
    classes = zip(*(ranks.classes for ranks in folds))
    return [WeightMoments.of_all(scores.moments for scores in by_fold) for by_fold in classes]


def _even_reach(evidence: Evidence, value: float) -> list[float]:
    sizes = class_sizes(evidence.ranks)
    return [max(value, 1 - value) / (size.effective_size or 1) for size in sizes]


ROC_AUC, AVERAGE_PRECISION, MEAN_ROC_AUC = RocAuc(), AveragePrecision(), MeanRocAuc()


class PartialAUC(RankStatistic):
    """The area under the ROC curve up to a false positive rate, as scikit-learn's `max_fpr`.

    It is standardised as McClish (1989) does, so guessing gets 0.5 and a perfect model 1.

    Args:
        max_fpr: The largest share of negatives flagged that matters, above 0 and at most 1.

    >>> import honesteval as he
    >>> report = he.evaluate([0, 0, 0, 0, 1, 1], scores=[0.1, 0.2, 0.3, 0.8, 0.7, 0.9])
    >>> round(report[PartialAUC(0.5)].value, 3)
    0.833
    """

    is_biased = True

    def __init__(self, max_fpr: float) -> None:
        self.max_fpr = share = read_share(max_fpr, "max_fpr", 0.1, ends=(1,))
        self.name, self.title = f"partial_auc_{share!r}", f"partial AUC to {figures.percent(share)}"
        # The standardised value rises by this much for each unit of area.
        self._scale = 1 / (share * (2 - share))
        self.bounds = 1 - share * self._scale, 1.0

    def __repr__(self) -> str:
        return f"PartialAUC({self.max_fpr!r})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PartialAUC) and self.max_fpr == other.max_fpr

    def __hash__(self) -> int:
        return hash(self.max_fpr)

    def _edge(self, negatives: Scores) -> int:
        """The index of the negatives' score at which the budget of false alarms runs out."""
        beyond = (1 - self.max_fpr) * negatives.total
        return bisect_right(negatives.below, beyond, hi=len(negatives.values)) - 1

    def _areas(self, ranks: Ranks, scores: Iterable[float]) -> list[float]:
        """The area that a positive with each score adds, before dividing by the positives.

        It is `max_fpr` less the share of negatives that score higher, and at least 0.
        """
        negatives = ranks.negatives
        edge, total = negatives.values[self._edge(negatives)], negatives.total

        def area(score: float) -> float:
            lowest = bisect_left(negatives.values, score)
            under = negatives.below[lowest] / total
            up_to = negatives.below[bisect_right(negatives.values, score, lowest)] / total
            # A positive that ties with negatives takes the mean over every place among them.
            most, least = max(self.max_fpr - 1 + up_to, 0), max(self.max_fpr - 1 + under, 0)
            within = (most - least) / (up_to - under) if up_to > under else 1
            return (most + least) / 2 * within

        return [area(score) if score >= edge else 0.0 for score in scores]

    def _area(self, ranks: Ranks) -> float:
        values, sizes = ranks.positives.values, ranks.positives.sizes
        summed = ranks.once(self, lambda: dot(self._areas(ranks, values), sizes()))
        return summed / ranks.positives.total

    def of_ranks(self, ranks: Ranks) -> float:
        if not (ranks.positives.total and ranks.negatives.total):
            return nan
        return min(self.bounds[0] + self._area(ranks) * self._scale, 1.0)

    def bias(self, ranks: Ranks, design_effect: float) -> float:
        """The budget's edge is itself a random score, which rounds off a curve that bends there."""
        negatives, positives = ranks.negatives, ranks.positives
        edge = negatives.values[self._edge(negatives)]
        missed = positives.below[bisect_right(positives.values, edge)]
        rise = max(1 - missed / positives.total - self._area(ranks) / self.max_fpr, 0)
        size = negatives.moments.effective_size / design_effect
        return rise * (1 - self.max_fpr) * self._scale / size

    def pulls(self, value: float, folds: Sequence[Ranks], design_effect: float) -> Pulls:
        """The few negatives inside the budget are a sample size too."""
        inside = self._budget(folds, design_effect)
        negative = extreme_scores(value, self.bounds, inside, PSEUDO_WEIGHT)
        down, up = map(max, super().pulls(value, folds, design_effect), negative)
        return down, up

    def _budget(self, folds: Sequence[Ranks], design_effect: float) -> float:
        """The effective number of negatives inside the budget."""
        return self.max_fpr * class_sizes(folds)[1].effective_size / design_effect

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        """Log odds never reach the floor, but a few more negatives at the top take the area there.

        So the lower limit has a deeper floor, the more the variance comes from a few negatives.
        At its deepest, a positive beyond the budget counts against the area.
        """
        if self._lacks_spread(evidence):
            return nan, nan
        design, level, (lowest, highest) = evidence.design, settings.level, self.bounds
        effect = design_effect or self.design_effect(evidence, level)
        influence = self.influence(evidence, effect)
        of_positives, of_negatives = map(sum_of_squares, design.by_row(influence).rows)
        of_negatives += influence.pulls[LOWER].move ** 2 / PSEUDO_WEIGHT / effect
        budget = self._budget(self._defined(evidence), effect)
        depth = (highest - lowest) * of_negatives / of_positives / budget if of_positives else inf
        deeper = max(lowest - depth, highest - self._scale), highest
        low, _ = design.limits(influence, deeper, level, effect)
        _, high = design.limits(influence, self.bounds, level, effect)
        return bounded(influence.value, (low, high), self.bounds)

    def derivatives(self, ranks: Ranks, scores: Vector, is_positive: bool) -> Vector:
        positives, negatives = ranks.positives, ranks.negatives
        if is_positive:
            scale = self._scale / positives.total
            return linear(self._areas(ranks, as_list(scores)), scale, -self._area(ranks) * scale)
        # A negative costs the positives within the budget that it outscores.
        tied = self._edge(negatives)
        edge = negatives.values[tied]
        under, up_to = (negatives.below[n] / negatives.total for n in (tied, tied + 1))
        # The budget ends among the negatives that score `edge`, and covers this share of them.
        covered = (self.max_fpr - 1 + up_to) / (up_to - under)
        below, at_most = (
            positives.below[f(positives.values, edge)] for f in (bisect_left, bisect_right)
        )
        floor, at_edge = at_most - (at_most - below) * covered, (at_most - below) * covered**2 / 2

        def costs(scores: Sequence[float]) -> list[float]:
            over = iter(ranks.outscored([score for score in scores if score > edge], False))
            return [next(over) - floor if s > edge else at_edge if s == edge else 0 for s in scores]

        scale = self._scale / (positives.total * negatives.total)
        summed = ranks.once((self, "cost"), lambda: dot(costs(negatives.values), negatives.sizes()))
        return linear(costs(as_list(scores)), -scale, summed / negatives.total * scale)


# The log loss of the smallest positive float, and so the largest that is finite.
_LARGEST_LOG_LOSS = 745.0
# The cap on a relabelled row's loss. It is the log loss of a probability of one in a million.
_RELABELLED_LOG_LOSS = 13.8


class MeanLoss(ScoreMetric):
    """The mean loss per row. Folds are pooled, as a probability means the same in each."""

    lower_is_better = True
    when_infinite = "some row's true class has probability 0. Compare by metric='brier'"
    paired_sources = (
        "a paired t interval on the rows' losses",
        "a paired t interval on the rows' losses, with a cluster-robust variance (Liang and Zeger, "
        "1986)",
    )

    def __init__(self, name: str, title: str, highest: float) -> None:
        self.name, self.title, self.bounds = name, title, (0.0, highest)

    def row_losses(self, evidence: Evidence, *, is_relabelled: bool = False) -> list[list[float]]:
        """Each row's loss, by stratum. A relabelled row takes another class, and its stratum."""
        raise NotImplementedError

    def check(self, evidence: Evidence, subject: str = "") -> None:
        check_probabilities(evidence, f"{subject}{self.title}")

    def _summed(self, evidence: Evidence) -> Losses:
        raise NotImplementedError

    def value(self, evidence: Evidence) -> float:
        return self._summed(evidence).mean

    def _worst(self, evidence: Evidence) -> float:
        """The loss of a harmful pseudo-observation: the most possible, or else the most likely."""
        if self.bounds[1] < inf:
            return self.bounds[1]
        return max(self._summed(evidence).worst, surprise(evidence))

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        design, losses = evidence.design, self._summed(evidence)
        worst, largest = min(self._worst(evidence), _LARGEST_LOG_LOSS), inf
        if self.bounds[1] == inf and evidence.is_grouped and worst:
            # A group may be wrong throughout, but not at the worst loss of all in every row.
            typical = min(surprise(evidence), _LARGEST_LOG_LOSS)
            largest = max(design.cluster_size * typical / worst, 1)
        rows = [table.moments(["tp", "fn"]).typical for table in weighted_tables(evidence.counts)]
        strata = rows[::-1] if evidence.ranks else [losses.squares / losses.weight]
        share = max(rows) / (losses.weight + max(rows))
        return Influence(
            losses.mean,
            lambda: deviations(design, self.row_losses(evidence)),
            [worst * row / losses.weight for row in strata],
            pulls_to_bounds(losses.mean, (0, worst), share, design_effect),
            cells=losses.cells,
            largest_cluster=largest,
        )

    def relabelled(self, evidence: Evidence) -> Sequence[Vector]:
        strata, size = evidence.design.strata, sum(s.weight for s in evidence.design.strata)
        shares = [(s.typical or max(s.typical for s in strata)) / size for s in strata]
        centres = stratum_centres(evidence.design, self.row_losses(evidence))
        relabelled = self.row_losses(evidence, is_relabelled=True)
        return [
            [(min(loss, _RELABELLED_LOG_LOSS) - centre) * share for loss in losses]
            for losses, centre, share in zip(relabelled, centres, shares)
        ]


class TwoClassLoss(MeanLoss):
    """`loss` takes one class's scores and whether it is the positive, and gives their losses.

    A row's loss must not fall as its score moves away from its class.
    """

    def __init__(
        self, name: str, title: str, highest: float, loss: Callable[[Vector, bool], list[float]]
    ) -> None:
        super().__init__(name, title, highest)
        self._loss = loss

    def _summed(self, evidence: Evidence) -> Losses:
        return pooled_ranks(evidence).losses(self._loss)

    def counts_beside(self, counts: ConfusionCounts) -> str:
        return class_sizes_beside(counts)

    def row_losses(self, evidence: Evidence, *, is_relabelled: bool = False) -> list[list[float]]:
        scores = evidence.design.by_stratum([part.scores for part in evidence.parts])
        positives, negatives = map(as_list, scores[::-1] if is_relabelled else scores)
        return [self._loss(positives, True), self._loss(negatives, False)]


class ManyClassLoss(MeanLoss):
    """`loss` takes the table of scores and each row's class, and gives each row's loss."""

    def __init__(self, name: str, title: str, highest: float, loss: ClassLoss) -> None:
        super().__init__(name, title, highest)
        self._loss = loss

    def _summed(self, evidence: Evidence) -> Losses:
        return pool_losses(class_scores_of(part).losses(self._loss) for part in evidence.parts)

    def row_losses(self, evidence: Evidence, *, is_relabelled: bool = False) -> list[list[float]]:
        folds = [class_scores_of(part) for part in evidence.parts]
        labels = (fold.relabelled() if is_relabelled else fold.truth for fold in folds)
        return [joined(list(map(self._loss, folds, labels)))]


BRIER = TwoClassLoss("brier", "Brier", 1.0, brier_losses)
LOG_LOSS = TwoClassLoss("log_loss", "log loss", inf, log_losses)
CLASS_BRIER = ManyClassLoss("brier", "Brier", 2.0, ClassScores.brier_under)
CLASS_LOG_LOSS = ManyClassLoss("log_loss", "log loss", inf, ClassScores.log_loss_under)
