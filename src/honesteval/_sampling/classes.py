"""The classes of one evaluation, and their numbering."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from .._inputs.classes import Scales, find_positive
from .._inputs.labels import ArrayCodes, Coded, Label, recode
from .._numerics.class_scores import ClassScores
from .._numerics.clusters import Clusters, cluster
from .._numerics.label_scores import LabelScores
from .._numerics.ranks import flipped
from .._numerics.tallies import tally_pairs
from ..counts.confusion import ConfusionCounts
from ..counts.matrix import make_matrix
from ..counts.two_classes import BINARY_PAIRS, make_counts


@dataclass(frozen=True)
class Classes:
    """Three or more classes, numbered in the order of their labels."""

    labels: tuple[Label, ...]
    positive: Label = None
    negative: Label = None
    is_declared: bool = False
    scales: Scales = frozenset()
    # Whether the rows have true labels, which tell one test set from another.
    has_truth: ClassVar[bool] = True

    @property
    def is_binary(self) -> bool:
        return self.positive is not None

    @property
    def numbered(self) -> tuple[Label, ...]:
        """The labels by their numbers."""
        return self.labels

    def number(self, column: Coded) -> Sequence[int]:
        """Each row's class as its number, in bytes where they fit. What is no class comes last."""
        numbers = {label: number for number, label in enumerate(self.labels)}
        table = [numbers.get(label, len(numbers)) for label in column.values]
        if len(numbers) < 256:
            return recode(column.codes, table)
        if isinstance(column.codes, ArrayCodes):
            return column.codes.recoded(table)
        return list(map(table.__getitem__, column.codes))

    def named(self, numbers: Sequence[int]) -> list[Label]:
        """The reverse of `number`."""
        return list(map(self.numbered.__getitem__, numbers))

    def flags(self, numbers: Sequence[int], index: int) -> bytes:
        """One byte a row: 1 where it is of the class with this index."""
        return bytes(map(index.__eq__, numbers))

    def mark(self, predicted: Coded, truth: Sequence[int]) -> tuple[Sequence[int], bytes | None]:
        """The predictions' numbers, and flags for any that are no class."""
        known = set(self.numbered) - {None}
        is_invalid = [label not in known for label in predicted.values]
        invalid = recode(predicted.codes, is_invalid) if any(is_invalid) else None
        return self.number(predicted), invalid

    def tally(
        self, truth: Sequence[int], predicted: Sequence[int], weights: Sequence[float] | None
    ) -> ConfusionCounts:
        labels = (*self.labels, None)
        by_label = tally_pairs(truth, predicted, weights, (labels, labels))
        return make_matrix(by_label, self.labels, is_declared=self.is_declared, scales=self.scales)

    def strata(self, truth: Sequence[int]) -> list[bytes]:
        """Flags for each kind of row that gets pseudo-observations of its own."""
        return [b"\1" * len(truth)]

    def clusters(
        self,
        groups: Sequence[int],
        truth: Sequence[int],
        predicted: Sequence[int],
        weights: Sequence[float] | None,
    ) -> list[Clusters]:
        """The groups' confusion counts: of each of many classes, or of the positive one."""
        return cluster(groups, truth, predicted, weights, len(self.numbered))

    def table_scores(
        self, table: Any, truth: Sequence[int], weights: Sequence[float] | None
    ) -> ClassScores | LabelScores:
        """A table with a column of scores for each class, set against the truth."""
        return ClassScores(table, truth, weights)

    def check_one_label(self, purpose: str) -> None:
        """Refuse a purpose that needs one true class a row, if rows may have several or none."""


class TwoClasses(Classes):
    """The positive class is number 1. `negative` is None if no row has shown it."""

    @property
    def numbered(self) -> tuple[Label, ...]:
        return self.negative, self.positive

    def number(self, column: Coded) -> Sequence[int]:
        return column.flags(self.positive)

    def mark(self, predicted: Coded, truth: Sequence[int]) -> tuple[Sequence[int], bytes | None]:
        numbers, invalid = super().mark(predicted, truth)
        if invalid:  # there is only one way to be wrong
            rows = zip(truth, numbers, invalid)
            numbers = bytes(not true if is_invalid else own for true, own, is_invalid in rows)
        return numbers, invalid

    def tally(
        self, truth: Sequence[int], predicted: Sequence[int], weights: Sequence[float] | None
    ) -> ConfusionCounts:
        layers = tally_pairs(truth, predicted, weights)
        return make_counts(*([cells.get(pair, 0) for pair in BINARY_PAIRS] for cells in layers))

    def strata(self, truth: Sequence[int]) -> list[bytes]:
        return [bytes(truth), flipped(bytes(truth))]


def make_classes(known_labels: Collection[Label], positive: Label) -> Classes:
    if len(known_labels) > 2 and positive is None:
        return Classes(labels=tuple(known_labels))
    positive, negative = find_positive(known_labels, positive)
    return TwoClasses(labels=tuple(known_labels), positive=positive, negative=negative)
