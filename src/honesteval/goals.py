"""What a threshold or a model is chosen for."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, isnan, log, nan
from typing import ClassVar

from ._core.catalogue import MANY_CLASSES, TWO_CLASSES, Kind, cost_per_row, find, value_of
from ._core.costs import Costs, read_costs
from ._core.metric import Metric
from ._core.value import settle
from ._inputs.arguments import quote, quote_all, read_share
from ._render import figures
from ._stats.formulas import apply
from ._stats.weighted import chance_behind
from .counts import Counts, Outcome, weighed
from .errors import InputError

__all__ = ["MaxFlagged", "MinPrecision", "MinRecall", "MinSpecificity"]

# Sums of weights that differ by this share are equal but for rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class MinRecall:
    """Catch at least this share of the positives, with the fewest false alarms.

    With a `confidence`, recall's one-sided lower bound must reach the target.
    """

    bound: ClassVar[str] = "recall"
    target: float
    confidence: float | None = None

    def __post_init__(self) -> None:
        if self.confidence is not None:
            settle(self, confidence=read_share(self.confidence, "confidence", 0.95))
        ends = () if self.confidence else (1,)
        settle(self, target=read_share(self.target, "The target recall", 0.9, ends))

    def is_sure(self, counts: Counts, design_effect: float = 1) -> bool:
        """Whether recall, or its lower bound at the confidence, reaches the target."""
        if self.confidence is None or not counts.tp:
            return is_met(self, counts)
        table = weighed(counts.sample).clumped(design_effect)
        caught, missed = table.gamma(["tp"]), table.gamma(["fn"], imagined=True)
        odds = self.target / (1 - self.target)
        return chance_behind(caught, missed, odds) <= (1 - self.confidence) * (1 + _ROUNDING)

    def least_positives(self) -> int:
        return ceil(log(1 - self.confidence) / log(self.target)) if self.confidence else 1


@dataclass(frozen=True)
class MinPrecision:
    """Catch the most positives while precision is at least this."""

    bound: ClassVar[str] = "precision"
    target: float

    def __post_init__(self) -> None:
        settle(self, target=read_share(self.target, "The target precision", 0.5, (1,)))


@dataclass(frozen=True)
class MinSpecificity:
    """Catch the most positives while specificity is at least this."""

    bound: ClassVar[str] = "specificity"
    target: float

    def __post_init__(self) -> None:
        settle(self, target=read_share(self.target, "The target specificity", 0.95, (1,)))


@dataclass(frozen=True)
class MaxFlagged:
    """Catch the most positives while flagging at most this share of the rows."""

    bound: ClassVar[str] = "the share flagged"
    share: float

    def __post_init__(self) -> None:
        settle(self, share=read_share(self.share, "The share flagged", 0.05, (0, 1)))


Constraint = MinRecall | MinPrecision | MinSpecificity | MaxFlagged
Goal = Costs | str | Constraint


def read_goal(goal: object, costs: Costs | None = None, classes: int = 2) -> Goal:
    """The `goal=` argument. The name "cost" stands for the costs, where given."""
    if isinstance(goal, Costs):
        read_costs(goal, classes)
        return goal
    if classes <= 2 and isinstance(goal, Constraint):
        return goal
    kind = TWO_CLASSES if classes <= 2 else MANY_CLASSES
    names = [name for metric in kind.of_counts for name in (metric.name, *metric.aliases)]
    if isinstance(goal, str) and goal in names:
        return kind[goal].name
    if goal == "cost" and costs:
        return costs
    kinds = "Costs, MinRecall, MinPrecision, MinSpecificity, MaxFlagged or " if classes <= 2 else ""
    raise InputError(
        f"goal is {quote(goal)}. For {max(classes, 2)} classes, give {kinds}one of the "
        f"names {quote_all(names, 20)}."
    )


def merits(goal: Goal, tp: Sequence[float], fp: Sequence[float], rows: Counts) -> list[float]:
    """How good each (tp, fp) is among these rows: higher is better, and nan fails the goal."""
    if isinstance(goal, MinRecall):
        least = goal.target * rows.positives * (1 - _ROUNDING)
        return [-alarms if caught >= least else nan for caught, alarms in zip(tp, fp)]
    if isinstance(goal, MinPrecision):
        least = goal.target * (1 - _ROUNDING)
        return [t if t and t / (t + f) >= least else nan for t, f in zip(tp, fp)]
    if isinstance(goal, MinSpecificity):
        most = (1 - goal.target + _ROUNDING) * rows.negatives
        return [caught if alarms <= most else nan for caught, alarms in zip(tp, fp)]
    if isinstance(goal, MaxFlagged):
        most = goal.share * rows.total * (1 + _ROUNDING)
        return [t if t + f <= most else nan for t, f in zip(tp, fp)]
    fn, tn = map(float(rows.positives).__sub__, tp), map(float(rows.negatives).__sub__, fp)
    metric = cost_per_row(goal) if isinstance(goal, Costs) else TWO_CLASSES[goal]
    assert metric.ratio
    values = apply(metric.ratio, tp, fp, fn, tn)
    return [-value for value in values] if metric.lower_is_better else values


def merit(goal: Goal, outcome: Outcome) -> float:
    """How good one outcome is, on the same scale."""
    if not isinstance(outcome, Counts):
        return value_of(str(goal), outcome)
    if isinstance(goal, MinRecall) and not goal.is_sure(outcome):
        return nan
    return merits(goal, [outcome.tp], [outcome.fp], outcome)[0]


def is_met(goal: Goal, counts: Counts) -> bool:
    """Whether a constraint holds on these very rows."""
    return not (
        isinstance(goal, Constraint) and isnan(merits(goal, [counts.tp], [counts.fp], counts)[0])
    )


def measure_goal(goal: Goal, counts: Counts) -> str:
    """What a constraint limits, as these rows have it."""
    assert isinstance(goal, Constraint)
    unit = " by weight" if counts.is_weighted else ""
    if isinstance(goal, MaxFlagged):
        flagged = counts.tp + counts.fp
        share = f"{flagged / counts.total:.1%}"
        return f"{figures.fraction(flagged, counts.total)} are flagged{unit} ({share})"
    metric = TWO_CLASSES[goal.bound]
    value = figures.ratio(metric.value(counts))
    return f"{metric.title} is {figures.fraction(*metric.fraction(counts))}{unit} ({value})"


def describe_goal(goal: Goal) -> str:
    if isinstance(goal, Costs):
        return f"the lowest cost ({goal})"
    if isinstance(goal, MinRecall):
        sure = f", with {figures.percent(goal.confidence)} confidence" if goal.confidence else ""
        return f"the fewest false alarms at a recall of at least {goal.target:g}{sure}"
    if isinstance(goal, (MinPrecision, MinSpecificity)):
        return f"the most recall at a {goal.bound} of at least {goal.target:g}"
    if isinstance(goal, MaxFlagged):
        return f"the most recall with at most {figures.percent(goal.share)} of rows flagged"
    metric = find(goal, [*MANY_CLASSES.metrics(scores=True), *TWO_CLASSES.metrics(scores=True)])
    return f"the {'lowest' if metric.lower_is_better else 'highest'} {metric.title}"


def metric_for(goal: Goal, kind: Kind) -> Metric:
    """What models are compared on. Under a constraint, that is what it leaves to gain."""
    if isinstance(goal, Costs):
        return cost_per_row(goal)
    if isinstance(goal, Constraint):
        return kind["specificity" if isinstance(goal, MinRecall) else "recall"]
    return kind[goal]
