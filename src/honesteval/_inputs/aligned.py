"""The one reader of columns that describe the same rows.

To take one more kind of column, add its reader to `_READERS` and pass it by its name. It is
then checked for its index, its values and its length, as the others are.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from .columns import (
    check_aligned,
    check_has_rows,
    check_lengths,
    check_some_weight,
    first_weight,
    read_weights,
)
from .containers import row_count
from .labels import read_groups, read_labels

# Checks a column, given its values, its name and the position of its first row.
Reader = Callable[[Any, str, int], Any]


def _read_table(values: Any, name: str, start: int) -> Any:
    from .tables import as_table  # only models and splits read X

    return as_table(values, name)


def _read_scores(values: Any, name: str, start: int) -> Any:
    from ..scores.columns import read_scores

    return read_scores(values, name, start)


_READERS: dict[str, Reader] = {
    "X": _read_table,
    "y": read_labels,
    "y_true": read_labels,
    "y_pred": partial(read_labels, is_answer=True),
    "scores": _read_scores,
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
    given = given_columns(required, optional)
    check_aligned(**given)
    columns: dict[str, Any] = dict.fromkeys(optional) | read_each(given, readers, 0)
    names = list(required)
    check_has_rows(row_count(columns[names[0]]), *names[:2])
    if "weights" in given:
        check_some_weight(first_weight(columns["weights"]))
    return columns


def given_columns(required: Mapping[str, Any], optional: Mapping[str, Any]) -> dict[str, Any]:
    return {**required, **{name: values for name, values in optional.items() if values is not None}}


def read_each(
    given: Mapping[str, Any], readers: Mapping[str, Reader] | None, start: int
) -> dict[str, Any]:
    readers = {**_READERS, **(readers or {})}
    columns = {name: readers[name](values, name, start) for name, values in given.items()}
    check_lengths(**{name: row_count(column) for name, column in columns.items()})
    return columns
