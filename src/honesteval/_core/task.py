"""The classes of one evaluation, and how its rows become counts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from .._inputs.classes import find_positive
from .._inputs.labels import Coded, Label
from .._stats.significance import GroupCells
from ..counts import ConfusionMatrix, Outcome, count_pairs, to_counts


@dataclass(frozen=True)
class Task:
    """With two classes, `positive` is set, and `negative` if it was seen."""

    labels: tuple[Label, ...]
    positive: Label
    negative: Label

    @property
    def is_binary(self) -> bool:
        return self.positive is not None

    def outcome(self, truth: Coded, predicted: Coded) -> Outcome:
        matrix = ConfusionMatrix(count_pairs(truth, predicted), labels=self.labels)
        return to_counts(matrix, self.positive)[0] if self.is_binary else matrix

    def indexes(self, column: Coded) -> Iterable[int]:
        """Each row's class, numbered as `per_class` lists them."""
        if self.is_binary:
            return column.flags(self.positive)
        place = {label: index for index, label in enumerate(self.labels)}
        return map([place[label] for label in column.values].__getitem__, column.codes)

    def group_cells(self, groups: Coded, truth: Coded, predicted: Coded) -> GroupCells:
        return Counter(zip(groups.codes, self.indexes(truth), self.indexes(predicted)))


def make_task(classes: Collection[Label], positive: Label, *, two_only: bool = False) -> Task:
    if len(classes) > 2 and positive is None and not two_only:
        return Task(tuple(classes), None, None)
    return Task(tuple(classes), *find_positive(classes, positive))
