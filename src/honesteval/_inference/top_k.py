"""Top-k accuracy, which is the accuracy of a model that may give k answers."""

from __future__ import annotations

from dataclasses import asdict, replace

from .._inputs.arguments import read_whole
from .._inputs.labels import pack
from .._numerics.class_scores import top_columns
from .._sampling.evidence import of_rows
from ..counts import ConfusionMatrix
from ..counts.confusion import ConfusionCounts
from ..errors import InputError
from ..intervals import TopK
from .estimates import Estimates


def top_k_of(estimates: Estimates, train: ConfusionCounts, k: int) -> TopK:
    evidence, k = estimates.evidence, read_whole(k, "k", 1)
    test = evidence.counts
    for part in evidence.parts:
        part.classes.check_one_label("top_k")
    if not (
        evidence.scored and isinstance(test, ConfusionMatrix) and isinstance(train, ConfusionMatrix)
    ):
        raise InputError(
            "top_k needs a score for each of three or more classes, and this result holds none. "
            "Pass scores= with one column a class; a report opened from JSON has no scores."
        )
    if k >= len(test.labels):
        raise InputError(
            f"k is {k}, which takes in all {len(test.labels)} classes. Give a smaller k."
        )
    parts = []
    for part in evidence.parts:
        rows = zip(part.truth, part.class_scores.places, top_columns(part.scores))
        answers = pack(
            (true if place < k else top for true, place, top in rows), len(test.labels) + 1
        )
        parts.append(replace(part, predicted=answers, invalid=None, scores=None))
    accuracy = Estimates(of_rows(*parts, is_folds=evidence.is_folds), estimates.settings)[
        "accuracy"
    ]
    common = sorted(train.labels, key=lambda label: -train.one_vs_rest(label).positives)[:k]
    caught = sum(test.one_vs_rest(label).positives for label in common if label in test.labels)
    return TopK(**asdict(accuracy), k=k, baseline=caught / test.total)
