"""Trial fits on altered copies of a model, which show whether it relies on earlier learning."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from copy import deepcopy
from math import isnan, nan
from threading import current_thread, main_thread
from typing import Any, NamedTuple
from warnings import catch_warnings, simplefilter

from .parts import (
    Snapshot,
    is_network,
    is_scikit_learns,
    parts_of,
    sample_of,
    stores,
    weights_key,
    weights_of,
)


class Trial(NamedTuple):
    """Two ways to fit a copy of the model and have it predict."""

    on_few_rows: Callable[[Any], object]
    on_all_rows: Callable[[Any], object]


def _copy_of(model: Any, twins: dict[int, Any]) -> Any:
    """A copy that is safe to alter, or None. `twins` maps each part's id to its place in it."""
    with suppress(Exception):
        copied = deepcopy(model, twins)
        # What a deep copy still shares is the caller's, and may not be altered or fitted.
        if set(map(id, parts_of(copied))).isdisjoint(map(id, parts_of(model))):
            _pair_networks(model, copied, twins)
            return copied
    return None


def _pair_networks(model: Any, copied: Any, twins: dict[int, Any]) -> None:
    """skorch copies its network by pickling, which leaves it out of `twins`."""
    by_key = {weights_key(part): part for part in parts_of(copied) if is_network(part)}
    for part in filter(is_network, parts_of(model)):
        if id(part) not in twins and (key := weights_key(part)) in by_key:
            twins[id(part)] = by_key[key]


def _succeeds(fit: Callable[[Any], object], model: Any) -> bool:
    with suppress(Exception), ExitStack() as stack:
        if current_thread() is main_thread():  # several threads would garble the filters
            stack.enter_context(catch_warnings())
            simplefilter("ignore")
        fit(model)
        return True
    return False


def is_needed_fitted(model: Any, part: Any, trial: Trial) -> bool:
    """Whether the model fails once the part is unfitted. A template for clones is not needed."""
    for fit in trial:
        try:
            clone = getattr(part, "__sklearn_clone__", None)
            unfitted = clone() if clone else type(part)(**part.get_params())
        except Exception:
            return False
        copied = _copy_of(model, {id(part): unfitted})
        if copied is None or _succeeds(fit, copied):
            return False
    return True


def resumed(model: Any, suspects: Sequence[Any], trial: Trial) -> list[Any] | None:
    """The suspects whose weights the fit trains further, or None if no copy can be tried.

    In a copy, their weights are set to NaN, which only a fit that starts over gets rid of.
    """
    for fit in trial:
        twins: dict[int, Any] = {}
        control = _copy_of(model, twins)
        if control is None:
            return None
        before = [(part, Snapshot(twins[id(part)])) for part in suspects if id(part) in twins]
        if _succeeds(fit, control):
            moved = [part for part, twin in before if twin.has_changed()]
            lost = {id(part) for part, twin in before if _holds_nan(twin.part)}
            return _spreading_nan(model, [part for part in moved if id(part) not in lost], fit)
    return None


def _spreading_nan(model: Any, moved: list[Any], fit: Callable[[Any], object]) -> list[Any] | None:
    twins: dict[int, Any] = {}
    copied = _copy_of(model, twins) if moved else None
    try:
        for part in moved:
            for weights in weights_of(twins[id(part)]):
                (weights.fill_ if is_network(part) else weights.fill)(nan)
    except Exception:
        return None
    if not moved or not _succeeds(fit, copied):
        return moved
    return [part for part in moved if _holds_nan(twins[id(part)])]


def _holds_nan(part: Any) -> bool:
    return any(sample and all(map(isnan, sample)) for sample in map(sample_of, weights_of(part)))


def hoarders(model: Any, trial: Trial) -> list[Any]:
    """Parts whose `fit` adds to a store: a copy that starts with it empty ends with less."""
    holders = [part for part in parts_of(model) if stores(part) and not is_network(part)]
    if all(map(is_scikit_learns, holders)):
        return []
    for fit in trial:
        full: dict[int, Any] = {}
        emptied: dict[int, Any] = {}
        copies = [_copy_of(model, full), _copy_of(model, emptied)]
        if any(copied is None for copied in copies):
            return []
        held = [(part, name) for part in holders if id(part) in full for name in stores(part)]
        with suppress(Exception):
            for part, name in held:
                vars(emptied[id(part)])[name].clear()
            if not _succeeds(fit, copies[0]):
                continue
            if not _succeeds(fit, copies[1]):  # the stores were settings that it needs
                return []
            return [
                part
                for part, name in held
                if 0 < len(vars(emptied[id(part)])[name]) < len(vars(full[id(part)])[name])
            ]
    return []
