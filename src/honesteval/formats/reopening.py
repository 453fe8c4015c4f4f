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

from .._assessment.assess import Assessment
from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings
from .._assessment.metric import CountMetric
from .._assessment.task import MoreRules, rules_on
from .._folders import needs
from .._inputs.arguments import MAX_COUNT, quote, read_level
from .._storage import FORMAT, with_shares
from ..costs import Costs, Pricing
from ..counts import of_groups
from ..errors import InputError, MissingFolder
from ..findings import Finding, Verdict
from ..intervals import Estimate
from ..metrics import POSITIVE_SHARE, SPECIFICITY
from ..report import CLASS_METRICS, Report
from ..result import blocks_of, lead_of
from .stored_counts import load_counts

if TYPE_CHECKING:
    from ..scores.goals import Objective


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
    costs = None if data["costs"] is None else _load_costs(data["costs"])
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
    goal = _load_goal(data["goal"])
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


_DEEPEST = 8


def _is_text(value: object) -> bool:
    return isinstance(value, str)


def _is_flag(value: object) -> bool:
    return isinstance(value, bool)


def _is_label(value: object) -> bool:
    return isinstance(value, str | int | float | None)


def _is_figure(value: object) -> bool:
    return type(value) in (int, float) or value in (None, "inf", "-inf")


def _is_total(value: Any) -> bool:
    return value is None or (type(value) in (int, float) and abs(value) <= MAX_COUNT**3)


def _from(lowest: float, highest: float = MAX_COUNT) -> Callable[[Any], bool]:
    return lambda value: type(value) in (int, float) and lowest <= value <= highest


def _is_tally(value: object) -> bool:
    return value is None or _from(0)(value)


# A shape is a test of one value, a dict of shapes by key, or a list of one shape for every item.
_ESTIMATE = {
    **dict.fromkeys(("value", "low", "high"), _is_figure),
    **dict.fromkeys(("numerator", "denominator"), _is_total),
    "level": _from(0, 1),
    "method": _is_text,
}
_FINDING = {"code": _is_text, "severity": ("warning", "note").__contains__, "message": _is_text}
_REPORT = {
    **dict.fromkeys(("name", "ranked_by", "decided_by"), _is_text),
    **dict.fromkeys(("positive", "negative", "short_threshold"), _is_label),
    **dict.fromkeys(("looks", "tried"), _is_tally),
    "threshold": _is_figure,
    "invalid": _from(0),
    "metrics": lambda metrics: metrics and all(_fits(m, _ESTIMATE) for m in metrics.values()),
    "saving": _ESTIMATE,
    "biases": lambda biases: all(_fits(pair, [_from(0)]) for pair in biases.values()),
    "per_class": [dict.fromkeys(("precision", "recall", "f1"), _ESTIMATE)],
    "grouped": {"groups": _from(1), "shares": [_ESTIMATE], "specificities": [_ESTIMATE]},
    "verdict": {
        **dict.fromkeys(("has_skill", "beats_baselines"), _is_flag),
        **dict.fromkeys(("skill_p", "baseline_p"), lambda p: p is None or _from(0, 1 + 1e-9)(p)),
        **dict.fromkeys(("criterion", "sentence"), _is_text),
        "break_even": lambda ends: ends is None or (len(ends) == 2 and _fits(ends, [_is_figure])),
    },
    "findings": [_FINDING],
    "methods": [_is_text],
    "models": lambda models: all(map(_is_text, models.values())),
    "comparison": {
        **dict.fromkeys(("sentence", "reference", "metric", "title"), _is_text),
        "findings": [_FINDING],
        "finding_models": [_is_label],
    },
}


def _fits(value: Any, shape: Any) -> bool:
    if isinstance(shape, list):
        return isinstance(value, list) and all(_fits(item, shape[0]) for item in value)
    if isinstance(shape, dict):
        return isinstance(value, Mapping) and all(
            _fits(item, shape[key]) for key, item in value.items() if key in shape
        )
    return bool(shape(value))


def check_depth(value: object, room: int = _DEEPEST) -> None:
    if isinstance(value, dict | list):
        if not room:
            raise ValueError("it is nested deeper than any report")
        for item in value.values() if isinstance(value, dict) else value:
            check_depth(item, room - 1)


def check_shape(data: Mapping[str, Any]) -> None:
    for key, shape in _REPORT.items():
        if key in data and not _fits(data[key], shape):
            raise ValueError(f"its {key!r} holds what no report does")


def check_priced(costs: Pricing | None, tables: Iterable[object]) -> None:
    is_by_row = isinstance(costs, Costs) and costs.is_by_row
    if is_by_row and not all(getattr(table, "priced", None) for table in tables):
        raise ValueError("its counts lack the totals of its column of prices")


def check_figures(estimates: Estimates, names: Iterable[str]) -> None:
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


_EXTRAS = ("ranked_by", "comparison", "short_threshold", "decided_by")


def read_json(path: str | os.PathLike[str]) -> Any:
    with open(os.path.expanduser(path), "rb") as file:
        try:
            data = json.load(file)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"path is {os.fspath(path)!r}, which holds no JSON or is damaged ({error}). "
                'Give a file that was saved as report.save("name.json").'
            ) from error
    return data


def reopened(data: Mapping[str, Any]) -> Report:
    try:
        check_depth(data)
        if _is_report(data):
            return _opened(brought_up_to_date(data))
    except MissingFolder:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        raise InputError(
            f"data is a damaged report ({error!r:.200}). Restore the file, or evaluate again."
        ) from error
    found = [data.get(key) for key in ("format", "kind")] if isinstance(data, Mapping) else data
    raise InputError(
        f"data is no report of format 1 to {FORMAT} (found {quote(found)}). Pass "
        "what json.load reads from a saved report; for a newer format, upgrade honesteval."
    )


def _opened(data: Mapping[str, Any]) -> Report:
    check_shape(data)
    report = Report(
        **vars(load(data)),
        threshold=None if data["threshold"] is None else float(data["threshold"]),
        looks=data["looks"],
        tried=data["tried"],
        stored_methods=tuple(data["methods"]),
        models=tuple(data["models"].items()),
        stored={key: deepcopy(data[key]) for key in _EXTRAS if key in data},
    )
    # Parts that do not fit together fail here, and not when the report is first used.
    blocks_of(report), lead_of(report), report.to_flat(), report.to_dict()
    return report


def _is_report(data: object) -> bool:
    formats = range(1, FORMAT + 1)
    return (
        isinstance(data, Mapping) and data.get("kind") == "report" and data.get("format") in formats
    )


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
