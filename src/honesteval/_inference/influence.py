"""Each row's effect on a metric, for what groups cost and for paired differences."""

from __future__ import annotations

from array import array
from collections.abc import Hashable, Sequence
from itertools import chain
from math import inf, isfinite, isnan
from operator import add

from .._inputs.columns import plain
from .._metrics.metric import Interval, Metric
from .._numerics.clusters import Form
from .._numerics.formulas import Ratio, Table, at_share, gradient, mean_of
from .._numerics.influence import Influence
from .._numerics.jackknife import Jackknife
from .._numerics.losses import brier_losses, log_losses
from .._numerics.sorted_scores import linear, select
from .._numerics.tallies import dot
from .._numerics.weights import WeightedTable
from .._sampling.evidence import Evidence
from ..counts import ConfusionMatrix
from ..counts.confusion import per_class, weighted_table

# That of the least probability above 0.
_LARGEST_LOG_LOSS = 745.0
_UNSEEN_NEGATIVES = 3


def influence_of(metric: Metric, evidence: Evidence, value: float) -> Influence:
    """`value` is the metric's own, which must be defined."""
    confusion, design = evidence.counts, evidence.design
    if metric.losses:
        return _of_losses(metric, evidence, value)
    if isinstance(confusion, ConfusionMatrix):
        found = (
            _of_mean_auc(evidence)
            if metric.of_scores
            else _of_many_classes(metric, evidence, confusion)
        )
        return found._replace(clump=_rare_clump(metric, evidence, found.largest[0]))
    if metric.ratio is None:
        slopes = [_of_ranks(metric, evidence, value, is_positive) for is_positive in (True, False)]
        if confusion.prevalence:  # each class's total is fixed
            slopes = list(map(_centred, slopes, design.weights or ()))
        largest = [
            max(value, 1 - value) / (stratum.effective_size or 1) for stratum in design.strata
        ]
        if metric.interval is Interval.PRECISIONS:
            largest[1] = max(largest[1], _of_heavy_negative(evidence))
        return design.influence(slopes, largest)
    effects, flips = cell_effects(
        at_share(metric.ratio, confusion.prevalence), weighted_table(confusion)
    )
    effects = effects.scaled((1 / evidence.repeats, 1 / evidence.repeats))
    by_answer = (effects.fn, effects.tp), (effects.tn, effects.fp)
    slopes = [
        list(map(table.__getitem__, evidence.stratum(index, [p.predicted for p in evidence.parts])))
        for index, table in enumerate(by_answer)
    ]
    largest = [flips.tp + flips.fn, flips.fp + flips.tn]
    return design.influence(slopes, [effect / evidence.repeats for effect in largest])


def cell_effects(ratio: Ratio, table: WeightedTable) -> tuple[Table, Table]:
    """For each cell, the effect of a unit of weight, and the size of that of an unseen row."""
    # With a row more in every cell, no effect is 0 or undefined by mere luck.
    fuller = gradient(ratio, Table(*map(add, table.weights, table.pseudo)), table.pseudo)
    effects = gradient(ratio, table.weights, table.pseudo)
    largest = Table(*(abs(slope) * row for slope, row in zip(fuller, table.pseudo)))
    return effects if isfinite(sum(effects)) else fuller, largest


def jackknife_of(metric: Metric, matrix: ConfusionMatrix, design_effect: float = 1) -> Jackknife:
    assert metric.summed
    labels = matrix.labels if metric.summed.is_mean else (*matrix.labels, None)
    classes: dict[Hashable, WeightedTable] = {
        c: weighted_table(matrix.one_vs_rest(c)) for c in labels
    }
    if design_effect != 1:
        classes = {
            label: table.with_design_effect(design_effect) for label, table in classes.items()
        }
    return Jackknife(metric.summed, classes)


def _of_many_classes(metric: Metric, evidence: Evidence, matrix: ConfusionMatrix) -> Influence:
    jackknife, parts = jackknife_of(metric, matrix), evidence.parts
    number = {label: index for index, label in enumerate((*matrix.labels, None))}
    effects = {
        (number[true], number[predicted]): jackknife.effect(true, predicted) / evidence.repeats
        for true, predicted in matrix.cells
    }
    cells = chain.from_iterable(zip(part.truth, part.predicted or ()) for part in parts)
    worst, best = jackknife.new_rows()
    slopes = list(map(effects.__getitem__, cells))
    return evidence.design.influence([slopes], [(best - worst) / evidence.repeats])


