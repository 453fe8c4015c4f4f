"""The design of rows that come in groups, such as a patient's visits."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, chain, count, product, repeat
from math import fsum, inf, nan, sqrt
from operator import mul, sub
from typing import Any, NamedTuple

from .._assessment.rows import Predictions
from .._stats.formulas import TwoByTwo
from ..counts import ConfusionCounts, Counts, weighted_table
from .clusters import Clusters, GroupTotals, form_of, group_sums, least_p
from .design import NOISE, Design, PseudoTerms, RowInfluence, Spread, has_recurring_groups
from .distributions import normal_quantile, t_quantile
from .formulas import Pair, class_factors
from .influence import Influence, TableInfluence
from .vectors import Vector, as_list, combined, count_groups, dot, joined, sum_of_squares
from .weights import WeightedTable, WeightMoments

# A stratum that shows no error is taken to hold this many, unseen.
_PSEUDO_ERRORS = 3


# Sums over the groups of one stratum's figure times another's.
_Products = Sequence[Sequence[float]]


class _Sums(NamedTuple):
    """Squared influence values: by row in each stratum, and by group for each pair of strata."""

    within: Sequence[float]
    between: _Products
    reach: Sequence[float]
    largest_cluster: float = inf


class _Layout(NamedTuple):
    """The groups' sizes, in rows of each stratum's typical weight."""

    rows: Sequence[float]
    products: _Products
    # By stratum, how many groups have rows in it.
    groups: Sequence[float]
    # The size of a typical row's group, by weight and over all strata.
    cluster_size: float

    def size_in(self, stratum: int) -> float:
        return self.products[stratum][stratum] / self.rows[stratum]

    def largest(self, strata: Iterable[int]) -> float:
        return max([self.cluster_size, *map(self.size_in, strata)])


class GroupedDesign(Design):
    is_grouped = True

    def __init__(
        self,
        parts: Sequence[Predictions],
        counts: ConfusionCounts,
        repeats: float = 1,
        clusters: Clusters | None = None,
    ) -> None:
        """One class against the rest has no rows, and is given its `clusters`."""
        super().__init__(parts, counts, repeats)
        self._given_clusters = clusters
        self._has_recurring_groups = has_recurring_groups(parts, repeats)

    def by_row(self, influence: Influence) -> RowInfluence:
        found = super().by_row(influence)
        return found._replace(groups=self._by_group(map(as_list, found.rows)))

    def effect(
        self,
        influence: Influence | RowInfluence | None,
        level: float | None,
        *,
        of_scores: bool = False,
        growth: float = 1,
    ) -> float:
        folds = super().effect(influence, level, of_scores=of_scores)
        return folds * _group_effect(*self._sums(influence), level, growth) if influence else folds

    def difference_spread(
        self, first: RowInfluence, second: RowInfluence, pseudo: PseudoTerms, within: float
    ) -> Spread:
        used, layout = self._strata_used(first, second), self._row_layout
        if (units := min((layout.groups[c] for c in used), default=0)) <= 1 + 1e-9:
            return Spread(nan, units, 0)
        totals = (map(sum, zip(*side.groups)) for side in (first, second))
        variance, groups = self._between_groups(list(map(sub, *totals)), used, units)
        size = 1.0
        if pseudo.disputed is not None:
            effect = max(variance / within, 1) if within else 1
            size = self._unseen_cluster(first, second, pseudo.disputed / self.repeats / effect)
        return Spread(variance, units, min(groups, units) - 1, size)

    def _unseen_cluster(self, first: RowInfluence, second: RowInfluence, disputes: float) -> float:
        """The rows in a dispute not yet seen: a whole group, fading as independent ones appear.

        Disputes in one class say nothing of the other's groups, so each class fades by its share.
        """
        used, layout = self._strata_used(first, second), self._row_layout
        cap = max(first.largest_cluster, second.largest_cluster)
        sizes = [min(layout.largest(used), cap) / (1 + disputes)]
        gaps = {c: sqrt(sum_of_squares(combined(sub, first.rows[c], second.rows[c]))) for c in used}
        in_rows = {c: (gaps[c] / max(first.reach[c], second.reach[c])) ** 2 for c in used}
        for c, rows in in_rows.items():
            share = rows / (sum(in_rows.values()) or 1)
            sizes.append(min(layout.size_in(c), cap) / (1 + disputes * share))
        return max(sizes)

    @cached_property
    def _group_numbers(self) -> list[Sequence[int]]:
        """Each row's group by fold, numbered over all the folds. A repeat has its own groups."""
        if self._has_recurring_groups:
            ids = dict.fromkeys(chain.from_iterable(part.groups or () for part in self._parts))
            number = dict(zip(ids, count()))
            return [[number[group] for group in part.groups or ()] for part in self._parts]
        numbers = [part.group_numbers for part in self._parts]
        firsts = accumulate((part.group_count for part in self._parts[:-1]), initial=0)
        return [
            [g + first for g in fold] if first else fold for fold, first in zip(numbers, firsts)
        ]

    @cached_property
    def _group_count(self) -> int:
        return max(map(count_groups, self._group_numbers))

    @cached_property
    def _groups_by_stratum(self) -> list[Vector]:
        return self.by_stratum(self._group_numbers)

    def _by_group(self, strata: Iterable[Iterable[float]]) -> list[list[float]]:
        numbers, groups = self._groups_by_stratum, self._group_count
        return [group_sums(ids, values, groups) for ids, values in zip(numbers, strata)]

    @cached_property
    def clusters(self) -> list[Clusters]:
        """The groups' confusion counts: of each of many classes, or of the positive one."""
        if self._given_clusters is not None:
            return [self._given_clusters]
        return [
            of_class.divided(self.repeats)
            for of_class in _cluster(self._parts, self._group_numbers)
        ]

    def against_rest(self, index: int, counts: ConfusionCounts) -> Design:
        return GroupedDesign((), counts, clusters=self.clusters[index])

    def group_totals(self, index: int, by_fold: Sequence[TwoByTwo]) -> GroupTotals:
        """Sum by group a value that depends on a row's fold and its cell in one class's counts."""
        if not self.has_folds:
            return self.clusters[index].totals(form_of(by_fold[0]))
        if not self._has_recurring_groups:
            folds = [
                fold[index].totals(form_of(t)) for fold, t in zip(self._fold_clusters, by_fold)
            ]
            return GroupTotals(*(fsum(column) / self.repeats for column in zip(*folds)))
        label, values = range(len(self._parts[0].classes.numbered))[index], list[float]()
        for part, (tp, fp, fn, tn) in zip(self._parts, by_fold):
            rows = zip(part.truth, part.predicted or (), part.weights or repeat(1))
            values += [((tn, fp), (fn, tp))[t == label][p == label] * w for t, p, w in rows]
        sums = group_sums(chain(*self._group_numbers), values, self._group_count)
        return GroupTotals(len(sums), fsum(sums), dot(sums, sums))

    @cached_property
    def _fold_clusters(self) -> list[list[Clusters]]:
        return [_cluster([part], [part.group_numbers]) for part in self._parts]

    @property
    def fold_means(self) -> float:
        """How many means are spent in centring each fold on its own."""
        if self._has_recurring_groups:
            return 1
        return sum(part.group_count > 1 for part in self._parts) / self.repeats

    @property
    def groups(self) -> float:
        return self._group_count / self.repeats if self._parts else self.clusters[-1].groups

    @property
    def least_p(self) -> float:
        return least_p(self.groups)

    @property
    def cluster_size(self) -> float:
        return self._row_layout.cluster_size

    @cached_property
    def _group_weights(self) -> list[list[float]]:
        """By stratum, each group's weight."""
        return self._by_group(self.weights or repeat(repeat(1)))

    @cached_property
    def _row_layout(self) -> _Layout:
        sums = self._group_weights
        products = [[dot(sizes, other) / self.repeats for other in sums] for sizes in sums]
        strata = [WeightMoments(*(moment / self.repeats for moment in s)) for s in self.strata]
        return _layout(strata, products, [(len(s) - s.count(0)) / self.repeats for s in sums])

    @cached_property
    def _cell_layout(self) -> _Layout:
        clusters, table = self.clusters[-1], self._table
        strata = [table.moments(["tp", "fn"]), table.moments(["fp", "tn"])]
        groups = [clusters.with_positives, clusters.with_negatives]
        return _layout(strata, self._cell_products(TwoByTwo(1, 1, 1, 1)), groups)

    @property
    def _table(self) -> WeightedTable:
        assert isinstance(self._counts, Counts)
        return weighted_table(self._counts.sample)

    def _cell_products(self, values: TwoByTwo) -> _Products:
        forms = [form_of(values.scaled(stratum)) for stratum in ((1, 0), (0, 1))]
        return [[self.clusters[-1].product(form, other) for other in forms] for form in forms]

    def _sums(self, influence: Influence | RowInfluence) -> tuple[_Sums, _Layout]:
        repeats = self.repeats
        reach = [move * repeats for move in influence.reach]
        if isinstance(influence, TableInfluence) and isinstance(self._counts, Counts):
            # The rows of a cell share a derivative, so the groups' counts stand in for the rows.
            values, sample = influence.derivatives, self._counts.sample
            tp, fp, fn, tn = map(mul, map(mul, values, values), influence.table.squares)
            if influence.table.weights != self._table.weights and self.prevalence:
                factors = class_factors(sample.positives, sample.negatives, self.prevalence)
                values = values.scaled(factors)
            return _Sums([tp + fn, fp + tn], self._cell_products(values), reach), self._cell_layout
        rows, groups, _, largest = (
            self.by_row(influence) if isinstance(influence, Influence) else influence
        )
        within = [sum_of_squares(stratum) * repeats for stratum in rows]
        between = [[dot(first, second) * repeats for second in groups] for first in groups]
        return _Sums(within, between, reach[: len(rows)], largest), self._row_layout

    def _between_groups(self, totals: Sequence[float], used: Sequence[int], units: float) -> Pair:
        """The variance of a sum of the groups' totals, and Kish's effective number of groups.

        A large group draws the mean toward itself, so its total is too near 0. Each is corrected
        for its share of the weight (Bell and McCaffrey, 2002).
        """
        sizes = list(map(sum, zip(*(self._group_weights[c] for c in used))))
        whole = sum(sizes) / self.repeats
        variance = sum(
            total * total / max(1 - max(size / whole, 1 / units), NOISE)
            for total, size in zip(totals, sizes)
        )
        return variance, max(whole * whole * self.repeats / dot(sizes, sizes), 2)


