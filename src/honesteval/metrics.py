"""Metrics of `Counts` or a `ConfusionMatrix`.

Each returns a float, and `nan` where its denominator is zero. Pass `undefined=`
to get a stand-in value there. A metric of one class needs `average=` ("macro",
"weighted" or "micro") for a matrix.

Each formula stands above its function, as a numerator and a denominator, with the `Metric`
that reports, thresholds and comparisons read.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from inspect import cleandoc
from math import fsum, isfinite, isnan, nan, sqrt
from typing import TYPE_CHECKING, Any, Literal, ParamSpec

from ._assessment.metric import POSITIVE, SIGNED, CountRatio, Metric, Share, TwoClassMean
from ._folders import from_folders
from ._inputs.arguments import quote, quote_all, read_choice, read_positive_number, to_number
from ._stats.formulas import Pair, Ratio, Summed, class_mean, divide, weighted_mean
from .costs import Costs, Pricing, read_costs
from .counts import ConfusionCounts, ConfusionMatrix, Counts, SingleLabelCounts, cells_of, per_class
from .errors import InputError
from .intervals import Method

if TYPE_CHECKING:
    from .analyses.averages import Average
    from .scores.prices import CostMatrix
    from .scores.score_metrics import PartialAUC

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


_ARGUMENTS = {
    "counts": "    counts: What `count` or `confusion_matrix` returns.\n",
    "average": (
        '    average: How to combine the classes, each taken against the rest: "macro" counts\n'
        '        them equally, "weighted" by their true rows, and "micro" pools their counts.\n'
        "        A matrix needs it. Without it, `Counts` give the positive class's value.\n"
    ),
    "undefined": "    undefined: The value to use where a denominator is 0.\n",
}


def _of_counts(metric: Callable[_Arguments, float]) -> Callable[_Arguments, float]:
    """Add the help on the shared arguments, and tell those who pass two columns what to do."""
    if (doc := cleandoc(metric.__doc__ or "")) and "counts:" not in doc:
        names = [name for name in metric.__annotations__ if name in _ARGUMENTS]
        doc = doc if "Args:" in doc else doc.replace("Returns:", "Args:\n\nReturns:")
        metric.__doc__ = doc.replace(
            "Args:\n", "Args:\n" + "".join(map(_ARGUMENTS.__getitem__, names))
        )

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


def _accuracy(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp + tn, tp + fp + fn + tn


ACCURACY = Share("accuracy", "accuracy", _accuracy, has_mcnemar=True)


@_of_counts
def accuracy(counts: ConfusionCounts, *, undefined: float = nan) -> float:
    """The share of rows that are right.

    Returns:
        A share from 0 to 1; undefined without rows.

    >>> accuracy(Counts(tp=0, fp=0, fn=1, tn=99))  # and it catches nothing
    0.99
    """
    return _of_table("accuracy", counts, undefined)


def precision_ratio(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp, tp + fp  # tp / (tp + fp)


PRECISION = Share("precision", "precision", precision_ratio, aliases=("ppv",))


@_of_counts
def precision(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The share of flagged rows that are positive: tp / (tp + fp). Also named `ppv`.

    Returns:
        A share from 0 to 1; undefined if no row is flagged.

    >>> precision(Counts(tp=6, fp=2, fn=4, tn=8))
    0.75
    >>> precision(Counts(tp=0, fp=0, fn=1, tn=99))
    nan
    """
    return _of_class(PRECISION.ratio, counts, average, undefined)


