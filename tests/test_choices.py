"""Many models, release checks, a study's champion and planning."""

import json
import shutil
from itertools import count

import pytest
from pytest import approx
from support import COSTS, ROOT, Echo, Rule, at_least, counts, flat, refuses, rows_of, scored_rows

import honesteval as he

Y = [1, 0] * 200


def wrong_on(rows, y=Y):
    return [label ^ (row in rows) for row, label in enumerate(y)]


MODELS = {"a": wrong_on(range(20)), "b": wrong_on(range(10, 33)), "c": wrong_on(range(120))}


def test_who_is_in_the_running():
    result = he.compare(Y, MODELS, metric="accuracy")
    assert (result.winner, result.contenders, result.reference) == (None, ("a", "b"), "a")
    assert {n: gap.value for n, gap in result.differences.items()} == approx(
        {"b": -0.0075, "c": -0.25}
    )
    # Three pairs share the error, so this is near Wald's interval at 2.39 standard errors.
    margin = 2.394 * (0.25 * 0.75 / 400) ** 0.5
    gap = result.differences["c"]
    assert (gap.low, gap.high) == approx((-0.25 - margin, -0.25 + margin), abs=0.004)
    assert "b could be the best too" in flat(result)
    assert he.compare(Y, {**MODELS, "d": Y}, metric="accuracy").contenders == ("d",)
    refuses(lambda: he.compare(Y, dict.fromkeys(map(str, range(51)), Y)), "2 to 50")


def test_four_disputed_rows_make_no_winner():
    y = [1] * 50 + [0] * 50
    result = he.compare(y, {"a": y, "b": wrong_on(range(4), y)}, metric="recall")
    assert result.winner is None and result.p_value == approx(0.125)


def test_many_classes_go_by_accuracy():
    y = list("abc") * 40
    result = he.compare(y, {"right": y, "off": y[1:13] + y[12:]})
    assert (result.metric, result.winner, result.p_value) == ("accuracy", "right", approx(2**-11))


