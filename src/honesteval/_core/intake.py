"""From a user's columns to `Predictions`, for one model or several on the same rows."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from .._inputs.classes import check_looks_predicted, in_order, read_declared, settle_classes
from .._inputs.columns import Column, check_aligned, check_has_rows, check_lengths
from .._inputs.labels import Coded, Label, read_groups, read_labels
from .._inputs.scores import read_scores
from .predictions import Predictions, true_rows
from .task import make_task


def read_columns(
    y_true: Any,
    answers: Mapping[str, Any],
    scores: Mapping[str, Any],
    *,
    positive: Label,
    labels: Iterable[Label] | None = None,
    groups: Any = None,
    two_only: bool = False,
) -> tuple[Predictions, dict[str, Coded], dict[str, Column]]:
    """The rows, then each column of answers and of scores, by the name that errors give it."""
    declared = read_declared(labels)
    check_aligned(y_true=y_true, **answers, **scores, groups=groups)
    truth = read_labels(y_true, "y_true")
    said = {name: read_labels(column, name) for name, column in answers.items()}
    scored = {name: read_scores(column, name) for name, column in scores.items()}
    ids = None if groups is None else read_groups(groups)
    others = {**said, **scored, "groups": ids}
    check_lengths(y_true=len(truth), **{k: len(c) for k, c in others.items() if c is not None})
    check_has_rows(len(truth), "y_true", next(iter(others)))
    classes = set() if said else set(settle_classes(declared, y_true=truth.values))
    for name, column in said.items():
        classes.update(settle_classes(declared, y_true=truth.values, **{name: column.values}))
        if declared is None:
            check_looks_predicted(truth.values, column.values, name)
    task = make_task(declared or in_order(classes), positive, two_only=two_only or bool(scored))
    return true_rows(task, truth, ids), said, scored
