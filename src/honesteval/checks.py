"""Leak checks on feature tables."""

from __future__ import annotations

from itertools import compress
from typing import Any

from ._inputs.arguments import quote_all
from ._inputs.rows import row_keys
from ._inputs.tables import as_table
from .errors import InputError

__all__ = ["overlap"]


def overlap(X_train: Any, X_test: Any) -> list[int]:
    """The positions of test rows that also stand in train. Missing values match.

    >>> overlap([[1, None], [2, 5]], [[3, 4], [1, float("nan")]])
    [1]
    """
    train, test = as_table(X_train, "X_train"), as_table(X_test, "X_test")
    test = _same_columns(train, test)
    sparse = hasattr(train, "tocsr") or hasattr(test, "tocsr")
    # Hashes clear most rows first, so that few are ever held as Python values.
    hashes = list(map(hash, row_keys(test, sparse)))
    in_test = set(hashes)
    shared = {key for key in row_keys(train, sparse) if hash(key) in in_test}
    in_both = set(map(hash, shared))
    suspects = [position for position, code in enumerate(hashes) if code in in_both]
    return list(compress(suspects, map(shared.__contains__, row_keys(test, sparse, suspects))))


def _same_columns(train: Any, test: Any) -> Any:
    """The test table with its columns in the training table's order."""
    if hasattr(train, "schema") or hasattr(train, "iloc"):
        names = [list(getattr(t, "column_names", getattr(t, "columns", ()))) for t in (train, test)]
        if all(names) and names[0] != names[1]:
            if odd := set(names[0]) ^ set(names[1]):
                raise InputError(
                    f"X_train and X_test differ in the columns {quote_all(sorted(odd, key=str))}. "
                    "Pass the same feature columns in both."
                )
            return test.select(names[0]) if hasattr(test, "schema") else test[names[0]]
    widths = [_width(table) for table in (train, test)]
    if None not in widths and widths[0] != widths[1]:
        raise InputError(
            f"X_train has {widths[0]} columns but X_test has {widths[1]}. Pass the same "
            "feature columns in both."
        )
    return test


def _width(table: Any) -> int | None:
    """The number of columns, if all rows have the same."""
    if hasattr(table, "shape"):
        return int(table.shape[1]) if len(table.shape) == 2 else None
    widths = {len(row) if isinstance(row, (list, tuple)) else None for row in table}
    # Token lists vary in length, so one row proves nothing.
    return widths.pop() if len(widths) == 1 and len(table) > 1 else None
