"""The models inside a model, and the signs that one of them has learnt something."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from dis import get_instructions
from functools import partial, reduce
from types import FunctionType, MethodType, ModuleType
from typing import Any

# A container this full holds data, where a smaller one may hold settings.
_MANY_ENTRIES = 20
_MOST_ENTRIES_SEARCHED = 200
_METHODS = ("fit", "transform", "predict", "predict_proba", "decision_function")
# These describe the columns and the labels, and say nothing of any row.
_SCHEMA = ("classes_", "feature_names_in_")
# Initialising a tensor writes to it a few times, and training it writes once a batch.
_MOST_INITIAL_WRITES = 10


def tag(model: Any, *path: str) -> Any:
    """One of scikit-learn's tags, or None. A wrapper's tags can fail until it is fitted."""
    with suppress(Exception):
        return reduce(getattr, path, model.__sklearn_tags__())
    with suppress(Exception):  # before scikit-learn 1.6
        return getattr(model, f"_{path[-1]}", None) or getattr(model, "_get_tags")()[path[-1]]  # noqa: B009
    return None


def parts_of(model: Any, stop_at: Callable[[Any], bool] | None = None) -> list[Any]:
    """Every estimator, booster and network that the model is or holds, at any depth.

    The search does not look inside a part for which `stop_at` is true.
    """
    seen, waiting = {}, [model]
    while waiting:
        item = waiting.pop()
        if id(item) not in seen:
            seen[id(item)] = item
            if not (stop_at and _is_part(item) and stop_at(item)):
                waiting.extend(_held_by(item))
    return list(filter(_is_part, seen.values()))


def _has(item: Any, *methods: str) -> bool:
    return all(callable(getattr(type(item), name, None)) for name in methods)


def _is_part(item: Any) -> bool:
    return _has(item, "fit") or _is_booster(item) or is_network(item)


def _is_booster(item: Any) -> bool:
    """The product of a fit, such as XGBoost's `Booster` or the results of statsmodels."""
    is_saved = _has(item, "predict", "save_model") or _has(item, "predict", "save")
    return is_saved and not _has(item, "fit")


def is_network(item: Any) -> bool:
    """Whether it is a PyTorch module."""
    return _has(item, "state_dict", "parameters")


def is_scikit_learns(part: Any) -> bool:
    return type(part).__module__.startswith("sklearn.")


def is_frozen(part: Any) -> bool:
    with suppress(Exception):
        return part.__sklearn_clone__() is part
    return False


def attributes(item: Any) -> dict[str, Any]:
    with suppress(TypeError):
        by_name: dict[str, Any] = vars(item)
        return by_name
    return {}


def _held_by(item: Any) -> Iterable[Any]:
    if isinstance(item, (list, tuple, dict)):
        values = item.values() if isinstance(item, dict) else item
        return values if len(item) <= _MOST_ENTRIES_SEARCHED else ()
    if isinstance(item, MethodType):
        return [item.__self__]
    if isinstance(item, partial):
        return [item.func, item.args, item.keywords]
    if isinstance(item, FunctionType):
        return _used_by(item)
    if _has(item, "fit"):
        methods = (getattr(type(item), name, None) for name in _METHODS)
        return [
            *attributes(item).values(),
            *filter(_is_part, vars(type(item)).values()),
            *(() if is_scikit_learns(item) else methods),
        ]
    if _is_part(item) or isinstance(item, (type, ModuleType)):
        return ()
    # Any other object is searched one level deep, as it may lead to the whole program.
    return filter(_is_part, list(attributes(item).values()))


def _used_by(function: FunctionType) -> list[Any]:
    """The parts that a function reads from its globals, its closure and its defaults."""
    code, scope = function.__code__, function.__globals__
    names = {name for name in code.co_names if _is_part(scope.get(name))}
    if names:  # co_names also lists attributes, and `self.model` is not the global `model`
        names &= {op.argval for op in get_instructions(code) if op.opname == "LOAD_GLOBAL"}
    used = [*(scope[name] for name in sorted(names)), *(function.__defaults__ or ())]
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # a cell that is still empty
            used.append(cell.cell_contents)
    return list(filter(_is_part, used))


def learnt(part: Any) -> dict[str, Any]:
    """By scikit-learn's convention, what `fit` sets has a name that ends in an underscore."""
    return {k: v for k, v in attributes(part).items() if k[-1] == "_" != k[0] and _is_filled(v)}


