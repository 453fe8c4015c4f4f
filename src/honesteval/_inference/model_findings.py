"""Findings about what the model did: its flags, its scores and its training."""

from __future__ import annotations

from collections.abc import Iterator
from math import isnan

from .._inputs.arguments import quote
from .._metrics.catalogue import ROC_AUC, kind_of, value_of
from .._numerics.formulas import mean_of
from .._render.figures import amount, counted, fraction, p_value, ratio, span, tally
from .._tasks.goals import describe_goal, is_met, measure_goal
from .._tasks.trivial_rules import Baselines, loss_of
from ..counts import Counts
from ..counts.confusion import ConfusionCounts, per_class, rows_right
from ..findings import Finding, note, warning
from ..goals import Goal
from ..verdict import Verdict
from .estimates import Estimates
from .forecasts import Forecasts
from .judge import scores_have_skill
from .verdict_tests import skill_p_of

_HIGH_ACCURACY = 0.8
_WIDE_GAP = 0.05
_FAR_OFF = 1.5
_COLUMNS = "higher means likelier, and that the columns are in the order of labels="


def of_counts(
    confusion: ConfusionCounts, baselines: Baselines, verdict: Verdict
) -> Iterator[Finding]:
    rows = confusion.rows
    if isinstance(rows, Counts) and rows.positives and not (rows.tp or rows.fp):
        yield warning(
            "never-fires",
            f"No row is flagged, so it catches 0 of {counted(rows.positives, 'positive')}. "
            "Choose a threshold on validation rows, or weight the rare class in training.",
        )
    if isinstance(rows, Counts) and rows.negatives and not (rows.tn or rows.fn):
        yield warning(
            "always-fires",
            f"Every row is flagged, with {counted(rows.negatives, 'negative')} among them, so this "
            "is the always-1 rule. Check the threshold, or the goal that it was tuned for.",
        )
    right, total = rows_right(confusion), confusion.total
    by_majority = total - loss_of(baselines.standings()[0][1])
    wins_on_cost = verdict.beats_baselines and verdict.criterion == "cost"
    is_high = right / total >= _HIGH_ACCURACY - 1e-12
    if is_high and right - by_majority <= total * 1e-12 and not wins_on_cost:
        is_binary = isinstance(confusion, Counts)
        judge_by = "recall, precision and cost" if is_binary else "each class's recall"
        unit = " by weight" if confusion.is_weighted else ""
        yield note(
            "accuracy-paradox",
            f"Accuracy of {ratio(right / total)} ({fraction(right, total)}{unit}) looks high, but "
            f"the majority rule gets {fraction(by_majority, total)}. Judge by {judge_by}.",
            is_warning=not verdict.has_skill,
        )


def of_undefined(confusion: ConfusionCounts) -> Iterator[Finding]:
    kind, rows = kind_of(confusion), confusion.rows
    names = [kind[name].title for name in kind.printed if isnan(value_of(name, rows))]
    if isinstance(rows, Counts):
        cause = f"{tally(rows.tp + rows.fp)} flagged and {tally(rows.positives)} positive"
        cause += f" among {counted(rows.total, 'row')}"
    else:
        classes = per_class(rows)
        unsaid = sum(not (c.tp or c.fp) for c in classes)
        absent = sum(not c.positives for c in classes)
        names += [
            f"a class's {n}" for n, lack in (("precision", unsaid), ("recall", absent)) if lack
        ]
        cause = f"{unsaid:,} of {len(classes):,} classes never predicted and {absent:,} absent"
    if names:
        yield note(
            "undefined",
            f"With {cause}, there is no denominator for {', '.join(names)}. "
            "Undefined is not 0: read the counts.",
        )


def of_training(
    train: ConfusionCounts, estimates: Estimates, verdict: Verdict
) -> Iterator[Finding]:
    value = value_of("balanced_accuracy", train)
    right = f"{fraction(rows_right(train.rows), train.rows.total)} rows right"
    is_wide = value - value_of("balanced_accuracy", estimates.evidence.counts) > _WIDE_GAP
    if is_wide and value > (tested := estimates["balanced_accuracy"]).high:
        # The training figure is noisy too, and a gap within that noise shows nothing.
        low = estimates.of(train)["balanced_accuracy"].low
        if low > tested.value:
            has_skill = verdict.has_skill or scores_have_skill(estimates)
            yield note(
                "overfit",
                f"Balanced accuracy falls from {ratio(value)} in training ({right}) to "
                f"{ratio(tested.value)} in testing. Quote only the test figures, and try a "
                "simpler model or more rows.",
                is_warning=low > tested.high and not has_skill,
            )
    p = skill_p_of([train])
    is_unskilled = p > (1 - estimates.settings.level) / 2 and loss_of(train) > 0
    if is_unskilled and not scores_have_skill(estimates):
        yield warning(
            "underfit",
            f"Skill is not shown even on the training rows ({right}; {p_value(p)}). "
            "Try better features, a richer model or another threshold.",
        )


def of_scores(estimates: Estimates) -> Iterator[Finding]:
    folds = estimates.evidence.ranks
    yield from of_direction(estimates)
    if folds and all(ranks.is_hard_labels() for ranks in folds):
        yield warning(
            "hard-labels",
            "The scores are only 0 and 1, or all but, so ROC AUC and average precision describe "
            "one threshold and no ranking. Pass probabilities or logits, or pass these as y_pred.",
        )
    elif folds and all(ranks.is_probability() for ranks in folds):
        yield from _of_probabilities(Forecasts(estimates.evidence, estimates.settings.level))


def _of_probabilities(forecasts: Forecasts) -> Iterator[Finding]:
    least, most = sorted((forecasts.observed, forecasts.expected))
    if (
        most > _FAR_OFF * least
        and not (seen := forecasts.observed_over_expected()).low <= 1 <= seen.high
    ):
        expected, observed = (amount(count or 0) for count in (seen.denominator, seen.numerator))
        unit = " by weight" if forecasts.evidence.counts.is_weighted else ""
        yield note(
            "miscalibrated",
            f"Read as probabilities, the scores expect {expected} positives{unit}, and there are "
            f"{observed}. They may still rank well; before you price with them, see calibration().",
        )


def of_direction(estimates: Estimates) -> Iterator[Finding]:
    evidence = estimates.evidence
    is_low = mean_of(ranks.roc_auc for ranks in evidence.scored) < 0.5
    if is_low and (auc := estimates[ROC_AUC.name]).high < 0.5:
        check = f"high scores mean the class {quote(evidence.positive)}; if low ones do, negate"
        yield warning(
            "reversed-scores",
            f"ROC AUC is {ratio(auc.value)} ({span(auc.low, auc.high)}): positives score lower "
            f"than negatives. Check that {check if evidence.ranks else _COLUMNS}.",
        )


def of_goal(goal: Goal | None, confusion: ConfusionCounts) -> Iterator[Finding]:
    """A constraint that was met in tuning need not hold on other rows."""
    if goal is not None and isinstance(confusion, Counts) and not is_met(goal, confusion):
        yield note(
            "goal-missed",
            f"The goal was {describe_goal(goal)}, but on these rows "
            f"{measure_goal(goal, confusion)}. Do not promise that figure; next time, tune for a "
            "stricter one.",
        )


def default_threshold() -> Finding:
    return note(
        "default-threshold",
        "No threshold was given, so scores are cut at 0.5. To fit it to your costs, "
        "use choose_threshold on validation rows.",
    )
