"""Several models on the same rows: which is best, and is the difference more than luck?"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, SupportsFloat

from .._assessment.assess import Assessment, assess
from .._assessment.evidence import AUC_METHODS, Settings, of_rows
from .._assessment.metric import Metric
from .._assessment.rows import Predictions, read_columns
from .._inputs.arguments import quote, quote_all, read_choice, read_level
from .._inputs.labels import Label
from .._stats.vectors import Vector, as_list
from ..costs import Costs
from ..errors import InputError
from ..scores.cheapest import answered_cheapest, is_cheapest
from ..scores.prices import CostMatrix
from ..scores.scored_rows import cut_at
from ..scores.thresholds import Threshold, guarded_value, positive_for
from .comparison import Comparison
from .comparison_of_means import contest_of_means
from .contest import MAX_MODELS, contest, gather
from .mean_estimates import Averaged, Means, means_of, usual_metric


def compare(
    y_true: Any,
    predictions: Mapping[str, Any] | None = None,
    *,
    scores: Mapping[str, Any] | None = None,
    thresholds: Mapping[str, SupportsFloat | Literal["cheapest"]]
    | Literal["cheapest"]
    | None = None,
    metric: str | Metric | None = None,
    positive: Label = None,
    costs: Costs | CostMatrix | None = None,
    level: float = 0.95,
    method: Literal["beta", "delong"] = "beta",
    against: str | None = None,
    labels: Iterable[Label] | None = None,
    groups: Any = None,
    weights: Any = None,
    prevalence: float | None = None,
    invalid: Literal["refuse", "wrong"] = "refuse",
) -> Comparison:
    """Compare 2 to 50 fitted models' predictions, or scores, row by row.

    Args:
        y_true: Each row's true class.
        predictions: Each model's predicted classes, by its name.
        scores: In place of those, each model's scores: one a row for two classes, where higher
            means positive, or one column a class for more.
        thresholds: For scores of two classes, each model's threshold. It flags the rows that
            reach it. A `Threshold` brings its goal, which is checked on these rows. With
            "cheapest", for one model or in place of the dict, each row gets the answer of least
            expected cost, from its probabilities and `costs`. That works for any number of classes.
        metric: A metric's name or object. By default "cost" with costs; else "roc_auc" for two
            classes' scores without thresholds, "f1" for their predictions, and "accuracy" for more.
        positive: The positive class of two, if the labels do not make it plain.
        costs: The prices of errors, as `Costs` for two classes or a `CostMatrix`.
        level: The intervals' level. A winner is named where p is at most 1 - level.
        method: "delong" gives the published test for the ROC AUC of two classes, in place of the
            default, which also allows for small samples.
        against: The model that the others are measured from, such as the one in use.
        labels: All the classes, in the order of the scores' columns.
        groups: Each row's patient or customer, where one has several rows.
        weights: How much each row matters.
        prevalence: The positives' real share, if the rows were sampled by class.
        invalid: Whether a prediction that is no class is refused, or counts as wrong.

    Returns:
        A `Comparison`, with the winner if one is shown, and each difference with its interval.

    >>> y = [1, 0] * 20
    >>> compare(y, {"sharp": y, "idle": [0] * 40}, metric="accuracy").winner
    'sharp'
    """
    level = read_level(level)
    read_choice(method, "method", AUC_METHODS)
    if (predictions is None) == (scores is None) or (scores is None and thresholds is not None):
        raise InputError("Pass either predictions, or scores= with or without thresholds=.")
    argument = "predictions" if scores is None else "scores"
    models = _read_named(predictions if scores is None else scores, argument)
    given = dict.fromkeys(models, thresholds) if is_cheapest(thresholds) else thresholds
    cuts = {} if given is None else _read_named(given, "thresholds", list(models))
    cheapest = [name for name, threshold in cuts.items() if is_cheapest(threshold)]
    cuts = {name: threshold for name, threshold in cuts.items() if name not in cheapest}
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
    (blank, prices), classes = blank.priced(costs), blank.classes
    if cuts and not classes.is_binary:
        raise InputError(
            "thresholds cut the scores of two classes, and there are more. Leave them out, "
            'or give "cheapest".'
        )
    if scored and classes.is_binary:  # only a threshold gives these answers
        predicted = {}
    rows = {
        name: blank.with_predictions(predicted.get(key), scored.get(key))
        for name, key in titles.items()
    }
    values = {
        name: guarded_value(threshold, rows[name].ranks, f"thresholds[{quote(name)}]")
        for name, threshold in cuts.items()
    }
    rows |= {name: cut_at(rows[name], value) for name, value in values.items()}
    rows |= {name: answered_cheapest(rows[name], prices, titles[name]) for name in cheapest}
    settings = Settings(level=level, costs=prices, method=method)
    goals = {name: own.objective for name, own in cuts.items() if isinstance(own, Threshold)}
    assessed = {
        name: assess(of_rows(own), settings._replace(goal=goals.get(name)), name)
        for name, own in rows.items()
    }
    chosen = _read_metric(metric, assessed)
    if method == "delong" and not chosen.has_delong:
        raise InputError(
            f"method 'delong' tests the ROC AUC of two classes, but this is {chosen.title} of "
            f"{len(classes.numbered)}. Leave method out."
        )
    return contest(assessed, chosen, against, values)


def compare_results(
    results: Mapping[str, Any], *, metric: str | Metric | None = None, against: str | None = None
) -> Comparison:
    """Compare reports, cross-validations, or means over seeds or data sets.

    Reports are of fitted models. Cross-validations and the results of `over_seeds` also allow
    for the luck of fitting, so they speak for the methods.

    Args:
        results: 2 to 50 results by name, on the same rows, folds and data sets. A report may
            stand beside means over seeds, as for a method that has no seed.
        metric: A metric's name or object. By default "cost" with costs; else "f1" for two classes,
            and "accuracy" for more, or for data sets of both kinds. Data sets that do not
            all have it go by "macro_f1".
        against: The result that the others are measured from.

    Returns:
        A `Comparison`, with the winner if one is shown, and each difference with its interval.

    >>> from honesteval import evaluate
    >>> y = [1, 0] * 20
    >>> compare_results({"sharp": evaluate(y, y), "eager": evaluate(y, [1] * 40)}).winner
    'sharp'
    """
    named = _read_named(results, "results")
    if not any(isinstance(result, Averaged) for result in named.values()):
        check_paired({f"results[{quote(name)}]": result for name, result in named.items()})
        cuts = {name: getattr(result, "threshold", None) for name, result in named.items()}
        return contest(named, _read_metric(metric, named), against, cuts)
    return contest_of_means(read_means(named), gather(named), metric, against)


def read_means(results: Mapping[str, Any]) -> dict[str, Means]:
    """Each result as a mean, on the same rows and data sets as the first, and in its order."""
    means: dict[str, Means] = {}
    for name, result in results.items():
        if not isinstance(result, Assessment | Averaged):
            raise InputError(
                f"results[{quote(name)}] is of type {type(result).__name__}; give a Report, a "
                "CrossValidation, or the result of over_seeds or over_datasets."
            )
        own = means_of(result)
        first, wanted = next(iter(means.items()), (name, own))
        if set(own.datasets) != set(wanted.datasets):
            ours, theirs = (quote_all(m.datasets) or "one, unnamed" for m in (wanted, own))
            raise InputError(
                f"The results are on different data sets: {quote(first)} on {ours}, and "
                f"{quote(name)} on {theirs}. Give each the same ones, in over_datasets."
            )
        means[name] = own.in_order(wanted.datasets)
    for position, dataset in enumerate(wanted.datasets or [None]) if len(means) > 1 else ():
        part = "" if dataset is None else f".parts[{quote(dataset)}]"
        runs = {
            f"results[{quote(name)}]{part}{f' (run {number + 1})' if number else ''}": run
            for name, own in means.items()
            for number, run in enumerate(own.runs[position])
        }
        check_paired(runs)
    return means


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
    has_predictions = first.estimates.evidence.has_predictions
    if first.costs and not has_predictions:
        raise InputError("costs cannot be used on scores alone. Pass thresholds= too.")
    if name is None:
        name = usual_metric(first) if has_predictions else "roc_auc"
    metric = first.estimates.find(name, "metric")
    for model, own in models.items():
        metric.check(own.estimates.evidence, f"For {quote(model)}, ")
    return metric


_SORT = "Evaluate the same items in the same order: sort the rows of each by id."


def check_paired(results: Mapping[str, Any]) -> None:
    """Refuse results that are not on the same rows. Each key is how a message names one."""
    (first_title, first), *_ = results.items()
    for title, result in results.items():
        if not isinstance(result, Assessment) or not result.estimates.evidence.parts:
            raise InputError(
                f"{title} is no Report or CrossValidation that still holds its rows, as one from "
                "totals or from JSON does not. Evaluate the rows again."
            )
        if result is not first and (fault := _mismatch(first, result)):
            way_out = _SORT if fault == "groups" else "Give both the same."
            raise _unpaired(first_title, title, fault, way_out)
    for parts in zip(*(own.estimates.evidence.parts for own in results.values())):
        _check_ids(dict(zip(results, parts)))
        _check_indexes(dict(zip(results, parts)))


def _unpaired(first: str, second: str, fault: str, way_out: str) -> InputError:
    return InputError(
        f"{first} and {second} differ in their {fault}, so their rows cannot be paired. {way_out}"
    )


def _mismatch(first: Assessment, second: Assessment) -> str:
    ours, theirs = (result.estimates.evidence.parts for result in (first, second))
    if len(ours) != len(theirs) or not all(map(_same_rows, ours, theirs)):
        return "rows or folds"
    for own, other in zip(ours, theirs):
        if own.classes.numbered != other.classes.numbered:
            return "classes (labels= and positive= set them)"
        if getattr(own.classes, "chance", None) != getattr(other.classes, "chance", None):
            return "chance="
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
    return list(own.positions) == list(other.positions) and next(labels) == next(labels)


def _check_ids(parts: Mapping[str, Predictions]) -> None:
    """Other ids are taken as new names, if true labels vouch for the rows."""
    namings: dict[str, list[Label]] = {}
    for title, rows in parts.items():
        if not (ids := rows.held_ids()) or ids in namings.values():
            continue
        held = set(ids)
        for earlier, known in namings.items():
            if rows.classes.has_truth and held != set(known):
                continue
            own, other = next(pair for pair in zip(known, ids) if pair[0] != pair[1])
            what = "order of groups" if held == set(known) else "groups"
            fault = f"{what} (the first has {quote(own)} where the second has {quote(other)})"
            raise _unpaired(earlier, title, fault, _SORT)
        namings[title] = ids


def _check_indexes(parts: Mapping[str, Predictions]) -> None:
    indexed = [(title, rows.index) for title, rows in parts.items() if rows.index is not None]
    for title, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            way_out = f"{_SORT} If the index is no id, drop it with .reset_index(drop=True)."
            raise _unpaired(indexed[0][0], title, "rows or folds (by their pandas index)", way_out)
