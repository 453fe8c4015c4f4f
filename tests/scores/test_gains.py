import pickle
from math import hypot, isnan

import pytest
from cases.grouped_scores import SCORES, Y
from cases.probabilities import COARSE_SCORES, COARSE_Y
from plain import limits
from pytest import approx
from support import FRAUD, Echo, counts, flat, refuses, scored_rows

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


# The answers have probabilities 0.95, 0.9, 0.8, 0.7, 0.6 and 0.55. The third and last are wrong.
SUREST_Y, P = [0, 1, 1, 1, 0, 0], [0.05, 0.9, 0.2, 0.7, 0.4, 0.55]


def lines(report, shares):
    return [(own.share, own.threshold, own.accuracy.value) for own in report.most_confident(shares)]


def test_by_hand():
    report = he.evaluate(SUREST_Y, scores=P)
    assert lines(report, [0.3, 0.5, 1]) == [(1 / 3, 0.9, 1), (0.5, 0.8, 2 / 3), (1, 0.55, 2 / 3)]
    half, whole = found = report.most_confident([0.5, 1])
    assert half.accuracy == he.evaluate([0, 1, 1], [0, 1, 0])["accuracy"]
    assert whole.accuracy == report["accuracy"] and half.baseline == pytest.approx(2 / 3)
    assert "2/3" in flat(found) and pickle.loads(pickle.dumps(found)) == found
    assert found.charts == ["most_confident"]


def test_sureness_is_of_the_answer_that_was_given():
    assert lines(he.evaluate(SUREST_Y, scores=P, threshold=0.1), [0.5]) == [(0.5, 0.7, 1)]
    scores = [[0.8, 0.1, 0.1], [0.1, 0.6, 0.3], [0.0, 0.1, 0.9], [0.5, 0.3, 0.2]]
    many = he.evaluate(
        list("abcb"), list("ab?b"), scores=scores, labels=["a", "b", "c"], invalid="wrong"
    )
    assert lines(many, [0.75, 1]) == [(0.75, 0.3, 1), (1, 0, 0.75)]


def test_ties_stay_together_and_weights_count():
    assert lines(he.evaluate([1, 1, 0, 0], scores=[0.9, 0.9, 0.9, 0.4]), [0.25])[0][0] == 0.75
    weighted = he.evaluate(SUREST_Y, scores=P, weights=[1, 1, 6, 1, 0.5, 0.5])
    assert lines(weighted, [0.5]) == [(0.8, 0.8, 0.25)]
    rare = he.evaluate(SUREST_Y, scores=P, prevalence=0.25)
    assert lines(rare, [0.4])[0] == pytest.approx((5 / 12, 0.8, 0.8))


def test_groups_widen_the_interval_and_folds_pool():
    y, x = scored_rows(0, 60)
    plain, grouped = (
        he.evaluate(y * 5, scores=x * 5, groups=groups).most_confident([0.8])[0].accuracy
        for groups in (None, [*range(60)] * 5)
    )
    assert grouped.value == plain.value and grouped.low < plain.low - 0.03
    assert lines(he.cross_validate(Echo(), x, y), [0.8]) == lines(he.evaluate(y, scores=x), [0.8])


def test_refusals():
    refuses(lambda: he.evaluate_counts(FRAUD).most_confident(), "needs scores")
    refuses(lambda: he.evaluate_counts(he.rank(SUREST_Y, P)).most_confident(), "needs the rows")
    refuses(lambda: he.evaluate([0, 1], scores=[-2, 3], threshold=0).most_confident(), "sigmoid")
    for shares in ([], [0], [50]):
        refuses(lambda: he.evaluate(SUREST_Y, scores=P).most_confident(shares), "shares")  # noqa: B023


@pytest.mark.parametrize("percent", range(51, 100))
def test_a_score_and_its_complement_tie(percent):
    scores = [percent / 100, (100 - percent) / 100]
    [line] = he.evaluate([1, 1], scores=scores).most_confident([0.5])
    assert (line.share, line.accuracy.value) == (1, 0.5)
