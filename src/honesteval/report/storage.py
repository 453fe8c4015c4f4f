"""A result as strict JSON, and back. Every later release must read format 1."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, fields
from math import nan
from typing import Any

from .._core.assess import Assessment
from .._core.costs import Costs
from .._core.estimates import Estimates
from .._core.evidence import Evidence, Settings
from .._core.records import flat_counts
from .._core.trivial import Baselines
from .._render import jsonable
from ..counts import ConfusionMatrix, Counts, Outcome
from ..findings import Finding
from ..intervals import Estimate
from ..verdict import Verdict
from .result import Result

FORMAT = 1
CLASS_METRICS = ("precision", "recall", "f1")


def dump(result: Result, kind: str, **extras: object) -> dict[str, Any]:
    verdict = result.verdict
    data: dict[str, Any] = jsonable(
        {
            "format": FORMAT,
            "kind": kind,
            "name": result.name,
            "positive": result.positive,
            "level": result.level,
            "costs": result.costs and asdict(result.costs),
            "counts": dump_counts(result.counts),
            "train": result.train and dump_counts(result.train),
            "baselines": {name: flat_counts(rule) for name, rule in result.baselines.standings()},
            "metrics": {name: asdict(result[name]) for name in result},
            "per_class": [
                {"label": label, **{name: asdict(own[name]) for name in CLASS_METRICS}}
                for label, own in result.per_class.items()
            ],
            "verdict": {
                **asdict(verdict),
                "break_even": verdict.break_even and list(verdict.break_even),
            },
            "findings": list(map(asdict, result.findings)),
            **extras,
        }
    )
    return data


def dump_counts(outcome: Outcome) -> dict[str, Any]:
    if isinstance(outcome, Counts):
        return outcome.to_dict()
    return {"labels": list(outcome.labels), "cells": outcome.to_records()}


def load(data: Mapping[str, Any]) -> Assessment:
    """What was stored is kept, and not computed again."""
    counts = _load_counts(data["counts"])
    train = data["train"] and _load_counts(data["train"])
    costs = data["costs"] and Costs(**data["costs"])
    stored = {name: _load_estimate(item) for name, item in data["metrics"].items()}
    verdict = _fields_of(Verdict, data["verdict"])
    verdict["break_even"] = verdict["break_even"] and tuple(map(float, verdict["break_even"]))
    settings = Settings(level=data["level"], costs=costs)
    return Assessment(
        name=data["name"],
        counts=counts,
        positive=data["positive"],
        costs=costs,
        level=data["level"],
        train=train,
        baselines=Baselines([(train or counts, counts)]),
        verdict=Verdict(**verdict),
        findings=tuple(Finding(**_fields_of(Finding, f)) for f in data["findings"]),
        estimates=Estimates(Evidence(outcome=counts), settings, stored),
    )


def _load_counts(data: Mapping[str, Any]) -> Outcome:
    if "labels" not in data:
        return Counts(**data)
    cells = {(cell["true"], cell["predicted"]): cell["rows"] for cell in data["cells"]}
    return ConfusionMatrix(cells, labels=data["labels"])


def _load_estimate(data: Mapping[str, Any]) -> Estimate:
    values = _fields_of(Estimate, data)
    for name in ("value", "low", "high"):
        values[name] = nan if values[name] is None else float(values[name])
    return Estimate(**values)


def _fields_of(kind: Any, data: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: data[field.name] for field in fields(kind)}
