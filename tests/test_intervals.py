from collections import Counter
from fractions import Fraction
from itertools import product
from math import comb, inf, isnan, prod, sqrt
from random import Random

import pytest
from pytest import approx
from support import COSTS, FRAUD, assert_tails, at_least, counts, matrix_of

import honesteval as he
from honesteval._numerics import distributions
from honesteval._numerics.formulas import bounded


def limits(estimate):
    return estimate.low, estimate.high


@pytest.mark.parametrize("level", [0.8, 0.95, 0.999])
def test_each_share_leaves_its_tail_on_both_sides(level):
    report = he.evaluate_counts(counts(7, 3, 5, 20), level=level)
    fractions = {"accuracy": (27, 35), "precision": (7, 10), "recall": (7, 12)}
    for name, (hits, rows) in {**fractions, "specificity": (20, 23), "npv": (20, 25)}.items():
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


def test_many_classes_against_a_bootstrap():
    grid = [[300, 60, 40], [30, 150, 20], [50, 10, 140]]
    report, rng = he.evaluate_counts(matrix_of(grid)), Random(0)
    redrawn = [matrix_of([[rng.gammavariate(n, 1) for n in r] for r in grid]) for _ in range(2000)]
    for name, metric in {
        "mcc": he.metrics.mcc,
        "kappa": he.metrics.kappa,
        "macro_f1": lambda m: he.metrics.f1(m, average="macro"),
        "macro_precision": lambda m: he.metrics.precision(m, average="macro"),
        "macro_recall": lambda m: he.metrics.recall(m, average="macro"),
    }.items():
        values = sorted(map(metric, redrawn))
        assert limits(report[name]) == approx((values[50], values[-50]), abs=0.004)
    assert (report["accuracy"].numerator, report["accuracy"].denominator) == (590, 800)


def test_macro_f1_covers_with_many_tiny_classes():
    """Each row is right with chance 0.7, so the true macro F1 is 0.7."""
    rng = Random(0)
    truth = [rng.randrange(1000) for _ in range(2000)]
    said = [label if rng.random() < 0.7 else rng.randrange(1000) for label in truth]
    estimate = he.evaluate(truth, said)["macro_f1"]
    assert estimate.value < 0.65 and 0.7 < estimate.high < 0.76


@pytest.mark.parametrize("seed", range(40))
def test_no_interval_leaves_its_range_misses_its_value_or_has_no_width(seed):
    rng = Random(seed)
    cells = [rng.choice([0, 0, 1, 2, 30, 10**10]) for _ in range(9)]
    cells[seed % 4] += 1
    reports = (
        he.evaluate_counts(counts(*cells[:4]), costs=COSTS),
        he.evaluate_counts(matrix_of([cells[:3], cells[3:6], cells[6:]])),
    )
    ranges = {"cost": (0, 10), "lr_positive": (0, inf), "lr_negative": (0, inf)}
    ranges |= dict.fromkeys(("mcc", "kappa", "youden"), (-1, 1))
    for report in reports:
        for name in report:
            e, (lowest, highest) = report[name], ranges.get(name, (0, 1))
            if isnan(e.value):
                assert isnan(e.low) and isnan(e.high)
                continue
            assert lowest <= e.low <= e.value <= e.high <= highest and e.low < e.high
            # Chance alone could add a tenth of a row to any cell that holds some.
            for table in with_a_tenth_more(report.counts):
                nearby = value_of(name, table)
                assert e.low - 1e-12 <= nearby <= e.high + 1e-12, name


def with_a_tenth_more(table):
    if isinstance(table, he.Counts):
        cells = table.to_dict()
        return [he.Counts(**{**cells, cell: n + 0.1}) for cell, n in cells.items() if n]
    cells, labels = table.cells, table.labels
    return [he.ConfusionMatrix({**cells, c: n + 0.1}, labels=labels) for c, n in cells.items()]


