"""Files, awkward labels and charts."""

import csv
import re

import pytest

import honesteval as he
from honesteval._render.blocks import Heading, Paragraph, Plot, Range, Ranges, Series
from honesteval._render.shown import Shown
from honesteval._render.svg import to_svg


class Note(Shown):
    def _blocks(self):
        return [Heading("_%$\\"), Paragraph("a@b.org")]

    def _lead(self):
        return [Paragraph("Plainly")]

    def to_records(self):
        return [{"label": "=1+1", "value": -1e-9, "rest": float("nan")}]


def test_text_stays_text(tmp_path):
    assert r"\_\%\$\textbackslash{}" in Note().to_latex()
    assert r"a<!---->\@b.org" in Note().to_markdown()
    Note().save(path := tmp_path / f"{'n' * 244}.csv")
    assert list(csv.reader(path.read_text().splitlines()))[1] == ["'=1+1", "-1e-09", ""]


def test_the_lead_is_for_html_alone():
    assert '</h3><div class="he-lead"><p>Plainly' in Note().to_html()
    assert "Plainly" not in f"{Note()}{Note().to_markdown()}{Note().to_latex()}"


def test_a_read_only_file_stays(tmp_path):
    (path := tmp_path / "a.tex").write_text("old")
    path.chmod(0o444)
    with pytest.raises(PermissionError):
        Note().save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("stem", ["a-b_" * 12, "x" * 79, "\u732b" * 30])
def test_long_labels_stay_whole(stem):
    labels = [stem + letter for letter in "abc"]
    text = str(he.evaluate(labels, labels, name="\u732b" * 70))
    assert all(len(line) + line.count("\u732b") <= 80 for line in text.splitlines())
    assert set(labels) <= set(text.split())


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
