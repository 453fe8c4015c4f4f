import io
import json
import pickle
from datetime import date, timedelta
from itertools import count
from math import comb
from random import Random

import pytest
from cases.rivals import STUDY_SCORES, STUDY_Y, study_of_rivals
from pytest import approx
from support import Echo, codes, flat, refuses

import honesteval as he

# The model misses the positives of the last quarter, and makes no other error.
Y = [0, 1] * 100
SAID = Y[:150] + [0] * 50
COLUMNS = {"age": list(range(200)), "site": list("aabb") * 50}
REPORT = he.evaluate(Y, SAID)
WEAK = "age", "150 or more"


def test_one_correction_covers_every_column():
    spots = REPORT.weak_spots(COLUMNS)
    assert spots.differs == ((WEAK, "recall"),) and next(iter(spots)) == WEAK
    # Four bands and one pair of sites, on two metrics.
    assert spots.p_values[WEAK, "recall"] == approx(10 * 2 / comb(100, 25), rel=1e-6, abs=0)
    assert spots[WEAK].counts == he.Counts(tp=0, fp=0, fn=25, tn=25)
    assert "misses 25 of 25 positives, against 0 of 75 for the rest" in flat(spots)
    assert ">0.000 (0/25)" in spots.to_html()
    assert len(spots) == 6 and isinstance(spots, he.Segments)


def test_a_segment_that_does_better_is_no_weak_spot():
    spots = REPORT.weak_spots({"half": [row < 100 for row in range(200)]})
    assert spots.p_values[("half", True), "recall"] < 0.001
    assert spots.differs == ((("half", False), "recall"),)


def test_segments_with_the_same_rows_are_printed_once():
    starts = {"same": 150, "near": 149, "wider": 130}
    table = {name: [row >= start for row in range(200)] for name, start in starts.items()}
    spots = REPORT.weak_spots({"age": COLUMNS["age"], **table})
    assert len(spots.differs) == 4 and "See .differs" not in flat(spots)
    assert '"age: 150 or more" also stands for "same: True" and "near: True", with' in flat(spots)
    assert flat(spots).count("same: True") == 1 and "wider: True 0.286 10/35" in flat(spots)


def test_the_worst_come_first():
    said = [y if row % 5 == 0 or row >= 100 else 0 for row, y in enumerate(Y)]
    table = {"wide": [row < 150 for row in range(200)], "exact": [row < 100 for row in range(200)]}
    spots = he.evaluate(Y, said).weak_spots(table)
    assert list(spots)[:2] == [("exact", True), ("wide", True)]


def test_no_weak_spot_is_no_bad_news():
    spots = REPORT.weak_spots({"site": COLUMNS["site"]})
    assert not spots.differs and "could be luck" in flat(spots)
    assert not he.document("Review", spots).warnings
    assert he.document("Review", REPORT.weak_spots(COLUMNS)).warnings


def test_rows_and_text_give_what_columns_do():
    expected = REPORT.weak_spots(COLUMNS)
    rows = [dict(zip(COLUMNS, cells)) for cells in zip(*COLUMNS.values())]
    assert REPORT.weak_spots(rows) == REPORT.weak_spots(iter(rows)) == expected
    assert REPORT.weak_spots([{k: str(v) for k, v in row.items()} for row in rows]) == expected
    assert REPORT.weak_spots({name: iter(cells) for name, cells in COLUMNS.items()}) == expected
    unnamed = REPORT.weak_spots(list(zip(*COLUMNS.values())))
    assert unnamed.differs == (((0, "150 or more"), "recall"),)


@pytest.mark.parametrize("kind", [lambda day: day, str])
def test_dates_are_cut(kind):
    days = [kind(date(2026, 1, 1) + timedelta(row)) for row in range(200)]
    assert REPORT.weak_spots({"day": days}).differs[0][0] == ("day", "2026-05-31 or later")


def test_twelve_values_stay_whole():
    table = {distinct: [row % distinct for row in range(200)] for distinct in (12, 13)}
    columns = [column for column, _ in REPORT.weak_spots(table)]
    assert (columns.count(12), columns.count(13)) == (12, 4)


