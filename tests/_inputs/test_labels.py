import pytest
from cases.input_calls import NAN, OF_LABELS, SAID, SCORES, TRUTH, each, with_row
from support import counts, refuses

import honesteval as he
from honesteval import checks, split
from honesteval._inputs.labels import TooManyLabels, read_groups, read_labels


@pytest.mark.parametrize("ids", [["\ufeffa", "a"], [("\ufeffa", 1), ("a", 1)], [b"a", "a"]])
def test_one_group_spelled_twice(ids):
    refuses(lambda: read_groups(ids), *map(repr, ids))


def test_groups_that_went_through_floats():
    for ids in (["7", "7.0"], [7, "7.00"], [("a", "-7.0"), ("a", -7)]):
        refuses(lambda ids=ids: read_groups(ids), *map(repr, ids))
    assert len(read_groups(["7.1", "7.10", "7.01", "7"]).values) == 4


class Tensor:
    """Hashed by identity, as PyTorch's are."""

    def __init__(self, value):
        self.tolist = lambda: value


def test_tensors_count_by_value():
    assert list(read_groups([("a", Tensor(n)) for n in (1, 2, 1)]).codes) == [0, 1, 0]
    assert checks.overlap([(Tensor([1, 2]),)], [(Tensor([1, 3]),), (Tensor([1, 2]),)]) == [1]


def test_missing_values_as_one_label():
    column = ["a", None, " ", *(float("nan") for _ in range(9))]
    assert read_labels(column, "s", limit=2, keep_missing=True).rows() == ["a"] + [None] * 11
    refuses(lambda: read_labels(range(1001), "s", limit=1000), "1,000", error=TooManyLabels)


@pytest.mark.parametrize("no, yes", [("ok", "fraud"), (b"n", b"y"), ((0, 1), (1, 0)), (0.5, 1.5)])
def test_labels_of_any_hashable_type(no, yes):
    truth, said = ([yes if label else no for label in column] for column in (TRUTH, SAID))
    assert he.evaluate(truth, said, positive=yes).counts == counts(4, 1, 1, 4)
    assert he.rank(truth, SCORES, positive=yes) == he.rank(TRUTH, SCORES)
    assert split.holdout(truth) == split.holdout(TRUTH)


@each(
    OF_LABELS
    | {
        "predictions": lambda y: he.evaluate(TRUTH, y),
        "groups": lambda g: he.evaluate(TRUTH, SAID, groups=g),
        "split groups": lambda g: split.holdout(TRUTH, groups=g),
        "by_time": split.by_time,
        "time_folds": split.time_folds,
    }
)
@pytest.mark.parametrize("missing", [None, NAN, "", " "])
def test_a_missing_label_names_its_row(call, missing):
    refuses(lambda: call(with_row(with_row(TRUTH, 3, missing), 6, missing)), "row 3")


@each({"holdout": split.holdout, "kfold": split.kfold, "Study": lambda y: he.Study(y, y)})
@pytest.mark.parametrize("y", [[i / 7 for i in range(50)], range(50), range(2001)])
def test_values_and_ids_are_no_classes(call, y):
    refuses(lambda: call(y), "values or ids")


def test_the_limit_on_labels():
    assert len(he.confusion_matrix(range(2000), range(2000)).labels) == 2000
    refuses(lambda: he.evaluate(range(2001), range(2001)), "2,000", "ids")
    slow = [i // 50 for i in range(110_000)]
    refuses(lambda: he.confusion_matrix(iter(slow), iter(slow)), "2,000")


def test_ids_that_look_alike_are_not_two_groups():
    refuses(lambda: he.evaluate(TRUTH, SAID, groups=[7, "7"] * 5), "7", "'7'")
