import pickle

import pytest
from support import FRAUD, Echo, flat, refuses, scored_rows

import honesteval as he

# The answers have probabilities 0.95, 0.9, 0.8, 0.7, 0.6 and 0.55. The third and last are wrong.
Y, P = [0, 1, 1, 1, 0, 0], [0.05, 0.9, 0.2, 0.7, 0.4, 0.55]


def lines(report, shares):
    return [(own.share, own.threshold, own.accuracy.value) for own in report.most_confident(shares)]


def test_by_hand():
    report = he.evaluate(Y, scores=P)
    assert lines(report, [0.3, 0.5, 1]) == [(1 / 3, 0.9, 1), (0.5, 0.8, 2 / 3), (1, 0.55, 2 / 3)]
    half, whole = found = report.most_confident([0.5, 1])
    assert half.accuracy == he.evaluate([0, 1, 1], [0, 1, 0])["accuracy"]
    assert whole.accuracy == report["accuracy"] and half.baseline == pytest.approx(2 / 3)
    assert "2/3" in flat(found) and pickle.loads(pickle.dumps(found)) == found
    assert found.charts == ["most_confident"]


def test_sureness_is_of_the_answer_that_was_given():
    assert lines(he.evaluate(Y, scores=P, threshold=0.1), [0.5]) == [(0.5, 0.7, 1)]
    scores = [[0.8, 0.1, 0.1], [0.1, 0.6, 0.3], [0.0, 0.1, 0.9], [0.5, 0.3, 0.2]]
    many = he.evaluate(
        list("abcb"), list("ab?b"), scores=scores, labels=["a", "b", "c"], invalid="wrong"
    )
    assert lines(many, [0.75, 1]) == [(0.75, 0.3, 1), (1, 0, 0.75)]


def test_ties_stay_together_and_weights_count():
    assert lines(he.evaluate([1, 1, 0, 0], scores=[0.9, 0.9, 0.9, 0.4]), [0.25])[0][0] == 0.75
    weighted = he.evaluate(Y, scores=P, weights=[1, 1, 6, 1, 0.5, 0.5])
    assert lines(weighted, [0.5]) == [(0.8, 0.8, 0.25)]
    rare = he.evaluate(Y, scores=P, prevalence=0.25)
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
    refuses(lambda: he.evaluate_counts(he.rank(Y, P)).most_confident(), "needs the rows")
    refuses(lambda: he.evaluate([0, 1], scores=[-2, 3], threshold=0).most_confident(), "sigmoid")
    for shares in ([], [0], [50]):
        refuses(lambda: he.evaluate(Y, scores=P).most_confident(shares), "shares")  # noqa: B023


@pytest.mark.parametrize("percent", range(51, 100))
def test_a_score_and_its_complement_tie(percent):
    scores = [percent / 100, (100 - percent) / 100]
    [line] = he.evaluate([1, 1], scores=scores).most_confident([0.5])
    assert (line.share, line.accuracy.value) == (1, 0.5)
