"""Charts as SVG. Dashes and shapes tell series apart, so colour is never needed."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import cycle, groupby, product
from math import ceil, floor, isfinite, log10

from .. import _figures as figures
from .._stats.formulas import Pair
from .._text import Chart, Grid, Plot, Ranges, visible, width_of
from .drawing import band_runs, bars_of, floor_of, heights_of, runs_above, shorten

_WIDTH, _LEFT, _RIGHT = 360, 56, 344
_INK = "currentColor"
# Five colours and six dashes or shapes, taken in turn, give 30 pairs before one repeats.
_COLOURS = ("#2f81d6", "#d97a16", "#2a9d78", "#c257b5", "#dc4c4c")
_DASHES = ("none", "7 4", "2 3", "9 3 2 3", "14 3", "6 2 2 2 2 2")
_REFERENCE_DASHES = ("3 3", "10 4", "none", "1 3", "9 3 2 3")
_DOT = "m-4.5 0a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0 -9 0"
_SHAPES: tuple[str, ...] = ("m-4 -4h8v8h-8z", "m0 -5l5 9h-10z", "m-4 -4l8 8m0 -8l-8 8")
_SHAPES += ("m0 -5l5 5l-5 5l-5 -5z", "m0 5l5 -9h-10z", "m-5 0h10m-5 -5v10")

Scale = Callable[[float], float]
# A legend entry: its name, and how to draw its sample at a position.
LegendKey = tuple[str, Callable[[float, float], str]]


def escape(text: str) -> str:
    """Text that stays text inside an element or a double-quoted attribute."""
    text = visible(text).replace("&", "&amp;").replace('"', "&quot;")
    return text.replace("<", "&lt;").replace(">", "&gt;")


def to_svg(chart: Chart, *, alone: bool = False, caution: Sequence[str] = ()) -> str:
    if isinstance(chart, Plot):
        marks, height = _plot(chart)
    elif isinstance(chart, Ranges):
        marks, height = _ranges(chart)
    else:
        marks, height = _grid(chart)
    for line in caution:
        height += 16
        marks.append(
            f'<g fill="#e8590c" font-weight="600">{_text(4, height - 6, line, "start")}</g>'
        )
    standalone = (
        ' xmlns="http://www.w3.org/2000/svg"'
        ' style="color-scheme:light dark;background:Canvas;color:CanvasText"'
    )
    title, description = escape(chart.title), escape(chart.description)
    return (
        f'<svg{standalone if alone else ""} role="img" aria-label="{title}. {description}" '
        f'width="{_WIDTH}" height="{height:.0f}" viewBox="0 0 {_WIDTH} {height:.0f}" '
        f'font-family="system-ui,sans-serif" font-size="11" fill="{_INK}">'
        f"<title>{title}</title>\n<desc>{description}</desc>\n"
        f'<text x="2" y="14" font-size="13" font-weight="600">{title}</text>\n'
        f"{''.join(marks)}</svg>"
    )


def _text(x: float, y: float, text: str, anchor: str = "middle", turn: int = 0) -> str:
    turned = f' transform="rotate({turn} {x:.1f} {y:.1f})"' if turn else ""
    place = f'x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"'
    # The line break keeps the words apart where a viewer strips the tags.
    return f"<text {place}{turned}>{escape(text)}</text>\n"


def _path(points: Iterable[Pair]) -> str:
    return " ".join(point for point, _ in groupby(f"{x:.1f},{y:.1f}" for x, y in points))


def _line(points: Iterable[Pair], style: str) -> str:
    return f'<polyline points="{_path(points)}" fill="none" stroke-linejoin="round" {style}/>'


def _area(outline: Iterable[Pair], colour: str) -> str:
    return f'<polygon points="{_path(outline)}" fill="{colour}" fill-opacity=".2"/>'


def _rule(x1: float, y1: float, x2: float, y2: float) -> str:
    return _line([(x1, y1), (x2, y2)], f'stroke="{_INK}" stroke-opacity=".18"')


def _marker(x: float, y: float, shape: str, fill: str = "none") -> str:
    return f'<path d="M{x:.1f} {y:.1f}{shape}" fill="{fill}" stroke="{_INK}"/>'


def _axis(
    values: Iterable[float], start: float, end: float
) -> tuple[Scale, list[tuple[float, str]], float]:
    """A scale that covers the values, its round ticks as (position, text), and its least value."""
    finite = [value for value in values if abs(value) < 1e300] or [0.0]
    low, high = min(finite), max(finite)
    if low >= 0 and high <= 1 and high - low > 0.6:
        low, high = 0, 1
    if high - low <= max(abs(high) * 1e-12, 1e-300):
        low, high = low - max(abs(low), 1) / 2, high + max(abs(high), 1) / 2
    unit = 10.0 ** floor(log10((high - low) / 5))
    step = next(s * unit for s in (1, 2, 5, 10) if (high - low) / (s * unit) <= 5.001)
    first, last = floor(low / step + 1e-9), ceil(high / step - 1e-9)

    def scale(value: float) -> float:
        share = (value / step - first) / (last - first)
        return start + (end - start) * min(max(share, 0), 1)

    ticks = [index * step for index in range(first, last + 1)]
    return scale, [(scale(tick), f"{tick:,.6g}") for tick in ticks], ticks[0]


def _x_axis(ticks: Sequence[tuple[float, str]], top: float, bottom: float, label: str) -> list[str]:
    marks = [_rule(x, top, x, bottom) + _text(x, bottom + 14, t) for x, t in ticks]
    return [*marks, _text((ticks[0][0] + ticks[-1][0]) / 2, bottom + 30, label)]


def _legend(keys: Iterable[LegendKey], y: float) -> tuple[list[str], float]:
    marks, x = [], 4.0
    for name, sample in keys:
        name = shorten(name, 50)
        width = 38 + 6.2 * width_of(name)
        if x + width > _WIDTH and x > 4:
            x, y = 4, y + 17
        marks += [sample(x + 11, y - 4), _text(x + 27, y, name, "start")]
        x += width
    return marks, y + 8


def _line_key(name: str, style: str, band_colour: str | None) -> LegendKey:
    def sample(x: float, y: float) -> str:
        corners = [(x - 11, y - 5), (x + 11, y - 5), (x + 11, y + 5), (x - 11, y + 5)]
        band = _area(corners, band_colour) if band_colour else ""
        return band + _line([(x - 11, y), (x + 11, y)], style)

    return name, sample


def _marker_key(name: str, shape: str, fill: str = "none") -> LegendKey:
    return name, lambda x, y: _marker(x, y, shape, fill)


def _plot(plot: Plot) -> tuple[list[str], float]:
    top, bottom = 28, 218
    points = [point for series in plot.series for point in series.points]
    across, x_ticks, _ = _axis((x for x, _ in points), _LEFT, _RIGHT)
    cut_at = floor_of(plot)
    up, y_ticks, lowest = _axis((max(y, cut_at) for y in heights_of(plot)), bottom, top)
    # A band that stopped short of the axis would seem to end there.
    least = min(cut_at, lowest)
    marks = _x_axis(x_ticks, top, bottom, plot.x_label)
    for y, tick in y_ticks:
        marks += [_rule(_LEFT, y, _RIGHT, y), _text(_LEFT - 6, y + 4, tick, "end")]
    marks.append(_text(11, (top + bottom) / 2, plot.y_label, turn=-90))
    keys = []
    styles = zip(cycle(_COLOURS), cycle(_DASHES), cycle((_DOT, *_SHAPES[:2], *_SHAPES[3:5], _DOT)))
    references, lone_shapes = cycle(_REFERENCE_DASHES), cycle((_DOT, *_SHAPES))
    for series in plot.series:
        drawn = [(x, y) for x, y in series.points if isfinite(y)]
        if series.bars or len(drawn) == 1:
            colour, _, shape = next(styles) if series.bars else (_INK, "", next(lone_shapes))
            for x, low, high in bars_of(series, least):
                ends = [(across(x), up(low)), (across(x), up(high))]
                marks.append(_line(ends, f'stroke="{colour}" stroke-width="2"'))
            marks += [_marker(across(x), up(y), shape, colour) for x, y in drawn if y >= least]
            keys.append(_marker_key(series.name, shape, colour))
        elif drawn:
            colour, dash, _ = (_INK, next(references), "") if series.is_reference else next(styles)
            weight = 1 if series.is_reference else 2
            style = f'stroke="{colour}" stroke-width="{weight}" stroke-dasharray="{dash}"'
            for stretch in band_runs(series, least):
                lows = [(across(x), up(low)) for x, low, _ in stretch]
                highs = [(across(x), up(high)) for x, _, high in stretch]
                marks.append(_area(lows + highs[::-1], colour))
            for run in runs_above(drawn, least):
                marks.append(_line(((across(x), up(y)) for x, y in run), style))
            keys.append(_line_key(series.name, style, colour if series.band else None))
    legend, height = _legend(keys, bottom + 50)
    return marks + legend, height


def _ranges(chart: Ranges) -> tuple[list[str], float]:
    top, left = 26, 16
    others = [other for row in chart.rows for other in row.others]
    # Captions with very large counts get a line of their own.
    drop = 13 * any(width_of(shorten(row.label, 26) + row.caption) > 48 for row in chart.rows)
    # One value that all rows share is a line across their bars, and needs no room below them.
    is_compact = len(set(others)) <= 1
    pitch, rise = (26 + drop, 8) if is_compact else (52 + drop, 12)
    bottom = top + pitch * len(chart.rows)
    values = [value for row in chart.rows for value in (row.low, row.value, row.high)]
    across, ticks, _ = _axis(values + [value for _, value in others], left, _RIGHT)
    marks = _x_axis(ticks, top, bottom, chart.axis_label)
    looks = cycle(
        [("m0 -6v12", "none")]
        if is_compact
        else [(shape, fill) for fill, shape in product(("none", *_COLOURS), _SHAPES)]
    )
    shapes = dict(zip(dict.fromkeys(name for name, _ in others), looks))
    bar = f'stroke="{_COLOURS[0]}" stroke-width="4"'
    for index, row in enumerate(chart.rows):
        edge = top + pitch * index
        y = edge + 2 * rise + 3 + drop
        label = shorten(row.label, 52 if drop else max(26, 50 - len(row.caption)))
        marks.append(_rule(left, edge, _RIGHT, edge))
        marks.append(_text(left + 4, y - rise - drop, label, "start"))
        marks.append(_text(_RIGHT - 4, y - rise, row.caption, "end"))
        if isfinite(row.low):
            marks.append(_line([(across(row.low), y), (across(row.high), y)], bar))
        if isfinite(row.value):
            marks.append(_marker(across(row.value), y, _DOT, _COLOURS[0]))
        marks += [
            _marker(across(value), y if is_compact else y + 13, *shapes[name])
            for name, value in row.others
            if isfinite(value)
        ]
    keys = [_marker_key(chart.value_name, _DOT, _COLOURS[0])]
    keys += [_marker_key(name, *look) for name, look in shapes.items()]
    legend, height = _legend(keys, bottom + 50)
    return marks + legend, height


def _grid(grid: Grid) -> tuple[list[str], float]:
    size = len(grid.labels)
    names = [shorten(label, 20) for label in grid.labels]
    longest = 6.5 * max(map(width_of, names))
    left, top = 26 + longest, 28
    width, height = (_RIGHT - left) / size, min(80, 240 / size)
    bottom = top + height * size
    marks = [_text(11, (top + bottom) / 2, "true class", turn=-90)]
    texts = [[figures.tally(count) for count in row] for row in grid.cells]
    digits = max(len(text) for row in texts for text in row)
    font = min(14, 1.6 * width / digits)
    for down, row in enumerate(grid.cells):
        y = top + height * down
        marks.append(_text(left - 6, y + height / 2 + 4, names[down], "end"))
        for across, count in enumerate(row):
            x = left + width * across
            shade = 0.05 + 0.55 * count / (sum(row) or 1)
            marks.append(
                f'<rect x="{x:.1f}" y="{y:.1f}" width="{width - 1:.1f}" height='
                f'"{height - 1:.1f}" fill="{_COLOURS[0]}" fill-opacity="{shade:.2f}"/>'
                f'<g font-size="{font:.1f}">'
                f"{_text(x + width / 2, y + height / 2 + 4, texts[down][across])}</g>"
            )
    is_crowded = longest > width
    for across, name in enumerate(names):
        anchor, turn = ("end", -45) if is_crowded else ("middle", 0)
        marks.append(_text(left + width * (across + 0.5), bottom + 14, name, anchor, turn))
    bottom += 32 + (0.7 * longest if is_crowded else 0)
    marks.append(_text((left + _RIGHT) / 2, bottom, "predicted class"))
    return marks, bottom + 8
