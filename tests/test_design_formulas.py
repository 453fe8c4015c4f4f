"""Weights and groups, against the formulas worked row by row."""

from math import hypot, log, sqrt
from random import Random
from statistics import fmean, median_low, stdev

import plain
import pytest
from plain import beta_limits, cells, design_effect, effects, grouped_rows, limits
from pytest import approx
from support import Echo, at_least, counts, rows_of, scored_rows

import honesteval as he
from honesteval._inference.influence import influence_of
from honesteval._metrics.catalogue import LOG_LOSS
from honesteval._numerics.distributions import beta_quantile, gamma_quantile, normal_tail, t_tail
from honesteval._numerics.formulas import Table
from honesteval._numerics.lattice import lattice_columns
from honesteval._numerics.significance import skill_p
from honesteval._numerics.weights import WeightMoments, chance_behind, chance_unrelated, weigh

RATIOS = {
    "recall": lambda tp, fp, fn, tn: tp / (tp + fn),
    "specificity": lambda tp, fp, fn, tn: tn / (tn + fp),
    "precision": lambda tp, fp, fn, tn: tp / (tp + fp),
    "npv": lambda tp, fp, fn, tn: tn / (tn + fn),
    "accuracy": lambda tp, fp, fn, tn: (tp + tn) / (tp + fp + fn + tn),
}


def weighted_table(*each):
    """From each cell's weights."""
    return weigh(*(Table(*(sum(w**n for w in own) for own in each)) for n in (1, 2, 0)))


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


def two_classes(seed, count=16):
    groups, y, table = grouped_rows(seed, count=count)
    scores = [row[1] for row in table]
    return groups, y, scores, [int(score >= 0.5) for score in scores]


def effect_of(result, name):
    return result.estimates.limits.design_effect(result.estimates.metric(name), result[name].value)


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("name", RATIOS)
def test_the_design_effect_of_a_share(name, seed):
    groups, y, _, said = two_classes(seed)
    ones, ratio = [1] * len(y), RATIOS[name]
    fuller = [cell + 1 for cell in cells(y, said, ones)]
    tp, fp, fn, tn = (abs(u / n) for u, n in zip(effects(lambda t: ratio(*t), fuller), fuller))
    largest = [(y, max(tp, fn)), ([1 - t for t in y], max(fp, tn))]
    rows = effects(lambda w: ratio(*cells(y, said, w)), ones)
    expected = design_effect(rows, groups, ones, [own for own in largest if own[1]])
    found = he.evaluate(y, said, groups=groups)[name]
    hits, misses = found.numerator / expected, (found.denominator - found.numerator) / expected
    by_hand = beta_quantile(0.025, hits, misses + 1), beta_quantile(0.975, hits + 1, misses)
    assert limits(found) == approx(by_hand, abs=1e-5)


@pytest.mark.parametrize("prevalence", [None, 0.1])
@pytest.mark.parametrize("name", ["roc_auc", "average_precision", "brier", "log_loss", "precision"])
def test_each_rows_effect_is_the_metrics_slope(name, prevalence):
    groups, y, scores, said = (column[:40] for column in two_classes(2))
    weights = [1 + row % 3 for row in range(40)]

    def metric(weights):
        positives = sum(w for t, w in zip(y, weights) if t)
        if prevalence:
            factors = (1 - prevalence) / (sum(weights) - positives), prevalence / positives
            weights = [w * factors[t] for t, w in zip(y, weights)]
        if name in RATIOS:
            return RATIOS[name](*cells(y, said, weights))
        return getattr(plain, name.removeprefix("roc_"))(y, scores, weights)

    design = {"weights": weights, "prevalence": prevalence, "groups": groups}
    evidence = he.evaluate(y, scores=scores, **design).estimates.evidence
    chosen = he.compare(
        y, scores={"a": scores, "b": scores}, thresholds={"a": 0.5, "b": 0.5}, metric=name
    ).measure
    found, expected = influence_of(chosen, evidence, metric(weights)), effects(metric, weights)
    by_class = [u for c in (1, 0) for t, u in zip(y, expected) if t == c]
    assert [*found.rows[0], *found.rows[1]] == approx(by_class, abs=1e-6)


