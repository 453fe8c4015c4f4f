"""Logistic regression on a few columns, by Newton's method."""

from __future__ import annotations

from collections.abc import Sequence
from math import exp, fsum, inf, log, log1p
from operator import mul
from typing import NamedTuple

from .._stats.distributions import logistic
from .._stats.vectors import dot

_MOST_STEPS = 200
# In log odds: a step that ends the search, and the most that one moves a typical row.
_SETTLED, _LONGEST_STEP = 1e-7, 20
# A column is dropped where the others leave only this share of its sum of squares.
_COLLINEAR = 1e-24
# Probabilities of 0 and 1 are this far from their ends, so that they have log odds.
_CLIP = 1e-6


class Fit(NamedTuple):
    """Where a line parts the classes, no fit is best and the search does not converge."""

    log_odds: Sequence[float]
    loss: float
    has_converged: bool


def clipped_log_odds(chance: float) -> float:
    return log((chance + _CLIP) / (1 - chance + _CLIP))


def log_loss(share: float, log_odds: float) -> float:
    """Of a unit of weight, of which this share is positive."""
    wrong_side = (1 - share) * log_odds if log_odds > 0 else -share * log_odds
    return wrong_side + log1p(exp(-abs(log_odds)))


def fit_logistic(
    columns: Sequence[Sequence[float]],
    shares: Sequence[float],
    weights: Sequence[float],
    start: Sequence[float],
) -> Fit:
    """Add to the log odds in `start` the best intercept, and the best multiple of each column."""

    def loss(log_odds: Sequence[float]) -> float:
        return fsum(map(mul, weights, map(log_loss, shares, log_odds)))

    log_odds, columns = start, [[1.0] * len(start), *columns]
    for _ in range(_MOST_STEPS):
        chances = list(map(logistic, log_odds))
        curvature = [weight * p * (1 - p) for weight, p in zip(weights, chances)]
        residuals = [weight * (share - p) for weight, share, p in zip(weights, shares, chances)]
        if not (information := fsum(curvature)):
            break
        step = _newton_step(columns, curvature, residuals)
        if (reach := max(map(abs, step))) < _SETTLED:
            return Fit(log_odds, loss(log_odds), True)
        if not reach < inf:
            break
        part = min(1, _LONGEST_STEP / (abs(fsum(residuals)) / information or 1))
        # A step that moves no log odds by as much as 1 is sure to lower the loss.
        before = loss(log_odds) if reach > 1 else inf
        while part * reach > 1 and loss(_moved(log_odds, step, part)) > before:
            part /= 2
        log_odds = _moved(log_odds, step, part)
    return Fit(log_odds, loss(log_odds), False)


def _newton_step(
    columns: Sequence[Sequence[float]], curvature: Sequence[float], residuals: Sequence[float]
) -> Sequence[float]:
    """Each row's move. The columns are made orthogonal, so that each takes its step alone."""
    step = [0.0] * len(curvature)
    earlier: list[tuple[Sequence[float], Sequence[float], float]] = []
    for column in columns:
        size = dot(curvature, map(mul, column, column))
        for other, weighted, spread in earlier:
            column = _moved(column, other, -dot(weighted, column) / spread)
        weighted = list(map(mul, curvature, column))
        if (spread := dot(weighted, column)) > size * _COLLINEAR:
            earlier.append((column, weighted, spread))
            step = _moved(step, column, dot(residuals, column) / spread)
    return step


def _moved(values: Sequence[float], direction: Sequence[float], length: float) -> list[float]:
    return [value + length * move for value, move in zip(values, direction)]
