import pytest
from cases.probabilities import COARSE_SCORES, COARSE_Y
from pytest import approx
from support import refuses, scored_rows

import honesteval as he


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