def _rare_clump(metric: Metric, evidence: Evidence, largest: float) -> float:
    """In a mean over classes, the largest effect is a rare class's, and few groups are full of it.

    A group counts for its share of all the rows, or for its share of a class if that is more.
    """
    if not (evidence.is_grouped and largest > 0):
        return inf
    design, (lowest, highest) = evidence.design, metric.bounds
    sizes = [
        (own, c) for own, c in zip(evidence.clusters, per_class(evidence.counts)) if c.positives
    ]
    fewest = min(counts.positives for _, counts in sizes)
    of_a_class = max(
        own.moments(Form(tp=1, fn=1))[2] / counts.squares.positives * fewest / counts.positives
        for own, counts in sizes
    )
    even_effect = (highest - lowest) / design.strata[0].effective_size
    return max(of_a_class, design.group_size * even_effect / largest)


def _of_mean_auc(evidence: Evidence) -> Influence:
    folds = [part.class_scores.mean_auc for part in evidence.parts]
    slopes = array("d", (slope / len(folds) for fold in folds for slope in fold.slopes))
    new_row = max(fold.new_row for fold in folds if not isnan(fold.value)) / len(folds)
    return evidence.design.influence([slopes], [new_row])


def _of_losses(metric: Metric, evidence: Evidence, value: float) -> Influence:
    design, parts, is_brier = evidence.design, evidence.parts, metric.interval is Interval.BRIER
    if evidence.ranks:
        scores, loss = [plain(p.scores) for p in parts], brier_losses if is_brier else log_losses
        losses = [loss(evidence.stratum(index, scores), not index) for index in range(2)]
    else:
        losses = [
            [
                *chain(
                    *(
                        p.class_scores.row_brier if is_brier else p.class_scores.row_log_loss
                        for p in parts
                    )
                )
            ]
        ]
    total = sum(stratum.weight for stratum in design.strata)
    slopes = [linear(own, 1 / total, -value / total) for own in losses]
    if evidence.prevalence:
        slopes = list(map(_centred, slopes, design.weights or ()))
    surprise = 0 if is_brier else min(evidence.surprise, _LARGEST_LOG_LOSS)
    worst = metric.bounds[1] if is_brier else max(chain(*losses, [surprise]))
    found = design.influence(slopes, [worst * stratum.typical / total for stratum in design.strata])
    if is_brier or not (evidence.is_grouped and worst):
        return found
    # A group may be wrong throughout, but not at the worst loss of all in every row.
    return found._replace(clump=max(design.group_size * surprise / worst, 1))


def _of_heavy_negative(evidence: Evidence) -> float:
    """How far average precision falls if a new negative outscores all, for its excess weight.

    A limit lies about three such rows away, and each costs less than the last.
    """
    positive, negative = (stratum.typical for stratum in evidence.design.strata)
    if negative <= positive * (1 + 1e-9):
        return 0.0
    excess = _UNSEEN_NEGATIVES * (negative - positive)
    falls = (
        ranks.average_precision - ranks.precision_with(n + excess for n in ranks.false_alarms())
        for ranks in evidence.ranks
    )
    return mean_of(falls) / _UNSEEN_NEGATIVES / len(evidence.ranks)


def _of_ranks(metric: Metric, evidence: Evidence, value: float, is_positive: bool) -> list[float]:
    """Scores are placed within their own fold, and centred on the mean over the folds."""
    slopes: list[float] = []
    weight = evidence.design.strata[0 if is_positive else 1].weight
    positives = evidence.design.strata[0].weight
    for part in evidence.parts:
        ranks, scores = part.ranks, select(part.scores, part.strata[0 if is_positive else 1])
        if isnan(part.value(metric)):
            slopes += [0.0] * len(scores)
        elif metric.interval is Interval.PRECISIONS:
            shift = -value / positives if is_positive else 0
            slopes += linear(ranks.precision_effects(scores, is_positive), 1 / positives, shift)
        elif is_positive:
            scale = 1 / (ranks.negatives.total * weight)
            slopes += linear(ranks.outscored(scores, True), scale, -value / weight)
        else:
            scale = -1 / (ranks.positives.total * weight)
            slopes += linear(ranks.outscored(scores, False), scale, (1 - value) / weight)
    return slopes


def _centred(slopes: Sequence[float], weights: Sequence[float]) -> list[float]:
    return linear(slopes, 1, -dot(slopes, weights) / (sum(weights) or 1))
