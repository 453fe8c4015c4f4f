from support import codes

import honesteval as he

# Of the rows with a chance of 0.2, one in five is positive. A cut at 0.5 misses it, for 100.
Y, CHANCES, PRICES = [1, 0, 0, 0, 0, 1, 0], [0.2] * 5 + [0.9, 0.0], [100] * 5 + [1, 1]


def noted(repeats, answers=None, scores=CHANCES):
    costs = he.Costs(fn=PRICES * repeats, fp=1)
    given = (answers or [0, 0, 0, 0, 0, 1, 0]) * repeats
    report = he.evaluate(Y * repeats, given, scores=scores * repeats, costs=costs)
    return [f for f in report.findings if f.code == "costly-answers"]


def test_answers_that_ignore_a_column_of_prices_are_noted():
    (finding,) = noted(30)
    assert finding.severity == "note"
    assert "cost 3,000" in finding.message and "would cost 120." in finding.message
    assert "a sample of 20,000 rows" in noted(3000)[0].message


def test_no_note_on_the_cheapest_answers_on_few_rows_or_without_probabilities():
    assert not noted(30, [1, 1, 1, 1, 1, 1, 0]) and not noted(1)
    assert not noted(30, scores=[5 * chance for chance in CHANCES])


def test_top_answers_that_ignore_a_matrix_are_noted():
    y, table = list("aaacb") * 40, ([[0.75, 0, 0.25]] * 4 + [[0, 1, 0]]) * 40
    costs, labels = he.CostMatrix({("c", "a"): 20}, other=1), list("abc")
    given = {"scores": table, "labels": labels, "costs": costs}
    assert "costly-answers" in codes(he.evaluate(y, **given))
    assert "costly-answers" not in codes(he.evaluate(y, list("ccccb") * 40, **given))
