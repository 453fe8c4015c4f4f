"""How many rows would settle it? Sizes for an interval's width, or for a claim."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from math import ceil, isnan

from ._inference.assess import Assessment
from ._inference.estimates import Estimates
from ._inference.limits import Limits
from ._inputs.arguments import quote, read_level, read_positive_number, read_share
from ._metrics.metric import Beside, Interval, Metric
from ._numerics.distributions import binomial_tail
from ._numerics.weights import WeightMoments
from ._render.figures import counted, percent, ratio
from ._sampling.evidence import Evidence, Settings
from .counts import Counts
from .counts.confusion import ConfusionCounts, pool, weighted_table
from .errors import InputError

__all__ = ["Plan", "rows_needed"]

MAX_ROWS = 10**9
# The exact power is checked at so many sizes under the one where it is sure to hold.
_MOST_STEPS = 2000


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A size of test set, with the positives expected in it. It prints as its sentence."""

    rows: int
    positives: int | None
    sentence: str

    def __repr__(self) -> str:
        return self.sentence


def rows_needed(
    expected: ConfusionCounts | Assessment,
    metric: str,
    *,
    width: float | None = None,
    above: float | None = None,
    power: float | None = None,
    level: float | None = None,
) -> Plan:
    """The rows for an interval of this `width`, or to show with `power` a value `above` a bar.

    `expected` is counts at any scale, or a report, whose weights and groups are taken to go on.

    >>> rows_needed(Counts(tp=9, fp=5, fn=1, tn=85), "recall", width=0.1).positives
    158
    """
    if not isinstance(expected, (Assessment, Counts)) and not hasattr(expected, "cells"):
        raise InputError(f"expected is {quote(expected)}; give Counts at any scale, or a Report.")
    if (width is None) == (above is None) or (above is None and power is not None):
        raise InputError("Give either width=, or above= with or without power=.")
    known = (
        expected.estimates
        if isinstance(expected, Assessment)
        else Estimates(Evidence(counts=expected), Settings())
    )
    chosen, confusion = known.metric(metric), known.evidence.counts
    settings = Settings(
        level=known.settings.level if level is None else read_level(level),
        costs=known.settings.costs,
    )
    if known.lacks_groups:
        raise InputError(
            "expected was opened from JSON, which lacks its groups. Evaluate the rows again."
        )
    if chosen.of_scores or isnan(value := chosen.value(confusion)):
        raise InputError(
            f"{chosen.title} {'is a metric of scores' if chosen.of_scores else 'is undefined here'}"
            ". Plan for a metric of counts, such as recall, with counts in which it has a value."
        )
    # Sizes go by the rows that the metric rests on, such as the positives for recall.
    is_share = chosen.interval is Interval.SHARE and chosen.beside is Beside.FRACTION
    units = chosen.fraction(confusion.rows)[1] if is_share else confusion.rows.total
    if width is not None:
        wanted = read_positive_number(width, "width")

        def is_narrow(size: int) -> bool:
            found = Estimates(Evidence(counts=pool([confusion], units / size)), settings).measure(
                chosen
            )
            return found.high - found.low <= wanted

        size = float(_least(is_narrow))
        aim = f"for a {percent(settings.level)} interval at most {wanted:g} wide"
    else:
        bar = read_share(above, "above", 0.8)
        sure = read_share(0.8 if power is None else power, "power", 0.8)
        size = units * _growth_to_show(chosen, known, bar, sure, settings.level)
        aim = f"to show that it is over {bar:g}, in {percent(sure)} of such tests"
    if known.evidence.is_grouped:  # fewer groups than were tested cost more
        effect_at, alone = Limits(known.evidence, settings).cost_of_groups(chosen, value), size
        size = _least(lambda grouped: grouped >= alone * effect_at(grouped / units) - 1e-9)
    growth = ceil(size - 1e-9) / units
    rows, raw = ceil(growth * confusion.rows.total - 1e-9), confusion.rows
    _check_reachable(rows)
    positives = ceil(growth * raw.positives - 1e-9) if isinstance(raw, Counts) else None
    among = "" if positives is None else f", with {counted(positives, 'positive')},"
    if known.evidence.is_grouped:
        groups = ceil(growth * known.evidence.clusters[0].groups - 1e-9)
        among = f" in {counted(groups, 'group')}{among}"
    sentence = f"If {chosen.title} is {ratio(value)}, it takes {counted(rows, 'row')}{among} {aim}."
    if isinstance(expected, Assessment):
        more = rows - round(raw.total)
        sentence += (
            f" That is {more:,} more than were tested."
            if more > 0
            else " At least that many were tested."
        )
        sentence += " A flawless figure seldom lasts: plan for less too." if value == 1 else ""
    return Plan(rows=rows, positives=positives, sentence=sentence)


def _check_reachable(rows: float) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"That would take more than {MAX_ROWS:,} rows, if any number would do. Ask for less."
        )


def _least(is_enough: Callable[[int], bool]) -> int:
    most = 1
    while not is_enough(most):
        _check_reachable(most)
        most *= 2
    return bisect_left(range(most + 1), True, lo=most // 2 + 1, key=is_enough)


def _growth_to_show(
    metric: Metric, known: Estimates, bar: float, power: float, level: float
) -> float:
    """How many times the expected rows it takes."""
    confusion, value = known.evidence.counts, known.value(metric)
    if known.limits.is_drawn(metric) or metric.interval is Interval.JACKKNIFE:
        where = " at a prevalence" if known.evidence.prevalence else ""
        raise InputError(
            f"above= is for plain shares and F1, and {metric.title}{where} is neither. Use width=."
        )
    if value <= bar:
        raise InputError(
            f"{metric.title} is expected to be {ratio(value)}, so no number of rows can "
            f"show that it is over {bar:g}. Lower the bar, or improve the model."
        )
    trials = WeightMoments(confusion.total, confusion.squares.total)
    if isinstance(confusion, Counts):
        hits, misses = metric.hits_and_misses()
        trials = weighted_table(confusion).moments([*hits, *misses])
    if metric.interval is Interval.F1:  # which rises with the share tp / (tp + fp + fn)
        value, bar = value / (2 - value), bar / (2 - bar)
    return _trials_to_show(value, bar, power, (1 - level) / 2) / trials.effective_size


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
