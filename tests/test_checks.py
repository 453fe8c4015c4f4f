from dataclasses import dataclass

import pytest
from support import refuses

from honesteval import checks


@dataclass
class Record:
    value: object


def test_overlap():
    nan = float("nan")
    assert checks.overlap([[1, nan], [2, 3]], [(2.0, 3), [1, None], [1, float("nan")], [3, 2]]) == [
        0,
        1,
        2,
    ]
    assert checks.overlap(["ab", "c"], iter(["c", "a"])) == [0]
    assert checks.overlap([{"a": 1, "b": nan}], [{"a": 1}, {"b": None, "a": 1}]) == [1]
    assert checks.overlap([[[1, 2], {3}]], [[[1, 2], {3}], [[2, 1], {3}]]) == [0]
    assert checks.overlap([Record([1])], [Record([2]), Record([1])]) == [1]
    assert checks.overlap([[-1]], [[-2]]) == checks.overlap([], [[1]]) == []
    refuses(lambda: checks.overlap([[1, 2]] * 2, [[1, 2, 3]] * 2), "2 columns", "3")


def test_similar_texts():
    train = ["Where is my new card?", "one two three four five", "", "\u4eca\u5929\u5f88\u597d"]
    test = [
        "WHERE  is my \uff4e\uff45\uff57 card",
        "one two three four five six",  # 9 of 11 shingles
        "one two three four",  # 7 of 9
        "?!",
        None,
        "\u4eca\u5929\uff0c\u5f88\u597d\u3002",
    ]
    assert checks.overlap(train, test) == []
    assert checks.overlap(train, test, similarity=1) == [0, 5]
    assert checks.overlap(train, test, similarity=0.8) == [0, 1, 5]
    assert checks.overlap(train, iter(test), similarity=7 / 9) == [0, 1, 2, 5]
    assert checks.overlap(["Hi"], ["bye", "hi!"], similarity=0.8) == [1]
    assert checks.overlap(train, [], similarity=0.8) == []


@pytest.mark.parametrize("hold", [lambda n, text: [n, text], lambda n, text: {"n": n, "t": text}])
def test_similar_texts_in_a_table(hold):
    train = [hold(1, "where is my card"), hold(2, "close the account now"), hold(3, None)]
    test = [hold(1, "open an account"), hold(9, "Where is my card?"), hold(3, None), hold(4, None)]
    assert checks.overlap(train, test, similarity=0.8) == [1, 2]


def test_similarity_needs_texts_and_a_share():
    refuses(lambda: checks.overlap([[1, 2]], [[1, 2]], similarity=0.8), "X_train holds none")
    refuses(lambda: checks.overlap(["a b c"], [1], similarity=0.8), "X_test holds none")
    for bad in (0, 80, "high", True):
        refuses(lambda bad=bad: checks.overlap(["a"], ["a"], similarity=bad), "similarity is")
