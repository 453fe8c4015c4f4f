"""Answers that are only marked right or wrong, from the user's column to counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import repeat
from math import fsum
from operator import mul
from typing import Any

from .._inputs.aligned import Reader, read_aligned
from .._inputs.arguments import read_share
from .._inputs.containers import is_ordered
from .._inputs.labels import Coded
from .._inputs.marks import read_chances, read_marks
from .._numerics.clusters import GroupTotals, group_sums
from .._numerics.tallies import dot, tally_pairs
from ..counts.confusion import ConfusionCounts
from ..counts.right_wrong import RightWrong
from ..counts.two_classes import BINARY_PAIRS, make_counts
from ..errors import InputError
from .classes import Classes
from .predictions import Predictions, true_rows


@dataclass(frozen=True)
class Marks(Classes):
    """The truth of every row is "right", and a wrong answer is the other class."""

    # One for all the rows, or one for each position in the caller's columns.
    chance: float | tuple[float, ...] | None = None
    has_truth = False

    def tally(
        self, truth: Sequence[int], predicted: Sequence[int], weights: Sequence[float] | None
    ) -> ConfusionCounts:
        layers = tally_pairs(truth, predicted, weights)
        cells = ([own.get(pair, 0) for pair in BINARY_PAIRS] for own in layers)
        chance = None if isinstance(self.chance, tuple) else self.chance
        return RightWrong(make_counts(*cells), chance)

    def check_one_label(self, purpose: str) -> None:
        raise InputError(
            f"{purpose} needs scores, and rows marked right or wrong have none. If you have each "
            "answer's confidence, pass both to evaluate: evaluate(correct, scores=confidence)."
        )


class RowsWithChances(Predictions):
    """Marked rows that each have their own chance. Their counts hold the mean, by weight."""

    @property
    def chances(self) -> list[float]:
        assert isinstance(self.classes, Marks) and isinstance(self.classes.chance, tuple)
        return list(map(self.classes.chance.__getitem__, self.positions))

    @cached_property
    def counts(self) -> ConfusionCounts:
        counts = self.classes.tally(self.truth, self.predicted or (), self.weights)
        assert isinstance(counts, RightWrong)
        weights = self.weights or [1] * len(self)
        return replace(counts, chance=fsum(map(mul, self.chances, weights)) / fsum(weights))

    def leads_over_chance(self) -> GroupTotals:
        """Of each group's right answers, less those that guessing would get."""
        rows = zip(self.predicted or (), self.chances, self.weights or repeat(1))
        leads = ((is_right - chance) * weight for is_right, chance, weight in rows)
        sums = group_sums(self.group_numbers, leads, self.group_count)
        return GroupTotals(len(sums), fsum(sums), dot(sums, sums))


def read_chance(chance: object) -> float | None:
    return None if chance is None else read_share(chance, "chance", 0.25, ends=(0,))


def read_marked(correct: Any, *, chance: Any, groups: Any, weights: Any) -> Predictions:
    by_row = chance if is_ordered(chance) else None
    readers: dict[str, Reader] = {"correct": read_marks, "chance": read_chances}
    columns = read_aligned(
        {"correct": correct}, readers, chance=by_row, groups=groups, weights=weights
    )
    marks = columns["correct"]
    classes = Marks(labels=("wrong", "right"), chance=columns["chance"] or read_chance(chance))
    truth = Coded(["right"], bytes(len(marks)))
    given = correct, groups, weights, by_row
    rows = true_rows(classes, truth, columns["groups"], given, weights=columns["weights"])
    if by_row is not None:
        rows = RowsWithChances(**vars(rows))
    return rows.with_predictions(Coded([classes.labels[own] for own in marks.values], marks.codes))
