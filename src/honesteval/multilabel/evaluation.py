"""From sets of labels, or a table of scores, to a report."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import compress, count, repeat
from math import inf, nan
from operator import ge
from typing import Any, SupportsFloat

from .._assessment.assess import assess
from .._assessment.evidence import Settings, of_rows
from .._assessment.rows import Classes, Predictions, true_rows
from .._inputs.aligned import read_aligned
from .._inputs.arguments import quote, quote_all, read_level
from .._inputs.classes import read_declared
from .._inputs.columns import as_column, check_ordered
from .._inputs.containers import (
    holds_lists,
    index_keys,
    is_array,
    is_ordered,
    is_sparse,
    plain,
    shape_of,
)
from .._inputs.labels import Coded, Label, clean
from .._stats.clusters import Clusters, _of_each
from .._stats.vectors import array_like, count_groups
from ..counts import ConfusionCounts
from ..errors import InputError
from ..findings import note
from ..report import Report
from ..scores.columns import at_width, read_table, table_width
from ..scores.thresholds import guarded_value
from .counts import SetPairs, count_labels, decode, encode
from .metrics import LabelScores
from .reading import column_labels, number_labels, read_label_rows, settle_labels


class LabelSets(Classes):
    """A column's values are tuples of label numbers, and a row's number is its set's code."""

    def number(self, column: Coded) -> Sequence[int]:
        return list(map(list(map(encode, column.values)).__getitem__, column.codes))

    def named(self, numbers: Sequence[int]) -> list[Label]:
        sets = {code: frozenset(self.labels[n] for n in decode(code)) for code in set(numbers)}
        return list(map(sets.__getitem__, numbers))

    def flags(self, numbers: Sequence[int], index: int) -> bytes:
        holding = {code for code in set(numbers) if index in decode(code)}
        return bytes(map(holding.__contains__, numbers))

    def mark(self, predicted: Coded, truth: Sequence[int]) -> tuple[Sequence[int], bytes | None]:
        return self.number(predicted), None

    def tally(
        self, truth: Sequence[int], predicted: Sequence[int], weights: Sequence[float] | None
    ) -> ConfusionCounts:
        pairs = SetPairs(truth, predicted, weights)
        return count_labels(self.labels, pairs, is_declared=self.is_declared)

    def clusters(
        self,
        groups: Sequence[int],
        truth: Sequence[int],
        predicted: Sequence[int],
        weights: Sequence[float] | None,
    ) -> list[Clusters]:
        members = {code: decode(code) for code in {*truth, *predicted}}
        true, given = (map(members.__getitem__, codes) for codes in (truth, predicted))
        return cluster_labels(groups, true, given, weights, len(self.labels))

    def table_scores(
        self, table: Any, truth: Sequence[int], weights: Sequence[float] | None
    ) -> LabelScores:
        return LabelScores(table, truth, weights)

    def check_one_label(self, purpose: str) -> None:
        raise InputError(
            f"{purpose} is for rows with one label each, and these are multilabel. Pass one "
            "label's column of truth and of scores to evaluate."
        )


def read_label_sets(
    y_true: Any,
    y_pred: Any,
    scores: Any,
    *,
    labels: Iterable[Label] | None,
    groups: Any,
    weights: Any,
) -> Predictions:
    declared = read_declared(labels)
    given = {"y_true": y_true} | ({} if y_pred is None else {"y_pred": y_pred})
    readers = dict.fromkeys(given, read_label_rows) | {"scores": _score_table}
    columns = read_aligned(given, readers, scores=scores, groups=groups, weights=weights)
    sets, table = {name: columns[name] for name in given}, columns["scores"]
    known, is_declared = settle_labels(declared, sets, table)
    numbered = {name: number_labels(own, name, known) for name, own in sets.items()}
    if table is not None:
        place = dict(zip(column_labels(table, table_width(table), "scores", known), count()))
        table = read_table(table, "scores", [place[label] for label in known])
    rows = true_rows(
        LabelSets(labels=known, is_declared=is_declared),
        numbered["y_true"],
        columns["groups"],
        (y_true, y_pred),
        (scores, groups, weights),
        weights=columns["weights"],
    )
    return rows.with_predictions(numbered.get("y_pred"), table)


def _score_table(values: Any, name: str, start: int = 0) -> Any:
    """Check that the scores form a table. Its cells are read once the labels are known."""
    check_ordered(values, name)
    values = list(values) if isinstance(values, Iterator) else values
    if is_sparse(values):
        raise InputError(f"{name} is sparse. Pass {name}.toarray(), if a gap means a score of 0.")
    is_listed = isinstance(values, (list, tuple)) and values
    shape = (0, *(shape_of(values[0]) or (0,))) if is_listed else shape_of(values) or ()
    if len(shape) != 2 and not holds_lists(values):
        raise InputError(
            f"{name} must be a table with one column for each label. If predict_proba gave a list "
            "with a table for each label, pass numpy.column_stack([p[:, 1] for p in tables])."
        )
    return values


def cut_labels(rows: Predictions, thresholds: Sequence[float]) -> Predictions:
    """The same rows, with each label whose score reaches its threshold. `inf` gives it to none."""
    table: Any = rows.scores
    cuts = [at_width(cut, rows.float_width) if cut < inf else nan for cut in thresholds]
    if is_array(table):
        sets = read_label_rows(table >= array_like(table, cuts), "scores").sets
        predicted = rows.classes.number(sets)
    else:
        predicted = [encode([*compress(count(), map(ge, own, cuts))]) for own in table]
    cut = replace(rows, predicted=predicted)
    vars(cut)["table_scores"] = rows.table_scores  # sorting is the slow step
    return cut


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


def cluster_labels(
    groups: Sequence[int],
    truth: Iterable[Sequence[int]],
    predicted: Iterable[Sequence[int]],
    weights: Sequence[float] | None,
    labels: int,
) -> list[Clusters]:
    """For each label, where a row holds any number of them."""
    total: list[float] = [0] * count_groups(groups)
    right = total.copy()
    touched: list[dict[int, list[float]]] = [defaultdict(lambda: [0, 0, 0]) for _ in range(labels)]
    for group, true, given, weight in zip(groups, truth, predicted, weights or repeat(1)):
        total[group] += weight
        right[group] += weight * (true == given)
        missed = set(true)
        for label in given:
            touched[label][group][label not in missed] += weight
        for label in missed.difference(given):
            touched[label][group][2] += weight
    return _of_each(touched, total, right)
