"""`scorer` in scikit-learn's searches, and its splitters as folds."""

import numpy as np
import pytest
from sklearn.datasets import make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_curve
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_score,
)
from sklearn.tree import DecisionTreeClassifier
from support import COSTS

import honesteval as he

X, Y = make_classification(600, weights=[0.9], flip_y=0.1, random_state=0)


def least_cost(model, X, y):
    alarms, caught, _ = roc_curve(y, model.predict_proba(X)[:, 1], drop_intermediate=False)
    return -min(10 * (1 - caught) * y.sum() + alarms * (1 - y).sum()) / len(y)


def test_a_search_in_two_processes():
    tree, grid = DecisionTreeClassifier(random_state=0), {"max_depth": [1, 3, 9]}
    ours = GridSearchCV(tree, grid, scoring=he.scorer(COSTS), n_jobs=2).fit(X, Y)
    theirs = GridSearchCV(tree, grid, scoring=least_cost).fit(X, Y)
    assert np.allclose(*(own.cv_results_["mean_test_score"] for own in (ours, theirs)))
    assert ours.best_params_ == theirs.best_params_


@pytest.mark.parametrize(
    ("classes", "ours", "theirs"),
    [
        (2, "roc_auc", "roc_auc"),
        (2, "average_precision", "average_precision"),
        (2, "brier", "neg_brier_score"),
        (2, "recall", "recall"),
        (3, "macro_f1", "f1_macro"),
        (3, "log_loss", "neg_log_loss"),
        (3, "roc_auc", "roc_auc_ovr"),
        (3, "mcc", "matthews_corrcoef"),
    ],
)
def test_metrics_agree(classes, ours, theirs):
    rows = make_classification(300, n_classes=classes, n_informative=4, random_state=0)
    found = (
        cross_val_score(LogisticRegression(), *rows, scoring=own, cv=3)
        for own in (he.scorer(ours), theirs)
    )
    assert np.allclose(*found)


@pytest.mark.parametrize("splitter", [StratifiedKFold(3), TimeSeriesSplit(3), GroupKFold(3)])
def test_a_splitter_as_folds(splitter):
    groups = np.arange(600) % 30 if isinstance(splitter, GroupKFold) else None
    cv = he.cross_validate(LogisticRegression(), X, Y, folds=splitter, groups=groups)
    expected = [list(test) for _, test in splitter.split(X, Y, groups)]
    assert [fold.positions for fold in cv.folds] == expected
