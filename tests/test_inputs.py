"""Each kind of input, at every entry point that takes it."""

from array import array
from collections import deque
from copy import deepcopy
from datetime import date
from decimal import Decimal
from fractions import Fraction

import pytest
from support import Rule, counts, refuses

import honesteval as he
from honesteval import split

NAN = float("nan")
TRUTH = [1, 0, 0, 1, 0, 1, 0, 0, 1, 1]
SAID = [1, 0, 1, 0, 0, 1, 0, 0, 1, 1]
SCORES = [0.9, 0.1, 0.6, 0.4, 0.2, 0.8, 0.3, 0.1, 0.7, 0.6]

OF_TWO_COLUMNS = {
    "count": he.count,
    "evaluate": he.evaluate,
    "compare": lambda t, p, **more: he.compare(t, {"a": p, "b": SAID}, **more).counts,
    "confusion_matrix": he.confusion_matrix,
}
OF_SCORES = {
    "rank": he.rank,
    "evaluate": lambda t, s, **more: he.evaluate(t, scores=s, threshold=0.5, **more),
    "choose_threshold": lambda t, s, **more: he.choose_threshold(t, s, "f1", **more),
    "compare": lambda t, s, **more: he.compare(t, scores={"a": s, "b": SCORES}, **more),
}
OF_LABELS = {
    "holdout": split.holdout,
    "kfold": split.kfold,
    "cross_validate": lambda y: he.cross_validate(Rule(), SAID, y),
    "Study": lambda y: he.Study(SAID, y).to_markdown(),
    "Majority": lambda y: he.baselines.Majority().fit(SAID, y).predict([0]),
    **{name: lambda y, call=call: call(y, SAID) for name, call in OF_TWO_COLUMNS.items()},
    **{f"{name}, scores": lambda y, call=call: call(y, SCORES) for name, call in OF_SCORES.items()},
}


def each(entries):
    return pytest.mark.parametrize("call", entries.values(), ids=entries)


def with_row(values, row, value):
    return [*values[:row], value, *values[row + 1 :]]


@each(OF_LABELS)
def test_containers_of_labels(call):
    mixed = [(True, 1, 1.0)[i % 3] if y else (0, 0.0)[i % 2] for i, y in enumerate(TRUTH)]
    mixed[0] = 1
    forms = [tuple(TRUTH), iter(TRUTH), deque(TRUTH), array("q", TRUTH), array("d", TRUTH), mixed]
    forms += [[[y] for y in TRUTH], dict(enumerate(TRUTH)).values()]
    expected = call(TRUTH)
    assert [call(form) for form in forms] == [expected] * len(forms)


@each(OF_SCORES)
def test_containers_of_scores(call):
    forms = [tuple(SCORES), iter(SCORES), array("d", SCORES), [[s] for s in SCORES]]
    forms += [[kind(str(s)) for s in SCORES] for kind in (Decimal, Fraction)]
    expected = call(TRUTH, SCORES)
    assert [call(TRUTH, form) for form in forms] == [expected] * len(forms)


@pytest.mark.parametrize("no, yes", [("ok", "fraud"), (b"n", b"y"), ((0, 1), (1, 0)), (0.5, 1.5)])
def test_labels_of_any_hashable_type(no, yes):
    truth, said = ([yes if label else no for label in column] for column in (TRUTH, SAID))
    assert he.evaluate(truth, said, positive=yes).counts == counts(4, 1, 1, 4)
    assert he.rank(truth, SCORES, positive=yes) == he.rank(TRUTH, SCORES)
    assert split.holdout(truth) == split.holdout(TRUTH)


def test_a_range_is_a_column():
    assert he.count(range(2), range(2)) == counts(1, 0, 0, 1)
    assert he.rank(range(2), range(2)).roc_auc() == 1


@each(OF_SCORES)
def test_no_input_is_changed(call):
    columns = deepcopy((TRUTH, SCORES))
    call(*columns)
    assert columns == (TRUTH, SCORES)


@each(OF_TWO_COLUMNS | {f"{name}, scores": call for name, call in OF_SCORES.items()})
@pytest.mark.parametrize("rows", [7, 1])
@pytest.mark.parametrize("form", [list, iter])
def test_lengths_must_agree(call, rows, form):
    refuses(lambda: call(TRUTH, form(SAID[:rows])), "y_", "10 rows", f"has {rows}")


def test_long_streams_of_unequal_length():
    refuses(lambda: he.count(iter([0] * 40_000), iter([0] * 70_000)), "y_true has 40,000", "y_pred")
    late = with_row([0] * 40_000, 39_000, None)
    refuses(lambda: he.count(iter(late), iter(late)), "row 39000")
    refuses(lambda: he.rank(iter([0] * 40_000), iter(late)), "row 39000")


def test_no_rows():
    refuses(lambda: he.evaluate([], []), "y_true", "y_pred", "0 rows")
    refuses(lambda: he.evaluate([], scores=[]), "scores", "0 rows")
    refuses(lambda: he.evaluate_counts(counts(0, 0, 0, 0)), "0 rows")
    refuses(lambda: he.evaluate_counts(he.rank([], [])), "0 rows")
    refuses(lambda: he.choose_threshold([], [], "f1"), "0 rows")
    refuses(lambda: he.compare([], {"a": [], "b": []}), "0 rows")
    refuses(lambda: he.Study([], []), "0 rows")
    for call in (split.holdout, split.kfold, split.by_time, split.time_folds):
        refuses(lambda call=call: call([]), "0 rows")


