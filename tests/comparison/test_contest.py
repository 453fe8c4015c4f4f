from math import isnan

import pytest
from cases.grouped_scores import Y, answers
from cases.paired_answers import PAIRED_Y, A
from cases.rivals import EVEN_Y, MODELS, wrong_on
from pytest import approx
from support import COSTS, Rule, flat, refuses, scored_rows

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
