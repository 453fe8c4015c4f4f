"""Output. A result describes itself once, as blocks, and gets every format."""

from __future__ import annotations

import csv
import errno
import io
import json
import os
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from ..errors import InputError
from .blocks import Block, Chart
from .html import to_fragment, to_page
from .svg import to_svg
from .text import to_latex, to_markdown, to_text


class Shown:
    """Text, Markdown, LaTeX, HTML and files, for a class that gives `_blocks`."""

    def _blocks(self) -> list[Block]:
        raise NotImplementedError

    def _charts(self) -> list[Chart]:
        return []

    def _lead(self) -> list[Block]:
        """What HTML alone shows straight after the heading, in larger type."""
        return []

    def __repr__(self) -> str:
        return to_text(self._blocks())

    def _repr_html_(self) -> str:
        return to_fragment(self._blocks(), self._charts(), self._lead())

    def to_markdown(self) -> str:
        """The text and tables as Markdown."""
        return to_markdown(self._blocks())

    def to_latex(self) -> str:
        """The text and tables as LaTeX to include in a document. It needs no package."""
        return to_latex(self._blocks())

    def to_html(self) -> str:
        """A whole page with the charts, which runs no script and fetches nothing."""
        return to_page(self._blocks(), self._charts(), self._lead())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the format that the suffix names, in UTF-8, wholly or not at all."""
        writers: dict[str, Callable[[], str]] = {
            ".html": self.to_html,
            ".md": self.to_markdown,
            ".tex": self.to_latex,
            ".txt": lambda: f"{self}\n",
        }
        if to_dict := getattr(self, "to_dict", None):
            writers[".json"] = lambda: json.dumps(to_dict(), indent=2, allow_nan=False)
        if to_records := getattr(self, "to_records", None):
            writers[".csv"] = lambda: _to_csv(to_records())
        if charts := self._charts():
            writers[".svg"] = lambda: to_svg(charts[0], alone=True)
        suffix = os.path.splitext(path)[1].lower()
        if suffix not in writers:
            raise InputError(
                f"path is {os.fspath(path)!r}, whose suffix names no format. End it "
                f"in one of {', '.join(writers)}."
            )
        _write_whole(path, writers[suffix]().encode())


def _to_csv(records: list[dict[str, Any]]) -> str:
    names = list(dict.fromkeys(name for record in records for name in record))
    rows = (names, *(map(record.get, names) for record in records))
    csv.writer(file := io.StringIO()).writerows(map(_csv_cell, row) for row in rows)
    return file.getvalue()


def _csv_cell(value: object) -> str:
    """Empty if undefined, and after an apostrophe if a spreadsheet would run it."""
    text = "" if value is None or value != value else str(value)
    is_formula = re.match(r"(?!-\d*\.?\d+$)\s*[-=+@]", text) and not isinstance(value, float)
    return f"'{text}" if is_formula else text


def _write_whole(path: str | os.PathLike[str], content: bytes) -> None:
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
