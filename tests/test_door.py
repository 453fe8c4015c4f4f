"""Input that is easy to misread, and splits in time."""

import sys
from datetime import date, datetime, timedelta, timezone, tzinfo

import pytest
from support import Rule, refuses

import honesteval as he
from honesteval import checks, split
from honesteval._inputs.labels import TooManyLabels, read_groups, read_labels
from honesteval._inputs.scores import read_scores

DAYS = [date(2024, 1, 1) + timedelta(day) for day in range(100)]


class Tensor:
    """Hashed by identity, as PyTorch's are."""

    def __init__(self, value):
        self.tolist = lambda: value


class Autumn(tzinfo):
    def utcoffset(self, time):
        return timedelta(hours=-4 - time.fold)


@pytest.mark.parametrize("ids", [["\ufeffa", "a"], [("\ufeffa", 1), ("a", 1)], [b"a", "a"]])
def test_one_group_spelled_twice(ids):
    refuses(lambda: read_groups(ids), *map(repr, ids))


def test_groups_that_went_through_floats():
    with pytest.warns(UserWarning, match=r"'7' and '7\.0'"):
        assert len(read_groups(["7", "7.0"]).values) == 2
    assert len(read_groups(["7.1", "7.10", "7.01", "7"]).values) == 4


def test_tensors_count_by_value():
    assert list(read_groups([("a", Tensor(n)) for n in (1, 2, 1)]).codes) == [0, 1, 0]
    assert checks.overlap([(Tensor([1, 2]),)], [(Tensor([1, 3]),), (Tensor([1, 2]),)]) == [1]


def test_a_repeated_hour_and_the_last_year():
    hour = [datetime(2024, 11, 3, 1, minute, tzinfo=Autumn()) for minute in (0, 15, 30, 45)]
    assert split.by_time(hour + [t.replace(fold=1) for t in hour], test=0.5).test == [4, 5, 6, 7]
    last = datetime(9999, 12, 31, 23, tzinfo=timezone(timedelta(hours=-5)))
    assert split.by_time([last, "9999-12-31T23:59Z"], test=0.5).test == [0]


@pytest.mark.parametrize("rows", [10, 65_535, 65_536, 65_537, 65_538, 131_072])
def test_two_generators_on_one_iterator(rows):
    source = iter([0] * rows)
    refuses(lambda: he.count((y for y in source), (p for p in source)), "generator")
    assert he.count(iter([0] * rows), iter([0] * rows)).tn == rows


@pytest.mark.parametrize("first", [2**53, 2.0**53])
def test_scores_that_tie_between_batches(first):
    seen = {}
    assert read_scores([first], seen=seen) == read_scores([2**53], seen=seen) == [2.0**53]
    refuses(lambda: read_scores([2**53 + 1], seen=seen), "would tie")


@pytest.mark.parametrize("k", [255, 256, 300])
def test_many_folds(k):
    assert sorted(row for _, test in split.kfold([0, 1] * k, k) for row in test) == [*range(2 * k)]
    assert split.time_folds(range(k + 1), k)[-1] == ([*range(k)], [k])


@pytest.mark.parametrize("progress", [None, True])
def test_a_bare_standard_error(monkeypatch, progress):
    monkeypatch.setattr(sys, "stderr", object())
    assert he.cross_validate(Rule(), [0, 1] * 5, [0, 1] * 5, progress=progress).counts.tp == 5


def test_advice_that_fits():
    with pytest.raises(he.InputError, match=r"^(?!.*argmax).*multilabel"):
        he.count([[1, 0, 1], [0, 1, 0]], [0, 1])
    with pytest.raises(he.InputError, match=r"^(?!.*drop).*row 1"):
        he.count([0, 1], [0, None])
    refuses(lambda: read_labels([0, None], "y_pred", is_answer=True), 'invalid="wrong"')


def test_missing_values_as_one_label():
    column = ["a", None, " ", *(float("nan") for _ in range(9))]
    assert read_labels(column, "s", limit=2, keep_missing=True).rows() == ["a"] + [None] * 11
    refuses(lambda: read_labels(range(1001), "s", limit=1000), "1,000", error=TooManyLabels)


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
