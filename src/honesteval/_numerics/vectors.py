"""Arithmetic on columns of numbers. A NumPy array is left to its own loops."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Sequence
from itertools import chain, compress
from math import dist, fsum, hypot
from operator import mul, sub
from typing import Any, NamedTuple

# A list of floats, or a flat array of them.
Vector = Any


def is_array(column: Any) -> bool:
    return hasattr(column, "dtype")


def array_like(model: Any, numbers: Sequence[float]) -> Any:
    """Some numbers as floats, in the kind of array that `model` is."""
    held = (
        numbers if isinstance(numbers, array) and numbers.typecode == "d" else array("d", numbers)
    )
    return type(model)((len(held),), "d", held)


def select(column: Any, flags: bytes) -> Any:
    """A new column of the flagged rows."""
    if is_array(column):
        return column.compress(memoryview(flags).cast("?"))
    return list(compress(column, flags))


class InOrder(NamedTuple):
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


def in_order(column: Vector) -> InOrder:
    if not is_array(column):
        return InOrder(column)
    positions = column.argsort()
    return InOrder(column[positions], positions)


def as_list(column: Vector) -> Sequence[float]:
    values: Sequence[float] = column.tolist() if is_array(column) else column
    return values


def linear(column: Vector, scale: float, shift: float) -> Vector:
    if is_array(column):
        return column * scale + shift
    return [item * scale + shift for item in column]


def combined(operation: Callable[[Any, Any], Any], first: Vector, second: Vector) -> Vector:
    """An operator such as `sub`, row by row."""
    model = first if is_array(first) else second
    if not is_array(model):
        return list(map(operation, first, second))
    return operation(*(c if is_array(c) else array_like(model, c) for c in (first, second)))


def joined(columns: Sequence[Vector]) -> Vector:
    return columns[0] if len(columns) == 1 else list(chain.from_iterable(map(as_list, columns)))


def sum_of_squares(column: Vector) -> float:
    return float((column * column).sum()) if is_array(column) else hypot(*column) ** 2


def squared_distance(first: Vector, second: Vector) -> float:
    if is_array(first) or is_array(second):
        return sum_of_squares(combined(sub, first, second))
    return dist(first, second) ** 2


def total(column: Vector) -> float:
    return float(column.sum()) if is_array(column) else fsum(column)


def largest(column: Vector) -> float:
    return float(column.max(initial=0) if is_array(column) else max(column, default=0))


def masked(column: Vector, flags: bytes) -> Vector:
    """With 0 in the rows that are not flagged."""
    if is_array(column):
        return column * type(column)((len(flags),), "B", flags)
    return list(map(mul, column, flags))


def flags_where(test: Callable[[Any, Any], Any], first: Vector, second: Vector) -> bytes:
    found = combined(test, first, second)
    return bytes(found.tobytes() if is_array(found) else found)
