"""Fitted models on the same rows: reading them, pairing them, and setting them side by side."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from math import isnan
from operator import attrgetter
from typing import Any, Literal, SupportsFloat

from .. import _figures as figures
from .._assessment.assess import Assessment, assess
from .._assessment.estimates import Estimates
from .._assessment.evidence import AUC_METHODS, Settings, of_rows
from .._assessment.methods import interval_sentences
from .._assessment.metric import Metric, disputed_rows
from .._assessment.rows import Predictions, read_columns
from .._inputs.arguments import quote, quote_all, read_choice, read_level
from .._inputs.labels import Label
from .._stats.vectors import Vector, as_list
from ..costs import Costs, Pricing
from ..errors import InputError
from ..findings import Finding
from ..scores.cheapest import answered_cheapest, is_cheapest
from ..scores.differences import Rival, difference, difference_sentences
from ..scores.prices import CostMatrix
from ..scores.scored_rows import cut_at
from ..scores.thresholds import Threshold, guarded_value, positive_for
from .comparison import Comparison
from .model_findings import ByModel
from .sampled_labels import read_sampled
from .standings import decide

MAX_MODELS = 50
_TRUE_OF_TRIVIAL_RULES = (
    "never-fires",
    "always-fires",
    "accuracy-paradox",
    "underfit",
    "undefined",
)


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
    strata: Any = None,
    judge: Any = None,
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
        strata: Where only some rows are labelled, each row's stratum. The labelled rows were
            picked at random within each, and `y_true` is None or NaN on the others.
        judge: Cheap, imperfect labels for every row, where only a random sample has true ones.
            A good judge narrows the intervals of counts, and a bad one biases nothing.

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
    models = read_named(predictions if scores is None else scores, argument)
    given = dict.fromkeys(models, thresholds) if is_cheapest(thresholds) else thresholds
    cuts = {} if given is None else read_named(given, "thresholds", list(models))
    cheapest = [name for name, threshold in cuts.items() if is_cheapest(threshold)]
    cuts = {name: threshold for name, threshold in cuts.items() if name not in cheapest}
    for threshold in cuts.values():
        positive = positive_for(threshold, positive)
    titles = {name: f"{argument}[{quote(name)}]" for name in models}
    columns = {titles[name]: column for name, column in models.items()}
    sample = read_sampled(y_true, "y_true", strata, judge)
    blank, predicted, scored = read_columns(
        sample.filled if sample else y_true,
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
    goals = {name: cut.objective for name, cut in cuts.items() if isinstance(cut, Threshold)}
    judged = sample.labelled(rows) if sample else {name: (rows[name], []) for name in rows}
    assessed = {
        name: assess(of_rows(answered), settings._replace(goal=goals.get(name)), name, noted)
        for name, (answered, noted) in judged.items()
    }
    chosen = read_metric(metric, assessed)
    if method == "delong" and not chosen.has_delong:
        raise InputError(
            f"method 'delong' tests the ROC AUC of two classes, but this is {chosen.title} of "
            f"{len(classes.numbered)}. Leave method out."
        )
    return contest(assessed, chosen, against, values)


def read_named(given: Any, argument: str, names: Sequence[str] = ()) -> dict[str, Any]:
    """A dict by model. With `names`, it must have just those, and is put in their order."""
    keys = list(map(str, given)) if isinstance(given, Mapping) else []
    if not 2 <= len(set(keys)) == len(keys) <= MAX_MODELS or (names and set(keys) != set(names)):
        wanted = f"the names {quote_all(names)}" if names else f"2 to {MAX_MODELS} models' names"
        fault = (
            f"has the keys [{quote_all(keys)}]" if keys else f"is of type {type(given).__name__}"
        )
        raise InputError(f"{argument} {fault}; give a dict with {wanted} as its keys.")
    by_name = dict(zip(keys, given.values()))
    return {key: by_name[key] for key in names or keys}


def read_metric(name: str | Metric | None, models: Mapping[str, Assessment]) -> Metric:
    first, *_ = models.values()
    has_predictions = first.estimates.evidence.has_predictions
    if first.costs and not has_predictions:
        raise InputError("costs cannot be used on scores alone. Pass thresholds= too.")
    if name is None:
        name = usual_metric(first) if has_predictions else "roc_auc"
    metric = first.estimates.find(name, "metric")
    if metric in first.estimates.task.rates_of_classes:
        raise InputError(f"{metric.name} is the same for every model. Compare by another metric.")
    for title, model in models.items():
        metric.check(model.estimates.evidence, f"For {quote(title)}, ")
    return metric


def usual_metric(result: Assessment) -> str:
    """What predictions are compared by, unless told."""
    if result.costs:
        return "cost"
    return result.estimates.task.compared_by if result.is_judged else "accuracy"


def contest(
    models: Mapping[str, Assessment],
    metric: Metric,
    against: str | None,
    thresholds: Mapping[str, float | None],
    unmet: Collection[str] = (),
    goal_costs: Pricing | None = None,
) -> Comparison:
    """The models must have been judged on the same rows, with the same settings but for goals.

    `unmet` names those that missed their goal on validation.
    """
    rivals = {name: Rival(model.estimates, metric) for name, model in models.items()}
    first, *_ = models.values()
    evidence, is_pair = first.estimates.evidence, len(rivals) == 2
    standings = decide(
        {name: model.estimates.measure(metric) for name, model in models.items()},
        lambda name, level: at_level(models[name], level).estimates.measure(metric),
        lambda name, other: difference(rivals[name], rivals[other]),
        metric,
        against,
        tuple(name for name in models if breaks_limit(models[name], metric, name in unmet)),
    )
    counts = {name: model.counts for name, model in models.items()}
    return Comparison(
        **vars(standings),
        costs=first.costs,
        sizes=evidence.counts,
        _rows=evidence.counts.rows.total,
        is_folds=len(evidence.parts) > 1,
        groups=evidence.design.groups if evidence.is_grouped else None,
        disputed=_disputed(*rivals.values()) if is_pair else None,
        are_identical=is_pair and _are_identical(*rivals.values()),
        interval_methods=tuple(interval_sentences(first.estimates, [metric])),
        _difference_methods=tuple(difference_sentences(standings.paired.values(), evidence)),
        _threshold_methods=_describe_thresholds(models, thresholds),
        _findings=_excusing_trivial_rules(models, standings.winner),
        _with_rows={name: model.estimates for name, model in models.items()},
        _counts=counts if evidence.has_predictions else {},
        _trivial_rules=first.baselines if first.is_judged else None,
        _goal_costs=goal_costs,
    )


def at_level(model: Assessment, level: float) -> Assessment:
    settings = model.estimates.settings._replace(level=level)
    return replace(model, level=level, estimates=Estimates(model.estimates.evidence, settings))


def breaks_limit(model: Assessment, metric: Metric, missed_before: bool = False) -> bool:
    """A tuned threshold often misses its limit by luck, so one near miss does not count."""
    goal = model.estimates.settings.goal
    if goal is None or goal.is_met(model.counts) is not False:
        return False
    if metric.name != goal.metric(model.estimates.task).name:
        return False
    return missed_before or bool(goal.breach(model.estimates))


def _excusing_trivial_rules(models: Mapping[str, Assessment], winner: str | None) -> ByModel:
    """A rule that gives one answer is there as a yardstick, and needs no warning unless it wins."""

    def is_excused(name: str, finding: Finding) -> bool:
        return (
            finding.code in _TRUE_OF_TRIVIAL_RULES
            and name != winner
            and not all(finding in model.findings for model in models.values())
            and all(map(_gives_one_answer, models[name].estimates.evidence.parts))
        )

    return {
        name: [finding for finding in model.findings if not is_excused(name, finding)]
        for name, model in models.items()
    }


def _gives_one_answer(rows: Predictions) -> bool:
    """Scores that vary belong to a real model, whose threshold may be at fault."""
    columns = (as_list(column) for column in (rows.predicted, rows.scores) if column is not None)
    return all(cell == column[0] for column in columns for cell in column)


def _describe_thresholds(
    models: Mapping[str, Assessment], thresholds: Mapping[str, float | None]
) -> tuple[str, ...]:
    cuts = [
        f"{figures.threshold(cut)} for {name}"
        for name, model in models.items()
        if (cut := thresholds.get(name)) is not None and model.estimates.evidence.ranks
    ]
    return (f"Rows are flagged where score >= {'; '.join(cuts)}.",) if cuts else ()


def _disputed(first: Rival, second: Rival) -> tuple[int, int] | None:
    if first.metric.uses_scores or first.evidence.is_folds or isnan(first.value + second.value):
        return None
    return disputed_rows(first.side, second.side)


def _are_identical(first: Rival, second: Rival) -> bool:
    column = attrgetter("scores" if first.metric.uses_scores else "predicted")
    folds = zip(first.evidence.parts, second.evidence.parts)
    return first.value == second.value and all(
        list(as_list(column(rows))) == list(as_list(column(other))) for rows, other in folds
    )


_SORT = "Evaluate the same items in the same order: sort the rows of each by id."
_TOGETHER = "Label the same rows for all, give the same strata=, and use compare_results."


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
            if first.counts.is_estimated and result.counts.is_estimated and "weights" in fault:
                fault, way_out = "weights, which for sampled labels depend on the model", _TOGETHER
            raise _unpaired(first_title, title, fault, way_out)
    for parts in zip(*(result.estimates.evidence.parts for result in results.values())):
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
    for rows, other in zip(ours, theirs):
        if rows.classes.numbered != other.classes.numbered:
            return "classes (labels= and positive= set them)"
        if getattr(rows.classes, "chance", None) != getattr(other.classes, "chance", None):
            return "chance="
        if list(rows.group_numbers) != list(other.group_numbers):
            return "groups"
        if (rows.weights, rows.prevalence) != (other.weights, other.prevalence):
            return "weights or prevalence"
        if not all(map(_are_equal, *((r.miss_prices, r.alarm_prices) for r in (rows, other)))):
            return "prices"
    settings = {result.estimates.settings._replace(goal=None) for result in (first, second)}
    return "" if len(settings) == 1 else "level, costs or method"


def _are_equal(first: Vector | None, second: Vector | None) -> bool:
    return first is second or as_list(first) == as_list(second)


def _same_rows(rows: Predictions, other: Predictions) -> bool:
    labels = (part.labels_of(part.truth) for part in (rows, other))
    return list(rows.positions) == list(other.positions) and next(labels) == next(labels)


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
            ours, theirs = next(pair for pair in zip(known, ids) if pair[0] != pair[1])
            what = "order of groups" if held == set(known) else "groups"
            fault = f"{what} (the first has {quote(ours)} where the second has {quote(theirs)})"
            raise _unpaired(earlier, title, fault, _SORT)
        namings[title] = ids


def _check_indexes(parts: Mapping[str, Predictions]) -> None:
    indexed = [(title, rows.index) for title, rows in parts.items() if rows.index is not None]
    for title, index in indexed[1:]:
        if not index.equals(indexed[0][1]):
            way_out = f"{_SORT} If the index is no id, drop it with .reset_index(drop=True)."
            raise _unpaired(indexed[0][0], title, "rows or folds (by their pandas index)", way_out)
