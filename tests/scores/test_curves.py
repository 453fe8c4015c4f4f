import re
from dataclasses import replace
from math import inf

import pytest
from cases.probabilities import COARSE_SCORES, COARSE_Y
from pytest import approx
from support import COSTS, counts, flat, refuses, scored_rows

import honesteval as he


def test_curves_invent_no_point():
    ranking = he.rank([1, 0, 1, 0, 0], [0.9, 0.9, 0.5, 0.1, 0.1])
    pr, roc = (
        [(p.threshold, p.x, p.y) for p in c] for c in (ranking.pr_curve(), ranking.roc_curve())
    )
    assert pr == [(0.9, 0.5, 0.5), (0.5, 1, 2 / 3), (0.1, 1, 0.4)]
    assert roc == [(inf, 0, 0), (0.9, 1 / 3, 0.5), (0.5, 1 / 3, 1), (0.1, 1, 1)]
    assert ranking.pr_curve()[-2:][0].counts == counts(2, 1, 0, 2)
    assert ranking.roc_curve().to_records()[2] == {
        "threshold": 0.5,
        "x": 1 / 3,
        "y": 1,
        **counts(2, 1, 0, 2).to_dict(),
    }


def test_a_long_sweep_prints_thresholds_that_flag_the_same_rows():
    ranking = he.rank(*scored_rows(0, 2000))
    sweep = ranking.sweep()
    printed, shown = flat(sweep), sweep.ranks.some_thresholds(per_class=12)
    assert 12 <= len(shown) == printed.count(">=") <= 24 and "2,000 thresholds" in printed
    for exact in shown:
        short = repr(exact)
        cells = " ".join(f"{n:,}" for n in ranking.at(float(short)).to_dict().values())
        assert f">= {short} {cells} " in printed


def test_printed_curves_name_their_axes_and_span_both_classes():
    ranking = he.rank([0] * 111 + [1] * 3, range(114))
    assert "tn fp share recall" in flat(ranking.roc_curve())
    assert flat(ranking.roc_curve()).startswith("ROC curve: 114 rows, 3 positive")
    assert "tn recall precision" in flat(ranking.pr_curve())
    assert "ROC" not in ranking.pr_curve().to_html()
    assert "recall curve" not in ranking.roc_curve().to_html()
    assert ranking.to_html().count("<svg") == 2
    printed, expected = flat(ranking.sweep()), [113, 112, 111, *range(110, -1, -10)]
    places = [printed.index(f">= {threshold} ") for threshold in expected]
    assert places == sorted(places) and printed.count(">=") == len(expected)
    given = flat(ranking.sweep([n + 0.12345 for n in range(30)], costs=COSTS))
    assert given.count(".12345") == 30 and "Here a miss costs 10" in given


@pytest.mark.parametrize("derived", ["roc_curve", "pr_curve", "sweep", "gains", "decision_curve"])
def test_what_is_worked_out_from_a_leaky_report_carries_the_warning(derived, tmp_path):
    y, scores = scored_rows(0, 40)
    leak = he.Finding("duplicates", "warning", "20/40 test rows stand in train.")
    result = getattr(replace(he.evaluate(y, scores=scores), findings=(leak,)), derived)()
    for suffix in (".txt", ".md", ".tex", ".html", ".csv", ".svg"):
        result.save(path := tmp_path / f"saved{suffix}")
        assert "duplicates" in path.read_text("utf-8")


@pytest.mark.parametrize(
    "y, scores",
    [
        ([0, 0], [0.1, 0.2]),
        ([1], [0.5]),
        ([0, 1], [0.5, 0.5]),
        ([0, 1, 1], [-float("inf"), 1e308, float("inf")]),
        ([0, 1], [1e-320, 2e-320]),
    ],
)
def test_odd_rankings_still_show(y, scores):
    ranking = he.rank(y, scores)
    report = he.evaluate_counts(ranking, threshold=scores[0], costs=COSTS)
    for result in (
        report,
        ranking,
        ranking.sweep(costs=COSTS),
        ranking.roc_curve(),
        ranking.pr_curve(),
    ):
        assert f"{len(y)} row" in str(result) and not re.search(r"\bnan\b", result.to_html())


def test_net_benefit():
    curve = he.rank(COARSE_Y, COARSE_SCORES).decision_curve([0.25, 0.9])
    assert {p.x: p.y for p in curve} == approx({0.25: (50 - 50 / 3) / 200, 0.9: 0})
    assert curve.to_records()[0]["flag_all"] == approx((60 - 140 / 3) / 200)
    refuses(he.rank([0, 1], [-2, 3]).decision_curve, "probabilities")


def test_limits_are_those_of_the_cost_that_net_benefit_mirrors():
    y, scores = scored_rows(0, 400)
    # At a known prevalence, net benefit is that prevalence less the cost at the threshold's odds.
    costs = he.Costs(fn=1, fp=0.4 / 0.6)
    report = he.evaluate(y, scores=scores, threshold=0.4, costs=costs, prevalence=0.2, level=0.9)
    point, cost = report.decision_curve([0.4])[0], report["cost"]
    expected = 0.2 - cost.high, 0.2 - cost.value, 0.2 - cost.low
    assert (point.low, point.y, point.high) == pytest.approx(expected)


def test_groups_widen_the_limits():
    y, scores = scored_rows(0, 60)
    plain, grouped = (
        he.evaluate(y * 5, scores=scores * 5, groups=groups).decision_curve([0.4])[0]
        for groups in (None, [*range(60)] * 5)
    )
    assert plain.y == grouped.y and grouped.high - grouped.low > 2 * (plain.high - plain.low)
    assert he.rank(y * 5, scores * 5).decision_curve([0.4])[0] == plain
