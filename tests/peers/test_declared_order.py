"""The order that a column of pandas, polars or Arrow declares for its values."""

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.metrics import cohen_kappa_score
from support import Rule

import honesteval as he
from honesteval._inputs.containers import declared_order

GRADES = ["low", "mid", "high"]
ROWS = ["high", "low", "high", "mid"]


def as_categorical(rows, ordered=True):
    return pd.Categorical(rows, GRADES, ordered=ordered)


ORDERED = {
    "Categorical": as_categorical,
    "Series": lambda rows: pd.Series(as_categorical(rows)),
    "Index": lambda rows: pd.CategoricalIndex(as_categorical(rows)),
    "pandas frame": lambda rows: pd.DataFrame({"grade": as_categorical(rows)}),
    "Enum": lambda rows: pl.Series(rows, dtype=pl.Enum(GRADES)),
    "polars frame": lambda rows: pl.Series(rows, dtype=pl.Enum(GRADES)).to_frame(),
    "Arrow": lambda rows: pa.array(as_categorical(rows)),
    "chunks": lambda rows: pa.chunked_array(
        [pa.array(as_categorical(rows[:1])), pa.array(as_categorical(rows[1:]))]
    ),
    "Arrow table": lambda rows: pa.table({"grade": pa.array(as_categorical(rows))}),
    "Arrow in pandas": lambda rows: pd.Series(
        pd.arrays.ArrowExtensionArray(pa.array(as_categorical(rows)))
    ),
}


@pytest.mark.parametrize("held", ORDERED.values(), ids=ORDERED)
def test_a_declared_order_is_read(held):
    assert declared_order(held(ROWS)) == GRADES


def test_other_columns_declare_none():
    unordered = as_categorical(ROWS, ordered=False)
    columns = [ROWS, pd.Series(ROWS), pd.Series(unordered), pa.array(unordered), pa.array(ROWS)]
    columns += [pl.Series(ROWS, dtype=pl.Categorical), pd.DataFrame({"dtype": ROWS, "type": ROWS})]
    assert [declared_order(column) for column in columns] == [None] * 7


def quadratic_kappa(matrix):
    return he.metrics.kappa(matrix, weighting="quadratic")


SAID = ["mid", "low", "low", "mid"]
EXPECTED = pytest.approx(cohen_kappa_score(ROWS, SAID, labels=GRADES, weights="quadratic"))


@pytest.mark.parametrize("held", ORDERED.values(), ids=ORDERED)
def test_weighted_kappa_goes_by_the_declared_order(held):
    matrix = he.confusion_matrix(held(ROWS), SAID)
    assert quadratic_kappa(matrix) == quadratic_kappa(matrix + matrix) == EXPECTED
    assert quadratic_kappa(he.confusion_matrix(ROWS, held(SAID))) == EXPECTED


def test_a_crosstab_keeps_the_order_and_two_orders_are_refused():
    crosstab = pd.crosstab(as_categorical(ROWS), as_categorical(SAID))
    assert quadratic_kappa(he.ConfusionMatrix(crosstab)) == EXPECTED
    alphabetical = pd.Categorical(SAID, sorted(GRADES), ordered=True)
    with pytest.raises(he.InputError, match="no single order"):
        quadratic_kappa(he.confusion_matrix(as_categorical(ROWS), alphabetical))


def test_a_reports_counts_keep_the_order():
    assert quadratic_kappa(he.evaluate(as_categorical(ROWS), SAID).counts) == EXPECTED
    y = as_categorical(ROWS * 10)
    folds = he.cross_validate(Rule(str), SAID * 10, y)
    assert quadratic_kappa(folds.counts) == EXPECTED
