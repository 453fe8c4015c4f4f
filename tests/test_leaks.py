"""The audit, and the guards against leaks that a study or cross-validation can see."""

import csv
from random import Random

import pytest
from support import ROOT, Echo, Memoriser, Rule, codes, flat, refuses, scored_rows, spy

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


def test_copies_that_flatter_and_copies_that_do_not():
    rare = [row for row in range(600) if Y[row]]
    rows = [*range(600), *rare * 7]
    oversampled = he.cross_validate(Memoriser(), [X[row] for row in rows], [Y[row] for row in rows])
    assert codes(oversampled)["duplicates"] == "warning" and "other rows" in flat(oversampled)
    coarse = he.cross_validate(Echo(), [round(x, 2) for x in X], Y)
    assert codes(coarse)["duplicates"] == "note"


def summing():
    return Rule(lambda row: int(sum(row) > 0))


def test_rows_that_repeat_of_themselves_get_a_note():
    # Most negatives are all zeros and easy; each other row is unique, and hard.
    rows = [[0, 0]] * 300 + [[x, 1] for x in X]
    for zeros in ([0] * 300, [1] * 3 + [0] * 297):
        assert codes(he.cross_validate(summing(), rows, zeros + Y))["duplicates"] == "note"
    copies = [[x, 1] for x, y in zip(X, Y) if y] * 7
    oversampled = he.cross_validate(summing(), rows + copies, [0] * 300 + Y + [1] * len(copies))
    assert codes(oversampled)["duplicates"] == "warning"


def test_one_mixed_row_among_many_that_repeat_by_chance():
    rows = [[0, 0]] * 60 + [[-n, 0] for n in range(1, 151)] * 2 + [[x, 1] for x in X]
    found = he.cross_validate(summing(), rows, [1] + [0] * 359 + Y)
    assert codes(found)["duplicates"] == "note"


class Wrapper:
    def __init__(self, inner):
        self.inner = inner

    def fit(self, X, y):
        self.inner.fit(X, y)

    def predict(self, X):
        return self.inner.predict(X)


def test_what_was_learnt_before_is_noticed():
    learnt, shared = Memoriser().fit(X, Y), Memoriser()
    for model in (learnt, Wrapper(learnt), lambda: Wrapper(shared)):
        assert codes(he.cross_validate(model, X, Y))["prefitted"] == "warning"
    assert "prefitted" not in codes(he.cross_validate(Wrapper(Memoriser()), X, Y))


def test_a_fitted_model_is_kept_as_it_is():
    calls, study = [], he.Study(X, Y)
    model = spy(calls)()
    model.fit(*study.train)
    study.add("kept", model, fitted=True)
    assert [name for name, _ in calls].count("fit") == 1
    assert codes(study.test())["prefitted"] == "note"
    refuses(lambda: study.add("both", model, fitted=True, fit_params={"a": 1}), "fit_params")


def test_fit_params_are_cut_to_the_rows_and_weights_never_reach_fit():
    seen = []

    class Asks(Echo):
        def fit(self, X, y, echo, setting):
            seen.append((list(X) == list(echo), setting))
            super().fit(X, y)

    params = {"echo": X, "setting": [1, 2]}
    he.cross_validate(Asks(), X, Y, fit_params=params, goal="f1", weights=X)
    he.Study(X, Y, weights=X).add("asks", Asks(), fit_params=params)
    assert seen == [(True, [1, 2])] * 6


def test_edits_reach_neither_side():
    rows, y = [[x] for x in X], list(Y)

    class Edits(Rule):
        def fit(self, X, y):
            for row in X:
                row[0] = 0

    study = he.Study(rows, y)
    study.add("edits", Edits(lambda row: int(row[0] > 0.5)))
    assert rows == [[x] for x in X]
    before = study.test()
    rows.reverse(), y.sort()
    assert study.test() == before


def test_a_fold_tunes_after_the_gap():
    calls, days = [], list(range(600))
    folds = he.split.time_folds(days, 2, gap=20)
    he.cross_validate(spy(calls), [day / 600 for day in days], Y, folds=folds, goal="f1")
    (_, fitted), (_, tuned) = calls[:2]
    assert round((min(tuned) - max(fitted)) * 600) == 21


def test_refusals_before_any_look(tmp_path):
    y = [1] * 20 + [0] * 60 + [1, 0] * 10
    parts = he.split.Split(train=range(50), validation=range(50, 80), test=range(80, 100))
    study = he.Study(range(100), y, parts=parts, goal=he.MinRecall(0.9))
    refuses(lambda: study.add("rule", Rule(lambda row: 0)), "no positive")
    refuses(lambda: he.Study(X, Y, ledger=tmp_path / "nowhere" / "looks"), "cannot be written")
    refuses(lambda: he.Study(X, Y, weights=[1, 2]), "weights has 2")
    refuses(lambda: he.cross_validate(Echo, X, Y, prevalence=2), "prevalence is 2")
