"""Means over seeds, data sets and classes, and their differences."""

import numpy as np
from scipy.special import ndtr, ndtri

import honesteval as he

from ..populations import (
    NORMALS,
    Population,
    binormal_areas,
    draw_binormal,
    draw_design,
    metric_named,
)
from ..scenario import Interval, hard, limits, ordinary, scenario, unseen

Average = he.metrics.Average
AVERAGES = {
    "macro_f1": ("f1", "macro", None),
    "weighted_f1": ("f1", "weighted", None),
    "micro F1 of two classes": ("f1", "micro", [2, 3]),
    "macro precision of two classes": ("precision", "macro", [2, 3]),
}


def _value(metric, right, shares):
    """Where every class is right this often, and its errors fall evenly on the others."""
    if metric == "accuracy":
        return right
    name, average, over = AVERAGES[metric]
    true = shares[over or slice(None)]
    flagged = true * right + (1 - true) * (1 - right) / (len(shares) - 1)
    under = flagged if name == "precision" else (flagged + true) / 2
    weights = {"micro": under, "macro": None, "weighted": true}[average]
    return np.average(true * right / under, weights=weights)


def two_methods(
    rng,
    runs,
    rows,
    accuracy,
    metrics=("accuracy",),
    *,
    gap=0,
    classes=2,
    decay=1,
    design="plain",
    seeds=1,
    luck=0,
    collapses=0,
    datasets=1,
):
    """A row is right where its ease and the fit's skill add up to more than 0.

    The second method's skill is lower by `gap`. Skill varies between seeds by `luck`, and the
    share `collapses` of them have none. Each class has `decay` times the rows of the one before.
    """
    shares = decay ** np.arange(classes) / (decay ** np.arange(classes)).sum()
    skills = ndtri(accuracy) - np.array([0, gap])

    def truth(metric, skill):
        fits = [_value(metric, right, shares) for right in ndtr(skill + luck * NORMALS[10::20])]
        return (1 - collapses) * np.mean(fits) + collapses * _value(metric, 0.5, shares)

    def draw_rows():
        y = np.zeros(1)
        while len(set(y)) < classes:  # a mean that leaves a class out is another quantity
            y = rng.choice(classes, rows, p=shares)
        return y, *draw_design(rng, rows, design)

    def fit(skill, y, arguments, ease):
        skill = rng.normal(skill, luck) * (rng.random() >= collapses)
        is_right = skill + rng.normal(0.8**0.5 * ease, 0.2**0.5) > 0
        said = np.where(is_right, y, (y + rng.integers(1, classes, rows)) % classes)
        return he.evaluate(y, said, labels=range(classes), **arguments)

    def method(skill, tables):
        fits = [[fit(skill, *table) for _ in range(seeds)] for table in tables]
        parts = [he.over_seeds(reports) if seeds > 1 else reports[0] for reports in fits]
        return he.over_datasets(dict(enumerate(parts))) if datasets > 1 else parts[0]

    truths = {metric: [truth(metric, skill) for skill in skills] for metric in metrics}
    for _ in range(runs):
        tables = [draw_rows() for _ in range(datasets)]
        pair = {name: method(skill, tables) for name, skill in zip("ab", skills)}
        for name, (first, second) in truths.items():
            metric = name
            if " " in name:
                metric = Average(*AVERAGES[name][:2], over=AVERAGES[name][2])
            found = he.compare_results(pair, metric=metric)
            yield Interval(name, limits(found.estimates["a"]), first, family="mean")
            ours = limits(found.difference)
            yield Interval(f"{name}, a difference", ours, first - second, None, "difference", True)


@scenario(
    ordinary(rows=200, accuracy=0.85, seeds=2, luck=0.15),
    ordinary(rows=200, accuracy=0.85, seeds=5, luck=0.3),
    ordinary(rows=200, accuracy=0.8, seeds=3, luck=0.05, gap=0.4, design="groups"),
    hard(rows=100, accuracy=0.7, seeds=3, luck=0.02, classes=10, metrics=("macro_f1",)),
    unseen(rows=200, accuracy=0.85, seeds=3, luck=0.02, collapses=0.1),
    runs=150,
    seconds=17,
)
def seed_means(rng, runs, **settings):
    """The mean over two to five seeds, and a difference of two."""
    return two_methods(rng, runs, **settings)


@scenario(
    ordinary(rows=200, accuracy=0.85, datasets=3, gap=0.15),
    hard(rows=40, accuracy=0.985, datasets=12),
    hard(rows=80, accuracy=0.7, datasets=20, classes=10, metrics=("macro_f1",)),
    runs=150,
    seconds=26,
)
def dataset_means(rng, runs, **settings):
    """The mean of a count metric over 3 to 20 data sets, and a difference of two."""
    return two_methods(rng, runs, **settings)


@scenario(
    ordinary(rows=300, accuracy=0.85, decay=0.3, metrics=tuple(AVERAGES)[:2]),
    ordinary(rows=400, accuracy=0.8, classes=4, decay=0.6, gap=0.2, metrics=tuple(AVERAGES)),
    hard(rows=100, accuracy=0.95, classes=4, decay=0.4, design="weights", metrics=tuple(AVERAGES)),
    runs=200,
    seconds=9,
)
def class_averages(rng, runs, **settings):
    """Macro, micro and weighted averages over all or some classes, and their differences."""
    return two_methods(rng, runs, **settings)


AREAS = ("average_precision", "partial_auc")


@scenario(
    hard(datasets=20, positives=10, rows=200, shift=1.2, metrics=AREAS[:1]),
    hard(datasets=20, positives=10, rows=40, shift=1, metrics=AREAS),
    hard(datasets=50, positives=30, rows=300, shift=0.7, metrics=AREAS[:1]),
    confirm=[
        hard(datasets=30, positives=6, rows=60, shift=1.8, metrics=AREAS),
        hard(datasets=12, positives=15, rows=200, shift=0.8, metrics=AREAS),
    ],
    runs=100,
    seconds=25,
)
def dataset_areas(rng, runs, datasets, positives, rows, shift, metrics):
    """Average precision and partial AUC over many small data sets, where each runs high."""
    truths = binormal_areas(positives / rows, shift)

    def report():
        y, scores, _ = draw_binormal(rng, rows, positives / rows, shift)
        return he.evaluate(y, scores=scores, threshold=1)

    for _ in range(runs):
        mean = he.over_datasets({number: report() for number in range(datasets)})
        for name in metrics:
            yield Interval(name, limits(mean[metric_named(name)]), truths[name])


@scenario(
    hard(datasets=5, rows=150, labels=15, share=0.25, aucs=(0.7,)),
    confirm=[hard(datasets=8, rows=100, labels=8, share=0.2, aucs=(0.75,))],
    runs=100,
    seconds=8,
)
def multilabel_dataset_areas(rng, runs, datasets, **settings):
    """Average precision over several multilabel data sets."""
    population, name = Population(**settings), "average_precision"
    (truth,) = population.truths((name,))[name]
    for _ in range(runs):
        reports = {number: population.draw(rng).report((name,)) for number in range(datasets)}
        yield Interval(name, limits(he.over_datasets(reports)[name]), truth)
