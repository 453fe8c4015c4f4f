import json
from datetime import date
from math import comb
from random import Random

import pytest
from cases.rivals import EVEN_Y, MODELS, STUDY_SCORES, STUDY_Y, study_of_rivals, wrong_on
from pytest import approx
from support import Echo, Rule, codes, counts, flat, refuses, scored_rows

import honesteval as he


def test_segments_of_studies_folds_and_many():
    column, study = [None if row % 2 else "even" for row in range(1000)], study_of_rivals()
    report, cv = study.test(), he.cross_validate(Echo, STUDY_SCORES, STUDY_Y)
    for result in (report, cv):
        segments = result.by(column)
        assert segments["even"].counts + segments[None].counts == result.counts
    assert study.test().looks == 1
    assert (
        cv.by(column)["even"].counts == he.evaluate(STUDY_Y[::2], scores=STUDY_SCORES[::2]).counts
    )
    assert len(str(cv.by(range(1000))).splitlines()) < 75
    refuses(lambda: report.by(column[:200]), "Pass it whole")
    refuses(lambda: he.evaluate(EVEN_Y * 3, EVEN_Y * 3).by(range(1200)), "1,000")
    refuses(lambda: he.evaluate_counts(report.counts).by(column), "totals")
    assert "report.by" in flat(he.evaluate(EVEN_Y, EVEN_Y, groups=[0] * 200 + [1] * 200))


