"""From predictions, scores or counts to a report."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from math import inf
from typing import TYPE_CHECKING, Any, Literal, SupportsFloat, TypeGuard

from ._assessment.assess import assess
from ._assessment.evidence import AUC_METHODS, Evidence, Settings, of_rows
from ._assessment.rows import make_classes, read_columns
from ._folders import needs
from ._inputs.arguments import quote, read_choice, read_level
from ._inputs.columns import check_has_rows, read_prevalence
from ._inputs.labels import Label
from .costs import Costs, Pricing, read_costs
from .counts import ConfusionCounts, ConfusionMatrix, Counts, at_prevalence, cells_of, to_counts
from .errors import InputError
from .findings import Finding
from .report import Report

if TYPE_CHECKING:
    from .scores.prices import CostMatrix
    from .scores.ranking import Ranking


def evaluate(
    y_true: Any,
    y_pred: Any = None,
    *,
    scores: Any = None,
    threshold: SupportsFloat | Literal["cheapest"] | None = None,
    positive: Label = None,
    labels: Iterable[Label] | None = None,
    costs: Costs | CostMatrix | None = None,
    groups: Any = None,
    train: ConfusionCounts | Ranking | None = None,
    level: float = 0.95,
    name: str = "model",
    weights: Any = None,
    prevalence: float | None = None,
    invalid: Literal["refuse", "wrong"] = "refuse",
    method: Literal["beta", "delong"] = "beta",
    strata: Any = None,
    judge: Any = None,
) -> Report:
    """Judge predictions, or scores cut at a threshold, against the trivial rules.

    Args:
        y_true: Each row's true label: a list, array, series or any other iterable.
        y_pred: Each row's predicted label, in the same order. Without it, `scores` give the
            predictions.
        scores: Of two classes, each row's score for the positive class, where higher means
            likelier. Of more, a table with one column a class, in the order of `labels`. Scores
            add ROC AUC, and allow `calibration()`.
        threshold: Rows are flagged where the score reaches it: a number, or a `Threshold` tuned
            on other rows. By default probabilities are cut at 0.5. It cannot go with `y_pred`.
            With "cheapest", each row gets the answer of least expected cost, from its
            probabilities and `costs`. That works for any number of classes.
        positive: The positive label of two. It is inferred for 0/1, -1/1 and False/True.
        labels: All the classes, in the order to show them.
        costs: The price of each kind of error. The verdict then goes by cost, not accuracy.
        groups: Each row's patient or customer, where one has several rows. Every interval and
            claim allows for that.
        train: The model's counts on its training rows, or its `Ranking` there. The trivial rules
            learn the class shares from them, and the report shows the train/test gap.
        level: The confidence level of the intervals and the claims.
        name: What the report calls the model.
        weights: How much each row counts, from 0 up, in every figure. Money belongs in `costs`.
        prevalence: The positives' real share, if these rows were sampled by their true class.
        invalid: What to do with a prediction that is missing or is none of the classes: "refuse"
            it, or count it as "wrong".
        method: The interval of ROC AUC: "beta", which holds its level on few rows, or "delong",
            the published one, for unweighted and independent rows of two classes.
        strata: Where only some rows are labelled, each row's stratum. The labelled rows were
            picked at random within each, and `y_true` is None or NaN on the others.
        judge: Cheap, imperfect labels for every row, where only a random sample has true ones.
            A good judge narrows the intervals of counts, and a bad one biases nothing.

    Returns:
        A `Report`, with each metric's `Estimate`, the verdict and the findings.

    >>> report = evaluate([1] * 10 + [0] * 90, [0] * 100)
    >>> report["accuracy"].value, report.verdict.has_skill
    (0.9, False)
    """
    settings = _read_settings(level, method)
    if isinstance(y_true, ConfusionCounts) or _is_ranking(y_true):
        raise InputError(
            f"y_true is of type {type(y_true).__name__}, and evaluate takes rows. Pass totals to "
            "evaluate_counts."
        )
    if y_pred is None and scores is None:
        raise InputError("There is nothing to evaluate. Pass y_pred, or scores=.")
    if threshold is not None and y_pred is not None:
        raise InputError("threshold cuts scores into predictions. Pass scores= and no y_pred.")
    sample = None
    if strata is not None or judge is not None:
        needs("analyses")
        from .analyses.sampled_labels import read_sampled

        sample = read_sampled(y_true, "y_true", strata, judge)
    rows, predicted, scored = read_columns(
        sample.filled if sample else y_true,
        {} if y_pred is None else {"y_pred": y_pred},
        {} if scores is None else {"scores": scores},
        positive=_positive_for(threshold, positive),
        labels=labels,
        groups=groups,
        weights=weights,
        prevalence=prevalence,
        invalid=invalid,
    )
    rows, prices = rows.priced(costs)
    answers, cut = predicted.get("y_pred") or predicted.get("scores"), None
    rows = rows.with_predictions(answers, scored.get("scores"))
    if rows.scores is not None:
        from .scores.thresholds import answered_by_scores

        rows, cut = answered_by_scores(rows, threshold, prices)
    rows, noted = sample.labelled({name: rows})[name] if sample else (rows, [])
    settings = settings._replace(costs=prices)
    return _report(of_rows(rows), settings, name, train, threshold, cut, noted=noted)


def evaluate_counts(
    table: ConfusionCounts | Ranking,
    *,
    threshold: SupportsFloat | None = None,
    positive: Label = None,
    costs: Costs | CostMatrix | None = None,
    train: ConfusionCounts | Ranking | None = None,
    level: float = 0.95,
    name: str = "model",
    prevalence: float | None = None,
    method: Literal["beta", "delong"] = "beta",
) -> Report:
    """Judge totals against the trivial rules, as `evaluate` judges rows.

    Totals cannot allow for groups, so those of a grouped report are refused. Where a patient or
    customer has several rows, use `evaluate` with `groups=`.

    Args:
        table: `Counts`, a `ConfusionMatrix`, or a `Ranking`, which adds ROC AUC and average
            precision. Its rows are taken as independent.
        threshold: Where to cut a `Ranking`: a number, or a `Threshold` tuned on other rows. By
            default probabilities are cut at 0.5.
        positive: The positive label of a `ConfusionMatrix` of two classes, or a name for the
            positives of `Counts`, which a `CostMatrix` needs.
        costs: The price of each kind of error. Totals cannot take a price for each row.
        train: The model's counts on its training rows, or its `Ranking` there. The trivial rules
            learn the class shares from them, and the report shows the train/test gap.
        level: The confidence level of the intervals and the claims.
        name: What the report calls the model.
        prevalence: The positives' real share, if these rows were sampled by their true class.
        method: The interval of ROC AUC: "beta", or the published "delong".

    Returns:
        A `Report`. It holds no rows, so it has no `by`, and cannot go into `compare_results`.

    >>> evaluate_counts(Counts(tp=80, fp=40, fn=20, tn=9860)).verdict.break_even
    (0.5, 493.0)
    """
    settings, ranks, cut = _read_settings(level, method), [], None
    labels: Sequence[Label] = (0, 1)
    if isinstance(table, Counts) and isinstance(costs, Pricing):
        labels = costs.labels_of_totals(positive)
    negative = None
    if _is_ranking(table):
        from .scores.thresholds import cut_for

        check_has_rows(table.at(inf).total, "table")
        if positive is not None and positive != table.positive:
            raise InputError(
                f"positive is {quote(positive)}, but the ranking was made with "
                f"{quote(table.positive)} as positive. Give positive= to rank."
            )
        positive, ranks = _positive_for(threshold, table.positive), [table.ranks]
        cut, labels = cut_for(threshold, table.ranks), (table.negative, table.positive)
        negative, table = table.negative, table.at(cut)
    elif threshold is not None:
        raise InputError(
            "threshold cuts scores, and counts hold none. Pass a Ranking, or no threshold."
        )
    if getattr(table, "is_grouped", False):
        raise InputError(
            "table counts rows that came in groups, and intervals from totals would be too narrow. "
            "Use the report that they came from, or pass the rows to evaluate with groups=."
        )
    if getattr(table, "is_estimated", False):
        raise InputError(
            "table is estimated from sampled labels, and totals do not say how those were picked. "
            "Use the report that it came from, or pass the rows to evaluate with strata= or judge=."
        )
    table = _whole_rows(table, "table")
    if isinstance(table, ConfusionMatrix):
        labels = make_classes(table.labels, positive).numbered
        if len(labels) == 2:
            (table, positive), negative = to_counts(table, positive), labels[0]
    prevalence = read_prevalence(prevalence, isinstance(table, Counts))
    evidence = Evidence(
        counts=at_prevalence(table, prevalence) if isinstance(table, Counts) else table,
        positive=positive,
        ranks=[ranked.at_prevalence(prevalence) for ranked in ranks],
    )
    settings = settings._replace(costs=read_costs(costs, labels))
    return replace(_report(evidence, settings, name, train, threshold, cut), negative=negative)


def _is_ranking(table: object) -> TypeGuard[Ranking]:
    """Asked of the type, which a copy without scores/ does not have."""
    return hasattr(type(table), "roc_curve") and hasattr(type(table), "at")


def _positive_for(threshold: object, positive: Label) -> Label:
    if threshold is None:
        return positive
    needs("scores")
    from .scores.thresholds import positive_for

    return positive_for(threshold, positive)


def _read_settings(level: float, method: str) -> Settings:
    method = read_choice(method, "method", AUC_METHODS)
    return Settings(level=read_level(level), method=method)


def _report(
    evidence: Evidence,
    settings: Settings,
    name: str,
    train: ConfusionCounts | Ranking | None,
    threshold: object,
    cut: float | None,
    *,
    noted: Sequence[Finding] = (),
) -> Report:
    """`threshold` is as the user gave it, and `cut` is where scores were cut, if they were."""
    if train is not None:
        from ._assessment.training import read_train

        if _is_ranking(train):
            if cut is None or train.positive != evidence.positive:
                raise InputError(
                    "train is a Ranking with no threshold to go by. Pass train.at(threshold)."
                )
            train = train.at(cut)
        trained = read_train(_whole_rows(train, "train"), evidence.counts, evidence.positive)
        if isinstance(trained, Counts):
            trained = at_prevalence(trained, evidence.prevalence)
        evidence = replace(evidence, trained=[trained])
    if settings.method == "delong" and not evidence.ranks:
        raise InputError(
            "method 'delong' is for the ROC AUC of two classes. Pass scores=, or leave it out."
        )
    if cut is not None:
        from .scores.thresholds import Threshold, default_threshold

        goal = threshold.objective if isinstance(threshold, Threshold) else None
        settings = settings._replace(goal=goal)
        noted = [*noted, default_threshold()] if threshold is None else noted
    return Report(**vars(assess(evidence, settings, name, noted)), threshold=cut)


def _whole_rows(table: object, name: str) -> ConfusionCounts:
    if not isinstance(table, (Counts, ConfusionMatrix)):
        raise InputError(
            f"{name} is of type {type(table).__name__}; give Counts, a ConfusionMatrix or "
            "a Ranking, as count, confusion_matrix and rank return them."
        )
    for rows in cells_of(table.rows) if isinstance(table, Counts) else table.rows.cells.values():
        if rows % 1:
            raise InputError(
                f"{name} holds the count {rows}, but intervals need whole rows: counts "
                "must be whole numbers of at least 0. For weighted rows, pass weights= "
                "to count, confusion_matrix or rank."
            )
    check_has_rows(table.total, name)
    return table
