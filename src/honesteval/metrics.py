"""Metrics of `Counts` or a `ConfusionMatrix`.

Each returns a float, and `nan` where its denominator is zero. Pass `undefined=`
to get a stand-in value there. A metric of one class needs `average=` ("macro",
"weighted" or "micro") for a matrix.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps
from math import fsum, isnan, nan
from typing import ParamSpec

from ._inputs.arguments import quote, quote_all, read_choice, read_positive_number, to_number
from ._metrics.catalogue import TWO_CLASSES, cost_per_row, value_of
from ._numerics.formulas import Ratio, divide
from .costs import Costs, read_costs
from .counts import ConfusionMatrix, Counts
from .counts.confusion import ConfusionCounts, per_class
from .counts.two_classes import cells_of
from .errors import InputError

__all__ = [
    "Costs",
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


def _of_counts(metric: Callable[_Arguments, float]) -> Callable[_Arguments, float]:
    """Tell those who pass two columns, as scikit-learn's metrics take them, what to do."""

    @wraps(metric)
    def checked(*given: _Arguments.args, **named: _Arguments.kwargs) -> float:
        counts, name = given[0] if given else named.get("counts"), metric.__name__
        if not isinstance(counts, ConfusionCounts):
            raise InputError(
                f"counts is of type {type(counts).__name__}, but a metric reads Counts or a "
                f"ConfusionMatrix. Count the rows first, as in metrics.{name}(count(y, p)), or "
                "with confusion_matrix(y, p) for more classes."
            )
        return metric(*given, **named)

    return checked


@_of_counts
def accuracy(counts: ConfusionCounts, *, undefined: float = nan) -> float:
    """The share of rows that are right, from 0 to 1.

    >>> accuracy(Counts(tp=0, fp=0, fn=1, tn=99))  # and it catches nothing
    0.99
    """
    return _of_table("accuracy", counts, undefined)


@_of_counts
def precision(
    counts: ConfusionCounts, *, average: str | None = None, undefined: float = nan
) -> float:
    """tp / (tp + fp): the share of flagged rows that are positive, from 0 to 1.

    >>> precision(Counts(tp=0, fp=0, fn=1, tn=99))
    nan
    """
    return _of_class(TWO_CLASSES["precision"].ratio, counts, average, undefined)


@_of_counts
def recall(counts: ConfusionCounts, *, average: str | None = None, undefined: float = nan) -> float:
    """tp / (tp + fn): the share of positives that are caught, from 0 to 1."""
    return _of_class(TWO_CLASSES["recall"].ratio, counts, average, undefined)


@_of_counts
def specificity(
    counts: ConfusionCounts, *, average: str | None = None, undefined: float = nan
) -> float:
    """tn / (tn + fp): the share of negatives that are left alone, from 0 to 1."""
    return _of_class(TWO_CLASSES["specificity"].ratio, counts, average, undefined)


@_of_counts
def npv(counts: ConfusionCounts, *, average: str | None = None, undefined: float = nan) -> float:
    """tn / (tn + fn): the share of unflagged rows that are negative, from 0 to 1."""
    return _of_class(TWO_CLASSES["npv"].ratio, counts, average, undefined)


@_of_counts
def f1(counts: ConfusionCounts, *, average: str | None = None, undefined: float = nan) -> float:
    """2 tp / (2 tp + fp + fn), from 0 to 1 (van Rijsbergen, 1979).

    >>> f1(Counts(tp=2, fp=4, fn=0, tn=14))
    0.5
    """
    return _of_class(TWO_CLASSES["f1"].ratio, counts, average, undefined)


@_of_counts
def fbeta(
    counts: ConfusionCounts, beta: float, *, average: str | None = None, undefined: float = nan
) -> float:
    """F1 with a miss weighing beta squared false alarms, from 0 to 1."""
    weight = read_positive_number(beta, "beta") ** 2

    def ratio(tp: float, fp: float, fn: float, tn: float) -> tuple[float, float]:
        return (1 + weight) * tp, (1 + weight) * tp + weight * fn + fp

    return _of_class(ratio, counts, average, undefined)


