"""Intervals from counts, over a wide grid of sizes and classifiers."""

from functools import cache

import numpy as np
from scipy.stats import binom

import honesteval as he

from .. import usual
from ..populations import CLASSIFIERS, COSTS, as_counts, as_rows, outcome_chances, zipf
from ..scenario import Interval, Reading, hard, limits, ordinary, scenario, unseen
from ..textbook import of_classes, of_counts


@scenario(*(hard(rows=rows) for rows in (2, 5, 20, 50, 200)), runs=0, seconds=1)
def exact_shares(rng, runs, rows):
    """The least coverage of a share and of F1 over 999 true values, summed over all outcomes."""
    hits, shares = np.arange(rows + 1), np.linspace(0.001, 0.999, 999)[:, None]
    chances = binom.pmf(hits, rows, shares)
    reports = [he.evaluate_counts(as_counts((hit, 0, rows - hit, 0))) for hit in hits]
    margin = usual.Z * np.sqrt(hits * (rows - hits) / rows**3)

    def coverage(low, high, truth):
        return float((chances * ((low <= truth) & (truth <= high))).sum(1).min())

    wald = coverage(hits / rows - margin, hits / rows + margin, shares)
    centre, half = (
        hits + usual.Z**2 / 2,
        usual.Z * np.sqrt(hits * (1 - hits / rows) + usual.Z**2 / 4),
    )
    wilson = coverage(*(np.array([centre - half, centre + half]) / (rows + usual.Z**2)), shares)
    yield Reading("coverage of Wilson's interval", wilson, wald)
    for name, truth in ("recall", shares), ("f1", 2 * shares / (1 + shares)):
        low, high = np.array([limits(report[name]) for report in reports]).T
        yield Reading(f"coverage of {name}", coverage(low, high, truth), wald, least=0.95)


TWO_CLASSES = ("balanced_accuracy", "mcc", "kappa", "cost", "lr_positive", "lr_negative")


@scenario(
    *(
        hard(rows=rows, share=share, model=model)
        for rows, share in ((20, 0.1), (50, 0.5), (200, 0.02))
        for model in CLASSIFIERS
    ),
    hard(rows=10_000, share=0.01, model="near-perfect"),
    hard(rows=1000, share=0.1, model="rarely firing"),
    ordinary(rows=200, share=0.3, model="weak"),
    ordinary(rows=1000, share=0.1, model="good"),
    ordinary(rows=10_000, share=0.1, model="good"),
    runs=400,
    seconds=35,
)
def two_classes(rng, runs, rows, share, model):
    """Balanced accuracy, MCC, kappa, cost and likelihood ratios, beside the bootstrap."""
    chances = outcome_chances(share, *CLASSIFIERS[model])
    truths = of_counts(*chances)

    @cache
    def intervals(*table):
        report = he.evaluate_counts(as_counts(table), costs=COSTS)
        resampled = of_counts(*rng.multinomial(rows, np.divide(table, rows), usual.RESAMPLES).T)
        found = []
        for name in TWO_CLASSES:
            theirs, floor = usual.percentiles(resampled[name]), 0.92 if "lr" in name else 0.94
            found.append(Interval(name, limits(report[name]), truths[name], theirs, floor=floor))
        return found

    for table in rng.multinomial(rows, chances, runs).tolist():
        yield from intervals(*table)


def class_chances(classes, model):
    """Classes follow Zipf's law, and a wrong guess goes mostly to large ones."""
    shares, sure = zipf(classes), CLASSIFIERS[model][0]
    return shares[:, None] * (sure * np.eye(classes) + (1 - sure) * shares)


MANY = ("balanced_accuracy", "macro_precision", "macro_f1", "mcc", "kappa")


