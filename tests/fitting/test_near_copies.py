import re
from itertools import pairwise
from random import Random

import pytest
from support import Rule, codes, flat

import honesteval as he
from honesteval.fitting.near_copies import NearCopies


def sentences(rng, count, words=12, vocabulary=5000):
    return [" ".join(spelt(rng.randrange(vocabulary)) for _ in range(words)) for _ in range(count)]


def spelt(number):
    return "".join(chr(97 + int(digit)) for digit in str(number))


def jaccard(first, second):
    a, b = ({*text.split(), *pairwise(text.split())} for text in (first, second))
    return len(a & b) / len(a | b)


@pytest.mark.parametrize("similarity", [0.3, 0.5, 0.8, 1])
def test_the_filter_finds_what_comparing_all_pairs_finds(similarity):
    rng = Random(0)
    stems = [text.split() for text in sentences(rng, 15, vocabulary=60)]
    texts = [" ".join(rng.choice(stems)[rng.randrange(4) : rng.randint(5, 12)]) for _ in range(120)]
    expected = [any(jaccard(a, b) >= similarity for a in texts[:70]) for b in texts[70:]]
    assert list(NearCopies(texts, similarity).flags(range(70), range(70, 120))) == expected
    assert any(expected)


@pytest.mark.parametrize("templates", [1, 4])
def test_templates_do_not_make_texts_alike(templates):
    rng = Random(1)
    prompts = sentences(rng, templates, words=80)
    texts = [f"{prompts[n % templates]} {own}" for n, own in enumerate(sentences(rng, 160, 6))]
    assert jaccard(texts[0], texts[templates]) > 0.8
    test = [*texts[120:], f"{texts[0]} please"]
    assert he.checks.overlap(texts[:120], test, similarity=0.8) == [40]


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
    assert "60/160 test rows copy or nearly copy" in flat(report)
    assert "right on 60/60 of them and on 50/100 other rows" in flat(report)


def test_many_test_texts_are_sampled(monkeypatch):
    monkeypatch.setattr("honesteval.fitting.row_leaks._MOST_SEARCHED", 200)
    report = study_of(200, 200, 0)
    copies = int(re.search(r"(\d+)/200 sampled test rows", flat(report))[1])
    assert codes(report)["duplicates"] == "warning" and 85 <= copies <= 115
    assert f"right on {copies}/{copies} of them and on 0/{200 - copies} other" in flat(report)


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
