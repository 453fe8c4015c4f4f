from math import comb, inf, sqrt
from random import Random
from statistics import NormalDist, fmean, mean, stdev

import pytest
from cases.grouped_scores import by_group, t_test, two_classes
from pytest import approx
from support import COSTS, FRAUD, Echo, Rule, at_least, codes, counts, flat, matrix_of, rows_of

import honesteval as he
from honesteval._stats.distributions import t_tail


def test_folds_of_one_class_say_why_they_show_no_skill():
    y = [0, 1] * 10
    one_out = [([r for r in range(20) if r != row], [row]) for row in range(20)]
    assert "20 of 20 hold one class" in str(he.cross_validate(Rule(), y, y, folds=one_out).verdict)
    assert "one class" not in str(he.cross_validate(he.baselines.Majority, y, y).verdict)


def test_grouped_skill_is_a_t_test_on_the_groups():
    groups, y, _, said = two_classes(8)
    agreement = [(t - fmean(y)) * (p - fmean(said)) for t, p in zip(y, said)]
    expected = t_test(by_group(groups, agreement))
    assert he.evaluate(y, said).verdict.skill_p < expected
    assert he.evaluate(y, said, groups=groups).verdict.skill_p == approx(expected)


def test_across_grouped_folds_each_mean_costs_a_degree_of_freedom():
    groups, y, scores, said = two_classes(3, count=200)
    folds, sums = list(he.split.kfold(y, 2, groups=groups)), []
    for _, rows in folds:
        ids, true, flags = ([column[row] for row in rows] for column in (groups, y, said))
        sums += by_group(ids, [(t - fmean(true)) * (p - fmean(flags)) for t, p in zip(true, flags)])
    expected = t_tail(fmean(sums) / stdev(sums) * sqrt(200 * 198 / 199), 198)
    found = he.cross_validate(Echo, scores, y, folds=folds, groups=groups).verdict.skill_p
    assert found == approx(expected, 1e-6, 0)


def test_fraud():
    report = he.evaluate(*rows_of(FRAUD))
    verdict = report.verdict
    assert verdict.has_skill and verdict.beats_baselines and verdict.criterion == "accuracy"
    assert verdict.baseline_p == approx(at_least(80, 120))
    assert verdict.break_even == (0.5, 493) and not report.findings
    assert "one miss is as bad as 0.5 to 493 false alarms" in str(verdict)
    assert dict(report.baselines) == {
        "majority": counts(0, 0, 100, 9900),
        "always-1": counts(100, 9900, 0, 0),
        "random": counts(1, 99, 99, 9801),
    }


def test_useful_yet_less_accurate():
    report = he.evaluate_counts(counts(45, 51, 45, 683))
    assert report.verdict.has_skill and not report.verdict.beats_baselines
    assert report.verdict.break_even == approx((51 / 45, 683 / 45))
    assert codes(report) == {"accuracy-paradox": "note"} and "lead" not in str(report.verdict)
    priced = he.evaluate_counts(counts(45, 51, 45, 683), costs=he.Costs(fn=8, fp=2))
    assert priced.verdict.baseline_p == approx(max(at_least(45, 96, 0.2), at_least(683, 728, 0.8)))
    assert (
        priced.verdict.beats_baselines and priced.verdict.criterion == "cost" and not codes(priced)
    )
    assert "462 here, against 720" in str(priced.verdict)


def test_ahead_is_not_yet_beating():
    verdict = he.evaluate_counts(counts(10, 6, 5, 200)).verdict
    assert verdict.has_skill and not verdict.beats_baselines
    assert "could be luck" in str(verdict) and "11 errors here, against 15" in str(verdict)
    assert "15 errors here, against 15" in str(he.evaluate_counts(counts(10, 10, 5, 200)).verdict)


def test_flagging_everybody_can_be_the_rule_to_beat():
    verdict = he.evaluate_counts(counts(200, 5, 6, 10)).verdict
    assert verdict.baseline_p == approx(at_least(10, 16)) and not verdict.beats_baselines
    dear = he.evaluate_counts(counts(90, 10, 10, 90), costs=COSTS).verdict
    assert "110 here, against 100" in str(dear) and "lead" not in str(dear)


