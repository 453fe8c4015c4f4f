"""Does a test of the planned size do what the plan says?"""

import numpy as np
from sim_differences import ordinary
from sim_usual import Sample

import honesteval as he

POWER, TOLERANCE = 0.8, 0.05


def resampled(rng, pilot, rows):
    """About so many rows, in whole groups. The pilot is the population, so its luck cancels."""
    size = len(pilot.y) // (pilot.units[-1] + 1)
    units = rng.integers(pilot.units[-1] + 1, size=-(-rows // size))
    picked = (size * units[:, None] + np.arange(size)).ravel()
    groups = None if pilot.groups is None else np.arange(len(picked)) // size
    return Sample(pilot.y[picked], [s[picked] for s in pilot.scores], pilot.threshold, groups, None)


def compared(sample, name):
    if name in ("roc_auc", "log_loss"):
        given = {"scores": dict(zip("ab", sample.scores))}
    else:
        given = {"predictions": dict(zip("ab", map(sample.predictions, sample.scores)))}
    return he.compare(sample.y, metric=name, groups=sample.groups, **given)


def judged(sample):
    return he.evaluate(
        sample.y, scores=sample.scores[0], threshold=sample.threshold, groups=sample.groups
    )


def planned_comparison(cell, rng, runs):
    population, name, by = cell
    pilot = population.draw(rng)
    rows = he.rows_needed(compared(pilot, name), by=by).rows
    for _ in range(runs):
        is_shown = bool(compared(resampled(rng, pilot, rows), name).no_worse("a", by=by))
        yield f"least planned power: {name}, {rows} rows", is_shown
        yield f"most planned power: {name}, {rows} rows", is_shown


def planned_bar(cell, rng, runs):
    population, bar = cell
    pilot = population.draw(rng)
    rows = he.rows_needed(judged(pilot), "accuracy", above=bar).rows
    for _ in range(runs):
        is_shown = judged(resampled(rng, pilot, rows))["accuracy"].low > bar
        yield f"least planned power: {rows} rows", is_shown


def planned_width(cell, rng, runs):
    population, width = cell
    pilot = population.draw(rng)
    rows = he.rows_needed(judged(pilot), "roc_auc", width=width).rows
    found = [judged(resampled(rng, pilot, rows))["roc_auc"] for _ in range(runs)]
    ratio = np.median([own.high - own.low for own in found]) / width
    for own in found:
        yield f"a plan for a width: {rows} rows, median {ratio:.2f} of it", abs(ratio - 1) <= 0.1
        yield f"narrow enough: {width} at {rows} rows", own.high - own.low <= width


PILOT = 4000
GROUPS = {"groups": PILOT // 10, "within": 0.2}
SCENARIOS = [
    (
        planned_comparison,
        [
            (ordinary(PILOT, 0.3, (0.9, 0.86)), "roc_auc", 0),
            (ordinary(PILOT, 0.3, (0.9, 0.9)), "roc_auc", 0.03),
            (ordinary(PILOT, 0.3, (0.9, 0.86), **GROUPS), "roc_auc", 0),
            (ordinary(PILOT, 0.3, (0.9, 0.85)), "log_loss", 0),
            (ordinary(PILOT, 0.3, (0.9, 0.83)), "accuracy", 0),
            (ordinary(PILOT, 0.3, (0.9, 0.9)), "f1", 0.07),
            (ordinary(PILOT, 0.3, (0.9, 0.9), **GROUPS), "accuracy", 0.05),
        ],
        150,
    ),
    (planned_bar, [(ordinary(PILOT, 0.4, (0.96,), **GROUPS), bar) for bar in (0.8, 0.83)], 100),
    (
        planned_width,
        [(ordinary(PILOT, 0.3, (0.9,)), 0.08), (ordinary(PILOT, 0.3, (0.9,), **GROUPS), 0.1)],
        60,
    ),
]
FLOORS = {"least planned power": POWER - TOLERANCE, "a plan for a width": 1}
CEILINGS = {"most planned power": POWER + TOLERANCE}
