"""Rows to counts: the values that every metric and report is computed from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from heapq import nlargest, nsmallest
from itertools import compress, repeat, starmap
from math import isclose
from operator import add, ge, itemgetter, ne
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypeVar

from . import _figures as figures
from . import _text
from ._folders import from_folders
from ._inputs.arguments import quote, quote_all, read_count
from ._inputs.classes import Scales, find_positive, read_declared, read_scales, settle_classes
from ._inputs.containers import index_keys
from ._inputs.labels import MAX_LABELS, Label, too_many_labels
from ._stats.formulas import TwoByTwo, class_factors
from ._stats.vectors import tally_pairs
from ._stats.weights import WeightedTable, weigh
from ._text import Block, Chart, Heading, Paragraph
from ._values import DeferredSum, settle
from .errors import InputError
from .result import Result

if TYPE_CHECKING:
    from ._assessment.task import Task
    from .analyses.right_or_wrong import RightWrong
    from .multilabel.counts import LabelCounts

__all__ = ["ConfusionMatrix", "Counts", "LabelCounts", "RightWrong", "confusion_matrix", "count"]


_Counts = TypeVar("_Counts", bound="ConfusionCounts")

CELL_NAMES = TwoByTwo._fields
# Those cells by true and predicted class, where 1 is positive.
BINARY_PAIRS = (1, 1), (0, 1), (1, 0), (0, 0)


class ConfusionCounts:
    """What `Counts`, a `ConfusionMatrix` and the counts of any other task all have."""

    # Above 1, the rows came in groups.
    rows_per_group: float = 1
    # Whether the weights make a labelled sample stand for all the rows.
    is_estimated = False

    if TYPE_CHECKING:

        @property
        def total(self) -> float: ...
        @property
        def is_weighted(self) -> bool: ...
        @property
        def rows(self: _Counts) -> _Counts: ...
        @property
        def squares(self: _Counts) -> _Counts: ...
        @property
        def by_label(self) -> Sequence[Counts]: ...
        @property
        def task(self) -> Task: ...

    @property
    def is_grouped(self) -> bool:
        return self.rows_per_group > 1


@dataclass(frozen=True, kw_only=True)
class Counts(ConfusionCounts):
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
    def by_label(self) -> list[Counts]:
        """Each class against the other, with the negative class first."""
        return [combine(lambda counts: reversed(cells_of(counts)), self), self]

    @property
    def task(self) -> Task:
        from ._assessment.binary import BINARY

        return BINARY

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


def cells_of(counts: Counts) -> TwoByTwo:
    return TwoByTwo(counts.tp, counts.fp, counts.fn, counts.tn)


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
        for table in (counts, counts.rows, *vars(counts).get("by_label", ())):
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


LARGEST_GRID = 12


def _heading(labels: Sequence[Label], rows: float) -> Block:
    classes = figures.counted(len(labels), "class", "classes")
    return Heading(f"Confusion matrix: {figures.counted(rows, 'row')}, {classes}")


def matrix_tables(labels: Sequence[Label], cells: MatrixCells, unit: str = "rows") -> list[Block]:
    """The whole grid while it is small, and its largest errors after that."""
    write = figures.tally if unit == "rows" else figures.amount
    if len(labels) <= LARGEST_GRID:
        columns = [*labels, *{predicted for _, predicted in cells if predicted is None}]
        rows = [[str(t), *(write(cells.get((t, p), 0)) for p in columns)] for t in labels]
        corner = "true / predicted" if unit == "rows" else f"by {unit}"
        return [_text.Table([corner, *map(_name, columns)], rows)]
    largest = nlargest(len(labels) + 10, cells.values())
    common = compress(cells, map(ge, cells.values(), repeat(min(largest, default=0))))
    order = {label: index for index, label in enumerate((*labels, None))}
    worst = nsmallest(
        10, ((t, p) for t, p in common if t != p), lambda c: (-cells[c], order[c[0]], order[c[1]])
    )
    kinds = len(cells) - sum((label, label) in cells for label in labels)
    summary = Paragraph(
        f"{share_right(labels, cells)} {'rows are' if unit == 'rows' else 'of the weight is'} "
        f"right. The {len(worst)} most common of {figures.counted(kinds, 'kind')} of error "
        "follow; the matrix's to_records() has every cell."
    )
    rows = [[str(t), _name(p), write(cells[t, p])] for t, p in worst]
    return [summary, _text.Table(["true", "predicted", unit], rows)]


def _name(predicted: Label) -> str:
    return "(invalid)" if predicted is None else str(predicted)


def share_right(labels: Sequence[Label], cells: MatrixCells) -> str:
    return figures.fraction(sum(cells.get((c, c), 0) for c in labels), sum(cells.values()))


# By true and predicted label. An invalid answer is predicted as None.
MatrixCells = Mapping[tuple[Label, Label], float]
# The labels that stand in the truth and in the predictions.
Seen = tuple[dict[Label, None], dict[Label, None]]
_TRUE, _PREDICTED = itemgetter(0), itemgetter(1)


@dataclass(frozen=True, eq=False, repr=False, init=False)
class ConfusionMatrix(Result, ConfusionCounts):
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
    _pile: DeferredSum[MatrixCells]
    _seen: Seen
    # The raw rows and the squared weights, if the cells hold weights.
    _layers: tuple[ConfusionMatrix, ...]

    def __init__(self, cells: Any, *, labels: Iterable[Label] | None = None) -> None:
        from ._inputs.cells import read_cells

        declared = read_declared(labels)
        layers, scales = [read_cells(cells, declared)], read_scales(index_keys(cells))
        vars(self).update(vars(make_matrix(layers, declared, scales=scales)))

    @property
    def cells(self) -> MatrixCells:
        """The cells that hold rows, by (true, predicted) label."""
        return MappingProxyType(self._pile.whole())

    @property
    def is_weighted(self) -> bool:
        """Whether the cells are sums of weights."""
        return bool(self._layers)

    @property
    def by_label(self) -> list[Counts]:
        """Each class against the rest, in the order of `labels`."""
        return list(map(self.one_vs_rest, self.labels))

    @property
    def task(self) -> Task:
        from ._assessment.multiclass import MULTICLASS

        return MULTICLASS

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
    def _tables(self) -> dict[Label, TwoByTwo]:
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
        is_known = all(known.keys() >= new.keys() for known, new in zip(seen, other._seen))
        if not is_known or any(known != labels for known in declared):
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
        blocks = [_heading(self.labels, self.rows.total)]
        blocks += matrix_tables(self.labels, self.rows.cells)
        return blocks + (matrix_tables(self.labels, self.cells, "weight") if self._layers else [])

    def _charts(self) -> list[Chart]:
        from .formats.matrix_chart import count_charts

        return count_charts(self)


def make_matrix(
    layers: Sequence[MatrixCells],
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
        _pile=DeferredSum[MatrixCells](held, add_cells, len),
        _seen=seen,
        _layers=tuple(
            make_matrix([layer], declared, is_declared=is_declared, scales=scales)
            for layer in layers[1:]
        ),
    )
    return matrix


def add_cells(parts: Iterable[MatrixCells]) -> MatrixCells:
    total: Counter[tuple[Label, Label]] = Counter()
    for cells in parts:
        total.update(cells)
    return dict(total)


def against_rest(tp: float, fp: float, fn: float, total: float) -> TwoByTwo:
    # With fractional counts, rounding can put the remainder just below zero.
    return TwoByTwo(tp, fp, fn, max(total - tp - fp - fn, 0))


def _settle(seen: Seen, declared: tuple[Label, ...] | None) -> tuple[Label, ...]:
    return settle_classes(declared, y_true=seen[0], y_pred=seen[1])


SingleLabelCounts = Counts | ConfusionMatrix


def pool(parts: Sequence[ConfusionCounts], divisor: float) -> ConfusionCounts:
    """The sum of the parts' counts, divided by `divisor`, such as the number of repeats."""
    first = parts[0]
    if len(parts) == divisor == 1:
        return first
    if isinstance(first, Counts):
        samples = [counts.sample for counts in parts if isinstance(counts, Counts)]
        total = combine(lambda *t: [sum(c) / divisor for c in zip(*map(cells_of, t))], *samples)
        return at_prevalence(total, first.prevalence)
    assert isinstance(first, ConfusionMatrix)  # the other tasks have no folds
    matrices = [matrix for matrix in parts if isinstance(matrix, ConfusionMatrix)]
    layers = zip(*((m, m.rows, m.squares) if first.is_weighted else (m,) for m in matrices))
    totals = (add_cells(matrix.cells for matrix in layer) for layer in layers)
    divided: list[MatrixCells] = [
        {pair: n / divisor for pair, n in cells.items()} for cells in totals
    ]
    pooled = make_matrix(divided, first.labels, is_declared=first.is_declared, scales=first.scales)
    return of_groups(pooled, max(matrix.rows_per_group for matrix in matrices))


