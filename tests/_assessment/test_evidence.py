from math import log

import pytest
from pytest import approx
from support import Echo

import honesteval as he


def two_folds(first, second, **settings):
    """Each fold is a list of (label, score), and both train on 20 other rows."""
    y, scores = zip(*[(1, 0.9), (0, 0.1)] * 10, *first, *second)
    middle = 20 + len(first)
    folds = [(range(20), range(20, middle)), (range(20), range(middle, len(y)))]
    cv = he.cross_validate(Echo, scores, y, folds=folds, **settings)
    return cv, he.evaluate(y[20:], scores=scores[20:], **settings)


@pytest.mark.parametrize("positives", [0, 2])
def test_a_prevalence_holds_over_all_folds_together(positives):
    first = [(1, 0.9)] * positives + [(0, 0.1)] * (100 - positives)
    second = [(1, 0.9)] * 20 + [(1, 0.1)] * 30 + [(0, 0.1)] * 50
    cv, pooled = two_folds(first, second, prevalence=0.1)
    assert cv.baselines["majority"].fn == approx(20) and cv.verdict.beats_baselines
    recall = (20 + positives) / (50 + positives)
    assert cv.by([0] * 220)[0]["recall"].value == approx(recall)
    level = cv.calibration()["observed_over_expected"]
    assert (level.numerator, level.denominator) == approx((20, 20 + 16 * recall))
    for name in ("brier", "log_loss", "slope", "ece"):
        own, other = (result.calibration()[name].value for result in (cv, pooled))
        assert own == approx(other, nan_ok=True)


def test_losses_pool_over_folds_of_unequal_size():
    cv, _ = two_folds([(1, 0.9), (0, 0.1)] * 450, [(1, 0.1), (0, 0.9)] * 10)
    assert cv.calibration()["brier"].value == approx((900 * 0.01 + 20 * 0.81) / 920)
    assert cv.calibration()["log_loss"].value == approx(-(900 * log(0.9) + 20 * log(0.1)) / 920)
