import pytest
from cases.splits import parts_of
from support import flat, refuses

import honesteval as he
from honesteval import split


def test_a_users_own_split():
    assert parts_of(split.Split(train=(3, 1), test=range(1))) == ([1, 3], [], [0])
    refuses(lambda: split.Split(train=[0, 1], test=[1]), "position 1", error=he.LeakError)
    refuses(
        lambda: split.Split(train=[0], validation=[2], test=[2]), "validation", error=he.LeakError
    )
    refuses(lambda: split.Split(train=[0, 0], test=[1]), "more than once")
    refuses(lambda: split.Split(train=[0], test=[]), "0 rows")
    refuses(lambda: split.Split(train=[0], test=[-1]), "-1")
    refuses(lambda: split.Split(train=[True, False], test=[2]), "mask")


def test_splits_print_their_counts():
    y = ["no"] * 16 + ["yes"] * 4
    assert "rows class no class yes train 15 12 3 test 5 4 1" in flat(split.holdout(y, test=0.25))
    assert "test 1 10 8 2 test 2 10 8 2" in flat(split.kfold(y, 2))
    assert "rows groups class no" in flat(split.holdout(y, test=0.25, groups=range(20)))
    assert "class 11 8 2" in flat(split.holdout(list(range(12)) * 10))
    assert split.by_time([2, 1], test=0.5).to_records() == [
        {"row": 0, "part": "test"},
        {"row": 1, "part": "train"},
    ]


def test_what_splits_say():
    y = [0, 1] * 10
    assert flat(split.holdout(y)).startswith("Split of 20 rows")
    assert flat(split.kfold(y, 2, repeats=2)).startswith(
        "2 folds of 20 rows, repeated 2 times Each fold trains on all other rows. The first 2 are"
    )
    assert flat(split.time_folds(range(9), 2)).startswith(
        "2 folds of 9 rows Each fold trains on all earlier rows. rows test 1 3"
    )
    assert split.kfold(y) == split.kfold(y, seed=0)
    refuses(lambda: split.Split(train=[7, 7], test=[1]), "row 7")
    with pytest.warns(UserWarning, match="fold 1 has .*fold 2 has"):
        split.kfold(y, 2, groups=[0] * 18 + [1] * 2)


def test_a_split_unpacks_into_the_parts_that_it_has():
    train, test = split.Split(train=[2, 0], test=[1])
    assert (train, test) == ([0, 2], [1])
    assert list(split.by_time([3, 2, 1], test=0.3, validation=0.3)) == [[2], [1], [0]]
    assert [len(rows) for rows in split.holdout([0, 1] * 10)] == [16, 4]
