"""Reports from labels on a sample: `strata=` and `judge=`."""

import json
import pickle
from collections import Counter
from math import nan, sqrt
from random import Random

import pytest

import honesteval as he

DRAW = Random(3)
N = 2000
Y = [int(DRAW.random() < 0.3) for _ in range(N)]
SCORES = [min(max(DRAW.gauss(0.35 + 0.3 * true, 0.15), 0.01), 0.99) for true in Y]
P = [int(score >= 0.5) for score in SCORES]
RIVAL = [int(score >= 0.4) for score in SCORES]
JUDGE = [true if DRAW.random() < 0.9 else 1 - true for true in Y]
PICKED = sorted(DRAW.sample(range(N), 400))


def hidden(labels, picked=PICKED, gap=None):
    kept = set(picked)
    return [label if row in kept else gap for row, label in enumerate(labels)]


def codes(result):
    return [finding.code for finding in result.findings]


def width(estimate):
    return estimate.high - estimate.low


def by_cell(values, *columns):
    """Each cell's size, and the values of its labelled rows."""
    cells = list(zip(*columns))
    sizes = Counter(cells).items()
    return [(size, [values[r] for r in PICKED if cells[r] == cell]) for cell, size in sizes]


def mean_and_error(values, *columns):
    """Of a post-stratified two-phase sample, from the textbook."""
    cells = by_cell(values, *columns)
    mean = sum(size * sum(seen) / len(seen) for size, seen in cells) / N
    variance = 0
    for size, seen in cells:
        n, centre = len(seen), sum(seen) / len(seen)
        variance += size / n * sum((value - mean) ** 2 for value in seen)
        variance += size * (size - n) / n * sum((value - centre) ** 2 for value in seen) / (n - 1)
    return mean, sqrt(variance) / N


def audit():
    """100 of the 200 flagged rows are labelled, and 100 of the 9,800 others."""
    y = [1] * 60 + [0] * 40 + [None] * 100 + [1] * 2 + [0] * 98 + [None] * 9700
    flags = [1] * 200 + [0] * 9800
    return y, flags


def test_an_audit_by_hand():
    y, flags = audit()
    report = he.evaluate(y, flags, strata=flags)
    assert report.counts.to_dict() == {"tp": 120, "fp": 80, "fn": 196, "tn": 9604}
    assert report.counts.rows == he.Counts(tp=60, fp=40, fn=2, tn=98)
    assert report["recall"].value == pytest.approx(120 / 316)
    assert report["positive_share"].value == pytest.approx(0.0316)
    # Precision rests on its own stratum alone, so its limits are those of 60/100.
    precision = report["precision"]
    assert (precision.low, precision.high) == pytest.approx((0.4972, 0.6967), abs=0.003)
    printed = " ".join(str(report).split())
    assert "200 labelled rows" in printed and "60/62 120/316" in printed
    assert "Only 200 of the 10,000 rows are labelled" in printed


def test_a_heavy_stratum_that_shows_no_miss_is_still_allowed_for():
    y, flags = audit()
    y[200:202] = 0, 0
    recall = he.evaluate(y, flags, strata=flags)["recall"]
    # 0/100 allows 3.6% of 9,800 rows to be missed, against 120 that are caught.
    assert recall.value == 1 and recall.low == pytest.approx(120 / (120 + 355), abs=0.03)


@pytest.mark.parametrize("scored", [False, True])
def test_a_flag_that_no_labelled_row_has_may_yet_be_right(scored):
    y, flags = [1] * 50 + [0] * 50 + [None] * 1900, [0] * 1970 + [1] * 30
    model = {"scores": [0.2 + 0.6 * flag for flag in flags]} if scored else {"y_pred": flags}
    report = he.evaluate(y, strata=["all"] * 2000, **model)
    # The 30 flagged rows could all be among the 1,000 or so positives.
    assert report["recall"].value == 0 and 0.03 < report["recall"].high < 0.08
    assert "answers 1 on some rows, but on none that is labelled" in " ".join(str(report).split())


def test_a_model_whose_flags_are_unlabelled_still_fires():
    y, flags = [1] * 50 + [0] * 50 + [None] * 1900, [0] * 1970 + [1] * 30
    assert "never-fires" not in codes(he.evaluate(y, flags, strata=["all"] * 2000))


