"""Thresholds at which a share reaches its target with a stated confidence."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from itertools import takewhile
from math import ceil, floor, inf, log10

from .._inputs.float_widths import at_width
from .._metrics.metric import Metric
from .._numerics.ranks import Ranks
from .._numerics.sorted_scores import as_threshold
from .._sampling.evidence import Evidence, Settings
from ..counts.two_classes import counts_at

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
