"""scikit-learn's conventions, and the leaks that its models can carry."""

import numpy as np
from sklearn.ensemble import IsolationForest, StackingClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import cross_val_predict
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier as Tree
from support import codes, flat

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
    assert codes(cv)["leaky-column"] == "warning" and "column 3 alone" in flat(cv)


def test_oversampling_beside_an_id():
    rows = [*range(400), *list(range(360, 400)) * 7]
    ids = np.random.default_rng(0).permutation(len(rows))
    assert codes(he.cross_validate(Tree(), np.c_[ids, X[rows]], Y[rows]))["duplicates"] == "warning"
