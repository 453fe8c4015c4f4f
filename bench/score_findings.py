"""How often `scores-disagree` and `verification-bias` fire, rightly and wrongly.

score_findings.py [simulated] [models] [precision] [time] [scores.csv ...]

A file has a column `label`, and scores in `logistic` and `forest`. `precision` gives the bias of
average precision beside the remark `few-negatives`. With no section named, all are run.
"""

import sys
import warnings
from collections import defaultdict
from itertools import product
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from scipy.special import expit, softmax
from sklearn import datasets
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import honesteval as he

THYROID = Path(__file__).parents[1] / "examples" / "data" / "hypothyroid.csv"
DISAGREE, BIAS = "scores-disagree", "verification-bias"
RNG = np.random.default_rng(0)
FIRED = defaultdict(list)


def codes(y, *predictions, **settings):
    return {finding.code for finding in he.evaluate(y, *predictions, **settings).findings}


def sound(kind, y, *predictions, **settings):
    FIRED[f"sound: {kind}"].append(bool({DISAGREE, BIAS} & codes(y, *predictions, **settings)))


def faulty(kind, code, y, *predictions, **settings):
    if len(set(y)) > 1:
        FIRED[f"{code}: {kind}"].append(code in codes(y, *predictions, **settings))


def print_rates(title):
    print(title)
    for kind, fired in sorted(FIRED.items()):
        print(f"  {kind:62} {sum(fired):4}/{len(fired)}")
    FIRED.clear()


def two_classes(y, p, size):
    """Every use of one column of probabilities."""
    rows, cut = len(y), np.quantile(p, 1 - y.mean())
    amounts, segment = RNG.lognormal(3, 1.5, rows), RNG.integers(3, size=rows)
    by_segment = np.quantile(p, np.clip(1 - y.mean() * np.array([0.3, 1, 2]), 0, 1))[segment]
    sound("by cost", y, he.Costs(fn=amounts, fp=8).cheapest(p), scores=p)
    for times in (2, 10):
        costs = he.Costs(fn=amounts * np.where(y, times, 1), fp=8)
        sound(f"by cost, positives {times} times as dear", y, costs.cheapest(p), scores=p)
    sound("by cost, 10 times as dear, with costs=", y, costs.cheapest(p), scores=p, costs=costs)
    sound("by segment", y, (p >= by_segment) * 1, scores=p)
    risky = RNG.random(rows) < np.where(y, 0.6, 0.3)
    lower = np.quantile(p, max(1 - 2 * y.mean(), 0))
    sound(
        "by a segment that the scores ignore", y, (p >= np.where(risky, lower, cut)) * 1, scores=p
    )
    for threshold in (0.5, cut, *np.quantile(p, [0.2, 0.5, 0.7])):
        sound("a cut", y, scores=p, threshold=threshold)
    sound("a cut at the lowest positive, in hindsight", y, scores=p, threshold=p[y == 1].min())
    given = (p >= 0.5) * 1
    if 0 < given.sum() < rows:
        faulty(f"confidence, {size}", DISAGREE, y, given, scores=np.maximum(p, 1 - p))
    faulty(f"rows out of order, {size}", DISAGREE, y, (p >= cut) * 1, scores=RNG.permutation(p))
    hidden = y * (p >= cut)
    if hidden.sum() < 0.9 * y.sum():
        faulty(f"over a tenth hidden, {size}", BIAS, hidden, scores=p, threshold=cut)


def many_classes(y, table, size):
    labels = list(range(table.shape[1]))
    top, settings = table.argmax(1), {"scores": table, "labels": labels}
    prices = he.CostMatrix({(labels[-1], 0): 20, (1, 0): 5}, other=1)
    sound("many classes by cost", y, prices.cheapest(table, labels=labels), **settings)
    sound("many classes, balanced", y, (table / table.mean(0)).argmax(1), **settings)
    swapped = table[:, [1, 0, *labels[2:]]]
    faulty(f"two of {len(labels)} columns swapped, {size}", DISAGREE, y, top, scores=swapped)
    faulty(f"many classes out of order, {size}", DISAGREE, y, top, scores=RNG.permutation(table))


def simulated():
    for rows, share, gap, _ in product(
        (200, 1000, 5000), (0.05, 0.2, 0.5), (0.5, 1, 2, 4), range(6)
    ):
        y = (np.arange(rows) < rows * share) * 1
        logits = gap * (RNG.normal(size=rows) + gap * (y - 0.5)) + np.log(share / (1 - share))
        two_classes(y, expit(logits), f"{rows:,} rows")
    for rows, classes, gap, _ in product((200, 2000), (3, 10), (1, 2, 3), range(4)):
        shares = softmax(-np.arange(classes) / 3)
        y = np.r_[np.arange(classes), RNG.choice(classes, rows - classes, p=shares)]
        logits = gap * (RNG.normal(size=(rows, classes)) + gap * np.eye(classes)[y])
        many_classes(y, softmax(logits + np.log(shares), axis=1), f"{rows:,} rows")
    print_rates("Simulated scores")