def _cluster(parts: Sequence[Predictions], groups: Sequence[Sequence[int]]) -> list[Clusters]:
    truth = _end_to_end([part.truth for part in parts])
    predicted = _end_to_end([part.predicted or bytes(len(part)) for part in parts])
    weights = joined([part.weights for part in parts]) if parts[0].weights else None
    return parts[0].classes.clusters(joined(groups), truth, predicted, weights)


def _end_to_end(columns: Sequence[Any]) -> Sequence[int]:
    are_bytes = all(isinstance(column, bytes) for column in columns)
    return b"".join(columns) if are_bytes else list(chain.from_iterable(columns))


def _layout(
    strata: Sequence[WeightMoments], products: _Products, groups: Sequence[float]
) -> _Layout:
    typical = [stratum.typical or 1 for stratum in strata]
    return _Layout(
        rows=[stratum.effective_size for stratum in strata],
        products=[[p / (a * b) for p, b in zip(row, typical)] for row, a in zip(products, typical)],
        groups=groups,
        cluster_size=sum(map(sum, products)) / sum(stratum.squares for stratum in strata),
    )


def _group_effect(sums: _Sums, layout: _Layout, level: float | None, growth: float) -> float:
    """Korn and Graubard's design effect, or that with pseudo-errors if it is larger.

    Errors not yet seen may come a group at a time. Their number fades as independent ones appear.
    """
    used = [c for c, reach in enumerate(sums.reach) if reach**2 > 0 and layout.rows[c]]
    most = layout.largest(used)
    if not used or min(layout.groups[c] for c in used) * growth < 2:
        return most
    pairs = list(product(used, used))
    within, between = sum(sums.within) * growth, max(sum(map(sum, sums.between)), 0) * growth
    pseudo = {}
    for c in used:
        seen = sums.within[c] * growth
        clustered = max(seen, sums.between[c][c] * growth)
        independent = seen / sums.reach[c] ** 2 * seen / clustered if seen else 0
        errors = _PSEUDO_ERRORS / (1 + independent)
        if level is not None:  # until a stratum shows one error, its first may be a whole group's
            errors = max(errors, layout.size_in(c) * (1 - independent))
        pseudo[c] = errors * sums.reach[c] ** 2
    apart, each = sum(pseudo.values()), {c: sqrt(pseudo[c] / layout.rows[c]) for c in used}
    # Without a level this serves a claim, whose t test sees what the strata share in a group.
    linked = [(a, b) for a, b in pairs if level is not None or a == b]
    together = sum(each[a] * each[b] * layout.products[a][b] for a, b in linked)
    is_seen = within > NOISE * max(sums.reach) ** 2
    together = min(
        together, apart * max(sums.largest_cluster, between / within if is_seen else inf)
    )
    if level is not None:
        rows = sum(layout.rows[c] for c in used)
        groups = rows**2 / sum(layout.products[a][b] for a, b in pairs) * growth
        between *= few_groups(max(groups, 2), level)
    effect = max(between / within if is_seen else 0, (between + together) / (within + apart))
    return max(min(effect, most), 1.0)


def few_groups(groups: float, level: float) -> float:
    """What it costs that the variance is itself estimated, from so many groups."""
    tail, degrees = (1 - level) / 2, groups - 1
    return groups / degrees * (t_quantile(tail, degrees) / normal_quantile(tail)) ** 2


def unseen_share(units: float) -> str:
    """The largest share of a kind that one sample in twenty would lack."""
    return f"{100 * (1 - 0.05 ** (1 / units)):.2g}%" if units > 1 else "95%"


def grouped(design: Design) -> GroupedDesign:
    assert isinstance(design, GroupedDesign)
    return design
