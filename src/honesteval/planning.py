"""How many rows would settle it? Sizes for an interval's width, or for a claim."""

from __future__ import annotations

from dataclasses import replace
from math import ceil, inf, isfinite, isnan

from ._inference.assess import Assessment
from ._inference.changes import too_few_groups
from ._inference.estimates import Estimates
from ._inference.sample_sizes import Forecast
from ._inputs.arguments import quote, read_level, read_positive_number, read_share, to_number
from ._metrics.count_ratios import Share
from ._metrics.metric import Metric, read_margin
from ._numerics.formulas import MAX_ROWS, Pair
from ._render.figures import counted, listed, percent, ratio, span
from ._sampling.evidence import Evidence, Settings
from ._tasks.registry import task_of
from .comparison import Comparison
from .costs import Costs
from .counts.confusion import ConfusionCounts
from .errors import InputError
from .verdict import Plan

__all__ = ["Plan", "rows_needed"]

# A range goes by the pilot's interval at this level, as safeguard power does (Perugini, 2014).
_RANGE_LEVEL = 0.6
_MORE_GROUPS = "Nor can a plan, as so few do not show how groups differ. Try more groups first."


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
        above: A bar that `passes` must find met: the metric is shown to be over it, or under it
            where lower is better, as for cost.
        power: With `above` or `by`, the share of tests that should succeed. The default is 0.8.
        level: The confidence level. The default is that of `expected`, or else 0.95.
        by: For a comparison, the margin by which the model must be shown to be no worse than
            the reference. With 0, which is the default, its lead must be shown.

    Returns:
        A `Plan`. From a report or a comparison it has a range too, as their figures are uncertain.
        A target that a billion rows cannot reach is an `InputError`.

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
    known = _read_expected(expected, level)
    chosen, counts = _read_metric(metric, known), known.evidence.counts
    value, forecast = known.value(chosen), Forecast(known, chosen)
    likely = forecast.limits(1, _RANGE_LEVEL)
    if width is not None:
        wanted = _read_width(width, chosen)
        growth, factors = forecast.growth_for_width(wanted), _factors_for_width(value, likely)
        aim = f"for a {percent(known.settings.level)} interval at most {wanted:g} wide"
    else:
        bar = _read_bar(above, chosen, value)
        growth, factors = forecast.growth_for_bar(bar, sure), _factors_for_bar(value, likely, bar)
        side = "over" if value > bar else "under"
        aim = f"to show that it is {side} {bar:g}, in {percent(sure)} of such tests"
    growth = _reachable(growth * forecast.units) / forecast.units
    groups = known.evidence.design.groups if known.evidence.is_grouped else None
    plan = _plan(growth, counts, groups, f"If {chosen.title} is {ratio(value)}", aim)
    if not isinstance(expected, Assessment):
        return plan
    plan = _from_pilot(plan, counts, likely, factors)
    caution = " A flawless figure seldom lasts: plan for less too." if value == 1 else ""
    return replace(plan, sentence=plan.sentence + caution)


def _level(level: float | None, default: float) -> float:
    return default if level is None else read_level(level)


def _read_expected(expected: ConfusionCounts | Assessment, level: float | None) -> Estimates:
    if not isinstance(expected, Assessment):
        if getattr(expected, "is_grouped", False):
            raise InputError(
                "expected counts rows that came in groups, and a plan from totals would be too "
                "small. Plan from the report that they came from."
            )
        return Estimates(Evidence(counts=expected), Settings(level=_level(level, 0.95)))
    if expected.estimates.lacks_groups:
        raise InputError(
            "expected was opened from JSON, which lacks its groups. Evaluate the rows again."
        )
    settings = expected.estimates.settings._replace(level=_level(level, expected.level))
    known = Estimates(expected.estimates.evidence, settings)
    if too_few := too_few_groups(known):
        raise InputError(f"{too_few} {_MORE_GROUPS}")
    return known