def test_the_design_effect_of_scores():
    groups, y, scores, _ = two_classes(3)
    weights, classes = [1 + row % 3 for row in range(len(y))], [y, [1 - t for t in y]]
    own = [[w for w, flag in zip(weights, flags) if flag] for flags in classes]
    typical = [sum(w * w for w in each) / sum(each) for each in own]
    report = he.evaluate(y, scores=scores, groups=groups, weights=weights)
    auc = report["roc_auc"].value
    largest = [max(auc, 1 - auc) * row / sum(each) for row, each in zip(typical, own)]
    rows = effects(lambda w: plain.auc(y, scores, w), weights)
    expected = design_effect(rows, groups, weights, [*zip(classes, largest)])
    assert effect_of(report, "roc_auc") == approx(expected, 1e-5)
    # Imagined rows have the worst loss, and fill only so much of a group as a usual error would.
    worst = max(-log(s if t else 1 - s) for t, s in zip(y, scores))
    usual = median_low(-log(min(s, 1 - s)) for s in scores)
    clump = plain.squared_sums(groups, weights) / sum(w * w for w in weights) * usual / worst
    largest = [*zip(classes, (worst * row / sum(weights) for row in typical))]
    rows = effects(lambda w: plain.log_loss(y, scores, w), weights)
    found = report.estimates.limits.design_effect(LOG_LOSS, plain.log_loss(y, scores, weights))
    assert found == approx(design_effect(rows, groups, weights, largest, clump), 1e-5)


def test_the_mean_auc_of_many_classes():
    groups, y, table = grouped_rows(4, classes=3)
    ones, sizes = [1] * len(y), [y.count(c) for c in range(3)]
    rows = [0] * len(y)
    for c, size in enumerate(sizes):
        flags, column = [int(t == c) for t in y], [row[c] for row in table]
        own = effects(lambda w, flags=flags, column=column: plain.auc(flags, column, w), ones)
        unbiased = [u * sqrt(size / (size - 1)) if f else u for u, f in zip(own, flags)]
        rows = [total + u / 3 for total, u in zip(rows, unbiased)]
    new_row, variance = 1 / (3 * (min(sizes) + 1)), sum(u * u for u in rows)
    of_a_class = max(
        plain.squared_sums(groups, [t == c for t in y]) * min(sizes) / size**2
        for c, size in enumerate(sizes)
    )
    clump = max(of_a_class, plain.squared_sums(groups, ones) / len(y) ** 2 / new_row)
    for ids, d in (None, 1), (groups, design_effect(rows, groups, ones, [(ones, new_row)], clump)):
        found = he.evaluate(y, scores=table, groups=ids)["roc_auc"]
        moves = new_row * d * found.value, new_row * d * (1 - found.value)
        assert limits(found) == approx(beta_limits(found.value, variance * d, *moves), abs=1e-5)


def t_test(sums):
    p = t_tail(fmean(sums) / stdev(sums) * sqrt(len(sums)), len(sums) - 1)
    return max(p, 0.5 ** len(sums))


def by_group(groups, values):
    return [sum(v for g, v in zip(groups, values) if g == own) for own in set(groups)]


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


def test_repeating_the_same_folds_adds_nothing():
    groups, y, scores, _ = two_classes(6)
    folds = list(he.split.kfold(y, 2, groups=groups))
    once, twice = (
        he.cross_validate(Echo, scores, y, folds=folds * n, groups=groups) for n in (1, 2)
    )
    for name in ("recall", "specificity", "mcc", "roc_auc", "average_precision"):
        assert limits(twice[name]) == approx(limits(once[name]), abs=1e-6)
    assert twice.verdict.skill_p == approx(once.verdict.skill_p)
    assert twice.verdict.baseline_p == approx(once.verdict.baseline_p)
    assert twice.calibration().worst == approx(once.calibration().worst)
    levels = [cv.calibration()["observed_over_expected"] for cv in (once, twice)]
    assert [own.numerator for own in levels] == [sum(y)] * 2
    assert [own.denominator for own in levels] == approx([sum(scores)] * 2)
    for name, estimate in dict(once.calibration()).items():
        found = twice.calibration()[name]
        assert (found.value, *limits(found)) == approx(
            (estimate.value, *limits(estimate)), nan_ok=True
        )


