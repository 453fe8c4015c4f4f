import pytest
from cases.probabilities import TABLE, TRUTH
from support import Echo, Memoriser, Rule, codes, refuses, scored_rows

import honesteval as he
from honesteval import split

Y, X = scored_rows(0)


class Table:
    """Each row of X is its own probabilities for a, b and c, which it gives in another order."""

    def __init__(self, power=1):
        self.power = power

    def fit(self, X, y):
        self.classes_ = list("cab")

    def predict_proba(self, X):
        return [[row[i] ** self.power for i in (2, 0, 1)] for row in X]

    def predict(self, X):
        return ["abc"[row.index(max(row))] for row in X]


class Nameless(Table):
    def fit(self, X, y):
        pass


def test_models_give_their_probabilities(tmp_path):
    X, y, ledger = TABLE * 20, TRUTH * 20, tmp_path / "looks"
    parts = he.split.Split(train=range(60), validation=range(60, 90), test=range(90, 120))
    expected = he.evaluate(y[90:], scores=X[90:], labels=list("abc"))

    def look(model):
        study = he.Study(X, y, parts=parts, ledger=ledger, goal="roc_auc")
        study.add("table", model)
        assert study.best.scores(TABLE[:1]) == [[p**model.power for p in TABLE[0]]]
        return study.test()

    assert look(Table())["roc_auc"] == expected["roc_auc"] and look(Table()).looks == 1
    refuses(lambda: look(Table(2)), "differs", error=he.LeakError)
    ledger.write_text(ledger.read_text().replace("probabilities", "unknown"))  # as an old line
    assert look(Table(2)).looks == 1
    cv = he.cross_validate(Table(), X, y, folds=[(parts.train, parts.test)])
    assert cv.calibration()["brier"].high == expected.calibration()["brier"].high
    unread = he.cross_validate(Nameless(), X, y)
    assert codes(unread)["unread-scores"] == "note" and "roc_auc" not in list(unread)


def test_a_class_that_training_lacked_has_no_chance():
    cv = he.cross_validate(Table(), TABLE * 20, TRUTH * 20, labels=list("axbc"))
    assert cv.folds[0].scores[0][1] == 0 and "unread-scores" not in codes(cv)
    assert (
        cv["roc_auc"].value == he.cross_validate(Table(), TABLE * 20, TRUTH * 20)["roc_auc"].value
    )


def test_each_fold_gets_a_fresh_copy():
    model = Memoriser()
    for given in (model, Memoriser, lambda: Memoriser()):
        cv = he.cross_validate(given, range(200), Y)
        assert cv.counts.tp == 0 and codes(cv)["overfit"] == "warning"
    assert not vars(model)
    refuses(lambda: he.cross_validate(lambda: model, range(200), Y), "fold 2", "already fitted")
    refuses(lambda: he.cross_validate("forest", X, Y), "fit(X, y)")


def test_a_model_that_edits_its_rows_spoils_nothing():
    class Vandal:
        def fit(self, X, y):
            for row in X:
                row[0] = 0

        def predict(self, X):
            return [row[0] for row in X]

    rows = [[label] for label in Y]
    assert he.cross_validate(Vandal, rows, Y)["accuracy"].value == 1
    assert rows == [[label] for label in Y]


@pytest.mark.parametrize("positive, other", [("a", "b"), ("b", "a")])
def test_the_score_column_is_found_through_classes(positive, other):
    class Margin:
        def fit(self, X, y):
            self.classes_ = ["a", "b"]

        def decision_function(self, X):
            return [x if positive == "b" else -x for x in X]

        def predict(self, X):
            return [other] * len(X)

    y = [positive if label else other for label in Y]
    for model in (Echo(positive), Margin):
        fold = he.cross_validate(model, X, y, positive=positive).folds[0]
        assert fold.scores == split.take(X, fold.positions)


def test_a_score_column_is_never_assumed():
    class Unnamed(Rule):
        def predict_proba(self, X):
            return [[1 - x, x] for x in X]

    class Flat(Echo):
        def predict_proba(self, X):
            return X

    refuses(lambda: he.cross_validate(Unnamed, X, Y), "classes_")
    refuses(lambda: he.cross_validate(Flat, X, Y, positive=0), "either")
    assert he.cross_validate(Flat, X, Y).folds == he.cross_validate(Echo, X, Y).folds


def test_fit_params_are_cut_to_the_rows_and_weights_never_reach_fit():
    Y, X = scored_rows(0, 600)
    seen = []

    class Asks(Echo):
        def fit(self, X, y, echo, setting):
            seen.append((list(X) == list(echo), setting))
            super().fit(X, y)

    params = {"echo": X, "setting": [1, 2]}
    he.cross_validate(Asks(), X, Y, fit_params=params, goal="f1", weights=X)
    he.Study(X, Y, weights=X).add("asks", Asks(), fit_params=params)
    assert seen == [(True, [1, 2])] * 6
