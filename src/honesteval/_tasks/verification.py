"""Verification bias: rows that were not flagged were never checked, and stand as negatives."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator

from .._metrics.count_ratios import as_counts
from .._numerics.cliffs import Cliff
from .._numerics.ranks import Ranks
from .._render.figures import counted, tally
from .._sampling.evidence import Evidence
from .._sampling.predictions import flags_at
from ..counts.two_classes import Counts
from ..findings import Finding, warning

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
