"""Which parts of a model keep what they learnt before it was fitted here."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Container, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._inputs.arguments import quote
from ..errors import InputError
from . import probes
from .parts import (
    Snapshot,
    attributes,
    has_learnt,
    is_frozen,
    is_network,
    is_scikit_learns,
    learnt,
    parts_of,
    shows_training,
    weights_key,
    weights_of,
)
from .probes import Trial

# Through these, XGBoost, LightGBM and CatBoost also take the file of a model to train further.
_MODEL_FILES = ("xgb_model", "init_model")


class Kept(NamedTuple):
    """The names of the parts that kept what they had learnt."""

    undeclared: tuple[str, ...] = ()
    declared: tuple[str, ...] = ()


def read_pretrained(pretrained: Any) -> tuple[str, ...]:
    """The `pretrained=` argument, as the names of its parts. Names outlast copying."""
    names: list[str] = []
    given = pretrained if isinstance(pretrained, (list, tuple)) else [pretrained]
    for item in () if pretrained is None else given:
        is_file = isinstance(item, (str, os.PathLike)) and os.path.exists(item)
        found = [item] if is_file else parts_of(item)
        if not found:
            raise InputError(
                f"pretrained holds {quote(item)}, which is no model, network or model file. "
                "Pass the fitted parts themselves, as in pretrained=[encoder]."
            )
        names += map(_name, found)
    return tuple(names)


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
    model: Any, params: Mapping[str, Any], history: History, fit: Callable[[], object], trial: Trial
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
        kept += probes.hoarders(model, trial)
        # scikit-learn's own `fit` starts over, but a wrapper may call `partial_fit`.
        suspects = [*trained, *of_fitted]
        if not all(map(is_scikit_learns, parts)):
            suspects += [part for part in parts if id(part) in taught and weights_of(part)]
        suspects = [part for part in _distinct(suspects) if _name(part) not in history.declared]
        resumed = probes.resumed(model, suspects, trial) if suspects else []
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
    found, declared = Counter(map(_name, _distinct(kept))), Counter(history.declared)
    return Kept(undeclared=tuple(found - declared), declared=tuple(found & declared))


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
    model: Any, before: Mapping[int, Snapshot], taught: set[int], trained: list[Any], trial: Trial
) -> list[Any]:
    """The fitted parts that the model still holds, and that its fit passed by."""
    fixed = {id(network) for network in trained if not before[id(network)].has_changed()}

    def is_left(part: Any) -> bool:
        return id(part) in fixed or (id(part) in taught and not before[id(part)].reassigned())

    new_types = {type(part) for part in parts_of(model) if id(part) not in before}

    def is_template(part: Any) -> bool:
        is_cloned = type(part) in new_types and hasattr(part, "fit")
        return is_cloned and not probes.is_needed_fitted(model, part, trial)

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

        def carries(own: Snapshot) -> bool:
            if _name(own.part) in declared:  # it may fill a cache, but not be fine-tuned
                return own.has_moved()
            # One at a time, each fold has itself checked that these kinds of part start over.
            is_checked = is_serial and (is_network(own.part) or hasattr(own.part, "get_params"))
            return not is_checked and own.has_changed()

        return [_name(own.part) for own in self._shared.values() if carries(own)]
