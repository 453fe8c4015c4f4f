"""Scores with one column a class, and the classes that those columns stand for."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

from .._inputs.arguments import quote_all
from .._inputs.classes import in_order
from .._inputs.columns import SAVED_INDEX, check_no_saved_index, starts_with_row_numbers
from .._inputs.containers import (
    as_numbers,
    first_cell,
    frame_names,
    holds_lists,
    is_array,
    plain,
    row_count,
    shape_of,
)
from .._inputs.labels import Label, clean
from ..errors import InputError
from .columns import read_scores, widened, width_of_floats

MAX_CELLS = 200_000_000


def table_width(values: Any) -> int:
    """The number of columns, which is 1 for anything that is no table."""
    if holds_lists(values):
        return len(first_cell(values))
    if (shape := shape_of(values)) is not None:
        return int(shape[1]) if len(shape) == 2 else 1
    first = plain(values[0]) if isinstance(values, (list, tuple)) and values else None
    return len(first) if isinstance(first, (list, tuple)) else 1


def column_classes(
    values: Any, name: str, declared: Sequence[Label] | None, truth: Collection[Label]
) -> tuple[Label, ...] | None:
    """Each column's class; or None for two unnamed columns, of which the user must take one."""
    check_no_saved_index(values, name)
    width = table_width(values)
    names = [clean(n) for n in frame_names(values) or ()]
    by_text = {str(label): label for label in declared or truth}
    named = tuple(by_text.get(str(column), column) for column in names)
    is_named = len(set(named)) == width and set(declared or truth) <= set(named)
    # pandas numbers the columns that nobody named.
    is_default = names == list(range(width))
    if is_named and not is_default and len(declared or named) == width:
        return named
    by_position = tuple(declared or range(width))
    is_at_odds = (is_named and named != by_position) or _spell_other_order(names, by_position)
    if declared and len(declared) == width and not is_at_odds:
        return by_position
    if not declared and width == 2:
        return None
    if not declared and set(truth) == set(by_position) and not is_at_odds:
        return by_position
    if starts_with_row_numbers(values):
        raise InputError(f"{name} has {width:,} columns. {SAVED_INDEX}")
    raise InputError(
        f"{name} has {width:,} columns, and which class each is for cannot be told from "
        f"{quote_all(declared or in_order(truth))}. Pass labels= with one class for each column, "
        "in their order, such as a model's classes_; and for a frame, pass its .to_numpy()."
    )


def _spell_other_order(names: Sequence[Label], classes: Sequence[Label]) -> bool:
    """Whether names such as "p_cat" and "p_dog" give the classes in another order."""
    texts, first = list(map(str, names)), str(names[0]) if names else ""
    for label in map(str, classes):
        for start in (n for n in range(len(first)) if first.startswith(label, n)):
            spelt = [f"{first[:start]}{own}{first[start + len(label) :]}" for own in classes]
            if set(spelt) == set(texts):
                return spelt != texts
    return False


def check_cells(rows: int, columns: int, name: str) -> None:
    if rows * columns > MAX_CELLS:
        raise InputError(
            f"{name} has {rows:,} rows of {columns:,} scores, past the limit of {MAX_CELLS:,} "
            "in all. Pass a random sample of the rows, or only the predicted labels."
        )


def read_table(values: Any, name: str, order: Sequence[int]) -> Any:
    """The columns in this order: as an array of numbers, or as a list of tuples of floats."""
    check_cells(row_count(values), len(order), name)
    given, values = values, as_numbers(values)
    # The minimum is NaN if any value is.
    if is_array(values) and values.size and values.min() == values.min():
        return values if list(order) == sorted(order) else values.take(order, axis=1)
    table = list(map(plain, plain(values)))
    for row, scores in enumerate(table):
        if not isinstance(scores, (list, tuple)) or len(scores) != len(order):
            raise InputError(
                f"Row {row} of {name} is not {len(order)} scores. Give one for each class."
            )
    columns = list(zip(*table))
    rows = list(zip(*(read_scores(columns[index], name) for index in order))) if table else []
    return widened(rows, width_of_floats(given))


def with_zero_columns(table: Any, is_given: Sequence[bool]) -> Any:
    """The table's columns where `is_given`, and zeros between them."""
    if all(is_given):
        return table
    if not is_array(table):
        rows = map(iter, table)
        return [tuple(next(row) if given else 0.0 for given in is_given) for row in rows]
    wider = table[:, :1].repeat(len(is_given), axis=1)
    wider[:], wider[:, list(is_given)] = 0, table
    return wider
