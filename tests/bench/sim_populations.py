"""Populations of rows that several models score, for the scenarios that run side by side."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit, ndtri, softmax
from sim_usual import Sample, values_of

# The true metrics are those of a sample of this size.
CENSUS = 300_000


class Population(NamedTuple):
    """A cell. Scores are normal in each class, and calibrated unless a `twist` changes them."""

    kind: str  # ordinary, hard or unseen
    rows: int
    share: float = 0.3  # of positives
    aucs: tuple = (0.9, 0.9)  # of each model, before any twist
    alike: float = 0.8  # the correlation between the models
    groups: int = 0
    within: float = 0  # the correlation of errors within a group
    layout: str = ""  # "uneven", "one label", "long stays" or "rare huge"
    weights: str = ""  # "log-normal", or "thinned" negatives that weigh 5
    twist: str = ""  # a key of TWISTS
    classes: int = 2
    metrics: tuple = ()  # if empty, all that the scenario has

    def __repr__(self):
        own = {n: v for n, v in self._asdict().items() if v != self._field_defaults.get(n)}
        return " ".join(f"{n}={v}" for n, v in own.items() if n not in ("kind", "metrics"))

    @property
    def design(self):
        return "grouped" if self.groups else "weighted" if self.weights else "plain"

    @property
    def has_equal_models(self):
        return len(set(self.aucs)) == 1 and self.twist in EVEN_TWISTS

    def draw(self, rng):
        """A sample that holds at least two rows of every class."""
        while True:
            ids, y = self._draw_rows(rng)
            if np.bincount(y, minlength=self.classes).min() >= 2:
                break
        shared = self._noise(rng, ids)
        noises = [
            self.alike**0.5 * shared + (1 - self.alike) ** 0.5 * self._noise(rng, ids)
            for _ in self.aucs
        ]
        scores = [self._scores(y, noise, auc) for noise, auc in zip(noises, self.aucs)]
        scores = TWISTS[self.twist](rng, scores, y, ids)
        weights = {
            "": None,
            "log-normal": rng.lognormal(0, 1, ids[-1] + 1)[ids],
            "thinned": np.where(y, 1.0, 5.0),
        }[self.weights]
        return Sample(y, scores, self.share, ids if self.groups else None, weights)

    def _draw_rows(self, rng):
        count = self.groups or self.rows
        sizes = np.full(count, self.rows // count)
        if self.layout == "uneven":
            sizes = np.ceil(sizes * rng.lognormal(-0.5, 1, count)).astype(int)
        elif self.layout == "rare huge":
            sizes = np.where(rng.random(count) < 0.02, 100, 3)
        elif self.layout == "long stays":  # one group in twenty is positive, and has 20 rows
            is_long = np.arange(count) % 20 == 0
            sizes = np.where(is_long, 20, 1)
            return np.repeat(np.arange(count), sizes), np.repeat(is_long, sizes).astype(int)
        ids = np.repeat(np.arange(count), sizes)
        if self.layout == "one label":
            return ids, rng.choice(self.classes, count, p=self._shares)[ids]
        return ids, rng.choice(self.classes, len(ids), p=self._shares)

    @property
    def _shares(self):
        if self.classes == 2:
            return np.array([1 - self.share, self.share])
        sizes = 1 / np.arange(1, self.classes + 1)
        return sizes / sizes.sum()

    def _noise(self, rng, ids):
        columns = () if self.classes == 2 else (self.classes,)
        of_group, of_row = (rng.normal(size=(n, *columns)) for n in (ids[-1] + 1, len(ids)))
        return self.within**0.5 * of_group[ids] + (1 - self.within) ** 0.5 * of_row

    def _scores(self, y, noise, auc):
        """A group's errors go together: its positives score low and its negatives high."""
        gap = 2**0.5 * ndtri(auc)
        if self.classes > 2:
            return softmax(gap * (noise + gap * np.eye(self.classes)[y]) + np.log(self._shares), 1)
        return expit(np.clip(gap * (2 * y - 1) * (gap / 2 + noise) + logit(self.share), -30, 30))


@cache
def true_values(cell, names):
    """Each metric's value for each model."""
    growth = CENSUS // cell.rows
    large = cell._replace(rows=cell.rows * growth, groups=cell.groups * growth)
    sample = large.draw(np.random.default_rng(0))
    found = values_of(sample, names, sample.row_weights[None])
    return {name: own[:, 0] for name, own in found.items()}


def _rules(share):
    """Each model is the first one, with a rule of its own that flags a random few rows."""

    def twist(rng, scores, y, ids):
        return [np.where(rng.random(len(y)) < share, 0.95, scores[0]) for _ in scores]

    return twist


def _added_rule(rng, scores, y, ids):
    """The first model is the second, with a rule that flags 8% of positives and 2% of the rest."""
    return [np.where(rng.random(len(y)) < np.where(y, 0.08, 0.02), 0.95, scores[1]), scores[1]]


def _first_fails(rows):
    """On these rows the first model is sure of the wrong class."""

    def twist(rng, scores, y, ids):
        return [np.where(rows(rng, y, ids), np.where(y, 1e-6, 1 - 1e-6), scores[0]), *scores[1:]]

    return twist


TWISTS = {
    "": lambda rng, scores, y, ids: scores,
    "five levels": lambda rng, scores, y, ids: [np.floor(5 * s) / 5 + 0.1 for s in scores],
    "two levels": lambda rng, scores, y, ids: [np.where(s > 0.3, 0.9, 0.1) for s in scores],
    "differ on 2%": _rules(0.01),
    "differ on 10%": _rules(0.05),
    "added rule": _added_rule,
    "narrow positives": lambda rng, scores, y, ids: [
        np.where(y, expit(0.3 * logit(s) + 0.5), s) for s in scores
    ],
    "mislabelled": _first_fails(lambda rng, y, ids: (y == 0) & (rng.random(len(y)) < 0.02)),
    "blind spot": _first_fails(lambda rng, y, ids: (y == 1) & (rng.random(len(y)) < 0.02)),
    "groups fail": _first_fails(lambda rng, y, ids: (rng.random(ids[-1] + 1) < 0.03)[ids]),
    "huge groups err": _first_fails(
        lambda rng, y, ids: (np.bincount(ids)[ids] == 100) & (rng.random(len(y)) < 0.2)
    ),
}
# These treat every model alike.
EVEN_TWISTS = ("", "five levels", "two levels", "differ on 2%", "differ on 10%")
