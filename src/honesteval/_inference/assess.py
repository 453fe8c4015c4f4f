"""From evidence to estimates, a verdict and findings. Every entry point comes this way."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from .._inputs.labels import Label
from .._sampling.evidence import Evidence, Settings, check_method
from .._sampling.reader import check_reweighted
from .._tasks.trivial_rules import Baselines
from ..costs import Costs
from ..counts.confusion import ConfusionCounts, pool
from ..findings import Finding
from ..verdict import Verdict
from . import model_findings, row_findings
from .estimates import Estimates
from .judge import judge


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assessment:
    name: str
    counts: ConfusionCounts
    positive: Label
    costs: Costs | None
    level: float
    train: ConfusionCounts | None
    baselines: Baselines
    verdict: Verdict
    findings: tuple[Finding, ...]
    estimates: Estimates
    invalid: int = 0


def assess(
    evidence: Evidence, settings: Settings, name: str, noted: Iterable[Finding] = ()
) -> Assessment:
    """`noted` are the findings that only the caller could make, such as of a leak."""
    confusion, trained = evidence.counts, evidence.trained
    check_reweighted(confusion)
    check_method(settings, evidence)
    train = pool(trained, len(trained)) if trained else None
    baselines = Baselines([(train or confusion, confusion)])
    # A prevalence holds over all the folds together, of which one may lack a class.
    if trained and evidence.prevalence is None:
        baselines = Baselines(zip(trained, evidence.fold_counts), evidence.repeats)
    estimates = Estimates(evidence, settings)
    verdict = judge(estimates, baselines)
    found = [*row_findings.of_labels(evidence)]
    if evidence.has_predictions:
        found += model_findings.of_counts(confusion, baselines, verdict)
        found += row_findings.of_sizes(confusion)
        found += model_findings.of_training(train, estimates, verdict) if train else ()
        found += model_findings.of_goal(settings.goal, confusion)
        found += model_findings.of_undefined(confusion)
    found += [*noted, *model_findings.of_scores(estimates)]
    found += [*row_findings.of_shift(evidence, settings.level), *row_findings.of_groups(estimates)]
    return Assessment(
        name=str(name),
        counts=confusion,
        positive=evidence.positive,
        costs=settings.costs,
        level=settings.level,
        train=train,
        baselines=baselines,
        verdict=verdict,
        findings=tuple(sorted(found, key=lambda finding: finding.severity != "warning")),
        estimates=estimates,
        invalid=evidence.invalid,
    )
