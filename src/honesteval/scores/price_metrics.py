"""Cost and saving as means of what each row costs, for a column of prices or a matrix.

With a price for each row, their limits allow for the dear errors that a sample may have missed.
"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cache, cached_property, partial
from itertools import accumulate, chain, count, repeat, starmap
from math import fsum, inf, log, sqrt
from operator import add, attrgetter, mul, sub
from random import Random
from typing import NamedTuple

from .. import _figures as figures
from .._assessment.class_metrics import as_matrix
from .._assessment.evidence import Evidence, Settings
from .._assessment.metric import (
    POSITIVE,
    CountMetric,
    RuleCounts,
    Side,
    as_counts,
    classes_of,
    disputed_rows,
)
from .._assessment.multiclass import ExpectedCounts
from .._figures import counted
from .._stats.design import PseudoTerms
from .._stats.distributions import logistic, normal_tail
from .._stats.formulas import Pair
from .._stats.influence import LOWER, Cells, Influence, Pull, Variance, variance_of
from .._stats.vectors import Vector, combined, dot, flagged_rows, flipped, has_dtype, sum_of_squares
from .._values import kept
from ..counts import ConfusionCounts, ConfusionMatrix, Counts, rows_right, weighted_table
from ..intervals import Method
from .forecasts import clipped_log_odds, fit_logistic
from .paired_variance import Leaning
from .prices import CostMatrix
from .scored_rows import by_price, prices_reveal_class, row_prices, unpaid_prices
from .vectors import cells_of_mean, deviations, largest, linear, masked, total

# The strata, and the error that each can suffer.
MISS, ALARM = 0, 1
# Of each class, the fewest rows that a fit needs, and the most that it reads.
_FEWEST_ROWS, _MOST_ROWS = 10, 1000
# Rows of each class that are spread over all the others, so that no line parts the classes.
_FLATTENING = 0.01

# By error and then by stratum, flags for some rows.
Exposures = list[list[bytes]]


class Danger(NamedTuple):
    """The errors that a sample may lack. Amounts are prices times weights."""

    # The amount of the pseudo-error.
    amount: float = 0
    # By how much the errors' expected sum of squares exceeds the one that was seen.
    excess: float = 0


class _Sampled(NamedTuple):
    """Some rows of one stratum, each with the weight of all that it stands for."""

    rows: Sequence[int]
    weights: Sequence[float]


class Stakes:
    """One model's rows by stratum, each with the prices of both errors."""

    def __init__(self, evidence: Evidence) -> None:
        self._design, self._parts = evidence.design, evidence.parts
        counts = as_counts(evidence.counts)
        self._paid, self._reveal_class = row_prices(evidence), prices_reveal_class(evidence)
        self._unpaid, self._right = unpaid_prices(evidence), evidence.right_rows
        # By trivial rule. The verdict and the intervals both need them.
        self.dangers: dict[object, tuple[Danger, Danger]] = {}
        self.variances: dict[object, Variance] = {}
        self._is_weighted, pseudo = counts.is_weighted, weighted_table(counts).pseudo
        self._error_weights = pseudo.fn, pseudo.fp
        self.has_chances = (
            bool(evidence.ranks)
            and all(ranks.is_probability() for ranks in evidence.ranks)
            and min(map(len, self._paid)) >= _FEWEST_ROWS * evidence.repeats
            and not self._reveal_class
        )

    @cached_property
    def _prices(self) -> list[list[Vector]]:
        """By error, and then by stratum."""
        return [[self._paid[MISS], self._unpaid[MISS]], [self._unpaid[ALARM], self._paid[ALARM]]]

    @cached_property
    def _weights(self) -> list[Vector] | None:
        return self._design.by_stratum(self._design.fold_weights()) if self._is_weighted else None

    @cached_property
    def dearest(self) -> list[float]:
        """Each error at the largest price in its class, or at all rows' mean price by price.

        The second is the larger where a class is too small to have shown a dear row.
        """
        amounts = []
        for paid, strata, weight in zip(self._paid, self._prices, self._error_weights):
            typical = sum(map(sum_of_squares, strata)) / (sum(map(total, strata)) or 1)
            amounts.append(max(largest(paid), typical) * weight)
        return amounts

    @cached_property
    def average(self) -> list[float]:
        """Each error at the mean price in its class."""
        strata = zip(self._paid, self._error_weights)
        return [total(paid) / (len(paid) or 1) * weight for paid, weight in strata]

    @cached_property
    def typical(self) -> list[float]:
        """For one model's cost: each error's mean amount by amount, as expected or as seen."""
        if not self.has_chances:
            return self.dearest
        means = []
        for error, exposed in enumerate(exposed_rows(self._right)):
            (amounts, squares), seen = self.expected(error, exposed), self.seen(error, exposed)
            means.append(max(squares / (amounts or 1), sum_of_squares(seen) / (total(seen) or 1)))
        # Where an error cannot happen on these rows, it still might on others.
        return list(map(max, means, self.average))

    def at_worst(self, error: int, exposed: Sequence[bytes]) -> float:
        """Without chances: the dearest exposed row, if its class has shown such a price."""
        if self._reveal_class:  # the other class's prices say nothing
            return self.dearest[error]
        price = max(map(largest, map(masked, self._prices[error], exposed)))
        return min(price * self._error_weights[error], self.dearest[error])

    def seen(self, error: int, exposed: Sequence[bytes]) -> Vector:
        """The amounts of the errors that happened on the exposed rows."""
        prices = flagged_rows(self._paid[error], exposed[error])
        if self._weights is None:
            return prices
        return combined(mul, prices, flagged_rows(self._weights[error], exposed[error]))

    def expected(self, error: int, exposed: Sequence[bytes]) -> tuple[float, float]:
        """The sum of the errors' amounts on the exposed rows, and of their squares."""
        amount = squares = 0.0
        for sampled, flags, terms in zip(self._sample, exposed, self._terms[error]):
            chosen = bytes(map(flags.__getitem__, sampled.rows))
            amounts, prices = (flagged_rows(column, chosen) for column in terms)
            amount, squares = amount + sum(amounts), squares + dot(amounts, prices)
        return amount, squares * self._error_weights[error]

    @cached_property
    def _sample(self) -> list[_Sampled]:
        """It goes by the prices alone, and favours the dear rows, which decide a variance."""
        strata = zip(*self._prices, self._weights or (None, None))
        return [_sample_by_price(*stratum) for stratum in strata]

    def _sampled(self, strata: Sequence[Vector]) -> list[list[float]]:
        return [[float(column[row]) for row in s.rows] for column, s in zip(strata, self._sample)]

    @cached_property
    def _terms(self) -> list[list[tuple[list[float], list[float]]]]:
        """By error and stratum: each sampled row's expected amount, and its price."""
        prices = list(map(self._sampled, self._prices))
        scores = self._sampled(self._design.by_stratum([part.scores for part in self._parts]))
        positives, negatives = (sampled.weights for sampled in self._sample)
        weights, split = [*positives, *negatives], len(positives)
        flattening = [_FLATTENING * weight / sum(weights) for weight in self._error_weights]
        log_odds = _fitted_log_odds(
            add(*scores), [add(*strata) for strata in prices], weights, split, flattening
        )
        terms = []
        for sign, strata in zip((1, -1), prices):
            rows = zip(weights, log_odds, add(*strata))
            amounts = [weight * logistic(sign * odds) * price for weight, odds, price in rows]
            terms.append(list(zip((amounts[:split], amounts[split:]), strata)))
        return terms


