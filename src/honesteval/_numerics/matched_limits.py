"""Limits from a variance, and limits of a difference from those of its two sides."""

from __future__ import annotations

from math import inf, isinf, isnan, sqrt

from .distributions import gamma_quantile, matched_beta_quantile, normal_quantile
from .formulas import Pair

Triple = tuple[float, float, float]


def matched_limits(value: float, variance: float, moves: Pair, bounds: Pair, level: float) -> Pair:
    """A Beta, a Gamma or a normal, whichever fits the bounds, with this variance.

    Each limit is taken after a pseudo-observation, which lowers or raises the value by `moves`.
    """
    lowest, highest = bounds
    tail, width = (1 - level) / 2, highest - lowest

    def limit(chance: float, move: float) -> float:
        mean, total = value + move, variance + move**2
        if isinf(width) and lowest == 0:
            return gamma_quantile(chance, mean, total)
        if isinf(width):
            return mean + normal_quantile(chance) * sqrt(total)
        return lowest + width * matched_beta_quantile(
            chance, (mean - lowest) / width, total / width**2
        )

    return limit(tail, -moves[0]), limit(1 - tail, moves[1])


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
