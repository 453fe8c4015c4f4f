"""A result as blocks and charts: the verdict first, then the evidence."""

from __future__ import annotations

from collections.abc import Sequence

from .._inputs.arguments import quote
from .._metrics.catalogue import kind_of, value_of
from .._metrics.metric import Metric
from .._render import figures
from .._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from .._tasks.goals import metric_for
from .._tasks.records import raw_counts
from .._tasks.tables import counts_behind, describe_rows, describe_weights, scoreboard
from ..costs import Costs
from ..counts import ConfusionMatrix
from ..counts.confusion import ConfusionCounts
from ..counts.matrix_tables import grid
from ..findings import paragraphs
from ..goals import Constraint, MaxFlagged
from .result import Result

_MOST_CLASSES = 20


def printed_metrics(result: Result) -> list[Metric]:
    """The task's choice of count metrics, then those that need costs or scores."""
    kind = kind_of(result.counts)
    unprinted = {metric.name for metric in kind.of_counts}
    names = [*kind.printed, *(name for name in result if name not in unprinted)]
    return list(map(result.estimates.metric, names))


def opening(result: Result, setting: Sequence[str]) -> list[Block]:
    """Who was judged on what, the verdict and warnings, then the counts."""
    title = f"{result.name}: {describe_rows(result.counts)}"
    if result.positive is not None:
        title += f", positive label {quote(result.positive)}"
    rules = [*result.baselines.standings(), (result.name, result.counts)]
    setting = [*setting, *describe_weights(result.counts)]
    if result.costs:
        setting = [*setting, f"Here {result.costs}."]
    return [
        Heading(title),
        Paragraph(result.verdict.sentence),
        *paragraphs(result.findings, only="warning"),
        scoreboard(rules, result.costs),
        *([Paragraph(" ".join(setting))] if setting else []),
    ]


def closing(result: Result) -> list[Block]:
    """The classes, the train/test gap and the notes."""
    blocks = _classes(result, result.counts) if isinstance(result.counts, ConfusionMatrix) else []
    if result.train is not None:
        blocks.append(_gap(result.train, result.counts))
    return blocks + paragraphs(result.findings, only="note")


def _gap(train: ConfusionCounts, test: ConfusionCounts) -> Table:
    kind = kind_of(test)
    names = ("balanced_accuracy", kind.headline)
    values = [[value_of(name, part) for name in names] for part in (train, test)]
    header = [*kind.cell_names, *(kind[name].title for name in names)]
    rows = [
        [name, *map(figures.tally, raw_counts(part.rows)), *map(figures.ratio, ratios)]
        for name, part, ratios in zip(("train", "test"), (train, test), values)
    ]
    gaps = [figures.ratio(round(a - b, 3)) for a, b in zip(*values)]
    return Table(["", *header], [*rows, ["gap", *("" for _ in kind.cell_names), *gaps]])


def _classes(result: Result, matrix: ConfusionMatrix) -> list[Block]:
    counts = {label: matrix.one_vs_rest(label) for label in matrix.labels}
    shown, remark = list(counts), []
    if len(shown) > _MOST_CLASSES:
        present = [label for label in shown if counts[label].positives]
        shown = sorted(present, key=lambda c: value_of("recall", counts[c]))[:_MOST_CLASSES]
        text = f"The {len(shown)} of {len(counts):,} classes with least recall; per_class has all."
        remark = [Paragraph(text)]
    rows, per_class = [], result.per_class
    for label in shown:
        recall, raw = per_class[label]["recall"], counts[label].rows
        cells = map(figures.tally, (raw.positives, raw.tp, raw.fp))
        ratios = (figures.ratio(value_of(n, counts[label])) for n in ("precision", "recall", "f1"))
        rows.append([str(label), *cells, *ratios, figures.span(recall.low, recall.high)])
    header = ["class", "rows", "tp", "fp", "precision", "recall", "F1", "recall's interval"]
    return [*remark, Table(header, rows), *grid(matrix.labels, matrix.rows.cells)]


def baseline_charts(result: Result) -> list[Chart]:
    """The user's own criterion comes first; on a chart of its own, if it is no share."""
    kind, goal = kind_of(result.counts), result.estimates.settings.goal
    own = [
        metric_for(aim, kind)
        for aim in (result.costs, None if isinstance(goal, Costs) else goal)
        if aim
    ]
    if isinstance(goal, Constraint) and not isinstance(goal, MaxFlagged):
        own.insert(-1, kind[goal.bound])
    metrics = {m.name: m for m in (*own, *map(kind.__getitem__, kind.charted))}.values()
    apart = [metric for metric in metrics if metric.lower_is_better or metric.bounds[1] > 1]
    shares = [metric for metric in metrics if metric not in apart]
    return [_against_baselines(result, each) for each in (*([m] for m in apart), shares)]


def _against_baselines(result: Result, metrics: Sequence[Metric]) -> Chart:
    rules = result.baselines.standings()
    rows = []
    for metric in metrics:
        estimate = result[metric.name]
        caption = f"{estimate:.3f} ({counts_behind(metric, result.counts)})"
        others = [(rule, metric.value(standing)) for rule, standing in rules]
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
