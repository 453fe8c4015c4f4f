"""Cross-validation of a small learner whose true error rates are known."""

import warnings
from functools import cache

import numpy as np
from scipy.special import ndtr

import honesteval as he

from .. import usual
from ..populations import as_rows, binormal_areas, draw_binormal, outcome_chances
from ..scenario import Interval, Reading, hard, limits, ordinary, scenario
from ..textbook import of_counts, of_model
from .differences import difference_of

COUNTS = ("accuracy", "precision", "recall", "f1", "balanced_accuracy")
AREAS = ("roc_auc", "average_precision")


class NearestMean:
    def __init__(self, columns=slice(None)):
        self.columns = columns

    def fit(self, X, y):
        positive, negative = (X[y == label][:, self.columns].mean(0) for label in (1, 0))
        self.direction = positive - negative
        self.cut = self.direction @ (positive + negative) / 2
        return self

    def decision_function(self, X):
        return X[:, self.columns] @ self.direction - self.cut

    def predict(self, X):
        return 1 * (self.decision_function(X) > 0)

    def rates(self, shift):
        """Recall and the share of negatives flagged, where positives are shifted in feature 0."""
        centres = np.array([shift * self.direction[0], 0])
        return ndtr((centres - self.cut) / np.linalg.norm(self.direction))


class AsItIs:
    """Its answers are its one column."""

    def fit(self, X, y):
        return self

    def predict(self, X):
        return X


def draw_features(rng, rows, share, shift):
    y, first, _ = draw_binormal(rng, rows, share, shift)
    return np.c_[first, rng.normal(size=(rows, 4))], 1 * y


@cache
def learners_mean(rows, share, shift):
    """The true metrics, averaged over fits on four fifths of the rows."""
    rng, found = np.random.default_rng(0), []
    for _ in range(800):
        model = NearestMean().fit(*draw_features(rng, rows * 4 // 5, share, shift))
        apart = shift * model.direction[0] / np.linalg.norm(model.direction)
        counts = of_counts(*outcome_chances(share, *model.rates(shift)))
        found.append(counts | binormal_areas(share, apart))
    return {name: np.mean([fit[name] for fit in found]) for name in (*COUNTS, *AREAS)}


def _folds(y, repeats, seed):
    return he.split.kfold(y, int(min(5, *np.bincount(y))), repeats=repeats, seed=seed)


@scenario(
    hard(rows=50, share=0.1, shift=2),
    hard(rows=200, share=0.02, shift=0.7),
    hard(rows=200, share=0.3, shift=0.7),
    hard(rows=60, share=0.3, shift=2, repeats=5),
    runs=200,
    seconds=20,
)
def folds(rng, runs, rows, share, shift, repeats=1):
    """Counts aim at the fitted models, and areas at the learner's mean. Beside t over the folds."""
    overall, floor = learners_mean(rows, share, shift), 0.92 if repeats > 1 else None
    for run in range(runs):
        X, y = draw_features(rng, rows, share, shift)
        parts = _folds(y, repeats, run)
        cv = he.cross_validate(NearestMean(), X, y, folds=parts)
        rates = [NearestMean().fit(X[train], y[train]).rates(shift) for train, _ in parts]
        fitted = of_counts(*outcome_chances(share, *np.mean(rates, 0)))
        by_fold = of_counts(
            *np.array([(f.test.tp, f.test.fp, f.test.fn, f.test.tn) for f in cv.folds]).T
        )
        for name in COUNTS:
            low, high = limits(cv[name])
            theirs = usual.t_interval(np.nan_to_num(by_fold[name]))
            yield Interval(name, (low, high), fitted[name], theirs, floor=floor)
            if name in ("accuracy", "f1"):
                yield Reading(
                    f"{name} covers the learner's mean", bool(low <= overall[name] <= high)
                )
        for name in AREAS:
            yield Interval(name, limits(cv[name]), overall[name], floor=0.92)


@scenario(
    ordinary(rows=200, shifts=(2, 1.3)),
    ordinary(rows=200, shifts=(1.5, 1.5)),
    hard(rows=60, shifts=(0, 0), repeats=2),
    runs=150,
    seconds=18,
)
def fold_differences(rng, runs, rows, shifts, repeats=1):
    """Two learners' means over all training sets, beside Nadeau and Bengio's interval."""
    names = ("accuracy", "f1", "roc_auc")
    first, second = (learners_mean(rows, 0.3, shift) for shift in shifts)

    def values(y, fold):
        said, scores = np.array(fold.predictions), np.array(fold.scores)
        return of_model(y[list(fold.positions)], said, scores, names, np.ones((1, len(said))))

    for run in range(runs):
        X, y = draw_features(rng, rows, 0.3, 0)
        X = np.c_[X, 0.8 * X + 0.6 * rng.normal(size=X.shape)]
        X[:, [0, 5]] += np.outer(y, shifts)
        parts, learners = _folds(y, repeats, run), (NearestMean(slice(at, at + 5)) for at in (0, 5))
        results = [he.cross_validate(learner, X, y, folds=parts) for learner in learners]
        pairs = list(zip(*([values(y, fold) for fold in cv.folds] for cv in results)))
        for name in names:
            theirs = usual.t_interval([a[name][0] - b[name][0] for a, b in pairs], 1 / 4)
            ours, truth = difference_of(results, name), first[name] - second[name]
            yield Interval(name, ours, truth, theirs, "across folds", is_difference=True)


def _noise(rng, shift=0, repeats=1):
    X, y = draw_features(rng, 50, 0.1, shift)
    return he.cross_validate(NearestMean(), X, y, folds=_folds(y, repeats, 0)).verdict.has_skill


def _drift(rng):
    y = 1 * (rng.random(120) < np.linspace(0.3, 0.95, 120))
    y[:2] = 0, 1
    parts = he.split.time_folds(range(120))
    return he.cross_validate(he.baselines.Majority(), y * 0, y, folds=parts).verdict.has_skill


def _tiny_classes(rng):
    y = np.arange(150) % 30
    return he.cross_validate(AsItIs(), rng.integers(30, size=150), y).verdict.has_skill


def _groups(rng):
    ids, (X, y) = np.arange(20).repeat(5), draw_features(rng, 20, 0.5, 0)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # few groups make uneven folds
        parts = he.split.kfold(y[ids], groups=ids)
    X = rng.normal(X[ids], 0.3)
    return he.cross_validate(NearestMean(), X, y[ids], folds=parts).verdict.has_skill


def _tie(rng):
    y, flags = as_rows(rng.choice(4, 200, p=outcome_chances(0.2, 0.6, 0.15)))
    return he.cross_validate(AsItIs(), flags, y).verdict.beats_baselines


FOLD_CLAIMS = {
    "noise": _noise,
    "repeated noise": lambda rng: _noise(rng, repeats=3),
    "drift": _drift,
    "tiny classes": _tiny_classes,
    "groups": _groups,
    "a tie with the best rule": _tie,
    "real skill": lambda rng: _noise(rng, shift=2),
}


@scenario(*(hard(case=case) for case in FOLD_CLAIMS), runs=250, seconds=24)
def fold_claims(rng, runs, case):
    """False claims across folds, and power with classes 2 standard deviations apart on 50 rows."""
    series, most = ("a true claim", None) if case == "real skill" else ("a false claim", 0.05)
    for _ in range(runs):
        yield Reading(series, bool(FOLD_CLAIMS[case](rng)), most=most)
