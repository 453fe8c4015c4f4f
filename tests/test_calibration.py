"""Probabilities of two classes and of many, gains and decision curves."""

from math import exp, hypot, inf, isnan, log, pi, sqrt
from random import Random
from statistics import fmean

import pytest
from pytest import approx
from support import codes, counts, flat, matrix_of, refuses

import honesteval as he

# Scores of 0.2 and 0.8, where the real shares are 0.1 and 0.5.
Y, SCORES = [1] * 10 + [0] * 90 + [1, 0] * 50, [0.2] * 100 + [0.8] * 100


def logit(p):
    return log(p / (1 - p))


def drawn(rows, distort=lambda p: p, seed=0):
    rng = Random(seed)
    chances = [rng.uniform(0.02, 0.98) for _ in range(rows)]
    return [int(rng.random() < p) for p in chances], list(map(distort, chances))


def test_by_hand():
    found = he.rank(Y, SCORES).calibration()
    assert found["brier"].value == approx((60 * 0.64 + 140 * 0.04) / 200)
    assert found["log_loss"].value == approx(-(60 * log(0.2) + 140 * log(0.8)) / 200)
    assert found.baseline == approx({"brier": 0.21, "log_loss": -0.3 * log(0.3) - 0.7 * log(0.7)})
    assert found["observed_over_expected"].value == approx(0.6)
    assert found["slope"].value == approx(-logit(0.1) / (2 * logit(0.8)))
    # The slope's variance is that of a difference of two log odds.
    error = sqrt(1 / 10 + 1 / 90 + 2 / 50) / (2 * logit(0.8))
    assert found["slope"].high - found["slope"].value == approx(1.959964 * error)
    assert found["ece"].value == approx(0.2) and not found.beats_baseline
    # The mean distance of a normal from its mean, near enough.
    assert found.ece_by_chance == approx(sqrt(0.16 / 100 * 2 / pi), rel=0.01)
    assert [(b.rows, b.positives) for b in found.bins] == [(100, 10), (100, 50)]
    assert [b.predicted for b in found.bins] == approx([0.2, 0.8])
    assert found.bins[0].observed == he.evaluate_counts(counts(10, 90, 1, 1))["precision"]
    assert found.is_miscalibrated and "too high (they expect 100 positives" in flat(found)
    assert flat(found).count("they expect") == 1
    one_off = he.rank(Y[:100] + [1] * 80 + [0] * 20, [0.3] * 100 + [0.7] * 100).calibration()
    assert "At 0.300 they expect 30 positives, and there are 10." in flat(one_off)


def test_the_test_against_simulated_brownian_motion():
    # The sum falls to -4 and then rises by 7, with a variance of 32.
    y = [1] * 16 + [0] * 84 + [1] * 87 + [0] * 13
    rng, ranges = Random(0), []
    for _ in range(3000):
        walk = [0.0]
        for _ in range(100):
            walk.append(walk[-1] + rng.gauss(0, 0.1))
        ranges.append(max(walk) - min(walk) + 2 * 0.0583)  # Siegmund's correction for steps
    expected = fmean(reach >= 7 / sqrt(32) for reach in ranges)
    assert he.rank(y, SCORES).calibration().p_value == approx(expected, abs=0.025)


@pytest.mark.parametrize(
    "distort, words",
    [
        (lambda p: p, "do not show the scores to be miscalibrated"),
        (lambda p: p**0.4, "too high"),
        (lambda p: p**2.5, "too low"),
        (lambda p: p**3 / (p**3 + (1 - p) ** 3), "too extreme"),
        (lambda p: 0.4 + p / 5, "too timid"),
    ],
)
def test_the_first_sentence_says_which_way(distort, words):
    found = he.rank(*drawn(3000, distort)).calibration()
    assert words in flat(found) and found.is_miscalibrated == words.startswith("too")
    assert [b.rows for b in found.bins] == [300] * 10


def test_log_loss_is_never_clipped():
    found = he.rank([1, 1, 0, 0, 1], [0, 0.9, 1, 0.1, 0.6]).calibration()
    assert found["log_loss"].value == inf and "probability 0 in 2 rows" in flat(found)
    assert isnan(found["slope"].value) and found.to_dict()["metrics"]["log_loss"]["value"] == "inf"


