import enum

from support import matrix_of, refuses

import honesteval as he


class Pet(enum.Enum):
    DOG = 1
    CAT = 2


def test_labels_are_sorted_or_declared():
    assert he.confusion_matrix([10, 9], [2, 9]).labels == (2, 9, 10)
    assert he.confusion_matrix([Pet.DOG, Pet.CAT], [Pet.CAT] * 2).labels == (Pet.CAT, Pet.DOG)
    declared = he.confusion_matrix(["a", "A"], ["a", "a"], labels=["b", "a", "A"])
    assert declared.labels == ("b", "a", "A")
    assert (declared["A", "a"], declared["a", "A"], declared["b", "b"]) == (1, 0, 0)
    assert (declared + declared).labels == ("b", "a", "A")
    refuses(lambda: declared["a", "z"], "'z'", "labels=")
    refuses(lambda: declared["a"], "m[true, predicted]")
    refuses(lambda: he.confusion_matrix([1], [1], labels=[1, 1]), "once")


def test_a_sum_keeps_classes_without_rows():
    total = he.ConfusionMatrix({("a", "a"): 1, ("z", "z"): 0}) + he.ConfusionMatrix({("b", "a"): 2})
    assert (total.labels, total.total, total["z", "z"]) == (("a", "b", "z"), 3, 0)


def test_matrix_records():
    assert matrix_of([[0, 2], [3, 0]]).to_records() == [
        {"true": "a", "predicted": "b", "rows": 2},
        {"true": "b", "predicted": "a", "rows": 3},
    ]
    refuses(lambda: he.ConfusionMatrix([[1, 2], [3, 4]]), "(true, predicted)")


def test_totals_in_other_forms():
    class Totals(list):
        def items(self):
            return iter(self)

    repeated = Totals([(("a", "a"), 2), (("a", "b"), 1), (("a", "a"), 5)])
    assert dict(he.ConfusionMatrix(repeated).cells) == {("a", "a"): 7, ("a", "b"): 1}
    square = he.ConfusionMatrix([[5, 3], [0, 4]], labels=["cat", "dog"])
    assert (square["cat", "dog"], square["dog", "cat"]) == (3, 0)
    refuses(lambda: he.ConfusionMatrix([[5, 3], [0, 4]], labels=[*"abc"]), "square", "labels=")
    refuses(lambda: he.metrics.f1([0, 1], [0, 1]), "metrics.f1(count(y, p))")
