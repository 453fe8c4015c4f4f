"""Reading rows that hold any number of labels: sets, lists, or a table of 0 and 1."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import chain, combinations, compress, count, repeat
from operator import lshift, or_
from typing import Any

from .._inputs.arguments import quote, quote_all
from .._inputs.classes import check_spelling, coding_error, in_order, settle_classes
from .._inputs.columns import SIMPLE, by_value, check_ordered, is_missing, missing_error
from .._inputs.containers import (
    as_numbers,
    frame_names,
    holds_lists,
    is_array,
    is_sparse,
    plain,
    shape_of,
    unboxed,
)
from .._inputs.frames import has_default_names, sparse_rows
from .._inputs.labels import (
    MAX_LABELS,
    Coded,
    Label,
    TooManyLabels,
    clean,
    is_fraction,
    read_labels,
)
from .._inputs.shapes import RATERS, SAVED_INDEX, check_no_saved_index, starts_with_row_numbers
from ..errors import InputError
from ..scores.columns import column_classes, table_width
from .counts import mask_of, members_of, numbered

_Rows = (set, frozenset, list, tuple)
# So many columns of flags fit in one of NumPy's integers.
_WORD = 60


@dataclass(frozen=True)
class LabelRows:
    """Each value of `sets` is a tuple of labels; or, from a table, a mask of its columns."""

    sets: Coded
    # The table that they came from, if they did.
    table: Any = None
    width: int = 0

    def __len__(self) -> int:
        return len(self.sets)

    def labels(self) -> list[Label]:
        return list(dict.fromkeys(chain.from_iterable(self.sets.values)))


def read_label_rows(values: Any, name: str, start: int = 0) -> LabelRows:
    """Sets or lists of labels; or a 0/1 array, frame, sparse matrix or list of lists."""
    check_ordered(values, name)
    shape = shape_of(values) or ()
    if len(shape) > 2:
        raise InputError(f"{name} has shape {shape}. Give a table with a column for each label.")
    if len(shape) == 2 and not _is_column_of_sets(values, shape):
        check_width(shape[1], name)
        check_no_saved_index(values, name)
        _check_not_numbered(values, name)
        masks = _read_table(values, name)
        return LabelRows(Coded(masks, range(len(masks))), values, shape[1])
    rows = _checked_rows(plain(unboxed(values)), name)
    try:
        distinct = Coded(*numbered(map(tuple, rows)))
        is_simple = SIMPLE.issuperset(map(type, chain.from_iterable(distinct.values)))
    except TypeError:
        is_simple = False
    if not is_simple:
        distinct = Coded(*numbered(map(_settled, rows, repeat(name), count())))
    label_rows = LabelRows(distinct)
    labels, widths = label_rows.labels(), set(map(len, distinct.values))
    is_lists = not any(issubclass(kind, Set) for kind in set(map(type, rows)))
    is_grid = bool(labels) and is_lists and len(widths) == 1
    if is_grid and not set(labels) <= {0, 1}:
        _check_not_a_table(rows, labels, name)
    elif is_grid:
        if (width := widths.pop()) <= 2:
            raise InputError(
                f"{name} has rows such as {quote(rows[0])}, which could be lists of labels or rows "
                f"of a 0/1 table. For labels, pass [set(row) for row in {name}]. For a table, pass "
                f"an array, or [{{j for j, flag in enumerate(row) if flag}} for row in {name}]."
            )
        check_width(width, name)
        masks = [mask_of(compress(count(), row)) for row in distinct.values]
        return LabelRows(Coded(masks, distinct.codes), rows, width)
    _check_labels(label_rows, labels, name)
    return label_rows


def _check_not_a_table(rows: Sequence[Any], labels: Sequence[Label], name: str) -> None:
    """Refuse rows of one length that are a table of flags with a fault, and no lists of labels."""
    if all(by_value(cell) in (0, 1) for row in rows for cell in row[1:]):
        _check_not_numbered(rows, name)
    if len(rows[0]) > 1 and (set(labels) <= {-1, 0, 1} or set(labels) <= {"0", "1"}):
        for number, row in enumerate(rows):
            _check_flags(row, name, number)


def _check_not_numbered(rows: Any, name: str) -> None:
    if starts_with_row_numbers(rows):
        raise InputError(f"{name} is a table, so it must hold only 0 and 1. {SAVED_INDEX}")


def check_width(width: int, name: str) -> None:
    if not 0 < width <= MAX_LABELS:
        raise TooManyLabels(
            f"{name} has {width:,} labels, but there must be from 1 to {MAX_LABELS:,}. Give a row "
            "for each case and a column for each label, and merge or drop rare labels."
        )


def _is_column_of_sets(table: Any, shape: tuple[int, ...]) -> bool:
    if shape[1] != 1 or not shape[0] or frame_names(table) is None:
        return False
    first = plain(unboxed(table))[0]
    return not is_array(unboxed(table)) and isinstance(plain(first), (*_Rows, str))


def _read_table(table: Any, name: str) -> list[int]:
    """Each row as a mask of the columns that hold 1."""
    table = table if is_sparse(table) else unboxed(as_numbers(table))
    if not is_array(table):
        return list(map(mask_of, _columns_with_one(table, name)))
    is_set = table != 0
    if (is_odd := table != is_set).any():
        row = int(is_odd.any(axis=1).argmax())
        _check_flags(table[row].tolist(), name, row)
    return masks_of_flags(is_set)


def masks_of_flags(flags: Any) -> list[int]:
    """A mask for each row of an array of booleans."""
    masks: list[int] = []
    for start in range(0, flags.shape[1], _WORD):
        columns = flags[:, start : start + _WORD]
        words = (columns @ [1 << column for column in range(columns.shape[1])]).tolist()
        masks = list(map(or_, masks, map(lshift, words, repeat(start)))) if start else words
    return masks


def _columns_with_one(table: Any, name: str) -> Iterator[Iterable[int]]:
    if is_sparse(table):
        for row, (columns, cells) in enumerate(sparse_rows(table.tocsr(copy=True))):
            if cells.count(1) < len(cells):
                _check_flags(cells, name, row)
                columns = list(compress(columns, cells))
            yield columns
        return
    for row, cells in enumerate(plain(table)):
        _check_flags(cells, name, row)
        yield compress(count(), cells)


def _check_flags(cells: Iterable[Any], name: str, row: int) -> None:
    for cell in cells:
        if is_missing(cell):
            raise missing_error(name, row, cell)
        if plain(cell) not in (0, 1):
            raise InputError(
                f"{name} is a table, so it must hold only 0 and 1, but row {row} holds "
                f"{quote(cell)}. {_way_to_flags(plain(cell))}"
            )


def _way_to_flags(cell: Any) -> str:
    if cell == -1:
        return (
            'If -1 means "not annotated", pass each label to evaluate on its own, with only the '
            'rows that are annotated for it. If it means "absent", replace it with 0.'
        )
    if cell in ("0", "1"):
        return "Convert the text to numbers; or, if these are labels, pass each row as a set."
    if is_fraction(cell):
        return "Pass scores as scores=, and give a table only the labels' columns."
    return f"Pass labels as sets, and give a table only the labels' columns. {RATERS}"


def _checked_rows(values: Iterable[Any], name: str) -> list[Any]:
    rows = list(values)
    if set(map(type, rows)).issubset(_Rows):
        return rows
    rows = list(map(plain, rows))
    for number, row in enumerate(rows):
        if isinstance(row, (*_Rows, Set)):
            continue
        if isinstance(row, (str, bytes)):
            way_out = f'Split text first, as in [set(t.split(",")) - {{""}} for t in {name}]'
        elif is_missing(row):
            way_out = (
                "Give set() for a row with no label. pandas reads an empty field as missing, "
                "unless keep_default_na=False"
            )
        elif isinstance(row, Mapping):
            way_out = "Give just the labels that apply, as in {k for k, v in row.items() if v}"
        else:
            way_out = "If every row has just one label, use evaluate"
        raise InputError(
            f"{name} holds {quote(row)} at row {number}, where a set or list of labels is "
            f"expected. {way_out}."
        )
    return rows


def _settled(row: Iterable[Any], name: str, number: int) -> tuple[Label, ...]:
    labels = tuple(None if is_missing(label) else label for label in map(by_value, row))
    try:
        hash(labels)
    except TypeError:
        raise InputError(
            f"{name} holds {quote(row)} at row {number}. Each label must be a hashable value, such "
            "as a number or text."
        ) from None
    return labels


def _check_labels(rows: LabelRows, labels: Sequence[Label], name: str) -> None:
    def row_of(is_at_fault: Iterable[bool]) -> int:
        return rows.sets.codes.index(next(compress(count(), is_at_fault)))

    sets = rows.sets.values
    for label in labels[: MAX_LABELS + 1]:
        if is_missing(label):
            row = row_of(any(map(is_missing, held)) for held in sets)
            raise missing_error(name, row, label, "Take it out: a row with no label is set()")
        if is_fraction(label):
            raise InputError(
                f"{name} holds {quote(label)}, which looks like a score and not a label. Pass "
                "scores as scores=, or cut them at a threshold first."
            )
    check_width(len(labels) or 1, name)
    if any(is_twice := [len(set(held)) < len(held) for held in sets]):
        row = row_of(is_twice)
        raise InputError(
            f"Row {row} of {name} is {quote(list(sets[rows.sets.codes[row]]))}, which names a "
            "label twice. List each label once. A table must hold only 0 and 1, in rows of one "
            f"length. {RATERS}"
        )


def settle_labels(
    declared: tuple[Label, ...] | None, columns: Mapping[str, LabelRows], scores: Any
) -> tuple[tuple[Label, ...], bool]:
    """The labels, and whether they were stated: by `labels=`, or by a table's columns."""
    held = {name: [*map(clean, rows.labels())] for name, rows in columns.items() if not rows.width}
    tables = {name: (rows.table, rows.width) for name, rows in columns.items() if rows.width}
    tables |= {} if scores is None else {"scores": (scores, table_width(scores))}
    if declared is None and not tables:
        every = dict.fromkeys(chain.from_iterable(held.values()))
        if not every:
            raise InputError("No row holds any label. Name the labels with labels=.")
        check_width(len(every), " with ".join(held))
        check_spelling(every, " and ".join(held))
        for true, given in combinations(map(set, held.values()), 2):
            if true.isdisjoint(given) and min(len(true), len(given)) > 1:
                raise coding_error(**held)
        return in_order(every), False
    if declared is None:
        return _labels_of_columns(tables, held), True
    return settle_classes(declared, **held), True