def test_a_segment_allows_for_its_rows_in_a_stratum_where_none_is_labelled():
    y, flags = audit()
    column = ["a" if row < 200 or 400 <= row < 480 else "b" for row in range(10_000)]
    report = he.evaluate(y, flags, strata=flags)
    # It catches 120, and nothing is known of 80 unflagged rows.
    assert report.by(column)["a"]["recall"].low < 120 / 200
    assert report.by(flags)[1]["recall"].low > 0.95
    lone = report.by(["a" if 400 <= row < 480 else "bc"[row % 2] for row in range(10_000)])
    assert "They hold 80 rows" in " ".join(str(lone).split())


def test_what_cannot_keep_the_design_is_refused():
    a, b = (he.evaluate(hidden(Y), answers, strata=answers) for answers in (P, RIVAL))
    for call in (he.compare_results, he.table, lambda named: he.over_seeds([*named.values()])):
        with pytest.raises(he.InputError, match="give the same strata="):
            call({"a": a, "b": b})
    with pytest.raises(he.InputError, match="estimated from sampled labels"):
        he.evaluate_counts(a.counts)


def test_a_class_that_no_labelled_row_has_may_yet_lower_an_average():
    y = [row % 6 for row in range(1200)]
    answers = [*y[:-10], *[6] * 10]
    macro = he.evaluate(hidden(y, range(240)), answers, judge=y)["macro_f1"]
    assert macro.low < he.evaluate(y, answers)["macro_f1"].value < 6 / 7


def test_a_stratum_with_one_label_is_not_taken_as_known():
    # Half of the rows rest on one label, and one pass in one allows a rate of 2.5%.
    marks, strata = [1] * 101 + [None] * 99, [0] * 100 + [1] * 100
    assert he.evaluate_correct(marks, strata=strata)["accuracy"].low < 0.52


@pytest.mark.parametrize("name", ["positive_share", "accuracy"])
def test_a_share_has_the_textbooks_mean_and_variance(name):
    values = Y if name == "positive_share" else [int(t == p) for t, p in zip(Y, P)]
    mean, error = mean_and_error(values, P, JUDGE)
    estimate = he.evaluate(hidden(Y), P, judge=JUDGE)[name]
    assert estimate.value == pytest.approx(mean)
    assert 1 < width(estimate) / (2 * 1.96 * error) < 1.12


def test_a_difference_has_them_too():
    leads = [(t == a) - (t == b) for t, a, b in zip(Y, P, RIVAL)]
    mean, error = mean_and_error(leads, P, RIVAL, JUDGE)
    both = he.compare(hidden(Y), {"a": P, "b": RIVAL}, judge=JUDGE, metric="accuracy")
    assert both.difference.value == pytest.approx(mean)
    assert 0.98 < width(both.difference) / (2 * 1.96 * error) < 1.1


def test_marks_are_sampled_as_labels_are():
    report = he.evaluate_correct(hidden(Y), judge=JUDGE, chance=0.25)
    mean, error = mean_and_error(Y, JUDGE)
    assert report["accuracy"].value == pytest.approx(mean)
    assert 1 < width(report["accuracy"]) / (2 * 1.96 * error) < 1.12
    agreed = sum(Y[row] == JUDGE[row] for row in PICKED)
    printed = " ".join(str(report).split())
    assert f"agrees with {agreed}/400" in printed and f"({sum(JUDGE)}/2,000)" in printed


@pytest.mark.parametrize("shift", [-0.002, 0.002])
def test_the_verdict_agrees_with_the_interval(shift):
    low = he.evaluate_correct(hidden(Y), judge=JUDGE)["accuracy"].low
    report = he.evaluate_correct(hidden(Y), judge=JUDGE, chance=low + shift)
    assert report.verdict.has_skill == (shift < 0)


def test_with_every_row_labelled_it_is_a_plain_report():
    assert he.evaluate(Y, scores=SCORES, judge=JUDGE, strata=P) == he.evaluate(Y, scores=SCORES)
    assert he.evaluate_correct(Y, judge=JUDGE) == he.evaluate_correct(Y)


def test_every_kind_of_gap_is_an_unlabelled_row():
    expected = he.evaluate(hidden(Y), P, judge=JUDGE)
    assert he.evaluate(hidden(map(float, Y), gap=nan), iter(P), judge=iter(JUDGE)) == expected
    words = [[["no", "yes"][label] for label in column] for column in (Y, P, JUDGE)]
    worded = he.evaluate(hidden(words[0], gap=""), words[1], judge=words[2], positive="yes")
    assert dict(worded) == dict(expected)


