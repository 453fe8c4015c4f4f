"""Calibration, comparisons, segments and plans, against the formulas worked row by row."""

from itertools import accumulate, permutations
from math import ceil, comb, exp, hypot, inf, log, pi, sqrt
from statistics import correlation, fmean, median_low, stdev

import plain
import pytest
from plain import Z, beta_limits, design_effect, effects, grouped_rows, limits
from pytest import approx
from support import COSTS, Echo, Rule, at_least, counts, refuses, rows_of, scored_rows

import honesteval as he
from honesteval._numerics.distributions import (
    beta_quantile,
    gamma_quantile,
    normal_quantile,
    t_quantile,
)
from honesteval._numerics.losses import log_losses
from honesteval._numerics.matched_limits import recovered_limits
from honesteval._numerics.proportions import ellipse_limits
from honesteval._numerics.reliability import brownian_range_tail, mean_deviation
from honesteval._numerics.significance import holm
from honesteval.counts.confusion import weighted_table

GROUPS, Y, TABLE = grouped_rows(1, count=24)
SCORES, ONES = [row[1] for row in TABLE], [1] * len(Y)
CLASSES = [Y, [1 - t for t in Y]]
each_weighting = pytest.mark.parametrize(
    "weights", [ONES, [2 if t else 5 for t in Y]], ids=["even", "by class"]
)


def gamma_limits(value, variance, down, up):
    return (
        gamma_quantile(0.025, value - down, variance + down**2),
        gamma_quantile(0.975, value + up, variance + up**2),
    )


def typical(weights):
    """A negative's weight and a positive's."""
    return [weights[Y.index(c)] for c in (0, 1)]


@each_weighting
def test_the_losses(weights):
    found = he.rank(Y, SCORES, weights=weights).calibration()
    share = max(weights) / (sum(weights) + max(weights))
    losses = [-log(s if t else 1 - s) for t, s in zip(Y, SCORES)]
    worst_loss = max(*losses, median_low(-log(min(s, 1 - s)) for s in SCORES))
    for name, worst, limits_of in ("brier", 1, beta_limits), ("log_loss", worst_loss, gamma_limits):
        metric = getattr(plain, name)
        value = metric(Y, SCORES, weights)
        variance = sum(u * u for u in effects(lambda w, own=metric: own(Y, SCORES, w), weights))
        expected = limits_of(value, variance, value * share, (worst - value) * share)
        assert limits(found[name]) == approx(expected, abs=1e-6)


def test_the_losses_of_many_classes():
    _, y, table = grouped_rows(2, classes=3)
    weights = [1 + t for t in y]
    found = he.evaluate(y, scores=table, weights=weights).calibration()
    losses = [sum((s - (c == t)) ** 2 for c, s in enumerate(row)) for t, row in zip(y, table)]
    value, share = plain.mean(losses, weights), 3 / (sum(weights) + 3)
    variance = sum(u * u for u in effects(lambda w: plain.mean(losses, w), weights))
    expected = beta_limits(value, variance, value * share, (2 - value) * share, 0, 2)
    assert limits(found["brier"]) == approx(expected, abs=1e-6)


def shrink_of(weights, effect):
    rows = [w * effect(t, s) for t, s, w in zip(Y, SCORES, weights)]
    ends = [pick(s for t, s in zip(Y, SCORES) if t == c) for pick in (min, max) for c in (0, 1)]
    largest = [max(abs(effect(c, s)) for s in ends) * typical(weights)[c] for c in (1, 0)]
    return design_effect(rows, GROUPS, weights, [*zip(CLASSES, largest)])


