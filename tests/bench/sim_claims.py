"""False claims and power. Each scenario yields (series, claimed) for one cell."""

import warnings
from functools import cache
from itertools import product

import numpy as np
from scipy.special import ndtr
from sim_grid import (
    CLASSIFIERS,
    MISS_COST,
    SIZES,
    NearestMean,
    cell_chances,
    draw_features,
    draw_groups,
    draw_scores,
)

import honesteval as he


@cache
def verdict(counts, miss=None):
    table = he.Counts(**dict(zip(("tp", "fp", "fn", "tn"), counts)))
    return he.evaluate_counts(table, costs=miss and he.Costs(fn=miss, fp=1)).verdict


def tables(rng, rows, chances, runs):
    return map(tuple, rng.multinomial(rows, chances, runs).tolist())


def no_skill(cell, rng, runs):
    rows, share, flagged = cell
    for counts in tables(rng, rows, cell_chances(share, flagged, flagged), runs):
        yield "false skill: two classes", verdict(counts).has_skill


def no_skill_many(cell, rng, runs):
    classes, rows = cell
    for true, said in rng.integers(classes, size=(runs, 2, rows)):
        report = he.evaluate(true, said, labels=range(classes))
        yield "false skill: many classes", report.verdict.has_skill


def tie_chances(share, effort, miss):
    """A model that costs exactly what the best trivial rule costs."""
    balance = miss * share / (1 - share)
    if balance <= 1:
        return cell_chances(share, effort, effort * balance)
    return cell_chances(share, 1 - effort / balance, 1 - effort)


def tie(cell, rng, runs):
    rows, share, effort, miss = cell
    for counts in tables(rng, rows, tie_chances(share, effort, miss), runs):
        yield "false win: ties the best rule", verdict(counts, miss).beats_baselines


def power(cell, rng, runs):
    rows, share, kind = cell
    for counts in tables(rng, rows, cell_chances(share, *CLASSIFIERS[kind]), runs):
        yield f"power: skill, {cell}", verdict(counts).has_skill
        yield f"power: beats on cost, {cell}", verdict(counts, MISS_COST).beats_baselines


def noise_folds(cell, rng, runs):
    rows, share, repeats, shift = cell
    series = "noise features" if repeats == 1 else "noise features, 10 repeats"
    for _ in range(runs):
        X, y = draw_features(rng, rows, share, shift)
        parts = he.split.kfold(y, min(5, y.sum(), rows - y.sum()), repeats=repeats)
        claimed = he.cross_validate(NearestMean(), X, y, folds=parts).verdict.has_skill
        yield f"power: folds, {cell}" if shift else f"false in folds: {series}", claimed


class FirstColumn:
    def fit(self, X, y):
        return self

    def predict(self, X):
        return X


def tied_folds(cell, rng, runs):
    rows, share, repeats = cell
    for _ in range(runs):
        outcome = rng.choice(4, rows, p=tie_chances(share, 0.6, 1))
        y, flags = 1 - outcome % 2, (outcome < 2).astype(int)
        cv = he.cross_validate(FirstColumn(), flags, y, folds=he.split.kfold(y, repeats=repeats))
        yield "false in folds: ties the best rule", cv.verdict.beats_baselines


def drift(cell, rng, runs):
    rows, kind = cell
    for run in range(runs):
        y = (rng.random(rows) < np.linspace(0.3, 0.95, rows)).astype(int)
        y[:2] = 0, 1
        rules = {"majority": he.baselines.Majority(), "random": he.baselines.Random(run)}
        model, X = rules.get(kind, NearestMean()), rng.normal(size=(rows, 5))
        cv = he.cross_validate(model, X, y, folds=he.split.time_folds(range(rows)))
        yield "false in folds: drifting prevalence", cv.verdict.has_skill


def groups(cell, rng, runs):
    """Truth and predictions are drawn once for each group, and some rows then flip."""
    count, share, uneven, flipped = cell
    for _ in range(runs):
        ids = np.repeat(np.arange(count), rng.geometric(1 / 30, count) if uneven else 30)
        y, flags = (
            (rng.random(count) < share)[ids] ^ (rng.random(len(ids)) < flipped) for _ in "ab"
        )
        yield "false with groups: one test set", he.evaluate(y, flags, groups=ids).verdict.has_skill
        yield "usual: groups ignored", he.evaluate(y, flags).verdict.has_skill


def rare_groups(cell, rng, runs):
    """Labels go by group, and flags are correlated within it. Often no group shows some error."""
    count, size, share, rho, flagged, miss = cell
    ids, costs = np.repeat(np.arange(count), size), he.Costs(fn=miss, fp=1)
    rates = [flagged, flagged]
    if miss > 1:  # it ties flagging everybody
        rates[1] = 1 - (1 - flagged) * (1 - share) / (share * miss)
    elif flagged < 0.5:  # it ties flagging nobody
        rates[1] = flagged * (1 - share) / share

    def judged(chances):
        y = (rng.random(count) < share).astype(int)[ids]
        noise = rho**0.5 * rng.normal(size=count)[ids] + (1 - rho) ** 0.5 * rng.normal(size=len(y))
        return he.evaluate(y, ndtr(noise) < np.take(chances, y), groups=ids, costs=costs).verdict

    for _ in range(runs):
        yield "false with groups: rare errors, skill", judged([flagged, flagged]).has_skill
        yield "false win with groups: rare errors", judged(rates).beats_baselines


