"""How often four leak checks warn of sound rows from real tables, and what they find and miss.

needless_warnings.py [sound] [windows] [columns] [refits] [file.csv ...]

The checks are `neighbouring-rows`, `leaky-column`, `reused-rows` for an evaluation set, and the
refusal of a refitted model. A file has a column `label`. With no section named, all are run.
"""

import sys
from collections import Counter, defaultdict
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.neighbors import KNeighborsClassifier
from statsmodels import datasets as statsmodels_sets

import honesteval as he

# The label of each table whose rows are no series in time. A number is cut at its median.
OUTCOMES = {
    "anes96": "vote",
    "fair": "affairs",
    "modechoice": "choice",
    "randhie": "mdvis",
    "star98": "NABOVE",
    "ccard": "OWNRENT",
    "cancer": "cancer",
    "engel": "foodexp",
    "fertility": "2010",
    "statecrime": "murder",
    "heart": "censors",
    "strikes": "duration",
}
ROUNDS = 8


def real_tables():
    for path in (Path(word) for word in sys.argv[1:] if word.endswith(".csv")):
        table = pd.read_csv(path)
        yield path.stem, table.drop(columns="label"), table["label"]
    for name in ("iris", "wine", "breast_cancer", "digits", "diabetes"):
        X, y = getattr(datasets, f"load_{name}")(return_X_y=True, as_frame=True)
        yield name, X, (y > y.median()) * 1 if name == "diabetes" else y
    for name, outcome in OUTCOMES.items():
        table = getattr(statsmodels_sets, name).load_pandas().data
        y = table[outcome]
        if name == "fertility":  # the years around the outcome's would be a true leak
            table = table.drop(columns=[c for c in table if "1990" < c < "2020" and c != outcome])
        yield name, table.drop(columns=outcome), (y if y.nunique() == 2 else y > y.median()) * 1


def arrangements(X, y, rng):
    """The table as it came, sorted, and cut to a few columns."""
    narrow = X[rng.permutation(X.columns)[: rng.integers(1, 6)]]
    yield "as it came", X, y
    yield "narrow", narrow, y
    for name, table, keys in (
        ("sorted", X, [rng.choice(X.columns)]),
        ("narrow and sorted", narrow, list(narrow.columns[:1])),
        ("narrow, sorted by all", narrow, list(narrow.columns)),
        ("narrow, sorted by a dropped column", narrow, [rng.choice(X.columns)]),
    ):
        order = X.sort_values(keys, kind="stable").index
        yield name, table.loc[order], y.loc[order]


class Guesser:
    """It takes an evaluation set, and answers at random on a share of the rows."""

    def __init__(self, share=0.0, seed=0):
        self.share, self.rng = share, np.random.default_rng(seed)

    def fit(self, X, y, eval_set=None):
        self.labels = np.unique(y)

    def predict(self, X):
        return self.labels[(self.rng.random(len(X)) < self.share) * 1]


def warnings_of(result):
    return {finding.code for finding in result.findings if finding.severity == "warning"}


def sound():
    checks = ("neighbouring-rows", "leaky-column", "reused-rows", "refused")
    runs, warned, rng = Counter(), defaultdict(Counter), np.random.default_rng(1)
    for (name, *table), seed in product(real_tables(), range(ROUNDS)):
        for way, X, y in arrangements(*table, rng):
            study = he.Study(X, y, parts=he.split.holdout(y, validation=0.2, seed=seed))
            rows, labels = study.validation
            single = rows.astype(dict.fromkeys(rows.select_dtypes("number"), "float32"))
            model = Guesser(10 ** rng.uniform(-4, 0), runs.total())
            study.add("model", model, fit_params={"eval_set": [(single, labels)]})
            runs[name] += 1
            try:
                found = warnings_of(study.test())
            except he.LeakError:
                found = {"refused"}
            for code in found.intersection(checks):
                warned[code][name] += 1
                print(f"{code}: {name}, {way}, {list(X.columns[:5])}", file=sys.stderr)
    print("\n| Sound studies | Runs |", " | ".join(checks), "|\n|---|--:|--:|--:|--:|--:|")
    for name in runs:
        print(f"| {name} | {runs[name]} |", " | ".join(str(warned[c][name]) for c in checks), "|")
    print(f"| all | {runs.total()} |", " | ".join(str(warned[c].total()) for c in checks), "|")