def test_the_note_and_the_refusals():
    assert codes(he.evaluate(Y, scores=SCORES, threshold=0.5))["miscalibrated"] == "note"
    y, scores = drawn(500)
    assert "miscalibrated" not in codes(he.evaluate(y, scores=scores))
    refuses(he.rank([0, 1], [-2, 3]).calibration, "sigmoid")
    refuses(he.evaluate(Y, Y).calibration, "scores=")
    refuses(he.Report.from_dict(he.evaluate(Y, scores=SCORES).to_dict()).calibration, "JSON")


def figures(found):
    return [x for e in dict(found).values() for x in (e.value, e.low, e.high)] + [found.p_value]


def test_shards_weights_prevalence_and_groups():
    y, scores = drawn(400)
    whole = he.rank(y, scores).calibration()
    assert (he.rank(y[:150], scores[:150]) + he.rank(y[150:], scores[150:])).calibration() == whole
    same = approx(figures(whole), nan_ok=True, rel=1e-6)
    assert figures(he.rank(y, scores, weights=[7] * 400).calibration()) == same
    assert figures(he.evaluate(y, scores=scores, groups=range(400)).calibration()) == same
    thinned = he.rank(Y, SCORES, weights=[1 if label else 5 for label in Y]).calibration()
    assert [b.observed.value for b in thinned.bins] == approx([10 / 460, 50 / 300])
    at_share = he.evaluate(Y, scores=SCORES, prevalence=60 / 760).calibration()
    assert at_share["brier"].value == approx(thinned["brier"].value)
    copies = he.evaluate(y * 10, scores=scores * 10, groups=[*range(400)] * 10).calibration()
    for name in ("brier", "log_loss", "observed_over_expected", "slope"):
        assert copies[name].high - copies[name].low >= (whole[name].high - whole[name].low) * 0.99
    assert copies.p_value == approx(whole.p_value, abs=0.01)


def test_gains_never_divide_a_tie():
    small, half, all_rows = he.rank(Y, SCORES).gains([0.1, 0.7, 1])
    assert small.share == 0 and small.counts == counts(0, 0, 60, 140) and isnan(small.lift.value)
    assert half.share == 0.5 and half.counts == counts(50, 50, 10, 90)
    assert half.recall == he.evaluate_counts(half.counts)["recall"]
    assert (half.precision.value, half.lift.value) == approx((0.5, 5 / 3))
    assert all_rows.lift.value == 1
    by_weight = he.rank(Y, SCORES, weights=[9] * 100 + [1] * 100).gains([0.1])[0]
    assert by_weight.share == approx(0.1) and by_weight.recall.value == approx(50 / 140)
    refuses(lambda: he.rank(Y, SCORES).gains([10]), "shares")


def test_net_benefit():
    curve = he.rank(Y, SCORES).decision_curve([0.25, 0.9])
    assert {p.x: p.y for p in curve} == approx({0.25: (50 - 50 / 3) / 200, 0.9: 0})
    assert curve.to_records()[0]["flag_all"] == approx((60 - 140 / 3) / 200)
    refuses(he.rank([0, 1], [-2, 3]).decision_curve, "probabilities")


TRUTH = list("aabbcc")
TABLE = [[0.6, 0.3, 0.1], [0.4, 0.4, 0.2], [0.4, 0.4, 0.2], [0.1, 0.8, 0.1], [0.5, 0.3, 0.2]]
TABLE += [[0.2, 0.1, 0.7]]


