"""Findings about the rows themselves: their labels, their classes' sizes and their groups."""

from __future__ import annotations

from collections.abc import Iterator

from .._inputs.arguments import quote, quote_all
from .._inputs.classes import odd_labels
from .._inputs.labels import Label
from .._metrics.catalogue import kind_of
from .._metrics.metric import Beside
from .._numerics.formulas import Table
from .._numerics.significance import skill_p
from .._numerics.weights import WeightMoments, weigh
from .._render.figures import counted, fraction, ratio
from .._sampling.evidence import Evidence
from ..counts import Counts
from ..counts.confusion import ConfusionCounts, per_class
from ..findings import Finding, note, warning
from .estimates import Estimates

_FEW_ROWS = 30
_SHIFT = 1.5


def of_labels(evidence: Evidence) -> Iterator[Finding]:
    matrix = evidence.counts.rows
    if invalid := evidence.invalid:
        yield note(
            "invalid-answers",
            f"{fraction(invalid, matrix.total)} answers ({invalid / matrix.total:.1%}) are missing "
            "or are none of the classes, and count as wrong.",
        )
    if isinstance(matrix, Counts) or matrix.is_declared:
        return
    classes = dict(zip(matrix.labels, per_class(matrix)))
    strays = [label for label, counts in classes.items() if counts.fp and not counts.positives]
    # A model that was fitted here learnt its labels from the other rows.
    if strays and not evidence.is_fitted_here:
        yield warning(
            "stray-labels",
            f"The predictions hold {quote_all(strays)}, which the truth never does. Each counts as "
            "a class, and pulls macro averages down. If such an answer is just wrong, pass "
            'invalid="wrong"; if it is a class, declare the classes with labels=.',
        )
    if odd := odd_labels([label for label, counts in classes.items() if counts.positives]):
        yield warning(
            "odd-labels",
            f"{odd} For now it counts as a class; if it is one, list the classes in labels=.",
        )


def of_sizes(confusion: ConfusionCounts) -> Iterator[Finding]:
    sizes = _class_sizes(confusion.rows)
    # Of many classes, one that the truth lacks is not a small class.
    held = [label for label in sizes if sizes[label].weight or isinstance(confusion, Counts)]
    label = min(held, key=sizes.__getitem__)
    if (rows := sizes[label].weight) < _FEW_ROWS:
        worth = "its recall cannot be measured"
        if rows:
            worth = f"one row moves its recall by {ratio(1 / rows)}"
            worth += " on average" if confusion.is_weighted else ""
        yield note(
            "few-positives",
            f"The {_name(confusion, label)} has {counted(rows, 'row')}, so {worth}. That is too "
            "few to be sure: go by the intervals, and test on more rows if you can.",
        )


def of_groups(estimates: Estimates) -> Iterator[Finding]:
    evidence = estimates.evidence
    if not evidence.is_grouped:
        return
    rows = (
        len(set().union(*(part.positions for part in evidence.parts)))
        if evidence.is_folds
        else len(evidence.parts[0])
    )
    groups = len(set().union(*(part.groups or () for part in evidence.parts)))
    kind, alone = kind_of(evidence.counts), Estimates(evidence.ungrouped(), estimates.settings)
    names = [name for name in kind.columns if kind[name].beside is Beside.FRACTION]
    names = names if evidence.has_predictions else [kind.of_scores[0].name]
    pairs = [(estimates[name], alone[name]) for name in names]
    widths = [
        (own.high - own.low) / (other.high - other.low)
        for own, other in pairs
        if own.low < own.high
    ]
    times = " to ".join(dict.fromkeys(f"{pick(widths):.1f}" for pick in (min, max) if widths))
    titles = ", ".join(kind[name].title for name in names)
    yield note(
        "grouped-rows",
        f"The {counted(rows, 'row')} come in {counted(groups, 'group')}, and every claim and "
        "interval allows for that."
        + (f" For {titles}, that makes it {times} times as wide." if times else ""),
    )


def of_shift(evidence: Evidence, level: float) -> Iterator[Finding]:
    """Class shares that differ between training and testing, by more than chance and by much."""
    folds = list(zip(evidence.trained, evidence.fold_counts))
    for number, (train, test) in enumerate(folds, 1):
        before, after = _class_sizes(train), _class_sizes(test)
        bar = (1 - level) / (2 * len(folds) * (len(after) if len(after) > 2 else 1))
        for label, size in after.items():
            sides = [(before.get(label, WeightMoments(0, 0)), train), (size, test)]
            shares = [own.weight / confusion.total for own, confusion in sides]
            if max(shares) < _SHIFT * min(shares) or not max(shares):
                continue
            if _chance_of_gap(sides[:: 1 if shares[0] > shares[1] else -1], evidence) <= bar:
                where = f" of fold {number}" if evidence.is_folds else ""
                trained, tested = (
                    fraction(own.weight, confusion.total) for own, confusion in sides
                )
                yield note(
                    "class-shift",
                    f"The {_name(test, label)} is {shares[0]:.1%} of the training rows{where} "
                    f"({trained}) and {shares[1]:.1%} of the test rows ({tested}). Precision, "
                    "accuracy and cost follow the test rows' shares: check that those are real.",
                )
                return


def _chance_of_gap(sides: list[tuple[WeightMoments, ConfusionCounts]], evidence: Evidence) -> float:
    """Fisher's p that the first side's share is the higher. Labels may go by whole groups."""
    clump = evidence.design.group_size if evidence.is_grouped else 1
    (high, first), (low, second) = sides
    weights = Table(high.weight, low.weight, first.total - high.weight, second.total - low.weight)
    squares = Table(
        high.squares,
        low.squares,
        first.squares.total - high.squares,
        second.squares.total - low.squares,
    )
    return skill_p(
        [
            weigh(
                *(Table(*(max(cell, 0) for cell in t)) for t in (weights, squares))
            ).with_design_effect(clump)
        ]
    )


def _class_sizes(confusion: ConfusionCounts) -> dict[Label, WeightMoments]:
    """Of two classes, the positive one comes first."""
    labels = (False, True) if isinstance(confusion, Counts) else confusion.labels
    sizes = [
        WeightMoments(counts.positives, counts.squares.positives) for counts in per_class(confusion)
    ]
    return dict(list(zip(labels, sizes))[:: -1 if isinstance(confusion, Counts) else 1])


def _name(confusion: ConfusionCounts, label: Label) -> str:
    if isinstance(confusion, Counts):
        return "positive class" if label else "negative class"
    return f"class {quote(label)}"
