"""Metrics of multilabel rows. The row is the unit, as its labels seldom err independently."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import fsum, nan, sqrt
from operator import add
from typing import Any

from .. import _figures as figures
from .._assessment.class_metrics import (
    ONE_ROW_EACH_WAY,
    ClassSum,
    Jackknife,
    PooledClasses,
    RowsRight,
    pseudo_weight,
)
from .._assessment.evidence import Evidence, Settings
from .._assessment.groups import rare_class_limit
from .._assessment.metric import CountMetric, RuleCounts, Side
from .._assessment.multiclass import MACRO_F1, MACRO_PRECISION, MACRO_RECALL, WEIGHTED_F1
from .._inputs.labels import Label
from .._stats.formulas import Pair, divide
from .._stats.influence import Cells, Influence, Pull
from .._stats.vectors import Vector, as_list, combined, has_dtype
from .._stats.weights import WeightMoments
from ..counts import ConfusionCounts, Counts, cells_of, weighted_table
from ..errors import InputError
from ..intervals import Method
from ..metrics import f1_ratio, precision_ratio, recall_ratio
from ..scores.class_scores import are_shares, column_of
from ..scores.ranks import Ranks, rank_scores
from ..scores.score_metrics import (
    AVERAGE_PRECISION,
    PSEUDO_WEIGHT,
    ROC_AUC,
    RankStatistic,
    ScoreMetric,
)
from ..scores.vectors import linear, mean_of, pulls_to_bounds
from .counts import LabelCounts, SetPairs, members_by_row


class RowRatio(CountMetric):
    """A ratio of sums over the rows. `terms` gives a row's two terms from its four counts."""

    def __init__(
        self,
        name: str,
        title: str,
        terms: Callable[[float, float, float, float], Pair],
        *,
        aliases: tuple[str, ...] = (),
        lower_is_better: bool = False,
    ) -> None:
        self.name, self.title, self.terms, self.aliases = name, title, terms, aliases
        self.lower_is_better = lower_is_better

    def fraction(self, counts: RuleCounts) -> Pair:
        return self.terms(*as_labels(counts).summed)

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)

    def counts_beside(self, counts: ConfusionCounts) -> str:
        return figures.fraction(*self.fraction(counts.rows))

    def _terms_of(self, counts: LabelCounts, tp: float, fp: float, fn: float) -> Pair:
        return self.terms(tp, fp, fn, len(counts.labels) - tp - fp - fn)

    def _derivatives(self, counts: LabelCounts) -> list[float]:
        """The metric's change for a unit of weight in each shape of row."""
        top, bottom = self.fraction(counts)
        terms = (self._terms_of(counts, *shape) for shape in counts.shapes)
        return [(above - top / bottom * below) / bottom for above, below in terms]

    def pseudo_moves(self, counts: LabelCounts, design_effect: float = 1) -> Pair:
        """How far a new row of typical size and weight can lower it, and raise it."""
        size, (top, bottom) = typical_size(counts), self.fraction(counts)
        weight = pseudo_weight(counts) * design_effect
        rows = (size, 0, 0), (0, size, 0), (0, 0, size), (0, size / 2, size / 2)
        terms = (self._terms_of(counts, *row) for row in rows)
        with_row = ((top + weight * above) / (bottom + weight * below) for above, below in terms)
        moves = [value - top / bottom for value in with_row]
        return min(*moves, 0), max(*moves, 0)

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        counts = as_labels(evidence.counts)
        derivatives = self._derivatives(counts)
        down, up = self.pseudo_moves(counts, design_effect)
        return Influence(
            self.value(evidence),
            lambda: [pairs_of(counts).by_row(pairs_of(counts).of_shapes(derivatives))],
            [up - down],
            (Pull(-down), Pull(up)),
            cells=lambda: [Cells(derivatives, counts.squares.shapes.values())],
        )

    def side(self, evidence: Evidence) -> Side:
        down, up = self.pseudo_moves(as_labels(evidence.counts))
        influence, right = evidence.design.by_row(self.influence(evidence)), evidence.right_rows
        return Side(self.value(evidence), influence, [(up, down)], right)

    def paired_method(self, evidence: Evidence) -> Method:
        return super().paired_method(evidence)._replace(allowance=ONE_ROW_EACH_WAY)


