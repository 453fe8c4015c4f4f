"""The rising curve that best fits the outcomes, which needs no bins."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import groupby
from operator import attrgetter

from .._numerics.formulas import Pair
from .._numerics.reliability import Strand

_SCORE = attrgetter("score")


def isotonic_curve(strands: Iterable[Strand]) -> tuple[Pair, ...]:
    """By pooling adjacent violators. Each level stretch gives its two ends as (score, share)."""
    # Each holds its lowest and highest score, its positives and its weight.
    stretches: list[tuple[float, float, float, float]] = []
    for score, tied in groupby(sorted(strands, key=_SCORE), _SCORE):
        lowest, positives, weight = score, 0.0, 0.0
        for strand in tied:
            positives, weight = positives + strand.label * strand.weight, weight + strand.weight
        while stretches and stretches[-1][2] * weight >= positives * stretches[-1][3]:
            lowest, _, earlier_positives, earlier_weight = stretches.pop()
            positives, weight = positives + earlier_positives, weight + earlier_weight
        stretches.append((lowest, score, positives, weight))
    ends = ((end, positives / weight) for *own, positives, weight in stretches for end in own)
    return tuple(dict.fromkeys(ends))
