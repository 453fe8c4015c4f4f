"""Equality for results, whose figures may be undefined, and fingerprints of rows."""

from __future__ import annotations


class Value:
    """For a dataclass with `eq=False`. Undefined equals undefined, so a copy is equal."""

    def _key(self) -> tuple[object, ...]:
        declared = getattr(self, "__dataclass_fields__", {}).values()
        fields = (getattr(self, field.name) for field in declared if field.compare)
        return tuple(None if isinstance(v, float) and v != v else v for v in fields)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, type(self)):
            return NotImplemented
        return self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())


def settle(frozen: object, **fields: object) -> None:
    """Set a frozen dataclass's fields to their checked values, while it is being made."""
    vars(frozen).update(fields)


def digest(*parts: bytes) -> str:
    """SHA-256 of the parts, each after its length. Ledgers store it: keep it as is."""
    from hashlib import sha256  # slow to import, and most programs never need it

    state = sha256()
    for part in parts:
        state.update(len(part).to_bytes(8, "little"))
        state.update(part)
    return state.hexdigest()
