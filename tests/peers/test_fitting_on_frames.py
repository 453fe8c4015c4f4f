"""Studies, cross-validation and `overlap` on other libraries' tables and splitters."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import GroupKFold, LeaveOneGroupOut, TimeSeriesSplit
from support import codes, refuses

import honesteval as he
from honesteval.baselines import Majority

Y = np.arange(200) % 2
NUMBERS = np.random.default_rng(0).normal(size=(200, 3)) + Y[:, None]


class TakesEvalSet(Majority):
    def fit(self, X, y, eval_set=None):
        return super().fit(X, y)


@pytest.mark.parametrize("hold", [np.asarray, pd.DataFrame, pl.DataFrame])
def test_an_eval_set_in_single_precision(hold):
    for rows, is_reused in ((slice(None), True), (slice(0, 100), False)):
        parts = he.split.Split(train=range(100), validation=range(100, 150), test=range(150, 200))
        study = he.Study(hold(NUMBERS), Y, parts=parts)
        eval_set = [(hold(NUMBERS[rows].astype("float32")), Y[rows])]
        study.add("model", TakesEvalSet(), fit_params={"eval_set": eval_set})
        assert ("reused-rows" in codes(study.test())) == is_reused


@pytest.mark.parametrize(
    "nested",
    [
        pl.Series(NUMBERS),
        pl.Series(NUMBERS.tolist()),
        pl.DataFrame(NUMBERS).to_struct(),
        pl.DataFrame(NUMBERS[:, :1]).to_struct(),
    ],
    ids=["array", "list", "struct", "narrow struct"],
)
@pytest.mark.parametrize("beside", [{}, {"flag": Y * 0.5}])
def test_nested_columns_of_polars(nested, beside):
    X = pl.DataFrame({"nested": nested, **beside})
    assert he.checks.overlap(X[:100], X[[150, 3, 160, 99]]) == [1, 3]
    twice, params = pl.concat([X, X]), {"eval_set": [(X, Y)]}
    crossed = he.cross_validate(TakesEvalSet(), twice, [*Y, *Y])
    assert "duplicates" in codes(crossed)
    assert "reused-rows" in codes(he.cross_validate(TakesEvalSet(), X, Y, fit_params=params))


@pytest.mark.parametrize("splitter", [GroupKFold(4), LeaveOneGroupOut()])
def test_tuples_as_groups(splitter):
    groups = [("north" if row < 100 else "south", row // 25 % 4) for row in range(200)]
    crossed = he.cross_validate(Majority(), NUMBERS, Y, folds=splitter, groups=groups)
    expected = splitter.split(NUMBERS, Y, np.arange(200) // 25)
    assert [fold.positions for fold in crossed.folds] == [list(test) for _, test in expected]


@pytest.mark.parametrize("gap", [0, 5])
def test_time_series_split_tunes_on_the_latest_quarter(gap):
    fitted_on = []

    class Spy:
        def fit(self, X, y):
            fitted_on.append(list(X))

        def predict(self, X):
            return [0] * len(X)

        def predict_proba(self, X):
            return [0.2 + 0.6 * Y[row] for row in X]

    rows = range(120 + gap)
    folds = TimeSeriesSplit(2, test_size=40, gap=gap)
    he.cross_validate(Spy, rows, Y[rows], folds=folds, goal="f1")
    assert fitted_on == [list(range(30 - gap)), list(range(60 - gap))]


def test_a_forest_is_refused_only_once_it_is_refitted():
    X, y = load_iris(return_X_y=True)
    study = he.Study(X, y)
    study.add("forest", RandomForestClassifier(10, random_state=0))
    assert "leaky-column" not in codes(study.test())
    study.best.model.fit(X, y)
    refuses(study.test, "refitted", error=he.LeakError)


# Names by which a container is recognised. pandas shows a column as an attribute too.
TELLING_NAMES = (
    *("filename", "dtype", "detach", "tolist", "tocsr", "collect", "column_names", "to_pylist"),
    *("with_format", "iter_rows", "source", "format", "nanosecond", "array", "get_features"),
    *("fit", "predict", "classes_", "_fields"),
)


@pytest.mark.parametrize("name", TELLING_NAMES)
def test_no_column_name_changes_a_study(name):
    class ByFirstColumn(TakesEvalSet):
        def decision_function(self, X):
            return X.iloc[:, 0]

    def report(name):
        X = pd.DataFrame(NUMBERS, columns=["a", "b", name], copy=True)
        study = he.Study(X, Y)
        X.iloc[:] = NUMBERS[::-1]
        study.add("model", ByFirstColumn(), fit_params={"eval_set": [study.validation]})
        assert he.checks.overlap(X[:50], X[49:]) == [0]
        return study.test().to_dict()

    assert report(name) == report("c")
