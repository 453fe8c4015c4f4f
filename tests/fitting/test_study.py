import pickle
from random import Random

import pytest
from cases.learners import LikeXGBoost
from cases.studies import X, Y, above, study_of
from support import COSTS, Echo, Memoriser, Rule, codes, flat, refuses, scored_rows, spy

import honesteval as he
from honesteval import split

PARTS = split.holdout(Y, validation=0.2)


def test_edits_reach_neither_side():
    Y, X = scored_rows(0, 600)
    rows, y = [[x] for x in X], list(Y)

    class Edits(Rule):
        def fit(self, X, y):
            for row in X:
                row[0] = 0

    study = he.Study(rows, y)
    study.add("edits", Edits(lambda row: int(row[0] > 0.5)))
    assert rows == [[x] for x in X]
    before = study.test()
    rows.reverse(), y.sort()
    assert study.test() == before


def test_refusals_before_any_look(tmp_path):
    Y, X = scored_rows(0, 600)
    y = [1] * 20 + [0] * 60 + [1, 0] * 10
    parts = he.split.Split(train=range(50), validation=range(50, 80), test=range(80, 100))
    study = he.Study(range(100), y, parts=parts, goal=he.MinRecall(0.9))
    refuses(lambda: study.add("rule", Rule(lambda row: 0)), "no positive")
    refuses(lambda: he.Study(X, Y, ledger=tmp_path / "nowhere" / "looks"), "cannot be written")
    refuses(lambda: he.Study(X, Y, weights=[1, 2]), "weights has 2")
    refuses(lambda: he.cross_validate(Echo, X, Y, prevalence=2), "prevalence is 2")


def test_a_study_is_the_steps_done_by_hand():
    study = he.Study(X, Y, costs=COSTS)
    study.add("echo", Echo())
    (X_train, y_train), (X_validation, y_validation) = study.train, study.validation
    assert (X_train, y_validation) == (split.take(X, PARTS.train), split.take(Y, PARTS.validation))
    chosen = he.choose_threshold(y_validation, X_validation, COSTS)
    by_hand = he.evaluate(
        split.take(Y, PARTS.test),
        scores=split.take(X, PARTS.test),
        threshold=chosen,
        costs=COSTS,
        train=he.count(y_train, chosen.apply(X_train)),
        name="echo",
    )
    assert study.best.threshold == chosen
    found, expected = study.test().to_dict(), by_hand.to_dict()
    assert set(expected.pop("methods")) < set(found.pop("methods"))
    assert found == {**expected, "looks": 1, "tried": 1, "models": {"echo": "Echo(likely=1)"}}


def test_nothing_meets_a_test_row_before_the_test():
    calls, sealed = [], set(split.take(X, PARTS.test))
    study = he.Study(X, Y)
    study.add("spy", spy(calls))
    printed = flat(study)
    assert calls and not any(sealed & set(rows) for _, rows in calls)
    assert "Expect worse on new rows" in printed and "interval" not in printed
    assert printed.index("majority") < printed.rindex("spy")
    public = {name for name in dir(study) if not name.startswith("_")}
    assert public == {
        "add",
        "audit",
        "best",
        "charts",
        "parts",
        "plot",
        "refit",
        "models",
        "to_latex",
        "save",
        "test",
        "to_html",
        "to_markdown",
        "to_records",
        "train",
        "validation",
        "methods",
        "to_dict",
        "to_flat",
    }
    for call in study.methods, study.to_dict, study.to_flat:
        with pytest.raises(he.InputError, match="This Study has no"):
            call()
    flipped = [1 - label if row in PARTS.test else label for row, label in enumerate(Y)]
    other = he.Study(X, flipped, parts=PARTS)
    other.add("spy", spy([]))
    assert flat(other) == printed


def test_the_leader_predicts_in_the_users_labels():
    study = he.Study(X, ["ill" if label else "well" for label in Y], positive="ill")
    study.add("lazy", he.baselines.Majority)
    study.add("echo", Echo("ill"))
    best = pickle.loads(pickle.dumps(study.best))
    assert best.name == "echo"
    assert best.predict([best.threshold.value, best.threshold.value - 1e-9]) == ["ill", "well"]


