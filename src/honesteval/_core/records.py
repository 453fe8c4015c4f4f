"""Counts and metrics as flat records, for frames and CSV files."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ..counts import Counts, Outcome
from ..counts.two import cells_of
from .catalogue import kind_of, value_of
from .costs import Costs
from .metric import Standing, classes_of
from .trivial import loss_of


def raw_counts(standing: Standing) -> Sequence[float]:
    """The four counts, or above two classes the rows right and wrong."""
    if isinstance(standing, Counts):
        return cells_of(standing)
    classes = classes_of(standing)
    return sum(counts.tp for counts in classes), sum(counts.fn for counts in classes)


def flat_counts(standing: Standing) -> dict[str, Any]:
    """With weights, the raw rows follow the weighted totals."""
    counts = dict(zip(kind_of(standing).cell_names, raw_counts(standing)))
    if isinstance(standing, Outcome) and standing.is_weighted:
        counts |= {f"{name}_rows": rows for name, rows in flat_counts(standing.rows).items()}
    return counts


def flat_record(outcome: Outcome, costs: Costs | None = None) -> dict[str, Any]:
    """Counts and the scoreboard's metrics, with None for undefined."""
    ratios = {name: defined(value_of(name, outcome)) for name in kind_of(outcome).columns}
    priced = {"total_cost": float(loss_of(outcome, costs))} if costs else {}
    return flat_counts(outcome) | ratios | priced


def defined(value: float) -> float | None:
    return value if value == value else None
