"""A result as blocks and charts: the verdict first, then the evidence."""

from __future__ import annotations

from collections.abc import Sequence

from .._inputs.arguments import quote
from .._metrics.metric import CountMetric, Metric
from .._render import figures
from .._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from .._tasks.registry import task_of, value_of
from .._tasks.tables import describe_rows, describe_weights, raw_counts, scoreboard
from ..counts.confusion import ConfusionCounts
from ..findings import paragraphs
from .result import Result


def printed_metrics(result: Result) -> list[Metric]:
    """The task's choice of count metrics, then those that need costs or scores."""
    task = task_of(result.counts)
    unprinted = {metric.name for metric in task.count_metrics}
    names = [*task.printed, *(name for name in result if name not in unprinted)]
    return list(map(result.estimates.metric, names))


def opening(result: Result, setting: Sequence[str]) -> list[Block]:
    """Who was judged on what, the verdict and warnings, then the counts."""
    title = f"{result.name}: {describe_rows(result.counts)}"
    if result.positive is not None:
        title += f", positive label {quote(result.positive)}"
    rules = result.baselines.standings() if result.is_judged else []
    setting = [*setting, *describe_weights(result.counts)]
    if result.costs:
        setting = [*setting, f"Here {result.costs}."]
    return [
        Heading(title),
        *([Paragraph(result.verdict.sentence)] if result.is_judged else []),
        *paragraphs(result.findings, only="warning"),
        scoreboard([*rules, (result.name, result.counts)], result.costs),
        *([Paragraph(" ".join(setting))] if setting else []),
    ]


def closing(result: Result) -> list[Block]:
    """The classes, the train/test gap and the notes."""
    blocks = result.estimates.task.class_tables(result.counts, result.per_class)
    if result.train is not None:
        blocks.append(_gap(result.train, result.counts))
    return blocks + paragraphs(result.findings, only="note")


def _gap(train: ConfusionCounts, test: ConfusionCounts) -> Table:
    task = task_of(test)
    names = ("balanced_accuracy", task.headline)
    values = [[value_of(name, part) for name in names] for part in (train, test)]
    header = [*task.cell_names, *(task[name].title for name in names)]
    rows = [
        [name, *map(figures.tally, raw_counts(part.rows)), *map(figures.ratio, ratios)]
        for name, part, ratios in zip(("train", "test"), (train, test), values)
    ]
    gaps = [figures.ratio(round(a - b, 3)) for a, b in zip(*values)]
    return Table(["", *header], [*rows, ["gap", *("" for _ in task.cell_names), *gaps]])


def baseline_charts(result: Result) -> list[Chart]:
    """The user's own criterion comes first; on a chart of its own, if it is no share."""
    if not result.is_judged:
        return []
    if not result.baselines:
        return []
    task, goal = task_of(result.counts), result.estimates.settings.goal
    own = [*task.priced(result.costs)[:1], *(goal.charted(task) if goal else ())]
    metrics = {m.name: m for m in (*own, *map(task.__getitem__, task.charted))}.values()
    of_counts = [metric for metric in metrics if isinstance(metric, CountMetric)]
    apart = [metric for metric in of_counts if metric.lower_is_better or metric.bounds[1] > 1]
    shares = [metric for metric in of_counts if metric not in apart]
    return [_against_baselines(result, each) for each in (*([m] for m in apart), shares)]


def _against_baselines(result: Result, metrics: Sequence[CountMetric]) -> Chart:
    rules = result.baselines.standings()
    rows = []
    for metric in metrics:
        estimate = result[metric.name]
        caption = f"{estimate:.3f} ({metric.counts_beside(result.counts)})"
        others = [(rule, metric.of_counts(own)) for rule, own in rules]
        rows.append(
            Range(metric.title, caption, estimate.value, estimate.low, estimate.high, others)
        )
    return Ranges(
        "Against the baselines" + (" (lower is better)" if metrics[0].lower_is_better else ""),
        "; ".join(f"{row.label} {row.caption}" for row in rows),
        f"value, with its {figures.percent(result.level)} interval",
        result.name,
        rows,
    )
