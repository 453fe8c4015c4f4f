import re
from random import Random

import pytest
from cases.texts import sentences
from support import Echo, Memoriser, Rule, codes, flat, scored_rows

import honesteval as he

Y, X = scored_rows(0, 600)


def test_duplicates():
    Y, X = scored_rows(0)
    assert "duplicates" not in codes(he.cross_validate(Echo, X, Y))
    halves = [(range(200), range(200, 210)), (range(200, 210), range(200))]
    cv = he.cross_validate(Echo, X + X[:3] + [0.5] * 7, Y + Y[:10], folds=halves)
    assert "6 of 210 test rows" in flat(cv)


def test_copies_that_flatter_and_copies_that_do_not():
    rare = [row for row in range(600) if Y[row]]
    rows = [*range(600), *rare * 7]
    oversampled = he.cross_validate(Memoriser(), [X[row] for row in rows], [Y[row] for row in rows])
    assert codes(oversampled)["duplicates"] == "warning" and "other rows" in flat(oversampled)
    coarse = he.cross_validate(Echo(), [round(x, 2) for x in X], Y)
    assert codes(coarse)["duplicates"] == "note"


def summing():
    return Rule(lambda row: int(sum(row) > 0))


def test_rows_that_repeat_of_themselves_get_a_note():
    # Most negatives are all zeros and easy; each other row is unique, and hard.
    rows = [[0, 0]] * 300 + [[x, 1] for x in X]
    for zeros in ([0] * 300, [1] * 3 + [0] * 297):
        assert codes(he.cross_validate(summing(), rows, zeros + Y))["duplicates"] == "note"
    copies = [[x, 1] for x, y in zip(X, Y) if y] * 7
    oversampled = he.cross_validate(summing(), rows + copies, [0] * 300 + Y + [1] * len(copies))
    assert codes(oversampled)["duplicates"] == "warning"


def test_one_mixed_row_among_many_that_repeat_by_chance():
    rows = [[0, 0]] * 60 + [[-n, 0] for n in range(1, 151)] * 2 + [[x, 1] for x in X]
    found = he.cross_validate(summing(), rows, [1] + [0] * 359 + Y)
    assert codes(found)["duplicates"] == "note"


def study_of(copies, others, right_others, classes=2, hold=str):
    """A model that is right on all the copies, and on the first few other test rows."""
    texts = sentences(Random(2), copies + classes + others)
    known = copies + classes
    texts += [f"{text.upper()} thanks" for text in texts[:copies]]
    y = [n % classes for n in (*range(known + others), *range(copies))]
    wrong = range(known + right_others, known + others)
    predicted = {repr(hold(t)): (y[n] + (n in wrong)) % classes for n, t in enumerate(texts)}
    spare = sentences(Random(3), 2 * classes)
    predicted.update({repr(hold(text)): 0 for text in spare})
    parts = he.split.Split(
        train=range(known),
        validation=range(len(texts), len(texts) + len(spare)),
        test=range(known, len(texts)),
    )
    study = he.Study(list(map(hold, texts + spare)), y + [*range(classes)] * 2, parts=parts)
    study.add("model", Rule(lambda row: predicted[repr(row)]))
    return study.test()


@pytest.mark.parametrize("hold", [str, lambda text: {"size": len(text), "text": text}])
def test_near_copies_that_flatter(hold):
    report = study_of(60, 100, 50, hold=hold)
    assert codes(report)["duplicates"] == "warning"
    assert "60 of 160 test rows copy or nearly copy" in flat(report)
    assert "right on 60 of 60 copies, and on 50 of 100 other rows" in flat(report)


def test_many_test_texts_are_sampled_and_a_small_gain_still_shows():
    # Accuracy is 4,720 of 5,000 with the copies, and 0.93 without: a gain of 0.014.
    report = study_of(1000, 4000, 3720)
    # At that accuracy, the sample is 10,000 * 4 * 0.944 * 0.056 texts.
    copies = int(re.search(r"(\d+) of 2,115 sampled test rows", flat(report))[1])
    assert codes(report)["duplicates"] == "warning" and 380 <= copies <= 466
    assert f"right on {copies} of {copies} copies" in flat(report)


def test_many_small_classes_show_it_together():
    assert codes(study_of(80, 120, 80, classes=40))["duplicates"] == "warning"


def test_near_copies_that_are_no_easier_get_a_note():
    assert codes(study_of(60, 100, 98))["duplicates"] == "note"


def test_near_copies_that_hardly_move_accuracy_get_a_note():
    # They are clearly easier, but accuracy is 1,240/2,040 = 0.608 with them and 0.600 without.
    assert codes(study_of(40, 2000, 1200))["duplicates"] == "note"


def test_augmenting_before_cross_validation():
    texts, y = sentences(Random(4), 200), [0, 1] * 100

    class Memoriser:
        def fit(self, X, y):
            self.known = {text[:20]: label for text, label in zip(X, y)}

        def predict(self, X):
            return [self.known.get(text[:20], 0) for text in X]

    assert "duplicates" not in codes(he.cross_validate(Memoriser(), texts, y))
    texts, y = texts + [f"{text} thanks" for text in texts], y * 2
    assert codes(he.cross_validate(Memoriser(), texts, y))["duplicates"] == "warning"
    grouped = he.cross_validate(Memoriser(), texts, y, groups=[*range(200)] * 2)
    assert "duplicates" not in codes(grouped)
