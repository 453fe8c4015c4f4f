"""Checked rows, kept together. A fold or a segment is some of them."""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Any

from .._inputs.columns import Column, is_array
from .._inputs.labels import Coded, Label
from .._stats.ranks import Ranks, rank_scores
from .._stats.significance import GroupCells
from ..counts import ConfusionMatrix, Counts, Outcome, count_pairs
from .metric import Metric
from .task import Task


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Predictions:
    """Aligned columns, none of them the caller's. Classes go by the task's numbers."""

    task: Task
    truth: Sequence[int]
    # Where each row stands in the caller's columns.
    positions: Sequence[int]
    groups: Sequence[int] | None = None
    answers: Sequence[int] | None = None
    scores: Column | None = None

    def __len__(self) -> int:
        return len(self.truth)

    def take(self, rows: Sequence[int]) -> Predictions:
        names = ("truth", "positions", "groups", "answers", "scores")
        return replace(self, **{name: _take(getattr(self, name), rows) for name in names})

    def answered(self, answers: Coded | None, scores: Column | None = None) -> Predictions:
        """The same rows with one model's answers, its scores, or both."""
        numbered = None if answers is None else self.task.number(answers)
        return replace(self, answers=numbered, scores=_copy(scores))

    def cut(self, threshold: float) -> Predictions:
        """The same rows, flagged where the score reaches the threshold."""
        flagged = replace(self, answers=flags_at(self.scores, threshold))
        if "ranks" in vars(self):  # sorting is the slow step
            vars(flagged)["ranks"] = self.ranks
        return flagged

    def labels_of(self, numbers: Sequence[int] | None) -> list[Label]:
        return list(map(self.task.classes.__getitem__, numbers or ()))

    @cached_property
    def outcome(self) -> Outcome:
        """The counts. Without answers, every row is taken as the first class."""
        classes = self.task.classes
        cells = count_pairs(self.truth, self.answers or bytes(len(self)), len(classes))
        if self.task.is_binary:
            return Counts(tp=cells[1, 1], fp=cells[0, 1], fn=cells[1, 0], tn=cells[0, 0])
        by_label = {(classes[true], classes[said]): n for (true, said), n in cells.items()}
        return ConfusionMatrix(by_label, labels=classes)

    @cached_property
    def ranks(self) -> Ranks:
        return rank_scores(bytes(self.truth), self.scores)

    def value(self, metric: Metric) -> float:
        return metric.of_scores(self.ranks) if metric.of_scores else metric.value(self.outcome)

    def group_cells(self) -> GroupCells:
        return Counter(zip(self.groups or (), self.truth, self.answers or bytes(len(self))))


def true_rows(task: Task, truth: Coded, groups: Coded | None) -> Predictions:
    """Rows that no model has answered yet."""
    codes = None if groups is None else groups.codes
    return Predictions(
        task=task, truth=task.number(truth), positions=range(len(truth)), groups=codes
    )


def flags_at(scores: Column, threshold: float) -> bytes:
    """One byte a row: 1 where it is flagged. The threshold `inf` flags nobody."""
    if threshold == inf:
        return bytes(len(scores))
    if is_array(scores):
        return bytes((scores >= threshold).tobytes())
    return bytes(map(threshold.__le__, scores))


def _copy(column: Any) -> Any:
    return None if column is None else column.copy() if is_array(column) else list(column)


def _take(column: Any, rows: Sequence[int]) -> Any:
    if column is None:
        return None
    if is_array(column):
        return column.take(array("q", rows), axis=0)
    taken = map(column.__getitem__, rows)
    return bytes(taken) if isinstance(column, bytes) else list(taken)
