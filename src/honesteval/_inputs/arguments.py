"""Single values: numbers, shares and names, and how messages quote them."""

from __future__ import annotations

from collections.abc import Collection
from itertools import islice
from math import nan
from operator import index
from typing import Any

from ..errors import InputError

MAX_COUNT = 1e30


def quote(value: object) -> str:
    """A value as a message shows it: its repr, less the middle of a long one."""
    text = repr(value)
    return text if len(text) <= 60 else f"{text[:38]}...{text[-19:]}"


def quote_all(values: Collection[object], most: int = 8) -> str:
    """The first few values, and how many more there are."""
    listed = ", ".join(map(quote, islice(values, most)))
    return listed + (f" and {len(values) - most:,} more" if len(values) > most else "")


def to_number(value: Any) -> float:
    """A Python int or float, or nan for what is no real number."""
    if isinstance(value, (str, bytes, bool, complex)):
        return nan
    try:
        return index(value)
    except TypeError:
        try:
            return float(value)
        except (TypeError, ValueError):
            return nan


def read_count(value: object, name: str) -> float:
    """A non-negative finite number, as an int when it is whole."""
    number = value if type(value) is int else to_number(value)
    if not 0 <= number <= MAX_COUNT:
        raise InputError(
            f"{name} is {quote(value)}, but a count must be a finite number of at "
            f"least 0 (and at most {MAX_COUNT:g})."
        )
    return int(number) if number % 1 == 0 else number


def read_positive_number(value: object, name: str) -> float:
    """A finite number above 0."""
    number = to_number(value)
    if not 0 < number <= MAX_COUNT:
        raise InputError(f"{name} is {quote(value)}; give a finite number above 0.")
    return number


def read_whole(value: object, name: str, least: int | None = None) -> int:
    """An integer, perhaps with a minimum."""
    number = to_number(value)
    if number % 1 != 0 or (least is not None and number < least):
        bound = "" if least is None else f" of at least {least}"
        raise InputError(f"{name} is {quote(value)}; give a whole number{bound}.")
    return int(number)


def read_share(value: object, name: str, example: float, ends: tuple[int, ...] = ()) -> float:
    """A number between 0 and 1, which may equal only the listed `ends`."""
    number = to_number(value)
    if not (0 < number < 1 or number in ends):
        lower = "at least 0" if 0 in ends else "above 0"
        upper = "at most 1" if 1 in ends else "below 1"
        raise InputError(
            f"{name} is {quote(value)}; give a share between 0 and 1 ({lower} and "
            f"{upper}), such as {example}."
        )
    return float(number)


def read_level(value: object) -> float:
    """A confidence level."""
    return read_share(value, "level", 0.95)


def read_threshold(value: object, name: str = "threshold") -> float:
    """A cut for scores; it may be infinite."""
    number = to_number(value)
    if number != number:
        raise InputError(f"{name} is {quote(value)}; give a number, such as 0.5.")
    return float(number)


def read_choice(value: object, name: str, choices: Collection[str]) -> str:
    """One of a few names."""
    if not isinstance(value, str) or value not in choices:
        raise InputError(f"{name} is {quote(value)}; choose from {quote_all(choices, 20)}.")
    return value
