from math import comb, expm1, inf, isnan, log, sqrt
from random import Random

import pytest
from cases.grouped_scores import BOTH_CLASSES
from plain import count_limits, limits
from pytest import approx
from support import (
    COSTS,
    FRAUD,
    assert_tails,
    at_least,
    counts,
    flat,
    matrix_of,
    rows_of,
    scored_rows,
)

import honesteval as he


def test_weights_by_class_keep_a_class_s_own_shares():
    y, said = rows_of(counts(30, 10, 8, 52))
    weighted = he.evaluate(y, said, weights=[3 if t else 7 for t in y], prevalence=0.05)
    reweighted = he.evaluate(y, said, prevalence=0.05)
    assert weighted.verdict.baseline_p == approx(reweighted.verdict.baseline_p)
    # A catch weighs 0.05 / 38, and a false alarm 0.95 / 62.
    odds = (0.95 / 62) / (0.05 / 38)
    assert reweighted.verdict.baseline_p == approx(at_least(30, 40, odds / (1 + odds)))


def test_youden_and_the_likelihood_ratios():
    report = he.evaluate_counts(FRAUD)
    expected = {"youden": 0.8 - 40 / 9900, "lr_positive": 198, "lr_negative": 0.2 * 9900 / 9860}
    for name, value in expected.items():
        assert report[name].value == getattr(he.metrics, name)(FRAUD) == approx(value)
        assert name in list(report) and name in report.to_dict()["metrics"]
    assert "LR" not in str(report) and "Youden" not in str(report)
    # Simel's log interval, 198 x exp(+-1.96 x sqrt(1/80 - 1/100 + 1/40 - 1/9900)).
    assert (report["lr_positive"].low, report["lr_positive"].high) == approx((143, 274), rel=0.05)


def test_a_likelihood_ratio_can_be_infinite():
    report = he.evaluate_counts(counts(8, 0, 2, 90))
    ratio = report["lr_positive"]
    assert ratio.value == ratio.high == inf and 10 < ratio.low < 25
    assert str(ratio).startswith("inf (95% interval 1")
    assert he.Report.from_dict(report.to_dict())["lr_positive"] == ratio
    assert isnan(he.metrics.lr_positive(counts(0, 0, 2, 90)))
    both = he.compare([1, 1, 0, 0], {"a": [1, 1, 0, 0], "b": [1, 0, 0, 0]}, metric="lr_positive")
    assert both.winner is None and "No winner" in str(both) and "nan" not in both.to_html()


@pytest.mark.parametrize("level", [0.8, 0.95, 0.999])
def test_each_share_leaves_its_tail_on_both_sides(level):
    report = he.evaluate_counts(counts(7, 3, 5, 20), level=level)
    fractions = {"accuracy": (27, 35), "precision": (7, 10), "recall": (7, 12)}
    fractions |= {"specificity": (20, 23), "npv": (20, 25), "flagged_share": (10, 35)}
    fractions |= {"false_positive_rate": (3, 23), "false_negative_rate": (5, 12)}
    for name, (hits, rows) in fractions.items():
        e = report[name]
        assert (e.numerator, e.denominator, e.value, e.level) == (hits, rows, hits / rows, level)
        assert at_least(hits, rows, e.low) == approx((1 - level) / 2)
        assert 1 - at_least(hits + 1, rows, e.high) == approx((1 - level) / 2)
    low, high = (f1 / (2 - f1) for f1 in limits(report["f1"]))
    assert [at_least(7, 15, low), 1 - at_least(8, 15, high)] == approx([(1 - level) / 2] * 2)


def test_the_ends():
    assert limits(he.evaluate_counts(counts(2, 4, 0, 14))["recall"]) == approx((sqrt(0.025), 1))
    assert limits(he.evaluate_counts(counts(0, 4, 1, 14))["recall"]) == approx((0, 0.975))
    assert limits(he.evaluate_counts(counts(1, 4, 0, 14))["recall"]) == approx((0.025, 1))
    assert limits(he.evaluate_counts(counts(2, 4, 0, 14))["f1"]) == approx((0.08, 0.87), abs=0.005)


