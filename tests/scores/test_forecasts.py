from itertools import accumulate
from math import comb, exp, inf, log, pi, sqrt
from random import Random
from statistics import fmean

import plain
import pytest
from cases.grouped_scores import CLASSES, GROUPS, ONES, SCORES, Y, each_weighting
from cases.probabilities import COARSE_SCORES, COARSE_Y, drawn
from plain import Z, design_effect, grouped_rows, limits
from pytest import approx
from support import Echo, at_least, codes, flat, refuses, scored_rows

import honesteval as he
from honesteval.scores.forecasts import Forecasts, brownian_range_tail, mean_deviation


def test_the_note_and_the_refusals():
    assert (
        codes(he.evaluate(COARSE_Y, scores=COARSE_SCORES, threshold=0.5))["miscalibrated"] == "note"
    )
    y, scores = drawn(500)
    assert "miscalibrated" not in codes(he.evaluate(y, scores=scores))
    refuses(he.rank([0, 1], [-2, 3]).calibration, "sigmoid")
    refuses(he.evaluate(COARSE_Y, COARSE_Y).calibration, "scores=")
    refuses(
        he.Report.from_dict(he.evaluate(COARSE_Y, scores=COARSE_SCORES).to_dict()).calibration,
        "JSON",
    )


def test_one_rare_event_is_no_proof_of_miscalibration():
    # 0.1 events are expected, so one or more come in 1 - exp(-0.1) of runs. Kuiper's test has
    # 0.3 of the error. Cox's has 0.7, and here the likelihood ratio of a Poisson count.
    def joint(events, kuiper):
        return min(kuiper / 0.3, exp(events - 0.1 - events * log(events / 0.1)) / 0.7)

    once, thrice = (he.rank([1] * n + [0] * (100 - n), [0.001] * 100).calibration() for n in (1, 3))
    assert once.p_value == approx(joint(1, 1 - exp(-0.1)), rel=0.02) and not once.is_miscalibrated
    assert thrice.p_value == approx(joint(3, 1 - exp(-0.1) * (1 + 0.1 + 0.005)), rel=0.05)


def typical(weights):
    """A negative's weight and a positive's."""
    return [weights[Y.index(c)] for c in (0, 1)]


def shrink_of(weights, effect):
    rows = [w * effect(t, s) for t, s, w in zip(Y, SCORES, weights)]
    ends = [pick(s for t, s in zip(Y, SCORES) if t == c) for pick in (min, max) for c in (0, 1)]
    largest = [max(abs(effect(c, s)) for s in ends) * typical(weights)[c] for c in (1, 0)]
    return design_effect(rows, GROUPS, weights, [*zip(CLASSES, largest)])


@each_weighting
@pytest.mark.parametrize("groups", [None, GROUPS], ids=["rows", "groups"])
def test_the_test_the_level_and_the_fit(weights, groups):
    found = he.evaluate(Y, scores=SCORES, weights=weights, groups=groups).calibration()
    rows, (negative, positive) = [*zip(SCORES, Y, weights)], typical(weights)
    centre = plain.mean(SCORES, weights)
    sums = (lambda t, s: t - s), (lambda t, s: (t - s) * (s - centre))
    d = max(shrink_of(weights, effect) for effect in sums) if groups else 1

    def variance(chances, factors, or_seen):
        terms = [*zip(chances, factors, Y, weights)]
        null = sum(
            w * c * (1 - c) * (positive * (1 - c) + negative * c) * f * f for c, f, _, w in terms
        )
        seen = sum((w * (t - c) * f) ** 2 for c, f, t, w in terms)
        return d * (max(null, seen) if or_seen else null)

    steps = [sum(w * (t - s) for s, t, w in rows if s == own) for own in sorted(set(SCORES))]
    path = [0, *accumulate(steps)]
    reach = (max(path) - min(path)) / sqrt(variance(SCORES, ONES, weights != ONES))
    # Cox's score statistic, along two directions that are uncorrelated where weights are even.
    logits, curvature = [log(s / (1 - s)) for s in SCORES], [w * s * (1 - s) for s, _, w in rows]
    middle = plain.mean(logits, curvature)
    cox = sum(
        sum(w * (t - s) * x for (s, t, w), x in zip(rows, xs)) ** 2 / variance(SCORES, xs, False)
        for xs in (ONES, [x - middle for x in logits])
    )
    kuiper = brownian_range_tail(reach) / 0.3
    if weights == ONES:
        assert found.p_value == approx(min(kuiper, exp(-cox / 2) / 0.7))
    assert found.p_value <= kuiper * (1 + 1e-9)

    expected = sum(w * s for s, _, w in rows)
    value = sum(w * t for _, t, w in rows) / expected
    squares = plain.split_squares([w * (t - value * s) * sqrt(d) / expected for s, t, w in rows])
    alarm = fmean(s for s, t, _ in rows if t) * negative * d
    moves = value * alarm / (expected + alarm), positive * d / expected
    by_hand = plain.matched_limits(value, squares, *moves, 0, inf)
    assert limits(found["observed_over_expected"]) == approx(by_hand)

    shift = found["intercept"]
    chances = [1 / (1 + exp(-shift.value) * (1 - s) / s) for s in SCORES]
    assert plain.mean(chances, weights) == approx(plain.mean(Y, weights))
    information = sum(w * c * (1 - c) for c, w in zip(chances, weights))
    margin = Z * sqrt(variance(chances, [1 / information] * len(Y), True))
    assert limits(shift) == approx((shift.value - margin, shift.value + margin))


