import json
import pickle

import pytest
from cases.results import MARKUP, Page
from cases.seeded_runs import datasets, run, seeds

import honesteval as he
from honesteval.analyses.means import over_datasets, over_seeds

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