def test_many_classes_have_their_own_figures():
    y = [true + (true and row % 2) for row, true in enumerate(Y)]
    p = [flag + (flag and row % 2) for row, flag in enumerate(P)]
    strata = [row % 2 for row in range(N)]
    report = he.evaluate(hidden(y), p, strata=strata)
    share, (mean, error) = (
        report.per_class[2]["positive_share"],
        mean_and_error([int(true == 2) for true in y], strata, p),
    )
    assert share.value == pytest.approx(mean) and 1 < width(share) / (2 * 1.96 * error) < 1.2
    assert report["macro_f1"].low < he.evaluate(y, p)["macro_f1"].value < report["macro_f1"].high


@pytest.mark.parametrize(
    "design",
    [
        {"groups": [row // 8 for row in range(N)]},
        {"weights": [row % 4 for row in range(N)]},
        {"costs": he.Costs(fn=[5 + row % 7 for row in range(N)], fp=1)},
        {"costs": he.CostMatrix({(1, 0): 4}, other=1)},
    ],
    ids=["groups", "weights", "a column of prices", "a matrix"],
)
def test_it_goes_with_the_other_designs(design):
    report = he.evaluate(hidden(Y), scores=SCORES, judge=JUDGE, **design)
    whole = he.evaluate(Y, scores=SCORES, **design)
    for name, estimate in whole.items():
        assert report[name].low < estimate.value < report[name].high, name
        assert width(estimate) < width(report[name]), name
    # With a fifth of the labels and no judge, it would be the root of 5 times as wide.
    assert width(report["accuracy"]) < sqrt(5) * width(whole["accuracy"])
    assert "unrepresentative-labels" not in codes(report)


def test_copies_of_rows_in_one_group_add_nothing():
    once = he.evaluate(hidden(Y), P, judge=JUDGE)["accuracy"]
    groups = [*range(N)] * 4
    copied = he.evaluate(hidden(Y) * 4, P * 4, judge=JUDGE * 4, groups=groups)
    assert width(copied["accuracy"]) == pytest.approx(width(once), rel=0.35)
    assert width(copied["accuracy"]) > 0.95 * width(once)
    assert "unrepresentative-labels" not in codes(copied)


def test_an_invalid_answer_is_wrong_whatever_the_hidden_truth():
    answers = [None if row % 10 == 0 else flag for row, flag in enumerate(P)]
    report = he.evaluate(hidden(Y), answers, judge=JUDGE, invalid="wrong")
    mean, _ = mean_and_error([int(t == a) for t, a in zip(Y, answers)], answers, JUDGE)
    assert report["accuracy"].value == pytest.approx(mean)


def test_a_judge_may_give_no_answer():
    judge = ["no answer" if row % 10 == 0 else label for row, label in enumerate(JUDGE)]
    report = he.evaluate(hidden(Y), P, judge=judge)
    assert report["positive_share"].value == pytest.approx(mean_and_error(Y, P, judge)[0])
    assert "It gives no class on 200 rows" in " ".join(str(report).split())


def test_what_follows_from_a_report_keeps_the_design():
    report = he.evaluate(hidden(Y), P, judge=JUDGE)
    reopened = he.Report.from_dict(json.loads(json.dumps(report.to_dict())))
    assert reopened == report == pickle.loads(pickle.dumps(report))
    assert str(reopened) == str(report) and not report.since(reopened).worse
    low = report["recall"].low
    assert report.passes(recall=low - 0.001) and not report.passes(recall=low + 0.001)
    plan = he.rows_needed(report, "recall", width=width(report["recall"]) + 1e-6)
    assert plan.rows == pytest.approx(400, abs=5) and "rows to label" in plan.sentence
    halves = report.by([row % 2 for row in range(N)])
    assert sum(halves[half].counts.total for half in (0, 1)) == pytest.approx(N)
    assert 1.2 < width(halves[0]["recall"]) / width(report["recall"]) < 2
    assert {wrong.position for wrong in report.errors()} == {r for r in PICKED if Y[r] != P[r]}


@pytest.mark.parametrize(
    "picked, columns",
    [
        ([row for row in range(N) if row % (3 if P[row] else 9) == 0], {"y_pred": P}),
        (
            [row for row in range(N) if row % (3 if JUDGE[row] else 9) == 0],
            {"y_pred": [0, 1] * 1000},
        ),
        ([row for row in range(N) if abs(SCORES[row] - 0.5) < 0.05], {"scores": SCORES}),
    ],
    ids=["flagged", "judged", "unsure"],
)
def test_picked_rows_are_found_out(picked, columns):
    report = he.evaluate(hidden(Y, picked), judge=JUDGE, **columns)
    assert "unrepresentative-labels" in codes(report) and not report.passes()


def test_rows_that_are_picked_by_their_declared_strata_are_sound():
    picked = [row for row in range(N) if row % (3 if P[row] else 9) == 0]
    report = he.evaluate(hidden(Y, picked), scores=SCORES, strata=P, judge=JUDGE)
    assert "unrepresentative-labels" not in codes(report)


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({}, "strata= or judge="),
        ({"strata": ["ab"[row == PICKED[0]] if row else "c" for row in range(N)]}, "'c', of which"),
        ({"strata": P[1:]}, "has 2,000 rows but strata has 1,999"),
        ({"strata": [None, *P[1:]]}, "strata has a missing value at row 0"),
        ({"judge": [*JUDGE[1:], None]}, 'such as "no answer"'),
        ({"judge": [str(label) for label in JUDGE]}, "Map each grade"),
        ({"judge": [1 + 4 * label for label in JUDGE]}, "judge holds 5"),
        ({"judge": SCORES}, "Map each grade"),
        ({"judge": JUDGE, "prevalence": 0.1}, "Leave prevalence out"),
        ({"judge": JUDGE, "scores": SCORES, "method": "delong"}, "sampled labels"),
    ],
)
def test_refusals(arguments, cause):
    with pytest.raises(he.InputError, match=cause):
        he.evaluate(hidden(Y, [row for row in PICKED if row]), P, **arguments)


