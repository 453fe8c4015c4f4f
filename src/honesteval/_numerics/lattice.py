"""Gamma variates on a lattice, which covers their joint range more evenly than chance."""

from __future__ import annotations

from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate, repeat
from math import exp, log, sqrt
from operator import itemgetter
from statistics import NormalDist

from .weights import WeightMoments

# Korobov's rules: a prime number of points, and the multiplier from one axis to the next.
_RULES = ((1021, 807), (2039, 401), (8191, 2401), (65_521, 16_103), (262_139, 83_308))
# Past this level, too few points fall in a tail to place a limit.
HIGHEST_LEVEL = 0.9999
# From this shape on, a Gamma's cube root is normal to four digits.
_NORMAL_SHAPE = 30.4
_GRID = 300


def lattice_columns(cells: Iterable[WeightMoments], level: float) -> list[list[float]]:
    """Each cell's values on an axis of its own, at enough points for 25 to fall in each tail."""
    size, multiplier = next((rule for rule in _RULES if rule[0] * (1 - level) >= 50), _RULES[-1])
    return [
        list(_axis(size, pow(multiplier, axis, size), axis)(_quantiles(cell, size)))
        for axis, cell in enumerate(cells)
    ]


@lru_cache(16)
def _axis(size: int, stride: int, number: int) -> Callable[[list[float]], Iterable[float]]:
    # The shift keeps the first point off the corner where every cell is least.
    start = int(size * (number * 0.6180339887 % 1))
    return itemgetter(*(i % size for i in range(start, start + size * stride, stride)))


@lru_cache(2)
def _normals(size: int) -> list[float]:
    return list(map(NormalDist().inv_cdf, ((point + 0.5) / size for point in range(size))))


def _quantiles(cell: WeightMoments, size: int) -> list[float]:
    shape, weight = cell.effective_size, float(cell.weight)
    if not shape:
        return [weight] * size
    if shape > _NORMAL_SHAPE:  # Wilson and Hilferty
        centre, spread = 1 - 1 / (9 * shape), 1 / (3 * sqrt(shape))
        return [weight * (centre + spread * z) ** 3 for z in _normals(size)]
    scale = cell.typical
    return [scale * quantile for quantile in _skewed_quantiles(shape, size)]


@lru_cache(32)  # small counts come up again in every fold and segment
def _skewed_quantiles(shape: float, size: int) -> array[float]:
    # This root of a Gamma has a bounded density, which a grid can sum and invert.
    root = max(3, 1 / shape)
    step, power = (shape + 7 * sqrt(shape) + 12) ** (1 / root) / _GRID, shape * root - 1
    middles = [(slot + 0.5) * step for slot in range(_GRID)]
    density = [exp(power * log(y) - y**root) for y in middles]
    upto = list(accumulate(density))
    each = upto[-1] / size
    wanted = [(point + 0.5) * each for point in range(size)]
    # The small term keeps a cell that holds rows from underflowing to empty.
    quantiles = [
        ((slot + 1 - (upto[slot] - mass) / density[slot]) * step) ** root + 1e-30
        for mass, slot in zip(wanted, map(bisect_left, repeat(upto), wanted))
    ]
    return array("d", quantiles)
