"""A report as JSON, in the current format. `formats` reads it back."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from ._assessment.estimates import Estimates
from ._assessment.groups import groups_of
from ._assessment.tables import flat_counts
from ._assessment.task import MoreRules
from .intervals import Estimate, estimate
from .metrics import POSITIVE_SHARE, SPECIFICITY
from .report import CLASS_METRICS, Evaluation
from .result import jsonable, methods_of

FORMAT = 3


def dump(result: Evaluation, kind: str, **extras: object) -> dict[str, Any]:
    verdict, task = result.verdict, result.estimates.task
    priced = result.baselines.priced if isinstance(result.baselines, MoreRules) else {}
    data: dict[str, Any] = jsonable(
        {
            "format": FORMAT,
            "kind": kind,
            "name": result.name,
            "positive": result.positive,
            "level": result.level,
            "costs": result.costs and result.costs.stored(),
            "counts": task.dump_counts(result.counts),
            "train": result.train and task.dump_counts(result.train),
            "baselines": {name: flat_counts(rule) for name, rule in result.baselines.standings()},
            "metrics": {
                name: asdict(estimate) for name, estimate in result.items() if name != "saving"
            },
            **({"saving": asdict(result["saving"])} if "saving" in list(result) else {}),
            **(
                {"priced_rules": {n: task.dump_counts(rule) for n, rule in priced.items()}}
                if priced
                else {}
            ),
            "per_class": [
                {"label": label, **{name: asdict(estimates[name]) for name in CLASS_METRICS}}
                for label, estimates in result.per_class.items()
            ],
            **_dump_groups(result.estimates),
            "biases": _dump_biases(result.estimates),
            "verdict": {
                **asdict(verdict),
                "break_even": verdict.break_even and list(verdict.break_even),
            },
            "findings": list(map(asdict, result.findings)),
            **({"is_estimated": True} if result.counts.is_estimated else {}),
            **({"invalid": result.invalid} if result.invalid else {}),
            **({} if result.negative is None else {"negative": result.negative}),
            **({"goal": goal.to_json()} if (goal := result.estimates.settings.goal) else {}),
            "methods": methods_of(result),
            **({"models": dict(result.models)} if result.models else {}),
            **extras,
        }
    )
    return data


def _dump_groups(estimates: Estimates) -> dict[str, Any]:
    """What `since` needs of grouped rows, and cannot work out from the counts."""
    if (groups := groups_of(estimates)) is None:
        return {}
    kept = {"groups": groups, "shares": list(map(asdict, class_shares(estimates)))}
    if needs_test_of_false_alarms(estimates) and (classes := estimates.of_classes().values()):
        kept["specificities"] = [asdict(of_class.measure(SPECIFICITY)) for of_class in classes]
    return {"grouped": kept}


def _dump_biases(estimates: Estimates) -> dict[str, list[float]]:
    """What a mean over data sets needs, as bias does not average out."""
    biases = {name: estimates.bias(estimates.metric(name)) for name in estimates}
    return {name: list(bias) for name, bias in biases.items() if any(bias)}


def positive_share(estimates: Estimates) -> Estimate:
    """A prevalence that was given is taken as known."""
    if share := estimates.evidence.prevalence:
        return estimate(share, (share, share), estimates.settings.level, "given")
    return estimates.measure(POSITIVE_SHARE)


def class_shares(estimates: Estimates) -> list[Estimate]:
    """Of each of many classes, or of the positive one of two."""
    return list(map(positive_share, with_shares(estimates)))


def with_shares(estimates: Estimates) -> list[Estimates]:
    has_positives = "positives" in estimates.task.sizes(estimates.evidence.counts)
    return list(estimates.of_classes().values()) or [estimates] * has_positives


def needs_test_of_false_alarms(estimates: Estimates) -> bool:
    """With one label a row, a false alarm is also a miss, which balanced accuracy sees."""
    return "balanced_accuracy" not in estimates
