from fractions import Fraction
from itertools import product
from math import comb, inf, isnan, sqrt
from random import Random
from statistics import fmean

import pytest
from pytest import approx
from support import COSTS, FRAUD, assert_tails, at_least, counts, matrix_of

import honesteval as he
from honesteval._stats import distributions, two_classes
from honesteval._stats.formulas import bounded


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
    for report in reports:
        for name in report:
            e, (lowest, highest) = (
                report[name],
                {
                    "cost": (0, 10),
                    "mcc": (-1, 1),
                    "kappa": (-1, 1),
                    "youden": (-1, 1),
                    "lr_positive": (0, inf),
                    "lr_negative": (0, inf),
                }.get(name, (0, 1)),
            )
            if isnan(e.value):
                assert isnan(e.low) and isnan(e.high)
            else:
                assert lowest <= e.low <= e.value <= e.high <= highest and e.low < e.high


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


def of_tables(name, tables):
    if name != "kappa":
        return fmean(getattr(he.metrics, name[6:])(he.Counts(**table)) for table in tables)
    true, said = ([t["tp"] + t[cell] for t in tables] for cell in ("fn", "fp"))
    chance = sum(a * b for a, b in zip(true, said))
    right = sum(t["tp"] for t in tables) * (sum(true) + sum(said)) / 2
    return (right - chance) / (sum(true) * sum(said) - chance)


def jackknife_beta(grid, name):
    """The documented steps, with every effect found by computing the metric afresh."""
    size, rows, lowest = len(grid), sum(map(sum, grid)), -(name == "kappa")
    tables = [matrix_of(grid).one_vs_rest(label).to_dict() for label in "abcd"[:size]]
    value = (of_tables(name, tables) - lowest) / (1 - lowest)

    def change(table, cell, step):
        moved = [{**t, cell: t[cell] + step} if t is table else t for t in tables]
        return (of_tables(name, moved) - of_tables(name, tables)) / (1 - lowest)

    variance = 0
    for t, p in product(range(size), repeat=2):
        touched = [(t, "tp")] if t == p else [(t, "fn"), (p, "fp")]
        if grid[t][p]:
            variance += grid[t][p] * sum(change(tables[c], cell, -1) for c, cell in touched) ** 2
    held = [(table, cell) for table in tables for cell in ("tp", "fp", "fn") if table[cell]]
    bias = sum(t[cell] * (change(t, cell, 1) + change(t, cell, -1)) / 2 for t, cell in held)
    worst = sum(min(change(table, cell, 1) for table in tables) for cell in ("fp", "fn"))
    best = max(change(table, "tp", 1) for table in tables)
    doubt = sum((2 * t["tp"] + t["fp"] + t["fn"] + 1) ** -2 for t in tables) / size / 2
    one_row = 1 / (rows + 1) / (1 - lowest)
    for tail, shift, row in (
        (0.025, -max(bias, 0), min(worst, -value * one_row)),
        (0.975, max(-bias, 0) + doubt * (name == "macro_f1"), max(best, (1 - value) * one_row)),
    ):
        mean = value + shift + row
        weight = mean * (1 - mean) / (variance + row**2) - 1
        share = distributions.beta_quantile(tail, mean * weight, (1 - mean) * weight)
        yield lowest + (1 - lowest) * share


@pytest.mark.parametrize("name", ["macro_recall", "macro_precision", "macro_f1", "kappa"])
@pytest.mark.parametrize(
    "grid",
    [
        [[6, 1, 1], [1, 6, 1], [1, 1, 6]],
        [[2, 0, 1], [3, 9, 0], [1, 4, 30]],
        [[2, 3, 3, 3], [3, 2, 3, 3], [3, 3, 2, 3], [3, 3, 3, 2]],
    ],
)
def test_many_classes_follow_the_documented_steps(grid, name):
    assert limits(he.evaluate_counts(matrix_of(grid))[name]) == approx(
        tuple(jackknife_beta(grid, name))
    )


def test_a_hundred_draws_fall_in_each_tail():
    sizes = [len(two_classes._draw([1], level)[0]) for level in (0.5, 0.95, 0.99, 0.99999)]
    assert sizes == [4000, 4000, 20_000, 200_000]
    assert two_classes._tails(range(1, 4001), range(1, 4001), 0.95) == (100, 3901)
    assert two_classes._tails(range(10), range(10), 1 - 1e-12) == (0, 9)


def test_an_interval_too_narrow_for_floats_still_has_width():
    assert bounded(0.5, (0.5, 0.5)) == (0.5 - 2**-54, 0.5 + 2**-53)
    assert bounded(1.0, (1.0, 1.0)) == (1 - 2**-53, 1)


def test_classes_of_one_row_have_intervals():
    report = he.evaluate_counts(matrix_of([[1, 0, 0], [1, 0, 0], [0, 0, 1]]))
    for name in ("mcc", "kappa", "macro_f1", "macro_recall"):
        assert report[name].low < report[name].value < report[name].high
    two_rows = he.evaluate(list("ab"), list("ab"), labels=list("abc"))
    assert two_rows["mcc"].low < 0 and two_rows["mcc"].high == 1
