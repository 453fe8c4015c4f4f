import csv
from datetime import date, time, timedelta
from fractions import Fraction
from random import Random

import pytest
from support import ROOT, Rule, codes, flat, scored_rows

import honesteval as he
from honesteval.baselines import OneRule

Y, X = scored_rows(0, 600)
SHAPES = {
    "lists": lambda x, leak: [x, leak],
    "dicts": lambda x, leak: {0: x, 1: leak},
    "text": lambda x, leak: (x, ["open", "closed"][leak]),
    "missing": lambda x, leak: [x, x if leak else None],
}


@pytest.mark.parametrize("shape", SHAPES)
def test_the_label_as_a_column(shape):
    rows = list(map(SHAPES[shape], X, Y))
    study = he.Study(rows, Y)
    study.add("rule", OneRule())
    assert [(c.name, round(c.roc_auc, 1)) for c in study.audit().columns] == [(1, 1), (0, 0.8)]
    assert study.best.model.column == 1 and "the column 1 alone is not beaten by rule" in flat(
        study.audit()
    )
    for result in (study.test(), he.cross_validate(OneRule(), rows, Y)):
        assert codes(result)["leaky-column"] == "warning" and codes(result)["too-good"] == "note"
        assert "The column 1 gives the label away" in flat(result)


def test_an_id_that_gives_the_label_away():
    customers = Random(0).sample(range(10**6), 40)
    rows = [[x, customers[row % 20 * 2 + label]] for row, (x, label) in enumerate(zip(X, Y))]
    best = he.Study(rows, Y).audit().columns[0]
    assert (best.name, best.rule, best.roc_auc) == (1, "look-up", 1)


def test_the_audit_reads_no_test_row():
    parts = he.split.holdout(Y, validation=0.2)
    sealed = set(parts.test)
    rows = [[x, label if row in sealed else 0] for row, (x, label) in enumerate(zip(X, Y))]
    assert he.Study(rows, Y, parts=parts).audit().columns[1].roc_auc == 0.5


def test_the_thyroid_file():
    with open(ROOT / "examples/data/hypothyroid.csv", newline="") as file:
        records = list(csv.DictReader(file))
    y = [int(record["label"]) for record in records]
    rows = [{"sex": r["sex"], "FTI": float(r["FTI"]) if r["FTI"] else None} for r in records]
    audit = he.Study(rows, y).audit()
    assert audit.columns[0].name == "FTI" and not audit.findings
    assert "sorted by class" in flat(audit)
    numbered = he.Study([{**row, "row": n} for n, row in enumerate(rows)], y).audit()
    assert "The column 'row' gives the label away" in flat(numbered)


def test_documents_are_no_table():
    study = he.Study([f"text {label} {x}" for x, label in zip(X, Y)], Y)
    study.add("reader", Rule(lambda text: int(text[5])))
    assert not study.audit().columns and "no table" in flat(study.audit())
    assert codes(study.test())["too-good"] == "note"


