"""Does the model have skill, and does it beat every trivial rule?"""

from __future__ import annotations

from dataclasses import dataclass
from math import inf

from .._core.costs import Costs
from .._core.evidence import Evidence, Settings
from .._core.trivial import Baselines, loss_of
from .._render.figures import amount, counted, p_value, tally
from .._stats.significance import baseline_p, skill_p
from ..counts import Counts, Outcome, class_tables, per_class, rows_right

__all__ = ["Verdict"]


@dataclass(frozen=True)
class Verdict:
    """Two claims with their one-sided p-values. It prints as its sentence.

    `break_even` is the range of a miss's cost, in false alarms, over which the model
    is cheaper on these rows than flagging nobody and than flagging everybody.
    """

    has_skill: bool
    skill_p: float
    beats_baselines: bool
    baseline_p: float
    criterion: str
    break_even: tuple[float, float] | None
    sentence: str

    def __str__(self) -> str:
        return self.sentence


def judge(evidence: Evidence, settings: Settings, baselines: Baselines) -> Verdict:
    """The verdict on one test set, or on several folds together."""
    outcome, folds, costs = evidence.outcome, evidence.outcomes, settings.costs
    groups = [part.group_cells() for part in evidence.parts if evidence.is_grouped]
    # Folds share training rows, so a claim across them needs more evidence.
    bar = (1 - settings.level) / (5 if len(folds) > 1 else 2) * (1 + 1e-12)
    skill = skill_p(list(map(class_tables, folds)), evidence.repeats, groups)
    prices = (costs.fp, costs.fn) if costs else (1, 1)
    against_rules = baseline_p(class_tables(outcome), prices, evidence.repeats, groups)
    own = loss_of(outcome, costs)
    rival = min(
        *(loss_of(standing, costs) for _, standing in baselines.standings()),
        _best_constant_loss(outcome, costs),
    )
    has_skill = skill <= bar
    beats = has_skill and against_rules <= bar and own < rival
    break_even = _break_even(outcome) if has_skill else None
    criterion = "cost" if costs else "accuracy"
    margin = f"{counted(own, 'error')} against {tally(rival)}"
    if costs:
        margin = f"{amount(own)} against {amount(rival)}"
    if not has_skill:
        sentence = _without_skill(outcome, _short_of(skill, bar), criterion, margin)
        if len(folds) > 1 and (blind := sum(map(_holds_one_class, folds))):
            sentence += (
                f" Skill is tested within folds, and {blind:,} of {len(folds):,} hold one class "
                "only, so they give no evidence. Use fewer folds, as from split.kfold."
            )
    else:
        sentence = f"Shows skill ({p_value(skill)}): {_achieves(outcome)}. "
        if beats:
            sentence += f"It beats every trivial rule on {criterion} "
            sentence += f"({margin} for the best; {p_value(against_rules)})."
        elif own < rival:
            sentence += (
                f"It is ahead of the best trivial rule on {criterion} ({margin}), but "
                f"not shown to beat it ({_short_of(max(against_rules, skill), bar)})."
            )
        else:
            relation = "behind" if own > rival else "level with"
            sentence += f"On {criterion} it is {relation} the best trivial rule ({margin})."
        sentence += _describe_break_even(break_even)
    return Verdict(
        has_skill=has_skill,
        skill_p=skill,
        beats_baselines=beats,
        baseline_p=against_rules,
        criterion=criterion,
        break_even=break_even,
        sentence=sentence,
    )


def _best_constant_loss(outcome: Outcome, costs: Costs | None) -> float:
    if isinstance(outcome, Counts) and costs:
        return min(outcome.positives * costs.fn, outcome.negatives * costs.fp)
    return outcome.total - max(counts.positives for counts in per_class(outcome))


def _break_even(outcome: Outcome) -> tuple[float, float] | None:
    if not isinstance(outcome, Counts):
        return None
    low, high = outcome.fp / outcome.tp, outcome.tn / outcome.fn if outcome.fn else inf
    return (low, high) if low < high else None


def _achieves(outcome: Outcome) -> str:
    if not isinstance(outcome, Counts):
        return f"it gets {tally(rows_right(outcome))} of {counted(outcome.total, 'row')} right"
    return (
        f"it catches {tally(outcome.tp)} of {counted(outcome.positives, 'positive')}, "
        f"with {counted(outcome.fp, 'false alarm')}"
    )


def _short_of(p: float, bar: float) -> str:
    """Readers used to 0.05 are told why a smaller p makes no claim."""
    return p_value(p) + (f", where a claim needs {bar:.2g}" if p < 4 * bar else "")


def _holds_one_class(outcome: Outcome) -> bool:
    return sum(counts.positives > 0 for counts in per_class(outcome)) < 2


def _without_skill(outcome: Outcome, p: str, criterion: str, margin: str) -> str:
    if _holds_one_class(outcome):
        return (
            f"Skill is not shown: the rows hold one class only, so no model can be "
            f"told from a trivial rule, on {criterion} or anything else."
        )
    return (
        f"Skill is not shown ({p}): {_achieves(outcome)}. Nor do these "
        f"rows show that it beats the best trivial rule on {criterion} ({margin})."
    )


def _describe_break_even(break_even: tuple[float, float] | None) -> str:
    if break_even is None:
        return ""
    low, high = map(amount, break_even)
    opening = " On these rows it is the cheapest choice"
    if break_even == (0, inf):
        return f"{opening} whatever a miss costs."
    if break_even[1] == inf:
        return f"{opening} when a miss costs more than {low} false alarms."
    return f"{opening} when a miss costs between {low} and {high} false alarms."
