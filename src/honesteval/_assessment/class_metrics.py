"""Metrics that are a function of sums over the classes, with the jackknife's influence."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from itertools import chain, repeat
from math import fsum, inf, isnan
from operator import add
from typing import NamedTuple

from .. import _figures as figures
from .._inputs.arguments import quote
from .._inputs.labels import Label
from .._stats.formulas import Pair, Summed, TwoByTwo, divide, exact_sum
from .._stats.influence import Cells, Influence, Pull, TableInfluence
from .._stats.weights import WeightedTable, WeightMoments
from ..counts import (
    ConfusionCounts,
    ConfusionMatrix,
    Counts,
    cells_of,
    rows_right,
    weighted_table,
    weighted_tables,
)
from ..intervals import Method
from .evidence import Evidence, Settings
from .metric import MATCHED_LIMITS, CountMetric, RuleCounts, Side, classes_of, share_method

# A class that the truth lacks may be missing by luck only if another is nearly as rare.
_RARE_ROWS = 10


class _Response(NamedTuple):
    """How the metric moves with a class's tp, its fp or its fn."""

    # Its change per unit of weight, judged by leaving a row out.
    of_weight: float
    # Its change when a pseudo-observation is added.
    of_new_row: float
    # This count's part of the jackknife's estimate of bias.
    bias: float


_NO_RESPONSE = _Response(0.0, 0.0, 0.0)


class Jackknife:
    """The influence on a metric of each class's hits, false alarms and misses."""

    def __init__(
        self, metric: Summed, classes: Mapping[Hashable, WeightedTable], labels_a_row: float = 0
    ) -> None:
        """Where a row may have several labels, `labels_a_row` is how many a typical one touches."""
        self._labels_a_row = labels_a_row
        self._metric, self._sums = metric, metric.sums([c.weights for c in classes.values()])
        self._classes = {key: c for key, c in classes.items() if any(c.weights[:3])}
        self._hit, self._alarm, self._miss = (
            {
                key: _response(metric, self._sums, table, cell)
                for key, table in self._classes.items()
            }
            for cell in ("tp", "fp", "fn")
        )
        self._sizes = {
            key: c.moments(["tp", "fn"]).effective_size for key, c in self._classes.items()
        }

    def derivative(self, true: Hashable, predicted: Hashable) -> float:
        """The metric's derivative in one cell's weight. A class that it leaves out adds nothing."""
        if true == predicted:
            return self._hit.get(true, _NO_RESPONSE).of_weight
        miss, alarm = self._miss.get(true, _NO_RESPONSE), self._alarm.get(predicted, _NO_RESPONSE)
        return miss.of_weight + alarm.of_weight

    def derivatives(self, key: Hashable) -> list[float]:
        """The metric's derivatives in one class's tp, fp and fn."""
        return [
            responses.get(key, _NO_RESPONSE).of_weight
            for responses in (self._hit, self._alarm, self._miss)
        ]

    def pseudo_moves(self) -> Pair:
        """How far the most harmful row that could be added moves it, and the most helpful."""
        may_lack_one = min(filter(None, self._sizes.values()), default=0) < _RARE_ROWS - 1e-6
        true = [
            key for key, rows in self._sizes.items() if rows or (may_lack_one and key is not None)
        ]
        worst = min(self._miss[key].of_new_row for key in true)
        worst += min(alarm.of_new_row for alarm in self._alarm.values())
        best = max(self._hit[key].of_new_row for key in true)
        if not self._labels_a_row:
            return worst, best
        hit, alarm, miss = (
            fsum(responses[key].of_new_row for key in true) * min(self._labels_a_row / len(true), 1)
            for responses in (self._hit, self._alarm, self._miss)
        )
        return min(worst, alarm, miss), max(best, hit)

    def cells(
        self,
        true: Sequence[Hashable],
        predicted: Sequence[Hashable],
        squares: Sequence[float],
        design_effect: float,
    ) -> list[Cells]:
        """The derivatives of the matrix's right cells, and of its wrong ones.

        `true`, `predicted` and `squares` list the wrong cells. The right cells' squares already
        hold the design effect, which is taken out here because the caller applies it.
        """
        miss, alarm = (
            {key: response.of_weight for key, response in responses.items()}
            for responses in (self._miss, self._alarm)
        )
        wrong = map(add, map(miss.get, true, repeat(0.0)), map(alarm.get, predicted, repeat(0.0)))
        right = [response.of_weight for response in self._hit.values()]
        hits = [table.squares.tp for table in self._classes.values()]
        return [Cells(right, hits, 0, design_effect**-0.5), Cells(wrong, squares)]

    def bias(self) -> Pair:
        """How far the metric runs high, and how far low."""
        responses = (self._hit, self._alarm, self._miss)
        seen = fsum(response.bias for by_class in responses for response in by_class.values())
        hidden = _small_class_bias(self._metric, [*self._classes.values()])
        return max(seen, 0), max(-seen, 0) + hidden

    def pulls(self, bounds: Pair) -> tuple[Pull, Pull]:
        """The most harmful row and the most helpful. Each counts at least as in a share."""
        (lowest, highest), (worst, best) = bounds, self.pseudo_moves()
        value, table = self._metric.finish(*self._sums), next(iter(self._classes.values()))
        one_row = 1 / (table.moments(table.weights._fields).effective_size + 1)
        place = (value - lowest) / (highest - lowest)
        down, up = max(-worst, one_row * place), max(best, one_row * (1 - place))
        return Pull(down), Pull(up)


