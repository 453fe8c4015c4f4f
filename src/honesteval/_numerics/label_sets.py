"""Sets of labels as numbers, and what each distinct pair of true and predicted sets holds."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import chain, count
from operator import and_, mul, sub, xor
from struct import pack, unpack
from typing import TypeVar

from .clusters import group_sums

_Key = TypeVar("_Key", bound=Hashable)

# How many hits, false alarms and misses one row has.
Shape = tuple[int, int, int]
# Some distinct sets of labels, and each pair's place among them.
_Part = tuple[list[tuple[int, ...]], list[int]]

# Python hashes an integer by its remainder under 2^61 - 1, so longer masks would collide.
_LOW = 60
_BITS = [1 << label for label in range(_LOW)]
_STRETCH = 10
_FULL = (1 << _STRETCH) - 1


def encode(labels: Sequence[int]) -> int:
    """Rising label numbers as one number: a bit each if all are low, or else two bytes each.

    A set has the same code in every evaluation, and costs what it holds. The empty set is 0.

    >>> encode([0, 2]), decode(encode([0, 1999])), encode([])
    (5, (0, 1999), 0)
    """
    if not labels or labels[-1] < _LOW:
        return sum(map(_BITS.__getitem__, labels))
    return int.from_bytes(pack(f"<{len(labels)}H", *labels), "little") << _LOW


def decode(code: int) -> tuple[int, ...]:
    if packed := code >> _LOW:
        size = (packed.bit_length() + 15) // 16
        return unpack(f"<{size}H", packed.to_bytes(2 * size, "little"))
    labels: tuple[int, ...] = ()
    for start in range(0, code.bit_length(), _STRETCH):
        labels += _stretch(start)[code >> start & _FULL]
    return labels


@cache
def _stretch(start: int) -> list[tuple[int, ...]]:
    """The labels of every pattern of some bits, from this one on."""
    sets: list[tuple[int, ...]] = [()]
    for label in range(start, start + _STRETCH):
        sets += [(*own, label) for own in sets]
    return sets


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
        true, given = ([pair[side] for pair in pairs] for side in (0, 1))
        widest = max(chain(true, given), default=0).bit_length()
        # For hits, false alarms and misses, the parts that each pair's labels are kept in.
        self._outcomes: list[list[_Part]]
        if widest <= _LOW:
            hits = list(map(and_, true, given))
            masks = hits, list(map(xor, given, hits)), list(map(xor, true, hits))
            self._outcomes = [_stretches(own, widest) for own in masks]
            sizes = (map(int.bit_count, own) for own in masks)
        else:
            parts = _differences(true, given)
            self._outcomes = [[own] for own in parts]
            sizes = (map([*map(len, sets)].__getitem__, places) for sets, places in parts)
        self.shapes: list[Shape]
        self.shapes, self._shape_of_pair = numbered(zip(next(sizes), next(sizes), next(sizes)))

    def by_shape(self, layer: Sequence[float]) -> dict[Shape, float]:
        return dict(zip(self.shapes, group_sums(self._shape_of_pair, layer, len(self.shapes))))

    def by_label(self, layer: Sequence[float], labels: int) -> list[list[float]]:
        """The hits of each label, then the false alarms, then the misses."""
        found = []
        for parts in self._outcomes:
            totals: list[float] = [0] * labels
            for sets, places in parts:
                for members, amount in zip(sets, group_sums(places, layer, len(sets))):
                    for label in members:
                        totals[label] += amount
            found.append(totals)
        return found

    def summed(self, values: Iterable[Sequence[float]]) -> list[float]:
        """For each pair, the sum of a value for each label's hit, false alarm and miss."""
        terms = [
            map([sum(map(own.__getitem__, members)) for members in sets].__getitem__, places)
            for own, parts in zip(values, self._outcomes)
            for sets, places in parts
        ]
        return list(map(sum, zip(*terms)))

    def of_shapes(self, values: Sequence[float]) -> list[float]:
        """For each pair, the value of its shape. They come in the order of `shapes`."""
        return list(map(values.__getitem__, self._shape_of_pair))

    def by_row(self, of_pairs: Sequence[float]) -> list[float]:
        return list(map(of_pairs.__getitem__, self._of_row))


def _stretches(masks: Sequence[int], width: int) -> list[_Part]:
    """However many distinct sets there are, a short stretch of labels has few patterns."""
    parts = []
    for start in range(0, width or 1, _STRETCH):
        patterns, places = numbered([mask >> start & _FULL for mask in masks])
        parts.append((list(map(_stretch(start).__getitem__, patterns)), places))
    return parts


def _differences(truth: Sequence[int], predicted: Sequence[int]) -> list[_Part]:
    """The hits, the false alarms and the misses of each pair of codes."""
    members = {code: frozenset(decode(code)) for code in {*truth, *predicted}}
    true, given = (list(map(members.__getitem__, codes)) for codes in (truth, predicted))
    outcomes = map(and_, true, given), map(sub, given, true), map(sub, true, given)
    return [(list(map(tuple, sets)), places) for sets, places in map(numbered, outcomes)]
