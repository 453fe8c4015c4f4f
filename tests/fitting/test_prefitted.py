import pickle
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from cases.learners import (
    Clones,
    Copies,
    Encodes,
    Frozen,
    Holds,
    LikeCatBoost,
    LikeSkorch,
    LikeXGBoost,
    Module,
    Refits,
)
from support import Memoriser, Rule, codes, flat, refuses, scored_rows, spy

import honesteval as he

Y, X = scored_rows(0, 80)
BOOSTED = pytest.mark.parametrize("new", [LikeXGBoost, LikeCatBoost])
model = LikeXGBoost().fit(X, Y)  # a global that has the name of an attribute below


def in_folds(given, **arguments):
    return codes(he.cross_validate(given, X, Y, folds=3, **arguments)).get("prefitted")


def severity(given, **arguments):
    """That of `prefitted`, on which a study and a cross-validation must agree."""
    study = he.Study(X, Y)
    study.add("given", given, **arguments)
    found = codes(study.test()).get("prefitted")
    assert in_folds(given, **arguments) == found
    assert ("Warning (prefitted)" in flat(study)) == (found == "warning")
    return found


@BOOSTED
@pytest.mark.parametrize("wrap", [Holds, Frozen, Copies])
def test_a_fitted_model_that_is_used_as_it_is(new, wrap):
    fitted = new().fit(X, Y)
    assert severity(wrap(fitted)) == severity(lambda: Refits(wrap(fitted))) == "warning"
    assert severity(wrap(fitted), pretrained=fitted) == "note"


@BOOSTED
def test_a_fitted_model_that_starts_over(new):
    fitted = new().fit(X, Y)
    for sound in (new, fitted, Refits(fitted), Clones(fitted)):
        assert severity(sound) is None
    assert in_folds(lambda: Refits(fitted)) is None


@BOOSTED
def test_a_fitted_model_in_fit_params(new):
    fitted = new().fit(X, Y)
    assert severity(new, fit_params={"init_model": fitted}) == "warning"
    assert severity(new, fit_params={"init_model": fitted}, pretrained=[fitted]) == "note"
    assert severity(new, fit_params={"helper": new(), "init_model": None}) is None


def test_a_booster_or_its_file_in_fit_params(tmp_path):
    booster, path = model._Booster, tmp_path / "model.json"
    booster.save_model(path)
    for earlier in (booster, path, str(path)):
        params = {"step__xgb_model": earlier}
        assert severity(LikeXGBoost, fit_params=params) == "warning"
        assert severity(LikeXGBoost, fit_params=params, pretrained=earlier) == "note"


class ReadsAGlobal(Holds):
    def predict(self, X):
        return model.predict(X)


class ReadsAnAttribute:
    def fit(self, X, y):
        self.model = LikeXGBoost().fit(X, y)

    def predict(self, X):
        return self.model.predict(X)


class Stateless(Rule):
    def __sklearn_is_fitted__(self):
        return True


def test_where_a_fitted_model_is_looked_for():
    assert severity(ReadsAGlobal(None)) == "warning"
    assert severity(Rule(lambda x, own=model: own.predict([x])[0])) == "warning"
    assert severity(Encodes(SimpleNamespace(base=LikeCatBoost().fit(X, Y)))) == "warning"
    assert severity(ReadsAnAttribute) is severity(Stateless(round)) is None


class Tallies:
    def fit(self, X, y):
        self.classes_, self.means = [0, 1], [sum(X) / len(X)]
        return self

    def predict(self, X):
        return [int(x > self.means[0]) for x in X]


def test_classes_alone_do_not_show_learning():
    rule = Rule(round)
    rule.classes_, rule.cut = [0, 1], 0.5
    assert severity(rule) is None and severity(Holds(Tallies().fit(X, Y))) == "warning"


def test_one_declared_part_does_not_excuse_a_second():
    first, second = (LikeCatBoost().fit(X, Y) for _ in range(2))
    assert severity(Encodes([first, second]), pretrained=first) == "warning"
    assert severity(Encodes([first, second]), pretrained=[first, second]) == "note"
    assert severity(Encodes([first, model._Booster]), pretrained=first) == "warning"


class Caches(Rule):
    def __init__(self):
        self.cache = {}

    def predict(self, X):
        return [self.cache.setdefault(x, round(x)) for x in X]


def test_a_shared_cache_can_be_declared():
    shared = Caches()
    assert in_folds(lambda: Refits(shared)) == "warning"
    assert in_folds(lambda: Refits(shared), pretrained=shared) != "warning"


def test_pretrained_takes_parts_only():
    for bad in (True, "encoder", [model, 3]):
        refuses(lambda bad=bad: in_folds(LikeXGBoost, pretrained=bad), "pretrained=[encoder]")
    study = he.Study(X, Y)
    refuses(lambda: study.add("a", model, fitted=True, pretrained=model), "leave out pretrained")


class Resets(LikeSkorch):
    def fit(self, X, y):
        self.module.weight.fill_(0.0)
        return super().fit(X, y)


class Resumes(Refits):
    def fit(self, X, y):
        self.inner.partial_fit(X, y)


def sharing(wrap):
    module = Module()
    return lambda: wrap(module)


def test_folds_that_train_one_module():
    assert in_folds(sharing(LikeSkorch)) == "warning"
    assert in_folds(sharing(LikeSkorch), pretrained=Module()) == "warning"
    assert in_folds(sharing(Resets)) is in_folds(sharing(Encodes)) is None
    with ThreadPoolExecutor(1) as pool:
        assert in_folds(sharing(LikeSkorch), executor=pool) == "warning"
        assert in_folds(sharing(Encodes), executor=pool) is None


def test_a_module_that_was_trained_before():
    net = LikeSkorch(Module()).fit(X, Y)
    weights = list(net.module.weight)
    reloaded = pickle.loads(pickle.dumps(net))
    vars(reloaded.module.weight).clear()  # PyTorch pickles no gradient and no version
    for leaky in (net, reloaded, LikeSkorch(net.module), Encodes(net.module), Resumes(net)):
        assert severity(leaky) == "warning"
    assert severity(Resumes(LikeSkorch().fit(X, Y))) == "warning"
    assert severity(LikeSkorch(net.module), pretrained=net.module) == "note"
    assert severity(Resets(net.module)) is None
    assert list(net.module.weight) == weights


def test_a_module_that_is_new_or_fixed():
    fitted = LikeSkorch().fit(X, Y)
    for sound in (LikeSkorch(Module()), fitted, Refits(fitted), Encodes(Module()).fit(X, Y)):
        assert severity(sound) is None


class Wrapper:
    def __init__(self, inner):
        self.inner = inner

    def fit(self, X, y):
        self.inner.fit(X, y)

    def predict(self, X):
        return self.inner.predict(X)


def test_what_was_learnt_before_is_noticed():
    Y, X = scored_rows(0, 600)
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
