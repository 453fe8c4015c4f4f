import pickle
import warnings
from array import array
from collections import Counter
from datetime import date, datetime
from random import Random

import pytest
from support import flat, refuses

import honesteval as he
from honesteval import split
from honesteval.split import grouped, stratified


def parts_of(made):
    return made.train, made.validation, made.test


def assert_partition(parts, rows):
    assert sorted(row for part in parts for row in part) == list(range(rows))
    assert all(part == sorted(part) for part in parts)


@pytest.mark.parametrize("seed", range(20))
def test_a_sorted_export(seed):
    y = [0] * 16 + [1] * 4
    parts = split.holdout(y, test=0.25, seed=seed)
    assert sorted(split.take(y, parts.train)) == [0] * 12 + [1] * 3
    assert sorted(split.take(y, parts.test)) == [0] * 4 + [1]


def test_sizes_at_the_edges():
    y = [1] * 3 + [0] * 47
    assert sorted(split.take(y, split.holdout(y, test=0.1).test)) == [0, 0, 0, 0, 1]
    assert len(split.holdout([0, 1] * 50, test=0.07).test) == 7
    assert len(split.holdout([0, 1] * 5, test=0.25).test) == 3
    assert len(split.holdout([0, 1] * 50, test=0.001).test) == 2
    assert len(split.holdout([0, 1] * 50, test=0.999).train) == 2
    refuses(
        lambda: split.holdout(["a"] * 9 + ["b"] * 2, validation=0.2), "'b'", "2 rows", "3 parts"
    )
    refuses(lambda: split.kfold(["a"] * 9 + ["b"] * 4), "'b'", "5 folds")


@pytest.mark.parametrize("seed", range(300))
def test_holdout_keeps_every_share(seed):
    rng = Random(seed)
    sizes = [rng.randint(10, 60) for _ in range(rng.choice([2, 3, 5, 12]))]
    y = [label for label, size in enumerate(sizes) for _ in range(size)]
    test, validation = rng.choice([0.1, 0.2, 0.25, 1 / 3]), rng.choice([0, 0.1, 0.25, 0.3])
    parts = parts_of(split.holdout(y, test=test, validation=validation, seed=seed))
    assert_partition(parts, len(y))
    for rows, share in zip(parts, (1 - test - validation, validation, test)):
        held = Counter(split.take(y, rows))
        assert all(abs(held[label] - size * share) < 1 + 1e-9 for label, size in enumerate(sizes))
    for rows, share in zip(parts[1:], (validation, test)):
        assert len(rows) == int(len(y) * share + 0.5 + 1e-9)


@pytest.mark.parametrize("rows", [10, 1500])
def test_every_row_is_equally_likely_to_be_tested(rows):
    y = [0] * rows + [1] * 5
    seen = Counter(row for seed in range(400) for row in split.holdout(y, seed=seed).test)
    # Binomial(400, 0.2) has a mean of 80 and a standard deviation of 8.
    assert len(seen) == len(y) and 44 < min(seen.values()) <= max(seen.values()) < 116


@pytest.mark.parametrize("seed", range(30))
def test_kfold_partitions_evenly(seed):
    rng = Random(seed)
    k = rng.choice([2, 3, 5, 40])
    y = [label for label in "abc"[: 2 + seed % 2] for _ in range(rng.randint(k, 12 * k))]
    folds = split.kfold(y, k, repeats=2, seed=seed)
    assert len(folds) == 2 * k and list(folds) == folds[:] == list(
        pickle.loads(pickle.dumps(folds))
    )
    assert folds[:k] == list(split.kfold(y, k, seed=seed)) != folds[k:]
    tests = [test for _, test in folds[k:]]
    assert_partition(tests, len(y))
    assert_partition(folds[-1], len(y))
    assert max(map(len, tests)) - min(map(len, tests)) <= 1
    for label in set(y):
        held = [split.take(y, test).count(label) for test in tests]
        assert max(held) - min(held) <= 1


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


@pytest.mark.parametrize("seed", range(10))
def test_equal_times_stay_together(seed):
    times = Random(seed).sample([1, 1, 1, 2, 2, 2], 6)
    with pytest.warns(UserWarning, match="equal times"):
        parts = split.by_time(times)
    assert (split.take(times, parts.train), split.take(times, parts.test)) == ([1] * 3, [2] * 3)


