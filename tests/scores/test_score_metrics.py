import pickle
from functools import partial
from itertools import pairwise
from math import inf, isnan, log, sqrt
from random import Random
from statistics import NormalDist, fmean, mean, median_low, variance

import plain
import pytest
from cases.grouped_scores import SCORES, Y, each_weighting
from cases.placements import placements
from cases.probabilities import COARSE_SCORES, COARSE_Y, TABLE, TRUTH
from plain import (
    design_effect,
    effects,
    grouped_rows,
    limits,
    loss_squares,
    matched_limits,
    pulled_limits,
)
from pytest import approx
from support import CHURN_SCORES, CHURN_TRUTH, Echo, counts, flat, refuses, scored_rows

import honesteval as he
from honesteval.scores.ranks import log_losses
from honesteval.scores.score_metrics import PartialAUC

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


PARTIAL_Y, PARTIAL_SCORES = scored_rows(0, digits=1)
OTHER = [round((s + row % 7 / 7) / 2, 1) for row, s in enumerate(PARTIAL_SCORES)]
METRIC = PartialAUC(0.15)


def by_trapezoids(y, scores, most=0.15):
    points = [(0, 0)]
    for cut in sorted(set(scores), reverse=True):
        tp, fp, fn, tn = plain.cells(y, [s >= cut for s in scores], [1] * len(y))
        points.append((fp / (fp + tn), tp / (tp + fn)))
    area = 0
    for (left, low), (right, high) in pairwise(points):
        if (width := min(right, most) - left) > 0:
            area += width * (low + (high - low) * width / (right - left) / 2)
    return (1 + (area - most**2 / 2) / (most - most**2 / 2)) / 2


def test_a_report_gives_it_without_listing_it():
    report = he.evaluate(PARTIAL_Y, scores=PARTIAL_SCORES)
    before, found = report.to_dict(), report[METRIC]
    assert (
        found.value == approx(by_trapezoids(PARTIAL_Y, PARTIAL_SCORES))
        and found.low < found.value < found.high
    )
    assert report[PartialAUC(1)].value == approx(
        plain.auc(PARTIAL_Y, PARTIAL_SCORES, [1] * len(PARTIAL_Y))
    )
    assert METRIC in report and report.to_dict() == before
    chosen = report.select(METRIC, "recall")
    assert chosen[METRIC] == found and f"partial AUC to 15% {found.value:.3f}" in flat(chosen)


def test_as_the_metric_of_a_comparison():
    result = he.compare(PARTIAL_Y, scores={"a": PARTIAL_SCORES, "b": OTHER}, metric=METRIC)
    assert result.difference.value == approx(
        by_trapezoids(PARTIAL_Y, PARTIAL_SCORES) - by_trapezoids(PARTIAL_Y, OTHER)
    )
    assert result.winner == "a" and "partial AUC to 15%" in result.methods()
    assert pickle.loads(pickle.dumps(result)) == result


def test_the_whole_area_is_compared_as_roc_auc_is():
    whole, auc = (
        he.compare(PARTIAL_Y, scores={"a": PARTIAL_SCORES, "b": OTHER}, metric=metric).difference
        for metric in (PartialAUC(1), "roc_auc")
    )
    assert plain.limits(whole) == approx(plain.limits(auc))


def test_across_folds_it_is_the_mean():
    folds, columns = list(he.split.kfold(PARTIAL_Y, 4)), {"a": PARTIAL_SCORES, "b": OTHER}
    results = {
        name: he.cross_validate(Echo, X, PARTIAL_Y, folds=folds) for name, X in columns.items()
    }
    a, b = (
        fmean(
            by_trapezoids(he.split.take(PARTIAL_Y, test), he.split.take(X, test))
            for _, test in folds
        )
        for X in columns.values()
    )
    found = results["a"][METRIC]
    assert found.value == approx(a) and found.low < a < found.high
    assert results["a"].select(METRIC)[METRIC] == found
    gap = he.compare_results(results, metric=METRIC).difference
    assert gap.value == approx(a - b) and gap.low < a - b < gap.high


def test_equal_limits_make_equal_metrics():
    assert PartialAUC(0.1) == PartialAUC(0.1) != PartialAUC(0.2)
    assert len({PartialAUC(0.1), PartialAUC(0.1)}) == 1


@pytest.mark.parametrize("share", [0, 1.5, 10, "a"])
def test_a_limit_that_is_no_share_is_refused(share):
    refuses(lambda: PartialAUC(share), "max_fpr")


def test_results_that_cannot_give_it_say_why():
    stored = he.Report.from_dict(he.evaluate(PARTIAL_Y, scores=PARTIAL_SCORES).to_dict())
    many = he.evaluate([0, 1, 2], scores=[[0.5, 0.3, 0.2]] * 3)
    for result, words in (
        (he.evaluate(PARTIAL_Y, PARTIAL_Y), "scores="),
        (stored, "JSON"),
        (many, "two classes"),
    ):
        refuses(lambda result=result: result[METRIC], words)


def test_log_loss_is_never_clipped():
    found = he.rank([1, 1, 0, 0, 1], [0, 0.9, 1, 0.1, 0.6]).calibration()
    assert found["log_loss"].value == inf and "probability 0 in 2 rows" in flat(found)
    assert isnan(found["slope"].value) and found.to_dict()["metrics"]["log_loss"]["value"] == "inf"


