"""Rows to counts: the two values that every metric and report is computed from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any

from .._core.value import Value, settle
from .._inputs.arguments import quote, quote_all, read_count
from .._inputs.classes import find_positive, read_declared, settle_classes
from .._inputs.columns import batches
from .._inputs.labels import MAX_LABELS, Label, read_labels, too_many_labels
from .._render import Shown, figures
from .._render.blocks import Block, Chart, Grid, Heading, Paragraph, Table
from .._stats import formulas
from ..errors import InputError

__all__ = ["ConfusionMatrix", "Counts", "confusion_matrix", "count"]

Cells = Mapping[tuple[Label, Label], float]

CELL_NAMES = ("tp", "fp", "fn", "tn")
_LARGEST_GRID = 12


@dataclass(frozen=True, kw_only=True)
class Counts:
    """The four outcomes of a two-class rule. Counts of shards add up.

    >>> Counts(tp=1, fp=2, fn=3, tn=4) + Counts(tp=1, fp=0, fn=0, tn=1)
    Counts(tp=2, fp=2, fn=3, tn=5)
    """

    tp: float
    fp: float
    fn: float
    tn: float

    def __post_init__(self) -> None:
        settle(self, **{name: read_count(getattr(self, name), name) for name in CELL_NAMES})

    @property
    def total(self) -> float:
        """The number of rows."""
        return self.tp + self.fp + self.fn + self.tn

    @property
    def positives(self) -> float:
        """The number of rows that are truly positive."""
        return self.tp + self.fn

    @property
    def negatives(self) -> float:
        """The number of rows that are truly negative."""
        return self.fp + self.tn

    def __add__(self, other: Counts) -> Counts:
        if not isinstance(other, Counts):
            return NotImplemented
        return make_counts(a + b for a, b in zip(cells_of(self), cells_of(other)))

    def __radd__(self, other: int) -> Counts:
        return self if other == 0 else NotImplemented

    def to_dict(self) -> dict[str, float]:
        """The counts by name."""
        return dict(zip(CELL_NAMES, cells_of(self)))


@dataclass(frozen=True, eq=False, repr=False, init=False)
class ConfusionMatrix(Shown, Value):
    """Rows by true and predicted class, from a mapping of such pairs to totals.

    >>> m = ConfusionMatrix({("cat", "cat"): 5, ("cat", "dog"): 3, ("dog", "dog"): 4})
    >>> m["cat", "dog"], m.one_vs_rest("dog")
    (3, Counts(tp=4, fp=3, fn=0, tn=5))
    """

    labels: tuple[Label, ...]
    total: float
    _cells: Cells
    _per_class: dict[Label, Counts]
    _declared: tuple[Label, ...] | None

    def __init__(self, cells: Cells, *, labels: Iterable[Label] | None = None) -> None:
        totals = _read_cells(cells)
        declared = read_declared(labels)
        classes = settle_classes(declared, **seen_labels(totals))
        held = {pair: rows for pair, rows in totals.items() if rows}
        tp: dict[Label, float] = dict.fromkeys(classes, 0)
        fp, fn = tp.copy(), tp.copy()
        for (true, predicted), rows in held.items():
            if true == predicted:
                tp[true] = rows
            else:
                fn[true] += rows
                fp[predicted] += rows
        total = sum(held.values())
        per_class = {c: against_rest(tp[c], fp[c], fn[c], total) for c in classes}
        settle(
            self, labels=classes, total=total, _cells=held, _per_class=per_class, _declared=declared
        )

    @property
    def cells(self) -> Cells:
        """The cells that hold rows, by (true, predicted) label."""
        return MappingProxyType(self._cells)

    def __getitem__(self, pair: tuple[Label, Label]) -> float:
        if not isinstance(pair, tuple) or len(pair) != 2:
            raise InputError(f"Index a matrix as m[true, predicted], not {quote(pair)}.")
        for label in pair:
            self.one_vs_rest(label)
        return self._cells.get(pair, 0)

    def one_vs_rest(self, label: Label) -> Counts:
        """The counts with this class as positive and all others as negative."""
        if label not in self._per_class:
            raise InputError(
                f"{quote(label)} is not among the labels ({quote_all(self.labels)}). "
                "For a class that may have no rows, declare it with labels=."
            )
        return self._per_class[label]

    def __add__(self, other: ConfusionMatrix) -> ConfusionMatrix:
        if not isinstance(other, ConfusionMatrix):
            return NotImplemented
        cells = dict(self._cells)
        for pair, rows in other._cells.items():
            cells[pair] = cells.get(pair, 0) + rows
        for matrix in (self, other):  # keep the classes that hold no row
            for label, counts in matrix._per_class.items():
                if counts.tn == matrix.total:
                    cells.setdefault((label, label), 0)
        declared = (*(self._declared or ()), *(other._declared or ()))
        return ConfusionMatrix(cells, labels=list(dict.fromkeys(declared)) or None)

    def __radd__(self, other: int) -> ConfusionMatrix:
        return self if other == 0 else NotImplemented

    def _key(self) -> tuple[object, ...]:
        return self.labels, frozenset(self._cells.items())

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each cell that holds rows."""
        order = {label: index for index, label in enumerate(self.labels)}
        pairs = sorted(self._cells, key=lambda pair: (order[pair[0]], order[pair[1]]))
        return [{"true": t, "predicted": p, "rows": self._cells[t, p]} for t, p in pairs]

    def _blocks(self) -> list[Block]:
        rows = figures.counted(self.total, "row")
        classes = figures.counted(len(self.labels), "class", "classes")
        return [Heading(f"Confusion matrix: {rows}, {classes}"), *matrix_blocks(self)]

    def _charts(self) -> list[Chart]:
        return matrix_charts(self)


