from math import isnan, sqrt
from random import Random

import pytest
from pytest import approx
from support import COSTS, FRAUD, counts, matrix_of, refuses

import honesteval as he
from honesteval import metrics

OF_A_CLASS = [metrics.precision, metrics.recall, metrics.f1, metrics.specificity, metrics.npv]
OF_A_TABLE = [metrics.accuracy, metrics.balanced_accuracy, metrics.mcc, metrics.kappa]
# Row sums 6, 6, 8; column sums 8, 5, 7; 14 of 20 right.
THREE = matrix_of([[5, 1, 0], [2, 3, 1], [1, 1, 6]])


def test_weighted_kappa():
    grid = [[2, 1, 1], [0, 2, 0], [0, 0, 2]]
    matrix = he.ConfusionMatrix(grid, labels=["low", "mid", "high"])
    # By chance, 28/8 rows are one step off and 16/8 two steps.
    assert he.metrics.kappa(matrix, weighting="linear") == approx(1 - 3 / (28 / 8 + 2 * 16 / 8))
    assert he.metrics.kappa(matrix, weighting="quadratic") == approx(1 - 5 / (28 / 8 + 4 * 16 / 8))
    refuses(lambda: he.metrics.kappa(matrix_of(grid), weighting="linear"), "labels=")


@pytest.mark.parametrize(
    "metric, expected",
    [
        (metrics.accuracy, 0.994),
        (metrics.precision, 2 / 3),
        (metrics.recall, 0.8),
        (metrics.f1, 8 / 11),
        (metrics.specificity, 9860 / 9900),
        (metrics.npv, 9860 / 9880),
        (metrics.balanced_accuracy, (0.8 + 9860 / 9900) / 2),
        (metrics.mcc, 788_000 / sqrt(120 * 100 * 9900 * 9880)),
        (metrics.kappa, (0.994 - 0.97824) / (1 - 0.97824)),
        (lambda c: metrics.fbeta(c, 2), 400 / 520),
        (lambda c: metrics.fbeta(c, 0.5), 100 / 145),
        (lambda c: metrics.cost(c, he.Costs(fn=10, fp=3)), 320),
    ],
)
def test_two_classes_by_hand(metric, expected):
    assert metric(FRAUD) == approx(expected, rel=1e-12)
    assert type(metric(FRAUD)) is float


def test_three_classes_by_hand():
    assert metrics.accuracy(THREE) == 0.7
    assert metrics.balanced_accuracy(THREE) == approx((5 / 6 + 3 / 6 + 6 / 8) / 3)
    assert metrics.kappa(THREE) == approx((280 - 134) / (400 - 134))
    assert metrics.mcc(THREE) == approx((280 - 134) / sqrt((400 - 136) * (400 - 138)))
    assert metrics.precision(THREE, average="macro") == approx((5 / 8 + 3 / 5 + 6 / 7) / 3)
    assert metrics.f1(THREE, average="weighted") == approx((60 / 14 + 36 / 11 + 96 / 15) / 20)
    assert metrics.f1(THREE, average="micro") == 0.7
    assert metrics.specificity(THREE, average="micro") == 34 / 40
    refuses(lambda: metrics.f1(THREE), "average", "'macro'")
    refuses(lambda: metrics.cost(THREE, COSTS), "one_vs_rest")
    refuses(lambda: metrics.f1([0, 1]), "count(")


def test_undefined_is_nan_and_never_zero():
    all_zero = he.count([0, 0, 0], [0, 0, 0])
    for metric in (metrics.precision, metrics.recall, metrics.f1, metrics.mcc, metrics.kappa):
        assert isnan(metric(all_zero))
        assert metric(all_zero, undefined=0.25) == 0.25
        assert metric(FRAUD, undefined=0.25) == metric(FRAUD)
    assert all(isnan(metric(counts(0, 0, 0, 0))) for metric in OF_A_CLASS + OF_A_TABLE)
    assert metrics.f1(he.count([1, 1, 0, 0], [0, 0, 1, 0])) == 0
    refuses(lambda: metrics.f1(FRAUD, undefined="warn"), "undefined")


