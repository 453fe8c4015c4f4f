"""Intervals from a 2 x 2 table: Clopper-Pearson, and the tilted Dirichlet."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import cos, inf, nan, sin, tau
from typing import NamedTuple

from .distributions import beta_quantile
from .formulas import Pair, Ratio, Table, apply, divide
from .lattice import HIGHEST_LEVEL, lattice_columns
from .weights import WeightedTable, WeightMoments

Draws = Sequence[float]
_ANGLES = 96


class Tilted(NamedTuple):
    """Columns of likely tp, fp, fn and tn: with one more error in each class, or one more hit."""

    pessimistic: Sequence[Draws]
    optimistic: Sequence[Draws]


def share_limits(hits: WeightMoments, misses: WeightMoments, pseudo: Pair, level: float) -> Pair:
    """Clopper-Pearson's limits, with the weights of a pseudo-observation of each kind."""
    if not hits.weight + misses.weight:
        return nan, nan

    def limit(tail: float, own: WeightMoments, other: WeightMoments) -> float:
        if not (own.typical and other.typical):
            return own.weight / (own.weight + other.weight)
        q = beta_quantile(tail, own.effective_size, other.effective_size)
        return (
            q if own.typical == other.typical else q / (q + other.typical / own.typical * (1 - q))
        )

    tail, (hit, miss) = (1 - level) / 2, pseudo
    return limit(tail, hits, misses.plus(miss)), limit(1 - tail, hits.plus(hit), misses)


def clopper_pearson(hits: float, rows: float, level: float) -> Pair:
    misses = max(rows - hits, 0)
    return share_limits(WeightMoments(hits, hits), WeightMoments(misses, misses), (1, 1), level)


def cell_limits(
    table: WeightedTable, hits: Sequence[str], misses: Sequence[str], level: float
) -> Pair:
    """The limits of the share of some cells among those and some others."""
    hit, miss = (max(getattr(table.pseudo, cell) for cell in cells) for cells in (hits, misses))
    return share_limits(table.moments(hits), table.moments(misses), (hit, miss), level)


def ellipse_limits(ratio: Ratio, table: WeightedTable, level: float) -> Pair:
    """Without draws: the extremes on the ellipse that recall's and specificity's limits span.

    For a quotient of the two, these are Fieller's limits.
    """
    tp, fp, fn, tn = table.weights
    rates, values = (tp / (tp + fn), tn / (tn + fp)), []
    ends = cell_limits(table, ["tp"], ["fn"], level), cell_limits(table, ["tn"], ["fp"], level)
    for angle in (tau * step / _ANGLES for step in range(_ANGLES)):
        moves = zip(rates, ends, (cos(angle), sin(angle)))
        recall, specificity = (rate + abs(x) * (own[x > 0] - rate) for rate, own, x in moves)
        cells = Table(tp=recall, fp=1 - specificity, fn=1 - recall, tn=specificity)
        values.append(divide(*ratio(*cells.scaled((tp + fn, tn + fp)))))
    return _tails(values, values, level=1)


@lru_cache(1)  # the metrics of one report share them
def tilted_draws(table: WeightedTable, level: float) -> Tilted | None:
    if level > HIGHEST_LEVEL:
        return None
    pessimistic, optimistic = (
        [table.moments([cell], with_pseudo=cell in gaining) for cell in table.weights._fields]
        for gaining in (("fp", "fn"), ("tp", "tn"))
    )
    return Tilted(lattice_columns(pessimistic, level), lattice_columns(optimistic, level))


def tilted_limits(ratio: Ratio, draws: Tilted | None, level: float, lower_is_better: bool) -> Pair:
    if draws is None:
        return nan, nan
    lower, upper = reversed(draws) if lower_is_better else draws
    return _tails(apply(ratio, *lower), apply(ratio, *upper), level)


def _tails(lower: Iterable[float], upper: Iterable[float], level: float) -> Pair:
    """A draw without a value, such as one infinity less another, widens the limits."""
    lows = sorted([value if value == value else -inf for value in lower])
    highs = sorted([value if value == value else inf for value in upper])
    outside = int(len(lows) * (1 - level) / 2)
    return lows[outside], highs[-1 - outside]
