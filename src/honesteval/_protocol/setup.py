"""What cross-validation and a study share: checked data, and fitting on part of it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .._core.costs import Costs, read_costs
from .._core.evidence import Settings
from .._core.predictions import Predictions, true_rows
from .._core.task import Task, make_task
from .._inputs.arguments import quote, read_level
from .._inputs.classes import read_declared, settle_classes
from .._inputs.columns import (
    check_aligned,
    check_has_rows,
    check_lengths,
    has_method,
    index_keys,
    is_reordered,
)
from .._inputs.features import own_rows, snapshot
from .._inputs.labels import Coded, Label, read_groups, read_labels
from .._inputs.tables import as_table, row_count, take_rows
from .._inputs.weights import check_some_weight, read_prevalence, read_weights
from ..errors import InputError
from ..goals import Goal, read_goal
from ..ranking import Ranking
from ..split import Folds, Split
from ..thresholds import tune
from .models import Fitted, blamed_on
from .parts import fit_and_find_kept, tag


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

    def detached(self) -> Setup:
        """The same, with an X and y that the caller's later edits do not reach."""
        return replace(self, X=snapshot(self.X), y=snapshot(self.y))

    def features(self, rows: Sequence[int], columns: Sequence[int] | None = None) -> Any:
        """A copy, so that a model which edits its input spoils nothing."""
        taken = take_rows(self.X, rows)
        if columns is None:
            return own_rows(taken)
        if hasattr(taken, "shape"):
            taken = taken.tocsr() if has_method(taken, "tocsr") else taken
            return getattr(taken, "iloc", taken)[:, columns]
        return [take_rows(row, columns) for row in taken]

    def judged(self, rows: Sequence[int]) -> Sequence[int]:
        """Those that have some weight."""
        weights = self.rows.weights
        return rows if weights is None else [row for row in rows if weights[row]]

    def check_trainable(self, rows: Sequence[int], who: str) -> None:
        codes = self.truth.codes
        first = codes[rows[0]]
        if all(codes[row] == first for row in rows):
            raise InputError(
                f"The training rows of {who} hold one class only, {quote(self.truth.values[first])}"
                ". Use a stratified split, or fewer parts, so that a model sees two classes."
            )

    def fit(
        self, model: Any, name: str, who: str, rows: Sequence[int], params: Mapping[str, Any]
    ) -> Fitted:
        self.check_trainable(rows, who)
        columns = self._columns(model, who, rows)

        def fit(model: Any) -> None:
            cut = {k: take_rows(v, rows) if self._is_by_row(v) else v for k, v in params.items()}
            with blamed_on(who):
                model.fit(self.features(rows, columns), take_rows(self.y, rows), **cut)

        kept = fit_and_find_kept(model, fit)
        return replace(self.adopt(model, name, who, rows), kept=kept)

    def adopt(self, model: Any, name: str, who: str, rows: Sequence[int]) -> Fitted:
        """A model that is fitted on these rows."""
        if not hasattr(model, "predict") or isinstance(model, type):
            raise InputError(f"There is no predict(X) in {who}. Pass a fitted classifier.")
        columns = self._columns(model, who, rows)
        fitted = Fitted(
            name=name, model=model, threshold=None, who=who, task=self.task, columns=columns
        )
        if fitted.may_score_normality():
            some = self.features(rows[:: len(rows) // 2000 + 1], columns)
            return replace(fitted, is_turned=fitted.scores_the_negatives(some))
        return fitted

    def _columns(self, model: Any, who: str, rows: Sequence[int]) -> Sequence[int] | None:
        if not tag(model, "input_tags", "pairwise"):
            return None
        width = self.X.shape[-1] if hasattr(self.X, "shape") else len(self.X[0])
        if width != len(self.truth):
            raise InputError(
                f"X has {len(self.truth):,} rows and {width:,} columns, but {who} takes a "
                "precomputed kernel or distances. Pass the square matrix of all rows."
            )
        return rows

    def _is_by_row(self, value: Any) -> bool:
        is_column = (
            isinstance(value, Sequence)
            or getattr(value, "shape", None)
            or has_method(value, "to_pylist")
        )
        return (
            bool(is_column)
            and not isinstance(value, (str, bytes))
            and row_count(value) == len(self.truth)
        )

    def read_fit_params(self, params: Mapping[str, Any] | None) -> Mapping[str, Any]:
        if not isinstance(params, (Mapping, type(None))):
            raise InputError(f"fit_params is {quote(params)}; give a dict of fit's arguments.")
        for name, value in (params or {}).items():
            check_aligned(**{"X": self.X, "y": self.y, f"fit_params[{name!r}]": value})
        return params or {}

    def tuned(self, fitted: Fitted, rows: Sequence[int], goal: Goal) -> Fitted:
        """The same model with a threshold chosen on these rows."""
        scores = fitted.score_column(self.features(rows, fitted.columns))
        scored, task = self.rows.take(rows).answered(None, scores), self.task
        ranking = Ranking(positive=task.positive, negative=task.negative, ranks=scored.ranks)
        threshold = tune(ranking, goal, f"the validation rows of {fitted.who}", scored)
        return replace(fitted, threshold=threshold)

    def predictions(
        self, fitted: Fitted, rows: Sequence[int], *, with_scores: bool = True
    ) -> Predictions:
        answers = fitted.answer(self.features(rows, fitted.columns), with_scores=with_scores)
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
    weights: Any,
    prevalence: float | None,
) -> Setup:
    """`parts` is a split or folds, which may remember groups."""
    level, declared = read_level(level), read_declared(labels)
    check_aligned(X=X, y=y, groups=groups, weights=weights)
    X, y = as_table(X, "X"), as_table(y, "y")
    truth = read_labels(y, "y")
    check_lengths(X=row_count(X), y=len(truth))
    check_has_rows(len(truth), "X", "y")
    if isinstance(parts, (Split, Folds)):
        _check_same_rows(parts, truth, index_keys(X, y), groups is None)
        groups = parts.origin.groups if groups is None else groups
    ids = None if groups is None else read_groups(groups)
    check_lengths(y=len(truth), groups=len(truth if ids is None else ids))
    weighed = None if weights is None else read_weights(weights)
    check_lengths(y=len(truth), weights=len(truth if weighed is None else weighed))
    check_some_weight(max(weighed or [1]))
    classes = settle_classes(declared, y=truth.values)
    if len(classes) > max(len(truth) / 2, 20) and declared is None:
        raise InputError(
            f"y has {len(classes):,} distinct labels in {len(truth):,} rows. These look like "
            "continuous values or ids. Pass each row's class."
        )
    task = make_task(classes, positive)._replace(is_declared=declared is not None)
    share, index = read_prevalence(prevalence, task.is_binary), index_keys(X, y)
    costs = read_costs(costs, len(classes))
    goal = costs if goal is None else read_goal(goal, costs, len(classes))
    if costs is None and isinstance(goal, Costs):
        costs = goal
    return Setup(
        X=X,
        y=y,
        truth=truth,
        groups=ids,
        rows=true_rows(task, truth, ids, weights=weighed, prevalence=share, index=index),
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
