"""The one distribution that every limit is a quantile of, and the sum of two margins."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import repeat
from math import inf, isnan, sqrt
from operator import mul
from typing import NamedTuple

from .distributions import log_gamma_ratio_quantile, normal_quantile
from .formulas import Pair
from .vectors import Vector, combined, is_array

# A value between its limits: (low, value, high).
Triple = tuple[float, float, float]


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
        if is_array(values):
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


def summed_margin(first: float, second: float, correlation: float = 0) -> float:
    """The margin of a difference, from one margin of each side (Zou and Donner, 2008)."""
    square = first * first + second * second - 2 * correlation * first * second
    return inf if isnan(square) else sqrt(max(square, 0))


def recovered_limits(first: Triple, second: Triple, correlation: float = 0) -> Pair:
    """The limits of the first less the second, however skewed their own intervals are."""
    (low, value, high), (other_low, other, other_high) = first, second
    return (
        value - other - summed_margin(value - low, other_high - other, correlation),
        value - other + summed_margin(high - value, other - other_low, correlation),
    )
