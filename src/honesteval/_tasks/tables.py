"""The tables that several results share. Each sets its ratios beside the counts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._metrics.catalogue import kind_of
from .._metrics.metric import Beside, Metric, RuleCounts
from .._render import figures
from .._render.blocks import Chart, Table
from ..costs import Costs
from ..counts import Counts
from ..counts.confusion import ConfusionCounts, effective_size, per_class, rows_right
from ..counts.matrix_tables import charts
from ..counts.two_classes import BINARY_PAIRS, cells_of
from ..intervals import Estimate
from .records import raw_counts
from .trivial_rules import loss_of


def scoreboard(
    rules: Sequence[tuple[str, RuleCounts]], costs: Costs | None = None, also: object = None
) -> Table:
    """One row for each rule: its counts, then its ratios, with any metric named `also`."""
    kind = kind_of(rules[0][1])
    metrics = [kind[name] for name in kind.columns]
    metrics += [m for m in kind.of_counts if m.name == also and m not in metrics]
    weighted = any(isinstance(own, ConfusionCounts) and own.is_weighted for _, own in rules)
    write, rows = figures.amount if weighted else figures.tally, []
    for name, standing in rules:
        ratios = [figures.ratio(metric.value(standing)) for metric in metrics]
        cost = [figures.amount(loss_of(standing, costs))] if costs else []
        rows.append([name, *map(write, raw_counts(standing)), *ratios, *cost])
        if isinstance(standing, ConfusionCounts) and standing.is_weighted:
            raw = map(figures.tally, raw_counts(standing.rows))
            rows.append(["(its rows)", *raw, *("" for _ in (*ratios, *cost))])
    titles = [metric.title for metric in metrics]
    return Table(["", *kind.cell_names, *titles, *(["cost"] if costs else [])], rows)


def describe_rows(confusion: ConfusionCounts) -> str:
    raw = confusion.rows
    rows = figures.counted(raw.total, "row")
    if not (isinstance(confusion, Counts) and isinstance(raw, Counts)):
        return f"{rows}, {len(per_class(raw)):,} classes"
    shares = [
        figures.percent(float(figures.ratio(c.positives / (c.total or 1))))
        for c in (raw, confusion)
    ]
    share = f"{shares[0]}; {shares[1]} by weight" if confusion.is_weighted else shares[0]
    return f"{rows}, {figures.tally(raw.positives)} positive ({share})"


def describe_weights(confusion: ConfusionCounts) -> list[str]:
    if not confusion.is_weighted:
        return []
    share = confusion.prevalence if isinstance(confusion, Counts) else None
    how = f", with positives reweighted to {figures.percent(share)}" if share else ""
    worth = figures.counted(round(effective_size(confusion)), "equal row")
    return [f"Ratios are shares of weight{how}. The rows are worth {worth}."]


def estimate_table(
    estimates: Iterable[tuple[Metric, Estimate]], confusion: ConfusionCounts
) -> Table:
    """Each metric's value, the counts behind it, and its interval."""
    rows, previous = [], ""
    for metric, estimate in estimates:
        counts = counts_behind(metric, confusion)
        is_repeat = metric.beside is Beside.RIGHT_AND_WRONG and counts == previous
        row = [metric.title, figures.ratio(estimate.value), "as above" if is_repeat else counts]
        if confusion.is_weighted:
            is_fraction = metric.beside is Beside.FRACTION
            row.append(figures.fraction(*metric.fraction(confusion)) if is_fraction else "")
        rows.append([*row, figures.span(estimate.low, estimate.high)])
        previous = counts
    beside = ["rows", "by weight"] if confusion.is_weighted else ["counts"]
    return Table(["", "value", *beside, f"{figures.percent(estimate.level)} interval"], rows)


def counts_behind(metric: Metric, confusion: ConfusionCounts) -> str:
    """The raw rows that a metric rests on."""
    rows = confusion.rows
    if metric.beside is Beside.FRACTION:
        return figures.fraction(*metric.fraction(rows))
    if not isinstance(rows, Counts):
        if metric.beside is Beside.CLASS_SIZES:
            return figures.counted(rows.total, "row")
        return figures.fraction(rows_right(rows), rows.total)
    if metric.beside is Beside.CLASS_SIZES:
        return f"{figures.tally(rows.positives)} pos, {figures.tally(rows.negatives)} neg"
    return ", ".join(figures.fraction(c.tp, c.positives) for c in reversed(per_class(rows)))


def matrix_charts(confusion: ConfusionCounts) -> list[Chart]:
    if not isinstance(rows := confusion.rows, Counts):
        return charts(rows.labels, rows.cells)
    names = "negative", "positive"
    cells = {(names[t], names[p]): n for (t, p), n in zip(BINARY_PAIRS, cells_of(rows))}
    return charts(names[::-1], cells)
