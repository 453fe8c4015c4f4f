import pickle
import traceback
import weakref
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from math import isnan
from statistics import mean, stdev

import pytest
from pytest import approx
from support import COSTS, Echo, Rule, counts, flat, refuses, scored_rows, spy

import honesteval as he
from honesteval import split

Y, X = scored_rows(0)


def test_one_copy_of_the_features_is_alive_at_a_time():
    alive = weakref.WeakSet()

    class Table:
        def __init__(self, rows):
            self.rows, self.shape = rows, (len(rows),)

        def __getitem__(self, positions):
            assert not alive
            alive.add(taken := Table(split.take(self.rows, positions)))
            return taken

        def __iter__(self):
            return iter(self.rows)

    assert he.cross_validate(Echo, Table(X), Y).counts == he.evaluate(Y, scores=X).counts


def test_thresholds_are_tuned_inside_each_fold():
    calls = []
    cv = he.cross_validate(spy(calls), X, Y, costs=COSTS)
    truth = dict(zip(X, Y))
    for index, fold in enumerate(cv.folds):
        (_, fitted), (_, tuning), (_, tested), _ = calls[4 * index : 4 * index + 4]
        assert (len(fitted), len(tuning), len({*fitted, *tuning, *tested})) == (120, 40, 200)
        assert fold.threshold == he.choose_threshold(map(truth.get, tuning), tuning, COSTS).value
        assert fold.predictions == [int(score >= fold.threshold) for score in tested]
    assert cv.verdict.criterion == "cost"


def test_time_folds_tune_on_their_latest_rows():
    calls, time = [], {x: -row for row, x in enumerate(X)}
    he.cross_validate(spy(calls), X, Y, folds=split.time_folds(time.values(), 3), goal="f1")
    for start in range(0, 12, 4):
        fitted, tuning, tested = ([time[x] for x in rows] for _, rows in calls[start : start + 3])
        assert max(fitted) < min(tuning) and max(tuning) < min(tested)


