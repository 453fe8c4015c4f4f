"""A result as blocks and charts: the verdict first, then the evidence."""

from __future__ import annotations

from collections.abc import Sequence

from .._core.metric import title_of, value_of
from .._core.trivial import counts_behind, describe_rows, raw_counts, scoreboard, standing_of
from .._inputs.arguments import quote
from .._render import figures
from .._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..counts import CELL_NAMES, ConfusionMatrix, Counts, Outcome, four, matrix_blocks
from .result import Result

_MOST_CLASSES = 20


def count_metrics(outcome: Outcome) -> list[str]:
    """The metrics of counts that are printed."""
    if isinstance(outcome, Counts):
        return ["precision", "recall", "f1", "specificity", "accuracy", "balanced_accuracy", "mcc"]
    return ["accuracy", "balanced_accuracy", "macro_f1", "mcc"]


def printed_metrics(result: Result) -> list[str]:
    extras = [name for name in ("cost", "roc_auc", "average_precision") if name in result]
    return count_metrics(result.counts) + extras


def opening(result: Result, setting: Sequence[str]) -> list[Block]:
    """Who was judged on what, the verdict and warnings, then the counts."""
    title = f"{result.name}: {describe_rows(result.counts)}"
    if result.positive is not None:
        title += f", positive label {quote(result.positive)}"
    rules = [*result.baselines.standings(), (result.name, standing_of(result.counts))]
    if result.costs:
        setting = [*setting, f"Here {result.costs}."]
    return [
        Heading(title),
        Paragraph(result.verdict.sentence),
        *(Paragraph(str(f), True) for f in result.findings if f.severity == "warning"),
        scoreboard(rules, result.costs),
        *([Paragraph(" ".join(setting))] if setting else []),
    ]


def closing(result: Result) -> list[Block]:
    """The classes, the train/test gap and the notes."""
    blocks = _classes(result, result.counts) if isinstance(result.counts, ConfusionMatrix) else []
    if result.train is not None:
        blocks.append(_gap(result.train, result.counts))
    return blocks + [Paragraph(str(f)) for f in result.findings if f.severity == "note"]


def _gap(train: Outcome, test: Outcome) -> Table:
    is_binary = isinstance(test, Counts)
    names = ("balanced_accuracy", "f1" if is_binary else "macro_f1")
    values = [[value_of(name, part) for name in names] for part in (train, test)]
    header = [*(CELL_NAMES if is_binary else ("right", "wrong")), *map(title_of, names)]
    rows = [
        [name, *map(figures.tally, raw_counts(standing_of(part))), *map(figures.ratio, ratios)]
        for name, part, ratios in zip(("train", "test"), (train, test), values)
    ]
    gaps = [figures.ratio(round(a - b, 3)) for a, b in zip(*values)]
    return Table(["", *header], [*rows, ["gap", *[""] * (len(header) - 2), *gaps]])


def _classes(result: Result, matrix: ConfusionMatrix) -> list[Block]:
    counts = {label: matrix.one_vs_rest(label) for label in matrix.labels}
    shown, remark = list(counts), []
    if len(shown) > _MOST_CLASSES:
        present = [label for label in shown if counts[label].positives]
        shown = sorted(present, key=lambda c: value_of("recall", counts[c]))[:_MOST_CLASSES]
        text = f"The {len(shown)} of {len(counts):,} classes with least recall; per_class has all."
        remark = [Paragraph(text)]
    rows = []
    for label in shown:
        recall, precision = (result._per_class[label][name] for name in ("recall", "precision"))
        cells = map(figures.tally, four(counts[label])[:3])
        ratios = map(figures.ratio, (precision.value, recall.value))
        rows.append([str(label), *cells, *ratios, figures.span(recall.low, recall.high)])
    header = ["class", "tp", "fp", "fn", "precision", "recall", "recall's interval"]
    return [*remark, Table(header, rows), *matrix_blocks(matrix)]


def baseline_chart(result: Result) -> Chart:
    names = ["accuracy", "balanced_accuracy"]
    names += ["precision", "recall", "f1"] if isinstance(result.counts, Counts) else ["macro_f1"]
    rules = result.baselines.standings()
    rows = []
    for name in names:
        estimate = result[name]
        caption = f"{estimate:.3f} ({counts_behind(name, estimate, result.counts)})"
        others = [(rule, value_of(name, standing)) for rule, standing in rules]
        rows.append(
            Range(title_of(name), caption, estimate.value, estimate.low, estimate.high, others)
        )
    return Ranges(
        "Against the baselines",
        "; ".join(f"{row.label} {row.caption}" for row in rows),
        f"value, with its {figures.percent(result.level)} interval",
        result.name,
        rows,
    )
