import pickle
from fractions import Fraction
from functools import cache
from math import inf, isnan, nextafter

import pytest
from support import CHURN_SCORES, CHURN_TRUTH, COSTS, at_least, counts, flat, refuses, scored_rows

import honesteval as he

NAMES = [
    "accuracy",
    "precision",
    "recall",
    "f1",
    "specificity",
    "npv",
    "balanced_accuracy",
    "mcc",
    "kappa",
]
# Each goal, and its merit by brute force; None fails the goal.
GOALS = [
    *((name, getattr(he.metrics, name)) for name in NAMES),
    (COSTS, lambda c: -10 * c.fn - c.fp),
    (he.Costs(fn=0.1, fp=0.3), lambda c: -c.fn - 3 * c.fp),
    (he.MinRecall(0.75), lambda c: 0 if 4 * c.tp >= 3 * c.positives else None),
    (
        he.MinRecall(0.5, confidence=0.9),
        lambda c: 0 if at_least(c.tp, c.positives) <= 0.1 else None,
    ),
    (
        he.MinPrecision(0.6),
        lambda c: c.tp if c.tp and Fraction(c.tp, c.tp + c.fp) >= Fraction(3, 5) else None,
    ),
    (he.MaxFlagged(0.2), lambda c: c.tp if 5 * (c.tp + c.fp) <= c.total else None),
]


def test_a_threshold_has_one_spelling_that_holds_on_any_rows():
    scores = [0.1234567, 0.2345678, 0.2346789, 0.9876543]
    chosen = he.choose_threshold([0, 0, 1, 1], scores, "f1")
    assert chosen.value == chosen.to_dict()["threshold"] == 0.2346789
    assert str(chosen).startswith("Threshold 0.2346789\n")
    report = he.evaluate([0, 1], scores=[0.1, 0.9], threshold=chosen)
    assert "score >= 0.2346789." in flat(report) and report.threshold == 0.2346789
    assert str(he.Report.from_dict(report.to_dict())) == str(report)


def test_rounding_noise_is_not_printed():
    assert "0.0000000" not in str(he.choose_threshold([0, 0, 1] * 7, range(21), "youden"))


@cache
def counted_at_every_score(seed):
    y, scores = scored_rows(
        seed,
        20 if seed < 36 else 250,
        digits=(1, 2, 3, 3)[seed % 4],
        shift=(0.4, 0, -0.5)[seed % 3],
    )
    return y, scores, {t: he.count(y, [s >= t for s in scores]) for t in (*scores, inf)}


@pytest.mark.parametrize("goal, merit", GOALS, ids=[str(goal) for goal, _ in GOALS])
def test_the_true_optimum(goal, merit):
    for y, scores, counted in map(counted_at_every_score, range(45)):
        merits = {threshold: merit(found) for threshold, found in counted.items()}
        met = [(round(m, 10), t) for t, m in merits.items() if m is not None and not isnan(m)]
        if not met:
            refuses(lambda y=y, s=scores: he.choose_threshold(y, s, goal), "no threshold meets")
            continue
        chosen = he.choose_threshold(y, scores, goal)
        assert chosen.value == max(met)[1]
        assert chosen.counts == he.count(y, chosen.apply(scores))


def test_churn():
    chosen = he.choose_threshold(CHURN_TRUTH, CHURN_SCORES, COSTS)
    assert (chosen.value, float(chosen), chosen.counts) == (0.7, 0.7, counts(2, 2, 0, 16))
    printed = flat(chosen)
    assert (
        printed.startswith("Threshold 0.7 It catches 2 of 2 positives, with 2 false alarms.")
        and "Expect worse on new rows" in printed
        and "untuned 2 18 0 0" in printed
        and str(1 / 11) in printed
    )
    assert "interval" not in printed and "kill" not in printed
    assert "untuned" not in flat(he.choose_threshold([0, 1], [3, 4], COSTS))


def test_the_edges_of_floats():
    above = nextafter(0.5, 1)
    assert he.choose_threshold([0, 1], [0.5, above], "f1").apply([0.5, above]) == [0, 1]
    nobody = he.choose_threshold([0, 0, 1], [inf, 2, 1], "accuracy")
    assert nobody.value == inf and nobody.apply([inf]) == [0]
    assert he.evaluate([0, 1], scores=[0, inf], threshold=nobody).to_dict()["threshold"] == "inf"
    assert he.choose_threshold([0, 1], [5, inf], "f1").apply([5, inf]) == [0, 1]


def test_an_unmet_goal_says_what_can_be_met():
    def choose(goal, positives=2):
        return he.choose_threshold([0] + [1] * positives, [2] + [1] * positives, goal)

    refuses(lambda: choose(he.MinPrecision(0.9)), "0.666", "2/3")
    refuses(lambda: choose(he.MinRecall(0.9, confidence=0.95), 28), "at least 29", "0.898")
    assert choose(he.MinRecall(0.9, confidence=0.95), 29).counts.fn == 0
    refuses(lambda: he.choose_threshold([0, 1], [1, 1], "mcc"), "undefined")
    refuses(lambda: he.choose_threshold([1, 1], [1, 2], "f1"), "one class")


