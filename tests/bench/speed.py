"""Time each call beside its peers, in turn and in one run: speed.py [words in a row's name]

It prints a Markdown table. A ratio above 1 means that honesteval is faster.
"""

import os
import subprocess
import sys
from importlib.metadata import version
from time import perf_counter

import numpy as np
import pycm
from rapidstats import metrics as rapid
from sklearn import metrics, model_selection
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import honesteval as he

ROWS, ROUNDS = 1_000_000, 7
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


def importing(module):
    settings = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    return lambda: subprocess.run(
        [sys.executable, "-c", f"import {module}"], check=True, env=settings
    )


def rows():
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
        *map(importing, ("honesteval", "sklearn.metrics", "rapidstats.metrics", "pycm")),
    )


def best_times(calls):
    times = [[] for _ in calls]
    for _ in range(ROUNDS):
        for call, own in zip(calls, times):
            if call:
                start = perf_counter()
                call()
                own.append(perf_counter() - start)
    return [min(own, default=None) for own in times]


def main(wanted):
    print(f"Python {sys.version.split()[0]},", ", ".join(f"{p} {version(p)}" for p in PEERS))
    print(f"\n| Work | ms | {' | '.join(PEERS)} |\n|---|--:|--:|--:|--:|")
    for name, *calls in rows():
        if wanted in name:
            ours, *theirs = best_times([*calls, None, None][:4])
            ratios = (f"{seconds / ours:.1f}x" if seconds else "" for seconds in theirs)
            print(f"| {name} | {ours * 1000:.0f} | {' | '.join(ratios)} |", flush=True)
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
