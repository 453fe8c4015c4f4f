"""Differences between models, beside the usual method on the same draws."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, ndtr, ndtri

import honesteval as he

from .. import usual
from ..populations import NORMALS, Population, metric_named, zipf
from ..scenario import Interval, Reading, hard, limits, ordinary, scenario, unseen
from ..textbook import LOSSES, RANKED, of_classes

SCORES = (*RANKED, *LOSSES)
COUNTS = ("accuracy", "recall", "precision", "f1", "mcc", "cost")
RATIOS = ("lr_positive", "lr_negative")
EVERY = (*SCORES, *COUNTS, *RATIOS)
MAIN = ("roc_auc", "average_precision", "log_loss", "accuracy", "f1", "cost")
PAIR = ("accuracy", "roc_auc")
CLASSES = ("accuracy", "balanced_accuracy", "macro_f1", "mcc")
LABELS = ("micro_f1", "macro_f1", "samples_f1", "subset_accuracy", "hamming_loss")


def difference_of(results, name):
    """The limits of the first minus the second, which must agree with the winner."""
    found = he.compare_results(dict(zip("ab", results)), metric=metric_named(name))
    low, high = limits(found.difference)
    if not np.isnan(low):
        is_shown = low > 0 or high < 0
        assert is_shown == (found.winner is not None) == (found.p_value <= 0.05), found
    return low, high


def paired(rng, runs, metrics, settings, widest=None):
    population = Population(**settings)
    truths = population.true_differences(metrics)
    for _ in range(runs):
        sample = population.draw(rng)
        reports = [sample.report(metrics, model) for model in (0, 1)]
        for name, theirs in usual.differences(sample, metrics).items():
            family = name if name in SCORES else "ratios" if name in RATIOS else "counts"
            family, ours = f"{family}, {population.design}", difference_of(reports, name)
            yield Interval(name, ours, truths[name], theirs, family, True, widest=widest)


@scenario(
    ordinary(rows=100, aucs=(0.85, 0.75), metrics=EVERY),
    ordinary(rows=300, share=0.1, aucs=(0.8, 0.8), alike=0.6, metrics=EVERY),
    ordinary(rows=300, aucs=(0.96, 0.92), alike=0.9, metrics=EVERY),
    ordinary(rows=400, share=0.5, aucs=(0.78, 0.75), alike=0.97, metrics=EVERY),
    ordinary(rows=400, share=0.5, aucs=(0.9, 0.9), alike=0.97, metrics=EVERY),
    ordinary(rows=1000, share=0.1, aucs=(0.92, 0.87), alike=0.6, metrics=MAIN),
    runs=200,
    seconds=45,
)
def differences(rng, runs, metrics, **settings):
    """Two models on independent rows, beside DeLong's test, the paired t or the bootstrap."""
    return paired(rng, runs, metrics, settings)


@scenario(
    hard(rows=20, share=0.1, aucs=(0.9, 0.9), alike=0.5, metrics=EVERY),
    hard(rows=50, share=0.1, aucs=(0.9, 0.65), alike=0.5, metrics=EVERY),
    hard(rows=60, share=0.4, aucs=(0.995, 0.96), alike=0.5, metrics=EVERY),
    hard(rows=100, share=0.2, aucs=(0.9, 0.8), twist="five levels", metrics=SCORES),
    hard(rows=300, share=0.1, aucs=(0.9, 0.9), twist="differ on 2%", metrics=MAIN),
    hard(rows=200, share=0.15, aucs=(0.9, 0.9), twist="added rule", metrics=EVERY),
    hard(rows=60, share=0.1, aucs=(0.9, 0.75), alike=0.5, weights="log-normal", metrics=MAIN),
    hard(rows=400, share=0.5, aucs=(0.96, 0.96), alike=0.5, weights="negatives 100", metrics=MAIN),
    unseen(rows=300, aucs=(0.96, 0.96), alike=0.97, twist="2% ranked last", metrics=MAIN),
    runs=150,
    seconds=34,
)
def hard_differences(rng, runs, metrics, **settings):
    """Two models with few positives, few errors, tied scores or heavy rows."""
    return paired(rng, runs, metrics, settings)


