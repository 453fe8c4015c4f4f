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
PAST_A_LIMIT = {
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
    for _ in range(3):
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
    print("| Work | 1M rows, s | MB | 10M rows, s | MB | time ratio |\n|---|--:|--:|--:|--:|--:|")
    for name in WORK:
        (small, used), (large, more) = (in_a_process(name, rows) for rows in (10**6, 10**7))
        figures = f"{small:.2f} | {used:.0f} | {large:.2f} | {more:.0f} | {large / small:.1f}"
        print(f"| {name.strip()} | {figures} |", flush=True)
    print("\n| Refused at 1M rows, with 200 MB to spare | s |\n|---|--:|")
    for name in PAST_A_LIMIT:
        print(f"| {name} | {in_a_process(name, 10**6)[0]:.2f} |")


if __name__ == "__main__":
    print(json.dumps(measure(sys.argv[1], int(sys.argv[2])))) if sys.argv[1:] else main()
