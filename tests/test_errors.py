import honesteval as he


def test_one_error_to_catch():
    assert he.InputError.__bases__ == he.LeakError.__bases__ == (he.HonestEvalError,)
    assert issubclass(he.HonestEvalError, ValueError)
