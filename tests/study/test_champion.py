import json

import pytest
from cases.rivals import EVEN_Y, study_of_rivals, wrong_on
from support import Rule, flat, refuses

import honesteval as he


def test_a_champion_and_a_challenger_are_one_look(tmp_path):
    ledger = tmp_path / "looks"
    report = study_of_rivals(ledger=ledger, goal="roc_auc").test("fine", against="backward")
    assert report.looks == 1 and report.comparison.winner == "fine"
    assert report.comparison.reference == "backward" and report.comparison.no_worse("fine")
    reopened = he.Report.from_dict(json.loads(json.dumps(report.to_dict())))
    assert str(reopened) == str(report) and "The winner on ROC AUC is fine" in flat(report)
    restarted = study_of_rivals(ledger=ledger)
    assert restarted.test("backward").looks == restarted.test("fine").looks == 1
    assert len(ledger.read_text().splitlines()) == 1
    refuses(lambda: restarted.test("near"), error=he.LeakError)
    plain = study_of_rivals()
    plain.test("fine")
    refuses(lambda: plain.test("fine", against="backward"), error=he.LeakError)
    refuses(lambda: plain.test("fine", against="fine"), "no challenger")


@pytest.mark.parametrize(
    ("goal", "rule"),
    [
        (he.MinRecall(0.9), lambda score: 0),
        (he.MaxFlagged(0.1), lambda score: 1),
        (he.MinSpecificity(0.9), lambda score: int(score > 0.3)),
        (he.MinPrecision(0.8), lambda score: 1),
    ],
)
def test_a_model_that_breaks_the_limit_neither_wins_nor_passes(goal, rule):
    study = study_of_rivals(goal=goal)
    study.add("rule", Rule(rule))
    for name, champion in ("rule", "fine"), ("fine", "rule"):
        report = study.test(name, against=champion)
        found, check = report.comparison, report.comparison.no_worse(name, by=0.5)
        assert (found.winner, found.contenders, found.over_limit) == (None, ("fine",), ("rule",))
        assert not check and not check.is_worse and "broken by rule" in str(check)
        assert "better than fine" not in report.to_html() and "broken by rule" in flat(report)
    assert not study.test("fine", against="near", again=True).comparison.over_limit


@pytest.mark.parametrize("goal", [he.MinRecall(0.9), he.MaxFlagged(0.5)])
@pytest.mark.parametrize(("moved", "over_limit"), [(12, ()), (30, ("new",))])
def test_a_limit_that_held_on_validation_breaks_only_beyond_chance(goal, moved, over_limit):
    # The test rows hold 100 of each class. A recall of 0.88 or a share of 0.56 may be luck.
    wrong = range(200 + isinstance(goal, he.MaxFlagged), 200 + 2 * moved, 2)
    parts = he.split.Split(train=range(100), validation=range(100, 200), test=range(200, 400))
    study = he.Study(range(400), EVEN_Y, parts=parts, goal=goal)
    study.add("old", Rule(EVEN_Y.__getitem__))
    study.add("new", Rule(wrong_on(wrong).__getitem__))
    assert study.test("new", against="old").comparison.over_limit == over_limit


def test_the_champions_warnings_are_printed():
    study = study_of_rivals()
    study.add("idle", Rule(lambda score: 0))
    report = study.test("fine", against="idle")
    assert "Warning (never-fires): For idle:" in flat(report)
    assert "better than idle, but see the warning on that model" in report.to_html()


def test_a_page_and_the_methods_speak_of_the_champion():
    report = study_of_rivals(goal="roc_auc").test("backward", against="fine")
    assert "On ROC AUC, it is shown to be worse than fine." in report.to_html()
    assert "compared row by row with fine" in report.methods()
