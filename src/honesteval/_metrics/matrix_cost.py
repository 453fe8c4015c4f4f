"""Cost per row, with a price for each pair of classes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import chain, count, repeat, starmap
from math import fsum

from .._inputs.labels import Label
from .._numerics.limits import Cells
from .._numerics.tallies import dot
from .._numerics.vectors import Vector
from .._sampling.evidence import Evidence
from ..costs import CostMatrix
from ..counts.matrix import ConfusionMatrix
from ..counts.two_classes import Counts
from .class_sums import as_matrix
from .mean_cost import MeanCost, Rule
from .metric import RuleCounts

# Dearer constant rules than these are beaten whenever these are.
_NEAREST_RULES = 5


class MatrixCost(MeanCost):
    """Many classes. It reads the cells, so totals have it too."""

    def __init__(self, costs: CostMatrix) -> None:
        self._costs = costs

    def total(self, counts: RuleCounts) -> float:
        if isinstance(counts, ExpectedCounts):
            return counts.cost(self._costs)
        assert isinstance(counts, ConfusionMatrix)
        return fsum(self._costs.price(*pair) * rows for pair, rows in counts.cells.items())

    def _of_each_answer(self, evidence: Evidence) -> list[float]:
        matrix = as_matrix(evidence.counts)
        sizes = {label: matrix.one_vs_rest(label).positives for label in matrix.labels}
        return list(self._costs.of_each_answer(sizes).values())

    def rules(self, evidence: Evidence) -> list[Rule]:
        return sorted(map(Rule, self._of_each_answer(evidence), count()))[:_NEAREST_RULES]

    def row_costs(self, evidence: Evidence, rule: Rule | None = None) -> list[Vector]:
        labels = (*as_matrix(evidence.counts).labels, None)
        price = cache(lambda true, given: self._costs.price(labels[true], labels[given]))
        folds = (
            (p.truth, repeat(rule.answer) if rule else p.predicted or ()) for p in evidence.parts
        )
        return [list(chain.from_iterable(starmap(partial(map, price), folds)))]

    def dear_errors(self, evidence: Evidence) -> list[float]:
        """The price-weighted mean of the dearest error that is open to each row."""
        matrix = as_matrix(evidence.counts)
        dearest = dict.fromkeys(matrix.labels, self._costs.other or 0.0)
        for (true, _), price in self._costs.prices.items():
            dearest[true] = max(dearest[true], price)
        totals = [matrix.one_vs_rest(true).positives * price for true, price in dearest.items()]
        typical = dot(totals, dearest.values()) / (fsum(totals) or 1)
        return [typical * matrix.squares.total / matrix.total]

    def cells(self, evidence: Evidence, rule: Rule | None) -> list[Cells]:
        matrix, price = as_matrix(evidence.counts), self._costs.price
        amounts = [price(*pair) for pair in matrix.cells]
        if rule:
            answer = matrix.labels[rule.answer or 0]
            amounts = [price(true, answer) - paid for (true, _), paid in zip(matrix.cells, amounts)]
        mean = dot(amounts, matrix.cells.values()) / matrix.total
        squares = [matrix.squares.cells[pair] for pair in matrix.cells]
        return [Cells(amounts, squares, mean, 1 / matrix.total)]


class ExpectedCounts(list[Counts]):
    """A trivial rule's counts for each of many classes, which can be priced without its cells."""

    # For each fold: the share of the rows given each label, and the classes' sizes.
    folds: Sequence[tuple[Mapping[Label, float], Mapping[Label, float]]] = ()

    def cost(self, costs: CostMatrix) -> float:
        totals = ((shares, costs.of_each_answer(sizes)) for shares, sizes in self.folds)
        return fsum(
            share * each[label] for shares, each in totals for label, share in shares.items()
        )
