"""Intervals above two classes, in time linear in the cells that hold rows.

A Beta distribution is matched to the metric's jackknife variance, after adding the
one row that would hurt the metric most (for the lower limit) or help it most.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from math import fsum, isnan
from operator import add

from .distributions import matched_beta_quantile
from .formulas import Pair, Summed, Table


@dataclass(frozen=True)
class _Effect:
    """How the metric answers to one of a class's three counts."""

    of_each_row: float
    of_new_row: float
    bias: float


def jackknife_limits(
    metric: Summed,
    classes: Mapping[Hashable, Table],
    cells: Mapping[tuple[Hashable, Hashable], float],
    bounds: Pair,
    level: float,
) -> Pair:
    sums = metric.sums(list(classes.values()))
    seen = {key: c for key, c in classes.items() if c.tp or c.fp or c.fn}
    hit, alarm, miss = (
        {key: _effect(metric, sums, table, cell) for key, table in seen.items()}
        for cell in ("tp", "fp", "fn")
    )
    variance = fsum(
        rows * (hit[t].of_each_row if t == p else miss[t].of_each_row + alarm[p].of_each_row) ** 2
        for (t, p), rows in cells.items()
    )
    bias = fsum(e.bias for effects in (hit, alarm, miss) for e in effects.values())
    unseen_bias = _small_class_bias(list(seen.values())) if metric.is_biased_low else 0.0
    best = max(effect.of_new_row for effect in hit.values())
    worst = sum(min(e.of_new_row for e in effects.values()) for effects in (miss, alarm))
    lowest, highest = bounds
    width, value = highest - lowest, metric.finish(*sums)

    def limit(tail: float, shift: float, new_row: float) -> float:
        mean = (value + shift + new_row - lowest) / width
        spread = (variance + new_row**2) / width**2
        return lowest + width * matched_beta_quantile(tail, mean, spread)

    tail = (1 - level) / 2
    one_row = 1 / (sum(cells.values()) + 1)
    return (
        limit(tail, min(-bias, 0), min(worst, -one_row * (value - lowest) / width)),
        limit(
            1 - tail, max(-bias, 0) + unseen_bias, max(best, one_row * (highest - value) / width)
        ),
    )


def _effect(metric: Summed, sums: Sequence[float], table: Table, cell: str) -> _Effect:
    own = {"tp": table.tp, "fp": table.fp, "fn": table.fn}
    rest = [total - term for total, term in zip(sums, metric.terms(*own.values()))]
    rows = own[cell]

    def value_with(change: float) -> float:
        own[cell] = rows + change
        value = metric.finish(*map(add, rest, metric.terms(*own.values())))
        # Without its last row, a class drops out of a mean.
        return metric.finish(*rest) if isnan(value) and metric.is_mean else value

    # Among millions of rows, the effect of one would drown in rounding.
    step = max(1, rows // 10_000)
    value = value_with(0)
    up = (value_with(step) - value) / step
    down = (value - value_with(-step)) / step if rows >= step else up
    if isnan(down):
        down = up
    return _Effect(down, up, rows * (up - down) / step / 2)


def _small_class_bias(classes: Sequence[Table]) -> float:
    """F1 of a class with a row or two is too low by more than its counts can show."""
    return fsum((2 * c.tp + c.fp + c.fn + 1) ** -2 for c in classes) / len(classes) / 2
