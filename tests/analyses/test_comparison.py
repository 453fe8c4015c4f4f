from math import isnan

import pytest
from cases.grouped_scores import Y, answers
from cases.paired_answers import PAIRED_Y, A
from cases.rivals import EVEN_Y, MODELS, wrong_on
from plain import limits
from pytest import approx
from support import COSTS, Echo, Rule, flat, refuses, scored_rows

import honesteval as he


def test_a_model_is_ruled_out_at_its_share_of_the_error():
    y = [1, 0] * 500

    def contenders(errors):
        wrong = {"a": range(0), "b": range(1), "c": range(100, 100 + errors), "d": range(1, 2)}
        said = {n: [t ^ (row in own) for row, t in enumerate(y)] for n, own in wrong.items()}
        return he.compare(y, said, metric="accuracy").contenders

    # Each needs McNemar's p of 0.05 / 3, and 2 / 2^n passes that between 6 and 7.
    assert "c" in contenders(6) and "c" not in contenders(7)


def test_a_small_lead_on_a_loss_wins_and_mcnemar_can_stop_one():
    y = [1, 0] * 500
    erring = {n: [t ^ (row < n) for row, t in enumerate(y)] for n in (0, 5, 6, 30)}
    assert he.compare(y, {"a": erring[30], "b": erring[0]}, costs=COSTS).winner == "b"
    # Five rows one way give p = 0.0625, and six 0.031.
    for rows, winner in (5, None), (6, "a"):
        result = he.compare(y, {"a": erring[0], "b": erring[rows]}, metric="accuracy")
        assert (result.winner, result.p_value, result.disputed) == (
            winner,
            approx(2 / 2**rows),
            (rows, 0),
        )


def test_a_model_without_a_value_ranks_last():
    result = he.compare(Y, {"idle": [0] * len(Y), "a": answers(0.5)}, metric="precision")
    assert result.ranked == ("a", "idle")


def test_two_folds_that_disagree_show_no_winner():
    y, X = [1, 0] * 100, range(200)
    folds = [(X[:100], X[100:]), (X[100:], X[:100])]
    rules = {"a": Rule(lambda r: y[r]), "b": Rule(lambda r: y[r] ^ (r < 60))}
    results = {name: he.cross_validate(rule, X, y, folds=folds) for name, rule in rules.items()}
    assert he.compare_results(results, metric="accuracy").winner is None


def test_who_is_in_the_running():
    result = he.compare(EVEN_Y, MODELS, metric="accuracy")
    assert (result.winner, result.contenders, result.reference) == (None, ("a", "b"), "a")
    assert {n: gap.value for n, gap in result.differences.items()} == approx(
        {"b": -0.0075, "c": -0.25}
    )
    # Three pairs share the error, so this is near Wald's interval at 2.39 standard errors.
    margin = 2.394 * (0.25 * 0.75 / 400) ** 0.5
    gap = result.differences["c"]
    assert (gap.low, gap.high) == approx((-0.25 - margin, -0.25 + margin), abs=0.004)
    assert "b could be the best too" in flat(result)
    assert he.compare(EVEN_Y, {**MODELS, "d": EVEN_Y}, metric="accuracy").contenders == ("d",)
    refuses(lambda: he.compare(EVEN_Y, dict.fromkeys(map(str, range(51)), EVEN_Y)), "2 to 50")


def test_four_disputed_rows_make_no_winner():
    y = [1] * 50 + [0] * 50
    result = he.compare(y, {"a": y, "b": wrong_on(range(4), y)}, metric="recall")
    assert result.winner is None and result.p_value == approx(0.125)


def test_many_classes_go_by_accuracy():
    y = list("abc") * 40
    result = he.compare(y, {"right": y, "off": y[1:13] + y[12:]})
    assert (result.metric, result.winner, result.p_value) == ("accuracy", "right", approx(2**-11))


