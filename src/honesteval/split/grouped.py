"""Whole groups to parts. A seed's result is promised: change none of it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import floor, fsum

from .._inputs.labels import Coded, pack
from .._numerics.draws import Draw
from ..errors import InputError

TOLERANCE = 0.25

# A group's share of each class that it holds. The class _ALL stands for all rows.
Profile = list[tuple[int, float]]
_ALL = -1


def assign_groups(
    classes: Coded, groups: Coded, shares: Sequence[float], draw: Draw
) -> Sequence[int]:
    """Each row's part, with every class as near its shares as the groups allow."""
    if len(groups.values) < len(shares):
        raise InputError(
            f"groups holds {len(groups.values)} distinct ids, too few for "
            f"{len(shares)} parts, as a group is never divided. Ask for fewer parts."
        )
    sizes = classes.sizes()
    profiles = [[(_ALL, rows / len(groups))] for rows in groups.sizes()]
    for (group, code), rows in Counter(zip(groups.codes, classes.codes)).items():
        profiles[group].append((code, rows / sizes[code]))
    # Luck matters only among few groups, where more attempts are cheap.
    attempts = []
    for attempt in range(min(1 + 2000 // len(profiles), 50)):
        placed, filled = _place(profiles, len(sizes), shares, draw, 1 + attempt % 2 * 9)
        missing = sum(not share for part in filled for share in part)
        error = max(abs(part[_ALL] / share - 1) for part, share in zip(filled, shares))
        attempts.append((missing, error, placed))
        if not missing and error <= TOLERANCE:
            break
    return pack(map(min(attempts)[2].__getitem__, groups.codes), len(shares))


def _place(
    profiles: Sequence[Profile], classes: int, shares: Sequence[float], draw: Draw, noise: float
) -> tuple[list[int], list[list[float]]]:
    """Put each group, larger ones first, where it adds least squared imbalance."""
    parts = range(len(shares))
    # Groups too small to upset a part come in purely random order.
    small = min(shares) / 10
    keys = [max(small, *(w for _, w in p)) * (0.5 + noise * draw()) for p in profiles]
    filled = [[0.0] * (classes + 1) for _ in parts]
    waiting = Counter(code for profile in profiles for code, _ in profile)
    lacking = {code: set(parts) for code in waiting}
    placed = [0] * len(profiles)
    for group in sorted(range(len(profiles)), key=keys.__getitem__, reverse=True):
        profile, first = profiles[group], floor(draw() * len(shares))
        allowed = [*parts[first:], *parts[:first]]
        for code, _ in profile:
            if waiting[code] <= len(lacking[code]):  # the last chance to supply it
                allowed = [part for part in allowed if part in lacking[code]] or allowed
        harm = [
            fsum([w * (2 * filled[part][code] + w) for code, w in profile]) / shares[part]
            for part in allowed
        ]
        part = placed[group] = allowed[harm.index(min(harm))]
        for code, weight in profile:
            filled[part][code] += weight
            waiting[code] -= 1
            lacking[code].discard(part)
    return placed, filled
