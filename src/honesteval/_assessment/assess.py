"""From evidence to estimates, a verdict and findings. Every entry point comes this way."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from math import inf, isclose

from .._figures import amount, counted, fraction, opened, p_value, ratio, span
from .._inputs.labels import Label
from .._stats.formulas import Pair
from ..costs import Costs, Pricing, prices_of
from ..counts import ConfusionCounts, pool
from ..findings import Finding, Verdict, note, warnings_first
from .estimates import Estimates
from .evidence import Evidence, Settings, check_method
from .rows import check_reweighted
from .task import Baselines, MoreRules, SingleLabel, rules_on, task_of

_FEW_ROWS = 200


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assessment:
    name: str
    counts: ConfusionCounts
    positive: Label
    costs: Pricing | None
    level: float
    train: ConfusionCounts | None
    baselines: Baselines
    verdict: Verdict
    findings: tuple[Finding, ...]
    estimates: Estimates
    invalid: int = 0
    # The negative class's label, if there are two classes and it is known.
    negative: Label = None
    # A segment may hold one class by nature, and is still set against the trivial rules.
    is_segment: bool = False

    @property
    def is_judged(self) -> bool:
        """Whether the baselines and the verdict say anything, and so are printed."""
        return self.is_segment or self.estimates.task.can_judge(self.counts)


def baselines_of(evidence: Evidence, costs: Pricing | None) -> Baselines:
    """Every trivial rule that a model on these rows is judged against."""
    task, trained = task_of(evidence.counts), evidence.trained
    # A prevalence holds over all the folds together, of which one may lack a class.
    if trained and evidence.prevalence is None:
        baselines = task.baselines(list(zip(trained, evidence.fold_counts)), evidence.repeats)
    else:
        baselines = rules_on(evidence.counts, pool(trained, len(trained)) if trained else None)
    priced = prices_of(costs).rules(evidence) if costs else {}
    return MoreRules(baselines, priced) if priced else baselines


def stated_on(evidence: Evidence, settings: Settings) -> Settings:
    """The settings with the mean prices of these rows, where a price is a column."""
    return prices_of(settings.costs).restated(settings, evidence) if settings.costs else settings


def assess(
    evidence: Evidence,
    settings: Settings,
    name: str,
    noted: Iterable[Finding] = (),
    *,
    is_segment: bool = False,
) -> Assessment:
    """`noted` are the findings that only the caller could make, such as of a leak."""
    prices = prices_of(settings.costs) if settings.costs else None
    settings = stated_on(evidence, settings)
    counts, trained, estimates = evidence.counts, evidence.trained, Estimates(evidence, settings)
    check_reweighted(counts)
    check_method(settings, evidence)
    task, train = estimates.task, pool(trained, len(trained)) if trained else None
    baselines = baselines_of(evidence, settings.costs)
    verdict, invalid = judge(estimates, baselines), task.invalid(evidence)
    found = [*_of_invalid(invalid, counts), *task.label_findings(evidence, is_segment=is_segment)]
    if evidence.has_predictions:
        found += task.findings(evidence, baselines, verdict)
        if train:
            from .training import fit_findings

            found += fit_findings(train, estimates, verdict)
        found += settings.goal.findings(counts) if settings.goal else ()
    found += prices.findings(estimates, is_segment=is_segment) if prices else ()
    found += noted
    if evidence.scored:
        from ..scores.findings import of_scores

        found += of_scores(estimates, is_segment=is_segment)
    if train and isinstance(task, SingleLabel):
        from .training import class_shift

        found += class_shift(task, evidence, settings.level)
    if evidence.is_grouped:
        from .groups import group_findings

        found += group_findings(estimates, is_segment=is_segment)
    if settings.costs and task.loss(counts, settings.costs) < rival_loss(estimates, baselines):
        found = [finding for finding in found if finding.code != "accuracy-paradox"]
    return Assessment(
        name=str(name),
        counts=counts,
        positive=evidence.positive,
        costs=settings.costs,
        level=settings.level,
        train=train,
        baselines=baselines,
        verdict=verdict,
        findings=warnings_first(found),
        estimates=estimates,
        invalid=invalid,
        is_segment=is_segment,
        negative=evidence.parts[0].classes.negative if evidence.parts else None,
    )


def judge(estimates: Estimates, baselines: Baselines) -> Verdict:
    """The verdict on one test set, or on several folds together."""
    evidence, task, costs = estimates.evidence, estimates.task, estimates.settings.costs
    counts, bar = evidence.counts, _bar(estimates)
    skill, against_rules = evidence.design.claim_ps(evidence, estimates.settings)
    loss = task.loss(counts, costs)
    listed, rival = _listed_loss(estimates, baselines), rival_loss(estimates, baselines)
    is_unlisted = rival < listed * (1 - 1e-9) and listed < inf
    rival = loss if isclose(loss, rival, rel_tol=1e-12) else rival
    has_skill, is_by_row = skill <= bar, isinstance(costs, Costs) and costs.is_by_row
    verdict = Verdict(
        has_skill=has_skill,
        skill_p=skill,
        beats_baselines=has_skill and against_rules <= bar and loss < rival,
        baseline_p=against_rules,
        criterion=task.criterion(costs),
        break_even=task.break_even(counts) if has_skill and not is_by_row else None,
        sentence="",
    )
    if not (sentence := task.untestable(evidence, verdict.criterion)):
        sentence = _sentence(verdict, estimates, (loss, rival))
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
    """The user's goal first, then what the model does, then the two claims."""
    evidence, settings, task = estimates.evidence, estimates.settings, estimates.task
    counts, (loss, rival) = evidence.counts, losses
    goal = settings.goal.outcome(estimates) if settings.goal else ""
    achieves = task.achieves(counts)
    if invalid := task.invalid(evidence):
        achieves += f"; {describe_invalid(invalid)}"
    opening = f"{goal}{opened(achieves)}. {_against_guessing(verdict, estimates)}"
    margin = task.describe_margin(losses, counts, settings.costs)
    cheaper, chance = _describe_break_even(verdict.break_even), p_value(verdict.baseline_p)
    if verdict.beats_baselines:
        lead = f"It beats every trivial rule on {verdict.criterion}: {margin} for the best"
        return f"{opening} {lead} (one-sided {chance}).{cheaper}"
    standing = f"{margin} for the best trivial rule"
    if loss < rival:
        standing += ", but that lead could be luck"
        standing += f" (one-sided {chance})" if verdict.has_skill else " too"
    if not verdict.has_skill:
        return f"{opening} {opened(standing)}.{task.lack_of_evidence(evidence, _bar(estimates))}"
    if settings.costs or not (rates := task.rates(counts)):
        return f"{opening} {opened(standing)}.{cheaper}"
    # Nobody chose accuracy, so it comes last.
    rates = "" if goal else rates
    return f"{opening}{rates}{cheaper} If both errors cost the same, as in accuracy, {standing}."


