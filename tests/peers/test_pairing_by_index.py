import pandas as pd
import pytest

import honesteval as he


def test_marks_whose_indexes_are_in_another_order_are_refused():
    marks = pd.Series([0, 1, 1, 1] * 5)
    plain, own, turned = map(he.evaluate_correct, (list(marks), marks, marks[::-1]))
    for runs in ([own, turned], [plain, own, turned]):
        with pytest.raises(he.InputError, match="pandas index"):
            he.over_seeds(runs)
    assert (
        he.over_seeds([own, he.evaluate_correct(marks[::-1].sort_index())])["accuracy"].value
        == 0.75
    )
