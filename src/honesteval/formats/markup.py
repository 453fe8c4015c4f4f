"""Blocks as LaTeX that pdflatex compiles without a package, and as GitHub's Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from operator import add
from unicodedata import lookup, normalize

from .._text import Block, Bold, Heading, Panel, Table, Written, panels_of, visible, written

_MOST_ROWS = 40  # a tabular cannot run over a page
_HEADING_SIZES = {1: r"\Large", 2: r"\bigskip\large"}

_ASCII = (
    {c: f"\\{c}" for c in "#$%&_{}"}
    | {c: f"{{{c}}}" for c in "[]*-"}  # an argument of the line break before, or a ligature
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", '"': r'\texttt{"}'}
    | {"'": r"\textquotesingle{}", "`": r"\textasciigrave{}", ",": "{,}"}
)
# Signs that pdflatex has only in maths.
_SIGNS = (
    {"\u2264": r"\leq", "\u2265": r"\geq", "\u2260": r"\neq", "\u2248": r"\approx"}
    | {"\u2212": "-", "\u221e": r"\infty", "\u221a": r"\surd", "\u2208": r"\in"}
    | {"\u2194": r"\leftrightarrow", "\u21d2": r"\Rightarrow", "\u2206": r"\Delta"}
    | {chr(0x2080 + digit): f"_{digit}" for digit in range(10)}
    | {chr(0x2070 + digit): f"^{digit}" for digit in (0, *range(4, 10))}
)
# Latin letters and quotation marks that LaTeX's default font encoding lacks, and T1 has.
_T1 = (
    {normalize("NFC", f"{vowel}\u0328"): rf"\k{{{vowel}}}" for vowel in "aeiouAEIOU"}
    | {"\u00f0": r"\dh", "\u00d0": r"\DH", "\u00fe": r"\th", "\u00de": r"\TH"}
    | {"\u0111": r"\dj", "\u0110": r"\DJ", "\u014b": r"\ng", "\u014a": r"\NG"}
    | {"\u00ab": r"\guillemotleft", "\u00bb": r"\guillemotright", "\u201e": r"\quotedblbase"}
    | {"\u2039": r"\guilsinglleft", "\u203a": r"\guilsinglright", "\u201a": r"\quotesinglbase"}
)
_ESCAPES = str.maketrans(
    _ASCII
    | {sign: rf"\ensuremath{{{{{command}}}}}" for sign, command in _SIGNS.items()}
    | {letter: rf"{{\fontencoding{{T1}}\selectfont{command}}}" for letter, command in _T1.items()}
)
_GREEK_NAMES = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau "
    "upsilon phi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
)


def _greek_letter(name: str) -> str:
    case = "SMALL" if name.islower() else "CAPITAL"
    return lookup(f"GREEK {case} LETTER {name.upper().replace('LAMBDA', 'LAMDA')}")


_GREEK = {_greek_letter(name): rf"\ensuremath{{\{name}}}" for name in _GREEK_NAMES.split()}


def to_latex(blocks: Iterable[Block]) -> str:
    parts = []
    for block in written(blocks):
        if isinstance(block, Table):
            panels, header_lines = panels_of(block)
            parts += [tabular for panel in panels for tabular in _tabulars(panel, header_lines)]
            continue
        font, ending = r"\bfseries", ""
        if not isinstance(block, Heading):
            font = font if block.is_warning else ""
        elif block.level in _HEADING_SIZES:
            font, ending = _HEADING_SIZES[block.level] + font, r"\nopagebreak"
        parts.append(rf"{{\raggedright{font} {_latex_text(block.text)}\par}}{ending}")
    return "\n\\medskip\n".join(parts) + "\n"


def to_booktabs(
    table: Table,
    *,
    beneath: Sequence[Sequence[str]] = (),
    footer: Sequence[Sequence[str]] = (),
    notes: Sequence[str] = (),
) -> str:
    """One tabular for a paper, never wrapped or split. It needs the booktabs package.

    `beneath` gives each row a second line in small type. `footer` follows a rule, and `notes`
    stand under the last one.
    """
    rows, columns = list(map(_row, table.rows)), "l" + "r" * (len(table.header) - 1)
    if beneath:
        rows = ["\\addlinespace\n".join(map(add, rows, map(_small_row, beneath)))]
        columns = "@{}" + r"@{\hspace{0.7em}}".join(columns) + "@{}"
    parts = [_row(table.header), "".join(rows), "".join(map(_row, footer))]
    body = "\\midrule\n".join(filter(None, parts))
    across = rf"\multicolumn{{{len(table.header)}}}{{p{{0.6\linewidth}}}}"
    body += "\\bottomrule\n"
    body += "".join(rf"{across}{{\footnotesize {_latex_text(note)}}} \\" + "\n" for note in notes)
    return f"\\begin{{tabular}}{{{columns}}}\n\\toprule\n{body}\\end{{tabular}}\n"


def _small_row(cells: Sequence[str]) -> str:
    small = (cell and rf"{{\scriptsize {cell}}}" for cell in map(_latex_cell, cells))
    return " & ".join(small) + " \\\\\n"


def _latex_text(text: str) -> str:
    escaped = normalize("NFC", visible(text)).translate(_ESCAPES)
    return re.sub("[\u0370-\u03ff\u1f00-\u1fff]+", _greek_as_maths, escaped)


def _greek_as_maths(run: re.Match[str]) -> str:
    """Symbols become maths. A run with any other Greek letter is a word, and is left whole."""
    return "".join(map(_GREEK.__getitem__, run[0])) if set(run[0]) <= set(_GREEK) else run[0]


def _latex_cell(text: str) -> str:
    escaped = _latex_text(text).strip()
    return rf"\textbf{{{escaped}}}" if isinstance(text, Bold) and escaped else escaped


def _row(cells: Sequence[str]) -> str:
    return " & ".join(map(_latex_cell, cells)) + " \\\\\n"


def _tabulars(panel: Panel, header_lines: int) -> Iterator[str]:
    lines = [
        _row(line)
        if any(map(str.strip, line[1:]))
        else rf"\multicolumn{{{len(line)}}}{{l}}{{{_latex_cell(line[0])}}} \\" + "\n"
        for line in zip(*panel)
    ]
    for start in range(header_lines, max(len(lines), header_lines + 1), _MOST_ROWS):
        header, rows = lines[:header_lines], lines[start : start + _MOST_ROWS]
        yield (
            r"{\noindent\footnotesize\setlength{\tabcolsep}{4pt}"
            f"\\begin{{tabular}}{{l{'r' * (len(panel) - 1)}}}\n"
            + "\\hline\n".join(map("".join, ([], header, rows, [])))
            + r"\end{tabular}\par}"
        )


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_markdown_block, written(blocks))) + "\n"


def _markdown_block(block: Written) -> str:
    if isinstance(block, Table):
        rule = [":--"] + ["--:"] * (len(block.header) - 1)
        header, *rows = (map(_markdown_cell, row) for row in (block.header, *block.rows))
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    # At the start of a line, these would open a list.
    text = re.sub(r"^(\d*)([-+.)])(?=\s|$)", r"\1\\\2", _markdown_text(block.text).strip())
    if isinstance(block, Heading):
        return f"{'#' * block.level} {text}"
    return f"**{text}**" if block.is_warning else text


def _markdown_cell(text: str) -> str:
    is_bold = isinstance(text, Bold) and text.strip()
    return f"**{_markdown_text(text).strip()}**" if is_bold else _markdown_text(text)


def _markdown_text(text: str) -> str:
    markup = r"[\\`*\[\]|~#$@]|(?<![a-z])_|_(?![a-z])|:(?=//)|(?<=www)\."
    text = re.sub(markup, r"\\\g<0>", visible(text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # GitHub finds addresses after it has undone escapes, so only a comment keeps them text.
    return re.sub(r"(?<=\S)\\@", r"<!---->\\@", text)
