"""What cross-validation and a study share: checked data, and fitting on part of it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

from .._core.costs import Costs, read_costs
from .._core.evidence import Settings
from .._core.predictions import Predictions, true_rows
from .._core.task import Task, make_task
from .._inputs.arguments import quote, read_level
from .._inputs.classes import read_declared, settle_classes
from .._inputs.columns import check_aligned, check_has_rows, check_lengths, index_keys, is_reordered
from .._inputs.labels import Coded, Label, read_groups, read_labels
from .._inputs.tables import as_table, row_count, take_rows
from ..errors import InputError
from ..goals import Goal, read_goal
from ..ranking import Ranking
from ..split import Folds, Split
from ..thresholds import tune
from .models import Fitted, blamed_on


@dataclass(frozen=True, eq=False, kw_only=True)
class Setup:
    """The rows and the settings of one cross-validation or study."""

    X: Any
    y: Any
    truth: Coded
    groups: Coded | None
    rows: Predictions
    settings: Settings

    @property
    def task(self) -> Task:
        return self.rows.task

    def features(self, rows: Sequence[int]) -> Any:
        """A copy, so that a model which edits its input spoils nothing."""
        taken = take_rows(self.X, rows)
        if isinstance(taken, (list, tuple)) and taken and isinstance(taken[0], (list, dict)):
            return type(taken)(map(copy, taken))
        return taken

    def check_trainable(self, rows: Sequence[int], who: str) -> None:
        codes = self.truth.codes
        first = codes[rows[0]]
        if all(codes[row] == first for row in rows):
            raise InputError(
                f"The training rows of {who} hold one class only, {quote(self.truth.values[first])}"
                ". Use a stratified split, or fewer parts, so that a model sees two classes."
            )

    def fit(self, model: Any, name: str, who: str, rows: Sequence[int]) -> Fitted:
        self.check_trainable(rows, who)
        with blamed_on(who):
            model.fit(self.features(rows), take_rows(self.y, rows))
        return Fitted(name=name, model=model, threshold=None, who=who, task=self.task)

    def tuned(self, fitted: Fitted, rows: Sequence[int], goal: Goal) -> Fitted:
        """The same model with a threshold chosen on these rows."""
        ranks = self.rows.take(rows).answered(None, fitted.scores(self.features(rows))).ranks
        ranking = Ranking(positive=self.task.positive, negative=self.task.negative, ranks=ranks)
        return replace(
            fitted, threshold=tune(ranking, goal, f"the validation rows of {fitted.who}")
        )

    def predictions(
        self, fitted: Fitted, rows: Sequence[int], *, with_scores: bool = True
    ) -> Predictions:
        answers = fitted.answer(self.features(rows), with_scores=with_scores)
        return self.rows.take(rows).answered(*answers)


def read_setup(
    X: Any,
    y: Any,
    *,
    groups: Any,
    parts: object,
    goal: Goal | None,
    costs: Costs | None,
    positive: Label,
    labels: Iterable[Label] | None,
    level: float,
) -> Setup:
    """`parts` is a split or folds, which may remember groups."""
    level, declared = read_level(level), read_declared(labels)
    check_aligned(X=X, y=y, groups=groups)
    X, y = as_table(X, "X"), as_table(y, "y")
    truth = read_labels(y, "y")
    check_lengths(X=row_count(X), y=len(truth))
    check_has_rows(len(truth), "X", "y")
    if isinstance(parts, (Split, Folds)):
        _check_same_rows(parts, truth, index_keys(X, y), groups is None)
        groups = parts.origin.groups if groups is None else groups
    ids = None if groups is None else read_groups(groups)
    check_lengths(y=len(truth), groups=len(truth if ids is None else ids))
    classes = settle_classes(declared, y=truth.values)
    if len(classes) > max(len(truth) / 2, 20) and declared is None:
        raise InputError(
            f"y has {len(classes):,} distinct labels in {len(truth):,} rows. These look like "
            "continuous values or ids. Pass each row's class."
        )
    task = make_task(classes, positive)
    costs = read_costs(costs, len(classes))
    goal = costs if goal is None else read_goal(goal, costs, len(classes))
    if costs is None and isinstance(goal, Costs):
        costs = goal
    return Setup(
        X=X,
        y=y,
        truth=truth,
        groups=ids,
        rows=true_rows(task, truth, ids),
        settings=Settings(level=level, costs=costs, goal=goal),
    )


def _check_same_rows(parts: Split | Folds, truth: Coded, index: Any, uses_groups: bool) -> None:
    """A split holds positions, which mean other rows once the data is reordered."""
    check_lengths(**{"y": len(truth), "the data that was split": parts.origin.rows or len(truth)})
    if is_reordered(index, parts.origin.index):
        raise InputError(
            "The split was made from these index keys in another order, so its positions "
            "would pick other rows. Split again, from the rows in the order of X and y."
        )
    if (
        uses_groups
        and parts.origin.groups
        and parts.origin.classes
        and parts.origin.classes.codes != truth.codes
    ):
        raise InputError(
            "The split was made from other labels than y, or from y in another order, so its "
            "groups may not be these rows'. Split again, or pass groups= to have it checked."
        )
