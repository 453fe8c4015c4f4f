"""The sampling design: how rows were weighted, grouped and folded.

It alone turns a metric's influence into a variance, a design effect, degrees of freedom and limits.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from itertools import accumulate, chain, count, product, repeat
from math import expm1, fsum, inf, isclose, nan, sqrt
from operator import mul, sub
from typing import Any, NamedTuple

from .._numerics.clusters import Clusters, GroupTotals, count_groups, form_of, group_sums
from .._numerics.distributions import normal_quantile, t_quantile
from .._numerics.formulas import Pair, Table, bounded, class_factors
from .._numerics.influence import Influence, TableInfluence
from .._numerics.limits import Cells, Variance, matched_shift, variance_of
from .._numerics.significance import least_p
from .._numerics.tallies import dot
from .._numerics.vectors import (
    Vector,
    as_list,
    combined,
    joined,
    linear,
    select,
    squared_distance,
    sum_of_squares,
    total,
)
from .._numerics.weights import WeightedTable, WeightMoments
from ..counts.confusion import ConfusionCounts, weighted_table
from ..counts.two_classes import Counts
from .predictions import Predictions

# A stratum that shows no error is taken to hold this many, unseen.
_PSEUDO_ERRORS = 3
# Folds share training rows, so their scores hold about half as much evidence.
_FOLD_EFFECT = 2
# A variance under this share of one row's is rounding.
_NOISE = 1e-9

# Sums over the groups of one stratum's figure times another's.
_Products = Sequence[Sequence[float]]


class RowInfluence(NamedTuple):
    """Each row's influence value: its weight times the metric's derivative in that weight."""

    # By stratum, each row's value, and each group's sum of those.
    rows: Sequence[Vector]
    groups: Sequence[Sequence[float]]
    # As `Influence` has them.
    reach: Sequence[float]
    largest_cluster: float = inf

    @property
    def variance(self) -> float:
        """If the rows were independent."""
        return sum(map(sum_of_squares, self.rows))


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


class PairedVariance(NamedTuple):
    """The variance of a difference: what the rows show, and what the pseudo-observations add."""

    observed: float
    pseudo: float
    # The independent units, which are groups or rows.
    units: float
    degrees: float
    design_effect: float = 1


class Design:
    """A stratum is a true class of two, or all the rows. Each fold is one of the `parts`.

    The counts are already divided by `repeats`. Rows stand once for each repeat.
    """

    def __init__(
        self,
        parts: Sequence[Predictions],
        counts: ConfusionCounts,
        repeats: float = 1,
        clusters: Clusters | None = None,
    ) -> None:
        self._parts, self._counts, self.repeats = parts, counts, repeats
        self._given_clusters = clusters
        self.prevalence: float | None = getattr(counts, "prevalence", None)

    @cached_property
    def is_grouped(self) -> bool:
        if self._given_clusters is not None or any(part.is_grouped for part in self._parts):
            return True
        return self._has_recurring_groups

    @property
    def has_folds(self) -> bool:
        return len(self._parts) > 1

    def by_stratum(self, columns: Sequence[Vector]) -> list[Vector]:
        """Regroup one column for each fold into one column for each stratum."""
        strata = zip(*(part.strata for part in self._parts))
        return [joined(list(map(select, columns, flags))) for flags in strata]

    def fold_weights(self) -> list[Sequence[float] | None]:
        """Each fold's weights, with the classes reweighted to the prevalence over all folds."""
        if self.prevalence is None:
            return [part.weights for part in self._parts]
        given = [part.weights or [1] * len(part) for part in self._parts]
        # Not from the counts, whose rounding would differ from one model to the next.
        positives, negatives = map(fsum, self.by_stratum(given))
        by_class = class_factors(positives, negatives, self.prevalence)[::-1]
        factors = (map(by_class.__getitem__, part.truth) for part in self._parts)
        return [list(map(mul, *pair)) for pair in zip(factors, given)]

    @cached_property
    def _weights(self) -> list[Vector] | None:
        return self.by_stratum(self.fold_weights()) if self._counts.is_weighted else None

    @cached_property
    def strata(self) -> list[WeightMoments]:
        if self._weights is not None:
            return [WeightMoments(sum(own), dot(own, own)) for own in self._weights]
        by_stratum = zip(*(part.strata for part in self._parts))
        sizes = (sum(flags.count(1) for flags in folds) for folds in by_stratum)
        return [WeightMoments(size, size) for size in sizes]

    def means(self, derivatives: Sequence[Vector]) -> list[float]:
        """What a prevalence takes off each stratum's derivatives, as it fixes their totals."""
        if self.prevalence is None or self._weights is None:
            return [0.0] * len(derivatives)
        strata = zip(derivatives, self._weights, self.strata)
        return [dot(as_list(own), weights) / (size.weight or 1) for own, weights, size in strata]

    def centres(self, values: Sequence[Vector]) -> list[float]:
        """Each stratum's centre: its own mean at a fixed prevalence, and else the overall mean."""
        if self.prevalence is not None:
            return self.means(values)
        weighted = (
            values if self._weights is None else map(partial(combined, mul), values, self._weights)
        )
        return [sum(map(total, weighted)) / sum(own.weight for own in self.strata)] * len(values)

    def deviations(self, values: Sequence[Vector]) -> list[Vector]:
        """The derivatives of the mean of some values, which are given by stratum."""
        weight = sum(stratum.weight for stratum in self.strata)
        strata = zip(values, self.centres(values))
        return [linear(column, 1 / weight, -centre / weight) for column, centre in strata]

    def cells_of_mean(self, values: Sequence[Vector], scale: float = 1) -> list[Cells]:
        """The same as cells, times `scale`."""
        scale /= sum(stratum.weight for stratum in self.strata)
        squares = [w and combined(mul, w, w) for w in self._weights or [None] * len(values)]
        return list(map(Cells, values, squares, self.centres(values), repeat(scale)))

    def by_row(self, influence: Influence) -> RowInfluence:
        """Weigh each row's derivative, and sum the results by group."""
        rows = influence.rows
        if self._weights is not None:
            rows = [combined(mul, *pair) for pair in zip(rows, self._weights)]
        groups = self._by_group(map(as_list, rows)) if self.is_grouped else []
        return RowInfluence(rows, groups, influence.reach[: len(rows)], influence.largest_cluster)

    # The groups

    @cached_property
    def _has_recurring_groups(self) -> bool:
        """Whether one group is tested in several folds, as a customer is over time."""
        if not self.has_folds or self.repeats != 1 or self._parts[0].groups is None:
            return False
        held = [set(part.groups or ()) for part in self._parts]
        return len(set().union(*held)) < sum(map(len, held))

    @cached_property
    def _group_numbers(self) -> list[Sequence[int]]:
        """Each row's group by fold, numbered over all the folds. A repeat has its own groups."""
        if self._has_recurring_groups:
            ids = dict.fromkeys(chain.from_iterable(part.groups or () for part in self._parts))
            number = dict(zip(ids, count()))
            return [[number[group] for group in part.groups or ()] for part in self._parts]
        numbers = [part.group_numbers for part in self._parts]
        firsts = accumulate((part.group_count for part in self._parts[:-1]), initial=0)
        return [[g + first for g in own] if first else own for own, first in zip(numbers, firsts)]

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
        return [own.divided(self.repeats) for own in _cluster(self._parts, self._group_numbers)]

    def against_rest(self, index: int, counts: ConfusionCounts) -> Design:
        """The design for the metrics of one class against the rest."""
        return Design((), counts, clusters=self.clusters[index] if self.is_grouped else None)

    def group_totals(self, index: int, by_fold: Sequence[Table]) -> GroupTotals:
        """Sum by group a value that depends on a row's fold and its cell in one class's counts."""
        if not self.has_folds:
            return self.clusters[index].totals(form_of(by_fold[0]))
        if not self._has_recurring_groups:
            folds = [own[index].totals(form_of(t)) for own, t in zip(self._fold_clusters, by_fold)]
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
        """The smallest one-sided p-value that so many groups can support."""
        return least_p(self.groups) if self.is_grouped else 0.0

    @property
    def cluster_size(self) -> float:
        """The size of a typical row's group."""
        return self._row_layout.cluster_size if self.is_grouped else 1

    @cached_property
    def _group_weights(self) -> list[list[float]]:
        """By stratum, each group's weight."""
        return self._by_group(self._weights or repeat(repeat(1)))

    @cached_property
    def _row_layout(self) -> _Layout:
        sums = self._group_weights
        products = [[dot(own, other) / self.repeats for other in sums] for own in sums]
        strata = [WeightMoments(*(own / self.repeats for own in s)) for s in self.strata]
        return _layout(strata, products, [(len(s) - s.count(0)) / self.repeats for s in sums])

    @cached_property
    def _cell_layout(self) -> _Layout:
        clusters, table = self.clusters[-1], self._table
        strata = [table.moments(["tp", "fn"]), table.moments(["fp", "tn"])]
        groups = [clusters.with_positives, clusters.with_negatives]
        return _layout(strata, self._cell_products(Table(1, 1, 1, 1)), groups)

    @property
    def _table(self) -> WeightedTable:
        assert isinstance(self._counts, Counts)
        return weighted_table(self._counts.sample)

    def _cell_products(self, values: Table) -> _Products:
        forms = [form_of(values.scaled(stratum)) for stratum in ((1, 0), (0, 1))]
        return [[self.clusters[-1].product(own, other) for other in forms] for own in forms]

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

    # One model

    def variance(self, influence: Influence) -> Variance:
        """The variance if the rows were independent. A design effect multiplies it."""
        if influence.cells:
            return variance_of(influence.cells())
        return variance_of(map(Cells, self.by_row(influence).rows))

    def limits(
        self, influence: Influence, bounds: Pair, level: float, design_effect: float
    ) -> Pair:
        """Every interval of one model. Each limit is taken after its own pseudo-observation."""
        chances = (1 - level) / 2, (1 + level) / 2
        if isinstance(influence, TableInfluence):
            low, high = (influence.tilted_limit(chance, design_effect) for chance in chances)
        else:
            variance = self.variance(influence)
            low, high = (influence.limit(p, variance, design_effect, bounds) for p in chances)
        return bounded(influence.value, (low, high), bounds)

    def effect(
        self,
        influence: Influence | RowInfluence | None,
        level: float | None,
        *,
        of_scores: bool = False,
        growth: float = 1,
    ) -> float:
        """The design effect: the factor by which groups and folds divide the evidence.

        With a `level`, it also allows for judging the correlation from few groups. `growth`
        gives the effect that so many times the groups would show.
        """
        folds = self.repeats * self._fold_effect if of_scores else 1
        if influence is None or not self.is_grouped:
            return folds
        return folds * _group_effect(*self._sums(influence), level, growth)

    @property
    def _fold_effect(self) -> float:
        return _FOLD_EFFECT if self.has_folds else 1

    # Two models

    def class_variances(self, first: RowInfluence, second: RowInfluence) -> list[float]:
        """Each stratum's unbiased share in the variance of a difference, as DeLong has it."""
        sizes = (stratum.effective_size for stratum in self.strata)
        strata = zip(map(squared_distance, first.rows, second.rows), sizes)
        return [squares * n / (n - 1) if n > 1 + 1e-9 else nan for squares, n in strata]

    def is_simple(self, influence: RowInfluence) -> bool:
        """Whether the rows that a metric uses are independent, and all weigh the same."""
        used = [c for c, reach in enumerate(influence.reach) if reach]
        if self.is_grouped or self.has_folds or not used:
            return False
        rows = sum(len(influence.rows[c]) for c in used)
        return isclose(WeightMoments.of_all(self.strata[c] for c in used).effective_size, rows)

    def correlation(self, first: RowInfluence, second: RowInfluence) -> float:
        own, other = first.variance, second.variance
        covariance = (own + other - sum(map(squared_distance, first.rows, second.rows))) / 2
        return covariance / (sqrt(own * other) or inf)

    def paired_variance(
        self, first: RowInfluence, second: RowInfluence, pseudo: PseudoTerms
    ) -> PairedVariance:
        """The cluster-robust variance of a difference. Without groups, each row is one."""
        repeats, reach = self.repeats, list(map(max, first.reach, second.reach))
        used = [c for c, stratum in enumerate(self.strata) if reach[c] > 0 and stratum.weight]
        within = sum(map(squared_distance, first.rows, second.rows))
        sizes = [len(first.rows[c]) / repeats for c in used]
        units = min(sizes, default=0) if pseudo.needs_each_class else sum(sizes)
        if self.is_grouped:
            units = min((self._row_layout.groups[c] for c in used), default=0)
        if units <= 1 + 1e-9:
            return PairedVariance(nan, nan, units, 0)
        observed, degrees = within * units / (units - 1), units - 1
        if self.is_grouped:
            totals = (map(sum, zip(*side.groups)) for side in (first, second))
            observed, groups = self._between_groups(list(map(sub, *totals)), used, units)
            degrees = min(groups, units) - 1
        # A pseudo-observation stands for a cluster of rows, as large as the errors' own.
        effect = max(observed / within, 1) if within > _NOISE * max(reach) ** 2 else 1
        if self.is_grouped and pseudo.disputed is not None:
            layout, independent = self._row_layout, pseudo.disputed / repeats / effect
            size = min(layout.largest(used), max(first.largest_cluster, second.largest_cluster))
            effect = max(effect, size / (1 + independent))
        scale = repeats * self._fold_effect
        added = max(
            pseudo.variance * effect**2 * repeats, pseudo.floor * effect * repeats - observed
        )
        return PairedVariance(
            observed * scale, added * scale, units, degrees, effect * self._fold_effect
        )

    def _between_groups(self, totals: Sequence[float], used: Sequence[int], units: float) -> Pair:
        """The variance of a sum of the groups' totals, and Kish's effective number of groups.

        A large group draws the mean toward itself, so its total is too near 0. Each is corrected
        for its share of the weight (Bell and McCaffrey, 2002).
        """
        sizes = list(map(sum, zip(*(self._group_weights[c] for c in used))))
        whole = sum(sizes) / self.repeats
        variance = sum(
            total * total / max(1 - max(size / whole, 1 / units), _NOISE)
            for total, size in zip(totals, sizes)
        )
        return variance, max(whole * whole * self.repeats / dot(sizes, sizes), 2)


