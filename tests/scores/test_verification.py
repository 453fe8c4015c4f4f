from math import exp
from random import Random

import pytest
from support import Echo, codes

import honesteval as he

CODE, RNG = "verification-bias", Random(0)
P = [1 / (1 + exp(-RNG.gauss(-1, 2))) for _ in range(1500)]
Y = [int(RNG.random() < p) for p in P]
FLAGGED = [int(p >= 0.5) for p in P]
RECORDED = [true * flagged for true, flagged in zip(Y, FLAGGED)]


def in_a_study(y):
    study = he.Study(P, y)
    study.add("echo", Echo, threshold=0.5)
    return study.test()


ENTRY_POINTS = {
    "scores": lambda y: he.evaluate(y, scores=P),
    "both": lambda y: he.evaluate(y, FLAGGED, scores=P),
    "rounded": lambda y: he.evaluate(y, scores=[int(p * 20) for p in P], threshold=10),
    "prevalence": lambda y: he.evaluate(y, scores=P, prevalence=0.05),
    "ranking": lambda y: he.evaluate_counts(he.rank(y, P)),
    "compare": lambda y: he.compare(y, scores={"a": P, "b": P}, thresholds={"a": 0.5, "b": 0.7}),
    "folds": lambda y: he.cross_validate(Echo, P, y),
    "study": in_a_study,
    "segment": lambda y: he.evaluate(y, scores=P).by([row % 2 for row in range(len(y))])[0],
    "reopened": lambda y: he.Report.from_dict(he.evaluate(y, scores=P).to_dict()),
}


@pytest.mark.parametrize("name", ENTRY_POINTS)
def test_unreviewed_rows_recorded_as_negative(name):
    assert codes(ENTRY_POINTS[name](RECORDED))[CODE] == "warning"
    assert CODE not in codes(ENTRY_POINTS[name](Y))


def test_a_recall_of_1_can_be_sound():
    lowest = min(p for p, true in zip(P, Y) if true)
    steep = [int(p + Random(row).gauss(0, 0.02) > 0.5) for row, p in enumerate(P)]
    ineligible_score_0 = [p * flagged for p, flagged in zip(P, FLAGGED)]
    for y, scores, threshold in [
        (Y, P, lowest),
        (FLAGGED, P, 0.5),
        (steep, P, min(p for p, true in zip(P, steep) if true)),
        (RECORDED, ineligible_score_0, 0.5),
    ]:
        report = he.evaluate(y, scores=scores, threshold=threshold)
        assert report["recall"].value == 1 and CODE not in codes(report)


def test_predictions_that_follow_no_cut():
    alarm = next(row for row, own in enumerate(FLAGGED) if own and not RECORDED[row])
    said = list(FLAGGED)
    said[alarm], said[FLAGGED.index(0)] = 0, 1
    assert CODE not in codes(he.evaluate(RECORDED, said, scores=P))


def test_infinite_and_tied_scores():
    y = [1, 0] * 50 + [0] * 100
    for high, low in ((float("inf"), float("-inf")), (2, 1)):
        assert CODE not in codes(he.evaluate(y, scores=[high] * 100 + [low] * 100, threshold=2))
