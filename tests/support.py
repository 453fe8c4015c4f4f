"""Data and small models that several test files use."""

from math import comb
from pathlib import Path
from random import Random
from statistics import fmean

import pytest

import honesteval as he

ROOT = Path(__file__).parent.parent

CHURN_SCORES = [0.10, 0.15, 0.20, 0.22, 0.25, 0.30, 0.31, 0.35, 0.40, 0.44]
CHURN_SCORES += [0.48, 0.52, 0.55, 0.58, 0.61, 0.65, 0.70, 0.72, 0.88, 0.91]
CHURN_TRUTH = [int(score in (0.70, 0.88)) for score in CHURN_SCORES]
COSTS = he.Costs(fn=10, fp=1)


def counts(tp, fp, fn, tn):
    return he.Counts(tp=tp, fp=fp, fn=fn, tn=tn)


FRAUD = counts(80, 40, 20, 9860)


def rows_of(table):
    """Truth and predictions that give these counts."""
    truth = [1] * table.tp + [0] * table.fp + [1] * table.fn + [0] * table.tn
    return truth, [1] * (table.tp + table.fp) + [0] * (table.fn + table.tn)


def matrix_of(grid, labels="abcdefghij"):
    cells = {(t, p): n for t, row in zip(labels, grid) for p, n in zip(labels, row)}
    return he.ConfusionMatrix(cells)


def scored_rows(seed, rows=200, share=0.3, digits=9, shift=0.4):
    rng = Random(seed)
    y = [0, 1, 0, 1] + [int(rng.random() < share) for _ in range(rows - 4)]
    return y, [round((rng.random() + shift * label) / (1 + shift), digits) for label in y]


def at_least(hits, rows, p=0.5):
    """The binomial tail, term by term."""
    return sum(comb(rows, k) * p**k * (1 - p) ** (rows - k) for k in range(hits, rows + 1))


def assert_tails(estimate, lower_draws, upper_draws):
    """A limit from 4,000 draws cuts off 2.5%, with a standard error of 0.25%."""
    assert fmean(x < estimate.low for x in lower_draws) == pytest.approx(0.025, abs=0.008)
    assert fmean(x > estimate.high for x in upper_draws) == pytest.approx(0.025, abs=0.008)


def codes(result):
    return {finding.code: finding.severity for finding in result.findings}


def flat(shown):
    """Printed text without its line breaks and padding."""
    return " ".join(str(shown).split())


def refuses(call, *words, error=he.InputError):
    with pytest.raises(error) as caught:
        call()
    missing = [word for word in words if word not in str(caught.value)]
    assert not missing, str(caught.value)


class Echo:
    """Each row of X is its own score for the label `likely`."""

    def __init__(self, likely=1):
        self.likely = likely

    def fit(self, X, y):
        self.classes_ = sorted(set(y))

    def predict_proba(self, X):
        return [[x if c == self.likely else 1 - x for c in self.classes_] for x in X]

    def predict(self, X):
        other = next(c for c in self.classes_ if c != self.likely)
        return [self.likely if x >= 0.5 else other for x in X]


class Rule:
    """Applies a function to each row, and has no scores."""

    def __init__(self, function=int):
        self.function = function

    def fit(self, X, y):
        return self

    def predict(self, X):
        return list(map(self.function, X))


class Memoriser:
    def fit(self, X, y):
        self.answers = {**getattr(self, "answers", {}), **dict(zip(X, y))}
        return self

    def predict(self, X):
        return [self.answers.get(row, 0) for row in X]


def spy(calls):
    """A class of scoring models that note each (method, rows) in `calls`."""

    class Spy(Echo):
        def fit(self, X, y):
            calls.append(("fit", list(X)))
            super().fit(X, y)

        def predict_proba(self, X):
            calls.append(("predict_proba", list(X)))
            return super().predict_proba(X)

    return Spy


def holds(now, then):
    """Whether JSON keeps all that it had. Later releases may add keys."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], own) for key, own in then.items())
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == (pytest.approx(then, rel=1e-12) if isinstance(then, float) else then)
