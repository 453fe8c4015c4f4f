"""Reports on multilabel rows, and on answers that are only marked right or wrong."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any, SupportsFloat

from ._inference.assess import assess
from ._inputs.arguments import quote, quote_all, read_level
from ._inputs.columns import as_column
from ._inputs.containers import index_keys, is_ordered, plain
from ._inputs.labels import Label, clean
from ._numerics.label_scores import LabelScores
from ._sampling.evidence import Settings, of_rows
from ._sampling.label_sets import cut_labels, read_label_sets
from ._sampling.marks import read_marked
from .errors import InputError
from .findings import note
from .report import Report
from .thresholds import guarded_value

__all__ = ["evaluate_correct", "evaluate_multilabel"]

_Thresholds = SupportsFloat | Iterable[SupportsFloat] | Mapping[Label, SupportsFloat]


def evaluate_multilabel(
    y_true: Any,
    y_pred: Any = None,
    *,
    scores: Any = None,
    threshold: _Thresholds | None = None,
    labels: Iterable[Label] | None = None,
    groups: Any = None,
    weights: Any = None,
    level: float = 0.95,
    name: str = "model",
) -> Report:
    """Judge rows that each hold any number of labels, against the trivial rules.

    Those rules are no label, the best fixed set of labels, and guessing. The criterion is micro F1.

    Args:
        y_true: Each row's set or list of labels, which may be empty; or a table of 0 and 1 with
            a column for each label, as an array, a frame, a sparse matrix or nested lists.
        y_pred: The predicted labels, in any of those forms.
        scores: A table with a column of scores for each label. Without `y_pred`, it is cut at
            `threshold`.
        threshold: One for all labels, or one for each: in their order, or as a dict. The default
            is 0.5, for scores from 0 to 1.
        labels: All the labels, at most 2,000, in the order of a table's columns. The default is
            a frame's column names, a table's positions, or the labels that the sets hold.
        groups: Each row's document, author or patient, where one has several rows.
        weights: How much each row matters.
        level: The confidence level.
        name: The model's name in the report.

    Returns:
        A `Report` with `micro_f1`, `macro_f1`, `weighted_f1`, `samples_f1`, `subset_accuracy`,
        `hamming_loss`, and micro and macro precision and recall. Scores add macro `roc_auc` and
        `average_precision`. Its `per_class` has each label's own figures.

    >>> report = evaluate_multilabel([{"joy", "love"}, {"fear"}, set()], [{"joy"}, {"fear"}, set()])
    >>> report["micro_f1"].value, report.per_class["love"]["recall"].value
    (0.8, 0.0)
    """
    settings, noted, cut = Settings(level=read_level(level)), [], None
    if y_pred is None and scores is None:
        raise InputError("There is nothing to evaluate. Pass y_pred, or scores=.")
    if threshold is not None and y_pred is not None:
        raise InputError("threshold cuts scores into predictions. Pass scores= and no y_pred.")
    rows = read_label_sets(y_true, y_pred, scores, labels=labels, groups=groups, weights=weights)
    if y_pred is None:
        scored = rows.table_scores
        assert isinstance(scored, LabelScores)
        cuts = _read_thresholds(threshold, rows.classes.labels, scored)
        rows, cut = cut_labels(rows, cuts), cuts[0] if len(set(cuts)) == 1 else None
        if threshold is None:
            text = "No threshold was given, so scores are cut at 0.5. Choose on validation rows."
            noted.append(note("default-threshold", text))
        elif cut is None:
            text = f"Each label is cut at its own threshold, from {min(cuts):g} to {max(cuts):g}."
            noted.append(note("label-thresholds", text))
    return Report(**vars(assess(of_rows(rows), settings, name, noted)), threshold=cut)


def evaluate_correct(
    correct: Any,
    *,
    chance: Any = None,
    groups: Any = None,
    weights: Any = None,
    level: float = 0.95,
    name: str = "model",
) -> Report:
    """Judge a benchmark that records only whether each answer was right.

    Args:
        correct: For each answer, True or 1 if it was right, and False or 0 if not.
        chance: A trivial rule's accuracy, such as 0.25 for four choices; or a column with each
            row's own, as 1 / options. Without it, skill is neither tested nor claimed.
        groups: Each row's item, where an item was sampled several times. Each row counts the
            same; if items differ in their samples, weights of 1 / samples make each item do so.
        weights: How much each row matters.
        level: The confidence level.
        name: The model's name in the report.

    Returns:
        A `Report` with `accuracy`.

    >>> report = evaluate_correct([1] * 60 + [0] * 40, chance=0.25)
    >>> print(report["accuracy"], report.verdict.has_skill)
    0.600 (60/100; 95% interval 0.497 to 0.697) True
    """
    settings = Settings(level=read_level(level))
    rows = read_marked(correct, chance=chance, groups=groups, weights=weights)
    return Report(**vars(assess(of_rows(rows), settings, name)))


def _read_thresholds(given: Any, labels: tuple[Label, ...], scores: LabelScores) -> list[float]:
    """One for each label. A `Threshold` that was tuned on these very rows is refused."""
    if given is None and not scores.is_probability():
        raise InputError(
            "scores do not all lie from 0 to 1, so 0.5 is no natural cut. Pass threshold=, such "
            "as 0 for logits."
        )
    if not (isinstance(given, Mapping) or is_ordered(given)):
        return [guarded_value(0.5 if given is None else given, own) for own in scores.ranks]
    keys = given if isinstance(given, Mapping) else index_keys(given)
    each = list(given.values() if keys is given else plain(as_column(given, "threshold")))
    named = labels if keys is None else tuple(map(clean, keys))
    # pandas numbers the rows that nobody named.
    if keys is not given and named == tuple(range(len(labels))) and set(named) != set(labels):
        named = labels
    if len(each) != len(labels) or set(named) != set(labels):
        found = f"{len(each):,} values" if keys is None else f"the keys [{quote_all(named)}]"
        raise InputError(
            f"threshold has {found}, but the {len(labels):,} labels are {quote_all(labels)}. Give "
            "one threshold, or one for each label."
        )
    by_label = dict(zip(named, each))
    return [
        guarded_value(by_label[label], own, f"threshold[{quote(label)}]")
        for label, own in zip(labels, scores.ranks)
    ]