def group_power(cell, rng, runs):
    layout, kind = cell[:-1], cell[-1]
    for _ in range(runs):
        ids, y, noise = draw_groups(rng, layout)
        flags = ndtr(noise) < np.where(y, *CLASSIFIERS[kind])
        verdict = he.evaluate(y, flags, groups=ids).verdict
        yield f"power: skill, {cell}", verdict.has_skill
        yield f"power: beats the baselines, {cell}", verdict.beats_baselines


def sure_recall(cell, rng, runs):
    """The threshold is tuned on `count` groups of each class, and promises a recall of 0.8."""
    count, size, rho = cell
    ids = np.repeat(np.arange(2 * count + 4), size)
    y, rows = ids % 2, range(len(ids))
    parts = he.split.Split(
        train=rows[: 2 * size], test=rows[2 * size : 4 * size], validation=rows[4 * size :]
    )
    for _ in range(runs):
        shared, own = rng.normal(size=2 * count + 4)[ids], rng.normal(size=len(ids))
        X = 2 * y + rho**0.5 * shared + (1 - rho) ** 0.5 * own
        for series, given in ("false promise: recall", ids), ("usual: recall, no groups", None):
            study = he.Study(X, y, parts=parts, groups=given, goal=he.MinRecall(0.8, 0.95))
            study.add("as it is", AsItIs())
            yield series, ndtr(2 - study.best.threshold.value) < 0.8


class AsItIs:
    def fit(self, X, y):
        return self

    def decision_function(self, X):
        return X

    def predict(self, X):
        return (X > 1).astype(int)


def group_folds(cell, rng, runs):
    count, repeats = cell
    ids = np.repeat(np.arange(count), 10)
    for _ in range(runs):
        X, y = draw_features(rng, count, 0.5, 0)
        X, y = X[ids] + rng.normal(0, 0.3, (len(ids), 5)), y[ids]
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # few groups make uneven folds
            parts = he.split.kfold(y, groups=ids, repeats=repeats)
        cv = he.cross_validate(NearestMean(), X, y, folds=parts)
        yield "false with groups: folds", cv.verdict.has_skill


def sound(cell, rng, runs):
    """At the lower threshold the model loses on accuracy where positives are rare."""
    share, threshold = cell
    for _ in range(runs):
        train, test = (rng.random(rows) < share for rows in (15_000, 5000))
        trained = he.count(train, draw_scores(rng, train, "good") >= threshold)
        scores = draw_scores(rng, test, "good")
        report = he.evaluate(test, scores=scores, threshold=threshold, train=trained)
        yield "needless warning", any(f.severity == "warning" for f in report.findings)


SMALL = SIZES[:-1]
POWER = [(50, 0.1), (200, 0.1), (1000, 0.1)]

SCENARIOS = [
    (no_skill, [(*size, flagged) for size in SIZES for flagged in (0.02, 0.1, 0.5, 0.9)], 4000),
    (no_skill_many, [(k, rows) for k in (3, 10) for rows in (20, 50, 200, 1000)], 2000),
    (tie, [(*size, e, miss) for size in SIZES for e in (0.2, 0.9) for miss in (1, 10)], 4000),
    (power, [(*size, kind) for size in POWER for kind in ("weak", "good")], 2000),
    (noise_folds, [(*size, 1, 0) for size in SMALL], 1000),
    (noise_folds, [(*size, 10, 0) for size in SMALL], 300),
    (noise_folds, [(*size, 1, 2) for size in POWER], 300),
    (tied_folds, [(n, share, r) for n in (200, 1000) for share in (0.2, 0.3) for r in (1, 3)], 500),
    (drift, [(n, kind) for n in (60, 300, 1200) for kind in ("majority", "random", "noise")], 500),
    (
        groups,
        [(g, s, u, f) for g in (6, 12, 40) for s in (0.2, 0.5) for u in (0, 1) for f in (0, 0.1)],
        2000,
    ),
    (
        rare_groups,
        [
            (*own, *rule)
            for own in product([20, 60, 200], [3, 10], [0.1, 0.3], [0.4, 1])
            for rule in ((0.02, 1), (0.85, 1), (0.7, 10), (0.85, 20))
        ],
        200,
    ),
    (
        group_power,
        [*product(["8 groups", "30 groups"], [30], ["by row", "by group"], [0.4], ["good"])],
        500,
    ),
    (sure_recall, [*product([15, 40, 100], [3, 10], [0.4, 0.9])], 200),
    (group_folds, [(count, repeats) for count in (12, 20, 40) for repeats in (1, 3)], 500),
    (sound, [(share, cut) for share in (0.02, 0.1, 0.3) for cut in (0.9, 1.8)], 1000),
]

# The highest rate, by family.
CEILINGS = {
    "false skill": 0.03,
    "false win": 0.03,
    "false in folds": 0.05,
    "false with groups": 0.05,
    "false win with groups": 0.05,
    "false promise": 0.06,
    "needless warning": 0.01,
}
