"""Means over seeds and data sets, their differences, and averages over classes."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

import honesteval as he
from honesteval._metrics.averages import Average
from honesteval.means import over_datasets, over_seeds

NODES, MASSES = np.polynomial.hermite_e.hermegauss(21)
MASSES = MASSES / MASSES.sum()


class Cell(NamedTuple):
    """A row is right where its ease and the model's skill add up to more than 0."""

    kind: str
    rows: int
    accuracy: float
    seeds: int = 1
    # The deviation of skill between seeds, and the correlation of two runs' ease.
    luck: float = 0
    shared: float = 0.8
    classes: int = 2
    # Each class's share over that of the one before it.
    decay: float = 1
    # The second method's skill falls short by this much.
    gap: float = 0
    groups: int = 0
    within: float = 0
    datasets: int = 1
    # Whether one fitted model is tested on every data set.
    is_one_fit: bool = False
    # The share of seeds whose skill is that of a coin.
    collapses: float = 0
    is_weighted: bool = False
    metrics: tuple = ("accuracy",)

    def __repr__(self):
        given = self._asdict().items()
        return " ".join(f"{k}={v}" for k, v in given if v != self._field_defaults.get(k))

    @property
    def shares(self):
        sizes = self.decay ** np.arange(self.classes)
        return sizes / sizes.sum()

    def draw_rows(self, rng):
        """The truth, the ease that all runs share, and the design."""
        truth = rng.choice(self.classes, self.rows, p=self.shares)
        ease, design = rng.normal(size=self.rows), {}
        if self.groups:
            design["groups"] = np.arange(self.rows) % self.groups
            of_group = rng.normal(size=self.groups)[design["groups"]]
            ease = np.sqrt(self.within) * of_group + np.sqrt(1 - self.within) * ease
        if self.is_weighted:
            design["weights"] = rng.lognormal(sigma=0.7, size=self.rows)
        return truth, ease, design

    def draw_skills(self, rng, gap):
        skills = ndtri(self.accuracy) - gap + self.luck * rng.normal(size=self.seeds)
        return np.where(rng.random(self.seeds) < self.collapses, 0, skills)

    def fit(self, rng, rows, skill):
        truth, ease, design = rows
        own = rng.normal(size=self.rows)
        margin = skill + np.sqrt(self.shared) * ease + np.sqrt(1 - self.shared) * own
        other = (truth + rng.integers(1, self.classes, self.rows)) % self.classes
        scores = {"scores": margin * (2 * truth - 1)} if "roc_auc" in self.metrics else {}
        predicted = np.where(margin > 0, truth, other)
        return he.evaluate(truth, predicted, labels=range(self.classes), **scores, **design)

    def value_at(self, metric, skill):
        right, shares = ndtr(skill), self.shares
        if metric in ("accuracy", "recall", "roc_auc"):
            return ndtr(np.sqrt(2) * skill) if metric == "roc_auc" else right
        metric = Average("f1", "macro") if metric == "macro_f1" else metric
        chosen = list(metric.over or range(self.classes))
        true = shares[chosen]
        flagged = true * right + (1 - true) * (1 - right) / (self.classes - 1)
        under = {"precision": flagged, "recall": true, "f1": (flagged + true) / 2}[metric.metric]
        weights = {"micro": under, "macro": None, "weighted": true}[metric.average]
        return np.average(true * right / under, weights=weights)

    def true_value(self, metric, gap=0):
        skills = ndtri(self.accuracy) - gap + self.luck * NODES
        sound = MASSES @ [self.value_at(metric, skill) for skill in skills]
        return sound * (1 - self.collapses) + self.value_at(metric, 0) * self.collapses


def method(cell, rng, datasets, gap):
    skills, parts = cell.draw_skills(rng, gap), {}
    for number, rows in enumerate(datasets):
        skills = skills if cell.is_one_fit else cell.draw_skills(rng, gap)
        runs = [cell.fit(rng, rows, skill) for skill in skills]
        parts[number] = over_seeds(runs) if cell.seeds > 1 else runs[0]
    return over_datasets(parts) if cell.datasets > 1 else parts[0]


def covers(series, found, truth):
    return series, found.low <= truth <= found.high, found.high - found.low, found.value


