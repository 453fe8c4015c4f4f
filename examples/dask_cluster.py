"""One report from many partitions, and folds run on a cluster. Needs the "dask" extra.

Without --scheduler it starts a cluster on this machine's loopback address.
"""

import argparse
import sys
import time
from contextlib import ExitStack
from functools import partial

import numpy as np
from dask.distributed import Client, LocalCluster

import honesteval as he

THRESHOLD = 0.7


def load(number, rows):
    """Stands in for reading one file. Partition 0 is empty and 1 has no positives."""
    rng = np.random.default_rng(number)
    y = rng.random(rows if number else 0) < (0 if number == 1 else 0.05)
    # Rounded scores keep a Ranking small, however many rows it counts.
    return y, (1 / (1 + np.exp(1 - 2 * y - rng.normal(size=len(y))))).round(4)


def summarise(number, rows):
    y, scores = load(number, rows)
    return he.count(y, scores >= THRESHOLD), he.rank(y, scores)


class Midpoint:
    """Flags what is nearer the positives' mean than the negatives'."""

    def fit(self, X, y):
        self.cut = (X[y].mean() + X[~y].mean()) / 2
        return self

    def predict(self, X):
        return self.cut <= X


def peak_megabytes():
    import resource

    unit = 1e6 if sys.platform == "darwin" else 1e3
    return round(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / unit)


def run(client, rows, partitions, check):
    numbers, size = range(partitions + 1), rows // partitions
    start = time.perf_counter()
    results = client.gather(client.map(partial(summarise, rows=size), numbers))
    counts, ranking = map(sum, zip(*results))
    print(he.evaluate_counts(ranking, threshold=THRESHOLD))
    print(f"\nCounted and ranked in {time.perf_counter() - start:.1f} s.")
    if sys.platform != "win32":
        print("Peak MB of each worker:", *client.run(peak_megabytes).values())

    y, X = load(2, 20_000)
    cv = he.cross_validate(Midpoint(), X, y, executor=client.get_executor())
    print(f"Cross-validated on the cluster: F1 {cv['f1']}")

    if check:
        truth, scores = map(np.concatenate, zip(*(load(number, size) for number in numbers)))
        assert counts == he.count(truth, scores >= THRESHOLD) == ranking.at(THRESHOLD)
        assert ranking == he.rank(truth, scores)
        assert cv.folds == he.cross_validate(Midpoint(), X, y).folds
        print("All equal to the serial results.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scheduler", help="the address of a running scheduler")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--partitions", type=int, default=10)
    parser.add_argument("--check", action="store_true", help="compare with a serial run")
    options = parser.parse_args()
    with ExitStack() as stack:
        cluster = options.scheduler or stack.enter_context(
            LocalCluster(
                n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
            )
        )
        run(stack.enter_context(Client(cluster)), options.rows, options.partitions, options.check)


if __name__ == "__main__":
    main()
