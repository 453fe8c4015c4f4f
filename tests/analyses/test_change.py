import json
import pickle
from datetime import date
from enum import Enum
from math import hypot

import pytest
from support import COSTS, ROOT, Echo, counts, flat, matrix_of, refuses, rows_of, scored_rows

import honesteval as he

RELEASE = he.evaluate_counts(counts(80, 40, 20, 860), costs=COSTS)


def reopened(report):
    return he.Report.from_dict(json.loads(json.dumps(report.to_dict())))


def since_release(*cells):
    return he.evaluate_counts(counts(*cells), costs=COSTS).since(RELEASE)


def test_margins_add_in_squares():
    change = since_release(50, 40, 50, 860)
    # Clopper-Pearson gives 0.7082 to 0.8733 for 80/100, and 0.3983 to 0.6017 for 50/100.
    expected = -0.3, -0.3 - hypot(0.1017, 0.0733), -0.3 + hypot(0.1017, 0.0918)
    recall = change["sensitivity"]
    assert (recall.value, recall.low, recall.high) == pytest.approx(expected, abs=1e-4)
    assert change.worse == ("recall", "cost") and not change.shares_moved
    assert "80/100" in flat(change) and "50/100" in flat(change)
    assert RELEASE.since(change.now).worse == ()


def test_other_class_shares_do_not_make_a_model_worse():
    change = since_release(240, 40, 60, 860)
    assert change["cost"].value == pytest.approx(640 / 1200 - 0.24) and change["cost"].low > 0
    assert change["cost_at_earlier_shares"].value == pytest.approx(0)
    assert change["positive_share"].value == pytest.approx(0.15)
    assert change.shares_moved and not change.worse
    assert change.tested == ("recall", "specificity", "cost")


def test_a_column_of_prices_is_standardised_by_class():
    def month(table, price):
        y, said = rows_of(table)
        return he.evaluate(y, said, costs=he.Costs(fn=[price] * len(y), fp=1))

    then, now = month(counts(80, 40, 20, 860), 10), month(counts(150, 40, 150, 860), 20)
    change = reopened(now).since(reopened(then))
    assert change["cost_at_earlier_shares"].value == pytest.approx(0.1 * 0.5 * 10 + 0.04 - 0.24)
    assert change.to_dict() == now.since(then).to_dict() and "cost" in change.worse


def test_many_classes_and_a_matrix_of_prices():
    costs = he.CostMatrix({("a", "b"): 20}, other=1)
    then = he.evaluate_counts(matrix_of([[80, 20, 0], [0, 95, 5], [5, 0, 95]]), costs=costs)
    moved = he.evaluate_counts(matrix_of([[800, 200, 0], [0, 95, 5], [5, 0, 95]]), costs=costs)
    change = moved.since(reopened(then))
    assert change.tested == ("balanced_accuracy", "cost") and not change.worse
    assert change["cost_at_earlier_shares"].value == pytest.approx(0)
    assert change.shares_moved and change.shares["a"].value == pytest.approx(1000 / 1200 - 1 / 3)
    refuses(lambda: change["positive_share"], ".shares")
    fallen = he.evaluate_counts(matrix_of([[40, 60, 0], [0, 95, 5], [5, 0, 95]]), costs=costs)
    assert fallen.since(then).worse == ("balanced_accuracy", "cost")


def test_a_class_with_no_rows_does_not_make_a_model_worse():
    labels = ["a", "b", "c"]
    then = he.evaluate(labels * 50, ["a", "a", "c"] * 50, labels=labels)
    change = he.evaluate(["a", "b"] * 50, ["a", "a"] * 50, labels=labels).since(then)
    assert change["balanced_accuracy"].value < 0 and change["shared_recall"].value == 0
    assert change.tested == ("shared_recall",) and not change.worse


