from math import comb, exp, log, sqrt
from random import Random
from statistics import NormalDist, correlation, fmean, mean, stdev, variance

import plain
import pytest
from cases.grouped_scores import CLASSES, GROUPS, ONES, RATIOS, SCORES, Y, answers
from cases.paired_answers import PAIRED_Y, A, B
from cases.placements import placements
from cases.rivals import EVEN_Y, STUDY_SCORES, STUDY_Y, wrong_on
from plain import effects, grouped_rows, limits, paired_error, relabelled_variance, t_interval
from pytest import approx
from support import COSTS, Echo, Rule, counts, flat, refuses, scored_rows

import honesteval as he
from honesteval._stats.distributions import t_quantile, t_tail

each_design = pytest.mark.parametrize("groups", [None, GROUPS], ids=["rows", "groups"])
FEWEST_GROUPS = min(len({g for g, flag in zip(GROUPS, own) if flag}) for own in CLASSES)


def f1(tp, fp, fn, tn):
    return 2 * tp / (2 * tp + fp + fn)


def mcc(tp, fp, fn, tn):
    return (tp * tn - fp * fn) / sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))


def cost(tp, fp, fn, tn):
    return (10 * fn + fp) / (tp + fp + fn + tn)


@each_design
def test_a_difference_among_three_models(groups):
    models = {"a": answers(0.5), "b": answers(0.62), "c": answers(0.4)}
    result = he.compare(Y, models, metric="accuracy", against="b", groups=groups, level=0.9)
    expected = plain.count_difference(RATIOS["accuracy"], Y, models["a"], models["b"], groups)[:2]
    assert limits(result.differences["a"]) == approx(expected, abs=1e-6)
    # With no reference named, three pairs share the error in place of two.
    unplanned = he.compare(Y, models, metric="accuracy", groups=groups, level=0.85)
    assert unplanned.reference == "b"
    assert limits(unplanned.differences["a"]) == approx(expected, abs=1e-6)


def judged(result):
    return *limits(result.difference), result.p_value


def quotient_limits(top, bottom, worth=1):
    """LR+ from two (hits, rows). Rows that are worth less are fewer, beside the imagined ones."""
    (tp, positives), (fp, negatives) = top, bottom

    def limit(chance, added):
        table = [n * worth for n in (tp, fp, positives - tp, negatives - fp)]
        a, b, c, d = map(sum, zip(table, added))
        # What one row of each cell does to the ratio's logarithm.
        moves = 1 / a - 1 / (a + c), 1 / (b + d) - 1 / b, -1 / (a + c), 1 / (b + d)
        held = [*zip((a, b, c, d), moves)]
        rising, falling = (sum(n * u * u for n, u in held if u * sign > 0) for sign in (1, -1))
        scale = (rising**2 + falling**2) / sum(n * abs(u) ** 3 for n, u in held)
        shift = scale * log(plain.f_quantile(chance, scale**2 / rising, scale**2 / falling))
        a, b, c, d = (n * exp(shift * u / (rising + falling)) for n, u in held)
        return a / (a + c) / (b / (b + d))

    value = tp / positives / (fp / negatives)
    return limit(0.025, (0, 1, 1, 0)), value, limit(0.975, (1, 0, 0, 1))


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
    worth = 99 / 100  # of a row, as the design effect holds G / (G - 1)
    _, value, high = quotient_limits((24, 30), (alarms, 70), worth)
    low, reference, _ = quotient_limits((25, 30), (14, 70), worth)
    up, down = high - value, reference - low
    assert found.value == approx(56 / alarms - 25 / 6)
    assert found.high == approx(found.value + sqrt(up**2 + down**2 - 2 * r * up * down), rel=0.002)
    if alarms == 2:  # two false alarms in 70 cannot rule out a ratio of 200
        assert found.high > 200
        # Yet 13 negatives to 1 are in dispute, so it leads, by less than its own lower limit.
        assert 0 < found.low < quotient_limits((24, 30), (2, 70))[0] - reference
    turned = he.compare(y, said, metric=metric, against="a", level=0.9).differences["b"]
    assert limits(turned) == approx((-found.high, -found.low))


