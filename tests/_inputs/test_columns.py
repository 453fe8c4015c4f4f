from array import array
from collections import deque
from copy import deepcopy

import pytest
from cases.input_calls import (
    OF_LABELS,
    OF_SCORES,
    OF_TWO_COLUMNS,
    SAID,
    SCORES,
    TRUTH,
    each,
    with_row,
)
from support import counts, refuses

import honesteval as he
from honesteval import split
from honesteval._inputs.labels import read_labels


@pytest.mark.parametrize("rows", [10, 65_535, 65_536, 65_537, 65_538, 131_072])
def test_two_generators_on_one_iterator(rows):
    source = iter([0] * rows)
    refuses(lambda: he.count((y for y in source), (p for p in source)), "generator")
    assert he.count(iter([0] * rows), iter([0] * rows)).tn == rows


def test_advice_that_fits():
    with pytest.raises(he.InputError, match=r"^(?!.*argmax).*multilabel"):
        he.count([[1, 0, 1], [0, 1, 0]], [0, 1])
    with pytest.raises(he.InputError, match=r"^(?!.*drop).*row 1"):
        he.count([0, 1], [0, None])
    refuses(lambda: read_labels([0, None], "y_pred", is_answer=True), 'invalid="wrong"')


@each(OF_LABELS)
def test_containers_of_labels(call):
    mixed = [(True, 1, 1.0)[i % 3] if y else (0, 0.0)[i % 2] for i, y in enumerate(TRUTH)]
    mixed[0] = 1
    forms = [tuple(TRUTH), iter(TRUTH), deque(TRUTH), array("q", TRUTH), array("d", TRUTH), mixed]
    forms += [[[y] for y in TRUTH], dict(enumerate(TRUTH)).values()]
    expected = call(TRUTH)
    assert [call(form) for form in forms] == [expected] * len(forms)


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


@each(OF_LABELS)
@pytest.mark.parametrize("column", [{0, 1}, dict(enumerate(TRUTH)), "label", 7])
def test_what_is_no_column(call, column):
    refuses(lambda: call(column), "one value per row")
