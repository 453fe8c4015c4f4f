"""Checked rows, kept together. A fold or a segment is some of them."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, count
from math import inf
from operator import eq, gt, mul
from typing import Any

from .._inputs.columns import Column
from .._inputs.containers import index_keys, is_array
from .._inputs.float_widths import DOUBLE, at_width, width_of_floats
from .._inputs.labels import Coded, Label, recode
from .._inputs.weights import check_some_weight
from .._numerics.class_scores import ClassScores, top_columns
from .._numerics.clusters import count_groups
from .._numerics.equality import settle
from .._numerics.label_scores import LabelScores
from .._numerics.ranks import Ranks, rank_scores
from .._numerics.sorted_scores import from_weighted
from .._numerics.tallies import pair_codes
from .._numerics.vectors import InOrder, Vector, as_list, combined, in_order, select, total
from ..costs import Costs, Pricing, price_columns, read_costs, without_rows
from ..counts.confusion import ConfusionCounts
from ..counts.two_classes import BINARY_PAIRS, Counts, at_prevalence, of_groups, with_prices
from .classes import Classes, TwoClasses

_COLUMNS = (
    "truth",
    "positions",
    "groups",
    "weights",
    "predicted",
    "invalid",
    "scores",
    "miss_prices",
    "alarm_prices",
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

    def __len__(self) -> int:
        return len(self.truth)

    def priced(self, costs: object) -> tuple[Predictions, Pricing | None]:
        """These rows with any column of prices, and the checked costs without it."""
        checked = read_costs(costs, self.classes.numbered, has_rows=True)
        if not (isinstance(checked, Costs) and checked.is_by_row):
            return self, checked
        miss, alarm = price_columns(checked, self.length, self.any_index)
        return replace(self, miss_prices=miss, alarm_prices=alarm), without_rows(checked)

    def take(self, rows: Sequence[int]) -> Predictions:
        return replace(self, **{name: _take(getattr(self, name), rows) for name in _COLUMNS})

    def with_predictions(self, answers: Coded | None, scores: Column | None = None) -> Predictions:
        """These rows with one model's answers, its scores, or both. Rows of no weight drop out."""
        numbered, invalid = (
            (None, None) if answers is None else self.classes.mark(answers, self.truth)
        )
        rows = replace(
            self,
            predicted=numbered,
            invalid=invalid,
            scores=_copy(scores),
            float_width=width_of_floats(scores),
        )
        if self.weights is None or all(self.weights):
            return rows
        check_some_weight(max(self.weights), f" in a part of {len(self):,} rows")
        return rows.take(list(compress(count(), self.weights)))

    def cut(self, threshold: float, above: float = inf) -> Predictions:
        """The same rows, flagged where the score reaches the threshold but not `above`."""
        flags = flags_at(self.scores, at_width(threshold, self.float_width))
        if above < inf:
            flags = bytes(map(gt, flags, flags_at(self.scores, at_width(above, self.float_width))))
        flagged = replace(self, predicted=flags, invalid=None)
        if "ranks" in vars(self):  # sorting is the slow step
            vars(flagged)["ranks"] = self.ranks
        return flagged

    def labels_of(self, numbers: Sequence[int] | None) -> list[Label]:
        return self.classes.named(numbers or ())

    @cached_property
    def counts(self) -> ConfusionCounts:
        """Without predictions, every row is taken as the first class."""
        counts = self.classes.tally(self.truth, self.predicted or bytes(len(self)), self.weights)
        counts = of_groups(counts, len(self) / self.group_count)
        if not isinstance(counts, Counts):
            return counts
        return at_prevalence(with_prices(counts, self._priced_cells()), self.prevalence)

    def _weighted_prices(self) -> list[Vector]:
        prices = self.miss_prices, self.alarm_prices
        return [own if self.weights is None else combined(mul, own, self.weights) for own in prices]

    def _priced_cells(self) -> list[float] | None:
        if self.miss_prices is None:
            return None
        miss, alarm = self._weighted_prices()
        codes = bytes(pair_codes(self.truth, self.predicted or bytes(len(self)), 2))
        cells = (recode(codes, [c == 2 * t + p for c in range(4)]) for t, p in BINARY_PAIRS)
        return [total(select(own, cell)) for own, cell in zip((miss, alarm) * 2, cells)]

    @cached_property
    def ranks(self) -> Ranks:
        ranks = rank_scores(bytes(self.truth), self.scores, self.weights, self.float_width)
        settle(ranks, rows_per_group=len(self) / self.group_count)
        if self.miss_prices is not None:
            classes = zip(self._weighted_prices(), self.strata)
            priced = (
                from_weighted(select(self.scores, f), as_list(select(p, f))) for p, f in classes
            )
            vars(ranks)["priced"] = Ranks(next(priced), next(priced))
        return ranks.at_prevalence(self.prevalence)

    @cached_property
    def scores_by_stratum(self) -> list[InOrder]:
        return [in_order(select(self.scores, flags)) for flags in self.strata]

    @cached_property
    def table_scores(self) -> ClassScores | LabelScores:
        return self.classes.table_scores(self.scores, self.truth, self.weights)

    @property
    def class_scores(self) -> ClassScores:
        assert isinstance(self.table_scores, ClassScores)
        return self.table_scores

    @property
    def scored(self) -> Ranks | ClassScores:
        return self.ranks if self.classes.is_binary else self.class_scores

    def by_top_answer(self) -> Predictions:
        """Many classes as two: is the top answer right, and how sure was it?"""
        top, classes = top_columns(self.scores), TwoClasses(labels=(0, 1), positive=1, negative=0)
        right, confidence = bytes(map(eq, top, self.truth)), self.class_scores.scores_in(top)
        return replace(
            self, classes=classes, truth=right, predicted=None, invalid=None, scores=confidence
        )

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


def flags_at(scores: Column, threshold: float) -> bytes:
    """One byte a row: 1 where it is flagged. The threshold `inf` flags nobody."""
    if threshold == inf:
        return bytes(len(scores))
    threshold = at_width(threshold, width_of_floats(scores))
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
    taken = list(rows) if column == range(len(column)) else [column[row] for row in rows]
    return bytes(taken) if isinstance(column, bytes) else taken
