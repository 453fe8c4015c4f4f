"""Every library's table gives the weak spots that plain columns do."""

from datetime import datetime, timedelta
from random import Random

import pytest
from support import refuses

import honesteval as he

np, pd, pl, pa = map(pytest.importorskip, ["numpy", "pandas", "polars", "pyarrow"])
sparse = pytest.importorskip("scipy.sparse")

RNG, ROWS = Random(0), range(400)
Y = [0, 1] * 200
REPORT = he.evaluate(Y, Y[:300] + [0] * 100)
NUMBERS = {"amount": [RNG.gauss(row, 20) for row in ROWS], "age": [row // 5 for row in ROWS]}
COLUMNS = {
    **NUMBERS,
    "income": [None if row % 7 == 0 else row for row in ROWS],
    "day": [None if row == 3 else datetime(2026, 1, 1) + timedelta(row) for row in ROWS],
    "site": [RNG.choice(["north", "south", None]) for _ in ROWS],
    "is_new": [row > 320 for row in ROWS],
    "id": [f"user {row}" for row in ROWS],
    "tags": [[row, 1] for row in ROWS],
}


@pytest.mark.parametrize(
    "table",
    [
        pd.DataFrame,
        lambda columns: pd.DataFrame(columns).convert_dtypes(),
        lambda columns: pd.DataFrame(columns).astype({"site": "category"}),
        lambda columns: pd.DataFrame(columns).to_dict("records"),
        lambda columns: dict(pd.DataFrame(columns).items()),
        lambda columns: pa.table(columns).to_pandas(types_mapper=pd.ArrowDtype),
        pl.DataFrame,
        pa.table,
    ],
)
def test_frames(table):
    assert REPORT.weak_spots(table(COLUMNS)).to_dict() == REPORT.weak_spots(COLUMNS).to_dict()


@pytest.mark.parametrize(
    "table", [np.array, np.float32, sparse.csr_matrix, lambda rows: np.array(rows, dtype=object)]
)
def test_arrays(table):
    rows = list(zip(*NUMBERS.values()))
    assert REPORT.weak_spots(table(rows)) == REPORT.weak_spots(rows)


def test_bands_hold_the_rows_that_their_names_say():
    amount = pd.Series(NUMBERS["amount"], name="amount")
    segments = REPORT.by(amount)
    edges = [float(label.split()[0]) for label in segments.keys()[1:]]
    sizes = pd.cut(amount, [-np.inf, *edges, np.inf], right=False).value_counts(sort=False)
    assert [report.counts.total for _, report in segments.items()] == sizes.tolist()
    assert abs(sizes - 100).max() <= 2 and "by amount" in str(segments)


def test_numbers_that_are_categories_are_not_cut():
    frame = pd.DataFrame({"postcode": pd.Categorical([row // 20 for row in ROWS])})
    assert len(REPORT.weak_spots(frame)) == 20


def test_frames_that_do_not_match_are_refused():
    frame = pd.DataFrame(NUMBERS)
    refuses(lambda: he.evaluate(pd.Series(Y), Y).weak_spots(frame[::-1]), "X.loc[y.index]")
    refuses(lambda: REPORT.weak_spots(frame[["age", "age"]]), "two columns named 'age'")
    refuses(lambda: REPORT.weak_spots(pl.DataFrame(NUMBERS).lazy()), "collect")


def test_a_series_is_a_table_of_one_column():
    site = pd.Series(COLUMNS["site"], name="site")
    assert REPORT.weak_spots(site) == REPORT.weak_spots({"site": COLUMNS["site"]})
