"""Which task some counts belong to."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from .._metrics.metric import RuleCounts
from .._sampling.predictions import Predictions
from ..costs import Pricing
from ..counts.confusion import ConfusionCounts
from ..counts.label_counts import LabelCounts
from ..counts.matrix import ConfusionMatrix
from ..counts.right_wrong import RightWrong
from ..counts.two_classes import Counts
from .binary import BINARY
from .multiclass import MULTICLASS
from .multilabel import MULTILABEL
from .right_or_wrong import RIGHT_OR_WRONG
from .task import Task
from .trivial_rules import Baselines

# By the type of their counts. The trivial rules of many classes give a list, one for each class.
_TASKS: dict[type, Task] = {
    Counts: BINARY,
    ConfusionMatrix: MULTICLASS,
    list: MULTICLASS,
    LabelCounts: MULTILABEL,
    RightWrong: RIGHT_OR_WRONG,
}


def task_of(counts: RuleCounts) -> Task:
    return next(task for kind, task in _TASKS.items() if isinstance(counts, kind))


def task_of_rows(rows: Predictions) -> Task:
    return task_of(rows.classes.tally(b"", b"", None))


def value_of(name: str, counts: RuleCounts) -> float:
    return task_of(counts)[name].of_counts(counts)


def loss_of(counts: RuleCounts, costs: Pricing | None = None) -> float:
    return task_of(counts).loss(counts, costs)


def rules_on(test: ConfusionCounts, train: ConfusionCounts | None = None) -> Baselines:
    """The trivial rules, which learn from the test rows unless there are training rows."""
    return task_of(test).baselines([(train or test, test)])


def load_counts(data: Mapping[str, Any]) -> ConfusionCounts:
    for task in _TASKS.values():
        if (counts := task.load_counts(data)) is not None:
            return counts
    raise ValueError("its counts are of no known kind")
