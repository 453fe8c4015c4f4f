"""CPU time and peak memory as the input grows: scaling.py [words in a row's name]

It also times the refusal of input past a limit. Each measurement runs in a process of its own.
Linux only. It prints Markdown tables.
"""

import json
import re
import resource
import subprocess
import sys
from pathlib import Path
from time import process_time

import numpy as np

import honesteval as he

# A call is not timed again once it has had this many seconds in all.
PATIENCE = 4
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


def priced(rows):
    return *chances(rows), he.Costs(fn=rng.lognormal(4, size=rows), fp=8)


def price_matrix(classes):
    return he.CostMatrix({(true, 0): 5 + true for true in range(1, classes)}, other=1)


def with_scores(y, scores):
    return he.evaluate(y, scores=scores, threshold=0.2, costs=he.Costs(fn=4, fp=1))


def seeds(rows, count=5):
    """Each seed's predictions for the same rows."""
    y = rng.integers(3, size=rows)
    return y, [np.where(rng.random(rows) < 0.8, y, rng.permutation(y)) for _ in range(count)]


def seed_mean(y, runs):
    return he.over_seeds([he.evaluate(y, said) for said in runs])


def results_table(*datasets):
    means = {
        method: he.over_datasets(
            {f"data {n}": seed_mean(y, runs[method::2]) for n, (y, runs) in enumerate(datasets)}
        )
        for method in range(2)
    }
    return he.table({f"method {n}": mean for n, mean in means.items()}).to_latex()


def review(y, scores, region):
    report = with_scores(y, scores)
    return he.document("Review", report, report.calibration(), report.by(region)).to_html()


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
WORK |= {
    "a report with a column of prices": (
        priced,
        lambda y, s, costs: str(he.evaluate(y, s > 0.2, costs=costs)),
    ),
    "`Costs.cheapest`, a column of prices": (priced, lambda _, s, costs: costs.cheapest(s)),
    "a report with a `CostMatrix`, 10 classes": (
        lambda n: labels(n, 10),
        lambda y, p: str(he.evaluate(y, p, costs=price_matrix(10))),
    ),
    "`CostMatrix.cheapest`, 10 classes": (
        lambda n: softmax(n, 10),
        lambda _, p: price_matrix(10).cheapest(p, labels=range(10)),
    ),
    "`passes`, with its report (sorts)": (
        chances,
        lambda *c: str(with_scores(*c).passes(recall=0.1, roc_auc=0.7)),
    ),
    "`since`, with both reports (sorts)": (
        lambda n: (chances(n), chances(n)),
        lambda now, then: str(with_scores(*now).since(with_scores(*then))),
    ),
    "`most_confident`, with its report (sorts)": (
        chances,
        lambda *c: str(with_scores(*c).most_confident([0.5, 0.9])),
    ),
    "`choose_threshold` with a confidence (sorts)": (
        chances,
        lambda y, s: he.choose_threshold(y, s, he.MinPrecision(0.2, confidence=0.95)),
    ),
    "a `document` of a report, its calibration and 10 segments (sorts)": (
        lambda n: (*chances(n), rng.integers(10, size=n)),
        review,
    ),
    "`evaluate_correct`": (lambda n: [rng.random(n) < 0.7], lambda c: str(he.evaluate_correct(c))),
    "`over_seeds`, with its 5 reports": (seeds, lambda *c: str(seed_mean(*c))),
    "a `table` of 2 methods, 2 data sets and 3 seeds": (
        lambda n: (seeds(n, 6), seeds(n, 6)),
        results_table,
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
    "`CostMatrix.cheapest`, 10 classes": (100_000, 10**6),
    "`most_confident`, with its report (sorts)": (100_000, 10**6),
    "a `document` of a report, its calibration and 10 segments (sorts)": (100_000, 10**6),
    "`over_seeds`, with its 5 reports": (100_000, 10**6),
    "a `table` of 2 methods, 2 data sets and 3 seeds": (10_000, 100_000),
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
    while len(times) < 3 and sum(times) < PATIENCE:
        start = process_time()
        try:
            work(*columns)
        except he.InputError:
            refused = True
        times.append(process_time() - start)
    assert refused == (name in PAST_A_LIMIT)
    return min(times), megabytes("VmHWM") - before


def in_a_process(name, rows):
    command = [sys.executable, __file__, "--measure", name, str(rows)]
    return json.loads(subprocess.check_output(command))


def main(wanted):
    print("| Work | rows | s | MB | rows | s | MB | time ratio |\n|---|" + "--:|" * 7)
    for name in (name for name in WORK if wanted in name):
        sizes = SIZES.get(name, (10**6, 10**7))
        runs = [in_a_process(name, rows) for rows in sizes]
        cells = (
            f"{rows:,} | {seconds:.2f} | {mb:,.0f}" for rows, (seconds, mb) in zip(sizes, runs)
        )
        ratio = runs[1][0] / runs[0][0]
        print(f"| {name.strip()} | {' | '.join(cells)} | {ratio:.1f} |", flush=True)
    print("\n| Refused at 1M rows, with 200 MB to spare | s |\n|---|--:|")
    for name in (name for name in PAST_A_LIMIT if wanted in name):
        print(f"| {name} | {in_a_process(name, 10**6)[0]:.2f} |")


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        print(json.dumps(measure(sys.argv[2], int(sys.argv[3]))))
    else:
        main(" ".join(sys.argv[1:]))
