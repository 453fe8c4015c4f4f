"""What the training rows add to a report: the gap, overfitting and a shift in the classes."""

from __future__ import annotations

from collections.abc import Iterator

from .. import _figures as figures
from .._figures import fraction, p_value, ratio
from .._inputs.classes import check_spelling, coding_error
from .._inputs.labels import Label
from .._stats.formulas import TwoByTwo
from .._stats.weights import WeightMoments, skill_p, weigh
from .._text import Table
from ..counts import ConfusionCounts, ConfusionMatrix, Counts, rows_right, to_counts
from ..errors import InputError
from ..findings import Finding, Verdict, note, warning
from .assess import scores_have_skill
from .estimates import Estimates
from .evidence import Evidence
from .tables import raw_counts
from .task import SingleLabel, loss_of, task_of, value_of

_WIDE_GAP = 0.05


_SHIFT = 1.5


def read_train(train: ConfusionCounts, test: ConfusionCounts, positive: Label) -> ConfusionCounts:
    """The `train=` counts, in the form of the test's."""
    if isinstance(train, ConfusionMatrix) and isinstance(test, Counts) and len(train.labels) <= 2:
        return to_counts(train, positive)[0]
    if isinstance(train, Counts) != isinstance(test, Counts):
        raise InputError(
            "One of train and the test rows has two classes, and the other has more. "
            "Pass train=confusion_matrix(...), and declare the same labels= for both."
        )
    if isinstance(train, ConfusionMatrix) and isinstance(test, ConfusionMatrix):
        extra = set(train.labels) - set(test.labels)
        if len(extra) == len(train.labels):
            raise coding_error(train=train.labels, y_true=test.labels)
        if extra:
            check_spelling([*test.labels, *extra], "train and y_true")
    return train


def fit_findings(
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
            f"Even on its training rows it could be guessing ({right}; one-sided {p_value(p)}). "
            "Try better features, a richer model or another threshold.",
        )


def class_shift(task: SingleLabel, evidence: Evidence, level: float) -> Iterator[Finding]:
    """Class shares that differ between training and testing, beyond chance and by much."""
    folds = list(zip(evidence.trained, evidence.fold_counts))
    for number, (train, test) in enumerate(folds, 1):
        before, after = task.class_sizes(train), task.class_sizes(test)
        bar = (1 - level) / (2 * len(folds) * max(len(task.classes(test)), 1))
        for name, size in after.items():
            sides = [(before.get(name, WeightMoments(0, 0)), train), (size, test)]
            shares = [moments.weight / counts.total for moments, counts in sides]
            if max(shares) < _SHIFT * min(shares) or not max(shares):
                continue
            if _chance_of_gap(sides[:: 1 if shares[0] > shares[1] else -1], evidence) <= bar:
                where = f" of fold {number}" if evidence.is_folds else ""
                trained, tested = (
                    fraction(moments.weight, counts.total) for moments, counts in sides
                )
                yield note(
                    "class-shift",
                    f"The {name} is {shares[0]:.1%} of the training rows{where} ({trained}) "
                    f"and {shares[1]:.1%} of the test rows ({tested}). Precision, accuracy and "
                    "cost follow the test rows' shares: check that those are real.",
                )
                return


def _chance_of_gap(sides: list[tuple[WeightMoments, ConfusionCounts]], evidence: Evidence) -> float:
    """Fisher's p that the first side's share is the higher. Labels may go by whole groups."""
    (high, first), (low, second) = sides
    weights = high.weight, low.weight, first.total - high.weight, second.total - low.weight
    rest = first.squares.total - high.squares, second.squares.total - low.squares
    layers = (
        TwoByTwo(*(max(n, 0) for n in layer))
        for layer in (weights, (high.squares, low.squares, *rest))
    )
    return skill_p(
        [weigh(next(layers), next(layers)).with_design_effect(evidence.design.cluster_size)]
    )


def gap_table(train: ConfusionCounts, test: ConfusionCounts) -> Table:
    task = task_of(test)
    names = ("balanced_accuracy", task.headline)
    values = [[value_of(name, part) for name in names] for part in (train, test)]
    header = [*task.cell_names, *(task[name].title for name in names)]
    rows = [
        [name, *map(figures.tally, raw_counts(part.rows)), *map(figures.ratio, ratios)]
        for name, part, ratios in zip(("train", "test"), (train, test), values)
    ]
    gaps = [figures.ratio(round(a - b, 3)) for a, b in zip(*values)]
    return Table(["", *header], [*rows, ["gap", *("" for _ in task.cell_names), *gaps]])
