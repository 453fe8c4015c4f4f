from math import inf

from pytest import approx

from honesteval._numerics.matched_limits import recovered_limits


def test_margins_add_as_the_sides_of_a_triangle():
    first, second = (7, 10, 18), (-1, 2, 10)
    # 3 and 8 at 60 degrees leave a side of 7.
    assert recovered_limits(first, second, 0.5) == approx((8 - 7, 8 + 7))
    assert recovered_limits((7, 10, 15), (-10, 2, 6), 0) == approx((8 - 5, 8 + 13))
    assert recovered_limits((7, 10, inf), (1, 2, 5), 1) == (8, inf)
