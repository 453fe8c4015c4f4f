import pytest
from pytest import approx

from honesteval._numerics.distributions import gamma_quantile
from honesteval._numerics.lattice import lattice_columns
from honesteval._numerics.weights import WeightMoments


@pytest.mark.parametrize("shape", [0.2, 1, 7, 30, 31, 500])
def test_the_lattice_holds_a_gammas_quantiles(shape):
    for level, size in (0.95, 1021), (0.99, 8191):
        (column,) = lattice_columns([WeightMoments(3 * shape, 9 * shape)], level)
        assert len(column) == size
        for place in (size // 4, size // 2, size - 26):
            exact = gamma_quantile((place + 0.5) / size, 3 * shape, 9 * shape)
            assert sorted(column)[place] == approx(exact, rel=0.002)
