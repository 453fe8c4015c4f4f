"""The one-sided p-values behind a verdict. Each class is set against the rest."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from math import fsum, sqrt

from .distributions import (
    binomial_tail,
    hypergeometric_moments,
    hypergeometric_tail,
    normal_tail,
    t_tail,
)
from .formulas import Pair, Table

# Rows by group, true class and predicted class, with classes by number.
GroupCells = Mapping[tuple[int, int, int], int]


def skill_p(
    folds: Sequence[Sequence[Table]], repeats: float = 1, groups: Sequence[GroupCells] = ()
) -> float:
    """Are the predictions related to the truth, within each fold?"""
    by_class = list(zip(*folds))
    tested = [1] if len(by_class) == 2 else range(len(by_class))
    by_group = [_GroupSums(cells) for cells in groups]
    smallest = 1.0
    for index in tested:
        tables = by_class[index]
        p = _fisher(tables[0]) if len(tables) == 1 else _within_folds(tables, repeats)
        if by_group and p < smallest:
            moments = [fold.of_agreement(index, t) for fold, t in zip(by_group, tables)]
            shared_means = sum(groups > 1 for groups, _, _ in moments) / repeats
            p = max(p, _t_test(moments, repeats, shared_means))
        smallest = min(smallest, p)
    return min(smallest * len(tested), 1.0)


def baseline_p(
    classes: Sequence[Table], prices: Pair, repeats: float = 1, groups: Sequence[GroupCells] = ()
) -> float:
    """Is the model cheaper than every rule that always says one class?

    `prices` are those of erring on the first class, and on any other.
    """
    right, largest = sum(table.tp for table in classes), 0.0
    by_group = [_GroupSums(cells) for cells in groups]
    for index, counts in enumerate(classes):
        # The rule wins the rows of its own class that the model got wrong.
        loss, gain = prices if index == 0 else reversed(prices)
        largest = max(largest, binomial_tail(right - counts.tp, counts.fn, loss / (loss + gain)))
        if by_group:
            moments = [fold.of_savings(index, gain, loss) for fold in by_group]
            largest = max(largest, _t_test(moments, repeats))
    return largest


def _fisher(counts: Table) -> float:
    return hypergeometric_tail(*map(round, counts))


def _within_folds(tables: Sequence[Table], repeats: float) -> float:
    """The Cochran-Mantel-Haenszel test."""
    moments = [hypergeometric_moments(*counts) for counts in tables]
    excess, variance = (fsum(column) / repeats for column in zip(*moments))
    return normal_tail((excess - 0.5) / sqrt(variance)) if variance else 1.0


def _t_test(
    moments: Sequence[tuple[float, float, float]], repeats: float, means: float = 1
) -> float:
    """Each of the `means` that the sums were centred on costs a degree of freedom."""
    groups, total, squares = (fsum(column) / repeats for column in zip(*moments))
    degrees = groups - max(means, 1)
    if degrees < 1:
        return 1.0
    variance = (squares - total * total / groups) / degrees
    p = t_tail(total / sqrt(groups * variance), degrees) if variance > 0 else float(total <= 0)
    # A few groups that agree prove no more than as many coin tosses.
    return float(max(p, 0.5 ** (degrees + 1)))


class _GroupSums:
    """One fold's per-group sums, as (groups, total, sum of squares).

    A class's sums visit only the groups that hold or predict that class.
    """

    def __init__(self, cells: GroupCells) -> None:
        sizes: Counter[int] = Counter()
        right: Counter[int] = Counter()
        self._touching: dict[int, list[tuple[int, bool, bool, int]]] = defaultdict(list)
        for (group, true, said), rows in cells.items():
            sizes[group] += rows
            self._touching[true].append((group, True, true == said, rows))
            if true == said:
                right[group] += rows
            else:
                self._touching[said].append((group, False, True, rows))
        self._groups = len(sizes)
        self._sizes, self._right = (
            (sums, sums.total(), sum(n * n for n in sums.values())) for sums in (sizes, right)
        )

    def of_agreement(self, index: int, counts: Table) -> tuple[float, float, float]:
        """Sums of (is of the class - its mean) * (is flagged - its mean)."""
        true, said = (counts.tp + counts.fn) / sum(counts), (counts.tp + counts.fp) / sum(counts)
        extra: dict[int, float] = defaultdict(float)
        for group, is_true, is_said, rows in self._touching[index]:
            extra[group] += rows * ((is_true - true) * (is_said - said) - true * said)
        return self._moments(self._sizes, true * said, extra)

    def of_savings(self, index: int, gain: float, loss: float) -> tuple[float, float, float]:
        """Sums of the cost saved against always saying this class."""
        extra: dict[int, float] = defaultdict(float)
        for group, is_true, is_said, rows in self._touching[index]:
            if is_true:
                extra[group] -= rows * (gain if is_said else loss)
        return self._moments(self._right, gain, extra)

    def _moments(
        self, base: tuple[Counter[int], int, int], scale: float, extra: Mapping[int, float]
    ) -> tuple[float, float, float]:
        """Of `scale * base[group] + extra[group]`, over all groups."""
        sums, total, squares = base
        cross = fsum([e * (e + 2 * scale * sums[group]) for group, e in extra.items()])
        return (self._groups, scale * total + fsum(extra.values()), scale * scale * squares + cross)
