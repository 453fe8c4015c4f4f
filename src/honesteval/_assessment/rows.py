"""Checked rows, kept together. A fold or a segment is some of them."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import compress, count
from math import inf
from typing import TYPE_CHECKING, Any, ClassVar

from .._folders import needs
from .._inputs.aligned import Reader, read_aligned
from .._inputs.arguments import quote, quote_all, read_choice
from .._inputs.classes import (
    Scales,
    check_answers,
    check_looks_predicted,
    find_positive,
    in_order,
    read_declared,
    read_scales,
    settle_classes,
)
from .._inputs.columns import DOUBLE, Column, check_some_weight, read_prevalence
from .._inputs.containers import index_keys, is_array
from .._inputs.labels import MAX_LABELS, ArrayCodes, Coded, Label, read_labels, recode
from .._stats.vectors import Vector, count_groups, flipped, tally_pairs
from ..costs import Pricing, read_costs
from ..counts import (
    BINARY_PAIRS,
    ConfusionCounts,
    Counts,
    at_prevalence,
    make_counts,
    make_matrix,
    of_groups,
    with_prices,
)
from ..errors import InputError

if TYPE_CHECKING:
    from .._stats.clusters import Clusters
    from ..analyses.two_phase import Sampling
    from ..multilabel.metrics import LabelScores
    from ..scores.class_scores import ClassScores
    from ..scores.ranks import Ranks


@dataclass(frozen=True)
class Classes:
    """Three or more classes, numbered in the order of their labels."""

    labels: tuple[Label, ...]
    positive: Label = None
    negative: Label = None
    is_declared: bool = False
    scales: Scales = frozenset()
    # Whether the rows have true labels, which tell one test set from another.
    has_truth: ClassVar[bool] = True

    @property
    def is_binary(self) -> bool:
        return self.positive is not None

    @property
    def numbered(self) -> tuple[Label, ...]:
        """The labels by their numbers."""
        return self.labels

    def number(self, column: Coded) -> Sequence[int]:
        """Each row's class as its number, in bytes where they fit. What is no class comes last."""
        numbers = {label: number for number, label in enumerate(self.labels)}
        table = [numbers.get(label, len(numbers)) for label in column.values]
        if len(numbers) < 256:
            return recode(column.codes, table)
        if isinstance(column.codes, ArrayCodes):
            return column.codes.recoded(table)
        return list(map(table.__getitem__, column.codes))

    def named(self, numbers: Sequence[int]) -> list[Label]:
        """The reverse of `number`."""
        return list(map(self.numbered.__getitem__, numbers))

    def flags(self, numbers: Sequence[int], index: int) -> bytes:
        """One byte a row: 1 where it is of the class with this index."""
        return bytes(map(index.__eq__, numbers))

    def mark(self, predicted: Coded, truth: Sequence[int]) -> tuple[Sequence[int], bytes | None]:
        """The predictions' numbers, and flags for any that are no class."""
        known = set(self.numbered) - {None}
        is_invalid = [label not in known for label in predicted.values]
        invalid = recode(predicted.codes, is_invalid) if any(is_invalid) else None
        return self.number(predicted), invalid

    def tally(
        self, truth: Sequence[int], predicted: Sequence[int], weights: Sequence[float] | None
    ) -> ConfusionCounts:
        labels = (*self.labels, None)
        by_label = tally_pairs(truth, predicted, weights, (labels, labels))
        return make_matrix(by_label, self.labels, is_declared=self.is_declared, scales=self.scales)

    def strata(self, truth: Sequence[int]) -> list[bytes]:
        """Flags for each kind of row that gets pseudo-observations of its own."""
        return [b"\1" * len(truth)]

    def clusters(
        self,
        groups: Sequence[int],
        truth: Sequence[int],
        predicted: Sequence[int],
        weights: Sequence[float] | None,
    ) -> list[Clusters]:
        """The groups' confusion counts: of each of many classes, or of the positive one."""
        from .._stats.clusters import cluster

        return cluster(groups, truth, predicted, weights, len(self.numbered))

    def table_scores(
        self, table: Any, truth: Sequence[int], weights: Sequence[float] | None
    ) -> ClassScores | LabelScores:
        """A table with a column of scores for each class, set against the truth."""
        from ..scores.class_scores import ClassScores

        return ClassScores(table, truth, weights)

    def check_one_label(self, purpose: str) -> None:
        """Refuse a purpose that needs one true class a row, if rows may have several or none."""


