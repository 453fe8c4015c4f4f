"""Stand-ins that keep their state as the boosting libraries, PyTorch and skorch do.

tests/bench/real_models.py runs the same cases on the real ones.
"""

from copy import deepcopy


class Booster:
    """What a fit makes in XGBoost and LightGBM. It has no `fit`."""

    def __init__(self, X, y):
        self.answers = dict(zip(X, y))

    def predict(self, X):
        return [self.answers.get(row, 0) for row in X]

    def save_model(self, path):
        path.write_text(repr(self.answers))


class LikeXGBoost:
    """It sets no telling name that ends in an underscore, and its clone is unfitted."""

    def __sklearn_clone__(self):
        return type(self)()

    def __sklearn_is_fitted__(self):
        return hasattr(self, "_Booster")

    def get_params(self):
        return {}

    def fit(self, X, y, **params):
        self.n_classes_, self._Booster = len(set(y)), Booster(X, y)
        return self

    def predict(self, X):
        return self._Booster.predict(X)


class Native:
    answers = None


class LikeCatBoost:
    """Its trees are in an opaque object, which a refit changes in place. It has no clone."""

    def __init__(self):
        self._object = Native()

    def is_fitted(self):
        return getattr(self, "_is_fitted_", False)

    def get_params(self):
        return {}

    def fit(self, X, y, **params):
        self._object.answers, self._is_fitted_ = dict(zip(X, y)), True
        self._prediction_values_change = [len(y)]
        return self

    def predict(self, X):
        return [self._object.answers.get(row, 0) for row in X]


class Tensor(list):
    """As in PyTorch, a copy has the numbers and no trace of training."""

    grad, _version = None, 1

    def __deepcopy__(self, memo):
        return Tensor(self)

    def is_floating_point(self):
        return True

    def detach(self):
        return self

    def reshape(self, shape):
        return self

    def __getitem__(self, index):
        return Tensor(list(self)[index])

    def tolist(self):
        return list(self)

    def fill_(self, value):
        self[:] = [value] * len(self)


class Module:
    def __init__(self):
        self.weight = Tensor([0.25, 0.5])

    def parameters(self):
        return iter([self.weight])

    def state_dict(self):
        return {"weight": self.weight}


class LikeSkorch:
    """It trains a module that it is given in place, and makes a new one from a class."""

    def __init__(self, module=Module):
        self.module, self.initialized_, self.virtual_params_ = module, False, {}

    def __sklearn_clone__(self):
        return type(self)(deepcopy(self.module))

    def __deepcopy__(self, memo):
        """It copies a fitted network apart from the rest."""
        copied = type(self)(deepcopy(self.module, memo))
        if hasattr(self, "module_"):
            copied.module_ = deepcopy(self.module_)
        return copied

    def get_params(self):
        return {"module": self.module}

    def fit(self, X, y):
        self.module_ = self.module() if isinstance(self.module, type) else self.module
        return self.partial_fit(X, y)

    def partial_fit(self, X, y):
        weight = self.module_.weight
        weight[:] = [number + sum(X) for number in weight]
        weight.grad, weight._version = [1.0, 1.0], weight._version + len(y)
        return self

    def predict(self, X):
        return [int(x > 0.5) for x in X]


class Refits:
    def __init__(self, inner):
        self.inner = inner

    def fit(self, X, y):
        self.inner.fit(X, y)
        return self

    def predict(self, X):
        return self.inner.predict(X)


class Holds(Refits):
    def fit(self, X, y):
        self.classes_ = sorted(set(y))


class Clones(Refits):
    def fit(self, X, y):
        self.own = type(self.inner)().fit(X, y)

    def predict(self, X):
        return self.own.predict(X)


class Copies(Clones):
    """As `SelectFromModel(prefit=True)`."""

    def fit(self, X, y):
        self.own = deepcopy(self.inner)


class Frozen(Holds):
    def __sklearn_clone__(self):
        return self


class Encodes(Refits):
    """A head on a fixed encoder."""

    def fit(self, X, y):
        self.head = LikeXGBoost().fit(X, y)
        return self

    def predict(self, X):
        return self.head.predict(X)
