from array import array
from decimal import Decimal
from fractions import Fraction

import pytest
from cases.input_calls import NAN, OF_SCORES, SCORES, TRUTH, each, with_row
from support import refuses

import honesteval as he
from honesteval.scores.columns import read_scores


@pytest.mark.parametrize("first", [2**53, 2.0**53])
def test_scores_that_tie_between_batches(first):
    seen = {}
    assert read_scores([first], seen=seen) == read_scores([2**53], seen=seen) == [2.0**53]
    refuses(lambda: read_scores([2**53 + 1], seen=seen), "would tie")


@each(OF_SCORES)
def test_containers_of_scores(call):
    forms = [tuple(SCORES), iter(SCORES), array("d", SCORES), [[s] for s in SCORES]]
    forms += [[kind(str(s)) for s in SCORES] for kind in (Decimal, Fraction)]
    expected = call(TRUTH, SCORES)
    assert [call(TRUTH, form) for form in forms] == [expected] * len(forms)


@each(OF_SCORES)
@pytest.mark.parametrize(
    "bad, words",
    [(NAN, ["row 4"]), (None, ["row 4"]), ("0.73", ["row 4", "float"]), (1j, ["row 4", "real"])],
)
def test_a_bad_score_names_its_row(call, bad, words):
    refuses(lambda: call(TRUTH, with_row(SCORES, 4, bad)), *words)


def test_scores_that_floats_would_merge():
    refuses(lambda: he.rank([0, 1], [2**60, 2**60 + 1]), "would tie")


@each(OF_SCORES)
@pytest.mark.parametrize("row", [list, tuple])
def test_two_columns_of_scores(call, row):
    refuses(lambda: call(TRUTH, [row([1 - s, s]) for s in SCORES]), "(10, 2)", "[:, 1]")


def test_the_word_that_made_a_column_text_is_named():
    refuses(lambda: he.rank([0, 1, 0], ["0.2", "0.7", "#DIV/0!"]), "'#DIV/0!' at row 2")
