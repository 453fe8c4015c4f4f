from cases.probabilities import COARSE_SCORES, COARSE_Y
from pytest import approx
from support import refuses

import honesteval as he


def test_net_benefit():
    curve = he.rank(COARSE_Y, COARSE_SCORES).decision_curve([0.25, 0.9])
    assert {p.x: p.y for p in curve} == approx({0.25: (50 - 50 / 3) / 200, 0.9: 0})
    assert curve.to_records()[0]["flag_all"] == approx((60 - 140 / 3) / 200)
    refuses(he.rank([0, 1], [-2, 3]).decision_curve, "probabilities")