@pytest.mark.parametrize("missing", [None, float("nan"), ""])
def test_a_missing_cell_is_a_value(missing):
    spots = REPORT.weak_spots({"income": [*range(150), *[missing] * 50]})
    assert spots.differs == ((("income", None), "recall"),) and "(missing)" in flat(spots)


def test_skipped_columns_are_listed_and_their_cells_are_not_stored():
    odd = {"id": [f"user-{row}" for row in range(200)], "year": [1] * 200, "tags": [[1, 2]] * 200}
    spots = REPORT.weak_spots(COLUMNS | odd)
    assert list(spots.skipped) == list(odd) and "year (one value)" in flat(spots)
    assert "user-" not in json.dumps(spots.to_dict())
    assert pickle.loads(pickle.dumps(spots)) == spots
    refuses(lambda: REPORT.weak_spots(odd), "No column", "id (too many")


def test_refusals():
    refuses(lambda: REPORT.weak_spots([[1, 2]] * 50), "X has 50 rows", "200")
    refuses(lambda: REPORT.weak_spots([]), "X has 0 rows")
    refuses(lambda: REPORT.weak_spots({"age": [1, 2]}), "X['age'] has 2 rows")
    refuses(lambda: REPORT.weak_spots(["some text"] * 200), "no columns")
    refuses(lambda: REPORT.weak_spots([[0] * 1001] * 200), "1,000")
    refuses(lambda: he.evaluate_counts(REPORT.counts).weak_spots(COLUMNS), "totals")
    refuses(lambda: REPORT.weak_spots(COLUMNS).gap("recall"), "by(column)")


def test_groups_count_once():
    groups = [row // 50 for row in range(200)]
    assert not he.evaluate(Y, SAID, groups=groups).weak_spots(COLUMNS).differs


@pytest.mark.parametrize(
    "report",
    [
        he.evaluate(Y, scores=[0.9 * flag for flag in SAID], costs=he.Costs(fn=range(200), fp=1)),
        he.evaluate(Y, SAID, weights=[Random(row).random() for row in range(200)]),
        he.evaluate(Y, scores=[0.9 * flag for flag in SAID], prevalence=0.05),
        he.evaluate(Y, SAID, groups=[row // 2 for row in range(200)]),
        he.evaluate([2, *Y[1:]], [2, *SAID[1:]], costs=he.CostMatrix({(1, 0): 5}, other=1)),
        he.evaluate_correct([y == said for y, said in zip(Y, SAID)]),
        he.evaluate_multilabel([{y, 2} for y in Y], [{said, 2} for said in SAID]),
        he.evaluate([None if row % 5 == 0 else y for row, y in enumerate(Y)], SAID, strata=SAID),
    ],
    ids=["prices", "weights", "prevalence", "groups", "classes", "marks", "multilabel", "sample"],
)
def test_every_kind_of_report_agrees_with_by(report):
    quarters = [row // 50 for row in range(200)]
    spots, segments = report.weak_spots({"quarter": quarters}), report.by(quarters)
    assert {(label[1], name): p for (label, name), p in spots.p_values.items()} == segments.p_values
    assert next(iter(spots)) == ("quarter", 3) and "quarter: 3" in flat(spots)
    assert dict(spots["quarter", 3]) == dict(segments[3])
    records = [record.items() - {("column", "quarter")} for record in spots.to_records()]
    assert records[0] in [record.items() for record in segments.to_records()]
    assert "<svg" in spots.to_html() and "Holm" in spots.methods() and spots.to_flat()


def test_studies_and_folds_pick_their_rows():
    table, study = {"odd": [row % 2 for row in range(1000)]}, study_of_rivals()
    for result in (study.test("fine"), he.cross_validate(Echo, STUDY_SCORES, STUDY_Y)):
        assert result.weak_spots(table)["odd", 1].counts == result.by(table["odd"])[1].counts
    assert "reused-rows" in codes(study.test("backward", again=True).weak_spots(table))


def test_a_long_search_shows_progress(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr("sys.stderr", terminal := Terminal())
    monkeypatch.setattr("honesteval._progress.monotonic", count().__next__)
    REPORT.weak_spots(COLUMNS)
    assert "weak_spots: column 2/2 done" in terminal.getvalue()
