"""pandas frames of totals as a `ConfusionMatrix`."""

import pandas as pd
import pytest
from support import refuses

import honesteval as he

# One class is never predicted, and one is never true.
TRUE = pd.Series([0, 0, 0, 1, 1, 2, 2, 2, 2])
PREDICTED = pd.Series([0, 0, 1, 1, 3, 0, 1, 1, 3])


@pytest.mark.parametrize("names", [[0, 1, 2, 3], ["cat", "dog", "ant", "bee"]])
def test_a_crosstab_is_read_by_its_index_and_columns(names):
    y, predicted = (column.map(names.__getitem__) for column in (TRUE, PREDICTED))
    plain, expected = pd.crosstab(y, predicted), he.confusion_matrix(y, predicted)
    for table in (
        plain,
        plain.iloc[::-1, [1, 2, 0]],
        plain.astype(float),
        plain.assign(total=plain.sum(axis=1)),
        pd.crosstab(y, predicted, margins=True),
        pd.crosstab(y, predicted, margins=True, margins_name="Total"),
        pd.crosstab(y.astype("category"), predicted.astype("category"), dropna=False),
        pd.DataFrame({"y": y, "p": predicted}).value_counts().unstack(),
    ):
        assert he.ConfusionMatrix(table) == expected, table
        assert he.ConfusionMatrix(table, labels=names[::-1]).cells == expected.cells


@pytest.mark.parametrize("margins", [False, True])
@pytest.mark.parametrize("normalize", ["all", "index", "columns"])
def test_shares_are_refused(normalize, margins):
    for predicted in (PREDICTED, TRUE):
        table = pd.crosstab(TRUE, predicted, normalize=normalize, margins=margins)
        for shares in (table, table.round(2)):
            refuses(lambda shares=shares: he.ConfusionMatrix(shares), "normalize=")


@pytest.mark.parametrize("normalize", ["all", "index", "columns"])
def test_percentages_are_refused(normalize):
    y, predicted = ([0] * 4 + [1] * 4, [0, 0, 0, 1, 1, 1, 1, 0])
    table = pd.crosstab(pd.Series(y), pd.Series(predicted), normalize=normalize) * 100
    refuses(lambda: he.ConfusionMatrix(table), "normalize=")


def test_totals_are_told_from_classes():
    y = pd.Series(["A", "A", "All", "All", "All"])
    assert he.ConfusionMatrix(pd.crosstab(y, y)) == he.confusion_matrix(y, y)
    even = pd.DataFrame(5, index=["no", "yes"], columns=["no", "yes"])
    assert he.ConfusionMatrix(even).total == 20
    table = pd.crosstab(TRUE, TRUE, margins=True, margins_name="Summe")
    refuses(lambda: he.ConfusionMatrix(table), "'Summe'", "margins=True", "labels=")
    assert he.ConfusionMatrix(table, labels=[0, 1, 2, "Summe"]).total == 4 * len(TRUE)


def test_frames_that_are_no_crosstab():
    refuses(lambda: he.ConfusionMatrix(pd.crosstab([TRUE, TRUE], PREDICTED)), "more than two")
    unnamed = pd.DataFrame([[1, 2], [3, 4]])
    assert he.ConfusionMatrix(unnamed)[1, 0] == 3
    refuses(lambda: he.ConfusionMatrix(unnamed, labels=[1, 0]), ".to_numpy()")
