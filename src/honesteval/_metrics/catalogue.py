"""Every metric, as one record. Reports, goals, comparisons and folds all find it here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from math import inf, sqrt
from operator import attrgetter

from .._inputs.arguments import read_choice
from .._numerics.formulas import Pair, Summed, class_mean, divide
from ..costs import Costs
from ..counts import Counts
from ..counts.two_classes import CELL_NAMES
from .metric import Beside, Interval, Metric, RuleCounts

_SIGNED, _POSITIVE = (-1.0, 1.0), (0.0, inf)


def _accuracy(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp + tn, tp + fp + fn + tn


def _precision(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp, tp + fp


def _recall(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp, tp + fn


def _f1(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return 2 * tp, 2 * tp + fp + fn


def _mcc(tp: float, fp: float, fn: float, tn: float) -> Pair:
    agreement = tp * tn - fp * fn
    if fp == fn == 0 or tp == tn == 0:
        return agreement, abs(agreement)  # exactly 1 or -1, whatever sqrt rounds to
    return agreement, sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


def _kappa(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return 2 * (tp * tn - fp * fn), (tp + fp) * (fp + tn) + (tp + fn) * (fn + tn)


_share = partial(Metric, interval=Interval.SHARE, beside=Beside.FRACTION)
_drawn = partial(Metric, interval=Interval.DIRICHLET, beside=Beside.EACH_CLASS)
_OF_TWO_CLASSES = (
    _share(name="accuracy", title="accuracy", ratio=_accuracy, has_mcnemar=True),
    _share(name="precision", title="precision", ratio=_precision, aliases=("ppv",)),
    _share(
        name="recall", title="recall", ratio=_recall, aliases=("sensitivity",), has_mcnemar=True
    ),
    _share(name="f1", title="F1", ratio=_f1, interval=Interval.F1),
    _share(
        name="specificity",
        title="specificity",
        ratio=lambda tp, fp, fn, tn: (tn, tn + fp),
        has_mcnemar=True,
    ),
    _share(name="npv", title="NPV", ratio=lambda tp, fp, fn, tn: (tn, tn + fn)),
    _drawn(
        name="balanced_accuracy",
        title="balanced accuracy",
        ratio=lambda tp, fp, fn, tn: (tp * (fp + tn) + tn * (tp + fn), 2 * (tp + fn) * (fp + tn)),
    ),
    _drawn(name="mcc", title="MCC", ratio=_mcc, bounds=_SIGNED),
    _drawn(name="kappa", title="kappa", ratio=_kappa, bounds=_SIGNED),
    _drawn(
        name="youden",
        title="Youden's J",
        ratio=lambda tp, fp, fn, tn: (tp * tn - fp * fn, (tp + fn) * (fp + tn)),
        bounds=_SIGNED,
    ),
    _drawn(
        name="lr_positive",
        title="LR+",
        ratio=lambda tp, fp, fn, tn: (tp * (fp + tn), fp * (tp + fn)),
        bounds=_POSITIVE,
    ),
    _drawn(
        name="lr_negative",
        title="LR-",
        ratio=lambda tp, fp, fn, tn: (fn * (fp + tn), tn * (tp + fn)),
        bounds=_POSITIVE,
        lower_is_better=True,
    ),
)
# No metric of a report, but what `MaxFlagged` limits.
SHARE_FLAGGED = _share(
    name="share_flagged",
    title="the share flagged",
    ratio=lambda tp, fp, fn, tn: (tp + fp, tp + fp + fn + tn),
)


def cost_per_row(costs: Costs) -> Metric:
    miss, alarm = costs.fn, costs.fp
    return _drawn(
        name="cost",
        title="cost per row",
        ratio=lambda tp, fp, fn, tn: (fn * miss + fp * alarm, tp + fp + fn + tn),
        beside=Beside.FRACTION,
        bounds=(0.0, max(miss, alarm)),
        lower_is_better=True,
    )


def _margins(tp: float, fp: float, fn: float) -> Sequence[float]:
    true, predicted = tp + fn, tp + fp
    return tp, true, predicted, true * predicted, true * true, predicted * predicted


def _matrix_mcc(
    right: float, true: float, predicted: float, chance: float, *squares: float
) -> float:
    true_squares, predicted_squares = squares
    spread = max(true * true - true_squares, 0) * max(predicted * predicted - predicted_squares, 0)
    return divide(right * (true + predicted) - 2 * chance if spread else 0, 2 * sqrt(spread))


def _matrix_kappa(right: float, true: float, predicted: float, chance: float, *_: float) -> float:
    room = true * predicted - chance
    return divide(right * (true + predicted) - 2 * chance if room else 0, 2 * room)


_summed = partial(Metric, interval=Interval.JACKKNIFE, beside=Beside.RIGHT_AND_WRONG)
_OF_MANY_CLASSES = (
    _share(
        name="accuracy",
        title="accuracy",
        summed=Summed(lambda tp, _, fn: (tp, tp + fn), divide),
        has_mcnemar=True,
    ),
    _summed(name="balanced_accuracy", title="balanced accuracy", summed=class_mean(_recall, None)),
    _summed(name="macro_precision", title="macro precision", summed=class_mean(_precision)),
    _summed(name="macro_recall", title="macro recall", summed=class_mean(_recall)),
    _summed(name="macro_f1", title="macro F1", summed=class_mean(_f1, is_biased_low=True)),
    _summed(name="mcc", title="MCC", summed=Summed(_margins, _matrix_mcc), bounds=_SIGNED),
    _summed(name="kappa", title="kappa", summed=Summed(_margins, _matrix_kappa), bounds=_SIGNED),
)

_ranked = partial(Metric, beside=Beside.CLASS_SIZES)
ROC_AUC = _ranked(
    name="roc_auc", title="ROC AUC", of_scores=attrgetter("roc_auc"), interval=Interval.PLACEMENTS
)
AVERAGE_PRECISION = _ranked(
    name="average_precision",
    title="average precision",
    of_scores=attrgetter("average_precision"),
    interval=Interval.PRECISIONS,
)


def _loss(name: str, title: str, interval: Interval, bounds: Pair) -> Metric:
    mean, losses = attrgetter(f"{name}.mean"), attrgetter(name)
    found = _ranked(name=name, title=title, interval=interval, bounds=bounds, of_scores=mean)
    return found._replace(losses=losses, lower_is_better=True)


BRIER = _loss("brier", "Brier", Interval.BRIER, (0.0, 1.0))
LOG_LOSS = _loss("log_loss", "log loss", Interval.LOG_LOSS, _POSITIVE)


@dataclass(frozen=True, kw_only=True)
class Kind:
    """What a task of two classes, or of many, measures and shows."""

    of_counts: tuple[Metric, ...]
    of_scores: tuple[Metric, ...]
    # These need scores that are probabilities, so only calibrations and comparisons have them.
    losses: tuple[Metric, ...]
    headline: str
    printed: tuple[str, ...]
    columns: tuple[str, ...]
    charted: tuple[str, ...]
    cell_names: tuple[str, ...]
    shown_by_segment: tuple[str, ...]
    # Only those that do not move with a segment's class shares, as far as there are such.
    tested_by_segment: tuple[str, ...]

    def metrics(self, costs: Costs | None = None, *, scores: bool = False) -> list[Metric]:
        priced = [cost_per_row(costs)] if costs else []
        return [*self.of_counts, *priced, *(self.of_scores if scores else ())]

    def __getitem__(self, name: str) -> Metric:
        return find(name, self.metrics(scores=True))


TWO_CLASSES = Kind(
    of_counts=_OF_TWO_CLASSES,
    of_scores=(ROC_AUC, AVERAGE_PRECISION),
    losses=(BRIER, LOG_LOSS),
    headline="f1",
    printed=("precision", "recall", "f1", "specificity", "accuracy", "balanced_accuracy", "mcc"),
    columns=("accuracy", "precision", "recall", "f1"),
    charted=("accuracy", "balanced_accuracy", "precision", "recall", "f1"),
    cell_names=CELL_NAMES,
    shown_by_segment=("recall", "specificity", "precision", "accuracy"),
    tested_by_segment=("recall", "specificity"),
)
MANY_CLASSES = Kind(
    of_counts=_OF_MANY_CLASSES,
    of_scores=(ROC_AUC,),
    losses=(BRIER._replace(bounds=(0.0, 2.0)), LOG_LOSS),
    headline="macro_f1",
    printed=("accuracy", "balanced_accuracy", "macro_f1", "mcc"),
    columns=("accuracy", "balanced_accuracy", "macro_f1"),
    charted=("accuracy", "balanced_accuracy", "macro_f1"),
    cell_names=("right", "wrong"),
    shown_by_segment=("accuracy",),
    tested_by_segment=("accuracy",),
)


def kind_of(standing: RuleCounts) -> Kind:
    return TWO_CLASSES if isinstance(standing, Counts) else MANY_CLASSES


def value_of(name: str, standing: RuleCounts) -> float:
    return kind_of(standing)[name].value(standing)


def find(name: object, metrics: Sequence[Metric], argument: str = "The metric's name") -> Metric:
    """The metric that has this name, as its own or as another."""
    by_name = {key: metric for metric in metrics for key in (metric.name, *metric.aliases)}
    return by_name[read_choice(name, argument, by_name)]