@pytest.mark.slow
def test_the_tilted_dirichlet_against_the_standard_librarys_gammas():
    rng = Random(1)
    lows, highs = [], []
    for _ in range(20_000):
        a, b, c, d, u, v = (rng.gammavariate(shape, 1) for shape in (7, 3, 2, 12, 1, 1))
        lows.append(counts(a, b + u, c + v, d))
        highs.append(counts(a + u, b, c, d + v))
    report = he.evaluate_counts(counts(7, 3, 2, 12), costs=COSTS)
    for name in ("balanced_accuracy", "mcc", "kappa"):
        assert_tails(report[name], *(map(getattr(he.metrics, name), d) for d in (lows, highs)))
        assert report[name].numerator is report[name].denominator is None
    assert_tails(
        report["cost"], *([(10 * t.fn + t.fp) / t.total for t in d] for d in (highs, lows))
    )
    assert (report["cost"].numerator, report["cost"].denominator) == (23, 24)


@pytest.mark.parametrize("scale", [1000, 10**8])
def test_large_samples_meet_the_normal_interval(scale):
    def margin(rows):
        return 1.96 * sqrt(sum(0.8 * 0.2 / (n * scale) for n in rows)) / len(rows)

    two = he.evaluate_counts(counts(8 * scale, 6 * scale, 2 * scale, 24 * scale))
    grid = [[8, 1, 1], [4, 16, 0], [2, 4, 24]]
    three = he.evaluate_counts(matrix_of([[n * scale for n in row] for row in grid]))
    for report, rows in ((two, (10, 30)), (three, (10, 20, 30))):
        e = report["balanced_accuracy"]
        assert [0.8 - e.low, e.high - 0.8] == approx([margin(rows)] * 2, rel=0.06)


@pytest.mark.parametrize("level", [0.5, 0.95, 0.99, 0.999, 1 - 1e-7])
def test_limits_hold_at_any_level(level):
    """With this many negatives, balanced accuracy's limits are those of recall, halved."""
    report = he.evaluate_counts(counts(7, 0, 2, 10**9), level=level)
    expected = [(1 + end) / 2 for end in limits(report["recall"])]
    assert limits(report["balanced_accuracy"]) == approx(expected, abs=1e-6)


@pytest.mark.parametrize("negative", [1, 6])
@pytest.mark.parametrize("table", [(7, 3, 2, 12), (5, 1, 0, 30), (2, 9, 6, 4)])
@pytest.mark.parametrize("name", BOTH_CLASSES)
def test_a_ratio_of_both_classes_row_by_row(name, table, negative):
    y, said = rows_of(counts(*table))
    weights = [1 if true else negative for true in y]
    found = he.evaluate(y, said, weights=weights)[name]
    assert limits(found) == approx(count_limits(BOTH_CLASSES[name], y, said, weights), abs=1e-5)


def test_a_cell_with_enough_rows_shows_its_own_weight():
    """An audit checks all 200 flagged rows, and one in a hundred of the others."""
    y, said = rows_of(counts(180, 20, 2, 198))
    report = he.evaluate(y, said, weights=[1 if flag else 100 for flag in said])
    assert limits(report["precision"]) == approx((0.85, 0.94), abs=0.005)
    assert at_least(180, 200, report["precision"].low) == approx(0.025, abs=1e-3)
    # Recall rests on two heavy misses.
    assert report["recall"].low < 0.25 and report["recall"].high > 0.85


@pytest.mark.parametrize("rows", [1, 10**6, 10**15, 10**30])
def test_no_error_in_any_number_of_rows(rows):
    report = he.evaluate_counts(counts(rows, 0, 0, rows))
    assert limits(report["fpr"]) == approx((0, -expm1(log(0.025) / rows)), rel=1e-6, abs=0)
    for name in report:
        assert report[name].low <= report[name].value <= report[name].high


