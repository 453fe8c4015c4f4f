import json
import pickle
from math import hypot, isnan, sqrt
from random import Random

import plain
import pytest
from cases.results import MARKUP, Page
from cases.seeded_runs import datasets, run, seeds

import honesteval as he
from honesteval.analyses.means import SeedLuck, over_datasets, over_seeds

ONE = run(10)


@pytest.mark.parametrize(
    ("reports", "message"),
    [
        (lambda: [ONE], "two or more"),
        (lambda: ONE, "list of reports"),
        (lambda: [0.8, 0.9], "of type float"),
        (lambda: [ONE, ONE], "same object"),
        (lambda: [ONE, run(10, rows=100)], r"reports\[0\] and reports\[1\] differ in their rows"),
        (lambda: [ONE, he.evaluate([0, 1] * 100, [0, 1] * 100)], "differ in their rows"),
        (lambda: [ONE, run(10, weights=[1, 2] * 100)], "weights"),
        (lambda: [ONE, he.Report.from_dict(ONE.to_dict())], "from JSON"),
        (lambda: [datasets([1, 2], [1, 2])] * 2, "seeds of each data set first"),
    ],
)
def test_bad_seeds_are_refused(reports, message):
    with pytest.raises(he.InputError, match=message):
        over_seeds(reports())


@pytest.mark.parametrize(
    ("results", "message"),
    [
        (lambda: {"a": ONE}, "two or more"),
        (lambda: [ONE, run(5)], "no dict"),
        (lambda: ONE, "no dict"),
        (lambda: {1: ONE, "1": run(5), 2: run(6)}, "keys"),
        (lambda: {"a": ONE, "b": ONE}, "same object"),
        (lambda: {"a": ONE, "b": datasets([1, 2], [1, 2])}, "of type DatasetMean"),
        (lambda: {"a": ONE, "b": run(5, level=0.9)}, "one level"),
    ],
)
def test_bad_data_sets_are_refused(results, message):
    with pytest.raises(he.InputError, match=message):
        over_datasets(results())


def test_parts_come_back_by_their_keys_under_the_shared_name():
    runs = {13: run(10, name="ours"), 42: run(12, name="ours")}
    mean = over_seeds(runs)
    assert mean.parts == runs and mean.name == "ours"
    assert over_seeds(iter(runs.values()), name="other").parts[1] is runs[42]
    assert over_datasets({"news": mean, "tweets": ONE}).parts["news"] is mean


def test_a_warning_of_one_run_reaches_the_mean():
    mean = over_seeds([ONE, he.evaluate([1, 0] * 100, [0] * 200)])
    (found,) = (own for own in mean.findings if own.code == "never-fires")
    assert found.message.startswith("In 1 of 2 runs. In run 1: ") and "never-fires" in str(mean)
    assert "On news: In 1 of 2" in str(over_datasets({"news": mean, "tweets": seeds(1, 2)}))


def test_data_sets_of_different_tasks_share_the_metrics_that_all_have():
    many = he.evaluate([*"abc"] * 9, [*"abb"] * 9)
    mean = over_datasets({"two": he.Report.from_dict(ONE.to_dict()), "three": many})
    assert {*mean} == {"accuracy", "balanced_accuracy", "macro_f1", "mcc", "kappa"}
    assert mean["macro_f1"].value == pytest.approx((0.95 + 5 / 9) / 2)
    assert "JSON" in mean.methods()
    with pytest.raises(he.InputError, match="For 'three'"):
        mean["specificity"]


def test_answers_marked_right_or_wrong_average_over_tasks():
    items = [*range(20)] * 2
    tasks = {n: he.evaluate_correct([1] * n + [0] * (40 - n), groups=items) for n in (10, 30)}
    mean = over_datasets(tasks)
    assert [*mean] == ["accuracy"] and mean["accuracy"].low < mean["accuracy"].value == 0.5
    assert "Skill" not in str(over_seeds(tasks))


def test_multilabel_runs_average_and_compare():
    truth = [{"a"}, {"a", "b"}, {"c"}, set()] * 15

    def method(*lost):
        return over_seeds([he.evaluate_multilabel(truth, [set()] * n + truth[n:]) for n in lost])

    ours, theirs = method(4, 8), method(48, 52)
    assert ours["micro_recall"].value == pytest.approx(1 - 6 / 60)
    found = he.compare_results({"ours": ours, "theirs": theirs})
    assert (found.metric, found.winner) == ("micro_f1", "ours")
    with pytest.raises(he.InputError, match="no metric in common"):
        over_datasets({"tags": ours, "plain": he.evaluate_correct([1, 0])})


