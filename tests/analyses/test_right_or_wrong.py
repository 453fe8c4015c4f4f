import json
from math import comb
from random import Random

import pytest
from support import at_least, refuses

import honesteval as he


@pytest.mark.parametrize("marks", [[1, 0, 1], [True, False, True], (1.0, 0.0, 1), iter([1, 0, 1])])
def test_every_spelling_of_right_and_wrong(marks):
    assert he.evaluate_correct(marks)["accuracy"].value == 2 / 3


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ([1, 0, 0.7, 0.2], "0.7 at row 2.*groups="),
        ([0.5], "A share"),
        ([1, 2], "2 at row 1"),
        ([1, -1], "-1 at row 1"),
        (["1", "0"], "'1' at row 0"),
        ([1, None], "missing value at row 1"),
        ([1, 0, float("nan")], "missing value at row 2"),
        ([[1, 0], [1, 1]], "is a table.*groups="),
        ([], "0 rows"),
    ],
)
def test_anything_else_is_refused(marks, message):
    with pytest.raises(he.InputError, match=message):
        he.evaluate_correct(marks)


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


def guesses(seed, rows=400):
    rng = Random(seed)
    chances = [1 / rng.randint(3, 10) for _ in range(rows)]
    return [rng.random() < chance for chance in chances], chances


def test_the_test_on_a_column_of_chances_bounds_the_exact_tail():
    chances, exact = [0.1, 0.5, 0.25, 1 / 3] * 10, [1.0]
    for p in chances:
        exact = [miss * (1 - p) + hit * p for miss, hit in zip([*exact, 0], [0, *exact])]
    for right in range(13, 30):
        report = he.evaluate_correct([1] * right + [0] * (40 - right), chance=chances)
        assert report.verdict.skill_p == pytest.approx(at_least(right, 40, sum(chances) / 40))
        assert report.verdict.skill_p >= sum(exact[right:])


@pytest.mark.parametrize(
    "design", [{}, {"groups": [row // 4 for row in range(400)]}, {"weights": [0, 1, 2, 5] * 100}]
)
def test_a_guesser_shows_no_skill_against_each_rows_chance(design):
    runs = (guesses(seed) for seed in range(100))
    reports = [he.evaluate_correct(right, chance=chances, **design) for right, chances in runs]
    assert sum(report.verdict.has_skill for report in reports) <= 6
    assert he.evaluate_correct([1, 1, 0, 1] * 100, chance=guesses(0)[1], **design).passes()


def test_chances_go_with_their_rows():
    right, chances, weights = [1, 1, 0, 0] * 50, [0.5, 0.1] * 100, [3, 1] * 100
    report = he.evaluate_correct(right, chance=chances, weights=weights)
    assert report.counts.chance == pytest.approx(0.4)
    assert report.baselines["chance"].right == pytest.approx(160)
    two, ten = (segment for _, segment in report.by([2, 10] * 100).items())
    assert (two.counts.chance, ten.counts.chance) == pytest.approx((0.5, 0.1))
    assert ten.verdict.has_skill and not two.verdict.has_skill
    assert he.Report.from_dict(json.loads(json.dumps(report.to_dict()))) == report
    best = he.evaluate_correct([1] * 200, chance=chances, weights=weights)
    assert he.compare_results({"best": best, "half": report}).winner == "best"
    other = he.evaluate_correct(right, chance=chances[::-1], weights=weights)
    refuses(lambda: he.compare_results({"a": report, "b": other}), "chance=")
    refuses(lambda: he.evaluate_correct(right, chance=chances[1:]), "chance", "199")
    refuses(lambda: he.evaluate_correct([1, 0], chance=[0.5, 4]), "row 1", "number of options")
