"""Data as CSV and JSON, and writing a file wholly or not at all."""

from __future__ import annotations

import csv
import errno
import io
import json
import os
import re
from contextlib import suppress
from typing import Any


def to_json(data: dict[str, Any]) -> str:
    return json.dumps(data, indent=2, allow_nan=False)


def to_csv(records: list[dict[str, Any]]) -> str:
    names = list(dict.fromkeys(name for record in records for name in record))
    rows = (names, *(map(record.get, names) for record in records))
    csv.writer(file := io.StringIO()).writerows(map(_csv_cell, row) for row in rows)
    return file.getvalue()


def _csv_cell(value: object) -> str:
    """Empty if undefined, and after an apostrophe if a spreadsheet would run it."""
    text = "" if value is None or value != value else str(value)
    is_formula = re.match(r"(?!-\d*\.?\d+$)\s*[-=+@]", text) and not isinstance(value, float)
    return f"'{text}" if is_formula else text


def write_whole(path: str | os.PathLike[str], text: str) -> None:
    # UTF-8 has no lone surrogates, so they are spelled out, as `visible` spells them.
    content = text.encode(errors="backslashreplace")
    target = os.path.realpath(os.path.expanduser(path))
    draft = os.path.join(os.path.dirname(target), f".{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            mode = os.stat(target).st_mode
            # Renaming ignores the file's permissions, and to root every file is writable.
            if not (mode & 0o222 and os.access(target, os.W_OK)):
                raise PermissionError(errno.EACCES, "The file is read-only")
            os.chmod(draft, mode)
        os.replace(draft, target)
    except OSError as error:
        error.filename = os.fspath(path)
        raise
    finally:
        with suppress(OSError):
            os.remove(draft)
