"""From predictions, scores or counts to a report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from math import inf
from typing import Any, SupportsFloat

from . import findings
from ._core.metric import Costs, read_costs
from ._core.task import make_task
from ._core.trivial import Baselines
from ._inputs.arguments import quote, read_level
from ._inputs.classes import check_spelling, coding_error, read_declared, settle_classes
from ._inputs.columns import check_aligned, check_has_rows, check_lengths
from ._inputs.labels import Coded, Label, read_groups, read_labels
from ._inputs.scores import read_scores
from ._stats.significance import GroupCells
from .counts import ConfusionMatrix, Counts, Outcome, four, to_counts
from .errors import InputError
from .findings import Finding
from .intervals import Estimates
from .ranking import Ranking, rank_rows
from .report import Report, layout
from .thresholds import Threshold, cut_scores, guarded_value, positive_for
from .verdict import Verdict, judge

__all__ = ["evaluate", "evaluate_counts"]


def evaluate(
    y_true: Any,
    y_pred: Any = None,
    *,
    scores: Any = None,
    threshold: SupportsFloat | None = None,
    positive: Label = None,
    labels: Iterable[Label] | None = None,
    costs: Costs | None = None,
    groups: Any = None,
    train: Outcome | Ranking | None = None,
    level: float = 0.95,
    name: str = "model",
) -> Report:
    """Judge predictions, or scores cut at a threshold, against the trivial rules.

    `train` is the model's counts on its training rows, for the train/test gap.
    `groups` names each row's patient or customer, where one has several rows.

    >>> report = evaluate([1] * 10 + [0] * 90, [0] * 100)
    >>> report["accuracy"].value, report.verdict.has_skill
    (0.9, False)
    """
    level, declared = read_level(level), read_declared(labels)
    if y_pred is None and scores is None:
        raise InputError("There is nothing to evaluate. Pass y_pred, or scores=.")
    if threshold is not None and y_pred is not None:
        raise InputError("threshold cuts scores into predictions. Pass scores= and no y_pred.")
    check_aligned(y_true=y_true, y_pred=y_pred, scores=scores, groups=groups)
    truth = read_labels(y_true, "y_true")
    given: dict[str, Any] = {}
    if y_pred is not None:
        given["y_pred"] = read_labels(y_pred, "y_pred")
    if scores is not None:
        given["scores"] = read_scores(scores)
    if groups is not None:
        given["groups"] = read_groups(groups)
    check_lengths(y_true=len(truth), **{key: len(column) for key, column in given.items()})
    check_has_rows(len(truth), "y_true", next(iter(given)))
    predicted: Coded | None = given.get("y_pred")
    seen = {"y_true": truth.values} | ({"y_pred": predicted.values} if predicted else {})
    classes = settle_classes(declared, **seen)
    if predicted and declared is None:
        _check_looks_predicted(truth.values, predicted.values)
    task = make_task(classes, positive_for(threshold, positive), two_only=scores is not None)
    ranking, value = None, None
    noted: list[Finding] = []
    if scores is not None:
        ranking = rank_rows(truth, given["scores"], task.positive, task.negative)
    if predicted:
        outcome = task.outcome(truth, predicted)
    elif ranking:
        value, noted = _read_threshold(threshold, ranking)
        outcome = ranking.at(value)
    by_group = []
    if groups is not None:
        predicted = predicted or cut_scores(
            given["scores"], value or 0.0, task.positive, task.negative
        )
        by_group = [task.group_cells(given["groups"], truth, predicted)]
        noted += findings.grouped_rows(len(truth), len(given["groups"].values))
    return make_report(
        outcome, task.positive, ranking, value, costs, train, level, name, by_group, noted
    )


def evaluate_counts(
    table: Outcome | Ranking,
    *,
    threshold: SupportsFloat | None = None,
    positive: Label = None,
    costs: Costs | None = None,
    train: Outcome | Ranking | None = None,
    level: float = 0.95,
    name: str = "model",
) -> Report:
    """The same report from `Counts`, a `ConfusionMatrix` or a `Ranking` of whole rows.

    >>> evaluate_counts(Counts(tp=80, fp=40, fn=20, tn=9860)).verdict.break_even
    (0.5, 493.0)
    """
    level = read_level(level)
    ranking, value = None, None
    noted: list[Finding] = []
    if isinstance(table, Ranking):
        check_has_rows(table.at(inf).total, "table")
        if positive is not None and positive != table.positive:
            raise InputError(
                f"positive is {quote(positive)}, but the ranking was made with "
                f"{quote(table.positive)} as positive. Give positive= to rank."
            )
        value, noted = _read_threshold(threshold, table)
        ranking, positive, table = table, table.positive, table.at(value)
    elif threshold is not None:
        raise InputError(
            "threshold cuts scores, and counts hold none. Pass a Ranking, or no threshold."
        )
    _check_whole_rows(table, "table")
    if isinstance(table, ConfusionMatrix) and (len(table.labels) <= 2 or positive is not None):
        table, positive = to_counts(table, positive)
    return make_report(table, positive, ranking, value, costs, train, level, name, [], noted)


def make_report(
    outcome: Outcome,
    positive: Label,
    ranking: Ranking | None,
    threshold: float | None,
    costs: Costs | None,
    train: Outcome | Ranking | None,
    level: float,
    name: str,
    by_group: Sequence[GroupCells],
    noted: Iterable[Finding],
    looks: int | None = None,
    tried: int | None = None,
) -> Report:
    costs = read_costs(costs, 2 if isinstance(outcome, Counts) else len(outcome.labels))
    trained = None if train is None else _read_train(train, outcome, positive, threshold)
    of_ranking = ranking and {
        "roc_auc": partial(ranking.roc_auc_interval, level),
        "average_precision": partial(ranking.average_precision_interval, level),
    }
    estimates = Estimates(outcome, level, costs, of_ranking or None)
    baselines = Baselines([(trained or outcome, outcome)])
    verdict = judge(outcome, baselines, costs, level, by_group)
    noted = [*noted, *(findings.of_scores(ranking, level) if ranking else ())]
    found = gather_findings(outcome, trained, baselines, verdict, estimates, noted)
    return Report(
        name=str(name),
        counts=outcome,
        positive=positive,
        costs=costs,
        level=level,
        train=trained,
        baselines=baselines,
        verdict=verdict,
        findings=found,
        _estimates=estimates,
        threshold=threshold,
        looks=looks,
        tried=tried,
        _ranking=ranking,
    )


def gather_findings(
    outcome: Outcome,
    train: Outcome | None,
    baselines: Baselines,
    verdict: Verdict,
    estimates: Estimates,
    noted: Iterable[Finding],
) -> tuple[Finding, ...]:
    """Those that follow from the counts, and those already `noted`; warnings first."""
    found = [
        *findings.of_counts(outcome, baselines, verdict),
        *(findings.of_training(train, outcome, estimates, verdict) if train else ()),
        *noted,
        *findings.of_undefined(outcome, layout.count_metrics(outcome)),
    ]
    return tuple(sorted(found, key=lambda finding: finding.severity != "warning"))


def _read_threshold(threshold: object, ranking: Ranking) -> tuple[float, list[Finding]]:
    if threshold is not None:
        value = guarded_value(threshold, ranking)
        goal = threshold.goal if isinstance(threshold, Threshold) else None
        return value, list(findings.of_goal(goal, ranking.at(value)))
    if not ranking._is_probability():
        ends = ranking._ends()
        raise InputError(
            f"scores run from {min(ends):g} to {max(ends):g}, so 0.5 is no natural cut. Pass "
            "threshold=, such as one from choose_threshold on validation rows."
        )
    return 0.5, [findings.default_threshold()]


def _check_looks_predicted(truth: Sequence[Label], predicted: Sequence[Label]) -> None:
    """Refuse numbers that would turn two true classes into a report on many."""
    strays = set(predicted) - set(truth)
    if len(truth) != 2 or not strays or not all(isinstance(c, int) for c in (*truth, *strays)):
        return
    if len(predicted) == 2:
        raise coding_error(y_true=truth, y_pred=predicted)
    if len(strays) > 2:
        raise InputError(
            f"y_true has two classes, but y_pred has {len(predicted)} different numbers, which "
            "look like scores. Pass them as scores=, or declare the classes with labels=."
        )


def _check_whole_rows(table: object, name: str) -> None:
    if not isinstance(table, (Counts, ConfusionMatrix)):
        raise InputError(
            f"{name} is of type {type(table).__name__}; give Counts, a ConfusionMatrix or "
            "a Ranking, as count, confusion_matrix and rank return them."
        )
    for rows in four(table) if isinstance(table, Counts) else table.cells.values():
        if rows % 1:
            raise InputError(
                f"{name} holds the count {rows}, but intervals need whole rows: counts "
                "must be whole numbers of at least 0. Pass unweighted counts."
            )
    check_has_rows(table.total, name)


def _read_train(
    train: Outcome | Ranking, test: Outcome, positive: Label, threshold: float | None
) -> Outcome:
    if isinstance(train, Ranking):
        if threshold is None or train.positive != positive:
            raise InputError(
                "train is a Ranking with no threshold to go by. Pass train.at(threshold)."
            )
        train = train.at(threshold)
    _check_whole_rows(train, "train")
    if isinstance(train, ConfusionMatrix) and isinstance(test, Counts) and len(train.labels) <= 2:
        return to_counts(train, positive)[0]
    if isinstance(train, Counts) != isinstance(test, Counts):
        raise InputError(
            "One of train and the test rows has two classes, and the other has more. "
            "Pass train=confusion_matrix(...), and declare the same labels= for both."
        )
    if isinstance(train, ConfusionMatrix) and isinstance(test, ConfusionMatrix):
        extra = set(train.labels) - set(test.labels)
        if len(extra) == len(train.labels):
            raise coding_error(train=train.labels, y_true=test.labels)
        if extra:
            check_spelling([*test.labels, *extra], "train and y_true")
    return train
