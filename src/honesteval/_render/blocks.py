"""What a result is made of. Every string in a block is plain text, never markup."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

Pair = tuple[float, float]

# What a model is called until the user names it.
MODEL = "model"


class Heading(NamedTuple):
    """A document's title is level 1, its sections are 2, and a result shown alone is 3."""

    text: str
    level: int = 3


class Paragraph(NamedTuple):
    text: str
    is_warning: bool = False
    # The same for any reader, without advice on arguments. A saved page opens with this.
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


def by_name(charts: Iterable[Chart]) -> dict[str, Chart]:
    """Each chart under a name of its own. A second "roc" is "roc_2"."""
    named: dict[str, Chart] = {}
    for chart in charts:
        name = stem = chart.name or _slug(chart.title)
        repeat = 1
        while name in named:
            repeat += 1
            name = f"{stem}_{repeat}"
        named[name] = chart
    return named


def of_model(chart: Chart, name: str) -> Chart:
    """The chart with the model's name on its lines, to tell them from another model's."""
    if name == MODEL or not isinstance(chart, Plot):
        return chart

    def named(series: Series) -> Series:
        if series.name.partition(",")[0] == MODEL:
            return series._replace(name=name + series.name.removeprefix(MODEL))
        return series if series.is_reference else series._replace(name=f"{name}: {series.name}")

    return chart._replace(series=list(map(named, chart.series)))


def _slug(title: str) -> str:
    """A title's main words. What follows a colon varies with the data, and is left out."""
    words = re.findall(r"\w+", title.partition(":")[0].lower())
    return "_".join(word for word in words if word not in ("against", "the")) or "chart"


def visible(text: str) -> str:
    """Text with line breaks and control characters spelled out."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)
