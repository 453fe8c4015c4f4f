"""Labels that are no classes: strays, invalid answers, padding, and text from files."""

import json

import pytest
from pytest import approx
from support import codes, counts, flat, refuses

import honesteval as he

ABC = list("abc") * 200


@pytest.mark.parametrize("copies", [1, 100])
def test_one_junk_answer_leaves_the_interval_alone(copies):
    truth = ABC * copies
    said = ["N/A", *truth[1:]]
    for report in (he.evaluate(truth, said), he.evaluate_counts(he.confusion_matrix(truth, said))):
        assert report["balanced_accuracy"].low > 0.97
        assert codes(report)["stray-labels"] == "warning" and "odd-labels" not in codes(report)
        assert "'N/A'" in flat(report) and 'invalid="wrong"' in flat(report)
    assert "stray-labels" not in codes(he.evaluate(truth, said, labels=[*"abc", "N/A"]))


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


@pytest.mark.parametrize(
    "truth, said, words",
    [
        (["0", "1"], ["-1", "1"], ["one coding"]),
        (["1", "2"], ["0", "1"], ["one coding"]),
        (["0", "1"], ["0.9", "1"], ["'0.9'", "scores="]),
        (["0", "1", "NA"], ["0", "1", "1"], ["y_true", "'NA'", "missing"]),
        (["0", "1", "1"], ["0", "1", "nan"], ["'nan'", 'invalid="wrong"']),
    ],
)
def test_text_from_a_file_is_refused_as_its_numbers_are(truth, said, words):
    refuses(lambda: he.evaluate(truth, said), *words)
    refuses(lambda: he.compare(truth, {"a": said, "b": truth}), words[-1])
    assert he.evaluate(truth, said, labels=sorted({*truth, *said})).counts.total == len(truth)


@pytest.mark.parametrize(
    "labels, is_odd",
    [
        ([-100, 0, 1], True),
        (["cat", "dog", "N/A"], True),
        (["cat", "dog", "None"], True),
        ([(1, 0, 1), (0, 0, 1), (1, 0, 0)], True),
        ([(1, 0, 0), (0, 1, 0), (0, 0, 1)], False),
        ([-100, -50, 0], False),
        ([-1, 0, 1], False),
        (["None", "Mild", "Severe"], False),
        (["NA", "EU", "AS"], False),
    ],
)
def test_odd_labels(labels, is_odd):
    y = labels * 40
    assert codes(he.evaluate(y, y)) == ({"odd-labels": "warning"} if is_odd else {})
    assert not codes(he.evaluate(y, y, labels=labels))


def test_totals_in_other_forms():
    class Totals(list):
        def items(self):
            return iter(self)

    repeated = Totals([(("a", "a"), 2), (("a", "b"), 1), (("a", "a"), 5)])
    assert dict(he.ConfusionMatrix(repeated).cells) == {("a", "a"): 7, ("a", "b"): 1}
    square = he.ConfusionMatrix([[5, 3], [0, 4]], labels=["cat", "dog"])
    assert (square["cat", "dog"], square["dog", "cat"]) == (3, 0)
    refuses(lambda: he.ConfusionMatrix([[5, 3], [0, 4]], labels=[*"abc"]), "square", "labels=")
    refuses(lambda: he.metrics.f1([0, 1], [0, 1]), "metrics.f1(count(y, p))")
