"""Does the model have skill, and does it beat every trivial rule?"""

from __future__ import annotations

from dataclasses import dataclass
from math import inf, isclose

from .._core.catalogue import ROC_AUC
from .._core.costs import Costs
from .._core.estimates import Estimates
from .._core.trivial import Baselines, loss_of
from ..counts import Counts, Outcome, per_class
from .layout import Claims, sentence
from .p_values import baseline_p_of, skill_p_of

__all__ = ["Verdict"]


@dataclass(frozen=True)
class Verdict:
    """Two claims with their one-sided p-values. It is true if the model beats the baselines.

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

    def __bool__(self) -> bool:
        return self.beats_baselines

    def __str__(self) -> str:
        return self.sentence


def judge(estimates: Estimates, baselines: Baselines) -> Verdict:
    """The verdict on one test set, or on several folds together."""
    evidence, settings = estimates.evidence, estimates.settings
    outcome, folds, costs = evidence.outcome, evidence.outcomes, settings.costs
    clusters = [part.clusters for part in evidence.parts if evidence.is_grouped]
    # Folds share training rows, so a claim across them needs more evidence.
    bar = (1 - settings.level) / (5 if len(folds) > 1 else 2) * (1 + 1e-12)
    skill, against_rules = skill_p_of(folds, evidence.repeats, clusters), baseline_p_of(estimates)
    own = loss_of(outcome, costs)
    rules = (loss_of(standing, costs) for _, standing in baselines.standings())
    rival = min(*rules, _best_constant_loss(outcome, costs))
    rival = own if isclose(own, rival, rel_tol=1e-12) else rival
    has_skill = skill <= bar
    claims = Claims(
        has_skill=has_skill,
        skill_p=skill,
        beats_baselines=has_skill and against_rules <= bar and own < rival,
        baseline_p=against_rules,
        criterion="cost" if costs else "accuracy",
        break_even=_break_even(outcome) if has_skill else None,
    )
    auc = estimates[ROC_AUC.name] if not has_skill and scores_have_skill(estimates) else None
    return Verdict(**claims._asdict(), sentence=sentence(claims, estimates, (own, rival), bar, auc))


def scores_have_skill(estimates: Estimates) -> bool:
    return bool(estimates.evidence.scored) and estimates[ROC_AUC.name].low > 0.5


def _best_constant_loss(outcome: Outcome, costs: Costs | None) -> float:
    if isinstance(outcome, Counts) and costs:
        return min(outcome.positives * costs.fn, outcome.negatives * costs.fp)
    return outcome.total - max(counts.positives for counts in per_class(outcome))


def _break_even(outcome: Outcome) -> tuple[float, float] | None:
    if not isinstance(outcome, Counts):
        return None
    low, high = outcome.fp / outcome.tp, outcome.tn / outcome.fn if outcome.fn else inf
    return (low, high) if low < high else None