# Student's t for 95%, on 2 and 4 degrees of freedom, from tables.
T2, T4 = 4.302653, 2.776445
ONE_OF_EACH_KIND = "accuracy", "weighted_f1", "lr_positive", "cost", "saving", "roc_auc", "log_loss"


def margins(estimate):
    return estimate.value - estimate.low, estimate.high - estimate.value


def test_runs_that_agree_on_every_row_keep_the_interval_of_one():
    one, mean = run(30), seeds(30, 30, 30)
    for name in one:
        assert margins(mean[name]) == pytest.approx(margins(one[name]))


def test_runs_that_err_on_different_rows_average_that_luck_away():
    mean = over_seeds([run(30, start=start) for start in (0, 30, 60, 90)])["accuracy"]
    one = run(30)["accuracy"]
    # Squared influence values, in rows: 30 x 0.85 of one run, and 120 / 16 - 200 x 0.15^2 of four.
    alone, together = sqrt(25.5 + 0.85**2), sqrt(3 + 0.85**2)
    below, above = margins(one)
    expected = below - 1.959964 * (alone - together) / 200, above * together / alone
    assert margins(mean) == pytest.approx(expected, abs=2e-4)


def test_the_seeds_margin_is_students():
    mean = seeds(1000, 1500, 2000, rows=10_000)["accuracy"]
    assert mean.value == pytest.approx(0.85)
    assert margins(mean) == pytest.approx([T2 * 0.05 / sqrt(3)] * 2, abs=3e-4)


def test_data_sets_count_equally_and_their_margins_add_in_squares():
    parts = {"large": run(20, rows=1000), "small": run(10, rows=50)}
    mean = over_datasets(parts)["accuracy"]
    assert mean.value == pytest.approx((0.98 + 0.8) / 2)
    below, above = (hypot(*s) / 2 for s in zip(*(margins(r["accuracy"]) for r in parts.values())))
    assert margins(mean)[0] == pytest.approx(below) and above < margins(mean)[1] < below


def test_many_nearly_perfect_data_sets_are_no_surer_than_their_rows_together():
    mean = over_datasets({name: run(1, rows=40) for name in range(25)})["accuracy"]
    assert mean.high == pytest.approx(run(25, rows=1000)["accuracy"].high, abs=1e-3)


def test_a_seed_that_is_unlucky_on_every_data_set_is_not_averaged_away():
    def mean(*order):
        parts = {"a": seeds(200, 300, 400, rows=2000), "b": seeds(*order, rows=2000)}
        return margins(over_datasets(parts)["accuracy"])[0]

    assert mean(200, 300, 400) == pytest.approx(T2 * 0.05 / sqrt(3), abs=1e-3)
    assert mean(400, 300, 200) == pytest.approx(T2 * 0.05 / sqrt(6), abs=1e-3)


def test_two_methods_luck_adds_on_welchs_degrees_of_freedom():
    assert SeedLuck(1, 2).plus(SeedLuck(1, 2)).margin(0.95) == pytest.approx(T4 * sqrt(2))
    assert SeedLuck(3, 2).plus(SeedLuck(1, 9)).degrees == pytest.approx(16 / (9 / 2 + 1 / 9))
    assert SeedLuck(1, 2).plus(SeedLuck()) == (1, 2)
    assert SeedLuck().plus(SeedLuck()).margin(0.95) == 0


def test_a_run_without_a_value_is_not_dropped():
    truth = [1, 0] * 10
    mean = over_seeds([he.evaluate(truth, truth), he.evaluate(truth, [0] * 20)])
    assert isnan(mean["precision"].value) and isnan(mean["precision"].low)
    assert mean["recall"].value == 0.5


