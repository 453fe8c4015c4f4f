"""Scores with one column a class: as a list of rows, or as an array left to its own loops."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, count
from math import hypot, nan, remainder, sqrt
from operator import add, getitem, mul
from typing import Any, NamedTuple

from .._stats.vectors import Vector, array_like, as_list, combined, dot, flagged_rows, has_dtype
from .._stats.weights import WeightMoments
from .ranks import Losses, Ranks, log_losses, rank_scores, sum_losses
from .vectors import linear, mean_of

# Rounding to float16 or bfloat16 moves the sum of a row's probabilities by less than this.
_SUM_TOLERANCE = 0.005
# Rounding that takes more than this from a row's sum, or adds it, leaves no distribution.
_MOST_ROUNDING = 0.2
_BLOCK_CELLS = 1 << 18


class MeanAuc(NamedTuple):
    value: float
    # Its change for a unit of each row's weight, and the most that one new row can move it.
    influence: Sequence[float]
    reach: float


def top_columns(table: Any) -> list[int]:
    """Each row's highest column. Of equals, the first."""
    if has_dtype(table):
        return list(table.argmax(axis=1).tolist())
    return [row.index(max(row)) for row in table]


def are_shares(table: Any) -> bool:
    if has_dtype(table):
        return bool(table.min() >= 0 and table.max() <= 1)
    return all(min(row) >= 0 and max(row) <= 1 for row in table)


def is_distribution(table: Any) -> bool:
    """Whether every row is probabilities that sum to 1, or did before they were rounded."""
    if not are_shares(table):
        return False
    if has_dtype(table):
        gap = float(abs(table.sum(axis=1, dtype="d") - 1).max())
    else:
        gap = max((abs(sum(row) - 1) for row in table), default=0)
    if gap <= _SUM_TOLERANCE:
        return True
    # Rounding moves each probability by at most half a unit of its last decimal.
    return any(
        gap <= min(len(table[0]) * 0.5 / 10**decimals, _MOST_ROUNDING) + 1e-6
        and _is_rounded(table, decimals)
        for decimals in (2, 3, 4)
    )


def _is_rounded(table: Any, decimals: int) -> bool:
    """Whether no value has more decimals than these, up to the error of a 32-bit float."""
    if has_dtype(table):
        return bool(abs(table.round(decimals) - table).max() <= 2e-7)
    values = chain.from_iterable(table)
    return all(abs(remainder(value, 10**-decimals)) <= 2e-7 for value in values)


def column_of(table: Any, index: int) -> Any:
    return table[:, index].astype("d") if has_dtype(table) else [row[index] for row in table]


# Gives each row's loss, were these its true classes.
ClassLoss = Callable[["ClassScores", Sequence[int]], list[float]]


