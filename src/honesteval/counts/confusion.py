"""What the counts of every task have in common."""

from __future__ import annotations

from collections.abc import Sequence
from math import isclose

from .._numerics.weights import WeightedTable, weigh
from .label_counts import LabelCounts
from .matrix import Cells, ConfusionMatrix, add_cells, make_matrix
from .right_wrong import RightWrong
from .two_classes import Counts, at_prevalence, cells_of, combine, of_groups

SingleLabelCounts = Counts | ConfusionMatrix
ConfusionCounts = Counts | ConfusionMatrix | LabelCounts | RightWrong


def pool(parts: Sequence[ConfusionCounts], divisor: float) -> ConfusionCounts:
    """The sum of the parts' counts, divided by `divisor`, such as the number of repeats."""
    first = parts[0]
    if len(parts) == divisor == 1:
        return first
    if isinstance(first, Counts):
        samples = [counts.sample for counts in parts if isinstance(counts, Counts)]
        total = combine(lambda *t: [sum(c) / divisor for c in zip(*map(cells_of, t))], *samples)
        return at_prevalence(total, first.prevalence)
    assert isinstance(first, ConfusionMatrix)  # the other tasks have no folds
    matrices = [matrix for matrix in parts if isinstance(matrix, ConfusionMatrix)]
    layers = zip(*((m, m.rows, m.squares) if first.is_weighted else (m,) for m in matrices))
    totals = (add_cells(matrix.cells for matrix in layer) for layer in layers)
    divided: list[Cells] = [{pair: n / divisor for pair, n in cells.items()} for cells in totals]
    pooled = make_matrix(divided, first.labels, is_declared=first.is_declared, scales=first.scales)
    return of_groups(pooled, max(matrix.rows_per_group for matrix in matrices))


def per_class(confusion: ConfusionCounts) -> list[Counts]:
    """Each class against the rest; for `Counts`, the negative class first."""
    if isinstance(confusion, Counts):
        return [combine(lambda counts: reversed(cells_of(counts)), confusion), confusion]
    if isinstance(confusion, RightWrong):
        return [confusion.as_one_class]
    return list(map(confusion.one_vs_rest, confusion.labels))


def weighted_table(counts: Counts) -> WeightedTable:
    """The counts as intervals and tests read them."""
    weights, squares, rows = map(cells_of, (counts.sample, counts.sample.squares, counts.rows))
    sample = weigh(weights, squares, rows, counts.rows_per_group)
    return sample if counts.prevalence is None else sample.at_prevalence(counts.prevalence)


def weighted_tables(confusion: ConfusionCounts) -> list[WeightedTable]:
    if isinstance(confusion, Counts):
        return [weighted_table(confusion).swapped(), weighted_table(confusion)]
    return list(map(weighted_table, per_class(confusion)))


def is_even(confusion: ConfusionCounts) -> bool:
    """Whether the rows of each true class all weigh the same."""
    return not confusion.is_weighted or all(
        isclose(c.positives**2, c.rows.positives * c.squares.positives)
        for c in per_class(confusion)
    )


def rows_right(confusion: ConfusionCounts) -> float:
    return sum(counts.tp for counts in per_class(confusion))


def effective_size(confusion: ConfusionCounts) -> float:
    """Kish's effective sample size: the unweighted rows that would be as precise."""
    return confusion.total**2 / confusion.squares.total if confusion.total else 0