@pytest.mark.parametrize("classes", [2, 3])
def test_the_lead_on_brier_turns_where_its_limit_does(classes):
    _, y, table = grouped_rows(3, classes)
    shares, worst = [y.count(c) / len(y) for c in range(classes)], classes - 1

    def loss(true, row):
        return sum((s - (c == true)) ** 2 for c, s in enumerate(row)) * worst / 2

    leads = [loss(t, shares) - loss(t, row) for t, row in zip(y, table)]
    new_row, lead = worst / len(y), fmean(leads)
    rising, falling = plain.split_squares([(by_row - lead) / len(y) for by_row in leads])
    pulled = lead - new_row, rising, falling + new_row**2
    levels = (1 - 10 ** (-step / 20) for step in range(1, 200))
    turn = next(
        (1 - level) / 2
        for level in levels
        if plain.odds_limit((1 - level) / 2, *pulled, -worst, worst) < 0
    )
    for tail, is_shown in (turn * 1.13, True), (turn, False):
        for copies in (1, 3):
            setting = {"labels": range(classes), "groups": [*range(len(y))] * copies}
            report = he.evaluate(y * copies, scores=table * copies, level=1 - 2 * tail, **setting)
            assert report.calibration().beats_baseline is is_shown


@pytest.mark.parametrize("rows, sizes", [(30, [15] * 2), (100, [20] * 5), (3000, [300] * 10)])
def test_bins_hold_equal_rows(rows, sizes):
    y, scores = scored_rows(0, rows)
    found, ordered = he.rank(y, scores).calibration(), sorted(scores)
    assert [own.rows for own in found.bins] == sizes
    means = [fmean(ordered[start : start + sizes[0]]) for start in range(0, rows, sizes[0])]
    assert [own.predicted for own in found.bins] == approx(means)


def test_a_bin_ends_at_the_nearer_side_of_a_tie():
    for top, sizes in (18, [22, 18]), (12, [18, 22]):
        scores = [0.9] * top + [0.5] * 10 + [0.1] * (30 - top)
        assert [own.rows for own in he.rank([0, 1] * 20, scores).calibration().bins] == sizes


def test_repeats_do_not_multiply_the_impossible_rows():
    folds = he.split.kfold(Y, 2, repeats=3)
    cv = he.cross_validate(Echo, [1 - Y[0], 1 - Y[1], *SCORES[2:]], Y, folds=folds)
    assert cv.calibration().impossible_rows == 2


def test_a_fault_in_one_class_is_found_behind_a_calibrated_top_answer():
    # The top answer is right in 6 rows of 10, as it says. The others are all "c".
    y, table = list("aaaaaacccc") * 174, [[0.6, 0.18, 0.04, 0.18]] * 1740
    found = he.evaluate(y, scores=table, labels=list("abcd")).calibration()
    assert found["observed_over_expected"].value == approx(1) and found.is_miscalibrated
    assert "class 'c' (they expect 69.6 of its rows, and there are 696)" in flat(found)
    assert "No fault is shown" not in flat(found)


def test_a_classs_total_has_a_quarter_of_the_error():
    y, table = list("a" * 60 + "b" * 27 + "c" * 13), [[0.6, 0.35, 0.05]] * 100
    found = he.evaluate(y, scores=table, labels=list("abc")).calibration()
    assert found.p_value == approx(2 * at_least(13, 100, 0.05) * 3 / 0.25)


def test_the_sentence_never_contradicts_the_slope():
    def too_extreme(p):
        return 1 / (1 + ((1 - p) / p) ** (1 / 0.65))

    seen = set()
    for seed in range(12):
        found = he.rank(*drawn(120, too_extreme, seed)).calibration()
        is_off = found["slope"].high < 1
        assert ("too extreme" in flat(found)) == is_off
        assert not (is_off and "No fault is shown" in flat(found))
        seen.add((is_off, found.is_miscalibrated))
    assert seen >= {(True, True), (True, False), (False, False)}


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
