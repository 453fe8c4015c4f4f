"""Intervals from a 2 x 2 table: Clopper-Pearson, and the tilted Dirichlet."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from math import ceil, inf, nan
from operator import add, sub
from typing import NamedTuple

from .distributions import beta_quantile
from .draws import gammas, stream
from .formulas import Pair, Ratio, Table, apply

Draws = Sequence[float]


class Tilted(NamedTuple):
    """Columns of likely tp, fp, fn and tn: with one more error in each class, or one more hit."""

    pessimistic: Sequence[Draws]
    optimistic: Sequence[Draws]


class Agreement(NamedTuple):
    """One class's rows, by which of two models got them right."""

    both: float
    only_first: float
    only_second: float
    neither: float


def clopper_pearson(hits: float, rows: float, level: float) -> Pair:
    if not rows:
        return nan, nan
    tail, misses = (1 - level) / 2, rows - hits
    low = beta_quantile(tail, hits, misses + 1) if hits > 0 else 0.0
    high = beta_quantile(1 - tail, hits + 1, misses) if misses > 0 else 1.0
    return low, high


def f1_limits(table: Table, level: float) -> Pair:
    """F1 is a rising function of tp / (tp + fp + fn), which is a binomial share."""
    low, high = clopper_pearson(table.tp, table.tp + table.fp + table.fn, level)
    return 2 * low / (1 + low), 2 * high / (1 + high)


def tilted_draws(table: Table, level: float) -> Tilted:
    tp, fp, fn, tn, one, another = _draw((*table, 1, 1), level)
    return Tilted(
        pessimistic=(tp, _plus(fp, one), _plus(fn, another), tn),
        optimistic=(_plus(tp, one), fp, fn, _plus(tn, another)),
    )


def tilted_limits(ratio: Ratio, draws: Tilted, level: float, lower_is_better: bool) -> Pair:
    lower, upper = reversed(draws) if lower_is_better else draws
    return _tails(apply(ratio, *lower), apply(ratio, *upper), level)


def paired_limits(
    ratio: Ratio, positives: Agreement, negatives: Agreement, level: float, lower_is_better: bool
) -> Pair:
    """Limits of a metric's difference, first minus second, where both judged the same rows."""
    *drawn, extra_positive, extra_negative = _draw((*positives, *negatives, 0.5, 0.5), level)

    def differences(favours_first: bool) -> Iterable[float]:
        first_p, second_p = _right_and_wrong(drawn[:4], extra_positive, favours_first)
        first_n, second_n = _right_and_wrong(drawn[4:], extra_negative, favours_first)
        values = (
            apply(ratio, tp, fp, fn, tn)
            for (tp, fn), (tn, fp) in ((first_p, first_n), (second_p, second_n))
        )
        return map(sub, *values)

    return _tails(differences(lower_is_better), differences(not lower_is_better), level)


def _right_and_wrong(
    agreement: Sequence[Draws], extra: Draws, favours_first: bool
) -> list[tuple[Draws, Draws]]:
    """Each model's rows of one class, with an imagined row that only one got right."""
    both, only_first, only_second, neither = agreement
    if favours_first:
        only_first = _plus(only_first, extra)
    else:
        only_second = _plus(only_second, extra)
    return [
        (_plus(both, own), _plus(other, neither))
        for own, other in ((only_first, only_second), (only_second, only_first))
    ]


def _draw(shapes: Iterable[float], level: float) -> list[list[float]]:
    # 100 draws fall in each tail: 4,000 in all at 95%.
    size = min(max(round(200 / (1 - level)), 4000), 200_000)
    draw = stream("interval")
    return [gammas(shape, size, draw) for shape in shapes]


def _plus(first: Iterable[float], second: Iterable[float]) -> list[float]:
    return list(map(add, first, second))


def _tails(lower: Iterable[float], upper: Iterable[float], level: float) -> Pair:
    """A draw without a value, such as one infinity less another, widens the limits."""
    lows = sorted(value if value == value else -inf for value in lower)
    highs = sorted(value if value == value else inf for value in upper)
    outside = ceil(round(len(lows) * (1 - level) / 2, 6)) or 1
    return lows[outside - 1], highs[-outside]
