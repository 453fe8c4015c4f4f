"""Which models break their goal's limit. What they gain by that wins nothing."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from .._inference.assess import Assessment
from .._inference.means import MeanRival
from .._metrics.metric import Metric


def over_limit(
    models: Mapping[str, Assessment], metric: Metric, unmet: Collection[str]
) -> tuple[str, ...]:
    """`unmet` names the models that missed the goal on validation."""
    return tuple(name for name, own in models.items() if _breaks(own, metric, name in unmet))


def methods_over_limit(rivals: Mapping[str, MeanRival]) -> tuple[str, ...]:
    """A method breaks the limit if at least half of its runs on some data set do."""
    return tuple(
        name
        for name, own in rivals.items()
        if any(
            2 * sum(_breaks(run, metric, missed_before=False) for run in seeds) >= len(seeds)
            for seeds, metric in zip(own.means.runs, own.metrics)
        )
    )


def _breaks(model: Assessment, metric: Metric, missed_before: bool) -> bool:
    """A tuned threshold often misses its limit by luck, so one near miss does not count."""
    goal = model.estimates.settings.goal
    if goal is None or goal.is_met(model.counts) is not False:
        return False
    if metric.name != goal.metric(model.estimates.task).name:
        return False
    return missed_before or bool(goal.breach(model.estimates))
