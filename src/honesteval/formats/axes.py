"""Charts on a matplotlib Axes, through its methods alone. Colours come from its own cycle."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import cycle
from math import ceil, isfinite, nan
from typing import Any

from .. import _figures as figures
from .._stats.formulas import Pair
from .._text import Chart, Grid, Plot, Ranges, Series, visible
from .drawing import band_runs, bars_of, floor_of, runs_above, shorten

_DASHES = ("-", "--", ":", "-.")
_REFERENCE_DASHES = ("--", "-.", "-", ":")
_SHAPES = "s^xDv+"
_GREY = "0.45"  # legible on light and dark styles
# Whatever the user's rcParams say, these settings read the escapes of `_plain`.
_TEXT = {"usetex": False, "parse_math": True}


def draw(chart: Chart, ax: Any, caution: Sequence[str] = ()) -> None:
    if isinstance(chart, Plot):
        _plot(chart, ax)
    elif isinstance(chart, Ranges):
        _ranges(chart, ax)
    else:
        _grid(chart, ax)
    ax.set_title(_plain(chart.title), **_TEXT)
    for line in caution:
        _warn(ax, _plain(line))


def _warn(ax: Any, line: str) -> None:
    """In the top left corner, under the warnings of any other result on the Axes."""
    earlier = [text.get_text() for text in ax.texts if text.get_gid() == "warning"]
    if line not in earlier:
        place = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "top"}
        style = {"color": "#e8590c", "size": "small", "weight": "bold", "gid": "warning"}
        ax.annotate(line, (0, 1), (4, -4 - 11 * len(earlier)), **place, **style, **_TEXT)


def _plain(text: str) -> str:
    """Text that matplotlib does not read as mathtext."""
    return visible(text).replace("$", r"\$")


def _key(name: str) -> str:
    """A line's label. A legend leaves out one that is empty or starts with an underscore."""
    label = _plain(shorten(name, 50))
    return f" {label}" if label[:1] in ("", "_") else label


def _legend(ax: Any, **placing: Any) -> None:
    for text in ax.legend(fontsize="small", **placing).get_texts():
        text.set(**_TEXT)


def _columns(points: Sequence[Pair]) -> tuple[list[float], list[float]]:
    return [x for x, _ in points], [y for _, y in points]


def _plot(plot: Plot, ax: Any) -> None:
    least = floor_of(plot)
    dashes, references, shapes = cycle(_DASHES), cycle(_REFERENCE_DASHES), cycle("o" + _SHAPES)
    listed = ax.get_legend_handles_labels()[1]
    for series in plot.series:
        points = [(x, y) for x, y in series.points if isfinite(y)]
        if not points:
            continue
        label = _key(series.name)
        if series.bars or len(points) == 1:
            dots = _columns([(x, y) for x, y in points if y >= least])
            [line] = ax.plot(*dots, linestyle="none", marker=next(shapes), label=label, zorder=3)
            if bars := bars_of(series, least):
                ax.vlines(*zip(*bars), color=line.get_color())
        elif series.is_reference:
            # Results that share the Axes share one entry for "chance".
            label = "_nolegend_" if label in listed else label
            style = {"linestyle": next(references), "color": _GREY, "linewidth": 1}
            _line(ax, series, least, label=label, **style)
        else:
            _line(ax, series, least, label=label, linestyle=next(dashes))
        ax.update_datalim([(points[0][0], 0)])
    ax.autoscale_view()
    if isfinite(least):  # a band that stopped short of the axis would seem to end there
        ax.set_ylim(bottom=least, auto=None)
    ax.set_xlabel(_plain(plot.x_label), **_TEXT)
    ax.set_ylabel(_plain(plot.y_label), **_TEXT)
    if ax.get_legend_handles_labels()[1]:
        _legend(ax, loc="best")


def _line(ax: Any, series: Series, least: float, **style: Any) -> None:
    path: list[Pair] = []
    for run in runs_above([(x, y) for x, y in series.points if isfinite(y)], least):
        path += [(nan, nan), *run]  # matplotlib lifts the pen at nan
    [line] = ax.plot(*_columns(path[1:]), **style)
    for stretch in band_runs(series, least):
        ax.fill_between(*zip(*stretch), color=line.get_color(), alpha=0.2, linewidth=0)


def _ranges(chart: Ranges, ax: Any) -> None:
    rows = chart.rows
    values = [(row.value, y) for y, row in enumerate(rows) if isfinite(row.value)]
    [dots] = ax.plot(*_columns(values), linestyle="none", marker="o", label=_key(chart.value_name))
    others: dict[str, list[Pair]] = {}
    for y, row in enumerate(rows):
        for name, value in row.others:
            if isfinite(value):
                others.setdefault(name, []).append((value, y + 0.25))
    is_shared = len({other for row in rows for other in row.others}) == 1
    for (name, points), shape in zip(others.items(), cycle(_SHAPES)):
        if is_shared:
            ax.plot([points[0][0]] * 2, [-0.5, len(rows) - 0.5], "--", c=_GREY, label=_key(name))
        else:
            ax.plot(*_columns(points), shape, fillstyle="none", label=_key(name))
    bars = [(y, row.low, row.high) for y, row in enumerate(rows) if row.low <= row.high]
    reach = [x for x, _ in values] + [x for points in others.values() for x, _ in points]
    reach = list(filter(isfinite, [*reach, *(end for _, *ends in bars for end in ends)]))
    for y, low, high in bars if reach else ():
        # An interval without an end runs as far as the chart does.
        ax.hlines(y, max(low, min(reach)), min(high, max(reach)), color=dots.get_color(), lw=3)
    between = "\n" if len(rows) <= 8 else "   "
    labels = [_plain(shorten(row.label, 30)) + between + _plain(row.caption) for row in rows]
    ax.set_yticks(range(len(rows)), labels, fontsize="small", **_TEXT)
    ax.set_xlabel(_plain(chart.axis_label), **_TEXT)
    # The rows run downward, and leave room for the legend below them.
    room = 0.04 + 0.1 * ceil((1 + len(others)) / 2)
    ax.set_ylim(len(rows) * (1 + room) - 0.5, -0.5)
    _legend(ax, loc="lower center", ncols=2)


def _grid(grid: Grid, ax: Any) -> None:
    shares = [[count / (sum(row) or 1) for count in row] for row in grid.cells]
    # The scale stops short of dark blue, so that black figures stay legible.
    ax.imshow(shares, cmap="Blues", vmin=0, vmax=1.7, aspect="auto", origin="upper")
    size = "medium" if len(grid.labels) <= 6 else "x-small"
    for down, row in enumerate(grid.cells):
        for across, count in enumerate(row):
            ax.text(across, down, figures.tally(count), ha="center", va="center", c="k", size=size)
    names = [_plain(shorten(label, 20)) for label in grid.labels]
    is_crowded = len(names) * max(map(len, names)) > 36
    turned = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"} if is_crowded else {}
    ax.set_xticks(range(len(names)), names, **turned, **_TEXT)
    ax.set_yticks(range(len(names)), names, **_TEXT)
    ax.set_xlabel("predicted class")
    ax.set_ylabel("true class")
    ax.grid(False)
