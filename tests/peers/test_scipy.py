from itertools import product
from math import inf, log, sqrt

import mpmath
import plain
import pytest
from cases.grouped_scores import BOTH_CLASSES
from plain import limits
from pytest import approx
from scipy import stats
from support import counts, rows_of, scored_rows

import honesteval as he
from honesteval._stats import distributions
from honesteval._stats.formulas import TwoByTwo
from honesteval._stats.weights import chance_unrelated, weigh

SIZES = [0, 1, 2, 7, 100, 12_345, 10**6, 10**8, 10**10]


@pytest.mark.parametrize("a, b", list(product([0.001, 0.5, *SIZES[1:]], repeat=2)))
@pytest.mark.parametrize("p", [0.0005, 0.025, 0.975])
def test_beta_quantile(p, a, b):
    expected = stats.beta.ppf(p, a, b)
    assert distributions.beta_quantile(p, a, b) == approx(expected, rel=1e-7, abs=1e-300)


@pytest.mark.parametrize("wins, losses", list(product(SIZES, repeat=2)))
@pytest.mark.parametrize("sigmas", [-2, 0.3, 5])
def test_binomial_tail(wins, losses, sigmas):
    rows = wins + losses
    centre = (wins + 1) / (rows + 2)
    p = min(
        max(centre - sigmas * sqrt(centre * (1 - centre) / (rows + 1)), centre / 9),
        (8 + centre) / 9,
    )
    assert distributions.binomial_tail(wins, losses, p) == approx(
        stats.binom.sf(wins - 1, rows, p), rel=1e-6, abs=0
    )


def tables():
    for positives, flagged, rows in product(SIZES, repeat=3):
        if max(positives, flagged) <= rows and rows:
            mean = positives * flagged / rows
            spread = sqrt(mean * (1 - positives / rows) * (1 - flagged / rows))
            for sigmas in (-1, 2, 6):
                a = round(mean + sigmas * (spread + 0.5))
                a = min(max(a, 0, positives + flagged - rows), positives, flagged)
                yield a, flagged - a, positives - a, rows - positives - flagged + a


def exact_tail(a, b, c, d):
    """The sum's first term to 40 digits, and the rest by ratios."""
    with mpmath.workdps(40):
        ways = mpmath.binomial(a + c, a) * mpmath.binomial(b + d, b)
        first = ways / mpmath.binomial(a + b + c + d, a + b)
    term = total = 1.0
    while term > 1e-18 * total:
        term *= b * c / ((a + 1) * (d + 1))
        total += term
        a, b, c, d = a + 1, b - 1, c - 1, d + 1
    return float(first * total)


@pytest.mark.parametrize("a, b, c, d", sorted({*tables(), (2_500_060_000, *[2_500_000_000] * 3)}))
def test_hypergeometric_tail(a, b, c, d):
    ours = distributions.hypergeometric_tail(a, b, c, d)
    assert ours == approx(exact_tail(a, b, c, d), rel=1e-8, abs=0)
    # SciPy works from log-gammas, and so keeps fewer digits on the largest tables.
    rows = a + b + c + d
    assert ours == approx(
        stats.hypergeom.sf(a - 1, rows, a + c, a + b), rel=1e-8 + rows * 1e-13, abs=0
    )


@pytest.mark.parametrize("t, degrees", list(product([-3, 0, 0.1, 2, 30], [1, 2.5, 11, 10**6])))
def test_t_and_normal(t, degrees):
    p = stats.t.sf(t, degrees)
    assert distributions.t_tail(t, degrees) == approx(p, rel=1e-8, abs=0)
    assert distributions.normal_tail(t) == approx(stats.norm.sf(t), rel=1e-10, abs=0)
    assert distributions.normal_quantile(p) == approx(stats.norm.ppf(p), abs=1e-9)


def f_quantile(p, a, b):
    return stats.f.ppf(p, 2 * a, 2 * b)


