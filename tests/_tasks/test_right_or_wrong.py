from math import comb

import pytest

import honesteval as he

MARKS = [1] * 9 + [0] * 11


def test_skill_is_an_exact_binomial_test():
    report = he.evaluate_correct(MARKS, chance=0.25)
    p = sum(comb(20, k) * 0.25**k * 0.75 ** (20 - k) for k in range(9, 21))
    assert report.verdict.skill_p == report.verdict.baseline_p == pytest.approx(p)
    assert not report.verdict.has_skill
    assert he.evaluate_correct(MARKS * 2, chance=0.25).verdict.beats_baselines
    assert report.baselines["chance"].right == 5


def test_without_chance_nothing_is_claimed():
    report = he.evaluate_correct([True] * 100)
    assert not (report.verdict.has_skill or report.verdict or report.baselines)
    assert [(own.code, own.severity) for own in report.findings] == [("no-chance", "note")]
    assert "chance=" in str(report) and "chance=" not in report.verdict.sentence


def test_the_interval_is_clopper_and_pearsons():
    assert he.evaluate_correct(MARKS)["accuracy"].low == pytest.approx(0.2305779)
    assert he.evaluate_correct(MARKS)["accuracy"].high == pytest.approx(0.6847219)


def test_samples_that_agree_count_as_one_item():
    report = he.evaluate_correct(MARKS * 10, groups=[*range(20)] * 10, chance=0.25)
    assert report["accuracy"].low == pytest.approx(0.2305779)
    assert not report.verdict.has_skill


def test_weights():
    assert he.evaluate_correct([1, 0, 1], weights=[3, 1, 0])["accuracy"].value == 0.75
    plain, even = (he.evaluate_correct(MARKS, chance=0.25, weights=w) for w in (None, [7] * 20))
    assert even.verdict.skill_p == pytest.approx(plain.verdict.skill_p)


def test_a_chance_of_nought_needs_one_right_answer():
    assert not he.evaluate_correct([0] * 9, chance=0).verdict.has_skill
    assert he.evaluate_correct([1] + [0] * 9, chance=0).verdict.has_skill


@pytest.mark.parametrize("chance", [1, 25, -0.1, "0.25", float("nan")])
def test_chance_is_a_share(chance):
    with pytest.raises(he.InputError, match="chance is"):
        he.evaluate_correct(MARKS, chance=chance)
