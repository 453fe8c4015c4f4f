"""From evidence to estimates, a verdict and findings. Every entry point comes this way."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from .. import findings
from .._inputs.labels import Label
from ..counts import Outcome, pool
from ..findings import Finding
from ..verdict import Verdict, judge
from .costs import Costs
from .estimates import Estimates
from .evidence import Evidence, Settings
from .trivial import Baselines


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Assessment:
    name: str
    counts: Outcome
    positive: Label
    costs: Costs | None
    level: float
    train: Outcome | None
    baselines: Baselines
    verdict: Verdict
    findings: tuple[Finding, ...]
    estimates: Estimates


def assess(
    evidence: Evidence, settings: Settings, name: str, noted: Iterable[Finding] = ()
) -> Assessment:
    """`noted` are the findings that only the caller could make, such as of a leak."""
    outcome, trained, tested = evidence.outcome, evidence.trained, evidence.outcomes
    train = pool(trained, len(trained)) if trained else None
    baselines = Baselines(zip(trained or tested, tested), evidence.repeats)
    estimates = Estimates(evidence, settings)
    verdict = judge(evidence, settings, baselines)
    found = [*noted, *findings.of_rows(evidence), *findings.of_scores(estimates)]
    if evidence.has_answers:
        found = [
            *findings.of_counts(outcome, baselines, verdict),
            *(findings.of_training(train, estimates, verdict) if train else ()),
            *found,
            *findings.of_goal(settings.goal, outcome),
            *findings.of_undefined(outcome),
        ]
    return Assessment(
        name=str(name),
        counts=outcome,
        positive=evidence.positive,
        costs=settings.costs,
        level=settings.level,
        train=train,
        baselines=baselines,
        verdict=verdict,
        findings=tuple(sorted(found, key=lambda finding: finding.severity != "warning")),
        estimates=estimates,
    )
