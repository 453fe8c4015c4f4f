import json

import pytest
from pytest import approx
from support import codes, counts, flat, refuses, scored_rows

import honesteval as he

ABC = list("abc") * 200


@pytest.mark.parametrize("junk", ["N/A", None, float("nan"), "", "I cannot say."])
def test_an_invalid_answer_is_a_miss_and_no_false_alarm(junk):
    report = he.evaluate(ABC, [junk, *ABC[1:]], invalid="wrong")
    assert (report.invalid, codes(report)) == (1, {"invalid-answers": "note"})
    assert report.counts.labels == tuple("abc") and "1/600 answers (0.2%)" in flat(report)
    assert report.counts.one_vs_rest("a") == counts(199, 0, 1, 400)
    assert report["macro_f1"].value == approx((398 / 399 + 2) / 3)
    assert report["macro_precision"].value == 1 and report["macro_f1"].low > 0.98
    # Chance agreement is (200 x 199 + 2 x 200 x 200) / 600^2.
    assert report["kappa"].value == approx((599 * 600 - 119_800) / (360_000 - 119_800))
    assert report["mcc"].value == approx(239_600 / (240_000 * (360_000 - 119_602)) ** 0.5)
    opened = he.Report.from_dict(json.loads(json.dumps(report.to_dict())))
    assert opened == report and opened.invalid == 1 and str(opened) == str(report)


def test_invalid_answers_of_two_classes():
    truth, said = ["yes", "yes", "no", "no", "no"], ["yes", None, "maybe", "no", "no"]
    report = he.evaluate(truth, said, positive="yes", invalid="wrong")
    assert (report.counts, report.invalid) == (counts(1, 1, 1, 2), 2)
    both = he.compare(truth, {"a": said, "b": truth}, positive="yes", invalid="wrong")
    assert both.counts["a"] == report.counts and codes(both)["invalid-answers"] == "note"
    many = he.evaluate(ABC * 5, [f"essay {n}" for n in range(2999)] + ["c"], invalid="wrong")
    assert many.invalid == 2999


def test_what_is_still_refused_with_invalid_answers():
    def judge(truth, said):
        return lambda: he.evaluate(truth, said, invalid="wrong")

    refuses(judge(ABC, [" A", *ABC[1:]]), "' A'", "'a'", "case")
    refuses(judge([0, 1], ["0", "1"]), "'0'", "type")
    refuses(judge([0, 1, 1], [0.2, 0.9, 0.7]), "one coding")
    refuses(judge([None, 1], [0, 1]), "y_true", "row 0")
    refuses(lambda: he.evaluate([0, 1], [0, 1], invalid="drop"), "'wrong'")
    refuses(lambda: he.evaluate([0, 1], scores=[0, 1], invalid="wrong"), "predicted labels")


def test_a_row_of_no_weight_is_left_out_with_its_labels():
    y, said, weights = [0, 1, 1, -100, 0], [0, 1, 0, 7, 1], [1, 1, 1, 0, 1]
    assert he.evaluate(y, said, weights=weights).counts.rows == counts(1, 1, 1, 1)
    assert he.count(y, said, weights=weights).rows == counts(1, 1, 1, 1)
    assert he.rank(y, said, weights=weights).at(1).rows == counts(1, 1, 1, 1)


def test_combinations_that_cannot_work():
    refuses(lambda: he.evaluate(list("abc"), list("abc"), prevalence=0.1), "two classes")
    refuses(lambda: he.evaluate([1, 1], [1, 0], prevalence=0.1), "one class only")
    refuses(lambda: he.evaluate([0, 1], [0, 1], method="delong"), "scores=")
    y, scores = scored_rows(0)
    for design in ({"weights": scores}, {"groups": [0, 1] * 100}):
        refuses(lambda d=design: he.evaluate(y, scores=scores, method="delong", **d), "unweighted")
    assert he.evaluate(y, scores=scores, method="delong")["roc_auc"].method == "DeLong"