def test_a_claim_needs_half_the_levels_tail():
    assert he.evaluate_counts(counts(2, 4, 0, 14)).verdict.skill_p == approx(15 / 190)
    close = counts(2, 2, 0, 16)  # p = 6/190
    assert not he.evaluate_counts(close).verdict.has_skill
    assert "guessing could do that (one-sided p=0.032)" in str(he.evaluate_counts(close).verdict)
    verdict = he.evaluate_counts(close, level=0.93).verdict
    assert verdict.has_skill and verdict.break_even == (1, inf)
    assert he.evaluate_counts(counts(1, 0, 0, 39)).verdict.has_skill  # p = 1/40 exactly


def test_cheapness_without_skill_is_no_win():
    verdict = he.evaluate_counts(counts(3, 0, 0, 3), level=0.7).verdict
    assert verdict.beats_baselines and "whatever a miss costs" in str(verdict)
    one_class = he.evaluate_counts(counts(0, 0, 0, 50)).verdict
    assert (one_class.skill_p, one_class.beats_baselines) == (1, False)
    assert "one class only" in str(one_class)


def test_many_classes():
    report = he.evaluate_counts(matrix_of([[5, 1, 0], [2, 3, 1], [1, 1, 6]]))
    of_c = (comb(8, 6) * comb(12, 1) + comb(8, 7)) / comb(20, 7)
    assert report.verdict.skill_p == approx(3 * of_c)
    assert report.verdict.baseline_p == approx(
        max(at_least(9, 10), at_least(11, 14), at_least(8, 10))
    )
    assert report.verdict.break_even is None and list(report.baselines) == ["majority", "random"]
    assert report.baselines["majority"].one_vs_rest("c") == counts(8, 12, 0, 0)
    assert report.baselines["random"]["a", "c"] == approx(6 * 8 / 20)
    assert "random 6.8 13.2 0.340 0.333 0.333" in flat(report)
    assert report.per_class["b"]["recall"].value == 0.5


def unfloored_t_test(sums):
    return t_tail(mean(sums) / stdev(sums) * sqrt(len(sums)), len(sums) - 1)


@pytest.mark.parametrize("seed", range(5))
def test_grouped_rows_take_the_t_test_on_group_sums(seed):
    rng = Random(seed)
    groups = [group for group in range(400) for _ in range(rng.randint(2, 6))]
    ill = [int(rng.random() < 0.4) for _ in range(400)]
    called = [label if rng.random() < 0.56 else 1 - label for label in ill]
    y, said = ([source[g] ^ (rng.random() < 0.05) for g in groups] for source in (ill, called))

    def p_of(term):
        sums = [0] * 400
        for true, flag, group in zip(y, said, groups):
            sums[group] += term(true, flag)
        return unfloored_t_test(sums)

    costs = he.Costs(fn=3, fp=2)
    report, plain = (he.evaluate(y, said, groups=g, costs=costs) for g in (groups, None))
    centre, flagged = mean(y), mean(said)
    skill = p_of(lambda t, p: (t - centre) * (p - flagged))
    nobody, everybody = (
        p_of(lambda t, p: p * (3 if t else -2)),
        p_of(lambda t, p: (1 - p) * (-3 if t else 2)),
    )
    assert report.verdict.skill_p == approx(max(skill, plain.verdict.skill_p))
    assert report.verdict.baseline_p == approx(max(nobody, everybody, plain.verdict.baseline_p))
    assert codes(report)["grouped-rows"] == "note"
    assert (
        he.evaluate(y, scores=said, threshold=0.5, groups=groups, costs=costs).verdict
        == report.verdict
    )


