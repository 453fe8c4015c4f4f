"""Splits of multilabel rows, by iterative stratification (Sechidis and others, 2011).

A seed's result is promised to users: change none of it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import floor
from typing import Any

from .._figures import counted
from .._inputs.labels import Coded, Label
from .._stats.assignment import Allocation, Draw, SeveralLabels, shuffle
from ..errors import InputError
from .counts import distinct_masks, members_of
from .reading import as_masks, read_label_rows, settle_labels

# Each row weighs up every part, so the time grows with their number.
_MOST_PARTS = 100
# So many rows of each set are placed one by one. The rest go to the parts at their shares.
_PLACED_SINGLY = 200


def read_several_labels(y: Any, parts: int, noun: str) -> SeveralLabels:
    """Sets, lists or a table of 0 and 1, which give the same split."""
    rows = read_label_rows(y, "y")
    if len(rows) < parts or parts > _MOST_PARTS:
        raise InputError(
            f"y has {counted(len(rows), 'multilabel row')}, which cannot be split into {parts:,} "
            f"{noun}. Ask for at most {min(len(rows), _MOST_PARTS)}."
        )
    if not any(rows.sets.values):
        raise InputError("No row of y holds any label. Give each row's true labels.")
    labels, _ = settle_labels(None, {"y": rows}, None)
    (masks,), codes = distinct_masks(as_masks(rows, "y", labels).rows())
    sets = [tuple(map(labels.__getitem__, reversed(members_of(mask)))) for mask in masks]
    return SeveralLabels(sets, codes)


def plan_label_sets(sets: Coded, sizes: Sequence[int], draw: Draw) -> Allocation:
    """How many rows of each set go to each part, for parts of exactly these sizes.

    The label with the fewest rows left goes first, as it has the fewest chances to come out even.
    """
    planner, rows = _Planner(sets, sizes), len(sets)
    waiting: list[int] = []  # a set's code for each of its rows that has no part yet
    for code, set_size in enumerate(sets.sizes()):
        for part, size in enumerate(sizes if set_size > _PLACED_SINGLY else ()):
            planner.add(code, part, (set_size - _PLACED_SINGLY) * size // rows)
        waiting += [code] * (set_size - sum(planner.plan[code]))
    shuffle(waiting, draw)
    holders: dict[Label, list[int]] = {label: [] for label in planner.left}
    for place, code in enumerate(waiting):
        for label in planner.labels[code]:
            holders[label].append(place)
    is_placed = bytearray(len(waiting))
    del holders[_EVERY_ROW]
    while holders:
        label = min(holders, key=planner.left.__getitem__)
        for place in holders.pop(label):
            if not is_placed[place]:
                planner.add(waiting[place], planner.best_part(waiting[place], label, draw), 1)
                is_placed[place] = True
    return planner.plan


# Two more labels: one that every row holds, and one for the rows that hold no other.
_EVERY_ROW, _NO_LABEL = object(), object()


class _Planner:
    """How many rows of each label each part holds so far, and how many are left."""

    def __init__(self, sets: Coded, sizes: Sequence[int]) -> None:
        self.sizes, self.rows = sizes, len(sets)
        self.labels = [(*(labels or [_NO_LABEL]), _EVERY_ROW) for labels in sets.values]
        self.totals: dict[Label, int] = defaultdict(int)
        for labels, rows in zip(self.labels, sets.sizes()):
            for label in labels:
                self.totals[label] += rows
        self.left = self.totals.copy()
        self.held = {label: [0] * len(sizes) for label in self.totals}
        self.plan = [[0] * len(sizes) for _ in sets.values]

    def add(self, code: int, part: int, rows: int) -> None:
        self.plan[code][part] += rows
        for label in self.labels[code]:
            self.held[label][part] += rows
            self.left[label] -= rows

    def best_part(self, code: int, label: Label, draw: Draw) -> int:
        """Of the parts that most need `label`, the one that is shortest of all the row's labels."""
        held, filled, total = self.held[label], self.held[_EVERY_ROW], self.totals[label]
        of_labels = list(map(self.held.__getitem__, self.labels[code]))
        ranked = []
        for part, size in enumerate(self.sizes):
            if filled[part] < size:
                share = total * size / self.rows
                need = held[part] > 0, held[part] >= floor(share), held[part] >= share
                fullness = sum([2 * rows[part] + 1 for rows in of_labels]) / size
                ranked.append((need, fullness, draw(), part))
        return min(ranked)[-1]
