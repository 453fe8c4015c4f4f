"""The tables and flat records that results share. Each sets its ratios beside the counts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

from .. import _figures as figures
from .._text import Table
from ..costs import Pricing
from ..counts import ConfusionCounts, effective_size
from ..intervals import Estimate
from ..result import defined
from .metric import Metric, RuleCounts
from .task import loss_of, task_of, value_of


def scoreboard(
    rules: Sequence[tuple[str, RuleCounts]], costs: Pricing | None = None, also: object = None
) -> Table:
    """One row for each rule: its counts, then its ratios, with any metric named `also`."""
    task = task_of(rules[0][1])
    # No trivial rule is listed twice: not as a model too, and not under two names.
    rules = [rule for place, rule in enumerate(rules, 1) if rule not in rules[place:]]
    if [name for name, _ in rules[:2]] == ["majority", "always-1"] and rules[0][1] == rules[1][1]:
        rules = [("majority, always-1", rules[0][1]), *rules[2:]]
    metrics = [task[name] for name in task.columns]
    metrics += [m for m in task.count_metrics if m.name == also and m not in metrics]
    weighted = any(isinstance(rule, ConfusionCounts) and rule.is_weighted for _, rule in rules)
    write, rows = figures.amount if weighted else figures.tally, []
    for name, rule in rules:
        ratios = [figures.ratio(metric.of_counts(rule)) for metric in metrics]
        cost = [figures.amount(loss_of(rule, costs))] if costs else []
        rows.append([name, *map(write, raw_counts(rule)), *ratios, *cost])
        if isinstance(rule, ConfusionCounts) and rule.is_weighted:
            raw = map(figures.tally, raw_counts(rule.rows))
            rows.append(
                [
                    "(labelled)" if rule.is_estimated else "(its rows)",
                    *raw,
                    *("" for _ in (*ratios, *cost)),
                ]
            )
    titles = [metric.title for metric in metrics]
    return Table(["", *task.cell_names, *titles, *(["cost"] if costs else [])], rows)


def describe_rows(counts: ConfusionCounts) -> str:
    text = task_of(counts).describe_rows(counts)
    return text.replace(" ", " labelled ", 1) if counts.is_estimated else text


def raw_counts(counts: RuleCounts) -> Sequence[float]:
    return task_of(counts).raw_counts(counts)


def describe_weights(confusion: ConfusionCounts) -> list[str]:
    if confusion.is_estimated or not confusion.is_weighted:
        return []
    share = getattr(confusion, "prevalence", None)
    how = f", with positives reweighted to {figures.percent(share)}" if share else ""
    size = figures.counted(round(effective_size(confusion)), "row")
    return [f"Ratios are shares of weight{how}. The effective sample size is {size}."]


def counts_header(counts: ConfusionCounts) -> list[str]:
    """Raw rows do not give a weighted value, so the weights that do have a column too."""
    if counts.is_estimated:
        return ["labelled", "estimated"]
    return ["rows", "by weight"] if counts.is_weighted else ["counts"]


def counts_cells(metric: Metric, counts: ConfusionCounts, whole: ConfusionCounts) -> list[str]:
    """What goes under `counts_header(whole)`, for `whole` or a part of it."""
    rows = metric.counts_beside(counts)
    return [rows, weights_beside(metric, counts)] if whole.is_weighted else [rows]


def describe_counts(metric: Metric, counts: ConfusionCounts) -> str:
    """The same within a sentence."""
    rows, weights = metric.counts_beside(counts), weights_beside(metric, counts)
    if weights and counts.is_estimated:
        return f"an estimated {weights}; {rows} in the labelled rows"
    return f"{weights} by weight, {rows} unweighted" if weights else rows


def weights_beside(metric: Metric, counts: ConfusionCounts) -> str:
    """Empty unless the value is a ratio of weights."""
    weighted = counts.is_weighted and metric.plain_fraction(counts)
    return figures.fraction(*weighted) if weighted else ""


def estimate_table(estimates: Iterable[tuple[Metric, Estimate]], counts: ConfusionCounts) -> Table:
    """Each metric's value, the counts behind it, and its interval."""
    rows = []
    for metric, estimate in estimates:
        row = [metric.title, figures.ratio(estimate.value), *counts_cells(metric, counts, counts)]
        rows.append([*row, figures.span(estimate.low, estimate.high)])
    beside = counts_header(counts)
    return Table(["", "value", *beside, f"{figures.percent(estimate.level)} interval"], rows)


def flat_counts(rule: RuleCounts) -> dict[str, Any]:
    """With weights, the raw rows follow the weighted totals."""
    counts = dict(zip(task_of(rule).cell_names, raw_counts(rule)))
    if isinstance(rule, ConfusionCounts) and rule.is_weighted:
        counts |= {f"{name}_rows": rows for name, rows in flat_counts(rule.rows).items()}
    return counts


def flat_record(confusion: ConfusionCounts, costs: Pricing | None = None) -> dict[str, Any]:
    """Counts and the scoreboard's metrics, with None for undefined."""
    ratios = {name: defined(value_of(name, confusion)) for name in task_of(confusion).columns}
    priced = {"total_cost": float(loss_of(confusion, costs))} if costs else {}
    return flat_counts(confusion) | ratios | priced
