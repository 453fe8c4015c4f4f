"""How many times the expected rows it takes for a metric's own interval to do something."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable
from math import exp, inf, log1p, sqrt

from .._metrics.count_ratios import CLOPPER_PEARSON, F1, CountRatio, as_counts
from .._metrics.metric import Metric
from .._numerics.distributions import binomial_tail, normal_quantile, normal_tail
from .._numerics.formulas import Pair, least
from .._numerics.significance import least_p
from .._sampling.evidence import Evidence
from ..counts.two_classes import Counts, at_prevalence, cells_of, combine, make_counts
from .estimates import Estimates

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
        self.units = metric.planning_rows(counts)
        # What a pseudo-observation weighs depends on how many rows its cell holds.
        self._weighted: Counts | None = None
        if isinstance(metric, CountRatio) and as_counts(counts).sample.is_weighted:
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
        if isinstance(self._metric, F1):  # it rises with the share tp / (tp + fp + fn)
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
