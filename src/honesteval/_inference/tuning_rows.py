"""Whether rows that are judged are those that a threshold was tuned on, told by their scores."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from math import exp
from typing import NamedTuple

from .._numerics.distributions import beta_quantile
from .._numerics.ranks import Ranks
from .._numerics.sorted_scores import Scores

# About so many scores are looked up, where both sets of rows are larger.
_SAMPLE = 2000
_FALSE_ALARM_RATE = 1e-6
# However common a score is, new rows hold it exactly once with at most this chance.
_MOST_BY_CHANCE = exp(-1)


class ScoredRows(NamedTuple):
    """Each class's scores, without weights."""

    positives: Scores
    negatives: Scores

    @classmethod
    def of(cls, ranks: Ranks) -> ScoredRows:
        classes = ranks.positives, ranks.negatives
        return cls(*(Scores(s.values, s.rows, s.rows, s.rows) for s in classes))

    @property
    def size(self) -> int:
        return int(self.positives.total + self.negatives.total)


def are_mostly_among(judged: ScoredRows, tuning: ScoredRows) -> bool:
    """Whether over half of the judged rows are shown to be tuning rows.

    Only the scores that one tuning row of a class holds are evidence. Good (1953) gives how often
    new rows would repeat them, from the number of scores that two tuning rows hold.
    """
    step = min(judged.size, tuning.size) // _SAMPLE or 1
    held_by, repeated = Counter[float](), 0
    for earlier, later in zip(tuning, judged):
        for index in range(0, len(earlier.values), step):
            rows = earlier.rows[index + 1] - earlier.rows[index]
            held_by[rows] += 1
            repeated += rows == 1 and _rows_at(later, earlier.values[index]) == 1
    if not repeated:
        return False
    single, scale = held_by[1], judged.size / tuning.size

    def chance(doubles: float) -> float:
        return min(2 * doubles / single * scale, _MOST_BY_CHANCE)

    expected = chance(held_by[2])
    reused = (repeated / single - expected) / (1 - expected)
    if reused <= scale / 2:
        return False
    # The number of doubles is itself uncertain, so the test allows for more.
    lowest = beta_quantile(_FALSE_ALARM_RATE, repeated, single - repeated + 1)
    return lowest > chance(held_by[2] + 1 + 2 * held_by[2] ** 0.5)


def _rows_at(scores: Scores, score: float) -> float:
    index = bisect_left(scores.values, score)
    is_held = index < len(scores.values) and scores.values[index] == score
    return scores.rows[index + 1] - scores.rows[index] if is_held else 0
