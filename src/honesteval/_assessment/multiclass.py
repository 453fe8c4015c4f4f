"""Three or more classes, of which each row has one."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from math import fsum
from typing import Any

from .._figures import counted, ratio, span, tally
from .._inputs.arguments import quote, quote_all
from .._inputs.classes import looks_missing, meaning_of
from .._inputs.labels import Label
from .._stats.formulas import class_mean
from .._stats.weights import WeightMoments, baseline_ps
from .._text import Block, Paragraph, Table
from ..costs import Pricing, prices_of
from ..counts import (
    ConfusionCounts,
    ConfusionMatrix,
    Counts,
    against_rest,
    is_even,
    make_counts,
    matrix_tables,
    per_class,
    rows_right,
    weighted_tables,
)
from ..findings import Finding, note, warning
from ..intervals import Estimate
from ..metrics import (
    F1_BY_SIZE,
    F1_SCORE,
    KAPPA_OF_CLASSES,
    MCC_OF_CLASSES,
    MEAN_F1,
    PRECISION,
    RECALL,
    precision_ratio,
    recall_ratio,
)
from .class_metrics import ClassSum, RowsRight, as_matrix
from .evidence import Evidence
from .metric import SIGNED, Metric, RuleCounts, classes_of
from .task import (
    Baselines,
    SingleLabel,
    Sizes,
    Task,
    TrainAndTest,
    VotingRules,
    association_p,
    weighted_first,
)

_MOST_CLASSES = 20

# Their formulas are in `metrics`.
SHARE_RIGHT = RowsRight("accuracy", "accuracy")
MEAN_RECALL = ClassSum("balanced_accuracy", "balanced accuracy", class_mean(recall_ratio, None))
MACRO_PRECISION = ClassSum("macro_precision", "macro precision", class_mean(precision_ratio))
MACRO_RECALL = ClassSum("macro_recall", "macro recall", class_mean(recall_ratio))
MACRO_F1 = ClassSum("macro_f1", "macro F1", MEAN_F1)
WEIGHTED_F1 = ClassSum("weighted_f1", "weighted F1", F1_BY_SIZE)
MATRIX_MCC = ClassSum("mcc", "MCC", MCC_OF_CLASSES, SIGNED)
MATRIX_KAPPA = ClassSum("kappa", "kappa", KAPPA_OF_CLASSES, SIGNED)


class ExpectedCounts(list[Counts]):
    """A trivial rule's counts for each of many classes, which can be priced without its cells."""

    # For each fold: the share of the rows given each label, and the classes' sizes.
    folds: Sequence[tuple[Mapping[Label, float], Mapping[Label, float]]] = ()

    @property
    def task(self) -> Task:
        return MULTICLASS


def class_weights(counts: ConfusionCounts) -> Sizes:
    matrix = as_matrix(counts)
    return {label: table.positives for label, table in zip(matrix.labels, matrix.by_label)}


class _Rules(VotingRules):
    """The random rule fills every cell of a matrix, so matrices are built only on demand."""

    names = "majority", "random"

    @cached_property
    def _labels(self) -> list[Label]:
        return list({**self.sizes[0][1], **self.sizes[0][0]})

    def __getitem__(self, name: str) -> ConfusionMatrix:
        return ConfusionMatrix(self.cells(name), labels=self._labels)

    def standings(self) -> list[tuple[str, RuleCounts]]:
        return list(self._standings)

    @cached_property
    def _standings(self) -> list[tuple[str, RuleCounts]]:
        return [(name, self._each_class(name)) for name in self]

    def _each_class(self, name: str) -> list[Counts]:
        cells: dict[Label, list[float]] = {label: [0, 0, 0] for label in self._labels}
        folds = []
        for train, test in self.sizes:
            votes = self.votes(name, train)
            all_votes, rows = sum(votes.values()), sum(test.values())
            shares = {label: vote / all_votes / self.repeats for label, vote in votes.items()}
            folds.append((shares, dict.fromkeys(cells, 0) | test))
            for label, sums in cells.items():
                true, share = test.get(label, 0), votes.get(label, 0) / all_votes
                expected = true * share, (rows - true) * share, true * (1 - share)
                for cell, part in enumerate(expected):
                    sums[cell] += part / self.repeats
        total = fsum(tp + fn for tp, _, fn in cells.values())
        found = ExpectedCounts(
            make_counts(against_rest(tp, fp, fn, total)) for tp, fp, fn in cells.values()
        )
        found.folds = folds
        return found


