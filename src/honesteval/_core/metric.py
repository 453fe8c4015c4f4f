"""Every count metric, defined once. Reports, goals and folds find them by name."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from math import fsum, nan, sqrt

from .._inputs.arguments import quote, read_positive_number
from ..counts import ConfusionMatrix, Counts, Outcome, four, per_class
from ..errors import InputError
from .value import settle

Pair = tuple[float, float]
# From tp, fp, fn and tn to a numerator and a denominator.
Ratio = Callable[[float, float, float, float], Pair]


@dataclass(frozen=True, kw_only=True)
class Costs:
    """What one miss (`fn`) and one false alarm (`fp`) cost, in any one unit.

    >>> Costs(fn=10, fp=1)
    Costs(fn=10, fp=1)
    """

    fn: float
    fp: float

    def __post_init__(self) -> None:
        miss = read_positive_number(self.fn, "The cost fn")
        settle(self, fn=miss, fp=read_positive_number(self.fp, "The cost fp"))

    def __str__(self) -> str:
        return f"a miss costs {self.fn:,.10g} and a false alarm {self.fp:,.10g}"


def read_costs(costs: object, classes: int = 2) -> Costs | None:
    """The `costs=` argument."""
    if costs is None:
        return None
    if not isinstance(costs, Costs):
        raise InputError(f"costs is {quote(costs)}; give Costs(fn=..., fp=...).")
    if classes > 2:
        raise InputError(
            f"costs price misses and false alarms, which need two classes, but there "
            f"are {classes}. Leave costs out, or take one class against the rest."
        )
    return costs


def divide(numerator: float, denominator: float) -> float:
    return numerator / denominator if denominator else nan


def _balanced_accuracy(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp * (fp + tn) + tn * (tp + fn), 2 * (tp + fn) * (fp + tn)


def _mcc(tp: float, fp: float, fn: float, tn: float) -> Pair:
    agreement = tp * tn - fp * fn
    if fp == fn == 0 or tp == tn == 0:
        return agreement, abs(agreement)  # exactly 1 or -1, whatever sqrt rounds to
    return agreement, sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


def _kappa(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return 2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)


# These are shown as the fractions that they are.
PLAIN_RATIOS: dict[str, Ratio] = {
    "accuracy": lambda tp, fp, fn, tn: (tp + tn, tp + fp + fn + tn),
    "precision": lambda tp, fp, fn, tn: (tp, tp + fp),
    "recall": lambda tp, fp, fn, tn: (tp, tp + fn),
    "f1": lambda tp, fp, fn, tn: (2 * tp, 2 * tp + fp + fn),
    "specificity": lambda tp, fp, fn, tn: (tn, tn + fp),
    "npv": lambda tp, fp, fn, tn: (tn, tn + fn),
}
RATIOS: dict[str, Ratio] = {
    **PLAIN_RATIOS,
    "balanced_accuracy": _balanced_accuracy,
    "mcc": _mcc,
    "kappa": _kappa,
}


def ratio_of(name: str, costs: Costs | None = None) -> Ratio:
    """A two-class metric. With costs, "cost" is the cost per row."""
    if name == "cost" and costs:
        miss, alarm = costs.fn, costs.fp
        return lambda tp, fp, fn, tn: (fn * miss + fp * alarm, tp + fp + fn + tn)
    return RATIOS[name]


def apply(ratio: Ratio, *columns: Iterable[float]) -> list[float]:
    """A metric's values over columns of tp, fp, fn and tn."""
    return [top / bottom if bottom else nan for top, bottom in map(ratio, *columns)]


def range_of(name: str, costs: Costs | None = None) -> Pair:
    if name == "cost" and costs:
        return 0.0, max(costs.fn, costs.fp)
    return (-1.0 if name in ("mcc", "kappa") else 0.0), 1.0


@dataclass(frozen=True)
class Summed:
    """A metric of many classes: `finish` applied to the sums of per-class terms.

    In this form the effect of one row can be found without visiting every class.
    """

    terms: Callable[[float, float, float], Sequence[float]]
    finish: Callable[..., float]

    def sums(self, classes: Iterable[Counts]) -> list[float]:
        terms = [self.terms(0, 0, 0), *(self.terms(c.tp, c.fp, c.fn) for c in classes)]
        # Whole numbers are summed exactly, however large.
        return [
            sum(column) if set(map(type, column)) == {int} else fsum(column)
            for column in zip(*terms)
        ]


def _mean_of(name: str) -> Summed:
    def terms(tp: float, fp: float, fn: float) -> Pair:
        numerator, denominator = RATIOS[name](tp, fp, fn, 0)
        return (numerator / denominator, 1) if denominator else (0, 0)

    return Summed(terms, divide)


def _margins(tp: float, fp: float, fn: float) -> Sequence[float]:
    true, said = tp + fn, tp + fp
    return tp, true, said, true * said, true * true, said * said


def _matrix_mcc(
    right: float, true: float, said: float, both: float, true2: float, said2: float
) -> float:
    spread = max(true * true - true2, 0) * max(said * said - said2, 0)
    return divide(right * (true + said) - 2 * both, 2 * sqrt(spread))


def _matrix_kappa(right: float, true: float, said: float, both: float, *_: float) -> float:
    return divide(right * (true + said) - 2 * both, 2 * (true * said - both))


MATRIX_METRICS = {
    "accuracy": Summed(lambda tp, fp, fn: (tp, tp + fn), divide),
    "balanced_accuracy": _mean_of("recall"),
    "macro_precision": _mean_of("precision"),
    "macro_recall": _mean_of("recall"),
    "macro_f1": _mean_of("f1"),
    "mcc": Summed(_margins, _matrix_mcc),
    "kappa": Summed(_margins, _matrix_kappa),
}


def metric_names(outcome: Outcome, costs: Costs | None = None) -> list[str]:
    if isinstance(outcome, ConfusionMatrix):
        return list(MATRIX_METRICS)
    return [*RATIOS, "cost"] if costs else list(RATIOS)


def value_of(name: str, table: Outcome | Sequence[Counts], costs: Costs | None = None) -> float:
    """A metric of two classes, of a matrix, or of each class against the rest."""
    if isinstance(table, Counts):
        return divide(*ratio_of(name, costs)(*four(table)))
    classes = per_class(table) if isinstance(table, ConfusionMatrix) else table
    if name.startswith("macro_"):
        return average_over(RATIOS[name.removeprefix("macro_")], classes, "macro")
    metric = MATRIX_METRICS[name]
    return min(max(metric.finish(*metric.sums(classes)), -1.0), 1.0)


def average_over(
    ratio: Ratio, classes: Sequence[Counts], how: str, undefined: float = nan
) -> float:
    """A two-class metric, averaged over the classes that occur in either column."""
    seen = [c for c in classes if c.tp or c.fp or c.fn]
    if how == "micro":
        return divide(*ratio(*map(sum, zip((0, 0, 0, 0), *map(four, seen)))))
    weights = [c.positives if how == "weighted" else 1 for c in seen]
    values = (
        top / bottom if bottom else undefined for top, bottom in (ratio(*four(c)) for c in seen)
    )
    return divide(fsum(w * v for w, v in zip(weights, values) if w), fsum(weights))


def title_of(name: str) -> str:
    """A metric's name as tables print it."""
    words = name.split("_")
    return " ".join(w.upper() if w in ("f1", "npv", "mcc", "roc", "auc") else w for w in words)
