"""Hugging Face Datasets give what the same rows give as a pandas frame or as lists."""

from random import Random

import pandas as pd
import pytest
from datasets import Dataset
from support import codes, refuses

import honesteval as he
from honesteval import checks

RNG = Random(0)
Y = [row % 2 for row in range(200)]
COLUMNS = {
    "id": list(range(200)),
    "text": [f"word {RNG.randrange(30)}" for _ in Y],
    "size": [RNG.random() + label / 2 for label in Y],
    "leak": [label + RNG.random() / 2 for label in Y],
}
FORMS = {
    "plain": lambda data: data,
    "numpy": lambda data: data.with_format("numpy"),
    "pandas": lambda data: data.with_format("pandas"),
    "reordered": lambda data: data.select(range(199, -1, -1)).select(range(199, -1, -1)),
    "one hidden": lambda data: data.add_column("y", Y).with_format(None, columns=list(COLUMNS)),
}


class BySize:
    def fit(self, X, y):
        return self

    def predict(self, X):
        return [int(size > 0.75) for size in X["size"]]


def audit_and_report(X, y):
    study = he.Study(X, y)
    study.add("model", BySize())
    return study.audit(), study.test()


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_a_dataset_as_features(form):
    data, frame = form(Dataset.from_dict(COLUMNS)), pd.DataFrame(COLUMNS)
    y = Dataset.from_dict({"label": Y})["label"]
    for model in (BySize, he.baselines.OneRule):
        assert str(he.cross_validate(model, data, y)) == str(he.cross_validate(model, frame, Y))
    audit, report = audit_and_report(data, y)
    assert [str(audit), str(report)] == list(map(str, audit_and_report(frame, Y)))
    assert audit.columns[0].name == "leak" and "leaky-column" in codes(audit)


def test_overlap_with_a_frame():
    assert checks.overlap(pd.DataFrame(COLUMNS)[3:5], Dataset.from_dict(COLUMNS)) == [3, 4]


def test_token_lists_and_texts():
    data = Dataset.from_dict({**COLUMNS, "input_ids": [[1] * (row % 5) for row in range(200)]})
    assert audit_and_report(data, Y)[0].columns[0].name == "leak"
    assert he.cross_validate(he.baselines.Majority, data["text"], Y).counts.total == 200


def test_a_dataset_as_labels_or_scores():
    labels = Dataset.from_dict({"label": Y})
    for y in (labels, labels["label"], labels.with_format("numpy")["label"]):
        assert he.count(y, Y) == he.evaluate(y, Y).counts == he.rank(y, y).at(1) == he.count(Y, Y)
    scores = Dataset.from_dict({"b": [0.2, 0.9], "a": [0.8, 0.1]})
    assert he.evaluate(["a", "b"], scores=scores, positive="b")["roc_auc"].value == 1
    assert he.count(labels.select([]), []).total == 0
    refuses(lambda: he.count(Dataset.from_dict(COLUMNS), Y), "(200, 4)")
