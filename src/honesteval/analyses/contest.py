"""Who wins, who is ruled out, and how far each model is from the reference."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from functools import cache
from math import comb, inf, isnan
from operator import attrgetter
from typing import NamedTuple

from .. import _figures as figures
from .._assessment.assess import Assessment
from .._assessment.estimates import Estimates
from .._assessment.methods import interval_sentences
from .._assessment.metric import Metric, disputed_rows
from .._assessment.rows import Predictions
from .._inputs.arguments import read_choice
from .._stats.vectors import as_list
from ..costs import Pricing
from ..findings import Finding, concerning
from ..intervals import Estimate
from ..scores.differences import Difference, Rival, difference, difference_sentences
from .comparison import Comparison, Entry
from .mean_estimates import Averaged, MeanRival, Means, means_of

MAX_MODELS = 50
_TRUE_OF_TRIVIAL_RULES = (
    "never-fires",
    "always-fires",
    "accuracy-paradox",
    "underfit",
    "undefined",
)


class Decision(NamedTuple):
    """What the differences between some models decide."""

    ranked: tuple[str, ...]
    winner: str | None
    contenders: tuple[str, ...]
    reference: str
    is_planned: bool
    difference: Estimate | None
    p_value: float | None
    paired: dict[str, Difference]
    open_leads: tuple[Difference, ...]
    entries: tuple[Entry, ...]
    difference_methods: tuple[str, ...]


def decide(
    estimates: Mapping[str, Estimate],
    paired: Callable[[str, str], Difference],
    metric: Metric,
    against: str | None,
) -> Decision:
    """`paired` gives one model minus another. It is asked again for a pair, so cache it."""
    (first, *others), count = estimates, len(estimates)
    level = estimates[first].level
    error = 1 - level

    def merit(name: str) -> float:
        value = estimates[name].value
        return -inf if isnan(value) else -value if metric.lower_is_better else value

    ranked = sorted(estimates, key=merit, reverse=True)
    # To beat every other model is one claim, so it needs no correction. To be ruled out, a
    # model need lose to only one of many.
    has_won = all(paired(ranked[0], other).first_leads(level) for other in ranked[:0:-1])
    contenders = [
        name
        for position, name in enumerate(ranked[:1] if has_won else ranked)
        if not any(paired(b, name).first_leads(1 - error / (count - 1)) for b in ranked[:position])
    ]
    reference = others[0] if count == 2 else ranked[0]
    if against is not None:
        reference = read_choice(str(against), "against", estimates)
    # Where the rows chose the reference, any pair could have come up.
    together = (
        level if count == 2 else 1 - error / (comb(count, 2) if against is None else count - 1)
    )
    pairs = {name: paired(name, reference) for name in estimates if name != reference}
    gaps = {name: replace(own.estimate(together), level=level) for name, own in pairs.items()}
    pair = paired(first, others[0]) if count == 2 else None
    return Decision(
        ranked=tuple(ranked),
        winner=ranked[0] if has_won else None,
        contenders=tuple(contenders),
        reference=reference,
        is_planned=count == 2 or against is not None,
        difference=pair.estimate(level) if pair else None,
        p_value=pair.p_value if pair else None,
        paired=pairs,
        open_leads=tuple(paired(ranked[0], name) for name in contenders[1:] or ranked[1:2]),
        entries=tuple(
            Entry(name=name, estimate=own, counts=None, difference=gaps.get(name))
            for name, own in estimates.items()
        ),
        difference_methods=() if pair else (_describe_corrections(against is not None),),
    )


def setting_aside(
    broken: Collection[str],
    found: Decision,
    paired: Callable[[str, str], Difference],
    metric: Metric,
) -> Decision:
    """If some models break their goal's limit, nobody wins and only the others contend."""
    if not broken:
        return found
    sound = {entry.name: entry.estimate for entry in found.entries if entry.name not in broken}
    running = decide(sound, paired, metric, None).contenders if len(sound) > 1 else sound
    return found._replace(winner=None, contenders=tuple(running))


def allowing_for_choice(
    found: Decision, means: Mapping[str, Means], name: str | Metric
) -> Decision:
    """The leader of several equals was lucky, so each contender's worse limit is moved out."""
    count = len(found.contenders)
    if count <= 2:  # one tail of a two-sided interval is already half of the error
        return found
    error = 1 - found.entries[0].estimate.level
    is_lower_better = means[found.reference].metric(name).lower_is_better

    def widened(entry: Entry) -> Entry:
        plain, wide = entry.estimate, _at_level(means[entry.name], 1 - 2 * error / count)[name]
        low, high = (plain.low, wide.high) if is_lower_better else (wide.low, plain.high)
        method = f"{plain.method}, widened for {count} contenders"
        return replace(entry, estimate=replace(plain, low=low, high=high, method=method))

    tail = figures.percent(error)
    sentence = (
        "The leader of several close models owes some of its lead to luck. So for each model that "
        f"is not ruled out as the best, the limit on its worse side has a tail of {tail} "
        "divided by the number of such models (Bonferroni's correction)."
    )
    return found._replace(
        entries=tuple(widened(e) if e.name in found.contenders else e for e in found.entries),
        difference_methods=(*found.difference_methods, sentence),
    )


def _at_level(means: Means, level: float) -> Means:
    def moved(run: Assessment) -> Assessment:
        settings = run.estimates.settings._replace(level=level)
        return replace(run, level=level, estimates=Estimates(run.estimates.evidence, settings))

    return Means([list(map(moved, seeds)) for seeds in means.runs], means.datasets)


