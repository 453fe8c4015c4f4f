from datetime import date, timedelta
from decimal import Decimal

import pytest
from support import flat, refuses

import honesteval as he

ROWS = 400
REPORT = he.evaluate([0, 1] * (ROWS // 2), [0, 1] * (ROWS // 2))
FRACTIONS = [row / 8 + 0.0625 for row in range(ROWS)]


def sizes(column):
    return {label: report.counts.total for label, report in REPORT.by(column).items()}


@pytest.mark.parametrize("kind", [float, str, Decimal])
def test_many_fractions_are_cut_where_the_names_say(kind):
    # The quartiles are 12.5625, 25.0625 and 37.5625.
    assert sizes(list(map(kind, FRACTIONS))) == {
        "under 12.6": sum(x < 12.6 for x in FRACTIONS),
        "12.6 to under 25.1": sum(12.6 <= x < 25.1 for x in FRACTIONS),
        "25.1 to under 37.6": sum(25.1 <= x < 37.6 for x in FRACTIONS),
        "37.6 or more": sum(x >= 37.6 for x in FRACTIONS),
    }


def test_only_a_column_of_over_36_fractions_is_cut():
    assert len(sizes([row % 36 + 0.5 for row in range(ROWS)])) == 36
    assert len(sizes([row % 37 + 0.5 for row in range(ROWS)])) == 4
    assert len(sizes([float(row % 80) for row in range(ROWS)])) == 80
    assert len(sizes([date(2026, 1, 1) + timedelta(row % 50) for row in range(ROWS)])) == 50


def test_missing_cells_and_stray_words_keep_their_segments():
    segments = sizes([None, float("nan"), "unknown", *FRACTIONS[3:]])
    assert list(segments.items())[4:] == [("unknown", 1), (None, 2)]


def test_a_value_that_fills_the_quartiles_is_a_band():
    assert sizes([0] * 320 + [row + 0.5 for row in range(80)]) == {
        "under 0.5": 320,
        "0.5 or more": 80,
    }


def test_close_fractions_keep_the_digits_that_part_them():
    assert list(sizes([1000 + row / 1000 for row in range(ROWS)]))[1] == "1000.1 to under 1000.2"


def test_too_many_values_that_are_no_fractions_are_refused():
    report = he.evaluate([0, 1] * 600, [0, 1] * 600)
    refuses(lambda: report.by([f"id {row}" for row in range(1200)]), "1,000")
    assert len(report.by([row + 0.5 for row in range(1200)])) == 4


def test_a_column_with_a_name_is_named():
    class Named(list):
        name = "region"

    segments = he.evaluate([1] * 40, [1] * 20 + [0] * 20).by(Named(["n"] * 20 + ["s"] * 20))
    assert "2 segments by region" in flat(segments) and "For region " in flat(segments)
    assert segments.to_dict()["column"] == "region"
