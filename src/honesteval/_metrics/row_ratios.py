"""Metrics that are one sum over the rows divided by another, where a row may hold many labels."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import fsum, nan

from .._numerics.formulas import Pair, divide
from .._numerics.label_sets import SetPairs
from .._numerics.matched_limits import matched_limits
from .._numerics.proportions import share_limits
from .._numerics.weights import WeightMoments
from .._render import figures
from .._sampling.design import Influence
from .._sampling.evidence import Evidence, Settings
from ..counts.confusion import ConfusionCounts
from ..counts.label_counts import LabelCounts
from ..counts.right_wrong import RightWrong
from ..intervals import Method
from .count_ratios import CLOPPER_PEARSON, f1_ratio, precision_ratio, recall_ratio
from .metric import CountMetric, RuleCounts, Side

_BY_ROW = Method(
    "Beta with a pseudo-row",
    "a Beta distribution with the variance of a ratio of two sums over the rows (Cochran, 1977)",
    "each limit is taken after one pseudo-observation, a row of typical size whose labels are all "
    "right or all wrong",
)


class RowRatio(CountMetric):
    """`terms` gives a row's numerator and denominator from its tp, fp, fn and tn.

    The row is the unit, as its labels are seldom right or wrong independently.
    """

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
        return [(own - top / bottom * of) / bottom for own, of in terms]

    def pseudo_moves(self, counts: LabelCounts, design_effect: float = 1) -> Pair:
        """How far a new row of typical size and weight can lower it, and raise it."""
        size, (top, bottom) = typical_size(counts), self.fraction(counts)
        weight = pseudo_weight(counts) * design_effect
        rows = (size, 0, 0), (0, size, 0), (0, 0, size), (0, size / 2, size / 2)
        terms = (self._terms_of(counts, *row) for row in rows)
        moves = [(top + weight * own) / (bottom + weight * of) - top / bottom for own, of in terms]
        return min(*moves, 0), max(*moves, 0)

    def influence(self, evidence: Evidence) -> Influence:
        counts = as_labels(evidence.counts)
        pairs, (down, up) = pairs_of(counts), self.pseudo_moves(counts)
        rows = pairs.by_row(pairs.of_shapes(self._derivatives(counts)))
        return evidence.design.influence([rows], [up - down])

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return _BY_ROW

    def limits(
        self, evidence: Evidence, value: float, settings: Settings, design_effect: float
    ) -> Pair:
        counts = as_labels(evidence.counts)
        shapes = zip(self._derivatives(counts), counts.squares.shapes.values())
        variance = fsum(own * own * squares for own, squares in shapes) * design_effect
        down, up = self.pseudo_moves(counts, design_effect)
        return matched_limits(value, variance, (-down, up), self.bounds, settings.level)

    def side(self, evidence: Evidence) -> Side:
        down, up = self.pseudo_moves(as_labels(evidence.counts))
        influence, right = self.influence(evidence), evidence.right_rows
        return Side(self.value(evidence), influence, [(up, down)], right)

    def paired_method(self, evidence: Evidence) -> Method:
        return super().paired_method(evidence)._replace(allowance=ONE_ROW_EACH_WAY)


class RowMean(RowRatio):
    """The mean of a figure for each row, which the labels' totals do not give."""

    def fraction(self, counts: RuleCounts) -> Pair:
        own = as_labels(counts)
        total = fsum(n * self._terms_of(own, *shape)[0] for shape, n in own.shapes.items())
        return total if own.layers else nan, own.total

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return None

    def counts_beside(self, counts: ConfusionCounts) -> str:
        return figures.counted(counts.rows.total, "row")


class RowsRight(CountMetric):
    """The share of rows that are wholly right, which is binomial."""

    has_mcnemar = True

    def __init__(self, name: str, title: str, aliases: tuple[str, ...] = ()) -> None:
        self.name, self.title, self.aliases = name, title, aliases

    def fraction(self, counts: RuleCounts) -> Pair:
        return _marked(counts).right, _marked(counts).total

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)

    def counts_beside(self, counts: ConfusionCounts) -> str:
        return figures.fraction(*self.fraction(counts.rows))

    def _moves(self, counts: ConfusionCounts) -> Pair:
        """How far the metric moves for a new row that is right, and for one that is wrong."""
        value, weight = self.of_counts(counts), pseudo_weight(counts)
        share = weight / (counts.total + weight)
        return (1 - value) * share, -value * share

    def _influence(self, evidence: Evidence, right: Sequence[bytes]) -> Influence:
        value, total = self.value(evidence), evidence.counts.total
        by_mark, (up, down) = (-value / total, (1 - value) / total), self._moves(evidence.counts)
        return evidence.design.influence([list(map(by_mark.__getitem__, right[0]))], [up - down])

    def influence(self, evidence: Evidence) -> Influence:
        return self._influence(evidence, evidence.right_rows)

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return CLOPPER_PEARSON

    def limits(
        self, evidence: Evidence, value: float, settings: Settings, design_effect: float
    ) -> Pair:
        right, wrong = right_and_wrong(evidence.counts, design_effect)
        weight = pseudo_weight(evidence.counts) * design_effect
        pseudo = max(right.typical, weight), max(wrong.typical, weight)
        return share_limits(right, wrong, pseudo, settings.level)

    def trials(self, evidence: Evidence) -> tuple[WeightMoments, Callable[[float], float]] | None:
        return WeightMoments(evidence.counts.total, evidence.counts.squares.total), float

    def side(self, evidence: Evidence) -> Side:
        right, moves = evidence.right_rows, self._moves(evidence.counts)
        return Side(self.value(evidence), self._influence(evidence, right), [moves], right)

    def paired_method(self, evidence: Evidence) -> Method:
        return super().paired_method(evidence)._replace(allowance=ONE_ROW_EACH_WAY)


ONE_ROW_EACH_WAY = (
    "it adds two rows that only one model gets right, one each way, which extends Bonett and "
    "Price's interval for paired proportions (2012)"
)


def typical_size(counts: LabelCounts) -> float:
    """The labels, true or predicted, in the row of a typical label."""
    return size_biased_mean([(sum(shape), weight) for shape, weight in counts.shapes.items()])


def size_biased_mean(sizes: Sequence[Pair]) -> float:
    """The mean size of the row that a label is in, from (size, weight) pairs, or 1 if none is."""
    return fsum(m * m * w for m, w in sizes) / (fsum(m * w for m, w in sizes) or 1) or 1


def pseudo_weight(counts: ConfusionCounts) -> float:
    return WeightMoments(counts.total, counts.squares.total).typical


def right_and_wrong(
    counts: ConfusionCounts, design_effect: float
) -> tuple[WeightMoments, WeightMoments]:
    own, squares = _marked(counts), _marked(counts.squares)
    return (
        WeightMoments(own.right, squares.right * design_effect),
        WeightMoments(own.wrong, squares.wrong * design_effect),
    )


def as_labels(counts: RuleCounts) -> LabelCounts:
    assert isinstance(counts, LabelCounts)
    return counts


def pairs_of(counts: LabelCounts) -> SetPairs:
    assert counts.pairs is not None
    return counts.pairs


def _marked(counts: RuleCounts) -> LabelCounts | RightWrong:
    assert isinstance(counts, LabelCounts | RightWrong)
    return counts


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
SUBSET_ACCURACY = RowsRight("subset_accuracy", "subset accuracy", ("exact_match",))
SHARE_RIGHT = RowsRight("accuracy", "accuracy")
