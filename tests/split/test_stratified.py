import pickle
from collections import Counter
from random import Random

import pytest
from cases.splits import assert_partition, parts_of
from support import refuses

from honesteval import split
from honesteval._stats import assignment


@pytest.mark.parametrize("seed", range(20))
def test_a_sorted_export(seed):
    y = [0] * 16 + [1] * 4
    parts = split.holdout(y, test=0.25, seed=seed)
    assert sorted(split.take(y, parts.train)) == [0] * 12 + [1] * 3
    assert sorted(split.take(y, parts.test)) == [0] * 4 + [1]


def test_sizes_at_the_edges():
    y = [1] * 3 + [0] * 47
    assert sorted(split.take(y, split.holdout(y, test=0.1).test)) == [0, 0, 0, 0, 1]
    assert len(split.holdout([0, 1] * 50, test=0.07).test) == 7
    assert len(split.holdout([0, 1] * 5, test=0.25).test) == 3
    assert len(split.holdout([0, 1] * 50, test=0.001).test) == 2
    assert len(split.holdout([0, 1] * 50, test=0.999).train) == 2
    refuses(
        lambda: split.holdout(["a"] * 9 + ["b"] * 2, validation=0.2), "'b'", "2 rows", "3 parts"
    )
    refuses(lambda: split.kfold(["a"] * 9 + ["b"] * 4), "'b'", "5 folds")


@pytest.mark.parametrize("seed", range(300))
def test_holdout_keeps_every_share(seed):
    rng = Random(seed)
    sizes = [rng.randint(10, 60) for _ in range(rng.choice([2, 3, 5, 12]))]
    y = [label for label, size in enumerate(sizes) for _ in range(size)]
    test, validation = rng.choice([0.1, 0.2, 0.25, 1 / 3]), rng.choice([0, 0.1, 0.25, 0.3])
    parts = parts_of(split.holdout(y, test=test, validation=validation, seed=seed))
    assert_partition(parts, len(y))
    for rows, share in zip(parts, (1 - test - validation, validation, test)):
        held = Counter(split.take(y, rows))
        assert all(abs(held[label] - size * share) < 1 + 1e-9 for label, size in enumerate(sizes))
    for rows, share in zip(parts[1:], (validation, test)):
        assert len(rows) == int(len(y) * share + 0.5 + 1e-9)


@pytest.mark.parametrize("rows", [10, 1500])
def test_every_row_is_equally_likely_to_be_tested(rows):
    y = [0] * rows + [1] * 5
    seen = Counter(row for seed in range(400) for row in split.holdout(y, seed=seed).test)
    # Binomial(400, 0.2) has a mean of 80 and a standard deviation of 8.
    assert len(seen) == len(y) and 44 < min(seen.values()) <= max(seen.values()) < 116


@pytest.mark.parametrize("seed", range(30))
def test_kfold_partitions_evenly(seed):
    rng = Random(seed)
    k = rng.choice([2, 3, 5, 40])
    y = [label for label in "abc"[: 2 + seed % 2] for _ in range(rng.randint(k, 12 * k))]
    folds = split.kfold(y, k, repeats=2, seed=seed)
    assert len(folds) == 2 * k and list(folds) == folds[:] == list(
        pickle.loads(pickle.dumps(folds))
    )
    assert folds[:k] == list(split.kfold(y, k, seed=seed)) != folds[k:]
    tests = [test for _, test in folds[k:]]
    assert_partition(tests, len(y))
    assert_partition(folds[-1], len(y))
    assert max(map(len, tests)) - min(map(len, tests)) <= 1
    for label in set(y):
        held = [split.take(y, test).count(label) for test in tests]
        assert max(held) - min(held) <= 1


@pytest.mark.parametrize(
    "sizes, test, validation, expected",
    [
        # Rows of each class in train, validation and test. In the first two, parts of exactly
        # ten rows would put the large class more than a row off its share.
        ([3, 97], 0.1, 0.1, [[1, 78], [1, 9], [1, 10]]),
        ([4, 96], 0.1, 0.1, [[2, 77], [1, 10], [1, 9]]),
        ([5, 95], 0.45, 0.5, [[1, 4], [2, 48], [2, 43]]),
        ([10, 90], 0.31, 0.68, [[1, 1], [6, 61], [3, 28]]),
    ],
)
def test_tiny_shares_still_get_a_row_of_each_class(sizes, test, validation, expected):
    y = [0] * sizes[0] + [1] * sizes[1]
    parts = parts_of(split.holdout(y, test=test, validation=validation))
    assert [[split.take(y, rows).count(c) for c in (0, 1)] for rows in parts] == expected


def test_the_row_for_a_tiny_part_comes_from_the_part_that_can_best_spare_it():
    assert assignment.plan_parts([10], [0.6, 0.4, 1e-12]) == [[5, 4, 1]]
    assert assignment.plan_parts([10], [0.4, 0.6, 1e-12]) == [[3, 6, 1]]
