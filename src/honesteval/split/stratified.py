"""Rows to parts, class by class. A seed's result is promised: change none of it."""

from __future__ import annotations

from collections.abc import Sequence
from io import BytesIO
from itertools import pairwise, permutations
from math import ceil, floor

from .._inputs.labels import Coded, pack
from .._numerics.draws import Draw, deal

# Rows by class, then by part.
Plan = list[list[int]]


def nearest(rows: float) -> int:
    """Round half up, forgiving float noise such as 100 * 0.07."""
    return floor(round(rows, 9) + 0.5)


def part_sizes(rows: int, shares: Sequence[float]) -> list[int]:
    """The nearest whole number for each part but the first, which takes the rest."""
    held_out = [nearest(rows * share) for share in shares[1:]]
    return [rows - sum(held_out), *held_out]


def plan_parts(sizes: Sequence[int], shares: Sequence[float]) -> Plan:
    """Round each class's shares so that the parts' totals come out right too."""
    quotas = [[round(size * share, 9) for share in shares] for size in sizes]
    plan = list(map(_round_class, sizes, quotas))
    wanted = part_sizes(sum(sizes), shares)
    surplus = [sum(column) - size for column, size in zip(zip(*plan), wanted)]

    def movable(source: int, target: int, slack: float) -> list[list[int]]:
        """The classes that can move a row and stay near their shares, best first."""
        found = [
            (quota[source] - rows[source] + rows[target] - quota[target], index)
            for index, (rows, quota) in enumerate(zip(plan, quotas))
            if rows[source] > max(1, floor(quota[source] - slack))
            and rows[target] < ceil(quota[target] + slack)
        ]
        return [plan[index] for _, index in sorted(found)]

    parts = range(len(shares))
    # Directly where possible, else through the third part. A whole quota gives way
    # by a row only as a last resort.
    for slack in (0, 1e-6):
        for path in (*permutations(parts, 2), *permutations(parts, 3)):
            steps = list(pairwise(path))
            moves = min(surplus[path[0]], -surplus[path[-1]])
            moves = min(moves, *(len(movable(*step, slack)) for step in steps))
            for source, target in steps if moves > 0 else ():
                for rows in movable(source, target, slack)[:moves]:
                    rows[source], rows[target] = rows[source] - 1, rows[target] + 1
                    surplus[source] -= 1
                    surplus[target] += 1
    return plan


def _round_class(size: int, quota: Sequence[float]) -> list[int]:
    rows = [max(1, floor(share)) for share in quota]
    parts = range(len(rows))
    while sum(rows) < size:
        rows[max(parts, key=lambda part: quota[part] - rows[part])] += 1
    while sum(rows) > size:
        spare = (part for part in parts if rows[part] > 1)
        rows[max(spare, key=lambda part: rows[part] - quota[part])] -= 1
    return rows


def plan_folds(sizes: Sequence[int], k: int) -> Plan:
    """Equal folds. The classes' leftover rows go round the folds in turn."""
    plan, start = [], 0
    for size in sizes:
        plan.append([size // k + ((fold - start) % k < size % k) for fold in range(k)])
        start += size
    return plan


def assign_rows(classes: Coded, plan: Plan, draw: Draw) -> Sequence[int]:
    """Each row's part, at random within its class."""
    dealt = [deal(sizes, draw) for sizes in plan]
    codes, parts = classes.codes, len(plan[0])
    rare = min(range(len(dealt)), key=lambda code: len(dealt[code]))
    if len(dealt) == 2 and parts < ord("%") and len(dealt[rare]) < len(codes) / 5:
        # The same result, from one step for each rare row and not for each row.
        runs = map(len, bytes(codes).split(bytes([rare])))
        common = BytesIO(bytes(dealt[1 - rare]))
        return b"%c".join(map(common.read, runs)) % tuple(dealt[rare])
    readers = list(map(iter, dealt))
    return pack(map(next, map(readers.__getitem__, codes)), parts)
