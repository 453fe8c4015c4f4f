"""Rows divided into segments by a column that comes later than their labels."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from .._assessment.evidence import Evidence
from .._inputs.classes import check_spelling, in_order
from .._inputs.columns import as_column, is_missing
from .._inputs.containers import declared_order, index_keys, is_array, is_reordered, shape_of
from .._inputs.labels import Label, TooManyLabels, clean, read_labels
from ..errors import InputError
from ..scores.columns import table_width

MAX_SEGMENTS = 1000


def divide_rows(evidence: Evidence, column: Any) -> dict[Label, list[list[int]]]:
    """Each segment's rows in each fold."""
    if not evidence.parts:
        raise InputError(
            "by needs the rows, and a result from totals or from JSON holds none. Evaluate the "
            "rows again, or count each segment on its own."
        )
    if table_width(column) > 1 and shape_of(column):
        raise InputError(
            "column is a table. Pass one column; to cross two, pass list(zip(first, second))."
        )
    first, cells = evidence.parts[0], as_column(column, "column")
    if not is_array(cells) and tuple in set(map(type, cells)):
        cells = list(map(_crossed, cells))
    try:
        coded = read_labels(cells, "column", limit=MAX_SEGMENTS, keep_missing=True)
    except TooManyLabels:
        raise InputError(
            f"column has more than {MAX_SEGMENTS:,} distinct values. Bin it first, as "
            "into age bands."
        ) from None
    check_same_rows(column, "column", len(coded), length=first.length, index=first.any_index)
    check_spelling(coded.values, "column", "If they really are two segments, rename one.")
    by_code: dict[int, list[list[int]]] = defaultdict(lambda: [[] for _ in evidence.parts])
    for fold, part in enumerate(evidence.parts):
        for row, code in enumerate(map(coded.codes.__getitem__, part.positions)):
            by_code[code][fold].append(row)
    members = {coded.values[code]: rows for code, rows in by_code.items()}
    order = *map(clean, declared_order(column) or ()), *in_order(members.keys() - {None}), None
    return {label: members[label] for label in order if label in members}


def _crossed(cell: Any) -> Any:
    """Where one of two crossed columns has no value, the other still tells segments apart."""
    if not isinstance(cell, tuple):
        return cell
    return tuple(None if is_missing(part) else part for part in cell)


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
