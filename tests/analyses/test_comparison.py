import pytest
from cases.rivals import EVEN_Y, MODELS
from plain import limits
from support import COSTS, flat, refuses, scored_rows

import honesteval as he


def test_a_release_check_is_true_only_when_shown():
    result = he.compare(EVEN_Y, MODELS, metric="accuracy", against="a")
    assert result.no_worse("b", by=0.05) and "Yes" in str(result.no_worse("b", by=0.05))
    unknown, worse = result.no_worse("b", by=0.01), result.no_worse("c", by=0.01)
    assert not unknown and not unknown.is_worse and "too few rows to say" in str(unknown)
    assert not worse and worse.is_worse and "shown to be worse" in str(worse)
    on_cost = he.compare(EVEN_Y, MODELS, costs=COSTS, against="c")
    assert on_cost.no_worse("a") and not he.compare(
        EVEN_Y, MODELS, costs=COSTS, against="a"
    ).no_worse("c")
    refuses(lambda: result.no_worse("a"), "reference itself")
    refuses(lambda: result.no_worse("b", by=-1), "by is -1")
    refuses(lambda: he.compare(EVEN_Y, MODELS).no_worse("b"), "against=")


def test_a_margin_that_anything_would_pass_is_refused():
    refuses(lambda: he.compare(EVEN_Y, MODELS, against="a").no_worse("c", by=1), "from 0 to 1")


@pytest.mark.parametrize("groups", [None, [row % 20 for row in range(200)]], ids=["rows", "groups"])
@pytest.mark.parametrize("metric", ["roc_auc", "average_precision", "brier", "log_loss"])
def test_the_same_scores_are_no_worse(metric, groups):
    y, scores = scored_rows(0)
    result = he.compare(y, scores={"new": scores, "old": scores}, metric=metric, groups=groups)
    release = result.no_worse("new", by=0.01)
    assert release and limits(release.difference) == (0, 0) and result.p_value == 1
    assert "is exactly 0. The two agree on every row" in str(release)
    assert "new minus old 0.000 exactly 0" in flat(result)


def test_scores_in_the_same_order_have_the_same_auc():
    y, scores = scored_rows(0)
    result = he.compare(y, scores={"new": [s**2 for s in scores], "old": scores})
    assert result.no_worse("new", by=1e-6) and "every row counts the same" in flat(result)


def test_the_same_predictions_say_how_many_rows_a_margin_takes():
    def release(rows):
        y = [1, 0] * (rows // 2)
        return he.compare(y, {"new": y, "old": y}, metric="accuracy").no_worse("new", by=0.01)

    # Four added rows each move it by 1 / (n + 4), so the margin is 2 t / (n + 4), with t = 1.966.
    assert not release(388) and release(390)
    assert "agree on every row" in str(release(40)) and "takes 390 rows" in str(release(40))


def test_a_saved_comparison_opens_with_its_warnings_in_plain_words():
    page = he.compare(
        [0, 1] * 20,
        scores={"a": [0.1, 0.2] * 20, "b": [0.1, 0.9] * 20},
        thresholds={"a": 0.5, "b": 0.5},
    ).to_html()
    opening, rest = page.split("<table", 1)
    assert "The model flags no case at all." in opening and "The warnings in full" in rest
    assert "For a:" in opening
