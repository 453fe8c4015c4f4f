from math import comb, isnan, sqrt
from random import Random
from statistics import NormalDist, mean, variance

import pytest
from pytest import approx
from support import COSTS, assert_tails, codes, counts, flat, refuses, scored_rows
from test_ranking import placements

import honesteval as he

# Positives that both, only a, only b and neither got right; then negatives.
CELLS = [20, 9, 2, 4, 50, 7, 3, 5]
OUTCOMES = [(1, 1, 1), (1, 1, 0), (1, 0, 1), (1, 0, 0), (0, 0, 0), (0, 0, 1), (0, 1, 0), (0, 1, 1)]
Y, A, B = zip(*(outcome for outcome, rows in zip(OUTCOMES, CELLS) for _ in range(rows)))


def test_accuracy_and_mcnemar():
    result = he.compare(Y, {"a": A, "b": B}, metric="accuracy")
    assert result.counts == {"a": counts(29, 8, 6, 57), "b": counts(22, 12, 13, 53)}
    assert result.difference.value == approx(0.11) and result.winner == "a"
    assert result.p_value == approx(2 * sum(comb(21, k) for k in range(16, 22)) / 2**21)
    assert "a is right on 16 of them and b on 5" in flat(result)
    assert he.compare(Y, {"b": B, "a": A}, metric="accuracy").winner == "a"
    assert [record["tp"] for record in result.to_records()] == [29, 22, None]


@pytest.mark.parametrize("metric", ["f1", "cost"])
def test_the_interval_against_the_standard_librarys_gammas(metric):
    rng = Random(0)

    def value(tp, fp, fn, tn):
        return (
            2 * tp / (2 * tp + fp + fn) if metric == "f1" else (10 * fn + fp) / (tp + fp + fn + tn)
        )

    def differences(favoured):
        for _ in range(10_000):
            c = [rng.gammavariate(n + 0.5 * (i % 4 == favoured), 1) for i, n in enumerate(CELLS)]
            a = value(c[0] + c[1], c[6] + c[7], c[2] + c[3], c[4] + c[5])
            yield a - value(c[0] + c[2], c[5] + c[7], c[1] + c[3], c[4] + c[6])

    lowering, raising = (2, 1) if metric == "f1" else (1, 2)
    result = he.compare(Y, {"a": A, "b": B}, costs=COSTS if metric == "cost" else None)
    assert (result.metric, result.p_value, result.winner) == (metric, None, "a")
    assert_tails(result.difference, differences(lowering), differences(raising))


def test_no_winner_without_evidence():
    same = he.compare(Y, {"a": A, "b": A}, metric="accuracy")
    assert (same.winner, same.p_value) == (
        None,
        1,
    ) and same.difference.low < 0 < same.difference.high
    undefined = he.compare(Y, {"a": A, "b": [0] * 100}, metric="precision")
    assert undefined.winner is None and isnan(undefined.difference.low)
    assert "No winner" in str(undefined)
    one_class = he.compare([1, 1], scores={"a": [1, 2], "b": [2, 1]}, method="delong")
    assert one_class.winner is one_class.p_value is None


@pytest.mark.parametrize("seed", range(8))
def test_auc_against_all_pairs(seed):
    y, first = scored_rows(seed, 50, digits=1 + seed % 2)
    second = [round(s + 0.5 * Random(i).random(), 1) for i, s in enumerate(first)]
    gaps = [
        [a - b for a, b in zip(*side)] for side in zip(placements(y, first), placements(y, second))
    ]
    error = sqrt(sum(variance(side) / len(side) for side in gaps))
    scores = {"a": first, "b": second}
    delong, beta = he.compare(y, scores=scores, method="delong"), he.compare(y, scores=scores)
    assert delong.p_value == approx(2 * NormalDist().cdf(-abs(mean(gaps[0])) / error))
    assert delong.difference.low == approx(mean(gaps[0]) - 1.959964 * error, abs=1e-6)
    # Half an imagined row is a Gamma(1/2), whose 97.5% point is 2.5 rows.
    assert 0 < delong.difference.low - beta.difference.low < 2.5 / sum(y)
    assert 0 < beta.difference.high - delong.difference.high < 2.5 / sum(y)
    assert (beta.metric, beta.p_value, beta.counts) == ("roc_auc", None, {})


def test_scores_with_thresholds():
    result = he.compare(Y, scores={"a": A, "b": B}, thresholds={"b": 1, "a": 0.5})
    assert result.difference == he.compare(Y, {"a": A, "b": B}).difference


def test_bad_pairs():
    scores = {"a": A, "b": B}
    refuses(lambda: he.compare(Y, {"a": A}), "2 to 50")
    refuses(lambda: he.compare(Y, [A, B]), "dict")
    refuses(lambda: he.compare(Y, scores, scores=scores), "either")
    refuses(lambda: he.compare(Y, scores=scores, thresholds={"a": 1, "c": 1}), "'a', 'b'")
    refuses(lambda: he.compare(Y, scores=scores, metric="f1"), "thresholds=")
    refuses(lambda: he.compare(Y, scores=scores, costs=COSTS), "thresholds=")
    refuses(lambda: he.compare(Y, scores, method="delong"), "ROC AUC")


def test_scores_for_the_wrong_class_are_named():
    y, scores = scored_rows(0)
    result = he.compare(y, scores={"upside down": [-s for s in scores], "flags": y})
    assert [(f.code, f.message.split(":")[0]) for f in result.findings] == [
        ("reversed-scores", "For upside down"),
        ("hard-labels", "For flags"),
    ]
    assert flat(result).index("Warning (reversed-scores)") < flat(result).index("The winner")
    sound = he.compare(y, scores={"a": scores, "b": [round(s, 1) for s in scores]})
    assert codes(sound) == {"miscalibrated": "note"}


@pytest.mark.parametrize("method", ["beta", "delong"])
def test_one_positive_names_no_winner(method):
    result = he.compare([1, 0, 0], scores={"a": [3, 2, 1], "b": [1, 2, 3]}, method=method)
    assert (result.difference.value, result.winner, result.p_value) == (1, None, None)
