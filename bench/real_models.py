"""The leak checks on real XGBoost, LightGBM, CatBoost and skorch models, leaky and sound.

    python bench/real_models.py

The labels are noise. A library that is not installed is skipped. It exits with 1 if a sound
use is warned of, or a leak is missed that is not listed as a known miss.
"""

import copy
import pickle
import sys
import tempfile
import warnings
from collections import Counter
from contextlib import redirect_stdout
from functools import partial
from importlib.util import find_spec
from io import StringIO

import numpy as np
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.feature_selection import RFE, SelectFromModel
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import honesteval as he

RANDOM = np.random.default_rng(0)
X, OTHER_X = RANDOM.normal(size=(2, 300, 20)).astype("float32")
Y, OTHER_Y = RANDOM.integers(2, size=(2, 300))
FOLDER = tempfile.TemporaryDirectory()


class Refits:
    def __init__(self, inner):
        self.inner = inner

    def fit(self, X, y):
        self.inner.fit(X, y)

    def predict(self, X):
        return self.inner.predict(X)


class Holds(Refits):
    def fit(self, X, y):
        self.classes_ = np.unique(y)


class Clones(Refits):
    def fit(self, X, y):
        self.own = clone(self.inner).fit(X, y)

    def predict(self, X):
        return self.own.predict(X)


class Copies(Clones):
    def fit(self, X, y):
        self.own = copy.deepcopy(self.inner)


class Stacks(Refits):
    """A head on the output of a fixed part."""

    def fit(self, X, y):
        self.head = LogisticRegression().fit(self.encode(X), y)

    def predict(self, X):
        return self.head.predict(self.encode(X))

    def encode(self, X):
        return self.inner.predict_proba(X)


def of_any_model(new):
    """Each case is (what it is, its name, the model, further arguments)."""
    fitted, elsewhere = new().fit(X, Y), new().fit(OTHER_X, OTHER_Y)
    shared, scaler, stored = new(), StandardScaler(), pickle.dumps(fitted)
    scores = FunctionTransformer(lambda rows: fitted.predict_proba(rows))
    yield "sound", "new", new(), {}
    yield "sound", "factory", new, {}
    yield "sound", "fitted, refitted", fitted, {}
    yield "sound", "pipeline", make_pipeline(StandardScaler(), new()), {}
    yield "sound", "fitted pipeline", make_pipeline(StandardScaler(), new()).fit(X, Y), {}
    yield "sound", "shared scaler", lambda: make_pipeline(scaler, new()), {}
    yield "sound", "shared, refitted", lambda: make_pipeline(StandardScaler(), shared), {}
    yield "sound", "wrapper", Refits(new()), {}
    yield "sound", "wrapper refits", Refits(fitted), {}
    yield "sound", "wrapper clones", Clones(fitted), {}
    yield "sound", "calibrated", lambda: CalibratedClassifierCV(fitted, cv=2), {}
    yield "sound", "search", lambda: GridSearchCV(fitted, {}, cv=2), {}
    yield "sound", "vote", lambda: VotingClassifier([("a", fitted)], voting="soft"), {}
    yield "sound", "stack", lambda: StackingClassifier([("a", fitted)], cv=2), {}
    yield "sound", "declared", Stacks(elsewhere), {"pretrained": elsewhere}
    yield "sound", "declared, frozen", FrozenEstimator(elsewhere), {"pretrained": elsewhere}
    yield "leaky", "wrapper holds", Holds(fitted), {}
    yield "leaky", "wrapper copies", Copies(fitted), {}
    yield "leaky", "wrapper stacks", Stacks(fitted), {}
    yield "leaky", "loaded by a factory", lambda: Holds(pickle.loads(stored)), {}
    yield "leaky", "frozen", FrozenEstimator(fitted), {}
    yield "leaky", "frozen, calibrated", CalibratedClassifierCV(FrozenEstimator(fitted), cv=2), {}
    yield "leaky", "in a closure", make_pipeline(scores, LogisticRegression()), {}
    loads = FunctionTransformer(lambda rows: pickle.loads(stored).predict_proba(rows))
    yield "known miss", "loaded inside fit", make_pipeline(loads, LogisticRegression()), {}


def of_boosting(new, argument, booster_of):
    yield from of_any_model(new)
    fitted, path = new().fit(X, Y), f"{FOLDER.name}/model.json"
    elsewhere = new().fit(OTHER_X, OTHER_Y)
    booster_of(fitted).save_model(path)

    def selecting(selector):
        return make_pipeline(selector(), LogisticRegression())

    for name, value in (("model", fitted), ("booster", booster_of(fitted)), ("file", path)):
        yield "leaky", f"{argument}: {name}", new(), {"fit_params": {argument: value}}
    declared = {"fit_params": {argument: elsewhere}, "pretrained": elsewhere}
    yield "sound", f"{argument}: declared", new(), declared
    prefit = partial(SelectFromModel, fitted, prefit=True)
    if copy.deepcopy(fitted).n_features_in_:  # CatBoost's copy has 0, so the selector fails
        yield "leaky", "prefit selector", partial(selecting, prefit), {}
    yield "sound", "selector", partial(selecting, partial(SelectFromModel, fitted)), {}
    yield "sound", "elimination", partial(selecting, partial(RFE, fitted, step=10)), {}
    for kind, rows in (("leaky", (X, Y)), ("leaky", (X[:90], Y[:90])), ("sound", (OTHER_X, Y))):
        yield kind, f"eval_set of {len(rows[0])}", new(), {"fit_params": {"eval_set": [rows]}}


