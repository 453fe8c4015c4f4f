import json
from math import inf

import pytest
from support import Echo, at_least, refuses, scored_rows

import honesteval as he
from honesteval.scores.thresholds import tune

PRECISE, SPECIFIC = he.MinPrecision(0.8, confidence=0.95), he.MinSpecificity(0.9, confidence=0.95)
Y, X = scored_rows(0, 1500, shift=0.5)


def test_specificity_takes_the_most_false_alarms_that_a_binomial_test_allows():
    y, scores = [0, 1] * 100, list(range(200))
    most = max(alarms for alarms in range(20) if at_least(100 - alarms, 100, 0.9) <= 0.05)
    assert he.choose_threshold(y, scores, SPECIFIC).counts.fp == most == 4
    assert he.choose_threshold(y, scores, he.MinSpecificity(0.9)).counts.fp == 10


def test_specificity_needs_enough_negatives():
    assert he.choose_threshold([0] * 29 + [1], range(30), SPECIFIC).value == 28.01
    assert he.choose_threshold([1] + [0] * 29, range(30), SPECIFIC).value == inf
    refuses(lambda: he.choose_threshold([0] * 28 + [1], range(29), SPECIFIC), "29", "28")


def test_specificity_cuts_just_above_a_negative_and_not_at_the_next_positive():
    # Of 100 negatives 4 may be flagged, so the cut is above the 96th.
    y, scores = [0] * 100 + [1] * 2, [*range(100), 150, 160]
    assert he.choose_threshold(y, scores, SPECIFIC).value == 95.01
    tied = he.choose_threshold(y, [0.2] * 90 + [0.4] * 10 + [0.4, 0.9], SPECIFIC)
    assert (tied.value, tied.counts.fp, tied.counts.tp) == (0.401, 0, 1)
    endless = he.choose_threshold(y, [-inf] * 100 + [3, inf], SPECIFIC)
    assert (endless.value, endless.counts.tp) == (3, 2)


@pytest.mark.parametrize("design", [{}, {"weights": [1, 2, 7] * 500}, {"prevalence": 0.3}])
def test_a_promise_goes_by_the_limit_that_a_report_gives(design):
    def lower_limit(metric, threshold, level):
        return he.evaluate(Y, scores=X, threshold=threshold, level=level, **design)[metric].low

    def cut(goal):
        return he.choose_threshold(Y, X, goal, **design).value

    recall, specificity = cut(he.MinRecall(0.9, confidence=0.95)), cut(SPECIFIC)
    higher = min(score for score, label in zip(X, Y) if label and score > recall)
    lower = max(score for score, label in zip(X, Y) if not label and score < specificity)
    assert lower_limit("recall", higher, 0.9) < 0.9 <= lower_limit("recall", recall, 0.9)
    assert (
        lower_limit("specificity", lower, 0.9) < 0.9 <= lower_limit("specificity", specificity, 0.9)
    )
    assert lower_limit("precision", cut(PRECISE), 0.98) >= 0.8


def test_precision_is_tested_at_a_fifth_of_the_risk():
    # 0.8 to the power of 21 is the first under 0.01.
    assert he.choose_threshold([0] * 79 + [1] * 21, range(100), PRECISE).counts.tp == 21
    refuses(lambda: he.choose_threshold([0] * 80 + [1] * 20, range(100), PRECISE), "21 flagged")
    found = he.choose_threshold(Y, X, PRECISE).counts
    assert at_least(found.tp, found.tp + found.fp, 0.8) <= 0.01
    assert 200 < found.tp < he.choose_threshold(Y, X, he.MinPrecision(0.8)).counts.tp


def test_false_alarms_among_the_top_scores_do_not_end_the_search():
    y = [0] * 600 + [1] * 395 + [0] * 5
    assert he.choose_threshold(y, range(1000), PRECISE).counts.tp == 395


@pytest.mark.parametrize("goal", [PRECISE, SPECIFIC])
def test_weights_and_groups_weaken_the_evidence(goal):
    plain = he.choose_threshold(Y, X, goal).value
    assert he.choose_threshold(Y, X, goal, weights=[3] * 1500).value == plain
    assert he.choose_threshold(Y, X, goal, weights=[1, 1, 1, 1, 30] * 300).value > plain
    # Five copies of each row are no more evidence than one.
    groups, y, x = [*range(1500)] * 5, Y * 5, X * 5
    study = he.Study(x, y, goal=goal, groups=groups)
    study.add("echo", Echo())
    scores, truth = study.validation
    as_independent = tune(he.rank(truth, scores), goal, "").value
    assert as_independent < study.best.threshold.value < 0.7


def test_a_prevalence_moves_precision_alone():
    def rare_and_plain(goal):
        return [he.choose_threshold(Y, X, goal, prevalence=p).value for p in (0.15, None)]

    rare, plain = rare_and_plain(PRECISE)
    assert rare > plain and len(set(rare_and_plain(SPECIFIC))) == 1


@pytest.mark.parametrize("goal", [PRECISE, SPECIFIC])
def test_folds_and_scorers_take_a_confidence(goal):
    plain, model = type(goal)(goal.target), Echo()
    sure, hopeful = (he.cross_validate(Echo(), X, Y, goal=own, folds=2) for own in (goal, plain))
    assert sure.counts.fp < hopeful.counts.fp and "95% confidence" in sure.methods()
    model.fit(X, Y)
    assert 0 < he.scorer(goal)(model, X, Y) < he.scorer(plain)(model, X, Y)


@pytest.mark.parametrize("goal", [PRECISE, SPECIFIC, he.MinPrecision(0.8), he.MinSpecificity(0.9)])
def test_a_goal_is_stored_with_its_confidence(goal):
    y, x = scored_rows(1)
    report = he.evaluate(y, scores=x, threshold=he.choose_threshold(Y, X, goal))
    data = json.loads(json.dumps(report.to_dict()))
    sure = {"confidence": goal.confidence}
    assert data["goal"] == {"kind": type(goal).__name__, "target": goal.target, **sure}
    again = he.Report.from_dict(data)
    assert again.estimates.settings.goal == goal and again.to_dict() == data


def test_bad_goals_are_refused():
    refuses(lambda: he.MinPrecision(0.8, confidence=95), "confidence")
    refuses(lambda: he.MinSpecificity(1, confidence=0.95), "specificity")
