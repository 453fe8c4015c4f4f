"""The one reader of columns that describe the same rows, whole or in batches.

To take one more kind of column, add its reader to `_READERS` and pass it by its name. It is
then checked for its index, its values and its length, as the others are.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sized
from functools import partial
from itertools import count, islice
from typing import Any

from ..errors import InputError
from .columns import (
    BATCH_ROWS,
    check_aligned,
    check_has_rows,
    check_lengths,
    check_one_column,
    check_ordered,
)
from .containers import (
    can_slice,
    index_keys,
    is_array,
    is_reordered,
    is_sparse,
    row_count,
    slice_rows,
    unboxed,
)
from .labels import read_groups, read_labels
from .scores import read_scores
from .tables import as_table
from .weights import check_some_weight, first_weight, read_weights

# Checks a column, given its values, its name and the position of its first row.
Reader = Callable[[Any, str, int], Any]

_READERS: dict[str, Reader] = {
    "X": lambda values, name, start: as_table(values, name),
    "y": read_labels,
    "y_true": read_labels,
    "y_pred": partial(read_labels, is_answer=True),
    "scores": read_scores,
    "groups": lambda values, name, start: read_groups(values),
    "weights": read_weights,
}


def read_aligned(
    required: Mapping[str, Any], readers: Mapping[str, Reader] | None = None, **optional: Any
) -> dict[str, Any]:
    """Each column, checked, by the name that errors give it. There is at least one row.

    `readers` adds to or replaces the usual reader of a name. An optional column may be None.

    >>> read_aligned({"scores": [1, 0.5]}, weights=(2, 1), groups=None)
    {'weights': [2.0, 1.0], 'groups': None, 'scores': [1.0, 0.5]}
    """
    given = _given(required, optional)
    check_aligned(**given)
    columns: dict[str, Any] = dict.fromkeys(optional) | _read(given, readers, 0)
    names = list(required)
    check_has_rows(row_count(columns[names[0]]), *names[:2])
    if "weights" in given:
        check_some_weight(first_weight(columns["weights"]))
    return columns


def read_batches(
    required: Mapping[str, Any],
    readers: Mapping[str, Reader] | None = None,
    *,
    whole: bool = False,
    **optional: Any,
) -> Iterator[dict[str, Any]]:
    """As `read_aligned`, a slice at a time, so that memory does not grow with the rows.

    With `whole` there is one batch. Columns with no rows give one empty batch, as a shard may.
    """
    given = _given(required, optional)
    check_aligned(**given)
    weight, has_weights = 0.0, False
    for start, batch in [(0, given)] if whole else _batches(given):
        columns = dict.fromkeys(optional) | _read(batch, readers, start)
        if weights := columns.get("weights"):
            weight, has_weights = weight or first_weight(weights), True
        yield columns
    if has_weights:
        check_some_weight(weight)


def check_same_rows(values: Any, name: str, rows: int, *, length: int, index: Any) -> None:
    """Refuse a column of `rows` rows that does not match the labels that were read earlier."""
    if rows != length:
        raise InputError(
            f"{name} has {rows:,} rows, but the labels had {length:,}. Pass it whole, also after "
            "a study or cross-validation, which picks out the tested rows itself."
        )
    if is_reordered(index, index_keys(values)):
        raise InputError(
            f"{name} has the other columns' index keys in another order. Align it, as in "
            f"{name}.loc[y.index]."
        )


def _given(required: Mapping[str, Any], optional: Mapping[str, Any]) -> dict[str, Any]:
    return {**required, **{name: values for name, values in optional.items() if values is not None}}


def _read(
    given: Mapping[str, Any], readers: Mapping[str, Reader] | None, start: int
) -> dict[str, Any]:
    readers = {**_READERS, **(readers or {})}
    columns = {name: readers[name](values, name, start) for name, values in given.items()}
    check_lengths(**{name: row_count(column) for name, column in columns.items()})
    return columns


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
