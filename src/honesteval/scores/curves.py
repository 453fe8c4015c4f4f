"""A ranking's counts along many thresholds: sweeps, curves and their charts."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any, TypeVar, overload

from .. import _figures as figures
from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings
from .._assessment.metric import CountRatio, as_counts
from .._assessment.tables import (
    describe_rows,
    describe_weights,
    flat_counts,
    flat_record,
    scoreboard,
)
from .._assessment.task import loss_of, rules_on, value_of
from .._figures import amount, percent, ratio, span, tally
from .._stats.formulas import Pair, divide
from .._text import MODEL, Block, Chart, Heading, Paragraph, Plot, Series, Table
from .._values import Value
from ..costs import Pricing
from ..counts import CELL_NAMES, ConfusionCounts, Counts, cells_of
from ..findings import Finding, paragraphs
from ..result import Result, defined
from .columns import read_shares
from .ranks import Ranks, counts_at
from .scored_rows import band, check_probabilities, sole_ranks

# A threshold and its counts. Only for charts are a ranking's steps thinned.
Step = tuple[float, Counts]


def outline(ranks: Ranks) -> list[Step]:
    """Enough steps to draw with, from the highest threshold."""
    if not (ranks.positives.total and ranks.negatives.total):
        return []
    return [(t, counts_at(ranks, t)) for t in ranks.some_thresholds(per_class=200)]


def roc_point(counts: Counts) -> Pair:
    return divide(counts.fp, counts.negatives), value_of("recall", counts)


def pr_point(counts: Counts) -> Pair:
    return value_of("recall", counts), value_of("precision", counts)


def roc_chart(steps: Sequence[Step], chosen: Step | None = None) -> Chart:
    curve = Series("model", [(0.0, 0.0), *(roc_point(counts) for _, counts in steps)])
    chance = Series("chance", [(0, 0), (1, 1)], True)
    marked = [Series(_caption(chosen), [roc_point(chosen[1])])] if chosen else []
    return Plot(
        "ROC curve",
        f"Recall against false alarms, {_sizes(steps)}. Chance is the diagonal.",
        "share of negatives flagged",
        "recall",
        [chance, curve, *marked],
        name="roc",
    )


def pr_chart(steps: Sequence[Step], chosen: Step | None = None) -> Chart:
    # Steps, as a straight line between two points would promise too much.
    stairs: list[Pair] = []
    for recall, precision in (pr_point(counts) for _, counts in steps):
        stairs += [(stairs[-1][0] if stairs else 0.0, precision), (recall, precision)]
    share = steps[0][1].positives / steps[0][1].total
    chance = Series("chance", [(0, share), (1, share)], True)
    marked = [Series(_caption(chosen), [pr_point(chosen[1])])] if chosen else []
    return Plot(
        "Precision-recall curve",
        f"Precision against recall, {_sizes(steps)}. Chance is {ratio(share)}.",
        "recall",
        "precision",
        [chance, Series("model", stairs), *marked],
        name="pr",
    )


def threshold_charts(
    steps: Sequence[Step], costs: Pricing | None, chosen: Step | None = None
) -> list[Chart]:
    """Precision and recall, and perhaps cost, against the threshold."""
    drawn = [step for step in steps if abs(step[0]) < 1e300]
    if len(drawn) < 2:
        return []

    def plot(name: str, title: str, label: str, lines: dict[str, list[float]]) -> Chart:
        series = []
        for line, values in lines.items():
            # A value holds from its threshold down to the next score.
            edges = [*(t for t, _ in drawn), drawn[-1][0]]
            stairs = [(t, v) for v, *span in zip(values, edges, edges[1:]) for t in span]
            series.append(Series(line, stairs))
        if chosen and abs(chosen[0]) < inf:
            top = max(map(max, lines.values()))
            series.append(Series(_caption(chosen), [(chosen[0], 0), (chosen[0], top)], True))
        description = f"Measured {_sizes(steps)}."
        return Plot(f"{title} by threshold", description, "threshold", label, series, name=name)

    ratios = {n: [value_of(n, counts) for _, counts in drawn] for n in ("precision", "recall")}
    charts = [plot("threshold", "Precision and recall", "share", ratios)]
    if costs:
        totals = [loss_of(counts, costs) for _, counts in drawn]
        charts.append(plot("cost", "Cost", "total cost", {str(costs): totals}))
    return charts


def _sizes(steps: Sequence[Step]) -> str:
    return f"on {describe_rows(steps[0][1])}"


def _caption(chosen: Step) -> str:
    threshold, counts = chosen
    return f"at {figures.threshold(threshold)}: tp {tally(counts.tp)}, fp {tally(counts.fp)}"


def charts_of_report(
    ranks: Ranks, threshold: float | None, counts: ConfusionCounts, costs: Pricing | None
) -> list[Chart]:
    if not (steps := outline(ranks)):
        return []
    chosen = None if threshold is None else (threshold, as_counts(counts))
    curves = roc_chart(steps, chosen), pr_chart(steps, chosen)
    return [*curves, *threshold_charts(steps, costs, chosen)]


_Item = TypeVar("_Item")
_MOST_PRINTED = 24


@dataclass(frozen=True, eq=False)
class Row(Value):
    """One threshold of a sweep.

    Attributes:
        threshold: Rows whose score is at least this are flagged.
        counts: The confusion counts that follow.
    """

    threshold: float
    counts: Counts


@dataclass(frozen=True, eq=False)
class Point(Row):
    """One threshold of a curve.

    Attributes:
        threshold: Rows whose score is at least this are flagged.
        counts: The confusion counts that follow.
        x: The place across the chart, which `Curve` describes.
        y: The place up the chart.
    """

    x: float
    y: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _AlongThresholds(Result, Sequence[_Item]):
    ranks: Ranks
    thresholds: Sequence[float]
    findings: tuple[Finding, ...] = ()
    name: str = field(default=MODEL, compare=False)

    def __len__(self) -> int:
        return len(self.thresholds)

    @overload
    def __getitem__(self, index: int) -> _Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[_Item]: ...
    def __getitem__(self, index: int | slice) -> _Item | list[_Item]:
        if isinstance(index, slice):
            return list(map(self._item, self.thresholds[index]))
        return self._item(self.thresholds[index])

    def __hash__(self) -> int:
        return hash((self.ranks, len(self)))

    def _item(self, threshold: float) -> _Item:
        raise NotImplementedError

    def _at(self, threshold: float) -> Counts:
        return counts_at(self.ranks, threshold)

    def _opening(self, title: str) -> list[Block]:
        return [Heading(f"{title}: {describe_rows(self._at(inf))}"), *paragraphs(self.findings)]

    def _sample(self) -> tuple[Sequence[float], list[Block]]:
        """Few enough thresholds to print, and a remark if that is not all."""
        if len(self) <= _MOST_PRINTED:
            return self.thresholds, []
        some = self.ranks.some_thresholds(per_class=_MOST_PRINTED // 2)
        remark = f"{len(some)} of {len(self):,} thresholds are shown; to_records() has all."
        return some, [Paragraph(remark)]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Sweep(_AlongThresholds[Row]):
    """The counts at each threshold, as a sequence of `Row`s. It prints under the baselines.

    Attributes:
        thresholds: Each row's threshold.
        costs: What the table and the "cost" chart price errors at, or None.
        is_chosen: Whether the caller gave the thresholds. If so, all of them are printed.
        findings: The warnings of the result that it came from.
        name: What `plot` calls the model.

    >>> from honesteval import rank
    >>> rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]).sweep([0.5])[0].counts
    Counts(tp=1, fp=1, fn=1, tn=1)
    """

    costs: Pricing | None
    is_chosen: bool = False

    def _item(self, threshold: float) -> Row:
        return Row(threshold, self._at(threshold))

    def to_records(self) -> list[dict[str, Any]]:
        """The whole sweep, for a data frame or a CSV file.

        Returns:
            One flat dict for each threshold, with its counts and metrics. Undefined is None.

        >>> from honesteval import rank
        >>> rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]).sweep([0.5]).to_records()[0]["recall"]
        0.5
        """
        return [{"threshold": r.threshold, **flat_record(r.counts, self.costs)} for r in self]

    def _blocks(self) -> list[Block]:
        shown, remark = (self.thresholds, []) if self.is_chosen else self._sample()
        sizes = self._at(inf)
        rules = rules_on(sizes).standings() if sizes.total else []
        rules += [(f">= {figures.threshold(t)}", self._at(t)) for t in shown]
        priced = f"Here {self.costs}. " if self.costs else ""
        advice = "A threshold picked from this table is tuned on these rows: test it on others."
        table = [scoreboard(rules, self.costs)] if rules else []
        return [*self._opening("Threshold sweep"), *table, *remark, Paragraph(priced + advice)]

    def _charts(self) -> list[Chart]:
        return threshold_charts(outline(self.ranks), self.costs)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Curve(_AlongThresholds[Point]):
    """A ROC or precision-recall curve, as a sequence of `Point`s from the highest threshold.

    `plot` draws it on a matplotlib Axes, and `save` writes it as .svg.

    Attributes:
        thresholds: Each point's threshold.
        is_roc: If true, x is the share of negatives flagged and y is recall. On a
            precision-recall curve, x is recall and y is precision.
        findings: The warnings of the result that it came from.
        name: What `plot` calls the model.

    >>> from honesteval import rank
    >>> [(p.x, p.y) for p in rank([0, 1, 1], [0.6, 0.4, 0.9]).roc_curve()]
    [(0.0, 0.0), (0.0, 0.5), (1.0, 0.5), (1.0, 1.0)]
    """

    is_roc: bool

    def _item(self, threshold: float) -> Point:
        counts, locate = self._at(threshold), roc_point if self.is_roc else pr_point
        return Point(threshold, counts, *locate(counts))

    def to_records(self) -> list[dict[str, Any]]:
        """The whole curve, for a data frame or a CSV file.

        Returns:
            One flat dict for each point: its threshold, x, y and counts. Undefined is None.

        >>> from honesteval import rank
        >>> rank([0, 1], [0.2, 0.7]).pr_curve().to_records()[-1]
        {'threshold': 0.2, 'x': 1.0, 'y': 0.5, 'tp': 1, 'fp': 1, 'fn': 0, 'tn': 0}
        """
        return [
            {"threshold": p.threshold, "x": defined(p.x), "y": defined(p.y)} | flat_counts(p.counts)
            for p in self
        ]

    def _blocks(self) -> list[Block]:
        shown, remark = self._sample()
        title = "ROC curve" if self.is_roc else "Precision-recall curve"
        axes = ("fp share", "recall") if self.is_roc else ("recall", "precision")
        rows = []
        for point in map(self._item, shown):
            cells = map(tally, cells_of(point.counts.rows))
            ratios = map(ratio, (point.x, point.y))
            rows.append([figures.threshold(point.threshold), *cells, *ratios])
        return [*self._opening(title), Table(["threshold", *CELL_NAMES, *axes], rows), *remark]

    def _charts(self) -> list[Chart]:
        steps = outline(self.ranks)
        draw = roc_chart if self.is_roc else pr_chart
        return [draw(steps)] if steps else []


@dataclass(frozen=True, eq=False)
class BenefitPoint(Point):
    """One threshold of a decision curve.

    Attributes:
        threshold, x: Rows whose probability is at least this are flagged.
        counts: The confusion counts that follow.
        y: The net benefit.
        low, high: Its limits. They hold for this threshold alone, and not for the whole curve.
    """

    low: float
    high: float


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DecisionCurve(Curve):
    """Net benefit by threshold (Vickers and Elkin, 2006), as a sequence of `BenefitPoint`s.

    Net benefit is the catches, less the false alarms times the threshold's odds, per row.

    Attributes:
        thresholds: Each point's threshold.
        level: The confidence level of the points' limits.
        findings: The warnings of the result that it came from.
        name: What `plot` calls the model.
    """

    level: float
    _limits: Mapping[float, Pair] = field(compare=False)

    if TYPE_CHECKING:

        def __getitem__(self, index: Any) -> Any: ...
        def __iter__(self) -> Iterator[BenefitPoint]: ...

    def _item(self, threshold: float) -> BenefitPoint:
        counts = self._at(threshold)
        benefit = divide(*_net_benefit(threshold, *cells_of(counts)))
        return BenefitPoint(threshold, counts, threshold, benefit, *self._limits[threshold])

    def flag_all(self, threshold: float) -> float:
        """The net benefit of flagging every row. That of flagging none is 0.

        Args:
            threshold: A probability from 0 up to 1.

        Returns:
            The net benefit per row.

        >>> from honesteval import rank
        >>> rank([0, 1], [0.2, 0.7]).decision_curve().flag_all(0.2)
        0.375
        """
        sizes = self._at(inf)
        return divide(*_net_benefit(threshold, sizes.positives, sizes.negatives, 0, 0))

    def to_records(self) -> list[dict[str, Any]]:
        """The whole curve, for a data frame or a CSV file.

        Returns:
            One flat dict for each threshold: its point, counts, limits and the two baselines.

        >>> from honesteval import rank
        >>> rank([0, 1], [0.2, 0.7]).decision_curve([0.2]).to_records()[0]["flag_all"]
        0.375
        """
        return [
            record
            | {"flag_all": self.flag_all(record["x"]), "flag_none": 0.0}
            | dict(zip(("low", "high"), map(defined, self._limits[record["x"]])))
            for record in super().to_records()
        ]

    def _blocks(self) -> list[Block]:
        is_long, rows, sizes = len(self) > _MOST_PRINTED, [], self._at(inf)
        for point in self[4::5] if is_long else self[:]:
            counts = point.counts
            behind = list(map(tally, cells_of(counts.rows)))
            if sizes.is_weighted:  # net benefit rests on the flagged rows alone
                behind = [" : ".join(behind[:2]), f"{amount(counts.tp)} : {amount(counts.fp)}"]
            cells = [f"{point.x:g}", *behind, ratio(point.y)]
            rows.append([*cells, span(point.low, point.high), ratio(self.flag_all(point.x))])
        ahead = sum(point.y > max(self.flag_all(point.x), 0) + 1e-12 for point in self)
        remark = (
            f"On these rows the model's net benefit is above that of flagging nobody (0) or "
            f"everybody at {ahead} of {len(self)} thresholds. Net benefit is positives caught per "
            "row, less a charge for false alarms. Your costs pick the threshold: if a miss is as "
            "bad as 9 false alarms, read 1 / (1 + 9) = 0.1."
        )
        interval = f"{percent(self.level)} interval"
        names = ["tp : fp rows", "by weight"] if sizes.is_weighted else CELL_NAMES
        remark += f" The total weight is {amount(sizes.total)}." if sizes.is_weighted else ""
        table = Table(["threshold", *names, "model", interval, "flag all"], rows)
        remark = " ".join([remark, *describe_weights(sizes)])
        return [*self._opening("Decision curve"), Paragraph(remark), table]

    def _charts(self) -> list[Chart]:
        points, share = sorted((p.x, p.y) for p in self), self.flag_all(0)
        series = [
            Series("flag none", [(points[0][0], 0), (points[-1][0], 0)], True),
            Series("flag all", [(x, self.flag_all(x)) for x, _ in points], True),
            Series("model", points, band=[self._limits[x] for x, _ in points]),
        ]
        description = f"Net benefit by threshold, on {describe_rows(self._at(inf))}."
        axes = "threshold", "net benefit"
        return [Plot("Decision curve", description, *axes, series, y_floor=-share / 4)]


def decision_curve_of(
    evidence: Evidence, thresholds: Iterable[float] | None, level: float
) -> DecisionCurve:
    ranks = sole_ranks(evidence, "A decision curve")
    check_probabilities(evidence, "A decision curve")
    every_percent = (step / 100 for step in range(1, 100))
    chosen = read_shares(every_percent if thresholds is None else thresholds, "thresholds", (0,))
    limits, at_counts = {}, dict[Counts, Evidence]()
    for threshold in sorted(chosen):
        counts = counts_at(ranks, threshold)
        if counts not in at_counts:  # thresholds between two scores share their rows
            at_counts = {counts: band(evidence, threshold, inf)}
        odds = threshold / (1 - threshold)
        benefit = CountRatio(
            "net_benefit", "net benefit", partial(_net_benefit, threshold), bounds=(-odds, 1.0)
        )
        measured = Estimates(at_counts[counts], Settings(level=level)).measure(benefit)
        limits[threshold] = measured.low, measured.high
    return DecisionCurve(ranks=ranks, thresholds=chosen, is_roc=False, level=level, _limits=limits)


def _net_benefit(threshold: float, tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp - fp * threshold / (1 - threshold), tp + fp + fn + tn
