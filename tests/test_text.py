import pytest
from support import COSTS, counts, flat

import honesteval as he
from honesteval._text import Bold, Grid, Heading, Table, to_text


@pytest.mark.parametrize("stem", ["a-b_" * 12, "x" * 79, "\u732b" * 30])
def test_long_labels_stay_whole(stem):
    labels = [stem + letter for letter in "abc"]
    text = str(he.evaluate(labels, labels, name="\u732b" * 70))
    assert all(len(line) + line.count("\u732b") <= 80 for line in text.splitlines())
    assert set(labels) <= set(text.split())


def test_tables_stay_readable():
    billions = he.evaluate_counts(counts(8 * 10**9, 1, 2 * 10**9, 10**11), costs=COSTS)
    labels = [f"{'a very long label ' * 5}{i}\n\x1b[0m" for i in range(100)]
    many = he.evaluate(labels * 3, labels[:50] * 6)
    for report in (billions, many, many.counts):
        assert max(map(len, str(report).splitlines())) <= 80 and "\x1b" not in str(report)
    assert "8,000,000,000/8,000,000,001" in str(billions)
    assert "precision 0.9999999999" in flat(billions)  # not 1.000
    assert len(str(he.evaluate(range(100), range(100))).splitlines()) < 70


def test_heading_levels_and_bold_cells_without_the_charts():
    table = Table(["", "f1"], [["a", Bold("0.9")], ["b", "0.5"]])
    blocks = [Heading("One", 1), Heading("Two", 2), Heading("Three"), Grid("t", "d", [], []), table]
    assert to_text(blocks) == "One\n===\n\nTwo\n---\n\nThree\n\n      f1\na  *0.9*\nb    0.5"
