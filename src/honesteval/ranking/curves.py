"""A ranking's counts along many thresholds: sweeps and curves, built on demand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, TypeVar, overload

from .._numerics.equality import Value
from .._numerics.ranks import Ranks
from .._render import figures
from .._render.blocks import MODEL, Block, Chart, Heading, Paragraph, Table
from .._render.shown import Shown
from .._tasks.registry import rules_on
from .._tasks.tables import defined, describe_rows, flat_counts, flat_record, scoreboard
from ..costs import Pricing
from ..counts import Counts
from ..counts.two_classes import CELL_NAMES, cells_of, counts_at
from ..findings import Finding, paragraphs
from . import charts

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
class _AlongThresholds(Shown, Value, Sequence[_Item]):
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

    def _outline(self) -> list[charts.Step]:
        return charts.outline(self.ranks)

    def _opening(self, title: str) -> list[Block]:
        return [Heading(f"{title}: {describe_rows(self._at(inf))}"), *paragraphs(self.findings)]

    def _sample(self) -> tuple[Sequence[float], list[Block]]:
        """Few enough thresholds to print, and a remark if that is not all."""
        if len(self) <= _MOST_PRINTED:
            return self.thresholds, []
        some = self.ranks.some_thresholds(each=_MOST_PRINTED // 2)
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
        return charts.threshold_charts(self._outline(), self.costs)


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
        counts, locate = self._at(threshold), charts.roc_point if self.is_roc else charts.pr_point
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
            {
                "threshold": p.threshold,
                "x": defined(p.x),
                "y": defined(p.y),
                **flat_counts(p.counts),
            }
            for p in self
        ]

    def _blocks(self) -> list[Block]:
        shown, remark = self._sample()
        title = "ROC curve" if self.is_roc else "Precision-recall curve"
        axes = ("fp share", "recall") if self.is_roc else ("recall", "precision")
        rows = []
        for point in map(self._item, shown):
            cells = map(figures.tally, cells_of(point.counts.rows))
            ratios = map(figures.ratio, (point.x, point.y))
            rows.append([figures.threshold(point.threshold), *cells, *ratios])
        return [*self._opening(title), Table(["threshold", *CELL_NAMES, *axes], rows), *remark]

    def _charts(self) -> list[Chart]:
        steps = self._outline()
        draw = charts.roc_chart if self.is_roc else charts.pr_chart
        return [draw(steps)] if steps else []
