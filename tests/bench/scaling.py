"""Time and peak memory as the input grows, and how fast input past a limit is refused.

Each measurement runs in a process of its own. Linux only. It prints Markdown tables.
"""

import json
import re
import resource
import subprocess
import sys
from pathlib import Path
from time import perf_counter

import numpy as np

import honesteval as he

rng = np.random.default_rng(0)


def labels(rows, classes=2):
    y = rng.integers(classes, size=rows) if classes > 2 else 1 * (rng.random(rows) < 0.05)
    return y.tolist(), np.where(rng.random(rows) < 0.9, y, rng.permutation(y)).tolist()


def scored(rows):
    y = rng.random(rows) < 0.05
    return y, y + rng.normal(size=rows)


def grouped(rows):
    return *labels(rows), rng.integers(100_000, size=rows).tolist()


def weighted(rows):
    return *map(np.array, labels(rows)), rng.lognormal(size=rows)


def chances(rows):
    scores = rng.beta(0.5, 9.5, size=rows)
    return rng.random(rows) < scores, scores


def softmax(rows, classes):
    y, odds = rng.integers(classes, size=rows), rng.random((rows, classes))
    odds[np.arange(rows), y] += 0.5
    odds /= odds.sum(axis=1, keepdims=True)
    return y, odds


def label_tables(rows, count=28):
    shares = 1 / np.arange(3, 3 * count + 1, 3)
    y = rng.random((rows, count)) < shares
    return y, np.where(rng.random(y.shape) < 0.5, y, rng.random(y.shape) < shares)


def label_sets(rows, count=2000):
    """Three true labels a row at most, of which one is predicted wrongly."""
    drawn = rng.integers(count, size=(rows, 4)).tolist()
    return [set(own[:3]) for own in drawn], [set(own[1:]) for own in drawn]


def multilabel_report(*columns):
    return str(he.evaluate_multilabel(*columns))


def rivals(rows, count):
    y = rng.random(rows) < 0.05
    return y, {f"model {n}": y + rng.normal(size=rows) for n in range(count)}


def study(rows):
    y = 1 * (rng.random(rows) < 0.05)
    return [he.Study(rng.normal(size=(rows, 50)) + 0.2 * y[:, None], y)]


def batches(size, *columns):
    return [
        [[c[start : start + size] for c in columns] for start in range(0, len(columns[0]), size)]
    ]


def summed(work):
    def add_up(batches):
        total = work(*batches[0])
        for batch in batches[1:]:
            total += work(*batch)
        return total

    return add_up