def recall_ratio(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp, tp + fn  # tp / (tp + fn)


RECALL = Share(
    "recall",
    "recall",
    recall_ratio,
    aliases=("sensitivity",),
    has_mcnemar=True,
    row_noun="positive",
)


@_of_counts
def recall(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The share of positives that are caught: tp / (tp + fn). Also named `sensitivity`.

    Returns:
        A share from 0 to 1; undefined without positives.

    >>> recall(Counts(tp=6, fp=2, fn=4, tn=8))
    0.6
    >>> recall(ConfusionMatrix([[3, 1], [1, 1]], labels=["a", "b"]), average="macro")
    0.625
    """
    return _of_class(RECALL.ratio, counts, average, undefined)


def _specificity(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tn, tn + fp


SPECIFICITY = Share(
    "specificity", "specificity", _specificity, has_mcnemar=True, row_noun="negative"
)


@_of_counts
def specificity(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The share of negatives that are not flagged: tn / (tn + fp).

    Returns:
        A share from 0 to 1; undefined without negatives.

    >>> specificity(Counts(tp=6, fp=2, fn=4, tn=8))
    0.8
    """
    return _of_class(SPECIFICITY.ratio, counts, average, undefined)


def _npv(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tn, tn + fn


NPV = Share("npv", "NPV", _npv)


@_of_counts
def npv(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """Negative predictive value, the share of unflagged rows that are negative: tn / (tn + fn).

    Returns:
        A share from 0 to 1; undefined if every row is flagged.

    >>> round(npv(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    0.667
    """
    return _of_class(NPV.ratio, counts, average, undefined)


def f1_ratio(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return 2 * tp, 2 * tp + fp + fn


_MAPPED = Method(
    "Clopper-Pearson",
    "Clopper and Pearson's exact method (1934) for the share J = tp / (tp + fp + fn), with its "
    "limits mapped to F1 = 2J / (1 + J)",
)
F1_SCORE = Share("f1", "F1", f1_ratio, exact_method=_MAPPED)
MEAN_F1 = class_mean(f1_ratio, is_biased_low=True)
F1_BY_SIZE = weighted_mean(f1_ratio, is_biased_low=True)
TWO_CLASS_F1S = (
    TwoClassMean("macro_f1", "macro F1", MEAN_F1),
    TwoClassMean("weighted_f1", "weighted F1", F1_BY_SIZE),
)


@_of_counts
def f1(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The harmonic mean of precision and recall: 2 tp / (2 tp + fp + fn) (van Rijsbergen, 1979).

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
        beta: A number above 0. Above 1 it favours recall, and below 1 precision.

    Returns:
        A value from 0 to 1; undefined if no row is positive or flagged.

    >>> fbeta(Counts(tp=6, fp=2, fn=4, tn=8), 2)
    0.625
    """
    weight = read_positive_number(beta, "beta") ** 2

    def ratio(tp: float, fp: float, fn: float, tn: float) -> tuple[float, float]:
        return (1 + weight) * tp, (1 + weight) * tp + weight * fn + fp

    return _of_class(ratio, counts, average, undefined)


def _balanced_accuracy(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp * (fp + tn) + tn * (tp + fn), 2 * (tp + fn) * (fp + tn)


BALANCED_ACCURACY = CountRatio("balanced_accuracy", "balanced accuracy", _balanced_accuracy)


@_of_counts
def balanced_accuracy(counts: ConfusionCounts, *, undefined: float = nan) -> float:
    """The mean of the classes' recalls. For a matrix, of the classes that occur in the truth.

    Returns:
        A value from 0 to 1. Guessing gets 1 over the number of classes.

    >>> round(balanced_accuracy(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    0.7
    """
    return _of_table("balanced_accuracy", counts, undefined)


def _mcc(tp: float, fp: float, fn: float, tn: float) -> Pair:
    agreement = tp * tn - fp * fn
    if fp == fn == 0 or tp == tn == 0:
        return agreement, tp * tn + fp * fn  # exactly 1 or -1, whatever a root rounds to
    return agreement, ((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)) ** 0.5


def _margins(tp: float, fp: float, fn: float) -> Sequence[float]:
    true, predicted = tp + fn, tp + fp
    return tp, true, predicted, true * predicted, true * true, predicted * predicted


def _matrix_mcc(
    right: float, true: float, predicted: float, chance: float, *squares: float
) -> float:
    true_squares, predicted_squares = squares
    spread = max(true * true - true_squares, 0) * max(predicted * predicted - predicted_squares, 0)
    return divide(right * (true + predicted) - 2 * chance if spread else 0, 2 * sqrt(spread))


MCC = CountRatio("mcc", "MCC", _mcc, bounds=SIGNED)
MCC_OF_CLASSES = Summed(_margins, _matrix_mcc)


@_of_counts
def mcc(counts: ConfusionCounts, *, undefined: float = nan) -> float:
    """The correlation of truth and prediction.

    Matthews (1975), and Gorodkin (2004) above two classes.

    Returns:
        A value from -1 to 1, and 0 for guessing; undefined if the truth or the predictions hold one
        class only.

    >>> round(mcc(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    0.408
    """
    return _of_table("mcc", counts, undefined)


def _kappa(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return 2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)


def _matrix_kappa(right: float, true: float, predicted: float, chance: float, *_: float) -> float:
    room = true * predicted - chance
    return divide(right * (true + predicted) - 2 * chance if room else 0, 2 * room)


KAPPA = CountRatio("kappa", "kappa", _kappa, bounds=SIGNED)
KAPPA_OF_CLASSES = Summed(_margins, _matrix_kappa)


@_of_counts
def kappa(
    counts: ConfusionCounts,
    *,
    undefined: float = nan,
    weighting: Literal["linear", "quadratic"] | None = None,
) -> float:
    """Agreement beyond chance: (accuracy - chance) / (1 - chance) (Cohen, 1960).

    Args:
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


def _youden(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp * tn - fp * fn, (tp + fn) * (fp + tn)


YOUDEN = CountRatio("youden", "Youden's J", _youden, bounds=SIGNED)


@_of_counts
def youden(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """Youden's J: recall + specificity - 1.

    Returns:
        A value from -1 to 1, and 0 for guessing; undefined without positives or without negatives.

    >>> round(youden(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    0.4
    """
    return _of_class(YOUDEN.ratio, counts, average, undefined)


def _lr_positive(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp * (fp + tn), fp * (tp + fn)


LR_POSITIVE = CountRatio("lr_positive", "LR+", _lr_positive, bounds=POSITIVE, is_skewed=True)


@_of_counts
def lr_positive(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The positive likelihood ratio: recall / (1 - specificity).

    Returns:
        The factor by which a flag multiplies the odds of being positive. Higher is better, and it
        is infinite if only positives are flagged.

    >>> round(lr_positive(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    3.0
    """
    return _of_class(LR_POSITIVE.ratio, counts, average, undefined)


def _lr_negative(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return fn * (fp + tn), tn * (tp + fn)


LR_NEGATIVE = CountRatio(
    "lr_negative", "LR-", _lr_negative, bounds=POSITIVE, is_skewed=True, lower_is_better=True
)


@_of_counts
def lr_negative(
    counts: ConfusionCounts, *, average: _Average | None = None, undefined: float = nan
) -> float:
    """The negative likelihood ratio: (1 - recall) / specificity.

    Returns:
        The factor by which the lack of a flag multiplies the odds of being positive. Lower is
        better, and it is infinite if only positives go unflagged.

    >>> round(lr_negative(Counts(tp=6, fp=2, fn=4, tn=8)), 3)
    0.5
    """
    return _of_class(LR_NEGATIVE.ratio, counts, average, undefined)


sensitivity, ppv = recall, precision


def _false_positive_rate(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return fp, fp + tn


def _false_negative_rate(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return fn, tp + fn


def _flagged(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp + fp, tp + fp + fn + tn


def _positive_share(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp + fn, tp + fp + fn + tn


# A report works these out when asked. They have no function.
_ERROR_RATE: dict[str, Any] = {"lower_is_better": True, "has_mcnemar": True}
FALSE_POSITIVE_RATE = Share(
    "false_positive_rate",
    "false positive rate",
    _false_positive_rate,
    aliases=("fpr",),
    row_noun="negative",
    **_ERROR_RATE,
)
FALSE_NEGATIVE_RATE = Share(
    "false_negative_rate",
    "false negative rate",
    _false_negative_rate,
    aliases=("fnr",),
    row_noun="positive",
    **_ERROR_RATE,
)
# It is the work of reviewing, so a bar on it is a budget.
FLAGGED_SHARE = Share("flagged_share", "share flagged", _flagged, lower_is_better=True)
POSITIVE_SHARE = Share("positive_share", "positive share", _positive_share)


def cost_ratio(miss: float, alarm: float, tp: float, fp: float, fn: float, tn: float) -> Pair:
    return fn * miss + fp * alarm, tp + fp + fn + tn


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
    is_matrix = isinstance(costs, Pricing) and not isinstance(costs, Costs)
    if isinstance(counts, ConfusionMatrix):
        if not is_matrix:
            raise InputError(
                "Costs need Counts. For a matrix m, give a CostMatrix, or m.one_vs_rest(label)."
            )
        read_costs(costs, counts.labels)
        return counts.task.loss(counts, costs)
    if is_matrix:
        raise InputError(
            "A CostMatrix goes by labels, and Counts hold none. Give Costs(fn=..., fp=...), or "
            "pass the rows' confusion_matrix."
        )
    if (checked := read_costs(costs)) is None:
        raise InputError("costs is None; give Costs(fn=..., fp=...).")
    return float(counts.task.loss(counts, checked))


def _of_table(name: str, counts: ConfusionCounts, undefined: float) -> float:
    stand_in = _stand_in(undefined)
    value = counts.task[name].of_counts(counts)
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


if not TYPE_CHECKING:
    _HOMES = {"Average": "analyses.averages", "PartialAUC": "scores.score_metrics"}
    __getattr__ = from_folders(__name__, _HOMES)
