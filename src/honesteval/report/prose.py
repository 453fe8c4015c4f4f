"""A result in prose: a plain answer for any reader, and its methods for a reviewer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from .._inference.assess import Assessment
from .._metrics.metric import Metric
from .._render.blocks import Block, Paragraph
from .._render.figures import counted, listed, percent
from .._tasks.goals import describe_goal, is_met
from .._tasks.tables import describe_rows
from ..findings import Finding
from ..goals import Constraint

_REMARKS = {
    "average_precision": ("few-negatives", "one-class-folds"),
    "roc_auc": ("one-class-folds",),
}


def lead(result: Assessment) -> list[Block]:
    return list(map(Paragraph, plain_answer(result)))


def on_metrics(result: Assessment, metrics: Iterable[Metric]) -> list[Finding]:
    """What a reader must know of these metrics, wherever their figures go."""
    codes = {code for metric in metrics for code in _REMARKS.get(metric.name, ())}
    return [finding for finding in result.findings if finding.code in codes]


def plain_answer(result: Assessment) -> list[str]:
    verdict, goal, counts = result.verdict, result.estimates.settings.goal, result.counts
    task = result.estimates.task
    fewer = "cost less" if verdict.criterion == "cost" else task.beating
    rule = "a trivial rule, such as always giving the same answer"
    answer = "These rows do not show that the model does better than guessing."
    if not task.has_trivial_rules(counts):
        answer = "No chance level was given, so the model is not set against guessing."
    elif verdict.has_skill and isinstance(goal, Constraint):
        kept = "and here it keeps" if is_met(goal, counts) else "but here it does not keep"
        answer = f"The model does better than guessing, {kept} to the limit set for it."
    elif verdict.beats_baselines:
        answer = f"The model does better than guessing, and is shown to {fewer} than {rule}."
    elif verdict.has_skill:
        answer = f"The model does better than guessing, but is not shown to {fewer} than {rule}."
    if warnings := sum(finding.severity == "warning" for finding in result.findings):
        answer += f" Read the {counted(warnings, 'warning')} below before you use any figure."
    return [answer, task.among_cases(counts)]


def against_champion(compared: Mapping[str, Any], title: str) -> str:
    """`compared` is a comparison as JSON has it."""
    champion, winner = compared["reference"], compared["winner"]
    answer = f"On {title}, it is shown to be {'worse' if winner == champion else 'better'} than"
    if winner is None:
        answer = "These rows do not show whether it is better than"
    caution = ", but see the warning on that model" if warnings_on_champion(compared) else ""
    return compared["sentence"] if compared.get("over_limit") else f"{answer} {champion}{caution}."


def warnings_on_champion(compared: Mapping[str, Any]) -> list[Finding]:
    found, champion = [Finding(**own) for own in compared["findings"]], compared["reference"]
    # Release 0.2.0 stored a finding's model only in its message.
    owners = compared.get("finding_models") or [
        champion if own.message.startswith(f"For {champion}: ") else None for own in found
    ]
    return [f for f, owner in zip(found, owners) if f.severity == "warning" and owner == champion]


def on_design(result: Assessment) -> list[str]:
    """What a reader must know of the rows, wherever their figures go."""
    return [f.message for f in result.findings if f.code in ("grouped-rows", "invalid-answers")]


def what_was_evaluated(result: Assessment, setting: list[str]) -> list[str]:
    """`setting` is what the kind of result adds, such as how its rows were set aside."""
    goal = result.estimates.settings.goal
    return [
        f"The model was evaluated with honesteval on {describe_rows(result.counts)}.",
        *setting,
        *on_design(result),
        *([f"The goal was {describe_goal(goal)}."] if goal else []),
    ]


def stored_intervals(result: Assessment, metrics: Iterable[Metric]) -> list[str]:
    """Only what a stored report says of itself, as its release may have had other methods."""
    titles = defaultdict(list)
    for metric in metrics:
        titles[result.estimates.measure(metric).method].append(metric.title)
    return [
        f"Intervals are two-sided, at {percent(result.level)}.",
        *(f"For {listed(own)}, the stored method is: {name}." for name, own in titles.items()),
    ]
