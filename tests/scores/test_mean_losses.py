from functools import partial
from math import inf, isnan, log
from statistics import median_low

import plain
from cases.grouped_scores import SCORES, Y, each_weighting
from plain import effects, grouped_rows, limits, loss_squares, matched_limits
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
    errors = [(t - s) ** 2 for t, s in zip(Y, SCORES)]
    for name, by_row, worst, highest in (
        ("brier", errors, 1, 1),
        ("log_loss", losses, worst_loss, inf),
    ):
        value, squares = getattr(plain, name)(Y, SCORES, weights), loss_squares(by_row, weights)
        rows = effects(partial(plain.mean, by_row), weights)
        assert sum(squares) == approx(sum(u * u for u in rows))
        expected = matched_limits(
            value, squares, value * share, (worst - value) * share, 0, highest
        )
        assert limits(found[name]) == approx(expected, abs=1e-6)


def test_the_losses_of_many_classes():
    _, y, table = grouped_rows(2, classes=3)
    weights = [1 + t for t in y]
    found = he.evaluate(y, scores=table, weights=weights).calibration()
    losses = [sum((s - (c == t)) ** 2 for c, s in enumerate(row)) for t, row in zip(y, table)]
    value, share = plain.mean(losses, weights), 3 / (sum(weights) + 3)
    squares = loss_squares(losses, weights)
    expected = matched_limits(value, squares, value * share, (2 - value) * share, 0, 2)
    assert limits(found["brier"]) == approx(expected, abs=1e-6)


def test_the_brier_score_of_sure_answers_is_an_error_rate():
    report = he.evaluate([1, 0] * 20, scores=[0.0, 1.0, 0.0] + [0.0, 1.0] * 18 + [0.0])
    exact = [1 - end for end in reversed(limits(report["accuracy"]))]
    assert report["brier"].value == 3 / 40
    assert limits(report["brier"]) == approx(exact, abs=0.003)
