"""Intervals from four counts: Clopper-Pearson, and the tilted Dirichlet."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import ceil, nan
from operator import add, sub

from .._core.metric import Pair, Ratio, apply
from ..counts import Counts, four
from .distributions import beta_quantile
from .draws import gammas, stream

Columns = Sequence[Sequence[float]]


def clopper_pearson(hits: float, rows: float, level: float) -> Pair:
    if not rows:
        return nan, nan
    tail, misses = (1 - level) / 2, rows - hits
    low = beta_quantile(tail, hits, misses + 1) if hits > 0 else 0.0
    high = beta_quantile(1 - tail, hits + 1, misses) if misses > 0 else 1.0
    return low, high


def f1_limits(counts: Counts, level: float) -> Pair:
    """F1 is a rising function of tp / (tp + fp + fn), which is a binomial share."""
    low, high = clopper_pearson(counts.tp, counts.tp + counts.fp + counts.fn, level)
    return 2 * low / (1 + low), 2 * high / (1 + high)


def tilted_draws(counts: Counts, level: float) -> tuple[Columns, Columns]:
    """Likely tables with one more error in each class, and with one more hit."""
    tp, fp, fn, tn, u, v = _draw((*four(counts), 1, 1), level)
    return (tp, _plus(fp, u), _plus(fn, v), tn), (_plus(tp, u), fp, fn, _plus(tn, v))


def tilted_limits(ratio: Ratio, lower: Columns, upper: Columns, level: float) -> Pair:
    return _tails(apply(ratio, *lower), apply(ratio, *upper), level)


def paired_limits(ratio: Ratio, cells: Sequence[float], level: float, is_cost: bool) -> Pair:
    """Limits of a metric's difference, a minus b, where both judged the same rows.

    `cells` counts the positives that both, only a, only b and neither got right,
    then the negatives likewise.
    """
    *drawn, u, v = _draw((*cells, 0.5, 0.5), level)

    def differences(favoured: int) -> Iterable[float]:
        tilted = list(drawn)
        tilted[favoured] = _plus(drawn[favoured], u)
        tilted[favoured + 4] = _plus(drawn[favoured + 4], v)
        a, b = (apply(ratio, *one_model(tilted, own)) for own in (1, 2))
        return map(sub, a, b)

    lowering, raising = (1, 2) if is_cost else (2, 1)
    return _tails(differences(lowering), differences(raising), level)


def one_model(cells: Columns, own: int) -> Columns:
    """Model 1's or model 2's tp, fp, fn and tn, from columns of the eight cells."""
    other = 3 - own
    pairs = ((0, own), (4 + other, 7), (other, 3), (4, 4 + own))
    return [_plus(cells[first], cells[second]) for first, second in pairs]


def _draw(shapes: Iterable[float], level: float) -> list[list[float]]:
    # 100 draws fall in each tail: 4,000 in all at 95%.
    size = min(max(round(200 / (1 - level)), 4000), 200_000)
    draw = stream("interval")
    return [gammas(shape, size, draw) for shape in shapes]


def _plus(first: Iterable[float], second: Iterable[float]) -> list[float]:
    return list(map(add, first, second))


def _tails(lower: Iterable[float], upper: Iterable[float], level: float) -> Pair:
    lows, highs = sorted(lower), sorted(upper)
    outside = ceil(round(len(lows) * (1 - level) / 2, 6)) or 1
    return lows[outside - 1], highs[-outside]
