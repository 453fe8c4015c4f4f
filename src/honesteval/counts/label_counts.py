"""The counts of rows that hold any number of labels."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import fsum

from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label, clean
from .._numerics.formulas import Table
from .._numerics.label_sets import SetPairs, Shape
from ..errors import UnknownName
from .two_classes import Counts, cells_of, make_counts


@dataclass(frozen=True, repr=False, kw_only=True)
class LabelCounts:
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
    def summed(self) -> Table:
        return Table(*map(_exact_sum, zip(*map(cells_of, self.by_label))))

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
        tables.append([Table(tp, fp, fn, max(total - tp - fp - fn, 0)) for tp, fp, fn in cells])
    if len(tables) > 1:  # a cell without rows must not keep what rounding leaves
        tables = [list(map(Table.where, own, tables[1])) for own in tables]
    by_label = tuple(map(make_counts, *tables))
    return LabelCounts(
        labels=labels, by_label=by_label, layers=layers, pairs=pairs, is_declared=is_declared
    )


def _exact_sum(amounts: Sequence[float]) -> float:
    """The same in any order, and a whole number where it is one."""
    total = fsum(amounts)
    return int(total) if total % 1 == 0 else total