@scenario(
    ordinary(rows=400, aucs=(0.9, 0.85), groups=20, within=0.2, metrics=MAIN),
    ordinary(rows=400, aucs=(0.9, 0.9), groups=20, within=0.1, metrics=MAIN),
    ordinary(rows=400, aucs=(0.96, 0.92), groups=200, within=0.2, layout="one label", metrics=MAIN),
    hard(rows=160, aucs=(0.9, 0.9), alike=0.5, groups=8, within=0.4, metrics=MAIN),
    hard(rows=120, aucs=(0.98, 0.9), alike=0.5, groups=12, within=1, metrics=MAIN),
    hard(rows=390, aucs=(0.95, 0.85), groups=200, within=1, layout="long stays", metrics=PAIR),
    unseen(rows=400, aucs=(0.9, 0.9), groups=20, twist="groups fail", metrics=PAIR),
    unseen(
        rows=250,
        aucs=(0.9, 0.9),
        groups=50,
        layout="rare huge",
        twist="huge groups err",
        metrics=PAIR,
    ),
    runs=200,
    seconds=41,
)
def grouped_differences(rng, runs, metrics, **settings):
    """Two models on grouped rows, beside Obuchowski's test or the bootstrap of groups."""
    return paired(rng, runs, metrics, settings)


@scenario(
    ordinary(rows=500, aucs=(0.9, 0.83), weights="log-normal", metrics=(*MAIN, "mcc")),
    ordinary(rows=400, aucs=(0.85, 0.85), alike=0.6, weights="log-normal", metrics=MAIN),
    ordinary(rows=400, share=0.4, aucs=(0.9, 0.86), alike=0.9, weights="negatives 5", metrics=MAIN),
    ordinary(rows=1000, share=0.1, aucs=(0.95, 0.9), weights="audit", metrics=COUNTS),
    ordinary(rows=600, aucs=(0.9, 0.9), weights="audit", metrics=MAIN),
    runs=200,
    seconds=29,
)
def weighted_differences(rng, runs, metrics, **settings):
    """Two models on weighted rows and on audit samples."""
    return paired(rng, runs, metrics, settings)


@scenario(
    ordinary(rows=300, aucs=(0.93, 0.89), classes=3, metrics=(*CLASSES, "roc_auc", *LOSSES)),
    ordinary(rows=300, aucs=(0.9, 0.9), alike=0.6, classes=3, metrics=(*CLASSES, "roc_auc")),
    ordinary(rows=600, aucs=(0.97, 0.95), classes=10, metrics=CLASSES),
    ordinary(rows=400, aucs=(0.93, 0.88), classes=3, groups=40, within=0.2, metrics=CLASSES),
    hard(rows=60, aucs=(0.995, 0.93), alike=0.5, classes=3, metrics=(*CLASSES, "roc_auc", *LOSSES)),
    hard(rows=100, aucs=(0.97, 0.97), alike=0.5, classes=10, weights="log-normal", metrics=CLASSES),
    runs=200,
    seconds=24,
)
def class_differences(rng, runs, metrics, **settings):
    """Two models of three to ten classes."""
    return paired(rng, runs, metrics, settings)


@scenario(
    ordinary(rows=200, aucs=(0.93, 0.9), labels=5, share=0.4, metrics=(*LABELS, *RANKED[:2])),
    ordinary(rows=200, aucs=(0.9, 0.9), labels=5, share=0.4, weights="log-normal", metrics=LABELS),
    hard(rows=40, aucs=(0.99, 0.95), labels=4, share=0.4, metrics=(*LABELS, *RANKED[:2])),
    hard(rows=120, aucs=(0.9, 0.9), labels=5, share=0.4, groups=12, within=0.9, metrics=LABELS),
    runs=200,
    seconds=14,
)
def label_differences(rng, runs, metrics, **settings):
    """Two multilabel models."""
    return paired(rng, runs, metrics, settings)


def _unequal(rows, groups, layout, within, aucs=(0.85, 0.85)):
    design = {"groups": groups, "layout": layout, "within": within}
    return ordinary(rows=rows, aucs=aucs, alike=0.6, **design, metrics=PAIR)


@scenario(
    _unequal(592, 12, "steep", 0.2),
    _unequal(400, 10, "zipf", 0.2),
    _unequal(500, 30, "zipf", 0.2),
    _unequal(400, 50, "log-normal", 0.1, aucs=(0.9, 0.8)),
    confirm=[
        _unequal(400, 20, "steep", 0.15),
        _unequal(500, 15, "log-normal", 0.2),
        _unequal(400, 60, "zipf", 0.1),
        _unequal(500, 40, "zipf", 0.05, aucs=(0.92, 0.82)),
    ],
    runs=250,
    seconds=26,
)
def unequal_groups(rng, runs, metrics, **settings):
    """Two models on groups of very unequal size, such as 12 of 231 rows down to 1."""
    return paired(rng, runs, metrics, settings)


