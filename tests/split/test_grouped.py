from random import Random

import pytest
from cases.splits import assert_partition, parts_of
from support import refuses

from honesteval import split
from honesteval.split import grouped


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
    "sizes, expected", [([76, 24], 1), ([96, 32], 1), ([90, 10], 50), ([9000] + [2] * 99, 21)]
)
def test_how_often_groups_are_dealt_again(monkeypatch, sizes, expected):
    """The best attempt is kept, so their number is part of what a seed promises."""
    calls, place = [], grouped._place
    monkeypatch.setattr(grouped, "_place", lambda *given: calls.append(1) or place(*given))
    groups = [group for group, size in enumerate(sizes) for _ in range(size)]
    split.holdout([0, 1] * (len(groups) // 2), groups=groups)
    assert len(calls) == expected
