"""Findings about the model, its scores and the groups. A task makes those on its counts."""

from __future__ import annotations

from collections.abc import Iterator

from .._metrics.rank_statistics import ROC_AUC
from .._numerics.formulas import mean_of
from .._render.figures import amount, counted, fraction, listed, p_value, ratio, span
from .._sampling.evidence import Evidence
from .._tasks.registry import loss_of, task_of, value_of
from ..counts.confusion import ConfusionCounts, rows_right
from ..findings import Finding, note, warning
from ..verdict import Verdict
from .changes import too_few_groups
from .differences import unseen_share
from .estimates import Estimates
from .forecasts import Forecasts
from .judge import scores_have_skill

_WIDE_GAP = 0.05
_FAR_OFF = 1.5


def of_training(
    train: ConfusionCounts, estimates: Estimates, verdict: Verdict
) -> Iterator[Finding]:
    value = value_of("balanced_accuracy", train)
    right = f"{fraction(rows_right(train.rows), train.rows.total)} rows right"
    p = estimates.task.skill_p(Evidence(counts=train))
    is_unskilled = p > (1 - estimates.settings.level) / 2 and loss_of(train) > 0
    is_wide = value - value_of("balanced_accuracy", estimates.evidence.counts) > _WIDE_GAP
    # A model that has not fitted even its training rows cannot have overfitted them.
    if is_wide and not is_unskilled and value > (tested := estimates["balanced_accuracy"]).high:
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
            f"{observed}. That does no harm if they only rank rows, as a raw marker does. Before "
            "you use them as probabilities, see calibration().",
        )


def of_direction(estimates: Estimates) -> Iterator[Finding]:
    evidence = estimates.evidence
    is_low = mean_of(ranks.roc_auc for ranks in evidence.scored) < 0.5
    if is_low and (auc := estimates[ROC_AUC.name]).high < 0.5:
        yield warning(
            "reversed-scores",
            f"ROC AUC is {ratio(auc.value)} ({span(auc.low, auc.high)}): positives score lower "
            f"than negatives. Check that {estimates.task.check_direction(evidence)}.",
        )


def default_threshold() -> Finding:
    return note(
        "default-threshold",
        "No threshold was given, so scores are cut at 0.5. To fit it to your costs, "
        "use choose_threshold on validation rows.",
    )


def of_invalid(invalid: int, counts: ConfusionCounts) -> Iterator[Finding]:
    if invalid:
        rows = counts.rows.total
        yield note(
            "invalid-answers",
            f"{fraction(invalid, rows)} answers ({invalid / rows:.1%}) are missing or are none of "
            "the classes, and count as wrong.",
        )


def describe_groups(evidence: Evidence, widths: str = "") -> str:
    """`widths` is a sentence on what the groups do to the intervals."""
    rows, groups = len(evidence.parts[0]), evidence.parts[0].group_count
    if len(evidence.parts) > 1:
        rows = len(set().union(*(part.positions for part in evidence.parts)))
        groups = len(set().union(*(part.groups or () for part in evidence.parts)))
    return (
        f"The {counted(rows, 'row')} come in {counted(groups, 'group')}, and every claim and "
        f"interval allows for that.{widths} A kind of group that makes up under "
        f"{unseen_share(groups)} of them may be missing from these rows altogether."
    )


def of_groups(estimates: Estimates) -> Iterator[Finding]:
    evidence = estimates.evidence
    if not evidence.is_grouped:
        return
    task, alone = task_of(evidence.counts), Estimates(evidence.ungrouped(), estimates.settings)
    names = [name for name in task.columns if task[name].plain_fraction(evidence.counts)]
    names = names if evidence.has_predictions else [task.score_metrics[0].name]
    pairs = [(estimates[name], alone[name]) for name in names]
    widths = [
        (own.high - own.low) / (other.high - other.low)
        for own, other in pairs
        if own.low < own.high
    ]
    times = " to ".join(dict.fromkeys(f"{pick(widths):.1f}" for pick in (min, max) if widths))
    titles = listed([task.find(name).title for name in names])
    subject = f"interval of {titles} is" if len(names) == 1 else f"intervals of {titles} are"
    wider = f" The {subject} {times} times as wide as for independent rows." if times else ""
    yield note("grouped-rows", describe_groups(evidence, wider))


def of_few_groups(estimates: Estimates) -> Iterator[Finding]:
    if too_few := too_few_groups(estimates):
        yield note(
            "few-groups",
            f"{too_few} groups= is for what has several rows, such as patients. "
            "For figures by sex or region, use report.by.",
        )