def test_a_threshold_speaks_the_users_labels():
    chosen = he.choose_threshold(["ok", "bad"], [1, 2], "f1", positive="bad")
    assert chosen.apply([3, 0]) == ["bad", "ok"]
    assert he.evaluate(["bad", "ok"], scores=[3, 0], threshold=chosen).counts == counts(1, 0, 0, 1)
    refuses(
        lambda: he.evaluate(["bad", "ok"], scores=[3, 0], threshold=chosen, positive="ok"),
        "tuned with",
    )


def test_the_guard():
    chosen = pickle.loads(pickle.dumps(he.choose_threshold(CHURN_TRUTH, CHURN_SCORES, COSTS)))
    y, scores = CHURN_TRUTH[::-1], CHURN_SCORES[::-1]
    in_shards = he.rank(y[:7], scores[:7]) + he.rank(y[7:], scores[7:])
    for call in (
        lambda: he.evaluate(y, scores=scores, threshold=chosen),
        lambda: he.evaluate_counts(in_shards, threshold=chosen),
        lambda: he.compare(
            y, scores={"a": scores, "b": scores}, thresholds={"a": 0.5, "b": chosen}
        ),
    ):
        refuses(call, "tuned on these same 20 rows", error=he.LeakError)
    assert he.evaluate(y, scores=scores, threshold=chosen.value).counts == chosen.counts


def is_refused(threshold, y, scores):
    try:
        he.evaluate_counts(he.rank(y, scores), threshold=threshold)
    except he.LeakError:
        return True
    return False


@pytest.mark.parametrize(
    "start, stop, is_leak",
    [(1, 200, True), (0, 201, True), (50, 70, True), (90, 290, True), (110, 310, False)],
)
def test_rows_are_refused_if_over_half_are_tuning_rows(start, stop, is_leak):
    y, scores = scored_rows(0, 400)
    chosen = he.choose_threshold(y[:200], scores[:200], "f1")
    assert is_refused(chosen, y[start:stop], scores[start:stop]) == is_leak


def test_tuning_rows_are_found_where_most_scores_tie_and_in_a_sample_of_many():
    y, scores = scored_rows(0, 9000)
    scores = [score if score > 0.6 else 0.0 for score in scores]
    assert is_refused(he.choose_threshold(y, scores, "f1"), y[1:], scores[1:])


@pytest.mark.parametrize("digits", [1, 2, 3])
def test_new_rows_that_tie_with_tuning_rows_by_chance_pass(digits):
    for seed in range(30):
        y, scores = scored_rows(seed, 300, digits=digits)
        for cut in (20, 150, 280):
            chosen = he.choose_threshold(y[:cut], scores[:cut], "f1")
            assert not is_refused(chosen, y[cut:], scores[cut:])


def test_a_threshold_on_scores_for_the_wrong_class_warns():
    y, scores = scored_rows(0)
    assert "Warning (reversed-scores)" in str(he.choose_threshold(y, [-s for s in scores], "f1"))
    assert not he.choose_threshold(y, scores, "f1").findings


@pytest.mark.parametrize(
    ("goal", "met", "missed", "words"),
    [
        (he.MinRecall(0.5), [1, 0, 1, 1], [0, 0, 1, 1], "recall is 0/2"),
        (he.MinPrecision(0.5), [1, 0, 1, 0], [1, 0, 1, 1], "precision is 1/3"),
        (he.MinPrecision(0.5), [1, 0, 1, 0], [0, 0, 0, 0], "precision is 0/0"),
        (he.MaxFlagged(0.5), [1, 0, 1, 0], [1, 1, 1, 0], "3/4 are flagged"),
    ],
)
def test_a_constraint_that_fails_on_new_rows_is_noted(goal, met, missed, words):
    chosen = he.choose_threshold([1, 0], [0.5, 0.1], goal)
    good, bad = (he.evaluate([1, 1, 0, 0], scores=s, threshold=chosen) for s in (met, missed))
    assert "goal-missed" not in flat(good)
    assert "Note (goal-missed)" in flat(bad) and words in flat(bad)


def test_a_legend_gives_a_threshold_that_flags_the_same_rows():
    y, scores = [0, 0, 1, 1], [0.99991, 0.99992, 0.99997, 0.99999]
    chosen = he.choose_threshold(y, scores, he.MinRecall(1))
    for result in (chosen, he.evaluate(y, scores=scores, threshold=0.99997)):
        assert "at 0.99997: tp 2, fp 0" in result.to_html()


@pytest.mark.parametrize("goal", ["f1", he.Costs(fn=[3, 5] * 30, fp=1)])
def test_rows_of_no_weight_do_not_hide_the_tuning_rows(goal):
    (y, scores), weights = scored_rows(0, 60), [1, 1, 0] * 20
    threshold = he.choose_threshold(y, scores, goal, weights=weights)
    for again in (None, weights, [2, 1] * 30):
        with pytest.raises(he.LeakError):
            he.evaluate(y, scores=scores, threshold=threshold, weights=again)
    assert he.evaluate(y[2::3], scores=scores[2::3], threshold=threshold).counts.total == 20
