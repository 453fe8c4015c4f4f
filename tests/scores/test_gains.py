from math import hypot, isnan

from cases.grouped_scores import SCORES, Y
from cases.probabilities import COARSE_SCORES, COARSE_Y
from plain import limits
from pytest import approx
from support import counts, refuses

import honesteval as he


def test_gains_never_divide_a_tie():
    small, half, all_rows = he.rank(COARSE_Y, COARSE_SCORES).gains([0.1, 0.7, 1])
    assert small.share == 0 and small.counts == counts(0, 0, 60, 140) and isnan(small.lift.value)
    assert half.share == 0.5 and half.counts == counts(50, 50, 10, 90)
    assert half.recall == he.evaluate_counts(half.counts)["recall"]
    assert (half.precision.value, half.lift.value) == approx((0.5, 5 / 3))
    assert all_rows.lift.value == 1
    by_weight = he.rank(COARSE_Y, COARSE_SCORES, weights=[9] * 100 + [1] * 100).gains([0.1])[0]
    assert by_weight.share == approx(0.1) and by_weight.recall.value == approx(50 / 140)
    refuses(lambda: he.rank(COARSE_Y, COARSE_SCORES).gains([10]), "shares")


def test_gains_allow_for_where_the_cut_falls():
    y, scores = [1, 1, 1, 1, 1, 0] * 40, range(240, 0, -1)
    (gain,) = he.rank(y, scores).gains([0.25])
    fixed = he.evaluate_counts(gain.counts)
    recall, precision = fixed["recall"], fixed["precision"]
    # 60 of 240 rows are flagged, from 47.2 to 74.3 by Clopper-Pearson. The first 47 rows hold 40
    # positives, and the first 74 hold 62.
    assert (gain.recall.value, gain.precision.value) == (50 / 200, 50 / 60)
    assert gain.recall.low == approx(0.25 - hypot(0.25 - recall.low, 10 / 200))
    assert gain.recall.high == approx(0.25 + hypot(recall.high - 0.25, 12 / 200))
    assert gain.precision.low == approx(precision.low)
    assert gain.precision.high == approx(5 / 6 + hypot(precision.high - 5 / 6, 40 / 47 - 5 / 6))
    (everyone,) = he.rank(y, scores).gains([1])
    assert everyone.precision == he.evaluate_counts(everyone.counts)["precision"]


def test_weighted_gains_move_by_weight():
    y, scores, weights = [1, 1, 1, 1, 1, 0] * 40, range(240, 0, -1), [1, 1, 1, 1, 1, 3] * 40
    (gain,) = he.rank(y, scores, weights=weights).gains([0.25])
    recall = he.evaluate_counts(counts(50, 10, 150, 30))["recall"]
    # The weight flagged is 80 of 320, with squares of 140 and 420. As two Gammas, with an imagined
    # row of 3, that is from 60.2 to 103.3: the first 60 hold 39 positives, and the first 103, 65.
    assert (gain.recall.value, gain.precision.value) == (50 / 200, 50 / 80)
    assert gain.recall.low == approx(0.25 - hypot(0.25 - recall.low, 11 / 200))
    assert gain.recall.high == approx(0.25 + hypot(recall.high - 0.25, 15 / 200))


def test_gains_at_a_prevalence_move_with_both_classes():
    # At a prevalence of 0.2, a step of five positives and one negative holds 1/40 of the weight.
    y, scores = [1, 1, 1, 1, 1, 0] * 40, range(240, 0, -1)
    (gain,) = he.evaluate(y, y, scores=scores, prevalence=0.2).gains([0.25])
    recall = he.evaluate_counts(counts(50, 10, 150, 30))["recall"]
    # 50/200 is from 0.192 to 0.316, and 10/40 from 0.127 to 0.412. At weights of 0.2 and 0.8, the
    # share flagged is from 0.151 to 0.380: that takes in 30 positives, or 80.
    assert gain.recall.low == approx(0.25 - hypot(0.25 - recall.low, 20 / 200))
    assert gain.recall.high == approx(0.25 + hypot(recall.high - 0.25, 30 / 200))


def test_lift_and_the_default_decision_curve():
    ranking = he.rank(Y, SCORES)
    (gain,) = ranking.gains(0.3)
    assert limits(gain.lift) == approx([end / gain.share for end in limits(gain.recall)])
    assert [point.x for point in ranking.decision_curve()] == [n / 100 for n in range(1, 100)]