@each_weighting
@pytest.mark.parametrize("groups", [None, GROUPS], ids=["rows", "groups"])
def test_the_test_the_level_and_the_fit(weights, groups):
    found = he.evaluate(Y, scores=SCORES, weights=weights, groups=groups).calibration()
    rows, (negative, positive) = [*zip(SCORES, Y, weights)], typical(weights)
    centre = plain.mean(SCORES, weights)
    sums = (lambda t, s: t - s), (lambda t, s: (t - s) * (s - centre))
    d = max(shrink_of(weights, effect) for effect in sums) if groups else 1

    def variance(chances, factors, or_seen):
        terms = [*zip(chances, factors, Y, weights)]
        null = sum(
            w * c * (1 - c) * (positive * (1 - c) + negative * c) * f * f for c, f, _, w in terms
        )
        seen = sum((w * (t - c) * f) ** 2 for c, f, t, w in terms)
        return d * (max(null, seen) if or_seen else null)

    steps = [sum(w * (t - s) for s, t, w in rows if s == own) for own in sorted(set(SCORES))]
    path = [0, *accumulate(steps)]
    reach = (max(path) - min(path)) / sqrt(variance(SCORES, ONES, weights != ONES))
    assert found.p_value == approx(brownian_range_tail(reach))

    expected = sum(w * s for s, _, w in rows)
    value = sum(w * t for _, t, w in rows) / expected
    spread = d * sum((w * (t - value * s)) ** 2 for s, t, w in rows) / expected**2
    down = value * fmean(s for s, t, _ in rows if t) * negative * d / expected
    by_hand = gamma_limits(value, spread, down, positive * d / expected)
    assert limits(found["observed_over_expected"]) == approx(by_hand)

    shift = found["intercept"]
    chances = [1 / (1 + exp(-shift.value) * (1 - s) / s) for s in SCORES]
    assert plain.mean(chances, weights) == approx(plain.mean(Y, weights))
    information = sum(w * c * (1 - c) for c, w in zip(chances, weights))
    margin = Z * sqrt(variance(chances, [1 / information] * len(Y), True))
    assert limits(shift) == approx((shift.value - margin, shift.value + margin))


def test_the_range_of_brownian_motion_has_its_known_mean():
    area = sum(brownian_range_tail((step + 0.5) / 100) for step in range(800)) / 100
    assert area == approx(sqrt(8 / 3.14159265), 1e-4)


def test_ece_by_chance_is_the_binomials_mean_gap():
    y, scores = [1, 0, 0] * 20, [0.1] * 40 + [0.7] * 20

    def gap(rows, p):
        return sum(
            comb(rows, k) * p**k * (1 - p) ** (rows - k) * abs(k - rows * p)
            for k in range(rows + 1)
        )

    for weights in (None, [3] * 60):
        found = he.rank(y, scores, weights=weights).calibration()
        assert found.ece_by_chance == approx((gap(40, 0.1) + gap(20, 0.7)) / 60)


def test_ece_by_chance_keeps_its_digits_beside_0_and_1():
    for share in (2**-53, 1 - 2**-53):
        # Over ten rows, so rare an outcome is twice its chance from it on average.
        assert mean_deviation(share, 2**-53 / 10) == approx(2**-52, rel=1e-6, abs=0)
    assert mean_deviation(0.5, 1e-40) == approx(1e-20 * (2 / pi) ** 0.5, 1e-6, 0)


@pytest.mark.parametrize("classes", [2, 3])
def test_the_lead_on_brier_turns_where_its_limit_does(classes):
    _, y, table = grouped_rows(3, classes)
    shares, worst = [y.count(c) / len(y) for c in range(classes)], classes - 1

    def loss(true, row):
        return sum((s - (c == true)) ** 2 for c, s in enumerate(row)) * worst / 2

    leads = [loss(t, shares) - loss(t, row) for t, row in zip(y, table)]
    new_row, variance = worst / len(y), stdev(leads) ** 2 * (len(y) - 1) / len(y) ** 2
    levels = (1 - 10 ** (-step / 20) for step in range(1, 200))
    turn = next(
        (1 - level) / 2
        for level in levels
        if plain.beta_limit(
            (1 - level) / 2, fmean(leads) - new_row, variance + new_row**2, -worst, worst
        )
        < 0
    )
    for tail, is_shown in (turn * 1.13, True), (turn, False):
        for copies in (1, 3):
            setting = {"labels": range(classes), "groups": [*range(len(y))] * copies}
            report = he.evaluate(y * copies, scores=table * copies, level=1 - 2 * tail, **setting)
            assert report.calibration().beats_baseline is is_shown


