"""From the runs of a cell to its figures, each with the bound that it must meet."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import betaincinv, ndtri, stdtrit

from .scenario import Interval

LEAST_COVERAGE = {"ordinary": 0.92, "hard": 0.90}
MOST_FALSE_WINNERS = 0.06
# These two hold in ordinary cells, where the usual method itself covers at least USUAL_COVERAGE.
MOST_WIDTH, LEAST_POWER = 1.10, 0.75
USUAL_COVERAGE = 0.90
# Below this, a share of the usual method's power says little.
USUAL_POWER = 0.5
RELATIVE_WIDTH, RELATIVE_POWER = "width / usual", "power / usual"


@dataclass(frozen=True)
class Figure:
    scenario: str = ""
    cell_set: str = ""
    kind: str = ""
    cell: str = ""
    family: str = ""
    series: str = ""
    measure: str = ""
    value: float = np.nan
    error: float = 0  # one standard error
    runs: int | None = 0  # None for an exact figure
    usual: float | None = None
    least: float | None = None
    most: float | None = None
    is_rate: bool = False
    usual_coverage: float | None = None  # given for the widths that count towards a median

    @property
    def key(self):
        return self.scenario, self.cell, self.series, self.measure

    def limits(self, risk):
        """Limits that each leave `risk` on their far side. For a rate they are exact."""
        if self.runs is None:
            return self.value, self.value
        if self.runs < 2:
            return -np.inf, np.inf
        if not self.is_rate:
            margin = stdtrit(self.runs - 1, 1 - risk) * self.error
            return self.value - margin, self.value + margin
        hits = round(self.value * self.runs)
        misses = self.runs - hits
        low = betaincinv(hits, misses + 1, risk) if hits else 0
        return low, betaincinv(hits + 1, misses, 1 - risk) if misses else 1


def summarise(blank, observations):
    """`blank` is a figure that names the scenario and the cell."""
    by_series = defaultdict(list)
    for observation in observations:
        by_series[observation.series].append(observation)
    figures = []
    for series, runs in by_series.items():
        named = replace(blank, series=series, family=series)
        is_interval = isinstance(runs[0], Interval)
        figures += _of_intervals(named, runs) if is_interval else [_of_readings(named, runs)]
    if blank.kind == "unseen":
        return [replace(figure, least=None, most=None) for figure in figures]
    return figures


def _mean(blank, measure, values, usual=None, **bounds):
    values = np.asarray(values)
    return replace(
        blank,
        measure=measure,
        value=float(values.mean()),
        error=float(values.std() / len(values) ** 0.5),
        runs=None if blank.runs is None else len(values),
        usual=None if usual is None else float(np.mean(usual)),
        is_rate=values.dtype == bool,
        **bounds,
    )


def _of_readings(blank, runs):
    first = runs[0]
    usual = None if first.usual is None else [run.usual for run in runs]
    values = [run.value for run in runs]
    return _mean(blank, "", values, usual, least=first.least, most=first.most)


def _of_intervals(blank, runs):
    """Runs with no interval are left out, as they claim nothing."""
    first = runs[0]
    blank = replace(blank, family=first.family or first.series)
    floor = max(LEAST_COVERAGE.get(blank.kind, 0), first.floor or 0)
    runs = [run for run in runs if not np.isnan(run.ours).any()]
    if not runs:
        return [replace(blank, measure="coverage", least=floor)]
    truth = np.array([run.truth for run in runs])
    # Each has a row for our limits, then one for the usual method's if there is one.
    low, high = np.array([(r.ours, r.usual) if first.usual else (r.ours,) for r in runs], float).T
    coverage = _mean(blank, "coverage", *((low <= truth) & (truth <= high)), least=floor)
    is_compared = first.widest is not None or (
        blank.kind == "ordinary" and (coverage.usual or 0) >= USUAL_COVERAGE
    )
    figures = [coverage]
    with np.errstate(all="ignore"):
        widths = high - low
        if np.isfinite(widths[0]).all():
            figures.append(_mean(blank, "width", widths[0]))
        if first.usual:
            ratios = np.nan_to_num(widths[0] / widths[1], nan=1, posinf=1e6)
            figures.append(_relative_width(blank, ratios, first.widest, coverage.usual))
    if first.is_difference and not truth.any():
        winners = (low > 0) | (high < 0)
        figures.append(_mean(blank, "false winners", *winners, most=MOST_FALSE_WINNERS))
    elif first.is_difference:
        winners = np.where(truth > 0, low > 0, high < 0)
        figures.append(_mean(blank, "power", *winners))
        if is_compared and winners[1].mean() > USUAL_POWER:
            figures.append(_relative_power(blank, *winners))
    return figures


def _relative_width(blank, ratios, widest, usual_coverage):
    # The rank of a median has a standard error of half the root of the runs.
    step = 0.5 / len(ratios) ** 0.5
    below, median, above = np.quantile(ratios, [0.5 - step, 0.5, 0.5 + step]).tolist()
    return replace(
        blank,
        measure=RELATIVE_WIDTH,
        value=median,
        error=(above - below) / 2,
        runs=len(ratios),
        most=widest,
        usual_coverage=usual_coverage if blank.kind == "ordinary" and widest is None else None,
    )


def _relative_power(blank, ours, usual):
    ratio, runs = ours.mean() / usual.mean(), len(ours)
    # One more disputed run keeps the error above 0 where the two always agreed.
    error = (((ours - ratio * usual) ** 2).sum() + 1) ** 0.5 / usual.sum()
    found = {"value": float(ratio), "error": float(error), "runs": runs}
    return replace(blank, measure=RELATIVE_POWER, least=LEAST_POWER, **found)


def median_widths(figures):
    """The bound on width is on each family's median cell, of those that the usual method covers."""
    families = defaultdict(list)
    for figure in figures:
        if figure.usual_coverage is not None:
            families[figure.scenario, figure.cell_set, figure.family].append(figure)
    return [
        _median_width(widths)
        for widths in families.values()
        if any(width.usual_coverage >= USUAL_COVERAGE for width in widths)
    ]


def _median_width(widths):
    values, errors, runs, covered = np.array(
        [(width.value, width.error, width.runs, width.usual_coverage) for width in widths]
    ).T
    # Luck moves the widths, and also decides which cells count. Replays of both give the error.
    rng, shape = np.random.default_rng(0), (400, len(widths))
    coverages = rng.beta(covered * runs + 1, (1 - covered) * runs + 1, shape)
    replays = zip(rng.normal(values, errors, shape), coverages >= USUAL_COVERAGE)
    medians = [np.median(drawn[counts]) if counts.any() else 1 for drawn, counts in replays]
    value = float(np.median(values[covered >= USUAL_COVERAGE]))
    # The replays are skewed where a cell may not count at all.
    error = max(np.std(medians), (value - np.quantile(medians, 0.05)) / ndtri(0.95))
    return replace(
        widths[0],
        cell=f"the median {widths[0].cell_set} cell",
        series=widths[0].family,
        measure=f"median {RELATIVE_WIDTH}",
        value=value,
        error=float(error),
        runs=int(runs.min()),
        most=MOST_WIDTH,
        usual_coverage=None,
    )
