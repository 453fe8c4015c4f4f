"""More arithmetic on columns of numbers. A NumPy array is left to its own loops."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import dist, fsum, inf, isnan
from operator import mul, sub
from typing import Any, NamedTuple

from .._stats.formulas import Ratio, divide
from .._stats.vectors import Vector, combined, has_dtype, sum_of_squares


class Searchable(NamedTuple):
    """A column to be searched for. An array is sorted, as searches in order are far faster."""

    values: Vector
    # Where each value stood, unless they are still in the rows' order.
    positions: Any = None

    def by_row(self, found: Vector) -> Vector:
        """What was found for each of the values, back in the rows' order."""
        if self.positions is None:
            return found
        rows = self.values.astype("d")
        rows[self.positions] = found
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
    found = combined(test, first, second)
    return bytes(found.tobytes() if has_dtype(found) else found)


def apply(ratio: Ratio, *columns: Iterable[float]) -> list[float]:
    """A ratio's values over columns of tp, fp, fn and tn."""
    return [top / bottom if bottom else top * inf for top, bottom in map(ratio, *columns)]


def mean_of(values: Iterable[float]) -> float:
    """The mean of those that are defined."""
    known = [value for value in values if not isnan(value)]
    return divide(fsum(known), len(known))
