import pytest
from cases.input_calls import OF_SCORES, OF_TWO_COLUMNS, SAID, SCORES, TRUTH, each, with_row
from support import Rule, codes, refuses

import honesteval as he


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
    for labels in ([1, 2], ["1", "2"], ["fraud", "ok"]):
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


@pytest.mark.parametrize(
    "truth, said, words",
    [
        (["0", "1"], ["-1", "1"], ["one coding"]),
        (["1", "2"], ["0", "1"], ["one coding"]),
        (["0", "1"], ["0.9", "1"], ["'0.9'", "scores="]),
        (["0", "1", "NA"], ["0", "1", "1"], ["y_true", "'NA'", "missing"]),
        (["0", "1", "1"], ["0", "1", "nan"], ["'nan'", 'invalid="wrong"']),
    ],
)
def test_text_from_a_file_is_refused_as_its_numbers_are(truth, said, words):
    refuses(lambda: he.evaluate(truth, said), *words)
    refuses(lambda: he.compare(truth, {"a": said, "b": truth}), words[-1])
    assert he.evaluate(truth, said, labels=sorted({*truth, *said})).counts.total == len(truth)


MULTILABEL = [
    [(0,), (0, 2), (1,)],
    [(), ("joy",), ("fear",)],
    [(0, 1, 1), (1, 0, 0), (0, 0, 1)],
    [0, 2, (0, 2)],
    [frozenset("a"), frozenset("ab"), frozenset("c")],
    [frozenset("ab"), frozenset("bc"), frozenset("ac")],
    ["0", "27", "0,27"],
    [0, 27, "0 27"],
    ["joy", "fear", "joy|fear"],
    ["['joy']", "['fear']", "['joy', 'fear']"],
]
SINGLE_LABEL = [
    [("a", "x"), ("a", "y"), ("b", "x")],
    [(0, 2), (1, 2), (2, 0)],
    [(0, 0, 1), (0, 1, 0), (1, 0, 0)],
    [("a", "x"), ("b", "y"), "other"],
    [frozenset("a"), frozenset("b"), frozenset("cd")],
    ["Smith, J", "Smith, K", "Smith"],
    ["good", "very good", "very"],
    ["1", "10", "1,000"],
    ["(0, 10]", "(10, 20]", "(20, 30]"],
    ["A", "B", "A+B"],
]


@pytest.mark.parametrize("labels", MULTILABEL + SINGLE_LABEL, ids=str)
def test_several_labels_in_one_are_odd(labels):
    y = labels * 10
    found = [f for f in he.evaluate(y, y).findings if f.code == "odd-labels"]
    assert ["evaluate_multilabel" in str(f) for f in found] == [True] * (labels in MULTILABEL)
    assert "odd-labels" not in codes(he.evaluate(y, y, labels=labels))


def test_odd_labels_are_found_at_every_entry_point():
    y, model = ["0", "27", "0,27"] * 20, Rule(str)
    study = he.Study(y, y)
    study.add("model", model)
    results = [he.evaluate_counts(he.confusion_matrix(y, y)), he.compare(y, {"a": y, "b": y[::-1]})]
    for result in (*results, he.cross_validate(model, y, y), study.test()):
        assert "odd-labels" in codes(result)


@pytest.mark.parametrize(
    "rows", [[{0}, {0, 2}], [[0], [0, 2]], [[0, 1, 1], [1, 0, 0]], [0, [0, 2]]]
)
def test_multilabel_rows_are_sent_to_their_own_call(rows):
    for call in (he.count, he.evaluate):
        refuses(lambda call=call: call(rows, rows), "evaluate_multilabel")


@pytest.mark.parametrize("no, yes", [("0", "1"), ("-1", "1"), ("0.0", "1.0"), ("False", "True")])
def test_one_is_positive_in_text_too(no, yes):
    y, said = [no, yes, yes, no], [no, yes, no, no]
    report = he.evaluate(y, said)
    assert report.positive == yes
    assert report.counts == he.count(y, said) == he.Counts(tp=1, fp=0, fn=1, tn=2)
    assert he.choose_threshold(y, [0.1, 0.9, 0.8, 0.2], "f1").apply([0, 1]) == [no, yes]
    shards = he.rank([no, no], [0.1, 0.5]) + he.rank([yes, yes], [0.4, 0.9])
    assert shards.roc_auc() == 0.75