def test_one_column_a_class():
    report = he.evaluate(TRUTH, scores=TABLE, labels=["a", "b", "c"])
    assert report.counts == he.confusion_matrix(TRUTH, list("aaabac"))
    assert report["roc_auc"].value == approx((6.5 / 8 + 7.5 / 8 + 7 / 8) / 3)
    assert [report.top_k(k).numerator for k in (1, 2)] == [4, 5]
    assert report.top_k(2).baseline == approx(2 / 3) and "2 most common" in str(report.top_k(2))
    found = report.calibration()
    assert found["brier"].value == approx((0.26 + 0.56 + 0.56 + 0.06 + 0.98 + 0.14) / 6)
    assert found["log_loss"].value == approx(-log(0.6 * 0.4 * 0.4 * 0.8 * 0.2 * 0.7) / 6)
    assert found["observed_over_expected"].value == approx(4 / 3.4)
    assert found.baseline == approx({"brier": 2 / 3, "log_loss": log(3)})
    assert he.evaluate([0, 0, 1, 1, 2, 2], scores=TABLE)["roc_auc"] == report["roc_auc"]


def test_two_columns_are_two_classes():
    table = [[score, 1 - score] for score in SCORES]
    report = he.evaluate(Y, scores=table, labels=[1, 0])
    assert report["roc_auc"] == he.evaluate(Y, scores=SCORES)["roc_auc"]
    assert report.counts == counts(50, 50, 10, 90)


def test_columns_that_cannot_be_told():
    refuses(lambda: he.evaluate(TRUTH, scores=TABLE), "labels=")
    refuses(lambda: he.evaluate([1, 1, 2, 2, 3, 3], scores=TABLE), "labels=")
    refuses(lambda: he.evaluate(TRUTH, scores=TABLE, labels=list("abcd")), "3 columns")
    refuses(lambda: he.evaluate(TRUTH, scores=[*TABLE[1:], [1, 0]], labels=list("abc")), "Row 5")
    logits = he.evaluate(TRUTH, scores=[list(map(log, r)) for r in TABLE], labels=list("abc"))
    assert logits.top_k(2).numerator == 5
    refuses(logits.calibration, "softmax")
    refuses(lambda: logits.top_k(3), "smaller k")
    wide = [[0.0] * 1000] * 200_001
    refuses(lambda: he.evaluate([0] * len(wide), scores=wide, labels=range(1000)), "200,000,000")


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


def test_two_columns_that_are_nearly_probabilities_are_refused():
    y, table = [0, 0, 1, 1], [[0.85, 0.1], [0.8, 0.2], [0.6, 0.4], [0.1, 0.9]]
    refuses(lambda: he.evaluate(y, scores=table, labels=[0, 1]), "sum to 1", "alone")
    assert (
        he.evaluate(y, scores=[[0.9, 0.1], *table[1:]], labels=[0, 1], threshold=0.3).counts.tp == 2
    )


