"""Times: numbers, dates or ISO 8601 text, read as their rank in time.

An ordered category is ranked in its declared order.
"""

from __future__ import annotations

import re
from datetime import date, datetime, timedelta, timezone
from fractions import Fraction
from itertools import pairwise
from typing import Any, NamedTuple

from ..errors import InputError
from .arguments import quote, to_number
from .columns import is_missing
from .containers import declared_order, plain
from .labels import Coded, Label, read_labels

# Parsed here because what `fromisoformat` accepts differs between Python versions.
_ISO = r"""(?x)
    (\d{4}) (?: (?=-|\d{4}) -?(\d\d) (?: -?(\d\d)
    (?: [Tt\ ](\d\d) (?: :?(\d\d) (?: :?(\d\d) (?: [.,](\d+) )? )? )?
    \ ?( [Zz] | UTC | [+-]\d\d (?: :?\d\d )? )? )? )? )?
"""


_MICROSECOND = timedelta(microseconds=1)
_CUT_OFFS = {
    "local": "a date or ISO 8601 text without a time zone, such as '2025-01-01'",
    "zoned": "a time with its zone, such as '2025-01-01T00:00Z'",
    "duration": "a timedelta",
    "number": "a share, such as 0.2",
}


class Times(NamedTuple):
    """Each row's rank among the distinct `instants`, which are nanoseconds or plain numbers."""

    kind: str
    instants: list[Any]
    ranks: list[int]
    # If only a declared order ranks the times, its values. The instants are positions in it.
    categories: list[Label] | None = None

    def read_cut_off(self, value: Any, name: str) -> Any:
        """One more time, on the scale of the instants."""
        if self.categories is not None:
            if plain(value) in self.categories:
                return self.categories.index(plain(value))
            raise InputError(
                f"{name} is {quote(value)}; for these times, give a share, such as 0.2, or one "
                "of their categories."
            )
        key = _sort_key(plain(value))
        if key is None or key[0] != self.kind:
            way_out = _CUT_OFFS[self.kind]
            raise InputError(f"{name} is {quote(value)}; for these times, give {way_out}.")
        return key[1]

    def read_gap(self, value: Any) -> float:
        """A length of time, on the scale of the instants."""
        kind, length = _sort_key(0 if value is None else plain(value)) or ("", -1)
        if length != 0 and self.categories is not None:
            raise InputError(
                "gap needs distances, and times holds ordered categories, which have none. Give "
                "dates or numbers as times, such as each category's position."
            )
        wanted = "number" if self.kind == "number" else "duration"
        if length != 0 and not (kind == wanted and length > 0):
            way_out = "a number" if wanted == "number" else "a timedelta"
            raise InputError(
                f"gap is {quote(value)}; for these times, give {way_out} of 0 or more."
            )
        return to_number(length)


def read_times(times: Any) -> Times:
    """Rank the rows in time; equal instants share a rank."""
    coded = read_labels(times, "times", limit=float("inf"))
    keys: list[Any] = list(map(_sort_key, coded.values))
    categories = None
    if order := declared_order(times):
        declared = read_labels(order, "times", limit=float("inf")).values
        if not _are_rising(declared):  # dates in their natural order keep their distances
            categories = declared
            position_of = {value: position for position, value in enumerate(declared)}
            keys = [("category", position_of[value]) for value in coded.values]
    _check_one_kind(keys, coded)
    instants = sorted(dict.fromkeys(instant for _, instant in keys))
    rank_of = {instant: rank for rank, instant in enumerate(instants)}
    ranks = [rank_of[instant] for _, instant in keys]
    kind = keys[0][0] if keys else ""
    return Times(kind, instants, list(map(ranks.__getitem__, coded.codes)), categories)


def _are_rising(times: list[Label]) -> bool:
    """Whether they are times of one kind, each later than the last."""
    keys: list[Any] = list(map(_sort_key, times))
    return None not in keys and all(
        earlier[0] == later[0] and earlier[1] < later[1] for earlier, later in pairwise(keys)
    )


def _check_one_kind(keys: list[Any], coded: Coded) -> None:
    for code, key in enumerate(keys):
        if key is not None and keys[0] is not None and key[0] == keys[0][0]:
            continue
        culprit = f"{quote(coded.values[code])} at row {coded.codes.index(code)}"
        if key is None:
            raise InputError(
                f"times holds {culprit}, which has no sure order. Give numbers, dates "
                "or ISO 8601 text such as '2024-02-01', or parse it first with "
                "datetime.strptime."
            )
        raise InputError(
            f"times holds {quote(coded.values[0])} at row 0 and {culprit}, which cannot "
            "be ordered. Use one kind of time, with a time zone on all rows or none."
        )


def _sort_key(time: Any) -> tuple[str, Any] | None:
    """The kind of time, and an exact number that orders it within that kind."""
    decimals = ""
    if isinstance(time, str):
        if match := re.fullmatch(r"(-?\d+) nanoseconds", time):  # as NumPy spells it
            return "duration", int(match[1])
        time, decimals = _parse(time.strip())
    elif hasattr(time, "to_timestamp"):  # a pandas Period
        time = time.to_timestamp()
    if is_missing(time):
        return None
    if isinstance(time, timedelta):
        return "duration", time // _MICROSECOND * 1000 + getattr(time, "nanoseconds", 0)
    if not isinstance(time, date):
        number = to_number(time)
        return ("number", time) if number == number else None
    # Counted in integers, as converting a datetime to UTC can overflow in the year 9999.
    seconds = time.toordinal() * 86_400
    if not isinstance(time, datetime):
        return "local", seconds * 10**9
    seconds += time.hour * 3600 + time.minute * 60 + time.second
    offset = time.utcoffset()
    micro = seconds * 10**6 + time.microsecond - (offset // _MICROSECOND if offset else 0)
    nano = int(decimals[:3].ljust(3, "0")) if decimals else getattr(time, "nanosecond", 0)
    finer = Fraction(f"0.{decimals[3:]}") if decimals[3:] else 0
    return "local" if offset is None else "zoned", micro * 1000 + nano + finer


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
