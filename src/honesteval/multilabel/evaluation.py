"""From sets of labels, or a table of scores, to a report: the call, its rows and its task."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, compress, count, repeat
from math import inf, isclose, isnan, nan, sqrt
from operator import ge
from typing import Any, SupportsFloat

from .._assessment.assess import assess
from .._assessment.binary import BINARY
from .._assessment.evidence import Evidence, Settings, of_rows
from .._assessment.metric import Metric, RuleCounts
from .._assessment.rows import Classes, Predictions, true_rows
from .._assessment.task import (
    Baselines,
    ListedRules,
    Task,
    TrainAndTest,
    association_p,
    weighted_first,
)
from .._figures import counted, listed, ratio, span, tally
from .._inputs.aligned import read_aligned
from .._inputs.arguments import quote, quote_all, read_level
from .._inputs.classes import read_declared
from .._inputs.columns import as_column
from .._inputs.containers import index_keys, is_array, is_ordered, plain
from .._inputs.labels import Coded, Label, clean
from .._stats.clusters import Clusters, clusters_by_class, least_p
from .._stats.design import PseudoTerms
from .._stats.distributions import t_tail
from .._stats.formulas import Pair
from .._stats.influence import Influence
from .._stats.vectors import array_like, count_groups
from .._text import Block, Paragraph, Table
from ..costs import Pricing
from ..counts import CELL_NAMES, ConfusionCounts, Counts, effective_size, make_counts
from ..errors import InputError
from ..findings import Finding, Verdict, note, warning
from ..intervals import Estimate
from ..metrics import F1_SCORE, PRECISION, RECALL
from ..report import Report
from ..scores.columns import at_width, read_table, table_width
from ..scores.paired_variance import paired_variance
from ..scores.thresholds import guarded_value
from .counts import (
    LabelCounts,
    SetPairs,
    count_labels,
    distinct_masks,
    mask_of,
    members_by_row,
    members_of,
)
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
    LabelScores,
    as_labels,
)
from .reading import (
    as_masks,
    check_score_table,
    column_labels,
    masks_of_flags,
    read_label_rows,
    settle_labels,
)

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
    rows = _read_rows(y_true, y_pred, scores, labels=labels, groups=groups, weights=weights)
    if y_pred is None:
        scored = rows.table_scores
        assert isinstance(scored, LabelScores)
        cuts = _read_thresholds(threshold, rows.classes.labels, scored)
        rows, cut = _cut_scores(rows, cuts), cuts[0] if len(set(cuts)) == 1 else None
        if threshold is None:
            text = "No threshold was given, so scores are cut at 0.5. Choose on validation rows."
            noted.append(note("default-threshold", text))
        elif cut is None:
            text = f"Each label is cut at its own threshold, from {min(cuts):g} to {max(cuts):g}."
            noted.append(note("label-thresholds", text))
    return Report(**vars(assess(of_rows(rows), settings, name, noted)), threshold=cut)


def _read_rows(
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
    readers = dict.fromkeys(given, read_label_rows) | {"scores": check_score_table}
    columns = read_aligned(given, readers, scores=scores, groups=groups, weights=weights)
    sets, table = {name: columns[name] for name in given}, columns["scores"]
    known, is_declared = settle_labels(declared, sets, table)
    masks = {name: as_masks(sets[name], name, known) for name in given}
    if table is not None:
        place = dict(zip(column_labels(table, table_width(table), "scores", known), count()))
        table = read_table(table, "scores", [place[label] for label in known])
    rows = true_rows(
        LabelSets(labels=known, is_declared=is_declared),
        masks["y_true"],
        columns["groups"],
        (y_true, y_pred),
        (scores, groups, weights),
        weights=columns["weights"],
    )
    return rows.with_predictions(masks.get("y_pred"), table)


def _read_thresholds(given: Any, labels: tuple[Label, ...], scores: LabelScores) -> list[float]:
    """One for each label. A `Threshold` that was tuned on these very rows is refused."""
    if given is None and not scores.is_probability():
        raise InputError(
            "scores do not all lie from 0 to 1, so 0.5 is no natural cut. Pass threshold=, such "
            "as 0 for logits."
        )
    if not (isinstance(given, Mapping) or is_ordered(given)):
        return [guarded_value(0.5 if given is None else given, ranks) for ranks in scores.ranks]
    keys = given if isinstance(given, Mapping) else index_keys(given)
    thresholds = list(given.values() if keys is given else plain(as_column(given, "threshold")))
    named = labels if keys is None else tuple(map(clean, keys))
    # pandas numbers the rows that nobody named.
    if keys is not given and named == tuple(range(len(labels))) and set(named) != set(labels):
        named = labels
    if len(thresholds) != len(labels) or set(named) != set(labels):
        held = f"{len(thresholds):,} values" if keys is None else f"the keys [{quote_all(named)}]"
        raise InputError(
            f"threshold has {held}, but the {len(labels):,} labels are {quote_all(labels)}. Give "
            "one threshold, or one for each label."
        )
    by_label = dict(zip(named, thresholds))
    return [
        guarded_value(by_label[label], ranks, f"threshold[{quote(label)}]")
        for label, ranks in zip(labels, scores.ranks)
    ]


def _cut_scores(rows: Predictions, thresholds: Sequence[float]) -> Predictions:
    """The same rows, with each label whose score reaches its threshold. `inf` gives it to none."""
    table: Any = rows.scores
    cuts = [at_width(cut, rows.float_width) if cut < inf else nan for cut in thresholds]
    if is_array(table):
        predicted = masks_of_flags(table >= array_like(table, cuts))
    else:
        predicted = [mask_of(compress(count(), map(ge, scores, cuts))) for scores in table]
    cut = replace(rows, predicted=predicted)
    vars(cut)["table_scores"] = rows.table_scores  # sorting is the slow step
    return cut


class LabelSets(Classes):
    """A row's number is the mask of its labels."""

    def number(self, column: Coded) -> Sequence[int]:
        return column.rows()

    def named(self, numbers: Sequence[int]) -> list[Label]:
        (masks,), places = distinct_masks(numbers)
        sets = [frozenset(map(self.labels.__getitem__, members_of(mask))) for mask in masks]
        return list(map(sets.__getitem__, places))

    def flags(self, numbers: Sequence[int], index: int) -> bytes:
        return bytes(mask >> index & 1 for mask in numbers)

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
        total: list[float] = [0] * count_groups(groups)
        right = total.copy()
        # For each label, its tp, fp and fn in each group that has any.
        touched: list[dict[int, list[float]]] = [
            defaultdict(lambda: [0, 0, 0]) for _ in self.labels
        ]
        rows = zip(groups, members_by_row(truth), members_by_row(predicted), weights or repeat(1))
        for group, true, given, weight in rows:
            total[group] += weight
            right[group] += weight * (true == given)
            held = set(true)
            for label in given:
                touched[label][group][label not in held] += weight
            for label in held.difference(given):
                touched[label][group][2] += weight
        return clusters_by_class(touched, total, right)

    def table_scores(
        self, table: Any, truth: Sequence[int], weights: Sequence[float] | None
    ) -> LabelScores:
        return LabelScores(table, truth, weights)

    def check_one_label(self, purpose: str) -> None:
        raise InputError(
            f"{purpose} is for rows with one label each, and these are multilabel. Pass one "
            "label's column of truth and of scores to evaluate."
        )


