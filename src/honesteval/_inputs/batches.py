"""Columns that are read a slice at a time, so that memory does not grow with the rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sized
from itertools import count, islice
from typing import Any

from ..errors import InputError
from .aligned import Reader, given_columns, read_each
from .columns import (
    BATCH_ROWS,
    check_aligned,
    check_lengths,
    check_one_column,
    check_ordered,
    check_some_weight,
    first_weight,
)
from .containers import can_slice, is_array, is_sparse, slice_rows, unboxed


def read_batches(
    required: Mapping[str, Any],
    readers: Mapping[str, Reader] | None = None,
    *,
    whole: bool = False,
    **optional: Any,
) -> Iterator[dict[str, Any]]:
    """As `read_aligned`, for each slice.

    With `whole` there is one batch. Columns with no rows give one empty batch, as a shard may.
    """
    given = given_columns(required, optional)
    check_aligned(**given)
    weight, has_weights = 0.0, False
    for start, batch in [(0, given)] if whole else _batches(given):
        columns = dict.fromkeys(optional) | read_each(batch, readers, start)
        if weights := columns.get("weights"):
            weight, has_weights = weight or first_weight(weights), True
        yield columns
    if has_weights:
        check_some_weight(weight)


def _batches(columns: dict[str, Any]) -> Iterator[tuple[int, dict[str, Any]]]:
    """Slices of equal length from all the columns, each with its first row's position."""
    for name, values in columns.items():
        check_ordered(values, name)
        check_one_column(values, name)
    columns = {name: unboxed(v) if is_sparse(v) else v for name, v in columns.items()}
    if all(isinstance(values, Sized) for values in columns.values()):
        check_lengths(**{name: len(values) for name, values in columns.items()})
    if all(isinstance(values, (list, tuple)) for values in columns.values()):
        yield 0, columns
        return
    # Arrays of numbers take little room, so larger slices save calls.
    size = BATCH_ROWS * (4 if all(map(is_array, columns.values())) else 1)
    # Two generators that draw on one iterator would pair the wrong rows. Each column reads a
    # different number of rows ahead, so such a pair always ends up with unequal lengths.
    leads = reversed(range(len(columns)))
    readers = [_slices(values, size, lead) for values, lead in zip(columns.values(), leads)]
    for start in count(0, size):
        pieces = list(map(next, readers))
        sizes = list(map(len, pieces))
        if (least := min(sizes)) < (most := max(sizes)):
            short, long = (list(columns)[sizes.index(rows)] for rows in (least, most))
            raise InputError(
                f"{short} has {start + least:,} rows but {long} has "
                f"{'at least ' if most == size else ''}{start + most:,} rows. Pass the same rows, "
                "in the same order, to both. Two generators must not draw on one iterator."
            )
        yield start, dict(zip(columns, pieces))
        if sizes[0] < size:
            return


def _slices(values: Any, size: int, lead: int) -> Iterator[Any]:
    if can_slice(values):
        for start in count(0, size):
            yield slice_rows(values, start, start + size)
    rows = iter(values)
    ahead = list(islice(rows, lead))
    while True:
        piece = [*ahead, *islice(rows, size)]
        ahead, piece[size:] = piece[size:], []
        yield piece
