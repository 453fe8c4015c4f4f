import re

from cases.notes import Note
from cases.results import PLAIN
from support import COSTS, scored_rows

import honesteval as he


def test_the_lead_is_for_html_alone():
    assert '</h3><div class="he-lead"><p>Plainly' in Note().to_html()
    assert "Plainly" not in f"{Note()}{Note().to_markdown()}{Note().to_latex()}"


def test_styles_are_scoped():
    style = re.search("<style>(.*)</style>", PLAIN["report"]._repr_html_(), re.DOTALL)[1]
    selectors = [s for rule in style.splitlines() for s in rule.split("{")[0].split(",")]
    assert selectors and all(selector.startswith(".honesteval") for selector in selectors)


def test_a_page_stays_small():
    y, scores = scored_rows(0, 30_000)
    assert len(he.evaluate(y, scores=scores, costs=COSTS).to_html()) < 100_000
