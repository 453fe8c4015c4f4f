from math import log, pi, sqrt

import pytest
from cases.probabilities import COARSE_SCORES, COARSE_Y, drawn
from pytest import approx
from support import counts, flat

import honesteval as he


def logit(p):
    return log(p / (1 - p))


def test_by_hand():
    found = he.rank(COARSE_Y, COARSE_SCORES).calibration()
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
    one_off = he.rank(COARSE_Y[:100] + [1] * 80 + [0] * 20, [0.3] * 100 + [0.7] * 100).calibration()
    assert "At 0.300 they expect 30 positives, and there are 10." in flat(one_off)


def figures(found):
    return [x for e in dict(found).values() for x in (e.value, e.low, e.high)] + [found.p_value]


def test_shards_weights_prevalence_and_groups():
    y, scores = drawn(400)
    whole = he.rank(y, scores).calibration()
    assert (he.rank(y[:150], scores[:150]) + he.rank(y[150:], scores[150:])).calibration() == whole
    same = approx(figures(whole), nan_ok=True, rel=1e-6)
    assert figures(he.rank(y, scores, weights=[7] * 400).calibration()) == same
    assert figures(he.evaluate(y, scores=scores, groups=range(400)).calibration()) == same
    thinned = he.rank(
        COARSE_Y, COARSE_SCORES, weights=[1 if label else 5 for label in COARSE_Y]
    ).calibration()
    assert [b.observed.value for b in thinned.bins] == approx([10 / 460, 50 / 300])
    at_share = he.evaluate(COARSE_Y, scores=COARSE_SCORES, prevalence=60 / 760).calibration()
    assert at_share["brier"].value == approx(thinned["brier"].value)
    copies = he.evaluate(y * 10, scores=scores * 10, groups=[*range(400)] * 10).calibration()
    for name in ("brier", "log_loss", "observed_over_expected", "slope"):
        assert copies[name].high - copies[name].low >= (whole[name].high - whole[name].low) * 0.99
    assert copies.p_value == approx(whole.p_value, abs=0.01)


@pytest.mark.parametrize(
    "distort, words",
    [
        (lambda p: p, "No fault is shown"),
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


def test_violators_are_pooled():
    y, scores = [0, 1, 0, 0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4, 0.6, 0.6, 0.9]
    found = he.rank(y, scores).calibration()
    assert found.isotonic == ((0.1, 0), (0.2, 1 / 3), (0.4, 1 / 3), (0.6, 0.5), (0.9, 1))
    assert "isotonic fit" in found.to_html()
    heavier = he.rank(y, scores, weights=[1, 4, 1, 1, 1, 1, 1]).calibration()
    assert [share for _, share in heavier.isotonic] == pytest.approx([0, 5 / 8, 5 / 8, 1])
