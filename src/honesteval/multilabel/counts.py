"""The counts of rows that hold any number of labels.

Labels are numbered from 0, and a row's set of them is a mask: an integer with a bit for each.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count, repeat
from math import fsum
from operator import and_, mod, mul, xor
from typing import TYPE_CHECKING, TypeVar

from .._inputs.arguments import quote, quote_all
from .._inputs.labels import MAX_LABELS, Label, clean
from .._stats.clusters import group_sums
from .._stats.formulas import TwoByTwo
from .._stats.vectors import pair_codes
from ..counts import ConfusionCounts, Counts, cells_of, make_counts
from ..errors import UnknownName

if TYPE_CHECKING:
    from .._assessment.task import Task

_Key = TypeVar("_Key", bound=Hashable)

# How many hits, false alarms and misses one row has.
Shape = tuple[int, int, int]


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
        from .evaluation import MULTILABEL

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
        return self._layer(1, [counts.rows for counts in self.by_label])

    @cached_property
    def squares(self) -> LabelCounts:
        return self._layer(2, [counts.squares for counts in self.by_label])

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
        total, cells = _exact_sum([*shapes.values()]), pairs.by_label(layer, len(labels))
        tables.append([TwoByTwo(tp, fp, fn, max(total - tp - fp - fn, 0)) for tp, fp, fn in cells])
    if len(tables) > 1:  # a cell without rows must not keep what rounding leaves
        tables = [list(map(TwoByTwo.where, layer, tables[1])) for layer in tables]
    by_label = tuple(map(make_counts, *tables))
    return LabelCounts(
        labels=labels, by_label=by_label, layers=layers, pairs=pairs, is_declared=is_declared
    )


def _exact_sum(amounts: Sequence[float]) -> float:
    """The same in any order, and a whole number where it is one."""
    total = fsum(amounts)
    return int(total) if total % 1 == 0 else total


_BITS = [1 << label for label in range(MAX_LABELS)]
_PRIME = 1_073_741_789


def mask_of(labels: Iterable[int]) -> int:
    return sum(map(_BITS.__getitem__, labels))


def members_of(mask: int) -> list[int]:
    """The labels in a mask, highest first.

    >>> members_of(mask_of([0, 2, 1999]))
    [1999, 2, 0]
    """
    labels = []
    while mask:
        labels.append(label := mask.bit_length() - 1)
        mask ^= _BITS[label]
    return labels


def numbered(items: Iterable[_Key]) -> tuple[list[_Key], list[int]]:
    """The distinct items, and each item's place among them."""
    place_of: dict[_Key, int] = defaultdict(count().__next__)
    places = list(map(place_of.__getitem__, items))
    return list(place_of), places


def distinct_masks(*columns: Sequence[int]) -> tuple[list[list[int]], list[int]]:
    """Columns of masks without their repeated rows, and each row's place in what is left."""
    keys: list[Iterable[int]] = list(columns)
    if max(max(masks, default=0) for masks in columns) >> 61:
        # Python gives bits that are 61 apart one hash. Another remainder tells them apart.
        keys += [map(mod, masks, repeat(_PRIME)) for masks in columns]
    rows, places = numbered(zip(*keys))
    return [[row[column] for row in rows] for column in range(len(columns))], places


def members_by_row(masks: Sequence[int]) -> list[list[int]]:
    """Each row's labels. Equal rows share one list."""
    (distinct,), places = distinct_masks(masks)
    return list(map(list(map(members_of, distinct)).__getitem__, places))


# A label's hit, false alarm and miss are the outcomes 3 * label, and one and two more.
# A part holds some lists of outcomes, and for each pair of sets the place of its list.
_Part = tuple[Mapping[int, Sequence[int]], Sequence[int]]


