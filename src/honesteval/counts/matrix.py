"""The counts of any number of classes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, starmap
from operator import itemgetter, ne
from types import MappingProxyType
from typing import Any

from .._inputs.arguments import quote, quote_all, read_count
from .._inputs.classes import read_declared, settle_classes
from .._inputs.containers import plain
from .._inputs.labels import Label, read_labels
from .._numerics.deferred_sum import DeferredSum
from .._numerics.equality import Value, settle
from .._numerics.formulas import Table
from .._render.blocks import Block, Chart
from .._render.shown import Shown
from ..errors import InputError
from . import matrix_tables
from .two_classes import Counts, make_counts

# By true and predicted label. An invalid answer is predicted as None.
Cells = Mapping[tuple[Label, Label], float]
# The labels that stand in the truth and in the predictions.
Seen = tuple[dict[Label, None], dict[Label, None]]
_TRUE, _PREDICTED = itemgetter(0), itemgetter(1)


@dataclass(frozen=True, eq=False, repr=False, init=False)
class ConfusionMatrix(Shown, Value):
    """Rows by true and predicted class, from a mapping of such pairs to totals.

    With `labels`, a square array serves too; its rows are the truth.

    >>> m = ConfusionMatrix({("cat", "cat"): 5, ("cat", "dog"): 3, ("dog", "dog"): 4})
    >>> m["cat", "dog"], m.one_vs_rest("dog")
    (3, Counts(tp=4, fp=3, fn=0, tn=5))
    """

    labels: tuple[Label, ...]
    total: float
    is_declared: bool
    _pile: DeferredSum[Cells]
    _seen: Seen
    # The raw rows and the squared weights, if the cells hold weights.
    _layers: tuple[ConfusionMatrix, ...]

    def __init__(self, cells: Any, *, labels: Iterable[Label] | None = None) -> None:
        declared = read_declared(labels)
        vars(self).update(vars(make_matrix([_read_cells(cells, declared)], declared)))

    @property
    def cells(self) -> Cells:
        """The cells that hold rows, by (true, predicted) label."""
        return MappingProxyType(self._pile.whole())

    @property
    def is_weighted(self) -> bool:
        return bool(self._layers)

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
        """The counts with this class as positive and all others as negative."""
        if label not in self._per_class:
            raise InputError(
                f"{quote(label)} is not among the labels ({quote_all(self.labels)}). "
                "For a class that may have no rows, declare it with labels=."
            )
        return self._per_class[label]

    @cached_property
    def confusions(self) -> tuple[Sequence[Label], Sequence[Label], Sequence[float]]:
        """The cells off the diagonal, as columns: the truth, the answer and the total."""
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
        # A difference of sums can leave a hair of weight where there is no row.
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
            _pile=self._pile + other._pile,
            _seen=seen,
            _layers=(self.rows + other.rows, self.squares + other.squares) if is_weighted else (),
        )
        return total

    def __radd__(self, other: int) -> ConfusionMatrix:
        return self if other == 0 else NotImplemented

    def _key(self) -> tuple[object, ...]:
        return self.labels, frozenset(self.cells.items()), self._layers

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each cell that holds rows."""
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
    layers: Sequence[Cells], declared: tuple[Label, ...] | None, *, is_declared: bool = True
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
        _pile=DeferredSum[Cells](held, add_cells, len),
        _seen=seen,
        _layers=tuple(
            make_matrix([layer], declared, is_declared=is_declared) for layer in layers[1:]
        ),
    )
    return matrix


def add_cells(parts: Iterable[Cells]) -> Cells:
    total: Counter[tuple[Label, Label]] = Counter()
    for cells in parts:
        total.update(cells)
    return dict(total)


def against_rest(tp: float, fp: float, fn: float, total: float) -> Table:
    # Fractional counts can leave a remainder a hair below zero.
    return Table(tp, fp, fn, max(total - tp - fp - fn, 0))


def _settle(seen: Seen, declared: tuple[Label, ...] | None) -> tuple[Label, ...]:
    return settle_classes(declared, y_true=seen[0], y_pred=seen[1])


def _read_cells(cells: Any, declared: tuple[Label, ...] | None) -> Cells:
    if hasattr(cells, "items"):
        items = list(cells.items())
    elif declared and _is_square(grid := plain(cells), len(declared)):
        items = [((t, p), n) for t, row in zip(declared, grid) for p, n in zip(declared, row)]
    else:
        items = [(None, None)]
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair, _ in items):
        raise InputError(
            f"cells is {quote(cells)}, but a mapping from (true, predicted) pairs to counts is "
            "expected, such as {('cat', 'dog'): 3}; or a square array whose rows are the truth, "
            "with labels= to name them all."
        )
    truth, predicted = (
        read_labels(side, "cells").rows() for side in ([p[i] for p, _ in items] for i in (0, 1))
    )
    totals: dict[tuple[Label, Label], float] = {}
    for pair, (_, rows) in zip(zip(truth, predicted), items):
        totals[pair] = totals.get(pair, 0) + read_count(rows, "a value of cells")
    return totals


def _is_square(grid: object, size: int) -> bool:
    rows = grid if isinstance(grid, (list, tuple)) else ()
    return [len(row) if isinstance(row, Sized) else 0 for row in rows] == [size] * size
