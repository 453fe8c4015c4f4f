"""Run one cell, and draw its suspects again."""

import time
import traceback
from dataclasses import replace
from zlib import crc32

import numpy as np

from .figures import Figure, summarise
from .verdicts import DOUBT, FAILS, TOO_FEW, WORSE, verdict

# Among many cells some miss by luck. So a suspect's first runs are thrown away, and it is judged on
# fresh batches, each this many times as long, which are pooled until they settle it or run out.
BATCH, MOST_BATCHES = 4, 3
FEWEST_RUNS = 5


def run_cell(scenario, cell_set, cell, *, seed, scale, shortfalls):
    """The cell's figures, and the seconds of CPU that they took."""
    start = time.process_time()
    blank = Figure(scenario.name, cell_set, cell.kind, cell.name, runs=0 if scenario.runs else None)
    try:
        figures = _settled(scenario, cell, blank, seed, scale, shortfalls)
    except Exception as error:  # it fails the run, and the other cells go on
        traceback.print_exc(limit=-2)
        series = f"raises {type(error).__name__}"
        figures = [replace(blank, family=series, series=series, value=1, most=0, runs=None)]
    return figures, time.process_time() - start


def _settled(scenario, cell, blank, seed, scale, shortfalls):
    runs = max(round(scenario.runs * scale), FEWEST_RUNS)

    def draw(batch, runs, settings):
        rng = np.random.default_rng([seed, batch, crc32(f"{scenario.name} {cell.name}".encode())])
        return list(scenario.simulate(rng, runs, **settings))

    def is_suspect(figure):
        # A shortened run leaves most figures open, so it follows up only those that look wrong.
        doubted = (FAILS, WORSE, TOO_FEW) if scale >= 1 else (FAILS, WORSE)
        return figure.runs is not None and verdict(figure, shortfalls, DOUBT) in doubted

    figures = summarise(blank, draw(0, runs, cell.settings))
    if not figures:
        raise ValueError(f"{scenario.name} measured nothing at {cell.name}")
    suspects, fresh = {figure.series for figure in figures if is_suspect(figure)}, []
    for batch in range(1, MOST_BATCHES + 1):
        if not suspects:
            break
        drawn = draw(batch, BATCH * runs, _narrowed(cell.settings, suspects))
        fresh += [observation for observation in drawn if observation.series in suspects]
        redrawn = summarise(blank, fresh)
        replaced = {figure.series for figure in redrawn}
        figures = [figure for figure in figures if figure.series not in replaced] + redrawn
        suspects = {
            figure.series
            for figure in redrawn
            if is_suspect(figure) and verdict(figure, shortfalls) not in (FAILS, WORSE)
        }
    return figures


def _narrowed(settings, suspects):
    """Where series are named after a cell's `metrics`, the others need no redraw."""
    metrics = settings.get("metrics", ())
    if suspects <= set(metrics):
        return settings | {"metrics": tuple(name for name in metrics if name in suspects)}
    return settings