class Multiclass(SingleLabel):
    count_metrics = (
        *(SHARE_RIGHT, MEAN_RECALL, MACRO_PRECISION, MACRO_RECALL, MACRO_F1),
        *(MATRIX_MCC, MATRIX_KAPPA),
    )
    further_metrics = (WEIGHTED_F1,)
    headline, compared_by = "macro_f1", "accuracy"
    printed = "accuracy", "balanced_accuracy", "macro_f1", "mcc"
    columns = charted = "accuracy", "balanced_accuracy", "macro_f1"
    shown_by_segment = tested_by_segment = ("accuracy",)
    cell_names = "right", "wrong"
    better_than_accuracy = "each class's recall"

    def score_metrics(self) -> Sequence[Metric]:
        from ..scores.score_metrics import MEAN_ROC_AUC

        return (MEAN_ROC_AUC,)

    def losses(self) -> Sequence[Metric]:
        from ..scores.score_metrics import CLASS_BRIER, CLASS_LOG_LOSS

        return CLASS_BRIER, CLASS_LOG_LOSS

    def raw_counts(self, counts: RuleCounts) -> Sequence[float]:
        classes = classes_of(counts)
        return sum(table.tp for table in classes), sum(table.fn for table in classes)

    def classes(self, counts: ConfusionCounts) -> dict[Label, Counts]:
        return dict(zip(as_matrix(counts).labels, per_class(counts)))

    def class_sizes(self, counts: ConfusionCounts) -> dict[str, WeightMoments]:
        return {
            f"class {quote(label)}": WeightMoments(table.positives, table.squares.positives)
            for label, table in self.classes(counts).items()
        }

    def rarest_class(self, rows: ConfusionCounts) -> tuple[str, float]:
        """A class that the truth lacks is not a small class."""
        sizes = {
            label: table.positives for label, table in self.classes(rows).items() if table.positives
        }
        label = min(sizes, key=sizes.__getitem__)
        return f"class {quote(label)}", sizes[label]

    def invalid(self, evidence: Evidence) -> int:
        return round(as_matrix(evidence.counts).rows.one_vs_rest(None).fp)

    def dump_counts(self, counts: ConfusionCounts) -> dict[str, Any]:
        matrix = as_matrix(counts)
        cells = matrix.to_records()
        if matrix.is_weighted:  # in the order of summing, so that a copy rounds the same
            by_pair, squares = {(c["true"], c["predicted"]): c for c in cells}, matrix.squares.cells
            cells = [by_pair[pair] | {"squares": squares[pair]} for pair in matrix.cells]
        return {"labels": list(matrix.labels), "cells": cells}

    def baselines(self, folds: Sequence[TrainAndTest], repeats: float = 1) -> Baselines:
        return _Rules(
            [(class_weights(train), class_weights(test)) for train, test in folds], repeats
        )

    def skill_p(self, evidence: Evidence) -> float:
        folds = evidence.fold_counts
        are_even = all(map(is_even, folds))
        if sum(_right_beyond_chance(fold.rows if are_even else fold) for fold in folds) <= 0:
            return 1.0  # one good class does not make up for others that are swapped
        return association_p(evidence, list(zip(*map(per_class, folds))), are_even)

    def sign_test_p(self, evidence: Evidence, costs: Pricing | None) -> float:
        tables = weighted_tables(evidence.counts)
        prices = [1.0] * len(tables)
        found = baseline_ps(tables, prices)
        if evidence.is_grouped:
            from .groups import lead_ps_of_many

            found += lead_ps_of_many(evidence, SHARE_RIGHT.design_effect(evidence, None))
        return max(found)

    def describe_rows(self, counts: ConfusionCounts) -> str:
        return f"{counted(counts.rows.total, 'row')}, {len(as_matrix(counts).labels):,} classes"

    def achieves(self, counts: ConfusionCounts) -> str:
        rows = counts.rows
        in_rows = f"it gets {tally(rows_right(rows))} of {counted(rows.total, 'row')} right"
        return weighted_first(counts, [SHARE_RIGHT], in_rows)

    def cheapest_rule(
        self, counts: ConfusionCounts, costs: Pricing | None, rules: Baselines
    ) -> str:
        errors = {label: counts.total - size for label, size in class_weights(counts).items()}
        totals = prices_of(costs).of_each_answer(counts) if costs else errors
        return f"always answer {quote(min(totals, key=totals.__getitem__))}"

    def class_tables(
        self, counts: ConfusionCounts, estimates: Mapping[Label, Mapping[str, Estimate]]
    ) -> list[Block]:
        matrix = as_matrix(counts)
        return [
            *class_table(self.classes(matrix), estimates),
            *matrix_tables(matrix.labels, matrix.rows.cells),
        ]

    def label_findings(self, evidence: Evidence, *, is_segment: bool) -> Iterator[Finding]:
        yield from super().label_findings(evidence, is_segment=is_segment)
        if as_matrix(evidence.counts).is_declared:
            return
        classes = self.classes(evidence.counts.rows)
        strays = [label for label, counts in classes.items() if counts.fp and not counts.positives]
        # A model that was fitted here learnt its labels from the other rows.
        if strays and not evidence.is_fitted_here:
            yield note(
                "stray-labels",
                f"The predictions hold {quote_all(strays)}, which the truth never does. Each "
                "counts as a class, and pulls macro averages down. If such an answer is just "
                'wrong, pass invalid="wrong"; if it is a class, declare them all with labels=.',
                # A labelled sample often lacks a rare class.
                is_warning=not evidence.counts.is_estimated,
            )
        if odd := odd_labels([label for label, counts in classes.items() if counts.positives]):
            yield warning(
                "odd-labels",
                f"{odd} For now it counts as a class; if it is one, list the classes in labels=.",
            )

    def undefined_findings(self, counts: ConfusionCounts) -> Iterator[Finding]:
        classes = per_class(counts.rows)
        never = sum(not (table.tp or table.fp) for table in classes)
        absent = sum(not table.positives for table in classes)
        more = [f"a class's {n}" for n, lack in (("precision", never), ("recall", absent)) if lack]
        cause = f"{never:,} of {len(classes):,} classes never predicted and {absent:,} absent"
        return self.undefined(counts, cause, *more)


