"""The one-sided p-values behind a verdict. Each class is set against the rest."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum, sqrt

from .clusters import GroupTotals
from .distributions import hypergeometric_moments, hypergeometric_tail, normal_tail, t_tail
from .formulas import Table
from .weights import WeightedTable, WeightMoments, chance_behind, chance_unrelated, weigh

_ENOUGH_EXPECTED = 5


def skill_p(folds: Sequence[WeightedTable], repeats: float = 1) -> float:
    """Are the flags related to the truth, within each fold?"""
    is_plain = all(fold.weights == fold.squares for fold in folds)
    if is_plain and len(folds) == 1:
        return hypergeometric_tail(*map(round, folds[0].weights))
    if len(folds) == 1:
        return chance_unrelated(folds[0])
    # Cochran, Mantel and Haenszel's test.
    moments = [hypergeometric_moments(*f.weights) if is_plain else _moments(f) for f in folds]
    excess, variance = (fsum(column) / repeats for column in zip(*moments))
    half_a_row = max(max(fold.pseudo) for fold in folds) / 2
    p = normal_tail((excess - half_a_row) / sqrt(variance)) if variance else 1.0
    if is_plain and _least_expected([f.weights for f in folds]) >= _ENOUGH_EXPECTED * repeats:
        return p
    # Heavy rows and sparse tables are too skewed for a normal tail, so the pooled one must agree.
    weights, squares = (
        Table(*(fsum(cell) / repeats for cell in zip(*layer)))
        for layer in ([f.weights for f in folds], [f.squares for f in folds])
    )
    return max(p, chance_unrelated(weigh(weights, squares)))


def _least_expected(tables: Sequence[Table]) -> float:
    """The rows that the emptiest cell would hold, if the flags were unrelated to the truth."""
    expected = ([abs(chance) * sum(t) for chance in agreement(t)] for t in tables)
    return min(map(fsum, zip(*expected)))


def agreement(table: Table) -> Table:
    """For each cell, (is positive - its mean) x (is flagged - its mean)."""
    true, predicted = (table.tp + table.fn) / sum(table), (table.tp + table.fp) / sum(table)
    return Table(
        (1 - true) * (1 - predicted),
        -true * (1 - predicted),
        (1 - true) * -predicted,
        true * predicted,
    )


def _moments(table: WeightedTable) -> tuple[float, float]:
    """How far tp is above what unrelated flags would give it, and its variance then."""
    tp, fp, fn, tn = weights = table.weights
    terms = agreement(weights)
    # Each cell's chance is the size of the term of the cell across from it.
    cells = zip(reversed(terms), table.pseudo, terms)
    variance = sum(weights) * fsum(abs(chance) * row * e * e for chance, row, e in cells)
    return (tp * tn - fp * fn) / sum(weights), variance


def baseline_ps(classes: Sequence[WeightedTable], prices: Sequence[float]) -> list[float]:
    """Is the model cheaper than always saying each class?

    That rule wins the rows of its class that the model got wrong, and loses the other rows
    that the model got right. `prices` are what one of the first costs in the second.
    """
    right = [table.moments(["tp"]) for table in classes]
    weight, squares = map(sum, zip(*right))
    return [
        chance_behind(
            WeightMoments(max(weight - own.weight, 0), max(squares - own.squares, 0)),
            table.moments(["fn"], with_pseudo=True),
            price,
        )
        for own, table, price in zip(right, classes, prices)
    ]


def holm(p_values: Sequence[float]) -> list[float]:
    """Holm's step-down correction."""
    adjusted, highest = [1.0] * len(p_values), 0.0
    for passed, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        highest = adjusted[index] = min(
            max(highest, (len(p_values) - passed) * p_values[index]), 1.0
        )
    return adjusted


def t_test(totals: GroupTotals, means: float = 1) -> float:
    """Is the groups' mean above 0? Each of the `means` that centred them costs one degree."""
    groups, total, squares = totals
    degrees = groups - max(means, 1)
    if degrees < 1:
        return 1.0
    variance = (squares - total * total / groups) / degrees
    p = t_tail(total / sqrt(groups * variance), degrees) if variance > 0 else float(total <= 0)
    return max(p, least_p(degrees + 1))


def least_p(groups: float) -> float:
    """One-sided. A few groups that agree prove no more than as many coin tosses."""
    return float(0.5**groups)