@kept
def stakes_of(evidence: Evidence) -> Stakes:
    """One fit serves a model's cost, its saving and all its comparisons."""
    return Stakes(evidence)


def exposed_rows(right: Sequence[bytes], rival: Sequence[bytes] = ()) -> Exposures:
    """The rows where a side's answer risks each error, and any rival's does not.

    Where only one side risks a miss, only the other risks a false alarm. So the reverse of the
    list is the rival's.
    """
    strata = zip(right, rival or map(flipped, right))
    (lost_positives, won_positives), (lost_negatives, won_negatives) = starmap(_disputed, strata)
    return [[lost_positives, won_negatives], [won_positives, lost_negatives]]


def _disputed(right: bytes, rival: bytes) -> tuple[bytes, bytes]:
    """Flags the rows that only the rival got right, and those that only this side did."""
    first, second = int.from_bytes(right, "big"), int.from_bytes(rival, "big")
    differing, rows = first ^ second, len(right)
    return (differing & second).to_bytes(rows, "big"), (differing & first).to_bytes(rows, "big")


def _sample_by_price(miss: Vector, alarm: Vector, weights: Vector | None) -> _Sampled:
    """A seeded sample, with chances in proportion to weight times price."""
    rows = len(miss)
    if rows <= _MOST_ROWS:
        return _Sampled(range(rows), [1.0] * rows if weights is None else weights)
    shares = (linear(prices, 1 / (total(prices) or 1), 0.1 / rows) for prices in (miss, alarm))
    sizes = combined(add, *shares)
    sizes = sizes if weights is None else combined(mul, sizes, weights)
    ends = sizes.cumsum() if has_dtype(sizes) else list(accumulate(sizes))
    stride, draw = float(ends[-1]) / _MOST_ROWS, Random(0).random
    # One draw in each stretch, so that no pattern in the rows' order can keep step with them.
    points = ((stretch + draw()) * stride for stretch in range(_MOST_ROWS))
    hits = Counter(min(bisect_right(ends, point), rows - 1) for point in points)
    stands_for = [
        times * stride / float(sizes[row]) * (1 if weights is None else weights[row])
        for row, times in hits.items()
    ]
    return _Sampled(list(hits), stands_for)


