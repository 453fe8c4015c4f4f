"""The classes of one evaluation, and their numbering."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from .._inputs.classes import find_positive
from .._inputs.labels import ArrayCodes, Coded, Label, recode
from .._metrics.catalogue import MANY_CLASSES, TWO_CLASSES, Kind


class Classes(NamedTuple):
    """With two classes, `positive` is set, and `negative` if it was seen."""

    labels: tuple[Label, ...]
    positive: Label = None
    negative: Label = None
    is_declared: bool = False

    @property
    def is_binary(self) -> bool:
        return self.positive is not None

    @property
    def kind(self) -> Kind:
        return TWO_CLASSES if self.is_binary else MANY_CLASSES

    @property
    def numbered(self) -> tuple[Label, ...]:
        """The labels by their numbers. Of two, the positive one is number 1."""
        return (self.negative, self.positive) if self.is_binary else self.labels

    def number(self, column: Coded) -> Sequence[int]:
        """Each row's class as its number, in bytes where they fit. What is no class comes last."""
        if self.is_binary:
            return column.flags(self.positive)
        numbers = {label: number for number, label in enumerate(self.labels)}
        table = [numbers.get(label, len(numbers)) for label in column.values]
        if len(numbers) < 256:
            return recode(column.codes, table)
        if isinstance(column.codes, ArrayCodes):
            return column.codes.recoded(table)
        return list(map(table.__getitem__, column.codes))

    def mark(self, answers: Coded, truth: Sequence[int]) -> tuple[Sequence[int], bytes | None]:
        """The answers' numbers, and flags for those that are no class, if any is not."""
        known = set(self.numbered) - {None}
        is_invalid = [label not in known for label in answers.values]
        numbers = self.number(answers)
        if not any(is_invalid):
            return numbers, None
        invalid = recode(answers.codes, is_invalid)
        if self.is_binary:  # there is only one way to be wrong
            numbers = bytes(
                not true if bad else predicted
                for true, predicted, bad in zip(truth, numbers, invalid)
            )
        return numbers, invalid


def make_classes(
    known_labels: Collection[Label], positive: Label, *, two_only: bool = False
) -> Classes:
    if len(known_labels) > 2 and positive is None and not two_only:
        return Classes(labels=tuple(known_labels))
    positive, negative = find_positive(known_labels, positive)
    return Classes(labels=tuple(known_labels), positive=positive, negative=negative)
