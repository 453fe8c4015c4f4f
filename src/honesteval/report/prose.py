"""A result in prose: a plain answer for any reader, and its methods for a reviewer."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import isnan
from typing import Any

from .._inference.assess import Assessment
from .._inference.findings import describe_groups
from .._inference.judge import describe_invalid
from .._metrics.metric import Metric
from .._render.blocks import Block, Paragraph
from .._render.figures import counted, listed, money, percent
from .._tasks.headlines import weighting
from .._tasks.tables import describe_rows
from ..findings import Finding

_REMARKS = {
    "average_precision": ("few-negatives", "one-class-folds"),
    "roc_auc": ("one-class-folds",),
}


def on_metrics(result: Assessment, metrics: Iterable[Metric]) -> list[Finding]:
    """What a reader must know of these metrics, wherever their figures go."""
    codes = {code for metric in metrics for code in _REMARKS.get(metric.name, ())}
    return [finding for finding in result.findings if finding.code in codes]


def lead(result: Assessment) -> list[Block]:
    """What a page opens with: any money saved, the answer, and the result in whole cases."""
    task = result.estimates.task
    cases = task.among_labelled_cases(result.counts, result.positive, result.negative)
    if result.invalid:
        cases += f" In the test, {describe_invalid(result.invalid)}."
    saved, answer = _money_saved(result), _plain_answer(result)
    if warnings := sum(finding.severity == "warning" for finding in result.findings):
        answer += f" Read the {counted(warnings, 'warning')} below before you use any figure."
    return [Paragraph(text) for text in (saved, answer, cases) if text]


def _money_saved(result: Assessment) -> str:
    if not (result.costs and result.is_judged and "saving" in result.estimates):
        return ""
    counts, saving = result.counts, result.estimates["saving"]
    rule = result.estimates.task.cheapest_rule(counts, result.costs, result.baselines)
    each, total = (money(abs(saving.value) * weight) for weight in (1, counts.total))
    unit = "per unit of weight" if getattr(counts, "sample", counts).is_weighted else "per case"
    weighted = f", {weighting(counts)}" if counts.is_weighted else ""
    text = (
        f"In the test, the model {'loses' if saving.value < 0 else 'saves'} {each} {unit} against "
        f"the cheapest trivial rule, which is to {rule}. That is {total} over the "
        f"{counted(counts.rows.total, 'case')}{weighted}."
    )
    if isnan(saving.low):
        return text
    low, high = money(abs(saving.low)), money(abs(saving.high))
    limits = f"between a loss of {low} and a saving of {high}"
    if saving.low >= 0:
        limits = f"a saving of {low} to {high}"
    elif saving.high <= 0:
        limits = f"a loss of {high} to {low}"
    text += f" With {percent(result.level)} confidence, the true figure is {limits} {unit}."
    # The verdict has a test of its own, which can fall on the other side of a close call.
    if result.verdict.has_skill and (saving.low > 0) != result.verdict.beats_baselines:
        text += " The evidence for a saving is borderline."
    return text


def _plain_answer(result: Assessment) -> str:
    verdict, goal, counts = result.verdict, result.estimates.settings.goal, result.counts
    task = result.estimates.task
    if not task.has_trivial_rules(counts):
        return "No chance level was given, so the model is not set against guessing."
    if not result.is_judged:
        return "These rows hold one class only, so the model cannot be set against guessing."
    if not verdict.has_skill:
        # Scores can have skill that the threshold wastes.
        is_ranked = "roc_auc" in list(result.estimates) and result.estimates["roc_auc"].low > 0.5
        subject = "the model's answers are" if is_ranked else "the model does"
        ending = ", although its ROC AUC is above chance" if is_ranked else ""
        return f"These rows do not show that {subject} better than guessing{ending}."
    if goal and (is_met := goal.is_met(counts)) is not None:
        kept = "and here it keeps" if is_met else "but here it does not keep"
        return f"The model does better than guessing, {kept} to the limit set for it."
    claim = "cost less" if verdict.criterion == "cost" else task.beating
    claim += f", {weighting(counts)}," if counts.is_weighted else ""
    if verdict.beats_baselines:
        return (
            f"The model does better than guessing, and is shown to {claim} than every trivial "
            "rule, such as always giving the same answer."
        )
    return (
        f"The model does better than guessing, but is not shown to {claim} than the best trivial "
        "rule, such as always giving the same answer."
    )


def shortfalls(result: Assessment) -> Iterator[str]:
    """What would fail the gate, apart from warnings and bars."""
    verdict, estimates = result.verdict, result.estimates
    if not (result.is_judged and estimates.task.has_trivial_rules(result.counts)):
        return
    if not verdict.has_skill:
        yield "The model's answers are not shown to be better than guessing."
    elif result.costs and not verdict.beats_baselines:
        yield "The model is not shown to cost less than the best trivial rule."
    if estimates.settings.goal and estimates.settings.goal.breach(estimates):
        yield "The model is shown to break the limit that was set for it."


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
    owners = compared["finding_models"]
    return [f for f, owner in zip(found, owners) if f.severity == "warning" and owner == champion]


def on_design(result: Assessment, *, is_selection: bool = False) -> list[str]:
    """What a reader must know of the rows, wherever their figures go."""
    told = {f.code: f.message for f in result.findings}
    evidence = result.estimates.evidence
    # The finding gives the widths of metrics that a selection may not hold.
    if is_selection and evidence.is_grouped and evidence.parts:
        told["grouped-rows"] = describe_groups(evidence)
    return [told[code] for code in ("invalid-answers", "grouped-rows") if code in told]


def what_was_evaluated(result: Assessment, setting: list[str], *, is_selection: bool) -> list[str]:
    """`setting` is what the kind of result adds, such as how its rows were set aside."""
    goal = result.estimates.settings.goal
    return [
        f"The model was evaluated with honesteval on {describe_rows(result.counts)}.",
        *setting,
        *on_design(result, is_selection=is_selection),
        *([f"The goal was {goal.describe()}."] if goal else []),
    ]


def stored_intervals(result: Assessment, metrics: Iterable[Metric]) -> list[str]:
    """The methods that a stored report names, as it keeps the limits that they gave."""
    titles = defaultdict(list)
    for metric in metrics:
        titles[result.estimates.measure(metric).method].append(metric.title)
    return [
        f"Intervals are two-sided, at {percent(result.level)}.",
        *(f"For {listed(own)}, the stored method is: {name}." for name, own in titles.items()),
    ]
