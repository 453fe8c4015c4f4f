from random import Random
from statistics import fmean

import pytest
from support import Rule, codes, flat

import honesteval as he
from honesteval import split

ROWS, WIDTH = 600, 30
RECORDINGS = [row // 60 for row in range(ROWS)]
Y = [recording % 2 for recording in RECORDINGS]
MODEL = Rule(lambda row: 0)


def windows(seed=0):
    """The means of three channels of noise, over windows that move by one step."""
    rng = Random(seed)
    channels = [[rng.gauss(0, 1) for _ in range(ROWS + WIDTH)] for _ in range(3)]
    return [[fmean(noise[row : row + WIDTH]) for noise in channels] for row in range(ROWS)]


X = windows()


def results(X, y=Y, parts=None, folds=None, groups=None):
    study = he.Study(X, y, parts=parts, groups=groups)
    study.add("model", MODEL)
    return study.test(), he.cross_validate(MODEL, X, y, folds=folds, groups=groups)


def is_silent(*arguments, **settings):
    return all("neighbouring-rows" not in codes(r) for r in results(*arguments, **settings))


@pytest.mark.parametrize("hold", [list, lambda row: {"site": "a", **dict(zip("xyz", row))}])
def test_windows_split_at_random(hold):
    for result in results(list(map(hold, X))):
        assert codes(result)["neighbouring-rows"] == "warning"
        assert "groups=" in flat(result) and "split.by_time" in flat(result)


def test_the_count_is_of_rows_between_two_training_rows():
    # Each class has 300 rows, of which the first and the last have one neighbour only.
    every_fifth = [([r for r in range(ROWS) if r % 5], range(0, ROWS, 5))]
    assert "118/118 sampled test rows" in flat(he.cross_validate(MODEL, X, Y, folds=every_fifth))


def test_missing_values_hide_nothing():
    gappy = [[None] * 3 if row < 10 else cells for row, cells in enumerate(X)]
    assert all("neighbouring-rows" in codes(result) for result in results(gappy))


@pytest.mark.parametrize("size", [2, 10, 60])
def test_groups_keep_neighbours_apart(size):
    assert is_silent(X, groups=[row // size for row in range(ROWS)])


def test_groups_that_cut_across_the_recordings_do_not():
    found = results(X, groups=[row % 97 for row in range(ROWS)])
    assert all("neighbouring-rows" in codes(result) for result in found)


@pytest.mark.parametrize("times", [range(ROWS), [row % 20 for row in range(ROWS)]])
def test_time_keeps_neighbours_apart(times):
    parts, folds = split.by_time(times, validation=0.2), split.time_folds(times, 3)
    assert is_silent(X, parts=parts, folds=folds)


def test_so_do_blocks_of_ones_own():
    parts = split.Split(train=range(360), validation=range(360, 480), test=range(480, 600))
    walking_forward = [(range(row), [row]) for row in range(560, 600)]
    assert is_silent(X, parts=parts, folds=walking_forward)


def test_sorted_tables_are_sound():
    rng = Random(1)
    sizes = [rng.gauss(0, 1) for _ in range(ROWS)]
    assert is_silent(sorted([size, size + rng.gauss(0, 0.05), size**3] for size in sizes))
    assert is_silent(sorted([rng.randrange(12), size, size**3] for size in sizes))
