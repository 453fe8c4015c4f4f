"""Averages over classes, and each class's rank statistics, against scikit-learn."""

from itertools import product

import numpy as np
import pytest
from sklearn import metrics as sk

import honesteval as he
from honesteval.analyses.averages import Average

THEIRS = {"precision": sk.precision_score, "recall": sk.recall_score, "f1": sk.f1_score}


def rows(classes, design):
    rng = np.random.default_rng(classes)
    y = rng.choice(classes, 300, p=rng.dirichlet([4] * classes))
    logits = rng.normal(size=(300, classes)) + 1.5 * np.eye(classes)[y]
    scores = np.round(np.exp(logits) / np.exp(logits).sum(axis=1, keepdims=True), 2)
    columns = {"weights": rng.lognormal(size=300), "groups": rng.integers(40, size=300)}
    return y, scores, {name: columns[name] for name in design}


DESIGNS = [(), ("weights",), ("groups",), ("weights", "groups")]


@pytest.mark.parametrize(("classes", "design"), [*product([2, 3, 6], DESIGNS)])
def test_averages_agree(classes, design):
    y, scores, given = rows(classes, design)
    predicted = scores.argmax(axis=1)
    report = he.evaluate(y, predicted, **given)
    subsets = [None, [0], [1], [0, 1], list(range(1, classes))]
    for name, how, over in product(THEIRS, ("micro", "macro", "weighted"), subsets):
        found = report[Average(name, how, over=over)]
        expected = THEIRS[name](
            y, predicted, average=how, labels=over, sample_weight=given.get("weights")
        )
        assert found.value == pytest.approx(expected, abs=1e-9)
        assert 0 <= found.low < found.value < found.high <= 1
    for how in ("macro", "weighted"):
        assert report[f"{how}_f1"] == report[Average("f1", how)]


@pytest.mark.parametrize("design", DESIGNS)
def test_each_classes_rank_statistics_agree(design):
    y, scores, given = rows(4, design)
    report = he.evaluate(y, scores=scores, labels=range(4), **given)
    theirs = {"roc_auc": sk.roc_auc_score, "average_precision": sk.average_precision_score}
    for label, name in product(range(4), theirs):
        expected = theirs[name](y == label, scores[:, label], sample_weight=given.get("weights"))
        found = report.per_class[label][name]
        assert found.value == pytest.approx(expected, abs=1e-9)
        assert found == he.evaluate(y == label, scores=scores[:, label], **given)[name]
