from math import log

from cases.probabilities import COARSE_SCORES, COARSE_Y, TABLE, TRUTH
from support import counts, refuses

import honesteval as he


def test_two_columns_are_two_classes():
    table = [[score, 1 - score] for score in COARSE_SCORES]
    report = he.evaluate(COARSE_Y, scores=table, labels=[1, 0])
    assert report["roc_auc"] == he.evaluate(COARSE_Y, scores=COARSE_SCORES)["roc_auc"]
    assert report.counts == counts(50, 50, 10, 90)


def test_columns_that_cannot_be_told():
    refuses(lambda: he.evaluate(TRUTH, scores=TABLE), "labels=")
    refuses(lambda: he.evaluate([1, 1, 2, 2, 3, 3], scores=TABLE), "labels=")
    refuses(lambda: he.evaluate(TRUTH, scores=TABLE, labels=list("abcd")), "3 columns")
    refuses(lambda: he.evaluate(TRUTH, scores=[*TABLE[1:], [1, 0]], labels=list("abc")), "Row 5")
    logits = he.evaluate(TRUTH, scores=[list(map(log, r)) for r in TABLE], labels=list("abc"))
    assert logits.top_k(2).numerator == 5
    refuses(logits.calibration, "softmax")
    refuses(lambda: logits.top_k(3), "smaller k")
    wide = [[0.0] * 1000] * 200_001
    refuses(lambda: he.evaluate([0] * len(wide), scores=wide, labels=range(1000)), "200,000,000")


def test_two_columns_that_are_nearly_probabilities_are_refused():
    y, table = [0, 0, 1, 1], [[0.85, 0.1], [0.8, 0.2], [0.6, 0.4], [0.1, 0.9]]
    refuses(lambda: he.evaluate(y, scores=table, labels=[0, 1]), "sum to 1", "alone")
    assert (
        he.evaluate(y, scores=[[0.9, 0.1], *table[1:]], labels=[0, 1], threshold=0.3).counts.tp == 2
    )


def test_decorated_column_names_must_agree_with_the_labels():
    class Frame(list):
        columns = ("p_b", "p_a", "p_c")

    table = Frame([[0.1, 0.8, 0.1], [0.8, 0.1, 0.1], [0.1, 0.1, 0.8]])
    assert he.evaluate(list("abc"), scores=table, labels=list("bac"))["accuracy"].value == 1
    refuses(lambda: he.evaluate(list("abc"), scores=table, labels=list("abc")), "cannot be told")
    table.columns = ("1_prob", "0_prob", "2_prob")
    refuses(lambda: he.evaluate([0, 1, 2], scores=table), "cannot be told")


def test_a_row_of_probabilities_has_no_negative_one():
    table = [[0.6, 0.6, -0.2], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]]
    refuses(he.evaluate([0, 1, 2], scores=table).calibration, "needs probabilities")