# What a set of predictions comes down to.
Outcome = Counts | ConfusionMatrix


def count(y_true: Any, y_pred: Any, *, positive: Label = None) -> Counts:
    """Count a two-class rule's outcomes. `positive` is inferred for 0/1 and -1/1.

    >>> count([1, 1, 0, 0], [1, 0, 0, 0])
    Counts(tp=1, fp=0, fn=1, tn=2)
    """
    return to_counts(confusion_matrix(y_true, y_pred), positive)[0]


def confusion_matrix(
    y_true: Any, y_pred: Any, *, labels: Iterable[Label] | None = None
) -> ConfusionMatrix:
    """Count rows by true and predicted class. `labels` declares classes and order.

    >>> confusion_matrix(["a", "b", "c"], ["a", "c", "c"])["b", "c"]
    1
    """
    cells: Counter[tuple[Label, Label]] = Counter()
    seen: dict[str, set[Label]] = {"y_true": set(), "y_pred": set()}
    for start, columns in batches(y_true=y_true, y_pred=y_pred):
        truth, predicted = (read_labels(c, name, start) for name, c in zip(seen, columns))
        for name, coded in zip(seen, (truth, predicted)):
            seen[name].update(coded.values)
            if len(seen[name]) > MAX_LABELS:
                raise too_many_labels(name, seen[name])
        classes = max(len(truth.values), len(predicted.values))
        for (true, said), rows in count_pairs(truth.codes, predicted.codes, classes).items():
            cells[truth.values[true], predicted.values[said]] += rows
    return ConfusionMatrix(cells, labels=labels)


def count_pairs(
    truth: Sequence[int], said: Sequence[int], classes: int
) -> Counter[tuple[int, int]]:
    """Rows by (true, predicted) code, for two columns of equal length."""
    if classes > 2:
        return Counter(zip(truth, said))
    # With a byte per row, a column is one big integer and `&` pairs the rows.
    true, flagged = (int.from_bytes(codes, "little") for codes in (truth, said))
    tp = (true & flagged).bit_count()
    fn, fp = true.bit_count() - tp, flagged.bit_count() - tp
    return +Counter({(0, 0): len(truth) - tp - fn - fp, (0, 1): fp, (1, 0): fn, (1, 1): tp})


def pool(outcomes: Sequence[Outcome], divisor: float) -> Outcome:
    """The sum of some counts, divided."""
    if len(outcomes) == divisor == 1:
        return outcomes[0]
    if isinstance(outcomes[0], Counts):
        tables = (cells_of(counts) for counts in outcomes if isinstance(counts, Counts))
        return make_counts(sum(cell) / divisor for cell in zip(*tables))
    cells: Counter[tuple[Label, Label]] = Counter()
    for matrix in outcomes:
        cells.update(matrix.cells if isinstance(matrix, ConfusionMatrix) else ())
    return ConfusionMatrix(
        {pair: rows / divisor for pair, rows in cells.items()}, labels=outcomes[0].labels
    )


