from pytest import approx

from honesteval.scores.paired_variance import holm


def test_holms_correction():
    assert holm([0.04, 0.01, 0.012, 0.6, 0.7]) == approx([0.12, 0.05, 0.05, 1, 1])
