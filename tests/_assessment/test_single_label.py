from math import isnan
from random import Random

import pytest
from pytest import approx
from support import Echo, codes, counts, flat, scored_rows

import honesteval as he

RIGHT = [1] * 42 + [0] * 58


@pytest.mark.parametrize(
    "make",
    [
        lambda: he.evaluate([1] * 100, RIGHT),
        lambda: he.evaluate([0] * 100, [1 - own for own in RIGHT], costs=he.Costs(fn=3, fp=1)),
        lambda: he.evaluate(["a"] * 100, ["a"] * 42 + ["b", "c"] * 29, labels=list("abc")),
        lambda: he.evaluate([1] * 100 + [0], [*RIGHT, 0], weights=[1] * 100 + [0]),
        lambda: he.evaluate_counts(counts(42, 0, 58, 0)),
        lambda: he.Report.from_dict(he.evaluate([1] * 100, RIGHT).to_dict()),
    ],
)
def test_truth_of_one_class(make):
    report = make()
    assert codes(report)["one-class"] == "warning" and report["accuracy"].value == 0.42
    assert "evaluate_correct" in flat(report) and not report.verdict
    for text in (flat(report), report.to_html()):
        assert "majority" not in text and report.verdict.sentence not in text
    assert "it gets 420 right and 580 wrong" in report.to_html()


def test_one_class_is_compared_by_accuracy():
    result = he.compare([1] * 100, {"a": RIGHT, "b": [1] * 70 + [0] * 30})
    assert (result.metric, result.winner) == ("accuracy", "b")
    assert codes(result)["one-class"] == "warning" and "majority" not in flat(result)
    assert he.compare([1] * 100, {"a": RIGHT, "b": RIGHT}, metric="recall").metric == "recall"


def test_a_segment_may_hold_one_class():
    y, scores = scored_rows(0)
    segment = he.evaluate(y, scores=scores).by(y)[1]
    assert "one-class" not in codes(segment) and isnan(segment["average_precision"].value)


def held_out(folds):
    rows = {row for fold in folds for row in fold}
    return [(sorted(rows - set(fold)), list(fold)) for fold in folds]


def test_one_subject_a_fold():
    rng, subjects = Random(0), [row // 5 for row in range(200)]
    y, noise = [own % 2 for own in subjects], [rng.random() for _ in subjects]
    folds = held_out([range(start, start + 5) for start in range(0, 200, 5)])
    cv = he.cross_validate(Echo, noise, y, folds=folds, groups=subjects)
    for name in ("average_precision", "roc_auc", he.metrics.PartialAUC(0.1)):
        assert isnan(cv[name].value) and isnan(cv[name].low) and isnan(cv.mean(name))
    assert all(isnan(fold.average_precision) for fold in cv.folds)
    assert codes(cv)["one-class-folds"] == "note" and "overfit" not in codes(cv)
    assert "rule gets 0 of 200 right, where always giving one class gets 100 of 200" in flat(cv)


@pytest.mark.parametrize(("label", "severity"), [(1, "note"), (0, "warning")])
def test_folds_of_one_class_add_nothing_to_rank_statistics(label, severity):
    (y, x), (_, other) = scored_rows(0, 200), scored_rows(1, 400)
    mixed = [range(100), range(100, 200)]
    folds = held_out([*mixed, range(200, 300), range(300, 400)])
    y, x = y + [label] * 200, x + other[:200]
    other = [(own + noise) / 2 for own, noise in zip(x, other)]
    every, some = (
        {
            name: he.cross_validate(Echo, own, y, folds=used)
            for name, own in (("a", x), ("b", other))
        }
        for used in (folds, folds[:2])
    )
    for name in ("average_precision", "roc_auc"):
        own, alone = every["a"][name], some["a"][name]
        assert (own.value, own.low, own.high) == approx((alone.value, alone.low, alone.high))
        own, alone = (he.compare_results(pair, metric=name).difference for pair in (every, some))
        assert own.high - own.low > 0.9 * (alone.high - alone.low)
    assert codes(every["a"])["one-class-folds"] == severity
    assert "one-class-folds" in flat(every["a"].select("average_precision"))


def test_average_precision_runs_high_with_few_negatives():
    y, scores = scored_rows(0, 400, share=0.5)
    thinned = he.evaluate(y, scores=scores, prevalence=0.01)
    for result in (
        thinned,
        he.evaluate(y, scores=scores, weights=[1 if true else 99 for true in y]),
        he.evaluate_counts(he.rank(y, scores), prevalence=0.01),
        he.cross_validate(Echo, scores, y, prevalence=0.01),
        he.compare(y, scores={"a": scores, "b": scores}, prevalence=0.01),
    ):
        assert codes(result)["few-negatives"] == "note"
    assert "few-negatives" in flat(thinned.select("average_precision"))
    assert "few-negatives" not in flat(thinned.select("recall"))
    for prevalence in (None, 0.3):
        assert "few-negatives" not in codes(he.evaluate(y, scores=scores, prevalence=prevalence))
    assert "few-negatives" not in codes(he.evaluate(y, y, prevalence=0.01))


def test_the_counts_beside_a_mean_over_classes_name_their_class():
    y, said = list("abc") * 10, list("abc") * 6 + list("aac") * 4
    # The class b has 6 right, 4 missed and no false alarm, so its F1 is 12/16.
    assert "worst class 'b': 12/16" in flat(he.evaluate(y, said).select("macro_f1"))
    assert "worst class 'a': 10/14" in flat(he.evaluate(y, said).select("macro_precision"))
    assert "worst class 'b': 12/16" in flat(he.compare(y, {"m": said, "n": y}, metric="macro_f1"))


def test_another_name_of_a_metric_is_in_a_result():
    y, scores = scored_rows(0)
    report = he.evaluate(y, scores=scores)
    for result in (
        report,
        he.Report.from_dict(report.to_dict()),
        he.cross_validate(Echo, scores, y),
    ):
        assert "sensitivity" in result and result["sensitivity"] == result["recall"]
        assert "sensibility" not in result