class RowMean(RowRatio):
    """The mean of a figure for each row, which the labels' totals do not give."""

    def fraction(self, counts: RuleCounts) -> Pair:
        counts = as_labels(counts)
        total = fsum(n * self._terms_of(counts, *shape)[0] for shape, n in counts.shapes.items())
        return total if counts.layers else nan, counts.total

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return None

    def counts_beside(self, counts: ConfusionCounts) -> str:
        return figures.counted(counts.rows.total, "row")


class _WholeSets(RowsRight):
    def fraction(self, counts: RuleCounts) -> Pair:
        return as_labels(counts).right, as_labels(counts).total


def typical_size(counts: LabelCounts) -> float:
    """The labels, true or predicted, in the row of a typical label."""
    return size_biased_mean([(sum(shape), weight) for shape, weight in counts.shapes.items()])


def size_biased_mean(sizes: Sequence[Pair]) -> float:
    """The mean size of the row that a label is in, from (size, weight) pairs, or 1 if none is."""
    return fsum(m * m * w for m, w in sizes) / (fsum(m * w for m, w in sizes) or 1) or 1


def as_labels(counts: RuleCounts) -> LabelCounts:
    assert isinstance(counts, LabelCounts)
    return counts


def pairs_of(counts: LabelCounts) -> SetPairs:
    assert counts.pairs is not None
    return counts.pairs


def _row_f1(tp: float, fp: float, fn: float, tn: float) -> Pair:
    """A row with no true and no predicted label is wholly right."""
    return divide(*f1_ratio(tp, fp, fn, tn)) if tp or fp or fn else 1, 1


