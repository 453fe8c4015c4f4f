"""Populations to draw rows from, and their true metrics."""

from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtr, ndtri, softmax

import honesteval as he

from . import textbook

COSTS = he.Costs(fn=textbook.MISS_COST, fp=1)
# Recall, and the share of negatives flagged.
CLASSIFIERS = {
    "weak": (0.35, 0.2),
    "good": (0.8, 0.05),
    "near-perfect": (0.98, 0.005),
    "rarely firing": (0.1, 0.005),
}
# Equally likely standard normal values, to average over.
NORMALS = ndtri((np.arange(4000) + 0.5) / 4000)
# True metrics with no formula are those of a sample this many times as large, or of CENSUS rows.
GROWTH, CENSUS = 300, 100_000


def outcome_chances(share, recall, alarms):
    """The chances of tp, fp, fn and tn."""
    return np.array([recall, alarms, 1 - recall, 1 - alarms]) * ([share, 1 - share] * 2)


def as_counts(table):
    return he.Counts(**dict(zip(("tp", "fp", "fn", "tn"), map(int, table))))


def as_rows(outcomes):
    """The truth and the flags, from 0 for tp, 1 for fp, 2 for fn and 3 for tn."""
    return 1 - outcomes % 2, 1 * (outcomes < 2)


def zipf(count):
    sizes = 1 / np.arange(1, count + 1)
    return sizes / sizes.sum()


def metric_named(name):
    return he.metrics.PartialAUC(textbook.MAX_FPR) if name == "partial_auc" else name


class Sample(NamedTuple):
    y: np.ndarray  # a column, or a table of 0 and 1 for multilabel rows
    scores: list  # for each model
    predictions: list
    groups: np.ndarray | None = None
    weights: np.ndarray | None = None

    @property
    def units(self):
        """What was drawn independently: each row's group, or else the row."""
        return np.arange(len(self.y)) if self.groups is None else self.groups

    @property
    def row_weights(self):
        return np.ones(len(self.y)) if self.weights is None else self.weights

    @property
    def design(self):
        return {"groups": self.groups, "weights": self.weights}

    def take(self, rows, groups=None, weights=None):
        scores, said = ([m[rows] for m in models] for models in (self.scores, self.predictions))
        return Sample(self.y[rows], scores, said, groups, weights)

    def values(self, names, weights):
        """Each metric, by model and by row of `weights`."""
        pairs = zip(self.predictions, self.scores)
        models = [textbook.of_model(self.y, *pair, names, weights) for pair in pairs]
        return {name: np.array([model[name] for model in models]) for name in names}

    def report(self, names=(), model=0, **options):
        """The library's report, with scores and costs only if a named metric needs them."""
        scores, options = self.scores[model], self.design | options
        if set(names) & {*textbook.RANKED, *textbook.LOSSES}:
            options["scores"] = scores
        if "cost" in names:
            options["costs"] = COSTS
        if self.y.ndim == 2:
            return he.evaluate_multilabel(self.y, self.predictions[model], **options)
        labels = range(scores.shape[1]) if scores.ndim == 2 else None
        return he.evaluate(self.y, self.predictions[model], labels=labels, **options)


