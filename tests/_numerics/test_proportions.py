from math import hypot

from plain import limits
from pytest import approx
from support import counts

import honesteval as he
from honesteval._numerics.proportions import ellipse_limits
from honesteval.counts.confusion import weighted_table


def test_the_ellipse_of_a_sum_adds_its_margins_in_squares():
    def youden(tp, fp, fn, tn):
        return tp / (tp + fn) - fp / (fp + tn), 1

    table = counts(24, 2, 6, 68)
    own = [he.evaluate_counts(table)[name] for name in ("recall", "specificity")]
    down, up = hypot(*(e.value - e.low for e in own)), hypot(*(e.high - e.value for e in own))
    value = 24 / 30 - 2 / 70
    found = ellipse_limits(youden, weighted_table(table), 0.95)
    assert found == approx((value - down, value + up), abs=1e-4)
    tp_share = ellipse_limits(lambda tp, fp, fn, tn: (tp, tn + fp), weighted_table(table), 0.95)
    assert tp_share == approx([end * 30 / 70 for end in limits(own[0])])