class SetPairs:
    """The distinct pairs of a true and a predicted set, which intervals need.

    `layers` has each pair's rows; or, with weights, its weight, its rows and its squared weight.
    """

    def __init__(
        self, truth: Sequence[int], predicted: Sequence[int], weights: Sequence[float] | None
    ) -> None:
        (true, given), self._pair_of_row = distinct_masks(truth, predicted)
        self.layers: list[Sequence[float]] = [list(Counter(self._pair_of_row).values())]
        if weights is not None:
            sums = group_sums(self._pair_of_row, weights, len(true))
            squares = group_sums(self._pair_of_row, map(mul, weights, weights), len(true))
            self.layers = [sums, *self.layers, squares]
        hits = list(map(and_, true, given))
        masks = hits, list(map(xor, given, hits)), list(map(xor, true, hits))
        tp, fp, fn = (map(int.bit_count, outcome) for outcome in masks)
        self.shapes, self._shape_of_pair = numbered(zip(tp, fp, fn))
        # Take the quicker way. A hexadecimal digit costs about a third of what an outcome does.
        digits = len(f"{max([0, *true, *given]):x}")
        outcomes = sum(self.of_shapes(list(map(sum, self.shapes))))
        if digits * len(true) < 3 * (outcomes + 3 * len(true)):
            self._parts = _parts_by_digit(true, given, digits)
        else:
            self._parts = list(map(_part_of_outcome, masks, count()))

    def by_shape(self, layer: Sequence[float]) -> dict[Shape, float]:
        return dict(zip(self.shapes, group_sums(self._shape_of_pair, layer, len(self.shapes))))

    def by_label(self, layer: Sequence[float], labels: int) -> list[tuple[float, float, float]]:
        """Each label's hits, false alarms and misses."""
        totals: list[float] = [0] * (3 * labels)
        for outcomes, places in self._parts:
            amounts = group_sums(places, layer, max(outcomes, default=0) + 1)
            for place, listed in outcomes.items():
                for outcome in listed:
                    totals[outcome] += amounts[place]
        return list(zip(totals[::3], totals[1::3], totals[2::3]))

    def summed(self, values: Sequence[float]) -> list[float]:
        """For each pair, the sum of its outcomes' values."""
        terms = []
        for outcomes, places in self._parts:
            sums = {p: sum(map(values.__getitem__, listed)) for p, listed in outcomes.items()}
            terms.append(map(sums.__getitem__, places))
        return list(map(sum, zip(*terms)))

    def of_shapes(self, values: Sequence[float]) -> list[float]:
        """For each pair, the value of its shape. They come in the order of `shapes`."""
        return list(map(values.__getitem__, self._shape_of_pair))

    def by_row(self, of_pairs: Sequence[float]) -> list[float]:
        return list(map(of_pairs.__getitem__, self._pair_of_row))


def _part_of_outcome(masks: Sequence[int], outcome: int) -> _Part:
    """For sets that hold few of many labels: all hits, or all false alarms, or all misses."""
    (distinct,), places = distinct_masks(masks)
    listed = (tuple([3 * label + outcome for label in members_of(mask)]) for mask in distinct)
    return dict(enumerate(listed)), places


def _parts_by_digit(truth: Sequence[int], predicted: Sequence[int], digits: int) -> list[_Part]:
    """A part for each four labels. A true and a predicted digit together fit in one byte."""
    values = bytes.maketrans(b"0123456789abcdef", bytes(range(16)))
    template = f"%0{digits}x".encode() * len(truth)
    true, given = ((template % tuple(masks)).translate(values) for masks in (truth, predicted))
    both = bytes(pair_codes(true, given, 16))
    parts: list[_Part] = []
    for digit in range(digits):
        places, first = both[digits - 1 - digit :: digits], 12 * digit
        outcomes = {byte: [first + n for n in _OUTCOMES_OF_BYTE[byte]] for byte in set(places)}
        parts.append((outcomes, places))
    return parts


_OUTCOMES_OF_BYTE = [
    [
        3 * label + outcome
        for outcome, mask in enumerate((true & given, given & ~true, true & ~given))
        for label in members_of(mask)
    ]
    for true in range(16)
    for given in range(16)
]
