"""scikit-learn's conventions, and the leaks that its models can carry."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from cases.learners import Refits
from scipy import sparse
from sklearn.calibration import CalibratedClassifierCV
from sklearn.covariance import EllipticEnvelope
from sklearn.ensemble import IsolationForest, StackingClassifier, VotingClassifier
from sklearn.feature_selection import SelectFromModel
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression, SGDClassifier
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    GroupKFold,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC, OneClassSVM
from sklearn.tree import DecisionTreeClassifier as Tree
from support import codes, flat, refuses

import honesteval as he

X, Y = np.random.default_rng(0).normal(size=(400, 3)), np.array([0] * 360 + [1] * 40)


def test_prefitted():
    tree = Tree(random_state=0).fit(X, Y)
    assert codes(he.cross_validate(FrozenEstimator(tree), X, Y))["prefitted"] == "warning"
    for sound in (tree, StackingClassifier([("tree", tree)])):
        assert "prefitted" not in codes(he.cross_validate(sound, X, Y))
    study = he.Study(X, Y)
    study.add("refitted", tree)
    study.add("kept", Tree().fit(*study.train), fitted=True)
    assert "fitted=True" in flat(study) and codes(study.test("kept"))["prefitted"] == "note"


def test_an_outlier_detector_scores_the_normal_class():
    study = he.Study(X * (1 + 99 * Y[:, None]), 1 - 2 * Y, positive=-1)
    study.add("forest", IsolationForest(n_estimators=20, random_state=0))
    assert study.test()["roc_auc"].value > 0.99


def test_a_kernel_is_cut_on_both_axes():
    K, model, folds = X @ X.T, SVC(kernel="precomputed"), he.split.kfold(Y)
    expected = cross_val_predict(model, K, Y, cv=list(folds), method="decision_function")
    for fold in he.cross_validate(model, K, Y, folds=folds).folds:
        assert np.allclose(fold.scores, expected[fold.positions])


def test_a_leaky_column_is_named():
    cv = he.cross_validate(he.baselines.OneRule(), np.c_[X, Y], Y)
    assert codes(cv)["leaky-column"] == "warning" and "column 3 gives the label away" in flat(cv)


def test_oversampling_beside_an_id():
    rows = [*range(400), *list(range(360, 400)) * 7]
    ids = np.random.default_rng(0).permutation(len(rows))
    assert codes(he.cross_validate(Tree(), np.c_[ids, X[rows]], Y[rows]))["duplicates"] == "warning"


@pytest.mark.parametrize(
    "wrap",
    [
        lambda frozen: make_pipeline(FunctionTransformer(), frozen),
        lambda frozen: CalibratedClassifierCV(frozen, cv=2),
        lambda frozen: FixedThresholdClassifier(frozen),
        lambda frozen: VotingClassifier([("frozen", frozen)], voting="soft"),
    ],
)
def test_a_frozen_model_inside_another(wrap):
    model = wrap(FrozenEstimator(Tree(random_state=0).fit(X, Y)))
    study = he.Study(X, Y)
    study.add("wrapped", model)
    for result in (study.test(), he.cross_validate(model, X, Y)):
        assert codes(result)["prefitted"] == "warning"


@pytest.mark.parametrize(
    "detector",
    [
        OneClassSVM(nu=0.1, gamma=0.01),
        EllipticEnvelope(random_state=0),
        LocalOutlierFactor(novelty=True, n_neighbors=60),
        make_pipeline(StandardScaler(), IsolationForest(n_estimators=20, random_state=0)),
    ],
)
@pytest.mark.parametrize("positive", [-1, 1])
def test_other_detectors(detector, positive):
    rows = np.where(Y[:, None], 30 * X / np.linalg.norm(X, axis=1, keepdims=True), X)
    assert he.cross_validate(detector, rows, 1 - 2 * Y, positive=positive)["roc_auc"].value > 0.95


def test_models_that_show_their_methods_late():
    pipeline = Pipeline([("model", "passthrough")])
    search = GridSearchCV(
        pipeline, {"model": [LogisticRegression()]}, cv=GroupKFold(2), scoring="f1"
    )
    params = {"groups": np.arange(400) % 8}
    cv = he.cross_validate(search, X + Y[:, None], Y, goal="f1", fit_params=params)
    assert cv["roc_auc"].low > 0.7 and cv.folds[0].threshold is not None


class Framed(LogisticRegression):
    def predict_proba(self, X):
        return pd.DataFrame(super().predict_proba(X), index=X.index)[[1, 0]]


class Shuffled(LogisticRegression):
    def predict(self, X):
        return pd.Series(super().predict(X), index=X.index).iloc[::-1]


@pytest.mark.filterwarnings("ignore:The inplace keyword")
def test_frames_are_read_by_name_and_kept_from_edits():
    frame = pd.DataFrame(X + 9 * Y[:, None])
    assert he.cross_validate(Framed(), frame, Y)["roc_auc"].value == 1
    refuses(lambda: he.cross_validate(Shuffled(), frame, Y), "another order")
    study = he.Study(frame, Y)
    frame.sort_values(0, ascending=False, inplace=True)
    study.add("model", LogisticRegression())
    assert study.test()["roc_auc"].value == 1


@pytest.mark.parametrize(
    "hold",
    [
        np.asarray,
        sparse.csr_matrix,
        sparse.dok_array,
        lambda table: pd.DataFrame(table, columns=[0, "schema", "tocsr", 3]),
        lambda table: pl.DataFrame(table),
        lambda table: pa.table(list(table.T), names=list("abcd")),
    ],
)
@pytest.mark.parametrize("y", [Y, np.arange(400) % 3])
def test_the_audit_of_any_table(hold, y):
    table = np.c_[X + y[:, None], y]
    ours, plain = (he.Study(own, y).audit() for own in (hold(table), table.tolist()))
    assert [c.roc_auc for c in ours.columns] == [c.roc_auc for c in plain.columns]
    assert ours.columns[0].roc_auc == 1 and codes(ours) == {"leaky-column": "warning"}


def test_images_are_no_table():
    assert "no table" in flat(he.Study(np.zeros((400, 4, 4)), Y).audit())


def test_a_selector_that_is_fitted_already():
    tree = Tree(random_state=0).fit(X, Y)

    def found(prefit, **arguments):
        def make():
            return make_pipeline(SelectFromModel(tree, prefit=prefit), LogisticRegression())

        return codes(he.cross_validate(make, X, Y, **arguments)).get("prefitted")

    assert [found(True), found(True, pretrained=tree), found(False)] == ["warning", "note", None]


def test_a_wrapper_that_trains_further():
    class Resumes(Refits):
        def fit(self, X, y):
            self.inner.partial_fit(X, y)

    for inner in (GaussianNB().fit(X, Y), SGDClassifier(random_state=0).fit(X, Y)):
        assert codes(he.cross_validate(Resumes(inner), X, Y))["prefitted"] == "warning"
        assert "prefitted" not in codes(he.cross_validate(Refits(inner), X, Y))


class Stops(LogisticRegression):
    def fit(self, X, y, eval_set):
        return super().fit(X, y)


class Pool:
    """As CatBoost's, it has a shape, gives no rows by position, and keeps single precision."""

    def __init__(self, table):
        self.shape, self.get_features = table.shape, lambda: table.astype("float32")


@pytest.mark.parametrize("hold", [np.asarray, pd.DataFrame, pl.DataFrame, sparse.csr_matrix])
def test_test_rows_in_an_eval_set(hold):
    for rows, expected in ((X[:100], "warning"), (X, "warning"), (X + 1, None)):
        for given in ([(hold(rows), Y[: len(rows)])], Pool(rows)):
            if hold is not sparse.csr_matrix or isinstance(given, list):
                cv = he.cross_validate(Stops(), hold(X), Y, folds=2, fit_params={"eval_set": given})
                assert codes(cv).get("reused-rows") == expected