@dataclass(frozen=True, eq=False)
class ClassScores:
    table: Any
    truth: Sequence[int]
    weights: Sequence[float] | None

    def scores_in(self, columns: Sequence[int]) -> list[float]:
        """One score from each row."""
        if has_dtype(self.table):
            return list(self.table[range(len(columns)), list(columns)].astype("d").tolist())
        return list(map(getitem, self.table, columns))

    def _blocks(self) -> Iterator[tuple[slice, Any]]:
        step = _BLOCK_CELLS // self.table.shape[1] + 1
        for start in range(0, len(self.table), step):
            yield slice(start, start + step), self.table[start : start + step].astype("d")

    @cached_property
    def places(self) -> list[int]:
        """How many classes each row puts before its true one. Ties go to the first listed."""
        true_scores = self.scores_in(self.truth)
        if not has_dtype(self.table):
            rows = zip(self.table, true_scores, self.truth)
            return [
                sum(map(score.__lt__, row)) + row[:true].count(score) for row, score, true in rows
            ]
        scores, truth = (
            array_like(self.table, [*column])[:, None] for column in (true_scores, self.truth)
        )
        columns, places = array_like(self.table, range(self.table.shape[1])), []
        for part, block in self._blocks():
            is_ahead = (block > scores[part]) | ((block == scores[part]) & (columns < truth[part]))
            places += is_ahead.sum(axis=1).tolist()
        return places

    def is_probability(self) -> bool:
        return is_distribution(self.table)

    def relabelled(self) -> list[int]:
        """For each row, another class of the truth. Every model on these rows gets the same."""
        held = sorted(set(self.truth))
        place, others = dict(zip(held, count())), max(len(held) - 1, 1)
        rows = enumerate(self.truth)
        return [held[(place[true] + 1 + row % others) % len(held)] for row, true in rows]

    def expected(self) -> tuple[list[float], list[float]]:
        """For each class, the weight that its probabilities expect, and the variance of that."""
        weights = self.weights or [1.0] * len(self.truth)
        if has_dtype(self.table):
            by_row, means, variances = array_like(self.table, weights), 0, 0
            for part, block in self._blocks():
                means = means + by_row[part] @ block
                variances = variances + by_row[part] ** 2 @ (block * (1 - block))
            return list(as_list(means)), list(as_list(variances))
        columns, squares = list(zip(*self.table)), list(map(mul, weights, weights))
        spreads = [dot(squares, [p * (1 - p) for p in column]) for column in columns]
        return [dot(weights, column) for column in columns], spreads

    @cached_property
    def _row_losses(self) -> dict[object, list[float]]:
        return {}

    def row_losses(self, loss: ClassLoss) -> list[float]:
        """Each row's loss under its true class, which is worked out once."""
        if loss not in self._row_losses:
            self._row_losses[loss] = loss(self, self.truth)
        return self._row_losses[loss]

    def brier_under(self, labels: Sequence[int]) -> list[float]:
        if has_dtype(self.table):
            squares = [
                s for _, block in self._blocks() for s in (block * block).sum(axis=1).tolist()
            ]
        else:
            squares = [hypot(*row) ** 2 for row in self.table]
        return [
            max(s - chance * chance, 0) + (1 - chance) ** 2
            for s, chance in zip(squares, self.scores_in(labels))
        ]

    def log_loss_under(self, labels: Sequence[int]) -> list[float]:
        return log_losses(self.scores_in(labels), is_positive=True)

    def losses(self, loss: ClassLoss) -> Losses:
        squares = self.weights and list(map(mul, self.weights, self.weights))
        return sum_losses(self.row_losses(loss), self.weights, squares)

    def surprises(self) -> list[float]:
        """Each row's log loss, if its top answer were wrong."""
        return log_losses(self.scores_in(top_columns(self.table)), is_positive=False)

    @property
    def roc_auc(self) -> float:
        return self.mean_auc.value

    @cached_property
    def mean_auc(self) -> MeanAuc:
        """Over the classes that the truth holds, each against the rest."""
        members = _members(self.truth)
        influence: Any = [0.0] * len(self.truth)
        if len(members) < 2:
            return MeanAuc(nan, influence, nan)
        influence = array_like(self.table, influence) if has_dtype(self.table) else influence
        aucs, sizes = [], []
        for index, rows in members.items():
            auc, size, on_class = self._one_against_rest(index, rows)
            influence = combined(add, influence, on_class)
            aucs.append(auc)
            sizes.append(size)
        value = mean_of(aucs)
        for rows, auc, size in zip(members.values(), aucs, sizes):
            if len(rows) == 1:  # it shows no spread of its own, so that between classes stands in
                influence[rows[0]] += (auc - value) / size.weight
        rarest = min(size.effective_size for size in sizes)
        influence = linear(influence, 1 / len(aucs), 0)
        held = influence.tobytes() if has_dtype(influence) else influence
        return MeanAuc(value, array("d", held), 1 / (len(aucs) * (rarest + 1)))

    def _one_against_rest(
        self, index: int, rows: Sequence[int]
    ) -> tuple[float, WeightMoments, Any]:
        """One class's AUC, its size, and each row's influence on that AUC."""
        flags, scores, ranks = self._ranked(index, rows)
        influence = ranks.auc_influence(scores, False)
        # A small class's deviations from its mean are too small by this factor.
        unbiased = sqrt(len(rows) / max(len(rows) - 1, 1))
        for row, value in zip(
            rows, as_list(ranks.auc_influence(flagged_rows(scores, flags), True))
        ):
            influence[row] = value * unbiased
        return ranks.roc_auc, ranks.positives.moments, influence

    def _ranked(self, index: int, rows: Sequence[int]) -> tuple[bytes, Vector, Ranks]:
        flags, scores = bytearray(len(self.truth)), column_of(self.table, index)
        for row in rows:
            flags[row] = 1
        return bytes(flags), scores, rank_scores(bytes(flags), scores, self.weights)

    def auc_influence_under(self, labels: Sequence[int]) -> list[float]:
        """Each row's influence on the mean AUC if it had this label, in place of its own."""
        influence, members = list(self.mean_auc.influence), _members(self.truth)
        gained = _members(labels)
        for index, rows in members.items() if len(members) > 1 else ():
            _, scores, ranks = self._ranked(index, rows)
            for sign, moved in ((-1, rows), (1, gained[index])):
                of_moved = (
                    scores[list(moved)] if has_dtype(scores) else [scores[row] for row in moved]
                )
                as_either = (as_list(ranks.auc_influence(of_moved, side)) for side in (True, False))
                for row, as_positive, as_negative in zip(moved, *as_either):
                    influence[row] += sign * (as_positive - as_negative) / len(members)
        return influence


def _members(labels: Sequence[int]) -> dict[int, array[int]]:
    members: dict[int, array[int]] = defaultdict(lambda: array("q"))
    for row, label in enumerate(labels):
        members[label].append(row)
    return members
