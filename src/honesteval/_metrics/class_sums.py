"""Metrics of many classes that are a function of sums over the classes."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain
from math import inf, sqrt

from .._inputs.arguments import quote
from .._inputs.labels import Label
from .._numerics.clusters import Form
from .._numerics.formulas import Pair, Summed, class_mean, divide
from .._numerics.influence import Influence
from .._numerics.jackknife import Jackknife
from .._numerics.limits import Cells
from .._render import figures
from .._sampling.evidence import Evidence, Settings
from ..counts.confusion import ConfusionCounts, per_class, rows_right, weighted_table
from ..counts.matrix import ConfusionMatrix
from ..counts.two_classes import Counts, cells_of
from ..intervals import Method
from .count_ratios import f1_ratio, precision_ratio, recall_ratio
from .metric import MATCHED_LIMITS, SIGNED, CountMetric, Metric, RuleCounts, Side, classes_of

_JACKKNIFE = Method(
    "matched Gamma ratio, jackknifed",
    "the jackknife's variance and bias (Quenouille, 1956; Tukey, 1958)",
    MATCHED_LIMITS,
)


class JackknifedSum(CountMetric):
    """A metric whose influence values are the change when one row is left out."""

    summed: Summed
    over: Sequence[Label] | None
    is_biased = True

    def jackknife(self, counts: ConfusionCounts, design_effect: float) -> Jackknife:
        raise NotImplementedError

    def derivatives(self, evidence: Evidence, jackknife: Jackknife) -> list[float]:
        """By row."""
        raise NotImplementedError

    def cells(
        self, counts: ConfusionCounts, jackknife: Jackknife, design_effect: float
    ) -> list[Cells]:
        raise NotImplementedError

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        jackknife = self.jackknife(evidence.counts, design_effect)
        worst, best = jackknife.pseudo_moves()
        reach, is_macro = (best - worst) / evidence.repeats, self.summed.is_macro
        return Influence(
            self.value(evidence),
            lambda: [self.derivatives(evidence, jackknife)],
            [reach],
            jackknife.pulls(self.bounds),
            cells=lambda: self.cells(evidence.counts, jackknife, design_effect),
            bias=jackknife.bias(),
            largest_cluster=rare_class_limit(self, evidence, reach, self.over, is_macro=is_macro),
        )

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return _JACKKNIFE

    def side(self, evidence: Evidence) -> Side:
        """A pair of typical rows is added. A dispute in the rarest class only sets a floor."""
        influence, design = self.influence(evidence), evidence.design
        width, (reach,) = self.bounds[1] - self.bounds[0], influence.reach
        move = min(reach, width / (design.strata[0].effective_size + 1)) / 2
        rows, right = design.by_row(influence), evidence.right_rows
        return Side(influence.value, rows, [(move, -move)], right, rare_move=reach)


class ClassSum(JackknifedSum):
    """A function of sums over the classes, each taken against the rest."""

    def __init__(
        self,
        name: str,
        title: str,
        summed: Summed,
        bounds: Pair = (0.0, 1.0),
        *,
        over: Sequence[Label] | None = None,
    ) -> None:
        self.name, self.title, self.summed, self.bounds = name, title, summed, bounds
        self.over = over

    def _labels(self, matrix: ConfusionMatrix) -> Sequence[Label]:
        """Invalid answers are a column of the matrix, but no class to average over."""
        return self.over or (matrix.labels if self.summed.is_mean else (*matrix.labels, None))

    def of_counts(self, counts: RuleCounts) -> float:
        value = self.summed.finish(*self._sums(counts))
        return min(max(value, self.bounds[0]), self.bounds[1])

    def _sums(self, counts: RuleCounts) -> list[float]:
        return self.summed.sums(list(map(cells_of, self._classes(counts))))

    def _classes(self, counts: RuleCounts) -> Sequence[Counts]:
        if isinstance(counts, ConfusionMatrix):
            return list(map(counts.one_vs_rest, self._labels(counts)))
        assert self.over is None  # these counts have no labels to choose by
        return classes_of(counts)

    def counts_beside(self, counts: ConfusionCounts) -> str:
        """The counts of the class that holds it down most."""
        rows = as_matrix(counts).rows
        if not self.summed.is_mean:
            return f"{figures.fraction(rows_right(rows), rows.total)} right"
        assert self.summed.ratio
        classes = {label: cells_of(rows.one_vs_rest(label))[:3] for label in self._labels(rows)}
        ratios = {label: self.summed.ratio(*own, 0) for label, own in classes.items() if any(own)}
        if not (defined := [label for label, own in ratios.items() if own[1]]):
            return figures.fraction(0, 0)
        worst = min(defined, key=lambda label: divide(*ratios[label]))
        return f"worst class {quote(worst)}: {figures.fraction(*ratios[worst])}"

    def jackknife(self, counts: ConfusionCounts, design_effect: float) -> Jackknife:
        matrix = as_matrix(counts)
        tables = {
            c: weighted_table(matrix.one_vs_rest(c)).with_design_effect(design_effect)
            for c in self._labels(matrix)
        }
        return Jackknife(self.summed, tables)

    def derivatives(self, evidence: Evidence, jackknife: Jackknife) -> list[float]:
        matrix, repeats = as_matrix(evidence.counts), evidence.repeats
        number = {label: index for index, label in enumerate((*matrix.labels, None))}
        by_cell = {
            (number[true], number[predicted]): jackknife.derivative(true, predicted) / repeats
            for true, predicted in matrix.cells
        }
        cells = chain.from_iterable(zip(p.truth, p.predicted or ()) for p in evidence.parts)
        return list(map(by_cell.__getitem__, cells))

    def cells(
        self, counts: ConfusionCounts, jackknife: Jackknife, design_effect: float
    ) -> list[Cells]:
        return jackknife.cells(*as_matrix(counts).squares.confusions, design_effect)


def rare_class_limit(
    metric: Metric,
    evidence: Evidence,
    reach: float,
    over: Sequence[Label] | None = None,
    *,
    is_macro: bool = True,
) -> float:
    """How many rows of a rare class, which move a mean over classes most, one group can match.

    A group counts for its share of all the rows, or for its share of a class if that is more.
    """
    if not (evidence.is_grouped and reach > 0):
        return inf
    design, (lowest, highest) = evidence.design, metric.bounds
    every = list(zip(design.clusters, per_class(evidence.counts)))
    if over is not None:
        by_label = dict(zip(evidence.parts[0].classes.labels, every))
        every = [by_label[label] for label in over]
    if not (classes := [(own, counts) for own, counts in every if counts.positives]):
        return inf
    fewest = min(counts.positives for _, counts in classes)
    of_a_class = max(
        own.totals(Form(tp=1, fn=1)).squares
        / counts.squares.positives
        * (fewest / counts.positives if is_macro else 1)
        for own, counts in classes
    )
    even_reach = (highest - lowest) / design.strata[0].effective_size
    return max(of_a_class, design.cluster_size * even_reach / reach)


def as_matrix(counts: ConfusionCounts) -> ConfusionMatrix:
    assert isinstance(counts, ConfusionMatrix)
    return counts


def _margins(tp: float, fp: float, fn: float) -> Sequence[float]:
    true, predicted = tp + fn, tp + fp
    return tp, true, predicted, true * predicted, true * true, predicted * predicted


def _matrix_mcc(
    right: float, true: float, predicted: float, chance: float, *squares: float
) -> float:
    true_squares, predicted_squares = squares
    spread = max(true * true - true_squares, 0) * max(predicted * predicted - predicted_squares, 0)
    return divide(right * (true + predicted) - 2 * chance if spread else 0, 2 * sqrt(spread))


def _matrix_kappa(right: float, true: float, predicted: float, chance: float, *_: float) -> float:
    room = true * predicted - chance
    return divide(right * (true + predicted) - 2 * chance if room else 0, 2 * room)


MEAN_RECALL = ClassSum("balanced_accuracy", "balanced accuracy", class_mean(recall_ratio, None))
MACRO_PRECISION = ClassSum("macro_precision", "macro precision", class_mean(precision_ratio))
MACRO_RECALL = ClassSum("macro_recall", "macro recall", class_mean(recall_ratio))
MACRO_F1 = ClassSum("macro_f1", "macro F1", class_mean(f1_ratio, is_biased_low=True))
MATRIX_MCC = ClassSum("mcc", "MCC", Summed(_margins, _matrix_mcc), SIGNED)
MATRIX_KAPPA = ClassSum("kappa", "kappa", Summed(_margins, _matrix_kappa), SIGNED)
