from honesteval._text import Grid
from honesteval.formats.drawing import by_name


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
