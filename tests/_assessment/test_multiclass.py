from math import log
from random import Random

from cases.probabilities import TABLE, TRUTH
from pytest import approx

import honesteval as he


def test_one_column_a_class():
    report = he.evaluate(TRUTH, scores=TABLE, labels=["a", "b", "c"])
    assert report.counts == he.confusion_matrix(TRUTH, list("aaabac"))
    assert report["roc_auc"].value == approx((6.5 / 8 + 7.5 / 8 + 7 / 8) / 3)
    assert [report.top_k(k).numerator for k in (1, 2)] == [4, 5]
    assert report.top_k(2).baseline == approx(2 / 3) and "2 most common" in str(report.top_k(2))
    found = report.calibration()
    assert found["brier"].value == approx((0.26 + 0.56 + 0.56 + 0.06 + 0.98 + 0.14) / 6)
    assert found["log_loss"].value == approx(-log(0.6 * 0.4 * 0.4 * 0.8 * 0.2 * 0.7) / 6)
    assert found["observed_over_expected"].value == approx(4 / 3.4)
    assert found.baseline == approx({"brier": 2 / 3, "log_loss": log(3)})
    assert he.evaluate([0, 0, 1, 1, 2, 2], scores=TABLE)["roc_auc"] == report["roc_auc"]


def test_harmless_groups_cost_a_mean_over_classes_little():
    draw = Random(0).random
    y = [(row % 25 > 0) + (row % 25 > 4) for row in range(2500)]
    table = [[draw() + 0.5 * (true == column) for column in range(3)] for true in y]

    def width(name, groups=None):
        found = he.evaluate(y, scores=table, groups=groups)[name]
        return found.high - found.low

    # Each of 100 groups holds one row of the rare class, or else four groups hold them all.
    mixed, by_class = (
        [row // 25 for row in range(2500)],
        [row % 25 * 4 + row % 4 for row in range(2500)],
    )
    for name in ("roc_auc", "balanced_accuracy"):
        assert width(name) < width(name, mixed) < 1.5 * width(name)
    assert width("roc_auc", by_class) > 2 * width("roc_auc")


def test_a_rare_class_that_errs_by_group_is_worth_its_few_groups():
    y = [(row % 25 > 0) + (row % 25 > 4) for row in range(2500)]
    groups = [row % 25 * 4 + row % 4 for row in range(2500)]
    # One of the rare class's four groups is wholly wrong, so its recall is as uncertain as 3 of 4.
    said = [true if group else 1 for true, group in zip(y, groups)]
    found = he.evaluate(y, said, groups=groups)["balanced_accuracy"]
    assert found.low < (2 + 0.75 - 1.96 * (0.75 * 0.25 / 4) ** 0.5) / 3