class Leaning(NamedTuple):
    """What one limit of a skewed difference takes, in place of the terms that both would share."""

    variance: float
    # The rows that pull away from this limit: their share of the variance, and effective number.
    opposing_share: float = 0
    opposing_rows: float = inf

    def error(self, paired: PairedVariance, most: float, level: float) -> float:
        """A sum of few amounts is skewed, so it cannot fall as far as its variance suggests."""
        kept, tail = 1.0, (1 - level) / 2
        if self.opposing_share:
            spread = 1 / self.opposing_rows
            fall = expm1(matched_shift(tail, Variance(spread, 0), 1))
            kept -= self.opposing_share * (1 - fall**2 / spread / normal_quantile(tail) ** 2)
        return sqrt(paired.observed * kept + paired.pseudo * self.variance / (most or 1))


class PseudoTerms(NamedTuple):
    """What a family of metrics adds to the variance of a difference."""

    variance: float
    # Whether the rarer class alone sets the degrees of freedom, as for a rank statistic.
    needs_each_class: bool = False
    # For a metric of counts, how many of its rows one model got right and the other wrong.
    disputed: float | None = None
    # The least that the whole variance may be, for models that hardly differ.
    floor: float = 0
    # For the lower limit and the upper, if they differ. `variance` is then the larger of theirs.
    leanings: Sequence[Leaning] = ()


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
    is_seen = within > _NOISE * max(sums.reach) ** 2
    together = min(
        together, apart * max(sums.largest_cluster, between / within if is_seen else inf)
    )
    if level is not None:
        rows = sum(layout.rows[c] for c in used)
        groups = rows**2 / sum(layout.products[a][b] for a, b in pairs) * growth
        between *= _few_groups(max(groups, 2), level)
    effect = max(between / within if is_seen else 0, (between + together) / (within + apart))
    return max(min(effect, most), 1.0)


def _few_groups(groups: float, level: float) -> float:
    """What it costs that the variance is itself estimated, from so many groups."""
    tail, degrees = (1 - level) / 2, groups - 1
    return groups / degrees * (t_quantile(tail, degrees) / normal_quantile(tail)) ** 2
