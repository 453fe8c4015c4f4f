"""A challenger against a champion, on the test rows and within the goal's limit."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from .._inference.assess import Assessment
from .._inference.findings import broken_limit
from .._tasks.goals import is_met, metric_for
from .._tasks.registry import task_of
from ..comparison import Comparison
from ..comparison.contest import contest
from ..goals import Goal


def challenge(
    models: Mapping[str, Assessment], champion: str, goal: Goal, unmet: Collection[str]
) -> Comparison:
    """`unmet` names the models that missed the goal on validation."""
    comparison = contest(models, metric_for(goal, task_of(models[champion].counts)), champion)
    broken = tuple(name for name, own in models.items() if _breaks(goal, own, name in unmet))
    if not broken:
        return comparison
    sound = tuple(name for name in models if name not in broken)
    return replace(comparison, winner=None, contenders=sound, over_limit=broken)


def _breaks(goal: Goal, model: Assessment, missed_before: bool) -> bool:
    """A tuned threshold often misses its limit by luck, so one near miss does not count."""
    if is_met(goal, model.counts):
        return False
    return missed_before or broken_limit(goal, model.estimates) is not None
