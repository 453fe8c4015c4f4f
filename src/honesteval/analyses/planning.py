"""How many rows would settle it? Sizes for an interval's width, or for a claim."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass, replace
from math import ceil, exp, inf, isfinite, isnan, log1p, sqrt

from .._assessment.assess import Assessment
from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings
from .._assessment.groups import too_few_groups
from .._assessment.metric import CLOPPER_PEARSON, CountRatio, Metric, Share, as_counts
from .._assessment.task import task_of
from .._figures import counted, listed, percent, ratio, span
from .._inputs.arguments import quote, read_level, read_positive_number, read_share, to_number
from .._stats.clusters import least_p
from .._stats.distributions import binomial_tail, normal_quantile, normal_tail
from .._stats.formulas import Pair
from .._text import Block, Heading, Paragraph
from ..costs import Costs
from ..counts import ConfusionCounts, Counts, at_prevalence, cells_of, combine, make_counts
from ..errors import InputError
from ..result import Answer
from ..scores.vectors import MAX_ROWS, least
from .comparison import Comparison, read_margin

# A range goes by the pilot's interval at this level, as safeguard power does (Perugini, 2014).
_RANGE_LEVEL = 0.6
_MORE_GROUPS = "Nor can a plan, as so few do not show how groups differ. Try more groups first."


@dataclass(frozen=True, kw_only=True)
class Plan(Answer):
    """A size of test set. It prints as its sentence.

    Attributes:
        rows: The rows that it takes.
        positives: Of two classes, the positives expected among them.
        rows_range: From a report or a comparison, about the fewest and the most rows that it
            could take, over the 60% interval of the figure. The most is None if no number may do.
        sentence: The plan and what it assumes.
    """

    rows: int
    positives: int | None
    rows_range: tuple[int, int | None] | None = None
    sentence: str

    def __repr__(self) -> str:
        return self.sentence

    def _blocks(self) -> list[Block]:
        return [Heading("Plan for the test set"), Paragraph(self.sentence)]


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
        if any(argument is not None for argument in (metric, width, above)):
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
        interval = f"{percent(known.settings.level)} interval"
        aim = f"for a {interval} of {chosen.title} at most {wanted:g} wide"
    else:
        bar = _read_bar(above, chosen, value)
        growth, factors = forecast.growth_for_bar(bar, sure), _factors_for_bar(value, likely, bar)
        side = "over" if value > bar else "under"
        aim = f"to show that {chosen.title} is {side} {bar:g}, in {percent(sure)} of such tests"
    growth = _reachable(growth * forecast.units) / forecast.units
    groups = known.evidence.design.groups if known.evidence.is_grouped else None
    plan = _plan(growth, counts, groups, f"{aim}, if its true value is {ratio(value)}")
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
    if expected.counts.is_estimated and not expected.estimates.evidence.parts:
        raise InputError(
            "expected was opened from JSON, which lacks its strata. Evaluate the rows again."
        )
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
    is_sole = name is None and len(known) == 1
    metric, costs = known.metric(next(iter(known)) if is_sole else name), known.settings.costs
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


def _plan(growth: float, counts: ConfusionCounts, groups: float | None, aim: str) -> Plan:
    rows, sizes = _reachable(growth * counts.rows.total), task_of(counts).sizes(counts)
    positives = ceil(growth * sizes["positives"] - 1e-9) if "positives" in sizes else None
    among = "" if positives is None else f", with {counted(positives, 'positive')},"
    if groups is not None:
        among = f" in {counted(ceil(growth * groups - 1e-9), 'group')}{among}"
    sentence = f"It takes {counted(rows, 'row')}{among} {aim}."
    if counts.is_estimated:
        sentence += (
            f" Those are rows to label, picked as now from {ceil(growth * counts.total):,} in all. "
            "From fewer, it takes more labels, and the rows at hand may not be enough."
        )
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
        f"It could take {reach}, as that figure is itself uncertain "
        f"({percent(_RANGE_LEVEL)} interval {span(*likely)})."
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
        rows / tested, result.sizes, result.groups, f"{aim}, if {title} is {ratio(pair.value)}"
    )
    likely, bar = pair.limits(_RANGE_LEVEL), margin if metric.lower_is_better else -margin
    return _from_pilot(plan, result.sizes, likely, _factors_for_bar(pair.value, likely, bar))


def _reachable(rows: float) -> int:
    if rows > MAX_ROWS:
        raise InputError(
            f"That would take more than {MAX_ROWS:,} rows, if any number would do. Ask for less."
        )
    return ceil(rows - 1e-9)


# So many times the rows are past every allowance for small samples.
_VAST = 1e6
# The exact power is checked at so many sizes under the one where it is sure to hold.
_MOST_STEPS = 2000
# A weighted plan is tried on so many samples, at sizes that are this far apart.
_TRIALS, _STEP = 256, 1.04
# Multiples of these, less their whole parts, fill a cube evenly (Richtmyer, 1951).
_STRIDES = [sqrt(prime) for prime in (2, 3, 5, 7, 11, 13, 17, 19)]


class Forecast:
    """A metric on other amounts of rows like these. A growth is inf where none would do."""

    def __init__(self, expected: Estimates, metric: Metric) -> None:
        self._metric, self._evidence, self._settings = metric, expected.evidence, expected.settings
        self._value, self._level = expected.value(metric), expected.settings.level
        self._influence = metric.influence(self._evidence) if self._evidence.is_grouped else None
        counts = self._evidence.counts
        # Sizes go by the rows that the metric rests on, such as the positives for recall.
        self.units = _planning_rows(metric, counts)
        # What a pseudo-observation weighs depends on how many rows its cell holds.
        self._weighted: Counts | None = None
        is_ratio = isinstance(metric, CountRatio) and not counts.is_estimated
        if is_ratio and as_counts(counts).sample.is_weighted:
            self._weighted = as_counts(counts).sample

    def limits(self, growth: float, level: float) -> Pair:
        """The interval on so many times the rows. Fewer rows act as a design effect does."""
        if self._weighted is None:
            settings = self._settings._replace(level=level)
            return self._metric.interval(self._evidence, settings, self._effect(growth) / growth)
        grown = combine(lambda table: (cell * growth for cell in cells_of(table)), self._weighted)
        return self._limits_of(grown, level, self._effect(growth))

    def growth_for_width(self, width: float) -> float:
        def is_narrow(growth: float) -> bool:
            low, high = self.limits(growth, self._level)
            return high - low <= width

        return self._least_growth(is_narrow)

    def growth_for_bar(self, bar: float, power: float) -> float:
        """For the limit on the bar's side to clear it, in a share `power` of the tests."""
        if self._metric.method(self._evidence, self._settings).name == CLOPPER_PEARSON.name:
            return self._exact_growth(bar, power)
        growth = self._large_sample_growth(bar, power)
        if self._weighted is None or growth == inf:
            return growth
        start = growth / 2
        steps = least(lambda n: n > 256 or self._tried_power(bar, start * _STEP**n) >= power)
        return start * _STEP**steps if steps and steps <= 256 else inf

    def _effect(self, growth: float) -> float:
        design, of_scores = self._evidence.design, self._metric.uses_scores
        return design.effect(self._influence, self._level, of_scores=of_scores, growth=growth)

    def _limits_of(self, sample: Counts, level: float, effect: float) -> Pair:
        evidence = Evidence(counts=at_prevalence(sample, self._evidence.prevalence))
        return self._metric.interval(evidence, self._settings._replace(level=level), effect)

    def _has_enough_groups(self, growth: float) -> bool:
        design = self._evidence.design
        return not design.is_grouped or least_p(design.groups * growth) <= (1 - self._level) / 2

    def _least_growth(self, is_enough: Callable[[float], bool]) -> float:
        units = self.units
        size = least(lambda n: self._has_enough_groups(n / units) and is_enough(n / units))
        return inf if size is None else size / units

    def _large_sample_growth(self, bar: float, power: float) -> float:
        """The gap to the bar must hold the interval's margin, and the luck of the value."""
        side, gap = int(bar > self._value), abs(bar - self._value)
        for_level, for_power = -normal_quantile((1 - self._level) / 2), normal_quantile(power)
        low, high = self.limits(_VAST, self._level)
        error = (high - low) / (2 * for_level) * sqrt(_VAST)
        level_of_both = 1 - 2 * normal_tail(min(max(for_level + for_power, 0), 7))

        def is_clear(growth: float) -> bool:
            margin, of_both = (
                abs(self.limits(growth, level)[side] - self._value)
                for level in (self._level, level_of_both)
            )
            # The first sum takes the spread at the value, and the second that at the bar. A sample
            # that just passes lies between them.
            return (margin + for_power * error / sqrt(growth) + of_both) / 2 <= gap

        return self._least_growth(is_clear)

    def _tried_power(self, bar: float, growth: float) -> float:
        """The share of samples that clear the bar. One heavy row can decide, so no formula does."""
        assert self._weighted is not None
        if not self._has_enough_groups(growth):
            return 0.0
        independent, cleared = growth / self._effect(growth), 0
        for trial in range(1, _TRIALS + 1):
            sample = _drawn(self._weighted, independent, [trial * s % 1 for s in _STRIDES])
            if (sample.positives and sample.negatives) or not self._evidence.prevalence:
                low, high = self._limits_of(sample, self._level, 1)
                cleared += high <= bar if bar > self._value else low >= bar
        return cleared / _TRIALS

    def _exact_growth(self, bar: float, power: float) -> float:
        fraction = self._metric.plain_fraction(self._evidence.counts.rows)
        assert fraction is not None
        hits, trials = fraction
        if self._metric.name == "f1":  # it rises with the share tp / (tp + fp + fn)
            hits, trials, bar = hits / 2, trials - hits / 2, bar / (2 - bar)
        chance = hits / trials
        if chance < bar:
            chance, bar = 1 - chance, 1 - bar
        return _trials_to_show(chance, bar, power, (1 - self._level) / 2) / trials


