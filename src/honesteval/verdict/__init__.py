"""Does the model have skill, and does it beat every trivial rule?"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf, isclose

from .._core.catalogue import ROC_AUC
from .._core.costs import Costs
from .._core.estimates import Estimates
from .._core.evidence import Evidence
from .._core.trivial import Baselines, loss_of
from .._stats.formulas import Table, class_factors
from .._stats.groups import Clusters, Form, form_of
from .._stats.significance import baseline_ps, grouped_baseline_p, grouped_skill_p, skill_p
from ..counts import Counts, Outcome, is_even, per_class, weighed, weighed_classes
from ..counts.two import cells_of
from .layout import Claims, sentence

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
    skill, against_rules = (
        skill_p_of(folds, evidence.repeats, clusters),
        _baseline_p(evidence, costs),
    )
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


def skill_p_of(
    folds: Sequence[Outcome], repeats: float = 1, clusters: Sequence[Sequence[Clusters]] = ()
) -> float:
    """The p-value of skill: that of the best class against the rest, times the classes tried."""
    samples = [fold.sample if isinstance(fold, Counts) else fold for fold in folds]
    # Weights that depend on the class alone tell nothing of skill, and the raw rows are exact.
    tested = [fold.rows for fold in samples] if all(map(is_even, samples)) else samples
    first = 1 if isinstance(folds[0], Counts) else 0
    by_class, as_weighted = (list(zip(*map(per_class, own)))[first:] for own in (tested, samples))
    if not first and sum(map(_right_beyond_chance, tested)) <= 0:
        return 1.0  # one good class does not make up for others that are swapped
    smallest = 1.0
    for index, tables in enumerate(by_class):
        p = skill_p(list(map(weighed, tables)), repeats)
        if clusters and p < smallest:
            own = [fold[index] for fold in clusters]
            p = max(p, grouped_skill_p(list(map(cells_of, as_weighted[index])), own, repeats))
        smallest = min(smallest, p)
    return min(smallest * len(by_class), 1.0)


def _right_beyond_chance(outcome: Outcome) -> float:
    return sum(c.tp - c.positives * (c.tp + c.fp) / c.total for c in per_class(outcome))


def scores_have_skill(estimates: Estimates) -> bool:
    return bool(estimates.evidence.scored) and estimates[ROC_AUC.name].low > 0.5


def _baseline_p(evidence: Evidence, costs: Costs | None) -> float:
    """The largest p-value against a rule that always says one class."""
    outcome, (miss, alarm) = evidence.outcome, (costs.fn, costs.fp) if costs else (1, 1)
    classes = weighed_classes(outcome)
    prices = [alarm / miss, miss / alarm] if costs else [1.0] * len(classes)
    found = baseline_ps(classes, prices)
    if evidence.is_grouped and isinstance(outcome, Counts):
        sample, share = outcome.sample, outcome.prevalence
        factors = class_factors(sample.positives, sample.negatives, share) if share else (1, 1)
        for savings in Table(tp=miss, fp=-alarm, fn=0, tn=0), Table(tp=0, fp=0, fn=-miss, tn=alarm):
            found.append(grouped_baseline_p(evidence.clusters[0], form_of(savings.scaled(factors))))
    elif evidence.is_grouped:
        found += [grouped_baseline_p(own, Form(right=1, tp=-1, fn=-1)) for own in evidence.clusters]
    return max(found)


def _best_constant_loss(outcome: Outcome, costs: Costs | None) -> float:
    if isinstance(outcome, Counts) and costs:
        return min(outcome.positives * costs.fn, outcome.negatives * costs.fp)
    return outcome.total - max(counts.positives for counts in per_class(outcome))


def _break_even(outcome: Outcome) -> tuple[float, float] | None:
    if not isinstance(outcome, Counts):
        return None
    low, high = outcome.fp / outcome.tp, outcome.tn / outcome.fn if outcome.fn else inf
    return (low, high) if low < high else None
