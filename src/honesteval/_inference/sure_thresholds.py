"""Thresholds at which precision or specificity reaches its target with a stated confidence."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from functools import partial
from itertools import takewhile
from math import ceil, inf

from .._numerics.ranks import Ranks
from .._numerics.sorted_scores import as_threshold
from .._sampling.evidence import of_rows
from .._sampling.predictions import Predictions
from .._tasks.binary import BINARY
from .._tasks.goals import PRECISION_STARTS, is_kept, least_rows, risk_of
from ..counts.two_classes import counts_at
from ..goals import MinPrecision, MinSpecificity

# Each threshold of the grid flags this many times the rows of the one before.
_STEP = 1.02


def is_sure_at(
    ranks: Ranks, goal: MinPrecision | MinSpecificity, rows: Predictions | None, threshold: float
) -> bool:
    """`rows` has the groups, which can only weaken the evidence."""
    counts = counts_at(ranks, threshold)
    if not (is_sure := is_kept(goal, counts)) or rows is None or not rows.is_grouped:
        return is_sure
    evidence, level = of_rows(rows.cut(threshold)), max(1 - 2 * risk_of(goal), 0.5)
    if evidence.design.least_p > 1 - (goal.confidence or 0):
        return False
    return is_kept(goal, counts, BINARY[goal.bound].design_effect(evidence, level))


def for_specificity(ranks: Ranks, goal: MinSpecificity, rows: Predictions | None) -> float | None:
    """The lowest positive score that is sure, as in Tong, Feng and Li's method (2018).

    It is inf if only a threshold above them all is sure, and None if not even that is.
    """
    is_sure, scores = partial(is_sure_at, ranks, goal, rows), ranks.positives.values
    if not is_sure(inf):
        return None
    first = bisect_left(scores, True, key=lambda score: is_sure(as_threshold(score)))
    return as_threshold(scores[first]) if first < len(scores) else inf


def for_precision(ranks: Ranks, goal: MinPrecision, rows: Predictions | None) -> float | None:
    """Fixed-sequence tests from several starts, as in Learn then Test (Angelopoulos et al., 2021).

    Precision need not rise with the threshold, so the best-looking one flatters. The grid goes by
    the rows flagged and never by their labels. Each sequence stops at its first failure.
    """
    total, fewest = ranks.rows_flagged(-inf), least_rows(goal)
    for start in reversed(range(PRECISION_STARTS)):
        flagged = fewest * (total / fewest) ** (start / PRECISION_STARTS)
        sure = list(takewhile(partial(is_sure_at, ranks, goal, rows), _grid(ranks, flagged, total)))
        if sure:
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