each_error_rate = pytest.mark.parametrize(
    "name, alias, opposite",
    [("false_positive_rate", "fpr", "specificity"), ("false_negative_rate", "fnr", "recall")],
)


@each_error_rate
@pytest.mark.parametrize("setting", ["", "weights", "groups", "prevalence"])
def test_an_error_rate_mirrors_its_opposite(name, alias, opposite, setting):
    y, fewer = rows_of(counts(40, 10, 10, 140))
    more = [flag if row % 5 else 1 - true for row, (true, flag) in enumerate(zip(y, fewer))]
    choices = {
        "weights": [1, 2, 7, 1] * 50,
        "groups": [row // 3 for row in range(200)],
        "prevalence": 0.01,
    }
    design = {setting: choices[setting]} if setting else {}
    good, bad = (he.evaluate(y, said, **design) for said in (fewer, more))

    def mirrored(estimate, origin):
        return approx([origin - end for end in (estimate.value, estimate.high, estimate.low)])

    def figures(estimate):
        return [estimate.value, *limits(estimate)]

    assert good[alias] == good[name] and figures(good[name]) == mirrored(good[opposite], 1)
    errors, hits = (
        he.compare(y, {"good": fewer, "bad": more}, metric=m, **design) for m in (alias, opposite)
    )
    assert errors.winner == hits.winner and errors.p_value == approx(hits.p_value)
    assert errors.difference.value < 0 and figures(errors.difference) == mirrored(
        hits.difference, 0
    )
    assert figures(bad.since(good)[name]) == mirrored(bad.since(good)[opposite], 0)


def test_false_positive_rates_get_mcnemars_and_fishers_tests():
    y = [1] * 10 + [0] * 40
    flags = {"few": [1] * 12 + [0] * 38, "many": [1] * 10 + [0] + [1] * 10 + [0] * 29}
    found = he.compare(y, flags, metric="fpr")
    assert found.winner == "few" and found.p_value == approx(2 * at_least(9, 10))
    # All ten false alarms are among the first 20 negatives.
    segments = he.evaluate(y, flags["many"]).by(["a"] * 30 + ["b"] * 20, metrics=["fpr"])
    fisher = 2 * comb(20, 10) / comb(40, 10)
    assert list(segments.p_values.values()) == approx([fisher] * 2)


def test_a_case_control_sample_at_the_real_prevalence():
    table = counts(90, 10, 10, 90)
    plain, report = he.evaluate_counts(table), he.evaluate_counts(table, prevalence=0.01)
    precision = report["precision"]
    assert precision.value == approx(0.009 / (0.009 + 0.099))

    assert (precision.low, precision.high) == approx((0.048, 0.157), abs=0.003)
    for name in ("recall", "specificity", "balanced_accuracy", "lr_positive"):
        assert (report[name].low, report[name].high) == approx((plain[name].low, plain[name].high))
    assert report.verdict.skill_p == plain.verdict.skill_p
    assert plain.verdict.beats_baselines and not report.verdict.beats_baselines
    assert "reweighted to 1%" in flat(report) and report.prevalence == 0.01
    y, scores = scored_rows(0)
    at_share, as_seen = (
        he.evaluate(y, scores=scores, prevalence=0.01),
        he.evaluate(y, scores=scores),
    )
    assert at_share["roc_auc"].low == approx(as_seen["roc_auc"].low)


def test_a_few_light_rows_do_not_hide_heavy_ones():
    # The negatives show that a row can weigh 50, so an unseen miss may, and not just 1 or 2.
    y, weights = [1, 1] + [0] * 40, [1, 2] + [1] * 36 + [50] * 4
    assert he.evaluate(y, [0] * 42, weights=weights)["npv"].low < 0.6
    # Positives of one weight were sampled so, and have shown it.
    assert he.evaluate(y, [0] * 42, weights=[1, 1, *weights[2:]])["npv"].low > 0.9
