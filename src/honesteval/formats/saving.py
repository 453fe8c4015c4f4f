"""A result in each format, and in a file."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, NamedTuple

from .._text import MODEL, Block, Chart, Heading, Paragraph, Table
from ..errors import InputError
from ..intervals import Estimate
from ..result import Key, Result, blocks_of, contents_of, has_json
from .axes import draw
from .drawing import by_name, of_model
from .files import to_csv, to_json, write_whole
from .flat import count_of_warnings, flattened
from .html import to_fragment, to_page
from .latex import to_latex
from .markdown import to_markdown
from .plain_words import plain_warning
from .svg import to_svg


@dataclass(frozen=True)
class Output:
    """What the public methods of `Result` hand over to this folder."""

    result: Result

    def markdown(self) -> str:
        return to_markdown(blocks_of(self.result))

    def latex(self) -> str:
        return to_latex(blocks_of(self.result))

    def fragment(self) -> str:
        return to_fragment(contents_of(self.result))

    def page(self) -> str:
        return to_page(_for_any_reader(contents_of(self.result)))

    def charts(self) -> dict[str, Chart]:
        return by_name(block for block in contents_of(self.result) if isinstance(block, Chart))

    def flat(
        self,
        estimates: Iterable[tuple[Key, Estimate]],
        figures: Iterable[tuple[Key, float]],
        prefix: str,
    ) -> dict[str, float]:
        counted = dict([*figures, *count_of_warnings(self.result)])
        if not (flat := flattened(estimates, counted.items(), prefix)):
            raise InputError(
                f"This {type(self.result).__name__} has no figures to track. Use to_records()."
            )
        return flat

    def plot(self, ax: Any, name: str | None) -> None:
        if not hasattr(ax, "set_xlabel"):
            raise InputError(
                f"ax is of type {type(ax).__name__}, and plot needs one matplotlib Axes. Make it "
                "with fig, ax = plt.subplots(), then call plot(ax) or plot(ax, name)."
            )
        if not (charts := self.charts()):
            raise InputError(
                f"This {type(self.result).__name__} has no chart. Print it for its figures."
            )
        if name is None:
            name = next(iter(charts))
        if not isinstance(name, str) or name not in charts:
            raise InputError(
                f"name is {name!r:.60}, which is none of this result's charts. Choose from "
                f"{', '.join(map(repr, charts))}."
            )
        model = getattr(self.result, "name", MODEL)
        draw(of_model(charts[name], model), ax, _caution(self.result, model))

    def save(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, (str, os.PathLike)):
            raise InputError(f"path is {path!r:.60}; give a file's name, such as 'report.html'.")
        found = _FORMATS.get(os.path.splitext(path)[1].lower())
        if not (found and found.suits(self.result)):
            suffixes = [suffix for suffix, own in _FORMATS.items() if own.suits(self.result)]
            raise InputError(
                f"path is {os.fspath(path)!r}, whose suffix names no format of this "
                f"{type(self.result).__name__}. End it in one of {', '.join(suffixes)}."
            )
        write_whole(path, found.write(self.result))


def _for_any_reader(blocks: list[Block]) -> list[Block]:
    """The opening's warnings are in plain words. They stand in full at the end."""
    opening = list(takewhile(lambda block: not isinstance(block, Table), blocks))
    page, in_full = list(blocks), []
    for position, block in enumerate(opening):
        if isinstance(block, Paragraph) and plain_warning(block):
            page[position] = Paragraph(plain_warning(block), block.is_warning)
            in_full.append(block)
    return [*page, Heading("The warnings in full", 2), *in_full] if in_full else page


def _first_chart(result: Result) -> str:
    return to_svg(
        next(iter(Output(result).charts().values())), alone=True, caution=_caution(result)
    )


def warning_codes(result: object) -> list[str]:
    """For the formats that have no room for a warning's message."""
    findings = getattr(result, "findings", ())
    return list(dict.fromkeys(found.code for found in findings if found.severity == "warning"))


def _caution(result: Result, model: str = MODEL) -> list[str]:
    """The lines that a chart carries when it is seen without its page."""
    subject = "" if model == MODEL else f" for {model}"
    return [f"Warning{subject}: {code}" for code in warning_codes(result)]


def _as_csv(result: Any) -> str:
    column = {"warnings": " ".join(codes)} if (codes := warning_codes(result)) else {}
    return to_csv([record | column for record in result.to_records()])


class _Format(NamedTuple):
    """How a result becomes a file's text, and whether it can."""

    write: Callable[[Result], str]
    suits: Callable[[Result], object] = lambda result: True


def _has_records(result: Result) -> bool:
    return type(result).to_records is not Result.to_records


# A new format is one function, from a result or its `contents_of` to text, and one entry here.
_FORMATS = {
    ".html": _Format(lambda result: result.to_html()),
    ".md": _Format(lambda result: result.to_markdown()),
    ".tex": _Format(lambda result: result.to_latex()),
    ".txt": _Format(lambda result: f"{result}\n"),
    ".json": _Format(lambda result: to_json(result.to_dict()), has_json),
    ".csv": _Format(_as_csv, _has_records),
    ".svg": _Format(_first_chart, lambda result: result.charts),
}
