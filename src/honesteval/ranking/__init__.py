"""Scores to a `Ranking`: the counts at every threshold, exact and unbinned."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence, Sized
from dataclasses import dataclass
from itertools import chain
from math import fsum, inf, isnan, nan
from operator import add, mul, sub
from typing import Any, SupportsFloat

from .._core.metric import Costs, divide, read_costs
from .._core.trivial import describe_rows, estimate_table
from .._core.value import Value, settle
from .._inputs.arguments import quote, read_choice, read_level, read_threshold
from .._inputs.classes import find_positive, settle_classes
from .._inputs.columns import Column, as_column, batches, check_aligned, check_lengths, plain
from .._inputs.labels import Coded, Label, read_labels
from .._inputs.scores import read_scores
from .._render import Shown
from .._render.blocks import Block, Chart, Heading
from .._stats.auc import AUC_METHODS, Spread, auc_limits
from .._stats.scores import (
    Scores,
    all_thresholds,
    counts_at,
    from_column,
    from_sizes,
    place,
    select,
)
from .._stats.two_classes import clopper_pearson
from ..counts import Counts
from ..errors import InputError
from ..intervals.estimate import Estimate, bounded
from . import charts
from .curves import Curve, Sweep

__all__ = ["Curve", "Ranking", "Sweep", "rank"]


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Ranking(Shown, Value):
    """Each class's scores in order. Made by `rank`; rankings of shards add up."""

    positive: Label
    _negative: Label
    _positives: Scores
    _negatives: Scores
    # For each distinct positive score, the negatives below it and at most it.
    _below: Sequence[int]
    _at_most: Sequence[int]

    def __init__(
        self, positive: Label, negative: Label, positives: Scores, negatives: Scores
    ) -> None:
        below, at_most = place(positives, negatives)
        settle(
            self,
            positive=positive,
            _negative=negative,
            _positives=positives,
            _negatives=negatives,
            _below=below,
            _at_most=at_most,
        )

    def at(self, threshold: SupportsFloat) -> Counts:
        """The counts when rows with `score >= threshold` are flagged."""
        return counts_at(self._positives, self._negatives, read_threshold(threshold))

    def roc_auc(self) -> float:
        """The chance that a positive outscores a negative, with ties as half."""
        doubled = sum(map(mul, self._positives.sizes(), map(add, self._below, self._at_most)))
        return divide(doubled, 2 * self._positives.rows * self._negatives.rows)

    def average_precision(self) -> float:
        """The mean, over the positives, of the precision at each one's score."""
        positives, rows = self._positives.rows, self._positives.rows + self._negatives.rows
        steps = zip(self._positives.sizes(), self._positives.below, self._below)
        weighted = [n * (positives - lower) / (rows - lower - below) for n, lower, below in steps]
        return divide(fsum(weighted), positives)

    def roc_auc_interval(self, level: float = 0.95, method: str = "beta") -> Estimate:
        """ROC AUC with its interval. `method="delong"` gives the published one."""
        level, method = read_level(level), read_choice(method, "method", AUC_METHODS)
        value, interval = self.roc_auc(), (nan, nan, nan)
        if not isnan(value):
            interval = auc_limits(value, *self._spreads(value), level, method)
        return Estimate(*interval, None, None, level, AUC_METHODS[method])

    def average_precision_interval(self, level: float = 0.95) -> Estimate:
        """Average precision with its interval."""
        level, value, rows = (read_level(level), self.average_precision(), self._positives.rows)
        limits = clopper_pearson(value * rows, rows, level)
        return Estimate(*bounded(value, limits), None, None, level, "Clopper-Pearson")

    def sweep(
        self, thresholds: Iterable[SupportsFloat] | None = None, *, costs: Costs | None = None
    ) -> Sweep:
        """Counts, ratios and cost at the given thresholds, or at every score."""
        classes, costs = (self._positives, self._negatives), read_costs(costs)
        if thresholds is None:
            return Sweep(*classes, all_thresholds(*classes), costs, False)
        given = plain(as_column(thresholds, "thresholds"))
        chosen = tuple(read_threshold(t, "One of thresholds") for t in given)
        return Sweep(*classes, chosen, costs, True)

    def roc_curve(self) -> Curve:
        """Recall (y) against the share of negatives flagged (x), from (0, 0)."""
        classes = self._positives, self._negatives
        return Curve(*classes, array("d", [inf]) + all_thresholds(*classes), True)

    def pr_curve(self) -> Curve:
        """Precision (y) against recall (x): one point for each distinct score."""
        classes = self._positives, self._negatives
        return Curve(*classes, all_thresholds(*classes), False)

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each distinct score, as in `sweep`."""
        return self.sweep().to_records()

    def __add__(self, other: Ranking) -> Ranking:
        if not isinstance(other, Ranking):
            return NotImplemented
        if self.positive != other.positive:
            raise InputError(
                f"These rankings take {quote(self.positive)} and {quote(other.positive)} "
                "as positive. Give rank the same positive= for every shard."
            )
        labels = {self.positive, self._negative, other._negative} - {None}
        return Ranking(
            *find_positive(settle_classes(None, y_true=labels), self.positive),
            self._positives + other._positives,
            self._negatives + other._negatives,
        )

    def __radd__(self, other: int) -> Ranking:
        return self if other == 0 else NotImplemented

    def _key(self) -> tuple[object, ...]:
        return self._positives, self._negatives

    def _flagged_at(self, indexes: Sequence[int]) -> tuple[list[int], list[int]]:
        """tp and fp with the threshold at some of the positives' distinct scores."""
        lower, below = self._positives.below, self._below
        positives, negatives = self._positives.rows, self._negatives.rows
        return [positives - lower[i] for i in indexes], [negatives - below[i] for i in indexes]

    def _spreads(self, auc: float) -> tuple[Spread, Spread]:
        positives, negatives = self._positives.rows, self._negatives.rows
        lower, below, at_most = self._positives.below, self._below, self._at_most

        def squares(sizes: Iterable[int], doubled: Iterable[int], rows: int) -> float:
            return fsum([n * (d / (2 * rows) - auc) ** 2 for n, d in zip(sizes, doubled) if n])

        # Negatives between two neighbouring positive scores share one placement.
        between = map(sub, chain(below, [negatives]), chain([0], at_most))
        outscored = [positives - rows for rows in lower]
        of_negatives = squares(between, map(add, outscored, outscored), positives)
        of_negatives += squares(
            map(sub, at_most, below), map(add, outscored, outscored[1:]), positives
        )
        of_positives = squares(self._positives.sizes(), map(add, below, at_most), negatives)
        return Spread(positives, of_positives), Spread(negatives, of_negatives)

    def _ends(self) -> list[float]:
        """Each class's lowest and highest score."""
        return [s.values[i] for s in (self._positives, self._negatives) if s.rows for i in (0, -1)]

    def _is_probability(self) -> bool:
        return all(0 <= score <= 1 for score in self._ends())

    def _is_hard_labels(self) -> bool:
        return {*self._positives.values[:3], *self._negatives.values[:3]} <= {0, 1}

    def _outline(self) -> list[charts.Step]:
        return charts.outline(self._positives, self._negatives)

    def _blocks(self) -> list[Block]:
        estimates = {
            "roc_auc": self.roc_auc_interval(),
            "average_precision": self.average_precision_interval(),
        }
        nobody = self.at(inf)
        return [Heading(f"Ranking: {describe_rows(nobody)}"), estimate_table(estimates, nobody)]

    def _charts(self) -> list[Chart]:
        steps = self._outline()
        return [charts.roc_chart(steps), charts.pr_chart(steps)] if steps else []