@dataclass(frozen=True)
class Population:
    """Scores are normal in each class, and calibrated unless a `twist` changes them."""

    rows: int
    share: float = 0.3  # of positives, or of the commonest label
    aucs: tuple = (0.9,)  # of each model, before any twist
    alike: float = 0.8  # the correlation between the models
    classes: int = 2  # above two, their shares follow Zipf's law
    labels: int = 0  # if not 0, rows are multilabel
    groups: int = 0
    within: float = 0  # the correlation of errors within a group
    layout: str = "even"  # a key of LAYOUTS, "one label" or "long stays"
    weights: str = ""  # a key of WEIGHTS, or "audit"
    twist: str = ""  # a key of TWISTS

    @property
    def design(self):
        if self.groups:
            return "unequal groups" if self.layout in UNEQUAL else "grouped"
        return {"": "plain", "audit": "audit sample"}.get(self.weights, "weighted")

    @property
    def shares(self):
        if self.labels:
            return self.share / np.arange(1, self.labels + 1) ** 0.8
        return zipf(self.classes) if self.classes > 2 else np.array([1 - self.share, self.share])

    def draw(self, rng, copies=1):
        """A sample with two rows of every class or more. `copies` repeats the layout."""
        for _ in range(10_000):
            ids, y = self._draw_truth(rng, copies)
            if (y.sum(0) if self.labels else np.bincount(y, minlength=self.classes)).min() >= 2:
                break
        else:
            raise ValueError(f"{self} has too few rows for its rarest class")
        shared = self.alike**0.5 * self._noise(rng, ids)
        noises = [shared + (1 - self.alike) ** 0.5 * self._noise(rng, ids) for _ in self.aucs]
        scores = [self._scores(y, noise, auc) for noise, auc in zip(noises, self.aucs)]
        scores = TWISTS[self.twist](rng, scores, y, ids)
        said = [self._predictions(model) for model in scores]
        if self.weights == "audit":
            # Every row that some model flags is checked, and one in five of the rest.
            weights = np.where(np.any(said, 0), 1.0, 5.0)
            kept = np.flatnonzero(rng.random(len(y)) < 1 / weights)
            return Sample(y, scores, said).take(kept, weights=weights[kept])
        weights = WEIGHTS[self.weights](rng, y, ids)
        return Sample(y, scores, said, ids if self.groups else None, weights)

    def _draw_truth(self, rng, copies):
        count = self.groups or self.rows
        if self.layout == "long stays":  # one group in twenty is positive, and has 20 rows
            is_long = np.arange(count * copies) % 20 == 0
            ids = np.repeat(np.arange(count * copies), np.where(is_long, 20, 1))
            return ids, is_long[ids] * 1
        layout = LAYOUTS["even" if self.layout == "one label" else self.layout]
        sizes = np.concatenate([layout(rng, self.rows, count) for _ in range(copies)])
        ids = np.repeat(np.arange(len(sizes)), np.ceil(sizes).astype(int))
        if self.labels:
            return ids, 1 * (rng.random((len(ids), self.labels)) < self.shares)
        y = rng.choice(self.classes, len(ids), p=self.shares)
        return ids, y[ids] if self.layout == "one label" else y

    def _noise(self, rng, ids):
        columns = self.labels or self.classes * (self.classes > 2)
        noise = rng.normal(size=(len(ids), columns) if columns else len(ids))
        if self.labels:  # a row that is hard is hard on every label
            noise = 0.8**0.5 * noise + 0.2**0.5 * rng.normal(size=(len(ids), 1))
        if not self.within:
            return noise
        of_group = rng.normal(size=(ids[-1] + 1, *noise.shape[1:]))
        return self.within**0.5 * of_group[ids] + (1 - self.within) ** 0.5 * noise

    def _scores(self, y, noise, auc):
        """A group's errors go together: its positives score low and its negatives high."""
        gap = 2**0.5 * ndtri(auc)
        if self.classes > 2:
            return softmax(gap * (noise + gap * np.eye(self.classes)[y]) + np.log(self.shares), 1)
        prior = logit(self.shares if self.labels else self.share)
        return expit(np.clip(gap * (2 * y - 1) * (gap / 2 + noise) + prior, -30, 30))

    def _predictions(self, scores):
        if self.classes > 2:
            return scores.argmax(1)
        return 1 * (scores >= (0.3 if self.labels else self.share))

    def truths(self, names):
        """Each metric's value for each model."""
        return _census(self, names)

    def true_differences(self, names):
        if len(set(self.aucs)) == 1 and self.twist in EVEN_TWISTS:
            return dict.fromkeys(names, 0)
        return {name: first - second for name, (first, second) in self.truths(names).items()}


