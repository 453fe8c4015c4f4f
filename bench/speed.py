"""Time each call beside its peers, in turn and in one run: speed.py [words in a row's name]

It prints a Markdown table. A ratio above 1 means that honesteval is faster. Times are CPU
time, which other work on the machine disturbs less than it does the clock. Unix only.
Set OMP_NUM_THREADS=1, or the idle threads of NumPy count against whoever calls it.
"""

import os
import resource
import subprocess
import sys
from importlib.metadata import version
from itertools import chain
from time import process_time

import numpy as np
import pandas as pd
import pycm
from fairlearn.metrics import MetricFrame
from rapidstats import metrics as rapid
from sklearn import metrics, model_selection
from sklearn.calibration import calibration_curve
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import honesteval as he

ROWS, ROUNDS = 1_000_000, 7
# A call is not timed again once it has had this many seconds in all.
PATIENCE = 10
PEERS = ("scikit-learn", "rapidstats", "PyCM")
rng = np.random.default_rng(0)


def scored(share, rows=ROWS):
    y = (rng.random(rows) < share).astype(np.int64)
    return y, 1 / (1 + np.exp(2.5 - 2 * y - rng.normal(size=rows)))


def counting(y, said, **named):
    return (
        lambda: he.count(y, said, **named),
        lambda: metrics.confusion_matrix(y, said),
        None if named else lambda: rapid.confusion_matrix(y, said),
        lambda: pycm.ConfusionMatrix(y, said),
    )


def ranking(y, scores):
    def ours():
        ranked = he.rank(y, scores)
        return ranked.roc_auc(), ranked.average_precision()

    return (
        ours,
        lambda: (metrics.roc_auc_score(y, scores), metrics.average_precision_score(y, scores)),
        lambda: (rapid.roc_auc(y, scores), rapid.average_precision(y, scores)),
    )


FIRST_REPORT = (
    "import honesteval as he; str(he.evaluate([0, 1] * 99, [0, 1, 1] * 66))",
    "import sklearn.metrics as m; m.classification_report([0, 1] * 99, [0, 1, 1] * 66)",
)


def starting(code):
    settings = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    return lambda: subprocess.run([sys.executable, "-c", code], check=True, env=settings)


def classes(count, rows=ROWS):
    y = rng.integers(count, size=rows)
    return y, np.where(rng.random(rows) < 0.8, y, rng.integers(count, size=rows))


def softmax(rows, count):
    y, logits = rng.integers(count, size=rows), rng.normal(size=(rows, count))
    logits[np.arange(rows), y] += 3
    odds = np.exp(logits)
    return y, odds / odds.sum(axis=1, keepdims=True)


def label_tables(rows, count=28):
    """About 1.3 labels a row, with a few common labels and many rare ones."""
    shares = 1 / np.arange(3, 3 * count + 1, 3)
    y = rng.random((rows, count)) < shares
    said = np.where(rng.random(y.shape) < 0.5, y, rng.random(y.shape) < shares)
    return y.astype(np.int64), said.astype(np.int64)


def reporting(y, said, weights=None, groups=None):
    return (
        lambda: str(he.evaluate(y, said, weights=weights, groups=groups)),
        lambda: metrics.classification_report(y, said, sample_weight=weights, zero_division=0),
    )


