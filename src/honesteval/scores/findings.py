"""Findings on scores: their direction, their scale and how they fit the predictions."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, count
from math import exp, fsum, isfinite, sqrt
from typing import NamedTuple, cast

from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings, of_rows
from .._assessment.metric import Metric, as_counts
from .._assessment.rows import Predictions
from .._assessment.task import holds_one_class
from .._figures import amount, counted, ratio, span, tally
from .._inputs.arguments import quote
from .._stats.distributions import binomial_tail, hypergeometric_tail
from .._stats.formulas import Pair
from .._stats.vectors import Vector, as_list, equal_flags, flagged_rows, flipped, tally_pairs
from ..counts import ConfusionMatrix, Counts, per_class
from ..findings import Finding, note, warning
from ..metrics import BALANCED_ACCURACY
from .class_scores import column_of, top_columns
from .forecasts import Forecasts, clipped_log_odds, fit_logistic
from .prices import worth_flagging
from .ranks import Ranks, Scores, rank_scores
from .score_metrics import ROC_AUC
from .scored_rows import flags_at
from .vectors import mean_of

# The ratio of expected to observed positives, either way, from which it is worth a note.
_FAR_OFF = 1.5


# The share of all the positives' weight from which one negative's biases average precision.
_HEAVY_NEGATIVE = 0.05


def of_scores(estimates: Estimates, *, is_segment: bool) -> Iterator[Finding]:
    evidence, folds = estimates.evidence, estimates.evidence.ranks
    yield from _few_negatives(evidence) if folds else ()
    disagreements: list[Finding] = []
    if not (is_segment or holds_one_class(evidence.counts)):
        if isinstance(evidence.counts, ConfusionMatrix):
            disagreements += _disagreement_of_many(evidence)
        elif folds:
            disagreements += _disagreement_of_two(evidence)
            yield from _verification_bias(evidence)
    # Negating scores that disagree with the predictions would not mend them.
    yield from disagreements or of_direction(estimates)
    if folds and all(ranks.is_hard_labels() for ranks in folds):
        yield warning(
            "hard-labels",
            "The scores look like predictions: all or nearly all are 0 or 1. So ROC AUC and "
            "average precision describe one threshold and no ranking. Pass these as y_pred, or "
            "pass probabilities or logits as scores=.",
        )
    elif folds and all(ranks.is_probability() for ranks in folds):
        yield from _of_probabilities(Forecasts(estimates.evidence, estimates.settings.level))


def _of_probabilities(forecasts: Forecasts) -> Iterator[Finding]:
    least, most = sorted((forecasts.observed, forecasts.expected))
    if (
        most > _FAR_OFF * least
        # The interval below cannot allow for a heavy stratum whose few labels show no positive.
        and not forecasts.evidence.counts.is_estimated
        and not (seen := forecasts.observed_over_expected()).low <= 1 <= seen.high
    ):
        expected, observed = (amount(count or 0) for count in (seen.denominator, seen.numerator))
        unit = " by weight" if forecasts.evidence.counts.is_weighted else ""
        yield note(
            "miscalibrated",
            f"Read as probabilities, the scores expect {expected} positives{unit}, and there are "
            f"{observed}. That does no harm if they only rank rows. Before you use them as "
            "probabilities, see report.calibration().",
        )


def of_direction(estimates: Estimates) -> Iterator[Finding]:
    evidence = estimates.evidence
    is_low = mean_of(ranks.roc_auc for ranks in evidence.scored) < 0.5
    if is_low and (auc := estimates[ROC_AUC.name]).high < 0.5:
        yield warning(
            "reversed-scores",
            f"Positives score lower than negatives (ROC AUC {ratio(auc.value)}, "
            f"{span(auc.low, auc.high)}). Check that {_what_to_check(evidence)}.",
        )


def _what_to_check(evidence: Evidence) -> str:
    if evidence.ranks:
        return (
            f"high scores mean the class {quote(evidence.positive)}. If low ones do, take the "
            "other column of predict_proba, or negate the scores"
        )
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


# Gaps in ROC AUC: one too small to matter, and one that is clear even as the widest of many.
_SLIGHT, _WIDE = 0.02, 0.1
# Scores that put a flagged row above an unflagged one this often had a say in the flags.
_RELATED = 0.6
_SURE = 0.999
# Rows to look at, for a figure that need not be exact.
_ENOUGH = 20_000


def _disagreement_of_two(evidence: Evidence) -> Iterator[Finding]:
    """Are the scores those of the model that made the predictions, and of the right class?

    Predictions that follow no cut are often sound: made by each row's cost, by segment, or by a
    model's own rule. So they must also order the rows clearly better than the scores do.
    """
    if not (evidence.parts and evidence.has_predictions):
        return
    # Predictions rank the rows in two tiers, so that their ROC AUC is their balanced accuracy.
    of_flags = mean_of(map(BALANCED_ACCURACY.of_counts, evidence.fold_counts))
    auc = ROC_AUC.value(evidence)
    # The chance of the likelier of two classes is never under a half.
    are_high = all(0.5 <= end <= 1 for ranks in evidence.ranks for end in ranks.ends())
    if not (of_flags > auc or (are_high and of_flags > 0.5)):
        return
    if all(map(_are_cheapest, evidence.parts)):
        return
    if not 0 < (agreement := mean_of(map(_agreement, evidence.parts))) < 1:
        return  # they follow a cut, from above or from below
    # Where negating the scores would do as well, they are merely reversed.
    negated = 1 - auc - (_SLIGHT if are_high else 0)
    if (mended := _auc_as_confidence(evidence, are_high)) > max(auc + _SLIGHT, negated):
        yield warning(
            "scores-disagree",
            "The scores look like the confidence in each prediction: among the unflagged rows, "
            f"positives score lower than negatives. ROC AUC is {ratio(auc)} as they stand, and "
            f"{ratio(mended)} when they are read that way. Pass the positive class's score for "
            "every row, such as its column of predict_proba.",
        )
    elif not _are_related(agreement, evidence) and of_flags > max(auc, 1 - auc) + _SLIGHT:
        least, most = _limits(BALANCED_ACCURACY, evidence)[0], _limits(ROC_AUC, evidence)[1]
        if least > most:
            yield warning(
                "scores-disagree",
                "The predictions follow no cut of the scores, and order the rows better: their "
                f"ROC AUC is {ratio(of_flags)}, and that of the scores {ratio(auc)}. Check that "
                "the scores are the positive class's, from the same model, in the same order of "
                "rows.",
            )


def _disagreement_of_many(evidence: Evidence) -> Iterator[Finding]:
    """Do the predictions order the rows clearly better than a class's column of scores does?"""
    if not (evidence.scored and evidence.has_predictions):
        return
    parts, only_given, only_top = [_thinned(part, _ENOUGH) for part in evidence.parts], 0.0, 0.0
    for part in parts:
        given, top = part.predicted or (), top_columns(part.scores)
        rows = tally_pairs(equal_flags(part.truth, given), equal_flags(part.truth, top))[0]
        only_given, only_top = only_given + rows.get((1, 0), 0), only_top + rows.get((0, 1), 0)
    if only_given <= only_top:
        return
    size = evidence.design.cluster_size * evidence.repeats
    if binomial_tail(only_given / size, only_top / size, 0.5) > 1 - _SURE:
        return
    labels = evidence.parts[0].classes.labels
    aucs = {label: _class_aucs(parts, index) for index, label in enumerate(labels)}
    gaps = {
        label: of_answers - auc
        for label, (of_answers, auc) in aucs.items()
        if of_answers > auc + _WIDE
    }
    if gaps:
        of_answers, auc = aucs[worst := max(gaps, key=gaps.__getitem__)]
        yield warning(
            "scores-disagree",
            "The predictions are not the scores' highest column, and order the rows better: for "
            f"the class {quote(worst)} their ROC AUC is {ratio(of_answers)}, and that of its "
            f"column {ratio(auc)}. Check that the columns are in the order of labels=, and are "
            "from the same model, in the same order of rows.",
        )


