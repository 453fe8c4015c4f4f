import warnings
from datetime import date, timedelta
from random import Random

import pytest
from cases.splits import parts_of
from support import refuses

from honesteval import split

DAYS = [date(2024, 1, 1) + timedelta(day) for day in range(100)]


def test_cut_offs_and_gaps():
    # The 1st of March is day 60, and the 1st of April day 91.
    parts = split.by_time(DAYS, test="2024-04-01", validation=date(2024, 3, 1), gap=timedelta(10))
    assert parts == split.Split(train=range(50), validation=range(60, 81), test=range(91, 100))
    assert split.by_time(DAYS, test="2024-04-01", validation=0.1).validation == [*range(81, 91)]
    assert list(split.time_folds(range(9), 2, gap=1)) == [
        ([0, 1], [3, 4, 5]),
        ([0, 1, 2, 3, 4], [6, 7, 8]),
    ]
    refuses(lambda: split.by_time(DAYS, test="2025-01-01"), "no rows for test")
    refuses(lambda: split.by_time(DAYS, test="2024-04-01T00:00Z"), "without a time zone")
    refuses(lambda: split.by_time(DAYS, gap=30), "timedelta")
    refuses(lambda: split.time_folds(DAYS, gap=timedelta(17)), "fold 1")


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