def _labels_of_columns(
    tables: Mapping[str, tuple[Any, int]], held: Mapping[str, Sequence[Label]]
) -> tuple[Label, ...]:
    named = [name for name, (table, _) in tables.items() if _names_its_labels(table)]
    name = next(iter(named or tables))
    table, width = tables[name]
    check_no_saved_index(table, name)
    check_width(width, name)
    used = list(chain.from_iterable(held.values()))
    labels: tuple[Label, ...] = tuple(range(width))
    if named:
        by_text = {str(label): label for label in used}
        names = read_labels(frame_names(table), f"The column names of {name}").values
        labels = tuple(by_text.get(str(column), column) for column in names)
    if len(labels) < width or not set(used) <= set(labels):
        raise InputError(
            f"{name} has {width:,} columns, and which label each is for cannot be told"
            f"{f' from {quote_all(in_order(set(used)))}' if used else ''}. Pass labels= with one "
            "label for each column, in their order."
        )
    return labels


def _names_its_labels(table: Any) -> bool:
    return bool(frame_names(table)) and not (has_default_names(table) or holds_lists(table))


def column_labels(table: Any, width: int, name: str, labels: Sequence[Label]) -> Sequence[Label]:
    """Each column's label: by a frame's names if they are the labels, or else by position."""
    check_no_saved_index(table, name)
    if width != len(labels):
        raise InputError(
            f"{name} has {width:,} columns, but there are {len(labels):,} labels "
            f"({quote_all(labels)}). Give every table one column for each label."
        )
    in_table = column_classes(table, name, labels, ()) or labels
    texts = set(map(str, labels))
    names = frame_names(table) if _names_its_labels(table) else None
    for column, label in zip(names or (), in_table):
        if str(column) in texts and str(column) != str(label):
            raise InputError(
                f"{name} has the column {quote(column)} where {quote(label)} is expected, and "
                "lacks other labels. Name its columns as the labels are named."
            )
    return in_table