def test_grouped_losses_too_small_to_square():
    found = he.evaluate([0, 1] * 10, scores=[1e-200, 1] * 10, groups=[r // 4 for r in range(20)])
    assert found.calibration()["log_loss"].value == approx(5e-201, 1e-6, 0)


@each_weighting
def test_the_losses(weights):
    found = he.rank(Y, SCORES, weights=weights).calibration()
    share = max(weights) / (sum(weights) + max(weights))
    losses = [-log(s if t else 1 - s) for t, s in zip(Y, SCORES)]
    worst_loss = max(*losses, median_low(-log(min(s, 1 - s)) for s in SCORES))
    errors = [(t - s) ** 2 for t, s in zip(Y, SCORES)]
    for name, by_row, worst, highest in (
        ("brier", errors, 1, 1),
        ("log_loss", losses, worst_loss, inf),
    ):
        value, squares = getattr(plain, name)(Y, SCORES, weights), loss_squares(by_row, weights)
        rows = effects(partial(plain.mean, by_row), weights)
        assert sum(squares) == approx(sum(u * u for u in rows))
        expected = matched_limits(
            value, squares, value * share, (worst - value) * share, 0, highest
        )
        assert limits(found[name]) == approx(expected, abs=1e-6)


def test_the_losses_of_many_classes():
    _, y, table = grouped_rows(2, classes=3)
    weights = [1 + t for t in y]
    found = he.evaluate(y, scores=table, weights=weights).calibration()
    losses = [sum((s - (c == t)) ** 2 for c, s in enumerate(row)) for t, row in zip(y, table)]
    value, share = plain.mean(losses, weights), 3 / (sum(weights) + 3)
    squares = loss_squares(losses, weights)
    expected = matched_limits(value, squares, value * share, (2 - value) * share, 0, 2)
    assert limits(found["brier"]) == approx(expected, abs=1e-6)


def test_the_brier_score_of_sure_answers_is_an_error_rate():
    report = he.evaluate([1, 0] * 20, scores=[0.0, 1.0, 0.0] + [0.0, 1.0] * 18 + [0.0])
    exact = [1 - end for end in reversed(limits(report["accuracy"]))]
    assert report["brier"].value == 3 / 40
    assert limits(report["brier"]) == approx(exact, abs=0.003)


def test_an_impossible_row_leaves_the_others_losses_alone():
    assert log_losses([0, 0.5, 1], is_positive=True) == [inf, log(2), 0]
    assert log_losses([0, 0.5, 1], is_positive=False) == [0, log(2), inf]


def test_two_columns_are_two_classes():
    table = [[score, 1 - score] for score in COARSE_SCORES]
    report = he.evaluate(COARSE_Y, scores=table, labels=[1, 0])
    assert report["roc_auc"] == he.evaluate(COARSE_Y, scores=COARSE_SCORES)["roc_auc"]
    assert report.counts == counts(50, 50, 10, 90)


def test_columns_that_cannot_be_told():
    refuses(lambda: he.evaluate(TRUTH, scores=TABLE), "labels=")
    refuses(lambda: he.evaluate([1, 1, 2, 2, 3, 3], scores=TABLE), "labels=")
    refuses(lambda: he.evaluate(TRUTH, scores=TABLE, labels=list("abcd")), "3 columns")
    refuses(lambda: he.evaluate(TRUTH, scores=[*TABLE[1:], [1, 0]], labels=list("abc")), "Row 5")
    logits = he.evaluate(TRUTH, scores=[list(map(log, r)) for r in TABLE], labels=list("abc"))
    assert logits.top_k(2).numerator == 5
    refuses(logits.calibration, "softmax")
    refuses(lambda: logits.top_k(3), "smaller k")
    wide = [[0.0] * 1000] * 200_001
    refuses(lambda: he.evaluate([0] * len(wide), scores=wide, labels=range(1000)), "200,000,000")


def test_two_columns_that_are_nearly_probabilities_are_refused():
    y, table = [0, 0, 1, 1], [[0.85, 0.1], [0.8, 0.2], [0.6, 0.4], [0.1, 0.9]]
    refuses(lambda: he.evaluate(y, scores=table, labels=[0, 1]), "sum to 1", "alone")
    assert (
        he.evaluate(y, scores=[[0.9, 0.1], *table[1:]], labels=[0, 1], threshold=0.3).counts.tp == 2
    )


def test_decorated_column_names_must_agree_with_the_labels():
    class Frame(list):
        columns = ("p_b", "p_a", "p_c")

    table = Frame([[0.1, 0.8, 0.1], [0.8, 0.1, 0.1], [0.1, 0.1, 0.8]])
    assert he.evaluate(list("abc"), scores=table, labels=list("bac"))["accuracy"].value == 1
    refuses(lambda: he.evaluate(list("abc"), scores=table, labels=list("abc")), "cannot be told")
    table.columns = ("1_prob", "0_prob", "2_prob")
    refuses(lambda: he.evaluate([0, 1, 2], scores=table), "cannot be told")


def test_a_row_of_probabilities_has_no_negative_one():
    table = [[0.6, 0.6, -0.2], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]]
    refuses(he.evaluate([0, 1, 2], scores=table).calibration, "needs probabilities")


@pytest.mark.parametrize("above", [0, 1])
def test_a_budget_of_two_negatives_cannot_show_that_tight_positives_are_inside_it(above):
    # So few in 100 allow a rate of 0.036 or more, at which the budget holds no positive.
    y, scores = [1] * 500 + [0] * 100, [2] * 500 + [3] * above + [-n for n in range(100 - above)]
    found = he.evaluate(y, scores=scores, threshold=1)[PartialAUC(0.02)]
    assert found.value > 0.7 and found.low == approx(1 - 1 / 1.98)
