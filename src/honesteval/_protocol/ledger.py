"""The record of looks at test rows: in memory, and in a file if the user names one."""

from __future__ import annotations

import json
import os
import struct
import sys
from collections.abc import Hashable
from datetime import datetime, timezone
from typing import BinaryIO

from .._core.digest import digest
from .._core.predictions import Predictions
from .._inputs.columns import plain
from .._inputs.labels import read_labels
from ..errors import InputError, LeakError

FORMAT = 1


class Ledger:
    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        if not isinstance(path, (str, os.PathLike, type(None))):
            raise InputError(f"ledger is {path!r}; give the path of a file, such as 'looks.jsonl'.")
        # Absolute, so that a change of directory cannot start a new ledger.
        self._path = None if path is None else os.path.abspath(os.path.expanduser(path))
        self._seen: set[Hashable] = set()
        if self._path is not None:
            try:
                if os.path.exists(self._path):
                    open(self._path, "a+b").close()
                else:  # tried beside it, as a study that never looks leaves no file
                    from tempfile import TemporaryFile  # slow to import

                    TemporaryFile(dir=os.path.dirname(os.path.realpath(self._path))).close()
            except OSError as error:
                raise self._unwritable(error) from error

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(
            f"ledger is {self._path!r}, which cannot be written ({error.strerror}), so "
            "the test rows stay sealed. Create its folder, or mend its permissions."
        )

    def record(self, look: str, name: str, again: bool, formerly: str | None = None) -> int:
        """Admit a look or refuse it. Returns the number of distinct looks so far.

        `formerly` is the hash that an earlier release gave the same model on these rows.
        """
        if self._path is None:
            seen = self._admit(self._seen, look, again)
        else:
            try:
                with open(self._path, "a+b") as file:
                    seen = self._record_in(file, look, name, again, formerly)
            except OSError as error:
                raise self._unwritable(error) from error
        self._seen = seen
        return len(seen)

    def _record_in(
        self, file: BinaryIO, look: str, name: str, again: bool, formerly: str | None
    ) -> set[Hashable]:
        _lock(file)
        content = file.read()
        lines = enumerate(content.splitlines())
        stored = {_look_of(line, number) for number, line in lines if line.strip()}
        look = formerly if formerly and formerly in stored and look not in stored else look
        seen = self._admit(self._seen | stored, look, again)
        if look not in stored:
            time = datetime.now(timezone.utc).isoformat(timespec="seconds")
            line = json.dumps({"format": FORMAT, "look": look, "name": name, "time": time})
            after_torn_line = "\n" if content[-1:] not in (b"", b"\n") else ""
            file.write(f"{after_torn_line}{line}\n".encode())
            file.flush()
            os.fsync(file.fileno())
        return seen

    def _admit(self, seen: set[Hashable], look: str, again: bool) -> set[Hashable]:
        if seen and look not in seen and not again:
            damaged = sum(isinstance(earlier, int) for earlier in seen)
            where = f" according to {self._path}" if self._path else ""
            where += f", counting {damaged} damaged line(s)" if damaged else ""
            raise LeakError(
                f"The test rows have had {len(seen)} look(s){where}, and this one differs. A "
                "choice made after a look flatters the result. If you only reran the same model, "
                "seed it (and use one thread) so that it predicts the same. To look anyway, "
                "pass again=True; the report will say so."
            )
        return seen | {look}


def hash_look(look: Predictions) -> str:
    """Ledgers store this: a later release must give the same look the same hash."""
    # Labels are numbered as they appear, so their type and spelling play no part.
    labels = read_labels([*look.truth, *(look.answers or ())], "y").codes
    values = [] if look.scores is None else [score + 0.0 for score in plain(look.scores)]
    # Scores keep 24 bits: a seeded model's threads may sum in any order.
    bits = struct.unpack(f"<{len(values)}Q", struct.pack(f"<{len(values)}d", *values))
    return digest(
        struct.pack(f"<{len(look)}q", *look.positions),
        struct.pack(f"<{len(labels)}H", *labels),
        struct.pack(f"<{len(bits)}Q", *((b + (1 << 28)) >> 29 for b in bits)),
    )


def _look_of(line: bytes, number: int) -> Hashable:
    """A line's hash. A damaged line counts as a look of its own, by its number."""
    try:
        look = json.loads(line)["look"]
    except (ValueError, KeyError, TypeError):
        return number
    return look if isinstance(look, str) else number


def _lock(file: BinaryIO) -> None:
    """Wait for other processes, and go to the start. Closing the file unlocks it."""
    file.seek(0)
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)
