"""The counts of two classes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from math import inf
from operator import add
from typing import TypeVar

from .._inputs.arguments import read_count
from .._inputs.float_widths import at_width
from .._numerics.equality import settle
from .._numerics.formulas import Table, class_factors
from .._numerics.ranks import Ranks

_Counts = TypeVar("_Counts")

CELL_NAMES = Table._fields
# Those cells by true and predicted class, where 1 is positive.
BINARY_PAIRS = (1, 1), (0, 1), (1, 0), (0, 0)


@dataclass(frozen=True, kw_only=True)
class Counts:
    """The four outcomes of a two-class rule. Counts of shards add up with `+`.

    From weighted rows each is a sum of weights, and `rows` has the raw counts.

    Args:
        tp: True positives: positives that were flagged.
        fp: False positives, or false alarms: negatives that were flagged.
        fn: False negatives, or misses: positives that were not flagged.
        tn: True negatives: negatives that were not flagged.

    Attributes:
        tp, fp, fn, tn: As above.
        total: The sum of all four.
        positives: tp + fn.
        negatives: fp + tn.
        is_weighted: Whether the four are sums of weights.
        rows: The `Counts` of raw rows, whatever they weigh.
        squares: The `Counts` of squared weights, which intervals need.
        prevalence: The share of positives that the classes were reweighted to, or None.
        sample: The `Counts` before that reweighting.
        is_grouped: Whether the rows came in groups, which totals cannot allow for.

    >>> Counts(tp=1, fp=2, fn=3, tn=4) + Counts(tp=1, fp=0, fn=0, tn=1)
    Counts(tp=2, fp=2, fn=3, tn=5)
    """

    tp: float
    fp: float
    fn: float
    tn: float
    _rows: Counts | None = field(default=None, init=False)
    _squares: Counts | None = field(default=None, init=False)
    _sample: Counts | None = field(default=None, init=False)
    _priced: Counts | None = field(default=None, init=False)
    # The positives' share that the classes were reweighted to, if they were.
    prevalence: float | None = field(default=None, init=False)
    rows_per_group: float = field(default=1, init=False, compare=False)

    def __post_init__(self) -> None:
        settle(self, **{name: read_count(getattr(self, name), name) for name in CELL_NAMES})

    @property
    def total(self) -> float:
        """The number of rows, or their weight."""
        return self.tp + self.fp + self.fn + self.tn

    @property
    def positives(self) -> float:
        """The number of truly positive rows, or their weight."""
        return self.tp + self.fn

    @property
    def negatives(self) -> float:
        """The number of truly negative rows, or their weight."""
        return self.fp + self.tn

    @property
    def is_weighted(self) -> bool:
        """Whether the counts are sums of weights."""
        return self._rows is not None

    @property
    def is_grouped(self) -> bool:
        return self.rows_per_group > 1

    @property
    def rows(self) -> Counts:
        """The raw rows, whatever they weigh."""
        return self._rows or self

    @property
    def squares(self) -> Counts:
        """The sums of the squared weights."""
        return self._squares or self

    @property
    def sample(self) -> Counts:
        """The counts before any reweighting to a prevalence."""
        return self._sample or self

    @property
    def priced(self) -> Counts | None:
        """With a price for each row: what each cell's rows cost, or would, as errors."""
        return self._priced

    def __add__(self, other: Counts) -> Counts:
        if not isinstance(other, Counts):
            return NotImplemented
        if self.prevalence and self.prevalence == other.prevalence:
            return at_prevalence(self.sample + other.sample, self.prevalence)
        return combine(lambda a, b: map(add, cells_of(a), cells_of(b)), self, other)

    def __radd__(self, other: int) -> Counts:
        return self if other == 0 else NotImplemented

    def __repr__(self) -> str:
        cells = ", ".join(f"{name}={count!r}" for name, count in self.to_dict().items())
        return f"Counts({cells}, rows={self.rows})" if self.is_weighted else f"Counts({cells})"

    def to_dict(self) -> dict[str, float]:
        """The counts as plain data.

        Returns:
            The four counts by name.

        >>> Counts(tp=1, fp=2, fn=3, tn=4).to_dict()
        {'tp': 1, 'fp': 2, 'fn': 3, 'tn': 4}
        """
        return cells_of(self)._asdict()


def cells_of(counts: Counts) -> Table:
    return Table(counts.tp, counts.fp, counts.fn, counts.tn)


def make_counts(
    cells: Iterable[float], rows: Iterable[float] | None = None, squares: Iterable[float] = ()
) -> Counts:
    """Counts from cells that need no check. With `rows`, the cells are weights."""
    counts = Counts.__new__(Counts)
    tp, fp, fn, tn = (int(cell) if cell % 1 == 0 else cell for cell in cells)
    settle(counts, tp=tp, fp=fp, fn=fn, tn=tn)
    if rows is not None:
        settle(counts, _rows=make_counts(rows), _squares=make_counts(squares))
    return counts


def with_prices(counts: Counts, totals: Iterable[float] | None) -> Counts:
    """For counts that are still being made."""
    if totals is not None:
        settle(counts, _priced=make_counts(totals))
    return counts


def of_groups(counts: _Counts, rows_per_group: float) -> _Counts:
    """Mark counts that are still being made, and their raw rows, if the rows came in groups."""
    if rows_per_group > 1:
        for table in (counts, getattr(counts, "rows", counts), *getattr(counts, "by_label", ())):
            settle(table, rows_per_group=rows_per_group)
    return counts


def combine(cells: Callable[..., Iterable[float]], *tables: Counts) -> Counts:
    """New counts from some others, by one rule for weights, rows, squared weights and prices."""
    priced = [table.priced for table in tables if table.priced]
    totals = cells(*priced) if len(priced) == len(tables) else None
    layers = [cells(*tables)]
    if any(table.is_weighted for table in tables):
        layers += [cells(*(t.rows for t in tables)), cells(*(t.squares for t in tables))]
    return of_groups(
        with_prices(make_counts(*layers), totals), max(t.rows_per_group for t in tables)
    )


def at_prevalence(counts: Counts, prevalence: float | None) -> Counts:
    """The counts with the classes reweighted to this share of positives."""
    if prevalence is None:
        return counts
    sample = counts.sample
    factors = class_factors(sample.positives, sample.negatives, prevalence)
    squares = cells_of(sample.squares).scaled(factors).scaled(factors)
    scaled = make_counts(cells_of(sample).scaled(factors), cells_of(sample.rows), squares)
    settle(of_groups(scaled, sample.rows_per_group), _sample=sample, prevalence=prevalence)
    return with_prices(scaled, cells_of(sample.priced).scaled(factors) if sample.priced else None)


def counts_at(ranks: Ranks, threshold: float, above: float = inf) -> Counts:
    """The counts when rows with `threshold <= score < above` are flagged."""
    sample = ranks.sample or ranks
    threshold, above = at_width(threshold, sample.float_width), at_width(above, sample.float_width)
    layers = sample.at(threshold)
    if above < inf:
        beyond = zip(layers, sample.at(above))
        layers = [Table(a.tp - b.tp, a.fp - b.fp, a.fn + b.tp, a.tn + b.fp) for a, b in beyond]
    priced = sample.priced
    totals = cells_of(counts_at(priced, threshold, above)) if priced else None
    counts = of_groups(with_prices(make_counts(*layers), totals), sample.rows_per_group)
    return at_prevalence(counts, ranks.prevalence)
