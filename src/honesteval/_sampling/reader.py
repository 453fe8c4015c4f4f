"""From a user's columns to `Predictions`, for one model or several on the same rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress
from math import inf
from operator import sub
from typing import Any

from .._inputs.aligned import read_aligned
from .._inputs.arguments import quote, quote_all, read_choice
from .._inputs.classes import (
    check_answers,
    check_looks_predicted,
    in_order,
    read_declared,
    read_scales,
    settle_classes,
)
from .._inputs.columns import Column, table_error
from .._inputs.containers import plain
from .._inputs.float_widths import widened, width_of_floats
from .._inputs.labels import MAX_LABELS, Coded, Label, read_labels
from .._inputs.probabilities import column_classes, read_table, table_width
from .._inputs.scores import read_scores
from .._inputs.weights import read_prevalence
from .._numerics.class_scores import are_shares, column_of, is_distribution, top_columns
from ..counts import Counts
from ..counts.confusion import ConfusionCounts
from ..errors import InputError
from .classes import make_classes
from .predictions import Predictions, true_rows


def read_columns(
    y_true: Any,
    answers: Mapping[str, Any],
    scores: Mapping[str, Any],
    *,
    positive: Label,
    labels: Iterable[Label] | None,
    groups: Any,
    weights: Any,
    prevalence: float | None,
    invalid: str,
) -> tuple[Predictions, dict[str, Coded], dict[str, Column]]:
    """The rows, then each column of predictions and of scores, by the name that errors give it.

    Scores with a column for each class also give predictions, under the scores' name.
    """
    declared = read_declared(labels)
    is_lenient = read_choice(invalid, "invalid", ("refuse", "wrong")) == "wrong"
    if is_lenient and not answers:
        raise InputError(
            'invalid="wrong" is for predicted labels, and none are given. Leave it out.'
        )
    read_predicted = partial(
        read_labels,
        limit=inf if is_lenient else MAX_LABELS,
        is_answer=True,
        keep_missing=is_lenient,
    )
    columns = read_aligned(
        {"y_true": y_true, **answers, **scores},
        {**dict.fromkeys(answers, read_predicted), **dict.fromkeys(scores, _column_or_table)},
        groups=groups,
        weights=weights,
    )
    labelled, others = (y_true, *answers.values()), (*scores.values(), groups, weights)
    truth, weights = columns["y_true"], columns["weights"]
    predicted = {name: columns[name] for name in answers}
    scored = {name: columns[name] for name in scores}
    wide = [name for name in scores if table_width(scored[name]) > 1]
    tables = {name: column_classes(scored[name], name, declared, truth.values) for name in wide}
    for name, own in tables.items():
        if own is None:  # two unnamed columns, of which either could be the positive class's
            raise table_error(scored[name], name)
        declared = declared or own
        scored[name] = read_table(scored[name], name, _order(own, declared, name))
    true = labels_held(truth, weights)
    known_labels = set(settle_classes(declared, y_true=true) if is_lenient or not predicted else ())
    for name, column in ({} if is_lenient else predicted).items():
        given = labels_held(column, weights)
        known_labels.update(settle_classes(declared, y_true=true, **{name: given}))
        if declared is None:
            check_looks_predicted(true, given, name)
    labels = declared or in_order(known_labels)
    if len(labels) > 2 and (narrow := [name for name in scored if name not in tables]):
        raise InputError(
            f"{narrow[0]} has one score a row, which needs two classes, but the labels are "
            f"{quote_all(labels)}. Give a column of scores for each class, and not only the top "
            "answer's confidence. Or correct any stray label, or take one class against the "
            "rest, as in y == label."
        )
    classes = make_classes(labels, positive)
    classes = replace(classes, is_declared=declared is not None, scales=read_scales(*labelled))
    for name, column in (predicted if is_lenient else {}).items():
        check_answers([c for c in classes.numbered if c is not None], column.values, name)
    for name in tables:
        predicted[name] = Coded(list(classes.labels), top_columns(scored[name]))
        if classes.is_binary:
            scored[name] = _of_positive(scored[name], classes.labels.index(classes.positive), name)
    share = read_prevalence(prevalence, classes.is_binary)
    rows = true_rows(
        classes, truth, columns["groups"], labelled, others, weights=weights, prevalence=share
    )
    return rows, predicted, scored


def _column_or_table(values: Any, name: str, start: int) -> Any:
    """A checked column of scores. A table is left as it is until its classes are known."""
    values = list(values) if isinstance(values, Iterator) else values
    return values if table_width(values) > 1 else read_scores(values, name, start)


def _order(columns: Sequence[Label], known_labels: Sequence[Label], name: str) -> list[int]:
    if set(columns) != set(known_labels):
        raise InputError(
            f"{name} has columns for other classes than the first model's. Pass labels=."
        )
    return list(map(columns.index, known_labels))


def _of_positive(table: Any, positive: int, name: str) -> Column:
    """One score from two columns: the positive class's probability, or the logits' difference."""
    own, other = column_of(table, positive), column_of(table, 1 - positive)
    if is_distribution(table):
        return widened(own, width_of_floats(table))
    if are_shares(table):
        raise InputError(
            f"{name} has two columns from 0 to 1 whose rows do not all sum to 1, so they could be "
            "probabilities or logits. Pass the positive class's probabilities alone, or the "
            "difference of the logits."
        )
    return read_scores(list(map(sub, plain(own), plain(other))))


def labels_held(column: Coded, weights: list[float] | None) -> list[Label]:
    """The labels of the rows that have some weight."""
    if weights is None or all(weights):
        return column.values
    return [column.values[code] for code in dict.fromkeys(compress(column.codes, weights))]


def check_reweighted(confusion: ConfusionCounts) -> None:
    if (
        isinstance(confusion, Counts)
        and confusion.prevalence
        and not confusion.positives * confusion.negatives
    ):
        raise InputError(
            f"prevalence is {quote(confusion.prevalence)}, but the rows hold one class only, so "
            "they cannot be reweighted to it. Add rows of the other class, or leave prevalence out."
        )