@pytest.mark.parametrize("groups", [None, [row // 2 for row in range(301)]])
@pytest.mark.parametrize("opened", [lambda report: report, reopened])
def test_a_class_with_no_rows_does_not_hide_a_collapse(groups, opened):
    y, costs = [0, 1, 2] * 100, he.CostMatrix({(3, 0): 6}, other=1)
    then = he.evaluate([*y, 3], [*y, 0], costs=costs, groups=groups)
    change = he.evaluate(y, [0] * 300, labels=range(4), costs=costs).since(opened(then))
    assert change["shared_recall"].value == pytest.approx(1 / 3 - 1)
    # Class 3 keeps its cost of 6, and the other classes add 200 errors to the earlier 301 rows.
    assert change["cost_at_earlier_shares"].value == pytest.approx(200 / 301)
    assert change.worse == ("shared_recall", "cost")
    assert "100/300 in all" in flat(change) and "cost what it did" in flat(change)


@pytest.mark.parametrize("opened", [lambda report: report, reopened])
@pytest.mark.parametrize("groups", [None, [row // 2 for row in range(400)]])
def test_moved_label_shares_do_not_hide_false_alarms(opened, groups):
    truth = [{"a"}, {"b"}, {"c"}, set()] * 100
    then, later = opened(he.evaluate_multilabel(truth, truth, groups=groups)), truth + [{"a"}] * 200
    change = he.evaluate_multilabel(later, [tags | {"b", "c"} for tags in later]).since(then)
    assert change.shares_moved and change.worse == ("macro_specificity",)
    assert change["macro_specificity"].value == pytest.approx(-2 / 3)
    assert "average the classes' own limits" in flat(change.methods())
    assert not he.evaluate_multilabel(later, later).since(then).worse


def test_scores_weights_groups_and_folds():
    (y, x), (later, blurred) = scored_rows(0, 600, shift=0.7), scored_rows(1, 600, shift=0.1)
    groups = [row // 3 for row in range(600)]
    for design in ({}, {"weights": [1, 2, 3] * 200}, {"prevalence": 0.1}, {"groups": groups}):
        then = he.evaluate(y, scores=x, **design)
        now = he.evaluate(later, scores=blurred, **design)
        live, stored = now.since(then), reopened(now).since(reopened(then))
        assert "roc_auc" in live.worse and live.worse == stored.worse
        assert live["brier"].value == pytest.approx(now["brier"].value - then["brier"].value)
        assert "brier" not in stored and str(stored)
        assert stored["positive_share"] == live["positive_share"]
    assert "roc_auc" in now.since(he.cross_validate(Echo(), x, y)).worse


def test_five_groups_support_no_claim():
    y, groups = [0, 1] * 100, [row // 40 for row in range(200)]
    then, now = (he.evaluate(y, said, groups=groups) for said in (y, [1, 0] * 100))
    for change in (now.since(then), reopened(now).since(reopened(then))):
        assert change.tested == change.worse == () and "not shown to" not in flat(change)
        assert "Nothing could be tested" in flat(change) and "rest on 5 groups" in flat(change)
    six = [row // 34 for row in range(200)]
    assert "recall" in now_and_then(y, six).tested


def now_and_then(y, groups):
    return he.evaluate(y, [1, 0] * 100, groups=groups).since(he.evaluate(y, y, groups=groups))


@pytest.mark.parametrize("opened", [lambda report: report, reopened])
@pytest.mark.parametrize(
    "prices",
    [
        lambda rise: he.Costs(fn=[rise * (10 + row % 7) for row in range(10_000)], fp=1),
        lambda rise: he.Costs(fn=[rise * (10 + row % 7) for row in range(10_000)], fp=rise),
        lambda rise: he.Costs(fn=10 * rise, fp=rise),
    ],
)
def test_higher_prices_do_not_make_a_model_worse(prices, opened):
    y, said = rows_of(counts(2000, 400, 2000, 5600))
    then, now = (opened(he.evaluate(y, said, costs=prices(rise))) for rise in (1, 1.3))
    change = now.since(then)
    assert change["cost"].low > 0 and change["cost_at_earlier_shares"].value == pytest.approx(0)
    assert "cost" in change.tested and not change.worse
    claim = "differ" if then.costs.is_by_row else "have moved"
    assert f"The prices {claim}" in flat(change) and "The prices" not in flat(then.since(then))


def test_lower_prices_do_not_hide_a_worsening():
    def month(wrong, price):
        matrix = matrix_of([[100 - wrong, wrong, 0], [0, 100, 0], [0, 0, 100]])
        return he.evaluate_counts(matrix, costs=he.CostMatrix({("a", "b"): price}, other=1))

    change = month(60, 2).since(month(10, 20))
    assert change["cost"].value < 0 and "cost" in change.worse
    assert change["cost_at_earlier_shares"].value == pytest.approx(50 * 20 / 300)


class Grade(Enum):
    LOW, FAIR, HIGH = 1, 2, 3


@pytest.mark.parametrize(
    "labels", [[(2, "a"), (10, "a"), (11, "b")], [date(2026, m, 1) for m in (2, 10, 11)], [*Grade]]
)
def test_a_matrix_of_unusual_labels_matches_its_stored_copy(labels):
    a, b, c = labels
    costs = he.CostMatrix({(a, b): 20, (b, c): 5}, other=1)
    report = he.evaluate([a, a, b, b, c] * 20, [a, b, b, c, c] * 20, costs=costs)
    assert reopened(report) == report
    for change in (report.since(reopened(report)), reopened(report).since(report)):
        assert change["cost_at_earlier_shares"].value == pytest.approx(0)
        assert "cost" in change.tested and "prices have" not in flat(change)


def grouped_pair(task):
    """The later scores give the same answers, and rank the rows worse."""
    y, groups = [0, 1, 2] * 100, [row // 3 for row in range(300)]

    def scores(lift):
        rows = [[(0.6 if c == true else 0.2) for c in range(3)] for true in y]
        return [[p + lift * (n % 7) for p in row] for n, row in enumerate(rows)]

    if task == "many":
        return [he.evaluate(y, scores=scores(lift), groups=groups) for lift in (0, 0.2)]
    sets = [{true} for true in y]
    return [he.evaluate_multilabel(sets, sets, scores=scores(x), groups=groups) for x in (0, 0.2)]


@pytest.mark.parametrize("task", ["many", "sets"])
def test_grouped_reports_from_json_give_the_same_answer(task):
    then, now = grouped_pair(task)
    live = now.since(then)
    assert live.worse == ("roc_auc",) and reopened(then).to_dict() == then.to_dict()
    for stored in (now.since(reopened(then)), reopened(now).since(reopened(reopened(then)))):
        assert (stored.tested, stored.worse, stored.shares) == (
            live.tested,
            live.worse,
            live.shares,
        )
        assert stored.to_dict()["sentence"] == live.to_dict()["sentence"]


@pytest.mark.parametrize("task", ["many", "sets"])
def test_what_moves_with_unknown_class_shares_is_not_tested(task):
    then, now = grouped_pair(task)
    old = he.Report.from_dict({k: v for k, v in then.to_dict().items() if k != "grouped"})
    change = now.since(old)
    assert change.tested and "roc_auc" not in change.tested
    assert old.to_dict()["grouped"]["groups"] == 100 and reopened(old) == old


def test_every_stored_report_can_be_set_against_itself():
    stored = [json.loads(path.read_text()) for path in (ROOT / "tests/samples").rglob("*.json")]
    reports = [
        he.Report.from_dict(data) for data in stored if "verdict" in data and "looks" in data
    ]
    assert len(reports) > 1
    for report in reports:
        change = report.since(report)
        assert change.tested and not change.worse and change["accuracy"].value == 0
        assert change.to_html() and change.methods()


def test_it_is_a_result_like_the_others():
    change = since_release(50, 40, 50, 860)
    assert len(change) == len(dict(change.items())) and change.get("nothing") is None
    assert change.to_flat()["worse"] == 2 and change.select("f1")["f1"] == change["f1"]
    assert json.loads(json.dumps(change.to_dict(), allow_nan=False))["worse"] == ["recall", "cost"]
    copy = pickle.loads(pickle.dumps(change))
    assert copy == change and hash(copy) == hash(change)
    assert change.charts == ["change", "change_in_cost"]
    silent = he.evaluate_counts(counts(0, 0, 100, 900)).since(RELEASE)
    assert [finding.code for finding in silent.findings][:1] == [
        "never-fires"
    ] and "cost" not in silent


def test_reports_that_do_not_match_are_refused():
    abc, abd = (he.evaluate(list(labels), list(labels)) for labels in ("abc", "abd"))
    refuses(lambda: abc.since(abd), "different classes", "'c'", "'d'")
    refuses(lambda: abc.since(RELEASE), "different kinds or classes")
    a, b = (he.evaluate(list("ab"), list("ab"), positive=label) for label in "ab")
    refuses(lambda: a.since(b), "positive classes")
    refuses(lambda: RELEASE.since(RELEASE.to_dict()), "from_dict")
    table = RELEASE.counts
    refuses(lambda: he.evaluate_counts(table, level=0.9).since(RELEASE), "level=0.95")
    by_row = he.evaluate([1, 0], [1, 0], costs=he.Costs(fn=[20, 20], fp=1))
    refuses(lambda: by_row.since(RELEASE), "earlier form")


def test_right_or_wrong():
    then, now = (he.evaluate_correct([1] * right + [0] * (200 - right)) for right in (180, 140))
    change = reopened(now).since(reopened(then))
    assert change.worse == ("accuracy",) and change["accuracy"].value == pytest.approx(-0.2)
    assert change.shares == {} and "140/200" in flat(change)
    refuses(lambda: now.since(RELEASE), "different kinds")


def test_sets_of_labels():
    truth = [{"a"}, {"a", "b"}, {"c"}, set()] * 50
    then = he.evaluate_multilabel(truth, truth)
    noisy = he.evaluate_multilabel(truth, [tags | {"c"} for tags in truth]).since(reopened(then))
    assert noisy.worse == ("micro_f1", "subset_accuracy") and "macro_recall" in noisy.tested
    moved = he.evaluate_multilabel(truth + [{"b"}] * 200, truth + [set()] * 200).since(then)
    assert moved.worse == ("macro_recall",) and moved.to_html()
    assert moved.tested == ("macro_recall", "macro_specificity")
    assert moved.shares["b"].value == pytest.approx(250 / 400 - 50 / 200)


def test_the_cost_at_the_earlier_shares_stands_beside_its_own_ratio():
    then, now = (
        he.evaluate_counts(table, costs=he.Costs(fn=10, fp=1))
        for table in (counts(8, 9, 2, 81), counts(25, 10, 25, 40))
    )
    # Of 10 positives half are missed, and of 90 negatives a fifth are flagged: 50 + 18.
    assert "29/100 from 11 errors 68/100 from 35 errors" in flat(now.since(then))


def test_the_answer_comes_first_in_counts():
    assert (
        "The model has got worse. It caught 50 of 100 positives, against 80 of 100 before (recall "
        "0.500 against 0.800). Its errors cost 0.54 a row, against 0.24 before (at the same class "
        "shares and prices; 90 errors in 1,000 rows against 60 errors in 1,000 rows). That is too "
        "much to be luck."
    ) in flat(since_release(50, 40, 50, 860))
    assert (
        "not shown to have got worse. It raised a false alarm on 45 of 900 negatives, against 40 "
        "of 900 before (specificity 0.950 against 0.956). That could be luck."
    ) in flat(since_release(85, 45, 15, 855))
    assert "could be luck" not in flat(since_release(85, 30, 15, 870))
    assert "300 of 1,200 rows were positive, against 100 of" in flat(
        since_release(240, 40, 60, 860)
    )


def test_a_fall_by_weight_is_not_told_in_rows_that_hide_it():
    y, said = rows_of(counts(80, 40, 20, 860))
    weights = [4 if true > answer else 1 for true, answer in zip(y, said)]
    change = he.evaluate(y, said, weights=weights).since(he.evaluate(y, said))
    assert "caught 50% of positives by weight, against 80% before" in flat(change)
    assert "in rows, 80/100 against 80/100" in flat(change)


def test_other_amounts_are_not_claimed_to_be_a_move_in_prices():
    y, said = [1, 1, 0, 0], [1, 0, 0, 0]
    then, now = (he.evaluate(y, said, costs=he.Costs(fn=[10, n, 5, 5], fp=1)) for n in (10, 50))
    assert "costs 30 on average, against 10 before. That is not tested" in flat(now.since(then))


def test_a_mean_over_classes_is_put_in_plain_words():
    then, now = (he.evaluate(list("abc") * 50, list(said) * 50) for said in ("abc", "abb"))
    assert "every class counting equally, it got 66.7% of rows right" in flat(now.since(then))
