from random import Random

import pytest
from support import CHURN_SCORES, CHURN_TRUTH, Memoriser, codes, counts, flat, refuses, scored_rows

import honesteval as he

CHURN = he.rank(CHURN_TRUTH, CHURN_SCORES)


def test_findings_about_scores():
    assert codes(he.evaluate(CHURN_TRUTH, scores=CHURN_SCORES))["default-threshold"] == "note"
    assert "default-threshold" not in codes(he.evaluate_counts(CHURN, threshold=0.5))
    assert he.evaluate([0, 1, 1], scores=[0, 0.5, 1]).counts == counts(2, 0, 0, 1)
    for scores in ([0.2, 1.5], [-0.5, 0.5]):
        refuses(lambda scores=scores: he.evaluate([0, 1], scores=scores), "threshold=")
    y, backwards = [1, 1, 0, 0], [0.1, 0.2, 0.8, 0.9]
    assert "reversed-scores" not in codes(he.evaluate(y, scores=backwards))
    assert codes(he.evaluate(y * 10, scores=backwards * 10))["reversed-scores"] == "warning"
    assert codes(he.evaluate(y, scores=[1, 0, 0, 0]))["hard-labels"] == "warning"
    assert "hard-labels" not in codes(he.evaluate([1, 1, 1, 0], scores=[0, 1, 2, 0], threshold=1))


def test_never_flagging():
    report = he.evaluate_counts(counts(0, 0, 100, 9900))
    assert codes(report) == {
        "never-fires": "warning",
        "accuracy-paradox": "warning",
        "undefined": "note",
    }
    assert not report.verdict.has_skill and report.verdict.break_even is None
    assert str(report.verdict).startswith("It catches 0 of 100 positives")
    assert flat(report).count("Warning (") == 1 and "(never-fires, accuracy-paradox" in flat(report)


def memorised(y, cut):
    model = Memoriser().fit(range(cut), y[:cut])
    train = he.count(y[:cut], model.predict(range(cut)))
    return he.evaluate(y[cut:], model.predict(range(cut, len(y))), train=train)


def test_the_memoriser():
    tiny = memorised([0, 0, 1, 0, 1, 1, 0, 1], 6)
    assert (tiny.train, tiny["accuracy"].value) == (counts(3, 0, 0, 3), 0.5)
    assert "test on more rows" in flat(tiny) and "train 3 0 0 3 1.000" in flat(tiny)
    assert not {"overfit", "underfit"} & set(codes(tiny))
    rng = Random(0)
    assert codes(memorised([rng.randrange(2) for _ in range(1000)], 800))["overfit"] == "warning"


@pytest.mark.parametrize(
    "test, train, expected",
    [
        (counts(400, 100, 100, 400), counts(990, 10, 10, 990), {"overfit": "note"}),
        (counts(4000, 1000, 1000, 4000), counts(840, 160, 160, 840), {}),
        (counts(40, 10, 10, 40), counts(860, 140, 140, 860), {}),
        (counts(50, 50, 50, 50), counts(51, 49, 49, 51), {"underfit": "warning"}),
        (counts(30, 0, 0, 29), None, {"few-positives": "note"}),
        (counts(30, 0, 0, 30), None, {}),
        (counts(20, 21, 20, 139), None, {}),
        (counts(20, 20, 20, 140), None, {"accuracy-paradox": "note"}),
    ],
)
def test_findings_at_their_edges(test, train, expected):
    assert codes(he.evaluate_counts(test, train=train)) == expected


def test_a_threshold_that_flags_everybody_hides_no_skill_of_the_scores():
    y, scores = scored_rows(0, 400, shift=0.25)
    report = he.evaluate(y, scores=scores, threshold=0, train=he.count(y, [1] * 400))
    assert (
        codes(report) == {"always-fires": "warning", "undefined": "note", "miscalibrated": "note"}
        and not report.verdict.has_skill
    )
    assert "its scores do beat guessing (ROC AUC 0.7" in str(report.verdict)
    assert "underfit" in codes(he.evaluate(y, [1] * 400, train=he.count(y, [1] * 400)))


def test_overfit_is_a_warning_only_without_skill():
    train = counts(990, 10, 10, 8990)
    assert codes(he.evaluate_counts(counts(45, 51, 45, 683), train=train))["overfit"] == "note"
    assert codes(he.evaluate_counts(counts(6, 51, 84, 683), train=train))["overfit"] == "warning"


def test_scores_that_are_all_but_hard_labels():
    y = [0, 1] * 20
    saturated = [1 - 1e-13 * (row % 3) if row % 4 else 1e-20 * (row % 3) for row in range(40)]
    assert codes(he.evaluate(y, scores=saturated))["hard-labels"] == "warning"
    ranked = [1 - 1e-15 * row if row % 4 else 1e-20 * row for row in range(40)]
    assert "hard-labels" not in codes(he.evaluate(y, scores=ranked))


def test_the_note_on_calibration_also_suits_a_raw_marker():
    report = he.evaluate([1, 0] * 50, scores=[0.2, 0.1] * 50, threshold=0.15)
    (found,) = (own for own in report.findings if own.code == "miscalibrated")
    assert "no harm if they only rank rows" in found.message
