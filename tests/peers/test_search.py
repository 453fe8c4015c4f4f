"""`scorer` in scikit-learn's searches, and its splitters as folds."""

import numpy as np
import pytest
from sklearn import config_context
from sklearn.datasets import make_classification
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import f1_score, make_scorer, recall_score, roc_curve
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    StratifiedKFold,
    TimeSeriesSplit,
    TunedThresholdClassifierCV,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.semi_supervised import SelfTrainingClassifier
from sklearn.tree import DecisionTreeClassifier
from support import COSTS, refuses

import honesteval as he

X, Y = make_classification(600, weights=[0.9], flip_y=0.1, random_state=0)


def least_cost(model, X, y):
    alarms, caught, _ = roc_curve(y, model.predict_proba(X)[:, 1], drop_intermediate=False)
    return -min(10 * (1 - caught) * y.sum() + alarms * (1 - y).sum()) / len(y)


def test_a_search_in_two_processes():
    tree, grid = DecisionTreeClassifier(random_state=0), {"max_depth": [1, 3, 9]}
    ours = GridSearchCV(tree, grid, scoring=he.scorer(COSTS), n_jobs=2).fit(X, Y)
    theirs = GridSearchCV(tree, grid, scoring=least_cost).fit(X, Y)
    assert np.allclose(*(search.cv_results_["mean_test_score"] for search in (ours, theirs)))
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
        cross_val_score(LogisticRegression(), *rows, scoring=scoring, cv=3)
        for scoring in (he.scorer(ours), theirs)
    )
    assert np.allclose(*found)


@pytest.mark.parametrize("splitter", [StratifiedKFold(3), TimeSeriesSplit(3), GroupKFold(3)])
def test_a_splitter_as_folds(splitter):
    groups = np.arange(600) % 30 if isinstance(splitter, GroupKFold) else None
    cv = he.cross_validate(LogisticRegression(), X, Y, folds=splitter, groups=groups)
    expected = [list(test) for _, test in splitter.split(X, Y, groups)]
    assert [fold.positions for fold in cv.folds] == expected


def test_a_search_over_thresholds():
    model, grid = FixedThresholdClassifier(LogisticRegression()), {"threshold": [0.999, 0.5, 0.2]}
    ours, theirs = (
        GridSearchCV(model, grid, scoring=scoring, cv=3).fit(X, Y).cv_results_["mean_test_score"]
        for scoring in (he.scorer("f1"), "f1")
    )
    assert np.allclose(ours, theirs) and ours[0] == 0 < min(ours[1:])


@pytest.mark.parametrize(
    "model",
    [
        FixedThresholdClassifier(LogisticRegression()),
        FixedThresholdClassifier(LogisticRegression(), threshold=0.8),
        TunedThresholdClassifierCV(LogisticRegression(), cv=2, thresholds=5),
    ],
)
@pytest.mark.parametrize(
    "wrap",
    [
        lambda model: model,
        lambda model: make_pipeline(StandardScaler(), make_pipeline(model)),
        lambda model: GridSearchCV(make_pipeline(model), {}, cv=2),
        lambda model: FrozenEstimator(make_pipeline(model).fit(X, Y)),
    ],
)
def test_a_model_is_scored_at_its_own_threshold(model, wrap):
    fitted = wrap(model).fit(X, Y)
    predicted = fitted.predict(X)
    assert he.scorer("f1")(fitted, X, Y) == pytest.approx(f1_score(Y, predicted))
    cost = 10 * np.sum(predicted < Y) + np.sum(predicted > Y)
    assert he.scorer(COSTS)(fitted, X, Y) == pytest.approx(-cost / len(Y))


def test_the_threshold_of_self_training_decides_nothing():
    model = SelfTrainingClassifier(LogisticRegression())
    model.fit(X, np.where(np.arange(600) < 500, Y, -1))
    assert he.scorer(COSTS)(model, X, Y) == pytest.approx(least_cost(model, X, Y))


@pytest.mark.parametrize("is_routed", [False, True])
@pytest.mark.parametrize("in_dict", [False, True])
def test_weights_reach_the_scorer(is_routed, in_dict):
    weights, model, theirs = np.exp(X[:, 0]), LogisticRegression(), make_scorer(recall_score)

    def score(scoring):
        scoring = {"score": scoring} if in_dict else scoring
        search = GridSearchCV(model, {}, scoring=scoring, refit=False, cv=3)
        return search.fit(X, Y, sample_weight=weights).cv_results_["mean_test_score"][0]

    with config_context(enable_metadata_routing=is_routed):
        if is_routed:
            model.set_fit_request(sample_weight=True)
            theirs.set_score_request(sample_weight=True)
            assert cross_val_score(model, X, Y, scoring=he.scorer("recall")).min() >= 0
        assert score(he.scorer("recall")) == pytest.approx(score(theirs))


def test_a_threshold_tuner_is_told_what_to_use():
    tuner = TunedThresholdClassifierCV(LogisticRegression(), scoring=he.scorer("f1"))
    refuses(lambda: tuner.fit(X, Y), "make_scorer", "choose_threshold")


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_model_that_searches_by_itself():
    ours, theirs = (
        LogisticRegressionCV(Cs=3, cv=3, scoring=scoring).fit(X, Y).scores_[1]
        for scoring in (he.scorer("roc_auc"), "roc_auc")
    )
    assert np.allclose(ours, theirs)