def test_groups_are_remembered_and_kept_whole_in_tuning():
    calls, groups = [], [row // 4 for row in range(200)]
    cv = he.cross_validate(spy(calls), X, Y, folds=split.kfold(Y, groups=groups), goal="f1")
    assert cv == he.cross_validate(spy([]), X, Y, groups=groups, goal="f1")
    assert "200 rows come in 50 groups" in flat(cv)
    group_of = dict(zip(X, groups))
    assert sum(len({group_of[x] for x in rows}) for _, rows in calls[:3]) == 50


def test_leaking_folds_are_refused_before_any_fit():
    calls, good = [], (range(100), range(100, 200))
    leaky = [good, (range(101), range(100, 200))]
    refuses(lambda: he.cross_validate(spy(calls), X, Y, folds=leaky), "fold 2", error=he.LeakError)
    for folds in ([good], split.kfold(Y)):
        refuses(
            lambda f=folds: he.cross_validate(spy(calls), X, Y, folds=f, groups=["a", "b"] * 100),
            "group 'a'",
            error=he.LeakError,
        )
    assert not calls


def test_bad_data_and_bad_models():
    refuses(lambda: he.cross_validate(Echo, X[1:], Y), "X has 199", "y has 200")
    refuses(lambda: he.cross_validate(Echo, X, Y, folds=split.kfold(Y[1:])), "199")
    refuses(lambda: he.cross_validate(Echo, X, Y, folds="5"), "split.kfold")
    refuses(lambda: he.cross_validate(Echo, X, Y, folds=iter([])), "no fold")
    refuses(lambda: he.cross_validate(Echo, X, Y, folds=[([0, 1], [200])]), "200")
    refuses(lambda: he.cross_validate(Echo, X, Y, folds=[([0, 2], [1])]), "fold 1", "one class")
    refuses(lambda: he.cross_validate(Echo, X, Y, folds=[([0, 1], [2])], goal="f1"), "too few")
    refuses(lambda: he.cross_validate(Rule(float), X, Y), "fold 1", "predict_proba")
    short = type("Short", (Rule,), {"predict": lambda self, X: [0]})
    refuses(lambda: he.cross_validate(short, X, Y), "fold 1", "1 values for 40 rows")


def explode(row):
    raise KeyError("boom")


@pytest.mark.parametrize("pool", [None, ThreadPoolExecutor])
def test_a_models_own_exception_comes_through(pool):
    with pytest.raises(KeyError) as caught:
        he.cross_validate(Rule(explode), X, Y, executor=pool and pool(2))
    printed = "".join(traceback.format_exception(caught.value))
    assert "in explode" in printed and "This happened in fold 1." in printed


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("pool", [ThreadPoolExecutor, ProcessPoolExecutor])
def test_executors_give_the_serial_result(pool):
    with pool(2) as executor:
        cv = he.cross_validate(lambda: Echo(), X, Y, costs=COSTS, executor=executor)
    serial = he.cross_validate(lambda: Echo(), X, Y, costs=COSTS)
    assert cv == serial and cv.folds == serial.folds


def test_groups_remembered_for_another_order_of_rows_are_refused():
    groups = [row // 4 for row in range(200)]
    folds = split.kfold(Y, groups=groups)
    refuses(lambda: he.cross_validate(Echo(), X[::-1], Y[::-1], folds=folds), "another order")
    flipped = [1 - label for label in Y]
    assert he.cross_validate(Echo(), X, flipped, folds=folds).counts.total == 200
    assert he.cross_validate(Echo(), X, Y[::-1], folds=folds, groups=groups).counts.total == 200


def test_a_fold_tunes_after_the_gap():
    Y, _ = scored_rows(0, 600)
    calls, days = [], list(range(600))
    folds = he.split.time_folds(days, 2, gap=20)
    he.cross_validate(spy(calls), [day / 600 for day in days], Y, folds=folds, goal="f1")
    (_, fitted), (_, tuned) = calls[:2]
    assert round((min(tuned) - max(fitted)) * 600) == 21


class Halves:
    def split(self, X, y, groups):
        self.groups = groups
        yield from ((range(100), range(100, 200)), (range(100, 200), range(100)))


def test_a_number_or_a_splitter_as_folds():
    groups = [f"id {row // 4}" for row in range(200)]
    for own in (None, groups):
        by_hand = he.cross_validate(Echo, X, Y, folds=split.kfold(Y, 3, groups=own))
        assert he.cross_validate(Echo, X, Y, folds=3, groups=own) == by_hand
    cv = he.cross_validate(Echo, X, Y, folds=(splitter := Halves()), groups=groups)
    assert splitter.groups == groups and cv.folds[1].positions == list(range(100))
    leaky = {"folds": Halves(), "groups": [row % 9 for row in range(200)]}
    refuses(lambda: he.cross_validate(Echo, X, Y, **leaky), "both", error=he.LeakError)
    for bad in (1, 2.5, True, Halves):
        refuses(lambda bad=bad: he.cross_validate(Echo, X, Y, folds=bad), "folds is")


def test_customers_may_recur_over_time():
    def run(**recurring):
        folds = split.time_folds(range(200), 3, **recurring)
        return he.cross_validate(Echo, X, Y, folds=folds, groups=list(range(20)) * 10, goal="f1")

    refuses(run, "recurring_groups=True", error=he.LeakError)
    found = run(recurring_groups=True)
    # A customer is one cluster, in however many folds.
    assert (found.counts.total, found.estimates.evidence.design.groups) == (150, 20)
    assert "150 rows come in 20 groups" in flat(found)
    refuses(lambda: run(recurring_groups=[1, 2]), "True or False")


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


def test_results_are_equal_only_if_every_fold_is():
    first, again = (he.cross_validate(Echo, X, Y) for _ in range(2))
    assert first == again and {*first.folds} == {*again.folds} and len({*first.folds}) == 5
    # The same answers and ranks, from other scores.
    nudged = he.cross_validate(Echo, [x * (1 - 1e-9) for x in X], Y)
    assert nudged.counts == first.counts and nudged.folds[0] != first.folds[0] and nudged != first
