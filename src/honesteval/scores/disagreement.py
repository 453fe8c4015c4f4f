"""Are the scores those of the model that made the predictions, and of the right class?

Predictions that follow no cut are often sound: made by each row's cost, by segment, or by a
model's own rule. So they must also order the rows clearly better than the scores do.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, count
from math import sqrt
from typing import cast

from .._assessment.evidence import Evidence, Settings, of_rows
from .._assessment.metric import Metric, as_counts
from .._assessment.rows import Predictions
from .._figures import ratio
from .._inputs.arguments import quote
from .._stats.distributions import binomial_tail
from .._stats.formulas import Pair
from .._stats.vectors import Vector, as_list, equal_flags, flagged_rows, flipped, tally_pairs
from ..counts import per_class
from ..findings import Finding, warning
from ..metrics import BALANCED_ACCURACY
from .class_scores import column_of, top_columns
from .prices import worth_flagging
from .rank_metrics import ROC_AUC
from .ranks import rank_scores
from .vectors import mean_of

# Gaps in ROC AUC: one too small to matter, and one that is clear even as the widest of many.
_SLIGHT, _WIDE = 0.02, 0.1
# Scores that put a flagged row above an unflagged one this often had a say in the flags.
_RELATED = 0.6
_SURE = 0.999
# Rows to look at, for a figure that need not be exact.
_ENOUGH = 20_000


def of_two_classes(evidence: Evidence) -> Iterator[Finding]:
    if not (evidence.ranks and evidence.parts and evidence.has_predictions):
        return
    # Predictions rank the rows in two tiers, so that their ROC AUC is their balanced accuracy.
    own = mean_of(map(BALANCED_ACCURACY.of_counts, evidence.fold_counts))
    auc = ROC_AUC.value(evidence)
    # The chance of the likelier of two classes is never under a half.
    are_high = all(0.5 <= end <= 1 for ranks in evidence.ranks for end in ranks.ends())
    if not (own > auc or (are_high and own > 0.5)):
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
    elif not _are_related(agreement, evidence) and own > max(auc, 1 - auc) + _SLIGHT:
        least, most = _limits(BALANCED_ACCURACY, evidence)[0], _limits(ROC_AUC, evidence)[1]
        if least > most:
            yield warning(
                "scores-disagree",
                "The predictions follow no cut of the scores, and order the rows better: their "
                f"ROC AUC is {ratio(own)}, and that of the scores {ratio(auc)}. Check that the "
                "scores are the positive class's, from the same model, in the same order of rows.",
            )


def of_many_classes(evidence: Evidence) -> Iterator[Finding]:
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
    gaps = {label: own - auc for label, (own, auc) in aucs.items() if own > auc + _WIDE}
    if gaps:
        own, auc = aucs[worst := max(gaps, key=gaps.__getitem__)]
        yield warning(
            "scores-disagree",
            "The predictions are not the scores' highest column, and order the rows better: for "
            f"the class {quote(worst)} their ROC AUC is {ratio(own)}, and that of its column "
            f"{ratio(auc)}. Check that the columns are in the order of labels=, and are from the "
            "same model, in the same order of rows.",
        )


def _class_aucs(parts: Sequence[Predictions], index: int) -> Pair:
    """One class's ROC AUC against the rest: by the predictions, and by its column of scores."""
    own = (BALANCED_ACCURACY.of_counts(per_class(part.counts)[index]) for part in parts)
    ranks = (
        rank_scores(bytes(map(index.__eq__, p.truth)), column_of(p.scores, index), p.weights)
        for p in parts
    )
    return mean_of(own), mean_of(fold.roc_auc for fold in ranks)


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
