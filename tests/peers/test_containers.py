"""Real NumPy, pandas, polars, Arrow and SciPy objects as input."""

import pickle
from collections import Counter

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from cases.input_calls import OF_LABELS, OF_SCORES, SAID, SCORES, TRUTH, each, with_row
from cases.results import PLAIN, Page
from markdown_it import MarkdownIt
from scipy import sparse
from support import Rule, counts, flat, refuses

import honesteval as he
from honesteval import checks, split
from honesteval._inputs.labels import read_labels

WORDS = ["fraud" if label else "ok" for label in TRUTH]


def columns_of(values, dtypes):
    plain = np.array(values)
    yield from (plain.astype(dtype) for dtype in dtypes)
    yield from (np.repeat(plain, 2)[::2], plain[:, None], np.ma.array(plain), list(plain))
    yield from (pd.Series(values, index=range(10, 0, -1)), pd.DataFrame({"y": values}))
    yield from (pd.Series(values).convert_dtypes(), pd.Series(values, dtype="category"))
    yield from (pd.Index(values), pd.array(values), pl.Series(values), pl.DataFrame({"y": values}))
    yield from (pa.array(values), pa.chunked_array([values[:3], values[3:]]))


@each(OF_LABELS)
def test_columns_of_labels(call):
    expected = call(TRUTH)
    for column in columns_of(TRUTH, ["i1", "u2", ">i4", "i8", "u8", "f2", "f4", ">f8", "O"]):
        assert call(column) == expected, column


@each(OF_SCORES)
def test_columns_of_scores(call):
    expected = call(TRUTH, SCORES)
    for column in columns_of(SCORES, ["f8", ">f8", "O", "g"]):
        assert call(TRUTH, column) == expected, column
        assert np.asarray(column, float).ravel().tolist() == SCORES


def test_text_bool_and_wide_labels():
    said = ["fraud" if label else "ok" for label in SAID]
    for column in (*columns_of(WORDS, ["U", "O", "T"]), pl.Series(WORDS, dtype=pl.Categorical)):
        assert he.count(column, said, positive=np.str_("fraud")) == counts(4, 1, 1, 4)
        assert split.holdout(column) == split.holdout(WORDS)
    for column in columns_of([bool(label) for label in TRUTH], ["?"]):
        assert he.count(column, SAID) == counts(4, 1, 1, 4)
    for no, yes in ((-1, 1), (1, 257), (0, 2**40), (-128, 128)):
        assert he.count(*(np.where(c, yes, no) for c in (TRUTH, SAID)), positive=yes) == counts(
            4, 1, 1, 4
        )


def test_long_arrays_agree_with_lists():
    y, said = np.random.default_rng(0).integers(2, size=(2, 300_001))
    assert (
        he.count(y, pd.Series(said))
        == he.count(pl.Series(y), said)
        == he.count(y.tolist(), said.tolist())
    )
    assert he.count(y[:0], said[:0]).total == he.rank(y[:0], y[:0] / 2).at(0).total == 0


@each(
    OF_LABELS | {f"{name}, as scores": lambda s, c=c: c(TRUTH, s) for name, c in OF_SCORES.items()}
)
def test_missing_values(call):
    gap = with_row(TRUTH, 3, None)
    masked = np.ma.array(TRUTH, mask=[value is None for value in gap])
    holders = [masked, list(masked), np.array(gap, float), with_row(TRUTH, 3, pd.NA)]
    holders += [pd.Series(gap, dtype=dtype) for dtype in ("Int64", "boolean", "category")]
    for column in (*holders, pl.Series(gap), pa.array(gap)):
        refuses(lambda column=column: call(column), "row 3")


