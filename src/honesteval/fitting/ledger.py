"""The record of looks at test rows: in memory, and in a file if the user names one.

One ledger is one study. Every look in it counts, whichever rows it took, so a new split of the
same data never passes as unseen.
"""

from __future__ import annotations

import json
import os
import re
import struct
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, timezone
from itertools import starmap
from typing import BinaryIO, NamedTuple

from .._assessment.rows import Predictions
from .._figures import counted
from .._inputs.containers import plain
from .._inputs.labels import read_labels
from ..errors import InputError, LeakError
from ..findings import Finding, warning
from ..scores.class_scores import column_of

LEDGER_FORMAT = 1


# Each model's two hashes; or the number of a damaged line.
_Look = frozenset[tuple[str, str | None]] | int


class Fingerprint(NamedTuple):
    """One model on the test rows."""

    name: str
    look: str
    probabilities: str | None

    def matches(self, look: str, probabilities: str | None) -> bool:
        is_rescaled = probabilities and self.probabilities not in (None, probabilities)
        return look == self.look and not is_rescaled

    def to_dict(self) -> dict[str, str]:
        second = {"probabilities": self.probabilities} if self.probabilities else {}
        return {"look": self.look, **second, "name": self.name}


class Ledger:
    def __init__(self, path: str | os.PathLike[str] | None) -> None:
        if not isinstance(path, (str, os.PathLike, type(None))):
            raise InputError(f"ledger is {path!r}; give the path of a file, such as 'looks.jsonl'.")
        # Absolute, so that a change of directory cannot start a new ledger.
        self._path = None if path is None else os.path.abspath(os.path.expanduser(path))
        self._seen: set[_Look] = set()
        if self._path is not None:
            try:
                if os.path.exists(self._path):
                    open(self._path, "a+b").close()
                else:  # a study that never looks leaves no file
                    _check_writable(os.path.dirname(os.path.realpath(self._path)))
            except OSError as error:
                raise self._unwritable(error) from error

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(
            f"ledger is {self._path!r}, which cannot be written ({error.strerror}), so "
            "the test rows stay sealed. Create its folder, or mend its permissions."
        )

    def record(self, fingerprints: Sequence[Fingerprint], again: bool) -> int:
        """Admit a look at one model or two, or refuse it. Returns the distinct looks so far."""
        if self._path is None:
            self._seen = self._admit(self._seen, fingerprints, again)
            return len(self._seen)
        try:
            with open(self._path, "a+b") as file, _locked(file):
                self._seen = self._record_in(file, fingerprints, again)
        except OSError as error:
            raise self._unwritable(error) from error
        return len(self._seen)

    def _record_in(
        self, file: BinaryIO, fingerprints: Sequence[Fingerprint], again: bool
    ) -> set[_Look]:
        content = file.read()
        lines = enumerate(content.splitlines())
        stored = {_look_of(line, number) for number, line in lines if line.strip()}
        seen = self._admit(self._seen | stored, fingerprints, again)
        if not _has_had(stored, fingerprints):
            time = datetime.now(timezone.utc).isoformat(timespec="seconds")
            tested, *rival = (model.to_dict() for model in fingerprints)
            against = {"against": rival[0]} if rival else {}
            line = json.dumps({"format": LEDGER_FORMAT, **tested, "time": time, **against})
            after_torn_line = "\n" if content[-1:] not in (b"", b"\n") else ""
            file.write(f"{after_torn_line}{line}\n".encode())
            file.flush()
            os.fsync(file.fileno())
        return seen

    def _admit(
        self, seen: set[_Look], fingerprints: Sequence[Fingerprint], again: bool
    ) -> set[_Look]:
        if _has_had(seen, fingerprints):
            return seen
        if seen and not again:
            damaged = sum(isinstance(earlier, int) for earlier in seen)
            where = f" according to {self._path}" if self._path else ""
            where += f", counting {counted(damaged, 'damaged line')}" if damaged else ""
            raise LeakError(
                f"The test rows have had {counted(len(seen), 'look')}{where}, and this one "
                "differs. A choice made after a look flatters the result. If you only reran the "
                "same model, seed it (and use one thread) so that it predicts the same, and keep "
                "its split: other test rows may overlap those that were seen. Other data needs "
                "its own ledger. To look anyway, pass again=True; the report will say so."
            )
        return seen | {frozenset((model.look, model.probabilities) for model in fingerprints)}


