"""Measure coverage, false claims and power.

    simulate.py [--small | --modest] [--cells] [scenario ...]

Of many cells, the worst owes much to luck. So each family's five worst cells are drawn afresh
with four times the runs, whether they met their bound or not, and the worst of those stands.
A series is named "family: metric". Those with no bound, such as the usual methods, are drawn once.

--modest and --small run a part of each scenario's cells, fewer times, and redraw only the worst.

The scenarios in SIDE_BY_SIDE are judged as sim_sides.py says. --cells prints each of their cells.
"""

import os
import sys
import zlib
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from typing import NamedTuple

import numpy as np
import sim_choices
import sim_claims
import sim_designs
import sim_differences
import sim_extremes
import sim_intervals
import sim_means
import sim_money
import sim_multilabel
import sim_one_model
import sim_plans
import sim_probabilities
import sim_release
import sim_sides

MODULES = (
    sim_intervals,
    sim_designs,
    sim_claims,
    sim_probabilities,
    sim_choices,
    sim_differences,
    sim_extremes,
    sim_plans,
    sim_release,
    sim_money,
    sim_means,
    sim_multilabel,
)
SIDE_BY_SIDE = [*sim_differences.SIDE_BY_SIDE, *sim_one_model.SIDE_BY_SIDE]
FLOORS = {
    name: bound for module in MODULES for name, bound in getattr(module, "FLOORS", {}).items()
}
CEILINGS = {name: bound for m in MODULES for name, bound in getattr(m, "CEILINGS", {}).items()}


class Measured(NamedTuple):
    series: str
    rate: float
    error: float
    width: float
    spread: float
    cell: tuple
    runs: int

    @property
    def family(self):
        return self.series.split(":")[0]

    @property
    def shortfall(self):
        """How far the rate is past its bound."""
        if self.family in FLOORS:
            return FLOORS[self.family] - self.rate
        return self.rate - CEILINGS[self.family]

    def __str__(self):
        return f"{self.rate:.3f} +-{self.error:.3f}  {self.series} at {self.cell}"


def drawn(scenario, cell, runs):
    rng = np.random.default_rng(zlib.crc32(repr((scenario.__name__, cell, runs)).encode()))
    return scenario(cell, rng, runs)


def measure_sides(scenario, cell, runs):
    return sim_sides.summarise(cell, drawn(scenario, cell, runs))


def report_sides(pool, scenario, cells, runs, shows_cells):
    def measured(cells, runs):
        futures = [pool.submit(measure_sides, scenario, cell, runs) for cell in cells]
        return [sides for future in futures for sides in future.result()]

    found = measured(cells, runs)
    fresh = measured(sim_sides.redraws(found), 4 * runs)
    return sim_sides.report(sim_sides.with_fresh(found, fresh), shows_cells=shows_cells)


def measure(scenario, cell, runs):
    outcomes = defaultdict(list)
    for series, *values in drawn(scenario, cell, runs):
        outcomes[series].append([*values, np.nan, np.nan][:3])
    results = []
    for series, rows in outcomes.items():
        events, widths, values = np.array(rows, float).T
        if not runs:  # enumerated
            results += [Measured(series, r, 0, w, s, cell, 0) for r, w, s in rows]
        elif len(rows) >= runs / 10:  # else the metric is next to never defined here
            rate = events.mean()
            error = np.sqrt(rate * (1 - rate) / len(rows))
            results.append(Measured(series, rate, error, widths.mean(), values.std(), cell, runs))
    return results


@cache
def started(pool, *job):
    """Families often share their worst cells."""
    return pool.submit(measure, *job)


def run(pool, scenario, jobs):
    futures = [started(pool, scenario, cell, runs) for cell, runs in jobs]
    return [measured for future in futures for measured in future.result()]


def describe_widths(cells):
    if np.isnan([m.width for m in cells]).all():
        return
    by_series = grouped(cells, "series")
    means = (
        f"{name.split(': ')[-1]} {np.mean([m.width for m in own]):.3f}"
        for name, own in by_series.items()
    )
    print("    mean width:", ", ".join(means))
    large = [m for m in cells if {10_000, "300 groups"} & set(m.cell) and m.spread > 0]
    for name, own in grouped(large, "series").items():
        ratios = [m.width / (2 * sim_intervals.Z * m.spread) for m in own]
        print(
            f"    large samples, width / spread: median {np.median(ratios):.2f}, "
            f"most {max(ratios):.2f}, {name}"
        )


def grouped(measured, field):
    groups = defaultdict(list)
    for own in measured:
        groups[getattr(own, field)].append(own)
    return groups


def report(pool, scenario, jobs, redrawn):
    """Print a scenario's figures, and say whether they hold."""
    is_sound = True
    for family, cells in grouped(run(pool, scenario, jobs), "family").items():
        if family not in FLOORS and family not in CEILINGS:
            for own in grouped(cells, "series").values():
                is_coverage = not np.isnan(own[0].width)
                width = f"  mean width {np.mean([m.width for m in own]):.3f}" if is_coverage else ""
                print(f"{(min if is_coverage else max)(own, key=lambda m: m.rate)}{width}")
            continue
        ranked = sorted(cells, key=lambda m: -m.shortfall)
        again = list(dict.fromkeys((m.cell, 4 * m.runs) for m in ranked))[:redrawn]
        fresh = [m for m in run(pool, scenario, again) if m.family == family]
        worst = max(fresh or cells, key=lambda m: m.shortfall)
        print(f"{worst}{'  MISSED' if worst.shortfall > 0 else ''}")
        if family in FLOORS:
            describe_widths(cells)
        # A miss within two standard errors is marked, but proves no fault.
        is_sound &= all(m.shortfall <= 2 * m.error for m in fresh)
    return is_sound


def main(arguments):
    is_small, is_modest = "--small" in arguments, "--modest" in arguments
    wanted = set(arguments) - {"--small", "--modest", "--cells"}
    known = [*SIDE_BY_SIDE, *(own for module in MODULES for own in module.SCENARIOS)]
    if unknown := wanted - {scenario.__name__ for scenario, *_ in known}:
        sys.exit(f"No such scenario: {', '.join(sorted(unknown))}")
    jobs = defaultdict(list)
    for module in MODULES:
        for scenario, cells, runs in module.SCENARIOS:
            if is_small:
                cells, runs = cells[1::11], runs and min(max(runs // 10, 50), runs)
            elif is_modest:
                cells, runs = cells[:: 7 if len(cells) > 12 else 1], min(runs, 100)
            if not wanted or scenario.__name__ in wanted:
                jobs[scenario] += [(cell, runs) for cell in cells]
    results = []
    with ProcessPoolExecutor(
        len(os.sched_getaffinity(0)) if sys.platform == "linux" else None
    ) as pool:
        for scenario, cells, runs, small in SIDE_BY_SIDE:
            own = small if is_small else cells
            if own and (not wanted or scenario.__name__ in wanted):
                print(f"== {scenario.__name__}: {len(own)} cells", flush=True)
                results.append(report_sides(pool, scenario, own, runs, "--cells" in arguments))
        for scenario, own in jobs.items():
            print(f"== {scenario.__name__}: {len(own)} cells", flush=True)
            results.append(report(pool, scenario, own, 1 if is_small or is_modest else 5))
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