def contest(
    models: Mapping[str, Assessment],
    metric: Metric,
    against: str | None,
    thresholds: Mapping[str, float | None],
    unmet: Collection[str] = (),
    goal_costs: Pricing | None = None,
) -> Comparison:
    """The models must have been judged on the same rows, with the same settings but for goals.

    `unmet` names those that missed their goal on validation.
    """
    rivals = {name: Rival(own.estimates, metric) for name, own in models.items()}
    first, *_ = models.values()
    evidence, is_pair = first.estimates.evidence, len(rivals) == 2

    @cache
    def paired(one: str, other: str) -> Difference:
        return difference(rivals[one], rivals[other])

    estimates = {name: own.estimates.measure(metric) for name, own in models.items()}
    found = decide(estimates, paired, metric, against)
    broken = over_limit(models, metric, unmet)
    found = setting_aside(broken, found, paired, metric)
    found = allowing_for_choice(found, {n: means_of(own) for n, own in models.items()}, metric)
    findings = _excusing_trivial_rules(gather(models), models, found.winner)
    described = difference_sentences(found.paired.values(), evidence)
    found = found._replace(difference_methods=(*described, *found.difference_methods))
    if evidence.has_predictions:
        counted = (replace(entry, counts=models[entry.name].counts) for entry in found.entries)
        found = found._replace(entries=tuple(counted))
    return Comparison(
        **found._asdict(),
        metric=metric.name,
        disputed=_disputed(*rivals.values()) if is_pair else None,
        are_identical=is_pair and _are_identical(*rivals.values()),
        findings=tuple(findings),
        finding_models=tuple(findings.values()),
        measure=metric,
        over_limit=broken,
        threshold_methods=_describe_thresholds(models, thresholds),
        interval_methods=tuple(interval_sentences(first.estimates, [metric])),
        groups=evidence.design.groups if evidence.is_grouped else None,
        costs=first.costs,
        goal_costs=goal_costs,
        sizes=evidence.counts,
        baselines=first.baselines if first.is_judged else None,
        is_folds=len(evidence.parts) > 1,
    )


def _excusing_trivial_rules(
    findings: Mapping[Finding, str | None], models: Mapping[str, Assessment], winner: str | None
) -> dict[Finding, str | None]:
    """A rule that gives one answer is there as a yardstick, and needs no warning unless it wins."""
    return {
        finding: name
        for finding, name in findings.items()
        if finding.code not in _TRUE_OF_TRIVIAL_RULES
        or name is None
        or name == winner
        or not all(map(_gives_one_answer, models[name].estimates.evidence.parts))
    }


def _gives_one_answer(rows: Predictions) -> bool:
    """Scores that vary belong to a real model, whose threshold may be at fault."""
    columns = (as_list(column) for column in (rows.predicted, rows.scores) if column is not None)
    return all(cell == column[0] for column in columns for cell in column)


def _describe_thresholds(
    models: Mapping[str, Assessment], thresholds: Mapping[str, float | None]
) -> tuple[str, ...]:
    cuts = [
        f"{figures.threshold(cut)} for {name}"
        for name, own in models.items()
        if (cut := thresholds.get(name)) is not None and own.estimates.evidence.ranks
    ]
    return (f"Rows are flagged where score >= {'; '.join(cuts)}.",) if cuts else ()


def _describe_corrections(is_planned: bool) -> str:
    pairs = "the pairs with the reference" if is_planned else "all pairs"
    return (
        "A winner must beat every other model, which is one claim and needs no correction (the "
        "intersection-union test of Berger, 1982). The differences' intervals hold together, by "
        f"Bonferroni's correction over {pairs}."
    )


def _disputed(first: Rival, second: Rival) -> tuple[int, int] | None:
    if first.metric.uses_scores or first.evidence.is_folds or isnan(first.value + second.value):
        return None
    return disputed_rows(first.side, second.side)


def _are_identical(first: Rival, second: Rival) -> bool:
    column = attrgetter("scores" if first.metric.uses_scores else "predicted")
    folds = zip(first.evidence.parts, second.evidence.parts)
    return first.value == second.value and all(
        list(as_list(column(own))) == list(as_list(column(other))) for own, other in folds
    )


def gather(models: Mapping[str, Assessment | Averaged]) -> dict[Finding, str | None]:
    """Each finding with its model, which its message names; or with None, if all share it."""
    shared = Counter(finding for own in models.values() for finding in own.findings)
    found: dict[Finding, str | None] = {}
    for position, (name, own) in enumerate(models.items()):
        for finding in own.findings:
            if shared[finding] == len(models):
                found[finding] = None
            elif not (position and finding.code == "grouped-rows"):  # all have the same groups
                found[concerning(f"For {name}", finding)] = name
    return dict(sorted(found.items(), key=lambda item: item[0].severity != "warning"))


def over_limit(
    models: Mapping[str, Assessment], metric: Metric, unmet: Collection[str]
) -> tuple[str, ...]:
    """`unmet` names the models that missed the goal on validation."""
    return tuple(name for name, own in models.items() if _breaks(own, metric, name in unmet))


def methods_over_limit(rivals: Mapping[str, MeanRival]) -> tuple[str, ...]:
    """A method breaks the limit if at least half of its runs on some data set do."""
    return tuple(
        name
        for name, own in rivals.items()
        if any(
            2 * sum(_breaks(run, metric, missed_before=False) for run in seeds) >= len(seeds)
            for seeds, metric in zip(own.means.runs, own.metrics)
        )
    )


def _breaks(model: Assessment, metric: Metric, missed_before: bool) -> bool:
    """A tuned threshold often misses its limit by luck, so one near miss does not count."""
    goal = model.estimates.settings.goal
    if goal is None or goal.is_met(model.counts) is not False:
        return False
    if metric.name != goal.metric(model.estimates.task).name:
        return False
    return missed_before or bool(goal.breach(model.estimates))