def _errors(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return fp + fn, tp + fp + fn + tn


MICRO_F1 = RowRatio("micro_f1", "micro F1", f1_ratio, aliases=("micro F1",))
MICRO_PRECISION = RowRatio("micro_precision", "micro precision", precision_ratio)
MICRO_RECALL = RowRatio("micro_recall", "micro recall", recall_ratio)
HAMMING_LOSS = RowRatio("hamming_loss", "Hamming loss", _errors, lower_is_better=True)
SAMPLES_F1 = RowMean("samples_f1", "samples F1", _row_f1)
SUBSET_ACCURACY = _WholeSets("subset_accuracy", "subset accuracy", ("exact_match",))


# A label's change for a unit of weight at each of some scores, of its positives or its negatives.
Derivatives = Callable[[Ranks, Vector, bool], Vector]


@dataclass(frozen=True, eq=False)
class LabelScores:
    """A table with a column of scores for each label, beside the rows' true masks."""

    table: Any
    truth: Sequence[int]
    weights: Sequence[float] | None

    @cached_property
    def holders(self) -> list[list[int]]:
        """For each label, the rows that hold it."""
        holders: list[list[int]] = [[] for _ in self.table[0]]
        for row, labels in enumerate(members_by_row(self.truth)):
            for label in labels:
                holders[label].append(row)
        return holders

    def flags(self, label: int) -> bytes:
        flags = bytearray(len(self.truth))
        for row in self.holders[label]:
            flags[row] = 1
        return bytes(flags)

    @cached_property
    def ranks(self) -> list[Ranks]:
        return [
            rank_scores(self.flags(label), column_of(self.table, label), self.weights)
            for label in range(len(self.holders))
        ]

    @property
    def roc_auc(self) -> float:
        return mean_of(ranks.roc_auc for ranks in self.ranks)

    def is_probability(self) -> bool:
        return are_shares(self.table)

    def summed(
        self, labels: Sequence[int], derivatives: Derivatives, holders: Sequence[Sequence[int]]
    ) -> Vector:
        """Each row's derivatives summed over some labels, which `holders` are taken to hold."""
        total: Vector = [0.0] * len(self.truth)
        for label in labels:
            scores, ranks, rows = column_of(self.table, label), self.ranks[label], holders[label]
            by_row = derivatives(ranks, scores, False)
            if has_dtype(by_row):
                by_row[rows] = derivatives(ranks, scores[rows], True)
            else:
                of_holders = as_list(derivatives(ranks, [scores[row] for row in rows], True))
                for row, value in zip(rows, of_holders):
                    by_row[row] = value
            total = combined(add, total, by_row)
        return total


class LabelSum(ClassSum):
    """A mean over classes, taken over labels. A row's influence is that of its labels together."""

    def _chosen(self, counts: RuleCounts) -> dict[Label, Counts]:
        counts = as_labels(counts)
        return {label: counts.one_vs_rest(label) for label in self.over or counts.labels}

    def _classes(self, counts: RuleCounts) -> Sequence[Counts]:
        return list(self._chosen(counts).values())

    def check(self, evidence: Evidence, subject: str = "") -> None:
        if as_labels(evidence.counts).pairs is None:
            raise InputError(
                f"{subject}{self.title} needs to know which labels share a row, and a report from "
                "JSON does not. Evaluate the rows again."
            )

    def counts_beside(self, counts: ConfusionCounts) -> str:
        """The counts of the label that holds it down most."""
        assert self.summed.ratio
        ratios = [self.summed.ratio(*cells_of(table)) for table in self._classes(counts.rows)]
        defined = (ratio for ratio in ratios if ratio[1])
        worst = min(defined, key=lambda ratio: divide(*ratio), default=(0, 0))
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
        return pairs_of(counts).summed([*chain(*map(jackknife.derivatives, counts.labels))])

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


class PooledLabels(PooledClasses, LabelSum):
    """The micro average of some labels."""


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
        return {
            label: ranks
            for label, ranks in enumerate(_scores_of(evidence).ranks)
            if ranks.positives.total and ranks.negatives.total
        }

    def value(self, evidence: Evidence) -> float:
        return mean_of(map(self.statistic.of_ranks, self._ranked(evidence).values()))

    def counts_beside(self, counts: ConfusionCounts) -> str:
        sizes = [table.positives for table in counts.rows.by_label if table.negatives]
        return f"rarest label {figures.counted(min(filter(None, sizes), default=0), 'row')}"

    def _reach(self, evidence: Evidence) -> float:
        """How far a pseudo-observation of the rarest label moves it."""
        ranked = self._ranked(evidence)
        rarest = min(_size(ranks, side) for ranks in ranked.values() for side in (True, False))
        return PSEUDO_WEIGHT / (len(ranked) * (rarest + 1))

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        scores, ranked, value = _scores_of(evidence), self._ranked(evidence), self.value(evidence)

        def unbiased(ranks: Ranks, column: Vector, is_positive: bool) -> Vector:
            derivatives = self.statistic.derivatives(ranks, column, is_positive)
            side = ranks.positives if is_positive else ranks.negatives
            if (rows := side.rows[-1]) > 1:  # a few rows lie too near their mean
                return linear(derivatives, sqrt(rows / (rows - 1)), 0)
            # A single row shows no spread, so the spread between the labels stands in.
            return linear(derivatives, 1, (self.statistic.of_ranks(ranks) - value) / side.total)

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
        moved = [[(row + size // 2) % size for row in rows] for rows in scores.holders]
        rows = scores.summed([*ranked], self.statistic.pseudo_derivatives, moved)
        return [linear(rows, evidence.design.strata[0].typical / len(ranked), 0)]


class LabelPrecisionMean(LabelRankMean):
    """Mean average precision."""

    def _reach(self, evidence: Evidence) -> float:
        """Allow for a top-ranked row whose labels are all wrong together."""
        ranked = self._ranked(evidence)
        one_row = mean_of(1 / (_size(ranks, True) + 1) for ranks in ranked.values())
        sizes = [(tp + fn, n) for (tp, _, fn), n in as_labels(evidence.counts).shapes.items()]
        share = min(size_biased_mean(sizes) / len(ranked), 1)
        return max(super()._reach(evidence), PSEUDO_WEIGHT * share * one_row)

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


LABEL_F1, LABEL_PRECISION, LABEL_RECALL, WEIGHTED_LABEL_F1 = (
    LabelSum(mean.name, mean.title, mean.summed)
    for mean in (MACRO_F1, MACRO_PRECISION, MACRO_RECALL, WEIGHTED_F1)
)
LABEL_ROC_AUC = LabelRankMean(ROC_AUC)
LABEL_AVERAGE_PRECISION = LabelPrecisionMean(AVERAGE_PRECISION)
