"""What a scenario is made of.

A scenario is a generator, `name(rng, runs, **settings)`, that yields an `Interval` or a `Reading`
for each series in each run. A cell is one choice of settings.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

SCENARIOS = {}


class Interval(NamedTuple):
    """One run's 95% limits. The cell's kind sets the bounds, unless `floor` or `widest` does."""

    series: str
    ours: tuple
    truth: float
    usual: tuple | None = None
    family: str = ""  # the series that share a row of the tables, and a median width
    is_difference: bool = False
    floor: float | None = None  # on coverage; the kind's own floor stands if it is higher
    widest: float | None = None  # this cell's most width, over the usual method's


class Reading(NamedTuple):
    """One run's claim, as a bool, or amount, as a float. The bounds are on its mean."""

    series: str
    value: bool | float
    usual: bool | float | None = None
    least: float | None = None
    most: float | None = None


class Cell(NamedTuple):
    kind: str  # ordinary, hard or unseen
    settings: dict

    @property
    def name(self):
        named = (f"{key}={value}" for key, value in self.settings.items() if key != "metrics")
        return " ".join(named)


class Scenario(NamedTuple):
    simulate: Callable
    runs: int  # in each cell; 0 if the scenario is exact and draws nothing
    seconds: float  # of one core, before any redraw
    cells: dict  # by set: development or confirmation

    @property
    def name(self):
        return self.simulate.__name__


def _cell(kind, **settings):
    return Cell(kind, settings)


ordinary, hard, unseen = (partial(_cell, kind) for kind in ("ordinary", "hard", "unseen"))


def scenario(*cells, runs, seconds, confirm=()):
    """Register a scenario. The cells in `confirm` are kept back while a method is developed."""

    def register(simulate):
        sets = {"development": cells, "confirmation": tuple(confirm)}
        SCENARIOS[simulate.__name__] = Scenario(simulate, runs, seconds, sets)
        return simulate

    return register


def limits(estimate):
    return estimate.low, estimate.high