def test_numpy_numbers():
    big, small = np.int32(90_000), np.int32(10_000)
    assert he.metrics.mcc(counts(big, small, small, big)) == 0.8
    assert split.kfold(TRUTH, np.int64(2), seed=np.int8(3)) == split.kfold(TRUTH, 2, seed=3)
    assert he.evaluate([1, 0], scores=np.float32([0.7, 0.1]), threshold=0.7).counts.tp == 1
    chosen = he.choose_threshold([1, 0], np.float32([0.7, 0.1]), "f1")
    assert chosen.apply(np.float32([0.7])) == [1]


def test_shapes_and_indexes():
    table = np.c_[SCORES, SCORES]
    for wide in (table, pd.DataFrame(table), pl.DataFrame(table)):
        refuses(lambda wide=wide: he.rank(TRUTH, wide), "(10, 2)", "[:, 1]")
        refuses(lambda wide=wide: he.count(TRUTH, wide), "(10, 2)", "argmax")
    y, other = pd.Series(TRUTH), pd.Series(SAID)[::-1]
    for call in (
        he.count,
        he.evaluate,
        he.rank,
        lambda a, b: he.Study(b.to_frame(), a),
        lambda a, b: split.kfold(a, groups=b),
    ):
        refuses(lambda call=call: call(y, other), "lign", ".to_numpy()")


def test_totals_as_a_group_by_gives_them():
    totals = pd.DataFrame({"true": WORDS, "said": WORDS[::-1]}).value_counts()
    assert he.ConfusionMatrix(totals) == he.confusion_matrix(WORDS, WORDS[::-1])


def test_times():
    days = pd.Series(pd.to_datetime(["2024-03-01", "2024-01-01", "2024-02-01"]))
    forms = [
        days,
        days.dt.tz_localize("UTC"),
        days.to_numpy("datetime64[ns]"),
        days.to_numpy("datetime64[D]"),
    ]
    for times in (*forms, pl.Series(days), pd.DatetimeIndex(days), days.dt.to_period("M")):
        assert split.by_time(times, test=1 / 3).test == [0]
    refuses(lambda: split.by_time(days.shift()), "row 0")
    refuses(lambda: split.by_time(days.shift().to_numpy("datetime64[ns]")), "row 0")


CELLS = np.array([[1, np.nan], [0, 2], [1, np.nan], [2, 0], [-0.0, 2], [5, 5]])
TABLES = [np.array, pd.DataFrame, sparse.csr_matrix, sparse.coo_array, sparse.csc_array]
TABLES += [
    lambda cells: pl.DataFrame(cells, orient="row", nan_to_null=True),
    lambda cells: pa.table({"a": cells[:, 0], "b": cells[:, 1]}),
]


@pytest.mark.parametrize("make", TABLES)
def test_tables(make):
    table = make(CELLS)
    train, test = split.take(table, [0, 1]), split.take(table, np.arange(2, 6))
    assert type(train) is type(table) and test.shape == (4, 2)
    assert checks.overlap(train, test) == checks.overlap(CELLS[:2].tolist(), test) == [0, 2]
    cv = he.cross_validate(he.baselines.Majority, table, [0, 1] * 3, folds=[([0, 1], [2, 3, 4, 5])])
    assert "2 of 4 test rows" in flat(cv)


def test_overlap_of_frames():
    train = pd.DataFrame({"id": [2**60, 5], "x": [0.5, None], "word": ["a", pd.NA]})
    test = pd.DataFrame({"word": ["a", None], "x": [0.5, np.nan], "id": [2**60 + 1, 5]})
    assert (
        checks.overlap(train, test)
        == checks.overlap(pl.from_pandas(train), pl.from_pandas(test))
        == [1]
    )
    refuses(lambda: checks.overlap(train, test.drop(columns="x")), "'x'")
    assert checks.overlap(np.ones((2, 3, 3)), np.arange(2).repeat(9).reshape(2, 3, 3)) == [1]
    assert he.cross_validate(Rule(lambda row: 0), pd.Series(WORDS), TRUTH).counts.tn == 5


@pytest.mark.parametrize("kind", PLAIN)
def test_records_go_into_frames(kind):
    records = PLAIN[kind].to_records()
    assert (
        pd.DataFrame(records).shape
        == pl.DataFrame(records).shape
        == (len(records), len(records[0]))
    )


