"""From evidence to estimates, a verdict and findings. Every entry point comes this way."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from math import fsum

from .._inputs.labels import Label
from .._numerics.vectors import total
from .._sampling.evidence import Evidence, Settings, check_method
from .._sampling.reader import check_reweighted
from .._tasks.registry import rules_on, task_of
from .._tasks.trivial_rules import Baselines, MoreRules
from ..costs import Costs, Pricing, without_rows
from ..counts.confusion import ConfusionCounts, pool
from ..findings import Finding
from ..verdict import Verdict
from . import findings
from .estimates import Estimates
from .judge import judge, rival_loss
from .least_cost import of_costly_answers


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

    @property
    def is_judged(self) -> bool:
        """Whether the baselines and the verdict say anything, and so are printed."""
        return all(finding.code != "one-class" for finding in self.findings)


def baselines_of(evidence: Evidence, costs: Pricing | None) -> Baselines:
    """Every trivial rule that a model on these rows is judged against."""
    task, trained = task_of(evidence.counts), evidence.trained
    # A prevalence holds over all the folds together, of which one may lack a class.
    if trained and evidence.prevalence is None:
        baselines = task.baselines(list(zip(trained, evidence.fold_counts)), evidence.repeats)
    else:
        baselines = rules_on(evidence.counts, pool(trained, len(trained)) if trained else None)
    priced = task.priced_rules(evidence, costs) if costs else {}
    return MoreRules(baselines, priced) if priced else baselines


def assess(
    evidence: Evidence,
    settings: Settings,
    name: str,
    noted: Iterable[Finding] = (),
    *,
    is_segment: bool = False,
) -> Assessment:
    """`noted` are the findings that only the caller could make, such as of a leak."""
    settings = _at_mean_prices(settings, evidence)
    counts, trained, estimates = evidence.counts, evidence.trained, Estimates(evidence, settings)
    check_reweighted(counts)
    check_method(settings, evidence)
    task, train = estimates.task, pool(trained, len(trained)) if trained else None
    baselines = baselines_of(evidence, settings.costs)
    verdict, invalid = judge(estimates, baselines), task.invalid(evidence)
    found = [*findings.of_invalid(invalid, counts), *task.label_findings(evidence)]
    found += () if is_segment else task.sample_findings(evidence, settings)
    if evidence.has_predictions:
        found += task.findings(evidence, baselines, verdict)
        found += findings.of_training(train, estimates, verdict) if train else ()
        found += settings.goal.findings(counts) if settings.goal else ()
        found += () if is_segment or evidence.prices_reveal_class else of_costly_answers(estimates)
        found += task.undefined_findings(counts)
    found += [*noted, *findings.of_scores(estimates)]
    found += [*task.class_shift(evidence, settings.level), *findings.of_groups(estimates)]
    found += () if is_segment else findings.of_few_groups(estimates)
    if any(finding.code == "scores-disagree" for finding in found):  # negating would not mend them
        found = [finding for finding in found if finding.code != "reversed-scores"]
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
        findings=tuple(sorted(found, key=lambda finding: finding.severity != "warning")),
        estimates=estimates,
        invalid=invalid,
        negative=evidence.parts[0].classes.negative if evidence.parts else None,
    )


def _at_mean_prices(settings: Settings, evidence: Evidence) -> Settings:
    """A segment, or a study's test rows, states the mean of its own prices."""
    costs, parts = settings.costs, evidence.parts
    if not (isinstance(costs, Costs) and costs.is_by_row and parts):
        return settings
    columns = zip(*((part.miss_prices, part.alarm_prices) for part in parts))
    means = [fsum(map(total, folds)) / sum(map(len, parts)) for folds in columns]
    stated = without_rows(costs, means)
    return settings._replace(
        costs=stated, goal=settings.goal and settings.goal.restated(costs, stated)
    )
