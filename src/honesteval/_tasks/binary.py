"""Two classes, of which one is positive."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from math import inf
from typing import Any

from .._inputs.arguments import quote
from .._inputs.labels import Label
from .._inputs.weights import read_prevalence
from .._metrics.averages import TWO_CLASS_F1S
from .._metrics.count_ratios import (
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
    PRECISION,
    RECALL,
    SPECIFICITY,
    YOUDEN,
    as_counts,
)
from .._metrics.mean_losses import BRIER, LOG_LOSS
from .._metrics.metric import RuleCounts
from .._metrics.rank_statistics import AVERAGE_PRECISION, ROC_AUC
from .._numerics.clusters import form_of
from .._numerics.formulas import Pair, Table, at_share, class_factors
from .._numerics.significance import baseline_ps, t_test
from .._numerics.tallies import dot
from .._numerics.weights import WeightMoments
from .._render.blocks import Chart
from .._render.figures import amount, counted, percent, ratio, tally
from .._sampling.evidence import Evidence
from ..costs import Costs, PriceColumn, Pricing
from ..counts.confusion import ConfusionCounts, is_even, per_class, pool, weighted_tables
from ..counts.matrix_tables import charts
from ..counts.two_classes import (
    BINARY_PAIRS,
    CELL_NAMES,
    Counts,
    at_prevalence,
    cells_of,
    make_counts,
    with_prices,
)
from ..findings import Finding, note, warning
from ..verdict import Verdict
from . import disagreement
from .headlines import aside, in_whole_cases, right_among_cases, weighted_first
from .prices import revealing_prices
from .single_label import (
    SingleLabel,
    association_p,
    describe_tests,
    effect_on,
    holds_one_class,
    load_total,
    sign_tests,
)
from .task import CalibrationWords, TrainAndTest
from .trivial_rules import Baselines, Sizes, VotingRules
from .verification import verification_bias

_MOST_CASES = 10**12
# Folds whose share of positives is so many times that of all rows flatter average precision.
_MUCH_RICHER = 1.5
# The share of all the positives' weight from which one negative's biases average precision.
_HEAVY_NEGATIVE = 0.05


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
    score_metrics = ROC_AUC, AVERAGE_PRECISION
    losses = BRIER, LOG_LOSS
    further_metrics = FALSE_POSITIVE_RATE, FALSE_NEGATIVE_RATE, FLAGGED_SHARE, *TWO_CLASS_F1S
    headline = compared_by = "f1"
    printed = "precision", "recall", "f1", "specificity", "accuracy", "balanced_accuracy", "mcc"
    columns = "accuracy", "precision", "recall", "f1"
    charted = "accuracy", "balanced_accuracy", "precision", "recall", "f1"
    shown_by_segment = "recall", "specificity", "precision", "accuracy"
    tested_by_segment = "recall", "specificity"
    cell_names = CELL_NAMES
    better_than_accuracy = "recall, precision and cost"
    calibration_words = CalibrationWords(
        "positive", "positives", "too high", "too low", "isotonic regression or Platt scaling"
    )

    def raw_counts(self, counts: RuleCounts) -> Sequence[float]:
        return cells_of(as_counts(counts))

    def sizes(self, counts: ConfusionCounts) -> dict[str, float]:
        rows = as_counts(counts).rows
        return {"positives": rows.positives, "negatives": rows.negatives}

    def class_sizes(self, counts: ConfusionCounts) -> dict[str, WeightMoments]:
        own = as_counts(counts)
        return {
            "positive class": WeightMoments(own.positives, own.squares.positives),
            "negative class": WeightMoments(own.negatives, own.squares.negatives),
        }

    def dump_counts(self, counts: ConfusionCounts) -> dict[str, Any]:
        own = as_counts(counts)
        stored: dict[str, Any] = own.to_dict()
        if own.is_weighted:
            stored |= {"rows": own.rows.to_dict(), "squares": own.squares.to_dict()}
        if own.priced:
            stored["priced"] = own.priced.to_dict()
        if own.prevalence:
            stored |= {"prevalence": own.prevalence, "sample": self.dump_counts(own.sample)}
        return stored

    def load_counts(self, data: Mapping[str, Any]) -> Counts | None:
        if "tp" not in data:
            return None
        if "sample" in data and (sample := self.load_counts(data["sample"])):
            return at_prevalence(sample, read_prevalence(data["prevalence"]))
        layers = [data, data["rows"], data["squares"]] if "rows" in data else [data]
        counts = make_counts(*([load_total(own[name]) for name in CELL_NAMES] for own in layers))
        priced = data.get("priced")
        return with_prices(counts, priced and [load_total(priced[name]) for name in CELL_NAMES])

    def baselines(self, folds: Sequence[TrainAndTest], repeats: float = 1) -> Baselines:
        rules = _Rules([(_by_class(train), _by_class(test)) for train, test in folds], repeats)
        priced = [(train, own) for train, test in folds if (own := as_counts(test).priced)]
        if priced:
            rules.prices = _Rules(
                [(_by_class(train), _by_class(own)) for train, own in priced], repeats
            )
        return rules

    def priced_rules(self, evidence: Evidence, costs: Pricing) -> dict[str, ConfusionCounts]:
        is_by_row = isinstance(costs, Costs) and costs.is_by_row
        if not is_by_row or evidence.prices_reveal_class:
            return {}
        return {"by price": evidence.by_price.counts}

    def best_constant_loss(self, counts: ConfusionCounts, costs: Pricing | None) -> float:
        return float(min(self._constant_losses(as_counts(counts), costs)))

    def _constant_losses(self, counts: Counts, costs: Pricing | None) -> Pair:
        """Of flagging nobody, and of flagging everybody."""
        miss, alarm = _prices(costs)
        if isinstance(miss, PriceColumn) or isinstance(alarm, PriceColumn):
            counts, miss, alarm = counts.priced or counts, 1, 1
        return counts.positives * miss, counts.negatives * alarm

    def skill_p(self, evidence: Evidence) -> float:
        folds = [as_counts(fold).sample for fold in evidence.fold_counts]
        return association_p(evidence, [folds], all(map(is_even, folds)))

    def sign_test_p(self, evidence: Evidence, costs: Pricing | None) -> float:
        counts, design, (miss, alarm) = as_counts(evidence.counts), evidence.design, _prices(costs)
        prices = alarm / miss, miss / alarm
        found = baseline_ps(weighted_tables(counts), prices)
        sample, share = counts.sample, counts.prevalence
        factors = class_factors(sample.positives, sample.negatives, share) if share else (1, 1)
        # What each cell saves over flagging nobody, and over flagging everybody.
        rules = Table(tp=miss, fp=-alarm, fn=0, tn=0), Table(tp=0, fp=0, fn=-miss, tn=alarm)
        for rule, savings in enumerate(rules) if design.is_grouped else ():
            effect = effect_on(at_share(partial(_mean_saving, savings), share), sample, design)
            totals = design.clusters[0].totals(form_of(savings.scaled(factors)))
            found += [t_test(totals), sign_tests(counts, prices, effect)[rule]]
        return max(found)

    def test_sentences(self, evidence: Evidence, costs: Pricing | None) -> list[str]:
        return describe_tests(evidence, "", self.baseline_test(costs))

    def break_even(self, counts: ConfusionCounts) -> Pair | None:
        tp, fp, fn, tn = cells_of(as_counts(counts))
        low, high = fp / tp, tn / fn if fn else inf
        return (low, high) if low < high else None

    def describe_rows(self, counts: ConfusionCounts) -> str:
        own = as_counts(counts)
        raw, weighted = (
            percent(float(ratio(c.positives / (c.total or 1)))) for c in (own.rows, own)
        )
        share = f"{raw}; {weighted} by weight" if own.is_weighted else raw
        return f"{counted(own.rows.total, 'row')}, {tally(own.rows.positives)} positive ({share})"

    def achieves(self, counts: ConfusionCounts) -> str:
        rows = as_counts(counts).rows
        in_rows = (
            f"it catches {tally(rows.tp)} of {counted(rows.positives, 'positive')}, "
            f"with {counted(rows.fp, 'false alarm')}"
        )
        return weighted_first(counts, [RECALL, PRECISION], in_rows)

    def rates(self, counts: ConfusionCounts) -> str:
        recall, specificity = (ratio(own.of_counts(counts)) for own in (RECALL, SPECIFICITY))
        if counts.is_weighted:  # `achieves` has given the recall
            return f" Specificity is {specificity}."
        return f" Recall is {recall} and specificity {specificity}."

    def among_cases(self, counts: ConfusionCounts) -> str:
        return self.among_labelled_cases(counts, None, None)

    def among_labelled_cases(
        self, counts: ConfusionCounts, positive: Label, negative: Label
    ) -> str:
        if holds_one_class(counts):
            return right_among_cases(counts)
        own, cases = as_counts(counts), 1000
        rarer = min(own.positives, own.negatives) / own.total
        while cases * rarer < 5 and cases < _MOST_CASES:  # too rare to round
            cases *= 10
        positives = round(cases * own.positives / own.total)
        negatives = cases - positives
        caught, missed = in_whole_cases(own.tp, own.fn, positives)
        flagged, _ = in_whole_cases(own.fp, own.tn, negatives)
        name, others = "positive", f"the other {negatives:,}"
        if positive not in (None, 1):  # 1 and True say no more than "positive" does
            name = quote(positive)
            others = others if negative is None else f"the {negatives:,} that are {quote(negative)}"
        return (
            f"Of {cases:,} cases like these,{aside(own)} {positives:,} are {name}. It catches "
            f"{caught} of them and misses {missed}, and it wrongly flags {flagged} of {others}."
        )

    def cheapest_rule(
        self, counts: ConfusionCounts, costs: Pricing | None, rules: Baselines
    ) -> str:
        own = as_counts(counts)
        nobody, everybody = self._constant_losses(own, costs)
        by_price = self.loss(rules["by price"], costs) if "by price" in rules else inf
        if by_price < min(nobody, everybody) * (1 - 1e-9):
            return "flag cases by their prices alone"
        return "flag no case" if nobody <= everybody else "flag every case"

    def charts(self, counts: ConfusionCounts) -> list[Chart]:
        names, rows = ("negative", "positive"), cells_of(as_counts(counts).rows)
        cells = {(names[t], names[p]): n for (t, p), n in zip(BINARY_PAIRS, rows)}
        return charts(names[::-1], cells)

    def segment_sizes(self, counts: ConfusionCounts) -> dict[str, str]:
        own = as_counts(counts)
        shares = {"positive": tally(own.rows.positives), "share": ratio(own.positives / own.total)}
        return super().segment_sizes(counts) | shares

    def check_direction(self, evidence: Evidence) -> str:
        return f"high scores mean the class {quote(evidence.positive)}; if low ones do, negate"

    def findings(
        self, evidence: Evidence, baselines: Baselines, verdict: Verdict
    ) -> Iterator[Finding]:
        rows = as_counts(evidence.counts).rows
        if rows.positives and not (rows.tp or rows.fp):
            yield warning(
                "never-fires",
                f"No row is flagged, so it catches 0 of {counted(rows.positives, 'positive')}. "
                "Choose a threshold on validation rows, or weight the rare class in training.",
            )
        if rows.negatives and not (rows.tn or rows.fn):
            yield warning(
                "always-fires",
                f"Every row is flagged, with {counted(rows.negatives, 'negative')} among them, so "
                "this is the always-1 rule. Check the threshold, or the goal that it is for.",
            )
        yield from super().findings(evidence, baselines, verdict)

    def score_findings(self, evidence: Evidence) -> Iterator[Finding]:
        yield from disagreement.of_two_classes(evidence)
        yield from verification_bias(evidence)

    def label_findings(self, evidence: Evidence) -> Iterator[Finding]:
        yield from _few_negatives(evidence)
        yield from revealing_prices(evidence)

    def flattery_by_folds(self, evidence: Evidence, mixed: Sequence[ConfusionCounts]) -> str:
        whole, kept = (
            own.positives / own.total for own in map(as_counts, (evidence.counts, pool(mixed, 1)))
        )
        if not evidence.ranks or kept < _MUCH_RICHER * whole:
            return ""
        return (
            f"Positives are {kept:.1%} of those folds and {whole:.1%} of all, so average "
            "precision runs high."
        )

    def undefined_findings(self, counts: ConfusionCounts) -> Iterator[Finding]:
        rows = as_counts(counts).rows
        cause = f"{tally(rows.tp + rows.fp)} flagged and {tally(rows.positives)} positive"
        return self.undefined(counts, f"{cause} among {counted(rows.total, 'row')}")


def _few_negatives(evidence: Evidence) -> Iterator[Finding]:
    """Where negatives were thinned, the few that would outscore the best positives are missing."""
    counts, folds = as_counts(evidence.counts), len(evidence.ranks) / evidence.repeats
    if not (folds and counts.positives and counts.negatives):
        return
    positive = counts.squares.positives / counts.positives
    negative = counts.squares.negatives / counts.negatives
    if negative >= 2 * positive and negative * folds >= _HEAVY_NEGATIVE * counts.positives:
        rows = counted(round(counts.rows.negatives / folds), "negative")
        yield note(
            "few-negatives",
            f"Average precision runs high with only {rows}{' a fold' if folds > 1 else ''}, each "
            f"weighing as much as {amount(negative / positive)} positives: the rare negatives "
            "that would outscore the best positives are mostly missing. Go by its interval, and "
            "test on more negatives.",
        )


def _prices(costs: Pricing | None) -> tuple[Any, Any]:
    return (costs.fn, costs.fp) if isinstance(costs, Costs) else (1, 1)


def _by_class(counts: ConfusionCounts) -> Sizes:
    return {number: own.positives for number, own in enumerate(per_class(counts))}


def _mean_saving(by_cell: Table, *cells: float) -> Pair:
    return dot(by_cell, cells), sum(cells)


BINARY = Binary()
