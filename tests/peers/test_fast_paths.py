"""What NumPy's own loops work out must equal what the plain loops do."""

import numpy as np
import pytest
from sklearn.metrics import brier_score_loss, log_loss

import honesteval as he
from honesteval._inputs.labels import ArrayCodes, read_groups
from honesteval._stats.clusters import cluster
from honesteval._stats.vectors import count_groups


@pytest.mark.parametrize("rows", [400, 5000])
@pytest.mark.parametrize("is_weighted", [False, True])
def test_groups_from_an_array_have_the_sums_of_those_from_a_list(rows, is_weighted):
    rng = np.random.default_rng(rows)
    ids = rng.integers(-50, 700, size=rows)
    truth, predicted = ((rng.random(rows) < share).tobytes() for share in (0.1, 0.3))
    weights = rng.lognormal(size=rows).tolist() if is_weighted else None
    fast = read_groups(ids).codes
    assert isinstance(fast, ArrayCodes)
    assert count_groups(fast) == count_groups(list(fast)) == len(set(ids.tolist()))
    assert cluster(fast, truth, predicted, weights, 2) == cluster(
        list(fast), truth, predicted, weights, 2
    )


def test_a_grouped_report_on_arrays_is_that_on_lists():
    rng = np.random.default_rng(0)
    columns = rng.random(3000) < 0.2, rng.random(3000) < 0.3, rng.integers(500, size=3000)
    fast, plain = (
        he.evaluate(y, said, groups=ids).to_dict()
        for y, said, ids in (columns, [column.tolist() for column in columns])
    )
    assert fast == plain


@pytest.mark.parametrize("decimals", [2, 12])
def test_scores_searched_in_order_compare_as_lists_do(decimals):
    rng = np.random.default_rng(0)
    y = rng.random(5000) < 0.1
    scores = {name: (y + rng.normal(size=len(y))).round(decimals) for name in "ab"}
    lists = {name: column.tolist() for name, column in scores.items()}
    fast, plain = he.compare(y, scores=scores), he.compare(y.tolist(), scores=lists)
    assert fast.difference.low == pytest.approx(plain.difference.low, rel=1e-9)
    assert fast.p_value == pytest.approx(plain.p_value, rel=1e-9)


@pytest.mark.parametrize("is_weighted", [False, True])
def test_losses_summed_in_blocks_are_scikit_learns(is_weighted):
    rng = np.random.default_rng(0)
    scores = rng.random(20_000)
    y, weights = rng.random(len(scores)) < scores, rng.lognormal(size=len(scores))
    weights = weights if is_weighted else None
    report = he.evaluate(y, scores=scores, weights=weights)
    for name, theirs in (("brier", brier_score_loss), ("log_loss", log_loss)):
        expected = theirs(y, scores, sample_weight=weights)
        assert report[name].value == pytest.approx(expected, rel=1e-9)
