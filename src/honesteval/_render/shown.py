"""Output. A result describes itself once, as blocks, and gets every format."""

from __future__ import annotations

import os
from collections.abc import Callable
from itertools import takewhile
from typing import Any, NamedTuple, TypeVar

from ..errors import InputError
from .axes import draw
from .blocks import MODEL, Block, Chart, Heading, Lead, Paragraph, Table, by_name, of_model
from .files import to_csv, to_json, write_whole
from .html import to_fragment, to_page
from .latex import to_latex
from .markdown import to_markdown
from .svg import to_svg
from .text import to_text

_Axes = TypeVar("_Axes")


class Shown:
    """Text, Markdown, LaTeX, HTML, charts and files, for a class that gives `_blocks`."""

    # Whether a document gives its warnings in plain words only, and never in full.
    _is_plain_in_documents = False

    def _blocks(self) -> list[Block]:
        """A heading, then text and tables. A chart among them is drawn where it stands."""
        raise NotImplementedError

    def _charts(self) -> list[Chart]:
        """The charts that follow the blocks. The text formats never build them."""
        return []

    def _lead(self) -> list[Block]:
        """What HTML alone shows straight after the heading, in larger type."""
        return []

    def __repr__(self) -> str:
        return to_text(self._blocks())

    def _repr_html_(self) -> str:
        return to_fragment(contents_of(self))

    @property
    def charts(self) -> list[str]:
        """The names of this result's charts, which `plot` takes, in the order of the page.

        >>> from honesteval import rank
        >>> rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9]).charts
        ['roc', 'pr']
        """
        return list(_charts_of(self))

    def plot(self, ax: _Axes, name: str | None = None) -> _Axes:
        """Draw one chart on a matplotlib Axes. The library itself imports nothing.

        Args:
            ax: The Axes to draw on, from matplotlib 3.6 or later. What it holds is kept, so
                several results' curves can share it, each under its model's name.
            name: One of `charts`. By default, the first.

        Returns:
            The same Axes.

        >>> from honesteval import rank
        >>> ranking = rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.9])
        >>> import matplotlib.pyplot as plt  # doctest: +SKIP
        >>> ranking.plot(plt.gca(), "pr").figure.savefig("pr.png")  # doctest: +SKIP
        """
        if not hasattr(ax, "set_xlabel"):
            raise InputError(
                f"ax is of type {type(ax).__name__}, and plot needs one matplotlib Axes. Make it "
                "with fig, ax = plt.subplots(), then call plot(ax) or plot(ax, name)."
            )
        if not (charts := _charts_of(self)):
            raise InputError(f"This {type(self).__name__} has no chart. Print it for its figures.")
        if name is None:
            name = next(iter(charts))
        if not isinstance(name, str) or name not in charts:
            raise InputError(
                f"name is {name!r:.60}, which is none of this result's charts. Choose from "
                f"{', '.join(map(repr, charts))}."
            )
        model = getattr(self, "name", MODEL)
        draw(of_model(charts[name], model), ax, _caution(self, model))
        return ax

    def to_markdown(self) -> str:
        """The text and tables as GitHub's Markdown.

        Returns:
            Markdown without the charts, in which names and labels are escaped.

        >>> from honesteval import rank
        >>> rank([0, 1], [0.2, 0.7]).roc_curve().to_markdown().splitlines()[0]
        '### ROC curve: 2 rows, 1 positive (50%)'
        """
        return to_markdown(self._blocks())

    def to_latex(self) -> str:
        """The text and tables as LaTeX to include in a document.

        Returns:
            LaTeX without the charts. It needs no package. pdflatex takes most European Latin
            letters, and the common signs and Greek letters of maths. Other text needs XeLaTeX.

        >>> from honesteval import rank
        >>> "begin{tabular}" in rank([0, 1], [0.2, 0.7]).roc_curve().to_latex()
        True
        """
        return to_latex(self._blocks())

    def to_html(self) -> str:
        """A whole page, for a browser or for printing.

        Returns:
            HTML with the charts as SVG. It runs no script and fetches nothing.

        >>> from honesteval import rank
        >>> rank([0, 1], [0.2, 0.7]).to_html().count("<svg")
        2
        """
        return to_page(_for_any_reader(contents_of(self)))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write a file in UTF-8, wholly or not at all.

        Args:
            path: The file, whose suffix names the format. Every result has .html, .md, .tex
                and .txt. One with `to_dict` has .json, one with `to_records` has .csv, and
                one with charts has .svg, for the first of them.

        >>> from tempfile import TemporaryDirectory
        >>> from honesteval import rank
        >>> with TemporaryDirectory() as folder:
        ...     rank([0, 1], [0.2, 0.7]).save(f"{folder}/ranking.html")
        """
        if not isinstance(path, (str, os.PathLike)):
            raise InputError(f"path is {path!r:.60}; give a file's name, such as 'report.html'.")
        found = _FORMATS.get(os.path.splitext(path)[1].lower())
        if not (found and found.suits(self)):
            suffixes = [suffix for suffix, own in _FORMATS.items() if own.suits(self)]
            raise InputError(
                f"path is {os.fspath(path)!r}, whose suffix names no format of this "
                f"{type(self).__name__}. End it in one of {', '.join(suffixes)}."
            )
        write_whole(path, found.write(self))


def contents_of(result: Shown) -> list[Block]:
    """All that a result's page shows, in order."""
    blocks, lead = result._blocks(), result._lead()
    return [*blocks[:1], *([Lead(lead)] if lead else []), *blocks[1:], *result._charts()]


