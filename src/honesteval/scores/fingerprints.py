"""Fingerprints of rows."""

from __future__ import annotations


def digest(*parts: bytes) -> str:
    """SHA-256 of the parts, each after its length. Ledgers store it: keep it as is."""
    from hashlib import sha256  # slow to import, and most programs never need it

    state = sha256()
    for part in parts:
        state.update(len(part).to_bytes(8, "little"))
        state.update(part)
    return state.hexdigest()
