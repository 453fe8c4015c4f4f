"""What a result is made of. Every string in a block is plain text, never markup."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

Pair = tuple[float, float]


class Heading(NamedTuple):
    text: str


class Paragraph(NamedTuple):
    text: str
    is_warning: bool = False


class Table(NamedTuple):
    """The first column names each row; the others hold figures."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]


class Series(NamedTuple):
    """A line, or a marker where there is one point. `bars` makes it dots with (low, high)."""

    name: str
    points: Sequence[Pair]
    is_reference: bool = False
    bars: Sequence[Pair] = ()


class Plot(NamedTuple):
    """Lines over two axes, which start at 0 and end at 1 unless the data differ."""

    title: str
    description: str
    x_label: str
    y_label: str
    series: Sequence[Series]
    y_floor: float | None = None  # lines are cut off below it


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


class Grid(NamedTuple):
    """A square of counts, shaded by each cell's share of its row."""

    title: str
    description: str
    labels: Sequence[str]
    cells: Sequence[Sequence[float]]


Block = Heading | Paragraph | Table
Chart = Plot | Ranges | Grid


def visible(text: str) -> str:
    """Text with line breaks and control characters spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