def _read_metric(name: object, known: Estimates) -> Metric:
    metric, costs = known.metric(name), known.settings.costs
    metric.check(known.evidence)
    needs_prices = metric.is_money and isinstance(costs, Costs) and costs.is_by_row
    if needs_prices and not known.evidence.parts:
        raise InputError(
            "expected was opened from JSON, which lacks each row's price. Evaluate the rows again."
        )
    if not isfinite(value := known.value(metric)):
        raise InputError(
            f"{metric.title} is {'undefined' if isnan(value) else 'infinite'} here. Plan with "
            "counts in which it has a value."
        )
    return metric


def _read_bar(above: object, metric: Metric, value: float) -> float:
    bar, (lowest, highest) = to_number(above), metric.bounds
    if not lowest < bar < highest:
        raise InputError(
            f"above is {quote(above)}; give a bar on the scale of {metric.title}, between "
            f"{lowest:g} and {highest:g}."
        )
    # A share may be shown to be over a bar whichever way is better.
    is_under = metric.lower_is_better and not (isinstance(metric, Share) and value > bar)
    if value >= bar if is_under else value <= bar:
        side, move = ("under", "Raise") if is_under else ("over", "Lower")
        raise InputError(
            f"{metric.title} is expected to be {ratio(value)}, so no number of rows can "
            f"show that it is {side} {bar:g}. {move} the bar, or improve the model."
        )
    return bar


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
    rows, sizes = _reachable(growth * counts.rows.total), task_of(counts).sizes(counts)
    positives = ceil(growth * sizes["positives"] - 1e-9) if "positives" in sizes else None
    among = "" if positives is None else f", with {counted(positives, 'positive')},"
    if groups is not None:
        among = f" in {counted(ceil(growth * groups - 1e-9), 'group')}{among}"
    sentence = f"{opening}, it takes {counted(rows, 'row')}{among} {aim}."
    return Plan(rows=rows, positives=positives, sentence=sentence)


def _factors_for_bar(value: float, likely: Pair, bar: float) -> list[float]:
    """At each limit, how many times the rows it takes. They go by the square of the gap."""
    gaps = ((limit - bar) / (value - bar) for limit in likely)
    return [gap**-2 if gap > 0 else inf for gap in gaps]


def _factors_for_width(value: float, likely: Pair) -> list[float]:
    """The same for a width. Rows go by the variance, and a margin shows that at its limit."""
    low, high = likely
    return [(2 * abs(limit - value) / (high - low or inf)) ** 2 for limit in likely]


def _from_pilot(plan: Plan, tested: ConfusionCounts, likely: Pair, factors: list[float]) -> Plan:
    more = plan.rows - round(tested.rows.total)
    beyond = "At least that many were tested."
    if more > 0:
        beyond = f"That is {more:,} more than were tested."
    fewest = max(ceil(plan.rows * min(*factors, 1)), 1)
    most = plan.rows * max(*factors, 1)
    rows_range = fewest, ceil(most) if most <= MAX_ROWS else None
    reach = f"{fewest:,} rows, or more than any test could hold"
    if most <= MAX_ROWS:
        reach = f"about {fewest:,} to {counted(ceil(most), 'row')}"
    doubt = (
        f"The figure is itself uncertain: over its {percent(_RANGE_LEVEL)} interval, "
        f"{span(*likely)}, it could take {reach}."
    )
    return replace(plan, rows_range=rows_range, sentence=f"{plan.sentence} {beyond} {doubt}")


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
    level = _level(level, result.level)
    if not pair.has_enough_groups(level):
        raise InputError(f"No claim can rest on {counted(pair.groups, 'group')}. {_MORE_GROUPS}")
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
    rows = _reachable(pair.rows_for(margin, level, power, tested) or inf)
    claim = f"is no worse by {margin:g}" if margin else "is the better"
    aim = f"to show that {name} {claim}, in {percent(power)} of such tests"
    plan = _plan(
        rows / tested, result.sizes, result.groups, f"If {title} is {ratio(pair.value)}", aim
    )
    likely, bar = pair.limits(_RANGE_LEVEL), margin if metric.lower_is_better else -margin
    return _from_pilot(plan, result.sizes, likely, _factors_for_bar(pair.value, likely, bar))


def _reachable(rows: float) -> int:
    if rows > MAX_ROWS:
        raise InputError(
            f"That would take more than {MAX_ROWS:,} rows, if any number would do. Ask for less."
        )
    return ceil(rows - 1e-9)
