"""Several models on the same rows: which is best, and is the difference more than luck?"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, SupportsFloat

from .._inference.assess import Assessment, assess
from .._inputs.arguments import quote, quote_all, read_choice, read_level
from .._inputs.labels import Label
from .._metrics.metric import Metric
from .._numerics.vectors import Vector, as_list
from .._sampling.evidence import AUC_METHODS, Settings, of_rows
from .._sampling.predictions import Predictions
from .._sampling.reader import read_columns
from ..costs import CostMatrix, Costs
from ..errors import InputError
from ..thresholds import guarded_value, positive_for
from .comparison import Comparison
from .contest import MAX_MODELS, contest


def compare(
    y_true: Any,
    predictions: Mapping[str, Any] | None = None,
    *,
    scores: Mapping[str, Any] | None = None,
    thresholds: Mapping[str, SupportsFloat] | None = None,
    metric: str | Metric | None = None,
    positive: Label = None,
    costs: Costs | CostMatrix | None = None,
    level: float = 0.95,
    method: str = "beta",
    against: str | None = None,
    labels: Iterable[Label] | None = None,
    groups: Any = None,
    weights: Any = None,
    prevalence: float | None = None,
    invalid: str = "refuse",
) -> Comparison:
    """Compare 2 to 50 models' predictions, or scores, row by row.

    Of two classes, `metric` defaults to "roc_auc" for scores without thresholds, else to
    "cost" with costs, else to "f1"; of more, to "accuracy". `against` names the model that
    the others are measured from. `method="delong"` gives the published test for ROC AUC.

    >>> y = [1, 0] * 20
    >>> compare(y, {"sharp": y, "idle": [0] * 40}, metric="accuracy").winner
    'sharp'
    """
    level, method = read_level(level), read_choice(method, "method", AUC_METHODS)
    if (predictions is None) == (scores is None) or (scores is None and thresholds is not None):
        raise InputError("Pass either predictions, or scores= with or without thresholds=.")
    argument = "predictions" if scores is None else "scores"
    models = _read_named(predictions if scores is None else scores, argument)
    cuts = {} if thresholds is None else _read_named(thresholds, "thresholds", list(models))
    for threshold in cuts.values():
        positive = positive_for(threshold, positive)
    titles = {name: f"{argument}[{quote(name)}]" for name in models}
    columns = {titles[name]: column for name, column in models.items()}
    blank, predicted, scored = read_columns(
        y_true,
        *((columns, {}) if scores is None else ({}, columns)),
        positive=positive,
        labels=labels,
        groups=groups,
        weights=weights,
        prevalence=prevalence,
        invalid=invalid,
    )
    (blank, costs), classes = blank.priced(costs), blank.classes
    if cuts and not classes.is_binary:
        raise InputError(
            "thresholds cut the scores of two classes, and there are more. Leave them out."
        )
    if scored and classes.is_binary:  # only a threshold gives these answers
        predicted = {}
    rows = {
        name: blank.with_predictions(predicted.get(key), scored.get(key))
        for name, key in titles.items()
    }
    for name, threshold in cuts.items():
        cut = guarded_value(threshold, rows[name].ranks, f"thresholds[{quote(name)}]")
        rows[name] = rows[name].cut(cut)
    settings = Settings(level=level, costs=costs, method=method)
    assessed = {name: assess(of_rows(own), settings, name) for name, own in rows.items()}
    chosen = _read_metric(metric, assessed)
    if method == "delong" and not chosen.has_delong:
        raise InputError(
            f"method 'delong' tests the ROC AUC of two classes, but this is {chosen.title} of "
            f"{len(classes.numbered)}. Leave method out."
        )
    return contest(assessed, chosen, against)


def compare_results(
    results: Mapping[str, Any], *, metric: str | Metric | None = None, against: str | None = None
) -> Comparison:
    """Compare reports on the same rows, or cross-validations on the same folds.

    Across folds it also allows for the luck of fitting.
    """
    named = _read_named(results, "results")
    (first_name, first), *_ = named.items()
    for name, result in named.items():
        if not isinstance(result, Assessment) or not result.estimates.evidence.parts:
            raise InputError(
                f"results[{quote(name)}] is no Report or CrossValidation that still holds its "
                "rows, as one from totals or from JSON does not. Evaluate the rows again."
            )
        if fault := _mismatch(first, result):
            raise InputError(
                f"The results {quote(first_name)} and {quote(name)} differ in their {fault}, so "
                "their rows cannot be paired. Give both the same."
            )
    return contest(named, _read_metric(metric, named), against)


def _mismatch(first: Assessment, second: Assessment) -> str:
    ours, theirs = (result.estimates.evidence.parts for result in (first, second))
    if len(ours) != len(theirs) or not all(map(_same_rows, ours, theirs)):
        return "rows or folds"
    for own, other in zip(ours, theirs):
        if own.classes.numbered != other.classes.numbered:
            return "classes (labels= and positive= set them)"
        if list(own.group_numbers) != list(other.group_numbers):
            return "groups"
        if (own.weights, own.prevalence) != (other.weights, other.prevalence):
            return "weights or prevalence"
        if not all(map(_are_equal, *((r.miss_prices, r.alarm_prices) for r in (own, other)))):
            return "prices"
    settings = {result.estimates.settings._replace(goal=None) for result in (first, second)}
    return "" if len(settings) == 1 else "level, costs or method"


def _are_equal(own: Vector | None, other: Vector | None) -> bool:
    return own is other or as_list(own) == as_list(other)


def _same_rows(own: Predictions, other: Predictions) -> bool:
    labels = (rows.labels_of(rows.truth) for rows in (own, other))
    is_alike = list(own.positions) == list(other.positions) and next(labels) == next(labels)
    are_indexed = own.index is not None and other.index is not None
    return is_alike and (not are_indexed or bool(own.index.equals(other.index)))


def _read_named(given: Any, name: str, names: Sequence[str] = ()) -> dict[str, Any]:
    keys = list(map(str, given)) if isinstance(given, Mapping) else []
    if not 2 <= len(set(keys)) == len(keys) <= MAX_MODELS or (names and set(keys) != set(names)):
        wanted = f"the names {quote_all(names)}" if names else f"2 to {MAX_MODELS} models' names"
        found = (
            f"has the keys [{quote_all(keys)}]" if keys else f"is of type {type(given).__name__}"
        )
        raise InputError(f"{name} {found}; give a dict with {wanted} as its keys.")
    by_name = dict(zip(keys, given.values()))
    return {key: by_name[key] for key in names or keys}


def _read_metric(name: str | Metric | None, models: Mapping[str, Assessment]) -> Metric:
    first, *_ = models.values()
    task, has_predictions = first.estimates.task, first.estimates.evidence.has_predictions
    if first.costs and not has_predictions:
        raise InputError("costs cannot be used on scores alone. Pass thresholds= too.")
    if name is None:
        usual = task.compared_by if first.is_judged else "accuracy"
        name = "cost" if first.costs else usual if has_predictions else "roc_auc"
    metric = first.estimates.find(name, "metric")
    for model, own in models.items():
        metric.check(own.estimates.evidence, f"For {quote(model)}, ")
    return metric
