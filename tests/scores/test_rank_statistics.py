from functools import partial
from math import sqrt
from random import Random
from statistics import NormalDist, mean, variance

import plain
import pytest
from cases.placements import placements
from plain import design_effect, effects, grouped_rows, limits, pulled_limits
from pytest import approx
from support import CHURN_SCORES, CHURN_TRUTH, refuses, scored_rows

import honesteval as he

CHURN = he.rank(CHURN_TRUTH, CHURN_SCORES)


def test_the_mean_auc_of_many_classes():
    groups, y, table = grouped_rows(4, classes=3)
    ones, sizes = [1] * len(y), [y.count(c) for c in range(3)]
    rows = [0] * len(y)
    for c, size in enumerate(sizes):
        flags, column = [int(t == c) for t in y], [row[c] for row in table]
        own = effects(lambda w, flags=flags, column=column: plain.auc(flags, column, w), ones)
        unbiased = [u * sqrt(size / (size - 1)) if f else u for u, f in zip(own, flags)]
        rows = [total + u / 3 for total, u in zip(rows, unbiased)]
    new_row = 1 / (3 * (min(sizes) + 1))
    of_a_class = max(
        plain.squared_sums(groups, [t == c for t in y]) * min(sizes) / size**2
        for c, size in enumerate(sizes)
    )
    clump = max(of_a_class, plain.squared_sums(groups, ones) / len(y) ** 2 / new_row)
    for ids, d in (None, 1), (groups, design_effect(rows, groups, ones, [(ones, new_row)], clump)):
        found = he.evaluate(y, scores=table, groups=ids)["roc_auc"]
        assert limits(found) == approx(pulled_limits(found.value, rows, new_row, d), abs=1e-5)


@pytest.mark.parametrize("digits", [1, 9])
@pytest.mark.parametrize("negative", [1, 5])
def test_roc_auc_row_by_row(negative, digits):
    y, scores = scored_rows(1, rows=50, digits=digits)
    weights = [1 if t else negative for t in y]
    found = he.rank(y, scores, weights=weights).roc_auc_interval()
    rows = effects(partial(plain.auc, y, scores), weights)
    expected = [plain.faded_limit(p, found.value, rows, sum(y), 0.5) for p in (0.025, 0.975)]
    assert limits(found) == approx(expected, abs=1e-6)


@pytest.mark.parametrize("negative", [1, 2, 8])
def test_average_precision_row_by_row(negative):
    y, scores = scored_rows(0, rows=60, share=0.4)
    weights = [2 if t else negative for t in y]
    found = he.rank(y, scores, weights=weights).average_precision_interval()
    value, share = found.value, 1 / (sum(y) + 1)
    down = value * share
    if negative > 2:  # a third of what three unseen negatives at the top would do by their excess
        top = plain.average_precision([*y, 0], [*scores, 9], [*weights, 3 * (negative - 2)])
        assert (value - top) / 3 > down
        down = (value - top) / 3
    rows = effects(partial(plain.average_precision, y, scores), weights)
    squares = plain.split_squares(rows)
    bias = plain.precision_bias(y, scores, weights)
    expected = plain.matched_limits(value, squares, down, (1 - value) * share, bias=bias)
    if negative <= 2:
        expected = plain.faded_limit(0.025, value, rows, sum(y), 1, bias), expected[1]
    assert limits(found) == approx(expected, abs=1e-6)


def test_average_precision_of_one_positive_has_an_interval():
    found = he.rank([0] * 9 + [1], range(10)).average_precision_interval()
    assert found.low < 0.1 and found.high == 1


def test_a_class_of_one_row_takes_its_spread_from_the_other_classes():
    table = [[9, 0, 0], [8, 0, 2], [0, 9, 2], [0, 8, 2], [0, 0, 1]]
    found = he.evaluate([0, 0, 1, 1, 2], scores=table)["roc_auc"]
    # Two AUCs are 1. The lone row beats one of four, whose placements are 1, 0, 0 and 0.
    effects = [0.75 / 4, -0.25 / 4, -0.25 / 4, -0.25 / 4, 0.25 - 0.75]
    assert limits(found) == approx(pulled_limits(0.75, [u / 3 for u in effects], 1 / 6))


@pytest.mark.parametrize("shift", [0.2, 0.9])
def test_the_auc_interval_covers_and_is_no_wider_than_it_needs(shift):
    """Of two uniform classes this far apart, the AUC is 1 - (1 - shift)^2 / 2."""
    truth, rng, y = 1 - (1 - shift) ** 2 / 2, Random(0), [1] * 8 + [0] * 30
    found = [
        he.rank(y, [rng.random() + shift * label for label in y]).roc_auc_interval()
        for _ in range(400)
    ]
    assert sum(e.low <= truth <= e.high for e in found) >= 376
    assert mean(e.high - e.low for e in found) < 0.5
    large = he.rank(*scored_rows(0, 20_000, shift=shift / 2))
    ours, delong = large.roc_auc_interval(), large.roc_auc_interval(method="delong")
    assert (ours.low, ours.high) == approx((delong.low, delong.high), abs=3e-4)


@pytest.mark.parametrize("seed", range(24))
def test_against_all_pairs(seed):
    y, scores = scored_rows(seed, 45, share=(0.2, 0.7)[seed % 2], digits=(1, 2, 9)[seed % 3])
    ranking, (of_positives, of_negatives) = he.rank(y, scores), placements(y, scores)
    auc = mean(of_positives)
    assert ranking.roc_auc() == approx(auc)
    at_each = [he.count(y, [s >= t for s in scores]) for t, label in zip(scores, y) if label]
    assert ranking.average_precision() == approx(mean(map(he.metrics.precision, at_each)))
    assert [row.threshold for row in ranking.sweep()] == sorted(set(scores), reverse=True)
    assert all(r.counts == he.count(y, [s >= r.threshold for s in scores]) for r in ranking.sweep())
    error = sqrt(sum(variance(side) / len(side) for side in (of_positives, of_negatives)))
    margin = NormalDist().inv_cdf(0.95) * error
    delong, beta = ranking.roc_auc_interval(0.9, "delong"), ranking.roc_auc_interval()
    assert (delong.low, delong.high) == approx((auc - margin, min(auc + margin, 1)))
    assert beta.value == approx(auc) and beta.low < auc - error and auc < beta.high <= 1


def test_intervals_of_a_perfect_ranking():
    ranking = he.rank([0] * 9 + [1] * 2, range(11))
    assert ranking.roc_auc_interval().high == 1 and ranking.roc_auc_interval().low < 0.5
    assert ranking.average_precision_interval(0.9).low == approx(sqrt(0.05))
    half = CHURN.average_precision_interval()
    # One of two positives on top says no more than one hit in two trials, whose limits these are.
    assert half.low <= 1 - sqrt(0.975) and half.high == approx(sqrt(0.975), abs=0.01)
    refuses(lambda: ranking.roc_auc_interval(method="boot"), "'delong'")


def test_two_positives_have_a_delong_interval():
    of_positives, of_negatives = placements(CHURN_TRUTH, CHURN_SCORES)
    error = sqrt(variance(of_positives) / 2 + variance(of_negatives) / 18)
    assert CHURN.roc_auc_interval(method="delong").low == approx(33 / 36 - 1.959964 * error)
