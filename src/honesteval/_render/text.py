"""Blocks as plain text, 80 columns wide, and as Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import zip_longest
from textwrap import wrap
from unicodedata import combining, east_asian_width

from .blocks import Block, Heading, Table, visible

WIDTH = 80
_CELL_WIDTH = 36
_GAP = "  "


def to_text(blocks: Iterable[Block]) -> str:
    return "\n\n".join(
        _text_table(block)
        if isinstance(block, Table)
        else "\n".join(wrap(visible(block.text), WIDTH - 1, break_on_hyphens=False))
        for block in blocks
    )


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (east_asian_width(c) in "WF") for c in text if not combining(c))


def _text_table(table: Table) -> str:
    """Long cells wrap, and columns that do not fit go on in a panel below."""
    rows = [
        [wrap(visible(cell), _CELL_WIDTH) for cell in row] for row in (table.header, *table.rows)
    ]
    lines = [line for row in rows for line in zip_longest(*row, fillvalue="")]
    names, *columns = zip(*lines)
    margin = max(map(_width, names))
    stubs = [name + " " * (margin - _width(name)) for name in names]
    panels = [stubs]
    for column in columns:
        width = max(map(_width, column))
        cells = [_GAP + " " * (width - _width(cell)) + cell for cell in column]
        if _width(panels[-1][0] + cells[0]) > WIDTH and panels[-1] is not stubs:
            panels.append(stubs)
        panels[-1] = [line + cell for line, cell in zip(panels[-1], cells)]
    return "\n\n".join("\n".join(map(str.rstrip, panel)) for panel in panels)


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown_block, blocks)) + "\n"


def _markdown_block(block: Block) -> str:
    if isinstance(block, Table):
        rule = [":--"] + ["--:"] * (len(block.header) - 1)
        header, *rows = (map(_escape, row) for row in (block.header, *block.rows))
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    # At the start of a line, these would open a list.
    text = re.sub(r"^(\d*)([-+.)])(?=\s|$)", r"\1\\\2", _escape(block.text).strip())
    if isinstance(block, Heading):
        return f"### {text}"
    return f"**{text}**" if block.is_warning else text


def _escape(text: str) -> str:
    markup = r"[\\`*\[\]|~#$@]|(?<![a-z])_|_(?![a-z])|:(?=//)|(?<=www)\."
    text = re.sub(markup, r"\\\g<0>", visible(text))
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
