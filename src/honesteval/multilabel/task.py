"""Rows that each hold any number of labels. The row is the unit, and micro F1 the criterion."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from math import isclose, isnan, sqrt
from typing import Any

from .._assessment.binary import BINARY
from .._assessment.evidence import Evidence, Settings
from .._assessment.metric import Metric, RuleCounts
from .._assessment.task import (
    Baselines,
    ListedRules,
    Task,
    TrainAndTest,
    association_p,
    weighted_first,
)
from .._figures import counted, listed, ratio, span, tally
from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label
from .._stats.clusters import least_p
from .._stats.design import PseudoTerms
from .._stats.distributions import t_tail
from .._stats.formulas import Pair
from .._stats.influence import Influence
from .._text import Block, Paragraph, Table
from ..costs import Pricing
from ..counts import CELL_NAMES, ConfusionCounts, Counts, effective_size, make_counts
from ..findings import Finding, Verdict, note, warning
from ..intervals import Estimate
from ..metrics import F1_SCORE, PRECISION, RECALL
from ..scores.paired_variance import paired_variance
from .counts import LabelCounts, decode, encode
from .metrics import (
    HAMMING_LOSS,
    LABEL_AVERAGE_PRECISION,
    LABEL_F1,
    LABEL_PRECISION,
    LABEL_RECALL,
    LABEL_ROC_AUC,
    MICRO_F1,
    MICRO_PRECISION,
    MICRO_RECALL,
    SAMPLES_F1,
    SUBSET_ACCURACY,
    WEIGHTED_LABEL_F1,
    as_labels,
)

_MOST_SHOWN = _FEW_ROWS = 30


class Multilabel(Task):
    count_metrics = (
        *(MICRO_F1, LABEL_F1, WEIGHTED_LABEL_F1, SAMPLES_F1, SUBSET_ACCURACY, HAMMING_LOSS),
        *(MICRO_PRECISION, MICRO_RECALL, LABEL_PRECISION, LABEL_RECALL),
    )
    headline = compared_by = "micro_f1"
    printed = tuple(metric.name for metric in count_metrics[:8])
    columns = "micro_f1", "macro_f1", "hamming_loss"
    charted = "micro_f1", "macro_f1", "weighted_f1"
    shown_by_segment = tested_by_segment = "micro_f1", "subset_accuracy"
    cell_names = CELL_NAMES
    beating = "have a higher micro F1"

    def score_metrics(self) -> Sequence[Metric]:
        return LABEL_ROC_AUC, LABEL_AVERAGE_PRECISION

    def raw_counts(self, counts: RuleCounts) -> Sequence[float]:
        return as_labels(counts).summed

    def classes(self, counts: ConfusionCounts) -> dict[Label, Counts]:
        return dict(zip(as_labels(counts).labels, as_labels(counts).by_label))

    def dump_counts(self, counts: ConfusionCounts) -> dict[str, Any]:
        own = as_labels(counts)
        names = ("weight", "rows", "squares") if own.is_weighted else ("rows",)
        return {
            "labels": list(own.labels),
            "by_label": list(map(BINARY.dump_counts, own.by_label)),
            "shapes": [
                dict(zip((*CELL_NAMES[:3], *names), (*shape, *(n[shape] for n in own.layers))))
                for shape in own.shapes
            ],
        }

    def baselines(self, folds: Sequence[TrainAndTest], repeats: float = 1) -> Baselines:
        ((_, test),) = folds
        counts = as_labels(test)
        fixed, numbers = _best_fixed_set(counts), range(len(counts.labels))
        chances: dict[str, Sequence[float]] = {
            "no-label": [0] * len(numbers),
            "fixed-set": [label in fixed for label in numbers],
            "random": [own.positives / own.total for own in counts.by_label],
        }
        return ListedRules({name: _expected(counts, own) for name, own in chances.items()})

    def criterion(self, costs: Pricing | None) -> str:
        return MICRO_F1.title

    def loss(self, counts: RuleCounts, costs: Pricing | None = None) -> float:
        return 1 - MICRO_F1.of_counts(counts)

    def best_constant_loss(self, counts: ConfusionCounts, costs: Pricing | None) -> float:
        """No fixed set does better than the rule of that name."""
        return 1.0

    def skill_p(self, evidence: Evidence) -> float:
        counts = as_labels(evidence.counts)
        is_even = isclose(effective_size(counts), counts.rows.total)
        return association_p(evidence, [[own] for own in counts.by_label], is_even)

    def baseline_p(self, evidence: Evidence, settings: Settings) -> float:
        """Against the best fixed set, which neither of the other rules can beat."""
        counts, design, (rows,) = as_labels(evidence.counts), evidence.design, evidence.parts
        if not (fixed := _best_fixed_set(counts)):
            return 1.0
        rule = _expected(counts, [label in fixed for label in range(len(counts.labels))])
        top, bottom = MICRO_F1.fraction(rule)
        by_truth = {}
        for code in set(rows.truth):
            true = decode(code)
            hits, sizes = len(fixed.intersection(true)), len(true) + len(fixed)
            by_truth[code] = (2 * hits - top / bottom * sizes) / bottom
        own = design.by_row(MICRO_F1.influence(evidence))
        by_rule = [list(map(by_truth.__getitem__, rows.truth))]
        other = design.by_row(Influence(top / bottom, lambda: by_rule, own.reach))
        differing = len(rows) - (rows.predicted or ()).count(encode(sorted(fixed)))
        pseudo = PseudoTerms(2 * own.reach[0] ** 2, disputed=differing)
        paired = paired_variance(design, own, other, pseudo)
        if isnan(error := sqrt(paired.observed + paired.pseudo)):
            return 1.0
        lead = MICRO_F1.of_counts(counts) - top / bottom
        return max(t_tail(lead / error, paired.degrees), least_p(paired.units))

    def test_sentences(self, evidence: Evidence, costs: Pricing | None) -> list[str]:
        sentences = [
            "Skill was tested by Fisher's exact test (1935) of each label, with Bonferroni's "
            "correction, and the lead on micro F1 over the best fixed set of labels by a paired t "
            "test on the rows' influence values, to which we add one pseudo-observation each way. "
            "Both are one-sided."
        ]
        if evidence.counts.is_weighted:
            sentences.append(
                "We adapt the test of skill to weights, by taking each weighted count as a Gamma."
            )
        if evidence.is_grouped:
            sentences.append("Each claim must hold by a t test on the groups' totals.")
        return [
            *sentences,
            "A row with no true and no predicted label has an F1 of 1. A label that is neither "
            "true nor predicted in any row is left out of macro averages.",
        ]

    def describe_rows(self, counts: ConfusionCounts) -> str:
        labels = counted(len(as_labels(counts).labels), "label")
        return f"{counted(counts.rows.total, 'multilabel row')}, {labels}"

    def achieves(self, counts: ConfusionCounts) -> str:
        tp, fp, fn, _ = as_labels(counts.rows).summed
        in_rows = (
            f"it finds {tally(tp)} of {counted(tp + fn, 'true label')}, and adds "
            f"{counted(fp, 'wrong one')}"
        )
        return weighted_first(counts, [MICRO_RECALL, MICRO_PRECISION], in_rows)

    def describe_margin(self, losses: Pair, counts: ConfusionCounts, costs: Pricing | None) -> str:
        return " against ".join(ratio(1 - loss) for loss in losses)

    def among_cases(self, counts: ConfusionCounts) -> str:
        own = as_labels(counts)
        tp, fp, fn, right = (round(1000 * n / own.total) for n in (*own.summed[:3], own.right))
        return (
            f"1,000 cases like these{', by weight,' if own.is_weighted else ''} hold "
            f"{counted(tp + fn, 'label')}. It finds {tp:,} of them, misses {fn:,} and adds "
            f"{counted(fp, 'wrong one')}. It gets the whole set right in {counted(right, 'case')}."
        )

    def untestable(self, evidence: Evidence, criterion: str) -> str:
        if any(own.positives and own.negatives for own in as_labels(evidence.counts).by_label):
            return ""
        return (
            "Skill is not shown: every row has the same true labels, so no model can be told from "
            f"a trivial rule, on {criterion} or anything else."
        )

    def class_tables(
        self, counts: ConfusionCounts, estimates: Mapping[Label, Mapping[str, Estimate]]
    ) -> list[Block]:
        labels = self.classes(counts)
        shown, remarks = [c for c, own in labels.items() if own.positives or own.fp], []
        if fixed := [
            as_labels(counts).labels[n] for n in sorted(_best_fixed_set(as_labels(counts)))
        ]:
            noun = "label" if len(fixed) == 1 else "labels"
            remarks.append(f"The rule fixed-set gives every row the {noun} {quote_all(fixed)}.")
        if len(shown) > _MOST_SHOWN:
            shown = sorted(shown, key=lambda c: (F1_SCORE.of_counts(labels[c]), -labels[c].fn))
            shown = shown[:_MOST_SHOWN]
            remarks.append(
                f"Below are the {len(shown)} of {len(labels):,} labels with the lowest F1; "
                "per_class has all."
            )
        rows = []
        for label in shown:
            f1, raw = estimates[label]["f1"], labels[label].rows
            ratios = (ratio(own.of_counts(labels[label])) for own in (PRECISION, RECALL, F1_SCORE))
            cells = map(tally, (raw.tp, raw.fp, raw.fn))
            rows.append([str(label), *cells, *ratios, span(f1.low, f1.high)])
        header = ["label", "tp", "fp", "fn", "precision", "recall", "F1", "F1's interval"]
        said: list[Block] = [Paragraph(" ".join(remarks))] if remarks else []
        return [*said, *([Table(header, rows)] if rows else [])]

    def findings(
        self, evidence: Evidence, baselines: Baselines, verdict: Verdict
    ) -> Iterator[Finding]:
        rows = as_labels(evidence.counts.rows)
        if rows.summed.fn and not (rows.summed.tp or rows.summed.fp):
            yield warning(
                "never-fires",
                f"No row is given a label, so it finds 0 of {counted(rows.summed.fn, 'true label')}"
                ", however low its Hamming loss. Choose thresholds on validation rows.",
            )
        sizes = {c: own.positives for c, own in self.classes(rows).items() if own.positives}
        if rare := sum(size < _FEW_ROWS for size in sizes.values()):
            rarest = min(sizes, key=sizes.__getitem__)
            yield note(
                "few-positives",
                f"{rare:,} of {counted(len(rows.labels), 'label')} {'is' if rare == 1 else 'are'} "
                f"true in under {_FEW_ROWS} rows; the rarest, {quote(rarest)}, in "
                f"{tally(sizes[rarest])}. Each counts as much as any other in a macro average, so "
                "go by the intervals.",
            )
        yield from self._undefined_findings(evidence.counts)

    def label_findings(self, evidence: Evidence, *, is_segment: bool) -> Iterator[Finding]:
        labels = self.classes(evidence.counts.rows)
        strays = [label for label, own in labels.items() if own.fp and not own.positives]
        if strays and not as_labels(evidence.counts).is_declared:
            yield warning(
                "stray-labels",
                f"The predictions hold {quote_all(strays)}, which the truth never does. Each "
                "counts as a label, and pulls macro averages down. If these are labels, declare "
                "them all with labels=.",
            )

    def _undefined_findings(self, counts: ConfusionCounts) -> Iterator[Finding]:
        labels = self.classes(counts.rows)
        if unused := [label for label, own in labels.items() if not (own.positives or own.fp)]:
            yield note(
                "absent-labels",
                f"Macro averages leave out {len(unused):,} of {counted(len(labels), 'label')}, "
                f"which no row holds or is given: {quote_all(unused)}. scikit-learn scores such a "
                "label 0.",
            )
        if names := [m.title for m in self.count_metrics if isnan(m.of_counts(counts.rows))]:
            never = sum(not (own.tp or own.fp) for own in labels.values())
            absent = sum(not own.positives for own in labels.values())
            yield note(
                "undefined",
                f"With {never:,} of {counted(len(labels), 'label')} never predicted and "
                f"{absent:,} never true, there is no denominator for {listed(names)}. Undefined is "
                "not 0: read the counts.",
            )


def _best_fixed_set(counts: LabelCounts) -> frozenset[int]:
    """The set with the highest micro F1, which is always some of the commonest labels."""
    sizes = [own.positives for own in counts.by_label]
    common, true = sorted(range(len(sizes)), key=lambda label: -sizes[label]), sum(sizes)
    hits = list(accumulate(map(sizes.__getitem__, common), initial=0))
    best = max(range(len(hits)), key=lambda k: hits[k] and hits[k] / (k * counts.total + true))
    return frozenset(common[:best])


def _expected(counts: LabelCounts, chances: Sequence[float]) -> LabelCounts:
    """Of a rule that gives each label with its own chance, whatever the row."""
    by_label = (
        make_counts(n * share for share in (p, 1 - p) for n in (own.positives, own.negatives))
        for own, p in zip(counts.by_label, chances)
    )
    return LabelCounts(labels=counts.labels, by_label=tuple(by_label))


MULTILABEL = Multilabel()
