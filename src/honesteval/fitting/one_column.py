"""How well each column predicts alone, on rows that its rule was not fitted on."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from functools import partial
from itertools import compress
from typing import Any, Literal, NamedTuple

from .._inputs.containers import by_rows, is_sparse
from .._inputs.frames import by_columns, take_rows
from .._inputs.tables import column_names, is_whole_or_text, read_column
from .._stats.assignment import stream
from .column_rules import Cut, LookUp, Missing, RuleCells, as_number, chance_above
from .samples import SampleColumn, fullest_columns, rows_by_class, sample

_MOST_ROWS = 6000
_MOST_SPARSE_COLUMNS = 300
_FOLDS = 5


class Learner(NamedTuple):
    """A kind of rule, and how it is fitted."""

    kind: Literal["cut", "look-up"]
    fit: Callable[[RuleCells], Cut | LookUp]

    def read(self, cells: list[Any]) -> list[Any]:
        """A column's cells as this kind of rule takes them."""
        return list(map(as_number, cells)) if self.kind == "cut" else cells


class ColumnTrial(NamedTuple):
    """One kind of rule on one column, with its results on rows that were held out."""

    name: Hashable
    position: int
    learner: Learner
    roc_auc: float
    # Rows by (true, predicted) class number.
    pairs: Counter[tuple[int, int]]
    # Why the figures say nothing about the column, if so.
    obstacle: str


class Sample:
    """A seeded sample of some rows, even over the classes, with folds that keep groups whole."""

    def __init__(
        self, X: Any, truth: Sequence[int], rows: Sequence[int], groups: Sequence[int] | None = None
    ) -> None:
        by_class, draw = rows_by_class(truth, rows), stream("audit")
        size = max(_MOST_ROWS // len(by_class), 20)
        self.rows = [row for members in by_class.values() for row in sample(members, size, draw)]
        self.truth = [truth[row] for row in self.rows]
        units = range(len(self.rows)) if groups is None else [groups[row] for row in self.rows]
        fold_of = {unit: number % _FOLDS for number, unit in enumerate(dict.fromkeys(units))}
        self.folds = [[fold_of[unit] == fold for unit in units] for fold in range(_FOLDS)]
        self.X = by_columns(take_rows(by_rows(X), self.rows))
        self.names = column_names(self.X)

    def column(self, position: int) -> list[Any]:
        return read_column(self.X, position, self.names[position])

    def cells(self, values: list[Any], chosen: Sequence[bool]) -> RuleCells:
        cells = defaultdict(list)
        for true, value in compress(zip(self.truth, values), chosen):
            cells[true].append(value)
        return cells

    def best_trials(self, only: Container[Hashable] | None = None) -> list[ColumnTrial]:
        """Each column's best rule, the best column first. `only` names the columns to try."""
        positions = (p for p, name in audited_columns(self.X) if only is None or name in only)
        best = [max(self._trials(p), key=_merit) for p in positions]
        return sorted(best, key=_merit, reverse=True)

    def _trials(self, position: int) -> Iterator[ColumnTrial]:
        cells = self.column(position)
        for learner in _learners(cells):
            roc_auc, pairs = self.held_out(learner, cells, self.folds)
            obstacle = ""
            if all(cell is None for cell in cells):
                obstacle = "every value is missing"
            elif learner.kind == "look-up" and self._seldom_repeat(cells):
                obstacle = "the values are not numbers or times, and seldom repeat"
            elif roc_auc is None:
                obstacle = "no fold holds rows of two classes to judge a rule on"
            auc = 0.5 if roc_auc is None else roc_auc
            yield ColumnTrial(self.names[position], position, learner, auc, pairs, obstacle)

    def _seldom_repeat(self, cells: list[Any]) -> bool:
        """Whether, in every class, most rows have a value that a look-up has never seen."""
        times = Counter(cells)
        once = Counter(compress(self.truth, [times[cell] == 1 for cell in cells]))
        return all(once[true] > rows / 2 for true, rows in Counter(self.truth).items())

    def held_out(
        self, learner: Learner, cells: list[Any], folds: list[list[bool]]
    ) -> tuple[float | None, Counter[tuple[int, int]]]:
        """ROC AUC within folds, as a mean over the classes, and the confusion counts."""
        pairs: Counter[tuple[int, int]] = Counter()
        by_class, values = defaultdict(list), learner.read(cells)
        for fold in folds:
            known, tested = self.cells(values, [not row for row in fold]), self.cells(values, fold)
            if not known:
                continue
            rule = learner.fit(known)
            for true, own in tested.items():
                pairs.update((true, predicted) for predicted in rule.predict(own))
                others = [v for c, theirs in tested.items() if c != true for v in theirs]
                if others and true in known:
                    ordered = sorted(rule.scores(others, true))
                    auc = chance_above(rule.scores(own, true), ordered)
                    by_class[true].append((auc, len(own) * len(others)))
        means = [sum(a * n for a, n in f) / sum(n for _, n in f) for f in by_class.values()]
        return sum(means) / len(means) if means else None, pairs


def audited_columns(X: Any) -> list[SampleColumn]:
    names = column_names(X)
    # A column that is nearly all 0 cannot tell the classes apart.
    positions = fullest_columns(X, _MOST_SPARSE_COLUMNS) if is_sparse(X) else range(len(names))
    return [(position, names[position]) for position in positions]


def _merit(trial: ColumnTrial) -> tuple[bool, float]:
    return not trial.obstacle, trial.roc_auc


def _learners(cells: list[Any]) -> Iterator[Learner]:
    """The kinds of rule that suit a column. Among numbers, any other cell counts as missing."""
    distinct = set(cells)
    numbers = sum(as_number(cell) is not None for cell in distinct)
    words = len(distinct - {None}) - numbers
    if numbers >= words:
        places: list[Missing] = ["below", "above", "between"]
        for missing in places if numbers < len(distinct) else places[:1]:
            yield Learner("cut", partial(Cut, missing=missing))
    # Measurements that repeat now and then are copied rows, and no codes.
    most = len(cells) - 1 if is_whole_or_text(cells) else len(cells) / 10
    if words > numbers or len(distinct) <= most:
        yield Learner("look-up", LookUp)
