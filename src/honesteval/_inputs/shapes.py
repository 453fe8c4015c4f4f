"""The errors for a table that stands where a column is expected, each with its likely way out."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain
from math import prod
from typing import Any

from ..errors import InputError
from .arguments import quote
from .columns import BATCH_ROWS, COMPARE_MULTILABEL, ONE_LABEL_TO_FIT, SIMPLE
from .containers import as_numbers, frame_names, holds_lists, plain, shape_of, slice_rows, unboxed

RATERS = (
    "If the columns are raters, settle on one label a row, such as their majority vote; or "
    "evaluate one rater against another, whose kappa is their agreement."
)
_DROP_INDEX = "Drop it, or read the file with index_col=0."
SAVED_INDEX = f"Its first column counts the rows, as a saved index does. {_DROP_INDEX}"
_INDEX_NAMES = ("Unnamed: 0", "", "__index_level_0__")
# So many rows show whether a column counts them.
_PEEK = 20
_LABEL_COLUMNS = ("y", "y_true", "y_pred")


def shape_error(name: str, shape: tuple[int, ...], some_rows: Iterable[Any] = ()) -> InputError:
    rows = [row for row in some_rows if isinstance(row, (list, tuple))]
    is_flags = all(type(cell) in SIMPLE and cell in (0, 1) for row in rows for cell in row)
    way_out = (
        "For scores from predict_proba, take the positive class's column: [:, 1] if it is "
        "second in the model's classes_. For labels from rows with exactly one 1 each, take "
        "argmax(axis=1)."
    )
    if is_flags and rows and name == "y_true":
        way_out += f" For multilabel rows, use evaluate_multilabel. {COMPARE_MULTILABEL}"
    if len(set(map(len, rows))) > 1 or (is_flags and any(sum(row) != 1 for row in rows)):
        way_out = (
            "These look like multilabel rows, which hold any number of labels. Pass them to "
            "evaluate_multilabel, or judge one label as a column of 0 and 1, such as [:, j]. "
            f"{COMPARE_MULTILABEL}"
        )
    if name in _LABEL_COLUMNS and len(set(map(len, rows))) == 1:
        if is_flags and any(sum(row) != 1 for row in rows):
            way_out += f" {RATERS}"
        elif not is_flags and all(map(_is_rating, chain.from_iterable(rows))):
            way_out = f"{RATERS} If a row can have several labels, use evaluate_multilabel."
    if starts_with_row_numbers(rows):
        way_out = SAVED_INDEX
    if name == "y" and rows:
        way_out = f"X comes first, and then y. {way_out} {ONE_LABEL_TO_FIT}"
    return InputError(f"{name} has shape {shape}, but one value per row is expected. {way_out}")


def _is_rating(cell: Any) -> bool:
    return not isinstance(cell, float) or cell.is_integer() or cell != cell


def starts_with_row_numbers(table: Any) -> bool:
    """Whether the first of several columns counts the rows, from 0 or from 1."""
    rows = list(map(plain, plain(unboxed(slice_rows(table, 0, _PEEK)))))
    firsts = [row[0] for row in rows if isinstance(row, (list, tuple)) and len(row) > 1]
    numbers = [first for first in firsts if type(first) in (int, float)]
    counted = list(range(len(rows) + 1))
    return len(rows) > 4 and numbers in (counted[:-1], counted[1:])


def check_no_saved_index(table: Any, name: str) -> None:
    """Refuse a frame with a column that is named as the readers of files name a saved index."""
    for column in frame_names(table) or ():
        if column in _INDEX_NAMES:
            raise InputError(
                f"{name} has the column {quote(column)}, which is a saved index. {_DROP_INDEX}"
            )


def table_error(table: Any, name: str) -> InputError:
    """For a table where a column is expected. Its first rows decide which way out is named."""
    check_no_saved_index(table, name)
    shape = shape_of(table) or ()
    if holds_lists(table) or not shape:
        rows = as_numbers(table)
        return shape_error(name, (len(rows), len(rows[0])), map(plain, rows[:BATCH_ROWS]))
    some = slice_rows(table, 0, 1 + 10**6 // (prod(shape[1:]) or 1))
    return shape_error(name, shape, map(plain, plain(unboxed(some))))
