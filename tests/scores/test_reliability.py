from math import comb, pi, sqrt
from random import Random
from statistics import fmean

from cases.probabilities import COARSE_SCORES
from pytest import approx

import honesteval as he
from honesteval.scores.forecasts import Forecasts, brownian_range_tail, mean_deviation


def test_the_test_against_simulated_brownian_motion():
    # The sum falls to -4 and then rises by 7, with a variance of 32.
    y = [1] * 16 + [0] * 84 + [1] * 87 + [0] * 13
    rng, ranges = Random(0), []
    for _ in range(3000):
        walk = [0.0]
        for _ in range(100):
            walk.append(walk[-1] + rng.gauss(0, 0.1))
        ranges.append(max(walk) - min(walk) + 2 * 0.0583)  # Siegmund's correction for steps
    expected = fmean(reach >= 7 / sqrt(32) for reach in ranges)
    forecasts = Forecasts(he.evaluate(y, scores=COARSE_SCORES).estimates.evidence, 0.95)
    assert forecasts.kuiper_p() == approx(expected, abs=0.025)


def test_the_range_of_brownian_motion_has_its_known_mean():
    area = sum(brownian_range_tail((step + 0.5) / 100) for step in range(800)) / 100
    assert area == approx(sqrt(8 / 3.14159265), 1e-4)


def test_ece_by_chance_is_the_binomials_mean_gap():
    y, scores = [1, 0, 0] * 20, [0.1] * 40 + [0.7] * 20

    def gap(rows, p):
        return sum(
            comb(rows, k) * p**k * (1 - p) ** (rows - k) * abs(k - rows * p)
            for k in range(rows + 1)
        )

    for weights in (None, [3] * 60):
        found = he.rank(y, scores, weights=weights).calibration()
        assert found.ece_by_chance == approx((gap(40, 0.1) + gap(20, 0.7)) / 60)


def test_ece_by_chance_keeps_its_digits_beside_0_and_1():
    for share in (2**-53, 1 - 2**-53):
        # Over ten rows, so rare an outcome is twice its chance from it on average.
        assert mean_deviation(share, 2**-53 / 10) == approx(2**-52, rel=1e-6, abs=0)
    assert mean_deviation(0.5, 1e-40) == approx(1e-20 * (2 / pi) ** 0.5, 1e-6, 0)
