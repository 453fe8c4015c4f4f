"""Two small models compete to find hypothyroid patients. Standard library only.

The file is sorted by class and has gaps, so the split is stratified and each model
fills the gaps from its own training rows.
"""

import csv
from math import exp, log
from pathlib import Path
from statistics import NormalDist, median
from textwrap import fill

import honesteval as he

FEATURES = ("TSH", "T3", "TT4", "T4U", "FTI")


def read_records():
    with open(Path(__file__).parent / "data" / "hypothyroid.csv", newline="") as file:
        return list(csv.DictReader(file))


def load():
    rows = read_records()
    X = [{f: log(float(row[f]) + 0.1) if row[f] else None for f in FEATURES} for row in rows]
    return X, [int(row["label"]) for row in rows]


class NaiveBayes:
    """A normal curve for each class and each of the chosen features."""

    def __init__(self, features):
        self.columns = features

    def fit(self, X, y):
        self.classes_ = [0, 1]
        self.medians = [median(row[c] for row in X if row[c] is not None) for c in self.columns]
        by_class = [[self.filled(row) for row, label in zip(X, y) if label == c] for c in (0, 1)]
        self.curves = [list(map(NormalDist.from_samples, zip(*rows))) for rows in by_class]
        self.log_priors = [log(len(rows)) for rows in by_class]
        return self

    def filled(self, row):
        return [m if row[c] is None else row[c] for c, m in zip(self.columns, self.medians)]

    def chance(self, row):
        healthy, ill = (
            prior
            - sum(c.zscore(x) ** 2 / 2 + log(c.stdev) for c, x in zip(curves, self.filled(row)))
            for prior, curves in zip(self.log_priors, self.curves)
        )
        return 1 / (1 + exp(min(healthy - ill, 700)))

    def predict_proba(self, X):
        return [[1 - chance, chance] for chance in map(self.chance, X)]

    def predict(self, X):
        return [int(self.chance(row) >= 0.5) for row in X]


def main():
    X, y = load()
    study = he.Study(X, y, costs=he.Costs(fn=10, fp=1))
    study.add("TSH only", NaiveBayes(["TSH"]))
    study.add("all five", NaiveBayes(FEATURES))
    report = study.test()
    question = "Can five blood tests find hypothyroid patients? On patients never seen before:"
    choice = f"That is the best model, {report.name!r}, where a miss costs ten false alarms."
    answer = "\n\n".join([question, fill(str(report.verdict), 79), choice])
    aside = "Most of those duplicates are patients with no blood tests, so their rows look alike."
    print(answer, study, report, sep="\n\n" + "-" * 79 + "\n\n")
    print("", fill(aside, 79), "", "Can its probabilities be trusted?", "", sep="\n")
    print(report.calibration())


if __name__ == "__main__":
    main()
