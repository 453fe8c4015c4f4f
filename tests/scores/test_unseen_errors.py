"""Margins with skewed prices, and the answers of least expected cost."""

from math import exp, log, sqrt
from random import Random
from statistics import variance

import pytest
from pytest import approx

import honesteval as he


def drawn(rows):
    """Labels, prices, and the calibrated chances of a sharp model and of a blunt one."""
    draw = Random(4)
    y = [int(draw.random() < 0.1) for _ in range(rows)]
    sharp, blunt = (
        [1 / (1 + 9 * exp(gap * (gap / 2 - draw.gauss(gap * true, 1)))) for true in y]
        for gap in (3, 1.5)
    )
    return y, [10 * draw.lognormvariate(0, 2) for _ in y], sharp, blunt


Y, AMOUNTS, SHARP, BLUNT = drawn(2500)
COSTS = he.Costs(fn=AMOUNTS, fp=1)
SCORES = {"sharp": SHARP, "blunt": BLUNT}


def limits(found):
    return found.low, found.high


def cheapest(**arguments):
    return he.compare(Y, scores=SCORES, thresholds="cheapest", costs=COSTS, **arguments)


@pytest.mark.parametrize("costs", [COSTS, he.Costs(fn=10, fp=1)])
def test_cheapest_gives_the_answers_of_least_expected_cost(costs):
    prices = AMOUNTS if costs is COSTS else [10] * len(Y)
    wanted = he.count(Y, [int(p * price > 1 - p) for p, price in zip(SHARP, prices)])
    report = he.evaluate(Y, scores=SHARP, threshold="cheapest", costs=costs)
    assert (report.counts.tp, report.counts.fp, report.threshold) == (wanted.tp, wanted.fp, None)
    assert "default-threshold" not in [finding.code for finding in report.findings]
    cuts = {"sharp": "cheapest", "blunt": 0.5}
    rival = he.evaluate(Y, scores=BLUNT, threshold=0.5, costs=costs)
    found = he.compare(Y, scores=SCORES, thresholds=cuts, costs=costs)
    assert found.difference.value == approx(report["cost"].value - rival["cost"].value)


def test_cheapest_with_a_matrix():
    y, table = [0, 1, 2, 2], [[0.9, 0.1, 0], [0.1, 0.9, 0], [0.8, 0, 0.2], [0.99, 0, 0.01]]
    costs = he.CostMatrix({(2, 0): 20}, other=1)
    assert he.evaluate(y, scores=table, threshold="cheapest", costs=costs)["cost"].value == 5
    scores = {"a": table, "b": [[1, 0, 0]] * 4}
    found = he.compare(y, scores=scores, thresholds="cheapest", costs=costs)
    assert found.difference.value == approx(5 - 41 / 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"costs": None}, "needs prices"),
        ({"prevalence": 0.01}, "with prevalence="),
        ({"scores": [5 * p for p in SHARP]}, "needs probabilities"),
    ],
)
def test_cheapest_names_what_it_lacks(arguments, message):
    with pytest.raises(he.InputError, match=message):
        he.evaluate(Y, threshold="cheapest", **{"scores": SHARP, "costs": COSTS, **arguments})


@pytest.mark.parametrize(
    "design",
    [{}, {"groups": [row // 3 for row in range(2500)]}, {"weights": [1, 2] * 1250}],
    ids=["plain", "groups", "weights"],
)
def test_scores_let_the_cheaper_model_win(design):
    found = cheapest(**design)
    assert found.winner == "sharp" and found.difference.high < 0


def test_the_unit_of_weight_and_the_order_of_the_sides_do_not_matter():
    low, high = limits(cheapest().difference)
    assert limits(cheapest(weights=[7] * len(Y)).difference) == approx((low, high))
    assert limits(cheapest(metric="saving").difference) == approx((-high, -low))


def test_scores_that_are_no_probabilities_leave_the_margins_as_without_scores():
    flags, logits = COSTS.cheapest(SHARP), [log(p / (1 - p)) for p in SHARP]
    bare, raw, scored = (
        he.evaluate(Y, flags, scores=s, costs=COSTS) for s in (None, logits, SHARP)
    )
    assert limits(raw["cost"]) == limits(bare["cost"])
    assert scored["cost"].high < bare["cost"].high / 2


def test_without_scores_each_limit_takes_the_dearest_row_that_could_count_against_it():
    y, prices = [1] * 100 + [0] * 100, [10_000, 50, 30] + [10] * 197
    first, second = [1, 0, 1] + [1] * 97 + [0] * 100, [1, 1, 0] + [1] * 97 + [0] * 100
    found = he.compare(y, {"a": first, "b": second}, costs=he.Costs(fn=prices, fp=1))
    seen, t = variance([50, -30] + [0] * 198) * 200, 1.971957
    # The pseudo-error takes the same n / (n - 1) as the rows do.
    below, above = (t * sqrt(seen + (price * 200 / 199) ** 2) for price in (30, 50))
    wanted = (20 - below) / 200, (20 + above) / 200
    assert limits(found.difference) == approx(wanted, rel=1e-5)
