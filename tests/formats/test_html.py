import re

from cases.notes import Note
from cases.results import PLAIN
from support import COSTS, scored_rows

import honesteval as he
from honesteval._text import Bold, Grid, Heading, Paragraph, Table
from honesteval.formats.html import to_fragment


def test_the_lead_is_for_html_alone():
    assert '</h3>\n<div class="he-lead"><p>Plainly' in Note().to_html()
    assert "Plainly" not in f"{Note()}{Note().to_markdown()}{Note().to_latex()}"


def test_styles_are_scoped():
    style = re.search("<style>(.*)</style>", PLAIN["report"]._repr_html_(), re.DOTALL)[1]
    rules = [
        line for line in style.splitlines() if line not in ("@media print{", "@media screen{", "}")
    ]
    selectors = [s for rule in rules for s in rule.split("{")[0].split(",")]
    assert selectors and all(selector.startswith(".honesteval") for selector in selectors)


def test_a_page_stays_small():
    y, scores = scored_rows(0, 30_000)
    assert len(he.evaluate(y, scores=scores, costs=COSTS).to_html()) < 100_000


def test_charts_stand_where_they_are_put():
    chart = Grid("t", "d", ["a"], [[1]])
    html = to_fragment([Heading("T", 1), chart, chart, Heading("S", 2), Paragraph("p"), chart])
    found = re.findall(r"<(h\d|p|svg|div(?= class=.he-charts))\b", html)
    assert found == ["h1", "div", "svg", "svg", "h2", "p", "div", "svg"]


def test_a_bold_cell_is_still_text():
    html = to_fragment([Table(["", "f1"], [["a", Bold("<1")], ["b", "<1"]])])
    assert re.findall("<td>(.*?)</td>", html) == ["<strong>&lt;1</strong>", "&lt;1"]


def test_paper_gets_a_wide_table_in_panels():
    cells = [f"{n:,}" for n in range(10**6, 10**6 + 20)]
    html = to_fragment([Table(["", *map(str, range(20))], [["model", *cells]])])
    screen, paper = html.split('<div class="he-panels"')
    assert re.findall("<td>(.*?)<", screen) == re.findall("<td>(.*?)<", paper) == cells
    # The names take 7 of 96 characters and each column 11, so a panel has 8 columns.
    assert [row.count("<td>") for row in paper.split(">model<")[1:]] == [8, 8, 4]
    assert 'class="he-panels"' not in to_fragment([Table(["", "a"], [["model", "1"]])])


def test_charts_are_hidden_or_readable_where_a_notebook_strips_styles_and_svg():
    shown = PLAIN["roc"]._repr_html_()
    before, _, chart = shown.partition("<svg")
    assert 'class="he-trusted" style="display:none"' in before
    assert ".he-trusted{display:block!important}" in before
    words = re.sub("<[^>]*>", "", chart).split()
    assert {"0.2", "0.4", "recall", "chance", "model"} <= set(words)
