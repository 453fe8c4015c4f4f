"""Intervals and claims of multilabel rows, and of answers marked right or wrong.

Groups are drawn from a large pool, so the pool's own figures are the truth. A cell gives its kind,
the labels' shares, the model, the groups, the rows in each, their correlation, and the weights.
"""

from functools import lru_cache
from itertools import permutations, product

import numpy as np
from scipy.special import ndtri

import honesteval as he

POOL = 60_000
SHARES = {
    "5 common": np.linspace(0.15, 0.45, 5),
    "20 skewed": 0.35 / np.arange(1, 21) ** 0.8,
    "20 rare": 0.3 / np.arange(1, 21) ** 1.3,
    "10 alike": np.full(10, 0.2),
}
# How far a label that is true lifts its score, and how much of the noise a row's labels share.
MODELS = {"weak": (1.5, 0.2), "good": (2.5, 0.2), "near-perfect": (5, 0.2), "linked": (3, 0.9)}


@lru_cache(1)
def pool(shares, model, size, correlation, sigma):
    """The truth, the scores of a model, its twin and a weaker one, the cuts, and the weights."""
    rng, chances, (lift, shared) = np.random.default_rng(0), SHARES[shares], MODELS[model]

    def noise():
        def mixed(rows):
            of_row, own = rng.normal(size=(rows, 1)), rng.normal(size=(rows, len(chances)))
            return shared**0.5 * of_row + (1 - shared) ** 0.5 * own

        of_group = mixed(POOL // size).repeat(size, axis=0)
        return correlation**0.5 * of_group + (1 - correlation) ** 0.5 * mixed(POOL)

    true, common = noise() < ndtri(chances), noise()
    scores = [
        own * true + 0.8**0.5 * common + 0.2**0.5 * noise() for own in (lift, lift, lift - 0.3)
    ]
    cuts = lift / 2 + 0.5 * np.log((1 - chances) / chances) / lift
    return true, scores, cuts, rng.lognormal(0, sigma, POOL) if sigma else None


def report_on(rows, true, scores, cuts, weights, *, groups=None, is_scored=False):
    given = {"scores": scores[rows]} if is_scored else {}
    own = None if weights is None else weights[rows]
    return he.evaluate_multilabel(
        true[rows], scores[rows] >= cuts, weights=own, groups=groups, **given
    )


def draw_rows(rng, count, size):
    rows = (rng.integers(POOL // size, size=(count, 1)) * size + np.arange(size)).ravel()
    return rows, np.arange(count).repeat(size) if size > 1 else None


def covers(series, found, truth):
    if not np.isnan(found.low):
        yield series, found.low <= truth <= found.high, found.high - found.low, found.value


def holds_every_label(report):
    return all(own.positives for own in report.counts.by_label)


def values_of(report):
    return {name: report.estimates.value(report.estimates.metric(name)) for name in report}


def multilabel_intervals(cell, rng, runs, is_scored=False):
    kind, shares, model, count, size, correlation, sigma = cell
    true, (scores, *_), cuts, weights = pool(shares, model, size, correlation, sigma)
    truths = values_of(report_on(slice(None), true, scores, cuts, weights, is_scored=is_scored))
    names = list(truths)[10:] if is_scored else truths
    for _ in range(runs):
        rows, groups = draw_rows(rng, count, size)
        report = report_on(rows, true, scores, cuts, weights, groups=groups, is_scored=is_scored)
        for name in names:
            # A mean over the labels is of another quantity where the rows lack a label.
            if holds_every_label(report) or not (is_scored or name.startswith("macro")):
                yield from covers(f"multilabel, {kind}: {name}", report[name], truths[name])


def multilabel_scores(cell, rng, runs):
    return multilabel_intervals(cell, rng, runs, is_scored=True)


def multilabel_differences(cell, rng, runs, is_scored=False):
    kind, shares, model, count, size, correlation, sigma = cell
    true, (first, twin, weaker), cuts, weights = pool(shares, model, size, correlation, sigma)
    names = ["micro_f1", "macro_f1", "weighted_f1", "samples_f1", "subset_accuracy", "hamming_loss"]
    names = ["roc_auc", "average_precision"] if is_scored else names
    both = np.tile(true, (2, 1)), np.vstack([first, twin]), cuts
    twice = None if weights is None else np.tile(weights, 2)
    of_twins = values_of(report_on(slice(None), *both, twice, is_scored=is_scored))
    of_weaker = values_of(report_on(slice(None), true, weaker, cuts, weights, is_scored=is_scored))
    for _ in range(runs):
        rows, groups = draw_rows(rng, count, size)
        # In the pool the twins differ by luck. Changing their places at random makes them equal.
        keeps = (rng.random((count, 1)) < 0.5).repeat(size, axis=0)
        twins = [
            np.where(keeps, own[rows], other[rows]) for own, other in permutations((first, twin))
        ]
        drawn = None if weights is None else weights[rows]
        a, b, c = (
            report_on(slice(None), true[rows], own, cuts, drawn, groups=groups, is_scored=is_scored)
            for own in (*twins, weaker[rows])
        )
        for name in names:
            gap = he.compare_results({"a": a, "c": c}, metric=name).difference
            if holds_every_label(a) or not (is_scored or name.startswith("macro")):
                truth = of_twins[name] - of_weaker[name]
                yield from covers(f"multilabel differences, {kind}: {name}", gap, truth)
            winner = he.compare_results({"a": a, "b": b}, metric=name).winner
            yield f"multilabel false winners: {name}", winner is not None


def multilabel_score_differences(cell, rng, runs):
    return multilabel_differences(cell, rng, runs, is_scored=True)


def multilabel_no_skill(cell, rng, runs):
    _, shares, model, count, size, correlation, sigma = cell
    true, (scores, *_), cuts, weights = pool(shares, model, size, correlation, sigma)
    for _ in range(runs):
        (rows, groups), (others, _) = (draw_rows(rng, count, size) for _ in range(2))
        own = None if weights is None else weights[rows]
        report = he.evaluate_multilabel(
            true[rows], scores[others] >= cuts, groups=groups, weights=own
        )
        yield "multilabel false claims: skill", report.verdict.has_skill


def multilabel_ties(cell, rng, runs):
    """A skilled model that falls silent on just enough groups to tie with the best fixed set."""
    _, shares, model, count, size, correlation, sigma = cell
    true, (scores, *_), cuts, weights = pool(shares, model, size, correlation, sigma)
    whole = report_on(slice(None), true, scores, cuts, weights)
    (tp, fp, fn, _), rule = whole.counts.summed, whole.baselines["fixed-set"].summed
    target = 2 * rule.tp / (2 * rule.tp + rule.fp + rule.fn)
    answered = target * (tp + fn) / (2 * tp - target * (tp + fp))
    for _ in range(runs):
        rows, groups = draw_rows(rng, count, size)
        said = (scores[rows] >= cuts) & (rng.random((count, 1)) < answered).repeat(size, axis=0)
        own = None if weights is None else weights[rows]
        report = he.evaluate_multilabel(true[rows], said, groups=groups, weights=own)
        yield "multilabel false claims: beats the fixed set", report.verdict.beats_baselines


def right_or_wrong(cell, rng, runs):
    """`chance` is the true accuracy, so every claim of skill is false."""
    accuracy, items, size, correlation, sigma = cell
    kind = "ordinary" if items >= 30 and accuracy < 0.99 and correlation <= 0.2 else "hard"
    groups, shape = np.arange(items).repeat(size), 1 / (correlation or 1e-9) - 1
    for _ in range(runs):
        chances = rng.beta(accuracy * shape, (1 - accuracy) * shape, items).repeat(size)
        weights = rng.lognormal(0, sigma, len(groups)) if sigma else None
        a, b = (
            he.evaluate_correct(marks, chance=accuracy, groups=groups, weights=weights)
            for marks in rng.random((2, len(groups))) < chances
        )
        yield from covers(f"right or wrong, {kind}: accuracy", a["accuracy"], accuracy)
        yield "right or wrong, false claims: skill", a.verdict.has_skill
        yield "right or wrong, false winners", bool(he.compare_results({"a": a, "b": b}).winner)


ORDINARY = [
    ("ordinary", "5 common", "good", 300, 1, 0, 0),
    ("ordinary", "20 skewed", "weak", 1000, 1, 0, 0),
    ("ordinary", "5 common", "weak", 500, 1, 0, 0.7),
    ("ordinary", "5 common", "good", 50, 8, 0.2, 0),
]
HARD = [
    ("hard", "5 common", "weak", 30, 1, 0, 0),
    ("hard", "20 rare", "good", 400, 1, 0, 0),
    ("hard", "20 skewed", "weak", 120, 1, 0, 0),
    ("hard", "5 common", "near-perfect", 100, 1, 0, 0),
    ("hard", "10 alike", "linked", 60, 1, 0, 0),
    ("hard", "5 common", "good", 100, 1, 0, 1.2),
    ("hard", "5 common", "good", 12, 10, 0.9, 0),
]
CELLS = [*ORDINARY, *HARD]
SCENARIOS = [
    (multilabel_intervals, CELLS, 400),
    (multilabel_scores, CELLS, 200),
    (multilabel_differences, CELLS, 150),
    (multilabel_score_differences, [ORDINARY[0], ORDINARY[3], *HARD[::2]], 150),
    (multilabel_no_skill, CELLS, 200),
    (multilabel_ties, CELLS, 200),
    (right_or_wrong, [*product([0.25, 0.9, 0.99], [30, 300], [1], [0], [0, 1])], 300),
    (right_or_wrong, [*product([0.25, 0.9], [10, 100], [10], [0.1, 0.8], [0])], 300),
]
FLOORS = {
    f"{family}, {kind}": floor
    for family in ("multilabel", "multilabel differences", "right or wrong")
    for kind, floor in (("ordinary", 0.92), ("hard", 0.90))
}
CEILINGS = {
    "multilabel false winners": 0.06,
    "multilabel false claims": 0.04,
    "right or wrong, false claims": 0.04,
    "right or wrong, false winners": 0.06,
}
