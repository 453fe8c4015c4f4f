"""Findings: what a careful reader should know before trusting a report's numbers."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from math import isnan

from .._core.catalogue import ROC_AUC, kind_of, value_of
from .._core.estimates import Estimates
from .._core.evidence import Evidence
from .._core.trivial import Baselines, loss_of
from .._inputs.arguments import quote
from .._render.figures import counted, fraction, p_value, ratio, span, tally
from .._stats.formulas import mean_of
from .._stats.significance import skill_p
from ..counts import Counts, Outcome, class_tables, per_class, rows_right
from ..goals import Goal, MaxFlagged, MinPrecision, MinRecall, describe_goal
from ..verdict import Verdict

__all__ = ["Finding"]

_FEW_ROWS = 30
_HIGH_ACCURACY = 0.8
_WIDE_GAP = 0.05


@dataclass(frozen=True)
class Finding:
    """A "warning" says that a number misleads; a "note" is context."""

    code: str
    severity: str
    message: str

    def __str__(self) -> str:
        return f"{self.severity.capitalize()} ({self.code}): {self.message}"


def _finding(code: str, message: str, *, is_warning: bool = False) -> Finding:
    return Finding(code, "warning" if is_warning else "note", message)


def of_counts(outcome: Outcome, baselines: Baselines, verdict: Verdict) -> Iterator[Finding]:
    if isinstance(outcome, Counts) and outcome.positives and not (outcome.tp or outcome.fp):
        yield _finding(
            "never-fires",
            f"No row is flagged, so it catches 0 of {counted(outcome.positives, 'positive')}. "
            "Choose a threshold on validation rows, or weight the rare class in training.",
            is_warning=True,
        )
    right, total = rows_right(outcome), outcome.total
    by_majority = total - loss_of(baselines.standings()[0][1])
    wins_on_cost = verdict.beats_baselines and verdict.criterion == "cost"
    if right / total >= _HIGH_ACCURACY and round(right - by_majority, 6) <= 0 and not wins_on_cost:
        judge_by = (
            "recall, precision and cost" if isinstance(outcome, Counts) else "each class's recall"
        )
        yield _finding(
            "accuracy-paradox",
            f"Accuracy of {ratio(right / total)} ({fraction(right, total)}) looks high, but the "
            f"majority rule gets {fraction(by_majority, total)}. Judge by {judge_by}.",
            is_warning=not verdict.has_skill,
        )
    rows, name = _rarest_class(outcome)
    if rows < _FEW_ROWS:
        worth = (
            f"one row moves its recall by {ratio(1 / rows)}"
            if rows
            else "its recall cannot be measured"
        )
        yield _finding(
            "few-positives",
            f"The {name} has {counted(rows, 'row')}, so {worth}. That is too few to be "
            "sure: go by the intervals, and test on more rows if you can.",
        )


def _rarest_class(outcome: Outcome) -> tuple[float, str]:
    if isinstance(outcome, Counts):
        if outcome.positives <= outcome.negatives:
            return outcome.positives, "positive class"
        return outcome.negatives, "negative class"
    sizes = {c: counts.positives for c, counts in zip(outcome.labels, per_class(outcome))}
    label = min(filter(sizes.__getitem__, sizes), key=sizes.__getitem__)
    return sizes[label], f"class {quote(label)}"


def of_undefined(outcome: Outcome) -> Iterator[Finding]:
    classes = per_class(outcome)
    unsaid = sum(not (c.tp or c.fp) for c in classes)
    absent = sum(not c.positives for c in classes)
    kind = kind_of(outcome)
    names = [kind[name].title for name in kind.printed if isnan(value_of(name, outcome))]
    if isinstance(outcome, Counts):
        cause = f"{tally(outcome.tp + outcome.fp)} flagged and {tally(outcome.positives)} positive"
        cause += f" among {counted(outcome.total, 'row')}"
    else:
        names += [
            f"a class's {n}" for n, lack in (("precision", unsaid), ("recall", absent)) if lack
        ]
        cause = f"{unsaid:,} of {len(classes):,} classes never predicted and {absent:,} absent"
    if names:
        yield _finding(
            "undefined",
            f"With {cause}, there is no denominator for {', '.join(names)}. "
            "Undefined is not 0: read the counts.",
        )


def of_training(train: Outcome, estimates: Estimates, verdict: Verdict) -> Iterator[Finding]:
    value = value_of("balanced_accuracy", train)
    right = f"{fraction(rows_right(train), train.total)} rows right"
    is_wide = value - value_of("balanced_accuracy", estimates.evidence.outcome) > _WIDE_GAP
    if is_wide and value > (tested := estimates["balanced_accuracy"]).high:
        # The training figure is noisy too, and a gap within that noise shows nothing.
        low = estimates.of(train)["balanced_accuracy"].low
        if low > tested.value:
            yield _finding(
                "overfit",
                f"Balanced accuracy falls from {ratio(value)} in training "
                f"({right}) to {ratio(tested.value)} in "
                "testing. Quote only the test figures, and try a simpler model or more rows.",
                is_warning=low > tested.high and not verdict.beats_baselines,
            )
    p = skill_p([class_tables(train)])
    if p > (1 - estimates.settings.level) / 2 and rows_right(train) < train.total:
        yield _finding(
            "underfit",
            f"Skill is not shown even on the training rows ({right}; {p_value(p)}). "
            "Try better features, a richer model or another threshold.",
            is_warning=True,
        )


def of_scores(estimates: Estimates) -> Iterator[Finding]:
    folds = estimates.evidence.ranks
    yield from of_direction(estimates)
    if folds and all(ranks.is_hard_labels() for ranks in folds):
        yield _finding(
            "hard-labels",
            "The scores are only 0 and 1, so ROC AUC and average precision describe one "
            "threshold and no ranking. Pass probabilities, or pass these as y_pred.",
            is_warning=True,
        )


def of_direction(estimates: Estimates) -> Iterator[Finding]:
    evidence = estimates.evidence
    is_low = mean_of(ranks.roc_auc for ranks in evidence.ranks) < 0.5
    if is_low and (auc := estimates[ROC_AUC.name]).high < 0.5:
        yield _finding(
            "reversed-scores",
            f"ROC AUC is {ratio(auc.value)} ({span(auc.low, auc.high)}): positives score lower "
            f"than negatives. Check that the scores are for the class {quote(evidence.positive)}.",
            is_warning=True,
        )


def of_goal(goal: Goal | None, outcome: Outcome) -> Iterator[Finding]:
    """A constraint that was met in tuning need not hold on other rows."""
    if not isinstance(outcome, Counts):
        return
    flagged = outcome.tp + outcome.fp
    if isinstance(goal, MinRecall) and value_of("recall", outcome) < goal.target:
        found = f"recall is {fraction(outcome.tp, outcome.positives)}"
    elif isinstance(goal, MinPrecision) and not value_of("precision", outcome) >= goal.target:
        found = f"precision is {fraction(outcome.tp, flagged)}"
    elif isinstance(goal, MaxFlagged) and flagged / outcome.total > goal.share:
        found = f"{fraction(flagged, outcome.total)} are flagged"
    else:
        return
    yield _finding(
        "goal-missed",
        f"The goal was {describe_goal(goal)}, but on these rows {found}. Do not promise that "
        "figure; next time, tune for a stricter one.",
    )


def default_threshold() -> Finding:
    return _finding(
        "default-threshold",
        "No threshold was given, so scores are cut at 0.5. To fit it to your costs, "
        "use choose_threshold on validation rows.",
    )


def of_rows(evidence: Evidence) -> list[Finding]:
    if not evidence.is_grouped:
        return []
    rows = len({row for part in evidence.parts for row in part.positions})
    groups = len({group for part in evidence.parts for group in part.groups or ()})
    message = (
        f"The {counted(rows, 'row')} come in {counted(groups, 'group')}. The verdict allows for "
        "that, but the intervals take rows as independent and may be too narrow."
    )
    return [_finding("grouped-rows", message)] if groups < rows else []


def duplicates(repeated: float, rows: float) -> list[Finding]:
    message = (
        f"{fraction(repeated, rows)} test rows have the same features as a training row. With "
        "few, coarse features that can be chance; if they are the same cases, drop the "
        "copies or pass groups=."
    )
    return [_finding("duplicates", message)] if repeated else []


def reused_rows(looks: int) -> list[Finding]:
    message = (
        f"There have been {looks} different looks at test rows in this study. If any "
        "guided a choice, these figures flatter: confirm them on new rows."
    )
    return [_finding("reused-rows", message, is_warning=True)] if looks > 1 else []
