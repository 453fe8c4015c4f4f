"""Does the model have skill, and does it beat every trivial rule?"""

from __future__ import annotations

from math import inf, isclose

from .._metrics.catalogue import ROC_AUC
from .._tasks.trivial_rules import Baselines, loss_of
from ..costs import Costs
from ..counts import Counts
from ..counts.confusion import ConfusionCounts, per_class
from ..verdict import Verdict
from .estimates import Estimates
from .verdict_sentence import Claims, sentence
from .verdict_tests import baseline_p_of, skill_p_of


def judge(estimates: Estimates, baselines: Baselines) -> Verdict:
    """The verdict on one test set, or on several folds together."""
    evidence, settings = estimates.evidence, estimates.settings
    confusion, folds, costs = evidence.counts, evidence.fold_counts, settings.costs
    clusters = [part.clusters for part in evidence.parts if evidence.is_grouped]
    # Folds share training rows, so a claim across them needs more evidence.
    bar = (1 - settings.level) / (5 if len(folds) > 1 else 2) * (1 + 1e-12)
    skill, against_rules = skill_p_of(folds, evidence.repeats, clusters), baseline_p_of(estimates)
    own = loss_of(confusion, costs)
    rules = (loss_of(standing, costs) for _, standing in baselines.standings())
    rival = min(*rules, _best_constant_loss(confusion, costs))
    rival = own if isclose(own, rival, rel_tol=1e-12) else rival
    has_skill = skill <= bar
    claims = Claims(
        has_skill=has_skill,
        skill_p=skill,
        beats_baselines=has_skill and against_rules <= bar and own < rival,
        baseline_p=against_rules,
        criterion="cost" if costs else "accuracy",
        break_even=_break_even(confusion) if has_skill else None,
    )
    auc = estimates[ROC_AUC.name] if not has_skill and scores_have_skill(estimates) else None
    return Verdict(**claims._asdict(), sentence=sentence(claims, estimates, (own, rival), bar, auc))


def scores_have_skill(estimates: Estimates) -> bool:
    return bool(estimates.evidence.scored) and estimates[ROC_AUC.name].low > 0.5


def _best_constant_loss(confusion: ConfusionCounts, costs: Costs | None) -> float:
    if isinstance(confusion, Counts) and costs:
        return min(confusion.positives * costs.fn, confusion.negatives * costs.fp)
    return confusion.total - max(counts.positives for counts in per_class(confusion))


def _break_even(confusion: ConfusionCounts) -> tuple[float, float] | None:
    if not isinstance(confusion, Counts):
        return None
    low, high = confusion.fp / confusion.tp, confusion.tn / confusion.fn if confusion.fn else inf
    return (low, high) if low < high else None
