"""A column that says of each answer only whether it was right."""

from __future__ import annotations

from typing import Any

from ..errors import InputError
from .arguments import quote, to_number
from .columns import as_column, is_missing, missing_error
from .containers import plain, shape_of
from .labels import Coded, TooManyLabels, is_fraction, read_labels
from .probabilities import table_width


def read_marks(values: Any, name: str, start: int = 0) -> Coded:
    """True and False, or 1 and 0."""
    if table_width(values) > 1 or len(shape_of(values) or ()) > 2:
        raise InputError(
            f"{name} is a table, but one mark a row is expected. For several samples of each "
            "item, give a row for each sample, and name its item in groups=."
        )
    column = as_column(values, name)
    try:
        coded = read_labels(column, name, start, limit=2, keep_missing=True)
        if set(coded.values) <= {0, 1}:
            return coded
    except TooManyLabels:
        pass
    cells = enumerate(map(plain, plain(column)), start)
    row, mark = next((n, own) for n, own in cells if is_missing(own) or own not in (0, 1))
    if is_missing(mark):
        raise missing_error(name, row, mark, "If no answer was given, mark it wrong")
    way_out = "Pass whether each answer was right, as in [a == b for a, b in zip(answers, truth)]"
    if is_fraction(mark):
        way_out = (
            "A share does not say how many samples it rests on. Give a row for each sample, and "
            "name its item in groups="
        )
    raise InputError(
        f"{name} holds {quote(mark)} at row {row}, but only right or wrong is expected, as True "
        f"and False or 1 and 0. {way_out}."
    )


def read_chances(values: Any, name: str, start: int = 0) -> tuple[float, ...]:
    """Each row's chance of a right guess."""
    cells = list(map(plain, plain(as_column(values, name))))
    chances = tuple(map(to_number, cells))
    for row, chance in enumerate(chances):
        if not 0 <= chance < 1:
            raise InputError(
                f"{name} holds {quote(cells[row])} at row {start + row}; give each row a share of "
                "at least 0 and below 1, such as 1 / its number of options."
            )
    return chances