def two_methods(cell, rng, runs):
    truths = {m: (cell.true_value(m), cell.true_value(m, cell.gap)) for m in cell.metrics}
    for _ in range(runs):
        datasets = [cell.draw_rows(rng) for _ in range(cell.datasets)]
        if any(len(set(truth)) < cell.classes for truth, *_ in datasets):
            continue  # a mean over classes leaves an absent one out, so it is another figure
        pair = {"a": method(cell, rng, datasets, 0), "b": method(cell, rng, datasets, cell.gap)}
        for metric, (first, second) in truths.items():
            name, found = getattr(metric, "name", metric), he.compare_results(pair, metric=metric)
            yield covers(f"{cell.kind} mean: {name}", found.estimates["a"], first)
            yield covers(f"{cell.kind} difference: {name}", found.difference, first - second)
            claim = "winner, with a gap" if cell.gap else "false winner"
            yield f"{cell.kind} {claim}: {name}", found.winner is not None


def seed_means(cell, rng, runs):
    return two_methods(cell, rng, runs)


def dataset_means(cell, rng, runs):
    return two_methods(cell, rng, runs)


def class_averages(cell, rng, runs):
    return two_methods(cell, rng, runs)


RANKED, MACRO = ("roc_auc",), ("macro_f1",)
OF_TWO = (Average("f1", "macro"), Average("f1", "weighted"), Average("precision", "macro"))
OF_MANY = (
    Average("f1", "weighted"),
    Average("f1", "micro", over=[2, 3]),
    Average("f1", "macro", over=[2, 3]),
    Average("precision", "micro", over=[2, 3]),
)
SCENARIOS = [
    (
        seed_means,
        [
            Cell("ordinary", 300, 0.85, seeds=2, luck=0.15),
            Cell("ordinary", 300, 0.85, seeds=5, luck=0.02, shared=0.6),
            Cell("ordinary", 300, 0.85, seeds=5, luck=0.3),
            Cell("ordinary", 300, 0.8, seeds=3, luck=0.05, gap=0.3, metrics=RANKED),
            Cell(
                "ordinary",
                300,
                0.8,
                seeds=3,
                luck=0.05,
                classes=5,
                decay=0.6,
                gap=0.3,
                metrics=MACRO,
            ),
            Cell("ordinary", 300, 0.8, 3, 0.05, groups=30, within=0.2),
            Cell(
                "hard",
                100,
                0.98,
                seeds=3,
                luck=0.1,
                shared=0.5,
                decay=0.1,
                gap=0.3,
                metrics=("accuracy", "recall"),
            ),
            Cell("hard", 150, 0.7, 5, 0.02, 0.5, classes=20, decay=0.95, metrics=MACRO),
            Cell("hard", 200, 0.9, 3, 0.05, groups=10, within=1, gap=0.2),
            Cell("unseen", 300, 0.85, seeds=3, luck=0.02, collapses=0.1),
        ],
        300,
    ),
    (
        dataset_means,
        [
            Cell("ordinary", 200, 0.85, datasets=3, gap=0.15),
            Cell("ordinary", 200, 0.85, 3, 0.2, datasets=3, is_one_fit=True),
            Cell("hard", 40, 0.97, datasets=6, gap=0.2),
            Cell("hard", 80, 0.7, datasets=8, classes=10, decay=0.9, metrics=MACRO),
            Cell("hard", 40, 0.985, datasets=20),
            Cell("hard", 80, 0.7, datasets=20, classes=10, metrics=MACRO),
        ],
        300,
    ),
    (
        class_averages,
        [
            Cell("ordinary", 300, 0.85, decay=0.3, metrics=OF_TWO),
            Cell("ordinary", 400, 0.8, classes=4, decay=0.6, gap=0.2, metrics=OF_MANY),
            Cell("ordinary", 400, 0.8, classes=4, groups=40, within=0.2, metrics=OF_MANY),
            Cell("hard", 100, 0.97, decay=0.05, gap=0.3, metrics=OF_TWO[:2]),
            Cell("hard", 100, 0.95, classes=4, decay=0.4, is_weighted=True, metrics=OF_MANY[:3]),
            Cell("hard", 120, 0.7, classes=20, decay=0.97, metrics=OF_MANY[:3]),
        ],
        300,
    ),
]
FLOORS = {
    f"{kind} {figure}": floor
    for kind, floor in (("ordinary", 0.92), ("hard", 0.9))
    for figure in ("mean", "difference")
}
CEILINGS = {"ordinary false winner": 0.07, "hard false winner": 0.07}