@pytest.mark.slow
def test_patients_drawn_once_are_rarely_called_skill():
    rng, groups, claims = Random(0), [row // 30 for row in range(360)], 0
    for _ in range(300):
        y, said = ([rng.randrange(2) for _ in range(12)] for _ in range(2))
        report = he.evaluate([y[g] for g in groups], [said[g] for g in groups], groups=groups)
        claims += report.verdict.has_skill
    assert claims < 15


def test_a_few_perfect_groups_prove_little():
    y = [0, 1] * 50
    assert he.evaluate(y, y, groups=[row // 25 for row in range(100)]).verdict.skill_p == 1 / 16
    assert he.evaluate(y, y, groups=[0] * 100).verdict.skill_p == 1
    three = [0, 1, 2] * 40
    assert (
        he.evaluate(three, three, groups=[row // 12 for row in range(120)]).verdict.skill_p
        == 3 / 1024
    )


@pytest.mark.parametrize("repeats", [1, 3])
def test_folds_are_tested_within_themselves(repeats):
    (y1, x1), (y2, x2) = rows_of(counts(6, 2, 2, 10)), rows_of(counts(9, 3, 3, 5))
    first, second = range(20), range(20, 40)
    cv = he.cross_validate(
        Rule(), x1 + x2, y1 + y2, folds=[(second, first), (first, second)] * repeats
    )
    excess = 6 - 8 * 8 / 20 + 9 - 12 * 12 / 20
    variance = 2 * 8 * 12 * 8 * 12 / (400 * 19)
    assert cv.verdict.skill_p == approx(NormalDist().cdf(-(excess - 0.5) / sqrt(variance)))
    assert cv.verdict.baseline_p == approx(at_least(15, 20))  # 0.021: enough for one test set
    assert cv.verdict.has_skill and not cv.verdict.beats_baselines


def test_centring_groups_in_a_fold_costs_a_degree_of_freedom():
    y = [0, 1] * 10
    halves = [(range(60), range(60, 120)), (range(60, 120), range(60))]
    cv = he.cross_validate(Rule(), y * 6, y * 6, folds=halves, groups=[i // 10 for i in range(120)])
    assert cv.verdict.skill_p == 0.5**11
    alone = [
        ([r for r in range(120) if r // 20 != g], range(20 * g, 20 * g + 20)) for g in range(6)
    ]
    cv = he.cross_validate(Rule(), y * 6, y * 6, folds=alone, groups=[i // 20 for i in range(120)])
    assert cv.verdict.skill_p == 0.5**6


@pytest.mark.parametrize("rule", [he.baselines.Majority, he.baselines.Random])
def test_drifting_prevalence_is_no_skill(rule):
    rng = Random(0)
    y = [int(rng.random() < 0.3 + 0.65 * row / 3000) for row in range(3000)]
    cv = he.cross_validate(rule(), range(3000), y, folds=he.split.time_folds(range(3000)))
    assert not cv.verdict.has_skill


def in_two_folds(table, **settings):
    y, said = rows_of(table)
    halves = range(len(y)), range(len(y), 2 * len(y))
    return he.cross_validate(Rule(), said * 2, y * 2, folds=[halves, halves[::-1]], **settings)


def test_the_bar_across_folds():
    p = in_two_folds(counts(6, 3, 3, 8)).verdict.skill_p
    levels = (1 - 5.01 * p, 1 - 4.99 * p)
    claims = [in_two_folds(counts(6, 3, 3, 8), level=v).verdict.has_skill for v in levels]
    assert claims == [True, False]
    assert in_two_folds(counts(0, 0, 5, 5)).verdict.skill_p == 1
    y, said = rows_of(counts(5, 0, 0, 2))  # p = 1/21
    one_fold = [(range(7), range(7, 14))]
    assert he.cross_validate(Rule(), said * 2, y * 2, folds=one_fold, level=0.9).verdict.has_skill


def test_repeating_grouped_folds_adds_no_evidence():
    rng, groups = Random(0), [row // 10 for row in range(200)]
    y = [g % 2 ^ (rng.random() < 0.1) for g in groups]
    said = [g % 2 ^ (g % 5 == 0) for g in groups]
    halves = [(range(100), range(100, 200)), (range(100, 200), range(100))]
    once, thrice = (
        he.cross_validate(Rule(), said, y, folds=halves * n, groups=groups).verdict for n in (1, 3)
    )
    assert once.skill_p > 1e-4
    assert (thrice.skill_p, thrice.baseline_p) == approx((once.skill_p, once.baseline_p))


def test_two_or_three_groups():
    y = [0, 1] * 30
    two = he.evaluate(y, y, groups=[row // 30 for row in range(60)]).verdict
    assert (two.skill_p, two.baseline_p) == (0.25, 0.25)
    assert he.evaluate(y, y, groups=[0] * 60).verdict.baseline_p == 1
    # Against either rule, the groups save 10, 1 and 1 small errors.
    groups, cheap = [0] * 20 + [1, 1, 2, 2], he.Costs(fn=0.01, fp=0.01)
    verdict = he.evaluate(y[:24], y[:24], groups=groups, costs=cheap).verdict
    assert verdict.baseline_p == approx(unfloored_t_test([10, 1, 1]))
    idle = he.evaluate(y, [0] * 60, groups=[row // 10 for row in range(60)]).verdict
    assert (idle.skill_p, idle.baseline_p) == (1, 1)


def test_no_skill_among_many_classes_has_a_p_of_one():
    assert he.evaluate_counts(matrix_of([[3, 3, 3]] * 3)).verdict.skill_p == 1


def test_skill_within_folds_need_not_have_a_break_even():
    """Pooled, these two folds run against the truth."""
    (y1, x1), (y2, x2) = rows_of(counts(30, 0, 150, 60)), rows_of(counts(60, 150, 0, 30))
    halves = range(240), range(240, 480)
    verdict = he.cross_validate(Rule(), x1 + x2, y1 + y2, folds=[halves, halves[::-1]]).verdict
    assert verdict.has_skill and verdict.break_even is None and not verdict.beats_baselines


def test_two_groups_in_a_fold_share_a_mean():
    y, groups = [0, 1] * 80, [row // 20 for row in range(160)]
    folds = [
        ([r for r in range(160) if r // 40 != f], range(40 * f, 40 * f + 40)) for f in range(4)
    ]
    assert he.cross_validate(Rule(), y, y, folds=folds, groups=groups).verdict.skill_p == 0.5**5


def test_groups_that_each_save_the_same():
    y, groups = [0, 1] * 8, [row // 2 for row in range(16)]
    slight = he.evaluate(y, y, groups=groups, costs=he.Costs(fn=0.125, fp=0.125)).verdict
    assert slight.baseline_p == approx(0.5**8)
    # Each group gains one catch and loses one false alarm.
    even = he.evaluate([1, 0, 0, 0] * 8, [1, 1, 0, 0] * 8, groups=[r // 4 for r in range(32)])
    assert even.verdict.baseline_p == 1


def test_one_good_class_among_swapped_ones_is_no_skill():
    swapped = he.ConfusionMatrix({("a", "a"): 30, ("b", "c"): 100, ("c", "b"): 100})
    assert not he.evaluate_counts(swapped).verdict.has_skill
    guessed = {(true, said): 50 for true in "bc" for said in "bc"}
    assert he.evaluate_counts(he.ConfusionMatrix({("a", "a"): 30, **guessed})).verdict.has_skill


def test_across_folds_a_sparse_table_needs_the_exact_test_too():
    # Two catches and no false alarm, of five positives in 500 rows.
    y = [1] * 5 + [0] * 495
    verdict = he.cross_validate(Rule(lambda row: int(row < 2)), range(500), y).verdict
    assert verdict.skill_p == approx(comb(5, 2) / comb(500, 2))


@pytest.mark.parametrize(
    ("table", "costs", "p"),
    [
        # Fisher's p: all 8 rows that are not flagged are negative.
        (counts(20, 72, 0, 8), COSTS, {"skill_p": comb(80, 8) / comb(100, 8)}),
        # All 8 disputed rows are won, each with the chance 10 in 11.
        (counts(20, 72, 0, 8), COSTS, {"baseline_p": (10 / 11) ** 8}),
        (counts(4, 0, 6, 90), None, {"baseline_p": 0.5**4}),
    ],
)
def test_groups_that_show_no_error_of_one_kind_prove_no_more_than_rows(table, costs, p):
    y, said, groups = ([c for c in own for _ in range(10)] for own in (*rows_of(table), range(100)))
    verdict = he.evaluate(y, said, groups=groups, costs=costs).verdict
    assert {name: getattr(verdict, name) for name in p} == approx(p, rel=1e-4)
    assert not verdict.beats_baselines


@pytest.mark.parametrize("seed", range(40))
def test_copies_in_a_group_never_strengthen_a_verdict(seed):
    rng, classes = Random(seed), range(2 + seed % 2)
    y = [*classes, *rng.choices(classes, [8, 1, 1][: len(classes)], k=40)]
    usual, skill = rng.choice(classes), rng.random()
    said = [true if rng.random() < skill else usual for true in y]
    settings = {} if seed % 2 else rng.choice([{}, {"costs": COSTS}, {"prevalence": 0.3}])
    alone = he.evaluate(y, said, **settings).verdict
    copied = he.evaluate(y * 5, said * 5, groups=[*range(len(y))] * 5, **settings).verdict
    assert copied.skill_p >= alone.skill_p * 0.999
    assert copied.baseline_p >= alone.baseline_p * 0.999


def test_the_sentences():
    assert str(he.evaluate_counts(counts(30, 3, 10, 57)).verdict) == (
        "It catches 30 of 40 positives, with 3 false alarms. That beats guessing (one-sided "
        "p<0.0001). It beats every trivial rule on accuracy: it makes 13 errors here, against 40 "
        "for the best (one-sided p<0.0001). It is cheaper than flagging nobody or everybody, as "
        "long as one miss is as bad as 0.1 to 5.7 false alarms."
    )
    for table in (counts(10, 6, 5, 200), counts(10, 10, 5, 200)):
        assert "That beats guessing (one-sided p<0.0001)" in str(he.evaluate_counts(table).verdict)
    assert "guessing could do that (one-sided p=0.15)" in flat(
        he.evaluate_counts(counts(1, 2, 0, 17))
    )


def test_the_verdict_speaks_to_the_goal_first():
    budget = he.choose_threshold([1] + [0] * 9, [1] + [0] * 9, he.MaxFlagged(0.1))
    y, said = rows_of(counts(40, 50, 60, 850))
    assert str(he.evaluate(y, scores=said, threshold=budget).verdict).startswith(
        "The goal was the most recall with at most 10% of rows flagged. On these rows the limit "
        "is met: 90/1,000 are flagged (9.0%; 95% interval 7.3% to 10.9%), and recall is 0.400, "
        "a lift of 4.44 over flagging at random."
    )
    screening = str(he.evaluate_counts(counts(87, 171, 13, 1729)).verdict)
    assert screening.index("Recall is 0.870 and specificity 0.910") < screening.index("accuracy")


def test_a_limit_is_met_on_these_rows_and_its_interval_is_given():
    goal = he.MinSpecificity(0.9, confidence=0.95)
    cut = he.choose_threshold([1] + [0] * 50, [0.9] + [0.1] * 50, goal)
    for alarms, words in (
        (10, "is met: specificity is 90/100 (0.900; 95% interval 0.824 to 0.951)"),
        (12, "is not met: specificity is 88/100 (0.880; 95% interval 0.800 to 0.936)"),
    ):
        y, said = rows_of(counts(50, alarms, 10, 100 - alarms))
        verdict = he.evaluate(y, scores=said, threshold=cut).verdict
        assert f"On these rows the limit {words}" in str(verdict)


def test_a_verdict_on_three_classes_speaks_of_no_threshold():
    scores = [[0.8, 0.1, 0.1], [0.6, 0.3, 0.1], [0.6, 0.1, 0.3]] * 30
    verdict = str(he.evaluate([0, 1, 2] * 30, scores=scores).verdict)
    assert "though its scores do beat guessing" in verdict
    assert "threshold" not in verdict
