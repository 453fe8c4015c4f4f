"""The rows and columns that a leak check reads, where it cannot afford them all."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import Any, TypeVar

from .._figures import amount
from .._inputs.containers import by_rows, is_sparse, plain, row_count, shape_of
from .._inputs.frames import by_columns, stored_per_column, take_rows
from .._inputs.tables import column_names
from .._stats.assignment import Draw, stream

_Item = TypeVar("_Item")

# A column's position and name.
SampleColumn = tuple[int, Hashable]


def sample(items: Sequence[_Item], size: int, draw: Draw) -> list[_Item]:
    """Up to `size` items without replacement, by the first steps of a Fisher-Yates shuffle."""
    moved: dict[int, int] = {}
    chosen = []
    for place in range(min(size, len(items))):
        other = place + int(draw() * (len(items) - place))
        chosen.append(items[moved.get(other, other)])
        moved[other] = moved.get(place, place)
    return chosen


def out_of(count: float, total: float) -> str:
    return f"{amount(count)} of {amount(total)}"


def rows_by_class(truth: Sequence[int], rows: Iterable[int]) -> dict[int, Sequence[int]]:
    by_class: dict[int, array[int]] = defaultdict(lambda: array("q"))
    for row in rows:
        by_class[truth[row]].append(row)
    return dict(by_class)


def glimpse(X: Any, rows: int, columns: int) -> tuple[Any, list[SampleColumn]]:
    """A seeded sample of X's rows, and up to so many columns to read in it."""
    if holds_images(X):
        return [], []
    some = for_reading(X, sorted(sample(range(row_count(X)), rows, stream("glimpse"))))
    names = column_names(some)
    return some, [(p, names[p]) for p in fullest_columns(some, columns)]


def holds_images(X: Any) -> bool:
    """Whether X is a list of arrays such as images, which has no columns and is costly to read."""
    first = next(iter(X), None) if len(shape_of(X) or ()) < 2 else None
    return not isinstance(first, tuple) and len(shape_of(first) or ()) > 1


def for_reading(X: Any, rows: Sequence[int]) -> Any:
    """These rows, in a form that gives one column after another quickly."""
    taken = take_rows(by_rows(X), rows)
    return list(map(plain, taken)) if isinstance(taken, (list, tuple)) else by_columns(taken)


def fullest_columns(X: Any, most: int) -> Sequence[int]:
    """Positions of up to `most` columns; of a sparse matrix, those with the fewest zeros."""
    positions = range(len(column_names(X)))
    if not is_sparse(X):
        return positions[:: len(positions) // (most + 1) + 1]
    filled = stored_per_column(X)
    return sorted(positions, key=lambda p: -filled[p])[:most]
