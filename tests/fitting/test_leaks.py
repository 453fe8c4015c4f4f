from array import array
from random import Random

import pytest
from cases.learners import LikeXGBoost
from support import codes, flat, scored_rows

import honesteval as he
from honesteval import split

Y, X = scored_rows(0, 200)
PARTS = split.holdout(Y, validation=0.2)
TEST = split.take(X, PARTS.test), split.take(Y, PARTS.test)


def study_with(params, X=X):
    study = he.Study(X, Y, parts=PARTS)
    study.add("boosted", LikeXGBoost, fit_params=params)
    return study


@pytest.mark.parametrize(
    "params",
    [
        {"eval_set": [(X, Y)]},
        {"eval_set": TEST},
        {"step__eval_set": [(X[:11], Y[:11]), TEST]},
        {"X_val": TEST[0], "y_val": TEST[1]},
    ],
)
def test_test_rows_for_early_stopping(params):
    study = study_with(params)
    assert codes(study.test())["reused-rows"] == "warning" and "holds 40 test rows" in flat(study)
    assert codes(he.cross_validate(LikeXGBoost, X, Y, fit_params=params))["reused-rows"]


def test_some_test_rows_among_others():
    report = study_with({"eval_set": [(X[:100], Y[:100])]}).test()
    assert f"holds {sum(row < 100 for row in PARTS.test)} test rows" in flat(report)


def test_other_rows_are_sound():
    study = he.Study(X, Y, parts=PARTS)
    for params in ({"eval_set": [study.train, study.validation]}, {"X_val": X, "y_val": Y}):
        assert "reused-rows" not in codes(study_with(params).test())


@pytest.mark.parametrize("values", [3, 100, 300, 3000])
def test_rows_that_match_by_chance(values):
    for seed in range(3):
        rows, others = (Random(seed + own).choices(range(values), k=200) for own in (0, 9))
        params = {"eval_set": [(others, Y)]}
        assert "reused-rows" not in codes(study_with(params, rows).test())
    assert "reused-rows" in codes(study_with({"eval_set": [(rows, Y)]}, rows).test())


@pytest.mark.parametrize("hold", [lambda x: (x, 1), lambda x: (x, "a", None)])
def test_copies_in_single_precision(hold):
    single = list(map(hold, array("f", X)))
    study = study_with({"eval_set": [(single, Y)]}, list(map(hold, X)))
    assert codes(study.test())["reused-rows"] == "warning" and "holds 40 test rows" in flat(study)
