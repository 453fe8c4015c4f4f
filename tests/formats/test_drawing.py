from math import inf, nan

from honesteval._text import Grid, Series
from honesteval.formats.drawing import band_runs, bars_of, by_name


def test_a_band_has_gaps_where_its_limits_are_undefined():
    series = Series("a", [(x, 1) for x in range(4)], band=[(0, 2), (1, 3), (nan, nan), (0, 1)])
    assert band_runs(series, -inf) == [[(0, 0, 2), (1, 1, 3)], [(3, 0, 1)]]


def test_a_band_is_cut_where_it_crosses_the_floor():
    series = Series("a", [(0, 2), (4, -2)], band=[(1, 3), (-3, -1)])
    assert band_runs(series, 0) == [[(0, 1, 3), (1, 0, 2), (3, 0, 0), (4, 0, 0)]]


def test_the_band_of_a_lone_point_is_a_bar():
    assert bars_of(Series("a", [(1, 2)], band=[(-1, 3)]), 0) == [(1, 0, 3)]


def test_each_chart_gets_a_name_of_its_own():
    titles = ["Against the baselines", "Confusion matrix: 12 worst classes", "Gains", "Gains", "?"]
    charts = [Grid(title, "", [], []) for title in titles] + [Grid("t", "", [], [], "gains_2")]
    named = by_name(charts)
    assert list(named) == [
        "baselines",
        "confusion_matrix",
        "gains",
        "gains_2",
        "chart",
        "gains_2_2",
    ]
    assert list(named.values()) == charts