@pytest.mark.parametrize(
    ("classes", "design"), [(2, {"groups": [*range(30)] * 3}), (3, {"weights": [1, 2, 5] * 30})]
)
def test_each_kind_of_metric_has_a_mean_and_a_difference_that_agrees_with_its_p_value(
    classes, design
):
    draw, truth = Random(classes).random, [row // 2 % classes for row in range(90)]
    prices = (
        he.Costs(fn=[*range(90)], fp=2) if classes == 2 else he.CostMatrix({(0, 1): 3}, other=1)
    )

    def fit(skill):
        odds = [[draw() + skill * (c == true) for c in range(classes)] for true in truth]
        scores = [[own / sum(row) for own in row] for row in odds]
        scores = [row[1] for row in scores] if classes == 2 else scores
        return he.evaluate(truth, scores=scores, labels=range(classes), costs=prices, **design)

    ours, theirs = (over_seeds([fit(skill) for _ in range(3)]) for skill in (0.4, 0.1))
    for name in filter(ours.__contains__, ONE_OF_EACH_KIND):
        own = ours[name]
        assert own.value == pytest.approx(sum(r[name].value for r in ours.parts.values()) / 3)
        assert own.low < own.value < own.high
        found = he.compare_results({"ours": ours, "theirs": theirs}, metric=name)
        gap = found.difference
        assert gap.value == pytest.approx(own.value - theirs[name].value)
        assert (gap.low * gap.high > 0) == (found.p_value <= 0.05) == (found.winner is not None)


def few_positives(datasets):
    draw, y = Random(0).gauss, [1] * 10 + [0] * 90
    return y, [[draw(1.5 * true, 1) for true in y] for _ in range(datasets)]


def test_a_bias_does_not_shrink_in_a_mean_as_the_margins_do():
    y, (scores,) = few_positives(1)
    report, bias = (
        he.evaluate(y, scores=scores, threshold=1),
        plain.precision_bias(y, scores, [1] * 100),
    )
    below, above = margins(report["average_precision"])
    assert bias > 0.02
    for count in 4, 100:
        # The same rows in another order stand for another data set.
        parts = {
            n: he.evaluate(y[n:] + y[:n], scores=scores[n:] + scores[:n], threshold=1)
            for n in range(count)
        }
        mean, luck = over_datasets(parts)["average_precision"], below - bias
        # The shorter margin is drawn toward the geometric mean of the two.
        lacking = (1 - 1 / sqrt(count)) * luck * max(above - luck, 0)
        assert margins(mean)[0] == pytest.approx(bias + sqrt((luck**2 + lacking) / count))


def test_stored_reports_keep_their_bias_in_a_mean():
    y, columns = few_positives(8)
    fresh = {n: he.evaluate(y, scores=scores, threshold=1) for n, scores in enumerate(columns)}
    stored = {n: he.Report.from_dict(report.to_dict()) for n, report in fresh.items()}
    now, then = (over_datasets(parts)["average_precision"] for parts in (stored, fresh))
    assert margins(now) == pytest.approx(margins(then))


MEANS = {"seeds": seeds(10, 20, 30), "datasets": datasets([10, 30], [5, 15])}


@pytest.mark.parametrize("mean", MEANS.values(), ids=MEANS)
def test_a_mean_reads_as_every_result_does(mean):
    assert len(mean) == len(dict(mean)) == 12 and mean.get("auc") is None
    assert mean["sensitivity"] == mean["recall"] == mean.select("recall")["recall"]
    assert mean.to_flat("test_")["test_accuracy"] == pytest.approx(0.9)
    assert mean["macro_f1"].value == pytest.approx(0.9, abs=1e-4) and "macro_f1" not in [*mean]
    with pytest.raises(KeyError, match="needs scores"):
        mean["roc_auc"]
    stored = json.loads(json.dumps(mean.to_dict(), allow_nan=False))
    assert stored["metrics"]["f1"]["low"] == mean["f1"].low
    assert len(stored["parts"]) == len(mean.parts)
    copy = pickle.loads(pickle.dumps(mean))
    assert copy == mean and hash(copy) == hash(mean) and mean.charts == ["spread"]
    assert "Zou and Donner" in he.document("Paper", mean).methods()


def test_each_runs_value_and_counts_are_printed():
    lines = [line.split() for line in str(MEANS["seeds"]).splitlines()]
    assert ["run", "2", "85", "15", "15", "85", *["0.850"] * 4] in lines


def test_runs_that_all_agree_are_pointed_out():
    assert "same figures" in " ".join(str(seeds(10, 10)).split())
    assert "same figures" not in " ".join(str(MEANS["seeds"]).split())


def test_names_stay_text():
    mean = over_seeds({MARKUP: run(1), "b": run(2)}, name=MARKUP)
    for result in (mean, over_datasets({MARKUP: mean, "b": run(3)})):
        page = Page(result.to_html())
        assert "b" not in page.tags and MARKUP in page.text
