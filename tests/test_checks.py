from dataclasses import dataclass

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
