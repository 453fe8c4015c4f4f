"""Metrics of `Counts` or a `ConfusionMatrix`.

Each returns a float, and `nan` where its denominator is zero. Pass `undefined=`
to get a stand-in value there. A metric of one class needs `average=` ("macro",
"weighted" or "micro") for a matrix.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import wraps
from math import fsum, isfinite, isnan, nan
from typing import Any, Literal, ParamSpec

from ._inputs.arguments import quote, quote_all, read_choice, read_positive_number, to_number
from ._metrics.averages import Average
from ._metrics.cost import MatrixCost, cost_per_row
from ._metrics.count_ratios import (
    F1_SCORE,
    LR_NEGATIVE,
    LR_POSITIVE,
    NPV,
    PRECISION,
    RECALL,
    SPECIFICITY,
    YOUDEN,
)
from ._metrics.metric import Metric
from ._metrics.partial_auc import PartialAUC
from ._numerics.formulas import Ratio, divide
from ._tasks.registry import value_of
from .costs import CostMatrix, Costs, read_costs
from .counts import ConfusionMatrix, Counts
from .counts.confusion import ConfusionCounts, SingleLabelCounts, per_class
from .counts.two_classes import cells_of
from .errors import InputError

__all__ = [
    "Average",
    "Costs",
    "Metric",
    "PartialAUC",
    "accuracy",
    "balanced_accuracy",
    "cost",
    "f1",
    "fbeta",
    "kappa",
    "lr_negative",
    "lr_positive",
    "mcc",
    "npv",
    "ppv",
    "precision",
    "recall",
    "sensitivity",
    "specificity",
    "youden",
]


_Arguments = ParamSpec("_Arguments")
_Average = Literal["macro", "weighted", "micro"]


def _of_counts(metric: Callable[_Arguments, float]) -> Callable[_Arguments, float]:
    """Tell those who pass two columns, as scikit-learn's metrics take them, what to do."""

    @wraps(metric)
    def checked(*given: _Arguments.args, **named: _Arguments.kwargs) -> float:
        counts, name = given[0] if given else named.get("counts"), metric.__name__
        if not isinstance(counts, SingleLabelCounts):
            raise InputError(
                f"counts is of type {type(counts).__name__}, but a metric reads Counts or a "
                f"ConfusionMatrix. Count the rows first, as in metrics.{name}(count(y, p)), or "
                "with confusion_matrix(y, p) for more classes."
            )
        return metric(*given, **named)

    return checked


@_of_counts
def accuracy(counts: ConfusionCounts, *, undefined: float = nan) -> float:
    """The share of rows that are right.

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        undefined: The value to use where a denominator is 0.

    Returns:
        A share from 0 to 1; undefined without rows.

    >>> accuracy(Counts(tp=0, fp=0, fn=1, tn=99))  # and it catches nothing
    0.99
    """
    return _of_table("accuracy", counts, undefined)


