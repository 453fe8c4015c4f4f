import json

import pytest
from cases.rivals import STUDY_SCORES, STUDY_Y, study_of_rivals
from support import Echo, flat, refuses

import honesteval as he

Y, SCORES = [1, 0, 1, 0, 1, 0], [0.4, 0.2, 0.05, 0.7, 0.9, 0.99]


def test_the_most_confident_come_first():
    errors = he.evaluate(Y, scores=SCORES).errors()
    assert errors.positions == [5, 2, 3, 0] and errors[1] == (2, 1, 0, 0.05, None, None)
    assert errors.confusions == {(0, 1): 2, (1, 0): 2}
    assert "2 misses and 2 false alarms" in flat(errors) and "lists your rows" in flat(errors)


def test_scores_that_are_no_probabilities_go_by_the_threshold():
    errors = he.evaluate(Y, scores=[9, 2, 4, 12, 30, 17], threshold=10).errors()
    assert errors.positions == [5, 2, 3, 0]
    assert he.evaluate(Y, [0, 0, 0, 1, 1, 1], scores=[9, 2, 4, 12, 30, 17]).errors()[0].score == 4


@pytest.mark.parametrize(
    "costs, expected",
    [
        (he.Costs(fn=10, fp=1), [(2, 10), (0, 10), (5, 1), (3, 1)]),
        (he.Costs(fn=[50, 1, 2, 1, 1, 1], fp=3), [(0, 50), (5, 3), (3, 3), (2, 2)]),
        (he.CostMatrix({(0, 1): 7}, other=1), [(5, 7), (3, 7), (2, 1), (0, 1)]),
    ],
)
def test_the_dearest_come_first(costs, expected):
    errors = he.evaluate(Y, scores=SCORES, threshold=0.5, costs=costs).errors()
    assert [(row.position, row.cost) for row in errors] == expected


def test_the_total_and_the_dearest_are_told_apart():
    costs = he.Costs(fn=10, fp=1)
    errors = he.evaluate(Y, scores=SCORES, threshold=0.5, costs=costs).errors()
    assert "These errors cost 22 in all. The dearest one costs 10." in flat(errors)
    assert errors[-2:] == (errors[2], errors[3]) == tuple(errors)[2:]
    assert "That error costs 10." in flat(he.evaluate([1, 1, 0], [1, 0, 0], costs=costs).errors())


def test_rows_of_no_weight_are_left_out_and_positions_stay():
    errors = he.evaluate(Y, scores=SCORES, weights=[2, 1, 0, 3, 1, 1]).errors()
    assert [(row.position, row.weight) for row in errors] == [(5, 1), (3, 3), (0, 2)]
    assert "3 of 5 rows" in flat(errors) and "they stand for 6 of 8" in flat(errors)


def test_many_classes():
    scores = [[0.2, 0.5, 0.3], [0.1, 0.8, 0.1], [0.9, 0.1, 0], [0.3, 0.6, 0.1]]
    errors = he.evaluate(list("abca"), scores=scores, labels=list("abc")).errors()
    assert [row[:4] for row in errors] == [
        (2, "c", "a", 0.9),
        (3, "a", "b", 0.6),
        (0, "a", "b", 0.5),
    ]
    assert list(errors.confusions.items()) == [(("a", "b"), 2), (("c", "a"), 1)]
    logits = [[8, 9, 0], [0, 1, 0], [3, 0, -2], [1, 3, 0]]
    assert he.evaluate(list("abca"), scores=logits, labels=list("abc")).errors().positions == [
        2,
        3,
        0,
    ]


@pytest.mark.parametrize("y", [[0, 1, 1], [0, 1, 2]])
def test_an_answer_that_is_no_class(y):
    (row,) = he.evaluate(y, [0, "?", y[2]], invalid="wrong").errors()
    assert row[:3] == (1, 1, None)


def test_marks_and_sets_of_labels():
    assert [row[:3] for row in he.evaluate_correct([1, 0, 1]).errors()] == [(1, None, None)]
    errors = he.evaluate_multilabel([{"a"}, {"a", "b"}], [{"a"}, set()]).errors()
    assert errors[0][:3] == (1, {"a", "b"}, set()) and errors.to_records()[0]["truth"] == "a and b"


def test_positions_are_in_the_given_y():
    wrong = [row for row, y in enumerate(STUDY_Y) if y != (STUDY_SCORES[row] >= 0.5)]
    cv = he.cross_validate(Echo, STUDY_SCORES, STUDY_Y, folds=he.split.kfold(STUDY_Y, repeats=2))
    assert sorted(cv.errors().positions) == wrong and "of 1,000 rows" in flat(cv.errors())
    report = study_of_rivals().test()
    assert len(report.errors()) == report.counts.fn + report.counts.fp > 0
    assert all(STUDY_Y[row.position] == row.truth for row in report.errors())
    segment = he.evaluate(Y, scores=SCORES).by(list("aaabbb"))["b"]
    assert segment.errors().positions == [5, 3]


def test_only_its_own_pages_list_rows(tmp_path):
    errors = he.evaluate([0] * 777 + [1], scores=[0.1] * 777 + [0.3125]).errors()
    for text in (str(errors), errors.to_html(), errors.to_markdown(), errors.to_latex()):
        assert "777" in text and "0.3125" in text
    review = he.document("Review", errors)
    for text in (json.dumps(review.to_dict()), str(review)):
        assert "1 miss" in text and "777" not in text and "0.3125" not in text
    refuses(errors.to_dict, "no JSON")
    refuses(lambda: errors.save(tmp_path / "errors.json"), ".csv")


def test_twenty_rows_are_printed_and_none_may_be_wrong():
    assert len(str(he.evaluate([0, 1] * 500, [1, 0] * 500).errors()).splitlines()) < 35
    errors = he.evaluate(Y, Y).errors()
    assert not errors and "No row is wrong" in flat(errors)


def test_a_report_without_rows_is_refused():
    report = he.evaluate(Y, scores=SCORES)
    refuses(he.Report.from_dict(report.to_dict()).errors, "errors needs the rows", "JSON")
    refuses(he.evaluate_counts(report.counts).errors, "totals")
