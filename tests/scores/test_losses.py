from math import inf, log

from honesteval.scores.ranks import log_losses


def test_an_impossible_row_leaves_the_others_losses_alone():
    assert log_losses([0, 0.5, 1], is_positive=True) == [inf, log(2), 0]
    assert log_losses([0, 0.5, 1], is_positive=False) == [0, log(2), inf]
