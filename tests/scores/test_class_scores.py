"""Which tables of scores count as probabilities."""

from random import Random

import pytest
from support import refuses

import honesteval as he
from honesteval.scores.class_scores import is_distribution


def probabilities(classes, rows=150):
    rng = Random(classes)
    raw = [[rng.random() ** 3 for _ in range(classes)] for _ in range(rows)]
    table = [[value / total for value in row] for row, total in zip(raw, map(sum, raw))]
    return [rng.choices(range(classes), row)[0] for row in table], table


def rounded(table, decimals):
    return [[round(value, decimals) for value in row] for row in table]


@pytest.mark.parametrize(("classes", "decimals"), [(3, 2), (10, 2), (77, 2), (77, 3)])
def test_rounded_probabilities_are_a_distribution(classes, decimals):
    table = rounded(probabilities(classes)[1], decimals)
    assert max(abs(sum(row) - 1) for row in table) > 0.005
    assert is_distribution(table)


def test_rounding_barely_moves_calibration():
    y, table = probabilities(3)
    exact, coarse = (he.evaluate(y, scores=t).calibration() for t in (table, rounded(table, 2)))
    assert coarse["brier"].value == pytest.approx(exact["brier"].value, abs=0.002)


@pytest.mark.parametrize(
    "row",
    [
        [0.34, 0.34, 0.34],  # three roundings add at most 0.015
        [0.33712, 0.33645, 0.33643],  # sums to 1.01, and is not rounded
        [0.91, 0.85, 0.02],  # sigmoids
        [2.0, -1.5, 0.5],  # logits
    ],
)
def test_what_rounding_cannot_explain_is_refused(row):
    report = he.evaluate([0, 1, 2], scores=[[0.33, 0.33, 0.33], [0.2, 0.5, 0.3], row])
    refuses(report.calibration, "needs probabilities")


def test_many_classes_do_not_excuse_any_sum():
    assert not is_distribution([[0.0] * 300])
    assert not is_distribution([[1.0] * 2 + [0.0] * 298])