@_of_counts
def balanced_accuracy(counts: ConfusionCounts, *, undefined: float = nan) -> float:
    """The mean of the classes' recalls, from 0 to 1. Guessing gets 1 / classes.

    For a matrix the mean is over the classes that occur in the truth.
    """
    return _of_table("balanced_accuracy", counts, undefined)


@_of_counts
def mcc(counts: ConfusionCounts, *, undefined: float = nan) -> float:
    """The correlation of truth and prediction, from -1 to 1. Guessing gets 0.

    Matthews (1975), and Gorodkin (2004) above two classes.
    """
    return _of_table("mcc", counts, undefined)


@_of_counts
def kappa(
    counts: ConfusionCounts, *, undefined: float = nan, weighting: str | None = None
) -> float:
    """(accuracy - chance) / (1 - chance), from -1 to 1 (Cohen, 1960).

    With a "linear" or "quadratic" `weighting`, an error counts by its distance in `labels`.
    """
    if weighting is not None:
        power = 1 if read_choice(weighting, "weighting", ("linear", "quadratic")) == "linear" else 2
        if isinstance(counts, ConfusionMatrix) and len(counts.labels) > 2:
            value = _weighted_kappa(counts, power)
            return _stand_in(undefined) if isnan(value) else value
    return _of_table("kappa", counts, undefined)


@_of_counts
def youden(counts: ConfusionCounts, *, average: str | None = None, undefined: float = nan) -> float:
    """Recall + specificity - 1, from -1 to 1. Guessing gets 0."""
    return _of_class(TWO_CLASSES["youden"].ratio, counts, average, undefined)


@_of_counts
def lr_positive(
    counts: ConfusionCounts, *, average: str | None = None, undefined: float = nan
) -> float:
    """Recall / (1 - specificity): how a flag multiplies the odds. It can be infinite."""
    return _of_class(TWO_CLASSES["lr_positive"].ratio, counts, average, undefined)


@_of_counts
def lr_negative(
    counts: ConfusionCounts, *, average: str | None = None, undefined: float = nan
) -> float:
    """(1 - recall) / specificity: how no flag multiplies the odds. Lower is better."""
    return _of_class(TWO_CLASSES["lr_negative"].ratio, counts, average, undefined)


sensitivity, ppv = recall, precision


@_of_counts
def cost(counts: Counts, costs: Costs) -> float:
    """The total cost of the misses and false alarms. Lower is better.

    >>> cost(Counts(tp=2, fp=4, fn=1, tn=13), Costs(fn=10, fp=1))
    14.0
    """
    if not isinstance(counts, Counts):
        raise InputError("cost needs Counts. For a matrix m, pass m.one_vs_rest(label).")
    if read_costs(costs) is None:
        raise InputError("costs is None; give Costs(fn=..., fp=...).")
    return float(cost_per_row(costs).fraction(counts)[0])


def _of_table(name: str, counts: ConfusionCounts, undefined: float) -> float:
    stand_in = _stand_in(undefined)
    value = value_of(name, counts)
    return stand_in if isnan(value) else value


def _of_class(
    ratio: Ratio | None, counts: ConfusionCounts, average: str | None, undefined: float
) -> float:
    assert ratio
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
    if not matrix.is_declared and any(isinstance(label, str) for label in matrix.labels):
        raise InputError(
            f"weighting goes by the order of the labels, and {quote_all(matrix.labels)} are merely "
            "sorted as text. Pass labels= in their real order when you count the rows."
        )
    grades = {label: grade for grade, label in enumerate(matrix.labels)}

    def distance(true: object, predicted: object) -> float:
        # An invalid answer is as far off as any can be.
        return (
            float(len(grades) - 1 if predicted is None else abs(grades[true] - grades[predicted]))
            ** power
        )

    classes = {label: matrix.one_vs_rest(label) for label in (*grades, None)}
    seen = fsum(rows * distance(*cell) for cell, rows in matrix.cells.items())
    by_chance = fsum(
        classes[true].positives * (counts.tp + counts.fp) * distance(true, predicted)
        for true in grades
        for predicted, counts in classes.items()
    )
    return 1 - divide(seen * matrix.total, by_chance)


def _stand_in(undefined: object) -> float:
    number = float(to_number(undefined))
    if isnan(number) and not isinstance(undefined, float):
        raise InputError(f"undefined is {quote(undefined)}; give a number, such as 0.0.")
    return number
