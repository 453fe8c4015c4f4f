"""Measure coverage, false claims and power: simulate.py [--small] [scenario ...]

Many cells are tried, so luck alone puts some past their bound. Such a cell is drawn
afresh with four times the runs, and that figure stands, better or worse.
"""

import sys
import zlib
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

import numpy as np
import sim_claims
import sim_intervals


class Measured(NamedTuple):
    rate: float
    error: float
    width: float
    spread: float
    cell: tuple


def shortfall(series, rate):
    """How far a rate is past its bound."""
    gaps = [low - rate for name, low in sim_intervals.FLOORS.items() if series.startswith(name)]
    gaps += [rate - high for name, high in sim_claims.CEILINGS.items() if series.startswith(name)]
    return max(gaps, default=-1)


def measure(scenario, cell, runs, is_second=False):
    rng = np.random.default_rng(zlib.crc32(repr((scenario.__name__, cell, runs)).encode()))
    outcomes = defaultdict(list)
    for series, *values in scenario(cell, rng, runs):
        outcomes[series].append([*values, np.nan, np.nan][:3])
    results = []
    for series, rows in outcomes.items():
        events, widths, values = np.array(rows, float).T
        if not runs:  # enumerated
            results += [(series, Measured(r, 0, w, s, cell)) for r, w, s in rows]
        elif len(rows) >= runs / 10:  # else the metric is next to never defined here
            rate = events.mean()
            error = np.sqrt(rate * (1 - rate) / len(rows))
            results.append((series, Measured(rate, error, widths.mean(), values.std(), cell)))
    if runs and not is_second and any(shortfall(s, m.rate) > 0 for s, m in results):
        return measure(scenario, cell, 4 * runs, True)
    return results


def describe(series, cells, is_coverage):
    worst = (min if is_coverage else max)(cells, key=lambda measured: measured.rate)
    line = f"{series:<58} {worst.rate:.3f} +-{worst.error:.3f}"
    if is_coverage:
        line += f"  mean width {np.mean([m.width for m in cells]):.3f}"
    line += f"  at {worst.cell}" + ("  MISSED" if shortfall(series, worst.rate) > 0 else "")
    large = [m for m in cells if is_coverage and 10_000 in m.cell and m.spread > 0]
    if large and not series.startswith("usual"):
        ratios = {m.cell: m.width / (2 * sim_intervals.Z * m.spread) for m in large}
        over = {cell: round(float(ratio), 2) for cell, ratio in ratios.items() if ratio > 1.2}
        line += f"\n    width / spread at 10,000 rows: median {np.median([*ratios.values()]):.2f}"
        line += f", most {max(ratios.values()):.2f} of {len(ratios)} cells; over 1.2: {over}"
    # A miss within two standard errors is marked, but proves no fault.
    return line, all(shortfall(series, m.rate) <= 2 * m.error for m in cells)


def main(arguments):
    is_small, wanted = "--small" in arguments, set(arguments) - {"--small"}
    is_sound = True
    with ProcessPoolExecutor() as pool:
        for module in (sim_intervals, sim_claims):
            jobs = [
                pool.submit(
                    measure, scenario, cell, runs and max(runs // 10, 100) if is_small else runs
                )
                for scenario, cells, runs in module.SCENARIOS
                if not wanted or scenario.__name__ in wanted
                for cell in (cells[1::11] if is_small else cells)
            ]
            by_series = defaultdict(list)
            for job in jobs:
                for series, measured in job.result():
                    by_series[series].append(measured)
            for series, cells in by_series.items():
                line, holds = describe(series, cells, module is sim_intervals)
                print(line, flush=True)
                is_sound &= holds
    return 0 if is_sound else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
