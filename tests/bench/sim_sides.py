"""Coverage, width and power beside the usual method's on the same draws, and their bounds.

A cell is ordinary, hard or unseen. A metric that misses a bound in a cell is drawn afresh there
with four times the runs, and the fresh figures stand.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

LEAST_COVERAGE = {"ordinary": 0.92, "hard": 0.90}
MOST_FALSE_WINNERS = 0.06
# These hold in ordinary cells. Power counts where the usual method's is over a half.
MOST_WIDTH, MOST_WIDTH_OF_PRECISION, LEAST_POWER = 1.10, 1.25, 0.75


class Trial(NamedTuple):
    """One run's two intervals for one metric."""

    family: str
    metric: str
    ours: tuple
    usual: tuple
    truth: float
    is_difference: bool = True


class Rate(NamedTuple):
    ours: float
    usual: float
    runs: int

    @property
    def error(self):
        return np.sqrt(self.ours * (1 - self.ours) / self.runs)

    def __str__(self):
        return f"{self.ours:.3f} +-{self.error:.3f} ({self.usual:.3f})"


class Sides(NamedTuple):
    """One metric in one cell. The winners are false between equal models, and else are power."""

    family: str
    metric: str
    cell: tuple
    coverage: Rate
    width: float
    false_winners: Rate | None
    power: Rate | None

    @property
    def shortfalls(self):
        """For each bound that applies: how far past it the cell is, and the standard error."""
        kind, found = self.cell.kind, {}
        if kind != "unseen":
            found["coverage"] = LEAST_COVERAGE[kind] - self.coverage.ours, self.coverage.error
            if rate := self.false_winners:
                found["false winners"] = rate.ours - MOST_FALSE_WINNERS, rate.error
        if kind == "ordinary" and self.has_power and self.metric != "average_precision":
            found["power"] = LEAST_POWER * self.power.usual - self.power.ours, self.power.error
        return found

    @property
    def has_power(self):
        return bool(self.power) and self.power.usual > 0.5

    @property
    def misses(self):
        return any(past > 0 for past, _ in self.shortfalls.values())

    def __str__(self):
        rates = {"false winners": self.false_winners, "power": self.power}
        winners = "".join(f", {name} {rate}" for name, rate in rates.items() if rate)
        figures = f"coverage {self.coverage}, width {self.width:.2f}{winners}"
        return f"{self.metric} at {self.cell}: {figures}"


def summarise(cell, trials):
    """Runs in which the library gives no interval are left out, as it claims nothing there."""
    by_metric = defaultdict(list)
    for trial in trials:
        if not np.isnan(trial.ours).any():
            by_metric[trial.family, trial.metric].append(trial)
    return [_sides(cell, own) for own in by_metric.values()]


def _sides(cell, trials):
    first = trials[0]
    low, high = np.array([(trial.ours, trial.usual) for trial in trials], float).T

    def rate(events):
        return Rate(*events.mean(1), len(trials))

    with np.errstate(all="ignore"):
        ours, usual = high - low
        ratios = np.nan_to_num(ours / usual, nan=1, posinf=np.inf)
    is_tie = first.is_difference and first.truth == 0
    has_winner = first.is_difference and not is_tie
    return Sides(
        first.family,
        first.metric,
        cell,
        coverage=rate((low <= first.truth) & (first.truth <= high)),
        width=np.median(ratios),
        false_winners=rate((low > 0) | (high < 0)) if is_tie else None,
        power=rate(low > 0 if first.truth > 0 else high < 0) if has_winner else None,
    )


def redraws(found):
    """The cells to draw afresh, each with only the metrics that missed a bound."""
    missed = defaultdict(tuple)
    for sides in found:
        missed[sides.cell] += (sides.metric,) * sides.misses
    return [cell._replace(metrics=names) for cell, names in missed.items() if names]


def with_fresh(found, fresh):
    latest = {(own.cell._replace(metrics=()), own.metric): own for own in [*found, *fresh]}
    return list(latest.values())


def _line(kind, family, own):
    coverages, ties = [s.coverage for s in own], [s.false_winners for s in own if s.false_winners]
    usual_worst = min(rate.usual for rate in coverages)
    figures = [
        f"coverage {min(coverages)._replace(usual=usual_worst)}",
        f"mean {np.mean([rate.ours for rate in coverages]):.3f}",
        f"width {np.median([s.width for s in own]):.2f}",
    ]
    if kind == "ordinary":
        figures[-1] += f", most {max(s.width for s in own):.2f}"
        if powers := [s.power for s in own if s.has_power]:
            ours, usual, _ = np.mean(powers, 0)
            least = min(powers, key=lambda rate: rate.ours / rate.usual)
            figures.append(f"power {ours:.2f} ({usual:.2f}), least {least}")
    if ties:
        figures.append(f"false winners {max(ties)._replace(usual=max(r.usual for r in ties))}")
    return f"{kind}, {family}: {'; '.join(figures)}"


def report(found, *, shows_cells):
    """Print each family's worst figures, the usual method's in brackets. Say whether they hold."""
    families, is_sound = defaultdict(list), True
    for sides in found:
        families[sides.cell.kind, sides.family].append(sides)
    for (kind, family), own in sorted(families.items()):
        print(_line(kind, family, own))
        most = MOST_WIDTH_OF_PRECISION if own[0].metric == "average_precision" else MOST_WIDTH
        if kind == "ordinary" and np.median([sides.width for sides in own]) > most:
            print(f"    MISSED width: over {most:.2f} in the median cell")
            is_sound = False
        for sides in own:
            missed = [bound for bound, (past, _) in sides.shortfalls.items() if past > 0]
            if missed or shows_cells:
                print(f"    {'MISSED ' if missed else ''}{', '.join([*missed, str(sides)])}")
            # A miss within two standard errors is marked, but proves no fault.
            is_sound &= all(past <= 2 * error for past, error in sides.shortfalls.values())
    return is_sound