def per_class(confusion: ConfusionCounts) -> Sequence[Counts]:
    return confusion.by_label


def weighted_table(counts: Counts) -> WeightedTable:
    """The counts as intervals and tests read them."""
    weights, squares, rows = map(cells_of, (counts.sample, counts.sample.squares, counts.rows))
    sample = weigh(weights, squares, rows, counts.rows_per_group)
    return sample if counts.prevalence is None else sample.at_prevalence(counts.prevalence)


def weighted_tables(confusion: ConfusionCounts) -> list[WeightedTable]:
    if isinstance(confusion, Counts):
        return [weighted_table(confusion).swapped(), weighted_table(confusion)]
    return list(map(weighted_table, per_class(confusion)))


def is_even(confusion: ConfusionCounts) -> bool:
    """Whether the rows of each true class all weigh the same."""
    return not confusion.is_weighted or all(
        isclose(c.positives**2, c.rows.positives * c.squares.positives)
        for c in per_class(confusion)
    )


def rows_right(confusion: ConfusionCounts) -> float:
    return sum(counts.tp for counts in per_class(confusion))


def effective_size(confusion: ConfusionCounts) -> float:
    """Kish's effective sample size: the unweighted rows that would be as precise."""
    return confusion.total**2 / confusion.squares.total if confusion.total else 0


