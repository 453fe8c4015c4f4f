"""A result as strict JSON, and back. Every later release must read each format."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, fields
from math import inf, nan
from typing import Any, get_args

from .._inference.assess import Assessment
from .._inference.estimates import Estimates
from .._inputs.classes import read_declared
from .._inputs.weights import read_prevalence
from .._render.shown import jsonable
from .._sampling.evidence import Evidence, Settings
from .._tasks.goals import read_goal
from .._tasks.records import flat_counts
from .._tasks.trivial_rules import Baselines
from ..costs import Costs
from ..counts import ConfusionMatrix, Counts
from ..counts.confusion import ConfusionCounts, per_class
from ..counts.matrix import Cells, make_matrix
from ..counts.two_classes import CELL_NAMES, at_prevalence, make_counts
from ..findings import Finding
from ..goals import Constraint, Goal
from ..intervals import Estimate
from ..verdict import Verdict
from .result import Result

FORMATS = (1, 2)
CLASS_METRICS = ("precision", "recall", "f1")
_GOALS = {kind.__name__: kind for kind in (Costs, *get_args(Constraint))}


def dump(result: Result, kind: str, **extras: object) -> dict[str, Any]:
    verdict = result.verdict
    data: dict[str, Any] = jsonable(
        {
            "format": result.stored_format or _format_of(result),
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
            **({"invalid": result.invalid} if result.invalid else {}),
            **({"goal": _dump_goal(goal)} if (goal := result.estimates.settings.goal) else {}),
            **extras,
        }
    )
    return data


def _dump_goal(goal: Goal) -> object:
    return goal if isinstance(goal, str) else {"kind": type(goal).__name__, **asdict(goal)}


def _load_goal(data: Any) -> Goal | None:
    if data is None or isinstance(data, str):
        return data
    kind = _GOALS[data["kind"]]
    return read_goal(kind(**_fields_of(kind, data)))


def _format_of(result: Result) -> int:
    """Format 1, unless its readers would take weights for rows, or narrow a class's interval."""
    is_weighted = result.counts.is_weighted or bool(result.train and result.train.is_weighted)
    is_grouped = result.estimates.evidence.is_grouped
    return 2 if is_weighted or (result.per_class and (result.invalid or is_grouped)) else 1


def dump_counts(confusion: ConfusionCounts) -> dict[str, Any]:
    if isinstance(confusion, ConfusionMatrix):
        cells = confusion.to_records()
        if confusion.is_weighted:  # in the order of summing, so that a copy rounds the same
            by_pair = {(c["true"], c["predicted"]): c for c in cells}
            squares = confusion.squares.cells
            cells = [by_pair[pair] | {"squares": squares[pair]} for pair in confusion.cells]
        return {"labels": list(confusion.labels), "cells": cells}
    stored: dict[str, Any] = confusion.to_dict()
    if confusion.is_weighted:
        stored |= {"rows": confusion.rows.to_dict(), "squares": confusion.squares.to_dict()}
    if confusion.prevalence:
        stored |= {"prevalence": confusion.prevalence, "sample": dump_counts(confusion.sample)}
    return stored


def load(data: Mapping[str, Any]) -> Assessment:
    """What was stored is kept, and not computed again."""
    if not isinstance(data["name"], str):
        raise TypeError("its name is no text")
    counts = _load_counts(data["counts"])
    train = data["train"] and _load_counts(data["train"])
    costs = data["costs"] and Costs(**data["costs"])
    stored = {name: _load_estimate(item) for name, item in data["metrics"].items()}
    verdict = _fields_of(Verdict, data["verdict"])
    verdict["break_even"] = verdict["break_even"] and tuple(map(float, verdict["break_even"]))
    found = tuple(Finding(**_fields_of(Finding, finding)) for finding in data["findings"])
    settings = Settings(level=data["level"], costs=costs, goal=_load_goal(data.get("goal")))
    estimates = Estimates(Evidence(counts=counts), settings, stored)
    classes = [] if isinstance(counts, Counts) else per_class(counts)
    for table, item in zip(classes, data["per_class"], strict=True):
        kept = {name: _load_estimate(item[name]) for name in CLASS_METRICS}
        estimates.stored_classes.append(estimates.of(table).knowing(kept))
    for own in (estimates, *estimates.stored_classes):
        own.lacks_groups = any(finding.code == "grouped-rows" for finding in found)
    return Assessment(
        name=data["name"],
        counts=counts,
        positive=data["positive"],
        costs=costs,
        level=data["level"],
        train=train,
        baselines=Baselines([(train or counts, counts)]),
        verdict=Verdict(**verdict),
        findings=found,
        estimates=estimates,
        invalid=data.get("invalid", 0),
    )


def _load_counts(data: Mapping[str, Any]) -> ConfusionCounts:
    if "sample" in data:
        sample = _load_counts(data["sample"])
        assert isinstance(sample, Counts)
        return at_prevalence(sample, read_prevalence(data["prevalence"]))
    if "labels" not in data:
        layers = [data, data["rows"], data["squares"]] if "rows" in data else [data]
        return make_counts(*([_load_total(own[name]) for name in CELL_NAMES] for own in layers))
    keys = ["weight", "rows", "squares"] if any("weight" in c for c in data["cells"]) else ["rows"]
    cells: list[Cells] = [
        {(cell["true"], cell["predicted"]): _load_total(cell[key]) for cell in data["cells"]}
        for key in keys
    ]
    return make_matrix(cells, read_declared(data["labels"]))


def _load_total(value: float) -> float:
    if not 0 <= value < inf:
        raise ValueError(f"{value} is no count")
    return value


def _load_estimate(data: Mapping[str, Any]) -> Estimate:
    values = _fields_of(Estimate, data)
    for name in ("value", "low", "high"):
        values[name] = nan if values[name] is None else float(values[name])
    return Estimate(**values)


def _fields_of(kind: Any, data: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: data[field.name] for field in fields(kind)}
