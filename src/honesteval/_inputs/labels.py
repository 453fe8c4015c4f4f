"""Labels and groups, read into small integer codes that C loops can handle."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from math import inf
from operator import is_
from typing import Any
from unicodedata import normalize

from ..errors import InputError
from .arguments import quote
from .columns import (
    COMPARE_MULTILABEL,
    ONE_LABEL_TO_FIT,
    Column,
    as_column,
    by_value,
    is_missing,
    missing_error,
)
from .containers import is_array, plain

# Anything hashable.
Label = Any

MAX_LABELS = 2000

_NO_ANSWER = 'To count it as an error, pass invalid="wrong"'


class TooManyLabels(InputError):
    """A column has more distinct values than its limit."""


@dataclass(frozen=True)
class Coded:
    """A column as `values[code]` for each code, numbered in order of appearance.

    The codes are bytes whenever there are at most 256 values.
    """

    values: list[Label]
    codes: Sequence[int]

    def __len__(self) -> int:
        return len(self.codes)

    def flags(self, value: Label) -> bytes:
        """One byte per row: 1 where the row holds `value`."""
        return recode(self.codes, [value == other for other in self.values])

    def sizes(self) -> list[int]:
        """The number of rows of each value."""
        if len(self.values) <= 16:
            return [self.codes.count(code) for code in range(len(self.values))]
        return list(Counter(self.codes).values())

    def rows(self) -> list[Label]:
        return list(map(self.values.__getitem__, self.codes))

    def take(self, positions: Iterable[int]) -> Coded:
        """Some rows, coded afresh."""
        coded = read_labels([self.codes[row] for row in positions], "", limit=inf)
        return Coded([self.values[code] for code in coded.values], coded.codes)


class ArrayCodes(list[int]):
    """Codes too large for bytes, as a list and also as a NumPy array for fast counting."""

    array: Any

    @classmethod
    def looked_up(cls, table: Any, slots: Any) -> ArrayCodes:
        # Taking from an array of objects makes one integer a code, and not one a row.
        codes = cls(table.astype("O").take(slots).tolist())
        codes.array = table.take(slots)
        return codes

    def recoded(self, table: Sequence[int]) -> ArrayCodes:
        numbers = self.array[:1].repeat(len(table))
        numbers[:] = table
        return self.looked_up(numbers, self.array)

    def __reduce__(self) -> tuple[object, ...]:  # a pickle needs no array library
        return list, (), None, iter(self)


def recode(codes: Sequence[int], table: Sequence[int]) -> bytes:
    """`table[code]` for each code; the table's entries must fit in a byte."""
    if isinstance(codes, bytes):
        return codes.translate(bytes(table[:256]).ljust(256, b"\0"))
    return bytes(map(table.__getitem__, codes))


def pack(codes: Iterable[int], distinct: int) -> Sequence[int]:
    """Codes as bytes where they fit."""
    return bytes(codes) if distinct <= 256 else list(codes)


def read_labels(
    values: Any,
    name: str,
    start: int = 0,
    limit: float = MAX_LABELS,
    *,
    is_answer: bool = False,
    keep_missing: bool = False,
) -> Coded:
    """Code a column that begins at row `start`.

    Missing values are refused, with advice for predictions if `is_answer`. With
    `keep_missing` they all become the one label None.
    """
    if isinstance(values, Coded):
        return values
    column = as_column(values, name)
    coded = _code_bytes(column) or _code_integers(column)
    if coded is None:
        rows = plain(column)
        coded = _code_any(rows, name, start, limit)
        if None in coded.values and not keep_missing:
            row = next(row for row, value in enumerate(rows) if _settled(value) is None)
            raise missing_error(name, start + row, rows[row], _NO_ANSWER if is_answer else "")
    if len(coded.values) > limit:
        raise too_many_labels(name, coded.values, limit)
    return coded


def _code_bytes(column: Column) -> Coded | None:
    raw = _small_integers(column)
    if raw is None:
        return None
    firsts = sorted(map(raw.index, _distinct_bytes(raw)))
    table = bytes.maketrans(bytes(raw[row] for row in firsts), bytes(range(len(firsts))))
    return Coded([clean(column[row]) for row in firsts], raw.translate(table))


def _code_integers(column: Column) -> Coded | None:
    """Code an array of integers from a narrow range, by a look-up table in NumPy."""
    if not (is_array(column) and column.dtype.kind in "iu" and len(column)):
        return None
    rows, low, high = len(column), int(column.min()), int(column.max())
    if high - low > 4 * rows or high >= 2**63:
        return None
    slots = column.astype("q") - low
    zero = slots[:1] * 0
    countdown = rows - (zero + 1).repeat(rows).cumsum()
    # Where a slot is set twice the last value stands, so going backwards leaves its first row.
    table = (zero + rows).repeat(high - low + 1)
    table[slots[::-1]] = countdown
    firsts = table[table < rows]
    firsts.sort()
    table[slots[firsts]] = countdown[::-1][: len(firsts)]
    if len(firsts) <= 256:
        return Coded(column[firsts].tolist(), table.astype("B").take(slots).tobytes())
    return Coded(column[firsts].tolist(), ArrayCodes.looked_up(table, slots))


