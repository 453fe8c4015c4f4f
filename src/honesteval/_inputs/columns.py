"""Columns: any container of one value per row, whole or in batches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from itertools import combinations, count, islice
from typing import Any

from ..errors import InputError
from .arguments import quote

# A list, a tuple, or a flat NumPy array of numbers.
Column = Any

BATCH_ROWS = 1 << 15


def is_array(values: Any) -> bool:
    """Whether this is a plain NumPy array of numbers, whose own loops we may use."""
    kind = type(values)
    is_ndarray = (kind.__module__, kind.__name__) == ("numpy", "ndarray")
    return is_ndarray and values.dtype.kind in "biuf"


def plain(value: Any) -> Any:
    """NumPy and tensor values as Python ones; a masked value becomes None."""
    return value.tolist() if hasattr(value, "tolist") else value


def is_missing(value: Any) -> bool:
    """None, NaN, NaT, `pd.NA`, a masked value or blank text."""
    value = plain(value)
    if isinstance(value, (str, bytes)):
        return not value.strip()
    try:
        if isinstance(value, tuple):
            return any(part != part for part in value)
        return value is None or bool(value != value)
    except TypeError:  # pd.NA is neither true nor false
        return True


def missing_error(name: str, row: int, value: object) -> InputError:
    return InputError(
        f"{name} has a missing value at row {row}: {quote(value)}. Fill it in, or "
        "drop that row from every column."
    )


def shape_error(name: str, shape: tuple[int, ...]) -> InputError:
    return InputError(
        f"{name} has shape {shape}, but one value per row is expected. For scores "
        "from predict_proba, take the positive class's column: [:, 1] if it is second in "
        "the model's classes_. For labels from one-hot rows, take argmax(axis=1)."
    )


def check_ordered(values: object, name: str) -> None:
    """Refuse what cannot be rows in order."""
    is_rows = isinstance(values, Iterable) or hasattr(values, "shape")
    is_scalar = getattr(values, "shape", None) == ()
    if not is_rows or is_scalar or isinstance(values, (str, bytes, Set, Mapping)):
        hint = ""
        if isinstance(values, str):
            hint = f" For a column, pass data[{quote(values)}] and not its name."
        elif hasattr(values, "collect"):
            hint = " For a lazy frame, call .collect() first."
        raise InputError(
            f"{name} is of type {type(values).__name__}, but a sequence with one "
            f"value per row is expected, such as a list, an array or a Series.{hint}"
        )


def as_column(values: Any, name: str) -> Column:
    """All of a column, in one of the three forms that the readers know."""
    check_ordered(values, name)
    values = _unboxed(values)
    if hasattr(values, "shape"):
        _check_shape(values, name)
        if is_array(values):
            return values.reshape(-1)
        values = plain(values)
    rows = values if isinstance(values, (list, tuple)) else list(values)
    if rows and (isinstance(rows[0], list) or hasattr(rows[0], "shape")):
        rows = list(map(plain, rows))
        for row in rows:
            if isinstance(row, list) and len(row) != 1:
                raise shape_error(name, (len(rows), len(row)))
        rows = [row[0] if isinstance(row, list) else row for row in rows]
    return rows


def _unboxed(values: Any) -> Any:
    if hasattr(values, "to_pylist"):
        return values.to_pylist()
    if hasattr(values, "to_numpy"):
        with suppress(ImportError):  # polars runs without NumPy
            return values.to_numpy()
    elif hasattr(values, "__array__") and not hasattr(values, "tolist"):
        return values.__array__()
    return values


def _check_shape(values: Any, name: str) -> None:
    if tuple(values.shape[1:]) not in ((), (1,)):
        raise shape_error(name, tuple(values.shape))


def check_lengths(**lengths: int) -> None:
    """Refuse arguments that differ in their number of rows."""
    (first, expected), *others = lengths.items()
    for name, length in others:
        if length != expected:
            raise InputError(
                f"{first} has {expected:,} rows but {name} has {length:,}. Pass the "
                "same rows, in the same order, to both."
            )


def check_has_rows(rows: float, *names: str) -> None:
    if not rows:
        verb = "have" if len(names) > 1 else "has"
        raise InputError(
            f"{' and '.join(names)} {verb} 0 rows. Check the filter or split that "
            "made the data, and that no generator was already used up."
        )


def index_keys(*columns: Any) -> Any:
    """The index of the first pandas object among these, if there is one."""
    return next((column.index for column in columns if hasattr(column, "iloc")), None)


def is_reordered(keys: Any, other: Any) -> bool:
    """Whether two indexes hold the same keys in another order."""
    if keys is None or other is None or len(keys) != len(other) or keys.equals(other):
        return False
    return list(keys) != list(other) and Counter(keys) == Counter(other)


def check_aligned(**columns: Any) -> None:
    """Refuse pandas objects that would pair differently by index than by position."""
    for first, second in combinations(columns, 2):
        if is_reordered(index_keys(columns[first]), index_keys(columns[second])):
            raise InputError(
                f"{first} and {second} hold the same index keys in another order. Align them, "
                f"as in {second}.loc[{first}.index], or pass .to_numpy() to pair the rows by "
                "position."
            )


def batches(**columns: Any) -> Iterator[tuple[int, list[Any]]]:
    """Equal slices of the columns with their first row's position, in bounded memory."""
    for name, values in columns.items():
        check_ordered(values, name)
        if hasattr(values, "shape"):
            _check_shape(values, name)
    if all(hasattr(values, "__len__") for values in columns.values()):
        check_lengths(**{name: len(values) for name, values in columns.items()})
    check_aligned(**columns)
    if all(isinstance(values, (list, tuple)) for values in columns.values()):
        yield 0, list(columns.values())
        return
    # Arrays of numbers take little room, so larger slices save calls.
    size = BATCH_ROWS * (4 if all(map(is_array, columns.values())) else 1)
    readers = [_slices(values, size) for values in columns.values()]
    for start in count(0, size):
        pieces = list(map(next, readers))
        sizes = list(map(len, pieces))
        if min(sizes) < size == max(sizes):
            names = list(columns)
            raise InputError(
                f"{names[sizes.index(min(sizes))]} has {start + min(sizes):,} rows but "
                f"{names[sizes.index(size)]} has at least {start + size:,}."
                " Pass the same rows, in the same order, to both."
            )
        check_lengths(**{name: start + rows for name, rows in zip(columns, sizes)})
        yield start, pieces
        if sizes[0] < size:
            return


def _slices(values: Any, size: int) -> Iterator[Any]:
    if hasattr(values, "__array__") and hasattr(values, "__getitem__"):
        by_position = getattr(values, "iloc", values)
        for start in count(0, size):
            yield by_position[start : start + size]
    rows = iter(values)
    while True:
        yield list(islice(rows, size))