KINDS = {
    "durations": lambda n: timedelta(seconds=n),
    "times of day": lambda n: time(n // 3600, n // 60 % 60, n % 60),
    "fractions": lambda n: Fraction(n, 7),
    "numbers as text": lambda n: f"{n / 7:.3f}",
    "dates as text": lambda n: str(date(2000, 1, 1) + timedelta(n)),
}
# Every value is distinct, and all of the class 1 lie above all of the class 0.
LEAK = [n + 9000 * label for n, label in enumerate(Y)]


@pytest.mark.parametrize("kind", KINDS)
def test_a_leak_in_any_ordered_column(kind):
    rows = [[KINDS[kind](n)] for n in LEAK]
    audit = he.Study(rows, Y).audit()
    assert (audit.columns[0].rule, audit.columns[0].roc_auc) == ("cut", 1)
    assert codes(audit) == {"leaky-column": "warning"}
    assert OneRule().fit(rows, Y).predict(rows) == Y


@pytest.mark.parametrize("gap", ["n/a", None])
@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("form", [float, str])
def test_a_few_gaps_do_not_hide_a_leak(gap, classes, form):
    y = [n % classes for n in range(600)]
    rows = [[gap if n % 49 == 0 else form(y[n] + X[n] / 2)] for n in range(600)]
    audit = he.Study(rows, y).audit()
    assert codes(audit) == {"leaky-column": "warning"}
    assert audit.columns[0].roc_auc > (0.999 if classes == 2 else 0.99)


def test_a_column_that_cannot_be_read_has_no_figure():
    rows = [
        {"x": x, "id": f"c{n}", "price": f"${n}.50", "tags": [n], "empty": None, "same": "a"}
        for x, n in zip(X, LEAK)
    ]
    audit = he.Study(rows, Y).audit()
    assert [record["column"] for record in audit.to_records()] == ["x", "same"]
    assert audit.untried == ("id", "price", "tags", "empty")
    assert "seldom repeat: 'id', 'price', 'tags'." in flat(audit)
    assert "every value is missing: 'empty'." in flat(audit)


def test_text_that_only_one_class_has_is_a_leak():
    rows = [{"reason": f"left after {n} days" if label else None} for n, label in enumerate(Y)]
    assert codes(he.Study(rows, Y).audit()) == {"leaky-column": "warning"}


@pytest.mark.parametrize("hold", [str, lambda text: {"text": text, "size": 1}])
def test_the_audit_of_texts_counts_near_copies(hold):
    texts = [f"word{n} alpha{n} and so on beta{n} gamma{n}" for n in range(100)]
    texts[1], texts[3], texts[99] = texts[0].upper(), f"{texts[2]} too", texts[4]
    parts = he.split.Split(train=range(60), validation=range(60, 80), test=range(80, 100))
    audit = he.Study(list(map(hold, texts)), [0, 1] * 50, parts=parts).audit()
    assert "4 of 80 rows copy or nearly copy" in flat(audit)


def warned_columns(column, y):
    """The `leaky-column` findings of an audit, a test without one, and a cross-validation."""
    rng = Random(1)
    X, lazy = [{"noise": rng.random(), "leak": cell} for cell in column], he.baselines.Majority()
    study = he.Study(X, y)
    study.add("lazy", lazy)
    results = study.test(), study.audit(), he.cross_validate(lazy, X, y)
    return [[f for f in result.findings if f.code == "leaky-column"] for result in results]


@pytest.mark.parametrize("classes", [3, 10])
@pytest.mark.parametrize("rows", [40, 100])
def test_a_column_that_gives_many_classes_away(classes, rows):
    rng, y = Random(0), sorted([*range(classes)] * rows)
    for column in ([10 * label + rng.random() for label in y], range(len(y))):
        tested, audited, crossed = warned_columns(column, y)
        assert tested == audited and "'leak'" in tested[0].message and crossed


def test_the_test_warns_of_codes_that_few_rows_would_not_show():
    rng, y = Random(0), [0, 1] * 1000
    tested, audited, crossed = warned_columns([f"c{2 * rng.randrange(100) + c}" for c in y], y)
    assert tested == audited and "'leak'" in tested[0].message and crossed


def test_classes_that_overlap_a_little_are_no_leak():
    rng, y = Random(0), [0, 1, 2] * 100
    assert warned_columns([label + rng.gauss(0, 0.3) for label in y], y) == [[], [], []]


def test_audits_are_equal_only_if_their_columns_are():
    first, again, other = (he.Study([[x] for x in X], y).audit() for y in (Y, Y, Y[::-1]))
    assert first == again != other and hash(first) == hash(again)


def test_the_audit_opens_with_its_best_column_in_counts():
    # Of the 80 rows that it reads, 8 of the 40 positives have the negatives' value.
    parts = he.Split(train=range(60), validation=range(60, 80), test=range(80, 100))
    rows = [{"status": "late" if row % 2 and row % 10 != 1 else "paid"} for row in range(100)]
    printed = flat(he.Study(rows, [0, 1] * 50, parts=parts).audit())
    assert "alone is 'status': it catches 32 of 40 positives, with 0 false alarms" in printed
    assert printed.index("it catches") < printed.index("ROC AUC")