def rank(y_true: Any, scores: Any, *, positive: Label = None) -> Ranking:
    """Sort the scores by class. A higher score means more likely positive.

    >>> r = rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
    >>> r.roc_auc(), r.at(0.5)
    (0.75, Counts(tp=1, fp=1, fn=1, tn=1))
    """
    if not (isinstance(y_true, Sized) and isinstance(scores, Sized)):
        return _rank_stream(y_true, scores, positive)
    check_aligned(y_true=y_true, scores=scores)
    truth, column = read_labels(y_true, "y_true"), read_scores(scores)
    check_lengths(y_true=len(truth), scores=len(column))
    classes = settle_classes(None, y_true=truth.values)
    return rank_rows(truth, column, *find_positive(classes, positive))


def rank_rows(truth: Coded, scores: Column, positive: Label, negative: Label) -> Ranking:
    """The ranking of columns that have been through the door."""
    by_class = (from_column(select(scores, truth.flags(c))) for c in (positive, negative))
    return Ranking(positive, negative, *by_class)


def _rank_stream(y_true: Any, scores: Any, positive: Label) -> Ranking:
    """Memory grows with the distinct scores, not with the rows."""
    sizes: dict[Label, Counter[float]] = {}
    for start, (labels, values) in batches(y_true=y_true, scores=scores):
        truth, column = (read_labels(labels, "y_true", start), read_scores(values, "scores", start))
        pair = find_positive(settle_classes(None, y_true=[*{*sizes, *truth.values}]), positive)
        for label in truth.values:
            sizes.setdefault(label, Counter()).update(plain(select(column, truth.flags(label))))
    return Ranking(*pair, *(from_sizes(sizes.get(label, {})) for label in pair))
