import re

from honesteval._text import Plot, Range, Ranges, Series
from honesteval.formats.svg import to_svg


def test_lines_are_told_apart():
    lines = [Series(str(n), [(0, 0), (1, n)], n < 3) for n in range(15)]
    svg = to_svg(Plot("t", "d", "x", "y", lines))
    assert len(set(re.findall(r'stroke="\S+" \S+ stroke-dasharray="[^"]+"', svg))) == 15


def test_a_floor_and_bars():
    # The axes run from 56 to 344 across, and from 218 up to 28.
    series = [Series("a", [(0, 1), (1, -1)]), Series("b", [(1, 0.5)], bars=[(0, 1)])]
    svg = to_svg(Plot("t", "d", "x", "y", series, y_floor=0))
    assert '"56.0,28.0 200.0,218.0"' in svg and '"344.0,218.0 344.0,28.0"' in svg


def test_many_ranges_stay_compact():
    rows = [Range(str(n), "0.5", 0.5, 0.4, 0.6, [("all", 0.3)]) for n in range(50)]
    assert int(re.search(r'height="(\d+)', to_svg(Ranges("t", "d", "x", "v", rows)))[1]) < 1400


def test_a_band_is_shaded_and_fits_the_axes():
    line = Series("a", [(0, 0.25), (1, 0.75)], band=[(0, 0.5), (0.5, 1)])
    svg = to_svg(Plot("t", "d", "x", "y", [line]))
    assert '<polygon points="56.0,218.0 344.0,123.0 344.0,28.0 56.0,123.0"' in svg


def test_a_band_that_is_cut_off_reaches_the_axis():
    line = Series("a", [(0, 1), (1, 1)], band=[(-9, 1), (-9, 1)])
    assert '<polygon points="56.0,218.0 344.0,218.0' in to_svg(Plot("", "", "", "", [line], -0.1))
