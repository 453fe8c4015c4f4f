"""Measure coverage, width, power and false claims at level 0.95, and judge each figure.

A figure holds, fails the run, or stands in shortfalls.jsonl, where it fails the run if it gets
worse. To list one, copy its line from the output of --json. The tables give the worst cell, or the
middle one for width and power, with ± one standard error, (the usual method) and [the bound].
"""

import argparse
import os
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from functools import partial
from itertools import islice
from pathlib import Path

# Before NumPy loads: its threads only slow such small arrays down.
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

from . import scenarios, tables, verdicts  # noqa: F401 (importing the scenarios registers them)
from .figures import median_widths
from .running import run_cell
from .scenario import SCENARIOS

SMALL = 0.12
SETS = ("development", "confirmation")


def parse(arguments):
    parser = argparse.ArgumentParser(prog="python -m bench.simulation", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="SCENARIO", help="the default is all of them")
    add("--list", action="store_true", help="name the scenarios, with their CPU time")
    add("--seed", type=int, default=0, help="another seed gives fresh draws")
    add("--jobs", type=int, default=1, help="processes to use; the figures do not depend on it")
    add("--runs", type=float, default=1, metavar="FACTOR", help="multiply every cell's runs")
    add("--small", dest="runs", action="store_const", const=SMALL, help=f"--runs {SMALL}")
    add("--set", choices=SETS, help="run only these cells; the default is both sets")
    add("--cells", action="store_true", help="print every figure of every cell")
    add("--markdown", action="store_true", help="print tables of every scenario")
    add("--overview", action="store_true", help="print the manual's table")
    add("--json", type=Path, metavar="FILE", help="write each figure as a line of JSON")
    add("--read", type=Path, metavar="FILE", help="judge what --json wrote, and draw nothing")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in SCENARIOS]:
        parser.error(f"no scenario is called {', '.join(unknown)}; --list names them")
    if options.runs <= 0 or options.jobs < 1 or options.seed < 0:
        parser.error("--runs and --jobs must be above 0, and --seed at least 0")
    return options


def print_list(chosen):
    for scenario in chosen:
        cells = "+".join(str(len(cells)) for cells in scenario.cells.values() if cells)
        purpose = scenario.simulate.__doc__.splitlines()[0]
        print(f"{scenario.name:24}{scenario.seconds:4.0f} s {cells:>5} cells  {purpose}")
    minutes = sum(scenario.seconds for scenario in chosen) / 60
    print(f"About {minutes:.0f} minutes of one core, and more for each suspect that is redrawn.")


def simulated(chosen, options, shortfalls):
    """Each scenario's name and figures, as soon as it has them."""
    sets = [options.set] if options.set else SETS
    tasks = {s.name: [(s, name, cell) for name in sets for cell in s.cells[name]] for s in chosen}
    run = partial(run_cell, seed=options.seed, scale=options.runs, shortfalls=shortfalls)
    columns = list(zip(*(task for cells in tasks.values() for task in cells)))
    if not columns:
        return
    with ProcessPoolExecutor(options.jobs) if options.jobs > 1 else nullcontext() as pool:
        results = (pool.map if pool else map)(run, *columns)
        for name, cells in tasks.items():
            done = list(islice(results, len(cells)))
            figures = [figure for found, _ in done for figure in found]
            if figures:
                print(f"{name}: {sum(seconds for _, seconds in done):.1f} s", file=sys.stderr)
                yield name, figures + median_widths(figures)


def stored(chosen, options):
    saved = [f for f in verdicts.read_figures(options.read) if options.set in (None, f.cell_set)]
    for scenario in chosen:
        if figures := [figure for figure in saved if figure.scenario == scenario.name]:
            yield scenario.name, figures


def main(arguments=None):
    options = parse(arguments)
    chosen = [SCENARIOS[name] for name in options.names or SCENARIOS]
    if options.list:
        print_list(chosen)
        return 0
    shortfalls = {figure.key: figure for figure in verdicts.read_figures(verdicts.SHORTFALLS)}
    results = stored(chosen, options) if options.read else simulated(chosen, options, shortfalls)
    # A shortened run leaves too many figures open to name each one.
    quiet = [verdicts.HOLDS, verdicts.NO_BOUND, *[verdicts.TOO_FEW] * (options.runs < 1)]
    figures = []
    for name, found in results:
        figures += found
        if options.json:
            options.json.write_text(
                "".join(verdicts.as_json(f, shortfalls) + "\n" for f in figures)
            )
        if options.markdown:
            print(tables.scenario_tables(name, found, shortfalls), end="\n\n", flush=True)
        for figure in found:
            is_notable = not options.markdown and verdicts.verdict(figure, shortfalls) not in quiet
            if options.cells or is_notable:
                print(tables.line(figure, shortfalls), flush=True)
    if not figures:
        sys.exit("No cell was chosen.")
    if options.markdown:
        print(tables.shortfall_table(figures, shortfalls))
    if options.overview:
        print(tables.overview(figures, shortfalls))
    tally = Counter(verdicts.verdict(figure, shortfalls) for figure in figures)
    print("; ".join(f"{name}: {tally[name]}" for name in verdicts.WORST_FIRST if tally[name]))
    return int(tally[verdicts.FAILS] + tally[verdicts.WORSE] > 0)


if __name__ == "__main__":
    sys.exit(main())