def test_grouped_losses_too_small_to_square():
    found = he.evaluate([0, 1] * 10, scores=[1e-200, 1] * 10, groups=[r // 4 for r in range(20)])
    assert found.calibration()["log_loss"].value == approx(5e-201, 1e-6, 0)


def test_weighted_kappa():
    grid = [[2, 1, 1], [0, 2, 0], [0, 0, 2]]
    matrix = he.ConfusionMatrix(grid, labels=["low", "mid", "high"])
    # By chance, 28/8 rows are one step off and 16/8 two steps.
    assert he.metrics.kappa(matrix, weighting="linear") == approx(1 - 3 / (28 / 8 + 2 * 16 / 8))
    assert he.metrics.kappa(matrix, weighting="quadratic") == approx(1 - 5 / (28 / 8 + 4 * 16 / 8))
    refuses(lambda: he.metrics.kappa(matrix_of(grid), weighting="linear"), "labels=")


def test_gains_allow_for_where_the_cut_falls():
    y, scores = [1, 1, 1, 1, 1, 0] * 40, range(240, 0, -1)
    (gain,) = he.rank(y, scores).gains([0.25])
    fixed = he.evaluate_counts(gain.counts)
    recall, precision = fixed["recall"], fixed["precision"]
    # 60 of 240 rows are flagged, from 47.2 to 74.3 by Clopper-Pearson. The first 47 rows hold 40
    # positives, and the first 74 hold 62.
    assert (gain.recall.value, gain.precision.value) == (50 / 200, 50 / 60)
    assert gain.recall.low == approx(0.25 - hypot(0.25 - recall.low, 10 / 200))
    assert gain.recall.high == approx(0.25 + hypot(recall.high - 0.25, 12 / 200))
    assert gain.precision.low == approx(precision.low)
    assert gain.precision.high == approx(5 / 6 + hypot(precision.high - 5 / 6, 40 / 47 - 5 / 6))
    (everyone,) = he.rank(y, scores).gains([1])
    assert everyone.precision == he.evaluate_counts(everyone.counts)["precision"]


def test_weighted_gains_move_by_weight():
    y, scores, weights = [1, 1, 1, 1, 1, 0] * 40, range(240, 0, -1), [1, 1, 1, 1, 1, 3] * 40
    (gain,) = he.rank(y, scores, weights=weights).gains([0.25])
    recall = he.evaluate_counts(counts(50, 10, 150, 30))["recall"]
    # The weight flagged is 80 of 320, with squares of 140 and 420. As two Gammas, with an imagined
    # row of 3, that is from 60.2 to 103.3: the first 60 hold 39 positives, and the first 103, 65.
    assert (gain.recall.value, gain.precision.value) == (50 / 200, 50 / 80)
    assert gain.recall.low == approx(0.25 - hypot(0.25 - recall.low, 11 / 200))
    assert gain.recall.high == approx(0.25 + hypot(recall.high - 0.25, 15 / 200))


def test_gains_at_a_prevalence_move_with_both_classes():
    # At a prevalence of 0.2, a step of five positives and one negative holds 1/40 of the weight.
    y, scores = [1, 1, 1, 1, 1, 0] * 40, range(240, 0, -1)
    (gain,) = he.evaluate(y, y, scores=scores, prevalence=0.2).gains([0.25])
    recall = he.evaluate_counts(counts(50, 10, 150, 30))["recall"]
    # 50/200 is from 0.192 to 0.316, and 10/40 from 0.127 to 0.412. At weights of 0.2 and 0.8, the
    # share flagged is from 0.151 to 0.380: that takes in 30 positives, or 80.
    assert gain.recall.low == approx(0.25 - hypot(0.25 - recall.low, 20 / 200))
    assert gain.recall.high == approx(0.25 + hypot(recall.high - 0.25, 30 / 200))


def test_one_rare_event_is_no_proof_of_miscalibration():
    # 0.1 events are expected, so one or more come in 1 - exp(-0.1) of runs.
    once, thrice = (he.rank([1] * n + [0] * (100 - n), [0.001] * 100).calibration() for n in (1, 3))
    assert once.p_value == approx(1 - exp(-0.1), rel=0.002) and not once.is_miscalibrated
    assert thrice.p_value == approx(1 - exp(-0.1) * (1 + 0.1 + 0.005), rel=0.005)


def test_decorated_column_names_must_agree_with_the_labels():
    class Frame(list):
        columns = ("p_b", "p_a", "p_c")

    table = Frame([[0.1, 0.8, 0.1], [0.8, 0.1, 0.1], [0.1, 0.1, 0.8]])
    assert he.evaluate(list("abc"), scores=table, labels=list("bac"))["accuracy"].value == 1
    refuses(lambda: he.evaluate(list("abc"), scores=table, labels=list("abc")), "cannot be told")
    table.columns = ("1_prob", "0_prob", "2_prob")
    refuses(lambda: he.evaluate([0, 1, 2], scores=table), "cannot be told")


def test_harmless_groups_cost_a_mean_over_classes_little():
    draw = Random(0).random
    y = [(row % 25 > 0) + (row % 25 > 4) for row in range(2500)]
    table = [[draw() + 0.5 * (true == column) for column in range(3)] for true in y]

    def width(name, groups=None):
        found = he.evaluate(y, scores=table, groups=groups)[name]
        return found.high - found.low

    # Each of 100 groups holds one row of the rare class, or else four groups hold them all.
    mixed, by_class = (
        [row // 25 for row in range(2500)],
        [row % 25 * 4 + row % 4 for row in range(2500)],
    )
    for name in ("roc_auc", "balanced_accuracy"):
        assert width(name) < width(name, mixed) < 1.5 * width(name)
        assert width(name, by_class) > 2 * width(name)
