"""The threshold with the highest merit, found without trying every score."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import chain
from math import inf, isnan, isqrt

from .._numerics.ranks import Ranks
from .._numerics.sorted_scores import as_threshold
from ..counts.two_classes import Counts, counts_at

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
