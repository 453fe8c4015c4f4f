"""A study's models on the validation rows: their order, and what those rows can tell."""

from __future__ import annotations

from collections.abc import Sequence
from math import isnan
from typing import NamedTuple

from .._assessment.estimates import Estimates
from .._assessment.evidence import Settings, of_rows
from .._assessment.metric import Metric, RuleCounts
from .._assessment.rows import Predictions
from .._assessment.tables import describe_weights, scoreboard
from .._assessment.task import task_of_rows
from .._figures import ratio
from .._text import Table
from ..counts import ConfusionCounts
from ..scores.differences import Rival, difference
from ..scores.goals import Goal, as_objective
from ..scores.score_metrics import ROC_AUC
from .models import Fitted


class Candidate(NamedTuple):
    fitted: Fitted
    train: ConfusionCounts
    validation: Predictions
    # Higher is better, and nan fails the goal.
    merit: float
    is_refitted: bool

    @property
    def name(self) -> str:
        return self.fitted.name

    def of_scores(self, metric: Metric) -> dict[str, float]:
        """ROC AUC, and the metric too if it is of scores, where the model has any."""
        auc = task_of_rows(self.validation).find("roc_auc")
        metrics = [] if self.validation.scores is None else [auc, metric]
        return {own.name: own.value(of_rows(self.validation)) for own in metrics if own.uses_scores}


def table(
    rules: Sequence[tuple[str, RuleCounts]],
    ranked: Sequence[Candidate],
    metric: Metric,
    settings: Settings,
) -> list[Table]:
    """The counts beside the rules', then each model's threshold and how its scores rank."""
    models = [(entry.name, entry.validation.counts) for entry in ranked]
    tables = [scoreboard([*rules, *models], settings.costs, metric.name)]
    titles = dict.fromkeys(own.title for own in (ROC_AUC, metric) if own.uses_scores)
    has_cuts = any(entry.fitted.cut for entry in ranked)
    rows = [
        [entry.name, *map(ratio, values.values()), *([entry.fitted.cut or ""] * has_cuts)]
        for entry in ranked
        if (values := entry.of_scores(metric))
    ]
    return tables + ([Table(["", *titles, "threshold"][: len(rows[0])], rows)] if rows else [])


def remarks(
    ranked: Sequence[Candidate], goal: Goal, metric: Metric, settings: Settings
) -> list[str]:
    found = [f"Ranked for {as_objective(goal).describe()}."]
    if not ranked:
        return [*found, "No model is added yet."]
    leader, *others = ranked
    found.append(f"The leader is {leader.name}.")
    if tied := [entry.name for entry in others if entry.merit == leader.merit]:
        found.append(f"It ties with {', '.join(tied)}, and leads only as it was added first.")
    if close := [name for name in close_to_leader(ranked, metric, settings) if name not in tied]:
        found.append(f"These rows cannot tell it from {', '.join(close)}.")
    if unmet := [entry.name for entry in ranked if isnan(entry.merit)]:
        found.append(f"The goal is not met by {', '.join(unmet)}.")
    if priced := [entry.name for entry in ranked if entry.fitted.decides_by]:
        found.append(f"Each row gets the answer of least expected cost from {', '.join(priced)}.")
    return found + describe_weights(leader.validation.counts)


def advice(ranked: Sequence[Candidate]) -> list[str]:
    """What only the programmer needs to know."""
    if not (refitted := [entry.name for entry in ranked if entry.is_refitted]):
        return []
    return [
        f"Given fitted, and refitted from the start: {', '.join(refitted)}. To keep a "
        "model that was fitted on study.train, add it with fitted=True."
    ]


def close_to_leader(ranked: Sequence[Candidate], metric: Metric, settings: Settings) -> list[str]:
    """The other models that meet the goal, and that the leader is not shown to beat."""
    rivals = {
        entry.name: Rival(Estimates(of_rows(entry.validation), settings), metric)
        for entry in ranked
        if not isnan(entry.merit)
    }
    leader, *others = rivals or [""]
    level = 1 - (1 - settings.level) / (len(others) or 1)
    pairs = ((name, difference(rivals[leader], rivals[name])) for name in others)
    return [name for name, pair in pairs if not pair.first_leads(level)]
