"""Five folds of multilabel rows, beside iterative-stratification: evenness and speed.

multilabel_splits.py [file.csv [column]]

The column, by default the first, holds each row's labels with commas between them. Without a
file, rows are generated. A label is off in a fold if it is over 2 rows, and over a tenth, from
its even share. Times are CPU time.
"""

import csv
import sys
import warnings
from pathlib import Path
from time import process_time

import numpy as np
from iterstrat.ml_stratifiers import MultilabelStratifiedKFold
from sklearn.model_selection import KFold
from sklearn.preprocessing import MultiLabelBinarizer

import honesteval as he

K = 5
SPLITTERS = {
    "honesteval": lambda y, seed: he.split.kfold(y, K, seed=seed),
    "iterative-stratification": lambda y, seed: MultilabelStratifiedKFold(
        K, shuffle=True, random_state=seed
    ).split(y, y),
    "unstratified": lambda y, seed: KFold(K, shuffle=True, random_state=seed).split(y),
}


def read_table(path, column=None):
    with Path(path).open(newline="", encoding="utf-8") as file:
        reader = csv.DictReader(file)
        column = column or reader.fieldnames[0]
        sets = [set(row[column].split(",")) - {""} for row in reader]
    return MultiLabelBinarizer().fit_transform(sets)


def generated_tables():
    rng = np.random.default_rng(0)
    yield "a long tail", rng.random((5000, 100)) < 0.4 / np.arange(1, 101)
    yield "dense, unrelated", rng.random((2000, 30)) < 0.3
    topics = rng.random((20, 40)) ** 12
    yield "in topics", rng.random((3000, 40)) < topics[rng.integers(20, size=3000)]
    yield "many rows", rng.random((100_000, 28)) < 1 / np.arange(3, 85, 3)


def measure(y, splitter, seed):
    start = process_time()
    tests = [test for _, test in splitter(y, seed)]
    seconds = process_time() - start
    held, even = np.array([y[test].sum(axis=0) for test in tests]), y.sum(axis=0) / K
    gaps, sizes = abs(held - even), list(map(len, tests))
    missing, off = (held == 0) & (even >= 1), gaps > np.maximum(2, even / 10)
    return missing.sum(), off.sum(), gaps.mean(), gaps.max(), max(sizes) - min(sizes), seconds


def main(arguments):
    warnings.simplefilter("ignore", UserWarning)
    tables = (
        [(Path(arguments[0]).name, read_table(*arguments))] if arguments else generated_tables()
    )
    print("| Rows | Splitter | Missing | Off | Mean gap | Largest gap | Sizes differ by | ms |")
    print("|---" * 8 + "|")
    for name, y in tables:
        seeds = range(20 if len(y) < 10_000 else 2)
        for splitter_name, splitter in SPLITTERS.items():
            runs = np.array([measure(y, splitter, seed) for seed in seeds])
            missing, off, gap, _, _, seconds = runs.mean(axis=0)
            largest, unequal = runs[:, 3:5].max(axis=0)
            print(
                f"| {name}, {len(y):,} x {y.shape[1]} | {splitter_name} | {missing:.2f} "
                f"| {off:.2f} | {gap:.2f} | {largest:.1f} | {unequal:.0f} | {1000 * seconds:,.0f} |"
            )


if __name__ == "__main__":
    main(sys.argv[1:])