def test_one_look():
    study = study_of(0.5, 0.6, 0.5)
    first = study.test("above 0.5")
    assert (first.looks, first.tried) == (1, 3) and "3 models tried" in flat(first)
    assert study.test("above 0.5") == first and "reused-rows" not in codes(first)
    refuses(lambda: study.test("above 0.6"), "seed", "again=True", error=he.LeakError)
    assert study.test("above 0.5").looks == 1
    second = study.test("above 0.6", again=True)
    assert (second.looks, codes(second)["reused-rows"]) == (2, "warning")


def test_a_failed_add_changes_nothing():
    study = study_of(0.5)
    before = str(study)
    with pytest.raises(ZeroDivisionError):
        study.add("above 0.5", Rule(lambda x: 1 / 0))
    short = type("Short", (Rule,), {"predict": lambda self, X: [0]})
    refuses(lambda: study.add("terse", short), "'terse'", "1 values")
    assert str(study) == before and study.test().tried == 1


def test_bad_studies():
    refuses(lambda: he.Study(X, Y).test(), "add(")
    refuses(lambda: study_of(0.5).test("other"), "'above 0.5'")
    refuses(lambda: he.Study(X, Y, parts=split.holdout(Y)), "validation")
    refuses(lambda: he.Study(X, Y, goal="brier"), "'f1'")
    refuses(lambda: he.Study(X, Y, parts=PARTS, groups=[0, 1] * 150), "group", error=he.LeakError)
    own = split.Split(train=[0, 2], validation=[1], test=[3])
    refuses(lambda: he.Study(X, Y, parts=own), "one class")


