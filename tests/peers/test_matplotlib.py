"""Charts on real matplotlib Axes."""

import io
from math import isnan, nan

import matplotlib as mpl
import pytest
from cases.results import PLAIN, every_result
from matplotlib.figure import Figure
from support import COSTS, FRAUD, refuses

import honesteval as he
from honesteval._text import Plot, Series
from honesteval.formats.axes import draw

AWKWARD = r"_a $\nosuch{$ b"
RANKING = he.rank([0, 1, 1], [0.6, 0.4, 0.9])


def new_axes():
    return Figure().subplots()


def as_svg(ax):
    """What is drawn, with its text kept as text."""
    with mpl.rc_context({"svg.fonttype": "none"}):
        ax.figure.savefig(file := io.StringIO(), format="svg")
    return file.getvalue()


def test_every_chart_draws_whatever_the_names():
    for result in every_result(AWKWARD, AWKWARD).values():
        for name in result.charts:
            ax = new_axes()
            assert result.plot(ax, name) is ax and ax.get_title() in as_svg(ax)


@pytest.mark.parametrize("parse_math", [True, False])
def test_users_text_stays_text(parse_math):
    with mpl.rc_context({"text.parse_math": parse_math}):
        report = he.evaluate([AWKWARD, "b", "c"] * 9, [AWKWARD, "b", "b"] * 9, name=AWKWARD)
        assert as_svg(report.plot(new_axes(), "baselines")).count(AWKWARD) == 1
        assert as_svg(report.plot(new_axes(), "confusion_matrix")).count(AWKWARD) == 2


def test_the_legend_can_be_made_again():
    ax = he.evaluate_counts(FRAUD, name=AWKWARD).plot(new_axes(), "baselines")
    ax.legend(loc="upper left")
    assert AWKWARD in as_svg(ax)


def test_a_curve_has_its_points_and_the_first_chart_is_the_default():
    chance, model = RANKING.plot(new_axes()).lines
    assert chance.get_xydata().tolist() == [[0, 0], [1, 1]]
    assert set(map(tuple, model.get_xydata())) == {(0, 0), (0, 0.5), (1, 0.5), (1, 1)}


def test_two_results_share_an_axes():
    ax = PLAIN["ranking"].plot(RANKING.plot(new_axes(), "roc"), "roc")
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["chance", "model", "model"]
    assert ax.lines[1].get_color() != ax.lines[3].get_color()


def test_ranges_show_the_estimates():
    report = he.evaluate_counts(FRAUD, costs=COSTS)
    ax, cost = report.plot(new_axes()), report["cost"]
    assert ax.lines[0].get_xydata().tolist() == [[cost.value, 0]]
    assert ax.collections[0].get_segments()[0].tolist() == [[cost.low, 0], [cost.high, 0]]


def test_a_matrix_has_its_true_classes_down_the_side():
    ax = he.confusion_matrix(list("aaab"), list("abbb")).plot(new_axes())
    cells = {text.get_position(): text.get_text() for text in ax.texts}
    assert cells == {(0, 0): "1", (1, 0): "2", (0, 1): "0", (1, 1): "1"}
    assert ax.get_ylabel() == "true class" and ax.yaxis_inverted()


def test_a_band_and_a_floor():
    band = [(0.5, 1.5), (-1.5, -0.5), (0.5, 1.5), (nan, nan)]
    line = Series("a", [(0, 1), (1, -1), (2, 1), (3, 1)], band=band)
    draw(Plot("t", "d", "x", "y", [line], y_floor=0), ax := new_axes())
    [shaded] = ax.collections
    assert shaded.get_paths()[0].get_extents().extents.tolist() == [0, 0, 2, 1.5]
    heights = [None if isnan(y) else y for y in ax.lines[0].get_ydata()]
    assert heights == [1, 0, None, 0, 1, 1] and ax.get_ylim()[0] == 0


@pytest.mark.parametrize(
    "y, scores",
    [([0, 0], [0.1, 0.2]), ([0, 1], [0.5, 0.5]), ([0, 1, 1], [-float("inf"), 1e308, float("inf")])],
)
def test_odd_rankings_still_draw(y, scores):
    report = he.evaluate_counts(he.rank(y, scores), threshold=scores[0], costs=COSTS)
    for name in report.charts:
        assert "<path" in as_svg(report.plot(new_axes(), name))


def test_what_is_no_axes_is_refused():
    refuses(lambda: RANKING.plot(Figure()), "Figure", "one matplotlib Axes")
    refuses(lambda: RANKING.plot(Figure().subplots(2)), "ndarray", "one matplotlib Axes")


def test_two_reports_on_one_axes_carry_their_names_and_warnings():
    ax, y, scores = new_axes(), [0, 1] * 20, [0.1, 0.6, 0.3, 0.2] * 10
    he.evaluate(y, scores=scores, name="old").plot(ax, "roc")
    he.evaluate(y, scores=scores, threshold=0.9, name="new").plot(ax, "roc")
    labels = ax.get_legend_handles_labels()[1]
    assert {"old", "new", "chance"} <= set(labels) and "model" not in labels
    assert [text.get_text() for text in ax.texts] == ["Warning for new: never-fires"]


@pytest.mark.parametrize("derived", ["roc_curve", "pr_curve", "gains", "decision_curve", "sweep"])
def test_what_is_worked_out_from_a_report_keeps_its_name(derived):
    report = he.evaluate([0, 1] * 20, scores=[0.1, 0.6, 0.3, 0.2] * 10, name="forest")
    labels = getattr(report, derived)().plot(new_axes()).get_legend_handles_labels()[1]
    assert any(label.startswith("forest") for label in labels)