def answers(cut):
    return [int(score >= cut) for score in SCORES]


@pytest.mark.parametrize("groups", [None, GROUPS], ids=["rows", "groups"])
def test_a_difference_among_three_models(groups):
    models = {"a": answers(0.5), "b": answers(0.62), "c": answers(0.4)}
    result = he.compare(Y, models, metric="accuracy", against="b", groups=groups, level=0.9)
    leads = [(t == a) - (t == b) for t, a, b in zip(Y, models["a"], models["b"])]
    rows = effects(lambda w: plain.mean(leads, w), ONES)
    # A row that turns from right to wrong, in a table with one more row in each cell.
    new_row = 1 / (len(Y) + 4)
    d = design_effect(rows, groups, ONES, [(own, new_row) for own in CLASSES]) if groups else 1
    variance = d * sum(u * u for u in rows)
    expected = beta_limits(fmean(leads), variance, d * new_row, d * new_row, -1, 1)
    assert limits(result.differences["a"]) == approx(expected, abs=1e-5)
    # With no reference named, three pairs share the error in place of two.
    unplanned = he.compare(Y, models, metric="accuracy", groups=groups, level=0.85)
    assert unplanned.reference == "b"
    assert limits(unplanned.differences["a"]) == approx(expected, abs=1e-5)


def quotient_limits(top, bottom):
    """Donner and Zou's closed form, from two (hits, rows)."""
    (a, a_low, a_high), (b, b_low, b_high) = (
        (x / n, beta_quantile(0.025, x, n - x + 1), beta_quantile(0.975, x + 1, n - x))
        for x, n in (top, bottom)
    )

    def limit(own, other, sign):
        root = sqrt((a * b) ** 2 - own * (2 * a - own) * other * (2 * b - other))
        return (a * b + sign * root) / (other * (2 * b - other))

    return limit(a_low, b_high, -1), a / b, limit(a_high, b_low, 1)


def test_margins_add_as_the_sides_of_a_triangle():
    first, second = (7, 10, 18), (-1, 2, 10)
    # 3 and 8 at 60 degrees leave a side of 7.
    assert recovered_limits(first, second, 0.5) == approx((8 - 7, 8 + 7))
    assert recovered_limits((7, 10, 15), (-10, 2, 6), 0) == approx((8 - 5, 8 + 13))
    assert recovered_limits((7, 10, inf), (1, 2, 5), 1) == (8, inf)


def test_the_ellipse_of_a_sum_adds_its_margins_in_squares():
    def youden(tp, fp, fn, tn):
        return tp / (tp + fn) - fp / (fp + tn), 1

    table = counts(24, 2, 6, 68)
    own = [he.evaluate_counts(table)[name] for name in ("recall", "specificity")]
    down, up = hypot(*(e.value - e.low for e in own)), hypot(*(e.high - e.value for e in own))
    value = 24 / 30 - 2 / 70
    found = ellipse_limits(youden, weighted_table(table), 0.95)
    assert found == approx((value - down, value + up), abs=1e-4)
    tp_share = ellipse_limits(lambda tp, fp, fn, tn: (tp, tn + fp), weighted_table(table), 0.95)
    assert tp_share == approx([end * 30 / 70 for end in limits(own[0])])


