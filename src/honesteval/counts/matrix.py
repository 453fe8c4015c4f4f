"""The counts of any number of classes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, starmap
from operator import itemgetter, ne
from types import MappingProxyType
from typing import Any

from .._inputs.arguments import quote, quote_all
from .._inputs.cells import read_cells
from .._inputs.classes import Scales, read_declared, read_scales, settle_classes
from .._inputs.containers import index_keys
from .._inputs.labels import Label
from .._numerics.deferred_sum import DeferredSum
from .._numerics.equality import Value, settle
from .._numerics.formulas import Table
from .._render.blocks import Block, Chart
from .._render.shown import Shown
from ..errors import InputError
from . import matrix_tables
from .two_classes import Counts, make_counts, of_groups

# By true and predicted label. An invalid answer is predicted as None.
Cells = Mapping[tuple[Label, Label], float]
# The labels that stand in the truth and in the predictions.
Seen = tuple[dict[Label, None], dict[Label, None]]
_TRUE, _PREDICTED = itemgetter(0), itemgetter(1)


@dataclass(frozen=True, eq=False, repr=False, init=False)
class ConfusionMatrix(Shown, Value):
    """Rows by true and predicted class. Matrices of shards add up with `+`.

    `confusion_matrix` makes one from rows, and this makes one from totals. `m[true, predicted]` is
    one cell.

    Args:
        cells: A mapping from (true, predicted) pairs to counts; or `pd.crosstab(y_true, y_pred)`,
            whose index is the truth and whose margins are left out; or, with `labels`, a square
            array whose rows are the truth.
        labels: Every class, in order. By default, the labels in `cells`, sorted.

    Attributes:
        labels: The classes, in order.
        is_declared: Whether they were given as `labels=`.
        scales: The orders of grades that the columns declared, as an ordered Categorical does.
        is_grouped: Whether the rows came in groups, which totals cannot allow for.
        cells: The cells that hold rows, by (true, predicted) label. An invalid answer is predicted
            as None.
        confusions: The cells off the diagonal, as three columns: true label, predicted label and
            total.
        total: The number of rows, or their weight.
        is_weighted: Whether the cells are sums of weights.
        rows: The matrix of raw rows, whatever they weigh.
        squares: The matrix of squared weights, which intervals need.

    >>> m = ConfusionMatrix({("cat", "cat"): 5, ("cat", "dog"): 3, ("dog", "dog"): 4})
    >>> m["cat", "dog"], m.total
    (3, 12)
    """

    labels: tuple[Label, ...]
    total: float
    is_declared: bool
    scales: Scales
    _pile: DeferredSum[Cells]
    _seen: Seen
    # The raw rows and the squared weights, if the cells hold weights.
    _layers: tuple[ConfusionMatrix, ...]
    rows_per_group: float = 1

    def __init__(self, cells: Any, *, labels: Iterable[Label] | None = None) -> None:
        declared = read_declared(labels)
        layers, scales = [read_cells(cells, declared)], read_scales(index_keys(cells))
        vars(self).update(vars(make_matrix(layers, declared, scales=scales)))

    @property
    def cells(self) -> Cells:
        """The cells that hold rows, by (true, predicted) label."""
        return MappingProxyType(self._pile.whole())

    @property
    def is_weighted(self) -> bool:
        """Whether the cells are sums of weights."""
        return bool(self._layers)

    @property
    def is_grouped(self) -> bool:
        return self.rows_per_group > 1

    @property
    def rows(self) -> ConfusionMatrix:
        """The raw rows, whatever they weigh."""
        return self._layers[0] if self._layers else self

    @property
    def squares(self) -> ConfusionMatrix:
        """The sums of the squared weights."""
        return self._layers[1] if self._layers else self

    def __getitem__(self, pair: tuple[Label, Label]) -> float:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(f"Index a matrix as m[true, predicted], not {quote(pair)}.")
        for label in pair:
            self.one_vs_rest(label)
        return self.cells.get(pair, 0)

    def one_vs_rest(self, label: Label) -> Counts:
        """One class against all the others.

        Args:
            label: The class to take as positive.

        Returns:
            Its `Counts`, with every other class as negative.

        >>> ConfusionMatrix([[5, 3], [0, 4]], labels=["cat", "dog"]).one_vs_rest("dog")
        Counts(tp=4, fp=3, fn=0, tn=5)
        """
        if label not in self._per_class:
            raise InputError(
                f"{quote(label)} is not among the labels ({quote_all(self.labels)}). "
                "For a class that may have no rows, declare it with labels=."
            )
        return of_groups(self._per_class[label], self.rows_per_group)

    @cached_property
    def confusions(self) -> tuple[Sequence[Label], Sequence[Label], Sequence[float]]:
        """The cells off the diagonal, as columns: true label, predicted label and total."""
        cells = self._pile.whole()
        is_wrong = bytes(map(bool, starmap(ne, cells)))
        columns = map(_TRUE, cells), map(_PREDICTED, cells), cells.values()
        true, predicted, totals = (tuple(compress(column, is_wrong)) for column in columns)
        return true, predicted, totals

    @cached_property
    def _tables(self) -> dict[Label, Table]:
        tp: dict[Label, float] = dict.fromkeys((*self.labels, None), 0)
        fp, fn = tp.copy(), tp.copy()
        for (true, predicted), rows in self._pile.whole().items():
            if true == predicted:
                tp[true] = rows
            else:
                fn[true] += rows
                fp[predicted] += rows
        return {c: against_rest(tp[c], fp[c], fn[c], self.total) for c in tp}

    @cached_property
    def _per_class(self) -> dict[Label, Counts]:
        if not self._layers:
            return {label: make_counts(table) for label, table in self._tables.items()}
        layers = zip(*(matrix._tables.values() for matrix in (self, *self._layers)))
        # Rounding can leave a tiny weight in a cell that has no rows.
        return {
            label: make_counts(weights.where(rows), rows, squares.where(rows))
            for label, (weights, rows, squares) in zip(self._tables, layers)
        }

    def __add__(self, other: ConfusionMatrix) -> ConfusionMatrix:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        labels, seen = self.labels, self._seen
        declared = [matrix.labels for matrix in (self, other) if matrix.is_declared]
        is_known = all(own.keys() >= new.keys() for own, new in zip(seen, other._seen))
        if not is_known or any(own != labels for own in declared):
            seen = seen[0] | other._seen[0], seen[1] | other._seen[1]
            labels = _settle(seen, tuple(dict.fromkeys(sum(declared, ()))) or None)
        is_weighted = self.is_weighted or other.is_weighted
        total = ConfusionMatrix.__new__(ConfusionMatrix)
        settle(
            total,
            labels=labels,
            total=self.total + other.total,
            is_declared=bool(declared),
            scales=self.scales | other.scales,
            _pile=self._pile + other._pile,
            _seen=seen,
            _layers=(self.rows + other.rows, self.squares + other.squares) if is_weighted else (),
        )
        return of_groups(total, max(self.rows_per_group, other.rows_per_group))

    def __radd__(self, other: int) -> ConfusionMatrix:
        return self if other == 0 else NotImplemented

    def _key(self) -> tuple[object, ...]:
        return self.labels, frozenset(self.cells.items()), self._layers

    def to_records(self) -> list[dict[str, Any]]:
        """The matrix as flat records, for a data frame or a CSV file.

        Returns:
            A dict for each cell that holds rows, with "true", "predicted" and "rows", and with
            "weight" if the rows are weighted.

        >>> ConfusionMatrix({("cat", "dog"): 3}).to_records()
        [{'true': 'cat', 'predicted': 'dog', 'rows': 3}]
        """
        order = {label: index for index, label in enumerate((*self.labels, None))}
        weights, rows = self.cells, self.rows.cells
        return [
            {"true": true, "predicted": predicted, "rows": rows[true, predicted]}
            | ({"weight": weights[true, predicted]} if self.is_weighted else {})
            for true, predicted in sorted(rows, key=lambda pair: (order[pair[0]], order[pair[1]]))
        ]

    def _blocks(self) -> list[Block]:
        blocks = [matrix_tables.heading(self.labels, self.rows.total)]
        blocks += matrix_tables.grid(self.labels, self.rows.cells)
        return blocks + (
            matrix_tables.grid(self.labels, self.cells, "weight") if self._layers else []
        )

    def _charts(self) -> list[Chart]:
        return matrix_tables.charts(self.labels, self.rows.cells)


def make_matrix(
    layers: Sequence[Cells],
    declared: tuple[Label, ...] | None,
    *,
    is_declared: bool = True,
    scales: Scales = frozenset(),
) -> ConfusionMatrix:
    """From checked cells: of rows alone, or of weights, rows and squared weights."""
    cells = layers[0]
    seen = dict.fromkeys(map(_TRUE, cells)), dict.fromkeys(map(_PREDICTED, cells))
    seen[1].pop(None, None)
    if all(cells.values()) and set(map(type, cells.values())) == {int}:
        held = dict(cells)
    else:
        held = {pair: int(n) if n % 1 == 0 else n for pair, n in cells.items() if n}
    matrix = ConfusionMatrix.__new__(ConfusionMatrix)
    settle(
        matrix,
        labels=_settle(seen, declared),
        total=sum(held.values()),
        is_declared=is_declared and declared is not None,
        scales=scales,
        _pile=DeferredSum[Cells](held, add_cells, len),
        _seen=seen,
        _layers=tuple(
            make_matrix([layer], declared, is_declared=is_declared, scales=scales)
            for layer in layers[1:]
        ),
    )
    return matrix


def add_cells(parts: Iterable[Cells]) -> Cells:
    total: Counter[tuple[Label, Label]] = Counter()
    for cells in parts:
        total.update(cells)
    return dict(total)


def against_rest(tp: float, fp: float, fn: float, total: float) -> Table:
    # With fractional counts, rounding can put the remainder just below zero.
    return Table(tp, fp, fn, max(total - tp - fp - fn, 0))


def _settle(seen: Seen, declared: tuple[Label, ...] | None) -> tuple[Label, ...]:
    return settle_classes(declared, y_true=seen[0], y_pred=seen[1])
