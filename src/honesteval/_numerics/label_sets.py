"""Sets of labels as numbers, and what each distinct pair of true and predicted sets holds."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import count
from operator import add, and_, mul, sub
from struct import pack, unpack
from typing import TypeVar

from .clusters import group_sums

_Key = TypeVar("_Key", bound=Hashable)

# How many hits, false alarms and misses one row has.
Shape = tuple[int, int, int]


def encode(labels: Sequence[int]) -> int:
    """Rising label numbers as one number, two bytes each. The empty set is 0.

    A set has the same code in every evaluation, and costs what it holds.

    >>> decode(encode([0, 27])), encode([])
    ((0, 27), 0)
    """
    return int.from_bytes(pack(f"<{len(labels)}H", *labels), "little") + 1 if labels else 0


def decode(code: int) -> tuple[int, ...]:
    if not code:
        return ()
    size = ((code - 1).bit_length() + 15) // 16 or 1
    return unpack(f"<{size}H", (code - 1).to_bytes(2 * size, "little"))


def numbered(items: Iterable[_Key]) -> tuple[list[_Key], list[int]]:
    """The distinct items, and each item's place among them."""
    places: dict[_Key, int] = defaultdict(count().__next__)
    found = list(map(places.__getitem__, items))
    return list(places), found


class SetPairs:
    """The cells of a confusion matrix of label sets. Only those that hold rows are kept.

    `layers` has each pair's rows; or, with weights, its weight, its rows and its squared weight.
    """

    def __init__(
        self, truth: Sequence[int], predicted: Sequence[int], weights: Sequence[float] | None
    ) -> None:
        pairs, self._of_row = numbered(zip(truth, predicted))
        size = len(pairs)
        self.layers: list[Sequence[float]] = [list(Counter(self._of_row).values())]
        if weights is not None:
            squares = group_sums(self._of_row, map(mul, weights, weights), size)
            self.layers = [group_sums(self._of_row, weights, size), *self.layers, squares]
        members = {code: frozenset(decode(code)) for code in {*truth, *predicted}}
        true, given = ([members[pair[side]] for pair in pairs] for side in (0, 1))
        outcomes = map(and_, true, given), map(sub, given, true), map(sub, true, given)
        # For hits, false alarms and misses: the distinct sets, and each pair's place among them.
        self._outcomes = [
            (list(map(tuple, sets)), places) for sets, places in map(numbered, outcomes)
        ]
        sizes = (map([*map(len, sets)].__getitem__, places) for sets, places in self._outcomes)
        self.shapes: list[Shape]
        self.shapes, self._shape_of_pair = numbered(zip(next(sizes), next(sizes), next(sizes)))

    def by_shape(self, layer: Sequence[float]) -> dict[Shape, float]:
        return dict(zip(self.shapes, group_sums(self._shape_of_pair, layer, len(self.shapes))))

    def by_label(self, layer: Sequence[float], labels: int) -> list[list[float]]:
        """The hits of each label, then the false alarms, then the misses."""
        found = []
        for sets, places in self._outcomes:
            totals: list[float] = [0] * labels
            for members, amount in zip(sets, group_sums(places, layer, len(sets))):
                for label in members:
                    totals[label] += amount
            found.append(totals)
        return found

    def summed(self, values: Iterable[Sequence[float]]) -> list[float]:
        """For each pair, the sum of a value for each label's hit, false alarm and miss."""
        hits, alarms, misses = (
            map([sum(map(own.__getitem__, members)) for members in sets].__getitem__, places)
            for own, (sets, places) in zip(values, self._outcomes)
        )
        return list(map(add, hits, map(add, alarms, misses)))

    def of_shapes(self, values: Sequence[float]) -> list[float]:
        """For each pair, the value of its shape. They come in the order of `shapes`."""
        return list(map(values.__getitem__, self._shape_of_pair))

    def by_row(self, of_pairs: Sequence[float]) -> list[float]:
        return list(map(of_pairs.__getitem__, self._of_row))
