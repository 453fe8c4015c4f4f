from itertools import combinations

from honesteval.multilabel.counts import SetPairs, decode, encode


def test_each_set_has_a_code_of_its_own():
    sets = [
        own for size in range(5) for own in combinations([0, 9, 10, 59, 60, 255, 256, 1999], size)
    ]
    assert list(map(decode, map(encode, sets))) == sets
    assert encode([1998, 1999]).bit_length() <= 60 + 32


def test_a_rows_value_is_summed_over_its_labels():
    true, said = ([*map(encode, own)] for own in ([[0, 1], [], [0, 1]], [[1, 2], [], [1, 2]]))
    pairs = SetPairs(true, said, [2, 3, 5])
    assert pairs.layers == [[7, 3], [2, 1], [29, 9]]
    assert pairs.by_label(pairs.layers[0], 3) == [[0, 7, 0], [0, 0, 7], [7, 0, 0]]
    hits, alarms, misses = [1, 2, 3], [10, 20, 30], [100, 200, 300]
    assert pairs.by_row(pairs.summed([hits, alarms, misses])) == [132, 0, 132]