@pytest.mark.parametrize("repeats", [1, 2])
@pytest.mark.parametrize("classes", [2, 3])
def test_folds_halve_the_evidence_in_scores_and_differences(classes, repeats):
    """So two folds that hold the same rows are worth those rows once."""
    _, y, table = grouped_rows(7, classes)
    weights, halves = [5 - 2 * t for t in y], [range(len(y)), range(len(y), 2 * len(y))]
    tables = {"a": table, "b": [*table[5:], *table[:5]], "c": table[::-1]}
    setting = {"folds": [halves, halves[::-1]] * repeats, "weights": weights * 2}
    results = {
        n: he.cross_validate(Columns, own * 2, y * 2, **setting) for n, own in tables.items()
    }
    once = {
        n: he.evaluate(y, Columns().predict(t), scores=t, weights=weights, labels=range(classes))
        for n, t in tables.items()
    }
    for name in ("roc_auc", "average_precision")[: 4 - classes]:
        assert limits(results["a"][name]) == approx(limits(once["a"][name]), abs=0.002)
    for name in ("roc_auc", "accuracy", "brier"):
        found, expected = (
            he.compare_results(own, metric=name, against="b") for own in (results, once)
        )
        assert limits(found.differences["a"]) == approx(
            limits(expected.differences["a"]), abs=0.002
        )


class Columns:
    """Each row of X is its own probabilities."""

    def fit(self, X, y):
        self.classes_ = sorted(set(y))

    def predict_proba(self, X):
        return X

    def predict(self, X):
        return [row.index(max(row)) for row in X]


def test_grouped_skill_is_a_t_test_on_the_groups():
    groups, y, _, said = two_classes(8)
    agreement = [(t - fmean(y)) * (p - fmean(said)) for t, p in zip(y, said)]
    expected = t_test(by_group(groups, agreement))
    assert he.evaluate(y, said).verdict.skill_p < expected
    assert he.evaluate(y, said, groups=groups).verdict.skill_p == approx(expected)


def test_groups_cost_a_class_s_own_share_the_same_at_any_prevalence():
    groups, y, _, said = two_classes(0)
    reports = [he.evaluate(y, said, groups=groups, prevalence=p) for p in (None, 0.01, 0.9)]
    assert len({round(effect_of(report, "recall"), 6) for report in reports}) == 1
    assert len({round(effect_of(report, "accuracy"), 6) for report in reports}) == 3


def test_the_unseen_row_of_many_classes_is_of_the_heaviest():
    y, said = list("a" * 20 + "b" * 5 + "c" * 5), list("a" * 16 + "b" * 9 + "c" * 5)
    found = he.evaluate(y, said, weights=[1] * 25 + [6] * 5)["accuracy"]
    # Hits weigh 51 with squares of 201. Misses, with one more of weight 6, have 10 and 40.
    q = beta_quantile(0.025, 51**2 / 201, 10**2 / 40)
    assert found.low == approx(201 / 51 * q / (201 / 51 * q + 4 * (1 - q)))
    q = beta_quantile(0.975, 57**2 / 237, 4)
    assert found.high == approx(237 / 57 * q / (237 / 57 * q + 1 - q))


