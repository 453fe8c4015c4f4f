import json
import pickle

import pytest
from support import Rule, flat, refuses

import honesteval as he

# The new model loses 15 of the 40 cats, and gains 25 dogs and 25 owls.
Y = ["cat"] * 40 + ["dog"] * 40 + ["owl"] * 40
OLD = Y[:40] + (["cat"] * 25 + ["dog"] * 15) + (["cat"] * 25 + ["owl"] * 15)
NEW = ["dog"] * 15 + Y[15:]
MODELS = {"new": NEW, "old": OLD}
CAT_IS_WORSE = "new gets fewer right than old in the class 'cat' (25 of 40 rows, against 40)"


def losing(rows, classes):
    """A perfect model, and one that loses some of the 20 rows of class 0."""
    y = [label for label in range(classes) for _ in range(20)]
    return y, {"new": [1] * rows + y[rows:], "old": y}


def test_rows_and_classes_by_hand():
    changes = he.compare(Y, MODELS).changes()
    assert changes.broken == [*range(15)] and changes.fixed == [*range(40, 65), *range(80, 105)]
    assert (changes.challenger, changes.reference, changes.worse) == ("new", "old", ("cat",))
    assert "new fixes 50 rows that old gets wrong, and breaks 15" in flat(changes)
    assert "cat 40 40 25 1.000 to 0.625 yes" in flat(changes)
    assert changes.to_flat() == {"fixed": 50, "broken": 15, "rows": 120, "worse": 1}
    assert pickle.loads(pickle.dumps(changes)) == changes
    assert he.compare(Y, MODELS, against="new").changes().fixed == changes.broken


def test_json_holds_counts_and_no_positions():
    stored = json.loads(json.dumps(he.compare(Y, MODELS).changes().to_dict(), allow_nan=False))
    assert (stored["fixed"], stored["broken"], len(stored["classes"])) == (50, 15, 3)
    assert list(stored["classes"][0].values()) == ["cat", 40, 40, 25, 1, 0.625, True]
    assert [key for key, held in stored.items() if isinstance(held, list) and held] == ["classes"]


@pytest.mark.parametrize("models", [MODELS, {"old": OLD, "new": NEW}, {**MODELS, "older": OLD}])
def test_a_winner_that_loses_a_class_is_named_in_print_and_in_documents(models):
    comparison = he.compare(Y, models)
    assert comparison.winner == "new" and CAT_IS_WORSE in flat(comparison)
    assert any(CAT_IS_WORSE in text for text in he.document("Review", comparison).warnings)


def test_a_champion_that_was_named_is_not_blamed_for_the_classes_that_improved():
    assert "old gets fewer" not in flat(he.compare(Y, MODELS, against="old"))


@pytest.mark.parametrize(("classes", "fewest"), [(2, 7), (3, 7), (10, 9), (77, 12)])
def test_the_bar_is_mcnemars_with_a_correction_for_the_classes(classes, fewest):
    assert 2 * 0.5**fewest <= 0.05 / classes < 2 * 0.5 ** (fewest - 1)
    assert he.compare(*losing(fewest, classes)).changes().worse == (0,)
    assert he.compare(*losing(fewest - 1, classes)).changes().worse == ()


