"""Intervals from the rows' effects on a figure, such as the difference of two models' metrics."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf, isinf, isnan, sqrt
from statistics import fmean, variance

from .distributions import gamma_quantile, matched_beta_quantile, normal_quantile, t_quantile
from .formulas import Pair

Triple = tuple[float, float, float]


def effect_limits(value: float, spread: float, new_rows: Pair, bounds: Pair, level: float) -> Pair:
    """A Beta, a Gamma or a normal, whichever fits the bounds, with the variance `spread`.

    Each limit is taken after one new row, which lowers or raises the value by `new_rows`.
    """
    lowest, highest = bounds
    tail, width = (1 - level) / 2, highest - lowest

    def limit(chance: float, new_row: float) -> float:
        mean, total = value + new_row, spread + new_row**2
        if isinf(width) and lowest == 0:
            return gamma_quantile(chance, mean, total)
        if isinf(width):
            return mean + normal_quantile(chance) * sqrt(total)
        return lowest + width * matched_beta_quantile(
            chance, (mean - lowest) / width, total / width**2
        )

    return limit(tail, -new_rows[0]), limit(1 - tail, new_rows[1])


def recovered_limits(first: Triple, second: Triple, correlation: float) -> Pair:
    """Of a difference, from each side's (low, value, high), however skewed (Zou and Donner)."""

    def margin(own: float, other: float) -> float:
        square = own * own + other * other - 2 * correlation * own * other
        return inf if isnan(square) else sqrt(max(square, 0))

    (low, value, high), (other_low, other, other_high) = first, second
    return (
        value - other - margin(value - low, other_high - other),
        value - other + margin(high - value, other - other_low),
    )


def corrected_t_limits(by_fold: Sequence[float], test_over_train: float, level: float) -> Pair:
    """Nadeau and Bengio's interval, which allows for the folds' shared training rows."""
    known = [value for value in by_fold if not (isnan(value) or isinf(value))]
    if len(known) < 2:
        return -inf, inf
    error = sqrt(variance(known) * (1 / len(known) + test_over_train))
    margin = -t_quantile((1 - level) / 2, len(known) - 1) * error if error else 0
    return fmean(known) - margin, fmean(known) + margin
