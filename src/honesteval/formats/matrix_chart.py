"""The confusion matrix as a picture."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from .._inputs.labels import Label
from .._text import Chart, Grid
from ..counts import (
    BINARY_PAIRS,
    LARGEST_GRID,
    ConfusionCounts,
    ConfusionMatrix,
    Counts,
    MatrixCells,
    cells_of,
    share_right,
)


def count_charts(counts: ConfusionCounts) -> list[Chart]:
    """Counts that are no matrix, such as those of multilabel rows, have none."""
    if isinstance(counts, ConfusionMatrix):
        return _grid(counts.labels, counts.rows.cells)
    if not isinstance(counts, Counts):
        return []
    names, rows = ("negative", "positive"), cells_of(counts.rows)
    return _grid(names[::-1], {(names[t], names[p]): n for (t, p), n in zip(BINARY_PAIRS, rows)})


def _grid(labels: Sequence[Label], cells: MatrixCells) -> list[Chart]:
    """The rows as a picture; among many classes, those with most errors."""
    errors: Counter[Label] = Counter()
    for (true, predicted), rows in cells.items():
        if true != predicted:
            errors.update({true: rows, predicted: rows})
    worst = sorted(labels, key=lambda label: -errors[label])[:LARGEST_GRID]
    shown = [label for label in labels if label in worst]
    title = "Confusion matrix" + ("" if shown == [*labels] else f": {len(shown)} worst classes")
    square = [[cells.get((true, predicted), 0) for predicted in shown] for true in shown]
    description = f"{share_right(labels, cells)} rows are right."
    return [Grid(title, description, list(map(str, shown)), square)] if shown else []
