"""Coverage. Each scenario yields (series, covered, width, value) for one cell."""

from functools import cache
from itertools import product

import numpy as np
from scipy import stats
from scipy.special import stdtrit
from sim_grid import (
    CLASSIFIERS,
    GRID,
    MISS_COST,
    SCORE_GRID,
    SIZES,
    NearestMean,
    binary_metrics,
    cell_chances,
    draw_features,
    draw_scores,
    matrix_chances,
    matrix_metrics,
    true_ranking,
)

import honesteval as he

Z = stats.norm.ppf(0.975)
COSTS = he.Costs(fn=MISS_COST, fp=1)
TILTED = ("balanced_accuracy", "mcc", "kappa", "cost")


def judged(series, low, high, truth, value=np.nan):
    """Nothing where the interval is undefined, as then it claims nothing."""
    if not np.isnan(low):
        yield series, low <= truth <= high, high - low, value


def of_estimate(series, estimate, truth):
    return judged(series, estimate.low, estimate.high, truth, estimate.value)


def of_resamples(series, values, truth):
    values = values[~np.isnan(values)]
    return judged(series, *np.quantile(values, [0.025, 0.975]), truth) if len(values) else ()


@cache
def exact_limits(name, hits, misses):
    estimate = he.evaluate_counts(he.Counts(tp=hits, fp=0, fn=misses, tn=0))[name]
    return estimate.low, estimate.high


def wald(hits, rows):
    margin = Z * np.sqrt(hits * (rows - hits) / rows**3)
    return hits / rows - margin, hits / rows + margin


def wilson(hits, rows):
    margin = Z * np.sqrt(hits * (rows - hits) / rows + Z * Z / 4)
    return [(hits + Z * Z / 2 + sign * margin) / (rows + Z * Z) for sign in (-1, 1)]


def enumerated(cell, rng, runs):
    """Exact sums over every outcome with a chance above 1e-7."""
    rows, share, kind = cell
    tp, fp, fn, tn = cell_chances(share, *CLASSIFIERS[kind])
    truths = binary_metrics(tp, fp, fn, tn)
    ratios = {"accuracy": (tp + tn, fp + fn), "precision": (tp, fp), "recall": (tp, fn)}
    ratios |= {"specificity": (tn, fp), "npv": (tn, fn), "f1": (tp, fp + fn)}
    for name, (hit, miss) in ratios.items():
        outcomes = []
        size_chances = stats.binom.pmf(np.arange(rows + 1), rows, min(hit + miss, 1))
        for size in np.flatnonzero(size_chances[1:] > 1e-7) + 1:
            joint = stats.binom.pmf(np.arange(size + 1), size, hit / (hit + miss))
            joint *= size_chances[size]
            outcomes += [(hits, size, joint[hits]) for hits in np.flatnonzero(joint > 1e-7)]
        hits, sizes, chances = map(np.array, zip(*outcomes))
        # The five plain shares have one interval; the default tests hold them to it.
        own = "f1" if name == "f1" else "recall"
        limits = np.array([exact_limits(own, h, n - h) for h, n in zip(hits, sizes)]).T
        values = 2 * hits / (hits + sizes) if name == "f1" else hits / sizes
        spread = np.sqrt(np.average((values - truths[name]) ** 2, weights=chances))
        methods = {f"exact: {name}": limits}
        if name != "f1":
            methods |= {"usual: Wald": wald(hits, sizes), "usual: Wilson": wilson(hits, sizes)}
        for series, (low, high) in methods.items():
            covered = np.average((low <= truths[name]) & (truths[name] <= high), weights=chances)
            yield series, covered, np.average(high - low, weights=chances), spread


@cache
def tilted_estimates(tp, fp, fn, tn):
    report = he.evaluate_counts(he.Counts(tp=tp, fp=fp, fn=fn, tn=tn), costs=COSTS)
    return [report[name] for name in TILTED]


def two_classes(cell, rng, runs):
    rows, share, kind = cell
    chances = cell_chances(share, *CLASSIFIERS[kind])
    truths = binary_metrics(*chances)
    for counts in rng.multinomial(rows, chances, runs):
        for name, estimate in zip(TILTED, tilted_estimates(*counts.tolist())):
            yield from of_estimate(f"two classes: {name}", estimate, truths[name])
        resampled = binary_metrics(*rng.multinomial(rows, counts / rows, 500).T)
        for name in ("f1", *TILTED):
            yield from of_resamples(f"usual: bootstrap, {name}", resampled[name], truths[name])


def likelihood_ratios(cell, rng, runs):
    rows, share, kind = cell
    recall, alarm = CLASSIFIERS[kind]
    truths = {"lr_positive": recall / alarm, "lr_negative": (1 - recall) / (1 - alarm)}
    for tp, fp, fn, tn in rng.multinomial(rows, cell_chances(share, recall, alarm), runs).tolist():
        report = he.evaluate_counts(he.Counts(tp=tp, fp=fp, fn=fn, tn=tn))
        for name, truth in truths.items():
            found = report[name]
            if not np.isnan(found.low):  # an infinite limit has no width to average
                yield f"likelihood ratios: {name}", found.low <= truth <= found.high


