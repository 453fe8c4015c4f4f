from fractions import Fraction
from math import comb
from random import Random

import pytest
from pytest import approx
from support import at_least

from honesteval._stats import distributions


@pytest.mark.parametrize("seed", range(40))
def test_tails_against_exact_fractions(seed):
    rng = Random(seed)
    a, b, c, d = (rng.choice([0, 1, 2, 9, 60]) for _ in range(4))
    ways = sum(comb(a + c, k) * comb(b + d, a + b - k) for k in range(a, a + b + 1))
    assert distributions.hypergeometric_tail(a, b, c, d) == approx(
        ways / comb(a + b + c + d, a + b), rel=1e-9, abs=0
    )
    assert distributions.binomial_tail(a, b, 0.25) == approx(
        float(at_least(a, a + b, Fraction(1, 4))), rel=1e-9, abs=0
    )
