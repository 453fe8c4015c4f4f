from array import array

import pytest
from support import refuses

from honesteval import split


@pytest.mark.parametrize("k", [255, 256, 300])
def test_many_folds(k):
    assert sorted(row for _, test in split.kfold([0, 1] * k, k) for row in test) == [*range(2 * k)]
    assert split.time_folds(range(k + 1), k)[-1] == ([*range(k)], [k])


def test_take_keeps_the_kind():
    for kind in (list, tuple, lambda values: array("i", values)):
        assert split.take(kind([5, 6, 7]), [2, 0]) == kind([7, 5])
    refuses(lambda: split.take([1, 2], [2]), "position 2")