def test_likelihood_ratios_are_tested_on_their_logarithms():
    y = [1] * 20 + [0] * 40
    a, b = ([int(row < 20 + alarms) for row in range(60)] for alarms in (3, 15))
    found = he.compare(y, {"a": a, "b": b}, metric="lr_positive")
    # With the added rows, both catch 21 of 22, and they flag 4 and 16 of 42. A flagged negative
    # moves a logarithm by 1/42 - 1/flagged, and any other by 1/42.
    seen = 3 * (1 / 4 - 1 / 16) ** 2 + 12 / 16**2
    added = 1 / 4**2 + 1 / 16**2 + 2 / 21**2
    t = log(16 / 4) / sqrt(seen * 60 / 59 + added * (60 / 59) ** 2)
    assert found.p_value == approx(2 * t_tail(t, 59), rel=1e-4)
    assert found.winner == "a" and found.difference.low > 0


def test_repeats_do_not_narrow_a_difference_of_likelihood_ratios():
    y, X = [1, 0] * 100, range(200)
    rules = {"a": Rule(lambda r: y[r] ^ (r % 19 == 0)), "b": Rule(lambda r: y[r] ^ (r % 5 == 0))}
    folds = [([r for r in X if r // 50 != k], [r for r in X if r // 50 == k]) for k in range(4)]

    def difference(folds):
        results = {name: he.cross_validate(rule, X, y, folds=folds) for name, rule in rules.items()}
        return he.compare_results(results, metric="lr_positive").difference

    assert difference(folds * 3).high == approx(difference(folds).high)


@each_design
@pytest.mark.parametrize("metric", ["log_loss", "brier"])
def test_a_difference_in_a_mean_loss(metric, groups):
    other, loss = [(s + 0.5) / 2 for s in SCORES], getattr(plain, metric)
    found = he.compare(Y, scores={"a": SCORES, "b": other}, metric=metric, groups=groups)
    value = loss(Y, SCORES, ONES) - loss(Y, other, ONES)

    def effect(label, row):
        return (loss([label], [SCORES[row]], [1]) - loss([label], [other[row]], [1]) - value) / len(
            Y
        )

    rows = [effect(t, row) for row, t in enumerate(Y)]
    relabelled = ([effect(1 - c, row) for row, t in enumerate(Y) if t == c] for c in (0, 1))
    units = FEWEST_GROUPS if groups else len(Y)
    error = paired_error(rows, relabelled_variance(*relabelled), units, groups)
    expected = t_interval(value, error, plain.effective_units(units, groups))
    assert judged(found) == approx(expected, abs=1e-6)


@each_design
def test_a_difference_in_auc(groups):
    other = [round(s + 0.3 * Random(row).random(), 1) for row, s in enumerate(SCORES)]
    found = he.compare(Y, scores={"a": SCORES, "b": other}, groups=groups)
    value = plain.auc(Y, SCORES, ONES) - plain.auc(Y, other, ONES)

    def placement(scores, label, row):
        rivals = [s for s, t in zip(scores, Y) if t != label]
        won = fmean((scores[row] > s) + (scores[row] == s) / 2 for s in rivals)
        return won if label else 1 - won

    def effect(label, row):
        gap = placement(SCORES, label, row) - placement(other, label, row)
        return (gap - value) / Y.count(label)

    rows = [effect(t, row) for row, t in enumerate(Y)]
    relabelled = ([effect(1 - c, row) for row, t in enumerate(Y) if t == c] for c in (0, 1))
    units = FEWEST_GROUPS if groups else min(map(sum, CLASSES))
    error = paired_error(rows, relabelled_variance(*relabelled), units, groups)
    expected = t_interval(value, error, plain.effective_units(units, groups))
    assert judged(found) == approx(expected, abs=1e-6)


def test_a_bold_model_may_yet_make_a_costly_error():
    # Neither model errs here. One wrong row would cost the timid one log(20), and the bold one
    # the cap, which is near log(1e6).
    y = [1, 0] * 50
    scores = {n: [1 - p if t else p for t in y] for n, p in (("bold", 1e-9), ("timid", 0.05))}
    result = he.compare(y, scores=scores, metric="log_loss")
    wrong_row = (log(1e6) - log(20) - log(0.95)) / 100
    margin = -t_quantile(0.025, 99) * sqrt(3) * wrong_row
    assert result.difference.high - result.difference.value == approx(margin, rel=0.002)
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


def test_across_folds_a_difference_holds_the_corrected_t():
    y, X = [1, 0] * 100, list(range(200))
    folds = [([r for r in X if r // 50 != k], [r for r in X if r // 50 == k]) for k in range(4)]
    rules = {"a": Rule(lambda r: y[r]), "b": Rule(lambda r: y[r] ^ (r < 30 or r in (60, 61)))}
    results = {name: he.cross_validate(rule, X, y, folds=folds) for name, rule in rules.items()}
    leads = [0.6, 0.04, 0, 0]
    margin = -t_quantile(0.025, 3) * stdev(leads) * sqrt(1 / 4 + 1 / 3)
    found = he.compare_results(results, metric="accuracy").difference
    assert limits(found) == approx((0.16 - margin, 0.16 + margin))


@pytest.mark.parametrize("metric", ["roc_auc", "recall", "f1"])
def test_copies_in_groups_tell_two_models_apart_no_better(metric):
    models = {"a": SCORES, "b": [*SCORES[1:], SCORES[0]]}

    def difference(copies):
        scores = {name: own * copies for name, own in models.items()}
        setting = {"thresholds": {"a": 0.5, "b": 0.5}, "groups": [*range(len(Y))] * copies}
        return he.compare(Y * copies, scores=scores, metric=metric, **setting).difference

    once, copied = difference(1), difference(4)
    if metric == "roc_auc":
        assert limits(copied) == approx(limits(once), abs=1e-6)
        return
    # The added rows pull the centre toward 0 as single rows, and so less among copies.
    ratio, classes = (RATIOS[metric], [1]) if metric == "recall" else (f1, [0, 1])
    said = [[int(score >= 0.5) for score in own] * 4 for own in models.values()]
    groups = [*range(len(Y))] * 4
    expected = plain.count_difference(ratio, Y * 4, *said, groups, classes=classes)
    assert limits(copied) == approx(expected[:2], abs=1e-6)
    assert copied.high - copied.low >= once.high - once.low


def test_a_fold_of_one_class_adds_nothing_to_a_difference_in_auc():
    y, rows = [*Y, *Y, 0, 0, 0], range(2 * len(Y))
    halves = [rows[: len(Y)], rows[len(Y) :]]
    folds = [halves, halves[::-1], (rows, range(len(rows), len(y)))]

    def difference(folds):
        columns = {"a": [*SCORES * 2, 0, 0, 0], "b": [*SCORES[::-1] * 2, 0, 0, 0]}
        results = {name: he.cross_validate(Echo, X, y, folds=folds) for name, X in columns.items()}
        return he.compare_results(results, metric="roc_auc").difference

    assert limits(difference(folds)) == approx(limits(difference(folds[:2])), abs=0.003)


def test_a_difference_in_the_log_loss_of_many_classes():
    _, y, table = grouped_rows(5, classes=3)
    found = he.compare(y, scores={"a": table, "b": table[::-1]}, metric="log_loss")

    def gaps(labels):
        return [log(b[t] / a[t]) for t, a, b in zip(labels, table, table[::-1])]

    # The rows take the other two classes in turn.
    value, others = fmean(gaps(y)), [(t + 1 + row % 2) % 3 for row, t in enumerate(y)]
    rows, relabelled = ([(gap - value) / len(y) for gap in gaps(own)] for own in (y, others))
    error = paired_error(rows, relabelled_variance(relabelled), len(y))
    assert judged(found) == approx(t_interval(value, error, len(y)))


def test_across_folds_the_lead_must_hold_from_fold_to_fold():
    folds = [
        ([r for r in range(400) if r // 80 != k], range(80 * k, 80 * k + 80)) for k in range(5)
    ]

    def tested(said):
        return he.cross_validate(Rule(said.__getitem__), range(400), EVEN_Y, folds=folds)

    def gap(rows):
        return he.compare_results(
            {"a": tested(EVEN_Y), "b": tested(wrong_on(rows))}, metric="accuracy"
        )

    assert gap(range(0, 400, 10)).winner == "a" and gap(range(40)).winner is None
    # The folds' differences are 0.5, 0, 0, 0 and 0; t is 2.776.
    assert gap(range(40)).difference.high == approx(0.1 + 2.7764 * (0.05 * 0.45) ** 0.5, abs=1e-4)
    other = he.cross_validate(Rule(EVEN_Y.__getitem__), range(400), EVEN_Y)
    refuses(lambda: he.compare_results({"a": tested(EVEN_Y), "b": other}), "folds")


def test_delongs_p_is_for_roc_auc_alone():
    scores = {"a": STUDY_SCORES, "b": [round(score, 1) for score in STUDY_SCORES]}
    reports = {name: he.evaluate(STUDY_Y, scores=s, method="delong") for name, s in scores.items()}
    for metric in ("f1", "average_precision", "brier"):
        usual = he.compare(STUDY_Y, scores=scores, thresholds={"a": 0.5, "b": 0.5}, metric=metric)
        assert judged(he.compare_results(reports, metric=metric)) == judged(usual)
    published = he.compare(STUDY_Y, scores=scores, method="delong").p_value
    assert he.compare_results(reports, metric="roc_auc").p_value == published
    mixed = {**reports, "b": he.evaluate(STUDY_Y, scores=STUDY_SCORES)}
    refuses(lambda: he.compare_results(mixed), "method")


def test_the_disputed_rows_are_those_that_were_tested():
    pair = {"a": wrong_on(range(20)), "b": wrong_on(range(10, 33))}
    assert he.compare(EVEN_Y, pair, metric="accuracy").disputed == (13, 10)
    assert "on 12 positives: a is right on 7 of" in flat(he.compare(EVEN_Y, pair, metric="recall"))
    assert he.compare(EVEN_Y, pair, metric="specificity").disputed == (6, 5)


def test_accuracy_and_mcnemar():
    result = he.compare(PAIRED_Y, {"a": A, "b": B}, metric="accuracy")
    assert result.counts == {"a": counts(29, 8, 6, 57), "b": counts(22, 12, 13, 53)}
    assert result.difference.value == approx(0.11) and result.winner == "a"
    assert result.p_value == approx(2 * sum(comb(21, k) for k in range(16, 22)) / 2**21)
    assert "a is right on 16 of them and b on 5" in flat(result)
    assert he.compare(PAIRED_Y, {"b": B, "a": A}, metric="accuracy").winner == "a"
    assert [record["tp"] for record in result.to_records()] == [29, 22, None]


@each_design
@pytest.mark.parametrize("weights", [None, [5 - 3 * t for t in Y]], ids=["even", "by class"])
@pytest.mark.parametrize("metric", ["f1", "precision", "npv", "mcc", "cost"])
def test_a_difference_in_a_ratio_of_counts(metric, weights, groups):
    ratio = (RATIOS | {"f1": f1, "mcc": mcc, "cost": cost})[metric]
    first, second = answers(0.5), [said ^ (row % 5 == 0) for row, said in enumerate(answers(0.55))]
    design = {"groups": groups, "weights": weights}
    found = he.compare(Y, {"a": first, "b": second}, metric=metric, costs=COSTS, **design)
    expected = plain.count_difference(ratio, Y, first, second, **design)
    assert judged(found) == approx(expected, abs=1e-6)


@pytest.mark.parametrize("seed", range(8))
def test_auc_against_all_pairs(seed):
    y, first = scored_rows(seed, 50, digits=1 + seed % 2)
    second = [round(s + 0.5 * Random(i).random(), 1) for i, s in enumerate(first)]
    gaps = [
        [a - b for a, b in zip(*side)] for side in zip(placements(y, first), placements(y, second))
    ]
    error = sqrt(sum(variance(side) / len(side) for side in gaps))
    scores = {"a": first, "b": second}
    delong, beta = he.compare(y, scores=scores, method="delong"), he.compare(y, scores=scores)
    assert delong.p_value == approx(2 * NormalDist().cdf(-abs(mean(gaps[0])) / error))
    assert delong.difference.low == approx(mean(gaps[0]) - 1.959964 * error, abs=1e-6)
    assert 0 < delong.difference.low - beta.difference.low < 2.5 / sum(y)
    assert 0 < beta.difference.high - delong.difference.high < 2.5 / sum(y)
    assert (beta.metric, beta.counts) == ("roc_auc", {}) and beta.p_value > delong.p_value


def test_a_difference_on_unequal_groups_has_bell_and_mccaffreys_variance_and_kishs_degrees():
    sizes, leads = [100, 40, 20, 10, 10, 10, 5, 5], [30, 2, 4, 0, 1, 3, 0, 0]
    groups = [group for group, size in enumerate(sizes) for _ in range(size)]
    marks = [row >= lead for size, lead in zip(sizes, leads) for row in range(size)]
    reports = {
        name: he.evaluate_correct(column, groups=groups)
        for name, column in (("a", [True] * 200), ("b", marks))
    }
    found = he.compare_results(reports).difference
    # The lead is 40 rows of 200, so the groups' totals are their leads less a fifth of their sizes:
    # 10, -6, 0, -2, -1, 1, -1 and -1. No group's share counts as less than an eighth.
    between = 100 / (1 - 1 / 2) + 36 / (1 - 1 / 5) + 8 / (1 - 1 / 8)
    effect = between / (40 * 0.8**2 + 160 * 0.2**2)
    cluster = max(effect, sum(n * n for n in sizes) / 200 / (1 + 40 / effect))
    # Of the two imagined rows, one moves the lead by 0.8 / 201 and one by 1.2 / 201.
    error = sqrt(between / 200**2 + (0.8**2 + 1.2**2) * (cluster / 201) ** 2)
    kish = 200**2 / sum(n * n for n in sizes)
    margin = -t_quantile(0.025, kish - 1) * error
    assert kish == approx(3.239, abs=1e-3)
    assert limits(found) == approx((0.2 - margin, 0.2 + margin))


def test_the_methods_credit_the_corrected_t_over_folds():
    rules = {"a": Rule(EVEN_Y.__getitem__), "b": Rule(lambda row: EVEN_Y[row] ^ (row % 7 == 0))}
    results = {name: he.cross_validate(rule, range(400), EVEN_Y) for name, rule in rules.items()}
    assert "(2003), as Bouckaert and Frank (2004)" in he.compare_results(results).methods()


def test_disputes_among_lone_negatives_say_nothing_of_the_positives_groups():
    # Ten positive groups of 20 rows, none in dispute, cannot rule out that one in five would be.
    y, groups = [1] * 200 + [0] * 190, [*(row // 20 for row in range(200)), *range(10, 200)]
    worse = [1] * 225 + [0] * 165
    found = he.compare(y, {"a": y, "b": worse}, metric="accuracy", groups=groups).difference
    assert found.value == approx(25 / 390)
    assert found.low < (25 - 40) / 390 and found.high > (25 + 40) / 390


def test_an_unseen_dispute_is_heavy_only_where_no_light_ones_are_seen():
    def judge(only_a, only_b):
        """Positives that either model flags weigh 1, and the three that both miss weigh 10."""
        cells = {(1, 1, 1): 60, (1, 1, 0): only_a, (1, 0, 1): only_b, (1, 0, 0): 3, (0, 0, 0): 50}
        y, a, b = zip(*(cell for cell, rows in cells.items() for _ in range(rows)))
        weights = [1 if first or second else 10 for first, second in zip(a, b)]
        return he.compare(y, {"a": a, "b": b}, metric="recall", weights=weights)

    assert judge(30, 5).winner == "a"
    # Only the first model's flags may have been audited, so the second's catches could be heavy.
    assert judge(15, 0).winner is None


def test_average_precision_needs_less_allowance_as_more_rows_share_a_difference():
    y, first = scored_rows(0, rows=400)
    noise = Random(1)
    second = [score + noise.gauss(0, 0.3) for score in first]
    found = he.compare(y, scores={"a": first, "b": second}, metric="average_precision").difference
    leads = []
    for _ in range(300):
        rows = noise.choices(range(400), k=400)
        a, b = (he.rank([y[r] for r in rows], [s[r] for r in rows]) for s in (first, second))
        leads.append(a.average_precision() - b.average_precision())
    assert (found.high - found.low) / 2 == approx(1.96 * stdev(leads), rel=0.1)
