from math import inf, isnan, log
from statistics import median_low

import plain
from cases.grouped_scores import SCORES, Y, each_weighting, gamma_limits
from plain import beta_limits, effects, grouped_rows, limits
from pytest import approx
from support import flat

import honesteval as he


def test_log_loss_is_never_clipped():
    found = he.rank([1, 1, 0, 0, 1], [0, 0.9, 1, 0.1, 0.6]).calibration()
    assert found["log_loss"].value == inf and "probability 0 in 2 rows" in flat(found)
    assert isnan(found["slope"].value) and found.to_dict()["metrics"]["log_loss"]["value"] == "inf"


def test_grouped_losses_too_small_to_square():
    found = he.evaluate([0, 1] * 10, scores=[1e-200, 1] * 10, groups=[r // 4 for r in range(20)])
    assert found.calibration()["log_loss"].value == approx(5e-201, 1e-6, 0)


@each_weighting
def test_the_losses(weights):
    found = he.rank(Y, SCORES, weights=weights).calibration()
    share = max(weights) / (sum(weights) + max(weights))
    losses = [-log(s if t else 1 - s) for t, s in zip(Y, SCORES)]
    worst_loss = max(*losses, median_low(-log(min(s, 1 - s)) for s in SCORES))
    for name, worst, limits_of in ("brier", 1, beta_limits), ("log_loss", worst_loss, gamma_limits):
        metric = getattr(plain, name)
        value = metric(Y, SCORES, weights)
        variance = sum(u * u for u in effects(lambda w, own=metric: own(Y, SCORES, w), weights))
        expected = limits_of(value, variance, value * share, (worst - value) * share)
        assert limits(found[name]) == approx(expected, abs=1e-6)


def test_the_losses_of_many_classes():
    _, y, table = grouped_rows(2, classes=3)
    weights = [1 + t for t in y]
    found = he.evaluate(y, scores=table, weights=weights).calibration()
    losses = [sum((s - (c == t)) ** 2 for c, s in enumerate(row)) for t, row in zip(y, table)]
    value, share = plain.mean(losses, weights), 3 / (sum(weights) + 3)
    variance = sum(u * u for u in effects(lambda w: plain.mean(losses, w), weights))
    expected = beta_limits(value, variance, value * share, (2 - value) * share, 0, 2)
    assert limits(found["brier"]) == approx(expected, abs=1e-6)
