"""A model as the user gave it, with the arguments for fitting it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from .models import fresh_copy, is_factory
from .parts import attributes
from .prefitted import History

_LONGEST_SETTINGS = 1000


class Attempt(NamedTuple):
    """What one fit needs. It holds no factory, so it pickles if the model does."""

    model: Any
    params: Mapping[str, Any]
    history: History


class Recipe:
    """Makes a fresh model for each fit.

    `settings` is the model's `repr`. For a factory it is that of its first product.
    """

    def __init__(self, model: Any, params: Mapping[str, Any], pretrained: tuple[str, ...]) -> None:
        self._model, self._params, self._pretrained = model, params, pretrained
        self.settings = ""

    @property
    def name(self) -> str:
        model = self._model
        name = getattr(model, "__name__", "") if is_factory(model) else type(model).__name__
        return name if name.isidentifier() else "model"

    def attempt(self, who: str, in_use: Iterable[object]) -> Attempt:
        made = fresh_copy(self._model, who, in_use)
        given = made if is_factory(self._model) else self._model
        self.settings = self.settings or settings_of(given)
        return Attempt(made, self._params, History.of(given, self._pretrained))


def settings_of(model: Any) -> str:
    """The model's `repr`, on one line and of bounded length."""
    text = f"{type(model).__name__}(...)"
    with suppress(Exception):
        has_own_repr = any("__repr__" in vars(own) for own in type(model).__mro__[:-1])
        text = repr(model) if has_own_repr else _plain_settings(model)
    text = " ".join(filter(None, map(str.strip, text.splitlines())))
    return text if len(text) <= _LONGEST_SETTINGS else f"{text[: _LONGEST_SETTINGS - 3]}..."


def _plain_settings(model: Any) -> str:
    """In place of Python's own `repr`, which is an address that differs in every run."""
    settings = (
        f"{name}={value!r}" if isinstance(value, (int, float, str, type(None))) else f"{name}=..."
        for name, value in attributes(model).items()
        if "_" not in (name[0], name[-1])
    )
    return f"{type(model).__name__}({', '.join(settings)})"
