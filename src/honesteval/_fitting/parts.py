"""The models inside a model, and whether any keeps what it learnt before it was fitted here."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from contextlib import suppress
from copy import deepcopy
from functools import partial, reduce
from types import FunctionType, MethodType
from typing import Any

# A container this full holds data, where a smaller one may hold settings.
_MANY_ENTRIES = 20
_MOST_ENTRIES_SEARCHED = 200


def tag(model: Any, *path: str) -> Any:
    """One of scikit-learn's tags, or None. A wrapper's tags can fail until it is fitted."""
    with suppress(Exception):
        return reduce(getattr, path, model.__sklearn_tags__())
    with suppress(Exception):  # before scikit-learn 1.6
        return getattr(model, f"_{path[-1]}", None) or getattr(model, "_get_tags")()[path[-1]]  # noqa: B009
    return None


def parts_of(model: Any) -> list[Any]:
    """The model, and everything with a `fit` that it holds at any depth."""
    seen, waiting = {}, [model]
    while waiting:
        item = waiting.pop()
        if id(item) not in seen:
            seen[id(item)] = item
            waiting.extend(_held_by(item))
    return list(filter(_can_fit, seen.values()))


def _can_fit(item: Any) -> bool:
    return callable(getattr(type(item), "fit", None))


def _state(part: Any) -> dict[str, Any]:
    return getattr(part, "__dict__", {})


def _held_by(item: Any) -> Iterable[Any]:
    if isinstance(item, (list, tuple, dict)):
        values = item.values() if isinstance(item, dict) else item
        return values if len(item) <= _MOST_ENTRIES_SEARCHED else ()
    if isinstance(item, MethodType):
        return [item.__self__]
    if isinstance(item, partial):
        return [item.func, item.args, item.keywords]
    if isinstance(item, FunctionType):
        named = [item.__globals__.get(name) for name in item.__code__.co_names]
        with suppress(ValueError):  # a cell that is still empty
            named += [cell.cell_contents for cell in item.__closure__ or ()]
        return filter(_can_fit, named)
    if _can_fit(item):
        return [*_state(item).values(), *filter(_can_fit, vars(type(item)).values())]
    return ()


def _learnt(part: Any) -> dict[str, Any]:
    """By scikit-learn's convention, what `fit` sets has a name that ends in an underscore."""
    return {k: v for k, v in _state(part).items() if k[-1] == "_" != k[0] and v is not None}


def _stores(part: Any) -> list[str]:
    sized = {k: len(v) for k, v in _state(part).items() if isinstance(v, (dict, list, set))}
    return [name for name, size in sized.items() if size >= _MANY_ENTRIES]


def looks_fitted(model: Any) -> bool:
    return any(map(_learnt, parts_of(model)))


def _is_frozen(part: Any) -> bool:
    with suppress(Exception):
        return part.__sklearn_clone__() is part
    return False


def _is_scikit_learns(part: Any) -> bool:
    return type(part).__module__.startswith("sklearn.")


def fit_and_find_kept(model: Any, fit: Callable[[Any], object]) -> list[str]:
    """Fit the model. Returns the types of the parts that did not start over."""
    parts = parts_of(model)
    before = [(part, dict(_state(part)), _learnt(part)) for part in parts]
    kept = [p for p in parts if _is_frozen(p) and looks_fitted(p)]
    kept += [p for p in parts if _learnt(p) and _state(p).get("warm_start")]
    kept += [] if kept else _hoarders(model, fit)
    fit(model)
    after = {id(part): part for part in parts_of(model)}
    # A part whose like appears in fitting was only the pattern for a clone.
    cloned = {type(after[key]) for key in after.keys() - set(map(id, parts))}
    for part, state, learnt in before:
        # A small number or a name is the same object even when it is learnt anew.
        can_tell = any(
            not isinstance(value, (int, str)) and _is_filled(value) for value in learnt.values()
        )
        is_untouched = all(k in state and state[k] is v for k, v in _state(part).items())
        if can_tell and is_untouched and id(part) in after and type(part) not in cloned:
            kept.append(part)
    return [type(part).__name__ for part in kept]


def _is_filled(value: Any) -> bool:
    return not isinstance(value, (dict, list, set)) or bool(value)


def _hoarders(model: Any, fit: Callable[[Any], object]) -> list[Any]:
    """Parts whose `fit` adds to a store: a copy that starts with it empty ends with less."""
    if not any(_stores(part) for part in parts_of(model) if not _is_scikit_learns(part)):
        return []
    with suppress(Exception):  # the stores were settings that it needs
        full, emptied = deepcopy(model), deepcopy(model)
        # What a deep copy still shares is the caller's, and may not be emptied or fitted.
        if set(map(id, parts_of(emptied))) & set(map(id, parts_of(model))):
            return []
        stores = [
            (part, twin, name)
            for part, twin in zip(parts_of(full), parts_of(emptied))
            for name in _stores(part)
        ]
        for _, twin, name in stores:
            vars(twin)[name].clear()
        fit(full)
        fit(emptied)
        return [p for p, twin, name in stores if 0 < len(vars(twin)[name]) < len(vars(p)[name])]
    return []


def shared_parts(model: Any, other: Any) -> list[Any]:
    """The parts that are the very same objects in two models."""
    others = set(map(id, parts_of(other)))
    return [part for part in parts_of(model) if id(part) in others]


def carried_over(model: Any, shared: Iterable[Any], is_serial: bool) -> list[str]:
    """The types of the shared parts through which one fold can learn from another."""
    # scikit-learn's own parts start over, which is enough while one fold runs at a time.
    if is_serial and all(map(_is_scikit_learns, parts_of(model))):
        return []
    return [type(part).__name__ for part in shared if _learnt(part) or _stores(part)]
