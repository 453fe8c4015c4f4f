"""Cost per row and the saving over the trivial rules, for every form that prices take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache, partial
from itertools import chain, count, repeat, starmap
from math import fsum, inf, sqrt
from operator import attrgetter, sub
from typing import NamedTuple

from .._inputs.labels import Label
from .._numerics.distributions import normal_tail
from .._numerics.formulas import Pair
from .._numerics.influence import LOWER, Influence, Pull
from .._numerics.limits import Cells
from .._numerics.ranks import flipped
from .._numerics.tallies import dot
from .._numerics.vectors import Vector, combined, largest, linear, masked
from .._render import figures
from .._render.figures import counted
from .._sampling.evidence import Evidence, Settings
from ..costs import CostMatrix, Costs, Pricing
from ..counts.confusion import ConfusionCounts, rows_right, weighted_table
from ..counts.matrix import ConfusionMatrix
from ..counts.two_classes import Counts
from ..intervals import Method
from .class_sums import as_matrix
from .count_ratios import CountRatio, as_counts
from .metric import POSITIVE, CountMetric, RuleCounts, Side, classes_of

# Dearer constant rules than these are beaten whenever these are.
_NEAREST_RULES = 5


def cost_metrics(costs: Pricing) -> tuple[CountMetric, CountMetric]:
    """Cost per row, and the saving."""
    if isinstance(costs, Costs) and not costs.is_by_row:
        return FixedCost(costs), FixedSaving(costs)
    cost = MatrixCost(costs) if isinstance(costs, CostMatrix) else ColumnCost()
    return cost, Saving(cost)


def cost_per_row(costs: Pricing) -> CountMetric:
    return cost_metrics(costs)[0]


class _TwoPrices(CountRatio):
    is_money = True

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)


class FixedCost(_TwoPrices):
    def __init__(self, costs: Costs) -> None:
        ratio, most = partial(_cost, costs.fn, costs.fp), max(costs.fn, costs.fp)
        super().__init__("cost", "cost per row", ratio, bounds=(0.0, most), lower_is_better=True)


class FixedSaving(_TwoPrices):
    def __init__(self, costs: Costs) -> None:
        ratio, most = partial(_saving, costs.fn, costs.fp), max(costs.fn, costs.fp)
        super().__init__("saving", "saving per row", ratio, bounds=(-most, most))
        self._over_each = [partial(own, costs.fn, costs.fp) for own in (_over_none, _over_all)]

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        """The rule that looks cheapest may not be, so each limit is the least against either."""
        each = (CountRatio(self.name, self.title, r, bounds=self.bounds) for r in self._over_each)
        low, high = zip(*(saving.interval(evidence, settings, design_effect) for saving in each))
        return min(low), min(high)


def _cost(miss: float, alarm: float, tp: float, fp: float, fn: float, tn: float) -> Pair:
    return fn * miss + fp * alarm, tp + fp + fn + tn


def _over_none(miss: float, alarm: float, tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp * miss - fp * alarm, tp + fp + fn + tn


def _over_all(miss: float, alarm: float, tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tn * alarm - fn * miss, tp + fp + fn + tn


def _saving(*prices_and_cells: float) -> Pair:
    savings = _over_none(*prices_and_cells), _over_all(*prices_and_cells)
    return min(savings, key=lambda saving: saving[0].real)


class Rule(NamedTuple):
    """A trivial rule, with its total cost on the rows at hand."""

    total: float
    # The class number that it always gives; or None for the rule that goes by each row's prices.
    answer: int | None


class _PricedMean(CountMetric):
    """A mean over rows of an amount of money. One dear error may be missing from the sample."""

    is_money = True

    def dear_errors(self, evidence: Evidence) -> list[float]:
        """By stratum, the price of a pseudo-observation times its weight."""
        raise NotImplementedError

    def counts_beside(self, counts: ConfusionCounts) -> str:
        if not counts.is_weighted and (plain := self.plain_fraction(counts)):
            return figures.fraction(*plain)
        return counted(counts.rows.total - rows_right(counts.rows), "error")

    def side(self, evidence: Evidence) -> Side:
        influence = evidence.design.by_row(self.influence(evidence))
        sign = 1 if self.lower_is_better else -1
        pseudo = [(0.0, sign * reach) for reach in influence.reach]
        return Side(self.value(evidence), influence, pseudo, evidence.right_rows)


class MeanCost(_PricedMean):
    name, title, bounds, lower_is_better = "cost", "cost per row", POSITIVE, True

    def total(self, counts: RuleCounts) -> float:
        raise NotImplementedError

    def rules(self, evidence: Evidence) -> list[Rule]:
        """The trivial rules that could be the cheapest, with the cheapest first."""
        raise NotImplementedError

    def row_costs(self, evidence: Evidence, rule: Rule | None = None) -> list[Vector]:
        """By stratum, what each row costs the model, or a rule."""
        raise NotImplementedError

    def savings(self, evidence: Evidence, rule: Rule) -> list[Vector]:
        strata = zip(self.row_costs(evidence, rule), self.row_costs(evidence))
        return [combined(sub, *pair) for pair in strata]

    def fraction(self, counts: RuleCounts) -> Pair:
        return self.total(counts), fsum(own.positives for own in classes_of(counts))

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)

    def amounts(self, evidence: Evidence, rule: Rule | None) -> list[Vector]:
        return self.savings(evidence, rule) if rule else self.row_costs(evidence)

    def cells(self, evidence: Evidence, rule: Rule | None) -> list[Cells]:
        """The influence on the cost, or on the saving over a rule."""
        return evidence.design.cells_of_mean(self.amounts(evidence, rule), sqrt(evidence.repeats))

    def influence(self, evidence: Evidence, rule: Rule | None = None) -> Influence:
        """With a rule, the influence on the saving over it."""
        weight, total = evidence.counts.total, self.total(evidence.counts)
        dear_errors = self.dear_errors(evidence)
        error = Pull(max(dear_errors) / weight)
        return Influence(
            (rule.total - total if rule else total) / weight,
            lambda: evidence.design.deviations(self.amounts(evidence, rule)),
            [price / weight / evidence.repeats for price in dear_errors],
            (error if rule else Pull(0), error),
            cells=partial(self.cells, evidence, rule),
        )

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return Method(
            "matched Gamma ratio",
            "a Gamma interval for a weighted sum, after Fay and Feuer (1997)",
            "we take the rows' own variance in place of Poisson's, and a dear error in place of "
            "the largest weight",
        )


class ColumnCost(MeanCost):
    """Two classes, with a price for each row."""

    def total(self, counts: RuleCounts) -> float:
        priced = _priced(counts)
        return priced.fn + priced.fp

    def rules(self, evidence: Evidence) -> list[Rule]:
        priced = _priced(evidence.counts)
        rules = [Rule(priced.positives, 0), Rule(priced.negatives, 1)]
        if not evidence.prices_reveal_class:
            rules.append(Rule(self.total(evidence.by_price.counts), None))
        return sorted(rules, key=attrgetter("total"))

    def row_costs(self, evidence: Evidence, rule: Rule | None = None) -> list[Vector]:
        prices = evidence.prices
        if rule is not None and rule.answer is not None:
            return [linear(own, stratum == rule.answer, 0) for stratum, own in enumerate(prices)]
        right = (evidence if rule is None else evidence.by_price).right_rows
        return list(map(masked, prices, map(flipped, right)))

    def dear_errors(self, evidence: Evidence) -> list[float]:
        """The largest price of any row in each class, whether it was an error or not."""
        pseudo, (miss, alarm) = weighted_table(as_counts(evidence.counts)).pseudo, evidence.prices
        # With no row of a class, any row's price could be that of its next one.
        parts = evidence.parts
        return [
            (largest(miss) or max(largest(part.miss_prices) for part in parts)) * pseudo.fn,
            (largest(alarm) or max(largest(part.alarm_prices) for part in parts)) * pseudo.fp,
        ]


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


class Saving(_PricedMean):
    """The cheapest trivial rule's cost per row, less the model's: a paired difference."""

    name, title, bounds = "saving", "saving per row", (-inf, inf)

    def __init__(self, cost: MeanCost) -> None:
        self.cost = cost

    def dear_errors(self, evidence: Evidence) -> list[float]:
        return self.cost.dear_errors(evidence)

    def value(self, evidence: Evidence) -> float:
        counts = evidence.counts
        return (self.cost.rules(evidence)[0].total - self.cost.total(counts)) / counts.total

    def influence(self, evidence: Evidence) -> Influence:
        return self.cost.influence(evidence, self.cost.rules(evidence)[0])

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return Method(
            "paired Wald",
            "Wald's interval for the paired difference in cost from each trivial rule",
            "each limit is taken after one dear error by the side that it speaks against",
        )

    def _against_each(self, evidence: Evidence) -> list[Influence]:
        return [self.cost.influence(evidence, rule) for rule in self.cost.rules(evidence)]

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        """The rule that looks cheapest may not be, so each limit is the least against any."""
        effect = design_effect or self.design_effect(evidence, settings.level)
        low, high = zip(
            *(
                evidence.design.limits(saving, self.bounds, settings.level, effect)
                for saving in self._against_each(evidence)
            )
        )
        return min(low), min(high)

    def p_value(self, evidence: Evidence, level: float) -> float:
        """One-sided, that the model is cheaper than every rule. It agrees with the limits."""
        design, effect = evidence.design, self.design_effect(evidence, level)
        tilted = (s.tilted(LOWER, design.variance(s), effect) for s in self._against_each(evidence))
        found = (normal_tail(mean / sqrt(v.total)) if v.total else 1.0 for mean, v in tilted)
        return max(*found, design.least_p)


class ExpectedCounts(list[Counts]):
    """A trivial rule's counts for each of many classes, which can be priced without its cells."""

    # For each fold: the share of the rows given each label, and the classes' sizes.
    folds: Sequence[tuple[Mapping[Label, float], Mapping[Label, float]]] = ()

    def cost(self, costs: CostMatrix) -> float:
        totals = ((shares, costs.of_each_answer(sizes)) for shares, sizes in self.folds)
        return fsum(
            share * each[label] for shares, each in totals for label, share in shares.items()
        )


def _priced(counts: RuleCounts) -> Counts:
    priced = as_counts(counts).priced
    assert priced is not None
    return priced
