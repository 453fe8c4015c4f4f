import pytest
from support import refuses

import honesteval as he


@pytest.mark.parametrize("bad", [-1, None, float("nan"), float("inf"), "3"])
def test_a_price_that_is_negative_or_missing(bad):
    refuses(lambda: he.Costs(fn=[1, bad], fp=1), "The cost fn", "row 1")
    refuses(lambda: he.CostMatrix({("a", "b"): bad}), "('a', 'b')", "at least 0")


def test_prices_that_do_not_fit_the_rows():
    refuses(
        lambda: he.evaluate([0, 1], [0, 1], costs=he.Costs(fn=[1, 2, 3], fp=1)),
        "3 prices",
        "2 rows",
    )
    refuses(lambda: he.Costs(fn=[0, 0], fp=1), "no price above 0")
    for matrix, words in [
        (he.CostMatrix({("a", "x"): 2}, other=1), "'x' is none of the classes"),
        (he.CostMatrix({("a", "b"): 2}), "no price for ('a', 'c')"),
    ]:
        refuses(lambda m=matrix: he.evaluate([*"abc"], [*"abc"], costs=m), words)
    refuses(lambda: he.CostMatrix({("a", "a"): 2}), "right answer")
    refuses(lambda: he.CostMatrix({"a": 2}), "(true, predicted)")


def test_a_column_is_copied():
    amounts = [5.0, 7.0]
    costs = he.Costs(fn=amounts, fp=1)
    amounts[1] = 900
    assert he.evaluate([0, 1], [0, 0], costs=costs)["cost"].value == 3.5


def test_the_cheapest_answers():
    # 0.1 x 90 > 0.9 x 8, but 0.1 x 70 is not.
    costs = he.Costs(fn=[90, 70, 0], fp=8)
    assert costs.cheapest([0.1, 0.1, 0.99], labels=["stay", "leave"]) == ["leave", "stay", "stay"]
    assert he.Costs(fn=3, fp=1).cheapest([0.24, 0.26]) == [0, 1]
    refuses(lambda: costs.cheapest([0.1, 2, 0]), "sigmoid")
    refuses(lambda: costs.cheapest([0.1]), "3 prices")
    # Saying a costs 0.1 x 20 + 0.2, b costs 0.9, and c costs 0.8.
    matrix = he.CostMatrix({("b", "a"): 20}, other=1)
    assert matrix.cheapest([[0.7, 0.1, 0.2]], labels=[*"abc"]) == ["c"]
    refuses(lambda: matrix.cheapest([[0.7, 0.1, 0.2]]), "labels=")
    refuses(lambda: matrix.cheapest([[7, 1, 2]], labels=[*"abc"]), "softmax")


def test_a_whole_column_for_part_of_the_rows_is_told_how_to_cut_it():
    y, prices = [0, 1] * 50, list(range(1, 101))
    parts = he.split.holdout(y, validation=0.2)
    study = he.Study(range(100), y, parts=parts, costs=he.Costs(fn=prices, fp=5))

    def run(column):
        return he.cross_validate(
            he.baselines.Majority, *study.train, costs=he.Costs(fn=column, fp=5)
        )

    refuses(lambda: run(prices), "fn=split.take(prices, parts.train)")
    assert run(he.split.take(prices, parts.train)).counts.total == 60


def test_a_huge_price_for_other_errors_cancels_nothing():
    listed = {("b", "a"): 5, ("c", "a"): 5, ("a", "b"): 1, ("c", "b"): 1}
    costs = he.CostMatrix(listed, other=1e18)
    # Answering a costs 5 (1 - P[a]), and answering b costs 1 - P[b].
    chances = [[0.7, 0.2, 0.1], [0.9, 0.07, 0.03], [0.1, 0.2, 0.7], [0.3, 0.3, 0.4]]
    assert costs.cheapest(chances, labels=["a", "b", "c"]) == ["b", "a", "b", "b"]


@pytest.mark.parametrize("sign", [1, -1])
def test_gains_for_right_answers_are_restated_as_costs(sign):
    gains = {(1, 1): 90, (1, 0): -5, (0, 1): -10, (0, 0): 2}
    given = {pair: sign * gain for pair, gain in gains.items()}
    refuses(lambda: he.CostMatrix(given), "CostMatrix({(0, 1): 12, (1, 0): 95}).")
