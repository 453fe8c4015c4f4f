"""Does a test of the planned size do what the plan says?"""

import numpy as np

import honesteval as he

from ..populations import Population
from ..scenario import Reading, ordinary, scenario
from .differences import compare_all
from .one_model import audit_report, draw_audit

# Plans are for a power of 0.8.
LEAST_POWER, MOST_POWER = 0.75, 0.85
PILOT, GROUP_SIZE = 3000, 10


def draw_pilot(rng, aucs, is_grouped):
    groups = {"groups": PILOT // GROUP_SIZE, "within": 0.2} if is_grouped else {}
    return Population(PILOT, aucs=aucs, **groups).draw(rng)


def resampled(rng, pilot, rows):
    """About so many rows, in whole groups. The pilot is the population, so its luck cancels."""
    size = 1 if pilot.groups is None else GROUP_SIZE
    units = rng.integers(PILOT // size, size=-(-rows // size))
    picked = (size * units[:, None] + np.arange(size)).ravel()
    return pilot.take(picked, None if size == 1 else np.arange(len(picked)) // size)


@scenario(
    ordinary(metric="roc_auc", aucs=(0.9, 0.85)),
    ordinary(metric="log_loss", aucs=(0.9, 0.84)),
    ordinary(metric="f1", aucs=(0.9, 0.9), by=0.08),
    ordinary(metric="accuracy", aucs=(0.9, 0.9), by=0.06, is_grouped=True),
    runs=200,
    seconds=4,
)
def planned_comparison(rng, runs, metric, aucs, by=0, is_grouped=False):
    """The power of a comparison that was planned for 0.8."""
    pilot = draw_pilot(rng, aucs, is_grouped)
    rows = he.rows_needed(compare_all(pilot, metric), by=by).rows
    for _ in range(runs):
        is_shown = bool(compare_all(resampled(rng, pilot, rows), metric).no_worse("0", by=by))
        yield Reading("power", is_shown, least=LEAST_POWER, most=MOST_POWER)


@scenario(ordinary(is_grouped=False), ordinary(is_grouped=True), runs=150, seconds=2)
def planned_report(rng, runs, is_grouped):
    """Plans to pass a bar on accuracy, and for the width of ROC AUC's interval."""
    pilot, bar, width = draw_pilot(rng, (0.96,), is_grouped), 0.82, 0.06
    report = pilot.report(("roc_auc",))
    for_bar = he.rows_needed(report, "accuracy", above=bar).rows
    for_width = he.rows_needed(report, "roc_auc", width=width).rows
    for _ in range(runs):
        gate = resampled(rng, pilot, for_bar).report().passes(accuracy=bar)
        yield Reading("the bar is met", "accuracy" not in gate.failed, least=LEAST_POWER)
        found = resampled(rng, pilot, for_width).report(("roc_auc",))["roc_auc"]
        yield Reading("width / planned", (found.high - found.low) / width, least=0.9, most=1.1)


@scenario(
    ordinary(table=(180, 20, 2, 198), weight=100, metric="precision", bar=0.8),
    ordinary(table=(180, 20, 10, 190), weight=10, metric="recall", bar=0.5),
    confirm=[
        ordinary(table=(120, 30, 3, 297), weight=50, metric="precision", bar=0.7),
        ordinary(table=(200, 50, 8, 242), weight=5, metric="f1", bar=0.72),
    ],
    runs=200,
    seconds=1,
)
def audit_plan(rng, runs, table, weight, metric, bar):
    """How often the gate's bar is met on an audit sample of the size that `rows_needed` gives."""
    pilot = audit_report(np.repeat(np.arange(4), table), weight)
    rows = he.rows_needed(pilot, metric, above=bar).rows
    for _ in range(runs):
        gate = draw_audit(rng, table, weight, rows)[0].passes({metric: bar})
        yield Reading("the bar is met", metric not in gate.failed, least=LEAST_POWER)
        yield Reading("planned rows", float(rows))
