"""All that we know of NumPy, pandas, polars, Arrow, SciPy, Hugging Face, PyTorch and JAX.

Their containers are recognised by their methods, so none of these libraries is imported.
"""

from __future__ import annotations

import re
import sys
from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from contextlib import suppress
from copy import copy, deepcopy
from itertools import pairwise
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


def _is_pandas(values: Any) -> bool:
    return hasattr(values, "iloc")


def _is_polars_frame(values: Any) -> bool:
    return has_method(values, "iter_rows")


def _is_arrow(values: Any) -> bool:
    return has_method(values, "to_pylist")


def _is_dataset(values: Any) -> bool:
    """Whether this is a Hugging Face Dataset."""
    return has_method(values, "with_format") and not isinstance(values, Mapping)


def _is_dataset_column(values: Any) -> bool:
    return type(values).__name__ == "Column" and _is_dataset(getattr(values, "source", None))


def is_ordered(values: Any) -> bool:
    """Whether this holds rows in an order, as text, sets, mappings and scalars do not."""
    if (shape := shape_of(values)) is not None:
        return shape != ()
    return isinstance(values, Iterable) and not isinstance(values, (str, bytes, Set, Mapping))


def is_indexed(values: Any) -> bool:
    """Whether rows can be counted and taken from it more than once."""
    is_sequence = hasattr(values, "__getitem__") and hasattr(values, "__len__")
    return is_sequence or shape_of(values) is not None


def is_sequence(values: Any) -> bool:
    """Whether this is a list, array or table, and so could hold one value a row."""
    is_held = isinstance(values, Sequence) or bool(shape_of(values)) or _is_arrow(values)
    return is_held and not isinstance(values, (str, bytes))


# Shapes, column names and indexes


def shape_of(values: Any) -> tuple[int, ...] | None:
    """The shape, or None for a container that has none, such as a list."""
    shape = getattr(values, "shape", None)
    if shape is None or isinstance(shape, Mapping):  # a DatasetDict has one for each split
        return None
    if _is_dataset(values):  # its format may hide some columns
        return shape[0], len(frame_names(values) or ())
    return tuple(shape)


def row_count(rows: Any) -> int:
    # A sparse matrix has a shape and no length.
    return int(shape[0]) if (shape := shape_of(rows)) else len(rows)


def frame_names(table: Any) -> list[Hashable] | None:
    """The column names of a frame, Arrow table or Dataset; None for any other container."""
    if _is_pandas(table):
        return list(table.columns) if table.ndim == 2 else None
    if _is_dataset(table) and not table.format["output_all_columns"]:
        return list(table.format["columns"])
    names = getattr(table, "column_names", None)
    names = getattr(table, "columns", None) if names is None else names
    return None if names is None or isinstance(names, Mapping) else list(names)


def cell_types(values: Any) -> set[str]:
    """What the container calls its floats, such as "float32", with "" for any other type."""
    if _is_dataset(values):
        kinds = [values.features[name] for name in frame_names(values) or ()]
    elif _is_dataset_column(values):
        kinds = [values.features]
    elif _is_arrow(values):
        kinds = [values.type] if frame_names(values) is None else values.schema.types
    elif frame_names(values) is not None and hasattr(values, "dtypes"):
        kinds = list(values.dtypes)
    elif isinstance(values, (array, memoryview)):
        kinds = [{"f": "float32", "e": "float16"}.get(memoryview(values).format)]
    else:
        kinds = [getattr(values, "dtype", "object" if isinstance(values, (list, tuple)) else "")]
    if list(map(str, kinds)) == ["object"]:
        return _types_of_objects(values)
    names = (re.search(r"\b(half)?float\d*", str(kind).lower()) for kind in kinds)
    return {name[0] if name else "" for name in names}


def _types_of_objects(values: Any) -> set[str]:
    """A list of NumPy's scalars or of arrays goes by its first, if all are of one type."""
    cells = values.iloc[:, 0] if _is_pandas(values) and values.ndim == 2 else values
    first = next(iter(cells), None) if is_ordered(cells) else None
    found = cell_types(first)
    return found if found == {""} or len(set(map(type, cells))) == 1 else {""}


