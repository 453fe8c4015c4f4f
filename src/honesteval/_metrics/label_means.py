"""Metrics of multilabel rows that are a mean over the labels."""

from __future__ import annotations

from collections.abc import Sequence
from math import sqrt

from .._inputs.labels import Label
from .._numerics.formulas import Pair, Summed, class_mean, divide, mean_of, weighted_mean
from .._numerics.influence import Influence, pulls_to_bounds
from .._numerics.jackknife import Jackknife
from .._numerics.label_scores import LabelScores
from .._numerics.limits import Cells
from .._numerics.ranks import Ranks
from .._numerics.vectors import Vector, linear
from .._numerics.weights import WeightMoments
from .._render import figures
from .._sampling.evidence import Evidence, Settings
from ..counts.confusion import ConfusionCounts, weighted_table
from ..counts.label_counts import LabelCounts
from ..counts.two_classes import Counts, cells_of
from ..errors import InputError
from ..intervals import Method
from .class_sums import JackknifedSum, rare_class_limit
from .count_ratios import f1_ratio, precision_ratio, recall_ratio
from .metric import RuleCounts, ScoreMetric
from .rank_statistics import AVERAGE_PRECISION, PSEUDO_ROW, ROC_AUC, RankStatistic
from .row_ratios import ONE_ROW_EACH_WAY, as_labels, pairs_of, size_biased_mean, typical_size


class LabelSum(JackknifedSum):
    """A function of sums over the labels. A row's influence is that of its labels together."""

    def __init__(
        self, name: str, title: str, summed: Summed, *, over: Sequence[Label] | None = None
    ) -> None:
        self.name, self.title, self.summed, self.over = name, title, summed, over

    def _chosen(self, counts: RuleCounts) -> dict[Label, Counts]:
        own = as_labels(counts)
        return {label: own.one_vs_rest(label) for label in self.over or own.labels}

    def of_counts(self, counts: RuleCounts) -> float:
        tables = list(map(cells_of, self._chosen(counts).values()))
        return min(self.summed.finish(*self.summed.sums(tables)), 1.0)

    def check(self, evidence: Evidence, subject: str = "") -> None:
        if as_labels(evidence.counts).pairs is None:
            raise InputError(
                f"{subject}{self.title} needs to know which labels share a row, and a report from "
                "JSON does not. Evaluate the rows again."
            )

    def counts_beside(self, counts: ConfusionCounts) -> str:
        """The counts of the label that holds it down most."""
        assert self.summed.ratio
        ratios = [self.summed.ratio(*cells_of(own)) for own in self._chosen(counts.rows).values()]
        worst = min((own for own in ratios if own[1]), key=lambda own: divide(*own), default=(0, 0))
        return f"worst label {figures.fraction(*worst)}"

    def jackknife(self, counts: ConfusionCounts, design_effect: float) -> Jackknife:
        counts = as_labels(counts)
        chosen = self._chosen(counts)
        tables = (
            weighted_table(table).with_design_effect(design_effect) for table in chosen.values()
        )
        size = typical_size(counts) * len(chosen) / len(counts.labels)
        return Jackknife(self.summed, dict(zip(chosen, tables)), size)

    def _by_pair(self, counts: LabelCounts, jackknife: Jackknife) -> list[float]:
        return pairs_of(counts).summed(zip(*map(jackknife.derivatives, counts.labels)))

    def derivatives(self, evidence: Evidence, jackknife: Jackknife) -> list[float]:
        counts = as_labels(evidence.counts)
        return pairs_of(counts).by_row(self._by_pair(counts, jackknife))

    def cells(
        self, counts: ConfusionCounts, jackknife: Jackknife, design_effect: float
    ) -> list[Cells]:
        counts = as_labels(counts)
        return [Cells(self._by_pair(counts, jackknife), pairs_of(counts).layers[-1])]

    def paired_method(self, evidence: Evidence) -> Method:
        return super().paired_method(evidence)._replace(allowance=ONE_ROW_EACH_WAY)


class PooledLabels(LabelSum):
    """The micro average of some labels."""

    def plain_fraction(self, counts: RuleCounts) -> Pair:
        top, bottom = self.summed.sums(list(map(cells_of, self._chosen(counts).values())))
        return top, bottom

    def counts_beside(self, counts: ConfusionCounts) -> str:
        return figures.fraction(*self.plain_fraction(counts.rows))