@pytest.mark.parametrize("a, b", list(product([0.5, 1, 1.2, 7, 9999, 10**6], repeat=2)))
@pytest.mark.parametrize("p", [0.0005, 0.025, 0.975])
def test_a_ratio_of_gammas_is_snedecors_f(p, a, b):
    found = distributions.log_gamma_ratio_quantile(p, a, b)
    assert found == approx(log(f_quantile(p, a, b)), rel=1e-6, abs=1e-9)


@pytest.mark.parametrize("p, shape", list(product([0.025, 0.975], [0.5, 7, 9999])))
def test_over_a_constant_it_is_a_gamma(p, shape):
    expected = log(stats.gamma.ppf(p, shape) / shape)
    assert distributions.log_gamma_ratio_quantile(p, shape, inf) == approx(expected, rel=1e-6)
    assert distributions.log_gamma_ratio_quantile(1 - p, inf, shape) == approx(-expected, rel=1e-6)


def clopper_pearson(hits, misses, level):
    tail = (1 - level) / 2
    return (
        stats.beta.ppf(tail, hits, misses + 1) if hits else 0,
        stats.beta.isf(tail, hits + 1, misses) if misses else 1,
    )


@pytest.mark.parametrize("level", [0.5, 0.95, 0.9999])
def test_every_plain_share_and_f1_has_clopper_and_pearsons_limits(level):
    for tp, fp, fn, tn in list(product([0, 1, 7, 10**6], repeat=4))[1:]:
        report = he.evaluate_counts(counts(tp, fp, fn, tn), level=level)
        for name, (hits, misses) in {
            "accuracy": (tp + tn, fp + fn),
            "precision": (tp, fp),
            "recall": (tp, fn),
            "specificity": (tn, fp),
            "npv": (tn, fn),
            "false_positive_rate": (fp, tn),
            "false_negative_rate": (fn, tp),
            "flagged_share": (tp + fp, fn + tn),
            "f1": (tp, fp + fn),
        }.items():
            if hits + misses:
                ends = clopper_pearson(hits, misses, level)
                expected = [2 * j / (1 + j) for j in ends] if name == "f1" else ends
                assert limits(report[name]) == approx(expected, rel=1e-7, abs=0), (
                    name,
                    report.counts,
                )


@pytest.mark.parametrize("name", BOTH_CLASSES)
def test_a_ratio_of_counts_row_by_row_with_scipys_f(name):
    y, said = rows_of(counts(9, 4, 2, 25))
    expected = plain.count_limits(BOTH_CLASSES[name], y, said, [1] * len(y), f_quantile)
    assert limits(he.evaluate(y, said)[name]) == approx(expected, abs=1e-5)


def test_roc_auc_row_by_row_with_scipys_f():
    y, scores = scored_rows(2, rows=40)
    found = he.rank(y, scores).roc_auc_interval()
    rows = plain.effects(lambda weights: plain.auc(y, scores, weights), [1] * len(y))
    expected = [
        plain.faded_limit(p, found.value, rows, sum(y), 0.5, quantile=f_quantile)
        for p in (0.025, 0.975)
    ]
    assert limits(found) == approx(expected, abs=1e-6)


@pytest.mark.parametrize("p, degrees", list(product([1e-6, 0.025], [1, 2.5, 11, 10**6])))
def test_t_quantile(p, degrees):
    assert distributions.t_quantile(p, degrees) == approx(stats.t.ppf(p, degrees), rel=1e-5)


@pytest.mark.parametrize("table", [(3, 1, 1, 9), (80, 40, 20, 9860), (1, 30, 9, 60), (5, 0, 0, 5)])
def test_the_weighted_test_of_skill_is_fishers_for_equal_weights(table):
    weights, squares = (TwoByTwo(*(n * 0.3**power for n in table)) for power in (1, 2))
    expected = stats.fisher_exact([table[:2], table[2:]], alternative="greater").pvalue
    assert chance_unrelated(weigh(weights, squares)) == approx(expected, rel=1e-6, abs=0)