@pytest.mark.parametrize("metric", ["lr_positive", "lr_negative"])
@pytest.mark.parametrize("alarms", [2, 6])
def test_a_difference_of_likelihood_ratios_is_as_skewed_as_they_are(metric, alarms):
    y = [1] * 30 + [0] * 70
    flags = {
        "a": [*range(24), *range(30, 30 + alarms)],
        "b": [*range(3, 28), *range(31, 45)],
        "c": range(60),
    }
    models = {name: [int(row in own) for row in range(100)] for name, own in flags.items()}
    # With every flag turned, LR- is what LR+ was.
    said = {n: [flag ^ (metric == "lr_negative") for flag in own] for n, own in models.items()}
    found = he.compare(y, said, metric=metric, against="b", level=0.9).differences["a"]

    def ratio(name, weights):
        tp, fp, fn, tn = plain.cells(y, models[name], weights)
        return tp / (tp + fn) / (fp / (fp + tn))

    own, other = (effects(lambda w, name=name: ratio(name, w), [1] * 100) for name in "ab")
    r = correlation(own, other)
    _, value, high = quotient_limits((24, 30), (alarms, 70))
    low, reference, _ = quotient_limits((25, 30), (14, 70))
    up, down = high - value, reference - low
    assert found.value == approx(56 / alarms - 25 / 6)
    assert found.high == approx(found.value + sqrt(up**2 + down**2 - 2 * r * up * down), rel=0.002)
    if alarms == 2:  # two false alarms in 70 cannot rule out a ratio of 200
        assert found.high > 200 and found.low < 0
    turned = he.compare(y, said, metric=metric, against="a", level=0.9).differences["b"]
    assert limits(turned) == approx((-found.high, -found.low))


