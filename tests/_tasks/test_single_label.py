import pytest
from support import codes, counts, flat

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


@pytest.mark.parametrize(
    "train, test, is_noted",
    [
        (counts(40, 10, 10, 940), counts(70, 10, 18, 102), True),
        (counts(40, 10, 10, 940), counts(3, 1, 1, 35), False),  # twice the share, by chance
        (counts(8000, 10, 2000, 90_000), counts(1100, 1, 300, 8600), False),  # sure, but slight
    ],
)
def test_class_shift(train, test, is_noted):
    report = he.evaluate_counts(test, train=train)
    assert ("class-shift" in codes(report)) == is_noted
    assert not is_noted or "5.0% of the training rows (50/1,000) and 44.0%" in flat(report)
