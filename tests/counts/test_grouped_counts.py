"""Counts remember that their rows came in groups, so that nobody judges them as independent."""

import pytest
from support import counts, refuses, scored_rows

import honesteval as he

Y, SCORES = scored_rows(0)
GROUPS = [row // 10 for row in range(200)]
THREE = [row % 3 for row in range(200)]


@pytest.mark.parametrize("design", [{}, {"weights": [1, 2] * 100}, {"prevalence": 0.1}])
def test_the_counts_of_grouped_rows_are_refused(design):
    report = he.evaluate(Y, scores=SCORES, groups=GROUPS, **design)
    reopened = he.Report.from_dict(report.to_dict())
    tables = [report.counts, report.counts.rows, report.counts + counts(1, 1, 1, 1)]
    tables += [reopened.counts, report.sweep([0.3])[0].counts, report.by(THREE)[0].counts]
    for table in tables:
        refuses(lambda table=table: he.evaluate_counts(table), "groups=")


def test_so_are_those_of_many_classes_and_of_folds():
    matrix = he.evaluate(THREE, THREE, groups=GROUPS).counts
    folds = he.cross_validate(he.baselines.Majority, SCORES, THREE, groups=GROUPS).counts
    for table in (matrix, matrix + matrix, matrix.one_vs_rest(0), folds):
        refuses(lambda table=table: he.evaluate_counts(table), "groups=")


def test_groups_of_one_row_are_independent():
    report = he.evaluate(Y, scores=SCORES, groups=range(200))
    assert he.evaluate_counts(report.counts)["recall"] == report["recall"]


def test_evaluate_sends_totals_to_evaluate_counts():
    for totals in (counts(1, 1, 1, 1), he.confusion_matrix(Y, Y), he.rank(Y, SCORES)):
        refuses(lambda totals=totals: he.evaluate(totals), "evaluate_counts")
