"""What a report asks of the goal that its threshold was tuned for. The kinds are in `goals`."""

from __future__ import annotations

from typing import Any, Protocol

from ..costs import Pricing
from ..counts.confusion import ConfusionCounts
from ..findings import Finding


class ReportedGoal(Protocol):
    """Each `estimates` is an `Estimates` and each `task` a `Task`, which stand above this."""

    @property
    def given(self) -> Any:
        """The goal as a user writes it: prices, a metric's name or a constraint."""

    def describe(self) -> str:
        """Such as "the highest F1"."""

    def to_json(self) -> object: ...

    def metric(self, task: Any) -> Any:
        """What models are compared on. Under a limit, that is what it leaves to gain."""

    def charted(self, task: Any) -> list[Any]:
        """The metrics that it adds to a report's charts."""

    def is_met(self, counts: ConfusionCounts) -> bool | None:
        """Whether its limit holds on these very rows, or None if it sets none."""

    def findings(self, counts: ConfusionCounts) -> list[Finding]: ...

    def outcome(self, estimates: Any) -> str:
        """Sentences on its limit and on what that leaves to gain, or "" if it sets none."""

    def breach(self, estimates: Any) -> str:
        """The figures that show its limit to be broken beyond chance, or "" if none do."""

    def for_segment(self) -> ReportedGoal | None:
        """The goal that a part of the rows is held to."""

    def restated(self, costs: Pricing, stated: Pricing) -> ReportedGoal:
        """The goal once these costs are stated anew, with the mean price of other rows."""
