import pickle
from math import log

import pytest
from support import COSTS, Echo, Rule, refuses

import honesteval as he

X, Y = [0.1, 0.2, 0.3, 0.4, 0.6, 0.9], [0, 1, 0, 1, 0, 1]
MODEL = Echo()
MODEL.fit(X, Y)


@pytest.mark.parametrize(
    ("goal", "expected"),
    [
        # The best cut, 0.2, flags two negatives and misses nothing.
        (COSTS, -2 / 6),
        ("f1", 6 / 8),
        (he.metrics.f1, 6 / 8),
        (he.MinRecall(1), 1 / 3),
        (he.MinPrecision(0.65), 2 / 3),
        (he.MinSpecificity(1), 1 / 3),
        (he.MaxFlagged(0.5), 2 / 3),
        # The model itself flags the last two rows.
        ("sensitivity", 1 / 3),
        (he.metrics.precision, 1 / 2),
        ("lr_negative", -1),
        ("roc_auc", 6 / 9),
        ("brier", -(0.01 + 0.64 + 0.09 + 0.36 + 0.36 + 0.01) / 6),
        ("log_loss", log(0.9 * 0.2 * 0.7 * 0.4 * 0.4 * 0.9) / 6),
    ],
)
def test_two_classes(goal, expected):
    score = pickle.loads(pickle.dumps(he.scorer(goal)))
    assert score == he.scorer(goal) and score(MODEL, X, Y) == pytest.approx(expected)


def test_a_constraint_that_cannot_be_met():
    assert he.scorer(he.MinPrecision(0.9))(MODEL, X, [1 - y for y in Y]) == 0
    refuses(lambda: he.scorer(he.MinRecall(0.9, 0.95))(MODEL, X, Y), "positives")


def test_a_model_without_scores_is_taken_at_its_predictions():
    goals = COSTS, "f1", he.MinRecall(0.3), he.MinRecall(0.9)
    found = [he.scorer(goal)(Rule(round), X, Y) for goal in goals]
    assert found == pytest.approx([-21 / 6, 2 / 5, 2 / 3, 0])
    refuses(lambda: he.scorer("roc_auc")(Rule(round), X, Y), "ROC AUC needs scores")


def test_weights_and_the_positive_class():
    assert he.scorer(COSTS)(MODEL, X, Y, sample_weight=[1, 1, 3, 1, 1, 1]) == -4 / 8
    words, model = [["stay", "leave"][y] for y in Y], Echo("leave")
    model.fit(X, words)
    assert he.scorer("f1", "leave")(model, X, words) == 6 / 8
    assert he.scorer("recall", "stay")(model, X, words) == 2 / 3
    refuses(lambda: he.scorer("f1")(model, X, words), "positive=")


def test_many_classes():
    model, rows, y = Rule(str), ["a", "a", "b", "b", "c", "c"], ["a", "b", "b", "b", "c", "a"]
    assert he.scorer("accuracy")(model, rows, y) == 4 / 6
    assert he.scorer("macro_f1")(model, rows, y) == pytest.approx((2 / 4 + 4 / 5 + 2 / 3) / 3)
    for goal in (COSTS, he.MinRecall(0.9)):
        refuses(lambda goal=goal: he.scorer(goal)(model, rows, y), "two classes")


def test_a_bad_goal_is_refused_before_the_search():
    refuses(lambda: he.scorer("auc"), "'roc_auc'", "'macro_f1'")
    refuses(lambda: he.scorer("cost"), "Costs")
    for goal in (None, 0.5, len, he.Costs):
        refuses(lambda goal=goal: he.scorer(goal), "MinRecall(0.9)")


@pytest.mark.parametrize("name", ["threshold", "threshold_", "best_threshold_"])
def test_a_model_with_a_threshold_is_taken_at_its_predictions(name):
    model = Echo()
    model.fit(X, Y)
    setattr(model, name, 0.5)
    assert [he.scorer(goal)(model, X, Y) for goal in (COSTS, "f1")] == [-21 / 6, 2 / 5]
