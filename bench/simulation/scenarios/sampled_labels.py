"""Reports from labels on a sample, beside those from a plain random sample of as many rows."""

from functools import cache

import numpy as np
from scipy.special import expit, ndtri
from sklearn import metrics as peer

import honesteval as he

from ..scenario import Interval, Reading, hard, limits, ordinary, scenario

FLOOR, POOL, GROUP = 0.93, 200_000, 10
SHARES = ("positive_share", "recall", "precision", "accuracy")
COUNTS = (*SHARES, "f1", "mcc", "cost")
SCORES = ("roc_auc", "average_precision", "brier")
CLASSES = ("accuracy", "balanced_accuracy", "macro_f1", "mcc")
COSTS = he.Costs(fn=5, fp=1)
# Each judge's chance of being right on a positive, and on a negative.
JUDGES = {"good": (0.9, 0.9), "sharp": (0.97, 0.97), "lenient": (0.98, 0.6), "useless": (0.5, 0.5)}
TRUTHS = {
    "positive_share": lambda y, p, s: y.mean(),
    "recall": lambda y, p, s: peer.recall_score(y, p),
    "precision": lambda y, p, s: peer.precision_score(y, p),
    "accuracy": lambda y, p, s: peer.accuracy_score(y, p),
    "balanced_accuracy": lambda y, p, s: peer.balanced_accuracy_score(y, p),
    "f1": lambda y, p, s: peer.f1_score(y, p),
    "macro_f1": lambda y, p, s: peer.f1_score(y, p, average="macro"),
    "mcc": lambda y, p, s: peer.matthews_corrcoef(y, p),
    "cost": lambda y, p, s: np.mean(COSTS.fn * (y > p) + COSTS.fp * (y < p)),
    "roc_auc": lambda y, p, s: peer.roc_auc_score(y, s),
    "average_precision": lambda y, p, s: peer.average_precision_score(y, s),
    "brier": lambda y, p, s: peer.brier_score_loss(y, s),
}


