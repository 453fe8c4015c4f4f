"""Gamma variates on a lattice, which covers their joint range more evenly than chance."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable
from itertools import accumulate
from math import exp, log, sqrt
from statistics import NormalDist

from .weighted import Gamma

# Korobov's rules: a prime number of points, and the multiplier from one axis to the next.
_RULES = ((1021, 807), (2039, 401), (8191, 2401), (65_521, 16_103), (262_139, 83_308))
# Past this level, too few points fall in a tail to place a limit.
HIGHEST_LEVEL = 0.9999
# From this shape on, a Gamma's cube root is normal to four digits.
_NORMAL_SHAPE = 30.4
_GRID = 300


class Lattice:
    """Enough points for 25 to fall in each tail at this level, where there are that many."""

    def __init__(self, level: float) -> None:
        rule = next((rule for rule in _RULES if rule[0] * (1 - level) >= 50), _RULES[-1])
        self._size, self._multiplier = rule
        self._chances = [(point + 0.5) / self._size for point in range(self._size)]
        self._normals = list(map(NormalDist().inv_cdf, self._chances))

    def columns(self, cells: Iterable[Gamma]) -> list[list[float]]:
        """Each cell's values at the points, on an axis of its own."""
        columns, size = [], self._size
        for axis, cell in enumerate(cells):
            stride, values = pow(self._multiplier, axis, size), self._quantiles(cell)
            # The shift keeps the first point off the corner where every cell is least.
            start = int(size * (axis * 0.6180339887 % 1))
            columns.append([values[i % size] for i in range(start, start + size * stride, stride)])
        return columns

    def _quantiles(self, cell: Gamma) -> list[float]:
        shape = cell.shape
        if not shape:
            return [float(cell.weight)] * self._size
        if shape > _NORMAL_SHAPE:  # Wilson and Hilferty
            centre, spread = 1 - 1 / (9 * shape), 1 / (3 * sqrt(shape))
            return [cell.weight * (centre + spread * z) ** 3 for z in self._normals]
        # This root of a Gamma has a bounded density, which a grid can sum and invert.
        root = max(3, 1 / shape)
        step, power = (shape + 7 * sqrt(shape) + 12) ** (1 / root) / _GRID, shape * root - 1
        middles = [(slot + 0.5) * step for slot in range(_GRID)]
        density = [exp(power * log(y) - y**root) for y in middles]
        upto = list(accumulate(density))
        wanted, scale = [upto[-1] * chance for chance in self._chances], cell.scale
        # The small term keeps a cell that holds rows from underflowing to empty.
        return [
            scale * (((slot + 1 - (upto[slot] - mass) / density[slot]) * step) ** root + 1e-30)
            for mass in wanted
            for slot in [bisect_left(upto, mass)]
        ]