def _has_had(looks: Iterable[_Look], fingerprints: Sequence[Fingerprint]) -> bool:
    """Whether one of the looks took in all these models."""
    whole = (look for look in looks if isinstance(look, frozenset))
    return any(all(any(starmap(model.matches, look)) for model in fingerprints) for look in whole)


def reused_rows(looks: int) -> list[Finding]:
    message = (
        f"The figures may be too good: this study has had {looks} different looks at test rows. "
        "If any look guided a choice, confirm the figures on new rows."
    )
    return [warning("reused-rows", message)] if looks > 1 else []


def hash_look(look: Predictions) -> str:
    """Ledgers store this: a later release must give the same look the same hash."""
    # Labels are numbered as they appear, so their type and spelling play no part.
    labels = read_labels([*look.truth, *(look.predicted or ())], "y").codes
    has_column = look.scores is not None and look.classes.is_binary
    return digest(
        struct.pack(f"<{len(look)}q", *look.positions),
        struct.pack(f"<{len(labels)}H", *labels),
        _rounded(plain(look.scores) if has_column else []),
    )


def hash_probabilities(look: Predictions) -> str | None:
    """Above two classes, the look's second hash. It too must be the same in later releases."""
    if look.scores is None or look.classes.is_binary:
        return None
    # Sorted, so that the order of the classes plays no part.
    columns = (column_of(look.scores, index) for index in range(len(look.classes.labels)))
    return digest(*sorted(digest(_rounded(plain(column))).encode() for column in columns))


def _rounded(scores: Sequence[float]) -> bytes:
    """Scores keep 24 bits: a seeded model's threads may sum in any order."""
    size = len(scores)
    bits = struct.unpack(f"<{size}Q", struct.pack(f"<{size}d", *(s + 0.0 for s in scores)))
    return struct.pack(f"<{size}Q", *((b + (1 << 28)) >> 29 for b in bits))


def _look_of(line: bytes, number: int) -> _Look:
    """A line's hashes. A damaged line counts as a look of its own, by its number."""
    try:
        entry = json.loads(line)
        models = [entry, entry["against"]] if "against" in entry else [entry]
        hashes = [(model["look"], model.get("probabilities")) for model in models]
    except (ValueError, KeyError, TypeError, RecursionError):
        return number
    is_whole = all(_is_hash(look) and (more is None or _is_hash(more)) for look, more in hashes)
    return frozenset(hashes) if is_whole else number


def _is_hash(value: object) -> bool:
    return isinstance(value, str) and re.fullmatch("[0-9a-f]{64}", value) is not None


def _check_writable(folder: str) -> None:
    """Not by `tempfile`, which on Windows retries for ever where writing is denied."""
    probe = os.path.join(folder, f".honesteval-{os.urandom(8).hex()}")
    open(probe, "xb").close()
    with suppress(OSError):  # a folder may allow new files and no deleting
        os.remove(probe)


@contextmanager
def _locked(file: BinaryIO) -> Iterator[None]:
    """Wait for other processes, and go to the start of the file."""
    file.seek(0)
    if sys.platform == "win32":
        import msvcrt

        try:
            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)  # it tries for 10 seconds
        except OSError as error:
            raise InputError(
                f"ledger is {file.name!r}, which is busy: another process has it locked. The "
                "test rows stay sealed. Call test() again when that process is done."
            ) from error
        try:
            yield
        finally:
            file.seek(0)  # the byte to unlock is the one at the file's position
            msvcrt.locking(file.fileno(), msvcrt.LK_UNLCK, 1)
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)  # closing the file unlocks it
        yield


def digest(*parts: bytes) -> str:
    """SHA-256 of the parts, each after its length. Ledgers store it: keep it as is."""
    from hashlib import sha256  # slow to import, and most programs never need it

    state = sha256()
    for part in parts:
        state.update(len(part).to_bytes(8, "little"))
        state.update(part)
    return state.hexdigest()
