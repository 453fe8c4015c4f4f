"""One model's intervals on drawn rows, beside the usual method."""

import numpy as np

import honesteval as he

from .. import usual
from ..populations import Population, as_rows, binormal_areas, draw_binormal, metric_named
from ..scenario import Interval, Reading, hard, limits, ordinary, scenario, unseen
from ..textbook import RANKED, of_counts, of_ranks

SHARES = ("accuracy", "precision", "recall", "f1")
COUNTS = (*SHARES, "mcc", "cost")
EVERY = (*COUNTS, *RANKED)
CLASSES = ("accuracy", "balanced_accuracy", "macro_f1", "mcc")
LABELS = ("micro_f1", "macro_f1", "weighted_f1", "samples_f1", "subset_accuracy", "hamming_loss")


def intervals(rng, runs, metrics, settings):
    population = Population(**settings)
    truths = population.truths(metrics)
    for _ in range(runs):
        sample = population.draw(rng)
        report = sample.report(metrics)
        for name, theirs in usual.one_model(sample, metrics).items():
            family = name if name in RANKED else "shares and F1" if name in SHARES else "counts"
            ours = limits(report[metric_named(name)])
            floor = 0.93 if name == "roc_auc" and population.design == "plain" else None
            family = f"{family}, {population.design}"
            yield Interval(name, ours, truths[name][0], theirs, family, floor=floor)


@scenario(
    ordinary(rows=100, aucs=(0.8,), metrics=RANKED),
    ordinary(rows=300, share=0.1, metrics=RANKED),
    ordinary(rows=300, aucs=(0.96,), metrics=RANKED),
    ordinary(rows=600, share=0.5, aucs=(0.75,), metrics=RANKED),
    ordinary(rows=400, weights="log-normal", metrics=RANKED),
    hard(rows=20, share=0.1, metrics=RANKED),
    hard(rows=200, share=0.02, aucs=(0.65,), metrics=RANKED),
    hard(rows=60, share=0.4, aucs=(0.995,), metrics=RANKED),
    hard(rows=100, share=0.2, twist="five levels", metrics=RANKED),
    hard(rows=300, twist="narrow positives", metrics=RANKED),
    hard(rows=400, share=0.2, aucs=(0.96,), twist="mislabelled", metrics=RANKED),
    hard(rows=200, aucs=(0.95,), weights="negatives 100", metrics=RANKED[:2]),
    hard(rows=200, aucs=(0.999,), twist="5% ranked last", weights="log-normal", metrics=RANKED[:2]),
    unseen(rows=300, aucs=(0.995,), twist="2% ranked last", metrics=RANKED),
    runs=200,
    seconds=11,
)
def areas(rng, runs, metrics, **settings):
    """ROC AUC, average precision and partial AUC, beside the bootstrap."""
    return intervals(rng, runs, metrics, settings)


@scenario(
    hard(rows=20, share=0.1, shift=3.5),
    hard(rows=200, share=0.02, shift=1.8),
    hard(rows=200, share=0.1, shift=3.5),
    ordinary(rows=1000, share=0.1, shift=1.8),
    runs=400,
    seconds=2,
)
def roc_auc(rng, runs, rows, share, shift):
    """ROC AUC, beside DeLong's interval."""
    truth = binormal_areas(share, shift)["roc_auc"]
    for _ in range(runs):
        ranking = he.rank(*draw_binormal(rng, rows, share, shift)[:2])
        ours, theirs = ranking.roc_auc_interval(), ranking.roc_auc_interval(method="delong")
        yield Interval("roc_auc", limits(ours), truth, limits(theirs), floor=0.93)


@scenario(
    ordinary(rows=400, aucs=(0.8,), groups=20, within=0.2, metrics=EVERY),
    ordinary(rows=400, aucs=(0.96,), groups=50, within=0.1, metrics=EVERY),
    ordinary(rows=400, groups=100, within=0.05, layout="one label", metrics=EVERY),
    ordinary(rows=400, groups=50, within=0.2, layout="log-normal", metrics=EVERY),
    ordinary(rows=400, groups=30, within=0.1, layout="zipf", metrics=EVERY),
    hard(rows=160, aucs=(0.95,), groups=8, within=1, metrics=EVERY),
    hard(rows=80, groups=8, within=0.4, layout="one label", metrics=EVERY),
    hard(rows=300, aucs=(0.95,), groups=30, within=1, layout="log-normal", metrics=EVERY),
    hard(rows=300, groups=30, within=0.4, weights="log-normal", metrics=EVERY),
    hard(rows=390, share=0.5, groups=200, within=1, layout="long stays", metrics=EVERY),
    unseen(rows=400, groups=20, twist="groups fail", metrics=("accuracy", *RANKED)),
    unseen(
        rows=250,
        groups=50,
        layout="rare huge",
        twist="huge groups err",
        metrics=("accuracy", *RANKED),
    ),
    runs=200,
    seconds=44,
)
def grouped_model(rng, runs, metrics, **settings):
    """Grouped rows, beside the plain design effect or the bootstrap of groups."""
    return intervals(rng, runs, metrics, settings)


