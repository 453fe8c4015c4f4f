import json
import pickle
from math import isnan

import pytest

import honesteval as he
from honesteval.analyses.averages import Average

TRUTH = [*"aaaa", *"bb", *"cccc"] * 3
GUESS = [*"aaab", *"bc", *"ccaa"] * 3
# Of each ten rows: a has tp 3, fp 2, fn 1; b has 1, 1, 1; c has 2, 1, 2.
MANY = he.evaluate(TRUTH, GUESS)
TWO = he.evaluate([1] * 10 + [0] * 10, [1] * 6 + [0] * 4 + [1] * 2 + [0] * 8)
SOME = Average("f1", "micro", over=["a", "b"])


def test_values_are_those_worked_out_by_hand():
    assert TWO["macro_f1"].value == pytest.approx((12 / 18 + 16 / 22) / 2)
    assert MANY["weighted_f1"].value == pytest.approx(0.4 * 6 / 9 + 0.2 * 2 / 4 + 0.4 * 4 / 7)
    assert (MANY[SOME].numerator, MANY[SOME].denominator) == (24, 39)
    assert MANY[Average("precision", "macro", over=["b", "a"])].value == pytest.approx(0.55)
    assert MANY[Average("recall", "weighted", over={"b", "c"})].value == pytest.approx(0.5)


def test_an_average_that_is_a_plain_share_of_two_classes_has_its_exact_interval():
    assert TWO[Average("f1", "micro")] == TWO["accuracy"]
    assert TWO[Average("recall", "macro", over=[0])] == TWO["specificity"]
    assert TWO[Average("precision", "micro", over=[1])] == TWO["precision"]


def test_they_are_not_listed_printed_or_stored():
    for report in (TWO, MANY):
        assert report["weighted_f1"].low < report["weighted_f1"].high
        assert "weighted_f1" not in [*report, *report.to_dict()["metrics"]]
        assert "weighted F1" not in str(report)
        reopened = he.Report.from_dict(json.loads(json.dumps(report.to_dict())))
        assert reopened["weighted_f1"] == report["weighted_f1"]


def test_they_work_wherever_a_metric_does():
    assert MANY.select(SOME)[SOME] == MANY[SOME] == MANY[pickle.loads(pickle.dumps(SOME))]
    assert "24/39" in str(MANY.select(SOME))
    compared = he.compare(TRUTH, {"exact": TRUTH, "guess": GUESS}, metric=SOME)
    assert (compared.winner, compared.difference.value) == ("exact", pytest.approx(15 / 39))
    assert MANY.by([0] * 10 + [1] * 20)[0][SOME].value == pytest.approx(8 / 13)
    folds = he.cross_validate(he.baselines.Majority, TRUTH, [*"aaaaaabbcc"] * 3, folds=3)
    assert folds[SOME].value == pytest.approx(12 / 18)
    assert he.rows_needed(MANY, SOME, width=0.1).rows > 30
    with pytest.raises(he.InputError, match=r"goal is Average.*macro_f1"):
        he.Study(TRUTH, TRUTH, goal=SOME)


def test_a_class_without_rows_is_left_out_and_one_never_predicted_has_no_precision():
    report = he.evaluate([*"aabc"], [*"aaac"], labels=[*"abcd"])
    assert report[Average("f1", "macro", over=["a", "d"])].value == pytest.approx(0.8)
    assert isnan(report[Average("f1", "micro", over=["d"])].value)
    assert isnan(report[Average("precision", "weighted")].value)


@pytest.mark.parametrize("groups", [None, [row // 2 for row in range(16)]])
def test_a_class_that_is_only_predicted_still_has_an_interval(groups):
    report = he.evaluate([*"aabc"] * 4, [*"adbc"] * 4, labels=[*"abcd"], groups=groups)
    found = report[Average("precision", "micro", over=["d"])]
    assert found.low == found.value == 0 < found.high


def test_labels_that_would_spell_one_name_are_kept_apart():
    report = he.evaluate(["a", "b", "a_b", "a_b"], ["a", "b", "a", "b"])
    found = [report[Average("recall", "micro", over=over)].value for over in (["a", "b"], ["a_b"])]
    assert found == [1, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Average("mcc", "macro"), "metric is 'mcc'"),
        (lambda: Average("f1", "samples"), "average is 'samples'"),
        (lambda: Average("f1", "macro", over="ab"), "give a list"),
        (lambda: Average("f1", "macro", over=[]), "give a list"),
        (lambda: MANY[Average("f1", "macro", over=["a", "z"])], "over holds 'z'"),
        (lambda: TWO[Average("f1", "macro", over=[2])], "over holds 2"),
        (lambda: he.evaluate_counts(TWO.counts)[Average("f1", "macro", over=[0])], "labels"),
        (lambda: MANY.per_class["a"]["roc_auc"], "needs scores"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(he.InputError, match=message):
        call()


def test_each_class_has_rank_statistics_that_are_not_listed():
    scores = [[0.6, 0.3, 0.1], [0.3, 0.4, 0.3], [0.4, 0.5, 0.1], [0.1, 0.1, 0.8]]
    own = he.evaluate([*"aabc"], scores=scores, labels=[*"abc"]).per_class["a"]
    assert own["roc_auc"].value == 0.75
    assert own["average_precision"].value == pytest.approx((1 + 2 / 3) / 2)
    assert "roc_auc" in own and "roc_auc" not in list(own)