# How to make the input, and the work to measure.
WORK = {
    "`count`": (labels, he.count),
    "`str(evaluate(...))`": (labels, lambda *columns: str(he.evaluate(*columns))),
    "the same, 1,000 classes": (lambda n: labels(n, 1000), lambda *c: str(he.evaluate(*c))),
    "the same, 100,000 groups": (grouped, lambda y, p, g: str(he.evaluate(y, p, groups=g))),
    "`holdout`": (labels, lambda y, _: he.split.holdout(y)),
    "`holdout`, 1,000 classes": (lambda n: labels(n, 1000), lambda y, _: he.split.holdout(y)),
    "five folds of `kfold`": (labels, lambda y, _: [len(t) for _, t in he.split.kfold(y)]),
    "the same, 100,000 groups ": (
        grouped,
        lambda y, _, g: [len(t) for _, t in he.split.kfold(y, groups=g)],
    ),
    "`rank`, arrays (sorts)": (scored, he.rank),
    "`rank`, lists (sorts)": (lambda n: [c.tolist() for c in scored(n)], he.rank),
    "`choose_threshold` (sorts)": (scored, lambda y, s: he.choose_threshold(y, s, "f1")),
    "report page from scores (sorts)": (
        scored,
        lambda y, s: he.evaluate(y, scores=s, threshold=1).to_html(),
    ),
    "`overlap`, 5 columns": (
        lambda n: np.split(rng.random((n, 5)), [n * 4 // 5]),
        he.checks.overlap,
    ),
}
WORK |= {
    "a report with weights": (weighted, lambda y, p, w: str(he.evaluate(y, p, weights=w))),
    "calibration (sorts)": (chances, lambda y, s: str(he.rank(y, s).calibration())),
    "gains and the decision curve (sorts)": (
        chances,
        lambda y, s: [(str(r.gains()), str(r.decision_curve())) for r in [he.rank(y, s)]],
    ),
    "a report from 10 columns of probabilities (sorts)": (
        lambda n: softmax(n, 10),
        lambda y, p: str(he.evaluate(y, scores=p)),
    ),
    "the same, 1,000 columns": (
        lambda n: softmax(n, 1000),
        lambda y, p: str(he.evaluate(y, scores=p)),
    ),
    "`compare`, 2 models' ROC AUC (sorts)": (
        lambda n: rivals(n, 2),
        lambda y, s: str(he.compare(y, scores=s)),
    ),
    "the same, 20 models": (lambda n: rivals(n, 20), lambda y, s: str(he.compare(y, scores=s))),
    "10 segments": (
        lambda n: (*labels(n), rng.integers(10, size=n)),
        lambda y, p, by: str(he.evaluate(y, p).by(by)),
    ),
    "1,000 segments": (
        lambda n: (*labels(n), rng.integers(1000, size=n)),
        lambda y, p, by: str(he.evaluate(y, p).by(by)),
    ),
    "a multilabel report, 28 labels": (label_tables, multilabel_report),
    "the same, sets from 2,000 labels": (label_sets, multilabel_report),
    "`audit`, 50 columns": (study, lambda study: str(study.audit())),
    "rankings summed in batches of 64 (sorts)": (
        lambda n: batches(64, *scored(n)),
        lambda parts: summed(he.rank)(parts).roc_auc(),
    ),
    "matrices of 1,000 classes summed in batches of 32": (
        lambda n: batches(32, *labels(n, 1000)),
        lambda parts: he.metrics.accuracy(summed(he.confusion_matrix)(parts)),
    ),
}
# Rows in the smaller and the larger run, where they are not a million and ten million.
SIZES = {
    "a report from 10 columns of probabilities (sorts)": (100_000, 10**6),
    "the same, 1,000 columns": (20_000, 200_000),
    "the same, 20 models": (100_000, 10**6),
    "10 segments": (100_000, 10**6),
    "1,000 segments": (100_000, 10**6),
    "a multilabel report, 28 labels": (100_000, 10**6),
    "the same, sets from 2,000 labels": (100_000, 10**6),
    "`audit`, 50 columns": (50_000, 10**6),
    "rankings summed in batches of 64 (sorts)": (100_000, 10**6),
    "matrices of 1,000 classes summed in batches of 32": (50_000, 500_000),
}
PAST_A_LIMIT = {
    "a billion probabilities": (
        lambda n: (np.arange(n) % 1000, np.broadcast_to(0.001, (n, 1000))),
        lambda y, p: he.evaluate(y, scores=p),
    ),
    "ids in sets of labels": (lambda n: [[{i} for i in range(n)]] * 2, he.evaluate_multilabel),
    "51 models": (lambda n: rivals(n, 51), lambda y, s: he.compare(y, scores=s)),
    "ids as segments": (lambda n: (he.evaluate(*labels(n)), np.arange(n)), he.Report.by),
    "ids as labels": (lambda n: [list(range(n))] * 2, he.confusion_matrix),
    "text ids as labels": (lambda n: [[f"id {i}" for i in range(n)]] * 2, he.evaluate),
    "scores as predictions": (scored, he.evaluate),
    "continuous y in a split": (scored, lambda _, y: he.split.kfold(y)),
    "a million folds": (labels, lambda y, _: he.split.kfold(y, 10**6)),
}


def megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1000


def measure(name, rows):
    make, work = {**WORK, **PAST_A_LIMIT}[name]
    columns = make(rows)
    if name in PAST_A_LIMIT:
        cap = int((megabytes("VmSize") + 200) * 1e6)
        resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    Path("/proc/self/clear_refs").write_text("5")  # forget the peak so far
    before, times, refused = megabytes("VmRSS"), [], False
    while len(times) < 3 and sum(times) < 20:
        start = perf_counter()
        try:
            work(*columns)
        except he.InputError:
            refused = True
        times.append(perf_counter() - start)
    assert refused == (name in PAST_A_LIMIT)
    return min(times), megabytes("VmHWM") - before


def in_a_process(name, rows):
    return json.loads(subprocess.check_output([sys.executable, __file__, name, str(rows)]))


def main():
    print("| Work | rows | s | MB | rows | s | MB | time ratio |\n|---|" + "--:|" * 7)
    for name in WORK:
        sizes = SIZES.get(name, (10**6, 10**7))
        runs = [in_a_process(name, rows) for rows in sizes]
        cells = (
            f"{rows:,} | {seconds:.2f} | {mb:,.0f}" for rows, (seconds, mb) in zip(sizes, runs)
        )
        ratio = runs[1][0] / runs[0][0]
        print(f"| {name.strip()} | {' | '.join(cells)} | {ratio:.1f} |", flush=True)
    print("\n| Refused at 1M rows, with 200 MB to spare | s |\n|---|--:|")
    for name in PAST_A_LIMIT:
        print(f"| {name} | {in_a_process(name, 10**6)[0]:.2f} |")


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], int(sys.argv[2])))) if sys.argv[1:] else main()