@scenario(
    ordinary(classes=77, rows=1000, accuracies=(0.8, 0.74)),
    ordinary(classes=77, rows=1000, accuracies=(0.8, 0.8)),
    hard(classes=40, rows=400, accuracies=(0.8, 0.79), alike=0.995),
    confirm=[
        ordinary(classes=50, rows=800, accuracies=(0.7, 0.63)),
        ordinary(classes=30, rows=400, accuracies=(0.9, 0.9)),
        hard(classes=60, rows=600, accuracies=(0.9, 0.89), alike=0.99),
    ],
    runs=150,
    seconds=19,
)
def long_tailed_classes(rng, runs, classes, rows, accuracies, alike=0.9):
    """A difference in macro F1 over classes that follow Zipf's law, beside the bootstrap."""
    shares = zipf(classes)
    # A wrong answer is a guess that favours large classes, and is sometimes right by luck.
    rights = [shares * (accuracy + (1 - accuracy) * shares) for accuracy in accuracies]
    first, second = (of_classes(right, shares, shares)["macro_f1"] for right in rights)
    widest = 1.25 if alike <= 0.97 else None
    for _ in range(runs):
        y, guesses = rng.choice(classes, (2, rows), p=shares)
        ease = alike**0.5 * rng.normal(size=rows) + (1 - alike) ** 0.5 * rng.normal(size=(2, rows))
        answers = np.where(ndtr(ease) < np.c_[list(accuracies)], y, guesses)
        reports = [he.evaluate(y, said, labels=range(classes)) for said in answers]
        a, b = (usual.resampled_classes(y, said, classes)["macro_f1"] for said in answers)
        ours, theirs = difference_of(reports, "macro_f1"), usual.percentiles(a - b)
        yield Interval("macro_f1", ours, first - second, theirs, is_difference=True, widest=widest)


@scenario(
    ordinary(rows=500, labels=28, share=0.12, aucs=(0.96, 0.94), alike=0.95),
    ordinary(rows=400, labels=28, share=0.2, aucs=(0.95, 0.95), alike=0.9),
    confirm=[ordinary(rows=400, labels=20, share=0.15, aucs=(0.97, 0.95), alike=0.85)],
    runs=150,
    seconds=8,
)
def long_tailed_labels(rng, runs, **settings):
    """A difference in macro F1 over many labels, most of them rare, beside the bootstrap."""
    return paired(rng, runs, ("macro_f1",), settings, widest=1.25)


def compare_all(sample, metric):
    models = sample.scores if metric in SCORES else sample.predictions
    given = {
        "scores" if metric in SCORES else "predictions": {
            str(number): model for number, model in enumerate(models)
        }
    }
    return he.compare(sample.y, metric=metric, **given, **sample.design)


@scenario(
    hard(models=30, metric="accuracy", rows=200, alike=0.3),
    hard(models=30, metric="roc_auc", rows=100, alike=0),
    ordinary(models=5, metric="accuracy", rows=300, alike=0.8, lead=0.17),
    confirm=[
        hard(models=15, metric="f1", rows=150, alike=0.2),
        hard(models=8, metric="roc_auc", rows=200, alike=0.6),
        ordinary(models=4, metric="roc_auc", rows=300, alike=0.8, lead=0.12),
    ],
    runs=120,
    seconds=22,
)
def leader(rng, runs, models, metric, rows, alike, lead=0):
    """The interval of the model that comes first in `compare`, beside its interval alone."""
    population = Population(rows, aucs=(0.8 + lead, *[0.8] * (models - 1)), alike=alike)
    best, rest = Population(rows, aucs=(0.8 + lead, 0.8)).truths((metric,))[metric]
    for _ in range(runs):
        sample = population.draw(rng)
        estimates = compare_all(sample, metric).estimates
        first = max(estimates, key=lambda name: estimates[name].value)
        alone = limits(sample.report((metric,), int(first))[metric])
        truth = best if first == "0" else rest
        yield Interval("the leader", limits(estimates[first]), truth, alone, floor=0.93)


