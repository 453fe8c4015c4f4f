"""Differences between figures of separate rows, from each side's value and limits alone."""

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
from .._assessment.metric import Metric
from .._inputs.labels import Label
from .._stats.distributions import normal_quantile
from .._stats.formulas import Pair, bounded
from .._storage import needs_test_of_false_alarms
from ..costs import Costs
from ..counts import ConfusionCounts, ConfusionMatrix, Counts
from ..errors import UnknownName
from ..intervals import Estimate, Method, estimate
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


def independent_difference(now: Estimate, then: Estimate, bounds: Pair) -> Estimate:
    value, limits, width = now.value - then.value, None, bounds[1] - bounds[0]
    if isfinite(value) and not isnan(now.low + then.low):
        found = recovered_limits(
            (now.low, now.value, now.high), (then.low, then.value, then.high), 0
        )
        limits = bounded(value, found, (-width, width))
    return estimate(value, limits, now.level, SUM_OF_MARGINS.name)


def is_shown(change: Estimate, direction: int, one_sided_tests: int) -> bool:
    """Whether it rose (1) or fell (-1), with Bonferroni's correction.

    A stored report has limits at one level only, so the margin is stretched as a normal's is.
    """
    rate = 1 - change.level
    stretch = normal_quantile(rate / max(one_sided_tests, 2)) / normal_quantile(rate / 2)
    margin = change.value - change.low if direction > 0 else change.high - change.value
    return direction * change.value > margin * stretch


def steady_metrics(now: Estimates, *, same_shares: bool, same_classes: bool) -> list[Metric]:
    """The metrics of counts and scores that the class shares cannot have moved."""
    task = now.task
    if not task.classes(now.evidence.counts):
        names = [*task.tested_by_segment, "roc_auc"]
    else:
        is_balanced = not needs_test_of_false_alarms(now)
        # A mean over the classes that have rows is another figure when those classes differ.
        names = ["balanced_accuracy" if is_balanced else "macro_recall"] if same_classes else []
        if same_shares:
            # Each class's ROC AUC is against the rest, whose make-up follows the shares.
            names += ["roc_auc"] if same_classes else []
            names += [] if is_balanced else task.tested_by_segment
    return [now.metric(name) for name in names if name in now]


def mean_over_classes(estimates: Estimates, labels: Sequence[Label], name: str) -> Estimate:
    """The mean of some classes' recall or specificity, which their shares cannot move.

    Where the rows give no better interval, the classes' own limits are averaged. That holds
    however the classes are correlated.
    """
    if name == "recall":
        with suppress(UnknownName):
            return estimates[Average("recall", "macro", over=labels)]
    classes = estimates.of_classes()
    each = [classes[label].measure(BINARY[name]) for label in labels]
    value, low, high = (fmean(map(attrgetter(end), each)) for end in ("value", "low", "high"))
    return estimate(value, (low, high), estimates.settings.level, MEAN_OF_LIMITS)


class _ClassCost(NamedTuple):
    weight: float
    cost: float
    # The summed squares of its errors' costs, with one pseudo-error.
    squares: float
    # Bounds on the factor by which a column's uneven prices raise those squares.
    scatters: Sequence[float] = (1,)


def cost_at_shares(now: Estimates, then: Estimates) -> Estimate:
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


def mean_prices(counts: ConfusionCounts, costs: Costs) -> list[float]:
    """Of a miss among the positives, and of a false alarm among the negatives."""
    assert isinstance(counts, Counts)
    return [
        getattr(counts.priced, size) / (getattr(counts, size) or 1)
        if isinstance(price, PriceColumn)
        else price
        for price, size in ((costs.fn, "positives"), (costs.fp, "negatives"))
    ]


def _by_class(rows: Estimates, prices: Estimates) -> dict[Hashable, _ClassCost]:
    """The errors of one report at the prices of another. A column is scaled to that one's mean."""
    counts, costs, wanted = rows.evidence.counts, rows.settings.costs, prices.settings.costs
    if isinstance(wanted, CostMatrix):
        assert isinstance(counts, ConfusionMatrix)
        return _by_true_label(counts, wanted)
    assert isinstance(counts, Counts) and isinstance(costs, Costs) and isinstance(wanted, Costs)
    found: dict[Hashable, _ClassCost] = {}
    means = mean_prices(counts, costs), mean_prices(prices.evidence.counts, wanted)
    for error, size, mean, price in zip(("fn", "fp"), ("positives", "negatives"), *means):
        weight, errors, scatters = getattr(counts, size), getattr(counts, error), [1]
        if isinstance(getattr(costs, error), PriceColumn):
            errors, scatters = getattr(counts.priced, error) / (mean or 1), [1, _WIDEST_SCATTER]
        pseudo = (getattr(counts.squares, size) / (weight or 1)) ** 2
        squares = price**2 * (getattr(counts.squares, error) + pseudo)
        found[size] = _ClassCost(weight, price * errors, squares, scatters)
    return found


def _by_true_label(matrix: ConfusionMatrix, given: CostMatrix) -> dict[Hashable, _ClassCost]:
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
    found = {}
    for label in matrix.labels:
        counts, key = matrix.one_vs_rest(label), jsonable(label)
        pseudo = (dearest[key] * counts.squares.positives / (counts.positives or 1)) ** 2
        found[key] = _ClassCost(counts.positives, spent[label], squared[label] + pseudo)
    return found
