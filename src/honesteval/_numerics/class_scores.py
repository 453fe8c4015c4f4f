"""Scores with one column a class: as a list of rows, or as an array left to its own loops."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from math import hypot, inf, nan, remainder, sqrt
from operator import add, getitem, mul
from typing import Any, NamedTuple

from .formulas import mean_of
from .losses import Losses, log_losses, sum_losses
from .ranks import rank_scores
from .sorted_scores import array_like, is_array, linear, select
from .weights import WeightMoments

# Rounding to float16 or bfloat16 moves the sum of a row's probabilities by less than this.
_SUM_TOLERANCE = 0.005
# Rounding that takes more than this from a row's sum, or adds it, leaves no distribution.
_MOST_ROUNDING = 0.2
_BLOCK_CELLS = 1 << 18


class MeanAuc(NamedTuple):
    value: float
    # Its change for a unit of each row's weight, and the most that one new row can move it.
    slopes: Sequence[float]
    new_row: float


def top_columns(table: Any) -> list[int]:
    """Each row's highest column. Of equals, the first."""
    if is_array(table):
        return list(table.argmax(axis=1).tolist())
    return [row.index(max(row)) for row in table]


def are_shares(table: Any) -> bool:
    if is_array(table):
        return bool(table.min() >= 0 and table.max() <= 1)
    return all(min(row) >= 0 and max(row) <= 1 for row in table)


def is_distribution(table: Any) -> bool:
    """Whether every row is probabilities that sum to 1, or did before they were rounded."""
    if not are_shares(table):
        return False
    if is_array(table):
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
    if is_array(table):
        return bool(abs(table.round(decimals) - table).max() <= 2e-7)
    values = chain.from_iterable(table)
    return all(abs(remainder(value, 10**-decimals)) <= 2e-7 for value in values)


def column_of(table: Any, index: int) -> Any:
    return table[:, index].astype("d") if is_array(table) else [row[index] for row in table]


@dataclass(frozen=True, eq=False)
class ClassScores:
    table: Any
    truth: Sequence[int]
    weights: Sequence[float] | None

    def scores_in(self, columns: Sequence[int]) -> list[float]:
        """One score from each row."""
        if is_array(self.table):
            return list(self.table[range(len(columns)), list(columns)].astype("d").tolist())
        return list(map(getitem, self.table, columns))

    def _blocks(self) -> Iterator[tuple[slice, Any]]:
        step = _BLOCK_CELLS // self.table.shape[1] + 1
        for start in range(0, len(self.table), step):
            yield slice(start, start + step), self.table[start : start + step].astype("d")

    @cached_property
    def places(self) -> list[int]:
        """How many classes each row puts before its true one. Ties go to the first listed."""
        own = self.scores_in(self.truth)
        if not is_array(self.table):
            rows = zip(self.table, own, self.truth)
            return [
                sum(map(score.__lt__, row)) + row[:true].count(score) for row, score, true in rows
            ]
        scores, truth = (array_like(self.table, [*column])[:, None] for column in (own, self.truth))
        columns, places = array_like(self.table, range(self.table.shape[1])), []
        for part, block in self._blocks():
            is_ahead = (block > scores[part]) | ((block == scores[part]) & (columns < truth[part]))
            places += is_ahead.sum(axis=1).tolist()
        return places

    def is_probability(self) -> bool:
        return is_distribution(self.table)

    @cached_property
    def row_brier(self) -> list[float]:
        if is_array(self.table):
            squares = [
                s for _, block in self._blocks() for s in (block * block).sum(axis=1).tolist()
            ]
        else:
            squares = [hypot(*row) ** 2 for row in self.table]
        return [
            max(s - own * own, 0) + (1 - own) ** 2
            for s, own in zip(squares, self.scores_in(self.truth))
        ]

    @cached_property
    def row_log_loss(self) -> list[float]:
        return log_losses(self.scores_in(self.truth), is_positive=True)

    def summed(self, losses: Sequence[float]) -> Losses:
        return sum_losses(
            losses, self.weights, self.weights and list(map(mul, self.weights, self.weights))
        )

    @property
    def brier(self) -> Losses:
        return self.summed(self.row_brier)

    @property
    def log_loss(self) -> Losses:
        return self.summed(self.row_log_loss)

    def surprises(self) -> list[float]:
        """Each row's log loss, if its top answer were wrong."""
        return log_losses(self.scores_in(top_columns(self.table)), is_positive=False)

    @property
    def roc_auc(self) -> float:
        return self.mean_auc.value

    @cached_property
    def mean_auc(self) -> MeanAuc:
        """Over the classes that the truth holds, each against the rest."""
        members: dict[int, array[int]] = defaultdict(lambda: array("q"))
        for row, true in enumerate(self.truth):
            members[true].append(row)
        slopes: Any = [0.0] * len(self.truth)
        if len(members) < 2:
            return MeanAuc(nan, slopes, nan)
        slopes = array_like(self.table, slopes) if is_array(self.table) else slopes
        aucs, sizes = [], []
        for index, rows in members.items():
            auc, size, own = self._one_against_rest(index, rows)
            slopes = slopes + own if is_array(own) else list(map(add, slopes, own))
            aucs.append(auc)
            sizes.append(size)
        value = mean_of(aucs)
        for rows, auc, size in zip(members.values(), aucs, sizes):
            if len(rows) == 1:  # it shows no spread of its own, so that between classes stands in
                slopes[rows[0]] += (auc - value) / size.weight
        rarest = min((size.effective_size for size in sizes), default=inf)
        held = (
            (slopes / len(aucs)).tobytes() if is_array(slopes) else linear(slopes, 1 / len(aucs), 0)
        )
        return MeanAuc(value, array("d", held), 1 / (len(aucs) * (rarest + 1)))

    def _one_against_rest(
        self, index: int, rows: Sequence[int]
    ) -> tuple[float, WeightMoments, Any]:
        flags, scores = bytearray(len(self.truth)), column_of(self.table, index)
        for row in rows:
            flags[row] = 1
        ranks = rank_scores(bytes(flags), scores, self.weights)
        auc, positives, negatives = ranks.roc_auc, ranks.positives.total, ranks.negatives.total
        under = ranks.outscored(scores, False)
        scale = -1 / (positives * negatives)
        shift = (1 - auc) / negatives
        slopes = under * scale + shift if is_array(under) else linear(under, scale, shift)
        # A small class's deviations from its own mean are too small by this much.
        unbiased = sqrt(len(rows) / max(len(rows) - 1, 1)) / positives
        own = linear(
            ranks.outscored(select(scores, bytes(flags)), True),
            unbiased / negatives,
            -auc * unbiased,
        )
        for row, slope in zip(rows, own):
            slopes[row] = slope
        return auc, WeightMoments(positives, ranks.positives.squares[-1]), slopes
