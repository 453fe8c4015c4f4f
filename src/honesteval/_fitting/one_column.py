"""Rules that read one column, and how well they do on rows that they were not fitted on."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import partial
from itertools import accumulate, compress, pairwise
from math import inf
from typing import Any, NamedTuple

from .._inputs.columns import has_method
from .._inputs.features import column_names, is_whole_or_text, read_column
from .._inputs.tables import take_rows
from .._numerics.draws import stream

_MOST_ROWS = 6000
_MOST_SPARSE_COLUMNS = 300
_FOLDS = 5

# A column's cells, by class number.
Cells = dict[int, list[Any]]


class Cut:
    """Each class gets a stretch of the number line. `missing` stands in for None."""

    def __init__(self, cells: Cells, missing: float) -> None:
        self.missing = missing
        known = {c: sorted(self._numbers(values)) for c, values in cells.items()}
        everyone = sorted(value for values in known.values() for value in values)
        self.order = sorted(known, key=lambda c: _chance_above(known[c], everyone))
        edges = (_best_edge(known[low], known[high]) for low, high in pairwise(self.order))
        self.edges = list(accumulate(edges, max))

    def _numbers(self, values: list[Any]) -> list[float]:
        return [v if isinstance(v, (int, float)) else self.missing for v in values]

    def answers(self, values: list[Any]) -> list[int]:
        return [self.order[bisect_right(self.edges, v)] for v in self._numbers(values)]

    def scores(self, values: list[Any], of: int) -> list[float]:
        if of == self.order[-1]:
            return self._numbers(values)
        if of == self.order[0]:
            return [-value for value in self._numbers(values)]
        return [answer == of for answer in self.answers(values)]


class LookUp:
    """Each value gets the class of which it holds the largest share."""

    def __init__(self, cells: Cells) -> None:
        self.counts = {c: Counter(values) for c, values in cells.items()}
        self.totals: Counter[Hashable] = Counter()
        for values in cells.values():
            self.totals.update(values)
        self.shares = {c: len(values) / self.totals.total() for c, values in cells.items()}
        self.commonest = max(self.shares, key=self.shares.__getitem__)
        held = [(n / len(cells[c]), c, v) for c in cells for v, n in self.counts[c].items()]
        self.table = {value: c for _, c, value in sorted(held, key=lambda item: item[0])}

    def answers(self, values: list[Any]) -> list[int]:
        return [self.table.get(value, self.commonest) for value in values]

    def scores(self, values: list[Any], of: int) -> list[float]:
        # One imagined row at the class's share places the values that were never seen.
        count, total, share = self.counts[of].get, self.totals.get, self.shares[of]
        return [(count(value, 0) + share) / (total(value, 0) + 1) for value in values]


def _chance_above(values: Sequence[float], ordered: Sequence[float]) -> float:
    """ROC AUC of the values against sorted others."""
    doubled = sum(bisect_left(ordered, v) + bisect_right(ordered, v) for v in values)
    return doubled / (2 * len(values) * len(ordered))


def _best_edge(low: list[float], high: list[float]) -> float:
    """Where balanced accuracy is highest between two sorted classes."""
    gains = [bisect_left(low, v) / len(low) - row / len(high) for row, v in enumerate(high)]
    return high[gains.index(max(gains))]


class Trial(NamedTuple):
    """One kind of rule on one column, with its answers for rows that were held out."""

    name: Hashable
    position: int
    kind: str
    learn: Callable[[Cells], Cut | LookUp]
    roc_auc: float
    # Rows by (true, answered) class number.
    pairs: Counter[tuple[int, int]]


class Sample:
    """A seeded sample of some rows, even over the classes, with folds that keep groups whole."""

    def __init__(
        self, X: Any, truth: Sequence[int], rows: Sequence[int], groups: Sequence[int] | None = None
    ) -> None:
        by_class, draw = defaultdict(list), stream("audit")
        for row in rows:
            by_class[truth[row]].append(row)
        self.rows: list[int] = []
        for members in by_class.values():
            size = min(len(members), max(_MOST_ROWS // len(by_class), 20))
            for place in range(size):
                other = place + int(draw() * (len(members) - place))
                members[place], members[other] = members[other], members[place]
            self.rows += members[:size]
        self.truth = [truth[row] for row in self.rows]
        units = range(len(self.rows)) if groups is None else [groups[row] for row in self.rows]
        fold_of = {unit: number % _FOLDS for number, unit in enumerate(dict.fromkeys(units))}
        self.folds = [[fold_of[unit] == fold for unit in units] for fold in range(_FOLDS)]
        self.X = take_rows(X.tocsr() if has_method(X, "tocsr") else X, self.rows)
        self.names = column_names(self.X)

    def column(self, position: int) -> list[Any]:
        return read_column(self.X, position, self.names[position])

    def cells(self, values: list[Any], chosen: Sequence[bool]) -> Cells:
        cells = defaultdict(list)
        for true, value in compress(zip(self.truth, values), chosen):
            cells[true].append(value)
        return cells

    def best_trials(self) -> list[Trial]:
        """Each column's best rule, the best column first."""
        positions: Sequence[int] = range(len(self.names))
        if has_method(self.X, "tocsc") and positions:
            # A column that is nearly all 0 cannot tell the classes apart.
            self.X = self.X.tocsc()
            filled = [end - start for start, end in pairwise(self.X.indptr.tolist())]
            positions = sorted(positions, key=lambda p: -filled[p])[:_MOST_SPARSE_COLUMNS]
        best = [max(self._trials(p), key=lambda trial: trial.roc_auc) for p in positions]
        return sorted(best, key=lambda trial: -trial.roc_auc)

    def _trials(self, position: int) -> Iterator[Trial]:
        values = self.column(position)
        distinct = set(values)
        is_numeric = all(isinstance(value, (int, float)) for value in distinct - {None})
        learners: list[tuple[str, Callable[[Cells], Cut | LookUp]]] = []
        if is_numeric:
            ends = (-inf, inf) if None in distinct else (-inf,)
            learners += [("cut", partial(Cut, missing=end)) for end in ends]
        # Measurements that repeat now and then are copied rows, and no codes.
        most = len(values) - 1 if is_whole_or_text(values) else len(values) / 10
        if not is_numeric or len(distinct) <= most:
            learners.append(("look-up", LookUp))
        for kind, learn in learners:
            roc_auc, pairs = self.held_out(learn, values, self.folds)
            name = self.names[position]
            yield Trial(
                name=name, position=position, kind=kind, learn=learn, roc_auc=roc_auc, pairs=pairs
            )

    def held_out(
        self, learn: Callable[[Cells], Cut | LookUp], values: list[Any], folds: list[list[bool]]
    ) -> tuple[float, Counter[tuple[int, int]]]:
        """ROC AUC within folds, as a mean over the classes, and the rows by truth and answer."""
        pairs: Counter[tuple[int, int]] = Counter()
        by_class = defaultdict(list)
        for fold in folds:
            known, tested = self.cells(values, [not row for row in fold]), self.cells(values, fold)
            if not known:
                continue
            rule = learn(known)
            for true, own in tested.items():
                pairs.update((true, answer) for answer in rule.answers(own))
                others = [v for c, cells in tested.items() if c != true for v in cells]
                if others and true in known:
                    ordered = sorted(rule.scores(others, true))
                    auc = _chance_above(rule.scores(own, true), ordered)
                    by_class[true].append((auc, len(own) * len(others)))
        means = [sum(a * n for a, n in f) / sum(n for _, n in f) for f in by_class.values()]
        return sum(means) / len(means) if means else 0.5, pairs
