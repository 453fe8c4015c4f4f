"""Counts and metrics as flat records, for frames and CSV files."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .._metrics.catalogue import kind_of, value_of
from .._metrics.metric import RuleCounts, classes_of
from ..costs import Costs
from ..counts import Counts
from ..counts.confusion import ConfusionCounts
from ..counts.two_classes import cells_of
from .trivial_rules import loss_of


def raw_counts(standing: RuleCounts) -> Sequence[float]:
    """The four counts, or above two classes the rows right and wrong."""
    if isinstance(standing, Counts):
        return cells_of(standing)
    classes = classes_of(standing)
    return sum(counts.tp for counts in classes), sum(counts.fn for counts in classes)


def flat_counts(standing: RuleCounts) -> dict[str, Any]:
    """With weights, the raw rows follow the weighted totals."""
    counts = dict(zip(kind_of(standing).cell_names, raw_counts(standing)))
    if isinstance(standing, ConfusionCounts) and standing.is_weighted:
        counts |= {f"{name}_rows": rows for name, rows in flat_counts(standing.rows).items()}
    return counts


def flat_record(confusion: ConfusionCounts, costs: Costs | None = None) -> dict[str, Any]:
    """Counts and the scoreboard's metrics, with None for undefined."""
    ratios = {name: defined(value_of(name, confusion)) for name in kind_of(confusion).columns}
    priced = {"total_cost": float(loss_of(confusion, costs))} if costs else {}
    return flat_counts(confusion) | ratios | priced


def defined(value: float) -> float | None:
    return value if value == value else None
