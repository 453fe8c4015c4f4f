"""Columns: any container of one value per row, whole or in batches."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Set
from contextlib import suppress
from datetime import datetime, timezone
from itertools import combinations, count, islice
from math import prod
from operator import is_
from typing import Any

from ..errors import InputError
from .arguments import quote

# A list, a tuple, or a flat NumPy array of numbers.
Column = Any

BATCH_ROWS = 1 << 15
# Types that hash and compare by value.
SIMPLE = frozenset({bool, int, float, str, bytes, type(None)})


def has_method(value: Any, name: str) -> bool:
    """As `hasattr`, but not fooled by pandas, which shows columns as attributes."""
    return callable(getattr(value, name, None))


def is_array(values: Any) -> bool:
    """Whether this is a plain NumPy array of numbers, whose own loops we may use."""
    kind = type(values)
    is_ndarray = (kind.__module__, kind.__name__) == ("numpy", "ndarray")
    return is_ndarray and values.dtype.kind in "biuf"


def plain(value: Any) -> Any:
    """NumPy and tensor values as Python ones; a masked value becomes None."""
    if not has_method(value, "tolist"):
        return value
    unit = value.dtype.str[-4:] if type(value).__module__.startswith("numpy") else ""
    if unit not in ("[ns]", "[ps]", "[fs]", "[as]"):
        return value.tolist()
    # `tolist` gives bare integers for such times. Those too fine for Python become text.
    exact = value.reshape(-1)
    rounded = exact.astype(f"{value.dtype.kind}8[us]")
    times, is_finer = rounded.astype("O"), rounded < exact
    times[is_finer] = exact[is_finer].astype("U40")
    return times.reshape(value.shape).tolist()


def by_value(value: Any) -> Any:
    """A key that equals just what has its value; the same object if it is one already."""
    if type(value) in SIMPLE:
        return value
    value = plain(value)
    if isinstance(value, tuple) and not SIMPLE.issuperset(map(type, value)):
        parts = [tuple(p) if isinstance(p, list) else p for p in map(by_value, value)]
        return value if all(map(is_, parts, value)) else tuple(parts)
    if hasattr(value, "nanosecond"):  # a pandas Timestamp
        return value.isoformat() if value.nanosecond > 0 and not value.tzinfo else value
    if isinstance(value, datetime) and not isinstance(value.tzinfo, timezone):
        # Within one zone, Python equates the two passes through a repeated hour.
        offset = value.utcoffset()
        return value if offset is None else value.replace(tzinfo=timezone(offset))
    is_long_double = hasattr(value, "dtype") and hasattr(value, "as_integer_ratio")
    return float(value) if is_long_double and float(value) == value else value


def is_missing(value: Any) -> bool:
    """None, NaN, NaT, `pd.NA`, a masked value or blank text."""
    value = value if type(value) in SIMPLE else plain(value)
    if isinstance(value, (str, bytes)):
        return not value.strip()
    try:
        if isinstance(value, tuple):
            return any(part != part for part in value)
        return value is None or bool(value != value)
    except TypeError:  # pd.NA is neither true nor false
        return True


def missing_error(name: str, row: int, value: object, way_out: str = "") -> InputError:
    # Only a row without truth may go. Those that a model leaves unanswered are its hardest.
    drop = ", or drop that row from every column" if name in ("y", "y_true") else ""
    way_out = way_out or f"Fill it in{drop}"
    return InputError(f"{name} has a missing value at row {row}: {quote(value)}. {way_out}.")


def shape_error(name: str, shape: tuple[int, ...], some_rows: Iterable[Any] = ()) -> InputError:
    rows = [row for row in some_rows if isinstance(row, (list, tuple))]
    is_flags = all(type(cell) in SIMPLE and cell in (0, 1) for row in rows for cell in row)
    way_out = (
        "For scores from predict_proba, take the positive class's column: [:, 1] if it is "
        "second in the model's classes_. For labels from rows with exactly one 1 each, take "
        "argmax(axis=1)."
    )
    if len(set(map(len, rows))) > 1 or (is_flags and any(sum(row) != 1 for row in rows)):
        way_out = (
            "These look like multilabel rows, which hold any number of labels. Judge each "
            "label apart, as a column of 0 and 1 such as [:, j]."
        )
    return InputError(f"{name} has shape {shape}, but one value per row is expected. {way_out}")


def check_ordered(values: object, name: str) -> None:
    """Refuse what cannot be rows in order."""
    is_rows = isinstance(values, Iterable) or hasattr(values, "shape")
    is_scalar = getattr(values, "shape", None) == ()
    is_other = isinstance(values, (str, bytes, Set, Mapping)) and not has_method(values, "tocsr")
    if not is_rows or is_scalar or is_other:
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
    _check_shape(values, name)
    values = unboxed(values)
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
                raise shape_error(name, (len(rows), len(row)), rows[:BATCH_ROWS])
        rows = [row[0] if isinstance(row, list) else row for row in rows]
    return rows


def unboxed(values: Any) -> Any:
    """A NumPy array or a list, where another library's container can give one."""
    if has_method(values, "to_pylist"):
        if not hasattr(values, "columns"):
            return values.to_pylist()
        return list(map(list, zip(*map(unboxed, values.columns))))
    if has_method(values, "iter_rows"):
        return unboxed(values.to_series()) if values.width == 1 else values.rows()
    if has_method(values, "tocsr"):
        return values.toarray()
    if hasattr(values, "to_numpy"):
        # From polars, NumPy cannot have 128-bit integers, and would lose the time zone.
        dtype = getattr(values, "dtype", None)
        if str(dtype).endswith("Int128") or getattr(dtype, "time_zone", None):
            return list(values)
        with suppress(ImportError):  # polars runs without NumPy
            array = values.to_numpy()
            # One missing value turns integers into floats, which merges large ones.
            return list(values) if "Int" in str(dtype) and array.dtype.kind == "f" else array
    elif hasattr(values, "__array__") and not hasattr(values, "tolist"):
        return values.__array__()
    return values