def windows_of_noise(rng, rows, width, step, run):
    """Means and spreads of four channels. The label changes after each `run` of windows."""
    signal = pd.DataFrame(rng.normal(size=(rows * step + width, 4))).rolling(width)
    X = np.c_[signal.mean(), signal.std()][width::step]
    return X, np.arange(rows) // run % 2


def windows():
    print("\n| Windows | Overlap | Accuracy on noise | At random | Shuffled | Groups | By time |")
    print("|--:|--:|--:|--:|--:|--:|--:|")
    for rows, step in product((200, 500, 2000), (1, 5, 10, 25, 50)):
        found, accuracy = Counter(), []
        for seed in range(5):
            rng = np.random.default_rng(seed)
            X, y = windows_of_noise(rng, rows, 100, step, rows // 10)
            order, time = rng.permutation(rows), np.arange(rows)
            results = (
                he.cross_validate(KNeighborsClassifier(1), X, y),
                he.cross_validate(Guesser(), X[order], y[order]),
                he.cross_validate(Guesser(), X, y, groups=time // (rows // 10)),
                he.cross_validate(Guesser(), X, y, folds=he.split.time_folds(time, 3)),
            )
            accuracy.append(results[0]["accuracy"].value)
            found.update(n for n, r in enumerate(results) if "neighbouring-rows" in warnings_of(r))
        cells = " | ".join(f"{found[n]}/5" for n in range(4))
        print(f"| {rows:,} | {100 - step}% | {np.mean(accuracy):.2f} | {cells} |", flush=True)


def leaky(rng, y):
    yield "10 y + uniform", 10 * y + rng.random(len(y))
    yield "a row counter", np.arange(len(y))
    yield "y + noise, near the bar", y + rng.normal(size=len(y)) * rng.uniform(0.15, 0.3)
    codes = rng.permutation(1000)[y * 5 + rng.integers(5, size=len(y))]
    yield "five codes a class", [f"c{code}" for code in codes]


def columns():
    audited, tested, runs = Counter(), Counter(), Counter()
    for classes, rows, seed in product((2, 3, 10), (40, 100), range(10)):
        rng, y = np.random.default_rng(seed), np.arange(classes).repeat(rows)
        for name, column in leaky(rng, y):
            X = pd.DataFrame({"noise": rng.random(len(y)), "leak": column})
            study = he.Study(X, y, parts=he.split.holdout(y, validation=0.2, seed=seed))
            study.add("model", Guesser())
            runs[name, classes] += 1
            audited[name, classes] += "leaky-column" in warnings_of(study.audit())
            tested[name, classes] += "leaky-column" in warnings_of(study.test())
    print("\n| Column | Classes | The audit warns | The test warns |\n|---|--:|--:|--:|")
    for key, total in sorted(runs.items()):
        print(f"| {key[0]} | {key[1]} | {audited[key]}/{total} | {tested[key]}/{total} |")


def refits():
    print("\n| Table | Refused when refitted | Refused when not |\n|---|--:|--:|")
    for name, X, y in real_tables():
        X, refused = pd.get_dummies(X).fillna(-1), Counter()
        for seed, is_refitted in product(range(3), (True, False)):
            study = he.Study(X, y, parts=he.split.holdout(y, validation=0.2, seed=seed))
            study.add("trees", ExtraTreesClassifier(5, random_state=0))
            if is_refitted:
                study.best.model.fit(X, y)
            try:
                study.test()
            except he.LeakError:
                refused[is_refitted] += 1
        print(f"| {name} | {refused[True]}/3 | {refused[False]}/3 |", flush=True)


if __name__ == "__main__":
    sections = [sound, windows, columns, refits]
    for section in [s for s in sections if s.__name__ in sys.argv] or sections:
        section()