class TwoClasses(Classes):
    """The positive class is number 1. `negative` is None if no row has shown it."""

    @property
    def numbered(self) -> tuple[Label, ...]:
        return self.negative, self.positive

    def number(self, column: Coded) -> Sequence[int]:
        return column.flags(self.positive)

    def mark(self, predicted: Coded, truth: Sequence[int]) -> tuple[Sequence[int], bytes | None]:
        numbers, invalid = super().mark(predicted, truth)
        if invalid:  # there is only one way to be wrong
            rows = zip(truth, numbers, invalid)
            numbers = bytes(not true if is_invalid else answer for true, answer, is_invalid in rows)
        return numbers, invalid

    def tally(
        self, truth: Sequence[int], predicted: Sequence[int], weights: Sequence[float] | None
    ) -> ConfusionCounts:
        layers = tally_pairs(truth, predicted, weights)
        return make_counts(*([cells.get(pair, 0) for pair in BINARY_PAIRS] for cells in layers))

    def strata(self, truth: Sequence[int]) -> list[bytes]:
        return [bytes(truth), flipped(bytes(truth))]


def make_classes(known_labels: Collection[Label], positive: Label) -> Classes:
    if len(known_labels) > 2 and positive is None:
        return Classes(labels=tuple(known_labels))
    positive, negative = find_positive(known_labels, positive)
    return TwoClasses(labels=tuple(known_labels), positive=positive, negative=negative)


COLUMNS = (
    "truth",
    "positions",
    "groups",
    "weights",
    "predicted",
    "invalid",
    "scores",
    "miss_prices",
    "alarm_prices",
    "cells",
)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Predictions:
    """Aligned columns, none of them the caller's. Each class stands as its number."""

    classes: Classes
    truth: Sequence[int]
    # Where each row stands in the caller's columns, how long those are, and their pandas index.
    positions: Sequence[int]
    length: int
    index: Any = None
    # That index, or else the one of any other column. Columns given later are checked against it.
    any_index: Any = None
    groups: Sequence[int] | None = None
    # The caller's id for each number in `groups`.
    group_ids: Sequence[Label] = ()
    weights: Sequence[float] | None = None
    prevalence: float | None = None
    predicted: Sequence[int] | None = None
    # Flags the answers that were no class, and count as wrong.
    invalid: bytes | None = None
    # Above two classes, a row of scores for each row.
    scores: Column | None = None
    float_width: str = DOUBLE
    # Where a price is a column, what a miss and a false alarm would cost on each row.
    miss_prices: Vector | None = None
    alarm_prices: Vector | None = None
    # Where these rows are a labelled sample: how it was drawn, and each row's cell in that.
    sampling: Sampling | None = None
    cells: Sequence[int] | None = None

    def __len__(self) -> int:
        return len(self.truth)

    def priced(self, costs: object) -> tuple[Predictions, Pricing | None]:
        """These rows with any column of prices, and the checked costs without it."""
        checked = read_costs(costs, self.classes.numbered, has_rows=True)
        if not (checked and checked.is_by_row):
            return self, checked
        from ..scores.scored_rows import with_price_columns

        return with_price_columns(self, checked)

    def take(self, rows: Sequence[int]) -> Predictions:
        return replace(self, **{name: _take(getattr(self, name), rows) for name in COLUMNS})

    def with_predictions(self, answers: Coded | None, scores: Column | None = None) -> Predictions:
        """These rows with one model's answers, its scores, or both. Rows of no weight drop out."""
        numbered, invalid = (
            (None, None) if answers is None else self.classes.mark(answers, self.truth)
        )
        rows = replace(self, predicted=numbered, invalid=invalid, scores=None)
        if scores is not None:
            from ..scores.columns import width_of_floats

            rows = replace(rows, scores=_copy(scores), float_width=width_of_floats(scores))
        if self.weights is None or all(self.weights):
            return rows
        check_some_weight(max(self.weights), f" in a part of {len(self):,} rows")
        return rows.take(list(compress(count(), self.weights)))

    def labels_of(self, numbers: Sequence[int] | None) -> list[Label]:
        return self.classes.named(numbers or ())

    @cached_property
    def counts(self) -> ConfusionCounts:
        """Without predictions, every row is taken as the first class."""
        counts = self.classes.tally(self.truth, self.predicted or bytes(len(self)), self.weights)
        counts = of_groups(counts, len(self) / self.group_count)
        if not isinstance(counts, Counts):
            return counts
        if self.miss_prices is not None:
            from ..scores.scored_rows import priced_cells

            with_prices(counts, priced_cells(self))
        return at_prevalence(counts, self.prevalence)

    @cached_property
    def ranks(self) -> Ranks:
        """The sorted scores of two classes."""
        from ..scores.scored_rows import ranked

        return ranked(self)

    @cached_property
    def table_scores(self) -> ClassScores | LabelScores:
        return self.classes.table_scores(self.scores, self.truth, self.weights)

    @property
    def strata(self) -> list[bytes]:
        return self.classes.strata(self.truth)

    @cached_property
    def group_numbers(self) -> Sequence[int]:
        """The groups numbered from 0, with no number left out. Without any, each row is one."""
        if self.groups is None or len(self) == self.length:
            return self.groups or range(len(self))
        numbers = dict(zip(dict.fromkeys(self.groups), count()))
        return list(map(numbers.__getitem__, self.groups))

    def held_ids(self) -> list[Label]:
        """The ids of these rows' groups, in order of appearance."""
        return [self.group_ids[number] for number in dict.fromkeys(self.groups or ())]

    @cached_property
    def group_count(self) -> int:
        return len(self) if self.groups is None else count_groups(self.group_numbers)

    @property
    def is_grouped(self) -> bool:
        return self.group_count < len(self)


