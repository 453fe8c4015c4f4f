import pytest

import honesteval as he


@pytest.mark.parametrize("marks", [[1, 0, 1], [True, False, True], (1.0, 0.0, 1), iter([1, 0, 1])])
def test_every_spelling_of_right_and_wrong(marks):
    assert he.evaluate_correct(marks)["accuracy"].value == 2 / 3


@pytest.mark.parametrize(
    ("marks", "message"),
    [
        ([1, 0, 0.7, 0.2], "0.7 at row 2.*groups="),
        ([0.5], "A share"),
        ([1, 2], "2 at row 1"),
        ([1, -1], "-1 at row 1"),
        (["1", "0"], "'1' at row 0"),
        ([1, None], "missing value at row 1"),
        ([1, 0, float("nan")], "missing value at row 2"),
        ([[1, 0], [1, 1]], "is a table.*groups="),
        ([], "0 rows"),
    ],
)
def test_anything_else_is_refused(marks, message):
    with pytest.raises(he.InputError, match=message):
        he.evaluate_correct(marks)
