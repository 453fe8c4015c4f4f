from honesteval._stats.formulas import bounded


def test_an_interval_too_narrow_for_floats_still_has_width():
    assert bounded(0.5, (0.5, 0.5)) == (0.5 - 2**-54, 0.5 + 2**-53)
    assert bounded(1.0, (1.0, 1.0)) == (1 - 2**-53, 1)
