"""The p-values of the two claims.

With groups, each must pass a t test over the groups. That test is too bold where few groups show
a kind of error, so there the exact test must pass too, on counts divided by a design effect.
"""

from __future__ import annotations

from collections.abc import Sequence

from .._metrics.catalogue import MANY_CLASSES, TWO_CLASSES
from .._numerics.clusters import Clusters, Form, form_of, pool_clusters
from .._numerics.formulas import Ratio, Table, at_share, class_factors
from .._numerics.significance import baseline_ps, grouped_baseline_p, grouped_skill_p, skill_p
from .._numerics.tallies import dot
from .._numerics.weights import WeightedTable
from ..counts import Counts
from ..counts.confusion import (
    ConfusionCounts,
    is_even,
    per_class,
    pool,
    weighted_table,
    weighted_tables,
)
from ..counts.two_classes import cells_of
from .estimates import Estimates
from .influence import cell_effects

_FEW_ERRORS = 30


def skill_p_of(
    folds: Sequence[ConfusionCounts],
    repeats: float = 1,
    clusters: Sequence[Sequence[Clusters]] = (),
) -> float:
    """The p-value of skill: that of the best class against the rest, times the classes tried."""
    samples = [fold.sample if isinstance(fold, Counts) else fold for fold in folds]
    # Weights that depend on the class alone tell nothing of skill, and the raw rows are exact.
    tested = [fold.rows for fold in samples] if all(map(is_even, samples)) else samples
    first = 1 if isinstance(folds[0], Counts) else 0
    by_class, as_weighted = (list(zip(*map(per_class, own)))[first:] for own in (tested, samples))
    if not first and sum(map(_right_beyond_chance, tested)) <= 0:
        return 1.0  # one good class does not make up for others that are swapped
    smallest, youden = 1.0, TWO_CLASSES["youden"].ratio
    for index, (tables, weighted) in enumerate(zip(by_class, as_weighted)):
        p, own = (
            skill_p(list(map(weighted_table, tables)), repeats),
            [fold[index] for fold in clusters],
        )
        if own and p < smallest:
            p = max(p, grouped_skill_p(list(map(cells_of, weighted)), own, repeats))
        if own and p < smallest and youden:
            pooled = pool(weighted, repeats)
            effect = _clumping(youden, pooled, pool_clusters(own, repeats))
            if any(
                _has_few_misses(table.with_design_effect(effect))
                for table in weighted_tables(pooled)
            ):
                p = max(
                    p,
                    skill_p(
                        [weighted_table(table).with_design_effect(effect) for table in tables],
                        repeats,
                    ),
                )
        smallest = min(smallest, p)
    return min(smallest * len(by_class), 1.0)


def _right_beyond_chance(confusion: ConfusionCounts) -> float:
    return sum(c.tp - c.positives * (c.tp + c.fp) / c.total for c in per_class(confusion))


def baseline_p_of(estimates: Estimates) -> float:
    """The largest p-value against a rule that always says one class."""
    evidence, costs = estimates.evidence, estimates.settings.costs
    confusion, (miss, alarm) = evidence.counts, (costs.fn, costs.fp) if costs else (1, 1)
    classes = weighted_tables(confusion)
    prices = [alarm / miss, miss / alarm] if costs else [1.0] * len(classes)

    def sign_tests(design_effect: float) -> list[float]:
        clumped = [table.with_design_effect(design_effect) for table in classes]
        ps = zip(baseline_ps(clumped, prices), clumped)
        return [p if _has_few_misses(table) else 0 for p, table in ps]

    found = baseline_ps(classes, prices)
    if evidence.is_grouped and isinstance(confusion, Counts):
        sample, share, groups = confusion.sample, confusion.prevalence, evidence.clusters[0]
        factors = class_factors(sample.positives, sample.negatives, share) if share else (1, 1)
        # What each cell saves over flagging nobody, and over flagging everybody.
        rules = Table(tp=miss, fp=-alarm, fn=0, tn=0), Table(tp=0, fp=0, fn=-miss, tn=alarm)
        for rule, savings in enumerate(rules):
            effect = _clumping(at_share(_mean_of(savings), share), sample, groups)
            by_group = grouped_baseline_p(groups, form_of(savings.scaled(factors)))
            found += [by_group, sign_tests(effect)[rule]]
    elif evidence.is_grouped:
        found += [grouped_baseline_p(own, Form(right=1, tp=-1, fn=-1)) for own in evidence.clusters]
        accuracy = MANY_CLASSES["accuracy"]
        found += sign_tests(estimates.limits.design_effect(accuracy, estimates.value(accuracy)))
    return max(found)


def _has_few_misses(table: WeightedTable) -> bool:
    return table.moments(["fn"]).effective_size < _FEW_ERRORS


def _mean_of(by_cell: Table) -> Ratio:
    return lambda *cells: (dot(by_cell, cells), sum(cells))


def _clumping(ratio: Ratio, counts: ConfusionCounts, groups: Clusters) -> float:
    """The design effect, less its allowance for few groups, which the t test makes."""
    assert isinstance(counts, Counts)
    table = weighted_table(counts)
    return groups.design_effect(table, *cell_effects(ratio, table), level=None)
