import pytest

from honesteval._text import Bold, Grid, Heading, Paragraph, Table
from honesteval.formats.markup import to_booktabs, to_latex, to_markdown

TABLE = Table(["", "F1 (%)"], [["a_b", Bold("91.0")], ["[c]", "88.5"]])


@pytest.mark.parametrize(
    "label, expected",
    [
        ("\u226565", r"\ensuremath{{\geq}}65"),
        ("\u03b1", r"\ensuremath{\alpha}"),
        ("\u0394\u03bb", r"\ensuremath{\Delta}\ensuremath{\lambda}"),
        ("s\u0105", r"s{\fontencoding{T1}\selectfont\k{a}}"),
        ("sa\u0328", r"s{\fontencoding{T1}\selectfont\k{a}}"),
        ("caf\u00e9", "caf\u00e9"),
        ("\u03ba\u03b1\u03bb\u03cc", "\u03ba\u03b1\u03bb\u03cc"),  # a Greek word is no maths
    ],
)
def test_what_pdflatex_lacks_is_spelled_as_commands(label, expected):
    assert to_latex([Paragraph(label)]) == f"{{\\raggedright {expected}\\par}}\n"


def test_booktabs_is_one_tabular():
    assert to_booktabs(TABLE).splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r" & F1 (\%) \\",
        r"\midrule",
        r"a\_b & \textbf{91.0} \\",
        r"{[}c{]} & 88.5 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]
    wide = Table(["x" * 50] * 9, [["y" * 50] * 9] * 60)
    assert to_booktabs(wide).count("begin{tabular}") == 1


def test_heading_levels_and_bold_cells_without_the_charts():
    latex = to_latex([Heading("One", 1), Grid("chart", "d", [], []), TABLE])
    assert r"\Large\bfseries One" in latex and r"a\_b & \textbf{91.0} \\" in latex
    assert "chart" not in latex and latex.count("textbf") == 1


def test_markdown_has_heading_levels_and_bold_cells_without_the_charts():
    table = Table(["", "f1"], [[Bold("a* "), Bold("0.9")], ["b", Bold("")]])
    assert to_markdown([Heading("One", 1), Grid("t", "d", [], []), Heading("Three"), table]) == (
        "# One\n\n### Three\n\n|  | f1 |\n| :-- | --: |\n| **a\\*** | **0.9** |\n| b |  |\n"
    )
