"""How well each column predicts alone, on rows that its rule was not fitted on.

A rule is a cut of the column's numbers, or a look-up table of its values.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Hashable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import partial
from itertools import accumulate, compress, pairwise
from math import inf, nextafter
from numbers import Real
from typing import Any, Literal, NamedTuple

from .._inputs.containers import by_rows, is_sparse
from .._inputs.frames import by_columns, take_rows
from .._inputs.tables import column_names, is_whole_or_text, read_column
from .._stats.assignment import stream
from .samples import SampleColumn, fullest_columns, rows_by_class, sample

_MOST_ROWS = 6000
_MOST_SPARSE_COLUMNS = 300
_FOLDS = 5

# A column's cells, by class number.
RuleCells = dict[int, list[Any]]
# Where a cut ranks the cells that hold no number.
Missing = Literal["below", "above", "between"]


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
            for true, members in tested.items():
                pairs.update((true, predicted) for predicted in rule.predict(members))
                others = [v for c, theirs in tested.items() if c != true for v in theirs]
                if others and true in known:
                    ordered = sorted(rule.scores(others, true))
                    auc = _chance_above(rule.scores(members, true), ordered)
                    by_class[true].append((auc, len(members) * len(others)))
        means = [
            sum(auc * n for auc, n in aucs) / sum(n for _, n in aucs) for aucs in by_class.values()
        ]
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


def as_number(cell: Any) -> float | None:
    """A cell's place on the number line, if it has one. Durations and times are in days."""
    if cell is None or isinstance(cell, (int, float)):
        return cell
    if isinstance(cell, timedelta):
        return cell / timedelta(days=1)
    if isinstance(cell, time):
        return (cell.hour * 3600 + cell.minute * 60 + cell.second + cell.microsecond / 1e6) / 86400
    if isinstance(cell, str):
        return _parse(cell)
    return float(cell) if isinstance(cell, Real) else None


def _parse(text: str) -> float | None:
    """One "n/a" in a file makes text of a whole column of numbers or dates."""
    with suppress(ValueError):
        # `plain` gives a duration that is too fine for Python as text, which NumPy may cut short.
        count, _, unit = text.partition(" ")
        if unit and "nanoseconds".startswith(unit):
            return int(count) / 86400e9
        number = float(text)
        return number if number == number else None
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip().removesuffix("Z")).replace(tzinfo=None)
        return (moment - datetime.min) / timedelta(days=1) + 1
    return None


class Cut:
    """Each class gets a stretch of the number line."""

    def __init__(self, cells: RuleCells, missing: Missing) -> None:
        present = {c: [v for v in values if v is not None] for c, values in cells.items()}
        self._is_between = missing == "between" and all(present.values()) and len(cells) > 1
        self._end = inf if missing == "above" else -inf
        placed = present if self._is_between else cells
        known = {c: sorted(_filled(values, self._end)) for c, values in placed.items()}
        everyone = sorted(value for values in known.values() for value in values)
        self._order = sorted(known, key=lambda c: _chance_above(known[c], everyone))
        edges = (_best_edge(known[low], known[high]) for low, high in pairwise(self._order))
        self._edges = list(accumulate(edges, max))
        # For each edge, the stretch below it in which no row was seen.
        self._gaps = [(everyone[max(bisect_left(everyone, e) - 1, 0)], e) for e in self._edges]
        self._most_missing = min(cells, key=lambda c: len(present[c]) / len(cells[c]))

    def predict(self, values: list[Any]) -> list[int]:
        classes = [self._order[bisect_right(self._edges, v)] for v in _filled(values, self._end)]
        if not self._is_between:
            return classes
        return [self._most_missing if v is None else c for v, c in zip(values, classes)]

    def scores(self, values: list[Any], of: int) -> list[float]:
        if of not in (self._order[0], self._order[-1]):
            return self._inner_scores(values, self._order.index(of))
        is_highest, missing = of == self._order[-1], self._end
        if self._is_between:
            missing = nextafter(self._edges[-1 if is_highest else 0], -inf)
        numbers = _filled(values, missing)
        return numbers if is_highest else [-number for number in numbers]

    def _inner_scores(self, values: list[Any], place: int) -> list[float]:
        """1 inside a class's stretch and 0 outside. The gaps at its ends slope between the two."""
        lower, upper = self._gaps[place - 1 : place + 1]
        inside = (
            _way_across(v, *lower) - _way_across(v, *upper) for v in _filled(values, self._end)
        )
        return [0.5 if v is None and self._is_between else s for v, s in zip(values, inside)]


class LookUp:
    """Each value gets the class of which it holds the largest share."""

    def __init__(self, cells: RuleCells) -> None:
        self._counts = {c: Counter(values) for c, values in cells.items()}
        self._totals: Counter[Hashable] = Counter()
        for values in cells.values():
            self._totals.update(values)
        self._shares = {c: len(values) / self._totals.total() for c, values in cells.items()}
        self._commonest = max(self._shares, key=self._shares.__getitem__)
        held = [(n / len(cells[c]), c, v) for c in cells for v, n in self._counts[c].items()]
        self._table = {value: c for _, c, value in sorted(held, key=lambda item: item[0])}

    def predict(self, values: list[Any]) -> list[int]:
        return [self._table.get(value, self._commonest) for value in values]

    def scores(self, values: list[Any], of: int) -> list[float]:
        # One pseudo-observation at the class's share ranks the values that were never seen.
        count, total, share = self._counts[of].get, self._totals.get, self._shares[of]
        return [(count(value, 0) + share) / (total(value, 0) + 1) for value in values]


def _chance_above(values: Sequence[float], ordered: Sequence[float]) -> float:
    """ROC AUC of the values against sorted others."""
    doubled = sum(bisect_left(ordered, v) + bisect_right(ordered, v) for v in values)
    return doubled / (2 * len(values) * len(ordered))


def _way_across(value: float, start: float, end: float) -> float:
    if not start < value < end:
        return value >= end
    return (value - start) / (end - start) if -inf < start and end < inf else 0.5


def _filled(values: list[Any], missing: float) -> list[float]:
    return [missing if value is None else value for value in values]


def _best_edge(low: list[float], high: list[float]) -> float:
    """Where balanced accuracy is highest between two sorted classes."""
    gains = [bisect_left(low, v) / len(low) - row / len(high) for row, v in enumerate(high)]
    return high[gains.index(max(gains))]
