"""Does the model have skill, and does it beat every trivial rule?"""

from __future__ import annotations

from dataclasses import replace
from math import inf, isclose

from .._numerics.formulas import Pair
from .._render.figures import amount, counted, p_value, ratio, span
from .._tasks.trivial_rules import Baselines
from ..costs import Costs
from ..verdict import Verdict
from .estimates import Estimates


def judge(estimates: Estimates, baselines: Baselines) -> Verdict:
    """The verdict on one test set, or on several folds together."""
    evidence, task, costs = estimates.evidence, estimates.task, estimates.settings.costs
    counts, bar = evidence.counts, _bar(estimates)
    skill, against_rules = task.skill_p(evidence), task.baseline_p(evidence, estimates.settings)
    own = task.loss(counts, costs)
    listed, rival = _listed_loss(estimates, baselines), rival_loss(estimates, baselines)
    is_unlisted = rival < listed * (1 - 1e-9) and listed < inf
    rival = own if isclose(own, rival, rel_tol=1e-12) else rival
    has_skill, is_by_row = skill <= bar, isinstance(costs, Costs) and costs.is_by_row
    verdict = Verdict(
        has_skill=has_skill,
        skill_p=skill,
        beats_baselines=has_skill and against_rules <= bar and own < rival,
        baseline_p=against_rules,
        criterion=task.criterion(costs),
        break_even=task.break_even(counts) if has_skill and not is_by_row else None,
        sentence="",
    )
    if not (sentence := task.untestable(evidence, verdict.criterion)):
        sentence = _sentence(verdict, estimates, (own, rival))
        if is_unlisted:  # its figure is in the sentence, and in no row of the table
            rule = task.cheapest_rule(counts, costs, baselines)
            sentence += f" The best trivial rule on these rows is to {rule}."
    return replace(verdict, sentence=sentence)


def rival_loss(estimates: Estimates, baselines: Baselines) -> float:
    """The cost, or else the errors, of the best trivial rule, whether it is listed or not."""
    counts, costs = estimates.evidence.counts, estimates.settings.costs
    return min(_listed_loss(estimates, baselines), estimates.task.best_constant_loss(counts, costs))


def _listed_loss(estimates: Estimates, baselines: Baselines) -> float:
    task, costs = estimates.task, estimates.settings.costs
    return min((task.loss(rule, costs) for _, rule in baselines.standings()), default=inf)


def _bar(estimates: Estimates) -> float:
    """Folds share training rows, so a claim across them needs more evidence."""
    share = 5 if estimates.evidence.design.has_folds else 2
    return (1 - estimates.settings.level) / share * (1 + 1e-12)


def scores_have_skill(estimates: Estimates) -> bool:
    evidence = estimates.evidence
    has_enough = evidence.scored and evidence.design.least_p <= (1 - estimates.settings.level) / 2
    return bool(has_enough) and estimates["roc_auc"].low > 0.5


def _sentence(verdict: Verdict, estimates: Estimates, losses: Pair) -> str:
    """The user's goal first, then skill, then the trivial rules."""
    evidence, settings, task = estimates.evidence, estimates.settings, estimates.task
    counts, criterion, bar = evidence.counts, verdict.criterion, _bar(estimates)
    goal = settings.goal.outcome(estimates) if settings.goal else ""
    achieves = task.achieves(counts)
    if invalid := task.invalid(evidence):
        achieves += f"; {describe_invalid(invalid)}"
    margin = task.describe_margin(losses, counts, settings.costs)
    if not verdict.has_skill:
        opening = "Skill is not shown"
        if scores_have_skill(estimates):
            auc = estimates["roc_auc"]
            opening = (
                f"The scores have skill (ROC AUC {ratio(auc.value)}, {span(auc.low, auc.high)}), "
                "but the predictions are not shown to have any"
            )
        return (
            f"{goal}{opening} ({_short_of(verdict.skill_p, bar)}): {achieves}. Nor do these rows "
            f"show that it beats the best trivial rule on {criterion} ({margin})."
            f"{task.lack_of_evidence(evidence, bar)}"
        )
    skill = f"{goal}Shows skill ({p_value(verdict.skill_p)}): {achieves}."
    cheaper, (own, rival) = _describe_break_even(verdict.break_even), losses
    if verdict.beats_baselines:
        shown = f"{margin} for the best; {p_value(verdict.baseline_p)}"
        return f"{skill} It beats every trivial rule on {criterion} ({shown}).{cheaper}"
    relation = "ahead of" if own < rival else "behind" if own > rival else "level with"
    standing = f"it is {relation} the best trivial rule ({margin})"
    if own < rival:
        standing += f", but not shown to beat it ({_short_of(verdict.baseline_p, bar)})"
    if settings.costs or not (rates := task.rates(counts)):
        return f"{skill} On {criterion} {standing}.{cheaper}"
    # Nobody chose accuracy, so it comes last.
    rates = "" if goal else rates
    return f"{skill}{rates}{cheaper} If both errors cost the same, as in accuracy, {standing}."


def describe_invalid(invalid: int) -> str:
    return f"{counted(invalid, 'invalid answer')} {'counts' if invalid == 1 else 'count'} as wrong"


def _describe_break_even(break_even: Pair | None) -> str:
    """The prices at which it costs less, on these rows, than flagging nobody or everybody."""
    if break_even is None:
        return ""
    low, high = map(amount, break_even)
    if break_even == (0, inf):
        return " Here it pays whatever a miss costs."
    prices = f"over {low}" if break_even[1] == inf else f"{low} to {high}"
    return f" Here it pays if a miss costs {prices} false alarms."


def _short_of(p: float, bar: float) -> str:
    """Readers used to 0.05 are told why a smaller p makes no claim."""
    return p_value(p) + (f", where a claim needs {bar:.2g}" if p < 4 * bar else "")
