import pytest

import honesteval as he

TRUE, SAID = [{0, 2}, {1}, set(), {2}], [{0}, {1, 2}, set(), {2}]
FORMS = {
    "frozensets": lambda rows: [*map(frozenset, rows)],
    "lists": lambda rows: [sorted(labels, reverse=True) for labels in rows],
    "tuples": lambda rows: tuple(map(tuple, rows)),
    "floats": lambda rows: [[*map(float, labels)] for labels in rows],
    "generator": iter,
    "keys": lambda rows: [dict.fromkeys(labels).keys() for labels in rows],
    "table": lambda rows: [[int(j in labels) for j in range(3)] for labels in rows],
    "booleans": lambda rows: [tuple(j in labels for j in range(3)) for labels in rows],
}


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_every_form_gives_one_report(form):
    expected = he.evaluate_multilabel(TRUE, SAID)
    assert he.evaluate_multilabel(form(TRUE), form(SAID)) == expected
    assert he.evaluate_multilabel(TRUE, form(SAID)) == expected


def test_labels_name_a_tables_columns():
    report = he.evaluate_multilabel([{"z"}, {"x"}], [[1, 0, 0], [0, 1, 0]], labels=[*"zyx"])
    assert report.counts.labels == ("z", "y", "x")
    assert report.counts.one_vs_rest("y").fp == report.counts.one_vs_rest("z").tp == 1


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["0,2", "1"], r"'0,2' at row 0.*split"),
        ([0, 1], "use evaluate"),
        ([{0}, None], "at row 1.*set()"),
        ([{0}, {None}], "missing value at row 1"),
        ([[2], [float("nan")]], "missing value at row 1"),
        ([{"a"}, {""}], "missing value at row 1"),
        ([{0: 1}, {1: 0}], "labels that apply"),
        ([[0, 1], [1, 0]], "could be lists of labels"),
        ([[0], [1]], "could be lists of labels"),
        ([[0, 1, 2], [0, 2, 0]], "Row 1.*twice.*only 0 and 1"),
        ([[0, 1, 0], [1, 0]], "rows of one length"),
        ([[0.2, 0.9, 0.1], [0.5, 0.1, 0.3]], "looks like a score"),
        ([[[0]], [[1]]], "hashable"),
        ([{"0"}, {1}], "look like one class"),
        ([{"a"}, {"b"}], "one coding"),
        ([{0}], "2 rows but y_pred has 1"),
        ([[0] * 2001] * 2, "2,000"),
        ([set(range(2001)), {0}], "2,000"),
        ({frozenset({0}), frozenset({1})}, "of type set"),
    ],
)
def test_bad_rows_are_refused(rows, message):
    with pytest.raises(he.InputError, match=message):
        he.evaluate_multilabel([{0}, {1}], rows)


@pytest.mark.parametrize(
    ("true", "said", "labels", "message"),
    [
        ([{0}], [{5}], [0, 1], "y_pred holds 5, which is not in labels="),
        ([{"a"}], [[1, 0, 0]], None, "Pass labels="),
        ([{3}], [[1, 0, 0]], None, "Pass labels="),
        ([[1, 0, 0]], [[1, 0, 0, 0]], None, "4 columns, but there are 3 labels"),
        ([set()], [[]], None, "No row holds any label"),
        ([{0}], [{0}], range(2001), "2,000"),
        ([set(range(1500))], [set(range(1000, 2500))], None, "2,000"),
        ([], [], None, "0 rows"),
    ],
)
def test_labels_must_be_known(true, said, labels, message):
    with pytest.raises(he.InputError, match=message):
        he.evaluate_multilabel(true, said, labels=labels)


@pytest.mark.parametrize(
    "rows, cause",
    [
        ([[1, 0, -1], [0, -1, 1]], "not annotated"),
        ([[row, row % 2, 1] for row in range(6)], "saved index"),
        ([["0", "1"], ["1", "0"]], "text to numbers"),
        ([["cat", "cat", "dog"], ["dog", "dog", "dog"]], "raters"),
    ],
)
def test_a_table_with_a_fault_is_refused_for_that_fault(rows, cause):
    with pytest.raises(he.InputError, match=cause):
        he.evaluate_multilabel(rows, rows)
