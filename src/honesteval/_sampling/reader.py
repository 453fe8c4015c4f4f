"""From a user's columns to `Predictions`, for one model or several on the same rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import compress
from math import inf
from operator import sub
from typing import Any

from .._inputs.arguments import quote, read_choice
from .._inputs.classes import (
    check_answers,
    check_looks_predicted,
    in_order,
    read_declared,
    settle_classes,
)
from .._inputs.columns import (
    Column,
    check_aligned,
    check_has_rows,
    check_lengths,
    index_keys,
    plain,
)
from .._inputs.labels import MAX_LABELS, Coded, Label, read_groups, read_labels
from .._inputs.probabilities import column_classes, read_table, table_width
from .._inputs.scores import read_scores
from .._inputs.weights import check_some_weight, read_prevalence, read_weights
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
    """The rows, then each column of answers and of scores, by the name that errors give it.

    Scores with a column for each class also give answers, under their own name.
    """
    declared = read_declared(labels)
    is_lenient = read_choice(invalid, "invalid", ("refuse", "wrong")) == "wrong"
    if is_lenient and not answers:
        raise InputError(
            'invalid="wrong" is for predicted labels, and none are given. Leave it out.'
        )
    check_aligned(y_true=y_true, **answers, **scores, groups=groups, weights=weights)
    truth, limit = read_labels(y_true, "y_true"), inf if is_lenient else MAX_LABELS
    predicted = {
        name: read_labels(column, name, limit=limit, is_answer=True, keep_missing=is_lenient)
        for name, column in answers.items()
    }
    scores = {name: list(c) if isinstance(c, Iterator) else c for name, c in scores.items()}
    wide = (name for name, column in scores.items() if table_width(column) > 1)
    named = {name: column_classes(scores[name], name, declared, truth.values) for name in wide}
    tables = {name: own for name, own in named.items() if own}
    declared = declared or next(iter(tables.values()), None)
    scored = {
        name: read_table(column, name, _order(tables[name], declared or (), name))
        if name in tables
        else read_scores(column, name)
        for name, column in scores.items()
    }
    ids = None if groups is None else read_groups(groups)
    weighed = None if weights is None else read_weights(weights)
    others = {**predicted, **scored, "groups": ids, "weights": weighed}
    check_lengths(y_true=len(truth), **{k: len(c) for k, c in others.items() if c is not None})
    check_has_rows(len(truth), "y_true", next(iter(others)))
    check_some_weight(max(weighed or [1]))
    true = labels_held(truth, weighed)
    known_labels = set(settle_classes(declared, y_true=true) if is_lenient or not predicted else ())
    for name, column in ({} if is_lenient else predicted).items():
        given = labels_held(column, weighed)
        known_labels.update(settle_classes(declared, y_true=true, **{name: given}))
        if declared is None:
            check_looks_predicted(true, given, name)
    classes = make_classes(
        declared or in_order(known_labels), positive, two_only=len(tables) < len(scored)
    )
    classes = classes._replace(is_declared=declared is not None)
    for name, column in (predicted if is_lenient else {}).items():
        check_answers([c for c in classes.numbered if c is not None], column.values, name)
    for name in tables:
        predicted[name] = Coded(list(classes.labels), top_columns(scored[name]))
        if classes.is_binary:
            scored[name] = _of_positive(scored[name], classes.labels.index(classes.positive), name)
    share = read_prevalence(prevalence, classes.is_binary)
    index = index_keys(y_true, *answers.values())
    return (
        true_rows(classes, truth, ids, weights=weighed, prevalence=share, index=index),
        predicted,
        scored,
    )


def _order(columns: Sequence[Label], known_labels: Sequence[Label], name: str) -> list[int]:
    if set(columns) != set(known_labels):
        raise InputError(
            f"{name} has columns for other classes than the first model's. Pass labels=."
        )
    return list(map(columns.index, known_labels))


def _of_positive(table: Any, positive: int, name: str) -> Column:
    """Of two probabilities, the positive class's. Of two logits, only their difference counts."""
    own, other = column_of(table, positive), column_of(table, 1 - positive)
    if is_distribution(table):
        return own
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
