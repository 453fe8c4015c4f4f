"""Differences between two models, beside the usual method on the same draws."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr
from sim_grid import NearestMean, binary_metrics, cell_chances, draw_features
from sim_intervals import COSTS
from sim_populations import Population, true_values
from sim_sides import Trial
from sim_usual import (
    LOSSES,
    MAX_FPR,
    RANKED,
    Sample,
    corrected_t,
    delong,
    paired_t,
    usual_differences,
    values_of,
)

import honesteval as he

SCORES = (*RANKED, *LOSSES)
COUNTS = ("accuracy", "recall", "precision", "f1", "mcc", "cost")
RATIOS = ("lr_positive", "lr_negative")
MANY = ("accuracy", "balanced_accuracy", "macro_f1", "mcc", "roc_auc", *LOSSES)


def metric_named(name):
    return he.metrics.PartialAUC(MAX_FPR) if name == "partial_auc" else name


def report_on(sample, scores, names):
    if scores.ndim == 2:
        return he.evaluate(sample.y, scores=scores, labels=range(scores.shape[1]), **sample.design)
    given = {"scores": scores} if set(names) & set(SCORES) else {}
    return he.evaluate(sample.y, sample.predictions(scores), costs=COSTS, **given, **sample.design)


def limits_of(reports, name):
    """The difference's limits, which must agree with the winner and the p-value."""
    found = he.compare_results(dict(zip("ab", reports)), metric=metric_named(name))
    low, high = found.difference.low, found.difference.high
    if not np.isnan(low):
        assert (low > 0 or high < 0) == (found.winner is not None) == (found.p_value <= 0.05), found
    return low, high


def family_of(cell, name):
    if cell.classes > 2:
        return f"many classes, {'scores' if name in SCORES else 'counts'}"
    if name in COUNTS or name == "roc_auc":
        return f"{'counts' if name in COUNTS else name}, {cell.design}"
    return "likelihood ratios" if name in RATIOS else name


def differences(cell, rng, runs):
    names = cell.metrics or (MANY if cell.classes > 2 else (*SCORES, *COUNTS, *RATIOS))
    truths = dict.fromkeys(names, 0)
    if not cell.has_equal_models:
        truths = {name: a - b for name, (a, b) in true_values(cell, names).items()}
    for _ in range(runs):
        sample = cell.draw(rng)
        reports = [report_on(sample, scores, names) for scores in sample.scores]
        for name, usual in usual_differences(sample, names).items():
            yield Trial(family_of(cell, name), name, limits_of(reports, name), usual, truths[name])


def many_class_differences(cell, rng, runs):
    return differences(cell, rng, runs)


class Learners(NamedTuple):
    """Two learners, each with five features of its own, in one of which the classes lie apart."""

    kind: str
    rows: int
    shifts: tuple
    repeats: int = 1
    sees: int = 0  # if not 0, each learns from only so many rows of each class
    metrics: tuple = ()


class OnColumns(NearestMean):
    def __init__(self, start, sees):
        self.start, self.sees = start, sees

    def fit(self, X, y):
        rows = slice(None)
        if self.sees:
            rng = np.random.default_rng([self.start, int(abs(X.sum()) * 1e6)])
            rows = np.concatenate([rng.choice(np.flatnonzero(y == c), self.sees) for c in (0, 1)])
        return super().fit(X[rows, self.start : self.start + 5], y[rows])

    def decision_function(self, X):
        return X[:, self.start : self.start + 5] @ self.direction - self.cut

    def predict(self, X):
        return (self.decision_function(X) > 0).astype(int)


