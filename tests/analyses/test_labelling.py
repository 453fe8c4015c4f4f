from collections import Counter
from math import log, sqrt
from random import Random

import pytest
from support import flat, refuses

from honesteval.split import take, to_label

_draw = Random(0).random
SCORES = [_draw() * _draw() * _draw() for _ in range(2000)]


def labels_by_stratum(sample):
    return Counter(take(sample.strata, sample.rows))


def test_bands_get_labels_by_neymans_rule():
    # N sqrt(p (1 - p)) is 1000 x 0.3, 500 x 0.4, 400 x 0.5 and 500 x 0.3: 850 in all.
    scores = [0.1] * 1000 + [0.2] * 500 + [0.5] * 400 + [0.9] * 500
    assert labels_by_stratum(to_label(scores, 170)) == {1: 60, 2: 40, 3: 40, 4: 30}


def test_the_floors_do_not_trust_the_scores():
    # Half of the proportional share is 45, and a third of an equal share 11.1.
    sample = to_label([0.0] * 900 + [0.5] * 80 + [1.0] * 20, 100)
    assert labels_by_stratum(sample) == {1: 45, 2: 43, 3: 12}


def test_rare_positives_get_a_band_to_themselves():
    scores = [score / 1000 for score in SCORES * 5] + [0.9 + row / 1000 for row in range(20)]
    sample = to_label(scores, 300)
    assert sample.strata.count(5) == 20 == labels_by_stratum(sample)[5]


@pytest.mark.parametrize("form", [float, log, lambda s: round(s, 1), lambda s: 900 * s // 1])
def test_bands_follow_the_scores_and_keep_ties_together(form):
    scores = list(map(form, SCORES))
    sample = to_label(scores, 200)
    band_of = dict(zip(scores, sample.strata))
    assert sample.strata == [band_of[score] for score in scores]
    assert [band_of[score] for score in sorted(band_of)] == sorted(band_of.values())
    assert len(set(sample.rows)) == 200 and sample.rows == sorted(sample.rows)
    assert set(labels_by_stratum(sample)) == {1, 2, 3, 4, 5}


def test_scores_that_are_no_probabilities_count_by_their_order():
    assert to_label(map(log, SCORES), 200) == to_label([3 + sqrt(s) for s in SCORES], 200)


def test_a_table_of_probabilities():
    assert to_label([(1 - s, s) for s in SCORES], 99) == to_label(SCORES, 99)
    table = [[s / 2, 1 - s, s / 2] for s in SCORES]
    assert to_label(table, 99) == to_label(list(map(max, table)), 99)


@pytest.mark.parametrize("names", ["abc", (7, 8, 9), (7.0, 8.0, 9.0), [(0, 1), (1, 0), (1, 1)]])
def test_strata_get_labels_by_their_size(names):
    strata = [names[0]] * 600 + [names[1]] * 300 + [names[2]]
    sample = to_label(strata, 91)
    assert sample.strata == strata
    assert labels_by_stratum(sample) == dict(zip(names, (60, 30, 1)))


def test_the_least_and_the_most():
    assert set(labels_by_stratum(to_label([*"a" * 500, *"bbccc"], 6)).values()) == {2}
    assert to_label(SCORES, 2000).rows == [*range(2000)]
    assert len(to_label(SCORES, 2).rows) == len(to_label([0.5] * 99, 2).rows) == 2


def test_rows_of_one_stratum_have_one_chance():
    drawn = Counter(row for seed in range(1000) for row in to_label(["a"] * 10, 3, seed).rows)
    assert [drawn[row] for row in range(10)] == pytest.approx([300] * 10, abs=50)


@pytest.mark.parametrize(
    ("given", "n", "words"),
    [
        (SCORES, 2001, "only 2,000 rows"),
        (SCORES, 0.1, "whole number"),
        ([*"abc"] * 9, 5, "at least 6"),
        (range(300, 850), 50, "scores or strata"),
        (list(map(str, SCORES)), 50, "Convert"),
        ([0.5, 0.1, "n/a"], 2, "'n/a' at row 2"),
        ([0.5, 0.1, None], 2, "missing value at row 2"),
        (["a", "a", float("nan")], 2, "missing value at row 2"),
        ([[2.5, -1.0, 0.5]] * 9, 2, "softmax"),
        ([["north", "web"]] * 9, 2, "zip"),
        ([], 2, "0 rows"),
        ("score", 2, "not its name"),
    ],
)
def test_bad_input_is_refused(given, n, words):
    refuses(lambda: to_label(given, n), words)


def test_what_it_says_and_saves():
    sample = to_label([0.1] * 30 + [0.9] * 10, 20)
    assert "1: scores 0.1 to 0.1 30 15 50.0%" in flat(sample) and "Keep .strata" in flat(sample)
    records = sample.to_records()
    assert [record["row"] for record in records if record["to_label"]] == sample.rows
    assert [record["stratum"] for record in records] == sample.strata
    assert "Neyman" in sample.methods() and "Neyman" not in to_label([0, 1] * 9, 4).methods()


def test_seeded_samples_are_pinned():
    sample = to_label(SCORES, 100, seed=3)
    assert (sample.rows[:6], sum(sample.rows), sum(sample.strata)) == (
        [16, 63, 69, 113, 119, 134],
        99298,
        6427,
    )
    sample = to_label(map(log, SCORES), 100)
    assert (sample.rows[:6], sum(sample.rows), sum(sample.strata)) == (
        [2, 4, 53, 71, 84, 119],
        105443,
        3122,
    )
    assert to_label([*"aab"] * 9, 6).rows == [6, 10, 18, 19, 23, 26]
