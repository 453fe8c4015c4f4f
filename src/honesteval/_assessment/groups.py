"""What rows in groups add to a report: stricter tests, findings, and what `since` must know."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from math import inf

from .._figures import counted, listed
from .._inputs.labels import Label
from .._stats.clusters import Form, form_of, least_p, t_test
from .._stats.design import Design
from .._stats.formulas import Pair, Ratio, TwoByTwo, at_share, class_factors
from .._stats.grouped_design import grouped, unseen_share
from .._stats.influence import TableInfluence
from .._stats.vectors import dot
from .._stats.weights import WeightedTable, agreement, baseline_ps, skill_p
from ..counts import (
    ConfusionCounts,
    Counts,
    cells_of,
    per_class,
    pool,
    weighted_table,
    weighted_tables,
)
from ..findings import Finding, note
from ..metrics import YOUDEN
from .estimates import Estimates
from .evidence import Evidence
from .metric import Metric, as_counts
from .task import task_of

_FEW_ERRORS = 30


def skill_p_by_group(
    evidence: Evidence, index: int, folds: Sequence[Counts], tables: Sequence[WeightedTable]
) -> float:
    """Of one class against the rest: a t test, and with few errors the tables' own test too."""
    design, pooled = grouped(evidence.design), pool(folds, evidence.repeats)
    totals = design.group_totals(index, [agreement(cells_of(fold)) for fold in folds])
    p = t_test(totals, design.fold_means)
    effect = effect_on(YOUDEN.ratio, pooled, design.against_rest(index, pooled))
    if any(has_few_misses(table.with_design_effect(effect)) for table in weighted_tables(pooled)):
        thinned = [table.with_design_effect(effect) for table in tables]
        return max(p, skill_p(thinned, evidence.repeats))
    return p


def lead_ps_of_two(evidence: Evidence, miss: float, alarm: float) -> Iterator[float]:
    """Against flagging nobody, and against flagging everybody."""
    counts, design = as_counts(evidence.counts), grouped(evidence.design)
    sample, share = counts.sample, counts.prevalence
    factors = class_factors(sample.positives, sample.negatives, share) if share else (1, 1)
    # What each cell saves over each rule.
    rules = TwoByTwo(tp=miss, fp=-alarm, fn=0, tn=0), TwoByTwo(tp=0, fp=0, fn=-miss, tn=alarm)
    for rule, savings in enumerate(rules):
        effect = effect_on(at_share(partial(_mean_saving, savings), share), sample, design)
        yield t_test(design.clusters[0].totals(form_of(savings.scaled(factors))))
        yield sign_tests(counts, (alarm / miss, miss / alarm), effect)[rule]


def _mean_saving(by_cell: TwoByTwo, *cells: float) -> Pair:
    return dot(by_cell, cells), sum(cells)


def lead_ps_of_many(evidence: Evidence, design_effect: float) -> Iterator[float]:
    """Against always giving each class."""
    classes = grouped(evidence.design).clusters
    yield from (t_test(clusters.totals(Form(right=1, tp=-1, fn=-1))) for clusters in classes)
    yield from sign_tests(evidence.counts, [1.0] * len(classes), design_effect)


def sign_tests(counts: ConfusionCounts, prices: Sequence[float], effect: float) -> list[float]:
    """Against always giving each class. With a design effect, only where errors are few."""
    tables = [table.with_design_effect(effect) for table in weighted_tables(counts)]
    return [p if has_few_misses(t) else 0 for p, t in zip(baseline_ps(tables, prices), tables)]


def has_few_misses(table: WeightedTable) -> bool:
    return table.moments(["fn"]).effective_size < _FEW_ERRORS


def effect_on(ratio: Ratio, counts: ConfusionCounts, design: Design) -> float:
    """The design effect, without the allowance for few groups, which the t test makes."""
    assert isinstance(counts, Counts)
    return design.effect(
        TableInfluence(ratio, weighted_table(counts), ((), ()), list, design.repeats), None
    )


def describe_groups(evidence: Evidence, widths: str = "") -> str:
    """`widths` is a sentence on what the groups do to the intervals."""
    rows, groups = len(evidence.parts[0]), evidence.parts[0].group_count
    if len(evidence.parts) > 1:
        rows = len(set().union(*(part.positions for part in evidence.parts)))
        groups = len(set().union(*(part.groups or () for part in evidence.parts)))
    return (
        f"The {counted(rows, 'row')} come in {counted(groups, 'group')}, and every claim and "
        f"interval allows for that.{widths} A kind of group that makes up under "
        f"{unseen_share(groups)} of them may be missing from these rows altogether."
    )


def group_findings(estimates: Estimates, *, is_segment: bool) -> Iterator[Finding]:
    yield note("grouped-rows", describe_groups(estimates.evidence, _widening(estimates)))
    if not is_segment and (too_few := too_few_groups(estimates)):
        yield note(
            "few-groups",
            f"{too_few} groups= is for what has several rows, such as patients. "
            "For figures by sex or region, use report.by.",
        )


def _widening(estimates: Estimates) -> str:
    """A sentence on what the groups do to the main intervals."""
    evidence = estimates.evidence
    task, alone = task_of(evidence.counts), Estimates(evidence.ungrouped(), estimates.settings)
    names = [name for name in task.columns if task[name].plain_fraction(evidence.counts)]
    names = names if evidence.has_predictions else [task.score_metrics()[0].name]
    pairs = [(estimates[name], alone[name]) for name in names]
    widths = [
        (by_group.high - by_group.low) / (other.high - other.low)
        for by_group, other in pairs
        if by_group.low < by_group.high
    ]
    times = " to ".join(dict.fromkeys(f"{pick(widths):.1f}" for pick in (min, max) if widths))
    titles = listed([task.find(name).title for name in names])
    subject = f"interval of {titles} is" if len(names) == 1 else f"intervals of {titles} are"
    return f" The {subject} {times} times as wide as for independent rows." if times else ""


def groups_of(estimates: Estimates) -> float | None:
    """How many groups the rows came in, if they are grouped and that is known."""
    evidence = estimates.evidence
    return evidence.design.groups if evidence.is_grouped else estimates.stored_groups


def too_few_groups(estimates: Estimates) -> str:
    """The sentence that no claim can rest on these rows' groups, or "" if one can."""
    groups = groups_of(estimates)
    if groups is None or least_p(groups) <= (1 - estimates.settings.level) / 2:
        return ""
    return f"No claim can rest on {counted(groups, 'group')}."


def rare_class_limit(
    metric: Metric,
    evidence: Evidence,
    reach: float,
    over: Sequence[Label] | None = None,
    *,
    is_macro: bool = True,
) -> float:
    """How many rows of a rare class, which move a mean over classes most, one group can match.

    A group counts for its share of all the rows, or for its share of a class if that is more.
    """
    if not (evidence.is_grouped and reach > 0):
        return inf
    design, (lowest, highest) = grouped(evidence.design), metric.bounds
    every = list(zip(design.clusters, per_class(evidence.counts)))
    if over is not None:
        by_label = dict(zip(evidence.parts[0].classes.labels, every))
        every = [by_label[label] for label in over]
    if not (classes := [(clusters, counts) for clusters, counts in every if counts.positives]):
        return inf
    fewest = min(counts.positives for _, counts in classes)
    of_a_class = max(
        clusters.totals(Form(tp=1, fn=1)).squares
        / counts.squares.positives
        * (fewest / counts.positives if is_macro else 1)
        for clusters, counts in classes
    )
    even_reach = (highest - lowest) / design.strata[0].effective_size
    return max(of_a_class, design.cluster_size * even_reach / reach)
