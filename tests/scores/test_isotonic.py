import pytest

import honesteval as he


def test_violators_are_pooled():
    y, scores = [0, 1, 0, 0, 1, 0, 1], [0.1, 0.2, 0.3, 0.4, 0.6, 0.6, 0.9]
    found = he.rank(y, scores).calibration()
    assert found.isotonic == ((0.1, 0), (0.2, 1 / 3), (0.4, 1 / 3), (0.6, 0.5), (0.9, 1))
    assert "isotonic fit" in found.to_html()
    heavier = he.rank(y, scores, weights=[1, 4, 1, 1, 1, 1, 1]).calibration()
    assert [share for _, share in heavier.isotonic] == pytest.approx([0, 5 / 8, 5 / 8, 1])
