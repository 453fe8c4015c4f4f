import re

import pytest
from support import COSTS

import honesteval as he


@pytest.mark.parametrize(
    "y, scores",
    [
        ([0, 0], [0.1, 0.2]),
        ([1], [0.5]),
        ([0, 1], [0.5, 0.5]),
        ([0, 1, 1], [-float("inf"), 1e308, float("inf")]),
        ([0, 1], [1e-320, 2e-320]),
    ],
)
def test_odd_rankings_still_show(y, scores):
    ranking = he.rank(y, scores)
    report = he.evaluate_counts(ranking, threshold=scores[0], costs=COSTS)
    for result in (
        report,
        ranking,
        ranking.sweep(costs=COSTS),
        ranking.roc_curve(),
        ranking.pr_curve(),
    ):
        assert f"{len(y)} row" in str(result) and not re.search(r"\bnan\b", result.to_html())
