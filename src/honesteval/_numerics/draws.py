"""Seeded draws, built on `Random.random` alone.

That is the one method whose sequence Python promises to keep. Users' splits
depend on every detail of `stream`, `shuffle` and `deal`: do not change them.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence
from itertools import accumulate
from math import floor
from random import Random
from typing import Any

Draw = Callable[[], float]


def stream(purpose: str, *seeds: int) -> Draw:
    """Uniform draws, unrelated to those of data made with `random.seed(seed)`."""
    return Random(f"{purpose} {seeds}").random


def shuffle(items: list[Any], draw: Draw) -> None:
    """Fisher-Yates, in place."""
    for last in range(len(items) - 1, 0, -1):
        other = floor(draw() * (last + 1))
        items[last], items[other] = items[other], items[last]


def deal(sizes: Sequence[int], draw: Draw) -> Sequence[int]:
    """Each number `part`, `sizes[part]` times, in a uniformly random order."""
    rows = sum(sizes)
    if rows < 1000 or len(sizes) > 32:
        parts = [part for part, size in enumerate(sizes) for _ in range(size)]
        shuffle(parts, draw)
        return parts
    # One draw feeds five rows, which land in about the right shares.
    edges = [256 * total // rows for total in accumulate(sizes)]
    table = bytes(sum(byte >= edge for edge in edges) for byte in range(256))
    # Between 1 and 2, a float's bytes 1 to 5 are uniform; byte 0 is biased by rounding.
    words = [draw() + 1.0 for _ in range(rows // 5 + 1)]
    noise = bytearray(struct.pack(f"<{len(words)}d", *words))
    del noise[7::8], noise[6::7], noise[0::6]
    dealt = noise[:rows].translate(table)
    # Rows picked at random then move until the sizes are exact. No position is
    # treated differently from another, so every order stays equally likely.
    surplus = [dealt.count(part) - size for part, size in enumerate(sizes)]
    for short in range(len(sizes)):
        while surplus[short] < 0:
            row = floor(draw() * rows)
            if surplus[dealt[row]] > 0:
                surplus[dealt[row]] -= 1
                surplus[short] += 1
                dealt[row] = short
    return dealt
