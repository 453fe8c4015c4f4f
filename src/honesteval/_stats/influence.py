"""A metric's limits, from how far each row moves it.

`Design.limits` asks for one limit at a time, by its `chance`: 0.025 or 0.975 at a level of 95%.
A ratio of four counts, such as recall, goes to `TableInfluence.tilted_limit`, and other metrics to
`Influence.limit`. Both add a pseudo-observation that favours the limit, take the variance, and
move the metric by `matched_shift`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import repeat
from math import exp, inf, isfinite, log, sqrt
from operator import add, mul
from typing import NamedTuple

from .distributions import log_gamma_ratio_quantile, logistic, normal_quantile
from .formulas import Pair, Ratio, TwoByTwo, divide, gradient
from .vectors import Vector, combined, has_dtype
from .weights import WeightedTable


class Cells(NamedTuple):
    """Rows that share a derivative. A row is the smallest cell.

    A unit of weight in a cell moves the metric by (value - centre) x scale.
    """

    values: Iterable[float] | Vector
    # Each cell's summed squared weight. With None, each is one row of weight 1.
    squares: Iterable[float] | None = None
    centre: float = 0
    scale: float = 1


class Variance(NamedTuple):
    """A variance, split between the rows that raise the metric and those that lower it."""

    rising: float
    falling: float

    @property
    def total(self) -> float:
        return self.rising + self.falling


def variance_of(cells: Iterable[Cells]) -> Variance:
    """The variance on independent rows: the sum of squared weight x squared derivative."""
    rising = falling = 0.0
    for values, squares, centre, scale in cells:
        above = below = 0.0
        if has_dtype(values):
            gaps: Vector = values
            gaps = gaps - centre
            terms = gaps * gaps if squares is None else combined(mul, gaps * gaps, squares)
            above, below = float(terms @ (gaps > 0)), float(terms @ (gaps < 0))
        else:
            for value, square in zip(values, repeat(1) if squares is None else squares):
                gap = value - centre
                if gap > 0:
                    above += square * gap * gap
                elif square:
                    below += square * gap * gap
        above, below = (below, above) if scale < 0 else (above, below)
        rising, falling = rising + above * scale * scale, falling + below * scale * scale
    return Variance(rising, falling)


def matched_shift(chance: float, variance: Variance, scale: float) -> float:
    """A quantile of `scale` times the log of one Gamma over another, matched to a variance.

    The rows that raise the metric give the first Gamma its shape, and those that lower it the
    second. For a plain share those shapes are its hits and its misses, and the shift is that of
    its log odds, so the limits are Clopper and Pearson's. The larger the scale, the less skew.
    """
    if scale == inf:
        return normal_quantile(chance) * sqrt(variance.total)
    shapes = (scale / part * scale if part else inf for part in variance)
    return scale * log_gamma_ratio_quantile(chance, *shapes)


# Gives, by stratum, the metric's derivative in the weight of each row.
RowDerivatives = Callable[[], Sequence[Vector]]

LOWER, UPPER = 0, 1
# Keeps an exponential from overflowing.
_LARGEST_LOG = 150


class Pull(NamedTuple):
    """A pseudo-observation: an added row that stands for an outcome a small sample can miss."""

    # How far it moves the metric toward its limit.
    move: float
    # How many rows share that move. It adds move^2 / rows to the variance.
    rows: float = 1
    # Its share of its class if it is an extreme score, which fades as real ones are seen. Else 0.
    fading_share: float = 0


# The pull on the lower limit, then the pull on the upper.
Pulls = tuple[Pull, Pull]
_NO_PULLS = Pull(0), Pull(0)


class Influence:
    """A metric's value, and how far each row and each pseudo-observation moves it.

    Args:
        value: The metric on these rows.
        rows: Its derivatives by row. Groups and paired differences read them.
        reach: By stratum, the furthest that one more row could move it. It is 0 where unused.
        pulls: The pseudo-observations of the lower limit and of the upper.
        cells: Its derivatives by cell, where that is quicker or there are only totals.
        bias: How far it is known to run high, and how far low.
        largest_cluster: Cap on a pseudo-error's cluster size. A larger observed design effect
            overrides it.
    """

    def __init__(
        self,
        value: float,
        rows: RowDerivatives,
        reach: Sequence[float],
        pulls: Pulls = _NO_PULLS,
        *,
        cells: Callable[[], Iterable[Cells]] | None = None,
        bias: Pair = (0, 0),
        largest_cluster: float = inf,
    ) -> None:
        self.value, self._rows, self.reach, self.pulls = value, rows, reach, pulls
        self.cells, self.bias, self.largest_cluster = cells, bias, largest_cluster

    @cached_property
    def rows(self) -> Sequence[Vector]:
        return self._rows()

    def tilted(self, side: int, variance: Variance, design_effect: float) -> tuple[float, Variance]:
        """The mean and variance after the pseudo-observation of one limit, less any bias."""
        pull, (rising, falling) = self.pulls[side], (part * design_effect for part in variance)
        # `toward` is the variance of the rows that move the metric toward this limit.
        toward, away = (rising, falling) if side == UPPER else (falling, rising)
        move, added, share = pull.move, pull.move**2 / pull.rows, pull.fading_share
        if share and added:
            # The pull is halved once the variance holds as much as two whole rows like it.
            kept = 1 / (1 + toward * pull.rows / added / 2)
            toward = (toward + added * kept) * (1 - share) ** 2
            away = (away * (1 - share) + added * kept * share) * (1 - share)
            move *= kept
        else:
            toward += added
        shift = move + self.bias[side]
        if side == UPPER:
            return self.value + shift, Variance(toward, away)
        return self.value - shift, Variance(away, toward)

    def limit(self, chance: float, variance: Variance, design_effect: float, bounds: Pair) -> float:
        """One limit. The metric is shifted on its log odds, which keeps it within its bounds."""
        mean, variance = self.tilted(chance > 0.5, variance, design_effect)
        lowest, highest = bounds
        if lowest == -inf:
            return mean + matched_shift(chance, variance, inf)
        below, above = mean - lowest, highest - mean
        if not (below > 0 and above > 0):
            return min(max(mean, lowest), highest)
        scale = 1 / (1 / below + 1 / above)
        shift = matched_shift(chance, variance, scale) / scale
        if highest == inf:
            return lowest + below * exp(min(shift, _LARGEST_LOG))
        return lowest + (highest - lowest) * logistic(log(below) - log(above) + shift)


class TableInfluence(Influence):
    """The influence on a ratio of four counts, which is worked out afresh for each limit.

    Args:
        ratio: The metric's formula.
        table: The counts.
        gaining: The cells that gain a pseudo-observation for the lower limit, and for the upper,
            as positions in (tp, fp, fn, tn). For recall they are ([2], [0]): a miss, then a hit.
        right_rows: Gives, by stratum, flags for the rows that are right.
        repeats: How often each of those rows was tested. The table is already divided by it.
    """

    def __init__(
        self,
        ratio: Ratio,
        table: WeightedTable,
        gaining: tuple[Sequence[int], Sequence[int]],
        right_rows: Callable[[], Sequence[bytes]],
        repeats: float = 1,
    ) -> None:
        self.ratio, self.table, self.gaining = ratio, table, gaining
        self._right_rows, self._repeats = right_rows, repeats
        self.value, self.bias, self.largest_cluster = divide(*ratio(*table.weights)), (0, 0), inf

    @cached_property
    def _padded_derivatives(self) -> TwoByTwo:
        """With one more row in each cell, no derivative is 0 or undefined by mere luck."""
        return gradient(self.ratio, TwoByTwo(*map(add, self.table.weights, self.table.pseudo)))

    @cached_property
    def derivatives(self) -> TwoByTwo:
        derivatives = gradient(self.ratio, self.table.weights)
        return derivatives if isfinite(sum(derivatives)) else self._padded_derivatives

    @cached_property
    def reach(self) -> Sequence[float]:  # type: ignore[override]
        tp, fp, fn, tn = map(abs, map(mul, self._padded_derivatives, self.table.pseudo))
        return [max(tp, fn) / self._repeats, max(fp, tn) / self._repeats]

    @cached_property
    def rows(self) -> Sequence[Vector]:
        return self.spread_over_rows(self.derivatives)

    def spread_over_rows(self, derivatives: TwoByTwo) -> list[list[float]]:
        """Give each row its cell's derivative: the positives in one list, then the negatives."""
        tp, fp, fn, tn = (derivative / self._repeats for derivative in derivatives)
        strata = zip(((fn, tp), (fp, tn)), self._right_rows())
        return [
            list(map(wrong_or_right.__getitem__, is_right)) for wrong_or_right, is_right in strata
        ]

    def tilted_limit(self, chance: float, design_effect: float) -> float:
        """One limit: the ratio of counts that are tilted toward it (Efron, 1981).

        Each count is scaled by exp(tilt x its move). On an unweighted share, `scale` and `tilt`
        make the result Clopper and Pearson's limit exactly: see `matched_shift`.
        """
        cells, squares = self._with_pseudo(chance > 0.5, design_effect)
        mean, slopes = divide(*self.ratio(*cells)), gradient(self.ratio, cells)
        rising, falling = variance = variance_of([Cells(slopes, squares)])
        if not (isfinite(mean) and variance.total > 0):
            return mean
        # How far one row of each cell moves the metric.
        moves = [
            slope * square / (cell or 1) for slope, square, cell in zip(slopes, squares, cells)
        ]
        skew = sum(
            abs(slope * move * move) * cell for slope, move, cell in zip(slopes, moves, cells)
        )
        # For a share p this is p(1 - p), which turns a shift in its log odds into one in p.
        scale = (rising * rising + falling * falling) / skew if skew else inf
        tilt = matched_shift(chance, variance, scale or inf) / variance.total
        factors = (exp(min(tilt * move, _LARGEST_LOG)) for move in moves)
        return divide(*self.ratio(*map(mul, cells, factors)))

    def _with_pseudo(self, side: int, design_effect: float) -> tuple[list[float], list[float]]:
        """The cells' weights and squared weights. A design effect makes rows fewer and heavier."""
        weights, squares, pseudo = self.table
        cells, squared = list(weights), [square * design_effect for square in squares]
        for cell in self.gaining[side]:
            cells[cell] += pseudo[cell] * design_effect
            squared[cell] += (pseudo[cell] * design_effect) ** 2
        return cells, squared
