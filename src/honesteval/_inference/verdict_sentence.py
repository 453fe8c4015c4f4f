"""The verdict in words: the user's goal first, then skill, then the trivial rules."""

from __future__ import annotations

from math import inf
from typing import NamedTuple

from .._metrics.catalogue import value_of
from .._numerics.formulas import Pair
from .._render.figures import amount, counted, p_value, ratio, span, tally
from .._sampling.evidence import Evidence
from .._tasks.goals import describe_goal, is_met, measure_goal
from ..counts import Counts
from ..counts.confusion import ConfusionCounts, per_class, rows_right
from ..goals import Constraint, MaxFlagged
from ..intervals import Estimate
from .estimates import Estimates


class Claims(NamedTuple):
    has_skill: bool
    skill_p: float
    beats_baselines: bool
    baseline_p: float
    criterion: str
    break_even: Pair | None


def sentence(
    claims: Claims, estimates: Estimates, losses: Pair, bar: float, auc: Estimate | None
) -> str:
    """`losses` are the model's and the best rule's. `auc` is given if only scores have skill."""
    evidence, criterion = estimates.evidence, claims.criterion
    confusion, (own, rival), goal = evidence.counts, losses, _goal(estimates)
    margin = f"{counted(own, 'error')} against {tally(rival)}"
    if criterion == "cost" or confusion.is_weighted:
        margin = f"{amount(own)} against {amount(rival)}"
        margin = margin if criterion == "cost" else f"errors of weight {margin}"
    if _holds_one_class(confusion):
        return (
            "Skill is not shown: the rows hold one class only, so no model can be told from a "
            f"trivial rule, on {criterion} or anything else."
        )
    if not claims.has_skill:
        opening = "Skill is not shown"
        if auc:
            opening = (
                f"The scores have skill (ROC AUC {ratio(auc.value)}, {span(auc.low, auc.high)}), "
                "but at this threshold it is not shown"
            )
        return (
            f"{goal}{opening} ({_short_of(claims.skill_p, bar)}): {_achieves(confusion.rows)}. Nor "
            f"do these rows show that it beats the best trivial rule on {criterion} ({margin})."
            f"{_lack_of_evidence(evidence, bar)}"
        )
    skill = f"{goal}Shows skill ({p_value(claims.skill_p)}): {_achieves(confusion.rows)}."
    cheaper = _describe_break_even(claims.break_even)
    if claims.beats_baselines:
        shown = f"{margin} for the best; {p_value(claims.baseline_p)}"
        return f"{skill} It beats every trivial rule on {criterion} ({shown}).{cheaper}"
    relation = "ahead of" if own < rival else "behind" if own > rival else "level with"
    standing = f"it is {relation} the best trivial rule ({margin})"
    if own < rival:
        standing += f", but not shown to beat it ({_short_of(claims.baseline_p, bar)})"
    if criterion == "cost" or not isinstance(confusion, Counts):
        return f"{skill} On {criterion} {standing}.{cheaper}"
    # Nobody chose accuracy, so it comes last.
    recall, specificity = (ratio(value_of(name, confusion)) for name in ("recall", "specificity"))
    rates = "" if goal else f" Recall is {recall} and specificity {specificity}."
    return f"{skill}{rates}{cheaper} If both errors cost the same, as in accuracy, {standing}."


def _goal(estimates: Estimates) -> str:
    goal, counts = estimates.settings.goal, estimates.evidence.counts
    if not (isinstance(goal, Constraint) and isinstance(counts, Counts)):
        return ""
    result = f"recall is {ratio(value_of('recall', counts))}"
    if isinstance(goal, MaxFlagged) and counts.tp:
        lift = value_of("precision", counts) * counts.total / counts.positives
        result += f", a lift of {amount(lift)} over flagging at random"
    elif goal.bound == "recall":
        result = f"specificity is {ratio(value_of('specificity', counts))}"
    held = "holds" if is_met(goal, counts) else "does not hold"
    return (
        f"The goal was {describe_goal(goal)}. That limit {held} here: "
        f"{measure_goal(goal, counts)}, and {result}. "
    )


def _achieves(rows: ConfusionCounts) -> str:
    if not isinstance(rows, Counts):
        return f"it gets {tally(rows_right(rows))} of {counted(rows.total, 'row')} right"
    return (
        f"it catches {tally(rows.tp)} of {counted(rows.positives, 'positive')}, "
        f"with {counted(rows.fp, 'false alarm')}"
    )


def _short_of(p: float, bar: float) -> str:
    """Readers used to 0.05 are told why a smaller p makes no claim."""
    return p_value(p) + (f", where a claim needs {bar:.2g}" if p < 4 * bar else "")


def _holds_one_class(confusion: ConfusionCounts) -> bool:
    return sum(counts.positives > 0 for counts in per_class(confusion)) < 2


def _lack_of_evidence(evidence: Evidence, bar: float) -> str:
    folds = evidence.fold_counts
    if evidence.is_grouped:
        groups = evidence.clusters[0].groups
        if len(evidence.clusters) * 0.5**groups > bar:
            return (
                f" With {counted(groups, 'group')}, no model could show it. groups= names what has "
                "several rows, such as patients; for figures by sex or region, use report.by."
            )
    if len(folds) > 1 and (blind := sum(map(_holds_one_class, folds))):
        return (
            f" Skill is tested within folds, and {blind:,} of {len(folds):,} hold one class "
            "only, so they give no evidence. Use fewer folds, as from split.kfold."
        )
    return ""


def _describe_break_even(break_even: Pair | None) -> str:
    if break_even is None:
        return ""
    low, high = map(amount, break_even)
    opening = " On these rows it costs less than flagging nobody or everybody"
    if break_even == (0, inf):
        return f"{opening}, whatever a miss costs."
    if break_even[1] == inf:
        return f"{opening} when a miss costs more than {low} false alarms."
    return f"{opening} when a miss costs between {low} and {high} false alarms."
