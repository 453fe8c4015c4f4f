import pytest
from cases.seeded_runs import datasets, run, seeds

import honesteval as he
from honesteval.analyses.means import over_datasets, over_seeds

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
