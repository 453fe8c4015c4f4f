from collections import Counter
from random import Random

import pytest
from cases.splits import assert_partition, parts_of
from support import Rule, refuses

import honesteval as he
from honesteval import split
from honesteval._stats import assignment


@pytest.mark.parametrize("seed", range(20))
def test_groups_stay_whole_and_balanced(seed):
    rng = Random(seed)
    groups = [f"p{group}" for group in range(80) for _ in range(rng.randint(1, 8))]
    y = [int(rng.random() < 0.3) for _ in groups]
    parts = parts_of(split.holdout(y, validation=0.1, groups=groups, seed=seed))
    tests = [test for _, test in split.kfold(y, groups=groups, seed=seed)]
    for pieces, shares in ((parts, (0.7, 0.1, 0.2)), (tests, [0.2] * 5)):
        assert_partition(pieces, len(y))
        assert sum(len(set(split.take(groups, rows))) for rows in pieces) == 80
        for rows, share in zip(pieces, shares):
            assert len(rows) == pytest.approx(share * len(y), rel=0.2)
            assert sum(split.take(y, rows)) == pytest.approx(share * sum(y), rel=0.25)


@pytest.mark.parametrize("seed", range(30))
def test_few_groups(seed):
    groups = [group for group, size in enumerate((2, 4, 6, 20)) for _ in range(size)]
    with pytest.warns(UserWarning, match="in place of 8"):
        folds = split.kfold([0, 1] * 16, 4, groups=groups, seed=seed)
    assert sorted(len(test) for _, test in folds) == [2, 4, 6, 20]
    y = [0] * 4 + [1] * 4
    for _, test in split.kfold(y, 2, groups=list("aabbccdd"), seed=seed):
        assert split.take(y, test) == [0, 0, 1, 1]


def test_groups_that_cannot_serve():
    with pytest.warns(UserWarning, match="no row of class 1") as caught:
        split.holdout([1, 1] + [0] * 18, groups=[row // 2 for row in range(20)])
    assert caught[0].filename == __file__
    refuses(lambda: split.kfold([0, 1] * 5, groups=[1, 2] * 5), "2 distinct", "5 parts")
    refuses(lambda: split.holdout([0, 1] * 5, groups=[1, 2]), "y has 10", "groups has 2")


@pytest.mark.filterwarnings("ignore:As groups")
@pytest.mark.parametrize(
    "sizes, expected", [([62, 38], 1), ([80, 48], 1), ([90, 10], 50), ([9000] + [2] * 99, 21)]
)
def test_how_often_groups_are_dealt_again(monkeypatch, sizes, expected):
    """The best attempt is kept, so their number is part of what a seed promises."""
    calls, place = [], assignment._place
    monkeypatch.setattr(
        assignment, "_place", lambda *given, noise: calls.append(1) or place(*given, noise)
    )
    groups = [group for group, size in enumerate(sizes) for _ in range(size)]
    split.kfold([0, 1] * (len(groups) // 2), 2, groups=groups)
    assert len(calls) == expected


# 1,000 patients of one visit, and then 200 of five.
PATIENTS = [*range(1000), *(1000 + row // 5 for row in range(1000))]


def test_a_study_tests_frequent_patients_at_their_share():
    """Recall is 0.9 on single visits and 0.5 on the rest, so 0.7 in all."""
    covered, frequent = 0, 0
    for seed in range(40):
        draw = Random(seed).random
        y = [int(draw() < 0.5) for _ in PATIENTS]
        rates = [(0.9 if row < 1000 else 0.5) if label else 0.1 for row, label in enumerate(y)]
        parts = split.holdout(y, validation=0.2, groups=PATIENTS, seed=seed)
        study = he.Study([int(draw() < rate) for rate in rates], y, parts=parts)
        study.add("fixed", Rule(int))
        recall = study.test()["recall"]
        covered += recall.low <= 0.7 <= recall.high
        frequent += sum(row >= 1000 for row in parts.test)
        assert len(parts.test) == pytest.approx(400, abs=10)
    assert frequent / 40 == pytest.approx(200, abs=10) and covered >= 35


@pytest.mark.filterwarnings("ignore:As groups")
@pytest.mark.parametrize(
    "classes, test, validation, seeds",
    [
        (2, 0.2, 0, 100),
        *(
            pytest.param(*shares, 1000, marks=pytest.mark.slow)
            for shares in [(2, 0.2, 0), (2, 0.3, 0.15), (2, 0.7, 0), (5, 0.2, 0.2)]
        ),
    ],
)
def test_every_group_has_the_same_chance(classes, test, validation, seeds):
    sizes = [60, 30, 15, *[8] * 7, *[3] * 20, *[1] * 30]
    groups = [group for group, size in enumerate(sizes) for _ in range(size)]
    # Every other group is of one class, and the rest are mixed.
    y = [(row if group % 2 else group // 2) % classes for row, group in enumerate(groups)]
    landed = Counter()
    for seed in range(seeds):
        parts = split.holdout(y, test=test, validation=validation, groups=groups, seed=seed)
        assert all(len(set(split.take(y, rows))) == classes for rows in parts)
        for part, rows in enumerate(parts_of(parts)):
            landed.update((part, group) for group in set(split.take(groups, rows)))
    for part, share in ((1, validation), (2, test)):
        four_errors = 4 * (share * (1 - share) / seeds) ** 0.5
        for group in range(len(sizes)):
            assert landed[part, group] / seeds == pytest.approx(share, abs=four_errors)


@pytest.mark.filterwarnings("ignore:As groups")
@pytest.mark.parametrize("seed", range(20))
def test_chances_give_way_so_that_every_part_holds_every_class(seed):
    groups = range(120)
    y = [min(group // 3, 10) for group in groups]  # ten classes of three groups each
    for rows in split.holdout(y, test=0.1, validation=0.15, groups=groups, seed=seed):
        assert set(split.take(y, rows)) == set(y)
    # A class that has one group goes to training, and no part is left empty.
    train, validation, test = split.holdout(
        [1] * 3 + [0] * 9, validation=0.2, groups=list("aaabbbcccddd"), seed=seed
    )
    assert train[:3] == [0, 1, 2] and len(validation) == len(test) == 3
