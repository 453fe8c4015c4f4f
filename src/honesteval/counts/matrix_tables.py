"""A confusion matrix's cells as tables and as a picture."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from heapq import nlargest, nsmallest
from itertools import compress, repeat
from operator import ge

from .._inputs.labels import Label
from .._render import figures
from .._render.blocks import Block, Chart, Grid, Heading, Paragraph, Table

_Cells = Mapping[tuple[Label, Label], float]
_LARGEST_GRID = 12


def heading(labels: Sequence[Label], rows: float) -> Block:
    classes = figures.counted(len(labels), "class", "classes")
    return Heading(f"Confusion matrix: {figures.counted(rows, 'row')}, {classes}")


def grid(labels: Sequence[Label], cells: _Cells, unit: str = "rows") -> list[Block]:
    """The whole grid while it is small, and its largest errors after that."""
    write = figures.tally if unit == "rows" else figures.amount
    if len(labels) <= _LARGEST_GRID:
        columns = [*labels, *{predicted for _, predicted in cells if predicted is None}]
        rows = [[str(t), *(write(cells.get((t, p), 0)) for p in columns)] for t in labels]
        corner = "true / predicted" if unit == "rows" else f"by {unit}"
        return [Table([corner, *map(_name, columns)], rows)]
    largest = nlargest(len(labels) + 10, cells.values())
    common = compress(cells, map(ge, cells.values(), repeat(min(largest, default=0))))
    order = {label: index for index, label in enumerate((*labels, None))}
    worst = nsmallest(
        10, ((t, p) for t, p in common if t != p), lambda c: (-cells[c], order[c[0]], order[c[1]])
    )
    kinds = len(cells) - sum((label, label) in cells for label in labels)
    summary = Paragraph(
        f"{_right(labels, cells)} {'rows are' if unit == 'rows' else 'of the weight is'} right. "
        f"The {len(worst)} most common of {figures.counted(kinds, 'kind')} of error "
        "follow; the matrix's to_records() has every cell."
    )
    rows = [[str(t), _name(p), write(cells[t, p])] for t, p in worst]
    return [summary, Table(["true", "predicted", unit], rows)]


def charts(labels: Sequence[Label], cells: _Cells) -> list[Chart]:
    """The rows as a picture; among many classes, those with most errors."""
    errors: Counter[Label] = Counter()
    for (true, predicted), rows in cells.items():
        if true != predicted:
            errors.update({true: rows, predicted: rows})
    worst = sorted(labels, key=lambda label: -errors[label])[:_LARGEST_GRID]
    shown = [label for label in labels if label in worst]
    title = "Confusion matrix" + ("" if shown == [*labels] else f": {len(shown)} worst classes")
    square = [[cells.get((true, predicted), 0) for predicted in shown] for true in shown]
    description = f"{_right(labels, cells)} rows are right."
    return [Grid(title, description, list(map(str, shown)), square)] if shown else []


def _name(predicted: Label) -> str:
    return "(invalid)" if predicted is None else str(predicted)


def _right(labels: Sequence[Label], cells: _Cells) -> str:
    return figures.fraction(sum(cells.get((c, c), 0) for c in labels), sum(cells.values()))