@cache
def pool(share=0.3, gaps=(2.0, 1.6), within=0.0, classes=2):
    """The truth, then each of two models' predictions and scores. A group is 10 rows on end."""
    rng = np.random.default_rng(7)

    def noise():
        shared = rng.normal(size=POOL // GROUP).repeat(GROUP)
        return within**0.5 * shared + (1 - within) ** 0.5 * rng.normal(size=POOL)

    if classes > 2:
        sizes = 1 / np.arange(1, classes + 1)
        y, hardness = rng.choice(classes, POOL, p=sizes / sizes.sum()), noise()
        wrong = (y + rng.integers(1, classes, POOL)) % classes
        return y, [(np.where(hardness + noise() < 0.7 * gap, y, wrong), None) for gap in gaps]
    y, common = (noise() < ndtri(share)).astype(int), noise()
    signals = (gap * (y - 0.5) + (common + noise()) / 2**0.5 for gap in gaps)
    scores = [expit(gap * x + np.log(share / (1 - share))) for gap, x in zip(gaps, signals)]
    return y, [((s > max(share, 0.15)).astype(int), s) for s in scores]


@cache
def truth_of(name, model, **population):
    y, models = pool(**population)
    return TRUTHS[name](y, *models[model])


def draw(rng, rows, labelled, judge, population):
    """The rows, their labels with NaN for the hidden, and the arguments that describe them."""
    y, models = pool(**population)
    groups = rng.integers(POOL // GROUP, size=rows // GROUP)
    taken = (groups[:, None] * GROUP + np.arange(GROUP)).ravel()
    y, models = y[taken], [(p[taken], None if s is None else s[taken]) for p, s in models]
    design = {"groups": np.arange(rows) // GROUP} if population.get("within") else {}
    if judge == "bands":
        sample = he.split.to_label(models[0][1], labelled, seed=int(rng.integers(2**31)))
        picked, design["strata"] = sample.rows, sample.strata
    else:
        classes, (on_positives, on_negatives) = population.get("classes", 2), JUDGES[judge]
        is_right = rng.random(rows) < np.where(y == 1, on_positives, on_negatives)
        design["judge"] = np.where(is_right, y, (y + rng.integers(1, classes, rows)) % classes)
        picked = rng.choice(rows, labelled, replace=False)
    shown = np.full(rows, np.nan)
    shown[picked] = y[picked]
    return y, shown, models, design


@scenario(
    *(ordinary(judge="good", share=share, metrics=COUNTS) for share in (0.3, 0.5, 0.7)),
    *(ordinary(judge=judge, metrics=COUNTS) for judge in ("sharp", "lenient", "useless")),
    ordinary(judge="good", metrics=SCORES),
    ordinary(judge="good", within=0.4, metrics=COUNTS),
    ordinary(judge="good", classes=5, metrics=CLASSES),
    ordinary(judge="bands", rows=20_000, labelled=1000, share=0.03, metrics=COUNTS + SCORES),
    ordinary(judge="bands", labelled=400, share=0.1, within=0.4, metrics=COUNTS),
    hard(judge="sharp", labelled=60, share=0.1, metrics=COUNTS),
    hard(judge="good", rows=400, labelled=300, within=0.8, metrics=COUNTS),
    hard(judge="lenient", labelled=500, classes=30, metrics=CLASSES),
    confirm=[
        ordinary(judge="lenient", labelled=120, share=0.8, metrics=COUNTS),
        ordinary(judge="bands", labelled=300, share=0.15, metrics=COUNTS + SCORES),
        hard(judge="bands", rows=20_000, labelled=200, share=0.01, metrics=COUNTS),
    ],
    runs=300,
    seconds=160,
)
def sampled_labels(rng, runs, judge, metrics, rows=4000, labelled=200, **population):
    """One model, with labels on a sample. The usual method is our report on a plain sample."""
    costs = None if "classes" in population else COSTS
    is_target = judge == "good" and population.keys() == {"share"}
    for _ in range(runs):
        y, shown, ((p, s), _), design = draw(rng, rows, labelled, judge, population)
        s, some = s if "roc_auc" in metrics else None, rng.choice(rows, labelled, replace=False)
        report = he.evaluate(shown, p, scores=s, costs=costs, **design)
        groups = design["groups"][some] if "groups" in design else None
        s = None if s is None else s[some]
        plain = he.evaluate(y[some], p[some], scores=s, costs=costs, groups=groups)
        for name in metrics:
            widest = 0.75 if is_target and name == "positive_share" else None
            ours, usual = limits(report[name]), limits(plain[name])
            truth = truth_of(name, 0, **population)
            yield Interval(name, ours, truth, usual, "sampled labels", False, FLOOR, widest)


@scenario(
    ordinary(judge="good", metrics=("accuracy", "f1", "roc_auc")),
    ordinary(judge="lenient", gaps=(2.0, 2.0), metrics=("accuracy", "f1", "roc_auc")),
    ordinary(judge="useless", metrics=("accuracy", "f1")),
    ordinary(judge="good", within=0.4, metrics=("accuracy", "f1")),
    ordinary(judge="good", classes=5, metrics=("accuracy", "macro_f1")),
    ordinary(judge="bands", labelled=600, share=0.05, metrics=("recall", "f1", "roc_auc")),
    runs=300,
    seconds=100,
)
def sampled_differences(rng, runs, judge, metrics, rows=4000, labelled=200, **population):
    """Two models, with labels on a sample, beside our comparison on a plain sample."""
    for _ in range(runs):
        y, shown, models, design = draw(rng, rows, labelled, judge, population)
        some = rng.choice(rows, labelled, replace=False)
        groups = design["groups"][some] if "groups" in design else None
        for name in metrics:
            argument, side = ("scores", 1) if name == "roc_auc" else ("predictions", 0)
            columns = {"a": models[0][side], "b": models[1][side]}
            ours = he.compare(shown, metric=name, **{argument: columns}, **design).difference
            columns = {model: column[some] for model, column in columns.items()}
            usual = he.compare(y[some], metric=name, groups=groups, **{argument: columns})
            truth = truth_of(name, 0, **population) - truth_of(name, 1, **population)
            family = "sampled differences"
            yield Interval(name, limits(ours), truth, limits(usual.difference), family, True, FLOOR)


@scenario(
    ordinary(judge="good"),
    ordinary(judge="lenient", labelled=40, share=0.1),
    ordinary(judge="bands", labelled=400, share=0.05),
    ordinary(judge="good", within=0.4),
    runs=600,
    seconds=85,
)
def sampled_claims(rng, runs, judge, rows=4000, labelled=200, **population):
    """Needless warnings on random samples, those on a picked one, and skill that is not there."""

    def is_warned(report):
        return "unrepresentative-labels" in {finding.code for finding in report.findings}

    for _ in range(runs):
        y, shown, ((p, s), _), design = draw(rng, rows, labelled, judge, population)
        yield Reading(
            "needless warning", is_warned(he.evaluate(shown, p, scores=s, **design)), most=0.01
        )
        guessing = he.evaluate(shown, rng.permutation(p), **design)
        yield Reading("false claim of skill", guessing.verdict.has_skill, most=0.03)
        if judge != "bands":
            odds = 1 + 2 * p
            picked = rng.choice(rows, labelled, replace=False, p=odds / odds.sum())
            shown = np.where(np.isin(np.arange(rows), picked), y, np.nan)
            is_found = is_warned(he.evaluate(shown, p, **design))
            yield Reading("warning, if flagged rows are picked thrice as often", is_found)