def _check_shape(values: Any, name: str) -> None:
    shape = tuple(getattr(values, "shape", ()))
    if shape[1:] not in ((), (1,)):
        rows = values.tocsr() if has_method(values, "tocsr") else getattr(values, "iloc", values)
        some = rows[: 1 + 10**6 // (prod(shape[1:]) or 1)] if hasattr(rows, "__getitem__") else []
        raise shape_error(name, shape, plain(unboxed(some)))


def check_lengths(**lengths: int) -> None:
    """Refuse arguments that differ in their number of rows."""
    (first, expected), *others = lengths.items()
    for name, length in others:
        if length != expected:
            hint = "" if length and expected else " A generator's source can be read only once."
            raise InputError(
                f"{first} has {expected:,} rows but {name} has {length:,}. Pass the "
                f"same rows, in the same order, to both.{hint}"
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
        _check_shape(values, name)
    columns = {name: unboxed(v) if has_method(v, "tocsr") else v for name, v in columns.items()}
    if all(hasattr(values, "__len__") for values in columns.values()):
        check_lengths(**{name: len(values) for name, values in columns.items()})
    check_aligned(**columns)
    if all(isinstance(values, (list, tuple)) for values in columns.values()):
        yield 0, list(columns.values())
        return
    # Arrays of numbers take little room, so larger slices save calls.
    size = BATCH_ROWS * (4 if all(map(is_array, columns.values())) else 1)
    # Each stream ends before the next is read to its end. Two that draw on one iterator
    # then differ in length, whatever that is.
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
        yield start, pieces
        if sizes[0] < size:
            return


def _slices(values: Any, size: int, lead: int) -> Iterator[Any]:
    if hasattr(values, "__array__") and hasattr(values, "__getitem__"):
        by_position = getattr(values, "iloc", values)
        for start in count(0, size):
            yield by_position[start : start + size]
    rows = iter(values)
    ahead = list(islice(rows, lead))
    while True:
        piece = [*ahead, *islice(rows, size)]
        ahead, piece[size:] = piece[size:], []
        yield piece
