"""What it costs that rows come in groups: a design effect, from sums over the groups."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import add
from typing import NamedTuple

from .distributions import normal_quantile, t_quantile
from .formulas import Table
from .tallies import dot, pair_codes
from .weights import WeightedTable

# Errors not yet seen may come in clumps, so each class has at least this many imagined ones.
_IMAGINED = 3


class Clump(NamedTuple):
    """Of one class: the size of a typical row's group, and the number of groups."""

    size: float
    groups: float


def design_effect(
    between: float,
    within: float,
    classes: Iterable[tuple[float, Clump]],
    most: float,
    level: float | None,
    growth: float = 1,
) -> float:
    """The factor by which groups divide the evidence.

    `between` and `within` are the sums of squared effects, by group and by row. Each class
    comes with the largest effect of one of its rows. `most` is the size of a whole group.
    With a `level`, it also allows for having few groups to judge the clumping by. `growth` gives
    the effect that so many times the groups would show.
    """
    used = [(effect**2, clump) for effect, clump in classes if effect**2 > 0 and clump.groups]
    if not used:
        return most
    most = max(most, *(clump.size for _, clump in used))
    groups = min(clump.groups for _, clump in used) * growth
    between, within = between * growth, within * growth
    if groups < 2:
        return most
    clumped, apart = sum(s * clump.size for s, clump in used), sum(s for s, _ in used)
    # Where errors are seen to clump, the next clumps may fall in larger groups than any yet.
    seen = min(between / within, most) if within else 0
    effect = max(
        (max(between, 0) + rows * clumped) / (within + rows * apart)
        for rows in (_IMAGINED, max(_IMAGINED, 2 * seen))
    )
    if level is not None:
        tail, degrees = (1 - level) / 2, groups - 1
        effect *= groups / degrees * (t_quantile(tail, degrees) / normal_quantile(tail)) ** 2
    return max(min(effect, most), 1.0)


def group_sums(groups: Iterable[int], values: Iterable[float], count: int) -> list[float]:
    sums: list[float] = [0] * count
    for group, value in zip(groups, values):
        sums[group] += value
    return sums


class Form(NamedTuple):
    """A sum for each group: a multiple of each of its totals, for one class against the rest."""

    tp: float = 0
    fp: float = 0
    fn: float = 0
    total: float = 0
    right: float = 0


def form_of(effects: Table) -> Form:
    """The sum of an effect for each unit of weight in each cell."""
    tp, fp, fn, tn = effects
    return Form(tp=tp - tn, fp=fp - tn, fn=fn - tn, total=tn)


class Clusters(NamedTuple):
    """The groups' totals, boiled down to what gives any `Form`'s sum and sum of squares."""

    groups: float
    with_positives: float
    with_negatives: float
    sums: Sequence[float]
    products: Sequence[float]

    def moments(self, form: Form) -> tuple[float, float, float]:
        squares = dot((a * b for a in form for b in form), self.products)
        return self.groups, dot(form, self.sums), squares

    def design_effect(
        self,
        table: WeightedTable,
        effects: Table,
        largest: Table,
        level: float | None,
        growth: float = 1,
    ) -> float:
        """For a metric with these effects of a unit of weight, and of one unseen row."""
        squares = table.squares

        def size(cells: Table) -> float:
            return self.moments(form_of(cells))[2] / (dot(cells, squares) or 1)

        positives = Clump(size(Table(tp=1, fp=0, fn=1, tn=0)), self.with_positives)
        negatives = Clump(size(Table(tp=0, fp=1, fn=0, tn=1)), self.with_negatives)
        classes = (max(largest.tp, largest.fn), positives), (max(largest.fp, largest.tn), negatives)
        between, within = self.moments(form_of(effects))[2], dot((e * e for e in effects), squares)
        return design_effect(between, within, classes, size(Table(1, 1, 1, 1)), level, growth)


def pool_clusters(folds: Sequence[Clusters], divisor: float) -> Clusters:
    return Clusters(
        groups=sum(fold.groups for fold in folds) / divisor,
        with_positives=sum(fold.with_positives for fold in folds) / divisor,
        with_negatives=sum(fold.with_negatives for fold in folds) / divisor,
        sums=[sum(column) / divisor for column in zip(*(fold.sums for fold in folds))],
        products=[sum(column) / divisor for column in zip(*(fold.products for fold in folds))],
    )


def cluster(
    groups: Sequence[int],
    truth: Sequence[int],
    predicted: Sequence[int],
    weights: Sequence[float] | None,
    classes: int,
) -> list[Clusters]:
    """For each class against the rest, or of two for the positive one. Groups count from 0."""
    count, each = max(groups) + 1, weights or repeat(1)
    if classes == 2:
        slots = map(add, map((4).__mul__, groups), pair_codes(truth, predicted, 2))
        cells = group_sums(slots, each, 4 * count)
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
    for group, true, answer, weight in zip(groups, truth, predicted, each):
        total[group] += weight
        if true == answer:
            right[group] += weight
            touched[true][group][0] += weight
        else:
            touched[answer][group][1] += weight
            touched[true][group][2] += weight
    overall = _clusters([[], [], [], total, right], count, None)
    return [
        _clusters(
            [
                *(zip(*own.values()) if own else [(), (), ()]),
                *([c[g] for g in own] for c in (total, right)),
            ],
            count,
            overall,
        )
        for own in touched[:classes]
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
        - sum(own >= whole * (1 - 1e-12) for own, whole in zip(positives, total)),
        sums=[*sums[:shared], *overall.sums[shared:]] if overall else sums,
        products=products,
    )
