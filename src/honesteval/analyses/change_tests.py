"""The figures that two reports on separate rows can be tested on, from their limits alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import product
from math import fsum, isfinite, isnan, sqrt
from operator import attrgetter
from statistics import fmean
from typing import NamedTuple

from .._assessment.binary import BINARY
from .._assessment.estimates import Estimates
from .._assessment.metric import Metric, as_counts
from .._assessment.task import loss_of
from .._figures import amount, counted, fraction
from .._inputs.labels import Label
from .._stats.distributions import normal_quantile
from .._stats.formulas import bounded
from .._storage import positive_share
from ..costs import Pricing
from ..counts import ConfusionCounts, ConfusionMatrix
from ..errors import UnknownName
from ..intervals import Estimate, Method, estimate
from ..metrics import POSITIVE_SHARE
from ..report import Evaluation
from ..result import jsonable
from ..scores.paired_variance import recovered_limits
from ..scores.prices import CostMatrix, PriceColumn, load_costs
from .averages import Average

SUM_OF_MARGINS = Method(
    "sum of margins", "Zou and Donner's method (2008), which adds the two margins in squares"
)
MEAN_OF_LIMITS = "mean of the classes' limits"
# The mean square of a column's prices is taken to be up to this many times their squared mean.
_WIDEST_SCATTER = 10
# A column's mean price is never quite the same twice, so a move by a smaller factor goes unsaid.
_PRICE_MOVE = 1.1
_CLASS_OF_ERROR = {"fn": "positives", "fp": "negatives"}


class Line(NamedTuple):
    """One figure in both reports, with the counts that it rests on in each."""

    metric: Metric
    then: Estimate
    now: Estimate
    counts: Sequence[ConfusionCounts]
    # The counts as printed, for a figure that the metric does not work out from them.
    printed_counts: Sequence[str] = ()

    @property
    def change(self) -> Estimate:
        then, now, (lowest, highest) = self.then, self.now, self.metric.bounds
        value, limits = now.value - then.value, None
        if isfinite(value) and not isnan(now.low + then.low):
            ends = recovered_limits(
                (now.low, now.value, now.high), (then.low, then.value, then.high)
            )
            limits = bounded(value, ends, (lowest - highest, highest - lowest))
        return estimate(value, limits, now.level, SUM_OF_MARGINS.name)

    @property
    def worsening(self) -> int:
        """The direction in which it gets worse."""
        return 1 if self.metric.lower_is_better else -1

    def is_shown(self, direction: int, one_sided_tests: int) -> bool:
        """Whether it rose (1) or fell (-1), with Bonferroni's correction.

        A stored report has limits at one level only, so the margin is stretched as a normal's is.
        """
        change, rate = self.change, 1 - self.now.level
        stretch = normal_quantile(rate / max(one_sided_tests, 2)) / normal_quantile(rate / 2)
        margin = change.value - change.low if direction > 0 else change.high - change.value
        return direction * change.value > margin * stretch


def share_lines(then: Evaluation, now: Evaluation) -> dict[Label, Line]:
    """The share of each of many classes, or of the positive one of two."""

    def line(metric: Metric, *sides: Estimates) -> Line:
        earlier, later = map(positive_share, sides)
        return Line(metric, earlier, later, [side.evidence.counts for side in sides])

    if not now.per_class and "positives" in now.estimates.task.sizes(now.counts):
        return {now.positive: line(POSITIVE_SHARE, then.estimates, now.estimates)}
    earlier = _by_stored_label(then)
    return {
        label: line(POSITIVE_SHARE.titled(f"share of {label}"), earlier[jsonable(label)], later)
        for label, later in now.per_class.items()
    }


def _by_stored_label(report: Evaluation) -> dict[Hashable, Estimates]:
    """JSON keeps an unusual label as text, and either report may have come from JSON."""
    return {jsonable(label): estimates for label, estimates in report.per_class.items()}


def mean_line(then: Evaluation, now: Evaluation, labels: Sequence[Label], metric: Metric) -> Line:
    """The mean of some classes' recall or specificity, which their shares cannot move."""
    wanted, means, printed = set(map(jsonable, labels)), [], []
    for report in (then, now):
        classes = {c: of_class for c, of_class in report.per_class.items() if jsonable(c) in wanted}
        means.append(_mean_over_classes(report, list(classes), metric.name))
        tables = (of_class.evidence.counts.rows for of_class in classes.values())
        hits, rows = map(sum, zip(*filter(None, map(metric.plain_fraction, tables))))
        printed.append(f"{fraction(hits, rows)} in all")
    return Line(metric, means[0], means[1], (then.counts, now.counts), printed)


def _mean_over_classes(report: Evaluation, labels: Sequence[Label], name: str) -> Estimate:
    """Without the rows, the classes' limits are averaged, which holds however they correlate."""
    if name == "recall":
        with suppress(UnknownName):
            return report[Average("recall", "macro", over=labels)]
    classes = report.per_class
    figures = [classes[label].measure(BINARY[name]) for label in labels]
    value, low, high = (fmean(map(attrgetter(end), figures)) for end in ("value", "low", "high"))
    return estimate(value, (low, high), report.level, MEAN_OF_LIMITS)


