"""The audit and the search for near-copies, on the column types of real frames."""

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from support import codes, flat

import honesteval as he

RNG = np.random.default_rng(0)
Y = np.arange(400) % 2
LEAK = Y + RNG.random(400) / 2
TEXTS = ["".join(RNG.choice(list("abcdefg "), 80)) for _ in Y]
FRAMES = [pd.DataFrame, pl.DataFrame, pa.table]


@pytest.mark.parametrize("frame", FRAMES)
@pytest.mark.parametrize("unit", ["ms", "ns"])
@pytest.mark.parametrize("kind", ["m8", "M8"])
def test_leaky_times(frame, unit, kind):
    times = (LEAK * 1e15).astype(int).astype(f"{kind}[ns]").astype(f"{kind}[{unit}]")
    audit = he.Study(frame({"time": times}), Y).audit()
    assert audit.columns[0].roc_auc == 1 and codes(audit) == {"leaky-column": "warning"}


@pytest.mark.parametrize("hold", [np.array, lambda rows: list(map(list, rows))])
def test_durations_finer_than_a_microsecond(hold):
    audit = he.Study(hold((LEAK[:, None] * 1e15).astype(int).astype("m8[ns]")), Y).audit()
    assert audit.columns[0].roc_auc == 1


@pytest.mark.parametrize("frame", FRAMES)
def test_numbers_that_were_read_as_text(frame):
    cells = ["n/a" if row % 49 == 0 else str(value) for row, value in enumerate(LEAK)]
    audit = he.Study(frame({"fee": cells, "text": TEXTS}), Y).audit()
    assert audit.columns[0].roc_auc > 0.999 and audit.untried == ("text",)


@pytest.mark.parametrize(
    "hold",
    [
        *(np.array, pd.Series, pl.Series, pa.array, lambda texts: np.array(texts, "O")[:, None]),
        *(lambda t, frame=frame: frame({"n": range(len(t)), "text": t}) for frame in FRAMES),
    ],
)
def test_near_copies_in_any_container(hold):
    copies = [text.upper() for text in TEXTS[:10]]
    found = he.checks.overlap(hold(TEXTS[:5] + TEXTS[20:]), hold(copies), similarity=0.8)
    assert found == [0, 1, 2, 3, 4]
    folds = [(range(300), range(300, 410))]
    cv = he.cross_validate(he.baselines.Majority(), hold(TEXTS + copies), [0, 1] * 205, folds=folds)
    assert "10 of 110 test rows copy or nearly copy" in flat(cv)