def files(paths):
    for path, column, _ in product(paths, ("logistic", "forest"), range(5)):
        for _, part in pd.read_csv(path).groupby("split"):
            drawn = part.sample(frac=0.9, random_state=RNG)
            two_classes(drawn.label.to_numpy(), drawn[column].to_numpy(), Path(path).stem)
    print_rates("Real scores")


def models():
    thyroid = pd.read_csv(THYROID)
    tables = [
        (pd.get_dummies(thyroid.drop(columns="label")).astype(float).fillna(0), thyroid.label),
        *(own(return_X_y=True) for own in (datasets.load_breast_cancer, datasets.load_wine)),
        datasets.load_digits(return_X_y=True),
        datasets.make_classification(600, flip_y=1, random_state=0),
        datasets.make_classification(1500, weights=[0.93], class_sep=0.6, random_state=0),
    ]
    kinds = [
        LogisticRegression(class_weight="balanced"),
        SVC(probability=True, class_weight="balanced", random_state=0),
        RandomForestClassifier(30, random_state=0),
        HistGradientBoostingClassifier(max_iter=20),
        DecisionTreeClassifier(max_depth=4, random_state=0),
        KNeighborsClassifier(),
        GaussianNB(),
    ]
    warnings.simplefilter("ignore")
    for (X, y), model, _ in product(tables, kinds, range(3)):
        X, y, is_train = scale(X), np.asarray(y), RNG.random(len(y)) < 0.5
        model.fit(X[is_train], y[is_train])
        table, truth = model.predict_proba(X[~is_train]), y[~is_train]
        scores = table if table.shape[1] > 2 else table[:, 1]
        sound("a model's own predict", truth, model.predict(X[~is_train]), scores=scores)
        (many_classes if table.shape[1] > 2 else two_classes)(truth, scores, "fitted")
    print_rates("Fitted models")


def precision():
    print("Average precision at a prevalence, with 200 positives: true, mean estimate, remark")
    for gap, prevalence in product((1.5, 2.5), (0.01, 0.1)):

        def report(positives, negatives, gap=gap, prevalence=prevalence):
            y = np.r_[np.ones(positives, int), np.zeros(negatives, int)]
            scores = RNG.normal(size=len(y)) + gap * y
            return he.evaluate(y, scores=scores, threshold=gap / 2, prevalence=prevalence)

        true = report(100_000, 500_000)["average_precision"].value
        for negatives in (50, 200, 1000, 2500):
            runs = [report(200, negatives) for _ in range(100)]
            mean = np.mean([run["average_precision"].value for run in runs])
            remarked = any(finding.code == "few-negatives" for finding in runs[0].findings)
            print(f"  {prevalence:4} {negatives:5} negatives {true:.3f} {mean:.3f} {remarked}")


def time():
    print("1,000,000 rows: seconds for the report, and for its checks alone")
    rows = 1_000_000
    y = (RNG.random(rows) < 0.1) * 1
    p = expit(2 * (RNG.normal(size=rows) + 2 * (y - 0.5)) - 2.2)
    by_cost = np.array(he.Costs(fn=RNG.lognormal(3, 1.5, rows), fp=8).cheapest(p))
    three = RNG.integers(3, size=rows)
    table = softmax(RNG.normal(size=(rows, 3)) + 2 * np.eye(3)[three], axis=1)
    for kind, truth, given, scores in [
        ("a cut", y, (p >= 0.5) * 1, p),
        ("by cost", y, by_cost, p),
        ("no miss", y, (p >= p[y == 1].min()) * 1, p),
        ("three classes", three, table.argmax(1), table),
        ("faulty: confidence", y, (p >= 0.5) * 1, np.maximum(p, 1 - p)),
        ("faulty: hidden", y * (p >= 0.5), (p >= 0.5) * 1, p),
    ]:
        start = process_time()
        str(report := he.evaluate(truth, given, scores=scores))
        middle, own = process_time(), report.estimates
        list(own.task.sample_findings(own.evidence, own.settings))
        print(f"  {kind:20} {middle - start:.3f} {process_time() - middle:.4f}")


if __name__ == "__main__":
    paths = [word for word in sys.argv[1:] if word.endswith(".csv")]
    named = [word for word in sys.argv[1:] if word not in paths]
    for section in (simulated, models, precision, time):
        if section.__name__ in named or not named:
            section()
    if paths:
        files(paths)