def _fitted_log_odds(
    scores: Sequence[float],
    prices: Sequence[Sequence[float]],
    weights: Sequence[float],
    positives: int,
    flattening: Sequence[float],
) -> Sequence[float]:
    """From the score's log odds and their square, each log price, and its product with the odds.

    The square sees a blind spot, and the product a model that is worse on dear rows.
    The positives stand first. `flattening` is the share of each class that is added to each row.
    """
    odds = list(map(clipped_log_odds, scores))
    columns = [odds, list(map(mul, odds, odds))]
    for column in prices:
        if max(column) > min(column):
            least = min(filter(None, column))  # a price of 0 has no logarithm
            logs = [log(max(price, least)) for price in column]
            columns += [logs, list(map(mul, logs, odds))]
    whole = 1 + sum(flattening)
    shares = [((row < positives) + flattening[MISS]) / whole for row in range(len(odds))]
    start = clipped_log_odds(dot(shares, weights) / sum(weights))
    return fit_logistic(columns, shares, weights, [start] * len(odds)).log_odds


def danger(stakes: Stakes, exposures: Exposures) -> Danger:
    """The errors that a side could make and its rival not."""
    # Sides that agree on every row here may yet differ on another.
    amount, excess = min(filter(None, stakes.average), default=0), 0.0
    for error, (exposed, opposite) in enumerate(zip(exposures, reversed(exposures))):
        if not any(1 in flags for flags in exposed):
            continue
        if not stakes.has_chances:
            if stakes.dearest[error] > amount:
                amount = max(amount, stakes.at_worst(error, exposed))
            continue
        made, spared = stakes.seen(error, exposed), stakes.seen(error, opposite)
        mean = (total(made) + total(spared)) / (len(made) + len(spared) or 1)
        amount = max(amount, mean or stakes.average[error])
        excess += max(stakes.expected(error, exposed)[1] - sum_of_squares(made), 0)
    return Danger(amount, excess)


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
        return Side(self.value(evidence), influence, pseudo, evidence.right_rows, evidence=evidence)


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
        return self.total(counts), fsum(table.positives for table in classes_of(counts))

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)

    def amounts(self, evidence: Evidence, rule: Rule | None) -> list[Vector]:
        return self.savings(evidence, rule) if rule else self.row_costs(evidence)

    def cells(self, evidence: Evidence, rule: Rule | None) -> list[Cells]:
        """The influence on the cost, or on the saving over a rule."""
        return cells_of_mean(evidence.design, self.amounts(evidence, rule), sqrt(evidence.repeats))

    def pulls(self, evidence: Evidence, rule: Rule | None) -> tuple[Pull, Pull]:
        """The pseudo-errors of the cost, or of the saving over a rule."""
        error = Pull(max(self.dear_errors(evidence)) / evidence.counts.total)
        return error if rule else Pull(0), error

    def influence(
        self, evidence: Evidence, design_effect: float = 1, rule: Rule | None = None
    ) -> Influence:
        """With a rule, the influence on the saving over it."""
        down, up = (p._replace(move=p.move * design_effect) for p in self.pulls(evidence, rule))
        weight, total = evidence.counts.total, self.total(evidence.counts)
        dear_errors = self.dear_errors(evidence)
        return Influence(
            (rule.total - total if rule else total) / weight,
            lambda: deviations(evidence.design, self.amounts(evidence, rule)),
            [price / weight / evidence.repeats for price in dear_errors],
            (down, up),
            cells=partial(self.cells, evidence, rule),
        )

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return Method(
            "matched Gamma ratio",
            "a Gamma interval for a weighted sum, after Fay and Feuer (1997)",
            "we take the rows' own variance in place of Poisson's, and a dear error in place of "
            f"the largest weight{self.unseen_errors(evidence)}",
        )

    def unseen_errors(self, evidence: Evidence) -> str:
        """The end of a method's sentence, on how the dear error was priced."""
        return ""