@pytest.mark.parametrize(
    "text", ["<b>a|b</b>", "*a* _b_ `c`", "[a](b)", "1. a", "# a", "a\\|b", "&amp;", "- a"]
)
def test_markdown_keeps_text(text):
    report = he.evaluate([text, "y", "z"], [text, "y", "y"], name=text)
    page = Page(MarkdownIt().enable("table").render(report.to_markdown()))
    assert page.tags <= {"h3", "p", "strong", "table", "thead", "tbody", "tr", "th", "td"}
    assert page.text.count(text) >= 5


def test_a_split_of_the_same_rows_in_another_order_is_refused():
    frame = pd.DataFrame({"y": [0, 1] * 30, "day": [row * 7 % 60 for row in range(60)]})
    by_day = frame.sort_values("day")
    X, y = frame[["day"]], frame.y
    for parts in (
        split.by_time(by_day.day, validation=0.2),
        split.holdout(by_day.y, validation=0.2),
    ):
        refuses(lambda parts=parts: he.Study(X, y, parts=parts), "another order", "Split again")
        assert len(he.Study(by_day[["day"]], by_day.y, parts=parts).train[1]) == 36
    for folds in (split.time_folds(by_day.day), split.kfold(by_day.y)):
        refuses(lambda folds=folds: he.cross_validate(Rule(), X, y, folds=folds), "another order")
    refuses(lambda: he.Study(pl.from_pandas(X).lazy(), y), ".collect()")


@pytest.mark.parametrize("classes", [200, 257, 2000])
@pytest.mark.parametrize("dtype", ["i2", ">i4", "u8"])
def test_integer_arrays_are_coded_as_lists_are(classes, dtype):
    y = (np.random.default_rng(0).integers(classes, size=9000) * 3 + 5).astype(dtype)
    assert read_labels(y, "y") == read_labels(y.tolist(), "y")


def test_overlap_of_arrays_agrees_with_lists():
    a, b = np.random.default_rng(0).choice([0.0, -0.0, 0.5, np.nan, np.inf], (2, 300, 5))
    expected = checks.overlap(a.tolist(), b.tolist())
    assert 0 < len(expected) < 300
    assert checks.overlap(a, b.astype("f")) == checks.overlap(pd.DataFrame(a), b) == expected


def test_unusual_columns():
    wide = pl.Series(TRUTH, dtype=pl.Int128)
    for y in (np.array(TRUTH, "g"), wide, wide.to_frame(), pa.table({"y": TRUTH})):
        assert he.count(y, SAID) == he.evaluate(y, SAID).counts == counts(4, 1, 1, 4)
    refuses(lambda: he.count(sparse.csr_array(np.ones((2, 3))), [0, 1]), "multilabel")


def test_unusual_tables():
    views = pa.table({"a": pa.array(["x", "y"], pa.string_view())})
    assert checks.overlap(split.take(views, [1]), views) == [1]
    assert checks.overlap(sparse.dok_matrix(np.eye(2)), np.eye(2)[1:]) == [0]
    names = ["schema", "tocsr", "column_names", "to_pylist", "iter_rows", "with_format", "tolist"]
    frame = pd.DataFrame(np.eye(7), columns=names)
    assert checks.overlap(frame[2:3], frame[names[::-1]]) == [2]
    assert all(he.count(frame[[name]], frame[name]).tp == 1 for name in names)


def test_times_in_two_units():
    days = np.arange("2024-01-01", "2024-01-06", dtype="M8[D]")
    for unit in ("s", "ns"):
        times = days.astype(f"M8[{unit}]")
        assert checks.overlap(days[1:2], times) == [1]
        assert split.by_time(times, test=days[3], gap=np.timedelta64(1, "D")).train == [0, 1]
    for kind in "Mm":
        assert split.by_time(np.array([1001, 1000, 999], f"{kind}8[ns]"), test=0.34).test == [0]


