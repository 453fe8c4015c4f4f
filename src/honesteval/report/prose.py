"""A result in prose: a plain answer for any reader, and its methods for a reviewer."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._inference.assess import Assessment
from .._render.figures import counted, percent
from .._tasks.goals import describe_goal, is_met
from .._tasks.tables import describe_rows
from ..counts import Counts
from ..counts.confusion import ConfusionCounts, rows_right
from ..findings import Finding
from ..goals import Constraint

_SOURCES = {
    "Clopper-Pearson": "Clopper and Pearson's method (1934)",
    "tilted Dirichlet": "a Dirichlet distribution of the counts, tilted by one row in each class",
    "jackknife Beta": "a Beta distribution matched to the jackknife variance (Tukey, 1958)",
    "Beta with a pseudo-row": "a Beta distribution matched to the variance of DeLong and others "
    "(1988), with a pseudo-row",
    "DeLong": "the method of DeLong, DeLong and Clarke-Pearson (1988)",
}
# What a reader must know of the rows, wherever their figures go.
DESIGN_FINDINGS = ("grouped-rows", "invalid-answers")


def plain_answer(result: Assessment) -> list[str]:
    verdict, goal, counts = result.verdict, result.estimates.settings.goal, result.counts
    fewer = "cost less" if verdict.criterion == "cost" else "make fewer errors"
    rule = "a trivial rule, such as always giving the same answer"
    answer = "These rows do not show that the model does better than guessing."
    if verdict.has_skill and isinstance(goal, Constraint) and isinstance(counts, Counts):
        kept = "and here it keeps" if is_met(goal, counts) else "but here it does not keep"
        answer = f"The model does better than guessing, {kept} to the limit set for it."
    elif verdict.beats_baselines:
        answer = f"The model does better than guessing, and is shown to {fewer} than {rule}."
    elif verdict.has_skill:
        answer = f"The model does better than guessing, but is not shown to {fewer} than {rule}."
    if warnings := sum(finding.severity == "warning" for finding in result.findings):
        answer += f" Read the {counted(warnings, 'warning')} below before you use any figure."
    return [answer, _among_cases(counts)]


def against_champion(compared: Mapping[str, Any], title: str) -> str:
    """`compared` is a comparison as JSON has it."""
    champion, winner = compared["reference"], compared["winner"]
    answer = f"On {title}, it is shown to be {'worse' if winner == champion else 'better'} than"
    if winner is None:
        answer = "These rows do not show whether it is better than"
    caution = ", but see the warning on that model" if warnings_on_champion(compared) else ""
    return compared["sentence"] if compared.get("over_limit") else f"{answer} {champion}{caution}."


def warnings_on_champion(compared: Mapping[str, Any]) -> list[Finding]:
    found, opening = (Finding(**f) for f in compared["findings"]), f"For {compared['reference']}: "
    return [f for f in found if f.severity == "warning" and f.message.startswith(opening)]


def _among_cases(counts: ConfusionCounts) -> str:
    unit = ", by weight" if counts.is_weighted else ""
    if not isinstance(counts, Counts):
        right = round(1000 * rows_right(counts) / counts.total)
        return (
            f"Of 1,000 cases like these{unit}, it gets {right:,} right and {1000 - right:,} wrong."
        )
    cases = 1000
    while 0 < cases * counts.positives / counts.total < 5:  # too rare to round
        cases *= 10
    tp, fp, fn = (round(cases * cell / counts.total) for cell in (counts.tp, counts.fp, counts.fn))
    return (
        f"Of {cases:,} cases like these{unit}, {tp + fn:,} are positive. It catches {tp:,} of them "
        f"and misses {fn:,}, and it wrongly flags {fp:,} of the other {cases - tp - fn:,}."
    )


def methods(result: Assessment, setting: list[str]) -> str:
    """`setting` is what the kind of result adds, such as how its rows were set aside."""
    estimates, counts = result.estimates, result.counts
    evidence, by_method = estimates.evidence, dict[str, list[str]]()
    for name in estimates:
        method = estimates[name].method.removesuffix(", approximate")
        by_method.setdefault(_SOURCES.get(method, method), []).append(estimates.metric(name).title)
    sentences = [f"The model was evaluated with honesteval on {describe_rows(counts)}.", *setting]
    sentences += [f.message for f in result.findings if f.code in DESIGN_FINDINGS]
    if goal := estimates.settings.goal:
        sentences.append(f"The goal was {describe_goal(goal)}.")
    sentences.append(f"Intervals are two-sided, at {percent(result.level)}.")
    for source, (*others, last) in by_method.items():
        titles = f"{', '.join(others)} and {last}" if others else last
        sentences.append(f"For {titles}, they come from {source}.")
    if counts.is_weighted:
        share = evidence.prevalence
        known = f", to a prevalence of {percent(share)} taken as known" if share else ""
        sentences.append(
            f"Rows were weighted{known}. Each weighted count is taken as a Gamma with its mean "
            "and variance (Fay and Feuer, 1997)."
        )
    is_grouped = evidence.is_grouped or estimates.lacks_groups
    if is_grouped:
        sentences.append("Counts are divided by a design effect for the groups (Kish, 1965).")
    test = "Mantel and Haenszel's test (1959)" if len(evidence.parts) > 1 else "Fisher's exact test"
    test += "" if isinstance(counts, Counts) else " of each class, with Bonferroni's correction"
    price = f" ({result.costs})" if result.costs else ""
    sentences.append(
        f"Skill was tested by {test}, and the lead on {result.verdict.criterion}{price} "
        "over always giving one class by a sign test on the rows in dispute. Both are one-sided"
        f"{', adapted to the weights' if counts.is_weighted else ''}"
        f"{', and must also hold by a t test over the groups' if is_grouped else ''}."
    )
    return " ".join(sentences)