class Saving(_PricedMean):
    """The cheapest trivial rule's cost per row, less the model's: a paired difference."""

    goes_by_weights = True

    name, title, bounds = "saving", "saving per row", (-inf, inf)

    def __init__(self, cost: MeanCost) -> None:
        self.cost = cost

    def dear_errors(self, evidence: Evidence) -> list[float]:
        return self.cost.dear_errors(evidence)

    def pseudo_terms(self, first: Side, second: Side) -> PseudoTerms:
        """The rule cancels, and leaves the second side's cost less the first's."""
        return self.cost.pseudo_terms(second, first)

    def paired_method(self, evidence: Evidence) -> Method:
        return self.cost.paired_method(evidence)

    def value(self, evidence: Evidence) -> float:
        counts = evidence.counts
        return (self.cost.rules(evidence)[0].total - self.cost.total(counts)) / counts.total

    def influence(self, evidence: Evidence, design_effect: float = 1) -> Influence:
        return self.cost.influence(evidence, design_effect, self.cost.rules(evidence)[0])

    def method(self, evidence: Evidence, settings: Settings) -> Method:
        return Method(
            "paired Wald",
            "Wald's interval for the paired difference in cost from each trivial rule",
            "each limit is taken after one dear error by the side that it speaks against"
            + self.cost.unseen_errors(evidence),
        )

    def _against_each(self, evidence: Evidence, design_effect: float) -> list[Influence]:
        rules = self.cost.rules(evidence)
        return [self.cost.influence(evidence, design_effect, rule) for rule in rules]

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        """The rule that looks cheapest may not be, so each limit is the least against any."""
        effect = design_effect or self.design_effect(evidence, settings.level)
        savings, limits = self._against_each(evidence, effect), evidence.design.limits
        low, high = zip(*(limits(s, self.bounds, settings.level, effect) for s in savings))
        return min(low), min(high)

    def p_value(self, evidence: Evidence, level: float) -> float:
        """One-sided, that the model is cheaper than every rule. It agrees with the limits."""
        design, effect = evidence.design, self.design_effect(evidence, level)
        savings = self._against_each(evidence, effect)
        tilted = (saving.tilted(LOWER, design.variance(saving), effect) for saving in savings)
        p_values = (normal_tail(mean / sqrt(v.total)) if v.total else 1.0 for mean, v in tilted)
        return max(*p_values, design.least_p)


