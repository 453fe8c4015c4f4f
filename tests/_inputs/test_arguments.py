from datetime import date

import pytest
from cases.input_calls import NAN, SAID, SCORES, TRUTH
from support import counts, refuses

import honesteval as he
from honesteval import split


@pytest.mark.parametrize(
    "call, words",
    [
        (lambda: he.Costs(fn=0, fp=1), ["fn", "above 0"]),
        (lambda: he.Costs(fn=1, fp=NAN), ["fp", "above 0"]),
        (lambda: he.evaluate(TRUTH, SAID, costs=(10, 1)), ["Costs("]),
        (lambda: he.evaluate([0, 1, 2], [0, 1, 2], costs=he.Costs(fn=1, fp=1)), ["two classes"]),
        (lambda: he.evaluate_counts(counts(1.5, 1, 1, 1)), ["1.5", "whole"]),
        (lambda: he.evaluate_counts((1, 2, 3, 4)), ["Counts"]),
        (lambda: he.evaluate_counts(counts(1, 1, 1, 1), threshold=0.5), ["Ranking"]),
        (lambda: he.evaluate(TRUTH, SAID, level=95), ["level", "between 0 and 1"]),
        (lambda: he.evaluate(TRUTH, SAID)["auc"], ["'auc'", "'recall'"]),
        (lambda: he.evaluate(TRUTH), ["y_pred", "scores="]),
        (lambda: he.evaluate(TRUTH, SAID, threshold=0.5), ["scores="]),
        (lambda: he.evaluate(TRUTH, scores=SCORES, threshold=NAN), ["threshold"]),
        (lambda: split.holdout(TRUTH, test=20), ["test", "between 0 and 1"]),
        (lambda: split.holdout(TRUTH, test=0.5, validation=0.5), ["less than 1"]),
        (lambda: split.holdout(TRUTH, seed=None), ["seed", "whole"]),
        (lambda: split.kfold(TRUTH, k=1), ["k", "at least 2"]),
        (lambda: split.kfold(TRUTH, repeats=0), ["repeats", "at least 1"]),
        (lambda: split.time_folds(range(9), k=1), ["k", "at least 2"]),
        (lambda: split.by_time(["01/02/2024", "02/02/2024"]), ["ISO 8601", "parse"]),
        (lambda: split.by_time([date(2024, 1, 1), 5]), ["row 1", "one kind"]),
        (lambda: split.by_time(["2024-01-01T10:00Z", "2024-01-02T10:00"]), ["time zone"]),
        (lambda: he.choose_threshold(TRUTH, SCORES, "F-one"), ["'f1'"]),
        (lambda: he.compare(TRUTH, {"a": SAID, "b": SAID}, metric="auc"), ["'f1'"]),
        (lambda: he.MinRecall(90), ["between 0 and 1"]),
    ],
)
def test_bad_settings(call, words):
    refuses(call, *words)
