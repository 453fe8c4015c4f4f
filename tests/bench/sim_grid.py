"""The populations that the simulation draws from, and their true metrics."""

from functools import cache

import numpy as np
from scipy.special import ndtr
from scipy.stats import norm

SIZES = [
    (rows, share)
    for rows in (20, 50, 200, 1000)
    for share in (0.02, 0.1, 0.3, 0.5)
    if rows * share >= 2
] + [(10_000, 0.01)]

# Recall, and the share of negatives flagged.
CLASSIFIERS = {
    "weak": (0.35, 0.2),
    "good": (0.8, 0.05),
    "near-perfect": (0.98, 0.005),
    "rarely firing": (0.1, 0.005),
}
GRID = [(*size, kind) for size in SIZES for kind in CLASSIFIERS]

# Negatives score N(0, 1). Positives are a mixture of (weight, mean) normals.
SCORERS = {
    "weak": [(1, 0.5)],
    "good": [(1, 1.8)],
    "near-perfect": [(1, 3.5)],
    "rarely firing": [(0.3, 4), (0.7, 0)],
    "blind spot": [(0.95, 5), (0.05, -3)],
}
SCORE_GRID = [(*size, kind) for size in SIZES for kind in SCORERS]
MISS_COST = 10


def cell_chances(share, recall, alarm):
    """The chances of tp, fp, fn and tn."""
    return np.array([recall, alarm, 1 - recall, 1 - alarm]) * ([share, 1 - share] * 2)


def binary_metrics(tp, fp, fn, tn):
    """Written from the textbook definitions, for scalars or arrays."""
    rows = tp + fp + fn + tn
    with np.errstate(all="ignore"):
        accuracy, recall, specificity = (tp + tn) / rows, tp / (tp + fn), tn / (tn + fp)
        chance = ((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp)) / rows**2
        margins = 1.0 * (tp + fp) * (tp + fn) * (tn + fp) * (tn + fn)
        return {
            "accuracy": accuracy,
            "precision": tp / (tp + fp),
            "recall": recall,
            "specificity": specificity,
            "npv": tn / (tn + fn),
            "f1": 2 * tp / (2 * tp + fp + fn),
            "balanced_accuracy": (recall + specificity) / 2,
            "mcc": (tp * tn - fp * fn) / np.sqrt(margins),
            "kappa": (accuracy - chance) / (1 - chance),
            "cost": (MISS_COST * fn + fp) / rows,
        }


def matrix_chances(classes, skew, kind):
    """Class sizes fall as rank ** -skew. A wrong guess goes mostly to large classes."""
    shares = np.arange(1.0, classes + 1) ** -skew
    shares /= shares.sum()
    sure, guesses = np.full(classes, CLASSIFIERS[kind][0]), shares
    if kind == "rarely firing":
        sure[0], guesses = 0.98, np.r_[0.9, np.full(classes - 1, 0.1 / (classes - 1))]
    return shares[:, None] * (np.diag(sure) + np.outer(1 - sure, guesses))


def matrix_metrics(right, true, said):
    """From each class's diagonal, row and column totals, along the last axis."""
    rows = true.sum(-1)
    agreement = right.sum(-1) * rows - (true * said).sum(-1)

    def mean(top, bottom):
        return np.where(bottom > 0, top / bottom, 0).sum(-1) / (bottom > 0).sum(-1)

    with np.errstate(all="ignore"):
        spread = (rows**2 - (true**2).sum(-1)) * 1.0 * (rows**2 - (said**2).sum(-1))
        return {
            "balanced_accuracy": mean(right, true),
            "macro_recall": mean(right, true),
            "macro_precision": mean(right, said),
            "macro_f1": mean(2 * right, true + said),
            "mcc": agreement / np.sqrt(spread),
            "kappa": agreement / (rows**2 - (true * said).sum(-1)),
        }


def draw_scores(rng, y, kind, shared=0.0):
    weights, means = zip(*SCORERS[kind])
    own = np.sqrt(1 - 0.5 * np.any(shared)) * rng.normal(size=len(y))
    return own + shared + y * rng.choice(means, len(y), p=weights)


@cache
def true_ranking(share, kind):
    """The population's ROC AUC and average precision."""
    cuts = np.linspace(-10, 12, 20_001)
    density = sum(weight * norm.pdf(cuts - mean) for weight, mean in SCORERS[kind])
    caught = share * sum(weight * norm.sf(cuts - mean) for weight, mean in SCORERS[kind])
    precision = caught / (caught + (1 - share) * norm.sf(cuts))
    return np.average(norm.cdf(cuts), weights=density), np.average(precision, weights=density)


class NearestMean:
    """A small learner whose true error rates on normal features are known."""

    def fit(self, X, y):
        positive, negative = X[y == 1].mean(0), X[y == 0].mean(0)
        self.direction = positive - negative
        self.cut = self.direction @ (positive + negative) / 2
        return self

    def predict(self, X):
        return (X @ self.direction > self.cut).astype(int)

    def rates(self, shift):
        """Recall and false-alarm rate, where positives are shifted in feature 0."""
        length = np.linalg.norm(self.direction)
        return ndtr((np.array([shift * self.direction[0], 0]) - self.cut) / length)


def draw_features(rng, rows, share, shift):
    """Five normal features, and labels with at least two rows in each class."""
    y = np.zeros(rows, int)
    while not 2 <= y.sum() <= rows - 2:
        y = (rng.random(rows) < share).astype(int)
    X = rng.normal(size=(rows, 5))
    X[:, 0] += shift * y
    return X, y


def draw_groups(rng, layout):
    """Each row's group, its label, and a normal value that is correlated within groups."""
    count, size, labelled, rho = layout
    if count == "long stays":
        ids = np.repeat(np.arange(300), [size] * 15 + [1] * 285)
        y = ids < 15
    else:
        count = int(count.split()[0])
        sizes = np.ceil(rng.lognormal(1.5, 1, count)).astype(int) if size == "log-normal" else size
        ids = np.repeat(np.arange(count), sizes)
        y = rng.random(len(ids)) < 0.3 if labelled == "by row" else (rng.random(count) < 0.3)[ids]
    shared, own = rng.normal(size=ids.max() + 1)[ids], rng.normal(size=len(ids))
    return ids, y, np.sqrt(rho) * shared + np.sqrt(1 - rho) * own
