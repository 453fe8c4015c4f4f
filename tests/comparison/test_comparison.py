from cases.rivals import EVEN_Y, MODELS
from support import COSTS, refuses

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
