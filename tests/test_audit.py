import csv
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
    assert study.best.model.column == 1 and "rule does not beat the column 1" in flat(study.audit())
    for result in (study.test(), he.cross_validate(OneRule(), rows, Y)):
        assert codes(result)["leaky-column"] == "warning" and codes(result)["too-good"] == "note"
        assert "The column 1 alone" in flat(result)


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
    assert "The column 'row' alone" in flat(numbered)


def test_documents_are_no_table():
    study = he.Study([f"text {label} {x}" for x, label in zip(X, Y)], Y)
    study.add("reader", Rule(lambda text: int(text[5])))
    assert not study.audit().columns and "no table" in flat(study.audit())
    assert codes(study.test())["too-good"] == "note"
