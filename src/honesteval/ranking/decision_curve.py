"""Net benefit at each ratio of costs, beside flagging everybody and nobody."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import inf
from typing import Any

from .._render.blocks import Block, Chart, Paragraph, Plot, Series, Table
from .._render.figures import ratio, tally
from .._sampling.evidence import Evidence
from .._tasks.tables import describe_rows, describe_weights
from ..counts.two_classes import CELL_NAMES, cells_of
from ..findings import Finding, paragraphs
from .curves import Curve, Point
from .gains import read_shares


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DecisionCurve(Curve):
    """Net benefit (y) by threshold (x): catches less false alarms at its odds, per row."""

    findings: tuple[Finding, ...] = ()

    def _item(self, threshold: float) -> Point:
        counts = self._at(threshold)
        benefit = _net_benefit(counts.tp, counts.fp, counts.total, threshold)
        return Point(threshold=threshold, counts=counts, x=threshold, y=benefit)

    def flag_all(self, threshold: float) -> float:
        """The net benefit of flagging every row. That of flagging none is 0."""
        sizes = self._at(inf)
        return _net_benefit(sizes.positives, sizes.negatives, sizes.total, threshold)

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each threshold, with the two baselines."""
        return [
            r | {"flag_all": self.flag_all(r["x"]), "flag_none": 0.0} for r in super().to_records()
        ]

    def _blocks(self) -> list[Block]:
        is_long, rows = len(self) > 24, []
        for point in self[4::5] if is_long else self[:]:
            benefits = map(ratio, (point.y, self.flag_all(point.x), 0))
            rows.append([f"{point.x:g}", *map(tally, cells_of(point.counts.rows)), *benefits])
        ahead = sum(point.y > max(self.flag_all(point.x), 0) + 1e-12 for point in self)
        remark = (
            f"On these rows the model's net benefit is above both baselines at {ahead} of "
            f"{len(self)} thresholds. Read the row whose threshold is a false alarm's cost over "
            "that of a false alarm and a miss together."
        )
        table = Table(["threshold", *CELL_NAMES, "model", "flag all", "flag none"], rows)
        return [
            self._heading("Decision curve"),
            *paragraphs(self.findings),
            Paragraph(" ".join([remark, *describe_weights(self._at(inf))])),
            table,
        ]

    def _charts(self) -> list[Chart]:
        points, share = sorted((p.x, p.y) for p in self), self.flag_all(0)
        series = [
            Series("flag none", [(points[0][0], 0), (points[-1][0], 0)], True),
            Series("flag all", [(x, self.flag_all(x)) for x, _ in points], True),
            Series("model", points),
        ]
        description = f"Net benefit by threshold, on {describe_rows(self._at(inf))}."
        return [
            Plot(
                "Decision curve",
                description,
                "threshold",
                "net benefit",
                series,
                y_floor=-share / 4,
            )
        ]


def decision_curve_of(evidence: Evidence, thresholds: Iterable[float] | None) -> DecisionCurve:
    ranks = evidence.sole_ranks("A decision curve")
    evidence.check_probabilities("A decision curve")
    every_percent = (step / 100 for step in range(1, 100))
    chosen = read_shares(every_percent if thresholds is None else thresholds, "thresholds", (0,))
    return DecisionCurve(ranks=ranks, thresholds=chosen, is_roc=False)


def _net_benefit(tp: float, fp: float, total: float, threshold: float) -> float:
    return (tp - fp * threshold / (1 - threshold)) / total
