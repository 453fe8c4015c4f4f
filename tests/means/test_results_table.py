import json
import pickle

import pytest
from cases.seeded_runs import datasets, run, seeds

import honesteval as he
from honesteval.means import table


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
