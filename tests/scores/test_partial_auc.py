import pickle
from itertools import pairwise
from statistics import fmean

import plain
import pytest
from pytest import approx
from support import Echo, flat, refuses, scored_rows

import honesteval as he
from honesteval.scores.score_metrics import PartialAUC

Y, SCORES = scored_rows(0, digits=1)
OTHER = [round((s + row % 7 / 7) / 2, 1) for row, s in enumerate(SCORES)]
METRIC = PartialAUC(0.15)


def by_trapezoids(y, scores, most=0.15):
    points = [(0, 0)]
    for cut in sorted(set(scores), reverse=True):
        tp, fp, fn, tn = plain.cells(y, [s >= cut for s in scores], [1] * len(y))
        points.append((fp / (fp + tn), tp / (tp + fn)))
    area = 0
    for (left, low), (right, high) in pairwise(points):
        if (width := min(right, most) - left) > 0:
            area += width * (low + (high - low) * width / (right - left) / 2)
    return (1 + (area - most**2 / 2) / (most - most**2 / 2)) / 2


def test_a_report_gives_it_without_listing_it():
    report = he.evaluate(Y, scores=SCORES)
    before, found = report.to_dict(), report[METRIC]
    assert found.value == approx(by_trapezoids(Y, SCORES)) and found.low < found.value < found.high
    assert report[PartialAUC(1)].value == approx(plain.auc(Y, SCORES, [1] * len(Y)))
    assert METRIC in report and report.to_dict() == before
    chosen = report.select(METRIC, "recall")
    assert chosen[METRIC] == found and f"partial AUC to 15% {found.value:.3f}" in flat(chosen)


def test_as_the_metric_of_a_comparison():
    result = he.compare(Y, scores={"a": SCORES, "b": OTHER}, metric=METRIC)
    assert result.difference.value == approx(by_trapezoids(Y, SCORES) - by_trapezoids(Y, OTHER))
    assert result.winner == "a" and "partial AUC to 15%" in result.methods()
    assert pickle.loads(pickle.dumps(result)) == result


def test_the_whole_area_is_compared_as_roc_auc_is():
    whole, auc = (
        he.compare(Y, scores={"a": SCORES, "b": OTHER}, metric=metric).difference
        for metric in (PartialAUC(1), "roc_auc")
    )
    assert plain.limits(whole) == approx(plain.limits(auc))


def test_across_folds_it_is_the_mean():
    folds, columns = list(he.split.kfold(Y, 4)), {"a": SCORES, "b": OTHER}
    results = {name: he.cross_validate(Echo, X, Y, folds=folds) for name, X in columns.items()}
    a, b = (
        fmean(by_trapezoids(he.split.take(Y, test), he.split.take(X, test)) for _, test in folds)
        for X in columns.values()
    )
    found = results["a"][METRIC]
    assert found.value == approx(a) and found.low < a < found.high
    assert results["a"].select(METRIC)[METRIC] == found
    gap = he.compare_results(results, metric=METRIC).difference
    assert gap.value == approx(a - b) and gap.low < a - b < gap.high


def test_equal_limits_make_equal_metrics():
    assert PartialAUC(0.1) == PartialAUC(0.1) != PartialAUC(0.2)
    assert len({PartialAUC(0.1), PartialAUC(0.1)}) == 1


@pytest.mark.parametrize("share", [0, 1.5, 10, "a"])
def test_a_limit_that_is_no_share_is_refused(share):
    refuses(lambda: PartialAUC(share), "max_fpr")


def test_results_that_cannot_give_it_say_why():
    stored = he.Report.from_dict(he.evaluate(Y, scores=SCORES).to_dict())
    many = he.evaluate([0, 1, 2], scores=[[0.5, 0.3, 0.2]] * 3)
    for result, words in (he.evaluate(Y, Y), "scores="), (stored, "JSON"), (many, "two classes"):
        refuses(lambda result=result: result[METRIC], words)
