"""Each row's Brier and log loss, and their sums."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from math import hypot, inf, log, log1p
from operator import mul
from typing import NamedTuple

from .._stats.formulas import divide
from .._stats.influence import Cells
from .._stats.vectors import dot


class Losses(NamedTuple):
    """Sums over some rows, each with the weight w and the loss l."""

    weight: float
    squares: float
    total: float  # of w l
    first: float  # of w^2 l
    second: float  # of w^2 l^2
    worst: float

    @property
    def mean(self) -> float:
        return divide(self.total, self.weight)

    def cells(self) -> list[Cells]:
        """Two cells that have the rows' sums: one with no loss, and one with a typical loss."""
        typical = self.second / self.first if self.first else 0.0
        lossy = self.first / typical if typical else 0.0
        squares = max(self.squares - lossy, 0), lossy
        return [Cells((0, typical), squares, self.mean, 1 / self.weight)]


def sum_losses(
    losses: Sequence[float],
    weights: Sequence[float] | None,
    squares: Sequence[float] | None,
    *,
    is_sorted: bool = False,
) -> Losses:
    worst = max((*losses[:1], *losses[-1:]) if is_sorted else losses, default=0.0)
    if weights is None or squares is None:
        total = sum(losses)
        return Losses(len(losses), len(losses), total, total, hypot(*losses) ** 2, worst)
    total = inf if worst == inf else dot(weights, losses)
    second = dot(squares, map(mul, losses, losses))
    return Losses(sum(weights), sum(squares), total, dot(squares, losses), second, worst)


def pool_losses(parts: Iterable[Losses]) -> Losses:
    *sums, worst = zip(*parts)
    weight, squares, total, first, second = map(sum, sums)
    return Losses(weight, squares, total, first, second, max(worst))


def brier_losses(scores: Sequence[float], is_positive: bool) -> list[float]:
    errors = [1 - score for score in scores] if is_positive else scores
    return [error * error for error in errors]


def log_losses(scores: Sequence[float], is_positive: bool) -> list[float]:
    """Never clipped: an outcome that was given no chance costs infinity."""
    if is_positive:
        return [-log(score) if score > 0.0 else inf for score in scores]
    with suppress(ValueError):  # quicker than asking of each score whether it is 1
        return [-log1p(-score) for score in scores]
    return [-log1p(-score) if score < 1.0 else inf for score in scores]
