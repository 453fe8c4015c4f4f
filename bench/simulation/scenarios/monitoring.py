"""A model that is watched week after week."""

import numpy as np
from scipy.special import expit

import honesteval as he

from ..scenario import Reading, hard, ordinary, scenario

COSTS = he.Costs(fn=10, fp=1)
# Reports take longer to make than to monitor, so the runs of a cell draw their periods from one
# stock, and use each in about this many runs. Each run has its own release, whose luck lasts.
USES = 6


def counts(rng, rows, fall, share=0.1, recall=0.8, costs=None):
    positives = rng.binomial(rows, share)
    tp, fp = rng.binomial(positives, recall - fall), rng.binomial(rows - positives, 0.05)
    table = he.Counts(tp=tp, fp=fp, fn=positives - tp, tn=rows - positives - fp)
    return he.evaluate_counts(table, costs=costs)


def groups(rng, rows, fall, size=10):
    """A group's rows share their chance of being positive, and of being wrong."""
    group = np.arange(rows) // size
    common, hard_to_tell = rng.normal(size=(2, rows // size))[:, group]
    y = rng.random(rows) < expit(common - 1)
    is_wrong = rng.random(rows) < expit(hard_to_tell - 1.7) + fall * y
    return he.evaluate(y, y ^ is_wrong, groups=group)


def classes(rng, rows, fall):
    """The rarest of six classes is absent from a third of the periods."""
    y = rng.choice(6, rows, p=[0.4, 0.3, 0.15, 0.1, 0.045, 0.005])
    is_right = rng.random(rows) < np.array([0.9, 0.85, 0.8, 0.8, 0.7, 0.5])[y] - fall
    return he.evaluate(y, np.where(is_right, y, (y + 1) % 5), labels=range(6))


def scores(rng, rows, fall):
    """With weights and a skewed column of prices, of which the dear rows are easier to catch."""
    y, dearness = rng.random(rows) < 0.15, rng.normal(size=rows)
    score = rng.normal(size=rows) + y * (2 - 3 * fall + 0.3 * dearness)
    costs, weights = he.Costs(fn=10 * np.exp(dearness), fp=1), rng.uniform(0.5, 2, rows)
    return he.evaluate(y, scores=score, threshold=1, costs=costs, weights=weights)


def labels(rng, rows, fall):
    y = rng.random((rows, 4)) < [0.4, 0.2, 0.1, 0.01]
    noise = (rng.normal(size=(rows, 1)) + rng.normal(size=y.shape)) / 2**0.5
    return he.evaluate_multilabel(y, np.where(y, noise < 0.8 - 3 * fall, noise > 1.6))


def sampled(rng, rows, fall):
    """Half of the flagged rows are labelled, and a tenth of the others."""
    y = rng.random(rows) < 0.15
    is_flagged = rng.random(rows) < np.where(y, 0.8 - fall, 0.05)
    is_labelled = rng.random(rows) < np.where(is_flagged, 0.5, 0.1)
    return he.evaluate(np.where(is_labelled, y, np.nan), 1 * is_flagged, strata=is_flagged)


DRAWS = {
    "counts": counts,
    "priced": lambda *arguments: counts(*arguments, costs=COSTS),
    "rare": lambda *arguments: counts(*arguments, share=0.01, recall=0.5, costs=COSTS),
    "groups": groups,
    "few groups": lambda *arguments: groups(*arguments, size=25),
    "classes": classes,
    "scores": scores,
    "labels": labels,
    "sampled": sampled,
}


@scenario(
    ordinary(rows="counts", release=5000, period=1000),
    ordinary(rows="priced", release=1000, period=1000),
    ordinary(rows="groups", release=600, period=200),
    ordinary(rows="classes", release=1000, period=200),
    hard(rows="rare", release=2000, period=300),
    hard(rows="few groups", release=200, period=200),
    confirm=[
        ordinary(rows="scores", release=1000, period=300),
        ordinary(rows="labels", release=600, period=150),
        ordinary(rows="sampled", release=4000, period=800),
    ],
    runs=120,
    seconds=140,
)
def monitor_unchanged(rng, runs, rows, release, period, periods=104):
    """`monitor` over two years of weeks, where neither the model nor the class shares change."""
    stock = [DRAWS[rows](rng, period, 0) for _ in range(periods * max(runs // USES, 1))]
    for _ in range(runs):
        drawn = rng.choice(len(stock), periods, replace=False)
        history = he.monitor(DRAWS[rows](rng, release, 0), {n: stock[n] for n in drawn.tolist()})
        yield Reading("ever worse", bool(history.worse), most=0.06)
        yield Reading("the shares ever moved", bool(history.shares_moved), most=0.06)


@scenario(
    ordinary(rows="counts", release=5000, period=1000, fall=0.1, least=0.7),
    ordinary(rows="priced", release=5000, period=1000, fall=0.1, least=0.7),
    ordinary(rows="groups", release=1000, period=200, fall=0.2),
    ordinary(rows="classes", release=2000, period=200, fall=0.2),
    ordinary(rows="sampled", release=8000, period=2000, fall=0.3),
    runs=200,
    seconds=55,
)
def monitor_fallen(rng, runs, rows, release, period, fall, least=None):
    """`monitor`, where recall falls after ten quiet weeks and has eight more to be seen in."""
    for _ in range(runs):
        weeks = {week: DRAWS[rows](rng, period, fall * (week >= 10)) for week in range(18)}
        worse = he.monitor(DRAWS[rows](rng, release, 0), weeks).worse
        yield Reading("found within eight weeks", any(week >= 10 for week in worse), least=least)
