"""Promised thresholds, segments, and change since a release."""

import warnings

import numpy as np
from scipy.special import expit, ndtr
from scipy.stats import binom, fisher_exact

import honesteval as he

from ..populations import COSTS, as_rows, binormal_counts, draw_binormal
from ..scenario import Interval, Reading, hard, limits, ordinary, scenario
from ..textbook import MISS_COST


class Marker:
    """Its scores are its one column."""

    def fit(self, X, y):
        return self

    def decision_function(self, X):
        return X

    def predict(self, X):
        return 1 * (X > 1)


def tuned(goal, y, scores, arguments):
    """The threshold, or inf where the goal is refused, which promises nothing."""
    if "groups" not in arguments:
        try:
            return he.choose_threshold(y, scores, goal, **arguments).value
        except he.InputError:
            return np.inf
    # Only a study tunes on groups. Four more rows stand in for its train and test parts.
    parts = he.Split(train=[0, 1], test=[2, 3], validation=range(4, len(y) + 4))
    X, groups = np.r_[0.1, 1.2, 0.2, 1.3, scores], np.r_[-4:0, arguments["groups"]]
    study = he.Study(X, np.r_[0, 1, 0, 1, y], parts=parts, groups=groups, goal=goal)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", ".*too few groups")
            study.add("marker", Marker())
        return study.best.threshold.value
    except he.InputError:
        return np.inf


GOALS = {
    "recall": (he.MinRecall, 0.8),
    "precision": (he.MinPrecision, 0.8),
    "specificity": (he.MinSpecificity, 0.9),
}


@scenario(
    *(
        ordinary(rows=400, share=0.3, design=d)
        for d in ("plain", "weights", "prevalence", "groups")
    ),
    hard(rows=300, share=0.3, design="few groups"),
    hard(rows=300, share=0.78, shift=0.01, design="plain"),
    runs=200,
    seconds=29,
)
def promises(rng, runs, rows, share, design, shift=2, metrics=tuple(GOALS)):
    """How often a threshold tuned with a confidence of 0.95 misses its goal, beside one without."""

    def outcome(name, confidence, *drawn):
        goal, target = GOALS[name]
        cut = tuned(goal(target, confidence), *drawn)
        truths = binormal_counts(share, shift, cut)
        return bool(cut < np.inf and truths[name] < target), float(truths["recall"])

    for _ in range(runs):
        y, scores, arguments = draw_binormal(rng, rows, share, shift, design)
        for name in metrics:
            is_broken, recall = outcome(name, 0.95, y, scores, arguments)
            is_missed, plain_recall = outcome(name, None, y, scores, {})
            is_plain = design == "plain"
            most = 0.06 if name == "recall" else 0.05
            yield Reading(name, is_broken, is_missed if is_plain else None, most=most)
            if is_plain and shift == 2 and name != "recall":
                yield Reading(f"recall left by a promise of {name}", recall, plain_recall)


@scenario(
    hard(negatives=500, positives=10, target=0.9, shift=3.05),
    confirm=[
        hard(negatives=1000, positives=6, target=0.95, shift=3.4),
        hard(negatives=200, positives=15, target=0.8, shift=2.7),
    ],
    runs=400,
    seconds=3,
)
def promised_specificity(rng, runs, negatives, positives, target, shift):
    """Recall under `MinSpecificity(confidence=)` with few positives, beside Tong, Feng and Li's."""
    y = np.repeat([0, 1], [negatives, positives])
    rank = int(binom.ppf(0.95, negatives, target))
    for _ in range(runs):
        scores = rng.normal(shift * y)
        cut = he.choose_threshold(y, scores, he.MinSpecificity(target, 0.95)).value
        theirs = np.sort(scores[:negatives])[rank]
        yield Reading("recall", ndtr(shift - cut), ndtr(shift - theirs), least=0.93)
        is_broken, is_theirs_broken = (bool(ndtr(at) < target) for at in (cut, theirs))
        yield Reading("the promise is broken", is_broken, is_theirs_broken, most=0.05)


@scenario(
    ordinary(hits=(65, 80), positives=100),
    confirm=[ordinary(hits=(30, 42), positives=50)],
    runs=0,
    seconds=0,
)
def two_segments(rng, runs, hits, positives):
    """The p-value for two segments' recall, to three decimals, beside Fisher's exact test."""
    outcomes = [np.repeat(np.arange(4), (hit, 10, positives - hit, 90)) for hit in hits]
    report = he.evaluate(*as_rows(np.concatenate(outcomes)))
    segments = report.by(np.repeat(["a", "b"], len(outcomes[0])), metrics=["recall"])
    exact = float(fisher_exact([(hit, positives - hit) for hit in hits]).pvalue)
    yield Reading("p-value", round(min(segments.p_values.values()), 3), exact, most=round(exact, 3))