_MOST_SHOWN = _FEW_ROWS = 30


class Multilabel(Task):
    """The row is the unit, and micro F1 the criterion."""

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
        counts = as_labels(counts)
        names = ("weight", "rows", "squares") if counts.is_weighted else ("rows",)
        return {
            "labels": list(counts.labels),
            "by_label": list(map(BINARY.dump_counts, counts.by_label)),
            "shapes": [
                dict(zip((*CELL_NAMES[:3], *names), (*shape, *(n[shape] for n in counts.layers))))
                for shape in counts.shapes
            ],
        }

    def baselines(self, folds: Sequence[TrainAndTest], repeats: float = 1) -> Baselines:
        ((_, test),) = folds
        counts = as_labels(test)
        fixed, numbers = _best_fixed_set(counts), range(len(counts.labels))
        chances: dict[str, Sequence[float]] = {
            "no-label": [0] * len(numbers),
            "fixed-set": [label in fixed for label in numbers],
            "random": [table.positives / table.total for table in counts.by_label],
        }
        return ListedRules({name: _expected(counts, rule) for name, rule in chances.items()})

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
        return association_p(evidence, [[table] for table in counts.by_label], is_even)

    def baseline_p(self, evidence: Evidence, settings: Settings) -> float:
        """Against the best fixed set, which neither of the other rules can beat."""
        counts, design, (rows,) = as_labels(evidence.counts), evidence.design, evidence.parts
        if not (fixed := _best_fixed_set(counts)):
            return 1.0
        rule = _expected(counts, [label in fixed for label in range(len(counts.labels))])
        top, bottom = MICRO_F1.fraction(rule)
        f1, given, size = top / bottom, mask_of(fixed), len(fixed)
        derivatives = [
            (2 * (true & given).bit_count() - f1 * (true.bit_count() + size)) / bottom
            for true in rows.truth
        ]
        of_model = design.by_row(MICRO_F1.influence(evidence))
        of_rule = design.by_row(Influence(f1, lambda: [derivatives], of_model.reach))
        differing = len(rows) - (rows.predicted or ()).count(given)
        pseudo = PseudoTerms(2 * of_model.reach[0] ** 2, disputed=differing)
        paired = paired_variance(design, of_model, of_rule, pseudo)
        if isnan(error := sqrt(paired.observed + paired.pseudo)):
            return 1.0
        lead = MICRO_F1.of_counts(counts) - f1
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
        value, rival = (ratio(1 - loss) for loss in losses)
        return f"its micro F1 is {value} here, against {rival}"

    def among_cases(self, counts: ConfusionCounts) -> str:
        counts = as_labels(counts)
        amounts = *counts.summed[:3], counts.right
        tp, fp, fn, right = (round(1000 * amount / counts.total) for amount in amounts)
        return (
            f"1,000 cases like these{', by weight,' if counts.is_weighted else ''} hold "
            f"{counted(tp + fn, 'label')}. It finds {tp:,} of them, misses {fn:,} and adds "
            f"{counted(fp, 'wrong one')}. It gets the whole set right in {counted(right, 'case')}."
        )

    def untestable(self, evidence: Evidence, criterion: str) -> str:
        if any(table.positives and table.negatives for table in evidence.counts.by_label):
            return ""
        return (
            "Every row has the same true labels, so these rows cannot show that any model beats "
            f"a trivial rule, on {criterion} or anything else."
        )

    def class_tables(
        self, counts: ConfusionCounts, estimates: Mapping[Label, Mapping[str, Estimate]]
    ) -> list[Block]:
        labels = self.classes(counts)
        shown = [label for label, table in labels.items() if table.positives or table.fp]
        counts, remarks = as_labels(counts), []
        if fixed := [counts.labels[number] for number in sorted(_best_fixed_set(counts))]:
            noun = "label" if len(fixed) == 1 else "labels"
            remarks.append(
                f"The trivial rule fixed-set gives every row the {noun} {quote_all(fixed)}."
            )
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
            ratios = (ratio(m.of_counts(labels[label])) for m in (PRECISION, RECALL, F1_SCORE))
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
                f"It finds 0 of {counted(rows.summed.fn, 'true label')}, as it gives no row any "
                "label. Its share of wrong answers (Hamming loss) can still look low. Choose "
                "thresholds on validation rows.",
            )
        labels = self.classes(rows).items()
        sizes = {label: table.positives for label, table in labels if table.positives}
        if rare := sum(size < _FEW_ROWS for size in sizes.values()):
            rarest = min(sizes, key=sizes.__getitem__)
            yield note(
                "few-positives",
                f"{rare:,} of {counted(len(rows.labels), 'label')} {'is' if rare == 1 else 'are'} "
                f"true in under {_FEW_ROWS} rows; the rarest, {quote(rarest)}, in "
                f"{tally(sizes[rarest])}. So few rows say little about a label, yet a macro "
                "average counts every label alike. Go by the intervals.",
            )
        yield from self._undefined_findings(evidence.counts)

    def label_findings(self, evidence: Evidence, *, is_segment: bool) -> Iterator[Finding]:
        labels = self.classes(evidence.counts.rows)
        strays = [label for label, table in labels.items() if table.fp and not table.positives]
        if strays and not as_labels(evidence.counts).is_declared:
            yield warning(
                "stray-labels",
                f"The predictions hold {quote_all(strays)}, which the truth never does. Each "
                "counts as a label that is always wrong, which lowers the macro averages. Correct "
                "any misspelling; or, if they are real, list all the labels in labels=.",
            )

    def _undefined_findings(self, counts: ConfusionCounts) -> Iterator[Finding]:
        labels = self.classes(counts.rows)
        unused = [label for label, table in labels.items() if not (table.positives or table.fp)]
        if unused:
            yield note(
                "absent-labels",
                f"Macro averages leave out {len(unused):,} of {counted(len(labels), 'label')}, "
                f"which no row holds or is given: {quote_all(unused)}. scikit-learn scores such a "
                "label 0.",
            )
        if names := [m.title for m in self.count_metrics if isnan(m.of_counts(counts.rows))]:
            never = sum(not (table.tp or table.fp) for table in labels.values())
            absent = sum(not table.positives for table in labels.values())
            yield note(
                "undefined",
                f"With {never:,} of {counted(len(labels), 'label')} never predicted and "
                f"{absent:,} never true, {listed(names)} cannot be worked out. Undefined is not 0: "
                "read the counts.",
            )


def _best_fixed_set(counts: LabelCounts) -> frozenset[int]:
    """The set with the highest micro F1, which is always some of the commonest labels."""
    sizes = [table.positives for table in counts.by_label]
    common, true = sorted(range(len(sizes)), key=lambda label: -sizes[label]), sum(sizes)
    hits = list(accumulate(map(sizes.__getitem__, common), initial=0))
    best = max(range(len(hits)), key=lambda k: hits[k] and hits[k] / (k * counts.total + true))
    return frozenset(common[:best])


def _expected(counts: LabelCounts, chances: Sequence[float]) -> LabelCounts:
    """The counts of a rule that gives each label at a fixed chance, whatever the row."""
    by_label = (
        make_counts(n * share for share in (p, 1 - p) for n in (table.positives, table.negatives))
        for table, p in zip(counts.by_label, chances)
    )
    return LabelCounts(labels=counts.labels, by_label=tuple(by_label))


MULTILABEL = Multilabel()
