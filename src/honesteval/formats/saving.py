"""A result in each format, and in a file."""

from __future__ import annotations

import csv
import errno
import io
import json
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import takewhile
from typing import Any

from .._text import MODEL, Block, Chart, Heading, Paragraph, Table
from ..errors import InputError
from ..findings import only_warnings
from ..intervals import Estimate
from ..result import Key, Result, blocks_of, contents_of, has_json
from .axes import draw
from .drawing import by_name, of_model
from .flat import flattened
from .html import to_fragment, to_page
from .markup import to_latex, to_markdown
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
        by_key = dict(figures)
        if warnings := self._warnings():
            by_key[("warnings",)] = len(warnings)
        if not (flat := flattened(estimates, by_key.items(), prefix)):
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
        draw(of_model(charts[name], model), ax, self._caution(model))

    def save(self, path: str | os.PathLike[str]) -> None:
        if not isinstance(path, (str, os.PathLike)):
            raise InputError(f"path is {path!r:.60}; give a file's name, such as 'report.html'.")
        suffix = os.path.splitext(path)[1].lower()
        if suffix not in _WRITERS or not self._offers(suffix):
            raise InputError(
                f"path is {os.fspath(path)!r}, whose suffix names no format of this "
                f"{type(self.result).__name__}. End it in one of "
                f"{', '.join(filter(self._offers, _WRITERS))}."
            )
        _write_whole(path, _WRITERS[suffix](self))

    def csv(self) -> str:
        codes = " ".join(dict.fromkeys(self._warnings()))
        column = {"warnings": codes} if codes else {}
        records = [record | column for record in self.result.to_records()]
        names = list(dict.fromkeys(name for record in records for name in record))
        rows = (names, *(map(record.get, names) for record in records))
        csv.writer(file := io.StringIO()).writerows(map(_csv_cell, row) for row in rows)
        return file.getvalue()

    def svg(self) -> str:
        return to_svg(next(iter(self.charts().values())), alone=True, caution=self._caution(MODEL))

    def _offers(self, suffix: str) -> bool:
        if suffix == ".csv":
            return type(self.result).to_records is not Result.to_records
        if suffix == ".svg":
            return bool(self.charts())
        return suffix != ".json" or has_json(self.result)

    def _warnings(self) -> list[str]:
        """The code of each warning, for the formats that have no room for its message."""
        findings = getattr(self.result, "findings", ())
        return [finding.code for finding in only_warnings(findings)]

    def _caution(self, model: str) -> list[str]:
        """The lines that a chart carries when it is seen without its page."""
        subject = "" if model == MODEL else f" for {model}"
        return [f"Warning{subject}: {code}" for code in dict.fromkeys(self._warnings())]


# A new format is one function that gives a file's text, and one entry here.
_WRITERS: dict[str, Callable[[Output], str]] = {
    ".html": lambda output: output.result.to_html(),
    ".md": lambda output: output.result.to_markdown(),
    ".tex": lambda output: output.result.to_latex(),
    ".txt": lambda output: f"{output.result}\n",
    ".json": lambda output: json.dumps(output.result.to_dict(), indent=2, allow_nan=False),
    ".csv": Output.csv,
    ".svg": Output.svg,
}


def _for_any_reader(blocks: list[Block]) -> list[Block]:
    """The opening's warnings are in plain words. They stand in full at the end."""
    opening = list(takewhile(lambda block: not isinstance(block, Table), blocks))
    page, in_full = list(blocks), []
    for position, block in enumerate(opening):
        if isinstance(block, Paragraph) and plain_warning(block):
            page[position] = Paragraph(plain_warning(block), block.is_warning)
            in_full.append(block)
    return [*page, Heading("The warnings in full", 2), *in_full] if in_full else page


def _csv_cell(value: object) -> str:
    """Empty if undefined, and after an apostrophe if a spreadsheet would run it."""
    text = "" if value is None or value != value else str(value)
    is_formula = re.match(r"(?!-\d*\.?\d+$)\s*[-=+@]", text) and not isinstance(value, float)
    return f"'{text}" if is_formula else text


def _write_whole(path: str | os.PathLike[str], text: str) -> None:
    # UTF-8 has no lone surrogates, so they are spelled out, as `visible` spells them.
    content = text.encode(errors="backslashreplace")
    target = os.path.realpath(os.path.expanduser(path))
    draft = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            mode = os.stat(target).st_mode
            # Renaming ignores the file's permissions, and to root every file is writable.
            if not (mode & 0o222 and os.access(target, os.W_OK)):
                raise PermissionError(errno.EACCES, "The file is read-only")
            os.chmod(draft, mode)
        os.replace(draft, target)
    except OSError as error:
        error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            os.remove(draft)
