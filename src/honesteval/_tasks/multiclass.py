"""Three or more classes, of which each row has one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat
from math import fsum
from typing import Any

from .._inputs.arguments import quote, quote_all
from .._inputs.classes import odd_labels, read_declared
from .._inputs.labels import Label
from .._metrics.averages import WEIGHTED_F1
from .._metrics.class_sums import (
    MACRO_F1,
    MACRO_PRECISION,
    MACRO_RECALL,
    MATRIX_KAPPA,
    MATRIX_MCC,
    MEAN_RECALL,
    as_matrix,
)
from .._metrics.cost import ExpectedCounts
from .._metrics.count_ratios import F1_SCORE, PRECISION, RECALL
from .._metrics.mean_losses import CLASS_BRIER, CLASS_LOG_LOSS
from .._metrics.metric import RuleCounts, classes_of
from .._metrics.rank_statistics import MEAN_ROC_AUC
from .._metrics.row_ratios import SHARE_RIGHT
from .._numerics.clusters import Form
from .._numerics.significance import baseline_ps, t_test
from .._numerics.weights import WeightMoments
from .._render.blocks import Block, Chart, Paragraph, Table
from .._render.figures import counted, ratio, span, tally
from .._sampling.evidence import Evidence
from ..costs import CostMatrix, Pricing
from ..counts.confusion import ConfusionCounts, is_even, per_class, rows_right, weighted_tables
from ..counts.matrix import Cells, ConfusionMatrix, against_rest, make_matrix
from ..counts.matrix_tables import charts, grid
from ..counts.two_classes import Counts, make_counts
from ..findings import Finding, warning
from ..intervals import Estimate
from . import disagreement
from .headlines import in_whole_cases, right_among_cases, weighted_first
from .single_label import SingleLabel, association_p, describe_tests, load_total, sign_tests
from .task import CalibrationWords, TrainAndTest
from .trivial_rules import Baselines, Sizes, VotingRules

_MOST_CLASSES = 20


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
            shares = {label: own / all_votes / self.repeats for label, own in votes.items()}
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
    score_metrics = (MEAN_ROC_AUC,)
    losses = CLASS_BRIER, CLASS_LOG_LOSS
    further_metrics = (WEIGHTED_F1,)
    headline, compared_by = "macro_f1", "accuracy"
    printed = "accuracy", "balanced_accuracy", "macro_f1", "mcc"
    columns = charted = "accuracy", "balanced_accuracy", "macro_f1"
    shown_by_segment = tested_by_segment = ("accuracy",)
    cell_names = "right", "wrong"
    better_than_accuracy = "each class's recall"
    calibration_words = CalibrationWords(
        *("right", "right answers", "overconfident", "underconfident", "temperature scaling"),
        remark="All but the two losses are for the confidence in the top answer.",
    )

    def raw_counts(self, counts: RuleCounts) -> Sequence[float]:
        classes = classes_of(counts)
        return sum(own.tp for own in classes), sum(own.fn for own in classes)

    def classes(self, counts: ConfusionCounts) -> dict[Label, Counts]:
        return dict(zip(as_matrix(counts).labels, per_class(counts)))

    def class_sizes(self, counts: ConfusionCounts) -> dict[str, WeightMoments]:
        return {
            f"class {quote(label)}": WeightMoments(own.positives, own.squares.positives)
            for label, own in self.classes(counts).items()
        }

    def rarest_class(self, rows: ConfusionCounts) -> tuple[str, float]:
        """A class that the truth lacks is not a small class."""
        sizes = {label: own.positives for label, own in self.classes(rows).items() if own.positives}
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

    def load_counts(self, data: Mapping[str, Any]) -> ConfusionMatrix | None:
        if "cells" not in data:
            return None
        is_weighted = any("weight" in cell for cell in data["cells"])
        layers: list[Cells] = [
            {(cell["true"], cell["predicted"]): load_total(cell[key]) for cell in data["cells"]}
            for key in (["weight", "rows", "squares"] if is_weighted else ["rows"])
        ]
        return make_matrix(layers, read_declared(data["labels"]))

    def baselines(self, folds: Sequence[TrainAndTest], repeats: float = 1) -> Baselines:
        return _Rules([(self._sizes(train), self._sizes(test)) for train, test in folds], repeats)

    def _sizes(self, counts: ConfusionCounts) -> Sizes:
        return {label: own.positives for label, own in self.classes(counts).items()}

    def priced_rules(self, evidence: Evidence, costs: Pricing) -> dict[str, ConfusionCounts]:
        """Always the class that is cheapest to give, by the training rows' shares."""
        assert isinstance(costs, CostMatrix)
        cells: dict[tuple[Label, Label], float] = defaultdict(float)
        for known, test in zip(evidence.trained or repeat(evidence.counts), evidence.fold_counts):
            sizes, shares = self._sizes(test), self._sizes(known)
            totals = costs.of_each_answer({label: shares.get(label, 0) for label in sizes})
            answer = min(totals, key=totals.__getitem__)
            for true, rows in sizes.items():
                cells[true, answer] += rows / evidence.repeats
        return {"cheapest": make_matrix([cells], as_matrix(evidence.counts).labels)}

    def best_constant_loss(self, counts: ConfusionCounts, costs: Pricing | None) -> float:
        if isinstance(costs, CostMatrix):
            return min(costs.of_each_answer(self._sizes(counts)).values())
        return super().best_constant_loss(counts, costs)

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
            lead = Form(right=1, tp=-1, fn=-1)
            found += [t_test(own.totals(lead)) for own in evidence.design.clusters]
            effect = SHARE_RIGHT.design_effect(evidence, None)
            found += sign_tests(evidence.counts, prices, effect)
        return max(found)

    def test_sentences(self, evidence: Evidence, costs: Pricing | None) -> list[str]:
        each = " of each class, with Bonferroni's correction"
        return describe_tests(evidence, each, self.baseline_test(costs))

    def describe_rows(self, counts: ConfusionCounts) -> str:
        return f"{counted(counts.rows.total, 'row')}, {len(as_matrix(counts).labels):,} classes"

    def achieves(self, counts: ConfusionCounts) -> str:
        rows = counts.rows
        in_rows = f"it gets {tally(rows_right(rows))} of {counted(rows.total, 'row')} right"
        return weighted_first(counts, [SHARE_RIGHT], in_rows)

    def among_cases(self, counts: ConfusionCounts) -> str:
        held = {label: own for label, own in self.classes(counts).items() if own.positives}
        label = min(held, key=lambda name: RECALL.of_counts(held[name]))
        if len(held) < 2 or not (worst := held[label]).fn:
            return right_among_cases(counts)
        result = f"{tally(worst.rows.tp)} right of the {tally(worst.rows.positives)} tested"
        if counts.is_weighted:
            result = (
                f"{in_whole_cases(worst.tp, worst.fn, 100)[0]} of 100 right by weight ({result})"
            )
        return f"{right_among_cases(counts)} It does worst on {quote(label)}, with {result}."

    def cheapest_rule(
        self, counts: ConfusionCounts, costs: Pricing | None, rules: Baselines
    ) -> str:
        prices = costs if isinstance(costs, CostMatrix) else CostMatrix({}, other=1)
        totals = prices.of_each_answer(self._sizes(counts))
        return f"always answer {quote(min(totals, key=totals.__getitem__))}"

    def class_tables(
        self, counts: ConfusionCounts, estimates: Mapping[Label, Mapping[str, Estimate]]
    ) -> list[Block]:
        matrix = as_matrix(counts)
        return [
            *class_table(self.classes(matrix), estimates),
            *grid(matrix.labels, matrix.rows.cells),
        ]

    def charts(self, counts: ConfusionCounts) -> list[Chart]:
        matrix = as_matrix(counts)
        return charts(matrix.labels, matrix.rows.cells)

    def label_findings(self, evidence: Evidence) -> Iterator[Finding]:
        if as_matrix(evidence.counts).is_declared:
            return
        classes = self.classes(evidence.counts.rows)
        strays = [label for label, counts in classes.items() if counts.fp and not counts.positives]
        # A model that was fitted here learnt its labels from the other rows.
        if strays and not evidence.is_fitted_here:
            yield warning(
                "stray-labels",
                f"The predictions hold {quote_all(strays)}, which the truth never does. Each "
                "counts as a class, and pulls macro averages down. If such an answer is just "
                'wrong, pass invalid="wrong"; if it is a class, declare them all with labels=.',
            )
        if odd := odd_labels([label for label, counts in classes.items() if counts.positives]):
            yield warning(
                "odd-labels",
                f"{odd} For now it counts as a class; if it is one, list the classes in labels=.",
            )

    def score_findings(self, evidence: Evidence) -> Iterator[Finding]:
        return disagreement.of_many_classes(evidence)

    def undefined_findings(self, counts: ConfusionCounts) -> Iterator[Finding]:
        classes = per_class(counts.rows)
        never = sum(not (own.tp or own.fp) for own in classes)
        absent = sum(not own.positives for own in classes)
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
        ratios = (ratio(own.of_counts(classes[label])) for own in (PRECISION, RECALL, F1_SCORE))
        rows.append([str(label), *cells, *ratios, span(recall.low, recall.high)])
    header = ["class", "rows", "tp", "fp", "precision", "recall", "F1", "recall's interval"]
    return [*remark, Table(header, rows)]


def _right_beyond_chance(counts: ConfusionCounts) -> float:
    return sum(c.tp - c.positives * (c.tp + c.fp) / c.total for c in per_class(counts))


MULTICLASS = Multiclass()
