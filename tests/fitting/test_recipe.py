from support import Echo, scored_rows

import honesteval as he

Y, X = scored_rows(0, 60)


def settings(model, **arguments):
    study = he.Study(X, Y)
    study.add("given", model, **arguments)
    assert study.model_settings() == {"given": study.best.settings}
    return study.best.settings


def printing(text):
    return type("Printed", (Echo,), {"__repr__": lambda self: text})


def test_the_settings_hold_no_address_and_nothing_learnt():
    fitted = Echo()
    fitted.fit(X, Y)
    assert settings(Echo) == settings(lambda: Echo()) == settings(fitted) == "Echo(likely=1)"
    fitted.rows = X
    assert settings(fitted, fitted=True) == "Echo(likely=1, rows=...)"


def test_a_models_own_repr_is_put_on_one_bounded_line():
    assert settings(printing("Net(a=1,\n    b='x  y')")) == "Net(a=1, b='x  y')"
    assert settings(printing("x" * 5000)) == "x" * 997 + "..."
    assert settings(printing(None)) == "Printed(...)"
