"""Scores with one column a label. Each label is ranked on its own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import add
from typing import Any

from .class_scores import are_shares, column_of
from .formulas import mean_of
from .label_sets import decode
from .ranks import Ranks, rank_scores
from .vectors import Vector, as_list, combined, is_array

# A label's change for a unit of weight at each of some scores, of its positives or its negatives.
Derivatives = Callable[[Ranks, Vector, bool], Vector]


@dataclass(frozen=True, eq=False)
class LabelScores:
    table: Any
    truth: Sequence[int]
    weights: Sequence[float] | None

    @cached_property
    def holders(self) -> list[list[int]]:
        """For each label, the rows that hold it."""
        members = {code: decode(code) for code in set(self.truth)}
        holders: list[list[int]] = [[] for _ in self.table[0]]
        for row, code in enumerate(self.truth):
            for label in members[code]:
                holders[label].append(row)
        return holders

    def flags(self, label: int) -> bytes:
        flags = bytearray(len(self.truth))
        for row in self.holders[label]:
            flags[row] = 1
        return bytes(flags)

    @cached_property
    def ranks(self) -> list[Ranks]:
        return [
            rank_scores(self.flags(label), column_of(self.table, label), self.weights)
            for label in range(len(self.holders))
        ]

    @property
    def roc_auc(self) -> float:
        return mean_of(ranks.roc_auc for ranks in self.ranks)

    def is_probability(self) -> bool:
        return are_shares(self.table)

    def summed(
        self, labels: Sequence[int], of: Derivatives, holders: Sequence[Sequence[int]]
    ) -> Vector:
        """Each row's derivatives summed over some labels, which these rows are taken to hold."""
        total: Vector = [0.0] * len(self.truth)
        for label in labels:
            scores, ranks, rows = column_of(self.table, label), self.ranks[label], holders[label]
            own = of(ranks, scores, False)
            if is_array(own):
                own[rows] = of(ranks, scores[rows], True)
            else:
                held = as_list(of(ranks, [scores[row] for row in rows], True))
                for row, value in zip(rows, held):
                    own[row] = value
            total = combined(add, total, own)
        return total
