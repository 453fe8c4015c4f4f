"""All that we know of NumPy, pandas, polars, Arrow, SciPy, Hugging Face, PyTorch and JAX.

Their containers are recognised by their methods, so none of these libraries is imported.
"""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence, Set
from contextlib import suppress
from typing import Any

# Recognising containers


def has_method(value: Any, name: str) -> bool:
    """As `hasattr`, but not fooled by pandas, which shows columns as attributes."""
    return callable(getattr(value, name, None))


def is_array(values: Any) -> bool:
    """Whether this is a plain NumPy array of numbers, on which NumPy's fast loops can run."""
    kind = type(values)
    is_ndarray = (kind.__module__, kind.__name__) == ("numpy", "ndarray")
    return is_ndarray and values.dtype.kind in "biuf"


def is_sparse(values: Any) -> bool:
    return has_method(values, "tocsr")


def is_lazy(values: Any) -> bool:
    """Whether this is a query that gives a frame once it is collected."""
    return has_method(values, "collect")


def is_pandas(values: Any) -> bool:
    return hasattr(values, "iloc")


def is_polars_frame(values: Any) -> bool:
    return has_method(values, "iter_rows")


def is_arrow(values: Any) -> bool:
    return has_method(values, "to_pylist")


def is_dataset(values: Any) -> bool:
    """Whether this is a Hugging Face Dataset."""
    return has_method(values, "with_format") and not isinstance(values, Mapping)


def is_dataset_column(values: Any) -> bool:
    return type(values).__name__ == "Column" and is_dataset(getattr(values, "source", None))


def is_ordered(values: Any) -> bool:
    """Whether this holds rows in an order, as text, sets, mappings and scalars do not."""
    if (shape := shape_of(values)) is not None:
        return shape != ()
    return isinstance(values, Iterable) and not isinstance(values, (str, bytes, Set, Mapping))


# Shapes, column names and indexes


def shape_of(values: Any) -> tuple[int, ...] | None:
    """The shape, or None for a container that has none, such as a list."""
    shape = getattr(values, "shape", None)
    if shape is None or isinstance(shape, Mapping):  # a DatasetDict has one for each split
        return None
    if is_dataset(values):  # its format may hide some columns
        return shape[0], len(frame_names(values) or ())
    return tuple(shape)


def row_count(rows: Any) -> int:
    # A sparse matrix has a shape and no length.
    return int(shape[0]) if (shape := shape_of(rows)) else len(rows)


def frame_names(table: Any) -> list[Hashable] | None:
    """The column names of a frame, Arrow table or Dataset; None for any other container."""
    if is_pandas(table):
        return list(table.columns) if table.ndim == 2 else None
    if is_dataset(table) and not table.format["output_all_columns"]:
        return list(table.format["columns"])
    names = getattr(table, "column_names", None)
    names = getattr(table, "columns", None) if names is None else names
    return None if names is None or isinstance(names, Mapping) else list(names)


def index_keys(*columns: Any) -> Any:
    """The index of the first pandas object among these, if there is one."""
    return next((column.index for column in columns if is_pandas(column)), None)


def declared_order(column: Any) -> list[Any] | None:
    """The values, first to last, of an ordered Categorical, an Enum or an ordered dictionary.

    None for a column that declares no order. Some of the values may be in no row.
    """
    if is_pandas(column) or is_polars_frame(column):
        if column.shape[1:] == (1,):
            column = column.iloc[:, 0] if is_pandas(column) else column.to_series()
    elif is_arrow(column) and len(frame_names(column) or ()) == 1:
        column = column.column(0)
    if hasattr(getattr(column, "dtype", None), "pyarrow_dtype"):
        column = sys.modules["pyarrow"].array(column)
    if is_arrow(column):
        if not getattr(getattr(column, "type", None), "ordered", False):
            return None
        chunks = column.unify_dictionaries().chunks if hasattr(column, "chunks") else [column]
        return list(chunks[0].dictionary.to_pylist()) if chunks else []
    dtype: Any = getattr(column, "dtype", None)
    if type(dtype).__name__ == "Enum" or getattr(dtype, "ordered", None) is True:
        return list(dtype.categories)
    return None


def is_reordered(keys: Any, other: Any) -> bool:
    """Whether two indexes hold the same keys in another order."""
    if keys is None or other is None or len(keys) != len(other) or keys.equals(other):
        return False
    return list(keys) != list(other) and Counter(keys) == Counter(other)


# Reading values


def plain(value: Any) -> Any:
    """NumPy and tensor values as Python ones; a masked value becomes None."""
    if not has_method(value, "tolist"):
        return value
    unit = value.dtype.str[-4:] if type(value).__module__.startswith("numpy") else ""
    if unit not in ("[ns]", "[ps]", "[fs]", "[as]"):
        return value.tolist()
    # `tolist` would give these times as integers. Those finer than a microsecond become text.
    exact = value.reshape(-1)
    rounded = exact.astype(f"{value.dtype.kind}8[us]")
    times, is_finer = rounded.astype("O"), rounded < exact
    times[is_finer] = exact[is_finer].astype("U40")
    return times.reshape(value.shape).tolist()


