"""What a comparison found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import ceil

from .._inference.differences import Difference
from .._metrics.metric import Metric
from .._tasks.trivial_rules import Baselines
from ..costs import Pricing
from ..counts.confusion import ConfusionCounts
from ..findings import Finding
from ..intervals import Estimate


@dataclass(frozen=True, kw_only=True)
class Entry:
    name: str
    estimate: Estimate
    counts: ConfusionCounts | None
    # This model minus the reference, unless it is the reference.
    difference: Estimate | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Standings:
    metric: str
    entries: tuple[Entry, ...]
    ranked: tuple[str, ...]
    winner: str | None
    contenders: tuple[str, ...]
    reference: str
    # These three are for two models only: the first minus the second, its p-value, and the
    # rows that only the first got right and only the second.
    difference: Estimate | None
    p_value: float | None
    disputed: tuple[float, float] | None
    findings: tuple[Finding, ...]
    costs: Pricing | None
    # Counts that give the classes' sizes.
    sizes: ConfusionCounts
    is_folds: bool
    # The number of groups, if the rows came in any.
    groups: float | None
    # For each finding, the model that it is about, or None if it is about all.
    finding_models: tuple[str | None, ...]
    difference_methods: tuple[str, ...]
    # Whether two models have the same predictions, or scores, on every row.
    are_identical: bool
    measure: Metric = field(compare=False)
    # Each other model minus the reference.
    paired: Mapping[str, Difference] = field(compare=False)
    # The leader minus each model that it has yet to be shown to beat.
    open_leads: tuple[Difference, ...] = field(compare=False)
    # The models that break their goal's limit. The metric then settles nothing.
    over_limit: tuple[str, ...] = ()
    # The prices of the metric, where a study's goal has other prices than its costs.
    goal_costs: Pricing | None = None
    # The trivial rules that are listed beside the models' counts.
    baselines: Baselines | None = field(default=None, compare=False)

    @property
    def estimates(self) -> dict[str, Estimate]:
        return {entry.name: entry.estimate for entry in self.entries}

    @property
    def counts(self) -> dict[str, ConfusionCounts]:
        """Empty for scores without thresholds."""
        return {entry.name: entry.counts for entry in self.entries if entry.counts is not None}

    @property
    def differences(self) -> dict[str, Estimate]:
        """Each other model minus the reference. The intervals hold together."""
        return {entry.name: entry.difference for entry in self.entries if entry.difference}

    @property
    def level(self) -> float:
        return self.entries[0].estimate.level

    def lines(self) -> list[tuple[str, Estimate]]:
        """The differences that are printed, by name."""
        if self.difference and self.reference == self.entries[1].name:
            return [(" minus ".join(self.estimates), self.difference)]
        differences = self.differences
        return [
            (f"{n} minus {self.reference}", differences[n]) for n in self.ranked if n in differences
        ]


def rows_to_settle(result: Standings) -> int | None:
    """About how many rows would name the leader the winner in 4 tests of 5, if its leads hold.

    It is None where there is a winner, or where more rows are not what it takes.
    """
    leads, tested = result.open_leads, result.sizes.rows.total
    if result.winner is not None or result.over_limit or result.is_folds or not leads:
        return None
    rows = ceil(tested) + 1
    for lead in leads:
        if not (lead.value and lead.is_plannable and lead.has_enough_groups(result.level)):
            return None
        if (needed := lead.rows_for(0, result.level, 0.8, tested)) is None:
            return None
        rows = max(rows, needed)
    # Rounded up to two figures, as the lead is itself uncertain.
    step: int = 10 ** max(len(str(rows)) - 2, 0)
    return ceil(rows / step) * step
