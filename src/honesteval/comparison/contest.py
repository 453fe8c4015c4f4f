"""Who wins, who is ruled out, and how far each model is from the reference."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cache
from math import comb, inf, isnan

from .._inference.assess import Assessment
from .._inference.paired import Paired, Rival
from .._inputs.arguments import read_choice
from .._metrics.metric import Metric
from ..findings import Finding
from .comparison import Comparison
from .standings import Entry

MAX_MODELS = 50


def contest(models: Mapping[str, Assessment], metric: Metric, against: str | None) -> Comparison:
    """The models must have been judged on the same rows, with the same settings."""
    rivals = {name: Rival(own.estimates, metric) for name, own in models.items()}
    (first, *others), count = rivals, len(rivals)
    level, evidence = models[first].level, rivals[first].evidence
    error = 1 - level

    @cache
    def paired(one: str, other: str) -> Paired:
        return Paired(rivals[one], rivals[other], may_draw=count == 2)

    def merit(name: str) -> float:
        value = rivals[name].value
        return -inf if isnan(value) else -value if metric.lower_is_better else value

    ranked = sorted(rivals, key=merit, reverse=True)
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
        reference = read_choice(str(against), "against", rivals)
    # Where the rows chose the reference, any pair could have come up.
    together = (
        level if count == 2 else 1 - error / (comb(count, 2) if against is None else count - 1)
    )
    entries = [
        Entry(
            name=name,
            estimate=own.estimates.measure(metric),
            counts=own.counts if evidence.has_predictions else None,
            difference=None
            if name == reference
            else replace(paired(name, reference).estimate(together), level=level),
        )
        for name, own in models.items()
    ]
    pair = paired(first, others[0]) if count == 2 else None
    return Comparison(
        metric=metric.name,
        entries=tuple(entries),
        ranked=tuple(ranked),
        winner=ranked[0] if has_won else None,
        contenders=tuple(contenders),
        reference=reference,
        is_planned=count == 2 or against is not None,
        difference=pair.estimate(level) if pair else None,
        p_value=pair.p_value(level) if pair else None,
        disputed=pair.disputed()
        if pair and evidence.has_predictions and not evidence.is_folds
        else None,
        findings=_findings(models),
        costs=models[first].costs,
        sizes=evidence.counts,
        is_folds=len(evidence.parts) > 1,
    )


def _findings(models: Mapping[str, Assessment]) -> tuple[Finding, ...]:
    """Each is named for its model, unless all the models share it."""
    shared = Counter(finding for own in models.values() for finding in own.findings)
    first = next(iter(models))
    found = dict.fromkeys(
        f if shared[f] == len(models) else replace(f, message=f"For {name}: {f.message}")
        for name, own in models.items()
        for f in own.findings
        if name == first or f.code != "grouped-rows"  # the groups are the same for all
    )
    return tuple(sorted(found, key=lambda finding: finding.severity != "warning"))
