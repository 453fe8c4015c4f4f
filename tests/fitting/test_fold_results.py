import pickle
from math import isnan
from statistics import mean, stdev

from pytest import approx
from support import Echo, Rule, counts, flat, refuses, scored_rows

import honesteval as he
from honesteval import split

Y, X = scored_rows(0)


def test_folds_and_their_pooled_counts():
    folds = split.kfold(Y, 4, repeats=3)
    cv = he.cross_validate(Echo(), X, Y, folds=folds)
    whole = he.evaluate(Y, scores=X)
    assert (cv.counts, cv.repeats) == (whole.counts, 3)
    assert (cv["f1"].low, cv["f1"].method) == (whole["f1"].low, "Clopper-Pearson, approximate")
    assert dict(cv.baselines)["majority"] == whole.baselines["majority"]
    assert cv.train.total == 150
    for fold, (train, test) in zip(cv.folds, folds, strict=True):
        assert (fold.positions, fold.scores, fold.threshold) == (test, split.take(X, test), None)
        assert fold.test == he.count(split.take(Y, test), fold.predictions)
        assert fold.train + fold.test == whole.counts and fold.train.total == len(train)
    values = [he.metrics.f1(fold.test) for fold in cv.folds]
    assert (cv.mean("f1"), cv.std("f1")) == approx((mean(values), stdev(values)))
    aucs = [he.rank(split.take(Y, f.positions), f.scores).roc_auc() for f in cv.folds]
    assert cv["roc_auc"].value == approx(mean(aucs)) and cv["roc_auc"].low < whole["roc_auc"].low
    assert [record["tp"] for record in cv.to_records()] == [fold.test.tp for fold in cv.folds]
    assert pickle.loads(pickle.dumps(cv)) == cv
    refuses(lambda: cv.mean("auc"), "'roc_auc'")


def test_the_folds_thresholds_print_in_digits_that_keep_their_counts():
    cv = he.cross_validate(Echo, [0.99991, 0.99997] * 20, [0, 1] * 20, goal="f1")
    assert "thresholds are all 0.99997." in flat(cv)
    halves = range(40), range(40, 80)
    X, y = [0.1, 0.6] * 20 + [0.2, 0.7] * 20, [0, 1] * 40
    cv = he.cross_validate(Echo, X, y, folds=[halves, halves[::-1]], goal="f1")
    assert "thresholds run from 0.6 to 0.7." in flat(cv)


def test_many_classes_and_undefined_folds():
    y = list("abc") * 20
    cv = he.cross_validate(Rule(str), y, y, folds=split.kfold(y, repeats=2))
    assert cv.counts == he.confusion_matrix(y, y) and cv.mean("macro_f1") == 1
    assert cv.verdict.beats_baselines and cv.per_class["a"]["recall"].denominator == 20
    rare = he.cross_validate(Rule(), [0] * 19 + [1], [0] * 15 + [1] * 5)
    assert rare.counts == counts(1, 0, 4, 15) and rare.mean("precision") == 1
    assert "precision in 4" in flat(rare) and isnan(rare.std("precision"))


def test_rows_tested_unevenly_are_not_counted_as_more_rows():
    folds = [(range(100), range(100, 200)), (range(100), range(100, 150))]
    cv = he.cross_validate(Echo, X, Y, folds=folds)
    assert cv.counts.total == approx(150**2 / (50 * 4 + 50))