def is_plain_in_documents(result: Shown) -> bool:
    return result._is_plain_in_documents


def _for_any_reader(blocks: list[Block]) -> list[Block]:
    """The opening's warnings are in plain words. They stand in full at the end."""
    opening = list(takewhile(lambda block: not isinstance(block, Table), blocks))
    page, in_full = list(blocks), []
    for position, block in enumerate(opening):
        if isinstance(block, Paragraph) and block.plain:
            page[position] = Paragraph(block.plain, block.is_warning)
            in_full.append(block)
    return [*page, Heading("The warnings in full", 2), *in_full] if in_full else page


def _charts_of(result: Shown) -> dict[str, Chart]:
    return by_name(block for block in contents_of(result) if isinstance(block, Chart))


def _first_chart(result: Shown) -> str:
    return to_svg(next(iter(_charts_of(result).values())), alone=True, caution=_caution(result))


def warning_codes(result: object) -> list[str]:
    """For the formats that have no room for a warning's message."""
    findings = getattr(result, "findings", ())
    return list(dict.fromkeys(found.code for found in findings if found.severity == "warning"))


def _caution(result: Shown, model: str = MODEL) -> list[str]:
    """The lines that a chart carries when it is seen without its page."""
    subject = "" if model == MODEL else f" for {model}"
    return [f"Warning{subject}: {code}" for code in warning_codes(result)]


def _as_csv(result: Any) -> str:
    column = {"warnings": " ".join(codes)} if (codes := warning_codes(result)) else {}
    return to_csv([record | column for record in result.to_records()])


class _Format(NamedTuple):
    """How a result becomes a file's text, and the attribute that it needs for that."""

    write: Callable[[Any], str]
    needs: str = "_blocks"

    def suits(self, result: Shown) -> bool:
        return bool(getattr(result, self.needs, None))


# A new format is one function, from a result or its `contents_of` to text, and one entry here.
_FORMATS = {
    ".html": _Format(lambda result: result.to_html()),
    ".md": _Format(lambda result: result.to_markdown()),
    ".tex": _Format(lambda result: result.to_latex()),
    ".txt": _Format(lambda result: f"{result}\n"),
    ".json": _Format(lambda result: to_json(result.to_dict()), needs="to_dict"),
    ".csv": _Format(_as_csv, needs="to_records"),
    ".svg": _Format(_first_chart, needs="charts"),
}


def jsonable(value: Any) -> Any:
    """Strict JSON: null for undefined, text for infinity and for unusual labels."""
    if isinstance(value, dict):
        return {key: jsonable(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(jsonable, value))
    if isinstance(value, float):
        return None if value != value else value if value - value == 0 else str(value)
    if value is None or type(value) in (str, int, bool):
        return value
    return repr(value)