def many_classes(cell, rng, runs):
    classes, rows, skew, kind = cell
    chances = matrix_chances(classes, skew, kind)
    truths = matrix_metrics(np.diag(chances), chances.sum(1), chances.sum(0))
    family = "3 to 10" if classes <= 10 else f"{classes:,}"
    edges = chances.ravel().cumsum()
    for _ in range(runs):
        true, said = np.divmod(np.searchsorted(edges, rng.random(rows) * edges[-1]), classes)
        report = he.evaluate(true, said, labels=range(classes))
        for name in truths if classes <= 10 else ["macro_f1"]:
            yield from of_estimate(f"{family} classes: {name}", report[name], truths[name])
        if classes <= 10:
            counts = np.bincount(true * classes + said, minlength=classes**2)
            again = rng.multinomial(rows, counts / rows, 300).reshape(-1, classes, classes)
            f1 = matrix_metrics(again.diagonal(0, 1, 2), again.sum(2), again.sum(1))["macro_f1"]
            yield from of_resamples("usual: bootstrap, macro_f1", f1, truths["macro_f1"])


def lopsided_classes(cell, rng, runs):
    """The last class is absent from the truth and yet predicted, or is never predicted."""
    classes, rows, kind, lacking = cell
    chances = matrix_chances(classes, 1, kind)
    side = chances if lacking == "absent" else chances.T
    side[0], side[-1] = side[0] + side[-1], 0
    truths = matrix_metrics(np.diag(chances), chances.sum(1), chances.sum(0))
    for _ in range(runs):
        true, said = np.divmod(rng.choice(classes**2, rows, p=chances.ravel()), classes)
        report = he.evaluate(true, said, labels=range(classes))
        for name in ("balanced_accuracy", "macro_f1", "mcc", "kappa"):
            yield from of_estimate(f"a class {lacking}: {name}", report[name], truths[name])


def rankings(cell, rng, runs):
    rows, share, kind = cell
    auc, precision = true_ranking(share, kind)
    for _ in range(runs):
        y = rng.random(rows) < share
        ranking = he.rank(y, draw_scores(rng, y, kind))
        estimate = ranking.average_precision_interval()
        yield from of_estimate("ROC AUC", ranking.roc_auc_interval(), auc)
        yield from of_estimate("usual: DeLong", ranking.roc_auc_interval(method="delong"), auc)
        yield from of_estimate("average precision", estimate, precision)
        value = estimate.value
        margin = Z / np.sqrt(y.sum() * value * (1 - value)) if value < 1 else 0
        ends = stats.logistic.cdf(stats.logistic.ppf(value) + np.array([-margin, margin]))
        yield from judged("usual: logit, average_precision", *ends, precision)


def folds(cell, rng, runs):
    """The intervals aim at how the folds' fitted models do on new rows.

    The learner's mean over all training sets is another target, which they do not
    promise. It is measured too, so that the manual can say how far they fall short.
    """
    rows, share, shift, repeats = cell
    results = []
    for _ in range(runs):
        X, y = draw_features(rng, rows, share, shift)
        parts = he.split.kfold(y, min(5, y.sum(), rows - y.sum()), repeats=repeats)
        rates = [NearestMean().fit(X[train], y[train]).rates(shift) for train, _ in parts]
        results.append((he.cross_validate(NearestMean(), X, y, folds=parts), np.mean(rates, 0)))
    overall = binary_metrics(*cell_chances(share, *np.mean([rates for _, rates in results], 0)))
    family = "folds" if repeats == 1 else "repeated folds"
    for cv, rates in results:
        truths, size = binary_metrics(*cell_chances(share, *rates)), len(cv.folds)
        for name in ("accuracy", "precision", "recall", "f1", "balanced_accuracy"):
            yield from of_estimate(f"{family}: {name}", cv[name], truths[name])
            yield from of_estimate(f"learner's mean, {family}: {name}", cv[name], overall[name])
            margin = stdtrit(size - 1, 0.975) * cv.std(name) / np.sqrt(size)
            ends = cv.mean(name) - margin, cv.mean(name) + margin
            yield from judged(f"usual: mean and t, {family}, {name}", *ends, truths[name])


def _matrix_cells(sizes):
    return [
        (classes, rows, skew, kind)
        for classes, rows in sizes
        for skew in (0, 1)
        for kind in CLASSIFIERS
        if rows * matrix_chances(classes, skew, "good").sum(1).min() > 1.999
    ]


LARGE = [(10_000, share, kind) for share in (0.1, 0.5) for kind in CLASSIFIERS]
FEW = [(classes, rows) for classes in (3, 5, 10) for rows in (20, 50, 200, 1000, 10_000)]

# Each scenario with its cells and its runs for each.
SCENARIOS = [
    (enumerated, GRID + LARGE, 0),
    (two_classes, GRID, 2000),
    (two_classes, LARGE, 500),
    (likelihood_ratios, GRID, 200),
    (many_classes, _matrix_cells(FEW), 500),
    (many_classes, _matrix_cells([(100, 200), (100, 1100), (100, 10_000)]), 500),
    (many_classes, _matrix_cells([(1000, 2000), (1000, 15_000)]), 200),
    (
        lopsided_classes,
        [*product((3, 10), (60, 200, 2000), CLASSIFIERS, ("absent", "never predicted"))],
        300,
    ),
    (rankings, SCORE_GRID, 2000),
    (folds, [(*size, shift, 1) for size in SIZES[:-1] for shift in (0.7, 2)], 500),
    (folds, [(*size, shift, 10) for size in SIZES[:-1] for shift in (0.7, 2)], 200),
]

# The least coverage, by family.
FLOORS = {
    "exact": 0.95,
    "two classes": 0.94,
    "likelihood ratios": 0.92,
    "3 to 10 classes": 0.92,
    "a class absent": 0.92,
    "a class never predicted": 0.92,
    "100 classes": 0.92,
    "1,000 classes": 0.92,
    "ROC AUC": 0.93,
    "average precision": 0.92,
    "folds": 0.90,
    "repeated folds": 0.92,
}
