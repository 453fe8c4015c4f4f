"""Figures for an experiment tracker, each under a key of its own that MLflow takes."""

from __future__ import annotations

import re
import sys
from collections import Counter
from collections.abc import Callable, Iterable
from posixpath import normpath
from zlib import crc32

from ..intervals import Estimate
from ..result import Key

_LONGEST = 250
# On Windows, MLflow takes no colon.
_ALLOWED = re.compile(r"[\w./ -]+" if sys.platform == "win32" else r"[\w./ :-]+")
# These signs often are all that tells two names apart.
_SIGNS = str.maketrans({"+": " plus ", "<": " lt ", ">": " gt ", "%": " pct "})


def flattened(
    estimates: Iterable[tuple[Key, Estimate]], figures: Iterable[tuple[Key, float]], prefix: str
) -> dict[str, float]:
    """Each estimate with its limits, then the other figures."""
    entries = [
        ((*path[:-1], path[-1] + suffix), figure)
        for path, estimate in estimates
        for suffix, figure in (
            ("", estimate.value),
            ("_low", estimate.low),
            ("_high", estimate.high),
        )
    ]
    entries += figures
    if not _is_allowed(f"{prefix}x"):
        prefix = f"{_tidy(prefix)[:100]}_"
    keys = _keys([path for path, _ in entries], prefix)
    return {key: float(value) for key, (_, value) in zip(keys, entries)}


def _keys(paths: list[Key], prefix: str) -> list[str]:
    """For each path, its plainest spelling that is allowed and could be no other's."""
    spellings: list[Callable[[Key], str]] = [
        "_".join,
        lambda path: "_".join(map(_tidy, path)),
        lambda path: ".".join(map(_tidy, path)),
    ]
    keys: dict[int, str] = {}
    for spell in spellings:
        wanted = {n: prefix + spell(path) for n, path in enumerate(paths) if n not in keys}
        uses = Counter([*wanted.values(), *keys.values()])
        keys |= {n: key for n, key in wanted.items() if uses[key] == 1 and _is_allowed(key)}
    taken = set(keys.values())
    for number, path in enumerate(paths):
        if number not in keys:
            # A checksum, unlike a running number, is the same in every run.
            stem = (prefix + _tidy(path[0]))[:150]
            key = f"{stem}_{crc32(ascii(path[:-1]).encode()):08x}_{_tidy(path[-1])[-60:]}"
            while key in taken:
                key += "_"
            keys[number] = key
            taken.add(key)
    return [keys[number] for number in range(len(paths))]


def _is_allowed(key: str) -> bool:
    is_plain_path = normpath(key) == key and not key.startswith(("/", ".."))
    return bool(_ALLOWED.fullmatch(key)) and is_plain_path and len(key) <= _LONGEST


def _tidy(name: str) -> str:
    words = re.findall(r"[\w.-]+", re.sub("([<>])=", r"\1 eq ", name).translate(_SIGNS))
    return re.sub(r"^\.+", "_", "_".join(words)) or "_"