def test_groups_take_away_a_winner():
    models, groups = {"a": EVEN_Y, "b": wrong_on(range(40))}, [row // 20 for row in range(400)]
    assert he.compare(EVEN_Y, models, metric="accuracy").winner == "a"
    assert he.compare(EVEN_Y, models, metric="accuracy", groups=groups).winner is None


@pytest.mark.parametrize("metric", ["roc_auc", "average_precision", "brier", "log_loss"])
def test_scores_are_compared_in_their_own_direction(metric):
    y, noise = scored_rows(0, 600, shift=0)
    scores = {"noise": [0.01 + s * 0.98 for s in noise]}
    scores["sharp"] = [0.05 + 0.5 * s + 0.4 * label for s, label in zip(noise, y)]
    assert he.compare(y, scores=scores, metric=metric).winner == "sharp"


def test_no_winner_without_evidence():
    same = he.compare(PAIRED_Y, {"a": A, "b": A}, metric="accuracy")
    assert (same.winner, same.p_value) == (
        None,
        1,
    ) and same.difference.low < 0 < same.difference.high
    undefined = he.compare(PAIRED_Y, {"a": A, "b": [0] * 100}, metric="precision")
    assert undefined.winner is None and isnan(undefined.difference.low)
    assert "No winner" in str(undefined)
    one_class = he.compare([1, 1], scores={"a": [1, 2], "b": [2, 1]}, method="delong")
    assert (one_class.winner, one_class.p_value) == (None, 1)


@pytest.mark.parametrize("method", ["beta", "delong"])
def test_one_positive_names_no_winner(method):
    result = he.compare([1, 0, 0], scores={"a": [3, 2, 1], "b": [1, 2, 3]}, method=method)
    assert (result.difference.value, result.winner, result.p_value) == (1, None, 1)


def test_a_borderline_f1_has_a_winner_just_when_its_interval_leaves_out_zero():
    results = [he.compare(EVEN_Y, {"a": wrong_on(range(n)), "b": EVEN_Y}) for n in range(4, 10)]
    assert {result.winner for result in results} == {None, "b"}
    for result in results:
        assert (result.winner == "b") == (result.difference.high < 0) == (result.p_value <= 0.05)


def test_cross_validations_with_and_without_a_goal_compare_alike_in_either_order():
    y, X = scored_rows(0)
    folds = list(he.split.kfold(y, 5))
    results = {
        "tuned": he.cross_validate(Echo, X, y, folds=folds, goal="f1"),
        "plain": he.cross_validate(Echo, X, y, folds=folds),
    }
    one, other = (
        he.compare_results(dict(own), metric="f1").difference
        for own in (results.items(), reversed(results.items()))
    )
    assert (one.value, one.low, one.high) == approx((-other.value, -other.high, -other.low))


@pytest.mark.parametrize("count", [4, 5, 30])
def test_five_groups_or_fewer_support_no_claim(count):
    y, three = [1, 0] * 300, [0, 1, 2] * 200
    groups, sharp = [row * count // 600 for row in range(600)], [0.05 + 0.9 * t for t in y]
    scores = {"a": sharp, "b": [1 - s for s in sharp]}
    setting = {"scores": scores, "thresholds": dict.fromkeys(scores, 0.5), "groups": groups}
    results = [he.compare(y, metric=metric, **setting) for metric in ("brier", "mcc")]
    said = {"a": three, "b": three[1:] + three[:1]}
    results.append(he.compare(three, said, metric="macro_f1", groups=groups))
    is_enough = count > 5
    assert he.evaluate(y, scores=sharp, groups=groups).calibration().beats_baseline == is_enough
    for result in results:
        assert (result.winner == "a") == bool(result.no_worse("a", by=0.5)) == is_enough
        if not is_enough:
            assert result.p_value >= 2 / 2**count and result.difference.low < 0
            assert result.difference.high > 0 and f"{count} groups, too few" in flat(result)


def test_the_groups_that_are_too_few_may_be_those_of_one_class():
    y, groups = [1] * 30 + [0] * 170, [row // 10 for row in range(200)]
    result = he.compare(y, {"a": y, "b": [0] * 200}, metric="recall", groups=groups)
    assert "a class that comes in 3 groups, too few" in flat(result)


def test_weights_on_the_other_class_leave_mcnemars_test_alone():
    models = {"a": EVEN_Y, "b": wrong_on(range(1, 13, 2))}
    for weights in None, [1 + 2 * t for t in EVEN_Y]:
        result = he.compare(EVEN_Y, models, metric="specificity", weights=weights)
        assert (result.disputed, result.p_value, result.winner) == ((6, 0), approx(2 / 2**6), "a")


def test_a_value_that_is_not_finite_is_named_with_its_cause():
    y, idle = [1, 0] * 20, [0] * 40
    scores = {"a": [0, *[0.4, 0.6] * 19, 0.4], "b": [0.6, 0.4] * 20}
    for result, words in [
        (he.compare(y, scores=scores, metric="log_loss"), "infinite for a, as some row's true"),
        (he.compare(y, {"a": idle, "b": idle}, metric="precision"), "undefined for a and b, as"),
        (he.compare([1] * 40, scores=scores), "hold only one class"),
    ]:
        for text in flat(result), str(result.no_worse("a", by=0.1)):
            assert words in text and "too few rows" not in text and "leads" not in text
        assert result.winner is None and not result.no_worse("a", by=0.1)
    three = he.compare(y, dict.fromkeys("abc", idle), metric="precision")
    assert "undefined for a, b and c" in flat(three) and "leads" not in flat(three)


def test_contenders_share_the_error_of_their_worse_limit():
    y = [1, 0] * 100

    def wrong(rows):
        return [label ^ (row in rows) for row, label in enumerate(y)]

    models = {str(n): wrong(range(20 * n, 20 * n + 20)) for n in range(5)}
    models["poor"] = wrong(range(90))
    reports = {name: he.evaluate(y, said) for name, said in models.items()}
    found = he.compare(y, models, metric="accuracy")
    alone, strict = (he.evaluate(y, models["0"], level=level) for level in (0.95, 0.98))
    leader = found.estimates["0"]
    assert (leader.low, leader.high) == (strict["accuracy"].low, alone["accuracy"].high)
    assert found.estimates["poor"] == reports["poor"]["accuracy"]
    assert "worse side" in found.methods()
    assert he.table(reports, metrics="accuracy").estimates["accuracy"]["0"] == leader
    errors = he.compare(y, models, metric="fnr").estimates["0"]
    assert (errors.low, errors.high) == (alone["fnr"].low, strict["fnr"].high)
    means = {name: he.over_seeds([reports[name], he.evaluate(y, models[name])]) for name in models}
    of_means = he.compare_results(means, metric="accuracy").estimates["0"]
    assert of_means.low == pytest.approx(leader.low)
    pair = he.compare(y, {name: models[name] for name in "01"}, metric="accuracy")
    assert pair.estimates["0"] == alone["accuracy"] and "worse side" not in pair.methods()


def test_a_release_check_is_true_only_when_shown():
    result = he.compare(EVEN_Y, MODELS, metric="accuracy", against="a")
    assert result.no_worse("b", by=0.05) and "Yes" in str(result.no_worse("b", by=0.05))
    unknown, worse = result.no_worse("b", by=0.01), result.no_worse("c", by=0.01)
    assert not unknown and not unknown.is_worse and "too few rows to say" in str(unknown)
    assert not worse and worse.is_worse and "shown to be worse" in str(worse)
    on_cost = he.compare(EVEN_Y, MODELS, costs=COSTS, against="c")
    assert on_cost.no_worse("a") and not he.compare(
        EVEN_Y, MODELS, costs=COSTS, against="a"
    ).no_worse("c")
    refuses(lambda: result.no_worse("a"), "is the reference")
    refuses(lambda: result.no_worse("b", by=-1), "by is -1")
    refuses(lambda: he.compare(EVEN_Y, MODELS).no_worse("b"), "against=")


def test_a_margin_that_anything_would_pass_is_refused():
    refuses(lambda: he.compare(EVEN_Y, MODELS, against="a").no_worse("c", by=1), "from 0 to 1")


@pytest.mark.parametrize("groups", [None, [row % 20 for row in range(200)]], ids=["rows", "groups"])
@pytest.mark.parametrize("metric", ["roc_auc", "average_precision", "brier", "log_loss"])
def test_the_same_scores_are_no_worse(metric, groups):
    y, scores = scored_rows(0)
    result = he.compare(y, scores={"new": scores, "old": scores}, metric=metric, groups=groups)
    release = result.no_worse("new", by=0.01)
    assert release and limits(release.difference) == (0, 0) and result.p_value == 1
    assert "is exactly 0). The two agree on every row" in str(release)
    assert "new minus old 0.000 exactly 0" in flat(result)


def test_scores_in_the_same_order_have_the_same_auc():
    y, scores = scored_rows(0)
    result = he.compare(y, scores={"new": [s**2 for s in scores], "old": scores})
    assert result.no_worse("new", by=1e-6) and "every row counts the same" in flat(result)


def test_the_same_predictions_say_how_many_rows_a_margin_takes():
    def release(rows):
        y = [1, 0] * (rows // 2)
        return he.compare(y, {"new": y, "old": y}, metric="accuracy").no_worse("new", by=0.01)

    # Four added rows each move it by 1 / (n + 4), so the margin is 2 t / (n + 4), with t = 1.966.
    assert not release(388) and release(390)
    assert "agree on every row" in str(release(40)) and "takes 390 rows" in str(release(40))


def test_a_saved_comparison_opens_with_its_warnings_in_plain_words():
    page = he.compare(
        [0, 1] * 20,
        scores={"a": [0.1, 0.2] * 20, "b": [0.1, 0.9] * 20},
        thresholds={"a": 0.5, "b": 0.5},
    ).to_html()
    opening, rest = page.split("<table", 1)
    assert "The model flags no case at all." in opening and "The warnings in full" in rest
    assert "For a:" in opening


RARE = [1, 1] + [0] * 18
TWO_MODELS = {"idle": [0] * 20, "keen": [1] * 4 + [0] * 16}


def test_an_unsettled_comparison_says_which_to_take_and_how_many_rows_would_settle_it():
    costs = he.Costs(fn=10, fp=1)
    text = flat(he.compare(RARE, TWO_MODELS, costs=costs))
    advice = "take keen, with 0.100 against 1.000: it catches 2 of 2 positives, with 2 false alarms"
    assert text.index(advice) < text.index("could be luck") < text.index("p=")
    planned = he.rows_needed(he.compare(RARE, TWO_MODELS, costs=costs, against="idle")).rows
    assert 100 < planned <= 110 and "about 110 rows in all would settle it" in text


def test_a_tie_recommends_neither():
    text = flat(he.compare(RARE, TWO_MODELS, metric="accuracy"))
    assert "idle and keen tie at 0.900" in text and "take" not in text and "settle" not in text


def test_a_warning_with_one_cause_is_printed_once_after_the_answer():
    models = {"a": [1, 0, 1] + [0] * 17, "b": [1] * 4 + [0] * 16, "c": [1, 0, 1, 1] + [0] * 16}
    result = he.compare(RARE, models)
    assert flat(result).index("take b") < flat(result).index("For a, b and c (the figures are a's)")
    table = he.table({name: he.evaluate(RARE, answers) for name, answers in models.items()})
    assert str(result).count("accuracy-paradox") == str(table).count("accuracy-paradox") == 1
    assert [finding.code for finding in result.findings].count("accuracy-paradox") == 3


def test_no_trivial_rule_is_listed_twice():
    y = [1, 1, 1, 0] * 5
    lines = str(he.compare(y, {"a": y, "b": y[::-1]})).splitlines()
    assert sum("15 5 0 0" in " ".join(line.split()) for line in lines) == 1
