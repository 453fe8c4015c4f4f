"""Answers that are only marked right or wrong, from the user's column to counts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .._inputs.aligned import read_aligned
from .._inputs.labels import Coded
from .._inputs.marks import read_marks
from .._numerics.tallies import tally_pairs
from ..counts.confusion import ConfusionCounts
from ..counts.right_wrong import RightWrong
from ..counts.two_classes import BINARY_PAIRS, make_counts
from ..errors import InputError
from .classes import Classes
from .predictions import Predictions, true_rows


@dataclass(frozen=True)
class Marks(Classes):
    """The truth of every row is "right", and a wrong answer is the other class."""

    chance: float | None = None
    has_truth = False

    def tally(
        self, truth: Sequence[int], predicted: Sequence[int], weights: Sequence[float] | None
    ) -> ConfusionCounts:
        layers = tally_pairs(truth, predicted, weights)
        cells = ([own.get(pair, 0) for pair in BINARY_PAIRS] for own in layers)
        return RightWrong(make_counts(*cells), self.chance)

    def check_one_label(self, purpose: str) -> None:
        raise InputError(
            f"{purpose} needs scores, and rows marked right or wrong have none. If you have each "
            "answer's confidence, pass both to evaluate: evaluate(correct, scores=confidence)."
        )


def read_marked(correct: Any, *, chance: float | None, groups: Any, weights: Any) -> Predictions:
    columns = read_aligned(
        {"correct": correct}, {"correct": read_marks}, groups=groups, weights=weights
    )
    marks, classes = columns["correct"], Marks(labels=("wrong", "right"), chance=chance)
    truth = Coded(["right"], bytes(len(marks)))
    given = correct, groups, weights
    rows = true_rows(classes, truth, columns["groups"], given, weights=columns["weights"])
    return rows.with_predictions(Coded([classes.labels[own] for own in marks.values], marks.codes))