def _against_guessing(verdict: Verdict, estimates: Estimates) -> str:
    chance = f"(one-sided {p_value(verdict.skill_p)})"
    if verdict.has_skill:
        return f"That beats guessing {chance}."
    words = "Guessing could do that by luck"
    if verdict.skill_p >= 0.5:
        words = "Guessing would do as well"
    elif estimates.evidence.counts.rows.total < _FEW_ROWS:
        words = "With so few rows, guessing could do that"
    if not scores_have_skill(estimates):
        return f"{words} {chance}."
    auc = estimates["roc_auc"]
    return (
        f"{words} {chance}, though its scores do beat guessing (ROC AUC {ratio(auc.value)}, "
        f"{span(auc.low, auc.high)})."
    )


def describe_invalid(invalid: int) -> str:
    return f"{counted(invalid, 'invalid answer')} {'counts' if invalid == 1 else 'count'} as wrong"


def _describe_break_even(break_even: Pair | None) -> str:
    if break_even is None:
        return ""
    low, high = map(amount, break_even)
    cheaper = " It is cheaper than flagging nobody or everybody"
    if break_even == (0, inf):
        return f"{cheaper}, whatever a miss costs."
    price = f"worse than {low}" if break_even[1] == inf else f"as bad as {low} to {high}"
    return f"{cheaper}, as long as one miss is {price} false alarms."


def _of_invalid(invalid: int, counts: ConfusionCounts) -> Iterator[Finding]:
    if invalid:
        rows = counts.rows.total
        yield note(
            "invalid-answers",
            f"{fraction(invalid, rows)} answers ({invalid / rows:.1%}) are missing or are none of "
            "the classes, and count as wrong.",
        )
