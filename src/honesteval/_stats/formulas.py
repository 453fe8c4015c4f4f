"""A metric's formula: a `Ratio` of a 2 x 2 table, or `Summed` over many classes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from math import fsum, inf, isnan, nan, nextafter
from typing import NamedTuple

Pair = tuple[float, float]
# From tp, fp, fn and tn to a numerator and a denominator.
Ratio = Callable[[float, float, float, float], Pair]


class TwoByTwo(NamedTuple):
    """One number for each outcome of a two-class rule."""

    tp: float
    fp: float
    fn: float
    tn: float

    def scaled(self, factors: Pair) -> TwoByTwo:
        """With the positives times the first factor, and the negatives times the second."""
        positive, negative = factors
        return TwoByTwo(
            self.tp * positive, self.fp * negative, self.fn * positive, self.tn * negative
        )

    def where(self, rows: TwoByTwo) -> TwoByTwo:
        """With 0 in each cell that holds no rows."""
        return TwoByTwo(*(cell if held else 0 for cell, held in zip(self, rows)))


def class_factors(positives: float, negatives: float, prevalence: float) -> Pair:
    """The factors for positives and negatives that give this prevalence and keep the total."""
    if not (positives and negatives):
        return 1, 1
    total = positives + negatives
    return prevalence * total / positives, (1 - prevalence) * total / negatives


def at_share(ratio: Ratio, prevalence: float | None) -> Ratio:
    """The ratio of a table that is first reweighted to a share of positives."""
    if prevalence is None:
        return ratio

    def reweighted(tp: float, fp: float, fn: float, tn: float) -> Pair:
        positive, negative = class_factors(tp + fn, fp + tn, prevalence)
        return ratio(tp * positive, fp * negative, fn * positive, tn * negative)

    return reweighted


def gradient(ratio: Ratio, cells: Sequence[float]) -> TwoByTwo:
    """A ratio's derivative in the weight of each cell.

    The step is imaginary (Squire and Trapp, 1998), so no digit is lost however large the counts.
    A formula must therefore be plain arithmetic, with a root written as `** 0.5`.
    """
    formula: Callable[..., tuple[complex, complex]] = ratio
    (top, bottom), (tp, fp, fn, tn) = ratio(*cells), cells
    if not bottom:
        return TwoByTwo(nan, nan, nan, nan)
    value, step = top / bottom, (tp + fp + fn + tn) * 1e-60j
    moved = (
        formula(tp + step, fp, fn, tn),
        formula(tp, fp + step, fn, tn),
        formula(tp, fp, fn + step, tn),
        formula(tp, fp, fn, tn + step),
    )
    return TwoByTwo(*[(up.imag - value * down.imag) / step.imag / bottom for up, down in moved])


def divide(numerator: float, denominator: float) -> float:
    """Nothing over nothing is undefined, and something over nothing is infinite."""
    return numerator / denominator if denominator else numerator * inf


def exact_sum(amounts: Sequence[float]) -> float:
    """Whole numbers are summed exactly, however large, and others the same in any order."""
    return sum(amounts) if set(map(type, amounts)) <= {int} else fsum(amounts)


class Summed(NamedTuple):
    """`finish` applied to the sums of each class's `terms` of its tp, fp and fn.

    In this form the influence of one row can be found without visiting every class.
    """

    terms: Callable[[float, float, float], Sequence[float]]
    finish: Callable[..., float]
    is_mean: bool = False
    # Whether tiny classes pull it down by more than the jackknife can see.
    is_biased_low: bool = False
    # The ratio that is averaged, if this is a mean.
    ratio: Ratio | None = None
    # Whether every class counts the same, so that a row of a rare one counts for more.
    is_macro: bool = True

    def sums(self, classes: Sequence[TwoByTwo]) -> list[float]:
        terms = [self.terms(0, 0, 0), *(self.terms(c.tp, c.fp, c.fn) for c in classes)]
        return list(map(exact_sum, zip(*terms)))


def class_mean(
    ratio: Ratio, undefined: float | None = nan, *, is_biased_low: bool = False
) -> Summed:
    """A ratio's mean over the classes that occur in the truth or the predictions.

    A class without a denominator counts as `undefined`, or with None is left out.
    """
    terms = partial(_term_of_mean, ratio, undefined)
    return Summed(terms, divide, is_mean=True, is_biased_low=is_biased_low, ratio=ratio)


def _term_of_mean(ratio: Ratio, undefined: float | None, tp: float, fp: float, fn: float) -> Pair:
    numerator, denominator = ratio(tp, fp, fn, 0)
    if denominator:
        return numerator / denominator, 1
    return (undefined, 1) if (fp or fn) and undefined is not None else (0, 0)


def weighted_mean(ratio: Ratio, *, is_biased_low: bool = False) -> Summed:
    """A ratio's mean over the classes, each weighted by its true rows."""
    terms = partial(_weighted_term, ratio)
    return Summed(terms, divide, True, is_biased_low, ratio, is_macro=False)


def _weighted_term(ratio: Ratio, tp: float, fp: float, fn: float) -> Pair:
    rows = tp + fn
    return (rows * divide(*ratio(tp, fp, fn, 0)), rows) if rows else (0, 0)


def pooled(ratio: Ratio) -> Summed:
    """A ratio of the classes' summed counts: the micro average."""
    return Summed(partial(_pooled_term, ratio), divide, is_mean=True, ratio=ratio, is_macro=False)


def _pooled_term(ratio: Ratio, tp: float, fp: float, fn: float) -> Pair:
    return ratio(tp, fp, fn, 0)


def bounded(value: float, limits: Pair, bounds: Pair = (0.0, 1.0)) -> Pair:
    """Limits that hold the value, differ, and stay in the metric's range."""
    low, high = limits
    if isnan(value) or isnan(low) or isnan(high):
        return nan, nan
    lowest, highest = map(float, bounds)
    low, high = max(min(low, value), lowest), min(max(high, value), highest)
    return (nextafter(low, lowest), nextafter(high, highest)) if low == high else (low, high)
