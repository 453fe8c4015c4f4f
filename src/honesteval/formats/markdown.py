"""Blocks as GitHub's Markdown."""

from __future__ import annotations

import re
from collections.abc import Iterable

from .._text import Block, Bold, Heading, Table, Written, visible, written


def to_markdown(blocks: Iterable[Block]) -> str:
    return "\n\n".join(map(_block, written(blocks))) + "\n"


def _block(block: Written) -> str:
    if isinstance(block, Table):
        rule = [":--"] + ["--:"] * (len(block.header) - 1)
        header, *rows = (map(_cell, row) for row in (block.header, *block.rows))
        return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    # At the start of a line, these would open a list.
    text = re.sub(r"^(\d*)([-+.)])(?=\s|$)", r"\1\\\2", _escape(block.text).strip())
    if isinstance(block, Heading):
        return f"{'#' * block.level} {text}"
    return f"**{text}**" if block.is_warning else text


def _cell(text: str) -> str:
    is_bold = isinstance(text, Bold) and text.strip()
    return f"**{_escape(text).strip()}**" if is_bold else _escape(text)


def _escape(text: str) -> str:
    markup = r"[\\`*\[\]|~#$@]|(?<![a-z])_|_(?![a-z])|:(?=//)|(?<=www)\."
    text = re.sub(markup, r"\\\g<0>", visible(text))
    text = text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    # GitHub finds addresses after it has undone escapes, so only a comment keeps them text.
    return re.sub(r"(?<=\S)\\@", r"<!---->\\@", text)
