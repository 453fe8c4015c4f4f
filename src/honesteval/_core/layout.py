"""The tables that several results share. Each sets its ratios beside the counts."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from .._render import figures
from .._render.blocks import Table
from ..counts import Counts, Outcome, per_class
from ..intervals import Estimate
from .catalogue import kind_of
from .costs import Costs
from .metric import Beside, Metric, Standing
from .records import raw_counts
from .trivial import loss_of


def scoreboard(
    rules: Sequence[tuple[str, Standing]], costs: Costs | None = None, also: object = None
) -> Table:
    """One row for each rule: its counts, then its ratios, with any metric named `also`."""
    kind = kind_of(rules[0][1])
    metrics = [kind[name] for name in kind.columns]
    metrics += [m for m in kind.of_counts if m.name == also and m not in metrics]
    rows = []
    for name, standing in rules:
        ratios = [figures.ratio(metric.value(standing)) for metric in metrics]
        cost = [figures.amount(loss_of(standing, costs))] if costs else []
        rows.append([name, *map(figures.tally, raw_counts(standing)), *ratios, *cost])
    titles = [metric.title for metric in metrics]
    return Table(["", *kind.cell_names, *titles, *(["cost"] if costs else [])], rows)


def describe_rows(outcome: Outcome) -> str:
    rows = figures.counted(outcome.total, "row")
    if not isinstance(outcome, Counts):
        return f"{rows}, {len(outcome.labels):,} classes"
    share = figures.percent(float(figures.ratio(outcome.positives / (outcome.total or 1))))
    return f"{rows}, {figures.tally(outcome.positives)} positive ({share})"


def estimate_table(estimates: Iterable[tuple[Metric, Estimate]], outcome: Outcome) -> Table:
    """Each metric's value, the counts behind it, and its interval."""
    rows = []
    for metric, estimate in estimates:
        value, interval = figures.ratio(estimate.value), figures.span(estimate.low, estimate.high)
        rows.append([metric.title, value, counts_behind(metric, outcome), interval])
    return Table(["", "value", "counts", f"{figures.percent(estimate.level)} interval"], rows)


def counts_behind(metric: Metric, outcome: Outcome) -> str:
    if metric.beside is Beside.FRACTION:
        return figures.fraction(*metric.fraction(outcome))
    if not isinstance(outcome, Counts):
        return "{} right, {} wrong".format(*map(figures.tally, raw_counts(outcome)))
    if metric.beside is Beside.CLASS_SIZES:
        return f"{figures.tally(outcome.positives)} pos, {figures.tally(outcome.negatives)} neg"
    return ", ".join(figures.fraction(c.tp, c.positives) for c in reversed(per_class(outcome)))