def report_rows():
    # Other rows each time, and more of them than any cache holds.
    small = [(y, (s >= 0.4).astype(np.int64)) for y, s in (scored(0.2, 200) for _ in range(300))]
    yield (
        "300 printed reports, each of 200 other rows",
        *(lambda side=side: [reporting(*rows)[side]() for rows in small] for side in (0, 1)),
    )
    y, scores = scored(0.05)
    said = (scores >= 0.5).astype(np.int64)
    yield "a printed report, arrays", *reporting(y, said)
    yield "a printed report with weights", *reporting(y, said, rng.lognormal(size=ROWS))
    prices = rng.lognormal(4, size=ROWS)
    yield (
        "a printed report with a column of prices, against weights",
        lambda: str(he.evaluate(y, said, costs=he.Costs(fn=prices, fp=8))),
        reporting(y, said, prices)[1],
    )
    groups = rng.integers(100_000, size=ROWS)
    yield "a printed report with 100,000 groups, against none", *reporting(y, said, None, groups)
    ten = classes(10)
    yield (
        "`confusion_matrix`, 10 classes",
        lambda: he.confusion_matrix(*ten),
        lambda: metrics.confusion_matrix(*ten),
    )
    yield "a printed report, 1,000 classes", *reporting(*classes(1000))
    tables = label_tables(100_000)
    yield (
        "a printed multilabel report, 100,000 x 28",
        lambda: str(he.evaluate_multilabel(*tables)),
        lambda: metrics.classification_report(*tables, zero_division=0),
    )
    for count, share in ((10, 0.5), (100, 0.3)):
        dense = (rng.random((2, ROWS // count, count)) < share).astype(np.int64)
        yield (
            "a printed multilabel report, {:,} x {} dense and unrelated".format(*dense[0].shape),
            lambda tables=dense: str(he.evaluate_multilabel(*tables)),
            lambda tables=dense: metrics.classification_report(*tables, zero_division=0),
        )
    yield (
        "a printed calibration, against Brier, log loss and curve",
        lambda: str(he.rank(y, scores).calibration()),
        lambda: (
            metrics.brier_score_loss(y, scores),
            metrics.log_loss(y, scores),
            calibration_curve(y, scores, n_bins=10, strategy="quantile"),
        ),
    )
    for shape in ((100_000, 10), (50_000, 1000)):
        truth, table = softmax(*shape)
        yield (
            "a printed report from {:,} x {:,} probabilities, against AUC".format(*shape),
            lambda y=truth, p=table: str(he.evaluate(y, scores=p)),
            lambda y=truth, p=table: metrics.roc_auc_score(y, p, multi_class="ovr"),
        )


def rivals(count, rows):
    y = scored(0.05, rows)[0]
    return y, {f"model {n}": y * (1.5 + n / 50) + rng.normal(size=rows) for n in range(count)}


def choice_rows():
    for count, rows in ((2, ROWS), (20, 100_000)):
        y, scores = rivals(count, rows)
        yield (
            f"`compare`, {count} models' ROC AUC, {rows:,} rows",
            lambda y=y, s=scores: str(he.compare(y, scores=s)),
            lambda y=y, s=scores: [metrics.roc_auc_score(y, column) for column in s.values()],
        )
    answers = {name: (column > 2).astype(np.int64) for name, column in scores.items()}
    yield (
        "`compare`, 20 models' answers, 100,000 rows",
        lambda: str(he.compare(y, answers)),
        lambda: [metrics.classification_report(y, column) for column in answers.values()],
    )
    said, region = answers["model 0"], rng.integers(10, size=len(y))
    measures = {"recall": metrics.recall_score, "precision": metrics.precision_score}
    yield (
        "10 printed segments of 100,000 rows, against fairlearn with 100 resamples",
        lambda: str(he.evaluate(y, said).by(region)),
        lambda: MetricFrame(
            metrics=measures,
            y_true=y,
            y_pred=said,
            sensitive_features=region,
            n_boot=100,
            ci_quantiles=[0.025, 0.975],
        ),
    )
    train, test = np.split(rng.random((200_000, 10)), [160_000])
    yield (
        "`overlap`, 200,000 x 10 floats, against a pandas merge",
        lambda: he.checks.overlap(train, test),
        lambda: len(pd.DataFrame(test).merge(pd.DataFrame(train).drop_duplicates())),
    )


def basic_rows():
    """Each row's name, then our call and each peer's."""
    array, scores = scored(0.05)
    flags = (scores >= 0.5).astype(np.int64)
    y, said = array.tolist(), flags.tolist()
    words = ([("ok", "fraud")[label] for label in column] for column in (y, said))
    yield "`count`, lists of ints", *counting(y, said)
    yield "`count`, int64 arrays", *counting(array, flags)
    yield "`count`, text labels", *counting(*words, positive="fraud")
    yield (
        "`str(evaluate(...))`, lists",
        lambda: str(he.evaluate(y, said)),
        lambda: metrics.classification_report(y, said),
        None,
        lambda: str(pycm.ConfusionMatrix(y, said)),
    )
    positions, folds = (
        np.arange(ROWS),
        model_selection.StratifiedKFold(shuffle=True, random_state=0),
    )
    for kind, labels in (("a list", y), ("an array", array)):
        yield (
            f"`holdout`, {kind}",
            lambda y=labels: he.split.holdout(y),
            lambda y=labels: model_selection.train_test_split(positions, test_size=0.2, stratify=y),
        )
        yield (
            f"five folds of `kfold`, {kind}",
            lambda y=labels: [len(test) for _, test in he.split.kfold(y)],
            lambda y=labels: [len(test) for _, test in folds.split(positions, y)],
        )
    for share in (0.05, 0.5):
        columns = scored(share)
        name = f"`rank`, AUC and AP, {share:.0%} positive"
        yield f"{name}, arrays", *ranking(*columns)
        yield f"{name}, lists", *ranking(*(column.tolist() for column in columns))
    labels = array[:100_000]
    X = rng.normal(size=(len(labels), 20)) + 0.4 * labels[:, None]
    model = make_pipeline(StandardScaler(), LogisticRegression())
    yield (
        "`cross_validate`, 100,000 x 20",
        lambda: he.cross_validate(model, X, labels),
        lambda: model_selection.cross_validate(
            model, X, labels, cv=folds, scoring="f1", return_train_score=True
        ),
    )
    yield (
        "start Python and import",
        *(
            starting(f"import {module}")
            for module in ("honesteval", "sklearn.metrics", "rapidstats.metrics", "pycm")
        ),
    )
    yield "start Python and print a first report", *map(starting, FIRST_REPORT)
    yield (
        "start Python and import everything, against model selection",
        starting("from honesteval import *"),
        starting("import sklearn.model_selection"),
    )


def cpu_seconds():
    """Of all this process's threads, and of the processes that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return process_time() + children.ru_utime + children.ru_stime


def best_times(calls):
    times = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, seconds in zip(calls, times):
            if call and sum(seconds) < PATIENCE:
                start = cpu_seconds()
                call()
                seconds.append(cpu_seconds() - start)
    return [min(seconds, default=None) for seconds in times]


def main(wanted):
    print(f"Python {sys.version.split()[0]},", ", ".join(f"{p} {version(p)}" for p in PEERS))
    print(f"\n| Work | ms | {' | '.join(PEERS)} |\n|---|--:|--:|--:|--:|")
    for name, *calls in chain(basic_rows(), report_rows(), choice_rows()):
        if wanted in name:
            ours, *theirs = best_times([*calls, None, None][:4])
            ratios = (
                f"{seconds / ours:.{1 if seconds > ours else 2}f}x" if seconds else ""
                for seconds in theirs
            )
            print(f"| {name} | {ours * 1000:,.0f} | {' | '.join(ratios)} |", flush=True)
    for share in (0.05, 0.5) if wanted in "threshold" else ():
        y, scores = scored(share)
        calls = [lambda y=y, s=scores: he.rank(y, s)]
        for goal in (
            "f1",
            "mcc",
            he.Costs(fn=10, fp=1),
            he.MinRecall(0.9, 0.95),
            he.MinPrecision(0.5),
        ):
            calls.append(lambda y=y, s=scores, goal=goal: he.choose_threshold(y, s, goal))
        ranked, *chosen = best_times(calls)
        print(
            f"\nchoose_threshold / rank, {share:.0%} positive:",
            *(f"{t / ranked:.2f}" for t in chosen),
        )


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
