"""Rows to consecutive blocks of time, with equal times kept together."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from .._inputs.arguments import to_number
from .._inputs.labels import pack
from .._inputs.times import Times
from ..errors import InputError


class Gap(NamedTuple):
    """How long before a later part the earlier rows must end."""

    times: Times
    length: float


def leave_gap(
    gap: Gap | None, earlier: list[int], later: Sequence[int], name: str, start: float | None = None
) -> list[int]:
    """The earlier rows, called `name`, that are more than the gap before the later ones start."""
    if gap is None:
        return earlier
    instants, ranks = gap.times.instants, gap.times.ranks
    start = instants[min(map(ranks.__getitem__, later))] if start is None else start
    end = bisect_left(instants, to_number(start) - gap.length)
    if kept := [row for row in earlier if ranks[row] < end]:
        return kept
    raise InputError(f"gap leaves no rows for {name}. Use a shorter gap, or longer parts.")


def assign_times(ranks: Sequence[int], sizes: Sequence[int]) -> Sequence[int]:
    """Each row's block, earliest first, with the blocks as near `sizes` as can be."""
    rows_at = Counter(ranks)
    times = sorted(rows_at)
    if len(times) < len(sizes):
        raise InputError(
            f"times holds {len(times)} distinct times, too few for {len(sizes)} parts, "
            "as equal times are never divided. Ask for fewer parts, or use finer times."
        )
    before = [0, *accumulate(map(rows_at.__getitem__, times))]
    block_of: dict[int, int] = {}
    start = 0
    for block, wanted in enumerate(accumulate(sizes)):
        end = bisect_left(before, wanted)
        if end > 0 and wanted - before[end - 1] < before[end] - wanted:
            end -= 1
        # Every block gets at least one time.
        end = min(max(end, start + 1), len(times) - (len(sizes) - block - 1))
        block_of.update(dict.fromkeys(times[start:end], block))
        start = end
    return pack(map(block_of.__getitem__, ranks), len(sizes))
