"""Which parts of a model keep what they learnt before it was fitted here.

Some parts say so themselves. The others show it in trial fits on altered copies of the model.
"""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from contextlib import ExitStack, suppress
from copy import deepcopy
from dataclasses import dataclass
from itertools import chain
from math import isnan, nan
from threading import current_thread, main_thread
from typing import Any, NamedTuple
from warnings import catch_warnings, simplefilter

from .._inputs.arguments import quote
from ..errors import InputError
from ..findings import Finding, note, warning
from .model_parts import (
    Snapshot,
    attributes,
    has_learnt,
    is_frozen,
    is_network,
    is_scikit_learns,
    learnt,
    parts_of,
    sample_of,
    shows_training,
    stores,
    weights_key,
    weights_of,
)

# Through these, XGBoost, LightGBM and CatBoost also take the file of a model to train further.
_MODEL_FILES = ("xgb_model", "init_model")


class Kept(NamedTuple):
    """The names of the parts that kept what they had learnt."""

    undeclared: tuple[str, ...] = ()
    declared: tuple[str, ...] = ()


class TrialFits(NamedTuple):
    """Two ways to fit a copy of the model and have it predict."""

    on_few_rows: Callable[[Any], object]
    on_all_rows: Callable[[Any], object]


def read_pretrained(pretrained: Any) -> tuple[str, ...]:
    """The `pretrained=` argument, as the names of its parts. Names outlast copying."""
    names: list[str] = []
    given = pretrained if isinstance(pretrained, (list, tuple)) else [pretrained]
    for item in () if pretrained is None else given:
        is_file = isinstance(item, (str, os.PathLike)) and os.path.exists(item)
        parts = [item] if is_file else parts_of(item)
        if not parts:
            raise InputError(
                f"pretrained holds {quote(item)}, which is no model, network or model file. "
                "Pass the fitted parts themselves, as in pretrained=[encoder]."
            )
        names += map(_name, parts)
    return tuple(names)


def added_fitted() -> list[Finding]:
    message = (
        "The model was added with fitted=True. These figures hold only if it learnt from "
        "no validation or test row."
    )
    return [note("prefitted", message)]


def prefitted(kept: Iterable[Kept], shared: Iterable[str] = ()) -> list[Finding]:
    """`kept` has an item for each fit. `shared` names the parts that several folds trained."""
    undeclared, declared = (
        ", ".join(dict.fromkeys(chain.from_iterable(names))) for names in zip(*kept)
    )
    if names := ", ".join(dict.fromkeys(shared)):
        message = (
            f"The figures may be too good: the folds train one and the same {names}, so a fold "
            "can learn its test rows from another fold. Build every part anew for each model."
        )
        return [warning("prefitted", message)]
    if undeclared:
        message = (
            "The figures may be too good: the model keeps what it learnt before this fit, in "
            f"{undeclared}, and that may include test rows. Build every part anew and unfitted, "
            "or pass a part that learnt from other data as pretrained=[part]. For a model "
            "fitted on study.train alone, use study.add(..., fitted=True)."
        )
        return [warning("prefitted", message)]
    message = (
        f"Declared as pretrained: {declared}. These figures hold only if that training used no "
        "validation or test row."
    )
    return [note("prefitted", message)] if declared else []


def _name(part: Any) -> str:
    return repr(os.fspath(part)) if isinstance(part, (str, os.PathLike)) else type(part).__name__


@dataclass(frozen=True, kw_only=True)
class History:
    """What is known of a model's past and cannot be read from its copy.

    A copy of a network has its weights and no sign of training, so networks go by their keys.
    """

    declared: tuple[str, ...] = ()
    trained_networks: frozenset[str] = frozenset()
    # The networks of a model that was given fitted. Its fit may have trained them, or not.
    networks_of_fitted: frozenset[str] = frozenset()

    @classmethod
    def of(cls, given: Any, declared: tuple[str, ...]) -> History:
        networks = [part for part in parts_of(given) if is_network(part) and weights_of(part)]
        holders = filter(learnt, parts_of(given)) if networks else ()
        of_fitted = [part for part in parts_of(list(holders)) if is_network(part)]
        return cls(
            declared=declared,
            trained_networks=frozenset(map(weights_key, filter(shows_training, networks))),
            networks_of_fitted=frozenset(map(weights_key, of_fitted)),
        )