@scenario(
    ordinary(rows=1000, share=0.1, aucs=(0.96,), weights="audit", metrics=(*COUNTS, *RANKED[:2])),
    ordinary(rows=600, aucs=(0.85,), weights="audit", metrics=(*COUNTS, *RANKED[:2])),
    ordinary(rows=400, weights="log-normal", metrics=COUNTS),
    ordinary(rows=400, weights="negatives 5", metrics=COUNTS),
    ordinary(rows=300, classes=3, weights="log-normal", metrics=CLASSES),
    ordinary(rows=400, classes=4, groups=40, within=0.2, metrics=(*CLASSES, "roc_auc")),
    hard(rows=100, aucs=(0.99,), classes=10, weights="log-normal", metrics=CLASSES),
    hard(rows=120, aucs=(0.98,), classes=3, groups=12, within=1, metrics=CLASSES),
    hard(rows=40, aucs=(0.99,), classes=3, metrics=("roc_auc", "log_loss", "brier")),
    runs=200,
    seconds=15,
)
def designs(rng, runs, metrics, **settings):
    """Audit samples, weights, and many classes with weights, groups or scores."""
    return intervals(rng, runs, metrics, settings)


@scenario(
    ordinary(rows=300, labels=5, share=0.4, metrics=(*LABELS, *RANKED[:2])),
    ordinary(rows=300, labels=5, share=0.4, groups=50, within=0.2, metrics=LABELS),
    ordinary(rows=300, labels=5, share=0.4, weights="log-normal", metrics=LABELS),
    hard(rows=200, labels=20, aucs=(0.85,), metrics=LABELS),
    hard(rows=60, labels=5, share=0.4, aucs=(0.999,), metrics=(*LABELS, *RANKED[:2])),
    hard(rows=120, labels=5, share=0.4, groups=12, within=0.9, metrics=LABELS),
    runs=200,
    seconds=9,
)
def multilabel(rng, runs, metrics, **settings):
    """Multilabel counts and scores, beside the bootstrap."""
    return intervals(rng, runs, metrics, settings)


def draw_audit(rng, table, weight, rows=None):
    """A report on rows drawn in the shares of this tp, fp, fn and tn, and their outcomes."""
    outcomes = rng.choice(4, rows or sum(table), p=np.divide(table, sum(table)))
    return audit_report(outcomes, weight), outcomes


def audit_report(outcomes, weight):
    return he.evaluate(*as_rows(outcomes), weights=np.where(outcomes < 2, 1, weight))


AUDITS = [ordinary(table=(180, 20, 2, 198), weight=100), ordinary(table=(60, 40, 6, 94), weight=20)]
OTHER_AUDITS = [
    ordinary(table=(120, 30, 3, 297), weight=50),
    ordinary(table=(210, 90, 5, 95), weight=400),
]


@scenario(*AUDITS, confirm=OTHER_AUDITS, runs=0, seconds=0)
def audit_limits(rng, runs, table, weight):
    """Precision on one audit sample must have the flagged rows' exact limits, to within 0.01."""
    found = audit_report(np.repeat(np.arange(4), table), weight)["precision"]
    for series, ours, exact in zip(
        ("low", "high"), limits(found), usual.clopper_pearson(*table[:2])
    ):
        yield Reading(f"precision, {series}", ours, exact, least=exact - 0.01, most=exact + 0.01)


@scenario(
    *AUDITS,
    hard(table=(40, 1, 1, 60), weight=100),
    confirm=[*OTHER_AUDITS, hard(table=(15, 2, 2, 200), weight=30)],
    runs=300,
    seconds=4,
)
def audit_precision(rng, runs, table, weight):
    """Audit samples with heavy unflagged rows. Precision is beside the flagged rows' interval."""
    truths = of_counts(*np.multiply(table, [1.0, 1, weight, weight]))
    for _ in range(runs):
        report, outcomes = draw_audit(rng, table, weight)
        exact = usual.clopper_pearson(*np.bincount(outcomes, minlength=4)[:2])
        yield Interval("precision", limits(report["precision"]), truths["precision"], exact)
        for name in ("recall", "specificity", "f1"):
            yield Interval(name, limits(report[name]), truths[name])


@scenario(
    hard(positives=500, negatives=100, max_fpr=0.02, shift=1, spread=1),
    hard(positives=500, negatives=100, max_fpr=0.02, shift=1.8, spread=0.3),
    hard(positives=300, negatives=100, max_fpr=0.05, shift=2, spread=0.5),
    confirm=[
        hard(positives=400, negatives=300, max_fpr=0.01, shift=2, spread=0.4),
        hard(positives=800, negatives=40, max_fpr=0.05, shift=1.3, spread=0.7),
        hard(positives=100, negatives=200, max_fpr=0.02, shift=1.5, spread=1),
    ],
    runs=300,
    seconds=11,
)
def narrow_partial_auc(rng, runs, positives, negatives, max_fpr, shift, spread):
    """Partial AUC whose budget holds two to five negatives."""
    y = np.repeat([1, 0], [positives, negatives])
    truth = binormal_areas(0.5, shift, max_fpr, spread)["partial_auc"]
    for _ in range(runs):
        scores = rng.normal(shift * y, np.where(y, spread, 1))
        found = he.evaluate(y, scores=scores, threshold=1)[he.metrics.PartialAUC(max_fpr)]
        resampled = of_ranks(y, scores, usual.resamples(len(y)), max_fpr)["partial_auc"]
        yield Interval("partial_auc", limits(found), truth, usual.percentiles(resampled))
        yield Reading("a bar above the truth passes", bool(found.low > truth), most=0.06)
