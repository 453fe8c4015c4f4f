"""What reviewing the highest scores would find, for each budget."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from math import hypot, inf, isnan
from typing import Any, overload

from .._inference.estimates import Estimates
from .._inputs.arguments import read_share
from .._inputs.columns import as_column
from .._inputs.containers import plain
from .._metrics.count_ratios import FLAGGED_SHARE
from .._numerics.equality import Value
from .._numerics.formulas import divide
from .._numerics.ranks import Ranks
from .._render.blocks import MODEL, Block, Chart, Heading, Paragraph, Plot, Series, Table
from .._render.figures import fraction, percent, span
from .._render.shown import Shown
from .._sampling.evidence import Evidence, Settings
from .._tasks.registry import value_of
from .._tasks.tables import defined, describe_rows, describe_weights, flat_counts
from ..counts import Counts
from ..counts.two_classes import counts_at
from ..errors import InputError
from ..findings import Finding, paragraphs
from ..intervals import Estimate, estimate

SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


@dataclass(frozen=True, kw_only=True)
class Gain:
    """The most rows that fit a budget without dividing a tie.

    Attributes:
        budget: The share of the rows that can be reviewed.
        share: The share that these rows are.
        threshold: Their lowest score, or inf if no row fits.
        counts: The confusion counts when they are flagged.
        precision: The `Estimate` of the share of them that is positive.
        recall: That of the share of the positives that they hold.
        lift: That of recall over `share`. A random pick has 1.
    """

    budget: float
    share: float
    threshold: float
    counts: Counts
    precision: Estimate
    recall: Estimate
    lift: Estimate


@dataclass(frozen=True, eq=False, repr=False)
class Gains(Shown, Value, Sequence[Gain]):
    """What reviewing the highest scores would find: a sequence with a `Gain` for each budget.

    Attributes:
        findings: The warnings of the result that it came from.
        name: What `plot` calls the model.
    """

    _rows: tuple[Gain, ...]
    findings: tuple[Finding, ...] = ()
    name: str = field(default=MODEL, compare=False)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Gain: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Gain]: ...
    def __getitem__(self, index: int | slice) -> Gain | Sequence[Gain]:
        return self._rows[index]

    def to_records(self) -> list[dict[str, Any]]:
        """The table, for a data frame or a CSV file.

        Returns:
            One flat dict for each budget, with its counts, estimates and limits.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> ranking.gains([0.25]).to_records()[0]["lift"]
        2.0
        """
        return [
            {"budget": row.budget, "share": row.share, "threshold": row.threshold}
            | flat_counts(row.counts)
            | {
                name + suffix: defined(getattr(getattr(row, name), end))
                for name in ("precision", "recall", "lift")
                for suffix, end in (("", "value"), ("_low", "low"), ("_high", "high"))
            }
            for row in self
        ]

    def _blocks(self) -> list[Block]:
        rows = []
        for row in self:
            raw, caught = row.counts.rows, [f"{row.precision:.3f}", f"{row.recall:.3f}"]
            found = [f"{row.share:.1%}", fraction(raw.tp, raw.tp + raw.fp)]
            rows.append(
                [
                    percent(row.budget),
                    *found,
                    *caught,
                    span(row.recall.low, row.recall.high),
                    f"{row.lift:.1f}",
                ]
            )
        interval, sizes = f"{percent(self[0].recall.level)} interval", self[0].counts
        header = ["budget", "flagged", "tp/rows", "precision", "recall", f"its {interval}", "lift"]
        remark = (
            "Lift is recall over the share flagged: a random pick has 1. Tied scores are never "
            "divided, so a budget may not be used up."
        )
        return [
            Heading(f"Gains: {describe_rows(sizes)}"),
            *paragraphs(self.findings),
            Table(header, rows),
            Paragraph(" ".join([remark, *describe_weights(sizes)])),
        ]

    def _charts(self) -> list[Chart]:
        rows = sorted(self, key=lambda row: row.share)
        points, reach = [(row.share, row.recall.value) for row in rows], rows[-1].budget
        model = Series(
            "model, with intervals", points, bars=[(r.recall.low, r.recall.high) for r in rows]
        )
        chance = Series("a random pick", [(0, 0), (reach, reach)], True)
        description = f"Recall by the share reviewed, on {describe_rows(rows[0].counts)}."
        return [Plot("Gains", description, "share of rows reviewed", "recall", [chance, model])]


def gains_of(evidence: Evidence, shares: Iterable[float], level: float) -> Gains:
    ranks, rows, total = evidence.sole_ranks("gains"), [], evidence.counts.total
    for budget in read_shares(shares, "shares", (1,)):
        reach = budget * total * (1 + 1e-12)
        threshold, _ = ranks.thresholds_around(ranks.weight_flagged, reach)
        flagged = Estimates(evidence.band(threshold, inf), Settings(level=level))
        counts = flagged.evidence.counts
        assert isinstance(counts, Counts)
        nearby = _nearby_cuts(flagged, counts, ranks, reach) if budget < 1 else []
        precision, recall = (_within_budget(n, flagged, nearby) for n in ("precision", "recall"))
        share = (counts.tp + counts.fp) / total
        limits = (recall.low / share, recall.high / share) if share else None
        lift = estimate(divide(recall.value, share), limits, level, recall.method)
        rows.append(
            Gain(
                budget=budget,
                share=share,
                threshold=threshold,
                counts=counts,
                precision=precision,
                recall=recall,
                lift=lift,
            )
        )
    return Gains(tuple(rows))


def _nearby_cuts(flagged: Estimates, counts: Counts, ranks: Ranks, reach: float) -> list[Counts]:
    """Other rows would put the cut elsewhere. These are the counts at its two likely ends."""
    if counts.prevalence is None:
        share = flagged.measure(FLAGGED_SHARE)
        moves = [(end - share.value) * counts.total for end in (share.low, share.high)]
    else:
        (less, more), (more_alarms, less_alarms) = (
            [(end - own.value) * size for end in (own.low, own.high)]
            for own, size in (
                (flagged["recall"], counts.positives),
                (flagged["specificity"], counts.negatives),
            )
        )
        moves = [-hypot(less, less_alarms), hypot(more, more_alarms)]
    cuts = (ranks.thresholds_around(ranks.weight_flagged, reach + move)[0] for move in moves)
    return [counts_at(ranks, cut) for cut in cuts]


def _within_budget(name: str, flagged: Estimates, nearby: Sequence[Counts]) -> Estimate:
    """The interval at a fixed cut, widened by how far the value moves with the cut."""
    found = flagged[name]
    moves = [move for own in nearby if not isnan(move := value_of(name, own) - found.value)]
    low = found.value - hypot(found.value - found.low, min([0, *moves]))
    high = found.value + hypot(found.high - found.value, max([0, *moves]))
    return replace(found, low=max(low, 0.0), high=min(high, 1.0))


def read_shares(values: Iterable[float], name: str, ends: tuple[int, ...]) -> tuple[float, ...]:
    given = [values] if isinstance(values, (int, float)) else plain(as_column(values, name))
    if not given:
        raise InputError(f"{name} is empty. Give at least one, such as [0.1].")
    return tuple(read_share(value, f"One of {name}", 0.1, ends) for value in given)
