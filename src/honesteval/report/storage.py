"""A result as strict JSON, and back. Every later release must read each format."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import asdict, fields
from math import nan
from typing import Any

from .._inference.assess import Assessment
from .._inference.changes import (
    POSITIVE_SHARE,
    class_shares,
    groups_of,
    needs_test_of_false_alarms,
    with_shares,
)
from .._inference.estimates import Estimates
from .._inputs.arguments import read_level
from .._metrics.count_ratios import SPECIFICITY
from .._render.shown import jsonable
from .._sampling.evidence import Evidence, Settings
from .._tasks.registry import load_counts, rules_on
from .._tasks.tables import flat_counts
from .._tasks.trivial_rules import MoreRules
from ..costs import dump_costs, load_costs
from ..counts.two_classes import of_groups
from ..findings import Finding
from ..goals import load_goal
from ..intervals import Estimate
from ..verdict import Verdict
from .damage import check_figures, check_priced
from .result import Result

FORMAT = 3
CLASS_METRICS = ("precision", "recall", "f1")


def dump(result: Result, kind: str, **extras: object) -> dict[str, Any]:
    verdict, task = result.verdict, result.estimates.task
    priced = result.baselines.priced if isinstance(result.baselines, MoreRules) else {}
    data: dict[str, Any] = jsonable(
        {
            "format": FORMAT,
            "kind": kind,
            "name": result.name,
            "positive": result.positive,
            "level": result.level,
            "costs": result.costs and dump_costs(result.costs),
            "counts": task.dump_counts(result.counts),
            "train": result.train and task.dump_counts(result.train),
            "baselines": {name: flat_counts(rule) for name, rule in result.baselines.standings()},
            "metrics": {name: asdict(own) for name, own in result.items() if name != "saving"},
            **({"saving": asdict(result["saving"])} if "saving" in list(result) else {}),
            **(
                {"priced_rules": {n: task.dump_counts(own) for n, own in priced.items()}}
                if priced
                else {}
            ),
            "per_class": [
                {"label": label, **{name: asdict(own[name]) for name in CLASS_METRICS}}
                for label, own in result.per_class.items()
            ],
            **_dump_groups(result.estimates),
            "biases": _dump_biases(result.estimates),
            "verdict": {
                **asdict(verdict),
                "break_even": verdict.break_even and list(verdict.break_even),
            },
            "findings": list(map(asdict, result.findings)),
            **({"invalid": result.invalid} if result.invalid else {}),
            **({} if result.negative is None else {"negative": result.negative}),
            **({"goal": goal.to_json()} if (goal := result.estimates.settings.goal) else {}),
            "methods": result.method_sentences(),
            **({"models": result.model_settings()} if result.models else {}),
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
        kept["specificities"] = [asdict(own.measure(SPECIFICITY)) for own in classes]
    return {"grouped": kept}


def _dump_biases(estimates: Estimates) -> dict[str, list[float]]:
    """What a mean over data sets needs, as bias does not average out."""
    biases = {name: estimates.bias(estimates.metric(name)) for name in estimates}
    return {name: list(bias) for name, bias in biases.items() if any(bias)}


def _load_groups(estimates: Estimates, data: Mapping[str, Any]) -> None:
    estimates.stored_groups = data["groups"]
    if "shares" in data:
        for estimated, share in zip(with_shares(estimates), data["shares"], strict=True):
            estimated.knowing({POSITIVE_SHARE.name: _load_estimate(share)})
    if "specificities" in data:
        for own, found in zip(estimates.stored_classes, data["specificities"], strict=True):
            own.knowing({SPECIFICITY.name: _load_estimate(found)})


def brought_up_to_date(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A report of any release, in the current format. No other code knows of the older ones."""
    data = {
        "invalid": 0,
        "negative": None,
        "goal": None,
        "methods": [],
        "models": {},
        "biases": {},
        **stored,
    }
    if isinstance(data["goal"], Mapping):
        data["goal"] = {"confidence": None, **data["goal"]}
    for finding in data["findings"]:
        # Before 0.3.0, only this message held the number of groups.
        if finding["code"] == "grouped-rows" and "grouped" not in data:
            groups = re.findall(r"([\d,]+) groups?\b", finding["message"])[0]
            data["grouped"] = {"groups": int(groups.replace(",", ""))}
    if "comparison" in data and "finding_models" not in (compared := data["comparison"]):
        champion = compared["reference"]
        owners = [
            champion if finding["message"].startswith(f"For {champion}: ") else None
            for finding in compared["findings"]
        ]
        data["comparison"] = {**compared, "finding_models": owners}
    return data | {"format": FORMAT}


def load(data: Mapping[str, Any]) -> Assessment:
    """What was stored is kept, and not computed again."""
    counts = load_counts(data["counts"])
    train = None if data["train"] is None else load_counts(data["train"])
    costs = None if data["costs"] is None else load_costs(data["costs"])
    stored = {}
    for name, item in data["metrics"].items():
        stored[name] = _load_estimate(item)
        if name == "cost" and "saving" in data:
            stored["saving"] = _load_estimate(data["saving"])
    priced = {name: load_counts(own) for name, own in data.get("priced_rules", {}).items()}
    check_priced(costs, [counts, *priced.values()])
    verdict = _fields_of(Verdict, data["verdict"])
    verdict["break_even"] = verdict["break_even"] and tuple(map(float, verdict["break_even"]))
    verdict |= {name: nan for name in ("skill_p", "baseline_p") if verdict[name] is None}
    found = tuple(Finding(**_fields_of(Finding, finding)) for finding in data["findings"])
    goal = None if data["goal"] is None else load_goal(data["goal"])
    settings = Settings(level=read_level(data["level"]), costs=costs, goal=goal)
    estimates = Estimates(Evidence(counts=counts), settings, stored)
    estimates.stored_biases = {name: (high, low) for name, (high, low) in data["biases"].items()}
    classes = estimates.task.classes(counts).values()
    for table, item in zip(classes, data["per_class"], strict=True):
        kept = {name: _load_estimate(item[name]) for name in CLASS_METRICS}
        estimates.stored_classes.append(estimates.of(table).knowing(kept))
    for own in (estimates, *estimates.stored_classes):
        own.lacks_groups = "grouped" in data
    if "grouped" in data:
        of_groups(counts, max(counts.rows.total / data["grouped"]["groups"], 1 + 1e-9))
    if "grouped" in data:
        _load_groups(estimates, data["grouped"])
    check_figures(estimates, stored)
    for of_class in estimates.stored_classes:
        check_figures(of_class, CLASS_METRICS)
    return Assessment(
        name=data["name"],
        counts=counts,
        positive=data["positive"],
        costs=costs,
        level=data["level"],
        train=train,
        baselines=MoreRules(rules_on(counts, train), priced),
        verdict=Verdict(**verdict),
        findings=found,
        estimates=estimates,
        invalid=data["invalid"],
        negative=data["negative"],
    )


def _load_estimate(data: Mapping[str, Any]) -> Estimate:
    values = _fields_of(Estimate, data)
    for name in ("value", "low", "high"):
        values[name] = nan if values[name] is None else float(values[name])
    return Estimate(**values)


def _fields_of(kind: Any, data: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: data[field.name] for field in fields(kind)}