@scenario(
    ordinary(rows=400, count=2),
    ordinary(rows=400, count=5, design="weights"),
    ordinary(rows=400, count=2, design="groups", tested=("cost", "roc_auc"), against=0),
    ordinary(rows=600, count=5, fall=0.8),
    hard(rows=300, count=20, shift=4),
    hard(rows=150, count=3, shift=4, fall=1.5),
    runs=200,
    seconds=15,
)
def segments(rng, runs, rows, count, shift=2, fall=0, design="plain", tested=None, against=None):
    """Segments that are equal, but that the first one's positives score lower by `fall`."""
    column, cut = np.arange(rows) % count, shift / 2
    sound, fallen = (binormal_counts(0.3, at, cut) for at in (shift, shift - fall))
    for _ in range(runs):
        y, scores, arguments = draw_binormal(rng, rows, 0.3, shift, design)
        scores -= fall * y * (column == 0)
        report = he.evaluate(y, scores=scores, threshold=cut, costs=COSTS, **arguments)
        found = report.by(column, metrics=tested, against=against)
        if fall:
            yield Reading("the fall is found", (0, "recall") in found.differs)
        else:
            yield Reading("a segment differs", bool(found.differs), most=0.06)
            is_noted = "skill-from-segments" in [finding.code for finding in found.findings]
            yield Reading("skill-from-segments", is_noted, most=0.06)
        for name in ("recall", "f1", "mcc", "cost") if fall else ("recall",):
            gap = abs(sound[name] - fallen[name])
            yield Interval(name, limits(found.gap(name)), gap, family="the gap", floor=0.92)


@scenario(
    ordinary(rows=400, share=0.15),
    ordinary(rows=400, share=0.1, growth=3, design="weights"),
    ordinary(rows=320, share=0.2, design="groups", sigma=1),
    ordinary(rows=1000, share=0.1, fall=0.5),
    hard(rows=200, share=0.04, shift=4, growth=3, design="few groups"),
    runs=200,
    seconds=13,
)
def change(rng, runs, rows, share, shift=2, growth=1, fall=0, design="plain", sigma=0):
    """`since`, where the positives' share is multiplied by `growth` and their scores may fall."""
    cut, periods = shift / 2, ((share, shift), (share * growth, shift - fall))
    before, after = (
        binormal_counts(*period, cut) | {"roc_auc": ndtr(period[1] / 2**0.5)} for period in periods
    )

    def report(period):
        y, scores, arguments = draw_binormal(rng, rows, *period, design)
        miss = MISS_COST * rng.lognormal(-(sigma**2) / 2, sigma, rows) if sigma else MISS_COST
        costs = he.Costs(fn=miss, fp=1)
        return he.evaluate(y, scores=scores, threshold=cut, costs=costs, **arguments)

    for _ in range(runs):
        then, now = map(report, periods)
        found = now.since(then)
        for name in ("recall", "specificity", "precision", "roc_auc", "cost"):
            truth = after[name] - before[name]
            yield Interval(name, limits(found[name]), truth, family="a change", floor=0.92)
        if not fall:
            ours = limits(found["cost_at_earlier_shares"])
            yield Interval("cost_at_earlier_shares", ours, 0, family="a change", floor=0.92)
        yield Reading("worse", bool(found.worse), most=None if fall else 0.06)
        if growth == 1:
            yield Reading("the shares moved", bool(found.shares_moved), most=0.06)


def _classes(rng, is_later):
    y = rng.choice(4, 200, p=[0.3, 0.6, 0.1, 0] if is_later else [0.6, 0.2, 0.15, 0.05])
    is_right = rng.random(200) < np.array([0.9, 0.8, 0.7, 0.3])[y]
    return he.evaluate(y, np.where(is_right, y, (y + 1) % 3), labels=range(4))


def _moved_classes(rng, is_later):
    y = rng.choice(3, 200, p=[0.45, 0.5, 0.05] if is_later else [0.6, 0.2, 0.2])
    scores = rng.normal(np.array([[2, 0, 0], [1.5, 1, 0], [0, 0, 3]])[y])
    return he.evaluate(y, scores=scores, costs=he.CostMatrix({(2, 0): 20}, other=1))


def _labels(rng, is_later):
    y = rng.random((200, 5)) < [0.6 if is_later else 0.2, 0.3, 0.1, 0.05, 0.02]
    noise = (rng.normal(size=(200, 1)) + rng.normal(size=y.shape)) / 2**0.5
    return he.evaluate_multilabel(y, np.where(y, noise < 0.8, noise > 1.6))


def _marks(rng, is_later):
    items = np.arange(200) // (3 if is_later else 1)
    return he.evaluate_correct(rng.random(200) < expit(rng.normal(1, 1, 200))[items], groups=items)


REPORTS = {"a class goes": _classes, "classes": _moved_classes, "labels": _labels, "marks": _marks}
STEADY = ("balanced_accuracy", "shared_recall", "macro_recall", "macro_specificity")


@scenario(*(ordinary(rows=rows) for rows in REPORTS), runs=200, seconds=4)
def change_of_kinds(rng, runs, rows):
    """`since` for an unchanged model on many classes, multilabel rows and marks."""
    for _ in range(runs):
        found = REPORTS[rows](rng, True).since(REPORTS[rows](rng, False))
        yield Reading("worse", bool(found.worse), most=0.06)
        for name in (name for name in STEADY if name in found.tested):
            yield Interval(name, limits(found[name]), 0, family="no change")
        if "cost_at_earlier_shares" in found:
            ours = limits(found["cost_at_earlier_shares"])
            yield Interval("cost_at_earlier_shares", ours, 0, family="no change")
