"""Net benefit at each ratio of costs, beside flagging everybody and nobody."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from math import inf
from typing import TYPE_CHECKING, Any

from .._inference.estimates import Estimates
from .._metrics.count_ratios import CountRatio
from .._numerics.formulas import Pair, divide
from .._render.blocks import Block, Chart, Paragraph, Plot, Series, Table
from .._render.figures import amount, percent, ratio, span, tally
from .._sampling.evidence import Evidence, Settings
from .._tasks.tables import defined, describe_rows, describe_weights
from ..counts import Counts
from ..counts.two_classes import CELL_NAMES, cells_of, counts_at
from .curves import Curve, Point
from .gains import read_shares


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
        is_long, rows, sizes = len(self) > 24, [], self._at(inf)
        for point in self[4::5] if is_long else self[:]:
            own = point.counts
            behind = list(map(tally, cells_of(own.rows)))
            if sizes.is_weighted:  # net benefit rests on the flagged rows alone
                behind = [" : ".join(behind[:2]), f"{amount(own.tp)} : {amount(own.fp)}"]
            cells = [f"{point.x:g}", *behind, ratio(point.y)]
            rows.append([*cells, span(point.low, point.high), ratio(self.flag_all(point.x))])
        ahead = sum(point.y > max(self.flag_all(point.x), 0) + 1e-12 for point in self)
        remark = (
            f"On these rows the model's net benefit is above both baselines at {ahead} of "
            f"{len(self)} thresholds. Read the row whose threshold is a false alarm's cost over "
            "that of a false alarm and a miss together. Flagging nobody has a net benefit of 0."
        )
        interval = f"{percent(self.level)} interval"
        names = ["tp : fp rows", "by weight"] if sizes.is_weighted else CELL_NAMES
        remark += f" The total weight is {amount(sizes.total)}." if sizes.is_weighted else ""
        table = Table(["threshold", *names, "model", interval, "flag all"], rows)
        return [
            *self._opening("Decision curve"),
            Paragraph(" ".join([remark, *describe_weights(sizes)])),
            table,
        ]

    def _charts(self) -> list[Chart]:
        points, share = sorted((p.x, p.y) for p in self), self.flag_all(0)
        series = [
            Series("flag none", [(points[0][0], 0), (points[-1][0], 0)], True),
            Series("flag all", [(x, self.flag_all(x)) for x, _ in points], True),
            Series("model", points, band=[self._limits[x] for x, _ in points]),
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


def decision_curve_of(
    evidence: Evidence, thresholds: Iterable[float] | None, level: float
) -> DecisionCurve:
    ranks = evidence.sole_ranks("A decision curve")
    evidence.check_probabilities("A decision curve")
    every_percent = (step / 100 for step in range(1, 100))
    chosen = read_shares(every_percent if thresholds is None else thresholds, "thresholds", (0,))
    limits, at_counts = {}, dict[Counts, Evidence]()
    for threshold in sorted(chosen):
        counts = counts_at(ranks, threshold)
        if counts not in at_counts:  # thresholds between two scores share their rows
            at_counts = {counts: evidence.band(threshold, inf)}
        odds = threshold / (1 - threshold)
        benefit = CountRatio(
            "net_benefit", "net benefit", partial(_net_benefit, threshold), bounds=(-odds, 1.0)
        )
        found = Estimates(at_counts[counts], Settings(level=level)).measure(benefit)
        limits[threshold] = found.low, found.high
    return DecisionCurve(ranks=ranks, thresholds=chosen, is_roc=False, level=level, _limits=limits)


def _net_benefit(threshold: float, tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp - fp * threshold / (1 - threshold), tp + fp + fn + tn
