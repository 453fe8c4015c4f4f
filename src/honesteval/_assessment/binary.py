"""Two classes, of which one is positive."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import inf
from typing import Any

from .._figures import counted, fraction, percent, ratio, tally
from .._stats.formulas import Pair
from .._stats.weights import WeightMoments, baseline_ps
from ..costs import Costs, Pricing, prices_of
from ..counts import (
    BINARY_PAIRS,
    CELL_NAMES,
    ConfusionCounts,
    Counts,
    cells_of,
    is_even,
    make_counts,
    per_class,
    weighted_tables,
    with_prices,
)
from ..findings import Finding, Verdict, warning
from ..metrics import (
    ACCURACY,
    BALANCED_ACCURACY,
    F1_SCORE,
    FALSE_NEGATIVE_RATE,
    FALSE_POSITIVE_RATE,
    FLAGGED_SHARE,
    KAPPA,
    LR_NEGATIVE,
    LR_POSITIVE,
    MCC,
    NPV,
    POSITIVE_SHARE,
    PRECISION,
    RECALL,
    SPECIFICITY,
    TWO_CLASS_F1S,
    YOUDEN,
)
from .evidence import Evidence
from .metric import Metric, RuleCounts, as_counts
from .task import (
    Bars,
    Baselines,
    SingleLabel,
    Sizes,
    TrainAndTest,
    VotingRules,
    association_p,
    weight_word,
    weighted_first,
)


class _Rules(VotingRules):
    names = "majority", "always-1", "random"
    # The same rules, with each class's total price in place of its rows.
    prices: _Rules | None = None

    def votes(self, name: str, train: Sizes) -> Sizes:
        return {1: 1} if name == "always-1" else super().votes(name, train)

    def __getitem__(self, name: str) -> Counts:
        cells = self.cells(name)
        counts = make_counts(cells.get(pair, 0) for pair in BINARY_PAIRS)
        return with_prices(counts, cells_of(self.prices[name]) if self.prices else None)


class Binary(SingleLabel):
    count_metrics = (
        *(ACCURACY, PRECISION, RECALL, F1_SCORE, SPECIFICITY, NPV, BALANCED_ACCURACY),
        *(MCC, KAPPA, YOUDEN, LR_POSITIVE, LR_NEGATIVE),
    )
    further_metrics = (
        FALSE_POSITIVE_RATE,
        FALSE_NEGATIVE_RATE,
        FLAGGED_SHARE,
        POSITIVE_SHARE,
        *TWO_CLASS_F1S,
    )
    rates_of_classes = (POSITIVE_SHARE,)
    headline = compared_by = "f1"
    printed = "precision", "recall", "f1", "specificity", "accuracy", "balanced_accuracy", "mcc"
    columns = "accuracy", "precision", "recall", "f1"
    charted = "accuracy", "balanced_accuracy", "precision", "recall", "f1"
    shown_by_segment = "recall", "specificity", "precision", "accuracy"
    tested_by_segment = "recall", "specificity"
    cell_names = CELL_NAMES
    better_than_accuracy = "recall, precision and cost"

    def score_metrics(self) -> Sequence[Metric]:
        from ..scores.score_metrics import AVERAGE_PRECISION, ROC_AUC

        return ROC_AUC, AVERAGE_PRECISION

    def losses(self) -> Sequence[Metric]:
        from ..scores.score_metrics import BRIER, LOG_LOSS

        return BRIER, LOG_LOSS

    def raw_counts(self, counts: RuleCounts) -> Sequence[float]:
        return cells_of(as_counts(counts))

    def sizes(self, counts: ConfusionCounts) -> dict[str, float]:
        rows = as_counts(counts).rows
        return {"positives": rows.positives, "negatives": rows.negatives}

    def class_sizes(self, counts: ConfusionCounts) -> dict[str, WeightMoments]:
        table = as_counts(counts)
        return {
            "positive class": WeightMoments(table.positives, table.squares.positives),
            "negative class": WeightMoments(table.negatives, table.squares.negatives),
        }

    def dump_counts(self, counts: ConfusionCounts) -> dict[str, Any]:
        table = as_counts(counts)
        stored: dict[str, Any] = table.to_dict()
        if table.is_weighted:
            stored |= {"rows": table.rows.to_dict(), "squares": table.squares.to_dict()}
        if table.priced:
            stored["priced"] = table.priced.to_dict()
        if table.prevalence:
            stored |= {"prevalence": table.prevalence, "sample": self.dump_counts(table.sample)}
        return stored

    def baselines(self, folds: Sequence[TrainAndTest], repeats: float = 1) -> Baselines:
        rules = _Rules([(_by_class(train), _by_class(test)) for train, test in folds], repeats)
        priced = [(train, prices) for train, test in folds if (prices := as_counts(test).priced)]
        if priced:
            rules.prices = _Rules(
                [(_by_class(train), _by_class(prices)) for train, prices in priced], repeats
            )
        return rules

    def skill_p(self, evidence: Evidence) -> float:
        folds = [as_counts(fold).sample for fold in evidence.fold_counts]
        return association_p(evidence, [folds], all(map(is_even, folds)))

    def sign_test_p(self, evidence: Evidence, costs: Pricing | None) -> float:
        miss, alarm = (costs.fn, costs.fp) if isinstance(costs, Costs) else (1, 1)
        found = baseline_ps(weighted_tables(evidence.counts), (alarm / miss, miss / alarm))
        if evidence.is_grouped:
            from .groups import lead_ps_of_two

            found += lead_ps_of_two(evidence, miss, alarm)
        return max(found)

    def claims(self, counts: ConfusionCounts, costs: Pricing | None) -> tuple[Bars, Bars] | None:
        savings = prices_of(costs or Costs(fn=1, fp=1)).savings_by_rule
        return ([(YOUDEN, 0)], [(saving, 0) for saving in savings]) if savings else None

    def break_even(self, counts: ConfusionCounts) -> Pair | None:
        tp, fp, fn, tn = cells_of(as_counts(counts))
        low, high = fp / tp, tn / fn if fn else inf
        return (low, high) if low < high else None

    def describe_rows(self, counts: ConfusionCounts) -> str:
        table = as_counts(counts)
        raw, weighted = (
            percent(float(ratio(c.positives / (c.total or 1)))) for c in (table.rows, table)
        )
        share = f"{raw}; {weighted} {weight_word(table)}" if table.is_weighted else raw
        return (
            f"{counted(table.rows.total, 'row')}, {tally(table.rows.positives)} positive ({share})"
        )

    def achieves(self, counts: ConfusionCounts) -> str:
        rows = as_counts(counts).rows
        in_rows = (
            f"it catches {tally(rows.tp)} of {counted(rows.positives, 'positive')}, "
            f"with {counted(rows.fp, 'false alarm')}"
        )
        return weighted_first(counts, [RECALL, PRECISION], in_rows)

    def rates(self, counts: ConfusionCounts) -> str:
        recall, specificity = (ratio(metric.of_counts(counts)) for metric in (RECALL, SPECIFICITY))
        if counts.is_weighted:  # `achieves` has given the recall
            return f" Specificity is {specificity}."
        return f" Recall is {recall} and specificity {specificity}."

    def cheapest_rule(
        self, counts: ConfusionCounts, costs: Pricing | None, rules: Baselines
    ) -> str:
        nobody, everybody = prices_of(costs or Costs(fn=1, fp=1)).of_each_answer(counts).values()
        by_price = self.loss(rules["by price"], costs) if "by price" in rules else inf
        if by_price < min(nobody, everybody) * (1 - 1e-9):
            return "flag cases by their prices alone"
        return "flag no case" if nobody <= everybody else "flag every case"

    def findings(
        self, evidence: Evidence, baselines: Baselines, verdict: Verdict
    ) -> Iterator[Finding]:
        rows = as_counts(evidence.counts).rows
        # Where labels are sampled, unlabelled rows may have the answer that the counts lack.
        unseen = [p.sampling.unseen for p in evidence.parts if p.sampling and p.sampling.unseen]
        answers = {answer for part in unseen for answer in part.predicted or ()}
        if rows.positives and not (rows.tp or rows.fp or 1 in answers):
            yield warning(
                "never-fires",
                f"It flags no row. Its {fraction(rows.tn, rows.total)} right answers are just the "
                "negatives, and it has no precision to measure. Choose a threshold on validation "
                "rows, or weight the rare class in training.",
            )
        if rows.negatives and not (rows.tn or rows.fn or 0 in answers):
            yield warning(
                "always-fires",
                f"Every row is flagged, with {counted(rows.negatives, 'negative')} among them, so "
                "this is the always-1 rule, whatever its accuracy. Check the threshold.",
            )
        yield from super().findings(evidence, baselines, verdict)

    def undefined_findings(self, counts: ConfusionCounts) -> Iterator[Finding]:
        rows = as_counts(counts).rows
        cause = f"{tally(rows.tp + rows.fp)} flagged and {tally(rows.positives)} positive"
        return self.undefined(counts, f"{cause} among {counted(rows.total, 'row')}")


def _by_class(counts: ConfusionCounts) -> Sizes:
    return {number: table.positives for number, table in enumerate(per_class(counts))}


BINARY = Binary()