class LabelRankMean(ScoreMetric):
    """The mean of a rank statistic, over the labels that some rows hold and some do not."""

    def __init__(self, statistic: RankStatistic) -> None:
        self.statistic, self.name = statistic, statistic.name
        self.is_biased = statistic.is_biased
        self.title = f"macro {statistic.title}"

    def check(self, evidence: Evidence, subject: str = "") -> None:
        if not evidence.scored:
            raise InputError(
                f"{subject}{self.title} needs scores, and this result holds none. Pass scores= to "
                "evaluate_multilabel. A report that was opened from JSON has no scores."
            )

    def _ranked(self, evidence: Evidence) -> dict[int, Ranks]:
        each = enumerate(_scores_of(evidence).ranks)
        return {label: own for label, own in each if own.positives.total and own.negatives.total}

    def value(self, evidence: Evidence) -> float:
        return mean_of(map(self.statistic.of_ranks, self._ranked(evidence).values()))

    def counts_beside(self, counts: ConfusionCounts) -> str:
        sizes = [own.positives for own in as_labels(counts.rows).by_label if own.negatives]
        return f"rarest label {figures.counted(min(filter(None, sizes), default=0), 'row')}"

    def _reach(self, evidence: Evidence) -> float:
        """How far a pseudo-observation of the rarest label moves it."""
        ranked = self._ranked(evidence)
        rarest = min(_size(own, side) for own in ranked.values() for side in (True, False))
        return PSEUDO_ROW / (len(ranked) * (rarest + 1))

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        scores, ranked, value = _scores_of(evidence), self._ranked(evidence), self.value(evidence)

        def unbiased(ranks: Ranks, own: Vector, is_positive: bool) -> Vector:
            found = self.statistic.derivatives(ranks, own, is_positive)
            side = ranks.positives if is_positive else ranks.negatives
            if (rows := side.rows[-1]) > 1:  # a few rows lie too near their own mean
                return linear(found, sqrt(rows / (rows - 1)), 0)
            # One row shows no spread of its own, so that between the labels stands in.
            return linear(found, 1, (self.statistic.of_ranks(ranks) - value) / side.total)

        reach = self._reach(evidence)
        return Influence(
            value,
            lambda: [
                linear(scores.summed([*ranked], unbiased, scores.holders), 1 / len(ranked), 0)
            ],
            [reach],
            pulls_to_bounds(value, self.bounds, reach, design_effect),
            bias=(mean_of(self.statistic.bias(r, design_effect) for r in ranked.values()), 0),
            largest_cluster=rare_class_limit(self, evidence, reach),
        )

    def relabelled(self, evidence: Evidence) -> Sequence[Vector]:
        """Each row takes the labels of a row half way round, the same for every model."""
        scores, ranked = _scores_of(evidence), self._ranked(evidence)
        size = len(scores.truth)
        moved = [[(row + size // 2) % size for row in own] for own in scores.holders]
        rows = scores.summed([*ranked], self.statistic.pseudo_derivatives, moved)
        return [linear(rows, evidence.design.strata[0].typical / len(ranked), 0)]


class LabelPrecisionMean(LabelRankMean):
    """Mean average precision."""

    def _reach(self, evidence: Evidence) -> float:
        """A row's labels may be right or wrong together, and at the top that counts."""
        ranked = self._ranked(evidence)
        each = mean_of(1 / (_size(own, True) + 1) for own in ranked.values())
        sizes = [(tp + fn, n) for (tp, _, fn), n in as_labels(evidence.counts).shapes.items()]
        share = min(size_biased_mean(sizes) / len(ranked), 1)
        return max(super()._reach(evidence), PSEUDO_ROW * share * each)

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        name, published, allowance = super().method(evidence, settings)
        bias = "the lower limit also takes off what each positive adds by counting itself as a hit"
        return Method(name, published, f"{allowance}, and {bias}")


def _scores_of(evidence: Evidence) -> LabelScores:
    (scores,) = evidence.scored
    assert isinstance(scores, LabelScores)
    return scores


def _size(ranks: Ranks, is_positive: bool) -> float:
    side = ranks.positives if is_positive else ranks.negatives
    return WeightMoments(side.total, side.squares[-1]).effective_size


LABEL_F1 = LabelSum("macro_f1", "macro F1", class_mean(f1_ratio, is_biased_low=True))
LABEL_PRECISION = LabelSum("macro_precision", "macro precision", class_mean(precision_ratio))
LABEL_RECALL = LabelSum("macro_recall", "macro recall", class_mean(recall_ratio))
WEIGHTED_LABEL_F1 = LabelSum(
    "weighted_f1", "weighted F1", weighted_mean(f1_ratio)._replace(is_biased_low=True)
)
LABEL_ROC_AUC = LabelRankMean(ROC_AUC)
LABEL_AVERAGE_PRECISION = LabelPrecisionMean(AVERAGE_PRECISION)
