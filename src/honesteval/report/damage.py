"""Checks that a stored report is whole. Each raises ValueError with what it found."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from math import isclose, isnan
from typing import Any

from .._inference.estimates import Estimates
from .._inputs.arguments import MAX_COUNT
from .._metrics.metric import CountMetric
from ..costs import Costs, Pricing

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
