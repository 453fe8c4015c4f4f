"""Multilabel figures beside scikit-learn's, and from every library's tables."""

import tracemalloc
from math import isnan

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse
from sklearn import metrics

import honesteval as he


def drawn(seed, rows=80, labels=6):
    rng = np.random.default_rng(seed)
    true = rng.random((rows, labels)) < rng.uniform(0.15, 0.6, labels)
    scores = (0.3 * true + 0.7 * rng.random(true.shape)).round(2)
    return true.astype(int), scores, rng.lognormal(size=rows) * (rng.random(rows) < 0.9)


def theirs(true, said, weights=None):
    found = {
        f"{average}_{name}": score(
            true, said, average=average, sample_weight=weights, zero_division=average == "samples"
        )
        for name, score, averages in (
            ("f1", metrics.f1_score, ("micro", "macro", "weighted", "samples")),
            ("precision", metrics.precision_score, ("micro", "macro")),
            ("recall", metrics.recall_score, ("micro", "macro")),
        )
        for average in averages
    }
    return found | {
        "subset_accuracy": metrics.accuracy_score(true, said, sample_weight=weights),
        "hamming_loss": metrics.hamming_loss(true, said, sample_weight=weights),
    }


def values(report):
    return {name: estimate.value for name, estimate in report.items()}


@pytest.mark.parametrize("seed", range(12))
def test_values_agree_with_scikit_learn(seed):
    true, scores, weights = drawn(seed, labels={0: 25, 1: 25, 2: 70, 3: 70}.get(seed, 6))
    weights, said = weights if seed % 2 else None, scores >= 0.5
    report = he.evaluate_multilabel(true, scores=scores, weights=weights)
    expected = theirs(true, said, weights) | {
        "roc_auc": metrics.roc_auc_score(true, scores, sample_weight=weights),
        "average_precision": metrics.average_precision_score(true, scores, sample_weight=weights),
    }
    assert values(report) == pytest.approx(expected, abs=1e-9)
    cells = metrics.multilabel_confusion_matrix(true, said, sample_weight=weights)
    assert np.allclose([[[c.tn, c.fp], [c.fn, c.tp]] for c in report.counts.by_label], cells)
    for average in ("micro", "macro", "weighted"):
        some = metrics.f1_score(true, said, labels=[1, 4], average=average, sample_weight=weights)
        found = report[he.metrics.Average("f1", average, over=[1, 4])]
        assert found.value == pytest.approx(some, abs=1e-9)
    listed = he.evaluate_multilabel(true.tolist(), scores=scores.tolist(), weights=weights)
    assert listed.to_flat() == pytest.approx(report.to_flat())


def test_where_values_differ_from_scikit_learn():
    true, scores, _ = drawn(0)
    said = scores >= 0.5
    true[:, 0] = said[:, 0] = said[:, 1] = true[:, 2] = 0
    ours, other = values(he.evaluate_multilabel(true, said)), theirs(true, said)
    differing = {name for name in ours if ours[name] != pytest.approx(other[name], abs=1e-9)}
    assert differing == {"macro_f1", "macro_precision", "macro_recall"}
    assert ours["macro_f1"] == pytest.approx(other["macro_f1"] * 6 / 5)
    assert isnan(ours["macro_precision"]) and isnan(ours["macro_recall"])


@pytest.mark.parametrize("name", ["micro_f1", "samples_f1", "hamming_loss", "subset_accuracy"])
def test_influence_values_are_derivatives(name):
    true, scores, _ = drawn(1, rows=30)
    estimates = he.evaluate_multilabel(true, scores >= 0.5).estimates
    (found,) = estimates.metric(name).influence(estimates.evidence).rows
    for row in range(0, 30, 7):
        moved = theirs(true, scores >= 0.5, 1 + 1e-6 * (np.arange(30) == row))[name]
        assert found[row] == pytest.approx((moved - estimates[name].value) / 1e-6, abs=1e-6)


@pytest.mark.parametrize("name", ["macro_f1", "macro_recall", "roc_auc", "average_precision"])
def test_influence_values_are_near_the_change_when_a_row_is_left_out(name):
    true, scores, _ = drawn(1, rows=400, labels=3)
    estimates = he.evaluate_multilabel(true, scores=scores).estimates
    (found,) = estimates.metric(name).influence(estimates.evidence).rows
    for row in range(5):
        rest = he.evaluate_multilabel(np.delete(true, row, 0), scores=np.delete(scores, row, 0))
        change = estimates[name].value - rest[name].value
        assert found[row] == pytest.approx(change, rel=0.03, abs=2e-5)