def stores(part: Any) -> list[str]:
    """The names of its containers that are full enough to hold rows."""
    sized = {k: len(v) for k, v in attributes(part).items() if isinstance(v, (dict, list, set))}
    return [name for name, size in sized.items() if size >= _MANY_ENTRIES]


def has_learnt(part: Any) -> bool:
    """Whether the part itself holds the result of a fit. For networks, see `shows_training`."""
    if _is_booster(part) or any(map(_is_booster, attributes(part).values())):
        return True
    results = learnt(part)
    # A small number or a name is the same object even when it is learnt anew.
    if any(not isinstance(v, (int, str)) for name, v in results.items() if name not in _SCHEMA):
        return True
    # With classes_ alone it may be a fixed rule, so it must hold some data as well.
    others = (value for name, value in attributes(part).items() if name not in results)
    return ("classes_" in results and any(map(_is_data, others))) or _says_so(part)


def _is_data(value: Any) -> bool:
    is_array = bool(getattr(value, "shape", None))
    return is_array or (isinstance(value, (dict, list, set)) and bool(value))


def _is_filled(value: Any) -> bool:
    """skorch sets such names to None, False or {} before any fit."""
    return bool(value) if isinstance(value, (dict, list, set, bool)) else value is not None


def _says_so(part: Any) -> bool:
    """A pipeline only repeats its last step's answer, and a stateless part always says yes."""
    if is_scikit_learns(part) or not _says_fitted(part) or len(parts_of(part)) > 1:
        return False
    with suppress(TypeError):
        return _has(part, "__del__") or not _says_fitted(object.__new__(type(part)))
    return True


def _says_fitted(part: Any) -> bool:
    for name in ("__sklearn_is_fitted__", "is_fitted"):
        with suppress(Exception):
            answer = getattr(part, name)
            return (answer() if callable(answer) else answer) is True
    return False


def looks_fitted(model: Any) -> bool:
    return any(learnt(part) or has_learnt(part) for part in parts_of(model))


def shows_training(network: Any) -> bool:
    """Whether it was trained in this process. Weights that were copied or loaded show nothing."""
    with suppress(Exception):
        return any(
            tensor.grad is not None or getattr(tensor, "_version", 0) > _MOST_INITIAL_WRITES
            for tensor in network.parameters()
        )
    return False


def weights_of(part: Any) -> list[Any]:
    """A network's tensors, or the arrays of floats that an estimator has learnt."""
    if is_network(part):
        with suppress(Exception):  # a lazy layer has no tensor yet
            return [tensor.detach() for tensor in part.parameters() if tensor.is_floating_point()]
        return []
    values = [value for name, value in learnt(part).items() if name not in _SCHEMA]
    values += [item for value in values if isinstance(value, list) for item in value[:20]]
    return [v for v in values if _has(v, "fill") and _holds_floats(v)]


def _holds_floats(array: Any) -> bool:
    return getattr(getattr(array, "dtype", None), "kind", "") == "f" and bool(array.shape)


def sample_of(weights: Any) -> list[float]:
    """A few numbers from all over a tensor or an array."""
    with suppress(Exception):
        flat = weights.reshape(-1)
        return list(flat[:: len(flat) // 8 + 1].tolist())
    return []


def weights_key(part: Any) -> str:
    """Equal for a part and its copy, and different once its weights have moved."""
    return repr(list(map(sample_of, weights_of(part))))


class Snapshot:
    """A part as it is now, to tell later whether a fit has reached it."""

    def __init__(self, part: Any) -> None:
        self.part, self._attributes = part, dict(attributes(part))
        self._sizes, self._weights = self._store_sizes(), weights_key(part)

    def _store_sizes(self) -> list[int]:
        return [len(attributes(self.part)[name]) for name in stores(self.part)]

    def reassigned(self) -> set[str]:
        """The attributes that are new, or are another object than they were."""
        then = self._attributes
        return {k for k, v in attributes(self.part).items() if k not in then or then[k] is not v}

    def has_moved(self) -> bool:
        """Whether its weights are other numbers than they were."""
        return self._weights != weights_key(self.part)

    def has_changed(self) -> bool:
        """Whether anything in it may have learnt, by assignment or in place."""
        if is_network(self.part):
            return self.has_moved()
        is_reassigned = bool(self.reassigned().difference(_SCHEMA))
        return is_reassigned or self.has_moved() or self._sizes != self._store_sizes()