def value_of(name, table):
    if name == "cost":
        return he.metrics.cost(table, COSTS) / table.total
    if name.startswith("macro_"):
        return getattr(he.metrics, name.removeprefix("macro_"))(table, average="macro")
    return getattr(he.metrics, name)(table)


def test_an_estimate_prints():
    recall = he.evaluate_counts(FRAUD)["recall"]
    assert (float(recall), f"{recall:.2f}") == (0.8, "0.80")
    assert f"{recall}" == "0.800 (80/100; 95% interval 0.708 to 0.873)"
    never = he.evaluate_counts(counts(0, 0, 1, 1))["precision"]
    assert (f"{never:.2f}", str(never)) == ("undefined", "undefined (0/0)")


@pytest.mark.parametrize("seed", range(40))
def test_tails_against_exact_fractions(seed):
    rng = Random(seed)
    a, b, c, d = (rng.choice([0, 1, 2, 9, 60]) for _ in range(4))
    ways = sum(comb(a + c, k) * comb(b + d, a + b - k) for k in range(a, a + b + 1))
    assert distributions.hypergeometric_tail(a, b, c, d) == approx(
        ways / comb(a + b + c + d, a + b), rel=1e-9, abs=0
    )
    assert distributions.binomial_tail(a, b, 0.25) == approx(
        float(at_least(a, a + b, Fraction(1, 4))), rel=1e-9, abs=0
    )


def test_an_estimate_rounds_as_its_value():
    precision = he.evaluate_counts(FRAUD)["precision"]
    assert (round(precision, 2), round(precision)) == (0.67, 1)


@pytest.mark.parametrize("recall", [0.4, 0.7, 0.95])
def test_many_classes_cover_by_an_exact_sum_over_outcomes(recall):
    """Three classes of six rows, each of which errs towards the next."""
    covered, width = Counter(), 0
    truths = {"balanced_accuracy": recall, "macro_f1": recall, "kappa": (3 * recall - 1) / 2}
    for a, b, c in product(range(7), repeat=3):
        chance = prod(comb(6, k) * recall**k * (1 - recall) ** (6 - k) for k in (a, b, c))
        report = he.evaluate_counts(matrix_of([[a, 6 - a, 0], [0, b, 6 - b], [6 - c, 0, c]]))
        for name, truth in truths.items():
            covered[name] += chance * (report[name].low <= truth <= report[name].high)
        exact, own = limits(report["accuracy"]), limits(report["balanced_accuracy"])
        width += chance * (own[1] - own[0]) / (exact[1] - exact[0])
    assert min(covered[name] for name in truths) > 0.95
    # With equal classes it is accuracy, whose exact interval is the yardstick.
    assert 0.9 < width < 1.25


def test_drawn_limits_widen_up_to_a_stated_level_and_are_undefined_past_it():
    """With this many negatives, balanced accuracy's limits are those of recall, halved."""
    for level in (0.5, 0.95, 0.99, 0.999):
        report = he.evaluate_counts(counts(7, 0, 2, 10**9), level=level)
        expected = [(1 + end) / 2 for end in limits(report["recall"])]
        assert limits(report["balanced_accuracy"]) == approx(expected, abs=0.002)
    report = he.evaluate_counts(FRAUD, level=1 - 1e-7)
    assert isnan(report["mcc"].low) and report["mcc"].value > 0.7 > report["recall"].low > 0.5


def test_an_interval_too_narrow_for_floats_still_has_width():
    assert bounded(0.5, (0.5, 0.5)) == (0.5 - 2**-54, 0.5 + 2**-53)
    assert bounded(1.0, (1.0, 1.0)) == (1 - 2**-53, 1)


def test_classes_of_one_row_have_intervals():
    report = he.evaluate_counts(matrix_of([[1, 0, 0], [1, 0, 0], [0, 0, 1]]))
    for name in ("mcc", "kappa", "macro_f1", "macro_recall"):
        assert report[name].low < report[name].value < report[name].high
    two_rows = he.evaluate(list("ab"), list("ab"), labels=list("abc"))
    assert two_rows["mcc"].low < 0 and two_rows["mcc"].high == 1
