import re

import pytest
from cases.rivals import study_of_rivals
from cases.studies import X, Y, above, study_of
from support import COSTS, Echo, Memoriser, Rule, flat, refuses

import honesteval as he


def test_the_leaderboard_says_who_cannot_be_told_apart():
    study = study_of_rivals(goal="roc_auc")
    X, y = study.validation
    rows = {row["model"]: row for row in study.to_records()}
    assert rows["fine"]["roc_auc"] == he.rank(y, X).roc_auc()
    assert [name for name in rows if not rows[name]["in_the_running"]] == ["backward"]
    assert "highest ROC AUC" in flat(study) and "could be luck" in flat(study)
    assert study.models["fine"].threshold == he.choose_threshold(y, X, "f1")
    priced = study_of_rivals(goal="average_precision", costs=COSTS)
    assert priced.models["fine"].threshold == he.choose_threshold(y, X, COSTS)
    assert study.models["fine"].scores([0.25]) == [0.25]
    refuses(lambda: study.add("rule", Rule(round)), "ranks by scores")
    refuses(lambda: he.cross_validate(Echo, X, y, goal="roc_auc"), "'f1'")


@pytest.mark.parametrize(
    "goal, order",
    [
        (he.Costs(fn=100, fp=1), [0.28, 0.1, 0.5, 0.72]),
        (he.MinRecall(0.99), [0.28, 0.1, 0.5, 0.72]),
        (he.MinPrecision(0.99), [0.72, 0.1, 0.28, 0.5]),
        (he.MaxFlagged(0.6), [0.5, 0.72, 0.1, 0.28]),
    ],
)
def test_the_leaderboard_follows_the_goal(goal, order):
    study = study_of(0.1, 0.28, 0.5, 0.72, goal=goal)
    assert [record["model"] for record in study.to_records()] == [f"above {cut}" for cut in order]


def test_without_a_goal_the_leaderboard_goes_by_f1():
    study, cuts = study_of(0.1, 0.28, 0.5, 0.72), (0.1, 0.28, 0.5, 0.72)
    scores, y = study.validation
    by_hand = [he.metrics.f1(he.count(y, above(cut).predict(scores))) for cut in cuts]
    assert [record["f1"] for record in study.to_records()] == sorted(by_hand, reverse=True)


def test_a_tie_for_the_lead_is_said():
    assert "leader is above 1:" in flat(study_of(1, 2))
    assert "It ties with above 2," in flat(study_of(1, 2))
    assert "ties" not in flat(study_of(0.5, 2))


def test_a_model_that_cannot_meet_the_goal_comes_last():
    study = he.Study(X, Y, goal=he.MinPrecision(0.9))
    study.add("backwards", Echo(likely=0))
    study.add("echo", Echo())
    assert [(r["model"], r["meets_goal"]) for r in study.to_records()] == [
        ("echo", True),
        ("backwards", False),
    ]
    refuses(lambda: he.Study(X, Y, goal=he.MinRecall(0.99, 0.95)).add("a", Echo), "299 positives")


def costs_in_tables(result):
    """The last cell of each row, in the tables that end with the cost."""
    tables = he.document("Review", result).to_dict()["parts"][0]["tables"]
    return {row[0]: row[-1] for table in tables if table[0][-1] == "cost" for row in table[1:]}


@pytest.mark.parametrize(
    "y, costs, rule, cost",
    [
        # In every 4 rows, it flags the two of price 100: one false alarm, and a miss of 1.
        ([0, 1] * 60, he.Costs(fn=[1, 1, 100, 100] * 30, fp=5), "by price", "36"),
        # Always "c" is wrong on 18 rows of 24, at 1 each.
        (
            list("aabc") * 30,
            he.CostMatrix({("c", "a"): 9, ("c", "b"): 9}, other=1),
            "cheapest",
            "18",
        ),
    ],
)
def test_the_priced_rules_are_listed_before_the_look_and_in_a_comparison(y, costs, rule, cost):
    parts = he.split.Split(train=range(72), validation=range(72, 96), test=range(96, 120))
    study = he.Study(range(120), y, costs=costs, parts=parts)
    assert costs_in_tables(study)[rule] == cost
    study.add("old", he.baselines.Majority())
    study.add("new", he.baselines.Random(seed=1))
    report = study.test("new", against="old")
    assert costs_in_tables(report)[rule] == costs_in_tables(report.comparison)[rule] == cost


def test_a_threshold_is_spelt_as_it_is_everywhere():
    scores, y = [0.1, 0.4165] * 50, [0, 1] * 50
    study = he.Study(scores, y)
    study.add("tuned", Echo)
    assert study.best.threshold.short == "0.4165" and "1.000 0.4165 " in flat(study)
    assert "are all 0.4165." in flat(he.cross_validate(Echo, scores, y, goal="f1"))


def test_each_part_states_its_own_mean_price():
    prices = [10] * 40 + [20] * 20 + [90] * 20
    parts = he.split.Split(train=range(40), validation=range(40, 60), test=range(60, 80))
    study = he.Study([0.2, 0.7] * 40, [0, 1] * 40, parts=parts, costs=he.Costs(fn=prices, fp=1))
    study.add("model", Echo)
    assert "(20 on average)" in flat(study) and "(90 on average)" in flat(study.test())


def test_the_leaderboard_answers_before_its_table():
    # The validation rows hold 2 positives in 20. A miss costs ten false alarms.
    parts = he.Split(train=range(20), validation=range(20, 40), test=range(40, 60))
    study = he.Study(
        [*range(20)] * 3, ([1] * 2 + [0] * 18) * 3, parts=parts, costs=he.Costs(fn=10, fp=1)
    )
    study.add("lazy", Rule(lambda row: 0))
    study.add("keen", Rule(lambda row: int(row < 4)))
    answer = flat(study).partition(" tp ")[0]
    assert "The leader is keen: it catches 2 of 2 positives, with 2 false alarms." in answer
    assert "It costs 2 here, against 18 for the best trivial rule." in answer
    assert "Its lead over lazy could be luck. If you must choose now, take keen." in answer
    assert int(re.search(r"About (\d+) validation rows would settle", answer)[1]) > 20


def test_a_trivial_rule_that_is_added_is_listed_once():
    study = he.Study(X, Y, costs=COSTS)
    study.add("lazy", he.baselines.Majority())
    study.add("always-1", he.baselines.AlwaysOne())
    study.add("coin", he.baselines.Random(uniform=True))
    assert set(costs_in_tables(study)) == {"random", "lazy (majority)", "always-1", "coin"}
    assert flat(study).partition(" tp ")[2].count("always-1") == 1


def test_a_warning_that_several_models_earn_is_said_once():
    study, learnt = he.Study(X, Y), Memoriser().fit(X, Y)
    for name in ("first", "second"):
        study.add(name, learnt)
    assert flat(study).count("(prefitted)") == 1 and "first and second: Warning" in flat(study)
