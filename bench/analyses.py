"""Time and memory of the calls that follow a report, at the usual size and at ten times it.

Run `PYTHONPATH=src python -m bench.analyses`. It needs NumPy, pandas and scikit-learn.
"""

import tracemalloc
from functools import partial
from time import process_time

import numpy as np
import pandas as pd
from sklearn.metrics import confusion_matrix, recall_score

import honesteval as he

ROWS, PERIODS, COLUMNS = 100_000, 52, 20


def draw(rng, rows):
    y = (rng.random(rows) < 0.2).astype(int)
    return y, 1 / (1 + np.exp(1.4 - rng.normal(2.8 * y)))


def table(rng, rows):
    """Ten measurements, five counts and five columns of text."""
    names = np.array(["north", "south", "east", "west", "centre"], dtype=object)
    columns = [rng.normal(size=rows) for _ in range(10)]
    columns += [rng.integers(18, 90, rows) for _ in range(5)]
    columns += [rng.choice(names, rows) for _ in range(5)]
    return pd.DataFrame({f"x{number}": column for number, column in enumerate(columns)})


def errors(rng, scale):
    y, scores = draw(rng, ROWS * scale)
    return he.evaluate(y, scores=scores).errors


def weak_spots(rng, scale):
    y, scores = draw(rng, ROWS * scale)
    return partial(he.evaluate(y, scores=scores).weak_spots, table(rng, len(y)))


def changes(rng, scale):
    y, scores = draw(rng, ROWS * scale)
    newer = scores + rng.normal(0, 0.1, len(y))
    return he.compare(y, {"old": 1 * (scores > 0.5), "new": 1 * (newer > 0.5)}).changes


def monitor(rng, scale):
    periods = (draw(rng, 1000) for _ in range(PERIODS * scale + 1))
    release, *weeks = (he.evaluate(y, scores=scores) for y, scores in periods)
    return partial(he.monitor, release, dict(enumerate(weeks, 1)))


def by_groupby(X, y, flags, measure):
    """The same segments, with no interval and no test."""
    outcomes = pd.DataFrame({"y": y, "flag": flags})
    for _, column in X.items():
        keys = pd.qcut(column, 4) if pd.api.types.is_numeric_dtype(column) else column
        for _, rows in outcomes.groupby(keys, observed=True):
            measure(rows["y"], rows["flag"])


def recall_and_specificity(y, flags):
    return recall_score(y, flags), recall_score(y, flags, pos_label=0)


def seconds(call):
    """Printing counts too, as a result may put off its work until then."""
    start = process_time()
    str(call())
    return process_time() - start


def peak_megabytes(call):
    tracemalloc.start()
    str(call())
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def main():
    rng = np.random.default_rng(0)
    y, scores = draw(rng, ROWS)
    X, flags = table(rng, ROWS), 1 * (scores >= 0.5)
    ours = min(seconds(lambda: he.evaluate(y, scores=scores).weak_spots(X)) for _ in range(3))
    print(f"evaluate and weak_spots, printed, on {ROWS:,} rows of {COLUMNS} columns: {ours:.2f} s")
    for measure in (recall_and_specificity, confusion_matrix):
        theirs = min(seconds(partial(by_groupby, X, y, flags, measure)) for _ in range(3))
        print(f"groupby with {measure.__name__}: {theirs:.2f} s, {theirs / ours:.1f} times ours")
    print(f"\n{'':12}{'usual size':>20}{'ten times':>20}")
    for prepare in (errors, weak_spots, changes, monitor):
        cells = (
            f"{seconds(prepare(rng, scale)):.3f} s {peak_megabytes(prepare(rng, scale)):6.1f} MB"
            for scale in (1, 10)
        )
        print(f"{prepare.__name__:12}", *(f"{cell:>19}" for cell in cells), flush=True)


if __name__ == "__main__":
    main()
