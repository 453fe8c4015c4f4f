"""Cases at the edge of each method: thinned rows, few errors, tiny classes, coarse features."""

from functools import cache
from itertools import product

import numpy as np
from scipy import optimize
from scipy.special import expit, ndtr
from sim_claims import FirstColumn
from sim_intervals import of_estimate
from sim_probabilities import NORMALS, Scorer

import honesteval as he


def thinned_precision(cell, rng, runs):
    """Two equal models, where few negatives stand for many."""
    positives, negatives, shift, design = cell
    y = np.arange(positives + negatives) < positives
    extra = {"prevalence": design} if design < 1 else {"weights": np.where(y, 1, design)}
    for _ in range(runs):
        shared = rng.normal(size=len(y))
        scores = {m: (shared + rng.normal(size=len(y))) / 2**0.5 + shift * y for m in "ab"}
        found = he.compare(y, scores=scores, metric="average_precision", **extra)
        yield "false winner, thinned rows: average precision", found.winner is not None
        if shift == 4:
            scores["b"] -= 2 * y
            found = he.compare(y, scores=scores, metric="average_precision", **extra)
            yield f"power: thinned, 4 apart wins over 2, {cell}", found.winner == "a"


@cache
def timid_twin(gap, boldness):
    """The factor under 1 on the log odds that loses as much as this one over 1."""

    def loss(factor):
        return np.logaddexp(0, -factor * gap * (NORMALS + gap / 2)).mean()

    return optimize.brentq(lambda factor: loss(factor) - loss(boldness), 0.01, 1)


def bold_and_timid(cell, rng, runs):
    rows, gap, boldness = cell
    for _ in range(runs):
        y = rng.random(rows) < 0.5
        odds = gap * (rng.normal(size=rows) + gap * (y - 0.5))
        factors = {"bold": boldness, "timid": timid_twin(gap, boldness)}
        scores = {name: expit(np.clip(f * odds, -34, 34)) for name, f in factors.items()}
        found = he.compare(y, scores=scores, metric="log_loss")
        yield "false winner, few errors: log loss", found.winner is not None


def tiny_classes(cell, rng, runs):
    classes, rows = cell
    y = np.repeat(np.arange(classes), rows)
    for _ in range(runs):
        cv = he.cross_validate(
            FirstColumn(), rng.integers(classes, size=len(y)), y, labels=range(classes)
        )
        yield "false skill, tiny classes in folds", cv.verdict.has_skill


def sharp_gains(cell, rng, runs):
    """A strong model, with the budget near the share of positives."""
    rows, shift, share, budget = cell

    def over_budget(cut):
        return share * ndtr(shift - cut) + (1 - share) * ndtr(-cut) - budget

    recall = ndtr(shift - optimize.brentq(over_budget, -9, 19))
    for _ in range(runs):
        y = rng.random(rows) < share
        gain = he.rank(y, rng.normal(size=rows) + shift * y).gains([budget])[0]
        yield from of_estimate("sharp gains: precision", gain.precision, recall * share / budget)
        yield from of_estimate("sharp gains: recall", gain.recall, recall)


def rare_events(cell, rng, runs):
    rows, expected = cell
    for _ in range(runs):
        chance = rng.uniform(0, 2 * expected / rows, rows)
        found = he.rank(rng.random(rows) < chance, chance).calibration()
        yield "false miscalibration, rare events", found.is_miscalibrated


def coarse_features(cell, rng, runs):
    """Independent rows that repeat by chance; and the same study, oversampled before the split."""
    rows, columns, kind, base = cell

    def warns(X, y):
        study = he.Study(X, y)
        study.add("model", Scorer())
        return any(
            f.code == "duplicates" and f.severity == "warning" for f in study.test().findings
        )

    for _ in range(runs):
        X = (rng.random((rows, columns)) < 0.12) * 1.0
        y = (rng.random(rows) < expit(1.5 * (X.sum(axis=1) - 0.12 * columns) + base)).astype(int)
        X *= rng.lognormal(size=X.shape) if kind == "amounts" else 1
        yield "needless warning: coarse features", warns(X, y)
        copied = np.repeat(np.arange(rows), 1 + 6 * y)
        yield f"power: oversampling is caught, {cell}", warns(X[copied], y[copied])


SCENARIOS = [
    (
        thinned_precision,
        [
            (*sizes, shift, design)
            for sizes, design in (
                ((200, 200), 0.01),
                ((500, 500), 0.001),
                ((300, 3000), 100),
                ((300, 3000), 10),
            )
            for shift in (1, 2.5, 4)
        ],
        200,
    ),
    (bold_and_timid, [*product([100, 300, 1000], [3, 5], [2, 3])], 300),
    (tiny_classes, [(20, 10), (77, 10), (150, 10), (200, 5)], 100),
    (sharp_gains, [*product([300, 2000], [2.5, 3.5, 5], [0.08, 0.1, 0.37], [0.1, 0.5])], 200),
    (rare_events, [*product([100], [0.05, 0.1, 0.15, 0.3, 0.6, 1.2, 2.5])], 1000),
    (coarse_features, [*product([1000, 4000], [4, 15, 30], ["flags", "amounts"], [-1, -4])], 40),
]
FLOORS = {"sharp gains": 0.92}
CEILINGS = {
    "false winner, thinned rows": 0.06,
    "false winner, few errors": 0.06,
    "false skill, tiny classes in folds": 0.05,
    "false miscalibration, rare events": 0.06,
    "needless warning": 0.01,
}
