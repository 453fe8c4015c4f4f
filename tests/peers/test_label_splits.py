"""Multilabel splits, and rows to label, from other libraries' containers."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.multiclass import OneVsRestClassifier

import honesteval as he
from honesteval import split

rng = np.random.default_rng(0)
FLAGS = (rng.random((300, 70)) < 0.1).astype(int)
LISTS = [row.nonzero()[0].tolist() for row in FLAGS]
SCORES = rng.random(300).astype("f")
FORMS = {
    "array": FLAGS,
    "floats": FLAGS * 1.0,
    "frame": pd.DataFrame(FLAGS).add_prefix("tag"),
    "polars": pl.DataFrame(FLAGS),
    "csr": sparse.csr_matrix(FLAGS),
    "coo": sparse.coo_array(FLAGS),
    "series of sets": pd.Series(map(set, LISTS)),
    "series of arrays": pd.Series(map(np.array, LISTS)),
    "frame of sets": pd.DataFrame({"tags": map(set, LISTS)}),
    "polars lists": pl.Series(LISTS),
    "arrow lists": pa.array(LISTS),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_container_gives_one_split(form):
    assert split.kfold(FORMS[form]) == split.kfold(LISTS)


def test_a_wide_array_is_read_as_its_lists_are():
    report = he.evaluate_multilabel(FLAGS, FLAGS[::-1])
    assert report == he.evaluate_multilabel(LISTS, LISTS[::-1], labels=range(70))


def test_scikit_learn_takes_the_folds():
    y, model = FLAGS[:, :3], OneVsRestClassifier(LogisticRegression())
    assert cross_val_score(model, y, y, cv=split.kfold(y), scoring="f1_micro").tolist() == [1] * 5


@pytest.mark.parametrize("hold", [np.array, list, pd.Series, pd.DataFrame, pl.Series, pa.array])
def test_every_container_gives_the_same_rows_to_label(hold):
    for column in (SCORES, (SCORES * 500).round(), SCORES > 0.8, np.where(SCORES > 0.8, "a", "b")):
        assert split.to_label(hold(column), 60) == split.to_label(column.tolist(), 60)


@pytest.mark.parametrize("hold", [np.array, pd.DataFrame, pl.DataFrame])
def test_tables_of_probabilities(hold):
    table = np.random.default_rng(1).dirichlet([1, 1, 1], 300)
    assert split.to_label(hold(table), 60) == split.to_label(table.max(axis=1), 60)


def test_bins_of_pandas_are_strata():
    bins = pd.cut(pd.Series(SCORES), 3)
    assert split.to_label(bins, 60).strata == list(bins)
