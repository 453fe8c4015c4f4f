"""One sample of grouped rows with scores, and the weightings to try on it."""

from math import sqrt
from statistics import fmean, stdev

import pytest
from plain import grouped_rows

from honesteval._stats.distributions import t_tail

GROUPS, Y, TABLE = grouped_rows(1, count=24)
SCORES, ONES = [row[1] for row in TABLE], [1] * len(Y)
CLASSES = [Y, [1 - t for t in Y]]
each_weighting = pytest.mark.parametrize(
    "weights", [ONES, [2 if t else 5 for t in Y]], ids=["even", "by class"]
)


def answers(cut):
    return [int(score >= cut) for score in SCORES]


RATIOS = {
    "recall": lambda tp, fp, fn, tn: tp / (tp + fn),
    "specificity": lambda tp, fp, fn, tn: tn / (tn + fp),
    "precision": lambda tp, fp, fn, tn: tp / (tp + fp),
    "npv": lambda tp, fp, fn, tn: tn / (tn + fn),
    "accuracy": lambda tp, fp, fn, tn: (tp + tn) / (tp + fp + fn + tn),
}
BOTH_CLASSES = {
    "balanced_accuracy": lambda tp, fp, fn, tn: (tp / (tp + fn) + tn / (tn + fp)) / 2,
    "youden": lambda tp, fp, fn, tn: tp / (tp + fn) - fp / (tn + fp),
    "lr_positive": lambda tp, fp, fn, tn: tp / (tp + fn) * (tn + fp) / fp,
    "mcc": lambda tp, fp, fn, tn: (
        (tp * tn - fp * fn) / sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    ),
    "kappa": lambda tp, fp, fn, tn: (
        2 * (tp * tn - fp * fn) / ((tp + fp) * (fp + tn) + (tp + fn) * (fn + tn))
    ),
}


def two_classes(seed, count=16):
    groups, y, table = grouped_rows(seed, count=count)
    scores = [row[1] for row in table]
    return groups, y, scores, [int(score >= 0.5) for score in scores]


def t_test(sums):
    p = t_tail(fmean(sums) / stdev(sums) * sqrt(len(sums)), len(sums) - 1)
    return max(p, 0.5 ** len(sums))


def by_group(groups, values):
    return [sum(v for g, v in zip(groups, values) if g == own) for own in set(groups)]