def as_masks(rows: LabelRows, name: str, labels: Sequence[Label]) -> Coded:
    """Each set as a mask of its labels' places among `labels`."""
    number, sets = dict(zip(labels, count())), rows.sets.values
    if rows.width:
        in_table = column_labels(rows.table, rows.width, name, labels)
        if tuple(in_table) == tuple(labels):
            return rows.sets
        number, sets = dict(enumerate(map(number.__getitem__, in_table))), [*map(members_of, sets)]
    return Coded([mask_of(map(number.__getitem__, held)) for held in sets], rows.sets.codes)


def check_score_table(values: Any, name: str, start: int = 0) -> Any:
    """Check that the scores form a table. Its cells are read once the labels are known."""
    check_ordered(values, name)
    values = list(values) if isinstance(values, Iterator) else values
    if is_sparse(values):
        raise InputError(f"{name} is sparse. Pass {name}.toarray(), if a gap means a score of 0.")
    is_listed = isinstance(values, (list, tuple)) and values
    shape = (0, *(shape_of(values[0]) or (0,))) if is_listed else shape_of(values) or ()
    if len(shape) != 2 and not holds_lists(values):
        raise InputError(
            f"{name} must be a table with one column for each label. If predict_proba gave a list "
            "with a table for each label, pass numpy.column_stack([p[:, 1] for p in tables])."
        )
    return values
