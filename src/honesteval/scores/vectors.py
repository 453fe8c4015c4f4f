"""Arithmetic on columns of numbers, and the influence of rows on their mean.

A column is a list or a NumPy array. An array is left to its own loops.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import repeat
from math import dist, fsum, inf, isnan
from operator import mul, sub
from typing import Any, NamedTuple

from .._stats.design import Design
from .._stats.formulas import Pair, Ratio, divide
from .._stats.influence import Cells, Pull, Pulls
from .._stats.vectors import Vector, as_list, combined, dot, has_dtype, sum_of_squares


class Searchable(NamedTuple):
    """A column to be searched for. An array is sorted, as searches in order are far faster."""

    values: Vector
    # Where each value stood, unless they are still in the rows' order.
    positions: Any = None

    def by_row(self, results: Vector) -> Vector:
        """A result for each of the values, back in the rows' order."""
        if self.positions is None:
            return results
        rows = self.values.astype("d")
        rows[self.positions] = results
        return rows


def searchable(column: Vector) -> Searchable:
    if not has_dtype(column):
        return Searchable(column)
    positions = column.argsort()
    return Searchable(column[positions], positions)


def linear(column: Vector, scale: float, shift: float) -> Vector:
    if has_dtype(column):
        return column * scale + shift
    return [item * scale + shift for item in column]


def squared_distance(first: Vector, second: Vector) -> float:
    if has_dtype(first) or has_dtype(second):
        return sum_of_squares(combined(sub, first, second))
    return dist(first, second) ** 2


def total(column: Vector) -> float:
    return float(column.sum()) if has_dtype(column) else fsum(column)


def largest(column: Vector) -> float:
    return float(column.max(initial=0) if has_dtype(column) else max(column, default=0))


def masked(column: Vector, flags: bytes) -> Vector:
    """With 0 in the rows that are not flagged."""
    if has_dtype(column):
        return column * type(column)((len(flags),), "B", flags)
    return list(map(mul, column, flags))


def flags_where(test: Callable[[Any, Any], Any], first: Vector, second: Vector) -> bytes:
    passed = combined(test, first, second)
    return bytes(passed.tobytes() if has_dtype(passed) else passed)


def apply(ratio: Ratio, *columns: Iterable[float]) -> list[float]:
    """A ratio's values over columns of tp, fp, fn and tn."""
    return [top / bottom if bottom else top * inf for top, bottom in map(ratio, *columns)]


def mean_of(values: Iterable[float]) -> float:
    """The mean of those that are defined."""
    known = [value for value in values if not isnan(value)]
    return divide(fsum(known), len(known))


def stratum_means(design: Design, derivatives: Sequence[Vector]) -> list[float]:
    """What a prevalence takes off each stratum's derivatives, as it fixes their totals."""
    if design.prevalence is None or design.weights is None:
        return [0.0] * len(derivatives)
    strata = zip(derivatives, design.weights, design.strata)
    return [dot(as_list(column), weights) / (size.weight or 1) for column, weights, size in strata]


def stratum_centres(design: Design, values: Sequence[Vector]) -> list[float]:
    """Each stratum's centre: its own mean at a fixed prevalence, and else the overall mean."""
    if design.prevalence is not None:
        return stratum_means(design, values)
    weighted = (
        values if design.weights is None else map(partial(combined, mul), values, design.weights)
    )
    return [sum(map(total, weighted)) / sum(size.weight for size in design.strata)] * len(values)


def deviations(design: Design, values: Sequence[Vector]) -> list[Vector]:
    """The derivatives of the mean of some values, which are given by stratum."""
    weight = sum(stratum.weight for stratum in design.strata)
    strata = zip(values, stratum_centres(design, values))
    return [linear(column, 1 / weight, -centre / weight) for column, centre in strata]


def cells_of_mean(design: Design, values: Sequence[Vector], scale: float = 1) -> list[Cells]:
    """The same as cells, times `scale`."""
    scale /= sum(stratum.weight for stratum in design.strata)
    squares = [w and combined(mul, w, w) for w in design.weights or [None] * len(values)]
    return list(map(Cells, values, squares, stratum_centres(design, values), repeat(scale)))


def pulls_to_bounds(value: float, bounds: Pair, share: float, design_effect: float) -> Pulls:
    """For a mean: a row at each end of the range. One row would have this share of the weight."""
    (lowest, highest), share = bounds, clustered(share, design_effect)
    return Pull((value - lowest) * share), Pull((highest - value) * share)


def clustered(share: float, design_effect: float) -> float:
    """An added row's share of the weight, when it stands for a cluster of rows."""
    return share * design_effect / (1 + (design_effect - 1) * share)


def extreme_scores(value: float, bounds: Pair, size: float, rows: float) -> Pulls:
    """For a rank statistic: so many rows with the worst score, or the best, join `size` others."""
    (lowest, highest), share = bounds, rows / (size + rows)
    return Pull((value - lowest) * share, rows, share), Pull((highest - value) * share, rows, share)


MAX_ROWS = 10**9


def least(is_enough: Callable[[int], bool]) -> int | None:
    """The smallest size that is enough, or None if that is past `MAX_ROWS`."""
    most = 1
    while not is_enough(most):
        if most > MAX_ROWS:
            return None
        most *= 2
    return bisect_left(range(most + 1), True, lo=most // 2 + 1, key=is_enough)
