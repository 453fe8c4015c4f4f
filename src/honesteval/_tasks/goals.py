"""Goals as metrics: what each one ranks thresholds and models by."""

from __future__ import annotations

from collections.abc import Sequence
from math import ceil, isnan, log, nan
from typing import TypeGuard

from .._inputs.arguments import quote, quote_all
from .._metrics.cost import cost_per_row
from .._metrics.count_ratios import FLAGGED_SHARE, CountRatio, as_counts
from .._metrics.metric import Metric
from .._numerics.formulas import apply
from .._numerics.weights import chance_behind
from .._render import figures
from .._render.figures import amount, ratio
from ..costs import Pricing
from ..counts.confusion import ConfusionCounts, weighted_table
from ..counts.two_classes import Counts
from ..errors import InputError
from ..goals import Constraint, Goal, MaxFlagged, MinPrecision, MinRecall, MinSpecificity
from ..intervals import Estimate
from .binary import BINARY
from .multiclass import MULTICLASS
from .registry import value_of
from .task import Task

# Sums of weights that differ by this share are equal but for rounding.
_ROUNDING = 1e-12
# A promise of precision is tested from this many thresholds, which share its risk.
PRECISION_STARTS = 5


def read_goal(goal: object, costs: Pricing | None = None, classes: int = 2) -> Goal:
    """The `goal=` argument. The name "cost" stands for the costs, where given."""
    if isinstance(goal, Pricing):
        return goal
    if classes <= 2 and isinstance(goal, Constraint):
        return goal
    task = BINARY if classes <= 2 else MULTICLASS
    names = [name for metric in task.count_metrics for name in (metric.name, *metric.aliases)]
    if isinstance(goal, str) and goal in names:
        return task[goal].name
    if goal == "cost" and costs:
        return costs
    kinds = (
        "Costs, MinRecall, MinPrecision, MinSpecificity, MaxFlagged or "
        if classes <= 2
        else "a CostMatrix or "
    )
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
    metric = cost_per_row(goal) if isinstance(goal, Pricing) else BINARY[goal]
    assert isinstance(metric, CountRatio)
    values = apply(metric.ratio, tp, fp, fn, tn)
    return [-value for value in values] if metric.lower_is_better else values


def merit(goal: Goal, confusion: ConfusionCounts) -> float:
    """How good one outcome is, on the same scale."""
    if isinstance(goal, Pricing):
        return -cost_per_row(goal).of_counts(confusion)
    if not isinstance(confusion, Counts):
        return value_of(str(goal), confusion)
    if isinstance(goal, MinRecall) and not goal.is_sure(confusion):
        return nan
    if is_promise(goal) and not is_kept(goal, confusion):
        return nan
    return merits(goal, [confusion.tp], [confusion.fp], confusion)[0]


def is_promise(goal: object) -> TypeGuard[MinPrecision | MinSpecificity]:
    """Whether it is a floor on precision or specificity, with a confidence."""
    return isinstance(goal, MinPrecision | MinSpecificity) and goal.confidence is not None


def risk_of(goal: MinPrecision | MinSpecificity) -> float:
    """The chance of a false promise that one test may have."""
    tests = PRECISION_STARTS if isinstance(goal, MinPrecision) else 1
    return (1 - (goal.confidence or 0)) / tests


def is_kept(goal: MinPrecision | MinSpecificity, counts: Counts, design_effect: float = 1) -> bool:
    """A one-sided binomial test that the true share reaches the target."""
    table = weighted_table(counts).with_design_effect(design_effect)
    hits = table.moments(["tp" if isinstance(goal, MinPrecision) else "tn"])
    alarms, odds = table.moments(["fp"], with_pseudo=True), goal.target / (1 - goal.target)
    return chance_behind(hits, alarms, odds) <= risk_of(goal) * (1 + _ROUNDING)


def least_rows(goal: MinPrecision | MinSpecificity) -> int:
    """The fewest in the share's denominator that pass that test, if all of them are right."""
    return max(ceil(log(risk_of(goal)) / log(goal.target) - _ROUNDING), 1)


def is_met(goal: Goal | None, counts: ConfusionCounts) -> bool:
    """Whether a constraint holds on these very rows."""
    if not isinstance(goal, Constraint):
        return True
    own = as_counts(counts)
    return not isnan(merits(goal, [own.tp], [own.fp], own)[0])


def limited_metric(goal: Constraint) -> Metric:
    return FLAGGED_SHARE if isinstance(goal, MaxFlagged) else BINARY[goal.bound]


def measure_goal(goal: Goal, counts: ConfusionCounts, interval: str = "") -> str:
    """What a constraint limits, as these rows have it. `interval` follows the value."""
    assert isinstance(goal, Constraint) and isinstance(counts, Counts)
    unit = " by weight" if counts.is_weighted else ""
    if isinstance(goal, MaxFlagged):
        flagged = counts.tp + counts.fp
        share = f"{flagged / counts.total:.1%}"
        return f"{figures.fraction(flagged, counts.total)} are flagged{unit} ({share}{interval})"
    metric = BINARY[goal.bound]
    value = figures.ratio(metric.of_counts(counts))
    return (
        f"{metric.title} is {figures.fraction(*metric.fraction(counts))}{unit} ({value}{interval})"
    )


def describe_goal(goal: Goal) -> str:
    if isinstance(goal, Pricing):
        return f"the lowest cost ({goal})"
    if isinstance(goal, (MinRecall, MinPrecision, MinSpecificity)):
        sure = f", with {figures.percent(goal.confidence)} confidence" if goal.confidence else ""
        aim = "the fewest false alarms" if isinstance(goal, MinRecall) else "the most recall"
        return f"{aim} at a {goal.bound} of at least {goal.target:g}{sure}"
    if isinstance(goal, MaxFlagged):
        return f"the most recall with at most {figures.percent(goal.share)} of rows flagged"
    metric = next(m for t in (MULTICLASS, BINARY) for m in t.metrics(scores=True) if m.name == goal)
    return f"the {'lowest' if metric.lower_is_better else 'highest'} {metric.title}"


def metric_for(goal: Goal, task: Task) -> Metric:
    """What models are compared on. Under a constraint, that is what it leaves to gain."""
    if isinstance(goal, Pricing):
        return cost_per_row(goal)
    if isinstance(goal, Constraint):
        return task["specificity" if isinstance(goal, MinRecall) else "recall"]
    return task.find(goal)


def describe_outcome(goal: Constraint, counts: ConfusionCounts, limited: Estimate) -> str:
    """Whether a constraint is met on these rows, and what it leaves to gain."""
    counts, interval = as_counts(counts), ""
    if not isnan(limited.low):
        ends = figures.span(limited.low, limited.high)
        if isinstance(goal, MaxFlagged):
            ends = f"{limited.low:.1%} to {limited.high:.1%}"
        interval = f"; {figures.percent(limited.level)} interval {ends}"
    result = f"recall is {ratio(value_of('recall', counts))}"
    if isinstance(goal, MaxFlagged) and counts.tp:
        lift = value_of("precision", counts) * counts.total / counts.positives
        result += f", a lift of {amount(lift)} over flagging at random"
    elif goal.bound == "recall":
        result = f"specificity is {ratio(value_of('specificity', counts))}"
    met = "met" if is_met(goal, counts) else "not met"
    return (
        f"The goal was {describe_goal(goal)}. On these rows the limit is {met}: "
        f"{measure_goal(goal, counts, interval)}, and {result}. "
    )
