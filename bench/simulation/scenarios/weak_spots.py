"""The search for weak spots among many columns."""

import numpy as np
from scipy.special import ndtr

import honesteval as he

from ..scenario import Reading, hard, ordinary, scenario

COLUMNS, GROUP_SIZE = 20, 10
USUAL_ERRORS = 0.08


def _table(rng, rows):
    """Half of the columns are measurements, and the others have 2 to 11 categories."""
    categories = rng.integers(np.arange(2, 2 + COLUMNS // 2), size=(rows, COLUMNS // 2))
    return np.c_[rng.random((rows, COLUMNS // 2)), categories]


@scenario(
    ordinary(rows=5000),
    ordinary(rows=5000, weak_errors=0.14),
    ordinary(rows=1000, design="weights"),
    ordinary(rows=1000, design="groups"),
    hard(rows=300),
    confirm=[ordinary(rows=1000, classes=5)],
    runs=200,
    seconds=130,
)
def weak_spots(rng, runs, rows, weak_errors=USUAL_ERRORS, design="plain", classes=2):
    """Every row errs on 0.08, but that the first column's top quarter errs on `weak_errors`."""
    for _ in range(runs):
        X, luck, arguments = _table(rng, rows), rng.normal(size=rows), {}
        if design == "weights":
            arguments["weights"] = rng.lognormal(0, 0.7, rows)
        if design == "groups":  # a group's rows share their cells, and half of their luck
            groups = arguments["groups"] = np.arange(rows) // GROUP_SIZE
            X, luck = X[groups], (luck + rng.normal(size=rows)[groups]) / 2**0.5
        y = 1 * (rng.random(rows) < 0.2) if classes == 2 else rng.integers(classes, size=rows)
        is_wrong = ndtr(luck) < np.where(X[:, 0] >= 0.75, weak_errors, USUAL_ERRORS)
        spots = he.evaluate(y, (y + is_wrong) % classes, **arguments).weak_spots(X)
        columns = [column for (column, _), _ in spots.differs]
        if weak_errors > USUAL_ERRORS:
            is_found = any(c == 0 and "or more" in band for (c, band), _ in spots.differs)
            yield Reading("the weak spot is found", is_found, least=0.85)
            yield Reading("another column is named", any(columns), most=0.06)
        else:
            yield Reading("a false weak spot", bool(columns), most=0.06)
