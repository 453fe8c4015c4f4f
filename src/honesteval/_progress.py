"""A one-line count of finished steps, on standard error."""

from __future__ import annotations

import sys
from contextlib import suppress
from time import monotonic

_PATIENCE_SECONDS = 1.0


class Progress:
    """Unless told otherwise, it shows only for long runs that someone is watching."""

    def __init__(self, wanted: bool | None, total: int, step: str) -> None:
        stream = sys.stderr
        is_watched = type(stream).__module__.startswith("ipykernel")
        with suppress(AttributeError, ValueError):  # a logger stands in, or it is closed
            is_watched = is_watched or stream.isatty()
        self._is_on = is_watched if wanted is None else wanted
        self._quiet_seconds = _PATIENCE_SECONDS if wanted is None else 0.0
        self._step = step
        self._total, self._start, self._has_shown = total, monotonic(), False

    def update(self, done: int) -> None:
        seconds = monotonic() - self._start
        if self._is_on and seconds >= self._quiet_seconds:
            self._has_shown = True
            _write(f"\r{self._step} {done}/{self._total} done, {seconds:.0f} s")

    def close(self) -> None:
        if self._has_shown:
            _write("\n")


def _write(text: str) -> None:
    with suppress(AttributeError, ValueError):
        sys.stderr.write(text)
        sys.stderr.flush()
