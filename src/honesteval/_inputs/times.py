"""Times: numbers, dates or ISO 8601 text, read as their rank in time."""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta, timezone
from typing import Any

from ..errors import InputError
from .arguments import quote, to_number
from .labels import read_labels

# Parsed here because what `fromisoformat` accepts differs between Python versions.
_ISO = r"""(?x)
    (\d{4}) (?: (?=-|\d{4}) -?(\d\d) (?: -?(\d\d)
    (?: [Tt\ ](\d\d) (?: :?(\d\d) (?: :?(\d\d) (?: [.,](\d+) )? )? )?
    \ ?( [Zz] | UTC | [+-]\d\d (?: :?\d\d )? )? )? )? )?
"""


def read_times(times: Any) -> list[int]:
    """Each row's rank among the distinct times; equal instants share a rank."""
    coded = read_labels(times, "times", limit=float("inf"))
    keys = list(map(_sort_key, coded.values))
    for code, key in enumerate(keys):
        if key is not None and keys[0] is not None and key[0] == keys[0][0]:
            continue
        found = f"{quote(coded.values[code])} at row {coded.codes.index(code)}"
        if key is None:
            raise InputError(
                f"times holds {found}, which has no sure order. Give numbers, dates "
                "or ISO 8601 text such as '2024-02-01', or parse it first with "
                "datetime.strptime."
            )
        raise InputError(
            f"times holds {quote(coded.values[0])} at row 0 and {found}, which cannot "
            "be ordered. Use one kind of time, with a time zone on all rows or none."
        )
    distinct: list[Any] = list(dict.fromkeys(keys))
    rank_of = {key: rank for rank, key in enumerate(sorted(distinct))}
    ranks = list(map(rank_of.__getitem__, keys))
    return list(map(ranks.__getitem__, coded.codes))


def _sort_key(time: Any) -> tuple[Any, ...] | None:
    """The kind of time, then what orders it within that kind."""
    decimals = ""
    if isinstance(time, str):
        time, decimals = _parse(time.strip())
    elif hasattr(time, "to_timestamp"):  # a pandas Period
        time = time.to_timestamp()
    if isinstance(time, datetime):
        if time.utcoffset() is None:
            return "local", time, decimals
        return "zoned", time.astimezone(timezone.utc), decimals
    if isinstance(time, date):
        return "local", datetime(time.year, time.month, time.day), ""
    if isinstance(time, timedelta):
        return "duration", time
    number = to_number(time)
    return ("number", time) if number == number else None


def _parse(text: str) -> tuple[datetime | None, str]:
    """The time, and any digits finer than a microsecond."""
    match = re.fullmatch(_ISO, text)
    if not match:
        return None, ""
    year, month, day, hour, minute, second, decimals, zone = match.groups("")
    # Digits alone, such as "01022024", could as well be day first.
    if "-" not in text[:5] and not "1800" <= year <= "2200":
        return None, ""
    try:
        time = datetime(
            int(year), int(month or 1), int(day or 1), int(hour or 0), int(minute or 0),
            int(second or 0), int(decimals[:6].ljust(6, "0")), _zone(zone),
        )  # fmt: skip
    except ValueError:
        return None, ""
    return time, decimals[6:].rstrip("0")


def _zone(text: str) -> timezone | None:
    if not text:
        return None
    if text.isalpha():
        return timezone.utc
    offset = timedelta(hours=int(text[1:3]), minutes=int(text[3:].lstrip(":") or 0))
    return timezone(-offset if text[0] == "-" else offset)
