"""What a threshold or a model is chosen for."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, log, nan

from ._core.catalogue import MANY_CLASSES, TWO_CLASSES, cost_per_row, find, value_of
from ._core.costs import Costs, read_costs
from ._core.value import settle
from ._inputs.arguments import quote, quote_all, read_share
from ._render import figures
from ._stats.distributions import binomial_tail
from ._stats.formulas import apply
from .counts import Counts, Outcome
from .errors import InputError

__all__ = ["MaxFlagged", "MinPrecision", "MinRecall"]


@dataclass(frozen=True)
class MinRecall:
    """Catch at least this share of the positives, with the fewest false alarms.

    With a `confidence`, recall's one-sided lower bound must reach the target.
    """

    target: float
    confidence: float | None = None

    def __post_init__(self) -> None:
        if self.confidence is not None:
            settle(self, confidence=read_share(self.confidence, "confidence", 0.95))
        ends = () if self.confidence else (1,)
        settle(self, target=read_share(self.target, "The target recall", 0.9, ends))

    def least_caught(self, positives: int) -> int:
        """The fewest positives to catch; more than there are if none would do."""

        def is_enough(tp: int) -> bool:
            if self.confidence is None:
                return tp / positives >= self.target
            return binomial_tail(tp, positives - tp, self.target) <= 1 - self.confidence

        return bisect_left(range(positives + 1), True, key=is_enough)

    def least_positives(self) -> int:
        return ceil(log(1 - self.confidence) / log(self.target)) if self.confidence else 1


@dataclass(frozen=True)
class MinPrecision:
    """Catch the most positives while precision is at least this."""

    target: float

    def __post_init__(self) -> None:
        settle(self, target=read_share(self.target, "The target precision", 0.5, (1,)))


@dataclass(frozen=True)
class MaxFlagged:
    """Catch the most positives while flagging at most this share of the rows."""

    share: float

    def __post_init__(self) -> None:
        settle(self, share=read_share(self.share, "The share flagged", 0.05, (0, 1)))


Goal = Costs | str | MinRecall | MinPrecision | MaxFlagged


def read_goal(goal: object, costs: Costs | None = None, classes: int = 2) -> Goal:
    """The `goal=` argument. The name "cost" stands for the costs, where given."""
    if isinstance(goal, Costs):
        read_costs(goal, classes)
        return goal
    if classes <= 2 and isinstance(goal, (MinRecall, MinPrecision, MaxFlagged)):
        return goal
    kind = TWO_CLASSES if classes <= 2 else MANY_CLASSES
    names = [name for metric in kind.of_counts for name in (metric.name, *metric.aliases)]
    if isinstance(goal, str) and goal in names:
        return kind[goal].name
    if goal == "cost" and costs:
        return costs
    kinds = "Costs, MinRecall, MinPrecision, MaxFlagged or " if classes <= 2 else ""
    raise InputError(
        f"goal is {quote(goal)}. For {max(classes, 2)} classes, give {kinds}one of the "
        f"names {quote_all(names, 20)}."
    )


def merits(goal: Goal, tp: Sequence[float], fp: Sequence[float], rows: Counts) -> list[float]:
    """How good each (tp, fp) is among these rows: higher is better, and nan fails the goal."""
    if isinstance(goal, MinRecall):
        least = goal.least_caught(int(rows.positives))
        return [-alarms if caught >= least else nan for caught, alarms in zip(tp, fp)]
    if isinstance(goal, MinPrecision):
        return [t if t and t / (t + f) >= goal.target else nan for t, f in zip(tp, fp)]
    if isinstance(goal, MaxFlagged):
        total = rows.total
        return [t if (t + f) / total <= goal.share else nan for t, f in zip(tp, fp)]
    fn, tn = map(float(rows.positives).__sub__, tp), map(float(rows.negatives).__sub__, fp)
    metric = cost_per_row(goal) if isinstance(goal, Costs) else TWO_CLASSES[goal]
    assert metric.ratio
    values = apply(metric.ratio, tp, fp, fn, tn)
    return [-value for value in values] if metric.lower_is_better else values


def merit(goal: Goal, outcome: Outcome) -> float:
    """How good one outcome is, on the same scale."""
    if not isinstance(outcome, Counts):
        return value_of(str(goal), outcome)
    return merits(goal, [outcome.tp], [outcome.fp], outcome)[0]


def describe_goal(goal: Goal) -> str:
    if isinstance(goal, Costs):
        return f"the lowest cost ({goal})"
    if isinstance(goal, MinRecall):
        sure = f", with {figures.percent(goal.confidence)} confidence" if goal.confidence else ""
        return f"the fewest false alarms at a recall of at least {goal.target:g}{sure}"
    if isinstance(goal, MinPrecision):
        return f"the most recall at a precision of at least {goal.target:g}"
    if isinstance(goal, MaxFlagged):
        return f"the most recall with at most {figures.percent(goal.share)} of rows flagged"
    metric = find(goal, [*MANY_CLASSES.metrics(scores=True), *TWO_CLASSES.metrics(scores=True)])
    return f"the {'lowest' if metric.lower_is_better else 'highest'} {metric.title}"