def lists(table):
    return [np.flatnonzero(row).tolist() for row in table]


NAMES = [*"012345"]
FORMS = {
    "booleans": lambda t: t.astype(bool),
    "floats": lambda t: np.asfortranarray(t, "f"),
    "objects": lambda t: t.astype(object),
    "rows of arrays": list,
    "csr": sparse.csr_matrix,
    "coo": sparse.coo_array,
    "stored zeros": lambda t: sparse.csr_matrix((t.ravel(), np.indices(t.shape).reshape(2, -1))),
    "pandas": pd.DataFrame,
    "nullable": lambda t: pd.DataFrame(t).astype("Int64"),
    "columns reversed": lambda t: pd.DataFrame(t, columns=NAMES).iloc[:, ::-1],
    "polars": lambda t: pl.DataFrame(t, schema=NAMES, orient="row"),
    "arrow": lambda t: pa.table(dict(zip(NAMES, t.T))),
    "series of lists": lambda t: pd.Series(lists(t)),
    "frame of lists": lambda t: pd.DataFrame({"labels": lists(t)}),
    "series of arrays": lambda t: pd.Series([*map(np.flatnonzero, t)]),
    "NumPy's integers": lambda t: [set(np.flatnonzero(row)) for row in t],
    "polars lists": lambda t: pl.Series(lists(t), dtype=pl.List(pl.Int64)),
    "arrow lists": lambda t: pa.array(lists(t)),
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_container_gives_one_report(form):
    true, scores, _ = drawn(2)
    said = (scores >= 0.5).astype(int)
    expected = he.evaluate_multilabel(lists(true), lists(said))
    assert he.evaluate_multilabel(form(true), form(said), labels=range(6)) == expected
    mixed = he.evaluate_multilabel(lists(true), form(said))
    assert values(mixed) == values(expected)
    assert mixed.counts.one_vs_rest(1) == expected.counts.one_vs_rest(1)


def test_frames_pair_their_columns_and_thresholds_by_name():
    true, scores, _ = drawn(3, labels=3)
    cuts = pd.Series({"b": 0.4, "c": 0.5, "a": 0.6})
    y, p = (pd.DataFrame(table, columns=[*"abc"]) for table in (true, scores))
    report = he.evaluate_multilabel(y, scores=p[[*"cab"]], threshold=cuts)
    assert report.counts == he.evaluate_multilabel(y, scores >= [0.6, 0.4, 0.5]).counts
    with pytest.raises(he.InputError, match="Name its columns"):
        he.evaluate_multilabel(y, y.set_axis([*"bax"], axis=1))
    with pytest.raises(he.InputError, match="another order"):
        he.evaluate_multilabel(y, y.iloc[::-1])


@pytest.mark.parametrize("form", [np.array, pd.DataFrame, sparse.csr_matrix])
@pytest.mark.parametrize(("cell", "message"), [(2, "row 1"), (0.5, "scores="), (np.nan, "missing")])
def test_a_table_holds_only_0_and_1(form, cell, message):
    with pytest.raises(he.InputError, match=message):
        he.evaluate_multilabel(np.eye(2), form(np.array([[1, 0], [0, cell]])))


@pytest.mark.parametrize("form", [np.array, pd.DataFrame, sparse.csr_matrix])
def test_a_study_refuses_a_table_of_labels(form):
    with pytest.raises(he.InputError, match="fit the model yourself"):
        he.Study(drawn(0)[0], form(drawn(0)[0]))


def test_sparse_rows_cost_what_they_hold():
    rows = 10_000
    true = sparse.csr_matrix(([1] * rows, (range(rows), np.arange(rows) % 2000)))
    tracemalloc.start()
    report = he.evaluate_multilabel(true, true[::-1])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert report.counts.summed.fn == rows
    assert peak < rows * 2000 / 2


@pytest.mark.parametrize("labels", [1, 60, 61, 300])
def test_narrow_and_wide_arrays_are_read_alike(labels):
    true, scores, _ = drawn(4, rows=20, labels=labels)
    sets = ([*map(set, lists(table))] for table in (true, scores >= 0.5))
    expected = he.evaluate_multilabel(*sets, labels=range(labels))
    assert he.evaluate_multilabel(true, scores >= 0.5).counts == expected.counts
