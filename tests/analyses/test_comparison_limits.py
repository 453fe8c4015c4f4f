import json

import pytest
from cases.rivals import EVEN_Y, study_of_rivals, wrong_on
from support import Echo, Rule, flat, refuses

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
    study.add("idle", Echo(), threshold=99)
    report = study.test("fine", against="idle")
    assert "Warning (never-fires): For idle:" in flat(report)
    assert "better than idle, but see the warning on that model" in report.to_html()


def test_a_page_and_the_methods_speak_of_the_champion():
    report = study_of_rivals(goal="roc_auc").test("backward", against="fine")
    assert "On ROC AUC, it is shown to be worse than fine." in report.to_html()
    assert "compared row by row with fine" in report.methods()


SPECIFIC = he.choose_threshold([1, 0], [0.9, 0.1], he.MinSpecificity(0.9))
ILL = [1] * 60 + [0] * 100


def flagging(caught, alarms):
    return [1] * caught + [0] * (60 - caught) + [1] * alarms + [0] * (100 - alarms)


def compared(scores, metric="sensitivity", **options):
    cuts = dict.fromkeys(scores, SPECIFIC)
    return he.compare(ILL, scores=scores, thresholds=cuts, metric=metric, **options)


def test_recall_that_is_bought_by_breaking_a_thresholds_limit_wins_nothing():
    scores = {"eager": flagging(59, 40), "sound": flagging(45, 3)}
    reports = {name: he.evaluate(ILL, scores=s, threshold=SPECIFIC) for name, s in scores.items()}
    for found in (compared(scores), he.compare_results(reports, metric="recall")):
        assert (found.winner, found.contenders, found.over_limit) == (None, ("sound",), ("eager",))
        assert not found.no_worse("eager", by=0.05)
        assert ("goal-missed", "eager") in zip(
            (f.code for f in found.findings), found.finding_models
        )
    other = compared(scores, "specificity")
    assert (other.winner, other.over_limit) == ("sound", ())


def test_a_near_miss_of_a_thresholds_limit_is_noted_and_can_still_win():
    found = compared({"near": flagging(59, 12), "sound": flagging(45, 3)})
    assert (found.winner, found.over_limit) == ("near", ())
    assert "goal-missed" in [finding.code for finding in found.findings]


def test_models_within_the_limit_are_still_set_against_each_other():
    scores = {"eager": flagging(60, 40), "good": flagging(45, 3), "poor": flagging(20, 3)}
    found = compared(scores, against="poor")
    assert (found.winner, found.contenders) == (None, ("good",))
    assert found.no_worse("good") and not found.no_worse("eager")


def test_a_method_that_breaks_the_limit_wins_nothing_over_seeds():
    y = [1] * 100 + [0] * 100
    threshold = he.choose_threshold([1, 0] * 9, [0.5, 0.1] * 9, he.MinRecall(0.9))

    def run(caught, alarms):
        flags = [row < caught for row in range(100)] + [row < alarms for row in range(100)]
        return he.evaluate(y, scores=list(map(float, flags)), threshold=threshold)

    runs = {"bad": [run(50 + n, n) for n in range(5)], "good": [run(95, 60 + n) for n in range(5)]}
    means = {name: he.over_seeds(own) for name, own in runs.items()}
    found = he.compare_results(means, metric="specificity")
    assert (found.winner, found.over_limit, found.contenders) == (None, ("bad",), ("good",))
    assert not found.no_worse("bad", by=0.01)
    single = he.compare_results({name: own[0] for name, own in runs.items()}, metric="specificity")
    refuses(lambda: he.rows_needed(single), "limit is broken by bad")
