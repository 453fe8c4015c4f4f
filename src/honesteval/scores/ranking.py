"""Scores to a `Ranking`: the counts at every threshold, exact and unbinned."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sized
from dataclasses import dataclass
from functools import partial
from math import inf
from typing import Any, Literal, SupportsFloat

from .._assessment.estimates import Estimates
from .._assessment.evidence import AUC_METHODS, Evidence, Settings, check_method
from .._assessment.rows import labels_held
from .._assessment.tables import describe_rows, estimate_table
from .._inputs.arguments import quote, read_choice, read_level, read_threshold
from .._inputs.batches import read_batches
from .._inputs.classes import find_positive, settle_classes
from .._inputs.columns import as_column
from .._inputs.containers import plain
from .._inputs.labels import Label
from .._stats.vectors import flagged_rows, flipped
from .._text import Block, Chart, Heading
from .._values import DeferredSum, settle
from ..costs import Costs, read_costs
from ..counts import Counts
from ..errors import InputError
from ..intervals import Estimate
from ..result import Result
from .calibration import Calibration, calibrate
from .columns import read_scores, width_of_floats
from .curves import Curve, DecisionCurve, Sweep, decision_curve_of, outline, pr_chart, roc_chart
from .gains import SHARES, Gains, gains_of
from .prices import CostMatrix
from .ranks import Ranks, counts_at, distinct_scores, merge_ranks, rank_scores
from .score_metrics import AVERAGE_PRECISION, ROC_AUC


@dataclass(frozen=True, eq=False, repr=False, init=False)
class Ranking(Result):
    """Each class's scores in order. Made by `rank`; rankings of shards add up with `+`.

    Attributes:
        positive: The positive label.
        negative: The other label, or None if no row has it.
    """

    positive: Label
    negative: Label
    _pile: DeferredSum[Ranks]

    def __init__(
        self, *, positive: Label, negative: Label, ranks: Ranks | DeferredSum[Ranks]
    ) -> None:
        pile = ranks if isinstance(ranks, DeferredSum) else _as_pile(ranks)
        settle(self, positive=positive, negative=negative, _pile=pile)

    @property
    def ranks(self) -> Ranks:
        return self._pile.whole()

    def at(self, threshold: SupportsFloat) -> Counts:
        """The counts when rows with `score >= threshold` are flagged.

        Args:
            threshold: A number or a `Threshold`. With inf, no row is flagged.

        Returns:
            The `Counts`.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> ranking.at(0.4)
        Counts(tp=2, fp=1, fn=0, tn=1)
        """
        return counts_at(self.ranks, read_threshold(threshold))

    def roc_auc(self) -> float:
        """The chance that a positive outscores a negative, with ties as half.

        Returns:
            ROC AUC, or nan without both classes.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> ranking.roc_auc()
        0.75
        """
        return self.ranks.roc_auc

    def average_precision(self) -> float:
        """The mean, over the positives, of the precision at each one's score.

        Returns:
            Average precision, or nan without a positive.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> round(ranking.average_precision(), 3)
        0.833
        """
        return AVERAGE_PRECISION.of_ranks(self.ranks)

    def roc_auc_interval(
        self, level: float = 0.95, method: Literal["beta", "delong"] = "beta"
    ) -> Estimate:
        """ROC AUC with its interval.

        Args:
            level: The confidence level of the intervals.
            method: "beta" keeps its coverage on few rows. "delong" is the published interval.

        Returns:
            An `Estimate`.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> ranking.roc_auc_interval().value
        0.75
        """
        return estimates_of(self, level, method)[ROC_AUC.name]

    def average_precision_interval(self, level: float = 0.95) -> Estimate:
        """Average precision with its interval.

        Args:
            level: The confidence level of the intervals.

        Returns:
            An `Estimate`.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> round(ranking.average_precision_interval(), 3)
        0.833
        """
        return estimates_of(self, level)[AVERAGE_PRECISION.name]

    def sweep(
        self,
        thresholds: Iterable[SupportsFloat] | None = None,
        *,
        costs: Costs | CostMatrix | None = None,
    ) -> Sweep:
        """Counts, ratios and cost at the given thresholds, or at every score.

        Args:
            thresholds: Where to cut the scores. By default, at every distinct score.
            costs: The prices of errors. A price for each row needs `Report.sweep`.

        Returns:
            A `Sweep`.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> [row.counts.tp for row in ranking.sweep([0.7, 0.3])]
        [1, 2]
        """
        checked = read_costs(costs, (self.negative, self.positive))
        if thresholds is None:
            return Sweep(ranks=self.ranks, thresholds=self.ranks.thresholds(), costs=checked)
        given = plain(as_column(thresholds, "thresholds"))
        chosen = tuple(read_threshold(t, "One of thresholds") for t in given)
        return Sweep(ranks=self.ranks, thresholds=chosen, costs=checked, is_chosen=True)

    def roc_curve(self) -> Curve:
        """Recall (y) against the share of negatives flagged (x), from (0, 0).

        Returns:
            A `Curve`, with a point for each distinct score.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> [point.y for point in ranking.roc_curve()]
        [0.0, 0.5, 0.5, 1.0, 1.0]
        """
        thresholds = array("d", [inf]) + self.ranks.thresholds()
        return Curve(ranks=self.ranks, thresholds=thresholds, is_roc=True)

    def pr_curve(self) -> Curve:
        """Precision (y) against recall (x): one point for each distinct score.

        Returns:
            A `Curve`, from the highest score.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> [point.x for point in ranking.pr_curve()]
        [0.5, 0.5, 1.0, 1.0]
        """
        return Curve(ranks=self.ranks, thresholds=self.ranks.thresholds(), is_roc=False)

    def calibration(self, level: float = 0.95) -> Calibration:
        """Can the scores be read as probabilities?

        Args:
            level: The confidence level of the intervals.

        Returns:
            A `Calibration`. The scores must lie from 0 to 1.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> round(ranking.calibration()["brier"], 4)
        0.1925
        """
        return calibrate(estimates_of(self).evidence, read_level(level))

    def gains(self, shares: Iterable[float] = SHARES, level: float = 0.95) -> Gains:
        """What reviewing each share of the rows, from the highest score, would find.

        Args:
            shares: The budgets, as shares of the rows.
            level: The confidence level of the intervals.

        Returns:
            `Gains`, with a `Gain` for each budget.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> ranking.gains([0.25])[0].recall.value
        0.5
        """
        return gains_of(estimates_of(self).evidence, shares, read_level(level))

    def decision_curve(
        self, thresholds: Iterable[float] | None = None, level: float = 0.95
    ) -> DecisionCurve:
        """Net benefit at each ratio of costs, beside flagging everybody and nobody.

        Args:
            thresholds: Probabilities from 0 up to 1. By default, 0.01 to 0.99 in steps of 0.01.
            level: The confidence level of the intervals.

        Returns:
            A `DecisionCurve`.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> ranking.decision_curve([0.2])[0].y
        0.4375
        """
        return decision_curve_of(estimates_of(self).evidence, thresholds, read_level(level))

    def to_records(self) -> list[dict[str, Any]]:
        """The whole sweep, for a data frame or a CSV file.

        Returns:
            One flat dict for each distinct score, with its counts and metrics.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> ranking.to_records()[0]["threshold"]
        0.8
        """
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
        return Ranking(positive=positive, negative=negative, ranks=self._pile + other._pile)

    def __radd__(self, other: int) -> Ranking:
        return self if other == 0 else NotImplemented

    def _key(self) -> tuple[object, ...]:
        return (self.ranks,)

    def _blocks(self) -> list[Block]:
        estimates, sizes = estimates_of(self), self.at(inf)
        measured = [(metric, estimates[metric.name]) for metric in (ROC_AUC, AVERAGE_PRECISION)]
        return [Heading(f"Ranking: {describe_rows(sizes)}"), estimate_table(measured, sizes)]

    def _charts(self) -> list[Chart]:
        steps = outline(self.ranks)
        return [roc_chart(steps), pr_chart(steps)] if steps else []


def _as_pile(ranks: Ranks) -> DeferredSum[Ranks]:
    return DeferredSum(ranks, merge_ranks, distinct_scores)


def estimates_of(ranking: Ranking, level: float = 0.95, method: str = "beta") -> Estimates:
    settings = Settings(level=read_level(level), method=read_choice(method, "method", AUC_METHODS))
    evidence = Evidence(counts=ranking.at(inf), positive=ranking.positive, ranks=[ranking.ranks])
    check_method(settings, evidence)
    return Estimates(evidence, settings)


def rank(y_true: Any, scores: Any, *, positive: Label = None, weights: Any = None) -> Ranking:
    """Sort the scores of two classes, for curves and for the counts at any threshold.

    Args:
        y_true: Each row's true label: a list, array, series or any other iterable. A generator is
            read in batches.
        scores: Each row's score, in the same order. Higher means more likely positive; they need
            not be probabilities.
        positive: The positive label. It is inferred for 0/1, -1/1 and False/True.
        weights: How much each row counts, from 0 up. A weight of 0 leaves its row out.

    Returns:
        A `Ranking`, which is exact: the scores are not binned. Those of several shards add up with
        `+`.

    >>> r = rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
    >>> r.roc_auc(), r.at(0.5)
    (0.75, Counts(tp=1, fp=1, fn=1, tn=1))
    """
    return read_ranking(y_true, scores, positive, weights)


def read_ranking(
    y_true: Any, scores: Any, positive: Label, weights: Any, weightless: list[Ranks] | None = None
) -> Ranking:
    """The rows of no weight are left out. If `weightless` is given, their ranks go there."""
    # Streams are read in batches, so that memory grows only with the distinct scores.
    whole = all(isinstance(c, Sized) for c in (y_true, scores, () if weights is None else weights))
    readers = {"scores": partial(read_scores, seen=None if whole else {})}
    given = {"y_true": y_true, "scores": scores}
    labels: set[Label] = set()
    total = None
    for batch in read_batches(given, readers, whole=whole, weights=weights):
        truth, column, row_weights = batch["y_true"], batch["scores"], batch["weights"]
        labels.update(labels_held(truth, row_weights))
        label, other = find_positive(settle_classes(None, y_true=labels), positive)
        flags, width = truth.flags(label), width_of_floats(column)
        if row_weights and not all(row_weights):
            kept = bytes(map(bool, row_weights))
            if weightless is not None:
                truth, left = (flagged_rows(c, flipped(kept)) for c in (flags, column))
                weightless.append(rank_scores(bytes(truth), left, [1.0] * len(left)))
            flags, column, row_weights = (
                flagged_rows(c, kept) for c in (flags, column, row_weights)
            )
        pile = _as_pile(rank_scores(bytes(flags), column, row_weights, width))
        total = pile if total is None else total + pile
    assert total is not None
    return Ranking(positive=label, negative=other, ranks=total)
