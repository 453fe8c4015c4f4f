"""Multilabel rows, from the user's columns to counts. Each set of labels stands as one number."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, count
from math import inf, nan
from operator import ge
from typing import Any

from .._inputs.aligned import read_aligned
from .._inputs.classes import read_declared
from .._inputs.columns import check_ordered
from .._inputs.containers import holds_lists, is_array, is_sparse, shape_of
from .._inputs.float_widths import at_width
from .._inputs.label_rows import column_labels, number_labels, read_label_rows, settle_labels
from .._inputs.labels import Coded, Label
from .._inputs.probabilities import read_table, table_width
from .._numerics.clusters import Clusters, cluster_labels
from .._numerics.label_scores import LabelScores
from .._numerics.label_sets import SetPairs, decode, encode
from .._numerics.vectors import array_like
from ..counts.confusion import ConfusionCounts
from ..counts.label_counts import count_labels
from ..errors import InputError
from .classes import Classes
from .predictions import Predictions, true_rows


class LabelSets(Classes):
    """A column's values are tuples of label numbers, and a row's number is its set's code."""

    def number(self, column: Coded) -> Sequence[int]:
        return list(map(list(map(encode, column.values)).__getitem__, column.codes))

    def named(self, numbers: Sequence[int]) -> list[Label]:
        sets = {code: frozenset(self.labels[n] for n in decode(code)) for code in set(numbers)}
        return list(map(sets.__getitem__, numbers))

    def flags(self, numbers: Sequence[int], index: int) -> bytes:
        holding = {code for code in set(numbers) if index in decode(code)}
        return bytes(map(holding.__contains__, numbers))

    def mark(self, predicted: Coded, truth: Sequence[int]) -> tuple[Sequence[int], bytes | None]:
        return self.number(predicted), None

    def tally(
        self, truth: Sequence[int], predicted: Sequence[int], weights: Sequence[float] | None
    ) -> ConfusionCounts:
        pairs = SetPairs(truth, predicted, weights)
        return count_labels(self.labels, pairs, is_declared=self.is_declared)

    def clusters(
        self,
        groups: Sequence[int],
        truth: Sequence[int],
        predicted: Sequence[int],
        weights: Sequence[float] | None,
    ) -> list[Clusters]:
        members = {code: decode(code) for code in {*truth, *predicted}}
        true, given = (map(members.__getitem__, codes) for codes in (truth, predicted))
        return cluster_labels(groups, true, given, weights, len(self.labels))

    def table_scores(
        self, table: Any, truth: Sequence[int], weights: Sequence[float] | None
    ) -> LabelScores:
        return LabelScores(table, truth, weights)

    def check_one_label(self, purpose: str) -> None:
        raise InputError(
            f"{purpose} is for rows with one label each, and these are multilabel. Pass one "
            "label's column of truth and of scores to evaluate."
        )


def read_label_sets(
    y_true: Any,
    y_pred: Any,
    scores: Any,
    *,
    labels: Iterable[Label] | None,
    groups: Any,
    weights: Any,
) -> Predictions:
    declared = read_declared(labels)
    given = {"y_true": y_true} | ({} if y_pred is None else {"y_pred": y_pred})
    readers = dict.fromkeys(given, read_label_rows) | {"scores": _score_table}
    columns = read_aligned(given, readers, scores=scores, groups=groups, weights=weights)
    sets, table = {name: columns[name] for name in given}, columns["scores"]
    known, is_declared = settle_labels(declared, sets, table)
    numbered = {name: number_labels(own, name, known) for name, own in sets.items()}
    if table is not None:
        place = dict(zip(column_labels(table, table_width(table), "scores", known), count()))
        table = read_table(table, "scores", [place[label] for label in known])
    rows = true_rows(
        LabelSets(labels=known, is_declared=is_declared),
        numbered["y_true"],
        columns["groups"],
        (y_true, y_pred),
        (scores, groups, weights),
        weights=columns["weights"],
    )
    return rows.with_predictions(numbered.get("y_pred"), table)


def _score_table(values: Any, name: str, start: int = 0) -> Any:
    """Check that the scores form a table. Its cells are read once the labels are known."""
    check_ordered(values, name)
    values = list(values) if isinstance(values, Iterator) else values
    if is_sparse(values):
        raise InputError(f"{name} is sparse. Pass {name}.toarray(), if a gap means a score of 0.")
    is_listed = isinstance(values, (list, tuple)) and values
    shape = (0, *(shape_of(values[0]) or (0,))) if is_listed else shape_of(values) or ()
    if len(shape) != 2 and not holds_lists(values):
        raise InputError(
            f"{name} must be a table with one column for each label. If predict_proba gave a list "
            "with a table for each label, pass numpy.column_stack([p[:, 1] for p in tables])."
        )
    return values


def cut_labels(rows: Predictions, thresholds: Sequence[float]) -> Predictions:
    """The same rows, with each label whose score reaches its threshold. `inf` gives it to none."""
    table: Any = rows.scores
    cuts = [at_width(cut, rows.float_width) if cut < inf else nan for cut in thresholds]
    if is_array(table):
        sets = read_label_rows(table >= array_like(table, cuts), "scores").sets
        predicted = rows.classes.number(sets)
    else:
        predicted = [encode([*compress(count(), map(ge, own, cuts))]) for own in table]
    cut = replace(rows, predicted=predicted)
    vars(cut)["table_scores"] = rows.table_scores  # sorting is the slow step
    return cut