def of_xgboost():
    from xgboost import XGBClassifier

    new = partial(XGBClassifier, n_estimators=10, n_jobs=1)
    yield from of_boosting(new, "xgb_model", XGBClassifier.get_booster)


def of_lightgbm():
    from lightgbm import LGBMClassifier

    new = partial(LGBMClassifier, n_estimators=20, verbose=-1, n_jobs=1)
    yield from of_boosting(new, "init_model", lambda model: model.booster_)


def of_catboost():
    from catboost import CatBoostClassifier, Pool

    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    new = partial(CatBoostClassifier, iterations=10, depth=4, **quiet)
    yield from of_boosting(new, "init_model", lambda model: model)
    for kind, rows in (("leaky", X), ("sound", OTHER_X)):
        yield kind, "a Pool", new(), {"fit_params": {"eval_set": Pool(rows, Y)}}


def of_skorch():
    import torch
    from skorch import NeuralNetClassifier
    from torch import nn

    global Network  # so that it pickles

    class Network(nn.Sequential):
        def __init__(self, body=None):
            body = nn.Linear(20, 64) if body is None else body
            super().__init__(body, nn.ReLU(), nn.Linear(64, 2), nn.Softmax(1))

    class Encodes(Stacks):
        def encode(self, X):
            return self.inner(torch.tensor(X)).detach().numpy()

    class Resets(Refits):
        def fit(self, X, y):
            for layer in list(self.inner.module)[::2]:
                layer.reset_parameters()
            self.inner.fit(X, y)

    class Resumes(Refits):
        def fit(self, X, y):
            self.inner.partial_fit(X, y)

    def net(module=Network, **settings):
        quick = {"max_epochs": 8, "lr": 0.03, "train_split": None, "verbose": 0}
        return NeuralNetClassifier(module, optimizer=torch.optim.Adam, **quick, **settings)

    def sharing(make, module):
        return lambda: make(module)

    def loaded(trained):
        module = Network()
        module.load_state_dict(trained.module_.state_dict())
        return module

    torch.manual_seed(0)
    yield from of_any_model(net)
    encoder, fixed = nn.Linear(20, 64), nn.Linear(20, 64).requires_grad_(False)
    tuned, tuned_again = (net().fit(OTHER_X, OTHER_Y).module_ for _ in range(2))
    yield "sound", "a new module", net(Network()), {}
    yield "sound", "a module for each", lambda: net(Network()), {}
    yield "sound", "shared, reset", sharing(lambda own: Resets(net(own)), Network()), {}
    yield "sound", "fixed encoder", Encodes(encoder), {}
    yield "sound", "shared encoder", lambda: Encodes(encoder), {}
    yield "sound", "shared fixed body", lambda: net(Network(fixed)), {}
    yield "sound", "a checkpoint of other data", net(loaded(net().fit(OTHER_X, OTHER_Y))), {}
    yield "sound", "fine-tuned, declared", net(tuned), {"pretrained": tuned}
    yield "sound", "warm start, cloned", net(warm_start=True).fit(X, Y), {}
    wrapper = Encodes(encoder)
    wrapper.fit(X, Y)
    yield "sound", "fitted, with an encoder", wrapper, {}
    yield "leaky in folds", "shared module", sharing(net, Network()), {}
    yield "leaky in folds", "shared body", sharing(lambda b: net(Network(b)), nn.Linear(20, 64)), {}
    yield "leaky in folds", "shared, declared", lambda: net(tuned_again), {"pretrained": tuned}
    yield "leaky", "fitted net", net(Network()).fit(X, Y), {}
    yield (
        "leaky",
        "unpickled net",
        pickle.loads(pickle.dumps(net(nn.Sequential(*Network())).fit(X, Y))),
        {},
    )
    yield "leaky", "trained module", net(net().fit(X, Y).module_), {}
    yield "leaky", "trained encoder", Encodes(net().fit(X, Y).module_), {}
    yield "leaky", "partial_fit", Resumes(net().fit(X, Y)), {}
    yield "leaky", "warm start, wrapped", Refits(net(warm_start=True).fit(X, Y)), {}
    yield "known miss", "a checkpoint of these rows", net(loaded(net().fit(X, Y))), {}


def in_folds(model, arguments):
    return he.cross_validate(model, X, Y, folds=3, **arguments)


def in_a_study(model, arguments):
    study = he.Study(X, Y)
    study.add("model", model, **arguments)
    return study.test()


def main():
    warnings.simplefilter("ignore")
    faults = 0
    for cases in (of_xgboost, of_lightgbm, of_catboost, of_skorch):
        library, runs, warned = cases.__name__.removeprefix("of_"), Counter(), Counter()
        for kind, name, model, arguments in cases() if find_spec(library) else ():
            for run in (in_folds,) if kind == "leaky in folds" else (in_folds, in_a_study):
                with redirect_stdout(StringIO()):  # XGBoost prints each round
                    result, use = run(model, arguments), kind.removesuffix(" in folds")
                codes = {f.code for f in result.findings if f.severity == "warning"}
                is_warned = bool(codes & {"prefitted", "reused-rows"})
                runs[use] += 1
                warned[use] += is_warned
                if use != "known miss" and is_warned != (use == "leaky"):
                    faults += 1
                    print(f"WRONG: {library}, {name}, {run.__name__}: {use}, warnings {codes}")
        counts = (f"{warned[use]} of {runs[use]} {use}" for use in runs)
        print(f"{library}: warned of {', '.join(counts)}" if runs else f"{library}: skipped")
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