@scenario(
    ordinary(metric="accuracy", rows=300, aucs=(0.85,) * 5),
    ordinary(metric="roc_auc", rows=200, aucs=(0.85,) * 3),
    ordinary(metric="f1", rows=200, aucs=(0.85,) * 3, groups=20, within=0.2),
    hard(metric="average_precision", rows=60, aucs=(0.97,) * 4, weights="log-normal"),
    hard(metric="macro_f1", rows=100, aucs=(0.9,) * 10, classes=4),
    runs=200,
    seconds=9,
)
def many_models(rng, runs, metric, **settings):
    """False claims among three to ten equal models."""
    population = Population(**settings)
    most = 0.05 if population.design == "plain" else 0.06
    for _ in range(runs):
        found = compare_all(population.draw(rng), metric)
        is_missed = any(gap.low > 0 or gap.high < 0 for gap in found.differences.values())
        yield Reading("a false winner", found.winner is not None, most=most)
        yield Reading("a best model is ruled out", "0" not in found.contenders, most=0.06)
        yield Reading("some difference excludes 0", is_missed, most=0.06)


@scenario(
    ordinary(rows=500, share=0.2, aucs=(0.96, 0.94), alike=0.92),
    ordinary(rows=500, share=0.2, aucs=(0.96, 0.93, 0.93, 0.93, 0.93), alike=0.92),
    ordinary(rows=1000, aucs=(0.9, 0.88), alike=0.93, groups=20, within=0.05),
    runs=100,
    seconds=2,
)
def winners(rng, runs, **settings):
    """How often the best ROC AUC wins. DeLong's test must set it above each of the others."""
    population = Population(**settings)
    for _ in range(runs):
        sample = population.draw(rng)
        theirs = all(usual.delong(sample, other)[0] > 0 for other in range(1, len(sample.scores)))
        yield Reading("the best model wins", compare_all(sample, "roc_auc").winner == "0", theirs)


@scenario(hard(rows=100, gap=3, boldness=3), hard(rows=500, gap=5, boldness=2), runs=250, seconds=2)
def bold_and_timid(rng, runs, rows, gap, boldness):
    """Equal log loss, where one model's comes from a few sure errors."""

    def loss(factor):
        return np.logaddexp(0, -factor * gap * (NORMALS + gap / 2)).mean()

    factors = {"bold": boldness, "timid": brentq(lambda f: loss(f) - loss(boldness), 0.01, 1)}
    for _ in range(runs):
        y = rng.random(rows) < 0.5
        odds = gap * (rng.normal(size=rows) + gap * (y - 0.5))
        scores = {name: expit(np.clip(f * odds, -34, 34)) for name, f in factors.items()}
        found = he.compare(y, scores=scores, metric="log_loss")
        yield Reading("a false winner", found.winner is not None, most=0.06)


@scenario(
    ordinary(rows=600, accuracy=0.8, margin=0.02, alike=0.8),
    hard(rows=300, accuracy=0.9, margin=0.01, alike=1),
    hard(rows=100, accuracy=0.99, margin=0.03, alike=0.5),
    runs=300,
    seconds=7,
)
def no_worse(rng, runs, rows, accuracy, margin, alike):
    """A challenger that is worse by just the margin. At alike=1 it only adds errors."""
    y = np.arange(rows) % 3 == 0
    for _ in range(runs):
        luck = alike**0.5 * rng.normal(size=rows) + (1 - alike) ** 0.5 * rng.normal(size=(2, rows))
        new, old = y ^ (luck > ndtri([[accuracy - margin], [accuracy]]))
        for metric in ("accuracy", "balanced_accuracy"):
            found = he.compare(y, {"new": new, "old": old}, metric=metric)
            yield Reading(f"no worse: {metric}", bool(found.no_worse("new", by=margin)), most=0.06)


@scenario(
    ordinary(rows=300, aucs=(0.87, 0.9), groups=30, within=0.2),
    hard(rows=100, aucs=(0.96, 0.99), weights="log-normal"),
    runs=200,
    seconds=4,
)
def no_worse_ranking(rng, runs, **settings):
    """A challenger whose ROC AUC is worse by just the margin, on grouped or weighted rows."""
    population = Population(**settings)
    margin = population.aucs[1] - population.aucs[0]
    for _ in range(runs):
        check = compare_all(population.draw(rng), "roc_auc").no_worse("0", by=margin)
        yield Reading("no worse", bool(check), most=0.06)
