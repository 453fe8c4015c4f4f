"""Precision, recall and F1, averaged over all the classes or over some."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal

from .. import _figures as figures
from .._assessment.class_metrics import ClassSum, PooledClasses
from .._assessment.evidence import Evidence
from .._assessment.metric import Metric, Share, TwoClassMean
from .._inputs.arguments import quote, quote_all, read_choice
from .._inputs.labels import Label, read_labels
from .._stats.formulas import Pair, Summed, class_mean, pooled, weighted_mean
from ..counts import ConfusionMatrix, Counts
from ..errors import InputError
from ..metrics import ACCURACY, F1_SCORE, NPV, PRECISION, RECALL, SPECIFICITY, f1_ratio


def _of_negatives(tp: float, fp: float, fn: float, tn: float) -> Pair:
    return f1_ratio(tn, fn, fp, tp)


_OF_POSITIVES = {"precision": PRECISION, "recall": RECALL, "f1": F1_SCORE}
_OF_NEGATIVES = {
    "precision": NPV,
    "recall": SPECIFICITY,
    "f1": Share("f1", "F1", _of_negatives, exact_method=F1_SCORE.exact_method),
}


class Average(Metric):
    """Precision, recall or F1, with each class taken against the rest and then averaged.

    It takes the place of scikit-learn's `average=` and `labels=`. A class that is neither true
    nor predicted on any row is left out. If another has no denominator, a macro average is
    undefined, and so is a weighted one if that class has true rows.

    Args:
        metric: "precision", "recall" or "f1".
        average: "macro" counts the classes equally, "weighted" by their true rows, and "micro"
            pools their counts.
        over: The labels of the classes to average over. By default, all. Rows of the other
            classes still count as false alarms where they are given one of these labels.

    >>> import honesteval as he
    >>> truth = ["for", "for", "against", "none", "none"]
    >>> report = he.evaluate(truth, ["for", "none", "against", "for", "none"])
    >>> round(report[Average("f1", "micro", over=["for", "against"])].value, 3)
    0.667
    """

    def __init__(
        self,
        metric: Literal["precision", "recall", "f1"],
        average: Literal["micro", "macro", "weighted"],
        *,
        over: Iterable[Label] | None = None,
    ) -> None:
        self.metric = read_choice(metric, "metric", _OF_POSITIVES)
        self.average = read_choice(average, "average", ("micro", "macro", "weighted"))
        self.over = None if over is None else _read_over(over)
        self.name = f"{self.average}_{self.metric}"
        self.title = f"{self.average} {_OF_POSITIVES[self.metric].title}"
        if self.over:
            # Results keep estimates by name, so ["a", "b"] and ["a_b"] must not share one.
            words = (str(label) if str(label).isalnum() else repr(label) for label in self.over)
            self.name += f"_of_{'_'.join(words)}"
            shown = figures.listed(list(map(str, self.over)))
            self.title += f" of {shown if len(self.over) < 5 else f'{len(self.over)} classes'}"
            if len(self.over) == 1:  # nothing is averaged
                self.title = f"{_OF_POSITIVES[self.metric].title} of class {shown}"

    def __repr__(self) -> str:
        over = f", over={list(self.over)!r}" if self.over else ""
        return f"Average({self.metric!r}, {self.average!r}{over})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Average) and repr(self) == repr(other)

    def __hash__(self) -> int:
        return hash(repr(self))

    def resolved(self, evidence: Evidence, known: Mapping[str, Metric]) -> Metric:
        if self.name in known:
            return known[self.name]
        if isinstance(evidence.counts, ConfusionMatrix):
            self._check_over(evidence.counts.labels)
            return self.of_many_classes()
        if labels := list(evidence.counts.task.classes(evidence.counts)):
            from ..multilabel.metrics import LabelSum, PooledLabels

            self._check_over(labels)
            kind = PooledLabels if self.average == "micro" else LabelSum
            return kind(self.name, self.title, self._summed(), over=self.over)
        if not isinstance(evidence.counts, Counts):
            raise InputError(
                f"{self!r} needs rows with classes or labels. Give the name of one of "
                "this result's own metrics."
            )
        if self.over is None:
            return self.of_two_classes()
        if not evidence.parts:
            raise InputError(
                "over= needs the labels of both classes, which a result from totals or from JSON "
                "does not hold. Pass the rows to evaluate."
            )
        self._check_over(evidence.parts[0].classes.labels)
        if len(self.over) > 1:
            return self.of_two_classes()
        is_positive = evidence.positive in self.over
        return self._named((_OF_POSITIVES if is_positive else _OF_NEGATIVES)[self.metric])

    def of_two_classes(self) -> Metric:
        if self.average == "micro" or (self.average, self.metric) == ("weighted", "recall"):
            return self._named(ACCURACY)
        return TwoClassMean(self.name, self.title, self._summed())

    def of_many_classes(self) -> Metric:
        kind = PooledClasses if self.average == "micro" else ClassSum
        return kind(self.name, self.title, self._summed(), over=self.over)

    def _summed(self) -> Summed:
        form = {"micro": pooled, "macro": class_mean, "weighted": weighted_mean}[self.average]
        summed = form(_OF_POSITIVES[self.metric].ratio)
        return summed._replace(is_biased_low=self.metric == "f1" and self.average != "micro")

    def _named(self, metric: Metric) -> Metric:
        renamed = metric.titled(self.title)
        renamed.name, renamed.aliases = self.name, ()
        return renamed

    def _check_over(self, labels: Sequence[Label]) -> None:
        if unknown := [label for label in self.over or () if label not in labels]:
            raise InputError(
                f"over holds {quote_all(unknown)}, but the classes are {quote_all(labels)}. If "
                "these rows merely lack a class, declare them all with labels=."
            )


def _read_over(over: object) -> tuple[Label, ...]:
    labels = list(over) if isinstance(over, Iterable) and not isinstance(over, str | bytes) else []
    if not labels:
        raise InputError(
            f"over is {quote(over)}; give a list of one or more labels, such as ['for', 'against']."
        )
    return tuple(sorted(read_labels(labels, "over").values, key=str))
