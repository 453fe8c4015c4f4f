"""Weights, probabilities, comparisons and segments against other implementations."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import statsmodels.api as sm
from fairlearn.metrics import MetricFrame, true_negative_rate
from pytest import approx
from scipy.special import expit, logit, softmax
from sklearn import metrics as peer
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from support import refuses

import honesteval as he
from honesteval.scores.paired_variance import holm

each_design = pytest.mark.parametrize("is_weighted", [False, True])


def exactly(value):
    return approx(value, abs=1e-9)


def two_classes(is_weighted, rows=500):
    rng = np.random.default_rng(rows)
    odds = rng.normal(-1, 1.5, rows)
    weights = rng.lognormal(size=rows) if is_weighted else None
    return 1 * (rng.random(rows) < expit(odds)), expit(0.3 + 1.4 * odds), weights


def many_classes(is_weighted, rows=400):
    rng = np.random.default_rng(1)
    y = rng.integers(5, size=rows)
    table = softmax(rng.normal(size=(rows, 5)) + 1.5 * np.eye(5)[y], axis=1)
    return y, table, rng.lognormal(size=rows) if is_weighted else None


@each_design
@pytest.mark.parametrize("digits", [1, 15])
def test_two_classes(is_weighted, digits):
    y, scores, weights = two_classes(is_weighted)
    scores = scores.round(digits).clip(0.01, 0.99)
    report = he.evaluate(y, scores=scores, weights=weights)
    found = {**report, **report.calibration()}
    for name, function in {
        "accuracy": peer.accuracy_score,
        "precision": peer.precision_score,
        "recall": peer.recall_score,
        "f1": peer.f1_score,
        "balanced_accuracy": peer.balanced_accuracy_score,
        "mcc": peer.matthews_corrcoef,
        "kappa": peer.cohen_kappa_score,
    }.items():
        assert found[name].value == exactly(function(y, scores >= 0.5, sample_weight=weights))
    for name, function in {
        "roc_auc": peer.roc_auc_score,
        "average_precision": peer.average_precision_score,
        "brier": peer.brier_score_loss,
        "log_loss": peer.log_loss,
    }.items():
        assert found[name].value == exactly(function(y, scores, sample_weight=weights))
    ratios = peer.class_likelihood_ratios(y, 1 * (scores >= 0.5), sample_weight=weights)
    assert (found["lr_positive"].value, found["lr_negative"].value) == exactly(ratios)


@each_design
@pytest.mark.parametrize("rows", [500, 100_000])
def test_slope_and_intercept(is_weighted, rows):
    y, scores, weights = two_classes(is_weighted, rows)
    found = he.rank(y, scores, weights=weights).calibration()
    settings = {"family": sm.families.Binomial(), "var_weights": weights}
    slope = sm.GLM(y, sm.add_constant(logit(scores)), **settings).fit().params[1]
    intercept = sm.GLM(y, np.ones(rows), offset=logit(scores), **settings).fit().params[0]
    assert (found["slope"].value, found["intercept"].value) == approx((slope, intercept), abs=1e-3)


@each_design
def test_many_classes(is_weighted):
    y, table, weights = many_classes(is_weighted)
    report, given = he.evaluate(y, scores=table, weights=weights), {"sample_weight": weights}
    found, said = {**report, **report.calibration()}, table.argmax(1)
    assert found["roc_auc"].value == exactly(
        peer.roc_auc_score(y, table, multi_class="ovr", **given)
    )
    assert found["brier"].value == exactly(peer.brier_score_loss(y, table, **given))
    assert found["log_loss"].value == exactly(peer.log_loss(y, table, **given))
    assert found["macro_f1"].value == exactly(peer.f1_score(y, said, average="macro", **given))
    assert found["mcc"].value == exactly(peer.matthews_corrcoef(y, said, **given))
    assert report.top_k(3).value == exactly(peer.top_k_accuracy_score(y, table, k=3, **given))
    for weighting in ("linear", "quadratic"):
        expected = peer.cohen_kappa_score(y, said, weights=weighting, **given)
        assert he.metrics.kappa(report.counts, weighting=weighting) == exactly(expected)


def limits(report):
    measured = [*dict(report).values(), *dict(report.calibration()).values()]
    return [figure for own in measured for figure in (own.value, own.low, own.high)]


@each_design
def test_arrays_and_frames_agree_with_lists(is_weighted):
    y, table, weights = many_classes(is_weighted)
    names, groups = np.array(list("abcde")), np.arange(len(y)) // 3
    design = {"weights": weights, "groups": groups}
    expected = he.evaluate(names[y].tolist(), scores=table.tolist(), labels=names, **design)
    turned = dict(zip(names[::-1].tolist(), table.T[::-1]))
    for held in (table, pd.DataFrame(turned), pl.DataFrame(turned), pa.table(turned)):
        report = he.evaluate(
            names[y], scores=held, labels=names if held is table else None, **design
        )
        assert limits(report) == approx(limits(expected), nan_ok=True)
        assert report.top_k(2).value == approx(expected.top_k(2).value)
    y, scores, weights = two_classes(is_weighted, 5000)
    arrays, lists = (
        he.evaluate(y, scores=own, weights=weights, groups=np.arange(5000) // 3)
        for own in (scores, scores.tolist())
    )
    assert limits(arrays) == approx(limits(lists), nan_ok=True)


def test_half_precision_sums_to_one():
    y, table, _ = many_classes(False)
    found = he.evaluate(y, scores=table.astype(np.float16)).calibration()
    assert found["brier"].value == approx(peer.brier_score_loss(y, table), abs=1e-3)
    refuses(he.evaluate(y, scores=table * 0.9).calibration, "sum to 1")


@pytest.mark.parametrize("metric, label", [("accuracy", None), ("recall", 1), ("specificity", 0)])
def test_mcnemar(metric, label):
    y, scores, _ = two_classes(False)
    a, b, rows = scores > 0.5, scores[::-1] * 0.2 + scores > 0.55, (y == label) | (label is None)
    table = peer.confusion_matrix((a == y)[rows], (b == y)[rows])
    assert he.compare(y, {"a": a, "b": b}, metric=metric).p_value == exactly(mcnemar(table).pvalue)


def test_holm():
    p = np.random.default_rng(0).random(30) ** 4
    assert holm(p.tolist()) == exactly(multipletests(p, method="holm")[1])


@each_design
def test_segments(is_weighted):
    y, scores, weights = two_classes(is_weighted)
    region = pd.Series(np.random.default_rng(0).choice(list("nsew"), len(y)))
    functions = {"recall": peer.recall_score, "specificity": true_negative_rate}
    functions |= {"precision": peer.precision_score, "accuracy": peer.accuracy_score}
    frame = MetricFrame(
        metrics=functions,
        y_true=y,
        y_pred=1 * (scores >= 0.5),
        sensitive_features=region,
        sample_params={name: {"sample_weight": weights} for name in functions},
    )
    found = he.evaluate(y, scores=scores, weights=weights).by(region)
    for name in functions:
        assert {s: found[s][name].value for s in found} == exactly(frame.by_group[name].to_dict())
        assert found.gap(name).value == exactly(frame.difference()[name])
