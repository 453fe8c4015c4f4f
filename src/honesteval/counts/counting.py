"""Columns of labels to counts, in batches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from typing import Any

from .._inputs.aligned import read_batches
from .._inputs.classes import find_positive, read_declared, read_scales
from .._inputs.labels import MAX_LABELS, Label, too_many_labels
from .._numerics.tallies import tally_pairs
from .matrix import ConfusionMatrix, make_matrix
from .two_classes import Counts, make_counts


def count(y_true: Any, y_pred: Any, *, positive: Label = None, weights: Any = None) -> Counts:
    """Count the four outcomes of a two-class rule.

    Args:
        y_true: Each row's true label: a list, array, series or any other iterable. A generator is
            read in batches.
        y_pred: Each row's predicted label, in the same order.
        positive: The positive label. It is inferred for 0/1, -1/1 and False/True.
        weights: How much each row counts, from 0 up. A weight of 0 leaves its row out.

    Returns:
        `Counts`, which the functions of `metrics` read. Those of several shards add up with `+`.

    >>> count([1, 1, 0, 0], [1, 0, 0, 0])
    Counts(tp=1, fp=0, fn=1, tn=2)
    >>> count(["spam", "ham"], ["spam", "spam"], positive="spam")
    Counts(tp=1, fp=1, fn=0, tn=0)
    """
    return to_counts(confusion_matrix(y_true, y_pred, weights=weights), positive)[0]


def confusion_matrix(
    y_true: Any, y_pred: Any, *, labels: Iterable[Label] | None = None, weights: Any = None
) -> ConfusionMatrix:
    """Count rows by true and predicted class, for any number of classes.

    Args:
        y_true: Each row's true label: a list, array, series or any other iterable. A generator is
            read in batches.
        y_pred: Each row's predicted label, in the same order.
        labels: Every class, in order, including any that has no rows. Other labels are then
            refused. By default, the labels that occur, sorted.
        weights: How much each row counts, from 0 up. A weight of 0 leaves its row out.

    Returns:
        A `ConfusionMatrix`. Those of several shards add up with `+`.

    >>> confusion_matrix(["a", "b", "c"], ["a", "c", "c"])["b", "c"]
    1
    """
    layers: list[Any] = [Counter() for _ in range(1 if weights is None else 3)]
    seen: dict[str, set[Label]] = {"y_true": set(), "y_pred": set()}
    for batch in read_batches({"y_true": y_true, "y_pred": y_pred}, weights=weights):
        truth, predicted, own = batch["y_true"], batch["y_pred"], batch["weights"]
        for name, coded in zip(seen, (truth, predicted)):
            seen[name].update(coded.values)
            if len(seen[name]) > MAX_LABELS:
                raise too_many_labels(name, seen[name])
        names = truth.values, predicted.values
        for total, cells in zip(layers, tally_pairs(truth.codes, predicted.codes, own, names)):
            total.update(cells)
    return make_matrix(layers, read_declared(labels), scales=read_scales(y_true, y_pred))


def to_counts(matrix: ConfusionMatrix, positive: Label) -> tuple[Counts, Label]:
    """A matrix of at most two classes as `Counts`, with its positive label."""
    positive, negative = find_positive(matrix.labels, positive)
    pairs = (positive, positive), (negative, positive), (positive, negative), (negative, negative)
    layers = (matrix, matrix.rows, matrix.squares) if matrix.is_weighted else (matrix,)
    return make_counts(*([m.cells.get(pair, 0) for pair in pairs] for m in layers)), positive
