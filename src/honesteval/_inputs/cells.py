"""The cells of a confusion matrix that the user has already counted."""

from __future__ import annotations

from collections.abc import Sequence, Sized
from typing import Any

from ..errors import InputError
from .arguments import quote, read_count
from .columns import is_missing
from .containers import has_method, plain
from .frames import has_default_names, labelled_grid
from .labels import Label, read_labels

_Item = tuple[Any, Any]
# What pandas and spreadsheets call a row or column of totals.
_TOTALS = {"all", "total", "totals", "grand total", "sum"}


def read_cells(cells: Any, declared: tuple[Label, ...] | None) -> dict[tuple[Label, Label], float]:
    """Counts by true and predicted label, from a mapping, a crosstab or a square array."""
    if (crosstab := labelled_grid(cells)) is not None:
        if declared and has_default_names(cells) and list(declared) != crosstab[1]:
            raise InputError(
                "cells is a frame, which is read by its index and columns, but its columns have "
                "no names. To read it in the order of labels=, pass its .to_numpy()."
            )
        items = _crosstab_items(*crosstab, declared or ())
    elif has_method(cells, "items"):
        items = list(cells.items())
    elif declared and _is_square(grid := plain(cells), len(declared)):
        items = _grid_items(declared, declared, grid)
    else:
        items = [(None, None)]
    if not all(isinstance(pair, tuple) and len(pair) == 2 for pair, _ in items):
        raise InputError(
            f"cells is {quote(cells)}, but a mapping from (true, predicted) pairs to counts is "
            "expected, such as {('cat', 'dog'): 3}; or pd.crosstab(y_true, y_pred); or a square "
            "array whose rows are the truth, with labels= to name them all."
        )
    truth, predicted = (
        read_labels(side, "cells").rows() for side in ([p[i] for p, _ in items] for i in (0, 1))
    )
    totals: dict[tuple[Label, Label], float] = {}
    for pair, (_, rows) in zip(zip(truth, predicted), items):
        totals[pair] = totals.get(pair, 0) + read_count(rows, "a value of cells")
    return totals


def _is_square(grid: object, size: int) -> bool:
    rows = grid if isinstance(grid, (list, tuple)) else ()
    return [len(row) if isinstance(row, Sized) else 0 for row in rows] == [size] * size


def _grid_items(truth: Sequence[Label], predicted: Sequence[Label], grid: Any) -> list[_Item]:
    return [((t, p), n) for t, row in zip(truth, grid) for p, n in zip(predicted, row)]


def _crosstab_items(
    truth: list[Label], predicted: list[Label], given: list[list[Any]], declared: tuple[Label, ...]
) -> list[_Item]:
    """A frame's cells, without any last row or column of totals."""
    if len({isinstance(label, tuple) for label in (*truth[:1], *predicted[:1])}) > 1:
        raise InputError(
            "cells crosses more than two columns. Pass pd.crosstab(y_true, y_pred), with one "
            "column on each side."
        )
    # `unstack` and `pivot_table` leave the pairs that never occur empty.
    grid = [
        [0 if is_missing(n) else read_count(n, "a value of cells") for n in row] for row in given
    ]
    if any(n % 1 for row in grid for n in row) or _are_whole_shares(given):
        raise InputError(
            "cells holds shares or weights, which do not tell how many rows there were. Make the "
            "crosstab without normalize=, as integers; for weighted rows, call "
            "confusion_matrix(y_true, y_pred, weights=...)."
        )
    rows_end, columns_end = (
        _ends_in_totals(truth, grid, declared),
        _ends_in_totals(predicted, list(zip(*grid)), declared),
    )
    # Two classes can have equal counts by chance, so only a larger table is suspect.
    if rows_end and columns_end and len(truth) > 2 and not _is_total(truth[-1]):
        raise InputError(
            f"The row {quote(truth[-1])} of cells and its last column are the sums of the others. "
            "If they are totals, make the crosstab without margins=True; if they are a class, "
            "list the classes in labels=."
        )
    if rows_end and _is_total(truth[-1]):
        truth = truth[:-1]
    if columns_end and _is_total(predicted[-1]):
        predicted = predicted[:-1]
    return _grid_items(truth, predicted, grid)


def _are_whole_shares(grid: list[list[Any]]) -> bool:
    """Whether these are floats whose rows, columns or whole sum to 1 or to 100.

    Shares can happen to be whole numbers, as a perfect model's are; a crosstab's counts are ints.
    """
    if not all(isinstance(n, float) for row in grid for n in row):
        return False
    rows, columns = list(map(sum, grid)), list(map(sum, zip(*grid)))
    corner = grid[-1][-1:] if grid else []
    whole = corner if 4 * sum(corner) == sum(rows) else [sum(rows)]  # margins count a cell 4 times
    return any(set(sums) in ({1}, {100}) for sums in (rows, columns, whole))


def _ends_in_totals(
    labels: Sequence[Label], lines: Sequence[Sequence[float]], declared: tuple[Label, ...]
) -> bool:
    """Whether the last line is the sum of the others, under a name that is no declared class."""
    if len(labels) < 2 or not isinstance(labels[-1], str) or labels[-1] in declared:
        return False
    return all(sum(others) == last for *others, last in zip(*lines))


def _is_total(label: str) -> bool:
    return label.strip().casefold() in _TOTALS
