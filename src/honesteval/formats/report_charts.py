"""A report's estimates, drawn against the baselines."""

from __future__ import annotations

from collections.abc import Sequence

from .. import _figures as figures
from .._assessment.metric import CountMetric
from .._assessment.task import task_of
from .._text import Chart, Range, Ranges
from ..costs import prices_of
from ..report import Evaluation


def baseline_charts(result: Evaluation) -> list[Chart]:
    """The user's own criterion comes first; on a chart of its own, if it is no share."""
    if not result.is_judged:
        return []
    if not result.baselines:
        return []
    task, goal = task_of(result.counts), result.estimates.settings.goal
    own = [
        *([prices_of(result.costs).cost] if result.costs else ()),
        *(goal.charted(task) if goal else ()),
    ]
    metrics = {m.name: m for m in (*own, *map(task.__getitem__, task.charted))}.values()
    of_counts = [metric for metric in metrics if isinstance(metric, CountMetric)]
    apart = [metric for metric in of_counts if metric.lower_is_better or metric.bounds[1] > 1]
    shares = [metric for metric in of_counts if metric not in apart]
    return [_against_baselines(result, each) for each in (*([m] for m in apart), shares)]


def _against_baselines(result: Evaluation, metrics: Sequence[CountMetric]) -> Chart:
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
