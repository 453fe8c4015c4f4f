"""How many rows would settle it? Sizes for an interval's width, or for a claim."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from math import ceil, isfinite, isnan

from ._inference.assess import Assessment
from ._inference.estimates import Estimates
from ._inputs.arguments import quote, read_level, read_positive_number, read_share
from ._metrics.count_ratios import Share
from ._metrics.metric import Metric, read_margin
from ._metrics.row_ratios import RowsRight
from ._numerics.distributions import binomial_tail
from ._numerics.formulas import MAX_ROWS, gradient, least
from ._numerics.influence import TableInfluence
from ._render.figures import counted, listed, percent, ratio
from ._sampling.evidence import Evidence, Settings
from ._tasks.registry import task_of
from .comparison import Comparison
from .counts.confusion import ConfusionCounts
from .counts.two_classes import CELL_NAMES
from .errors import InputError
from .verdict import Plan

__all__ = ["Plan", "rows_needed"]


def rows_needed(
    expected: ConfusionCounts | Assessment | Comparison,
    metric: str | Metric | None = None,
    *,
    width: float | None = None,
    above: float | None = None,
    power: float | None = None,
    level: float | None = None,
    by: float | None = None,
) -> Plan:
    """Plan the size of a test set.

    Args:
        expected: What you expect to see: counts at any scale, a report, or a comparison of two
            models. Its class shares, weights and groups are taken to go on.
        metric: The metric to plan for. A comparison has its own.
        width: The widest interval that you can use, from its lower limit to its upper.
        above: A bar that a share, or the positive class's F1, must be shown to be over.
        power: With `above` or `by`, the share of tests that should succeed. The default is 0.8.
        level: The confidence level. The default is that of `expected`, or else 0.95.
        by: For a comparison, the margin by which the model must be shown to be no worse than
            the reference. With 0, which is the default, its lead must be shown.

    Returns:
        A `Plan`. A target that a billion rows cannot reach is an `InputError`.

    >>> from honesteval import Counts
    >>> rows_needed(Counts(tp=9, fp=5, fn=1, tn=85), "recall", width=0.1).positives
    158
    """
    sure = read_share(0.8 if power is None else power, "power", 0.8)
    if isinstance(expected, Comparison):
        if any(own is not None for own in (metric, width, above)):
            raise InputError("A comparison has its own metric. Give only by=, power= and level=.")
        return _for_comparison(expected, 0.0 if by is None else by, sure, level)
    if not isinstance(expected, Assessment | ConfusionCounts):
        raise InputError(
            f"expected is of type {type(expected).__name__}; give Counts at any scale, a Report or "
            "a Comparison. For a mean over seeds or data sets, plan from one of its .parts."
        )
    if by is not None:
        raise InputError("by= is the margin of a comparison. Pass the result of compare.")
    if (width is None) == (above is None) or (above is None and power is not None):
        raise InputError("Give either width=, or above= with or without power=.")
    known = _read_expected(expected)
    chosen, evidence = known.metric(metric), known.evidence
    chosen.check(evidence)
    settings = known.settings._replace(level=_level(level, known.settings.level))
    if not isfinite(value := known.value(chosen)):
        raise InputError(
            f"{chosen.title} is {'undefined' if isnan(value) else 'infinite'} here. Plan with "
            "counts in which it has a value."
        )
    # Sizes go by the rows that the metric rests on, such as the positives for recall.
    units = chosen.planning_rows(evidence.counts)
    if width is not None:
        wanted = _read_width(width, chosen)
        size = _size_for_width(chosen, evidence, settings, wanted, units)
        aim = f"for a {percent(settings.level)} interval at most {wanted:g} wide"
    else:
        _check_is_share(chosen, evidence)
        bar = read_share(above, "above", 0.8)
        size = units * _growth_to_show(chosen, evidence, bar, sure, settings.level)
        aim = f"to show that it is over {bar:g}, in {percent(sure)} of such tests"
    groups = None
    if evidence.is_grouped:  # fewer groups than were tested cost more
        size, groups = (
            _in_groups(chosen, evidence, settings.level, size, units),
            evidence.design.groups,
        )
    opening = f"If {chosen.title} is {ratio(value)}"
    plan = _plan(ceil(size - 1e-9) / units, evidence.counts, groups, opening, aim)
    if not isinstance(expected, Assessment):
        return plan
    caution = " A flawless figure seldom lasts: plan for less too." if value == 1 else ""
    return replace(plan, sentence=plan.sentence + _beyond(plan, evidence.counts) + caution)


def _level(level: float | None, default: float) -> float:
    return default if level is None else read_level(level)


def _read_expected(expected: ConfusionCounts | Assessment) -> Estimates:
    if not isinstance(expected, Assessment):
        return Estimates(Evidence(counts=expected), Settings())
    if expected.estimates.lacks_groups:
        raise InputError(
            "expected was opened from JSON, which lacks its groups. Evaluate the rows again."
        )
    return expected.estimates


def _read_width(width: float, metric: Metric) -> float:
    wanted, (lowest, highest) = read_positive_number(width, "width"), metric.bounds
    if wanted >= highest - lowest:
        raise InputError(
            f"width is {quote(width)}, but {metric.title} runs from {lowest:g} to {highest:g}, so "
            "any rows would do. Give the width on that scale, such as 0.05 for five points."
        )
    return wanted


def _plan(
    growth: float, counts: ConfusionCounts, groups: float | None, opening: str, aim: str
) -> Plan:
    rows, sizes = _reachable(ceil(growth * counts.rows.total - 1e-9)), task_of(counts).sizes(counts)
    positives = ceil(growth * sizes["positives"] - 1e-9) if "positives" in sizes else None
    among = "" if positives is None else f", with {counted(positives, 'positive')},"
    if groups is not None:
        among = f" in {counted(ceil(growth * groups - 1e-9), 'group')}{among}"
    sentence = f"{opening}, it takes {counted(rows, 'row')}{among} {aim}."
    return Plan(rows=rows, positives=positives, sentence=sentence)


def _beyond(plan: Plan, tested: ConfusionCounts) -> str:
    more = plan.rows - round(tested.rows.total)
    return (
        f" That is {more:,} more than were tested."
        if more > 0
        else " At least that many were tested."
    )


def _for_comparison(result: Comparison, by: float, power: float, level: float | None) -> Plan:
    if len(result.estimates) != 2 or result.is_folds:
        raise InputError(
            "A plan is for two models on one test set, as more test rows do not shrink the luck of "
            "fitting that folds show. Compare just those two, on held-out rows."
        )
    ((name, pair),), metric = result.paired.items(), result.measure
    margin, title = read_margin(by, metric), f"{name} minus {result.reference} on {metric.title}"
    if result.over_limit:
        raise InputError(
            f"The goal's limit is broken by {listed(result.over_limit)}, and more rows do not mend "
            "that. Tune the threshold again, or compare by another metric."
        )
    if not pair.is_plannable:
        raise InputError(
            f"{title} has no variance to plan by, as it is too skewed or rests on too few rows. "
            "Compare by another metric, or on more rows."
        )
    if (-pair.value if metric.lower_is_better else pair.value) + margin <= 0:
        raise InputError(
            f"{title} is {ratio(pair.value)}, so if that holds, no number of rows can show it "
            f"to be {f'within {margin:g}' if margin else 'ahead'}. Give a larger by=, or swap the "
            f"models."
        )
    tested = result.sizes.rows.total
    rows = _reachable(pair.rows_for(margin, _level(level, result.level), power, tested))
    claim = f"is no worse by {margin:g}" if margin else "is the better"
    aim = f"to show that {name} {claim}, in {percent(power)} of such tests"
    plan = _plan(
        rows / tested, result.sizes, result.groups, f"If {title} is {ratio(pair.value)}", aim
    )
    caution = " A difference is itself uncertain: plan for a less favourable one too."
    return replace(plan, sentence=plan.sentence + _beyond(plan, result.sizes) + caution)


def _reachable(rows: int | None) -> int:
    if rows is None or rows > MAX_ROWS:
        raise InputError(
            f"That would take more than {MAX_ROWS:,} rows, if any number would do. Ask for less."
        )
    return rows


def _least(is_enough: Callable[[int], bool]) -> int:
    return _reachable(least(is_enough))


def _size_for_width(
    metric: Metric, evidence: Evidence, settings: Settings, width: float, units: float
) -> float:
    """For independent rows. Fewer rows act on an interval as a design effect does."""
    of_folds = metric.design_effect(evidence.ungrouped(), settings.level)

    def is_narrow(size: int) -> bool:
        low, high = metric.interval(evidence, settings, of_folds * units / size)
        return high - low <= width

    return _least(is_narrow)


def _in_groups(metric: Metric, evidence: Evidence, level: float, alone: float, units: float) -> int:
    alone /= metric.design_effect(evidence.ungrouped(), level)
    influence = metric.influence(evidence)
    effect = partial(evidence.design.effect, influence, level, of_scores=metric.uses_scores)
    return _least(lambda size: size >= alone * effect(growth=size / units) - 1e-9)


def _check_is_share(metric: Metric, evidence: Evidence) -> None:
    if not (
        isinstance(metric, Share | RowsRight)
        and metric.method(evidence, Settings()).name.startswith("Clopper")
    ):
        where = " at a prevalence" if evidence.prevalence else ""
        raise InputError(
            f"above= cannot plan for {metric.title}{where}. It is for a plain share of rows, such "
            "as accuracy or recall, and for the positive class's F1. Use width=."
        )


def _growth_to_show(
    metric: Metric, evidence: Evidence, bar: float, power: float, level: float
) -> float:
    """How many times the expected rows it takes."""
    influence = metric.influence(evidence)
    assert isinstance(influence, TableInfluence)
    value, cells = influence.value, zip(CELL_NAMES, gradient(influence.ratio, (7, 3, 2, 11)))
    trials = influence.table.moments([name for name, slope in cells if slope])
    weight = 2 if metric.name == "f1" else 1

    def as_share(figure: float) -> float:
        return figure / (figure + weight * (1 - figure))

    if value <= bar:
        raise InputError(
            f"{metric.title} is expected to be {ratio(value)}, so no number of rows can "
            f"show that it is over {bar:g}. Lower the bar, or improve the model."
        )
    needed = _trials_to_show(as_share(value), as_share(bar), power, (1 - level) / 2)
    return needed / trials.effective_size


# The exact power is checked at so many sizes under the one where it is sure to hold.
_MOST_STEPS = 2000


def _trials_to_show(chance: float, bar: float, power: float, tail: float) -> int:
    """Exact power rises in a sawtooth. This is where it last dips under the target."""

    def power_at(size: int, parts: int) -> float:
        """With one part to a hit this is exact. With many, it is the foot of the sawtooth."""
        least = bisect_left(
            range(size * parts + 1),
            True,
            key=lambda hits: binomial_tail(hits / parts, size - hits / parts, bar) <= tail,
        )
        needed = least / parts + (parts > 1)
        return binomial_tail(needed, size - needed, chance) if needed <= size else 0

    safe = _least(lambda size: power_at(size, 1024) >= power)
    sizes = range(safe - 1, max(safe - _MOST_STEPS, 0) - 1, -1)
    return next((size for size in sizes if power_at(size, 1) < power), sizes[-1] - 1) + 1
