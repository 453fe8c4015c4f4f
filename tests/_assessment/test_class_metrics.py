from collections import Counter
from itertools import product
from math import comb, isnan, prod
from random import Random

import pytest
from cases.grouped_scores import RATIOS, by_group, t_test
from plain import grouped_rows, limits
from pytest import approx
from support import matrix_of

import honesteval as he
from honesteval._stats.distributions import beta_quantile


def test_each_of_many_grouped_classes_is_that_class_against_the_rest():
    groups, y, table = grouped_rows(5, classes=3, count=200)
    said, weights = [row.index(max(row)) for row in table], [1 + g % 2 for g in groups]
    report = he.evaluate(y, said, groups=groups, weights=weights)
    for c in range(3):
        flags = ([label == c for label in column] for column in (y, said))
        alone = he.evaluate(*flags, groups=groups, weights=weights)
        for name in RATIOS:
            assert limits(report.per_class[c][name]) == approx(limits(alone[name]), abs=1e-6)
    saved = ([w * ((t == p) - (t == c)) for t, p, w in zip(y, said, weights)] for c in range(3))
    expected = max(t_test(by_group(groups, own)) for own in saved)
    ungrouped = he.evaluate(y, said, weights=weights).verdict.baseline_p
    assert report.verdict.baseline_p == approx(expected, 1e-6, 0) and expected > ungrouped


def test_the_unseen_row_of_many_classes_is_of_the_heaviest():
    y, said = list("a" * 20 + "b" * 5 + "c" * 5), list("a" * 16 + "b" * 9 + "c" * 5)
    found = he.evaluate(y, said, weights=[1] * 25 + [6] * 5)["accuracy"]
    # Hits weigh 51 with squares of 201. Misses, with one more of weight 6, have 10 and 40.
    q = beta_quantile(0.025, 51**2 / 201, 10**2 / 40)
    assert found.low == approx(201 / 51 * q / (201 / 51 * q + 4 * (1 - q)))
    q = beta_quantile(0.975, 57**2 / 237, 4)
    assert found.high == approx(237 / 57 * q / (237 / 57 * q + 1 - q))


def test_invalid_answers_are_a_column_of_the_matrix():
    y, said = list("abc") * 30, list("abc" * 20 + "bca" * 4 + "z" * 18)
    as_wrong = he.evaluate(y, said, invalid="wrong")
    as_class = he.evaluate(y, said, labels=list("abcz"))
    for name in ("mcc", "kappa"):
        assert limits(as_wrong[name]) == approx(limits(as_class[name]))


def test_macro_precision_has_one_definition():
    never_said = matrix_of([[2, 0, 0], [0, 2, 0], [2, 0, 0]])
    assert isnan(he.evaluate_counts(never_said)["macro_precision"].value)
    assert isnan(he.metrics.precision(never_said, average="macro"))


@pytest.mark.slow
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


@pytest.mark.parametrize("recall", [0.4, 0.7, 0.95])
@pytest.mark.slow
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


def test_classes_of_one_row_have_intervals():
    report = he.evaluate_counts(matrix_of([[1, 0, 0], [1, 0, 0], [0, 0, 1]]))
    for name in ("mcc", "kappa", "macro_f1", "macro_recall"):
        assert report[name].low < report[name].value < report[name].high
    two_rows = he.evaluate(list("ab"), list("ab"), labels=list("abc"))
    assert two_rows["mcc"].low < 0 and two_rows["mcc"].high == 1