def true_rows(
    classes: Classes,
    truth: Coded,
    groups: Coded | None,
    labelled: Sequence[Any],
    others: Sequence[Any] = (),
    **design: Any,
) -> Predictions:
    """Rows that no model has answered yet. `design` may give weights and prevalence.

    `labelled` and `others` are the caller's own columns, for their index. Only that of the first
    kind tells one test set from another, as scores are often wrapped anew.
    """
    return Predictions(
        classes=classes,
        truth=classes.number(truth),
        positions=range(len(truth)),
        length=len(truth),
        groups=None if groups is None else groups.codes,
        group_ids=() if groups is None else groups.values,
        index=index_keys(*labelled),
        any_index=index_keys(*labelled, *others),
        **design,
    )


def _copy(column: Any) -> Any:
    return None if column is None else column.copy() if is_array(column) else list(column)


def _take(column: Any, rows: Sequence[int]) -> Any:
    if column is None:
        return None
    if is_array(column):
        return column.take(array("q", rows), axis=0)
    taken = list(rows) if column == range(len(column)) else [column[row] for row in rows]
    return bytes(taken) if isinstance(column, bytes) else taken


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
    if scores:
        needs("scores")
        from ..scores import scored_rows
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
    readers: dict[str, Reader] = dict.fromkeys(answers, read_predicted)
    readers |= dict.fromkeys(scores, scored_rows.column_or_table) if scores else {}
    given = {"y_true": y_true, **answers, **scores}
    columns = read_aligned(given, readers, groups=groups, weights=weights)
    labelled, others = (y_true, *answers.values()), (*scores.values(), groups, weights)
    truth, weights = columns["y_true"], columns["weights"]
    predicted = {name: columns[name] for name in answers}
    scored = {name: columns[name] for name in scores}
    tables: list[str] = []
    if scores:
        tables, declared = scored_rows.read_tables(scored, declared, truth.values)
    true = labels_held(truth, weights)
    known_labels = set(settle_classes(declared, y_true=true) if is_lenient or not predicted else ())
    for name, column in ({} if is_lenient else predicted).items():
        answered = labels_held(column, weights)
        known_labels.update(settle_classes(declared, y_true=true, **{name: answered}))
        if declared is None:
            check_looks_predicted(true, answered, name)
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
        predicted[name], scored[name] = scored_rows.answers_of_table(scored[name], classes, name)
    share = read_prevalence(prevalence, classes.is_binary)
    rows = true_rows(
        classes, truth, columns["groups"], labelled, others, weights=weights, prevalence=share
    )
    return rows, predicted, scored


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
