"""Tests of period after period against one release, whose level holds however many there are.

Each figure is turned into a rate of bad events, and its limits into the number of independent
rows that would give them. So groups, weights, prices and stored reports all take one path.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import exp, fsum, hypot, inf, log, sqrt
from typing import NamedTuple

from .._stats.distributions import beta_cdf, beta_quantile, normal_quantile, t_quantile
from ..intervals import Estimate
from .change_tests import Line

# How many of the latest periods are pooled. Short windows see a collapse, and long ones a drift.
WINDOWS = (1, 2, 4, 8, 16, 32)
_MOST_ROWS = 1e15
# A cost has no useful upper bound. Under one this many times the release's, it follows a Gamma.
_COST_CEILING = 1e6
_BISECTIONS = 24


class Alert(NamedTuple):
    """The shortest run of periods that shows a move, by their positions, and its pooled value."""

    window: Sequence[int]
    value: float


@dataclass(frozen=True)
class _Rate:
    """A figure from 0 to 1, where higher is the move that is looked for."""

    value: float
    low: float
    high: float
    level: float
    # Of a mean over periods: the rows or weight behind it, which its errors do not move.
    weight: float
    # One less than its groups, or inf without groups.
    degrees: float

    @cached_property
    def size_below(self) -> float:
        return _effective_size(self.value, self.low, self.level)

    @cached_property
    def size_above(self) -> float:
        return _effective_size(1 - self.value, 1 - self.high, self.level)


def _effective_size(rate: float, low: float, level: float) -> float:
    """The independent rows whose exact lower limit that is. They hold at least one event."""
    if low >= rate:
        return _MOST_ROWS
    fewest, most = log(1 / rate), log(_MOST_ROWS)
    for _ in range(_BISECTIONS if low > 0 else 0):
        size = exp(middle := (fewest + most) / 2)
        tail = beta_cdf(low, 1 - low, rate * size, (1 - rate) * size + 1)
        fewest, most = (middle, most) if tail > (1 - level) / 2 else (fewest, middle)
    return exp(fewest)


def _margin_below(rate: float, size: float, degrees: float, level: float, risk: float) -> float:
    """Down to the exact limit at a one-sided `risk`, after Korn and Graubard (1998)."""
    if size >= _MOST_ROWS:
        return 0.0
    if degrees < inf:
        # The size allows for few groups at the report's level, and t's far tail is heavier still.
        near, far = (t_quantile(p, degrees) / normal_quantile(p) for p in ((1 - level) / 2, risk))
        size *= min(near / far, 1) ** 2
    return rate - beta_quantile(risk, rate * size, (1 - rate) * size + 1)


def _is_above(window: Sequence[_Rate], release: _Rate, risk: float, release_margin: float) -> bool:
    weight = fsum(period.weight for period in window)
    rate = _pooled(window)
    if rate - release.value <= release_margin:
        return False
    # A period's events come in lumps of weight / size, and the lumps' mean size is by event.
    lumps = fsum(p.weight**2 * p.value / p.size_below for p in window if p.value)
    degrees = fsum(period.degrees for period in window)
    margin = _margin_below(rate, weight**2 * rate / lumps, degrees, release.level, risk)
    return rate - release.value > hypot(margin, release_margin)


def _pooled(window: Sequence[_Rate]) -> float:
    return sum(p.weight * p.value for p in window) / sum(p.weight for p in window)


def _spent(look: int) -> float:
    """The share of the risk for a look, from the first on. The shares sum to 1."""
    return 2 / sqrt(look + 3) - 2 / sqrt(look + 4)


def _windows_above(
    periods: Sequence[_Rate], release: _Rate, risk: float
) -> Iterator[tuple[int, int]]:
    """The start and end of the shortest window that shows a rise, at each look that has one."""
    earliest, alerted_rate, release_margin = 0, -inf, 0.0
    for look, latest in enumerate(periods, 1):
        if latest.high < alerted_rate:
            # It has recovered, so the bad periods must not condemn those that follow.
            earliest, alerted_rate = look - 1, -inf
        starts = dict.fromkeys(max(look - length, earliest) for length in WINDOWS)
        # The release's margin only grows, so an earlier look's rules out most windows quickly.
        least = release.value + release_margin
        if not (above := [start for start in starts if _pooled(periods[start:look]) > least]):
            continue
        # The release's luck is the same at every look, so it need not be paid for in full each
        # time. At a fixed risk, though, a lucky release would raise an alert sooner or later.
        spent, good = _spent(look), 1 - release.value
        release_margin = _margin_below(
            good, release.size_above, release.degrees, release.level, risk * sqrt(spent) / 2
        )
        for start in above:
            if _is_above(periods[start:look], release, risk * spent / len(starts), release_margin):
                alerted_rate = _pooled(periods[start:look])
                yield start, look
                break


def alerts(
    lines: Mapping[int, Line],
    direction: int,
    risk: float,
    groups: Sequence[float | None],
    release_groups: float | None,
) -> dict[int, Alert]:
    """The periods at which a figure is shown to have risen (1) or fallen (-1) since the release.

    `lines` and `groups` go by the periods' positions. Of a figure that has not moved, `risk` is
    the chance of ever raising an alert. No alert depends on a later period.
    """
    if not lines:
        return {}
    first = next(iter(lines.values()))
    ceiling = _COST_CEILING * first.then.high if first.metric.is_money else 1

    def rate(figure: Estimate, weight: float, groups: float | None) -> _Rate:
        ends = (min(end / (ceiling or 1), 1) for end in (figure.low, figure.value, figure.high))
        low, value, high = sorted(end if direction > 0 else 1 - end for end in ends)
        return _Rate(value, low, high, figure.level, weight, groups - 1 if groups else inf)

    positions = list(lines)
    periods = [rate(line.now, weight_of(line), groups[n]) for n, line in lines.items()]
    windows = _windows_above(periods, rate(first.then, 1, release_groups), risk)
    return {
        positions[end - 1]: Alert(window, pooled_value([lines[n] for n in window]))
        for start, end in windows
        for window in [positions[start:end]]
    }


def weight_of(line: Line) -> float:
    """A ratio is pooled by its denominator, which makes it the ratio of the totals."""
    return line.now.denominator or line.counts[1].total


def pooled_value(lines: Sequence[Line]) -> float:
    return fsum(weight_of(line) * line.now.value for line in lines) / fsum(map(weight_of, lines))
