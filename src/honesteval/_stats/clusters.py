"""Each group's confusion counts, reduced to the sums that a variance over groups needs."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import repeat
from math import sqrt
from operator import add
from typing import NamedTuple

from .distributions import t_tail
from .formulas import TwoByTwo
from .vectors import count_groups, dot, pair_codes


def group_sums(groups: Iterable[int], values: Iterable[float], count: int) -> list[float]:
    sums: list[float] = [0] * count
    for group, value in zip(groups, values):
        sums[group] += value
    return sums


def _cell_sums(
    groups: Sequence[int], cells: Iterable[int], weights: Sequence[float] | None, count: int
) -> list[float]:
    """The weight of each group's four confusion cells, one group after another."""
    if weights or not hasattr(groups, "array"):
        slots = map(add, map((4).__mul__, groups), cells)
        return group_sums(slots, weights or repeat(1), 4 * count)
    # Codes that came from an array are counted by sorting them.
    ordered = 4 * groups.array + type(groups.array)((len(groups),), "B", bytes(cells))
    ordered.sort()
    starts = ordered.searchsorted(array("q", range(4 * count + 1)))
    return list((starts[1:] - starts[:-1]).tolist())


class Form(NamedTuple):
    """The coefficients of a linear form in a group's totals, for one class against the rest.

    `Form(tp=1, fn=1)` stands for each group's positives.
    """

    tp: float = 0
    fp: float = 0
    fn: float = 0
    total: float = 0
    right: float = 0


def form_of(values: TwoByTwo) -> Form:
    """The form that sums each cell's weight times its value, given tn = total - tp - fp - fn."""
    tp, fp, fn, tn = values
    return Form(tp=tp - tn, fp=fp - tn, fn=fn - tn, total=tn)


class GroupTotals(NamedTuple):
    """The number of groups, and one figure's sum and sum of squares over them."""

    groups: float
    total: float
    squares: float


class Clusters(NamedTuple):
    """The groups' totals, reduced to what gives any `Form`'s sum and sum of squares."""

    groups: float
    with_positives: float
    with_negatives: float
    # Over the groups: the sum of each field of `Form`, and their 5 x 5 products, row by row.
    sums: Sequence[float]
    products: Sequence[float]

    def product(self, first: Form, second: Form) -> float:
        """The sum, over the groups, of one form times another."""
        return dot((a * b for a in first for b in second), self.products)

    def totals(self, form: Form) -> GroupTotals:
        return GroupTotals(self.groups, dot(form, self.sums), self.product(form, form))

    def divided(self, divisor: float) -> Clusters:
        sums, products = (
            [moment / divisor for moment in moments] for moments in (self.sums, self.products)
        )
        groups = self.groups, self.with_positives, self.with_negatives
        every, with_positives, with_negatives = (moment / divisor for moment in groups)
        return Clusters(every, with_positives, with_negatives, sums, products)


def cluster(
    groups: Sequence[int],
    truth: Sequence[int],
    predicted: Sequence[int],
    weights: Sequence[float] | None,
    classes: int,
) -> list[Clusters]:
    """`Clusters` for each class against the rest. Two classes give only the positive one's."""
    count, row_weights = count_groups(groups), weights or repeat(1)
    if classes == 2:
        cells = _cell_sums(groups, pair_codes(truth, predicted, 2), weights, count)
        tn, fp, fn, tp = (cells[code::4] for code in range(4))
        right = list(map(add, tp, tn))
        total = list(map(add, right, map(add, fp, fn)))
        return [_clusters([tp, fp, fn, total, right], count, None)]
    total, right = [0] * count, [0] * count
    # A class's own cells are 0 in most groups, so only the others are kept. The last
    # place is for invalid answers.
    touched: list[dict[int, list[float]]] = [
        defaultdict(lambda: [0, 0, 0]) for _ in range(classes + 1)
    ]
    for group, true, answer, weight in zip(groups, truth, predicted, row_weights):
        total[group] += weight
        if true == answer:
            right[group] += weight
            touched[true][group][0] += weight
        else:
            touched[answer][group][1] += weight
            touched[true][group][2] += weight
    return clusters_by_class(touched[:classes], total, right)


def clusters_by_class(
    touched: Sequence[dict[int, list[float]]], total: Sequence[float], right: Sequence[float]
) -> list[Clusters]:
    """From each class's tp, fp and fn in the groups that hold any."""
    count = len(total)
    overall = _clusters([[], [], [], total, right], count, None)
    return [
        _clusters(
            [
                *(zip(*by_group.values()) if by_group else [(), (), ()]),
                *([c[g] for g in by_group] for c in (total, right)),
            ],
            count,
            overall,
        )
        for by_group in touched
    ]


def _clusters(columns: Sequence[Sequence[float]], count: int, overall: Clusters | None) -> Clusters:
    """`overall` has the moments of the last two columns, where these hold only some groups."""
    size, shared = len(columns), Form._fields.index("total")
    products = [0.0] * size**2
    for a in range(size):
        for b in range(a, size):
            known = overall.products[a * size + b] if overall and a >= shared else None
            products[a * size + b] = products[b * size + a] = known or dot(columns[a], columns[b])
    sums = list(map(sum, columns))
    tp, _, fn, total, _ = columns
    positives = list(map(add, tp, fn))
    return Clusters(
        groups=count,
        with_positives=len(positives) - positives.count(0),
        with_negatives=count
        - sum(weight >= whole * (1 - 1e-12) for weight, whole in zip(positives, total)),
        sums=[*sums[:shared], *overall.sums[shared:]] if overall else sums,
        products=products,
    )


def t_test(totals: GroupTotals, means: float = 1) -> float:
    """The p-value for a mean above 0. Each of the fitted `means` costs a degree of freedom."""
    groups, total, squares = totals
    degrees = groups - max(means, 1)
    if degrees < 1:
        return 1.0
    variance = (squares - total * total / groups) / degrees
    p = t_tail(total / sqrt(groups * variance), degrees) if variance > 0 else float(total <= 0)
    return max(p, least_p(degrees + 1))


def least_p(groups: float) -> float:
    """The floor on a one-sided p: groups that agree prove no more than as many coin tosses."""
    return float(0.5**groups)
