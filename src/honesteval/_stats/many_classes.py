"""Intervals above two classes, in time linear in the cells that hold rows.

A Beta distribution is matched to the metric's jackknife variance, after adding the
one row that would hurt the metric most (for the lower limit) or help it most.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum, isnan

from .._core.metric import MATRIX_METRICS, Pair, Summed, range_of
from ..counts import ConfusionMatrix, Counts, per_class
from .distributions import matched_beta_quantile


@dataclass(frozen=True)
class _Effect:
    """How the metric answers to one of a class's three counts."""

    of_each_row: float
    of_new_row: float
    bias: float


def jackknife_limits(name: str, matrix: ConfusionMatrix, level: float) -> Pair:
    metric, classes = MATRIX_METRICS[name], per_class(matrix)
    sums = metric.sums(classes)
    seen = {label: c for label, c in zip(matrix.labels, classes) if c.tp or c.fp or c.fn}
    hit, alarm, miss = (
        {label: _effect(metric, sums, counts, cell) for label, counts in seen.items()}
        for cell in range(3)
    )
    variance = fsum(
        rows * (hit[t].of_each_row if t == p else miss[t].of_each_row + alarm[p].of_each_row) ** 2
        for (t, p), rows in matrix.cells.items()
    )
    bias = fsum(e.bias for effects in (hit, alarm, miss) for e in effects.values())
    doubt = _small_class_doubt(list(seen.values())) if name == "macro_f1" else 0.0
    best = max(effect.of_new_row for effect in hit.values())
    worst = sum(min(e.of_new_row for e in effects.values()) for effects in (miss, alarm))
    lowest, highest = range_of(name)
    width, value = highest - lowest, metric.finish(*sums)

    def limit(tail: float, shift: float, new_row: float) -> float:
        mean = (value + shift + new_row - lowest) / width
        spread = (variance + new_row**2) / width**2
        return lowest + width * matched_beta_quantile(tail, mean, spread)

    tail = (1 - level) / 2
    one_row = 1 / (matrix.total + 1)
    return (
        limit(tail, min(-bias, 0), min(worst, -one_row * (value - lowest) / width)),
        limit(1 - tail, max(-bias, 0) + doubt, max(best, one_row * (highest - value) / width)),
    )


def _effect(metric: Summed, sums: Sequence[float], counts: Counts, cell: int) -> _Effect:
    own = [counts.tp, counts.fp, counts.fn]
    rest = [total - term for total, term in zip(sums, metric.terms(*own))]
    rows = own[cell]

    def value_with(change: float) -> float:
        own[cell] = rows + change
        return metric.finish(*(a + b for a, b in zip(rest, metric.terms(*own))))

    # Among millions of rows, the effect of one would drown in rounding.
    step = max(1, rows // 10_000)
    value = value_with(0)
    up = (value_with(step) - value) / step
    down = (value - value_with(-step)) / step if rows >= step else up
    if isnan(down):
        down = up
    return _Effect(down, up, rows * (up - down) / step / 2)


def _small_class_doubt(classes: Sequence[Counts]) -> float:
    """F1 of a class with a row or two is too low by more than its counts can show."""
    return fsum((2 * c.tp + c.fp + c.fn + 1) ** -2 for c in classes) / len(classes) / 2