def has_default_names(table: Any) -> bool:
    """Whether pandas numbered the columns, because nobody named them."""
    names: Any = table.columns if _is_pandas(table) and table.ndim == 2 else None
    return type(names).__name__ == "RangeIndex" and names.step == 1 and names.name is None


def labelled_grid(table: Any) -> tuple[list[Any], list[Any], list[list[Any]]] | None:
    """A pandas frame's index keys, column names and rows; None for any other container."""
    if not (_is_pandas(table) and table.ndim == 2):
        return None
    return list(table.index), list(table.columns), [*map(list, rows_of(table))]


def index_keys(*columns: Any) -> Any:
    """The index of the first pandas object among these, if there is one."""
    return next((column.index for column in columns if _is_pandas(column)), None)


def declared_order(column: Any) -> list[Any] | None:
    """The values, first to last, of an ordered Categorical, an Enum or an ordered dictionary.

    None for a column that declares no order. Some of the values may be in no row.
    """
    if _is_pandas(column) or _is_polars_frame(column):
        if column.shape[1:] == (1,):
            column = column.iloc[:, 0] if _is_pandas(column) else column.to_series()
    elif _is_arrow(column) and len(frame_names(column) or ()) == 1:
        column = column.column(0)
    if hasattr(getattr(column, "dtype", None), "pyarrow_dtype"):
        column = sys.modules["pyarrow"].array(column)
    if _is_arrow(column):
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
    if _is_dataset(values):
        values = _dataset_as_arrow(values, frame_names(values))
    if _is_dataset_column(values):
        return unboxed(values[:])
    if _is_arrow(values):
        return values.to_pylist() if frame_names(values) is None else [*map(list, rows_of(values))]
    if _is_polars_frame(values):
        return unboxed(values.to_series()) if values.width == 1 else values.rows()
    if _is_pandas(values) and values.shape[1:] == (1,):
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
    if not (is_column and (can_slice(column) or _is_arrow(column) or _is_dataset_column(column))):
        return None
    rows = plain(unboxed(slice_rows(column, 0, 1))) if is_ordered(column) else []
    first = plain(next(iter(rows), None))
    is_boxed = frame_names(column) is not None and (_is_arrow(column) or _is_dataset(column))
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
    if _is_dataset(table) or _is_arrow(table):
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
    if _is_pandas(table):
        return table.itertuples(index=False, name=None) if table.ndim == 2 else table.tolist()
    if _is_dataset(table):
        return rows_of(_dataset_as_arrow(table, frame_names(table)))
    if _is_polars_frame(table):
        return table.iter_rows()
    if _is_arrow(table) and frame_names(table) is not None:
        return zip(*(column.to_pylist() for column in table.columns))
    if has_method(table, "to_list"):
        return table.to_list()
    return table.to_pylist() if _is_arrow(table) else plain(table)


def sparse_rows(matrix: Any) -> Iterator[tuple[list[int], list[Any]]]:
    """Each row's stored columns and values. It sorts the matrix in place, so pass a copy."""
    matrix.sum_duplicates()
    ends, columns, values = (part.tolist() for part in (matrix.indptr, matrix.indices, matrix.data))
    return ((columns[start:end], values[start:end]) for start, end in pairwise(ends))


def stored_per_column(matrix: Any) -> list[int]:
    """How many cells a sparse matrix stores in each column."""
    return [end - start for start, end in pairwise(matrix.tocsc().indptr.tolist())]


def column_cells(table: Any, position: int, name: Hashable) -> Any:
    """One column of a two-dimensional container as a list; None for any other container."""
    if _is_dataset(table):
        return _dataset_as_arrow(table, [name])[name].to_pylist()
    if frame_names(table) is not None:
        if _is_pandas(table):
            return table.iloc[:, position].tolist()
        return table[name].to_pylist() if _is_arrow(table) else table[name].to_list()
    if is_sparse(table):
        return table.tocsc()[:, [position]].toarray().ravel().tolist()
    return table[:, position].tolist() if len(shape_of(table) or ()) == 2 else None