def test_segments_keep_weights_and_groups():
    rng, halves = Random(0), [row // 200 for row in range(400)]
    weights, groups, said = (
        [rng.random() for _ in EVEN_Y],
        [row // 20 for row in range(400)],
        MODELS["c"],
    )
    segments = he.evaluate(EVEN_Y, said, weights=weights, groups=groups).by(halves)
    alone = he.evaluate(EVEN_Y[:200], said[:200], weights=weights[:200], groups=groups[:200])
    assert segments[0]["recall"] == alone["recall"]
    few = wrong_on(range(40))
    assert he.evaluate(EVEN_Y, few).by(halves).differs
    assert not he.evaluate(EVEN_Y, few, groups=groups).by(halves).differs


def test_segments_of_folds_are_compared_with_the_luck_of_fitting():
    folds = [
        ([r for r in range(400) if r // 80 != k], range(80 * k, 80 * k + 80)) for k in range(5)
    ]
    halves = [row // 2 % 2 for row in range(400)]
    results = {
        name: he.cross_validate(Rule(said.__getitem__), range(400), EVEN_Y, folds=folds).by(halves)[
            0
        ]
        for name, said in (("a", EVEN_Y), ("b", wrong_on(range(40))))
    }
    # The folds' differences are 0.5, 0, 0, 0 and 0, and each tests a quarter of what it trains on.
    gap = he.compare_results(results, metric="accuracy").difference
    assert gap.high == approx(0.1 + 2.7764 * (0.05 * (1 / 5 + 1 / 4)) ** 0.5, abs=1e-4)


def test_a_segment_of_folds_is_one_pooled_report():
    cv = he.cross_validate(Echo, STUDY_SCORES, STUDY_Y, folds=he.split.kfold(STUDY_Y, repeats=2))
    rows = [row for row in range(1000) if STUDY_Y[row]][:9]
    rows += [row for row in range(1000) if not STUDY_Y[row]][:11]
    segment = cv.by([row in rows for row in range(1000)])[True]
    # No trivial rule may know which class each fold's few rows favour.
    assert segment.baselines["majority"] == counts(0, 0, 9, 11)
    assert he.Report.from_dict(json.loads(json.dumps(segment.to_dict()))) == segment
    assert "folds and divided by 2 repeats" in flat(segment)
    assert "ROC curve" in he.evaluate(STUDY_Y, scores=STUDY_SCORES).to_html()
    assert "ROC curve" not in segment.to_html()
    refuses(segment.gains, "folds do not pool")


def test_segments_at_a_prevalence_are_paired_and_keep_delong():
    rng, halves = Random(0), [row % 2 for row in range(1000)]
    design = {"weights": [rng.random() for _ in STUDY_Y], "prevalence": 0.02}
    reports = {
        cut: he.evaluate(STUDY_Y, scores=STUDY_SCORES, threshold=cut / 20, **design).by(halves)[0]
        for cut in range(5, 15)
    }
    assert he.compare_results(reports, metric="roc_auc").differences["6"].value == 0
    segments = he.evaluate(STUDY_Y, scores=STUDY_SCORES, prevalence=0.02, method="delong").by(
        halves
    )[0]
    auc, alone = (
        segments["roc_auc"],
        he.rank(STUDY_Y[::2], STUDY_SCORES[::2]).roc_auc_interval(0.95, "delong"),
    )
    assert (auc.value, auc.low, auc.high) == approx((alone.value, alone.low, alone.high))


def test_segments_keep_the_warnings_of_the_whole():
    study = study_of_rivals()
    study.test("fine")
    segments = study.test("backward", again=True).by([row % 2 for row in range(1000)])
    assert codes(segments)["reused-rows"] == codes(segments[0])["reused-rows"] == "warning"
    report = study.test("backward")
    for shown in (segments, report.calibration(), report.gains(), report.decision_curve()):
        assert "Warning (reused-rows)" in str(shown)


def test_crossed_segments_keep_the_column_that_has_a_value():
    for missing in (None, float("nan")):
        keys = zip(["old", missing] * 200, ["north"] * 200 + ["south"] * 200)
        assert he.evaluate(EVEN_Y, EVEN_Y).by(keys)[None, "north"].counts.total == 100


def test_a_class_that_a_segment_lacks_is_no_stray():
    y, column = list("ab" * 30 + "abc" * 20), [0] * 60 + [1] * 60
    assert "stray-labels" not in codes(he.evaluate(y, ["c", *y[1:]]).by(column)[0])
    assert "stray-labels" in codes(he.evaluate(y, ["?", *y[1:]]).by(column)[0])


def by_recall(caught, **design):
    """Each segment has 20 positives, of which so many are caught, and 20 negatives."""
    said = [flag for hits in caught.values() for flag in [1] * hits + [0] * (40 - hits)]
    report = he.evaluate(([1] * 20 + [0] * 20) * len(caught), said, **design)
    return report, [label for label in caught for _ in range(40)]


def test_against_one_segment():
    report, months = by_recall({"jan": 20, "feb": 10, "mar": 10})
    segments = report.by(months, metrics=["sensitivity"], against="jan")
    fisher = 2 * comb(20, 10) / comb(40, 10)
    assert segments.p_values == pytest.approx({(m, "recall"): 2 * fisher for m in ("feb", "mar")})
    assert "against 0 of 20 for jan" in flat(segments) and segments.to_dict()["against"] == "jan"
    assert {record["metric"] for record in segments.to_records()} == {"recall"}
    assert report.by(months, against="feb").differs == (("jan", "recall"),)
    refuses(lambda: report.by(months, against="apr"), "'apr'", "'jan'")
    refuses(lambda: report.by(months, metrics=[]), "metrics is empty")
    refuses(lambda: report.by(months, metrics=["roc_auc"]), "scores")


@pytest.mark.parametrize("price", [10, [10] * 120])
def test_cost_is_shown_and_is_tested_when_named(price):
    report, months = by_recall({"jan": 20, "feb": 19, "mar": 0}, costs=he.Costs(fn=price, fp=1))
    shown = report.by(months)
    assert [shown.to_flat()[f"{month}_cost"] for month in ("jan", "feb", "mar")] == [0, 0.25, 5]
    assert "cost per row" in flat(shown) and ("mar", "cost") not in shown.p_values
    assert report.by(months, metrics=["cost"], against="jan").differs == (("mar", "cost"),)
    assert "against 0.125" in flat(report.by(months, metrics="cost"))


def test_a_matrix_of_prices_by_segment():
    costs = he.CostMatrix({("a", "b"): 20}, other=1)
    segments = he.evaluate(list("abcabc"), list("bbcabb"), costs=costs).by([1, 1, 1, 2, 2, 2])
    assert [segments.to_flat()[f"{half}_cost"] for half in (1, 2)] == [20 / 3, 1 / 3]


@pytest.mark.parametrize(
    "name",
    [
        lambda n: n,
        lambda n: date(2025 + n // 12, n % 12 + 1, 1),
        lambda n: f"{2025 + n // 12}-{n % 12 + 1:02}",
    ],
)
def test_a_series_prints_whole_and_in_order(name):
    months = [name(n) for n in range(14)]
    report, column = by_recall(dict.fromkeys(months[::-1], 15))
    segments = report.by(column, against=str(months[0]))
    assert [row[0] for row in segments._blocks()[2].rows[:-1]] == list(map(str, months))
    assert segments.against == months[0] and segments[str(months[1])] == segments[months[1]]


def test_two_segments_make_one_test():
    said = [1] * 65 + [0] * 35 + [1] * 80 + [0] * 20
    # Fisher's one-sided tail, doubled.
    p = 2 * sum(comb(100, k) * comb(100, 145 - k) for k in range(80, 101)) / comb(200, 145)
    assert p == pytest.approx(0.026, abs=5e-4)
    # A third segment that has no positives is in no test of recall.
    for more in (0, 50):
        report = he.evaluate([1] * 200 + [0] * more, said + [0] * more)
        segments = report.by(["a"] * 100 + ["b"] * 100 + ["c"] * more, metrics=["recall"])
        assert segments.p_values == pytest.approx({("a", "recall"): p, ("b", "recall"): p})


def test_two_segments_make_one_test_of_margins():
    y, scores = scored_rows(0, 300)
    report, column = he.evaluate(y, scores=scores), ["a"] * 25 + ["b"] * 275
    (p,) = report.by(column, metrics=["roc_auc"], against="a").p_values.values()
    assert list(report.by(column, metrics=["roc_auc"]).p_values.values()) == [p, p]


def test_a_segment_keeps_a_floor_but_not_a_budget():
    y, sites = [1] * 1000 + [0] * 1000, (["weak"] * 100 + ["main"] * 900) * 2
    scores = [0.1] * 41 + [0.9] * 959 + [0.1] * 1000
    floor = he.choose_threshold([0, 1] * 50, [0.3, 0.7] * 50, he.MinRecall(0.9))
    report = he.evaluate(y, scores=scores, threshold=floor)
    segments = report.by(sites)
    assert report.passes() and segments["main"].passes()
    assert segments["weak"]["recall"].value == 0.59
    assert segments["weak"].passes().failed == ("goal-missed",)
    budget = he.choose_threshold([0, 1] * 50, [0.3, 0.7] * 50, he.MaxFlagged(0.5))
    segments = he.evaluate(y, scores=scores, threshold=budget).by(["rich"] * 1100 + ["poor"] * 900)
    assert segments["rich"].passes()
