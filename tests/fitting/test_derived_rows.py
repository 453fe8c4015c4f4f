from math import dist
from random import Random
from statistics import fmean

import pytest
from support import Rule, codes, flat

import honesteval as he
from honesteval import split
from honesteval.baselines import Majority
from honesteval.fitting.derived_rows import find_interpolated
from honesteval.fitting.samples import rows_by_class

ROWS, WIDTH = 600, 30
RECORDINGS = [row // 60 for row in range(ROWS)]
CLASSES = [recording % 2 for recording in RECORDINGS]
MODEL = Rule(lambda row: 0)


def windows(seed=0):
    """The means of three channels of noise, over windows that move by one step."""
    rng = Random(seed)
    channels = [[rng.gauss(0, 1) for _ in range(ROWS + WIDTH)] for _ in range(3)]
    return [[fmean(noise[row : row + WIDTH]) for noise in channels] for row in range(ROWS)]


WINDOWS = windows()


def results(X, y=CLASSES, parts=None, folds=None, groups=None):
    study = he.Study(X, y, parts=parts, groups=groups)
    study.add("model", MODEL)
    return study.test(), he.cross_validate(MODEL, X, y, folds=folds, groups=groups)


def is_silent(*arguments, **settings):
    return all("neighbouring-rows" not in codes(r) for r in results(*arguments, **settings))


@pytest.mark.parametrize("hold", [list, lambda row: {"site": "a", **dict(zip("xyz", row))}])
def test_windows_split_at_random(hold):
    for result in results(list(map(hold, WINDOWS))):
        assert codes(result)["neighbouring-rows"] == "warning"
        assert "groups=" in flat(result) and "split.by_time" in flat(result)


def test_the_count_is_of_rows_between_two_training_rows():
    # Each class has 300 rows, of which the first and the last have one neighbour only.
    every_fifth = [([r for r in range(ROWS) if r % 5], range(0, ROWS, 5))]
    assert "118 of 118 sampled test rows" in flat(
        he.cross_validate(MODEL, WINDOWS, CLASSES, folds=every_fifth)
    )


def test_missing_values_hide_nothing():
    gappy = [[None] * 3 if row < 10 else cells for row, cells in enumerate(WINDOWS)]
    assert all("neighbouring-rows" in codes(result) for result in results(gappy))


@pytest.mark.parametrize("size", [2, 10, 60])
def test_groups_keep_neighbours_apart(size):
    assert is_silent(WINDOWS, groups=[row // size for row in range(ROWS)])


def test_groups_that_cut_across_the_recordings_do_not():
    found = results(WINDOWS, groups=[row % 97 for row in range(ROWS)])
    assert all("neighbouring-rows" in codes(result) for result in found)


@pytest.mark.parametrize("times", [range(ROWS), [row % 20 for row in range(ROWS)]])
def test_time_keeps_neighbours_apart(times):
    parts, folds = split.by_time(times, validation=0.2), split.time_folds(times, 3)
    assert is_silent(WINDOWS, parts=parts, folds=folds)


def test_so_do_blocks_of_ones_own():
    parts = split.Split(train=range(360), validation=range(360, 480), test=range(480, 600))
    walking_forward = [(range(row), [row]) for row in range(560, 600)]
    assert is_silent(WINDOWS, parts=parts, folds=walking_forward)


def test_sorted_tables_are_sound():
    rng = Random(1)
    sizes = [rng.gauss(0, 1) for _ in range(ROWS)]
    assert is_silent(sorted([size, size + rng.gauss(0, 0.05), size**3] for size in sizes))
    assert is_silent(sorted([rng.randrange(12), size, size**3] for size in sizes))


def noise(rng, rows, columns=5):
    return [[rng.gauss(0, 1) for _ in range(columns)] for _ in range(rows)]


def smote(rng, rows, count):
    made = []
    for start in rng.choices(rows, k=count):
        end, way = rng.choice(sorted(rows, key=lambda row: dist(row, start))[1:6]), rng.random()
        made.append([a + way * (b - a) for a, b in zip(start, end)])
    return made


RNG = Random(0)
X, Y = noise(RNG, 240), [0] * 200 + [1] * 40
MADE = smote(RNG, X[200:], 160)
FORMS = {
    "lists": lambda n, row: row,
    "beside other columns": lambda n, row: {"id": n, "no": None, "a": "b", **dict(enumerate(row))},
    "scaled": lambda n, row: [1000 + value * 10**place for place, value in enumerate(row)],
}


def search(rows, y):
    return find_interpolated(rows, rows_by_class(y, range(len(y))), b"\1" * len(y))


def is_found(rows, y):
    return search(rows, y) is not None


@pytest.mark.parametrize("form", FORMS)
def test_smote_before_the_split(form):
    rows, y = [FORMS[form](*pair) for pair in enumerate(X + MADE)], Y + [1] * 160
    study = he.Study(rows, y)
    study.add("rule", Majority())
    for result in (study.test(), he.cross_validate(Majority(), rows, y)):
        assert codes(result)["synthetic-rows"] == "warning" and "in the class 1," in flat(result)
    assert "synthetic-rows" not in codes(he.cross_validate(Majority(), rows[:240], Y))


def test_segments_inherit_the_warning():
    study = he.Study(X + MADE, Y + [1] * 160)
    study.add("rule", Majority())
    assert codes(study.test().by(["a", "b"] * 200))["synthetic-rows"] == "warning"


def test_smote_of_the_training_rows_alone_is_sound():
    rows, y = X + MADE + noise(Random(1), 100), Y + [1] * 160 + [0, 1] * 50
    cv = he.cross_validate(Majority(), rows, y, folds=[(range(400), range(400, 500))])
    assert "synthetic-rows" not in codes(cv)


def test_two_of_three_classes():
    rng = Random(2)
    third = noise(rng, 40)
    rows, y = X + MADE + third + smote(rng, third, 160), Y + [1] * 160 + [2] * 200
    assert search(rows, y).control == 0


def test_a_large_class_keeps_its_neighbours():
    rng = Random(3)
    rare = noise(rng, 60, 4)
    assert is_found(noise(rng, 2500, 4) + rare + smote(rng, rare, 2440), [0] * 2500 + [1] * 2500)


def test_lines_in_every_class_are_no_sign():
    rng = Random(4)
    assert not is_found(smote(rng, X[:40], 160) + MADE, [0] * 160 + [1] * 160)


def test_lines_that_formulas_make_in_one_class():
    rng = Random(5)
    rates, fees = noise(rng, 40), noise(rng, 40)
    amounts = list(enumerate(rng.random() for _ in range(200)))
    multiples = [[amount * rate for rate in rates[n % 40]] for n, amount in amounts]
    tariffs = [[amount * r + f for r, f in zip(rates[n % 6], fees[n % 6])] for n, amount in amounts]
    steps = [[a + n // 40 * b for a, b in zip(fees[n % 40], rates[n % 40])] for n in range(200)]
    for rows in (multiples, tariffs, steps):
        assert not is_found(X[:200] + rows, [0] * 200 + [1] * 200)


@pytest.mark.parametrize("odd", [None, float("nan"), float("inf"), "n/a", 10**400])
def test_one_odd_cell_hides_nothing(odd):
    rows = [list(row) for row in X + MADE]
    rows[0][0] = rows[399][0] = odd
    assert is_found(rows, Y + [1] * 160)


def test_rows_of_unequal_length_are_no_table():
    assert not is_found([*X * 20, []], [*Y * 20, 1])


def test_columns_that_are_multiples_along_a_line_count_as_one():
    rng, rows = Random(6), []
    for rates, ends in zip(noise(rng, 70), noise(rng, 70, 2)):
        for way in (0, rng.random(), 1):
            rows.append([ends[0] + way * ends[1], *(rate * (1 + way) for rate in rates[1:])])
    assert not is_found(X[:200] + rows, [0] * 200 + [1] * 210)