def fit_and_find_kept(
    model: Any,
    params: Mapping[str, Any],
    history: History,
    fit: Callable[[], object],
    trial: TrialFits,
) -> Kept:
    """Fit the model, and name the parts that did not start over."""
    parts = parts_of(model)
    before = {id(part): Snapshot(part) for part in parts}
    taught = {id(part) for part in parts if has_learnt(part)}
    networks = [(part, weights_key(part)) for part in parts if is_network(part)]
    trained = [part for part, key in networks if key in history.trained_networks]
    of_fitted = [part for part, key in networks if key in history.networks_of_fitted]

    kept = [*_in_params(params), *_told_to_keep(parts)]
    if not _sort_out(kept, history).undeclared:
        kept += _hoarders(model, trial)
        # scikit-learn's own `fit` starts over, but a wrapper may call `partial_fit`.
        suspects = [*trained, *of_fitted]
        if not all(map(is_scikit_learns, parts)):
            suspects += [part for part in parts if id(part) in taught and weights_of(part)]
        suspects = [part for part in _distinct(suspects) if _name(part) not in history.declared]
        resumed = _resumed(model, suspects, trial) if suspects else []
        kept += trained if resumed is None else resumed
    fit()
    if taught or trained:
        kept += _left_as_they_were(model, before, taught, trained, trial)
    kept += [part for part in trained if _name(part) in history.declared]
    return _sort_out(kept, history)


def _distinct(parts: Iterable[Any]) -> list[Any]:
    return list({id(part): part for part in parts}.values())


def _sort_out(kept: Iterable[Any], history: History) -> Kept:
    """A declared part excuses one part of its type, so that a second is still reported."""
    names, declared = Counter(map(_name, _distinct(kept))), Counter(history.declared)
    return Kept(undeclared=tuple(names - declared), declared=tuple(names & declared))


def _learners_in(item: Any) -> list[Any]:
    """The outermost parts that have learnt something."""
    parts = parts_of(item, stop_at=has_learnt)
    return [p for p in parts if has_learnt(p) or (is_network(p) and shows_training(p))]


def _in_params(params: Mapping[str, Any]) -> list[Any]:
    """No copy resets what is handed to `fit`."""
    files = [
        value
        for name, value in params.items()
        if str(name).endswith(_MODEL_FILES) and isinstance(value, (str, os.PathLike))
    ]
    return [*files, *_learners_in(list(params.values()))]


def _told_to_keep(parts: Iterable[Any]) -> list[Any]:
    kept = []
    for part in parts:
        if is_frozen(part):
            kept += _learners_in(part)
        elif attributes(part).get("warm_start") and (learnt(part) or has_learnt(part)):
            kept.append(part)
    return kept


def _left_as_they_were(
    model: Any,
    before: Mapping[int, Snapshot],
    taught: set[int],
    trained: list[Any],
    trial: TrialFits,
) -> list[Any]:
    """The fitted parts that the model still holds, and that its fit passed by."""
    fixed = {id(network) for network in trained if not before[id(network)].has_changed()}

    def is_left(part: Any) -> bool:
        return id(part) in fixed or (id(part) in taught and not before[id(part)].reassigned())

    new_types = {type(part) for part in parts_of(model) if id(part) not in before}

    def is_template(part: Any) -> bool:
        is_cloned = type(part) in new_types and hasattr(part, "fit")
        return is_cloned and not _is_needed_fitted(model, part, trial)

    return [p for p in parts_of(model, stop_at=is_left) if is_left(p) and not is_template(p)]


class SharedParts:
    """The parts that are the very same objects in the models of several folds."""

    def __init__(self) -> None:
        self._previous: dict[int, Any] = {}
        self._shared: dict[int, Snapshot] = {}

    def note(self, model: Any) -> None:
        """Take in the next fold's model, before it is fitted."""
        parts = {id(part): part for part in parts_of(model)}
        for key, part in parts.items():
            if key in self._previous and key not in self._shared:
                self._shared[key] = Snapshot(part)
        self._previous = parts

    def carried_over(self, declared: Container[str], is_serial: bool) -> list[str]:
        """The names of those through which one fold can learn from another."""

        def carries(shared: Snapshot) -> bool:
            if _name(shared.part) in declared:  # it may fill a cache, but not be fine-tuned
                return shared.has_moved()
            # One at a time, each fold has itself checked that these kinds of part start over.
            is_checked = is_serial and (
                is_network(shared.part) or hasattr(shared.part, "get_params")
            )
            return not is_checked and shared.has_changed()

        return [_name(shared.part) for shared in self._shared.values() if carries(shared)]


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


def _is_needed_fitted(model: Any, part: Any, trial: TrialFits) -> bool:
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


def _resumed(model: Any, suspects: Sequence[Any], trial: TrialFits) -> list[Any] | None:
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


def _hoarders(model: Any, trial: TrialFits) -> list[Any]:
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
