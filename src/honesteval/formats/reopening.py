"""Reports from JSON. Every later release must read each format."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from dataclasses import fields
from math import isclose, isnan, nan
from typing import TYPE_CHECKING, Any

from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings
from .._assessment.metric import CountMetric
from .._assessment.task import MoreRules, rules_on
from .._folders import needs
from .._inputs.arguments import MAX_COUNT, quote, read_level
from .._inputs.classes import read_declared
from .._inputs.columns import read_prevalence
from .._storage import FORMAT, with_shares
from .._values import settle
from ..costs import Costs, Pricing
from ..counts import (
    CELL_NAMES,
    ConfusionCounts,
    Counts,
    MatrixCells,
    at_prevalence,
    make_counts,
    make_matrix,
    of_groups,
    with_prices,
)
from ..errors import InputError, MissingFolder
from ..findings import Finding, Verdict
from ..intervals import Estimate
from ..metrics import POSITIVE_SHARE, SPECIFICITY
from ..report import CLASS_METRICS, Report
from ..result import blocks_of, lead_of

if TYPE_CHECKING:
    from ..scores.goals import Objective


_DEEPEST = 8
# What a report keeps just as its JSON has it.
_EXTRAS = ("ranked_by", "comparison", "short_threshold", "decided_by")


def read_json(path: str | os.PathLike[str]) -> Any:
    with open(os.path.expanduser(path), "rb") as file:
        try:
            return json.load(file)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"path is {os.fspath(path)!r}, which holds no JSON or is damaged ({error}). "
                'Give a file that was saved as report.save("name.json").'
            ) from error


def reopened(data: Mapping[str, Any]) -> Report:
    is_mapping = isinstance(data, Mapping)
    try:
        _check_depth(data)
        if (
            is_mapping
            and data.get("kind") == "report"
            and data.get("format") in range(1, FORMAT + 1)
        ):
            return _load_report(brought_up_to_date(data))
    except MissingFolder:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        raise InputError(
            f"data is a damaged report ({error!r:.200}). Restore the file, or evaluate again."
        ) from error
    given = [data.get("format"), data.get("kind")] if is_mapping else data
    raise InputError(
        f"data is no report of format 1 to {FORMAT} (found {quote(given)}). Pass "
        "what json.load reads from a saved report; for a newer format, upgrade honesteval."
    )


def brought_up_to_date(stored: Mapping[str, Any]) -> dict[str, Any]:
    """A report of any release, in the current format. No other code knows of the older ones."""
    data = {"methods": [], "biases": {}, **stored}
    if isinstance(data.get("goal"), Mapping):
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


def _load_report(data: Mapping[str, Any]) -> Report:
    """What was stored is kept, and not computed again. A key that does not apply may be absent."""
    for key, shape in _REPORT.items():
        if key in data and not _fits(data[key], shape):
            raise ValueError(f"its {key!r} holds what no report does")
    counts = _load_counts(data["counts"])
    settle(counts, is_estimated=data.get("is_estimated") is True)
    train = None if data["train"] is None else _load_counts(data["train"])
    costs = None if data["costs"] is None else _load_costs(data["costs"])
    priced = {name: _load_counts(rule) for name, rule in data.get("priced_rules", {}).items()}
    is_by_row = isinstance(costs, Costs) and costs.is_by_row
    if is_by_row and not all(
        getattr(table, "priced", None) for table in (counts, *priced.values())
    ):
        raise ValueError("its counts lack the totals of its column of prices")
    goal = _load_goal(data.get("goal"))
    settings = Settings(level=read_level(data["level"]), costs=costs, goal=goal)
    report = Report(
        name=data["name"],
        counts=counts,
        positive=data["positive"],
        negative=data.get("negative"),
        invalid=data.get("invalid", 0),
        costs=costs,
        level=data["level"],
        train=train,
        estimates=_load_estimates(data, counts, settings),
        baselines=MoreRules(rules_on(counts, train), priced),
        verdict=_load_verdict(data["verdict"]),
        findings=tuple(Finding(**_fields_of(Finding, finding)) for finding in data["findings"]),
        threshold=None if data["threshold"] is None else float(data["threshold"]),
        looks=data["looks"],
        tried=data["tried"],
        stored_methods=tuple(data["methods"]),
        models=tuple(data.get("models", {}).items()),
        stored={key: deepcopy(data[key]) for key in _EXTRAS if key in data},
    )
    # Parts that do not fit together fail here, and not when the report is first used.
    blocks_of(report), lead_of(report), report.to_flat(), report.to_dict()
    return report


def _load_estimates(
    data: Mapping[str, Any], counts: ConfusionCounts, settings: Settings
) -> Estimates:
    stored = {}
    for name, item in data["metrics"].items():
        stored[name] = _load_estimate(item)
        if name == "cost" and "saving" in data:
            stored["saving"] = _load_estimate(data["saving"])
    estimates = Estimates(Evidence(counts=counts), settings, stored)
    estimates.stored_biases = {name: (high, low) for name, (high, low) in data["biases"].items()}
    for table, item in zip(estimates.task.classes(counts).values(), data["per_class"], strict=True):
        kept = {name: _load_estimate(item[name]) for name in CLASS_METRICS}
        estimates.stored_classes.append(estimates.of(table).knowing(kept))
    if "grouped" in data:
        _load_groups(estimates, data["grouped"])
    _check_figures(estimates, stored)
    for of_class in estimates.stored_classes:
        _check_figures(of_class, CLASS_METRICS)
    return estimates


def _load_groups(estimates: Estimates, data: Mapping[str, Any]) -> None:
    for estimated in (estimates, *estimates.stored_classes):
        estimated.lacks_groups = True
    counts = estimates.evidence.counts
    of_groups(counts, max(counts.rows.total / data["groups"], 1 + 1e-9))
    estimates.stored_groups = data["groups"]
    if "shares" in data:
        for estimated, share in zip(with_shares(estimates), data["shares"], strict=True):
            estimated.knowing({POSITIVE_SHARE.name: _load_estimate(share)})
    if "specificities" in data:
        for of_class, item in zip(estimates.stored_classes, data["specificities"], strict=True):
            of_class.knowing({SPECIFICITY.name: _load_estimate(item)})


def _load_verdict(data: Mapping[str, Any]) -> Verdict:
    verdict = _fields_of(Verdict, data)
    verdict["break_even"] = verdict["break_even"] and tuple(map(float, verdict["break_even"]))
    verdict |= {name: nan for name in ("skill_p", "baseline_p") if verdict[name] is None}
    return Verdict(**verdict)


def _load_estimate(data: Mapping[str, Any]) -> Estimate:
    values = _fields_of(Estimate, data)
    for name in ("value", "low", "high"):
        values[name] = nan if values[name] is None else float(values[name])
    return Estimate(**values)


def _fields_of(kind: Any, data: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: data[field.name] for field in fields(kind)}


def _load_costs(data: Mapping[str, Any]) -> Pricing:
    if "prices" not in data and not any(isinstance(price, dict) for price in data.values()):
        return Costs(fn=data["fn"], fp=data["fp"])
    needs("scores")
    from ..scores.prices import load_costs

    return load_costs(data)


def _load_goal(data: Any) -> Objective | None:
    if data is None:
        return None
    needs("scores")
    from ..scores.goals import load_goal

    return load_goal(data)


def _load_counts(data: Mapping[str, Any]) -> ConfusionCounts:
    """Each task's counts are known by a key that no other's have."""
    if "tp" in data:
        return _load_two_classes(data)
    if "cells" in data:
        layers: list[MatrixCells] = [
            {(cell["true"], cell["predicted"]): _total(cell[key]) for cell in data["cells"]}
            for key in _layer_keys(data["cells"])
        ]
        return make_matrix(layers, read_declared(data["labels"]))
    if "by_label" in data:
        return _load_label_counts(data)
    if "chance" in data:
        needs("analyses")
        from ..analyses.right_or_wrong import RightWrong, read_chance

        cells = ([_total(layer["right"]), 0, _total(layer["wrong"]), 0] for layer in _layers(data))
        return RightWrong(make_counts(*cells), read_chance(data["chance"]))
    raise ValueError("its counts are of no known kind")


def _load_two_classes(data: Mapping[str, Any]) -> Counts:
    if "sample" in data:
        return at_prevalence(_load_two_classes(data["sample"]), read_prevalence(data["prevalence"]))
    counts = make_counts(*([_total(layer[name]) for name in CELL_NAMES] for layer in _layers(data)))
    priced = data.get("priced")
    return with_prices(counts, priced and [_total(priced[name]) for name in CELL_NAMES])


def _load_label_counts(data: Mapping[str, Any]) -> ConfusionCounts:
    needs("multilabel")
    from ..multilabel.counts import LabelCounts

    labels, shapes = read_declared(data["labels"]) or (), data["shapes"]
    by_label = tuple(map(_load_two_classes, data["by_label"]))
    if len(by_label) != len(labels) or not shapes:
        raise ValueError("its labels and their counts do not match")
    layers = tuple(
        {(shape["tp"], shape["fp"], shape["fn"]): _total(shape[key]) for shape in shapes}
        for key in _layer_keys(shapes)
    )
    return LabelCounts(labels=labels, by_label=by_label, layers=layers)


def _layers(data: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    """Weighted counts have three layers: weights, rows and squared weights. Others have one."""
    return [data, data["rows"], data["squares"]] if "rows" in data else [data]


def _layer_keys(cells: Iterable[Mapping[str, Any]]) -> list[str]:
    return ["weight", "rows", "squares"] if any("weight" in cell for cell in cells) else ["rows"]


def _total(value: float) -> float:
    if isinstance(value, bool) or not 0 <= value <= MAX_COUNT**3:
        raise ValueError("a count is out of range")
    return value


def _is_figure(value: object) -> bool:
    return type(value) in (int, float) or value in (None, "inf", "-inf")


def _between(lowest: float, highest: float = MAX_COUNT) -> Callable[[Any], bool]:
    return lambda value: type(value) in (int, float) and lowest <= value <= highest


def _optional(shape: Any) -> Callable[[Any], bool]:
    return lambda value: value is None or _fits(value, shape)


# A shape is a type, a test of one value, a dict of shapes by key, or a list of one for every item.
_LABEL = _optional(lambda label: isinstance(label, str | int | float))
_ESTIMATE = {
    **dict.fromkeys(("value", "low", "high"), _is_figure),
    **dict.fromkeys(
        ("numerator", "denominator"), _optional(_between(-(MAX_COUNT**3), MAX_COUNT**3))
    ),
    "level": _between(0, 1),
    "method": str,
}
_FINDING = {"code": str, "severity": ("warning", "note").__contains__, "message": str}
_REPORT = {
    **dict.fromkeys(("name", "ranked_by", "decided_by"), str),
    **dict.fromkeys(("positive", "negative", "short_threshold"), _LABEL),
    **dict.fromkeys(("looks", "tried"), _optional(_between(0))),
    "threshold": _is_figure,
    "invalid": _between(0),
    "metrics": lambda metrics: metrics and _fits(list(metrics.values()), [_ESTIMATE]),
    "saving": _ESTIMATE,
    "biases": lambda biases: _fits(list(biases.values()), [[_between(0)]]),
    "per_class": [dict.fromkeys(("precision", "recall", "f1"), _ESTIMATE)],
    "grouped": {"groups": _between(1), "shares": [_ESTIMATE], "specificities": [_ESTIMATE]},
    "verdict": {
        **dict.fromkeys(("has_skill", "beats_baselines"), bool),
        **dict.fromkeys(("skill_p", "baseline_p"), _optional(_between(0, 1 + 1e-9))),
        **dict.fromkeys(("criterion", "sentence"), str),
        "break_even": _optional(lambda ends: len(ends) == 2 and _fits(ends, [_is_figure])),
    },
    "findings": [_FINDING],
    "methods": [str],
    "models": lambda models: _fits(list(models.values()), [str]),
    "comparison": {
        **dict.fromkeys(("sentence", "reference", "metric", "title"), str),
        "findings": [_FINDING],
        "finding_models": [_LABEL],
    },
}


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        return isinstance(value, Mapping) and all(
            _fits(item, shape[key]) for key, item in value.items() if key in shape
        )
    return isinstance(value, shape) if isinstance(shape, type) else bool(shape(value))


def _check_depth(value: object, room: int = _DEEPEST) -> None:
    if isinstance(value, dict | list):
        if not room:
            raise ValueError("it is nested deeper than any report")
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, room - 1)


def _check_figures(estimates: Estimates, names: Iterable[str]) -> None:
    """Values must follow from the counts. Limits need not: they keep the method of their day."""
    evidence, costs = estimates.evidence, estimates.settings.costs
    for name in names:
        metric = estimates.find(name)
        stored, (lowest, highest) = estimates.measure(metric), metric.bounds
        if stored.level != estimates.settings.level:
            raise ValueError(f"its {name} is at another level than the report")
        needs_rows = name == "saving" and isinstance(costs, Costs) and costs.is_by_row
        if isinstance(metric, CountMetric) and not needs_rows:
            pairs = [(stored.value, metric.value(evidence))]
            fraction = metric.plain_fraction(evidence.counts)
            if fraction and stored.numerator is not None and stored.denominator is not None:
                pairs += zip((stored.numerator, stored.denominator), fraction)
            if not all(_agree(*pair) for pair in pairs):
                raise ValueError(f"its {name} does not follow from its counts")
        elif stored.value < lowest - 1e-9 or stored.value > highest + 1e-9:
            raise ValueError(f"its {name} is {stored.value:g}, which it cannot be")


def _agree(stored: float, worked_out: float) -> bool:
    both_undefined = isnan(stored) and isnan(worked_out)
    return both_undefined or isclose(stored, worked_out, rel_tol=1e-6, abs_tol=1e-9)