@cache
def learners_mean(rows, shift, sees):
    """The true metrics, averaged over fits on four fifths of the rows."""
    rng, found = np.random.default_rng(0), []
    for _ in range(1000):
        model = OnColumns(0, sees).fit(*draw_features(rng, rows * 4 // 5, 0.3, shift))
        apart = shift * model.direction[0] / np.linalg.norm(model.direction)
        counts = binary_metrics(*cell_chances(0.3, *model.rates(shift)))
        found.append([counts["accuracy"], counts["f1"], ndtr(apart / 2**0.5)])
    return dict(zip(("accuracy", "f1", "roc_auc"), np.mean(found, 0)))


def fold_differences(cell, rng, runs):
    """The target is the difference between the learners' means over all training sets."""
    first, second = (learners_mean(cell.rows, shift, cell.sees) for shift in cell.shifts)
    for run in range(runs):
        X, y = draw_features(rng, cell.rows, 0.3, 0)
        X = np.c_[X, 0.8 * X + 0.6 * rng.normal(size=X.shape)]
        X[:, [0, 5]] += np.outer(y, cell.shifts)
        folds = he.split.kfold(y, repeats=cell.repeats, seed=run)
        results = [he.cross_validate(OnColumns(at, cell.sees), X, y, folds=folds) for at in (0, 5)]
        names, by_fold = cell.metrics or tuple(first), []
        for pair in zip(*(cv.folds for cv in results)):
            sample = Sample(y[pair[0].positions], [np.array(f.scores) for f in pair], 0, None, None)
            by_fold.append(values_of(sample, names, sample.row_weights[None]))
        for name in names:
            usual = corrected_t([fold[name][0, 0] - fold[name][1, 0] for fold in by_fold], 1 / 4)
            truth = first[name] - second[name]
            yield Trial("across folds", name, limits_of(results, name), usual, truth)


def winners(cell, rng, runs):
    """How often the best model is named. The usual method must set it above each of the others."""
    (name,) = cell.metrics
    for _ in range(runs):
        sample = cell.draw(rng)
        scores = dict(enumerate(sample.scores))
        found = he.compare(sample.y, scores=scores, metric=name, groups=sample.groups)
        yield f"power: {name}, {cell}", found.winner == "0"
        if name == "roc_auc":
            is_shown = all(delong(sample, 0, other)[0] > 0 for other in list(scores)[1:])
        else:
            is_shown = paired_t(sample, name)[1] < 0
        yield f"usual: {name}, {cell}", is_shown


def ordinary(*arguments, **options):
    return Population("ordinary", *arguments, **options)


def hard(*arguments, **options):
    return Population("hard", *arguments, **options)


def unseen(*arguments, **options):
    return Population("unseen", *arguments, **options)


AUC = ("roc_auc",)
CHEAP = ("roc_auc", "average_precision", *LOSSES, "accuracy", "recall", "precision", "f1")
TWO_CLASSES = [
    ordinary(100, 0.3, (0.85, 0.75), 0.8),
    ordinary(300, 0.1, (0.8, 0.8), 0.6),
    ordinary(300, 0.33, (0.96, 0.92), 0.9),
    ordinary(400, 0.5, (0.78, 0.75), 0.97),
    ordinary(400, 0.5, (0.9, 0.9), 0.97),
    ordinary(1000, 0.1, (0.92, 0.87), 0.6),
    ordinary(2000, 0.5, (0.96, 0.95), 0.9, metrics=CHEAP),
    ordinary(400, 0.3, (0.9, 0.85), 0.8, groups=20, within=0.2),
    ordinary(400, 0.3, (0.9, 0.9), 0.8, groups=20, within=0.1, metrics=CHEAP),
    ordinary(500, 0.3, (0.85, 0.8), 0.9, groups=50, within=0.1, layout="uneven", metrics=CHEAP),
    ordinary(600, 0.3, (0.96, 0.93), 0.8, groups=200, within=0.2, layout="one label"),
    ordinary(600, 0.3, (0.9, 0.83), 0.8, weights="log-normal"),
    ordinary(400, 0.3, (0.85, 0.85), 0.6, weights="log-normal", metrics=CHEAP),
    ordinary(400, 0.4, (0.9, 0.86), 0.9, weights="thinned"),
    hard(20, 0.1, (0.9, 0.9), 0.5),
    hard(50, 0.1, (0.9, 0.65), 0.5),
    hard(200, 0.02, (0.9, 0.9), 0.5),
    hard(60, 0.4, (0.995, 0.96), 0.5),
    hard(200, 0.1, (0.995, 0.995), 0.5),
    hard(100, 0.2, (0.9, 0.8), twist="five levels"),
    hard(100, 0.2, twist="two levels"),
    hard(300, 0.1, twist="differ on 2%"),
    hard(100, 0.3, twist="differ on 10%"),
    hard(200, 0.15, twist="added rule"),
    hard(60, 0.1, (0.9, 0.75), 0.5, weights="log-normal"),
    hard(100, 0.3, (0.98, 0.98), 0.5, weights="thinned"),
    hard(160, 0.3, (0.9, 0.9), 0.5, groups=8, within=0.4, metrics=CHEAP),
    hard(120, 0.3, (0.98, 0.9), 0.5, groups=12, within=1),
    hard(300, 0.3, (0.95, 0.95), 0.5, groups=30, within=1, layout="uneven", metrics=CHEAP),
    hard(300, 0.3, (0.9, 0.8), 0.5, groups=30, within=0.4, layout="one label", metrics=CHEAP),
    hard(390, 0.5, (0.95, 0.85), 0.5, groups=200, within=1, layout="long stays", metrics=CHEAP),
    unseen(300, 0.33, (0.96, 0.96), 0.97, twist="blind spot", metrics=CHEAP),
    unseen(400, groups=20, twist="groups fail", metrics=CHEAP),
    unseen(250, groups=50, layout="rare huge", twist="huge groups err", metrics=CHEAP),
]
MANY_CLASSES = [
    ordinary(300, aucs=(0.93, 0.89), classes=3),
    ordinary(300, aucs=(0.9, 0.9), alike=0.6, classes=3),
    ordinary(900, aucs=(0.97, 0.955), classes=10, metrics=MANY[:4]),
    ordinary(400, aucs=(0.93, 0.88), groups=40, within=0.2, classes=3),
    hard(60, aucs=(0.995, 0.93), alike=0.5, classes=3),
    hard(100, aucs=(0.97, 0.97), alike=0.5, classes=10),
    hard(100, aucs=(0.99, 0.85), alike=0.5, classes=10, weights="log-normal"),
    hard(120, aucs=(0.98, 0.9), alike=0.5, groups=12, within=1, classes=3),
]
FOLDS = [
    Learners("ordinary", 300, (2, 1.4)),
    Learners("ordinary", 300, (1.5, 1.5)),
    Learners("hard", 100, (0, 0)),
    Learners("hard", 100, (1.5, 1.5), sees=4),
    Learners("hard", 60, (1.5, 1.5), repeats=3),
]
WINNERS = [
    ordinary(500, 0.2, (0.96, 0.94), 0.92, metrics=AUC),
    ordinary(1000, 0.3, (0.9, 0.88), 0.93, groups=20, within=0.05, metrics=AUC),
    ordinary(500, 0.2, (0.96, 0.93, 0.93, 0.93, 0.93), 0.92, metrics=AUC),
    ordinary(500, 0.2, (0.9, 0.88), 0.91, metrics=("log_loss",)),
]
CHECKED = ("roc_auc", *LOSSES, "accuracy", "f1")

# Each scenario with its cells, its runs for each, and the cells that --small runs.
SIDE_BY_SIDE = [
    (
        differences,
        TWO_CLASSES,
        150,
        [TWO_CLASSES[at]._replace(metrics=CHECKED) for at in (2, 4, 9, 21)],
    ),
    (many_class_differences, MANY_CLASSES, 150, []),
    (fold_differences, FOLDS, 100, []),
]
SCENARIOS = [(winners, WINNERS, 300)]
