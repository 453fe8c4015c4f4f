"""Splits by time follow the order that a column declares."""

from datetime import timedelta

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import refuses

from honesteval import split

ORDER = ["9", "10", "11", "12", "1", "2"]
MONTHS = ["1", "12", "2", "10", "11"]
ARROW = pa.DictionaryArray.from_arrays([4, 3, 5, 1, 2], ORDER, ordered=True)
NUMBERS = pd.Categorical(list(map(int, MONTHS)), list(map(int, ORDER)), ordered=True)
NAMES = pd.Series(pd.Categorical(MONTHS, ORDER, ordered=True))


@pytest.mark.parametrize(
    "months",
    [
        NUMBERS,
        pd.Series(NUMBERS),
        pd.CategoricalIndex(NUMBERS),
        NAMES,
        pl.Series(MONTHS, dtype=pl.Enum(ORDER)),
        ARROW,
        pa.chunked_array([ARROW[:2], ARROW[2:]]),
        pd.cut([4, 3, 5, 1, 2], range(6)),
    ],
)
def test_the_declared_order(months):
    assert list(split.by_time(months, test=0.2, validation=0.2)) == [[1, 3, 4], [0], [2]]
    assert [test for _, test in split.time_folds(months, 4)] == [[4], [1], [0], [2]]


def test_a_category_as_the_cut_off():
    assert split.by_time(NAMES, test="12").test == [0, 1, 2]
    refuses(lambda: split.by_time(NAMES, test="2025-01-01"), "categories")
    refuses(lambda: split.by_time(NUMBERS, gap=1), "gap", "categories")


@pytest.mark.parametrize("kind", [list, pd.to_datetime, lambda d: pd.PeriodIndex(d, freq="D")])
def test_dates_in_their_natural_order_keep_their_distances(kind):
    days = pd.Categorical(kind(["2025-01-01", "2025-01-09", "2025-01-10"]), ordered=True)
    assert list(split.by_time(days, test="2025-01-10", gap=timedelta(3))) == [[0], [2]]
    backward = days.reorder_categories(days.categories[::-1])
    assert split.by_time(backward, test=0.3).test == [0]


def test_categories_without_an_order_go_by_their_values():
    assert split.by_time(NUMBERS.as_unordered()).test == [1]