def cells_of(counts: Counts) -> formulas.Table:
    return formulas.Table(counts.tp, counts.fp, counts.fn, counts.tn)


def make_counts(values: Iterable[float]) -> Counts:
    tp, fp, fn, tn = values
    return Counts(tp=tp, fp=fp, fn=fn, tn=tn)


def against_rest(tp: float, fp: float, fn: float, total: float) -> Counts:
    # Fractional counts can leave a remainder a hair below zero.
    return Counts(tp=tp, fp=fp, fn=fn, tn=max(total - tp - fp - fn, 0))


def per_class(outcome: Outcome) -> list[Counts]:
    """Each class against the rest; for `Counts`, the negative class first."""
    if isinstance(outcome, Counts):
        return [make_counts(reversed(cells_of(outcome))), outcome]
    return list(outcome._per_class.values())


def class_tables(outcome: Outcome) -> list[formulas.Table]:
    return list(map(cells_of, per_class(outcome)))


def rows_right(outcome: Outcome) -> float:
    return sum(counts.tp for counts in per_class(outcome))


def to_counts(matrix: ConfusionMatrix, positive: Label) -> tuple[Counts, Label]:
    """A matrix of at most two classes as `Counts`, with its positive label."""
    positive, _ = find_positive(matrix.labels, positive)
    if positive in matrix.labels:
        return matrix.one_vs_rest(positive), positive
    return Counts(tp=0, fp=0, fn=0, tn=matrix.total), positive


def seen_labels(cells: Cells) -> dict[str, dict[Label, None]]:
    """The labels that occur in each column."""
    return {
        "y_true": dict.fromkeys(true for true, _ in cells),
        "y_pred": dict.fromkeys(predicted for _, predicted in cells),
    }


def _read_cells(cells: Any) -> Cells:
    if not hasattr(cells, "items") or not all(
        isinstance(pair, tuple) and len(pair) == 2 for pair, _ in cells.items()
    ):
        raise InputError(
            f"cells is {quote(cells)}, but a mapping from (true, predicted) pairs to "
            "counts is expected, such as {('cat', 'dog'): 3}."
        )
    pairs = [pair for pair, _ in cells.items()]
    truth, predicted = (
        read_labels([pair[side] for pair in pairs], "cells").rows() for side in (0, 1)
    )
    counts = (read_count(rows, "a value of cells") for _, rows in cells.items())
    return dict(zip(zip(truth, predicted), counts))


def matrix_blocks(matrix: ConfusionMatrix) -> list[Block]:
    """The whole grid while it is small, and its largest errors after that."""
    labels, cells = matrix.labels, matrix._cells
    if len(labels) <= _LARGEST_GRID:
        rows = [[str(t), *(figures.tally(matrix[t, p]) for p in labels)] for t in labels]
        return [Table(["true / predicted", *map(str, labels)], rows)]
    errors = [pair for pair in cells if pair[0] != pair[1]]
    worst = sorted(errors, key=cells.__getitem__, reverse=True)[:10]
    summary = Paragraph(
        f"{figures.fraction(rows_right(matrix), matrix.total)} rows are right. The "
        f"{len(worst)} most common of {figures.counted(len(errors), 'kind')} of error "
        "follow; the matrix's to_records() has every cell."
    )
    rows = [[str(t), str(p), figures.tally(cells[t, p])] for t, p in worst]
    return [summary, Table(["true", "predicted", "rows"], rows)]


def matrix_charts(outcome: Outcome) -> list[Chart]:
    """The matrix as a picture; among many classes, those with most errors."""
    if isinstance(outcome, Counts):
        tp, fp, fn, tn = cells_of(outcome)
        labels, cells = ["positive", "negative"], [[tp, fn], [fp, tn]]
    else:
        counts = outcome._per_class
        worst = sorted(counts, key=lambda c: -counts[c].fp - counts[c].fn)
        shown = [c for c in outcome.labels if c in worst[:_LARGEST_GRID]]
        labels = list(map(str, shown))
        cells = [[outcome[t, p] for p in shown] for t in shown]
    is_whole = len(labels) == len(per_class(outcome))
    title = "Confusion matrix" + ("" if is_whole else f": {len(labels)} worst classes")
    right = figures.fraction(rows_right(outcome), outcome.total)
    return [Grid(title, f"{right} rows are right.", labels, cells)] if labels else []
