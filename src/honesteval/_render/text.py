"""Blocks as plain text, 80 columns wide, and as Markdown and LaTeX."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, zip_longest
from unicodedata import category, east_asian_width

from .blocks import Block, Heading, Table, visible

WIDTH = 80
_CELL_WIDTH = 36
_GAP = 2
_LATEX_ROWS = 40  # a tabular cannot run over a page
_LATEX = str.maketrans(
    {c: f"\\{c}" for c in "#$%&_{}"}
    | {c: f"{{{c}}}" for c in "[]*-"}  # an argument of the line break before, or a ligature
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r'\texttt{"}'}
    | {"'": r"\textquotesingle{}", "`": r"\textasciigrave{}", ",": "{,}"}
)

# Columns of lines. Each column is padded to one width, but for names on a line of their own.
Panel = list[Sequence[str]]


def to_text(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Table):
            parts += [[s.rstrip() for s in map("".join, zip(*p))] for p in _panels(block)[0]]
        else:
            parts.append(_wrap(block.text, WIDTH - 1))
    return "\n\n".join(map("\n".join, parts))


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


def _panels(table: Table) -> tuple[list[Panel], int]:
    """Panels that fit the width, each with the rows' names, and the lines of their header."""
    rows = [[_wrap(cell, _CELL_WIDTH) for cell in row] for row in (table.header, *table.rows)]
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
    stubs = [name + " " * (margin - width_of(name)) for name in firsts]
    panels: list[Panel] = [[stubs]]
    used = margin
    for column, width in zip(columns, widths):
        width = min(width + _GAP, WIDTH)
        if used + width > WIDTH:
            panels, used = [*panels, [stubs]], margin
        panels[-1].append([" " * (width - width_of(cell)) + cell for cell in column])
        used += width
    return panels, max(map(len, rows[0]))


def to_latex(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if isinstance(block, Table):
            panels, header = _panels(block)
            parts += [tabular for panel in panels for tabular in _tabulars(panel, header)]
        else:
            is_bold = isinstance(block, Heading) or block.is_warning
            font = r"\bfseries" if is_bold else ""
            parts.append(rf"{{\raggedright{font} {visible(block.text).translate(_LATEX)}\par}}")
    return "\n\\medskip\n".join(parts) + "\n"


def _tabulars(panel: Panel, header: int) -> Iterator[str]:
    lines = []
    for line in zip(*panel):
        name, *cells = (cell.strip().translate(_LATEX) for cell in line)
        alone = rf"\multicolumn{{{len(line)}}}{{l}}{{{name}}}"
        lines.append((" & ".join([name, *cells]) if any(cells) else alone) + " \\\\\n")
    for start in range(header, max(len(lines), header + 1), _LATEX_ROWS):
        yield (
            r"{\noindent\footnotesize\setlength{\tabcolsep}{4pt}"
            f"\\begin{{tabular}}{{l{'r' * (len(panel) - 1)}}}\n"
            + "\\hline\n".join(map("".join, ([], lines[:header], lines[start:][:_LATEX_ROWS], [])))
            + r"\end{tabular}\par}"
        )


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
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # GitHub finds addresses after it has undone escapes, so only a comment keeps them text.
    return re.sub(r"(?<=\S)\\@", r"<!---->\\@", text)
