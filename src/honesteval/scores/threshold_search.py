"""The threshold with the highest merit, found without trying every score."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, takewhile
from math import ceil, floor, inf, isnan, isqrt, log10

from .._assessment.evidence import Evidence, Settings
from .._assessment.metric import Metric
from ..counts import Counts
from .columns import at_width
from .ranks import Ranks, counts_at
from .sorted_scores import as_threshold

# How good each (tp, fp) is among some rows: higher is better, and nan will not do.
Merits = Callable[[Sequence[float], Sequence[float], Counts], list[float]]

# Merits this close differ by rounding alone.
_TIE = 1e-13


def best_threshold(ranks: Ranks, merits: Merits) -> float | None:
    """Of equally good ones, the highest."""
    # Any other score adds false alarms to the next higher of these, and no catch.
    indexes, top = _contenders(ranks, merits), as_threshold(max(ranks.ends()))
    values = [*(as_threshold(ranks.positives.values[i]) for i in indexes), top, inf]
    (tp, fp), at_top = ranks.flagged_at(indexes), counts_at(ranks, top)
    found = merits([*tp, at_top.tp, 0], [*fp, at_top.fp, 0], counts_at(ranks, inf))
    enough = _as_good_as_best(found)
    return max((t for t, merit in zip(values, found) if merit >= enough), default=None)


def _contenders(ranks: Ranks, merits: Merits) -> list[int]:
    """Indexes of the positives' scores, less the blocks that cannot hold the best.

    No threshold in a block does better than its most catches with its fewest alarms.
    """
    last, sizes = len(ranks.positives.values) - 1, counts_at(ranks, inf)
    edges = [*range(0, last, isqrt(last) // 4 + 1), last]
    tp, fp = ranks.flagged_at(edges)
    at_edges, hopes = merits(tp, fp, sizes), merits(tp[:-1], fp[1:], sizes)
    enough = _as_good_as_best(at_edges)
    blocks = zip(edges, edges[1:], hopes, at_edges[1:])
    # The second test is for MaxFlagged, where the hope can be over the limit.
    kept = [range(a, b) for a, b, hope, at_end in blocks if hope >= enough or at_end >= enough]
    return [*chain.from_iterable(kept), last]


def _as_good_as_best(found: list[float]) -> float:
    best = max((merit for merit in found if not isnan(merit)), default=-inf)
    return best if best == inf else best - abs(best) * _TIE


# Whether the goal is shown to hold at a threshold.
IsSure = Callable[[float], bool]

# A promise of precision is tested from this many thresholds, which share its risk.
PRECISION_STARTS = 5
# Each threshold of the grid flags this many times the rows of the one before.
_STEP = 1.02
# A limit this share under its target is on it but for rounding.
_ROUNDING = 1e-10


def reaches(
    metric: Metric, evidence: Evidence, target: float, risk: float, effect: float | None = None
) -> bool:
    """Whether the lower limit that a report would give, with `risk` under it, is on target."""
    least = target * (1 - _ROUNDING)
    if not metric.value(evidence) >= least:
        return False
    low, _ = metric.interval(evidence, Settings(level=max(1 - 2 * risk, _ROUNDING)), effect)
    return low >= least


def for_recall(ranks: Ranks, is_sure: IsSure) -> float | None:
    """The highest of the positives' scores that is sure."""
    scores = ranks.positives.values
    sure = bisect_left(scores, True, key=lambda score: not is_sure(as_threshold(score)))
    return as_threshold(scores[sure - 1]) if sure else None


def for_specificity(ranks: Ranks, is_sure: IsSure) -> float | None:
    """Just above the lowest of the negatives' scores that is sure (Tong, Feng and Li, 2018).

    It is inf if that leaves no positive to catch, and None if not even inf is sure.
    """
    scores = ranks.negatives.values
    first = bisect_left(scores, True, key=lambda score: is_sure(_just_above(ranks, score)))
    if first == len(scores):
        return None
    threshold = _just_above(ranks, scores[first])
    return threshold if counts_at(ranks, threshold).tp else inf


def _just_above(ranks: Ranks, score: float) -> float:
    """A short number about a hundredth of the way to the next score, if one fits between."""
    higher = (
        scores[index]
        for scores in (ranks.positives.values, ranks.negatives.values)
        if (index := bisect_right(scores, score)) < len(scores)
    )
    following = min(map(as_threshold, higher), default=inf)
    if not 0 < following - score < inf:
        return following
    digits = 2 - floor(log10(following - score))
    threshold = round(score + 10.0**-digits, digits)
    return threshold if score < at_width(threshold, ranks.float_width) < following else following


def for_precision(ranks: Ranks, is_sure: IsSure, fewest: int) -> float | None:
    """Fixed-sequence tests from several starts, as in Learn then Test (Angelopoulos et al., 2021).

    Precision need not rise with the threshold, so the best-looking one flatters. The grid goes by
    the rows flagged, from the `fewest` that could be sure, and never by their labels. Each sequence
    stops at its first failure.
    """
    total = ranks.rows_flagged(-inf)
    for start in reversed(range(PRECISION_STARTS)):
        flagged = fewest * (total / fewest) ** (start / PRECISION_STARTS)
        if sure := list(takewhile(is_sure, _grid(ranks, flagged, total))):
            return max(sure, key=lambda threshold: (counts_at(ranks, threshold).tp, threshold))
    return None


def _grid(ranks: Ranks, flagged: float, total: float) -> Iterator[float]:
    """Falling thresholds, of which the first flags at least so many rows."""
    while flagged <= total:
        _, threshold = ranks.thresholds_around(ranks.rows_flagged, ceil(flagged) - 0.5)
        yield threshold
        if (reached := ranks.rows_flagged(threshold)) >= total:
            return
        flagged = min(reached * _STEP, total)