class ColumnCost(MeanCost):
    """Two classes, with a price for each row."""

    def total(self, counts: RuleCounts) -> float:
        priced = _priced(counts)
        return priced.fn + priced.fp

    def rules(self, evidence: Evidence) -> list[Rule]:
        priced = _priced(evidence.counts)
        rules = [Rule(priced.positives, 0), Rule(priced.negatives, 1)]
        if not prices_reveal_class(evidence):
            rules.append(Rule(self.total(by_price(evidence).counts), None))
        return sorted(rules, key=attrgetter("total"))

    def row_costs(self, evidence: Evidence, rule: Rule | None = None) -> list[Vector]:
        prices = row_prices(evidence)
        if rule is not None and rule.answer is not None:
            return [linear(paid, stratum == rule.answer, 0) for stratum, paid in enumerate(prices)]
        right = (evidence if rule is None else by_price(evidence)).right_rows
        return list(map(masked, prices, map(flipped, right)))

    def dear_errors(self, evidence: Evidence) -> list[float]:
        return stakes_of(evidence).typical

    def pulls(self, evidence: Evidence, rule: Rule | None) -> tuple[Pull, Pull]:
        if rule is None:
            return super().pulls(evidence, rule)
        stakes = stakes_of(evidence)
        if rule not in stakes.dangers:
            exposures = exposed_rows(evidence.right_rows, _right_rows(rule, evidence))
            stakes.dangers[rule] = danger(stakes, exposures), danger(stakes, exposures[::-1])
        of_model, of_rule = stakes.dangers[rule]
        return _pull(of_model, evidence), _pull(of_rule, evidence)

    def cells(self, evidence: Evidence, rule: Rule | None) -> list[Cells]:
        """Two cells stand for the rows that raise the figure and those that lower it."""
        known = stakes_of(evidence).variances
        if rule not in known:
            known[rule] = variance_of(super().cells(evidence, rule))
        return [Cells((1, -1), known[rule])]

    def pseudo_terms(self, first: Side, second: Side) -> PseudoTerms:
        """Each limit allows for the errors that would move the difference toward it."""
        if not (first.evidence and second.evidence):
            return super().pseudo_terms(first, second)
        leanings = _leaning(second, first), _leaning(first, second)
        most = max(leaning.variance for leaning in leanings)
        return PseudoTerms(most, disputed=sum(disputed_rows(first, second)), leanings=leanings)

    def unseen_errors(self, evidence: Evidence) -> str:
        if not stakes_of(evidence).has_chances:
            return ""
        return (
            ", and a logistic regression of the label on the score and the price says how dear "
            "the errors are that the sample may lack"
        )

    def paired_method(self, evidence: Evidence) -> Method:
        return Method(
            "paired delta method",
            "a paired t interval on the rows' influence values (the delta method)",
            "each limit adds the variance of one dear error that speaks for it, on the rows where "
            f"the models disagree{self.unseen_errors(evidence)}",
        )


def _right_rows(rule: Rule, evidence: Evidence) -> Sequence[bytes]:
    if rule.answer is None:
        return by_price(evidence).right_rows
    return [bytes([c != rule.answer]) * len(rows) for c, rows in enumerate(evidence.right_rows)]


def _pull(unseen: Danger, evidence: Evidence) -> Pull:
    """A fraction of a row adds more variance for the same move."""
    if not (square := unseen.amount**2):
        return Pull(0)
    rows = square / (square + unseen.excess / evidence.repeats)
    return Pull(unseen.amount / evidence.counts.total, rows=rows)


def _leaning(side: Side, rival: Side) -> Leaning:
    """For the limit at which a side costs the most, against its rival."""
    assert side.evidence
    stakes, repeats = stakes_of(side.evidence), side.evidence.repeats
    exposures = exposed_rows(side.right, rival.right)
    amount, excess = danger(stakes, exposures)
    variance = (amount**2 + excess / repeats) / (side.evidence.counts.total * repeats) ** 2
    if not stakes.has_chances:
        return Leaning(variance)
    lost, saved = (list(starmap(stakes.seen, enumerate(e))) for e in (exposures, exposures[::-1]))
    if not (squares := sum(map(sum_of_squares, saved))):
        return Leaning(variance)
    share = squares / (squares + sum(map(sum_of_squares, lost)))
    return Leaning(variance, share, sum(map(total, saved)) ** 2 / squares / repeats)


def _priced(counts: RuleCounts) -> Counts:
    priced = as_counts(counts).priced
    assert priced is not None
    return priced


# Dearer constant rules than these are beaten whenever these are.
_NEAREST_RULES = 5


class MatrixCost(MeanCost):
    """Many classes. It reads the cells, so totals have it too."""

    def __init__(self, costs: CostMatrix) -> None:
        self._costs = costs

    def total(self, counts: RuleCounts) -> float:
        if isinstance(counts, ExpectedCounts):
            totals = ((shares, self._costs.of_each_answer(sizes)) for shares, sizes in counts.folds)
            return fsum(s * costs[label] for shares, costs in totals for label, s in shares.items())
        assert isinstance(counts, ConfusionMatrix)
        return fsum(self._costs.price(*pair) * rows for pair, rows in counts.cells.items())

    def rules(self, evidence: Evidence) -> list[Rule]:
        matrix = as_matrix(evidence.counts)
        sizes = {label: matrix.one_vs_rest(label).positives for label in matrix.labels}
        totals = self._costs.of_each_answer(sizes).values()
        return sorted(map(Rule, totals, count()))[:_NEAREST_RULES]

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
