import json
import pickle

import pytest
from cases.seeded_runs import datasets, run, seeds
from support import flat

import honesteval as he
from honesteval.analyses.results_table import table


def test_the_latex_is_one_booktabs_tabular():
    # Clopper-Pearson gives 91.0 to 97.6 for 190 of 200, and 68.4 to 80.8 for 150.
    found = table({"a&b": run(10), "c": run(50)}, metrics=["accuracy"], percent=True)
    assert found.to_latex().splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r" & accuracy \\",
        r"\midrule",
        r"a\&b & \textbf{95.0 {[}91.0{,} 97.6{]}} \\",
        r"c & 75.0 {[}68.4{,} 80.8{]} \\",
        r"\midrule",
        r"test rows & 200 \\",
        r"test positives & 100 \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


def test_each_data_set_has_a_column_with_all_that_may_be_its_best():
    results = {"ours": datasets([10, 12], [5, 7]), "theirs": datasets([70, 72], [6, 8])}
    found = table(results, metrics="accuracy")
    assert found.best == {"news": ("ours",), "tweets": ("ours", "theirs"), "mean": ("ours",)}
    assert found.estimates["tweets"]["ours"] == results["ours"].parts["tweets"]["accuracy"]
    assert found.to_flat()["theirs_news_accuracy"] == pytest.approx(0.645)
    assert len(json.loads(json.dumps(found.to_dict(), allow_nan=False))["cells"]) == 6
    assert pickle.loads(pickle.dumps(found)) == found and "Welch" in found.methods()
    assert "mean F1" in table(results, metrics=["f1", "mcc"]).best


def test_money_is_no_percentage_and_the_cheapest_is_bold():
    costs = he.Costs(fn=1, fp=1)
    results = {"dear": run(50, costs=costs), "cheap": run(10, costs=costs)}
    found = table(results, metrics=["cost"], percent=True)
    assert found.best == {"cost per row": ("cheap",)} and "*0.050 [" in str(found)


def test_rounding_makes_no_model_look_flawless_and_undefined_is_never_bold():
    assert "99.98 [" in str(table({"a": run(1, rows=5000)}, metrics="accuracy", percent=True))
    found = table({"a": run(10), "idle": he.evaluate([1, 0] * 100, [0] * 200)}, metrics="precision")
    assert found.best == {"precision": ("a",)} and "undefined" in found.to_latex()
    assert "never-fires" in str(found)


@pytest.mark.parametrize(
    ("results", "settings", "message"),
    [
        (lambda: seeds(1, 2), {}, "no dict"),
        (lambda: {"a": 0.9}, {}, "of type float"),
        (lambda: {"a": run(1)}, {"metrics": []}, "empty"),
        (lambda: {"a": run(1)}, {"metrics": ["f2"]}, "choose from"),
        (lambda: {"a": run(1)}, {"percent": 2}, "True or False"),
        (lambda: {"a": run(1), "b": run(1, rows=10)}, {}, "differ in their rows"),
        (lambda: {"a": run(1), "b": datasets([1, 2], [1, 2])}, {}, "different data sets"),
    ],
)
def test_bad_input_is_refused(results, settings, message):
    with pytest.raises(he.InputError, match=message):
        table(results(), **settings)


def test_a_wide_table_has_each_interval_under_its_value():
    metrics = ["accuracy", "recall", "specificity"]
    lines = (
        table({"a": run(10), "c": run(50)}, metrics=metrics, percent=True).to_latex().split("\n")
    )
    assert lines[4].startswith(r"a & \textbf{95.0} & ") and "{[}" not in lines[4]
    assert lines[5].startswith(r" & {\scriptsize {[}91.0{,} 97.6{]}} & ")
    assert lines[7].startswith("c & 75.0 & ") and "68.4" in lines[8]
    assert lines[9:11] == [r"\midrule", r"test rows & 200 & 200 & 200 \\"]


def test_a_weighted_table_says_so():
    # Kish's size is 400^2 / 1,000.
    found = table({"a": run(10, weights=[1, 3] * 100)}, metrics="accuracy")
    assert "Rows are weighted" in flat(found) and r"effective rows & 160 \\" in found.to_latex()
    assert "weight" not in str(table({"a": run(10)}))


def test_the_methods_name_the_seeds_and_the_data_sets():
    def method(*losses):
        news = he.over_seeds([run(lost) for lost in losses])
        marks = ([0] * lost + [1] * (60 - lost) for lost in losses)
        maths = he.over_seeds([he.evaluate_correct(own, weights=[1, 2] * 30) for own in marks])
        return he.over_datasets({"news": news, "maths": maths})

    text = table({"ours": method(5, 7, 9), "theirs": method(20, 22)}).methods()
    assert "means over 3 seeds for ours, and over 2 seeds for theirs." in text
    assert "news (200 rows" in text and "maths (60 rows" in text
    assert "On maths, rows are weighted" in text and "in news (200 rows)" in text
    assert text.count("may be missing") == 1 and "It rests on" not in text


def test_data_sets_without_accuracy_go_by_a_metric_that_they_share():
    def method(said):
        sets = he.evaluate_multilabel([{0}, {0, 1}] * 15, [{own % 2} for own in said])
        return he.over_datasets({"classes": he.evaluate([0, 1, 2] * 10, said), "sets": sets})

    results = {"a": method([0, 1, 2] * 10), "b": method([0, 1, 1] * 10)}
    assert he.compare_results(results).metric == "macro_f1"
    assert {own["metric"] for own in table(results).to_records()} == {"macro_f1"}


def test_one_class_over_seeds_is_titled_as_that_class():
    runs = [he.evaluate(list("abc") * 9, list(said) * 9) for said in ("abc", "abb")]
    found = table(
        {"ours": he.over_seeds(runs)}, metrics=he.metrics.Average("f1", "macro", over=["b"])
    )
    assert found.estimates["F1 of class b"]["ours"].value == pytest.approx((1 + 2 / 3) / 2)


def test_an_infinite_loss_is_not_in_bold():
    y, scores = [0, 1] * 20, [0.2, 0.7] * 20
    results = {"a": he.evaluate(y, scores=scores), "b": he.evaluate(y, scores=[1, *scores[1:]])}
    latex = he.table(results, metrics="log_loss").to_latex()
    assert latex.count(r"\textbf") == 1 and r"\textbf{0.290" in latex


def test_no_flat_figure_is_overwritten():
    y = [1] * 10 + [0] * 30
    runs = {"lr": he.evaluate(y, [1] * 5 + [0] * 35), "lr_balanced": he.evaluate(y, y[2:] + y[:2])}
    figures = table(runs, metrics=["accuracy", "balanced_accuracy"]).to_flat()
    assert len(figures) == 12
    assert (figures["lr_accuracy"], figures["lr.balanced_accuracy"]) == (35 / 40, 0.75)
    assert figures["lr_balanced.accuracy"] == 36 / 40


def test_every_format_of_a_table_carries_its_warnings():
    made = table({"lazy": he.evaluate([1, 0] * 20, [0] * 40)})
    assert "never{-}fires" in made.to_latex().partition("bottomrule")[2]
    assert made.to_latex().endswith("\\end{tabular}\n") and made.to_flat()["warnings"] == 1