def count(y_true: Any, y_pred: Any, *, positive: Label = None, weights: Any = None) -> Counts:
    """Count the four outcomes of a two-class rule.

    Args:
        y_true: Each row's true label: a list, array, series or any other iterable. A generator is
            read in batches.
        y_pred: Each row's predicted label, in the same order.
        positive: The positive label. It is inferred for 0/1, -1/1 and False/True.
        weights: How much each row counts, from 0 up. A weight of 0 leaves its row out.

    Returns:
        `Counts`, which the functions of `metrics` read. Those of several shards add up with `+`.

    >>> count([1, 1, 0, 0], [1, 0, 0, 0])
    Counts(tp=1, fp=0, fn=1, tn=2)
    >>> count(["spam", "ham"], ["spam", "spam"], positive="spam")
    Counts(tp=1, fp=1, fn=0, tn=0)
    """
    return to_counts(confusion_matrix(y_true, y_pred, weights=weights), positive)[0]


def confusion_matrix(
    y_true: Any, y_pred: Any, *, labels: Iterable[Label] | None = None, weights: Any = None
) -> ConfusionMatrix:
    """Count rows by true and predicted class, for any number of classes.

    Args:
        y_true: Each row's true label: a list, array, series or any other iterable. A generator is
            read in batches.
        y_pred: Each row's predicted label, in the same order.
        labels: Every class, in order, including any that has no rows. Other labels are then
            refused. By default, the labels that occur, sorted.
        weights: How much each row counts, from 0 up. A weight of 0 leaves its row out.

    Returns:
        A `ConfusionMatrix`. Those of several shards add up with `+`.

    >>> confusion_matrix(["a", "b", "c"], ["a", "c", "c"])["b", "c"]
    1
    """
    from ._inputs.batches import read_batches

    layers: list[Any] = [Counter() for _ in range(1 if weights is None else 3)]
    seen: dict[str, set[Label]] = {"y_true": set(), "y_pred": set()}
    for batch in read_batches({"y_true": y_true, "y_pred": y_pred}, weights=weights):
        truth, predicted, row_weights = batch["y_true"], batch["y_pred"], batch["weights"]
        for name, coded in zip(seen, (truth, predicted)):
            seen[name].update(coded.values)
            if len(seen[name]) > MAX_LABELS:
                raise too_many_labels(name, seen[name])
        names = truth.values, predicted.values
        for total, cells in zip(
            layers, tally_pairs(truth.codes, predicted.codes, row_weights, names)
        ):
            total.update(cells)
    return make_matrix(layers, read_declared(labels), scales=read_scales(y_true, y_pred))


def to_counts(matrix: ConfusionMatrix, positive: Label) -> tuple[Counts, Label]:
    """A matrix of at most two classes as `Counts`, with its positive label."""
    positive, negative = find_positive(matrix.labels, positive)
    pairs = (positive, positive), (negative, positive), (positive, negative), (negative, negative)
    layers = (matrix, matrix.rows, matrix.squares) if matrix.is_weighted else (matrix,)
    return make_counts(*([m.cells.get(pair, 0) for pair in pairs] for m in layers)), positive


if not TYPE_CHECKING:
    _HOMES = {"LabelCounts": "multilabel.counts", "RightWrong": "analyses.right_or_wrong"}
    __getattr__ = from_folders(__name__, _HOMES)
