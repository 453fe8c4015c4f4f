"""A threshold meets narrow floats at their own precision, as it does in NumPy and pandas."""

import pickle
from array import array

import datasets
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import Echo

import honesteval as he

CUTS = [0.1, 0.7, 5 / 6, 0.9]
Y, SCORES = [0, 1] * 4, np.repeat(CUTS, 2)
HELD = {
    "NumPy": lambda scores: scores,
    "scalars": list,
    "generator": iter,
    "pandas": pd.Series,
    "frame": pd.DataFrame,
    "polars": pl.Series,
    "Arrow": pa.array,
    "Dataset": lambda scores: datasets.Dataset(pa.table({"score": scores}))["score"],
}


@pytest.mark.parametrize("width", ["float16", "float32"])
@pytest.mark.parametrize("held", HELD.values(), ids=HELD)
def test_the_rows_that_numpy_flags_are_flagged(held, width):
    scores = SCORES.astype(width)
    for cut in CUTS:
        expected = he.count(Y, scores >= cut)
        assert expected == he.count(Y, pd.Series(scores) >= cut) == he.count(Y, cut <= SCORES)
        report = he.evaluate(Y, scores=held(scores), threshold=cut)
        assert (report.counts, report.threshold) == (expected, cut)
        assert report.sweep([cut])[0].counts == report.decision_curve([cut])[0].counts == expected
        assert he.rank(Y, held(scores)).at(cut) == expected
        tuned = he.choose_threshold([0, 1], [0.0, cut], "f1")
        assert he.count(Y, tuned.apply(held(scores))) == expected


def test_the_width_lasts_through_every_path():
    scores, expected = np.float32(SCORES), he.Counts(tp=3, fp=3, fn=1, tn=1)
    shards = he.rank(Y[:3], scores[:3]) + he.rank(Y[3:], array("f", scores[3:]))
    assert pickle.loads(pickle.dumps(shards)).at(0.7) == expected
    assert he.evaluate_counts(shards, threshold=0.7, prevalence=0.1).counts.rows == expected
    compared = he.compare(Y, scores={"a": scores, "b": SCORES}, thresholds={"a": 0.7, "b": 0.7})
    assert compared.counts["a"] == compared.counts["b"] == expected
    table = np.column_stack([1 - scores, scores])
    for held in (table, list(table), pd.Series(list(table)), pa.array(list(table))):
        assert he.evaluate(Y, scores=held, labels=[0, 1], threshold=0.7).counts == expected
        report = he.evaluate_multilabel(np.eye(2)[Y], scores=held, threshold=0.7)
        assert report.counts.one_vs_rest(1) == expected


def test_a_study_cuts_narrow_scores_at_their_precision():
    class Narrow(Echo):
        def predict_proba(self, X):
            return np.float32(super().predict_proba(X))

    study = he.Study([0.1, 0.7] * 50, [0, 1] * 50)
    study.add("narrow", Narrow(), threshold=0.7)
    assert study.best.predict([0.1, 0.7]) == [0, 1] and study.test()["recall"].value == 1


def test_wide_scores_stay_exact_and_any_threshold_is_taken():
    assert he.rank([1], np.float32([0.7]).tolist()).at(0.7).tp == 0
    assert [he.rank([1], np.float16([0.7])).at(cut).tp for cut in (-1e300, 1e300)] == [1, 0]


@pytest.mark.parametrize("width", ["float16", "float32"])
def test_a_narrow_score_ties_with_its_complement(width):
    for percent in range(51, 100):
        scores = np.array([percent / 100, (100 - percent) / 100], width)
        assert he.evaluate([1, 1], scores=scores).most_confident([0.5])[0].share == 1
