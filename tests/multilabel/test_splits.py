from collections import Counter
from random import Random

import pytest
from support import flat, refuses

import honesteval as he
from honesteval import split


def long_tail(rows, labels=20, seed=0):
    draw = Random(seed).random
    return [{j for j in range(labels) if draw() < 0.5 / (j + 1)} for _ in range(rows)]


TAGS = long_tail(600)


def held(sets, rows):
    return Counter(label for row in rows for label in sets[row])


@pytest.mark.parametrize("sets", [TAGS, long_tail(3003, 4)], ids=["rare sets", "common sets"])
def test_every_label_is_spread_evenly_over_equal_folds(sets):
    folds, totals = split.kfold(sets, repeats=2), held(sets, range(len(sets)))
    assert sorted(row for _, test in folds[:5] for row in test) == [*range(len(sets))]
    assert folds[0] != folds[5]
    for train, test in folds:
        assert abs(len(test) - len(sets) / 5) < 1 and len(train) + len(test) == len(sets)
        in_test = held(sets, test)
        assert all(abs(in_test[j] - n / 5) <= max(2, n / 50) for j, n in totals.items())
        assert set(in_test) == set(totals)


def test_a_holdout_has_its_sizes_and_every_label_at_its_share():
    parts, totals = split.holdout(TAGS, test=0.3, validation=0.1), held(TAGS, range(600))
    assert list(map(len, parts)) == [360, 60, 180]
    for rows, share in zip(parts, (0.6, 0.1, 0.3)):
        in_part = held(TAGS, rows)
        assert all(in_part[j] and abs(in_part[j] - n * share) <= 2 for j, n in totals.items())


def test_rows_of_every_size_are_tested_at_the_share():
    sets, tested = long_tail(200, 8), Counter()
    for seed in range(60):
        tested.update(min(len(sets[row]), 3) for row in split.holdout(sets, seed=seed).test)
    sizes = Counter(min(len(labels), 3) for labels in sets)
    assert [tested[n] / sizes[n] / 60 for n in range(4)] == pytest.approx([0.2] * 4, abs=0.025)


FORMS = {
    "lists": lambda sets: [sorted(labels, reverse=True) for labels in sets],
    "tuples": lambda sets: list(map(tuple, sets)),
    "frozensets": lambda sets: map(frozenset, sets),
    "table": lambda sets: [[int(j in labels) for j in range(22)] for labels in sets],
    "flags": lambda sets: [tuple(j in labels for j in range(20)) for labels in sets],
    "text": lambda sets: [{f"tag {j:02}" for j in labels} for labels in sets],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_one_split(form):
    assert split.kfold(form(TAGS)) == split.kfold(TAGS)
    assert split.holdout(form(TAGS)) == split.holdout(TAGS)


def test_what_can_be_split_as_classes_still_is():
    codes = [0, 1, 2, 0] * 10
    for classes in ([("a",), ("a", "b"), ()], [*map(frozenset, ("a", "ab", ""))], [[5], [6], [7]]):
        assert split.kfold([classes[code] for code in codes]) == split.kfold(codes)
    refuses(lambda: split.kfold([("a", "x")] * 9 + [("b", "x")]), "too few")
    refuses(lambda: split.kfold([[0]] * 9 + [[1]]), "too few")


def test_groups_stay_whole():
    groups = [row // 3 for row in range(600)]
    totals = held(TAGS, range(600))
    for train, test in [*split.kfold(TAGS, groups=groups), split.holdout(TAGS, groups=groups)]:
        assert set(split.take(groups, train)).isdisjoint(split.take(groups, test))
        in_test = held(TAGS, test)
        assert all(abs(in_test[j] - n / 5) <= max(3, n / 25) for j, n in totals.items())


def test_a_label_too_rare_for_every_part_is_trained_on_and_named():
    sets = [{"a"}, {"a", "b"}, {"b"}] * 5 + [{"a", "rare"}]
    with pytest.warns(UserWarning, match="test has no row of label 'rare'"):
        parts = split.holdout(sets)
    assert 15 in parts.train and "rows label a label b label rare train 13" in flat(parts)
    with pytest.warns(UserWarning, match=r"fold \d has no row of label 'rare'"):
        split.kfold(sets, 2)


@pytest.mark.parametrize(
    ("rows", "k", "words"),
    [
        ([{1}, {1, 2}], 3, "at most 2"),
        (TAGS, 101, "at most 100"),
        ([set()] * 9, 2, "No row"),
        ([{1}, None, {2}], 2, "set()"),
        ([[0.2, 0.7, 0.1]] * 9, 2, "score"),
        ([[0, 1], [1, 1]] * 5, 2, "could be lists of labels"),
    ],
)
def test_bad_rows_are_refused(rows, k, words):
    refuses(lambda: split.kfold(rows, k), words)


def test_fitting_points_to_the_splits():
    refuses(lambda: he.Study([[0]] * 600, TAGS), "split.holdout", "evaluate_multilabel")


def test_seeded_splits_are_pinned():
    assert split.holdout(TAGS, seed=3).test[:8] == [0, 9, 20, 24, 29, 31, 38, 40]
    assert split.kfold(TAGS, repeats=2, seed=3)[7][1][:8] == [3, 10, 13, 21, 24, 26, 28, 35]
    assert split.kfold(long_tail(3003, 4))[0][1][:8] == [0, 1, 2, 7, 9, 11, 19, 23]
    assert split.holdout(TAGS, groups=[row // 2 for row in range(600)]).test[:8] == [
        4,
        5,
        8,
        9,
        20,
        21,
        24,
        25,
    ]