@each(
    OF_LABELS
    | {
        "predictions": lambda y: he.evaluate(TRUTH, y),
        "groups": lambda g: he.evaluate(TRUTH, SAID, groups=g),
        "split groups": lambda g: split.holdout(TRUTH, groups=g),
        "by_time": split.by_time,
        "time_folds": split.time_folds,
    }
)
@pytest.mark.parametrize("missing", [None, NAN, "", " "])
def test_a_missing_label_names_its_row(call, missing):
    refuses(lambda: call(with_row(with_row(TRUTH, 3, missing), 6, missing)), "row 3")


@each(OF_SCORES)
@pytest.mark.parametrize(
    "bad, words",
    [(NAN, ["row 4"]), (None, ["row 4"]), ("0.73", ["row 4", "float"]), (1j, ["row 4", "real"])],
)
def test_a_bad_score_names_its_row(call, bad, words):
    refuses(lambda: call(TRUTH, with_row(SCORES, 4, bad)), *words)


def test_scores_that_floats_would_merge():
    refuses(lambda: he.rank([0, 1], [2**60, 2**60 + 1]), "would tie")


@each(OF_TWO_COLUMNS)
@pytest.mark.parametrize(
    "truth, said, words",
    [
        (TRUTH, with_row(SAID, 2, 0.73), ["0.73", "scores="]),
        (TRUTH, list(map(str, SAID)), ["'1'", " 1"]),
        (with_row(TRUTH, 3, "1"), SAID, ["'1'", " 1"]),
        (["Yes", "no"] * 5, ["yes ", "no"] * 5, ["'Yes'", "'yes '"]),
        (TRUTH, [2 * p - 1 for p in SAID], ["0, 1", "-1, 1"]),
        (["a", "b"] * 5, ["c", "d"] * 5, ["'a', 'b'", "'c', 'd'"]),
        (TRUTH, [[1 - p, p] for p in SAID], ["(10, 2)", "argmax"]),
    ],
)
def test_columns_that_do_not_belong_together(call, truth, said, words):
    refuses(lambda: call(truth, said), *words)


def test_numbers_that_would_become_extra_classes():
    refuses(lambda: he.evaluate(TRUTH, [p + 1 for p in SAID]), "0, 1", "1, 2")
    refuses(lambda: he.evaluate(TRUTH, range(10)), "scores=")
    refuses(lambda: he.evaluate(SCORES, TRUTH), "true labels come first")


@each(OF_SCORES)
@pytest.mark.parametrize("row", [list, tuple])
def test_two_columns_of_scores(call, row):
    refuses(lambda: call(TRUTH, [row([1 - s, s]) for s in SCORES]), "(10, 2)", "[:, 1]")


@each(
    OF_SCORES
    | {
        "count": lambda y, _, **more: he.count(y, y, **more),
        "predictions": lambda y, _, **more: he.evaluate(y, y, **more),
        "cross_validate": lambda y, X, **more: he.cross_validate(Rule(), X, y, **more),
        "Study": lambda y, X, **more: he.Study(X, y, **more),
    }
)
def test_the_positive_label_is_never_guessed(call):
    for labels in ([1, 2], ["0", "1"], ["fraud", "ok"]):
        refuses(lambda y=labels * 5: call(y, SCORES), *map(repr, labels), "positive=")
    refuses(lambda: call(["fraud", "ok"] * 5, SCORES, positive="Fraud"), "'fraud', 'ok'")
    refuses(lambda: call([0, 1, 2, 1, 0] * 2, SCORES, positive=1), "0, 1, 2", "two classes")


def test_a_slip_in_positive_is_caught_in_a_one_class_batch():
    refuses(lambda: he.count(["fraud"], ["fraud"], positive="Fraud"), "'fraud'")
    refuses(lambda: he.count([1], [1], positive="1"), "'1'")


def test_labels_outside_what_is_allowed():
    refuses(lambda: he.count([0, 1, 2], [0, 1, 1]), "2", "confusion_matrix")
    for call in (he.confusion_matrix, he.evaluate):
        refuses(lambda call=call: call([0, 1], [0, 5], labels=[0, 1]), "5", "labels=")


@each(OF_LABELS)
@pytest.mark.parametrize("column", [{0, 1}, dict(enumerate(TRUTH)), "label", 7])
def test_what_is_no_column(call, column):
    refuses(lambda: call(column), "one value per row")


@each({"holdout": split.holdout, "kfold": split.kfold, "Study": lambda y: he.Study(y, y)})
@pytest.mark.parametrize("y", [[i / 7 for i in range(50)], range(50), range(2001)])
def test_values_and_ids_are_no_classes(call, y):
    refuses(lambda: call(y), "values or ids")


def test_the_limit_on_labels():
    assert len(he.confusion_matrix(range(2000), range(2000)).labels) == 2000
    refuses(lambda: he.evaluate(range(2001), range(2001)), "2,000", "ids")
    slow = [i // 50 for i in range(110_000)]
    refuses(lambda: he.confusion_matrix(iter(slow), iter(slow)), "2,000")


def test_ids_that_look_alike_are_not_two_groups():
    refuses(lambda: he.evaluate(TRUTH, SAID, groups=[7, "7"] * 5), "7", "'7'")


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


def test_one_error_to_catch():
    assert he.InputError.__bases__ == he.LeakError.__bases__ == (he.HonestEvalError,)
    assert issubclass(he.HonestEvalError, ValueError)
