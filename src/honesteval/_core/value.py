"""The base of every result: a frozen dataclass at a fraction of the import time."""

from __future__ import annotations

import sys
from typing import Any, ClassVar

if sys.version_info >= (3, 11):
    from typing import dataclass_transform
else:

    def dataclass_transform(**_: object) -> Any:
        return lambda cls: cls


@dataclass_transform(frozen_default=True)
class Frozen:
    """Annotated attributes become fields, set once and compared by value."""

    _fields: ClassVar[tuple[str, ...]] = ()

    def __init_subclass__(cls) -> None:
        cls._fields = (*cls._fields, *cls.__annotations__)

    def __init__(self, *values: object, **named: object) -> None:
        vars(self).update(zip(self._fields, values), **named)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__name__} is immutable")

    def _key(self) -> tuple[object, ...]:
        # Undefined equals undefined here, so that a result equals its own copy.
        values = (getattr(self, name) for name in self._fields)
        return tuple(None if isinstance(v, float) and v != v else v for v in values)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __repr__(self) -> str:
        public = (name for name in self._fields if not name.startswith("_"))
        fields = ", ".join(f"{name}={getattr(self, name)!r}" for name in public)
        return f"{type(self).__name__}({fields})"