def _class_aucs(parts: Sequence[Predictions], index: int) -> Pair:
    """One class's ROC AUC against the rest: by the predictions, and by its column of scores."""
    of_answers = (BALANCED_ACCURACY.of_counts(per_class(part.counts)[index]) for part in parts)
    ranks = (
        rank_scores(bytes(map(index.__eq__, p.truth)), column_of(p.scores, index), p.weights)
        for p in parts
    )
    return mean_of(of_answers), mean_of(fold.roc_auc for fold in ranks)


def _are_cheapest(rows: Predictions) -> bool:
    """Whether the predictions go by each row's prices, which can know what the scores do not."""
    if rows.miss_prices is None:
        return False
    return rows.predicted == worth_flagging(rows.scores, rows.miss_prices, rows.alarm_prices)


def _agreement(rows: Predictions) -> float:
    """How often a flagged row outscores an unflagged one. An invalid answer is neither."""
    step, scores = len(rows) // _ENOUGH + 1, cast(Vector, rows.scores)
    flags, scores = bytes(rows.predicted or b"")[::step], scores[::step]
    if rows.invalid:
        valid = flipped(rows.invalid[::step])
        flags, scores = bytes(compress(flags, valid)), flagged_rows(scores, valid)
    return rank_scores(flags, scores).roc_auc


def _are_related(agreement: float, evidence: Evidence) -> bool:
    """Whether the scores had a say in the flags: by much, or beyond chance."""
    rows = as_counts(evidence.counts).rows
    share, seen = (rows.tp + rows.fp) / rows.total, min(rows.total, _ENOUGH)
    # Mann and Whitney's statistic, in standard errors.
    z = (agreement - 0.5) * sqrt(12 * seen * share * (1 - share))
    return agreement > _RELATED or z > 2