def class_table(
    classes: Mapping[Label, Counts], estimates: Mapping[Label, Mapping[str, Estimate]]
) -> list[Block]:
    """Each class against the rest; of many, those with the least recall."""
    shown, remark = list(classes), []
    if len(shown) > _MOST_CLASSES:
        present = [label for label in shown if classes[label].positives]
        shown = sorted(present, key=lambda c: RECALL.of_counts(classes[c]))[:_MOST_CLASSES]
        text = f"The {len(shown)} of {len(classes):,} classes with least recall; per_class has all."
        remark = [Paragraph(text)]
    rows = []
    for label in shown:
        recall, raw = estimates[label]["recall"], classes[label].rows
        cells = map(tally, (raw.positives, raw.tp, raw.fp))
        ratios = (
            ratio(metric.of_counts(classes[label])) for metric in (PRECISION, RECALL, F1_SCORE)
        )
        rows.append([str(label), *cells, *ratios, span(recall.low, recall.high)])
    header = ["class", "rows", "tp", "fp", "precision", "recall", "F1", "recall's interval"]
    return [*remark, Table(header, rows)]


def _right_beyond_chance(counts: ConfusionCounts) -> float:
    return sum(c.tp - c.positives * (c.tp + c.fp) / c.total for c in per_class(counts))


MULTICLASS = Multiclass()


# What PyTorch and Hugging Face give the tokens that a loss ignores.
_PADDING = -100


def odd_labels(labels: Collection[Label]) -> str:
    """A sentence on any true labels that look like something other than classes."""
    if examples := _multilabel_examples(labels):
        return (
            f"Labels such as {quote_all(examples[:2])} look like multilabel rows. Pass each row's "
            "set of labels to evaluate_multilabel, which judges every label and not every "
            "combination."
        )
    gaps = list(filter(looks_missing, labels))
    words = [label for label in labels if isinstance(label, str) and label not in gaps]
    # Beside "Mild", "None" is a grade; beside "EU", "NA" is a region; and "none" is a plain word.
    styles = {"None": str.istitle, "NONE": str.isupper, "NA": str.isupper, "none": bool}
    if gaps := [gap for gap in gaps if not (gap in styles and all(map(styles[gap], words)))]:
        return f"The true label {quote_all(gaps)} looks like a missing value. Fill it in."
    others = [meaning_of(label) for label in labels if meaning_of(label) != _PADDING]
    if len(others) < len(labels) and all(isinstance(c, int) and c >= 0 for c in others):
        return f"The label {_PADDING} looks like padding. Give those rows a weight of 0."
    return ""


def _multilabel_examples(labels: Collection[Label]) -> list[Label]:
    """The labels that look like several labels in one."""
    is_tuples = all(isinstance(c, tuple) for c in labels)
    is_flags = is_tuples and all(set(c) <= {0, 1} for c in labels)
    if is_flags and (not_one_hot := [c for c in labels if sum(c) != 1]):
        return not_one_hot
    # Tuples of one length cross two columns, as ("a", "x") does, and are sound.
    if is_tuples and len(set(map(len, labels))) == 1:
        return []
    members = {c: set(c) if isinstance(c, (tuple, frozenset)) else {c} for c in labels}
    uses = Counter(chain.from_iterable(members.values()))
    overlapping = [
        c for c, items in members.items() if len(items) > 1 and any(uses[m] > 1 for m in items)
    ]
    empty = [c for c, items in members.items() if not items]
    # "Smith, J" is a name, unless "Smith" and "J" are labels too.
    parts = {c: _listed_in(str(c)) for c in labels if isinstance(c, (str, int))}
    alone = set().union(*(items for items in parts.values() if len(items) == 1))
    return (
        overlapping + empty + [c for c, items in parts.items() if len(items) > 1 and items <= alone]
    )


def _listed_in(text: str) -> set[str]:
    """The items of text such as "0,27", "0 27", "joy|fear" or "['joy', 'fear']"."""
    items = re.split(r"[,;|]|(?<=\d) (?=\d)", text.strip("[](){} "))
    return {item.strip(" '\"") for item in items} - {""}