def test_time_splits():
    assert parts_of(split.by_time(range(10, 0, -1), validation=0.3)) == (
        [5, 6, 7, 8, 9],
        [2, 3, 4],
        [0, 1],
    )
    assert list(split.time_folds(range(7), 2)) == [([0, 1, 2], [3, 4]), ([0, 1, 2, 3, 4], [5, 6])]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert split.by_time([1] * 7 + [2] * 4 + [3], test=1 / 3).test == [7, 8, 9, 10, 11]
        assert split.by_time([1] * 5 + [2] * 4 + [3] * 3, test=1 / 3).test == [9, 10, 11]
        assert parts_of(split.by_time([1, 2] + [3] * 20, validation=0.2))[:2] == ([0], [1])
    refuses(lambda: split.by_time([5, 5, 5]), "1 distinct")
    refuses(lambda: split.time_folds(range(4)), "smaller k")


@pytest.mark.parametrize(
    "early, late",
    [
        (9.5, 10),
        (date(2024, 1, 1), datetime(2024, 1, 1, 0, 1)),
        ("2024-01-01T09:00", "2024-01-01 10:00"),
        ("2024-01-01T12:00+05:30", "2024-01-01T07:00Z"),
        ("2024-01-01T00:00:00.0000001", "2024-01-01T00:00:00.0000002"),
        ("20231231", "2024-01"),
    ],
)
def test_kinds_of_time(early, late):
    assert split.by_time([late, early], test=0.5).test == [0]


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


def test_take_keeps_the_kind():
    for kind in (list, tuple, lambda values: array("i", values)):
        assert split.take(kind([5, 6, 7]), [2, 0]) == kind([7, 5])
    refuses(lambda: split.take([1, 2], [2]), "position 2")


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


@pytest.mark.parametrize(
    "sizes, test, validation, expected",
    [
        # Rows of each class in train, validation and test. In the first two, parts of exactly
        # ten rows would put the large class more than a row off its share.
        ([3, 97], 0.1, 0.1, [[1, 78], [1, 9], [1, 10]]),
        ([4, 96], 0.1, 0.1, [[2, 77], [1, 10], [1, 9]]),
        ([5, 95], 0.45, 0.5, [[1, 4], [2, 48], [2, 43]]),
        ([10, 90], 0.31, 0.68, [[1, 1], [6, 61], [3, 28]]),
    ],
)
def test_tiny_shares_still_get_a_row_of_each_class(sizes, test, validation, expected):
    y = [0] * sizes[0] + [1] * sizes[1]
    parts = parts_of(split.holdout(y, test=test, validation=validation))
    assert [[split.take(y, rows).count(c) for c in (0, 1)] for rows in parts] == expected


@pytest.mark.parametrize("seed", range(60))
def test_a_time_split_cuts_at_the_nearest_change_of_time(seed):
    rng = Random(seed)
    times = [time for time in range(rng.randint(2, 6)) for _ in range(rng.randint(1, 5))]
    held_out = rng.randint(1, len(times) - 1)
    cuts = [row for row in range(1, len(times)) if times[row] != times[row - 1]]
    nearest = min(reversed(cuts), key=lambda cut: abs(len(times) - cut - held_out))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert len(split.by_time(times, test=held_out / len(times)).train) == nearest


def test_time_folds_at_their_edges():
    assert [test for _, test in split.time_folds(range(6))] == [[1], [2], [3], [4], [5]]
    with pytest.warns(UserWarning) as caught:
        folds = split.time_folds([0] * 20 + [1, 2, 3, 4], 4)
    assert [test for _, test in folds] == [[20], [21], [22], [23]]
    assert str(caught[0].message) == (
        "As equal times are never divided, block 1 has 20 rows in place of 5; block 2 has 1 row "
        "in place of 5; block 3 has 1 row in place of 5 (and 2 more)."
    )
    assert folds.to_records()[0] == {"fold": 1, "train_rows": 20, "test_rows": 1}


def test_a_part_may_be_a_quarter_off_without_a_warning():
    assert len(split.by_time([1] * 75 + [2] * 25).test) == 25
    with pytest.warns(UserWarning, match=r"test has 26 rows in place of 20\.$"):
        split.by_time([1] * 74 + [2] * 26)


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


def test_the_row_for_a_tiny_part_comes_from_the_part_that_can_best_spare_it():
    assert stratified.plan_parts([10], [0.6, 0.4, 1e-12]) == [[5, 4, 1]]
    assert stratified.plan_parts([10], [0.4, 0.6, 1e-12]) == [[3, 6, 1]]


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