def unboxed(values: Any) -> Any:
    """A NumPy array or a list, where another library's container can give one."""
    if is_dataset(values):
        values = _dataset_as_arrow(values, frame_names(values))
    if is_dataset_column(values):
        return unboxed(values[:])
    if is_arrow(values):
        return values.to_pylist() if frame_names(values) is None else [*map(list, rows_of(values))]
    if is_polars_frame(values):
        return unboxed(values.to_series()) if values.width == 1 else values.rows()
    if is_pandas(values) and values.shape[1:] == (1,):
        return unboxed(values.iloc[:, 0])
    if is_sparse(values):
        return values.toarray()
    if hasattr(values, "to_numpy"):
        return _exact_values(values)
    if hasattr(values, "__array__") and not hasattr(values, "tolist"):
        return values.__array__()
    return values


def _exact_values(series: Any) -> Any:
    """A series as a NumPy array, or as a list where the array would lose something."""
    dtype: Any = getattr(series, "dtype", None)
    if has_method(dtype, "is_nested") and dtype.is_nested():  # it would gain a dimension
        return series.to_list()
    # NumPy has neither polars' 128-bit integers nor its time zones.
    if str(dtype).endswith("Int128") or getattr(dtype, "time_zone", None):
        return list(series)
    with suppress(ImportError):  # polars runs without NumPy
        values = series.to_numpy()
        # One missing value turns integers into floats, in which those over 2^53 merge.
        is_cast = (
            dtype is not None and values.dtype.kind == "f" and "float" not in str(dtype).lower()
        )
        return list(series) if is_cast and (values != values).any() else values
    return series


def _dataset_as_arrow(dataset: Any, names: Sequence[Hashable] | None) -> Any:
    """The stored values of some columns, without any transform or decoding of images."""
    return dataset.with_format("arrow", columns=names)[:]


def first_cell(column: Any) -> Any:
    """The first row's value, as a Python one. None if there is no row, or this is no column."""
    is_column = (shape_of(column) or ())[1:] in ((), (1,)) and not is_sparse(column)
    if not (is_column and (can_slice(column) or is_arrow(column) or is_dataset_column(column))):
        return None
    rows = plain(unboxed(slice_rows(column, 0, 1))) if is_ordered(column) else []
    first = plain(next(iter(rows), None))
    is_boxed = frame_names(column) is not None and (is_arrow(column) or is_dataset(column))
    return first[0] if is_boxed and first else first


def holds_lists(column: Any) -> bool:
    """Whether this is a single column, each of whose cells is a list or array of several."""
    first = None if is_array(column) else first_cell(column)
    return isinstance(first, list) and len(first) > 1


def as_numbers(table: Any) -> Any:
    """A table of scores as a NumPy array where it gives one cheaply, or else as rows."""
    if holds_lists(table):
        names = frame_names(table)
        return column_cells(table, 0, names[0]) if names else plain(unboxed(table))
    if is_dataset(table) or is_arrow(table):
        return unboxed(table)
    if hasattr(table, "to_numpy"):
        return table.to_numpy()
    # NumPy has no bfloat16.
    if hasattr(table, "detach") and "bfloat" not in str(table.dtype):
        return table.detach().cpu().numpy()
    return table


def rows_of(table: Any) -> Any:
    """The rows of a table that is not sparse, to be iterated over once."""
    # Frames are not read as one array, which would round large ids to floats.
    if is_pandas(table):
        return table.itertuples(index=False, name=None) if table.ndim == 2 else table.tolist()
    if is_dataset(table):
        return rows_of(_dataset_as_arrow(table, frame_names(table)))
    if is_polars_frame(table):
        return table.iter_rows()
    if is_arrow(table) and frame_names(table) is not None:
        return zip(*(column.to_pylist() for column in table.columns))
    if has_method(table, "to_list"):
        return table.to_list()
    return table.to_pylist() if is_arrow(table) else plain(table)


def column_cells(table: Any, position: int, name: Hashable) -> Any:
    """One column of a two-dimensional container as a list; None for any other container."""
    if is_dataset(table):
        return _dataset_as_arrow(table, [name])[name].to_pylist()
    if frame_names(table) is not None:
        if is_pandas(table):
            return table.iloc[:, position].tolist()
        return table[name].to_pylist() if is_arrow(table) else table[name].to_list()
    if is_sparse(table):
        return table.tocsc()[:, [position]].toarray().ravel().tolist()
    return table[:, position].tolist() if len(shape_of(table) or ()) == 2 else None


# Slicing


def by_position(values: Any) -> Any:
    return values.iloc if is_pandas(values) else by_rows(values)


def by_rows(table: Any) -> Any:
    """The same table, in a form that gives rows quickly."""
    return table.tocsr() if is_sparse(table) else table


def can_slice(values: Any) -> bool:
    """Whether `slice_rows` is cheaper than iterating."""
    return is_dataset(values) or (hasattr(values, "__array__") and hasattr(values, "__getitem__"))


def slice_rows(values: Any, start: int, stop: int) -> Any:
    """A run of rows, or none if the container cannot be indexed."""
    if is_dataset(values):
        return values.with_format("arrow", columns=frame_names(values))[start:stop]
    rows = by_position(values)
    return rows[start:stop] if hasattr(rows, "__getitem__") else []