def test_averages_and_absent_classes():
    perfect = he.confusion_matrix(list("aab"), list("aab"), labels=list("abc"))
    assert metrics.f1(perfect, average="macro") == 1
    never_said = matrix_of([[2, 0, 0], [0, 2, 0], [2, 0, 0]])
    assert isnan(metrics.precision(never_said, average="macro"))
    assert metrics.precision(never_said, average="macro", undefined=0) == approx(0.5)
    only_said = matrix_of([[1, 0, 1], [0, 2, 0], [0, 0, 0]])
    assert (
        metrics.balanced_accuracy(only_said)
        == metrics.recall(only_said, average="weighted")
        == 0.75
    )
    assert isnan(metrics.recall(only_said, average="macro"))
    assert metrics.precision(only_said, average="macro") == approx(2 / 3)


def test_mcc_keeps_its_digits_and_its_range():
    assert metrics.mcc(counts(90_000, 10_000, 10_000, 90_000)) == 0.8
    for big in (10**10 + 7, 3**40):
        assert metrics.mcc(counts(big, 0, 0, 3 * big + 1)) == 1
        assert metrics.mcc(counts(0, big, 3 * big + 1, 0)) == -1
        assert metrics.mcc(matrix_of([[big, 0, 0], [0, 1, 0], [0, 0, 2]])) == approx(1)
    assert metrics.mcc(matrix_of([[0, 4], [4, 0]])) == -1


@pytest.mark.parametrize("seed", range(25))
def test_invariants(seed):
    rng = Random(seed)
    tp, fp, fn, tn = (rng.randint(1, 50) for _ in range(4))
    table, matrix = counts(tp, fp, fn, tn), matrix_of([[tn, fp], [fn, tp]])
    for metric in OF_A_TABLE:
        assert metric(table) == approx(metric(matrix)) == approx(metric(counts(tn, fn, fp, tp)))
    for metric in OF_A_CLASS:
        assert metric(table) == approx(metric(table + table + table))
        assert metric(table, average="macro") == approx(metric(matrix, average="macro"))
    assert metrics.fbeta(table, 1) == metrics.f1(table)
    grid = [[rng.randint(1, 9) for _ in range(4)] for _ in range(4)]
    for metric in OF_A_TABLE:
        assert metric(matrix_of(grid)) == approx(metric(matrix_of(grid, "dbac")))


def test_mcc_without_one_kind_of_cell():
    assert he.metrics.mcc(counts(6, 2, 0, 2)) == approx(12 / (8 * 6 * 4 * 2) ** 0.5)
    assert he.metrics.mcc(counts(1, 2, 3, 0)) == approx(-6 / (3 * 4 * 2 * 3) ** 0.5)
    assert he.metrics.mcc(counts(1, 2, 3, 1)) == approx(-5 / (3 * 4 * 3 * 4) ** 0.5)
    for one_column in ([[2, 0, 0], [3, 0, 0], [4, 0, 0]], [[2, 3, 4], [0, 0, 0], [0, 0, 0]]):
        assert isnan(he.metrics.mcc(matrix_of(one_column)))


def test_perfect_mcc_is_exact():
    for tp, tn in ((10**10 + n, 7**11 + 3 * n) for n in range(50)):
        assert he.metrics.mcc(counts(tp, 0, 0, tn)) == 1 == -he.metrics.mcc(counts(0, tp, tn, 0))


def test_weighted_kappa_goes_by_the_distances_of_numbers():
    def kappa(grades, **declared):
        y, predicted = ([grades[place] for place in c] for c in ([0, 1, 2, 2], [0, 1, 2, 1]))
        matrix = he.confusion_matrix(y, predicted, **declared)
        return he.metrics.kappa(matrix, weighting="quadratic")

    # The squared distances sum to 1, and to 20 / 4 by chance. On the whole scale: 9 and 96 / 4.
    assert kappa([1, 2, 5]) == kappa(["2", "4", "10"]) == pytest.approx(1 - 9 / 24)
    assert kappa([1, 2, 5], labels=range(1, 6)) == pytest.approx(1 - 9 / 24)
    assert kappa([1, 2, 5], labels=[1, 2, 5]) == pytest.approx(0.8)
    assert kappa([0, 5, 10]) == kappa([0.1, 0.2, 0.3]) == pytest.approx(0.8)