def read_groups(values: Any) -> Coded:
    """Code a column of group ids. Ids that differ only in type, padding or ".0" are refused."""
    if isinstance(values, Coded):
        return values
    groups = read_labels(values, "groups", limit=inf)
    if not any(isinstance(group, (str, bytes, tuple, date)) for group in groups.values):
        return groups
    seen: dict[Any, Label] = {}
    for group in groups.values:
        if (twin := seen.setdefault(_spelling(group), group)) is not group:
            raise InputError(
                f"groups holds both {quote(twin)} and {quote(group)}, which would count as two "
                "groups. If they are one, give every id one type and spelling. If they are two, "
                "number the groups."
            )
    return groups


def _spelling(group: Label) -> Any:
    if isinstance(group, tuple):
        # Other objects may print alike and yet differ.
        return tuple(_spelling(p) if isinstance(p, (str, bytes, int, date)) else p for p in group)
    if isinstance(group, datetime):
        return str(group).removesuffix(" 00:00:00")
    text = group.decode(errors="surrogateescape") if isinstance(group, bytes) else str(group)
    if not text.isascii():
        # Drop byte-order marks (also those misread as Latin-1) and zero-width spaces.
        text = normalize("NFC", re.sub("\ufeff|\xef\xbb\xbf|\u200b", "", text))
    text = text.strip()
    # "7.0" is 7 that was once read as a float.
    return re.sub(r"^(-?\d+)\.0+$", r"\1", text) if text.endswith("0") and "." in text else text


def clean(label: Any) -> Label:
    """A label as a Python value, with 1.0 as 1."""
    label = by_value(label)
    return int(label) if isinstance(label, float) and label.is_integer() else label


def is_fraction(label: Label) -> bool:
    """Whether a cleaned label looks like a score or a measurement."""
    return hasattr(label, "as_integer_ratio") and label % 1 != 0


def too_many_labels(name: str, labels: Iterable[Label], limit: float = MAX_LABELS) -> InputError:
    way_out = "Pass the class of each row, or merge rare classes."
    if any(map(is_fraction, labels)):
        way_out = "Pass a model's scores as scores=, or bin the values into classes."
    return TooManyLabels(
        f"{name} has more than {limit:,} distinct labels. These look like "
        f"continuous values or ids, not classes. {way_out}"
    )


def _small_integers(column: Column) -> bytes | None:
    """One byte per row if every value fits in one, without a Python loop."""
    if not is_array(column):
        try:
            return bytes(bytearray(column))
        except (TypeError, ValueError):
            return None
    # NaN fails this comparison too.
    if not (len(column) and column.min() >= -128 and column.max() <= 127):
        return None
    small = column.astype("i1")
    if column.dtype.kind == "f" and not (small == column).all():
        return None
    return bytes(small.tobytes())


def _distinct_bytes(raw: bytes) -> set[int]:
    distinct: set[int] = set()
    while raw:
        distinct.update(raw[:: len(raw) // 500 + 1])
        raw = raw.translate(None, bytes(distinct))
    return distinct


class _Codebook(dict[Label, int]):
    limit: float

    def __missing__(self, label: Label) -> int:
        code = self[label] = len(self)
        if code >= self.limit:
            raise OverflowError
        return code


def _code_any(rows: Sequence[Any], name: str, start: int, limit: float) -> Coded:
    """Any hashable values, with None for the missing. It stops at one more than `limit`."""
    with suppress(TypeError, ValueError, RuntimeError):  # arrays neither hash nor compare
        labels, codes = _look_up(rows, limit)
        if all(map(is_, map(_settled, labels), labels)):
            return Coded(list(map(clean, labels)), codes)
    settled = list(map(_settled, rows))
    for row, value in enumerate(settled, start):
        try:
            hash(value)
        except TypeError:
            is_several = isinstance(value, (set, list))
            hint = f" For several labels a row, use evaluate_multilabel. {COMPARE_MULTILABEL}"
            hint = hint if is_several else ""
            hint = f" {ONE_LABEL_TO_FIT}" if is_several and name == "y" else hint
            raise InputError(
                f"{name} holds {quote(value)} at row {row}, which cannot be a label. Give "
                f"one hashable value per row, such as a number or text.{hint}"
            ) from None
    labels, codes = _look_up(settled, limit)
    return Coded(list(map(clean, labels)), codes)


def _settled(value: Any) -> Label:
    value = by_value(value)
    return None if is_missing(value) else value


def _look_up(rows: Sequence[Any], limit: float) -> tuple[list[Label], Sequence[int]]:
    book = _Codebook()
    book.limit = limit
    codes: Sequence[int] = b""
    with suppress(OverflowError):
        try:
            codes = bytes(map(book.__getitem__, rows))
        except ValueError:  # the 257th label
            codes = list(map(book.__getitem__, rows))
    return list(book), codes