def test_groups_and_many_classes():
    y = list("abc") * 50
    study = he.Study(
        y, y, parts=split.holdout(y, validation=0.2, groups=[i // 3 for i in range(150)])
    )
    study.add("lazy", he.baselines.Majority())
    study.add("copy", Rule(str))
    report = study.test()
    assert (report.name, report["macro_f1"].value) == ("copy", 1)
    assert {"grouped-rows", "duplicates"} <= set(codes(report))


def test_a_missed_goal_is_on_the_final_report():
    goal = he.MinRecall(0.9)
    assert codes(study_of(0.9, goal=goal).test())["goal-missed"] == "note"
    assert "goal-missed" in codes(he.cross_validate(above(0.9), X, Y, goal=goal))
    assert "goal-missed" not in codes(study_of(0, goal=goal).test())


def test_a_sure_recall_counts_groups_and_not_their_copies():
    def threshold(copies, goal, *, is_grouped=True):
        patients = [patient for patient in range(120) for _ in range(copies)]
        y, rows = [patient % 2 for patient in patients], range(120 * copies)
        parts = he.split.Split(
            train=rows[: 10 * copies],
            test=rows[10 * copies : 20 * copies],
            validation=rows[20 * copies :],
        )
        X, groups = [patient / 120 for patient in patients], patients if is_grouped else None
        study = he.Study(X, y, parts=parts, goal=goal, groups=groups)
        study.add("echo", Echo())
        return study.best.threshold.value

    # Of 50 positives, 45 show a recall of 0.8 (p = 0.048) and 44 do not (p = 0.103).
    goal = he.MinRecall(0.8, confidence=0.95)
    assert threshold(1, goal) == threshold(10, goal) == 31 / 120
    assert threshold(10, goal, is_grouped=False) > 31 / 120
    with pytest.warns(UserWarning, match="too few groups to promise"):
        assert threshold(10, he.MinRecall(0.95, confidence=0.95)) == 21 / 120


@pytest.mark.parametrize("cut", [0.0, 0.11, 0.7])
def test_a_threshold_that_is_given(cut):
    study = he.Study(X, Y, parts=PARTS)
    study.add("old", Echo, threshold=cut)
    scores, y = split.take(X, PARTS.test), split.take(Y, PARTS.test)
    report = study.test()
    assert report.counts == he.count(y, [int(score >= cut) for score in scores])
    assert report.threshold == study.to_records()[0]["threshold"] == cut
    assert study.best.threshold == he.GivenThreshold(cut) and "not tuned, for old" in flat(study)
    study.add("old", Echo)
    assert isinstance(study.best.threshold, he.Threshold) and "not tuned" not in flat(study)


def test_a_given_threshold_that_cannot_be_used():
    study = he.Study(X, Y, parts=PARTS)
    scores, y = split.take(X, PARTS.test), split.take(Y, PARTS.test)
    refuses(lambda: study.add("old", Echo, threshold="high"), "give a number")
    refuses(lambda: study.add("old", he.baselines.Majority, threshold=0.5), "gives none")
    refuses(lambda: he.Study(X[:90], [0, 1, 2] * 30).add("a", Echo, threshold=0.5), "two classes")
    turned = he.choose_threshold(y, scores, "f1", positive=0)
    refuses(lambda: study.add("old", Echo, threshold=turned), "as positive")
    study.add("old", Echo, threshold=he.choose_threshold(y, scores, "f1"))
    refuses(study.test, "these same", error=he.LeakError)


def test_customers_may_recur_over_time():
    rows = range(len(Y))
    groups, parts = [row % 20 for row in rows], split.by_time(rows, validation=0.2)
    refuses(lambda: he.Study(X, Y, parts=parts, groups=groups), "recurring", error=he.LeakError)
    parts = split.by_time(rows, validation=0.2, recurring_groups=True)
    study = he.Study(X, Y, parts=parts, groups=groups)
    study.add("echo", Echo, threshold=0.5)
    y, scores, customers = (split.take(column, parts.test) for column in (Y, X, groups))
    by_hand = he.evaluate(y, scores=scores, threshold=0.5, groups=customers)
    assert dict(study.test()) == dict(by_hand) != dict(he.evaluate(y, scores=scores))


class Chances:
    """Each row of X is its own probabilities."""

    def fit(self, X, y):
        self.classes_ = sorted(set(y))

    def predict(self, X):
        return [self.classes_[row.index(max(row))] for row in X]

    def predict_proba(self, X):
        return X


THIRDS = he.split.Split(train=range(8), validation=range(8, 16), test=range(16, 24))
TWO = [[0.9, 0.1], [0.9, 0.1], [0.7, 0.3], [0.4, 0.6]] * 6, [0, 1, 0, 1] * 6
THREE = [[0.8, 0.1, 0.1], [0.1, 0.9, 0.0], [0.5, 0.2, 0.3], [1, 0, 0]] * 6, list("abca") * 6
BY_ROW = he.Costs(fn=[2, 50, 2, 0.5] * 6, fp=1)


@pytest.mark.parametrize(
    "rows, costs, answers, cost",
    [
        (TWO, he.Costs(fn=4, fp=1), [0, 0, 1, 1], 10),
        (TWO, he.CostMatrix({(1, 0): 4}, other=1), [0, 0, 1, 1], 10),
        (TWO, BY_ROW, [0, 1, 0, 0], 1),
        (THREE, he.CostMatrix({("c", "a"): 20}, other=1), list("bbca"), 2),
    ],
)
def test_cheapest_gives_each_row_the_answer_of_least_expected_cost(rows, costs, answers, cost):
    X, y = rows
    study = he.Study(X, y, costs=costs, parts=THIRDS)
    study.add("priced", Chances(), threshold="cheapest")
    report, best = study.test(), pickle.loads(pickle.dumps(study.best))
    cut = he.Costs(fn=[2, 50, 2, 0.5] * 2, fp=1) if costs is BY_ROW else costs
    assert report["cost"].numerator == cost and report.threshold is best.threshold is None
    assert report.counts == report.train == he.evaluate(y[:8], answers * 2, costs=cut).counts
    assert "least expected cost" in flat(he.Report.from_dict(report.to_dict()))
    if costs is BY_ROW:
        refuses(lambda: best.predict(X), "costs.cheapest(model.scores(X), labels=(0, 1))")
        assert costs.cheapest(best.scores(X)) == answers * 6
    else:
        assert best.predict(X[:4]) == answers
    study.add("plain", Chances())
    assert "least expected cost from priced" in flat(study)
    assert study.test("priced").looks == 1


def test_cheapest_is_another_look_than_a_threshold():
    study = he.Study(*TWO, costs=BY_ROW, parts=THIRDS)
    study.add("model", Chances())
    study.test()
    study.add("model", Chances(), threshold="cheapest")
    with pytest.raises(he.LeakError):
        study.test()


def test_cheapest_needs_costs_and_probabilities():
    def add(X, y, model=Chances, **settings):
        he.Study(X, y, parts=THIRDS, **settings).add("model", model, threshold="cheapest")

    refuses(lambda: add(*TWO), "costs=")
    refuses(lambda: add(*TWO, costs=BY_ROW, prevalence=0.1), "prevalence=")
    refuses(lambda: add(range(24), TWO[1], Rule(round), costs=BY_ROW), "gives none")
    refuses(lambda: add([[-2, 2]] * 24, TWO[1], costs=BY_ROW), "other scores")
    matrix = he.CostMatrix({}, other=1)
    refuses(lambda: add([[1, 1, 1]] * 24, THREE[1], costs=matrix), "other scores")


def test_a_goal_with_other_prices_names_both_sets():
    y = [0, 0, 0, 1] * 50
    study = he.Study(range(200), y, goal=he.Costs(fn=50, fp=1), costs=he.Costs(fn=2, fp=1))
    study.add("a", he.baselines.OneRule())
    study.add("b", he.baselines.Majority())
    for text in map(flat, (study, study.test(against="b").comparison)):
        assert "a miss costs 50" in text and "a miss costs 2" in text


class Remembers(Memoriser):
    def predict_proba(self, X):
        return [0.25 + label / 2 for label in self.predict(X)]


@pytest.mark.parametrize("model", [Memoriser, Remembers])
def test_a_refit_before_the_test(model):
    study = he.Study(X, Y)
    study.add("model", model)
    study.best.model.fit(X, Y)
    for again in (False, True):
        refuses(lambda: study.test(again=again), "'model'", "refitted", error=he.LeakError)  # noqa: B023
    study.add("model", model)
    assert study.test().looks == 1


def test_a_refit_of_the_champion():
    study = he.Study(X, Y)
    study.add("new", Echo)
    study.add("old", Memoriser)
    study.models["old"].model.fit(X, Y)
    refuses(lambda: study.test("new", against="old"), "'old'", error=he.LeakError)
    assert study.test("new").looks == 1


def test_a_refit_that_changes_nothing():
    study = he.Study(X, Y)
    study.add("model", Memoriser)
    study.best.model.fit(*study.train)
    assert study.test().counts.tp == 0


@pytest.mark.parametrize("share", [0.5, 0.05, 0.01])
def test_a_model_that_answers_at_random(share):
    rng = Random(0)
    for _ in range(10):
        study = he.Study(X, Y)
        study.add("guess", Rule(lambda _: int(rng.random() < share)))
        assert study.test().looks == 1


def test_a_refit_shows_through_noisy_scores():
    rng = Random(0)

    class Noisy(Remembers):
        def predict_proba(self, X):
            return [score + rng.gauss(0, 0.001) for score in super().predict_proba(X)]

    study = he.Study(X, Y)
    study.add("noisy", Noisy)
    assert study.test().looks == 1
    study.best.model.fit(X, Y)
    refuses(study.test, "refitted", error=he.LeakError)


def test_the_parts_are_a_copy_of_the_split():
    groups = [row // 3 for row in range(len(Y))]
    given = split.holdout(Y, validation=0.3, groups=groups, seed=4)
    study = he.Study(X, Y, parts=given)
    assert study.parts == given and str(study.parts) == str(given) and he.Study(X, Y).parts == PARTS
    study.parts.train.clear()
    assert study.parts == given and study.train[0] == split.take(X, given.train)


class CountsRows(Echo):
    """Notes how many rows and weights it was fitted on."""

    def fit(self, X, y, weights=()):
        self.seen = len(X), len(weights)
        return super().fit(X, y)


def test_refit_learns_every_row_keeps_the_threshold_and_leaves_the_study():
    study = he.Study(X, Y, costs=COSTS)
    study.add("model", CountsRows(), fit_params={"weights": [1] * len(Y)})
    report, best, before = study.test(), study.best, str(study)
    final = study.refit()
    assert (final.model.seen, best.model.seen) == ((300, 300), (180, 180))
    assert (final.name, final.threshold, final.settings) == ("model", best.threshold, best.settings)
    assert final.predict(X) == [int(x >= best.threshold.value) for x in X] != final.model.predict(X)
    assert "all 300 rows. The test figures are those of the earlier fit" in repr(final)
    assert "Refitted" not in repr(best) and pickle.loads(pickle.dumps(final)).predict(
        X
    ) == best.predict(X)
    assert (study.best, str(study), study.test()) == (best, before, report)
    assert study.refit().model is not final.model


def test_refit_takes_the_model_as_it_was_added():
    study, model, settings = he.Study(X, Y), Echo(likely=1), {"likely": 1}
    study.add("object", model)
    study.add("factory", lambda: Echo(**settings))
    model.likely = settings["likely"] = 0
    study.test("factory", against="object")
    assert study.refit().name == "factory"
    assert [study.refit(name).model.likely for name in study.models] == [1, 1]
    assert pickle.loads(pickle.dumps(study)).refit().predict(X) == study.best.predict(X)


def test_refit_calls_the_factory_of_a_model_that_cannot_be_copied():
    study = he.Study(X, Y)
    study.add("model", type("Locked", (CountsRows,), {"__deepcopy__": lambda *_: 1 / 0}))
    study.test()
    assert study.refit().model.seen == (300, 0)


@pytest.mark.parametrize(
    "rows, costs", [(TWO, COSTS), (THREE, he.CostMatrix({("a", "b"): 9}, other=1))]
)
def test_refit_keeps_the_cheapest_answers(rows, costs):
    study = he.Study(*rows, parts=THIRDS, costs=costs)
    study.add("model", Chances, threshold="cheapest")
    study.test()
    assert study.refit().predict(rows[0]) == study.best.predict(rows[0])


def test_refit_takes_only_a_tested_model_that_the_study_fitted():
    study = he.Study(X, Y)
    refuses(study.refit, "no model yet")
    study.add("echo", Echo)
    study.add("kept", Rule(round), fitted=True)
    study.add("stops", LikeXGBoost(), fit_params={"eval_set": [study.validation]})
    refuses(study.refit, "test(", "first")
    study.test("kept", against="stops")
    refuses(study.refit, "fitted=True", "study.models['kept']")
    refuses(lambda: study.refit("stops"), "'eval_set'", "rounds fixed")
    refuses(lambda: study.refit("echo"), "test('echo') first")
    study.add("kept", Echo)
    refuses(study.refit, "test('kept') first")


@pytest.mark.parametrize(
    "start", [he.Study, lambda *rows, **more: he.cross_validate(Echo, *rows, **more)]
)
def test_labels_for_a_sample_are_refused(start):
    for gap in (None, float("nan")):
        y = [gap if row in (7, 9) else label for row, label in enumerate(Y)]
        refuses(lambda: start(X, y), "row 7", "2 of its 300", "labelled rows", "strata=")  # noqa: B023
        refuses(lambda: start(X, y, strata=Y), "strata= does not work", "evaluate(")  # noqa: B023
    refuses(lambda: start(X, Y, judge=Y), "judge= does not work", "evaluate(")
