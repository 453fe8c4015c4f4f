"""Rows to counts: the two values that every metric and report is computed from."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from math import isclose
from typing import Any

from .._inputs.classes import find_positive, read_declared
from .._inputs.columns import batches
from .._inputs.labels import MAX_LABELS, Label, read_labels, too_many_labels
from .._inputs.weights import check_some_weight, read_weights
from .._stats.tallies import tally_pairs
from .._stats.weighted import Weighed, weigh
from .matrix import Cells, ConfusionMatrix, add_cells, make_matrix
from .two import Counts, at_prevalence, cells_of, combine, make_counts

__all__ = ["ConfusionMatrix", "Counts", "confusion_matrix", "count"]

# What a set of predictions comes down to.
Outcome = Counts | ConfusionMatrix


def count(y_true: Any, y_pred: Any, *, positive: Label = None, weights: Any = None) -> Counts:
    """Count a two-class rule's outcomes. `positive` is inferred for 0/1 and -1/1.

    >>> count([1, 1, 0, 0], [1, 0, 0, 0])
    Counts(tp=1, fp=0, fn=1, tn=2)
    """
    return to_counts(confusion_matrix(y_true, y_pred, weights=weights), positive)[0]


def confusion_matrix(
    y_true: Any, y_pred: Any, *, labels: Iterable[Label] | None = None, weights: Any = None
) -> ConfusionMatrix:
    """Count rows by true and predicted class. `labels` declares classes and order.

    >>> confusion_matrix(["a", "b", "c"], ["a", "c", "c"])["b", "c"]
    1
    """
    columns = {"y_true": y_true, "y_pred": y_pred} | (
        {} if weights is None else {"weights": weights}
    )
    layers: list[Any] = [Counter() for _ in range(1 if weights is None else 3)]
    seen: dict[str, set[Label]] = {"y_true": set(), "y_pred": set()}
    rows = 0
    for start, (true_part, said_part, *weighed) in batches(**columns):
        truth = read_labels(true_part, "y_true", start)
        said = read_labels(said_part, "y_pred", start, is_answer=True)
        for name, coded in zip(seen, (truth, said)):
            seen[name].update(coded.values)
            if len(seen[name]) > MAX_LABELS:
                raise too_many_labels(name, seen[name])
        names, rows = (truth.values, said.values), rows + len(truth)
        own = read_weights(weighed[0], start) if weighed else None
        for total, cells in zip(layers, tally_pairs(truth.codes, said.codes, own, names)):
            total.update(cells)
    if rows and weights is not None:
        check_some_weight(max(layers[0].values(), default=0))
    return make_matrix(layers, read_declared(labels))


def pool(outcomes: Sequence[Outcome], divisor: float) -> Outcome:
    """The sum of some counts, divided."""
    first = outcomes[0]
    if len(outcomes) == divisor == 1:
        return first
    if isinstance(first, Counts):
        samples = [counts.sample for counts in outcomes if isinstance(counts, Counts)]
        total = combine(lambda *t: [sum(c) / divisor for c in zip(*map(cells_of, t))], *samples)
        return at_prevalence(total, first.prevalence)
    matrices = [matrix for matrix in outcomes if isinstance(matrix, ConfusionMatrix)]
    layers = zip(*((m, m.rows, m.squares) if first.is_weighted else (m,) for m in matrices))
    totals = (add_cells(matrix.cells for matrix in layer) for layer in layers)
    divided: list[Cells] = [{pair: n / divisor for pair, n in cells.items()} for cells in totals]
    return make_matrix(divided, first.labels, is_declared=first.is_declared)


def per_class(outcome: Outcome) -> list[Counts]:
    """Each class against the rest; for `Counts`, the negative class first."""
    if isinstance(outcome, Counts):
        return [combine(lambda counts: reversed(cells_of(counts)), outcome), outcome]
    return list(map(outcome.one_vs_rest, outcome.labels))


def weighed(counts: Counts) -> Weighed:
    """The counts as intervals and tests read them."""
    sample = weigh(*map(cells_of, (counts.sample, counts.sample.squares, counts.rows)))
    return sample if counts.prevalence is None else sample.at_prevalence(counts.prevalence)


def weighed_classes(outcome: Outcome) -> list[Weighed]:
    if isinstance(outcome, Counts):
        return [weighed(outcome).swapped(), weighed(outcome)]
    return list(map(weighed, per_class(outcome)))


def is_even(outcome: Outcome) -> bool:
    """Whether the rows of each true class all weigh the same."""
    return not outcome.is_weighted or all(
        isclose(c.positives**2, c.rows.positives * c.squares.positives) for c in per_class(outcome)
    )


def rows_right(outcome: Outcome) -> float:
    return sum(counts.tp for counts in per_class(outcome))


def equal_rows(outcome: Outcome) -> float:
    """How many equally weighted rows these are worth (Kish's effective size)."""
    return outcome.total**2 / outcome.squares.total if outcome.total else 0


def to_counts(matrix: ConfusionMatrix, positive: Label) -> tuple[Counts, Label]:
    """A matrix of at most two classes as `Counts`, with its positive label."""
    positive, negative = find_positive(matrix.labels, positive)
    pairs = (positive, positive), (negative, positive), (positive, negative), (negative, negative)
    layers = (matrix, matrix.rows, matrix.squares) if matrix.is_weighted else (matrix,)
    return make_counts(*([m.cells.get(pair, 0) for pair in pairs] for m in layers)), positive
