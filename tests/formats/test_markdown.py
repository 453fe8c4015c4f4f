from honesteval._text import Bold, Grid, Heading, Table
from honesteval.formats.markdown import to_markdown


def test_heading_levels_and_bold_cells_without_the_charts():
    table = Table(["", "f1"], [[Bold("a* "), Bold("0.9")], ["b", Bold("")]])
    assert to_markdown([Heading("One", 1), Grid("t", "d", [], []), Heading("Three"), table]) == (
        "# One\n\n### Three\n\n|  | f1 |\n| :-- | --: |\n| **a\\*** | **0.9** |\n| b |  |\n"
    )
