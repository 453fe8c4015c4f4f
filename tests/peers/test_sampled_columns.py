"""Partly labelled columns, as NumPy, pandas, polars and Arrow hold them."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import honesteval as he

RNG = np.random.default_rng(0)
Y = (RNG.random(600) < 0.3).astype(int)
P, JUDGE = (np.where(RNG.random(600) < right, Y, 1 - Y) for right in (0.8, 0.9))
IS_HIDDEN = RNG.random(600) < 0.7
NUMBERS = [None if is_hidden else label for label, is_hidden in zip(Y.tolist(), IS_HIDDEN)]
FLAGS = [None if label is None else bool(label) for label in NUMBERS]
WORDS = np.array(["no", "yes"])
TEXT = [None if label is None else str(WORDS[label]) for label in NUMBERS]
EXPECTED = dict(he.evaluate(NUMBERS, P.tolist(), judge=JUDGE.tolist()))


@pytest.mark.parametrize(
    "column",
    [
        *(pd.Series(NUMBERS, dtype=kind) for kind in ("Int64", "Float64", "float32", "category")),
        pd.Series(NUMBERS, dtype="int64[pyarrow]"),
        *(pd.Series(FLAGS, dtype=kind) for kind in ("boolean", "object")),
        *map(pl.Series, (NUMBERS, FLAGS)),
        pa.array(NUMBERS),
        np.ma.array(Y, mask=IS_HIDDEN),
        list(np.array(NUMBERS, dtype=float)),
        [pd.NA if label is None else label for label in NUMBERS],
    ],
)
def test_numbers_and_flags(column):
    assert dict(he.evaluate(column, pd.Series(P), judge=pl.Series(JUDGE == 1))) == EXPECTED
    marks = he.evaluate_correct(column, judge=pd.Series(JUDGE, dtype="Int64"))
    assert dict(marks) == dict(he.evaluate_correct(NUMBERS, judge=JUDGE.tolist()))


@pytest.mark.parametrize(
    "column",
    [
        *(pd.Series(TEXT, dtype=kind) for kind in ("string", "category", "object")),
        *(pl.Series(TEXT, dtype=kind) for kind in (pl.String, pl.Categorical)),
        np.array([word or "" for word in TEXT]),
    ],
)
def test_text(column):
    judge = pd.Series(WORDS[JUDGE], dtype="category")
    assert dict(he.evaluate(column, WORDS[P], judge=judge, positive="yes")) == EXPECTED


@pytest.mark.parametrize("other", ["y_true", "y_pred", "judge"])
@pytest.mark.parametrize("turned", ["y_true", "y_pred", "strata"])
def test_an_index_in_another_order_is_refused(turned, other):
    columns = {"y_true": NUMBERS, "y_pred": P, "judge": JUDGE, "strata": P}
    other = "judge" if other == turned else other
    columns |= {turned: pd.Series(columns[turned])[::-1], other: pd.Series(columns[other])}
    with pytest.raises(he.InputError, match="another order"):
        he.evaluate(**columns)


def test_a_nullable_judge_with_a_gap_is_told_the_way_out():
    with pytest.raises(he.InputError, match='such as "no answer"'):
        he.evaluate(NUMBERS, P, judge=pd.Series([*JUDGE[1:], None], dtype="Int64"))
