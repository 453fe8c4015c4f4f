"""The rows and columns that a leak check reads, where it cannot afford them all."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeVar

from .._inputs.columns import has_method
from .._inputs.features import column_names
from .._numerics.draws import Draw

_Item = TypeVar("_Item")


def sample(items: Sequence[_Item], size: int, draw: Draw) -> list[_Item]:
    """Up to `size` items without replacement, by the first steps of a Fisher-Yates shuffle."""
    moved: dict[int, int] = {}
    chosen = []
    for place in range(min(size, len(items))):
        other = place + int(draw() * (len(items) - place))
        chosen.append(items[moved.get(other, other)])
        moved[other] = moved.get(place, place)
    return chosen


def fullest_columns(X: Any, most: int) -> Sequence[int]:
    """Positions of up to `most` columns; of a sparse matrix, those with the fewest zeros."""
    positions = range(len(column_names(X)))
    if not has_method(X, "tocsc"):
        return positions[:: len(positions) // (most + 1) + 1]
    filled = [end - start for start, end in pairwise(X.tocsc().indptr.tolist())]
    return sorted(positions, key=lambda p: -filled[p])[:most]
