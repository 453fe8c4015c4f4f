"""Tables in the forms that files and libraries give them: read, or refused for their cause."""

import io

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import refuses

import honesteval as he

Y, SCORES = [0, 1, 2] * 4, [[0.7, 0.2, 0.1], [0.2, 0.5, 0.3], [0.5, 0.1, 0.4]] * 4
DATASET = datasets.Dataset.from_dict({"scores": SCORES})
COLUMNS_OF_LISTS = {
    "Arrow": pa.array(SCORES),
    "chunks": pa.chunked_array([SCORES[:5], SCORES[5:]]),
    "Arrow table": pa.table({"scores": SCORES}),
    "polars List": pl.Series(SCORES),
    "polars Array": pl.Series(SCORES, dtype=pl.Array(pl.Float64, 3)),
    "polars frame": pl.DataFrame({"scores": SCORES}),
    "Dataset": DATASET,
    "Dataset column": DATASET["scores"],
    "Series of arrays": pd.Series(list(np.array(SCORES))),
    "pandas frame": pd.DataFrame({"scores": SCORES}),
    "array of lists": pd.Series(SCORES).to_numpy(),
}
each_column = pytest.mark.parametrize("column", COLUMNS_OF_LISTS.values(), ids=COLUMNS_OF_LISTS)


@each_column
def test_a_column_of_lists_is_a_table_of_scores(column):
    report = he.evaluate(Y, scores=column)
    assert report == he.evaluate(Y, scores=SCORES) and report["accuracy"].value == 8 / 12
    assert he.CostMatrix({}, other=1).cheapest(column, labels=[0, 1, 2]) == [0, 1, 0] * 4


@pytest.mark.parametrize("read", [pd.read_csv, pl.read_csv])
def test_a_saved_index_is_named(read):
    def saved(rows):
        return read(io.StringIO(pd.DataFrame(rows).to_csv()))

    flags = np.eye(3, dtype=int)[Y]
    refuses(lambda: he.evaluate(saved(Y), Y), "saved index")
    refuses(lambda: he.evaluate(Y, scores=saved(SCORES)), "saved index")
    refuses(lambda: he.evaluate(Y, scores=saved(SCORES).to_numpy()), "saved index")
    refuses(lambda: he.evaluate_multilabel(saved(flags), flags), "saved index")
    refuses(lambda: he.evaluate_multilabel(saved(flags).to_numpy(), flags), "saved index")
    refuses(lambda: he.evaluate_multilabel(flags, scores=saved(SCORES)), "saved index")


@pytest.mark.parametrize("grades", [(0, 1), (1, 4), ("cat", "dog")])
def test_a_table_of_raters_is_named(grades):
    raters = pd.DataFrame(np.array(grades)[[[0, 0, 1], [1, 1, 1]]], columns=["ann", "bo", "cy"])
    refuses(lambda: he.evaluate(raters, grades), "raters", "majority")


def test_minus_one_in_multilabel_truth_is_named():
    truth = np.array([[1, 0, -1], [0, 1, 1]])
    refuses(lambda: he.evaluate_multilabel(truth, truth > 0), "-1", "not annotated")


def test_a_dataset_dict_is_refused_for_its_splits():
    splits = datasets.DatasetDict(train=DATASET)
    for call in (he.Study, he.evaluate, lambda held, y: he.evaluate(y, scores=held)):
        refuses(lambda call=call: call(splits, Y), "DatasetDict", "['train']")


def test_a_memoryview_is_read_as_its_array():
    X, y = np.array(SCORES * 2), np.array(Y * 2)
    assert he.evaluate(memoryview(y), scores=memoryview(X)) == he.evaluate(y, scores=X)
    folds = (he.cross_validate(he.baselines.Majority, rows, y) for rows in (memoryview(X), X))
    assert next(folds) == next(folds)


@pytest.mark.parametrize("kind", [pl.Array(pl.Float64, 3), pl.List(pl.Float64)])
def test_nested_polars_columns_are_matched_by_value(kind):
    column = pl.Series(SCORES * 2, dtype=kind)
    frame = pl.DataFrame({"embedding": column, "meta": [{"site": 1}] * 24})
    for X in (column, frame):
        assert he.checks.overlap(X[:2], X[2:6]) == [1, 2]
        found = he.cross_validate(he.baselines.Majority, X, Y * 2).findings
        assert "duplicates" in [finding.code for finding in found]


@each_column
def test_a_column_of_lists_is_a_table_of_multilabel_scores(column):
    truth = [{label} for label in Y]
    report = he.evaluate_multilabel(truth, scores=column)
    assert report == he.evaluate_multilabel(truth, scores=SCORES)