def has_array_columns(table: Any) -> bool:
    """Whether this is a table with rows, whose columns `array_column` can give cheaply."""
    is_known = is_array(table) or _is_pandas(table) or _is_polars_frame(table)
    return is_known and len(table.shape) == 2 and all(table.shape)


def array_column(table: Any, position: int) -> Any:
    """A column of such a table: a NumPy array where it can be one, or else a list."""
    return unboxed(_by_position(table)[:, position])


# Taking and copying


def _by_position(values: Any) -> Any:
    return values.iloc if _is_pandas(values) else by_rows(values)


def by_rows(table: Any) -> Any:
    """The same table, in a form that gives rows quickly."""
    return table.tocsr() if is_sparse(table) else table


def by_columns(table: Any) -> Any:
    """The same table, in a form that gives columns quickly."""
    return table.tocsc() if is_sparse(table) else table


def can_slice(values: Any) -> bool:
    """Whether `slice_rows` is cheaper than iterating."""
    return _is_dataset(values) or (hasattr(values, "__array__") and hasattr(values, "__getitem__"))


def slice_rows(values: Any, start: int, stop: int) -> Any:
    """A run of rows, or none if the container cannot be indexed."""
    if _is_dataset(values):
        return values.with_format("arrow", columns=frame_names(values))[start:stop]
    rows = _by_position(values)
    return rows[start:stop] if hasattr(rows, "__getitem__") else []


def take_rows(rows: Any, positions: Sequence[int]) -> Any:
    """A copy of the rows at checked positions, in the same kind of container."""
    if _is_pandas(rows):
        return rows.take(positions)
    if is_sparse(rows):
        return rows.tocsr()[positions].asformat(rows.format)
    if _is_arrow(rows):
        return _take_arrow(rows, positions)
    if _is_dataset(rows):
        return rows.select(positions)
    if is_array(rows):
        return rows.take(array("q", positions), axis=0)
    if hasattr(rows, "at") and has_method(rows, "__array_namespace__"):  # JAX takes no lists
        return rows[rows.__array_namespace__().asarray(positions, dtype=int)]
    if hasattr(rows, "shape"):
        return rows[positions]
    taken = list(map(rows.__getitem__, positions))
    if isinstance(rows, array):
        return array(rows.typecode, taken)
    return tuple(taken) if isinstance(rows, tuple) else taken


def _take_arrow(rows: Any, positions: Sequence[int]) -> Any:
    try:
        return rows.take(positions) if positions else rows[:0]
    except NotImplementedError:  # Arrow cannot take from its view types
        if frame_names(rows) is not None:
            columns = [_take_arrow(column, positions) for column in rows.columns]
            return type(rows).from_arrays(columns, schema=rows.schema)
        return sys.modules["pyarrow"].array([rows[row].as_py() for row in positions], rows.type)


def take_columns(table: Any, positions: Sequence[int]) -> Any:
    """The columns at these positions, of an array, a frame or a list of rows."""
    if _is_dataset(table) or _is_arrow(table):
        names = frame_names(table) or []
        return select_columns(table, [names[position] for position in positions])
    if shape_of(table) is None:
        return [take_rows(row, positions) for row in table]
    return _by_position(table)[:, positions]


def select_columns(frame: Any, names: list[Hashable]) -> Any:
    """The columns with these names, in this order."""
    if _is_pandas(frame):
        return frame[names]
    if _is_dataset(frame):
        return frame.with_format(None, columns=names).select_columns(names)
    return frame.select(names)


def own_rows(rows: Any) -> Any:
    """A list's or tuple's rows copied, so that an edit of one reaches nobody else."""
    if type(rows) not in (list, tuple) or not rows:
        return rows
    if hasattr(rows[0], "shape"):  # a tensor's shallow copy shares its numbers
        return type(rows)(map(deepcopy, rows))
    return type(rows)(map(copy, rows)) if isinstance(rows[0], (list, dict)) else rows


def snapshot(table: Any) -> Any:
    """The table as it is now. One that lives on disk, or cannot be copied, is itself."""
    if type(table).__name__ == "memmap":
        return table
    if isinstance(table, array):
        return table[:]
    copier = getattr(type(table), "copy", None) or getattr(type(table), "clone", None)
    return own_rows(copier(table) if copier else table)
