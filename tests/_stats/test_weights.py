from math import sqrt
from random import Random
from statistics import fmean

import pytest
from pytest import approx
from support import at_least, counts

import honesteval as he
from honesteval._stats.distributions import normal_tail
from honesteval._stats.formulas import TwoByTwo
from honesteval._stats.weights import WeightMoments, chance_behind, chance_unrelated, skill_p, weigh


def weighted_table(*each):
    """From each cell's weights."""
    return weigh(*(TwoByTwo(*(sum(w**n for w in own) for own in each)) for n in (1, 2, 0)))


def test_what_an_unseen_row_weighs():
    # Three cells imply the fourth: here 2 x 30 / 3 for a miss, and 3 x 20 / 2 for a tn.
    assert weighted_table([2], [3], [], [30]).pseudo.fn == approx(20)
    assert weighted_table([2], [3], [20], []).pseudo.tn == approx(30)
    assert weighted_table([2], [], [5], [30]).pseudo.fp == approx(30)
    assert weighted_table([], [6], [5], [3]).pseudo.tp == approx(10)
    assert weighted_table([30], [], [5], [3]).pseudo.fp == approx(18)
    assert weighted_table([2], [], [], [30]).pseudo == approx((2, 30, 30, 30))
    # The light cell of each class takes the class's typical weight.
    assert weighted_table([1], [3], [4], [1]).pseudo == approx((17 / 5, 3, 4, 10 / 4))
    # The rows' scatter is (2 + 4 x 4 x 168 / 20^2 + 1 + 1) / 8, and the positives' mean is 4 / 3.
    scattered = weighted_table([1, 1], [2, 2, 4, 12], [2], [9])
    assert scattered.pseudo.tp == approx(4 / 3 * ((4 + 16 * 168 / 400) / 8) ** 2)
    # One row cannot show that its class's weights are even.
    assert weighted_table([1], [], [], [1, 1, 6]).pseudo.tp == approx(((1 + 9 * 38 / 64) / 4) ** 2)
    assert weighted_table([8, 8], [1, 1, 1, 9], [9], [1]).pseudo.tp == approx(209 / 25)
    assert weighted_table([3, 3], [1] * 6 + [7], [4], [1]).pseudo.tp == approx(90 / 24)


@pytest.mark.parametrize("table", [(8, 3, 2, 9), (1, 1, 4, 3), (300, 2, 40, 5), (90, 10, 12, 400)])
def test_with_equal_weights_the_integral_is_fishers_test(table):
    exact = he.evaluate_counts(counts(*table)).verdict.skill_p
    assert chance_unrelated(weighted_table(*([3] * rows for rows in table))) == approx(
        exact, 1e-4, 0
    )


def test_weighted_skill_against_draws():
    table, draw = weighted_table([2] * 9, [5] * 4, [7] * 2, [11] * 8), Random(0).gammavariate
    fp, fn = (table.moments([cell], with_pseudo=True) for cell in ("fp", "fn"))
    behind = fmean(
        draw(9, 2) * draw(8, 11)
        <= draw(fp.effective_size, fp.typical) * draw(fn.effective_size, fn.typical)
        for _ in range(10_000)
    )
    assert chance_unrelated(table) == approx(behind, abs=0.012)
    assert chance_unrelated(weighted_table([], [1], [2], [3])) == 1
    assert chance_unrelated(weighted_table([2], [2] * 300, [2] * 300, [2])) == approx(1)
    assert chance_behind(WeightMoments(20, 40), WeightMoments(8, 16), price=2) == approx(
        at_least(10, 13, 2 / 3)
    )


def test_weighted_skill_across_folds_is_mantel_and_haenszels():
    tables = [(14, 6, 6, 12), (9, 8, 3, 20)]
    excess = sum((a * d - b * c) / (a + b + c + d) for a, b, c, d in tables)
    variance = sum(
        (a + b) * (c + d) * (a + c) * (b + d) / (a + b + c + d) ** 3 for a, b, c, d in tables
    )
    folds = [weighted_table(*([3] * rows for rows in table)) for table in tables]
    pooled = he.evaluate_counts(counts(23, 14, 9, 32)).verdict.skill_p
    expected = max(normal_tail((excess - 0.5) / sqrt(variance)), pooled)
    assert expected > pooled
    assert skill_p(folds) == approx(expected) == skill_p(folds * 2, repeats=2)