def test_groups_take_away_a_winner():
    models, groups = {"a": Y, "b": wrong_on(range(40))}, [row // 20 for row in range(400)]
    assert he.compare(Y, models, metric="accuracy").winner == "a"
    assert he.compare(Y, models, metric="accuracy", groups=groups).winner is None


def test_a_release_check_is_true_only_when_shown():
    result = he.compare(Y, MODELS, metric="accuracy", against="a")
    assert result.no_worse("b", by=0.05) and "Yes" in str(result.no_worse("b", by=0.05))
    unknown, worse = result.no_worse("b", by=0.01), result.no_worse("c", by=0.01)
    assert not unknown and not unknown.is_worse and "too few rows to say" in str(unknown)
    assert not worse and worse.is_worse and "shown to be worse" in str(worse)
    on_cost = he.compare(Y, MODELS, costs=COSTS, against="c")
    assert on_cost.no_worse("a") and not he.compare(Y, MODELS, costs=COSTS, against="a").no_worse(
        "c"
    )
    refuses(lambda: result.no_worse("a"), "reference itself")
    refuses(lambda: result.no_worse("b", by=-1), "by is -1")
    refuses(lambda: he.compare(Y, MODELS).no_worse("b"), "against=")


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision", "brier", "log_loss"])
def test_scores_are_compared_in_their_own_direction(metric):
    y, noise = scored_rows(0, 600, shift=0)
    scores = {"noise": [0.01 + s * 0.98 for s in noise]}
    scores["sharp"] = [0.05 + 0.5 * s + 0.4 * label for s, label in zip(noise, y)]
    assert he.compare(y, scores=scores, metric=metric).winner == "sharp"


def test_results_compare_as_their_rows_do():
    reports = {name: he.evaluate(Y, said) for name, said in MODELS.items()}
    assert he.compare_results(reports) == he.compare(Y, MODELS)
    for other, words in [
        (he.evaluate(Y[::-1], Y), "rows or folds"),
        (he.evaluate(Y, Y, weights=range(1, 401)), "weights"),
        (he.Report.from_dict(reports["a"].to_dict()), "JSON"),
    ]:
        refuses(lambda other=other: he.compare_results({**reports, "other": other}), words)


def test_across_folds_the_lead_must_hold_from_fold_to_fold():
    folds = [
        ([r for r in range(400) if r // 80 != k], range(80 * k, 80 * k + 80)) for k in range(5)
    ]

    def tested(said):
        return he.cross_validate(Rule(said.__getitem__), range(400), Y, folds=folds)

    def gap(rows):
        return he.compare_results({"a": tested(Y), "b": tested(wrong_on(rows))}, metric="accuracy")

    assert gap(range(0, 400, 10)).winner == "a" and gap(range(40)).winner is None
    # The folds' differences are 0.5, 0, 0, 0 and 0; t is 2.776.
    assert gap(range(40)).difference.high == approx(0.1 + 2.7764 * (0.05 * 0.45) ** 0.5, abs=1e-4)
    other = he.cross_validate(Rule(Y.__getitem__), range(400), Y)
    refuses(lambda: he.compare_results({"a": tested(Y), "b": other}), "folds")


TRUTH, SCORES = scored_rows(1, 1000)


class Blurred(Echo):
    def __init__(self, digits):
        super().__init__()
        self.digits = digits

    def predict_proba(self, X):
        return super().predict_proba([round(x, self.digits) for x in X])


def study_of(**settings):
    study = he.Study(SCORES, TRUTH, **settings)
    for name, model in ("fine", Echo()), ("near", Blurred(2)), ("backward", Echo(0)):
        study.add(name, model)
    return study


def test_the_leaderboard_says_who_cannot_be_told_apart():
    study = study_of(goal="roc_auc")
    X, y = study.validation
    rows = {row["model"]: row for row in study.to_records()}
    assert rows["fine"]["roc_auc"] == he.rank(y, X).roc_auc()
    assert [name for name in rows if not rows[name]["in_the_running"]] == ["backward"]
    assert "highest ROC AUC" in flat(study) and "cannot tell it from" in flat(study)
    assert study.models["fine"].threshold == he.choose_threshold(y, X, "f1")
    priced = study_of(goal="average_precision", costs=COSTS)
    assert priced.models["fine"].threshold == he.choose_threshold(y, X, COSTS)
    assert study.models["fine"].scores([0.25]) == [0.25]
    refuses(lambda: study.add("rule", Rule(round)), "ranks by scores")
    refuses(lambda: he.cross_validate(Echo, X, y, goal="roc_auc"), "'f1'")


def test_a_champion_and_a_challenger_are_one_look(tmp_path):
    ledger = tmp_path / "looks"
    report = study_of(ledger=ledger, goal="roc_auc").test("fine", against="backward")
    assert report.looks == 1 and report.comparison.winner == "fine"
    assert report.comparison.reference == "backward" and report.comparison.no_worse("fine")
    reopened = he.Report.from_dict(json.loads(json.dumps(report.to_dict())))
    assert str(reopened) == str(report) and "The winner on ROC AUC is fine" in flat(report)
    restarted = study_of(ledger=ledger)
    assert restarted.test("backward").looks == restarted.test("fine").looks == 1
    assert len(ledger.read_text().splitlines()) == 1
    refuses(lambda: restarted.test("near"), error=he.LeakError)
    plain = study_of()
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
    study = study_of(goal=goal)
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
    study = he.Study(range(400), Y, parts=parts, goal=goal)
    study.add("old", Rule(Y.__getitem__))
    study.add("new", Rule(wrong_on(wrong).__getitem__))
    assert study.test("new", against="old").comparison.over_limit == over_limit


def test_the_champions_warnings_are_printed():
    study = study_of()
    study.add("idle", Rule(lambda score: 0))
    report = study.test("fine", against="idle")
    assert "Warning (never-fires): For idle:" in flat(report)
    assert "better than idle, but see the warning on that model" in report.to_html()


@pytest.mark.parametrize(
    "goal", ["mcc", "roc_auc", COSTS, he.MaxFlagged(0.2), he.MinRecall(0.5, confidence=0.9)]
)
def test_a_stored_report_keeps_its_goal(goal):
    report = study_of(goal=goal).test()
    reopened = he.Report.from_dict(json.loads(json.dumps(report.to_dict())))
    assert reopened == report and reopened.methods() == report.methods()
    assert ("ranked by ROC AUC" in reopened.methods()) == (goal == "roc_auc")


def test_delongs_p_is_for_roc_auc_alone():
    scores = {"a": SCORES, "b": [round(score, 1) for score in SCORES]}
    reports = {name: he.evaluate(TRUTH, scores=s, method="delong") for name, s in scores.items()}
    for metric in ("f1", "average_precision", "brier"):
        assert he.compare_results(reports, metric=metric).p_value is None
    published = he.compare(TRUTH, scores=scores, method="delong").p_value
    assert he.compare_results(reports, metric="roc_auc").p_value == published
    mixed = {**reports, "b": he.evaluate(TRUTH, scores=SCORES)}
    refuses(lambda: he.compare_results(mixed), "method")


def test_rows_needed():
    expected = counts(9, 5, 1, 85)
    plan = he.rows_needed(expected, "recall", width=0.1)
    assert (plan.positives, plan.rows) == (158, 1580)
    assert he.rows_needed(counts(0.09, 0.05, 0.01, 0.85), "recall", width=0.1).rows == 1580
    assert he.rows_needed(expected, "sensitivity", above=0.8).positives == 113

    def power(rows):
        least = next(hits for hits in count() if at_least(hits, rows, 0.8) <= 0.025)
        return at_least(least, rows, 0.9)

    assert power(112) < 0.8 <= min(map(power, range(113, 135)))
    assert "1,030 more" in str(he.rows_needed(he.evaluate_counts(expected), "recall", above=0.8))
    refuses(lambda: he.rows_needed(expected, "recall", above=0.9), "no number of rows")
    refuses(lambda: he.rows_needed(expected, "recall"), "width=")
    refuses(lambda: he.rows_needed(expected, "mcc", above=0.1), "width=")
    refuses(lambda: he.rows_needed(expected, "recall", width=1e-9), "1,000,000,000")


def test_a_plan_names_its_limits():
    refuses(lambda: he.rows_needed(counts(9, 9, 1, 81), "recall", width=0.0001), "1,000,000,000")
    report = he.evaluate_counts(counts(9, 9, 1, 81), prevalence=0.3)
    refuses(lambda: he.rows_needed(report, "precision", above=0.5), "at a prevalence", "width=")


def test_a_plan_takes_groups_to_go_on():
    y, said = rows_of(counts(90, 50, 10, 850))
    copies = he.evaluate(y * 3, said * 3, groups=[*range(1000)] * 3)
    assert he.rows_needed(copies, "recall", width=0.1).positives == 3 * 158


def test_a_plan_for_fewer_groups_than_the_pilot_allows_for_that():
    def judged(groups):
        """Each group has ten rows of each class, and one error."""
        y = [1, 0] * 10 * groups
        said = [t ^ (row % 40 in (0, 21)) for row, t in enumerate(y)]
        return he.evaluate(y, said, groups=[row // 20 for row in range(len(y))])

    plan = he.rows_needed(judged(500), "accuracy", width=0.1)
    smaller, planned = (judged(plan.rows // 20 + n)["accuracy"] for n in (-1, 1))
    assert smaller.high - smaller.low > 0.1 >= planned.high - planned.low


class Three:
    """Its answer is the row itself, with this much confidence."""

    def __init__(self, confidence):
        self.confidence = confidence

    def fit(self, X, y):
        self.classes_ = [0, 1, 2]

    def predict(self, X):
        return list(X)

    def predict_proba(self, X):
        rest = (1 - self.confidence) / 2
        return [[self.confidence if c == row else rest for c in self.classes_] for row in X]


def study_of_three(ledger):
    """The study that wrote the sample ledger."""
    study = he.Study([0, 1, 2, 2] * 15, [0, 1, 2] * 20, ledger=ledger)
    for name, confidence in {"sure": 0.75, "unsure": 0.5, "certain": 0.875}.items():
        study.add(name, Three(confidence))
    return study


def test_the_sample_ledger_of_a_pair_is_still_understood(tmp_path):
    ledger = shutil.copy(ROOT / "tests" / "samples" / "ledger-1-pair.jsonl", tmp_path)
    study = study_of_three(ledger)
    assert study.test("unsure").looks == study.test("sure", against="unsure").looks == 1
    refuses(lambda: study.test("certain"), error=he.LeakError)


def test_a_margin_that_anything_would_pass_is_refused():
    refuses(lambda: he.compare(Y, MODELS, against="a").no_worse("c", by=1), "from 0 to 1")


def test_the_disputed_rows_are_those_that_were_tested():
    pair = {"a": wrong_on(range(20)), "b": wrong_on(range(10, 33))}
    assert he.compare(Y, pair, metric="accuracy").disputed == (13, 10)
    assert "on 12 positives: a is right on 7 of" in flat(he.compare(Y, pair, metric="recall"))
    assert he.compare(Y, pair, metric="specificity").disputed == (6, 5)


def test_a_page_and_the_methods_speak_of_the_champion():
    report = study_of(goal="roc_auc").test("backward", against="fine")
    assert "On ROC AUC, it is shown to be worse than fine." in report.to_html()
    assert "compared row by row with fine" in report.methods()
