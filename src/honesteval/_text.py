"""What a result is made of, and those blocks as plain text. No string in a block is markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import category, east_asian_width

from ._stats.formulas import Pair

if TYPE_CHECKING:
    from .findings import Finding


# What a model is called until the user names it.
MODEL = "model"


class Heading(NamedTuple):
    """A document's title is level 1, its sections are 2, and a result shown alone is 3."""

    text: str
    level: int = 3


class Paragraph(NamedTuple):
    text: str
    is_warning: bool = False
    # The finding that it states. A saved page opens with that in plain words.
    finding: Finding | None = None
    # What stands before the finding, such as a model's name.
    subject: str = ""
    # The text for a document, if that leaves out advice on what to call.
    plain: str = ""


class Lead(NamedTuple):
    """A plain answer under a heading, in larger type. Only HTML shows it."""

    blocks: Sequence[Block]


class Bold(str):
    """A table's cell that stands out. Plain text puts it between asterisks."""

    __slots__ = ()


class Table(NamedTuple):
    """The first column names each row; the others hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Series(NamedTuple):
    """A line, or a marker where there is one point.

    `bars` and `band` each hold one (low, high) for each point. `bars` draws the points as dots
    with error bars. `band` shades around the line, with a gap wherever a limit is not finite.
    """

    name: str
    points: Sequence[Pair]
    is_reference: bool = False
    bars: Sequence[Pair] = ()
    band: Sequence[Pair] = ()


class Plot(NamedTuple):
    """Lines over two axes, which start at 0 and end at 1 unless the data differ."""

    title: str
    description: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    y_floor: float | None = None  # lines are cut off below it
    name: str = ""  # what `plot` calls it, if not by its title


class Range(NamedTuple):
    """A value with its interval, beside other named values on the same scale."""

    label: str
    caption: str
    value: float
    low: float
    high: float
    others: Sequence[tuple[str, float]]


class Ranges(NamedTuple):
    title: str
    description: str
    axis_label: str
    value_name: str
    rows: Sequence[Range]
    name: str = ""


class Grid(NamedTuple):
    """A square of counts, shaded by each cell's share of its row."""

    title: str
    description: str
    labels: Sequence[str]
    cells: Sequence[Sequence[float]]
    name: str = ""


Chart = Plot | Ranges | Grid
Written = Heading | Paragraph | Table
Block = Written | Lead | Chart


def written(blocks: Iterable[Block]) -> list[Written]:
    """The blocks that the text formats show."""
    return [block for block in blocks if isinstance(block, Written)]


def visible(text: str) -> str:
    """Text with line breaks and control characters spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


WIDTH = 80
_CELL_WIDTH = 36
_GAP = 2
_UNDERLINES = {1: "=", 2: "-"}

# Columns of lines. Each column is padded to one width, but for names on a line of their own.
Panel = list[Sequence[str]]


def to_text(blocks: Iterable[Block]) -> str:
    parts = []
    for block in written(blocks):
        if isinstance(block, Table):
            panels, _ = panels_of(_starred(block))
            parts += [["".join(line).rstrip() for line in zip(*panel)] for panel in panels]
            continue
        lines = _wrap(block.text, WIDTH - 1)
        if isinstance(block, Heading) and block.level in _UNDERLINES:
            lines.append(_UNDERLINES[block.level] * max(map(width_of, lines)))
        parts.append(lines)
    return "\n\n".join(map("\n".join, parts))


def _starred(table: Table) -> Table:
    header, *rows = (
        [f"*{cell}*" if isinstance(cell, Bold) else cell for cell in row]
        for row in (table.header, *table.rows)
    )
    return Table(header, rows)


def width_of(text: str) -> int:
    """The columns that a terminal gives this text."""
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(c) in "WF") for c in text if category(c) not in ("Mn", "Me"))


def _wrap(text: str, width: int) -> list[str]:
    """Lines of at most `width`, but a word is broken only if no line could hold it."""
    text = visible(text).rstrip()
    if width_of(text) <= width:
        return [text]
    lines, used = [""], 0
    for spaces, word in re.findall("( *)([^ ]+)", text):
        for piece in [word] if width_of(word) <= WIDTH else word:
            size = len(spaces) + width_of(piece)
            if used + size <= width:
                lines[-1], used = lines[-1] + spaces + piece, used + size
            else:
                lines[len(lines) - (not used) :], used = [piece], width_of(piece)
            spaces = ""
    return lines


def _like(cell: str, text: str) -> str:
    """The text, in bold if the cell is."""
    return Bold(text) if isinstance(cell, Bold) else text


def panels_of(table: Table) -> tuple[list[Panel], int]:
    """Panels that fit the width, each with the rows' names, and the lines of their header."""
    rows = [
        [[_like(cell, line) for line in _wrap(cell, _CELL_WIDTH)] for cell in row]
        for row in (table.header, *table.rows)
    ]
    widths = [max(map(width_of, chain(*column))) for column in zip(*rows)][1:]
    room = WIDTH - sum(widths) - _GAP * len(widths)
    if room < 0 or max(widths, default=0) <= _CELL_WIDTH:
        room = min(_CELL_WIDTH, max(WIDTH - _GAP - max(widths, default=0), 0))
    for names, *others in rows:
        # A name too long to stand beside the figures goes above them.
        if max(map(width_of, names)) > room:
            for cell in others:
                cell[:0] = [""] * len(names)
    firsts, *columns = zip(*(line for row in rows for line in zip_longest(*row, fillvalue="")))
    margin = max((size for size in map(width_of, firsts) if size <= room), default=0)
    stubs = [_like(name, name + " " * (margin - width_of(name))) for name in firsts]
    panels: list[Panel] = [[stubs]]
    used = margin
    for column, width in zip(columns, widths):
        width = min(width + _GAP, WIDTH)
        if used + width > WIDTH:
            panels, used = [*panels, [stubs]], margin
        panels[-1].append([_like(cell, " " * (width - width_of(cell)) + cell) for cell in column])
        used += width
    return panels, max(map(len, rows[0]))