def test_repeats_do_not_narrow_a_difference_of_likelihood_ratios():
    y, X = [1, 0] * 100, range(200)
    rules = {"a": Rule(lambda r: y[r] ^ (r % 19 == 0)), "b": Rule(lambda r: y[r] ^ (r % 5 == 0))}
    folds = [([r for r in X if r // 50 != k], [r for r in X if r // 50 == k]) for k in range(4)]

    def difference(folds):
        results = {name: he.cross_validate(rule, X, y, folds=folds) for name, rule in rules.items()}
        return he.compare_results(results, metric="lr_positive").difference

    assert difference(folds * 3).high == approx(difference(folds).high)


def test_a_difference_in_log_loss_is_normal():
    other = [(s + 0.5) / 2 for s in SCORES]
    found = he.compare(Y, scores={"a": SCORES, "b": other}, metric="log_loss").difference
    losses = [[-log(s if t else 1 - s) for t, s in zip(Y, own)] for own in (SCORES, other)]
    rows = effects(lambda w: plain.mean(losses[0], w) - plain.mean(losses[1], w), ONES)
    new_row = max(map(max, losses)) / len(Y)
    margin = new_row + Z * hypot(new_row, *rows)
    assert limits(found) == approx((found.value - margin, found.value + margin), abs=1e-6)


def test_a_bold_model_may_yet_make_a_costly_error():
    # Neither model errs here, but one wrong row would cost the bold one log(1e9).
    y = [1, 0] * 50
    scores = {n: [1 - p if t else p for t in y] for n, p in (("bold", 1e-9), ("timid", 0.05))}
    result = he.compare(y, scores=scores, metric="log_loss")
    margin = (1 + Z) * log(1e9) / 100
    assert result.difference.high - result.difference.value == approx(margin, abs=1e-6)
    assert result.winner is None


def test_two_heavy_negatives_decide_no_winner():
    # The models differ in two negatives, which stand for 100 each and are ranked first or last.
    y, ranked = [1] * 300 + [0] * 100, list(range(400, 0, -1))
    scores = {"lucky": ranked, "unlucky": [*ranked[:-2], 999, 999]}
    for design in {"weights": [1 if t else 100 for t in y]}, {"prevalence": 300 / 10_300}:
        result = he.compare(y, scores=scores, metric="average_precision", **design)
        lead = 1 - fmean(hits / (hits + 200) for hits in range(1, 301))
        assert result.difference.value == approx(lead) and result.winner is None
        worst = {**scores, "unlucky": [-score for score in ranked]}
        assert he.compare(y, scores=worst, metric="average_precision", **design).winner == "lucky"


def test_a_model_is_ruled_out_at_its_share_of_the_error():
    y = [1, 0] * 500

    def contenders(errors):
        wrong = {"a": range(0), "b": range(1), "c": range(100, 100 + errors), "d": range(1, 2)}
        said = {n: [t ^ (row in own) for row, t in enumerate(y)] for n, own in wrong.items()}
        return he.compare(y, said, metric="accuracy").contenders

    # Each needs z = 2.39, and (n - 1) / sqrt(n + 1) passes that between 8 and 9.
    assert "c" in contenders(8) and "c" not in contenders(9)


def test_across_folds_a_difference_holds_the_corrected_t():
    y, X = [1, 0] * 100, list(range(200))
    folds = [([r for r in X if r // 50 != k], [r for r in X if r // 50 == k]) for k in range(4)]
    rules = {"a": Rule(lambda r: y[r]), "b": Rule(lambda r: y[r] ^ (r < 30 or r in (60, 61)))}
    results = {name: he.cross_validate(rule, X, y, folds=folds) for name, rule in rules.items()}
    leads = [0.6, 0.04, 0, 0]
    margin = -t_quantile(0.025, 3) * stdev(leads) * sqrt(1 / 4 + 1 / 3)
    found = he.compare_results(results, metric="accuracy").difference
    assert limits(found) == approx((0.16 - margin, 0.16 + margin))


def segmented(tables, copies=1, level=0.95):
    rows = [(*pair, name) for name, own in enumerate(tables) for pair in zip(*rows_of(own))]
    y, said, names = zip(*rows * copies)
    groups = [*range(len(rows))] * copies
    return he.evaluate(y, said, groups=groups, level=level).by(names)


TABLES = [counts(45, 10, 5, 90), counts(20, 30, 20, 70), counts(21, 5, 9, 40)]


@pytest.mark.parametrize("name", ["recall", "youden"])
def test_the_gap_among_three_segments(name):
    level = 1 - 0.05 / 3
    # Drawn limits are taken at 95%, and stretched.
    level, stretch = (level, 1) if name == "recall" else (0.95, -normal_quantile(0.05 / 6) / Z)
    own = [he.evaluate_counts(table, level=level)[name] for table in TABLES]
    pairs = [*permutations(own, 2)]
    low = max(
        a.value - b.value - stretch * hypot(a.value - a.low, b.high - b.value) for a, b in pairs
    )
    high = max(
        a.value - b.value + stretch * hypot(a.high - a.value, b.value - b.low) for a, b in pairs
    )
    assert limits(segmented(TABLES).gap(name)) == approx((low, high))


def test_copies_in_groups_tell_segments_apart_no_better():
    found = segmented(TABLES, copies=4).p_values
    assert found == approx(segmented(TABLES).p_values, rel=1e-3)


def test_skill_within_segments_by_hand():
    tables = [counts(170, 16, 30, 4), counts(4, 40, 26, 360)]
    weights = [t.positives * t.negatives / t.total for t in tables]
    within = plain.mean([he.metrics.youden(t) for t in tables], weights)
    variance = sum(
        w * w * (hits + 1) * (rows - hits + 1) / (rows + 2) ** 2 / rows
        for w, t in zip(weights, tables)
        for hits, rows in ((t.tp, t.positives), (t.tn, t.negatives))
    )
    most = within + Z * sqrt(variance) / sum(weights)
    for copies in (1, 3):
        (message,) = (f.message for f in segmented(tables, copies).findings if "skill" in f.code)
        assert f"{within:.3f}" in message and f"{most:.3f}" in message


@pytest.mark.parametrize("chance, bar, power", [(0.8, 0.5, 0.8), (0.95, 0.8, 0.9), (1, 0.9, 0.8)])
def test_a_plan_against_exact_power(chance, bar, power):
    def power_at(rows):
        enough = (hits for hits in range(rows + 1) if at_least(hits, rows, bar) <= 0.025)
        return at_least(next(enough, rows + 1), rows, chance)

    least = 1 + max(rows for rows in range(1, 80) if power_at(rows) < power)
    hits = round(100 * chance)
    plan = he.rows_needed(counts(hits, 7, 100 - hits, 193), "recall", above=bar, power=power)
    assert (plan.positives, plan.rows) == (least, 3 * least)
    # F1 rises with the share of catches among all but the true negatives.
    of_f1 = he.rows_needed(
        counts(hits, 100 - hits, 0, 100), "f1", above=2 * bar / (1 + bar), power=power
    )
    assert of_f1.rows == 2 * least


def test_a_plan_for_a_width_is_the_least_that_reaches_it():
    def width(rows):
        hits, misses = 0.75 * rows, 0.25 * rows
        return beta_quantile(0.95, hits + 1, misses) - beta_quantile(0.05, hits, misses + 1)

    least = next(rows for rows in range(1, 999) if width(rows) <= 0.2)
    report = he.evaluate_counts(counts(15, 5, 7, 23))
    plan = he.rows_needed(report, "precision", width=0.2, level=0.9)
    assert (plan.rows, plan.positives) == (ceil(least * 2.5), ceil(least * 1.1))
    assert f"{plan.rows - 50} more" in str(plan)


def test_holms_correction():
    assert holm([0.04, 0.01, 0.012, 0.6, 0.7]) == approx([0.12, 0.05, 0.05, 1, 1])


@pytest.mark.parametrize("metric", ["roc_auc", "recall", "f1"])
def test_copies_in_groups_tell_two_models_apart_no_better(metric):
    models = {"a": SCORES, "b": [*SCORES[1:], SCORES[0]]}

    def difference(copies):
        scores = {name: own * copies for name, own in models.items()}
        setting = {"thresholds": {"a": 0.5, "b": 0.5}, "groups": [*range(len(Y))] * copies}
        return he.compare(Y * copies, scores=scores, metric=metric, **setting).difference

    assert limits(difference(4)) == approx(limits(difference(1)), abs=1e-6)


def test_a_small_lead_on_a_loss_wins_and_mcnemar_can_stop_one():
    y = [1, 0] * 500
    erring = {n: [t ^ (row < n) for row, t in enumerate(y)] for n in (0, 5, 6, 30)}
    assert he.compare(y, {"a": erring[30], "b": erring[0]}, costs=COSTS).winner == "b"
    # Five rows one way give p = 0.0625, and six 0.031.
    for rows, winner in (5, None), (6, "a"):
        result = he.compare(y, {"a": erring[0], "b": erring[rows]}, metric="accuracy")
        assert (result.winner, result.p_value, result.disputed) == (
            winner,
            approx(2 / 2**rows),
            (rows, 0),
        )


def test_an_impossible_row_leaves_the_others_losses_alone():
    assert log_losses([0, 0.5, 1], is_positive=True) == [inf, log(2), 0]
    assert log_losses([0, 0.5, 1], is_positive=False) == [0, log(2), inf]


@pytest.mark.parametrize("rows, sizes", [(30, [15] * 2), (100, [20] * 5), (3000, [300] * 10)])
def test_bins_hold_equal_rows(rows, sizes):
    y, scores = scored_rows(0, rows)
    found, ordered = he.rank(y, scores).calibration(), sorted(scores)
    assert [own.rows for own in found.bins] == sizes
    means = [fmean(ordered[start : start + sizes[0]]) for start in range(0, rows, sizes[0])]
    assert [own.predicted for own in found.bins] == approx(means)


def test_a_bin_ends_at_the_nearer_side_of_a_tie():
    for top, sizes in (18, [22, 18]), (12, [18, 22]):
        scores = [0.9] * top + [0.5] * 10 + [0.1] * (30 - top)
        assert [own.rows for own in he.rank([0, 1] * 20, scores).calibration().bins] == sizes


def test_a_row_of_probabilities_has_no_negative_one():
    table = [[0.6, 0.6, -0.2], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]]
    refuses(he.evaluate([0, 1, 2], scores=table).calibration, "needs probabilities")


def test_a_model_without_a_value_ranks_last():
    result = he.compare(Y, {"idle": [0] * len(Y), "a": answers(0.5)}, metric="precision")
    assert result.ranked == ("a", "idle")


def test_a_fold_of_one_class_adds_nothing_to_a_difference_in_auc():
    y, rows = [*Y, *Y, 0, 0, 0], range(2 * len(Y))
    halves = [rows[: len(Y)], rows[len(Y) :]]
    folds = [halves, halves[::-1], (rows, range(len(rows), len(y)))]

    def difference(folds):
        columns = {"a": [*SCORES * 2, 0, 0, 0], "b": [*SCORES[::-1] * 2, 0, 0, 0]}
        results = {name: he.cross_validate(Echo, X, y, folds=folds) for name, X in columns.items()}
        return he.compare_results(results, metric="roc_auc").difference

    assert limits(difference(folds)) == approx(limits(difference(folds[:2])), abs=0.003)


def test_a_plan_counts_its_groups():
    report = he.evaluate(Y, answers(0.5), groups=GROUPS)
    plan = he.rows_needed(report, "accuracy", width=0.05)
    assert f"in {ceil(plan.rows / len(Y) * 24):,} groups, with {plan.positives:,} pos" in str(plan)
    assert he.rows_needed(counts(1, 0, 0, 0), "recall", above=0.02).positives == 1


def test_lift_and_the_default_decision_curve():
    ranking = he.rank(Y, SCORES)
    (gain,) = ranking.gains(0.3)
    assert limits(gain.lift) == approx([end / gain.share for end in limits(gain.recall)])
    assert [point.x for point in ranking.decision_curve()] == [n / 100 for n in range(1, 100)]


def test_repeats_do_not_multiply_the_impossible_rows():
    folds = he.split.kfold(Y, 2, repeats=3)
    cv = he.cross_validate(Echo, [1 - Y[0], 1 - Y[1], *SCORES[2:]], Y, folds=folds)
    assert cv.calibration().impossible_rows == 2


def test_a_segment_is_tested_both_ways():
    found = segmented([counts(18, 10, 2, 90), counts(10, 10, 10, 90)]).p_values
    fisher = sum(comb(28, k) * comb(12, 20 - k) for k in range(18, 21)) / comb(40, 20)
    assert [found[0, "recall"], found[1, "recall"]] == approx([4 * 2 * fisher] * 2)
    assert found[0, "specificity"] == 1


def test_a_difference_in_the_log_loss_of_many_classes():
    _, y, table = grouped_rows(5, classes=3)
    found = he.compare(y, scores={"a": table, "b": table[::-1]}, metric="log_loss").difference
    losses = [[-log(row[t]) for t, row in zip(y, own)] for own in (table, table[::-1])]
    rows = [(a - b - found.value) / len(y) for a, b in zip(*losses)]
    new_row = max(map(max, losses)) / len(y)
    assert found.high - found.value == approx(new_row + Z * hypot(new_row, *rows))


def test_two_folds_that_disagree_show_no_winner():
    y, X = [1, 0] * 100, range(200)
    folds = [(X[:100], X[100:]), (X[100:], X[:100])]
    rules = {"a": Rule(lambda r: y[r]), "b": Rule(lambda r: y[r] ^ (r < 60))}
    results = {name: he.cross_validate(rule, X, y, folds=folds) for name, rule in rules.items()}
    assert he.compare_results(results, metric="accuracy").winner is None
