"""What a chart shows, whether SVG or matplotlib draws it, and a report's own charts."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise
from math import inf, isfinite

from .. import _figures as figures
from .._assessment.metric import CountMetric
from .._assessment.task import task_of
from .._stats.formulas import Pair
from .._text import MODEL, Chart, Plot, Range, Ranges, Series, width_of
from ..costs import prices_of
from ..report import Evaluation

# A place across the chart, and the lower and upper limits there.
Limits = tuple[float, float, float]


def shorten(text: str, most: int) -> str:
    """Cut from the middle, as long labels often differ only at an end."""
    keep = max((most - 2) * len(text) // (2 * width_of(text) or 1), 1)
    return text if width_of(text) <= most else f"{text[:keep]}..{text[-keep:]}"


def heights_of(plot: Plot) -> list[float]:
    """Every height that the chart should reach, but for its floor. Zero is always one."""
    limits = [y for series in plot.series for pair in (*series.bars, *series.band) for y in pair]
    return [0, *(y for series in plot.series for _, y in series.points), *limits]


def floor_of(plot: Plot) -> float:
    """Where the chart is cut off, or -inf if nothing falls below its floor."""
    floor = -inf if plot.y_floor is None else plot.y_floor
    return floor if any(y < floor for y in heights_of(plot)) else -inf


def runs_above(points: Sequence[Pair], least: float) -> list[list[Pair]]:
    """The stretches of a line that are not below `least`, each cut where it crosses."""
    path = [points[0]]
    for (x1, y1), (x2, y2) in pairwise(points):
        if (y1 < least) != (y2 < least):
            path.append((x1 + (x2 - x1) * (least - y1) / (y2 - y1), least))
        path.append((x2, y2))
    return [list(run) for is_low, run in groupby(path, lambda p: p[1] < least) if not is_low]


def bars_of(series: Series, least: float) -> list[Limits]:
    """The error bars, cut off at `least`. A lone point's band is a bar."""
    limits = [(x, *bar) for (x, _), bar in zip(series.points, series.bars or series.band)]
    return [_cut_off(bar, least) for bar in limits if _is_finite(bar)]


def band_runs(series: Series, least: float) -> list[list[Limits]]:
    """The stretches of a band whose limits are finite, cut off at `least`."""
    limits = [(x, *ends) for (x, _), ends in zip(series.points, series.band)]
    runs = (list(run) for is_finite, run in groupby(limits, _is_finite) if is_finite)
    return [[_cut_off(place, least) for place in _with_crossings(run, least)] for run in runs]


def _with_crossings(run: Sequence[Limits], least: float) -> list[Limits]:
    """Add a place wherever a limit crosses `least`, so that cutting off bends no edge."""
    path = [run[0]]
    for before, after in pairwise(run):
        ends = zip(before[1:], after[1:])
        for share in sorted((least - a) / (b - a) for a, b in ends if (a < least) != (b < least)):
            x, low, high = (a + (b - a) * share for a, b in zip(before, after))
            path.append((x, low, high))
        path.append(after)
    return path


def _is_finite(limits: Limits) -> bool:
    return all(map(isfinite, limits))


def _cut_off(limits: Limits, least: float) -> Limits:
    x, low, high = limits
    return x, max(low, least), max(high, least)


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


def _slug(title: str) -> str:
    """A title's main words. What follows a colon varies with the data, and is left out."""
    words = re.findall(r"\w+", title.partition(":")[0].lower())
    return "_".join(word for word in words if word not in ("against", "the")) or "chart"


def of_model(chart: Chart, name: str) -> Chart:
    """The chart with the model's name on its lines, to tell them from another model's."""
    if name == MODEL or not isinstance(chart, Plot):
        return chart

    def named(series: Series) -> Series:
        if series.name.partition(",")[0] == MODEL:
            return series._replace(name=name + series.name.removeprefix(MODEL))
        return series if series.is_reference else series._replace(name=f"{name}: {series.name}")

    return chart._replace(series=list(map(named, chart.series)))


def baseline_charts(result: Evaluation) -> list[Chart]:
    """A report against its baselines. A metric that is no share, such as cost, is drawn apart."""
    if not (result.is_judged and result.baselines):
        return []
    task, goal = task_of(result.counts), result.estimates.settings.goal
    wanted = [
        *([prices_of(result.costs).cost] if result.costs else ()),
        *(goal.charted(task) if goal else ()),
        *(task[name] for name in task.charted),
    ]
    metrics = {metric.name: metric for metric in wanted if isinstance(metric, CountMetric)}.values()
    apart = [[metric] for metric in metrics if metric.lower_is_better or metric.bounds[1] > 1]
    shares = [metric for metric in metrics if [metric] not in apart]
    return [_against_baselines(result, together) for together in (*apart, shares)]


def _against_baselines(result: Evaluation, metrics: Sequence[CountMetric]) -> Chart:
    rules = result.baselines.standings()
    rows = []
    for metric in metrics:
        estimate = result[metric.name]
        caption = f"{estimate:.3f} ({metric.counts_beside(result.counts)})"
        others = [(rule, metric.of_counts(counts)) for rule, counts in rules]
        rows.append(
            Range(metric.title, caption, estimate.value, estimate.low, estimate.high, others)
        )
    return Ranges(
        "Against the baselines" + (" (lower is better)" if metrics[0].lower_is_better else ""),
        "; ".join(f"{row.label} {row.caption}" for row in rows),
        f"value, with its {figures.percent(result.level)} interval",
        result.name,
        rows,
    )