def _response(metric: Summed, sums: Sequence[float], table: WeightedTable, cell: str) -> _Response:
    cells = {"tp": table.weights.tp, "fp": table.weights.fp, "fn": table.weights.fn}
    rest = [total - term for total, term in zip(sums, metric.terms(*cells.values()))]
    held, pseudo = table.moments([cell]), getattr(table.pseudo, cell)

    def value_with(change: float) -> float:
        weight = held.weight + change
        cells[cell] = weight if weight > held.weight * 1e-9 else 0
        value = metric.finish(*map(add, rest, metric.terms(*cells.values())))
        # Without its last row, a class drops out of a mean.
        return metric.finish(*rest) if isnan(value) and metric.is_mean else value

    # Among millions of rows, the influence of one would drown in rounding.
    rows, value = max(1, (held.effective_size + 1e-6) // 10_000), value_with(0)
    step = rows * (held.typical or pseudo)
    up = (value_with(step) - value) / step
    down = (value - value_with(-step)) / step if held.effective_size > 1 - 1e-9 else up
    if isnan(down):
        down = up
    new_row = up * pseudo if step == rows * pseudo else (value_with(rows * pseudo) - value) / rows
    return _Response(down, new_row, held.weight * (up - down) / rows / 2)


def _small_class_bias(metric: Summed, classes: Sequence[WeightedTable]) -> float:
    """F1 of a class with a row or two is too low by more than its counts can show."""
    if not metric.is_biased_low:
        return 0
    # A hit counts twice, as in F1's denominator.
    sizes = (table.moments(["tp", "tp", "fp", "fn"]).effective_size for table in classes)
    shares = [metric.terms(*table.weights[:3])[1] for table in classes]
    return fsum(share * (size + 1) ** -2 for share, size in zip(shares, sizes)) / sum(shares) / 2


_JACKKNIFE = Method(
    "matched Gamma ratio, jackknifed",
    "the jackknife's variance and bias (Quenouille, 1956; Tukey, 1958)",
    MATCHED_LIMITS,
)


class ClassSum(CountMetric):
    """A function of sums over the classes. A row's influence is the change when it is left out."""

    is_biased = True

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
        ratios = {
            label: self.summed.ratio(*cells, 0) for label, cells in classes.items() if any(cells)
        }
        if not (defined := [label for label, fraction in ratios.items() if fraction[1]]):
            return figures.fraction(0, 0)
        worst = min(defined, key=lambda label: divide(*ratios[label]))
        return f"worst class {quote(worst)}: {figures.fraction(*ratios[worst])}"

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        jackknife = self.jackknife(evidence.counts, design_effect)
        worst, best = jackknife.pseudo_moves()
        reach, is_macro = (best - worst) / evidence.repeats, self.summed.is_macro
        largest_cluster = inf
        if evidence.is_grouped:
            from .groups import rare_class_limit

            largest_cluster = rare_class_limit(self, evidence, reach, self.over, is_macro=is_macro)
        return Influence(
            self.value(evidence),
            lambda: [self.derivatives(evidence, jackknife)],
            [reach],
            jackknife.pulls(self.bounds),
            cells=lambda: self.cells(evidence.counts, jackknife, design_effect),
            bias=jackknife.bias(),
            largest_cluster=largest_cluster,
        )

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return _JACKKNIFE

    def side(self, evidence: Evidence) -> Side:
        """One model's half of a paired difference.

        Its pseudo-observations are typical rows. A row of the rarest class only sets a floor.
        """
        influence, design = self.influence(evidence), evidence.design
        width, (reach,) = self.bounds[1] - self.bounds[0], influence.reach
        move = min(reach, width / (design.strata[0].effective_size + 1)) / 2
        rows, right = design.by_row(influence), evidence.right_rows
        return Side(influence.value, rows, [(move, -move)], right, rare_move=reach)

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


class PooledClasses(ClassSum):
    """A micro average, which is one fraction."""

    def plain_fraction(self, counts: RuleCounts) -> Pair:
        numerator, denominator = self._sums(counts)
        return numerator, denominator

    def counts_beside(self, counts: ConfusionCounts) -> str:
        return figures.fraction(*self.plain_fraction(counts.rows))


def as_matrix(counts: ConfusionCounts) -> ConfusionMatrix:
    assert isinstance(counts, ConfusionMatrix)
    return counts


class RowsRight(CountMetric):
    """The share of rows that are wholly right, which is binomial."""

    has_mcnemar = True

    def __init__(self, name: str, title: str, aliases: tuple[str, ...] = ()) -> None:
        self.name, self.title, self.aliases = name, title, aliases

    def fraction(self, counts: RuleCounts) -> Pair:
        classes = classes_of(counts)
        return exact_sum([c.tp for c in classes]), exact_sum([c.positives for c in classes])

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)

    def counts_beside(self, counts: ConfusionCounts) -> str:
        return figures.fraction(*self.fraction(counts.rows))

    def table(self, counts: ConfusionCounts) -> WeightedTable:
        """The right rows as hits and the others as misses."""
        (right, total), (right_squares, squares) = map(self.fraction, (counts, counts.squares))
        hits = WeightMoments(right, right_squares)
        misses = WeightMoments(max(total - right, 0), max(squares - right_squares, 0))
        heaviest = pseudo_weight(counts)
        if isinstance(counts, ConfusionMatrix) and counts.is_weighted:
            heaviest = max(table.moments(["tp", "fn"]).typical for table in weighted_tables(counts))
        pseudo = TwoByTwo(max(hits.typical, heaviest), 0, max(misses.typical, heaviest), 0)
        return WeightedTable(
            TwoByTwo(hits.weight, 0, misses.weight, 0),
            TwoByTwo(hits.squares, 0, misses.squares, 0),
            pseudo,
        )

    def influence(self, evidence: Evidence, design_effect: float = 1) -> TableInfluence:
        """It is the recall of rows that are all positive."""
        table, gaining = self.table(evidence.counts), ([2], [0])  # fn, then tp
        return TableInfluence(
            _right_of_all, table, gaining, lambda: evidence.right_rows, evidence.repeats
        )

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return share_method(evidence)

    def side(self, evidence: Evidence) -> Side:
        influence, counts = self.influence(evidence), evidence.counts
        weight, value = max(influence.table.pseudo), influence.value
        share = weight / (counts.total + weight) / evidence.repeats
        moves = (1 - value) * share, -value * share
        return Side(value, evidence.design.by_row(influence), [moves], evidence.right_rows)

    def paired_method(self, evidence: Evidence) -> Method:
        return super().paired_method(evidence)._replace(allowance=ONE_ROW_EACH_WAY)


ONE_ROW_EACH_WAY = (
    "it adds two rows that only one model gets right, one each way, which extends Bonett and "
    "Price's interval for paired proportions (2012)"
)


def pseudo_weight(counts: ConfusionCounts) -> float:
    return WeightMoments(counts.total, counts.squares.total).typical


def _right_of_all(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp, tp + fn
