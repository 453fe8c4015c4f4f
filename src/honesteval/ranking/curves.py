"""A ranking's counts along many thresholds: sweeps and curves, built on demand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, TypeVar, overload

from .._core.metric import Costs
from .._core.trivial import Baselines, defined, describe_rows, flat_record, scoreboard
from .._core.value import Value
from .._render import Shown, figures
from .._render.blocks import Block, Chart, Heading, Paragraph, Table
from .._stats.scores import Scores, counts_at, some_thresholds
from ..counts import CELL_NAMES, Counts, four
from . import charts

_Item = TypeVar("_Item")
_MOST_PRINTED = 24


@dataclass(frozen=True, eq=False)
class Row(Value):
    """One threshold of a sweep."""

    threshold: float
    counts: Counts


@dataclass(frozen=True, eq=False)
class Point(Row):
    """One threshold of a curve."""

    x: float
    y: float


@dataclass(frozen=True, eq=False, repr=False)
class _AlongThresholds(Shown, Value, Sequence[_Item]):
    _positives: Scores
    _negatives: Scores
    _thresholds: Sequence[float]

    def __len__(self) -> int:
        return len(self._thresholds)

    @overload
    def __getitem__(self, index: int) -> _Item: ...
    @overload
    def __getitem__(self, index: slice) -> list[_Item]: ...
    def __getitem__(self, index: int | slice) -> _Item | list[_Item]:
        if isinstance(index, slice):
            return list(map(self._item, self._thresholds[index]))
        return self._item(self._thresholds[index])

    def _item(self, threshold: float) -> _Item:
        raise NotImplementedError

    def _at(self, threshold: float) -> Counts:
        return counts_at(self._positives, self._negatives, threshold)

    def _outline(self) -> list[charts.Step]:
        return charts.outline(self._positives, self._negatives)

    def _short(self, threshold: float) -> str:
        """The threshold in as few digits as still flag the same rows."""
        texts = (f"{threshold:.{digits}g}" for digits in range(3, 18))
        return next(text for text in texts if self._at(float(text)) == self._at(threshold))

    def _heading(self, title: str) -> Heading:
        return Heading(f"{title}: {describe_rows(self._at(inf))}")

    def _sample(self) -> tuple[Sequence[float], list[Block]]:
        """Few enough thresholds to print, and a remark if that is not all."""
        if len(self) <= _MOST_PRINTED:
            return self._thresholds, []
        some = some_thresholds(self._positives, self._negatives, each=_MOST_PRINTED // 2)
        remark = f"{len(some)} of {len(self):,} thresholds are shown; to_records() has all."
        return some, [Paragraph(remark)]


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(_AlongThresholds[Row]):
    """Counts at each threshold. It prints as a table under the baselines."""

    _costs: Costs | None
    _is_chosen: bool

    def _item(self, threshold: float) -> Row:
        return Row(threshold, self._at(threshold))

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each threshold."""
        return [{"threshold": r.threshold, **flat_record(r.counts, self._costs)} for r in self]

    def _blocks(self) -> list[Block]:
        shown, remark = (self._thresholds, []) if self._is_chosen else self._sample()
        nobody = self._at(inf)
        rules = Baselines([(nobody, nobody)]).standings() if nobody.total else []
        write = repr if self._is_chosen else self._short
        rules += [(f">= {write(t)}", self._at(t)) for t in shown]
        priced = f"Here {self._costs}. " if self._costs else ""
        advice = "A threshold picked from this table is tuned on these rows: test it on others."
        table = [scoreboard(rules, self._costs)] if rules else []
        return [self._heading("Threshold sweep"), *table, *remark, Paragraph(priced + advice)]

    def _charts(self) -> list[Chart]:
        return charts.threshold_charts(self._outline(), self._costs)


@dataclass(frozen=True, eq=False, repr=False)
class Curve(_AlongThresholds[Point]):
    """Points from the highest threshold down. It draws itself, and saves as .svg."""

    _is_roc: bool

    def _item(self, threshold: float) -> Point:
        counts, locate = self._at(threshold), charts.roc_point if self._is_roc else charts.pr_point
        return Point(threshold, counts, *locate(counts))

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each point."""
        return [
            {"threshold": p.threshold, "x": defined(p.x), "y": defined(p.y), **p.counts.to_dict()}
            for p in self
        ]

    def _blocks(self) -> list[Block]:
        shown, remark = self._sample()
        title = "ROC curve" if self._is_roc else "Precision-recall curve"
        axes = ("fp share", "recall") if self._is_roc else ("recall", "precision")
        rows = []
        for point in map(self._item, shown):
            cells = map(figures.tally, four(point.counts))
            ratios = map(figures.ratio, (point.x, point.y))
            rows.append([self._short(point.threshold), *cells, *ratios])
        return [self._heading(title), Table(["threshold", *CELL_NAMES, *axes], rows), *remark]

    def _charts(self) -> list[Chart]:
        steps = self._outline()
        draw = charts.roc_chart if self._is_roc else charts.pr_chart
        return [draw(steps)] if steps else []
