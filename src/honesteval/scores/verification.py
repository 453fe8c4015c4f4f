"""Do the positives stop at a cut more suddenly than their trend above it explains?"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from math import exp, fsum, isfinite
from operator import truediv
from typing import NamedTuple

from .._assessment.evidence import Evidence
from .._assessment.metric import as_counts
from .._figures import counted, tally
from .._stats.distributions import hypergeometric_tail
from ..counts import Counts
from ..findings import Finding, warning
from .logistic_fit import clipped_log_odds, fit_logistic
from .ranks import Ranks
from .scored_rows import flags_at
from .sorted_scores import Scores

# The window above the cut ends at so many positives or rows. The one below holds as many rows.
_POSITIVES, _ROWS = 150, 1000
# Rows are fitted in so many bins on each side.
_BINS = 30


class _Row(NamedTuple):
    """Its distance from the cut, which is negative below it, on each of three scales."""

    rank: float
    score: float
    log_odds: float
    is_positive: bool


class _Bin(NamedTuple):
    distance: float
    positives: int
    rows: int


class Cliff:
    """The rows on both sides of a cut that no positive lies below, pooled over any folds."""

    def __init__(self, folds: Sequence[tuple[Ranks, float]]) -> None:
        sides = [_rows_near(ranks, cut, len(folds)) for ranks, cut in folds]
        self.above, self.below = ([row for own in side for row in own] for side in zip(*sides))
        self.positives = sum(row.is_positive for row in self.above)

    def exceeds(self, chi_squared: float) -> bool:
        """Whether the likelihood ratio against one logistic curve does so on every scale.

        A steep curve, or a gap in the scores, explains the drop on one of them at least.
        """
        negatives = len(self.above) - self.positives
        if not (self.below and self.positives and negatives):
            return False
        level = hypergeometric_tail(self.positives, negatives, 0, len(self.below))
        if level > exp(-chi_squared / 2):  # not even a level trend is ruled out
            return False
        # Rows crowd together below a cut, so a curve by rank is the steepest. It gets half the bar.
        bars = chi_squared / 2, chi_squared, chi_squared
        return all(self._likelihood_ratio(scale) > bar for scale, bar in enumerate(bars))

    def _likelihood_ratio(self, scale: int) -> float:
        reach = max(abs(row[scale]) for row in (*self.above, *self.below))
        if not (reach and all(isfinite(row[scale]) for row in (*self.above, *self.below))):
            return 0.0
        above, below = (_binned(side, scale, reach) for side in (self.above, self.below))
        return 2 * (_least_loss(above + below) - _least_loss(above))


def _rows_near(ranks: Ranks, cut: float, folds: int) -> tuple[list[_Row], list[_Row]]:
    positives, negatives, most = ranks.positives, ranks.negatives, _ROWS // folds + 1
    first = int(negatives.rows[negatives.first_flagged(cut)])
    caught = _scores_of(positives, 0, _POSITIVES // folds + 1)
    alarms = [score for score in _scores_of(negatives, first, first + most) if score <= caught[-1]]
    # Tied rows are all in the window or all out of it, so that neither class is favoured.
    top = min(caught[-1], sorted(caught + alarms)[:most][-1])
    above = _entries(positives, 0, top, True) + _entries(negatives, first, top, False)
    if (excess := len(above) / (2 * most)) > 1:
        above = [above[int(step * excess)] for step in range(2 * most)]
    below = [(score, False) for score in _scores_of(negatives, max(first - len(above), 0), first)]
    odds: Callable[[float], float] = clipped_log_odds if ranks.is_probability() else float
    ties, places, passed = Counter(score for score, _ in below + above), {}, -len(below)
    for score in sorted(ties):
        places[score], passed = passed + ties[score] / 2, passed + ties[score]
    rows = [
        _Row(places[score], score - cut, odds(score) - odds(cut), is_positive)
        for score, is_positive in above + below
    ]
    return rows[: len(above)], rows[len(above) :]


def _entries(scores: Scores, first: int, top: float, label: bool) -> list[tuple[float, bool]]:
    last = int(scores.rows[bisect_right(scores.values, top)])
    return [(score, label) for score in _scores_of(scores, first, last)]


def _scores_of(scores: Scores, first: int, last: int) -> list[float]:
    """Those of some rows, counted from the lowest."""
    rows = range(first, min(last, int(scores.rows[-1])))
    return [scores.values[bisect_right(scores.rows, row) - 1] for row in rows]


def _binned(rows: Sequence[_Row], scale: int, reach: float) -> list[_Bin]:
    ordered = sorted(rows, key=lambda row: row[scale])
    size = len(ordered) // _BINS + 1
    runs = (ordered[start : start + size] for start in range(0, len(ordered), size))
    return [
        _Bin(
            fsum(row[scale] for row in run) / len(run) / reach,
            sum(row.is_positive for row in run),
            len(run),
        )
        for run in runs
    ]


def _least_loss(bins: Sequence[_Bin]) -> float:
    """The log loss of the best logistic curve."""
    distances, positives, rows = zip(*bins)
    shares = list(map(truediv, positives, rows))
    return fit_logistic([distances], shares, rows, [0.0] * len(bins)).loss


# On one degree of freedom, a one-sided p of 0.0005.
_CHI_SQUARED = 10.8


def verification_bias(evidence: Evidence) -> Iterator[Finding]:
    if not (evidence.ranks and evidence.has_predictions) or as_counts(evidence.counts).rows.fn:
        return
    folds = zip(evidence.ranks, map(as_counts, evidence.fold_counts))
    cuts = [_cut_of(ranks, own.rows) for ranks, own in folds]
    if not (found := [(ranks, cut) for ranks, cut in zip(evidence.ranks, cuts) if cut is not None]):
        return
    cliff = Cliff(found)
    if not cliff.exceeds(_CHI_SQUARED * evidence.repeats * evidence.design.cluster_size):
        return
    # Predictions made in another way can have the counts of a cut by coincidence.
    rows = zip(evidence.parts, cuts)
    if all(cut is None or own.predicted == flags_at(own.scores, cut) for own, cut in rows):
        yield warning(
            "verification-bias",
            f"Of the {counted(len(cliff.above), 'row')} just above the threshold, "
            f"{tally(cliff.positives)} are positive, yet there is none among the "
            f"{tally(len(cliff.below))} just below it, or any lower. If only flagged rows were "
            "checked, the misses are recorded as negatives, and recall, F1 and ROC AUC are too "
            "high. Check a random sample of the unflagged rows, and pass weights= for it.",
        )


def _cut_of(ranks: Ranks, rows: Counts) -> float | None:
    """The lowest flagged score, if these counts, which hold no miss, come from a threshold."""
    if not (rows.tp and rows.tn):
        return None
    negatives = ranks.negatives
    first_alarm = bisect_right(negatives.rows, rows.tn) - 1
    cut = min([ranks.positives.values[0], *negatives.values[first_alarm : first_alarm + 1]])
    return cut if ranks.rows_flagged(cut) == rows.tp + rows.fp else None