@cache
def _census(population, names):
    whole = replace(population, weights="") if population.weights == "audit" else population
    copies = max(GROWTH, CENSUS // population.rows)
    # Wide tables cost more a row, and their means over columns vary less.
    copies //= 2 if population.labels or population.classes > 2 else 1
    sample = whole.draw(np.random.default_rng(0), copies)
    found = sample.values(names, sample.row_weights[None])
    return {name: values[:, 0] for name, values in found.items()}


LAYOUTS = {
    "even": lambda rng, rows, count: np.full(count, rows // count),
    "log-normal": lambda rng, rows, count: rows / count * rng.lognormal(-0.5, 1, count),
    "zipf": lambda rng, rows, count: rows * zipf(count),
    # From 39% of the rows down to one row.
    "steep": lambda rng, rows, count: np.geomspace(0.39 * rows, 1, count).round(),
    "rare huge": lambda rng, rows, count: np.where(rng.random(count) < 0.02, 100, 3),
}
UNEQUAL = ("log-normal", "zipf", "steep")
WEIGHTS = {
    "": lambda rng, y, ids: None,
    "log-normal": lambda rng, y, ids: rng.lognormal(0, 1, ids[-1] + 1)[ids],
    "negatives 5": lambda rng, y, ids: np.where(y, 1.0, 5.0),
    "negatives 100": lambda rng, y, ids: np.where(y, 1.0, 100.0),
}


def _first_fails(rows):
    """On these rows the first model is sure of the wrong class."""

    def twist(rng, scores, y, ids):
        return [np.where(rows(rng, y, ids), np.where(y, 1e-6, 1 - 1e-6), scores[0]), *scores[1:]]

    return twist


def _added_rule(rng, scores, y, ids):
    """The first model is the second, with a rule that flags 8% of positives and 2% of the rest."""
    return [np.where(rng.random(len(y)) < np.where(y, 0.08, 0.02), 0.95, scores[1]), scores[1]]


TWISTS = {
    "": lambda rng, scores, y, ids: scores,
    "five levels": lambda rng, scores, y, ids: [np.floor(4.999 * s) / 5 + 0.1 for s in scores],
    "differ on 2%": lambda rng, scores, y, ids: [
        np.where(rng.random(len(y)) < 0.01, 0.95, scores[0]) for _ in scores
    ],
    "added rule": _added_rule,
    "narrow positives": lambda rng, scores, y, ids: [
        np.where(y, expit(0.3 * logit(s) + 0.5), s) for s in scores
    ],
    "mislabelled": _first_fails(lambda rng, y, ids: (y == 0) & (rng.random(len(y)) < 0.02)),
    "5% ranked last": _first_fails(lambda rng, y, ids: (y == 1) & (rng.random(len(y)) < 0.05)),
    "2% ranked last": _first_fails(lambda rng, y, ids: (y == 1) & (rng.random(len(y)) < 0.02)),
    "groups fail": _first_fails(lambda rng, y, ids: (rng.random(ids[-1] + 1) < 0.03)[ids]),
    "huge groups err": _first_fails(
        lambda rng, y, ids: (np.bincount(ids)[ids] == 100) & (rng.random(len(y)) < 0.2)
    ),
}
# These treat every model alike.
EVEN_TWISTS = ("", "five levels", "differ on 2%")


def draw_design(rng, rows, design):
    """The arguments that describe the rows, and a standard normal value for each row."""
    noise = rng.normal(size=rows)
    if design in ("plain", "weights"):
        return {"weights": rng.lognormal(0, 0.7, rows)} if design == "weights" else {}, noise
    count, within = {"groups": (40, 0.2), "few groups": (10, 0.8)}[design]
    groups = np.arange(rows) % count
    shared = rng.normal(size=count)[groups]
    return {"groups": groups}, within**0.5 * shared + (1 - within) ** 0.5 * noise


def draw_binormal(rng, rows, share, shift, design="plain"):
    """The truth, scores of N(0, 1) for negatives and N(shift, 1) for positives, and the design."""
    is_balanced = design == "prevalence"
    arguments, noise = draw_design(rng, rows, "plain" if is_balanced else design)
    y = np.zeros(rows, bool)
    while not 2 <= y.sum() <= rows - 2:
        y = rng.random(rows) < (0.5 if is_balanced else share)
    return y, noise + shift * y, {"prevalence": share} if is_balanced else arguments


def binormal_counts(share, shift, cut):
    return textbook.of_counts(*outcome_chances(share, ndtr(shift - cut), ndtr(-cut)))


def binormal_areas(share, shift, max_fpr=textbook.MAX_FPR, spread=1):
    """`spread` is the standard deviation of the positives' scores."""
    recall, alarms = ndtr(-NORMALS), ndtr(-spread * NORMALS - shift)
    area = np.maximum(max_fpr - alarms, 0).mean()
    return {
        "roc_auc": 1 - alarms.mean(),
        "average_precision": np.mean(share * recall / (share * recall + (1 - share) * alarms)),
        "partial_auc": (1 + (area - max_fpr**2 / 2) / (max_fpr - max_fpr**2 / 2)) / 2,
    }
