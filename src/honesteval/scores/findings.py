"""Findings on scores: their direction, their scale and how they fit the predictions."""

from __future__ import annotations

from collections.abc import Iterator

from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence
from .._assessment.metric import as_counts
from .._assessment.task import holds_one_class
from .._figures import amount, counted, ratio, span
from .._inputs.arguments import quote
from ..counts import ConfusionMatrix
from ..findings import Finding, note, warning
from .disagreement import of_many_classes, of_two_classes
from .forecasts import Forecasts
from .rank_metrics import ROC_AUC
from .vectors import mean_of
from .verification import verification_bias

_FAR_OFF = 1.5


# The share of all the positives' weight from which one negative's biases average precision.
_HEAVY_NEGATIVE = 0.05


def of_scores(estimates: Estimates, *, is_segment: bool) -> Iterator[Finding]:
    evidence, folds = estimates.evidence, estimates.evidence.ranks
    yield from _few_negatives(evidence) if folds else ()
    disagreements: list[Finding] = []
    if not (is_segment or holds_one_class(evidence.counts)):
        if isinstance(evidence.counts, ConfusionMatrix):
            disagreements += of_many_classes(evidence)
        elif folds:
            disagreements += of_two_classes(evidence)
            yield from verification_bias(evidence)
    # Negating scores that disagree with the predictions would not mend them.
    yield from disagreements or of_direction(estimates)
    if folds and all(ranks.is_hard_labels() for ranks in folds):
        yield warning(
            "hard-labels",
            "The scores are only 0 and 1, or all but, so ROC AUC and average precision describe "
            "one threshold and no ranking. Pass probabilities or logits, or pass these as y_pred.",
        )
    elif folds and all(ranks.is_probability() for ranks in folds):
        yield from _of_probabilities(Forecasts(estimates.evidence, estimates.settings.level))


def _of_probabilities(forecasts: Forecasts) -> Iterator[Finding]:
    least, most = sorted((forecasts.observed, forecasts.expected))
    if (
        most > _FAR_OFF * least
        and not (seen := forecasts.observed_over_expected()).low <= 1 <= seen.high
    ):
        expected, observed = (amount(count or 0) for count in (seen.denominator, seen.numerator))
        unit = " by weight" if forecasts.evidence.counts.is_weighted else ""
        yield note(
            "miscalibrated",
            f"Read as probabilities, the scores expect {expected} positives{unit}, and there are "
            f"{observed}. That does no harm if they only rank rows, as a raw marker does. Before "
            "you use them as probabilities, see calibration().",
        )


def of_direction(estimates: Estimates) -> Iterator[Finding]:
    evidence = estimates.evidence
    is_low = mean_of(ranks.roc_auc for ranks in evidence.scored) < 0.5
    if is_low and (auc := estimates[ROC_AUC.name]).high < 0.5:
        yield warning(
            "reversed-scores",
            f"ROC AUC is {ratio(auc.value)} ({span(auc.low, auc.high)}): positives score lower "
            f"than negatives. Check that {_what_to_check(evidence)}.",
        )


def _what_to_check(evidence: Evidence) -> str:
    if evidence.ranks:
        return f"high scores mean the class {quote(evidence.positive)}; if low ones do, negate"
    return "higher means likelier, and that the columns are in the order of labels="


def _few_negatives(evidence: Evidence) -> Iterator[Finding]:
    """Where negatives were thinned, the few that would outscore the best positives are missing."""
    counts, folds = as_counts(evidence.counts), len(evidence.ranks) / evidence.repeats
    if not (folds and counts.positives and counts.negatives):
        return
    positive = counts.squares.positives / counts.positives
    negative = counts.squares.negatives / counts.negatives
    if negative >= 2 * positive and negative * folds >= _HEAVY_NEGATIVE * counts.positives:
        rows = counted(round(counts.rows.negatives / folds), "negative")
        yield note(
            "few-negatives",
            f"Average precision runs high with only {rows}{' a fold' if folds > 1 else ''}, each "
            f"weighing as much as {amount(negative / positive)} positives: the rare negatives "
            "that would outscore the best positives are mostly missing. Go by its interval, and "
            "test on more negatives.",
        )
