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

from .._inputs.labels import Label
from .._metrics.averages import Average
from .._metrics.count_ratios import Share
from .._metrics.metric import Metric
from .._numerics.distributions import normal_quantile
from .._numerics.formulas import Pair, bounded
from .._numerics.matched_limits import recovered_limits
from .._render.shown import jsonable
from .._tasks.binary import BINARY
from ..costs import CostMatrix, PriceColumn, Pricing
from ..counts import ConfusionMatrix, Counts
from ..counts.confusion import ConfusionCounts
from ..errors import UnknownName
from ..intervals import Estimate, Method, estimate
from .estimates import Estimates

SUM_OF_MARGINS = Method(
    "sum of margins", "Zou and Donner's method (2008), which adds the two margins in squares"
)
MEAN_OF_LIMITS = "mean of the classes' limits"
# The mean square of a column's prices is taken to be up to this many times their squared mean.
_WIDEST_SCATTER = 10


def _positive_share(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp + fn, tp + fp + fn + tn


POSITIVE_SHARE = Share("positive_share", "positive share", _positive_share)


def positive_share(estimates: Estimates) -> Estimate:
    """A prevalence that was given is taken as known."""
    if share := estimates.evidence.prevalence:
        return estimate(share, (share, share), estimates.settings.level, "given")
    return estimates.measure(POSITIVE_SHARE)


def class_shares(estimates: Estimates) -> list[Estimate]:
    """Of each of many classes, or of the positive one of two."""
    return list(map(positive_share, with_shares(estimates)))


def with_shares(estimates: Estimates) -> list[Estimates]:
    has_positives = "positives" in estimates.task.sizes(estimates.evidence.counts)
    return list(estimates.of_classes().values()) or [estimates] * has_positives


def groups_of(estimates: Estimates) -> float | None:
    """How many groups the rows came in, if they are grouped and that is known."""
    evidence = estimates.evidence
    return evidence.design.groups if evidence.is_grouped else estimates.stored_groups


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


def needs_test_of_false_alarms(estimates: Estimates) -> bool:
    """With one label a row, a false alarm is also a miss, which balanced accuracy sees."""
    return "balanced_accuracy" not in estimates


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
    # The summed squares of its errors' costs, with one pseudo-error. A column gives only bounds.
    squares: Sequence[float]


def cost_at_shares(now: Estimates, then: ConfusionCounts) -> Estimate:
    """The cost per row with each true class reweighted to its share in `then`.

    A class with no rows now keeps its earlier cost. The margins are the plain cost's, times the
    growth of the standard error.
    """
    costs, plain = now.settings.costs, now["cost"]
    assert costs is not None
    own, wanted = _by_class(now.evidence.counts, costs), _by_class(then, costs)
    total, held = now.evidence.counts.total, {c: x for c, x in own.items() if x.weight}
    factors = [wanted[c].weight / then.total * total / x.weight for c, x in held.items()]
    value = fsum(f * x.cost for f, x in zip(factors, held.values())) / total
    value += fsum(x.cost for c, x in wanted.items() if c not in held) / then.total
    growth = max(
        sqrt(fsum(f * f * s for f, s in zip(factors, squares)) / (fsum(squares) or 1))
        for squares in product(*(x.squares for x in held.values()))
    )
    low, high = (max(value + (end - plain.value) * growth, 0.0) for end in (plain.low, plain.high))
    return replace(plain, value=value, low=low, high=high, numerator=value * total)


def _by_class(counts: ConfusionCounts, costs: Pricing) -> dict[Hashable, _ClassCost]:
    if isinstance(costs, CostMatrix):
        assert isinstance(counts, ConfusionMatrix)
        return _by_true_label(counts, costs)
    assert isinstance(counts, Counts)
    found: dict[Hashable, _ClassCost] = {}
    for error, size in (("fn", "positives"), ("fp", "negatives")):
        price, weight, scatters = getattr(costs, error), getattr(counts, size), [1]
        if isinstance(price, PriceColumn):
            cost, scatters = getattr(counts.priced, error), [1, _WIDEST_SCATTER]
            price = getattr(counts.priced, size) / (weight or 1)
        else:
            cost = price * getattr(counts, error)
        pseudo = (getattr(counts.squares, size) / (weight or 1)) ** 2
        squares = price**2 * (getattr(counts.squares, error) + pseudo)
        found[size] = _ClassCost(weight, cost, [squares * scatter for scatter in scatters])
    return found


def _by_true_label(matrix: ConfusionMatrix, costs: CostMatrix) -> dict[Hashable, _ClassCost]:
    spent, squared = defaultdict[Hashable, float](float), defaultdict[Hashable, float](float)
    dearest, by_pair = defaultdict[Hashable, float](lambda: costs.other or 0), matrix.squares.cells
    for (true, _), price in costs.prices.items():
        dearest[true] = max(dearest[true], price)
    for pair, weight in matrix.cells.items():
        spent[pair[0]] += costs.price(*pair) * weight
        squared[pair[0]] += costs.price(*pair) ** 2 * by_pair[pair]
    found = {}
    for label in matrix.labels:
        own = matrix.one_vs_rest(label)
        pseudo = (dearest[label] * own.squares.positives / (own.positives or 1)) ** 2
        found[jsonable(label)] = _ClassCost(own.positives, spent[label], [squared[label] + pseudo])
    return found
