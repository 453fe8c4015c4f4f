"""Scores to a `Ranking`: the counts at every threshold, exact and unbinned."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from math import inf
from typing import Any, SupportsFloat

from .._core.catalogue import AVERAGE_PRECISION, ROC_AUC
from .._core.costs import Costs, read_costs
from .._core.estimates import Estimates
from .._core.evidence import Evidence, Settings
from .._core.layout import describe_rows, estimate_table
from .._core.value import Value
from .._inputs.arguments import quote, read_choice, read_level, read_threshold
from .._inputs.classes import find_positive, settle_classes
from .._inputs.columns import as_column, batches, check_aligned, check_lengths, plain
from .._inputs.labels import Label, read_labels
from .._inputs.scores import read_scores
from .._render import Shown
from .._render.blocks import Block, Chart, Heading
from .._stats.auc import AUC_METHODS
from .._stats.ranks import Ranks, rank_scores
from .._stats.scores import from_sizes, select
from ..counts import Counts, make_counts
from ..errors import InputError
from ..intervals import Estimate
from . import charts
from .curves import Curve, Sweep

__all__ = ["Curve", "Ranking", "Sweep", "rank"]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Ranking(Shown, Value):
    """Each class's scores in order. Made by `rank`; rankings of shards add up."""

    positive: Label
    negative: Label
    ranks: Ranks

    def at(self, threshold: SupportsFloat) -> Counts:
        """The counts when rows with `score >= threshold` are flagged."""
        return make_counts(self.ranks.at(read_threshold(threshold)))

    def roc_auc(self) -> float:
        """The chance that a positive outscores a negative, with ties as half."""
        return self.ranks.roc_auc

    def average_precision(self) -> float:
        """The mean, over the positives, of the precision at each one's score."""
        return self.ranks.average_precision

    def roc_auc_interval(self, level: float = 0.95, method: str = "beta") -> Estimate:
        """ROC AUC with its interval. `method="delong"` gives the published one."""
        return estimates_of(self, level, method)[ROC_AUC.name]

    def average_precision_interval(self, level: float = 0.95) -> Estimate:
        """Average precision with its interval."""
        return estimates_of(self, level)[AVERAGE_PRECISION.name]

    def sweep(
        self, thresholds: Iterable[SupportsFloat] | None = None, *, costs: Costs | None = None
    ) -> Sweep:
        """Counts, ratios and cost at the given thresholds, or at every score."""
        costs = read_costs(costs)
        if thresholds is None:
            return Sweep(ranks=self.ranks, thresholds=self.ranks.thresholds(), costs=costs)
        given = plain(as_column(thresholds, "thresholds"))
        chosen = tuple(read_threshold(t, "One of thresholds") for t in given)
        return Sweep(ranks=self.ranks, thresholds=chosen, costs=costs, is_chosen=True)

    def roc_curve(self) -> Curve:
        """Recall (y) against the share of negatives flagged (x), from (0, 0)."""
        thresholds = array("d", [inf]) + self.ranks.thresholds()
        return Curve(ranks=self.ranks, thresholds=thresholds, is_roc=True)

    def pr_curve(self) -> Curve:
        """Precision (y) against recall (x): one point for each distinct score."""
        return Curve(ranks=self.ranks, thresholds=self.ranks.thresholds(), is_roc=False)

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
        labels = {self.positive, self.negative, other.negative} - {None}
        positive, negative = find_positive(settle_classes(None, y_true=labels), self.positive)
        return Ranking(positive=positive, negative=negative, ranks=self.ranks + other.ranks)

    def __radd__(self, other: int) -> Ranking:
        return self if other == 0 else NotImplemented

    def _key(self) -> tuple[object, ...]:
        return (self.ranks,)

    def _blocks(self) -> list[Block]:
        estimates, sizes = estimates_of(self), self.at(inf)
        measured = [(metric, estimates[metric.name]) for metric in (ROC_AUC, AVERAGE_PRECISION)]
        return [Heading(f"Ranking: {describe_rows(sizes)}"), estimate_table(measured, sizes)]

    def _charts(self) -> list[Chart]:
        steps = charts.outline(self.ranks)
        return [charts.roc_chart(steps), charts.pr_chart(steps)] if steps else []


def estimates_of(ranking: Ranking, level: float = 0.95, method: str = "beta") -> Estimates:
    settings = Settings(level=read_level(level), method=read_choice(method, "method", AUC_METHODS))
    evidence = Evidence(outcome=ranking.at(inf), positive=ranking.positive, ranks=[ranking.ranks])
    return Estimates(evidence, settings)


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
    positive, negative = find_positive(settle_classes(None, y_true=truth.values), positive)
    ranks = rank_scores(truth.flags(positive), column)
    return Ranking(positive=positive, negative=negative, ranks=ranks)


def _rank_stream(y_true: Any, scores: Any, positive: Label) -> Ranking:
    """Memory grows with the distinct scores, not with the rows."""
    sizes: dict[Label, Counter[float]] = {}
    for start, (labels, values) in batches(y_true=y_true, scores=scores):
        truth, column = (read_labels(labels, "y_true", start), read_scores(values, "scores", start))
        pair = find_positive(settle_classes(None, y_true=[*{*sizes, *truth.values}]), positive)
        for label in truth.values:
            sizes.setdefault(label, Counter()).update(plain(select(column, truth.flags(label))))
    ranks = Ranks(*(from_sizes(sizes.get(label, {})) for label in pair))
    return Ranking(positive=pair[0], negative=pair[1], ranks=ranks)
