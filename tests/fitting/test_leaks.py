from support import Memoriser, codes, refuses, scored_rows, spy

import honesteval as he

Y, X = scored_rows(0, 600)


class Wrapper:
    def __init__(self, inner):
        self.inner = inner

    def fit(self, X, y):
        self.inner.fit(X, y)

    def predict(self, X):
        return self.inner.predict(X)


def test_what_was_learnt_before_is_noticed():
    learnt, shared = Memoriser().fit(X, Y), Memoriser()
    for model in (learnt, Wrapper(learnt), lambda: Wrapper(shared)):
        assert codes(he.cross_validate(model, X, Y))["prefitted"] == "warning"
    assert "prefitted" not in codes(he.cross_validate(Wrapper(Memoriser()), X, Y))


def test_a_fitted_model_is_kept_as_it_is():
    calls, study = [], he.Study(X, Y)
    model = spy(calls)()
    model.fit(*study.train)
    study.add("kept", model, fitted=True)
    assert [name for name, _ in calls].count("fit") == 1
    assert codes(study.test())["prefitted"] == "note"
    refuses(lambda: study.add("both", model, fitted=True, fit_params={"a": 1}), "fit_params")