@pytest.mark.parametrize("kind", ["int16", "uint32", "int64"])
def test_hundreds_of_classes_in_arrays_count_as_in_lists(kind):
    rng = np.random.default_rng(0)
    y = rng.integers(400, size=5000).astype(kind) * 3
    said = np.where(rng.random(5000) < 0.6, y, rng.permutation(y))
    by_hand = Counter(zip(y.tolist(), said.tolist()))
    report, plain = he.evaluate(y, said), he.evaluate(y.tolist(), said.tolist())
    assert dict(he.confusion_matrix(y, said).cells) == dict(report.counts.cells) == by_hand
    assert str(report) == str(plain) == str(pickle.loads(pickle.dumps(report)))
    assert report["macro_f1"].low == pytest.approx(plain["macro_f1"].low, abs=1e-12)
    assert b"numpy" not in pickle.dumps(report)


BIG = [2**53, 2**53 + 1, 2**53 + 2, None, 2**53 + 1]


@pytest.mark.parametrize("dtype", ["int64[pyarrow]", "uint64[pyarrow]", "Int64", "category"])
def test_a_null_does_not_merge_large_integers(dtype):
    series = pd.Series(BIG, dtype="Int64").astype(dtype)
    full = [value or 2**53 for value in BIG]
    for column in (series, series.to_frame(), series.array, pd.Index(series), pl.Series(BIG)):
        for call in (he.confusion_matrix, he.evaluate):
            refuses(lambda call=call, c=column: call(c, full), "y_true has a missing", "row 3")
        refuses(lambda c=column: he.evaluate(full, full, groups=c), "groups has a missing", "row 3")
        report = he.evaluate(full, column, invalid="wrong")
        assert report["accuracy"].value == 4 / 5
        assert list(report.by(column)) == [*BIG[:3], None]


def test_rounded_probabilities_in_arrays():
    rng = np.random.default_rng(0)
    table, y = rng.dirichlet([1, 1, 1], 200), rng.integers(3, size=200)
    expected = he.evaluate(y, scores=table.round(2).tolist()).calibration()["brier"].value
    for scores in (table.round(2), table.round(2).astype("f"), table.astype("f").round(2)):
        found = he.evaluate(y, scores=scores).calibration()["brier"].value
        assert found == pytest.approx(expected)
    refuses(he.evaluate(y, scores=table * 0.99).calibration, "needs probabilities")


def test_later_columns_are_checked_against_any_columns_index():
    y, scores = [1, 0, 1, 0], pd.Series([0.1, 0.1, 0.9, 0.1])
    prices = pd.Series([100, 0, 1, 0])
    moved = he.Costs(fn=prices.sort_values(), fp=1)
    assert he.evaluate(y, scores=scores, costs=he.Costs(fn=prices, fp=1))["cost"].value == 25
    for call in (
        lambda: he.evaluate(y, scores=scores, costs=moved),
        lambda: he.evaluate(y, y, weights=scores, costs=moved),
        lambda: he.evaluate(y, y, costs=he.Costs(fn=prices, fp=prices.sort_values())),
        lambda: he.compare(y, {"a": y, "b": y}, weights=scores, costs=moved),
        lambda: he.choose_threshold(y, scores, moved),
        lambda: he.cross_validate(he.baselines.Majority(), y, y, weights=scores, costs=moved),
        lambda: he.evaluate(y, scores=scores).by(prices.sort_values()),
    ):
        refuses(call, "another order")


def test_scores_that_were_wrapped_anew_still_pair():
    y, scores = [1, 0, 1, 0], [0.6, 0.1, 0.9, 0.1]
    wrapped = {"a": pd.Series(scores), "b": pd.Series(scores, index=[7, 3, 9, 5])}
    reports = {name: he.evaluate(y, scores=own) for name, own in wrapped.items()}
    assert he.compare_results(reports).difference.value == 0
