import runpy

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn import metrics as peer
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import ROOT
from test_examples import PEER_PAGES, run_example, run_page

import honesteval as he

FEATURES, CODES = make_classification(400, weights=[0.8], flip_y=0.1, random_state=0)
X, Y = pd.DataFrame(FEATURES, index=range(900, 500, -1)), CODES
NAMES = pd.Series(np.where(CODES, "fraud", "ok"), index=X.index)


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("classes", [2, 3, 12])
def test_metrics(seed, classes):
    rng = np.random.default_rng(seed)
    y = rng.integers(classes, size=500)
    said = np.where(rng.random(500) < seed / 10, y, rng.integers(classes, size=500))
    matrix = he.confusion_matrix(y, said)
    assert [[matrix[t, p] for p in matrix.labels] for t in matrix.labels] == peer.confusion_matrix(
        y, said
    ).tolist()
    table = he.count(y, said) if classes == 2 else matrix
    for ours, theirs in [
        (he.metrics.accuracy, peer.accuracy_score),
        (he.metrics.balanced_accuracy, peer.balanced_accuracy_score),
        (he.metrics.mcc, peer.matthews_corrcoef),
        (he.metrics.kappa, peer.cohen_kappa_score),
    ]:
        assert ours(table) == approx(theirs(y, said), abs=1e-12)
    for average in ["macro", "weighted", "micro"] + [None] * (classes == 2):
        for name in ("precision", "recall", "f1"):
            expected = getattr(peer, f"{name}_score")(y, said, average=average or "binary")
            assert getattr(he.metrics, name)(table, average=average) == approx(expected, abs=1e-12)
        expected = peer.fbeta_score(y, said, beta=2, average=average or "binary")
        assert he.metrics.fbeta(table, 2, average=average) == approx(expected, abs=1e-12)


@pytest.mark.parametrize("digits", [0, 1, 3, 15])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_rankings(digits, share):
    rng = np.random.default_rng(digits)
    y = rng.random(3000) < share
    scores = (y + rng.normal(size=3000)).round(digits)
    ranking = he.rank(y, scores)
    assert ranking == he.rank(y.tolist(), scores.tolist())
    assert ranking.roc_auc() == approx(peer.roc_auc_score(y, scores), abs=1e-12)
    assert ranking.average_precision() == approx(peer.average_precision_score(y, scores), abs=1e-12)
    points = [(p.x, p.y, p.threshold) for p in ranking.roc_curve()]
    assert np.allclose(points, np.transpose(peer.roc_curve(y, scores, drop_intermediate=False)))
    precision, recall, _ = peer.precision_recall_curve(y, scores)
    assert np.allclose([(p.x, p.y) for p in ranking.pr_curve()], np.c_[recall, precision][-2::-1])


@pytest.mark.parametrize("classifier", [LogisticRegression(), RidgeClassifier()])
@pytest.mark.parametrize("y, positive", [(Y, 1), (NAMES, "fraud")])
def test_fold_scores_equal_cross_val_score(classifier, y, positive):
    model, folds = make_pipeline(StandardScaler(), classifier), he.split.kfold(y, repeats=2)
    cv = he.cross_validate(model, X, y, folds=folds, positive=positive)
    f1 = peer.make_scorer(peer.f1_score, pos_label=positive)
    assert [he.metrics.f1(f.test) for f in cv.folds] == approx(
        cross_val_score(model, X, y, cv=folds, scoring=f1)
    )
    assert [f.roc_auc for f in cv.folds] == approx(
        cross_val_score(model, X, y, cv=folds, scoring="roc_auc")
    )
    assert not hasattr(classifier, "coef_")


def test_folds_go_both_ways():
    for folds in (he.split.kfold(Y), he.split.time_folds(range(400))):
        search = GridSearchCV(LogisticRegression(), {"C": [0.1, 1]}, cv=folds).fit(X, Y)
        assert search.n_splits_ == 5
    theirs = StratifiedKFold(3)
    cv = he.cross_validate(LogisticRegression, X, Y, folds=theirs.split(X, Y))
    assert cv.mean("accuracy") == approx(
        cross_val_score(LogisticRegression(), X, Y, cv=theirs).mean()
    )
    assert he.cross_validate(LogisticRegression, X, Y, folds=theirs) == he.cross_validate(
        LogisticRegression, X, Y, folds=theirs.split(X, Y)
    )


def test_the_pipeline_example(capsys):
    printed = run_example("sklearn_pipeline.py", capsys)
    assert printed.count("beats every trivial rule") == 2 and "label 'hypothyroid'" in printed


def test_the_release_example(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    made = runpy.run_path(str(ROOT / "examples" / "release.py"))
    assert made["gate"] and made["release"]["cost"] == made["report"]["cost"]
    assert "2026-W40" <= min(made["history"].worse) <= "2026-W47"
    assert "The model got worse" in capsys.readouterr().out
    page = (tmp_path / "review.html").read_text("utf-8")
    assert "Release gate: passed" in page and repr(made["search"].best_estimator_) in page


@pytest.mark.parametrize("name", sorted(PEER_PAGES))
def test_page(name):
    run_page(ROOT / "docs" / name)


def test_the_digits_example(capsys):
    printed = run_example("digits.py", capsys)
    assert "Top 2" in printed and "overconfident" in printed.split("And naive Bayes")[1]