@_of_counts
def precision(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The share of flagged rows that are positive: tp / (tp + fp). Also named `ppv`.

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        average: How to combine the classes, each taken against the rest: "macro" counts them
            equally, "weighted" by their true rows, and "micro" pools their counts. A matrix needs
            it. Without it, `Counts` give the positive class's value.
        undefined: The value to use where a denominator is 0.

    Returns:
        A share from 0 to 1; undefined if no row is flagged.

    >>> precision(Counts(tp=6, fp=2, fn=4, tn=8))
    0.75
    >>> precision(Counts(tp=0, fp=0, fn=1, tn=99))
    nan
    """
    return _of_class(PRECISION.ratio, counts, average, undefined)


@_of_counts
def recall(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The share of positives that are caught: tp / (tp + fn). Also named `sensitivity`.

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        average: How to combine the classes, each taken against the rest: "macro" counts them
            equally, "weighted" by their true rows, and "micro" pools their counts. A matrix needs
            it. Without it, `Counts` give the positive class's value.
        undefined: The value to use where a denominator is 0.

    Returns:
        A share from 0 to 1; undefined without positives.

    >>> recall(Counts(tp=6, fp=2, fn=4, tn=8))
    0.6
    >>> recall(ConfusionMatrix([[3, 1], [1, 1]], labels=["a", "b"]), average="macro")
    0.625
    """
    return _of_class(RECALL.ratio, counts, average, undefined)


@_of_counts
def specificity(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The share of negatives that are not flagged: tn / (tn + fp).

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        average: How to combine the classes, each taken against the rest: "macro" counts them
            equally, "weighted" by their true rows, and "micro" pools their counts. A matrix needs
            it. Without it, `Counts` give the positive class's value.
        undefined: The value to use where a denominator is 0.

    Returns:
        A share from 0 to 1; undefined without negatives.

    >>> specificity(Counts(tp=6, fp=2, fn=4, tn=8))
    0.8
    """
    return _of_class(SPECIFICITY.ratio, counts, average, undefined)


@_of_counts
def npv(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """Negative predictive value, the share of unflagged rows that are negative: tn / (tn + fn).

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        average: How to combine the classes, each taken against the rest: "macro" counts them
            equally, "weighted" by their true rows, and "micro" pools their counts. A matrix needs
            it. Without it, `Counts` give the positive class's value.
        undefined: The value to use where a denominator is 0.

    Returns:
        A share from 0 to 1; undefined if every row is flagged.

    >>> round(npv(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    0.667
    """
    return _of_class(NPV.ratio, counts, average, undefined)


@_of_counts
def f1(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The harmonic mean of precision and recall: 2 tp / (2 tp + fp + fn) (van Rijsbergen, 1979).

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        average: How to combine the classes, each taken against the rest: "macro" counts them
            equally, "weighted" by their true rows, and "micro" pools their counts. A matrix needs
            it. Without it, `Counts` give the positive class's value.
        undefined: The value to use where a denominator is 0.

    Returns:
        A value from 0 to 1; undefined if no row is positive or flagged.

    >>> f1(Counts(tp=2, fp=4, fn=0, tn=14))
    0.5
    """
    return _of_class(F1_SCORE.ratio, counts, average, undefined)


@_of_counts
def fbeta(
    counts: ConfusionCounts, beta: float, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """As F1, but a miss weighs as much as beta squared false alarms.

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        beta: A number above 0. Above 1 it favours recall, and below 1 precision.
        average: How to combine the classes, each taken against the rest: "macro" counts them
            equally, "weighted" by their true rows, and "micro" pools their counts. A matrix needs
            it. Without it, `Counts` give the positive class's value.
        undefined: The value to use where a denominator is 0.

    Returns:
        A value from 0 to 1; undefined if no row is positive or flagged.

    >>> fbeta(Counts(tp=6, fp=2, fn=4, tn=8), 2)
    0.625
    """
    weight = read_positive_number(beta, "beta") ** 2

    def ratio(tp: float, fp: float, fn: float, tn: float) -> tuple[float, float]:
        return (1 + weight) * tp, (1 + weight) * tp + weight * fn + fp

    return _of_class(ratio, counts, average, undefined)


@_of_counts
def balanced_accuracy(counts: ConfusionCounts, *, undefined: float = nan) -> float:
    """The mean of the classes' recalls. For a matrix, of the classes that occur in the truth.

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        undefined: The value to use where a denominator is 0.

    Returns:
        A value from 0 to 1. Guessing gets 1 over the number of classes.

    >>> round(balanced_accuracy(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    0.7
    """
    return _of_table("balanced_accuracy", counts, undefined)


@_of_counts
def mcc(counts: ConfusionCounts, *, undefined: float = nan) -> float:
    """The correlation of truth and prediction.

    Matthews (1975), and Gorodkin (2004) above two classes.

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        undefined: The value to use where a denominator is 0.

    Returns:
        A value from -1 to 1, and 0 for guessing; undefined if the truth or the predictions hold one
        class only.

    >>> round(mcc(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    0.408
    """
    return _of_table("mcc", counts, undefined)


@_of_counts
def kappa(
    counts: ConfusionCounts,
    *,
    undefined: float = nan,
    weighting: Literal["linear", "quadratic"] | None = None,
) -> float:
    """Agreement beyond chance: (accuracy - chance) / (1 - chance) (Cohen, 1960).

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        undefined: The value to use where a denominator is 0.
        weighting: For ordered classes: an error counts by how far apart the two grades are, or by
            the square of that. Grades stand one step apart in the order of `labels=`, or else of
            an ordered Categorical, an Enum or an ordered Arrow dictionary. Without such an order,
            numbers stand at their values, and words are refused.

    Returns:
        A value from -1 to 1, and 0 for guessing; undefined if the truth and the predictions are all
        the same class.

    >>> round(kappa(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    0.4
    >>> grades = ConfusionMatrix([[2, 0, 0], [0, 1, 1], [0, 0, 2]], labels=[1, 2, 3])
    >>> round(kappa(grades, weighting="quadratic"), 3)
    0.889
    """
    if weighting is not None:
        power = 1 if read_choice(weighting, "weighting", ("linear", "quadratic")) == "linear" else 2
        if isinstance(counts, ConfusionMatrix) and len(counts.labels) > 2:
            value = _weighted_kappa(counts, power)
            return _stand_in(undefined) if isnan(value) else value
    return _of_table("kappa", counts, undefined)


@_of_counts
def youden(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """Youden's J: recall + specificity - 1.

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        average: How to combine the classes, each taken against the rest: "macro" counts them
            equally, "weighted" by their true rows, and "micro" pools their counts. A matrix needs
            it. Without it, `Counts` give the positive class's value.
        undefined: The value to use where a denominator is 0.

    Returns:
        A value from -1 to 1, and 0 for guessing; undefined without positives or without negatives.

    >>> round(youden(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    0.4
    """
    return _of_class(YOUDEN.ratio, counts, average, undefined)


@_of_counts
def lr_positive(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The positive likelihood ratio: recall / (1 - specificity).

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        average: How to combine the classes, each taken against the rest: "macro" counts them
            equally, "weighted" by their true rows, and "micro" pools their counts. A matrix needs
            it. Without it, `Counts` give the positive class's value.
        undefined: The value to use where a denominator is 0.

    Returns:
        The factor by which a flag multiplies the odds of being positive. Higher is better, and it
        is infinite if only positives are flagged.

    >>> round(lr_positive(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    3.0
    """
    return _of_class(LR_POSITIVE.ratio, counts, average, undefined)


@_of_counts
def lr_negative(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The negative likelihood ratio: (1 - recall) / specificity.

    Args:
        counts: `Counts` from `count`, or a `ConfusionMatrix` from `confusion_matrix`.
        average: How to combine the classes, each taken against the rest: "macro" counts them
            equally, "weighted" by their true rows, and "micro" pools their counts. A matrix needs
            it. Without it, `Counts` give the positive class's value.
        undefined: The value to use where a denominator is 0.

    Returns:
        The factor by which the lack of a flag multiplies the odds of being positive. Lower is
        better, and it is infinite if only positives go unflagged.

    >>> round(lr_negative(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    0.5
    """
    return _of_class(LR_NEGATIVE.ratio, counts, average, undefined)


sensitivity, ppv = recall, precision


@_of_counts
def cost(counts: ConfusionCounts, costs: Costs | CostMatrix) -> float:
    """The total cost of the errors.

    Args:
        counts: `Counts` with `Costs`, or a `ConfusionMatrix` with a `CostMatrix`.
        costs: One price for each kind of error. Totals cannot take a column of prices.

    Returns:
        The sum over all rows, in the unit of the prices. Lower is better.

    >>> cost(Counts(tp=2, fp=4, fn=1, tn=13), Costs(fn=10, fp=1))
    14.0
    """
    if isinstance(counts, ConfusionMatrix):
        if not isinstance(costs, CostMatrix):
            raise InputError(
                "Costs need Counts. For a matrix m, give a CostMatrix, or m.one_vs_rest(label)."
            )
        read_costs(costs, counts.labels)
        return MatrixCost(costs).total(counts)
    if isinstance(costs, CostMatrix):
        raise InputError(
            "A CostMatrix goes by labels, and Counts hold none. Give Costs(fn=..., fp=...), or "
            "pass the rows' confusion_matrix."
        )
    if (checked := read_costs(costs)) is None:
        raise InputError("costs is None; give Costs(fn=..., fp=...).")
    return float(cost_per_row(checked).fraction(counts)[0])


def _of_table(name: str, counts: ConfusionCounts, undefined: float) -> float:
    stand_in = _stand_in(undefined)
    value = value_of(name, counts)
    return stand_in if isnan(value) else value


def _of_class(
    ratio: Ratio, counts: ConfusionCounts, average: _Average | None, undefined: float
) -> float:
    stand_in = _stand_in(undefined)
    if average is None and isinstance(counts, Counts):
        value = divide(*ratio(*cells_of(counts)))
    else:
        classes = [c for c in per_class(counts) if c.tp or c.fp or c.fn]
        how = read_choice(average, "average", ("macro", "weighted", "micro"))
        value = _average(ratio, classes, how, stand_in)
    return stand_in if isnan(value) else value


def _average(ratio: Ratio, classes: list[Counts], how: str, undefined: float) -> float:
    tables = list(map(cells_of, classes))
    if how == "micro":
        return divide(*ratio(*map(sum, zip((0, 0, 0, 0), *tables))))
    weights = [c.positives if how == "weighted" else 1 for c in classes]
    values = (divide(*ratio(*table)) for table in tables)
    terms = (w * (undefined if isnan(v) else v) for w, v in zip(weights, values) if w)
    return divide(fsum(terms), fsum(weights))


def _weighted_kappa(matrix: ConfusionMatrix, power: int) -> float:
    places = _places(matrix)
    grades, widest = matrix.labels, max(places.values()) - min(places.values())

    def distance(true: object, predicted: object) -> float:
        # An invalid answer is as far off as any can be.
        return (
            float(widest if predicted is None else abs(places[true] - places[predicted])) ** power
        )

    classes = {label: matrix.one_vs_rest(label) for label in (*grades, None)}
    seen = fsum(rows * distance(*cell) for cell, rows in matrix.cells.items())
    by_chance = fsum(
        classes[true].positives * (counts.tp + counts.fp) * distance(true, predicted)
        for true in grades
        for predicted, counts in classes.items()
    )
    return 1 - divide(seen * matrix.total, by_chance)


def _places(matrix: ConfusionMatrix) -> Mapping[object, float]:
    """Where each grade stands on its scale."""
    scale = matrix.labels
    if matrix.scales and not matrix.is_declared:
        whole = [order for order in matrix.scales if set(order) >= set(scale)]
        if len(whole) != 1:
            raise InputError(
                "weighting goes by the order of the grades, and the columns declare no single "
                f"order for {quote_all(scale)}. Pass labels= when you count the rows."
            )
        scale = whole[0]
    elif not matrix.is_declared:
        values = {label: _as_number(label) for label in scale}
        if all(map(isfinite, values.values())):
            return values
        if any(isinstance(label, str) for label in scale):
            raise InputError(
                f"weighting goes by the order of the labels, and {quote_all(scale)} are merely "
                "sorted as text. Pass labels= in their real order when you count the rows."
            )
    return {label: place for place, label in enumerate(scale)}


def _as_number(grade: Any) -> float:
    try:
        return float(grade)
    except (TypeError, ValueError):
        return nan


def _stand_in(undefined: object) -> float:
    number = float(to_number(undefined))
    if isnan(number) and not isinstance(undefined, float):
        raise InputError(f"undefined is {quote(undefined)}; give a number, such as 0.0.")
    return number