def _drawn(expected: Counts, growth: float, chances: list[float]) -> Counts:
    """A sample at these quantiles: each cell's rows are Poisson, and their weight log-normal."""
    weights, rows, squares = [], [], []
    cells = zip(*map(cells_of, (expected, expected.rows, expected.squares)))
    for (weight, size, square), of_rows, of_weight in zip(cells, chances[:4], chances[4:]):
        count = _poisson_quantile(of_rows, size * growth) if weight else 0
        total = scatter = 0.0
        if count:
            scatter = max(square * size / weight**2 - 1, 0)
            spread = sqrt(log1p(scatter / count))
            total = count * weight / size * exp(spread * (normal_quantile(of_weight) - spread / 2))
        weights.append(total)
        rows.append(count)
        squares.append(total * total / (count or 1) * (1 + scatter))
    return make_counts(weights, rows, squares)


def _poisson_quantile(chance: float, mean: float) -> int:
    if mean > 100:
        return round(mean + normal_quantile(chance) * sqrt(mean))
    count, term = 0, exp(-mean)
    while (chance := chance - term) > 0:
        count += 1
        term *= mean / count
    return count


def _trials_to_show(chance: float, bar: float, power: float, tail: float) -> float:
    """Exact power rises in a sawtooth. This is where it last dips under the target."""

    def power_at(size: int, parts: int) -> float:
        """With one part to a hit this is exact. With many, it is the foot of the sawtooth."""
        fewest = bisect_left(
            range(size * parts + 1),
            True,
            key=lambda hits: binomial_tail(hits / parts, size - hits / parts, bar) <= tail,
        )
        needed = fewest / parts + (parts > 1)
        return binomial_tail(needed, size - needed, chance) if needed <= size else 0

    if (safe := least(lambda size: power_at(size, 1024) >= power)) is None:
        return inf
    sizes = range(safe - 1, max(safe - _MOST_STEPS, 0) - 1, -1)
    return next((size for size in sizes if power_at(size, 1) < power), sizes[-1] - 1) + 1


def _planning_rows(metric: Metric, counts: ConfusionCounts) -> float:
    """The rows that a plan is sized by, such as the positives for recall."""
    if not isinstance(metric, Share) or metric.exact_method is not CLOPPER_PEARSON:
        return counts.rows.total
    cells = cells_of(as_counts(counts.rows))
    return sum(cells[cell] for side in metric.misses_and_hits for cell in side)