@pytest.mark.parametrize("classes", [2, 3])
def test_copies_of_a_row_in_one_group_are_no_evidence(classes):
    y, models = losing(10, classes)
    assert he.compare(y, models).changes().worse == (0,)
    grouped = he.compare(y, models, groups=[row // 5 for row in range(len(y))]).changes()
    assert (grouped.worse, len(grouped.broken)) == ((), 10)


def test_weights_decide_and_rows_of_no_weight_keep_the_positions_of_the_others():
    light = he.compare(Y, MODELS, weights=[0] * 2 + [0.01] * 13 + [1] * 105).changes()
    assert (light.broken, light.worse) == ([*range(2, 15)], ())
    heavy = he.compare(Y, MODELS, weights=[2] * 15 + [1] * 105).changes()
    assert heavy.worse == ("cat",) and "it fixes 50 and breaks 30" in flat(heavy)
    assert "0.455 against 1.000 by weight; 25 of 40 rows" in flat(heavy)


def test_prices_give_both_costs():
    y, models = losing(3, 2)
    changes = he.compare(y, models, costs=he.Costs(fn=10, fp=2)).changes()
    assert "It costs 6 on these rows, against 0." in flat(changes)


def test_an_invalid_answer_is_a_broken_row():
    changes = he.compare(Y, {"new": ["?"] * 15 + Y[15:], "old": Y}, invalid="wrong").changes()
    assert (changes.broken, changes.worse) == ([*range(15)], ("cat",))


@pytest.mark.parametrize("repeats", [1, 2])
def test_folds_give_each_position_once(repeats):
    y = ["cat", "dog", "owl"] * 100
    folds = he.split.kfold(y, repeats=repeats)
    rules = {"new": Rule(lambda row: "dog" if row % 3 == 0 else y[row]), "old": Rule(y.__getitem__)}
    results = {n: he.cross_validate(rule, range(300), y, folds=folds) for n, rule in rules.items()}
    changes = he.compare_results(results).changes()
    assert (changes.broken, changes.fixed, changes.worse) == ([*range(0, 300, 3)], [], ("cat",))


def test_marks_have_rows_but_no_classes():
    marks = {"new": he.evaluate_correct([1, 0, 1]), "old": he.evaluate_correct([0, 1, 1])}
    changes = he.compare_results(marks).changes()
    assert (changes.fixed, changes.broken, changes.worse) == ([0], [1], ())
    assert changes.to_records() == [{"fixed": 1, "broken": 1, "rows": 3}]


def test_each_of_several_labels_is_a_class():
    truth = [["a", "b"], ["a"], ["b"], ["c"]] * 10
    without_b = [[label for label in row if label != "b"] for row in truth]
    reports = {"new": without_b, "old": truth}
    reports = {name: he.evaluate_multilabel(truth, given) for name, given in reports.items()}
    changes = he.compare_results(reports).changes()
    assert (changes.broken, changes.worse) == ([*range(0, 40, 2)], ("b",))


def test_among_more_models_one_is_named_against_a_named_reference():
    models = {**MODELS, "same": OLD}
    planned = he.compare(Y, models, against="old")
    assert planned.changes("new").worse == ("cat",) and planned.changes("same").broken == []
    refuses(planned.changes, "name=", "'new'")
    refuses(lambda: planned.changes("old"), "is the reference")
    refuses(lambda: he.compare(Y, models).changes("old"), "against=")


def test_what_has_no_answers_on_rows_is_refused():
    y, models = losing(3, 2)
    refuses(he.compare(y, scores=models).changes, "thresholds=")
    means = {n: he.over_seeds([he.evaluate(y, p), he.evaluate(y, p)]) for n, p in models.items()}
    refuses(he.compare_results(means).changes, "means over seeds")
    refuses(lambda: he.compare_results(means).by(y), "means over seeds")


@pytest.mark.parametrize("has_judge", [False, True])
def test_a_labelled_sample_gives_its_own_rows_and_estimates_for_all(has_judge):
    twice = {name: answers * 2 for name, answers in MODELS.items()}
    sampled = {"judge": Y * 2} if has_judge else {"strata": [0] * 240}
    comparison = he.compare([None] * 120 + Y, twice, **sampled)
    changes = comparison.changes()
    assert (changes.broken, changes.worse) == ([*range(120, 135)], ("cat",))
    assert "fixes 50 labelled rows" in flat(changes)
    assert "all the rows, it fixes 100 and breaks 30" in flat(changes)
    assert "0.625 against 1.000 estimated; 25 of 40 labelled rows" in flat(comparison)
    by_class = comparison.by(Y * 2)
    assert by_class.worse == ("cat",) and by_class["cat"].value == pytest.approx(-15 / 40)