def cost_line(then: Evaluation, now: Evaluation) -> Line:
    title = "cost at the earlier shares" + " and prices" * bool(price_moves(then, now))
    costs = then["cost"], _cost_at_shares(now.estimates, then.estimates)
    tables = then.counts, now.counts
    printed = [
        f"{fraction(cost.value * counts.total, counts.total)} from "
        + counted(loss_of(counts.rows), "error")
        for cost, counts in zip(costs, tables)
    ]
    return Line(now.estimates.metric("cost").titled(title), *costs, tables, printed)


def price_moves(then: Evaluation, now: Evaluation) -> list[str]:
    """A clause on each price that is not what it was."""
    if not (then.costs and now.costs):
        return []
    if not then.costs.is_by_row:
        are_same = then.costs.stored() == now.costs.stored()
        return [] if are_same else [f"now {now.costs}, where before {then.costs}"]
    means = _mean_prices(then.estimates), _mean_prices(now.estimates)
    return [
        f"{error} now costs {amount(after)} on average, against {amount(before)} before"
        for error, before, after in zip(("a miss", "a false alarm"), *means)
        if max(before, after) > _PRICE_MOVE * min(before, after) > 0
    ]


def are_columns(costs: Pricing | None) -> list[bool]:
    """Whether the price of a miss is a column, and whether that of a false alarm is."""
    return [isinstance(getattr(costs, error, None), PriceColumn) for error in ("fn", "fp")]


class _ClassCost(NamedTuple):
    weight: float
    cost: float
    # The summed squares of its errors' costs, with one pseudo-error.
    squares: float
    # Bounds on the factor by which a column's uneven prices raise those squares.
    scatters: Sequence[float] = (1,)


def _cost_at_shares(now: Estimates, then: Estimates) -> Estimate:
    """The cost per row at the prices of `then`, with each true class reweighted to its share there.

    A class with no rows now keeps its earlier cost. The margins are the plain cost's, times the
    growth of the standard error.
    """
    counts, earlier, plain = now.evidence.counts, then.evidence.counts, now["cost"]
    paid, repriced, wanted = _by_class(now, now), _by_class(now, then), _by_class(then, then)
    held = [label for label, of_class in paid.items() if of_class.weight]
    factors = [wanted[c].weight / earlier.total * counts.total / paid[c].weight for c in held]
    value = fsum(factor * repriced[c].cost for factor, c in zip(factors, held)) / counts.total
    value += fsum(wanted[c].cost for c in wanted.keys() - held) / earlier.total
    growth = max(
        sqrt(
            fsum(f * f * repriced[c].squares * s for f, c, s in zip(factors, held, scatters))
            / (fsum(paid[c].squares * s for c, s in zip(held, scatters)) or 1)
        )
        for scatters in product(*(paid[c].scatters for c in held))
    )
    low, high = (max(value + (end - plain.value) * growth, 0.0) for end in (plain.low, plain.high))
    return replace(plain, value=value, low=low, high=high, numerator=value * counts.total)


def _mean_prices(estimates: Estimates) -> list[float]:
    """Of a miss among the positives, and of a false alarm among the negatives."""
    counts, costs = as_counts(estimates.evidence.counts), estimates.settings.costs
    return [
        getattr(counts.priced, size) / (getattr(counts, size) or 1)
        if is_column
        else getattr(costs, error)
        for (error, size), is_column in zip(_CLASS_OF_ERROR.items(), are_columns(costs))
    ]


def _by_class(rows: Estimates, prices: Estimates) -> dict[Hashable, _ClassCost]:
    """The errors of one report at the prices of another. A column is scaled to that one's mean."""
    counts, costs = rows.evidence.counts, prices.settings.costs
    if isinstance(counts, ConfusionMatrix) and costs:
        return _by_true_label(counts, costs)
    counts, by_class = as_counts(counts), dict[Hashable, _ClassCost]()
    for (error, size), is_column, paid, price in zip(
        _CLASS_OF_ERROR.items(), are_columns(costs), _mean_prices(rows), _mean_prices(prices)
    ):
        weight, errors, scatters = getattr(counts, size), getattr(counts, error), [1]
        if is_column:
            errors, scatters = getattr(counts.priced, error) / (paid or 1), [1, _WIDEST_SCATTER]
        pseudo = (getattr(counts.squares, size) / (weight or 1)) ** 2
        squares = price**2 * (getattr(counts.squares, error) + pseudo)
        by_class[size] = _ClassCost(weight, price * errors, squares, scatters)
    return by_class


def _by_true_label(matrix: ConfusionMatrix, given: Pricing) -> dict[Hashable, _ClassCost]:
    """Labels go by their form in JSON, from which either report may have come."""
    costs, by_pair = load_costs(given.stored()), matrix.squares.cells
    assert isinstance(costs, CostMatrix)
    spent, squared = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
    dearest = defaultdict[Hashable, float](lambda: costs.other or 0)
    for (true, _), price in costs.prices.items():
        dearest[true] = max(dearest[true], price)
    for pair, weight in matrix.cells.items():
        price = costs.price(*map(jsonable, pair))
        spent[pair[0]] += price * weight
        squared[pair[0]] += price**2 * by_pair[pair]
    by_class = {}
    for label in matrix.labels:
        counts, key = matrix.one_vs_rest(label), jsonable(label)
        pseudo = (dearest[key] * counts.squares.positives / (counts.positives or 1)) ** 2
        by_class[key] = _ClassCost(counts.positives, spent[label], squared[label] + pseudo)
    return by_class
