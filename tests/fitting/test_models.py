import pickle

import pytest
from cases.probabilities import TABLE, TRUTH
from support import COSTS, Echo, Memoriser, Rule, codes, refuses, scored_rows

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


def settings(model, **arguments):
    study = he.Study(X, Y)
    study.add("given", model, **arguments)
    return study.best.settings


def printing(text):
    return type("Printed", (Echo,), {"__repr__": lambda self: text})


def test_the_settings_hold_no_address_and_nothing_learnt():
    fitted = Echo()
    fitted.fit(X, Y)
    assert settings(Echo) == settings(lambda: Echo()) == settings(fitted) == "Echo(likely=1)"
    fitted.rows = X
    assert settings(fitted, fitted=True) == "Echo(likely=1, rows=...)"


def test_a_models_own_repr_is_put_on_one_bounded_line():
    assert settings(printing("Net(a=1,\n    b='x  y')")) == "Net(a=1, b='x  y')"
    assert settings(printing("x" * 5000)) == "x" * 997 + "..."
    assert settings(printing(None)) == "Printed(...)"


@pytest.mark.parametrize("labels", [[0, 1], ["a", "b", "c"]])
@pytest.mark.parametrize("junk", [None, "I cannot say"])
def test_invalid_answers_count_as_they_do_in_evaluate(labels, junk):
    y = labels * 50
    answers = [junk if row % 5 == 0 else label for row, label in enumerate(y)]
    X, model = range(len(y)), Rule(answers.__getitem__)
    crossed = he.cross_validate(model, X, y, invalid="wrong")
    assert crossed.counts == he.evaluate(y, answers, invalid="wrong").counts
    assert (crossed["accuracy"].value, crossed.invalid) == (0.8, len(y) // 5)
    assert "invalid-answers" in codes(crossed) and str(crossed)

    parts = split.holdout(y, validation=0.2)
    study = he.Study(X, y, parts=parts, invalid="wrong")
    study.add("model", model)
    study.add("lazy", he.baselines.Majority())
    tested = [split.take(column, parts.test) for column in (y, answers)]
    report, expected = study.test(against="lazy"), he.evaluate(*tested, invalid="wrong")
    assert (report.counts, report.invalid) == (expected.counts, expected.invalid)
    assert study.best.predict([0, 1]) == [junk, y[1]] and str(study) and str(study.audit())
    refuses(lambda: he.cross_validate(model, X, y), 'invalid="wrong"')


def test_a_fold_may_hold_invalid_answers_only():
    y, model = [0, 1] * 5, Rule(lambda row: row % 2 if row else "?")
    folds = [([other for other in range(10) if other != row], [row]) for row in range(10)]
    assert he.cross_validate(model, range(10), y, folds=folds, invalid="wrong").invalid == 1


def test_another_coding_is_still_refused():
    X, y = range(100), ["no", "yes"] * 50
    settings = {"positive": "yes", "invalid": "wrong"}
    refuses(lambda: he.cross_validate(Rule(lambda _: "Yes"), X, y, **settings), "case")
    refuses(lambda: he.cross_validate(Rule(lambda _: 7), X, y, **settings), "7")
    refuses(lambda: he.Study(X, y, positive="yes", invalid="skip"), "invalid", "'wrong'")


def test_the_best_model_pickles_with_its_threshold():
    study = he.Study(X, Y, costs=COSTS)
    study.add("echo", Echo)
    best, cut = pickle.loads(pickle.dumps(study.best)), study.best.threshold.value
    assert isinstance(best, he.FittedModel) and best.threshold == study.best.threshold
    assert best.predict(X) == [int(x >= cut) for x in X] != best.model.predict(X)
    assert best.scores(X) == X and "Echo(likely=1)" in repr(best)


def test_any_model_can_be_hashed():
    study = he.Study(X, Y)
    for name in ("first", "second"):
        study.add(name, type("Unhashable", (Echo,), {"__hash__": None}))
    assert len({study.best, study.best, *study.models.values()}) == 2
    assert study.best == study.models["first"] != study.models["second"]