@pytest.mark.parametrize("shape", [0.2, 1, 7, 30, 31, 500])
def test_the_lattice_holds_a_gammas_quantiles(shape):
    for level, size in (0.95, 1021), (0.99, 8191):
        (column,) = lattice_columns([WeightMoments(3 * shape, 9 * shape)], level)
        assert len(column) == size
        for place in (size // 4, size // 2, size - 26):
            exact = gamma_quantile((place + 0.5) / size, 3 * shape, 9 * shape)
            assert sorted(column)[place] == approx(exact, rel=0.002)


def test_heavy_negatives_widen_average_precision():
    y, scores = scored_rows(0, rows=120, share=0.4)
    weights, cuts = [2 if t else 8 for t in y], sorted(s for t, s in zip(y, scores) if t)[::-1]
    found = he.rank(y, scores, weights=weights).average_precision_interval()
    value, excess, rows = found.value, sqrt(1 - 2 / 8), len(cuts)

    def with_alarms(with_pseudo, chance):
        shapes = [with_pseudo + sum(s > cut for t, s in zip(y, scores) if not t) for cut in cuts]
        alarms = [gamma_quantile(chance, 8 * n, 64 * n) for n in shapes]
        return fmean(2 * tp / (2 * tp + fp) for tp, fp in enumerate(alarms, 1))

    hits, misses = rows * value, rows * (1 - value)
    low, high = beta_quantile(0.025, hits, misses + 1), beta_quantile(0.975, hits + 1, misses)
    fall, rise = value - with_alarms(1, 0.975), with_alarms(0, 0.025) - value
    expected = value - hypot(value - low, fall * excess), value + hypot(high - value, rise * excess)
    assert limits(found) == approx(expected, abs=3e-4)


def test_weights_by_class_keep_a_class_s_own_shares():
    y, said = rows_of(counts(30, 10, 8, 52))
    weighted = he.evaluate(y, said, weights=[3 if t else 7 for t in y], prevalence=0.05)
    reweighted = he.evaluate(y, said, prevalence=0.05)
    assert weighted.verdict.baseline_p == approx(reweighted.verdict.baseline_p)
    # A catch weighs 0.05 / 38, and a false alarm 0.95 / 62.
    odds = (0.95 / 62) / (0.05 / 38)
    assert reweighted.verdict.baseline_p == approx(at_least(30, 40, odds / (1 + odds)))


def test_across_grouped_folds_each_mean_costs_a_degree_of_freedom():
    groups, y, scores, said = two_classes(3, count=200)
    folds, sums = list(he.split.kfold(y, 2, groups=groups)), []
    for _, rows in folds:
        ids, true, flags = ([column[row] for row in rows] for column in (groups, y, said))
        sums += by_group(ids, [(t - fmean(true)) * (p - fmean(flags)) for t, p in zip(true, flags)])
    expected = t_tail(fmean(sums) / stdev(sums) * sqrt(200 * 198 / 199), 198)
    found = he.cross_validate(Echo, scores, y, folds=folds, groups=groups).verdict.skill_p
    assert found == approx(expected, 1e-6, 0)


def test_a_class_of_one_row_takes_its_spread_from_the_other_classes():
    table = [[9, 0, 0], [8, 0, 2], [0, 9, 2], [0, 8, 2], [0, 0, 1]]
    found = he.evaluate([0, 0, 1, 1, 2], scores=table)["roc_auc"]
    # Two AUCs are 1. The lone row beats one of four, whose placements are 1, 0, 0 and 0.
    effects = [0.75 / 4, -0.25 / 4, -0.25 / 4, -0.25 / 4, 0.25 - 0.75]
    variance = sum((u / 3) ** 2 for u in effects)
    assert limits(found) == approx(beta_limits(0.75, variance, 0.75 / 6, 0.25 / 6))


def test_invalid_answers_are_a_column_of_the_matrix():
    y, said = list("abc") * 30, list("abc" * 20 + "bca" * 4 + "z" * 18)
    as_wrong = he.evaluate(y, said, invalid="wrong")
    as_class = he.evaluate(y, said, labels=list("abcz"))
    for name in ("mcc", "kappa"):
        assert limits(as_wrong[name]) == approx(limits(as_class[name]))