@scenario(
    hard(classes=3, rows=20, model="good", metrics=MANY),
    hard(classes=5, rows=50, model="near-perfect", metrics=MANY),
    hard(classes=10, rows=60, model="weak", metrics=MANY),
    hard(classes=10, rows=200, model="rarely firing", metrics=MANY),
    hard(classes=3, rows=200, model="good", lacking="true", metrics=("macro_f1", "mcc", "kappa")),
    hard(classes=10, rows=200, model="good", lacking="predicted", metrics=("macro_f1", "mcc")),
    ordinary(classes=3, rows=200, model="weak", metrics=MANY),
    ordinary(classes=10, rows=1000, model="good", metrics=MANY),
    ordinary(classes=77, rows=1000, model="good", metrics=("balanced_accuracy", "macro_f1")),
    hard(classes=300, rows=2000, model="good", metrics=("macro_f1",)),
    runs=200,
    seconds=15,
)
def many_classes(rng, runs, classes, rows, model, metrics, lacking=""):
    """Macro averages, MCC and kappa of 3 to 300 long-tailed classes, beside the bootstrap."""
    chances = class_chances(classes, model)
    if lacking:  # the last class is never true, or never predicted
        side = chances if lacking == "true" else chances.T
        side[0], side[-1] = side[0] + side[-1], 0
    truths = of_classes(np.diag(chances), chances.sum(1), chances.sum(0))
    for drawn in rng.choice(classes**2, (runs, rows), p=chances.ravel()):
        y, said = np.divmod(drawn, classes)
        report = he.evaluate(y, said, labels=range(classes))
        resampled = usual.resampled_classes(y, said, classes)
        for name in metrics:
            theirs = usual.percentiles(resampled[name])
            yield Interval(name, limits(report[name]), truths[name], theirs, floor=0.92)


# The weight of a tp, fp, fn and tn. Rows are drawn that much less often.
THINNING = {
    "negatives 20": (1, 20, 1, 20),
    "negatives 200": (1, 200, 1, 200),
    "unflagged 20": (1, 1, 20, 20),
    "misses 3": (1, 1, 3, 1),
    "log-normal": (1, 1, 1, 1),
}


def weighted_report(rng, rows, chances, weights):
    thinning = np.array(THINNING[weights])
    outcomes = rng.choice(4, rows, p=chances / thinning / (chances / thinning).sum())
    given = rng.lognormal(0, 1.5, rows) if weights == "log-normal" else thinning[outcomes]
    return he.evaluate(*as_rows(outcomes), weights=given, costs=COSTS)


WEIGHTED = ("accuracy", "precision", "recall", "npv", "f1", "balanced_accuracy", "mcc", "cost")


@scenario(
    hard(rows=50, share=0.02, model="good", weights="negatives 20"),
    hard(rows=200, share=0.002, model="near-perfect", weights="negatives 200"),
    hard(rows=200, share=0.002, model="rarely firing", weights="negatives 200"),
    hard(rows=200, share=0.1, model="good", weights="unflagged 20"),
    hard(rows=200, share=0.1, model="near-perfect", weights="unflagged 20"),
    hard(rows=50, share=0.3, model="weak", weights="log-normal"),
    hard(rows=500, share=0.1, model="good", weights="log-normal"),
    hard(rows=500, share=0.3, model="good", weights="misses 3"),
    unseen(rows=50, share=0.3, model="good", weights="misses 3"),
    runs=200,
    seconds=12,
)
def weighted_counts(rng, runs, rows, share, model, weights):
    """Heavy weights. Where only misses are heavy, a sample with no miss cannot show that."""
    chances = outcome_chances(share, *CLASSIFIERS[model])
    truths = of_counts(*chances)
    for _ in range(runs):
        report = weighted_report(rng, rows, chances, weights)
        for name in WEIGHTED:
            yield Interval(name, limits(report[name]), truths[name], family="counts", floor=0.92)


@scenario(
    hard(rows=20, prevalence=0.05, model="weak"),
    hard(rows=200, prevalence=0.001, model="near-perfect"),
    hard(rows=200, prevalence=0.05, model="rarely firing"),
    ordinary(rows=2000, prevalence=0.001, model="good"),
    runs=200,
    seconds=10,
)
def at_a_prevalence(rng, runs, rows, prevalence, model):
    """Equally many positives and negatives, judged at a known prevalence."""
    truths, half = of_counts(*outcome_chances(prevalence, *CLASSIFIERS[model])), rows // 2
    for tp, fp in rng.binomial(half, CLASSIFIERS[model], (runs, 2)):
        table = as_counts((tp, fp, half - tp, half - fp))
        report = he.evaluate_counts(table, prevalence=prevalence, costs=COSTS)
        for name in WEIGHTED:
            yield Interval(name, limits(report[name]), truths[name], family="counts", floor=0.92)
