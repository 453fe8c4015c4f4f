"""The counts of rows that hold any number of labels."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, count
from math import fsum
from operator import and_, mul, sub, xor
from struct import pack, unpack
from typing import TYPE_CHECKING, TypeVar

from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label, clean
from .._stats.clusters import group_sums
from .._stats.formulas import TwoByTwo
from ..counts import ConfusionCounts, Counts, cells_of, make_counts
from ..errors import UnknownName

if TYPE_CHECKING:
    from .._assessment.task import Task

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


@dataclass(frozen=True, repr=False, kw_only=True)
class LabelCounts(ConfusionCounts):
    """Each label's four counts, as a multilabel report's `counts` has them.

    Attributes:
        labels: The labels, in order.
        by_label: Each one's `Counts`, in that order.
        summed: tp, fp, fn and tn, summed over the labels.
        total: The number of rows, or their weight.
        right: Of those, the ones whose whole set is right.
        is_weighted: Whether the counts are sums of weights.
        rows: The `LabelCounts` of raw rows, whatever they weigh.
        squares: The `LabelCounts` of squared weights, which intervals need.

    >>> import honesteval as he
    >>> he.evaluate_multilabel([{"a", "b"}, {"b"}], [{"a"}, {"b"}]).counts.one_vs_rest("b")
    Counts(tp=1, fp=0, fn=1, tn=0)
    """

    labels: tuple[Label, ...]
    by_label: tuple[Counts, ...]
    # The rows of each shape; or, with weights, their weight, their rows and their squared weight.
    # A trivial rule's expected counts have none.
    layers: tuple[Mapping[Shape, float], ...] = field(default=(), hash=False)
    # Which labels come together in a row. JSON does not keep it.
    pairs: SetPairs | None = field(default=None, compare=False)
    is_declared: bool = field(default=False, compare=False)

    @property
    def shapes(self) -> Mapping[Shape, float]:
        return self.layers[0] if self.layers else {}

    @property
    def task(self) -> Task:
        from .task import MULTILABEL

        return MULTILABEL

    @cached_property
    def total(self) -> float:
        return _exact_sum([*self.shapes.values()]) if self.layers else self.by_label[0].total

    @property
    def right(self) -> float:
        return _exact_sum([n for (_, fp, fn), n in self.shapes.items() if not fp + fn])

    @property
    def wrong(self) -> float:
        return _exact_sum([n for (_, fp, fn), n in self.shapes.items() if fp + fn])

    @cached_property
    def summed(self) -> TwoByTwo:
        return TwoByTwo(*map(_exact_sum, zip(*map(cells_of, self.by_label))))

    @property
    def is_weighted(self) -> bool:
        return len(self.layers) > 1

    @cached_property
    def rows(self) -> LabelCounts:
        return self._layer(1, [own.rows for own in self.by_label])

    @cached_property
    def squares(self) -> LabelCounts:
        return self._layer(2, [own.squares for own in self.by_label])

    def _layer(self, index: int, by_label: Sequence[Counts]) -> LabelCounts:
        if not self.is_weighted:
            return self
        shapes = (self.layers[index],)
        return LabelCounts(labels=self.labels, by_label=tuple(by_label), layers=shapes)

    @cached_property
    def _named(self) -> dict[Label, Counts]:
        return dict(zip(self.labels, self.by_label))

    def one_vs_rest(self, label: Label) -> Counts:
        """One label's counts.

        Args:
            label: One of `labels`.

        Returns:
            `Counts` in which the rows that hold the label are positive.

        >>> import honesteval as he
        >>> he.evaluate_multilabel([{"a"}, set()], [{"a"}, {"a"}]).counts.one_vs_rest("a").fp
        1
        """
        if clean(label) not in self._named:
            raise UnknownName(f"label is {quote(label)}; choose from {quote_all(self.labels)}.")
        return self._named[clean(label)]

    def __repr__(self) -> str:
        cells = ", ".join(f"{name}={n!r}" for name, n in self.summed._asdict().items())
        return f"LabelCounts({len(self.labels)} labels, {cells})"


def count_labels(labels: tuple[Label, ...], pairs: SetPairs, *, is_declared: bool) -> LabelCounts:
    layers = tuple(map(pairs.by_shape, pairs.layers))
    tables = []
    for layer, shapes in zip(pairs.layers, layers):
        total, cells = _exact_sum([*shapes.values()]), zip(*pairs.by_label(layer, len(labels)))
        tables.append([TwoByTwo(tp, fp, fn, max(total - tp - fp - fn, 0)) for tp, fp, fn in cells])
    if len(tables) > 1:  # a cell without rows must not keep what rounding leaves
        tables = [list(map(TwoByTwo.where, own, tables[1])) for own in tables]
    by_label = tuple(map(make_counts, *tables))
    return LabelCounts(
        labels=labels, by_label=by_label, layers=layers, pairs=pairs, is_declared=is_declared
    )


def _exact_sum(amounts: Sequence[float]) -> float:
    """The same in any order, and a whole number where it is one."""
    total = fsum(amounts)
    return int(total) if total % 1 == 0 else total
