"""Flat figures, against MLflow's own check of a metric's name."""

import pytest
from cases.results import MARKED, PLAIN
from mlflow.utils.validation import _validate_metric

import honesteval as he
from honesteval.analyses.results_table import table

NAMES = ["65+", "65", "<65", ">65", "<=65", "(0.1, 3.2]", "[0.1, 3.2)", "LR (C=1)", "?", "!", "a"]
NAMES += ["a//b", "../up", "/root", "a/b", "Z\u00fcrich", "line\nbreak", "x" * 300, "x" * 301]
Y, SAID = [1, 0] * 20, [1, 0, 1, 1] * 10


def assert_taken(figures):
    for key, value in figures.items():
        _validate_metric(key, value, 0, 0)


@pytest.mark.parametrize("prefix", ["", "test/", "run #1: ", "/"])
def test_every_key_of_a_table_is_taken_and_none_is_lost(prefix):
    figures = table(dict.fromkeys(NAMES, he.evaluate(Y, SAID)), metrics="recall").to_flat(prefix)
    assert len(figures) == 3 * len(NAMES)
    assert_taken(figures)


def test_keys_that_are_taken_stay_and_others_can_be_read():
    runs = dict.fromkeys(NAMES, he.evaluate(Y, SAID))
    keys = set(table(runs, metrics="recall").to_flat())
    stems = ["65", "a/b", "Z\u00fcrich", "65_plus", "lt_65", "gt_65", "LR_C_1"]
    assert {f"{stem}_recall" for stem in stems} <= keys
    assert set(table(dict(reversed(runs.items())), metrics="recall").to_flat()) == keys


def test_the_keys_of_every_other_result_are_taken_and_none_is_lost():
    segments = he.evaluate(Y * len(NAMES), SAID * len(NAMES)).by([n for n in NAMES for _ in Y])
    alone = he.evaluate(Y, SAID).by(["a"] * 20 + ["b"] * 20)
    assert len(segments.to_flat()) == len(alone.to_flat()) // 2 * len(NAMES)
    compared = he.compare(Y, {"LR (C=1)": SAID, "LR (C=10)": Y})
    for result in (segments, compared, *PLAIN.values(), *MARKED.values()):
        try:
            figures = result.to_flat("run #1 ")
        except he.InputError as error:  # such as a split or a curve
            assert "has no figures to track" in str(error) and not hasattr(result, "estimates")
        else:
            assert_taken(figures)