def _auc_as_confidence(evidence: Evidence, are_high: bool) -> float:
    """With the unflagged rows' order turned round; or 0, unless their labels call for that."""
    parts = [_thinned(part, 5 * _ENOUGH) for part in evidence.parts]
    unflagged = (list(compress(count(), flipped(bytes(part.predicted or b"")))) for part in parts)
    sides = [replace(p.take(rows), prevalence=None) for p, rows in zip(parts, unflagged) if rows]
    if not (sides and ROC_AUC.value(lower := of_rows(*sides)) < 0.5):
        return 0.0
    # Scores that all look like a top class's probability need less further evidence.
    if not _limits(ROC_AUC, lower, 0.9 if are_high else _SURE)[1] < 0.5:
        return 0.0
    return mean_of(map(_signed_auc, evidence.parts))


def _thinned(rows: Predictions, most: int) -> Predictions:
    return rows if len(rows) <= most else rows.take(range(0, len(rows), len(rows) // most + 1))


def _signed_auc(part: Predictions) -> float:
    lowest = min(part.ranks.ends())
    rows = zip(as_list(part.scores), part.predicted or ())
    signed = [score - lowest if is_flagged else lowest - score for score, is_flagged in rows]
    return rank_scores(bytes(part.truth), signed, part.weights).roc_auc


def _limits(metric: Metric, evidence: Evidence, level: float = 0.95) -> Pair:
    return metric.interval(evidence, Settings(level=level))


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


# Some rows' mean distance from the cut, their share of positives, and their number.
_Bin = tuple[float, float, int]


class Cliff:
    """The rows on both sides of a cut that no positive lies below, pooled over any folds."""

    def __init__(self, folds: Sequence[tuple[Ranks, float]]) -> None:
        sides = [_rows_near(ranks, cut, len(folds)) for ranks, cut in folds]
        self.above, self.below = ([row for fold in side for row in fold] for side in zip(*sides))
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
    return scores.of_rows(range(first, min(last, int(scores.rows[-1]))))


def _binned(rows: Sequence[_Row], scale: int, reach: float) -> list[_Bin]:
    ordered = sorted(rows, key=lambda row: row[scale])
    size, bins = len(ordered) // _BINS + 1, []
    for start in range(0, len(ordered), size):
        run = ordered[start : start + size]
        share = sum(row.is_positive for row in run) / len(run)
        bins.append((fsum(row[scale] for row in run) / len(run) / reach, share, len(run)))
    return bins


def _least_loss(bins: Sequence[_Bin]) -> float:
    """The log loss of the best logistic curve."""
    distances, shares, rows = zip(*bins)
    return fit_logistic([distances], shares, rows, [0.0] * len(bins)).loss


# On one degree of freedom, a one-sided p of 0.0005.
_CHI_SQUARED = 10.8


def _verification_bias(evidence: Evidence) -> Iterator[Finding]:
    """Do the positives stop at a cut more suddenly than their trend above it explains?"""
    if not evidence.has_predictions or as_counts(evidence.counts).rows.fn:
        return
    folds = zip(evidence.ranks, map(as_counts, evidence.fold_counts))
    cuts = [_cut_of(ranks, fold.rows) for ranks, fold in folds]
    if not (
        cut_folds := [(ranks, cut) for ranks, cut in zip(evidence.ranks, cuts) if cut is not None]
    ):
        return
    cliff = Cliff(cut_folds)
    if not cliff.exceeds(_CHI_SQUARED * evidence.repeats * evidence.design.cluster_size):
        return
    # Predictions made in another way can have the counts of a cut by coincidence.
    rows = zip(evidence.parts, cuts)
    if all(cut is None or fold.predicted == flags_at(fold.scores, cut) for fold, cut in rows):
        yield warning(
            "verification-bias",
            f"Of the {counted(len(cliff.above), 'row')} just above the threshold, "
            f"{tally(cliff.positives)} are positive, yet there is none among the "
            f"{tally(len(cliff.below))} just below it, or any lower. If only flagged rows were "
            "checked, the misses are recorded as negatives, and recall, F1 and ROC AUC are too "
            "high. Check a random sample of the unflagged rows, and say so with strata=.",
        )


def _cut_of(ranks: Ranks, rows: Counts) -> float | None:
    """The lowest flagged score, if these counts, which hold no miss, come from a threshold."""
    if not (rows.tp and rows.tn):
        return None
    negatives = ranks.negatives
    first_alarm = bisect_right(negatives.rows, rows.tn) - 1
    cut = min([ranks.positives.values[0], *negatives.values[first_alarm : first_alarm + 1]])
    return cut if ranks.rows_flagged(cut) == rows.tp + rows.fp else None
