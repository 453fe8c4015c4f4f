"""Leak checks on feature tables."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import chain, compress
from typing import Any

from ._folders import needs
from ._inputs.arguments import quote_all, read_share
from ._inputs.containers import frame_names, is_array, is_sparse, row_count, shape_of
from ._inputs.frames import array_column, has_array_columns, select_columns
from ._inputs.tables import as_table, row_keys
from .errors import InputError

__all__ = ["overlap"]

# At most so many columns go into a row's checksum.
_SIEVE_COLUMNS = 32


def overlap(X_train: Any, X_test: Any, *, similarity: float | None = None) -> list[int]:
    """Find the test rows that also stand in train.

    Args:
        X_train: The training rows: a table of features, or a column of texts.
        X_test: The test rows, with the same columns.
        similarity: By default rows must be equal, and missing values match. Give a share, such
            as 0.8, to also find rows whose text nearly copies a training row's. It is the least
            Jaccard similarity of the two texts' words and pairs of adjacent words. Case,
            punctuation, a template that many texts share, and columns that hold no free text
            are ignored.

    Returns:
        The positions of those rows in `X_test`, in ascending order.

    >>> overlap([[1, None], [2, 5]], [[3, 4], [1, float("nan")]])
    [1]
    >>> overlap(["Where is my new card?"], ["where is my  new card", "Close it"], similarity=0.8)
    [0]
    """
    train, test = as_table(X_train, "X_train"), as_table(X_test, "X_test")
    test = _same_columns(train, test)
    if similarity is None:
        return _equal_rows(train, test)
    similar = _similar_rows(train, test, read_share(similarity, "similarity", 0.8, ends=(1,)))
    return sorted({*similar, *_equal_rows(train, test)})


def _similar_rows(train: Any, test: Any, similarity: float) -> list[int]:
    needs("fitting")
    from .fitting.texts import NearCopies, read_texts, text_columns

    if not (row_count(train) and row_count(test)):
        return []
    columns = text_columns(train, is_declared=True)
    texts = read_texts(train, columns), read_texts(test, columns)
    for name, rows in zip(("X_train", "X_test"), texts):
        if not any(rows):
            raise InputError(
                f"similarity compares texts, but {name} holds none. Pass the texts themselves, "
                "or leave out similarity to find equal rows."
            )
    known, asked = map(len, texts)
    near_copies = NearCopies(chain(*texts), similarity)
    flags = near_copies.flags(range(known), range(known, known + asked))
    return list(compress(range(asked), flags))


def _equal_rows(train: Any, test: Any) -> list[int]:
    sparse = is_sparse(train) or is_sparse(test)
    train_rows, test_rows = _sieve(train, test)
    # Hashes clear most rows first, so that few are ever held as Python values.
    hashes = list(map(hash, row_keys(test, sparse, test_rows)))
    in_test = set(hashes)
    shared = {key for key in row_keys(train, sparse, train_rows) if hash(key) in in_test}
    in_both = set(map(hash, shared))
    suspects = [position for position, code in zip(test_rows, hashes) if code in in_both]
    return list(compress(suspects, map(shared.__contains__, row_keys(test, sparse, suspects))))


def _sieve(*tables: Any) -> list[Sequence[int]]:
    """The rows of each table that may stand in the other, going by some columns of numbers."""
    sums: list[Any] = []
    if all(map(has_array_columns, tables)):
        width = tables[0].shape[1]
        for index in range(0, width, width // _SIEVE_COLUMNS + 1):
            columns = [array_column(table, index) for table in tables]
            if all(is_array(column) and column.ndim == 1 for column in columns):
                sums = list(map(_mix, sums or [0, 0], columns))
    if not sums:
        return [range(row_count(table)) for table in tables]
    orders = [row_sums.argsort() for row_sums in sums]
    train, test = (row_sums[order] for row_sums, order in zip(sums, orders))
    shared = _is_among(train, test), _is_among(test, train)
    return [sorted(order[is_shared].tolist()) for order, is_shared in zip(orders, shared)]


def _is_among(values: Any, ascending: Any) -> Any:
    return ascending.take(ascending.searchsorted(values), mode="clip") == values


def _mix(sums: Any, column: Any) -> Any:
    """Add a column to its rows' checksums. Zeros and NaNs are first given one bit pattern."""
    floats = column.astype("d") + 0.0  # -0.0 becomes 0.0
    floats[floats != floats] = 0.5
    mixed = (floats.view("q") ^ sums) * 0x2545F4914F6CDD1D
    return mixed ^ (mixed.view("Q") >> 32).view("q")


def _same_columns(train: Any, test: Any) -> Any:
    """The test table with its columns in the training table's order."""
    names = [frame_names(train) or [], frame_names(test) or []]
    if all(names) and names[0] != names[1]:
        if odd := set(names[0]) ^ set(names[1]):
            raise InputError(
                f"X_train and X_test differ in the columns {quote_all(sorted(odd, key=str))}. "
                "Pass the same feature columns in both."
            )
        return select_columns(test, names[0])
    widths = [_width(table) for table in (train, test)]
    if None not in widths and widths[0] != widths[1]:
        raise InputError(
            f"X_train has {widths[0]} columns but X_test has {widths[1]}. Pass the same "
            "feature columns in both."
        )
    return test


def _width(table: Any) -> int | None:
    """The number of columns, if all rows have the same."""
    if shape := shape_of(table):
        return shape[1] if len(shape) == 2 else None
    widths = {len(row) if isinstance(row, (list, tuple)) else None for row in table}
    # Token lists vary in length, so one row proves nothing.
    return widths.pop() if len(widths) == 1 and len(table) > 1 else None
