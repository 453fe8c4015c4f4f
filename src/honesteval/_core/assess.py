"""From evidence to estimates, a verdict and findings. Every entry point comes this way."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from .._inputs.labels import Label
from ..counts import Outcome, pool
from ..findings import Finding, of_model, of_rows
from ..verdict import Verdict, judge
from .costs import Costs
from .estimates import Estimates
from .evidence import Evidence, Settings, check_method
from .intake import check_reweighted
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
    invalid: int = 0


def assess(
    evidence: Evidence, settings: Settings, name: str, noted: Iterable[Finding] = ()
) -> Assessment:
    """`noted` are the findings that only the caller could make, such as of a leak."""
    outcome, trained = evidence.outcome, evidence.trained
    check_reweighted(outcome)
    check_method(settings, evidence)
    train = pool(trained, len(trained)) if trained else None
    baselines = Baselines([(train or outcome, outcome)])
    # A prevalence holds over all the folds together, of which one may lack a class.
    if trained and evidence.prevalence is None:
        baselines = Baselines(zip(trained, evidence.outcomes), evidence.repeats)
    estimates = Estimates(evidence, settings)
    verdict = judge(estimates, baselines)
    found = [*of_rows.of_labels(evidence)]
    if evidence.has_answers:
        found += of_model.of_counts(outcome, baselines, verdict)
        found += of_rows.of_sizes(outcome)
        found += of_model.of_training(train, estimates, verdict) if train else ()
        found += of_model.of_goal(settings.goal, outcome)
        found += of_model.of_undefined(outcome)
    found += [*noted, *of_model.of_scores(estimates)]
    found += [*of_rows.of_shift(evidence, settings.level), *of_rows.of_groups(estimates)]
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
        invalid=evidence.invalid,
    )