def test_some_row_must_be_labelled():
    with pytest.raises(he.InputError, match="no labelled row"):
        he.evaluate([None] * N, P, judge=JUDGE)


def test_every_report_of_two_classes_gives_the_positive_share():
    share = he.evaluate([1] * 20 + [0] * 80, [0] * 100)["positive_share"]
    assert (share.value, share.low, share.high) == pytest.approx((0.2, 0.1267, 0.2918), abs=1e-4)
    given = he.evaluate(Y, P, prevalence=0.01)["positive_share"]
    assert (given.low, given.high) == pytest.approx((0.01, 0.01))


def test_reports_are_compared_on_cells_that_cross_them_all():
    models = {"a": P, "b": RIVAL}
    reports = {name: he.evaluate(hidden(Y), p, judge=JUDGE) for name, p in models.items()}
    together = he.compare(hidden(Y), models, judge=JUDGE)
    assert he.compare_results(reports).difference == together.difference


def test_two_models_may_each_have_their_own_judge():
    right = [[int(true == said) for true, said in zip(Y, p)] for p in (P, RIVAL)]
    slips = [true != judged for true, judged in zip(Y, JUDGE)]
    judges = [
        [m ^ slip for m, slip in zip(marks, s)] for marks, s in zip(right, (slips, slips[::-1]))
    ]
    reports = [he.evaluate_correct(hidden(m), judge=j) for m, j in zip(right, judges)]
    gap = he.compare_results(dict(zip("ab", reports))).difference
    mean, error = mean_and_error([a - b for a, b in zip(*right)], *judges)
    assert gap.value == pytest.approx(mean) and 0.98 < width(gap) / (2 * 1.96 * error) < 1.1


def test_gaps_that_were_filled_in_are_found_out():
    filled = [bool(mark) for mark in hidden(Y, PICKED[:100], gap=nan)]
    assert "unrepresentative-labels" in codes(he.evaluate_correct(filled, judge=JUDGE))


def test_gains_allow_for_a_heavy_stratum_and_calibration_is_refused():
    y, flags = audit()
    y[200:202] = 0, 0
    scores = [0.9 - row / 1000 if flag else 0.1 for row, flag in enumerate(flags)]
    report = he.evaluate(y, scores=scores, strata=flags)
    assert report.gains([0.02])[0].recall.low <= report["recall"].low
    assert "miscalibrated" not in codes(report)
    with pytest.raises(he.InputError, match="cannot allow for sampled labels"):
        report.calibration()


def test_a_class_that_only_the_sample_lacks_is_no_warning():
    answers = [2 if row % 50 == 0 else flag for row, flag in enumerate(P)]
    report = he.evaluate(hidden(Y), answers, strata=[0] * N)
    assert [f.severity for f in report.findings if f.code == "stray-labels"] == ["note"]
