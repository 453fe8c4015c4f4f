from random import Random

import pytest

import honesteval as he


def sets_of(labels, share, seed):
    draw = Random(seed).random
    return [{label for label in labels if draw() < share} for _ in range(120)]


@pytest.mark.parametrize("weights", [None, [1, 2.5, 0.5] * 40])
@pytest.mark.parametrize(("width", "share"), [(3, 0.5), (61, 0.4), (130, 0.3), (400, 0.004)])
def test_counts_are_those_of_each_label_alone(width, share, weights):
    truth, said = (sets_of(range(width), share, seed) for seed in (0, 1))
    report = he.evaluate_multilabel(truth, said, labels=range(width), weights=weights)
    rows = list(zip(truth, said, weights or [1] * 120))
    for label, counts in enumerate(report.counts.by_label):
        cells = [(True, True), (False, True), (True, False), (False, False)]
        expected = [sum(w for t, s, w in rows if (label in t, label in s) == c) for c in cells]
        assert [counts.tp, counts.fp, counts.fn, counts.tn] == expected


@pytest.mark.parametrize("groups", [None, [row // 3 for row in range(120)]])
def test_labels_far_apart_give_the_intervals_of_labels_side_by_side(groups):
    """The first are counted by their members, and the second by hexadecimal digits."""
    used = range(0, 305, 61)  # bits that Python hashes alike
    truth, said = (sets_of(used, 0.3, seed) for seed in (0, 1))
    labels = [*used, *sorted({*range(250)}.difference(used))]
    near = he.evaluate_multilabel(truth, said, labels=labels, groups=groups)
    far = he.evaluate_multilabel(truth, said, labels=range(250), groups=groups)
    for name in near:
        assert (far[name].low, far[name].high) == pytest.approx((near[name].low, near[name].high))
