"""Labels and groups, read into small integer codes that C loops can handle."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from math import inf
from typing import Any, NoReturn

from ..errors import InputError
from .arguments import quote
from .columns import Column, as_column, is_array, is_missing, missing_error, plain

# Anything hashable.
Label = Any

MAX_LABELS = 2000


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


def recode(codes: Sequence[int], table: Sequence[int]) -> bytes:
    """`table[code]` for each code; the table's entries must fit in a byte."""
    if isinstance(codes, bytes):
        return codes.translate(bytes(table).ljust(256, b"\0"))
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
    """Code a column that begins at row `start`. Missing values are refused."""
    if isinstance(values, Coded):
        return values
    column = as_column(values, name)
    raw = _small_integers(column)
    if raw is None:
        return _code_any(plain(column), name, start, limit)
    firsts = sorted(map(raw.index, _distinct_bytes(raw)))
    table = bytes.maketrans(bytes(raw[row] for row in firsts), bytes(range(len(firsts))))
    return Coded([clean(column[row]) for row in firsts], raw.translate(table))


def read_groups(values: Any) -> Coded:
    """Code a column of group ids. Case may tell ids apart; type and padding may not."""
    if isinstance(values, Coded):
        return values
    groups = read_labels(values, "groups", limit=inf)
    if any(isinstance(group, str) for group in groups.values):
        seen: dict[str, Label] = {}
        for group in groups.values:
            twin = seen.setdefault(str(group).strip(), group)
            if twin is not group:
                raise InputError(
                    f"groups holds both {quote(twin)} and {quote(group)}, which would "
                    "count as two groups. Give every id one type and spelling."
                )
    return groups


def clean(label: Any) -> Label:
    """A label as a Python value, with 1.0 as 1."""
    label = plain(label)
    return int(label) if isinstance(label, float) and label.is_integer() else label


def is_fraction(label: Label) -> bool:
    """Whether a cleaned label looks like a score or a measurement."""
    return hasattr(label, "as_integer_ratio") and label % 1 != 0


def too_many_labels(name: str, labels: Iterable[Label]) -> InputError:
    way_out = "Pass the class of each row, or merge rare classes."
    if any(map(is_fraction, labels)):
        way_out = "Pass a model's scores as scores=, or bin the values into classes."
    return InputError(
        f"{name} has more than {MAX_LABELS:,} distinct labels. These look like "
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
        if len(self) >= self.limit:
            raise OverflowError
        code = self[label] = len(self)
        return code


def _code_any(rows: Sequence[Any], name: str, start: int, limit: float) -> Coded:
    book = _Codebook()
    book.limit = limit
    codes: Sequence[int]
    try:
        try:
            codes = bytes(map(book.__getitem__, rows))
        except ValueError:  # the 257th label
            codes = list(map(book.__getitem__, rows))
    except TypeError:
        _refuse_first_bad_row(rows, name, start)
    except OverflowError:
        if not any(map(is_missing, book)):  # each NaN counts as a new label
            raise too_many_labels(name, book) from None
    if any(map(is_missing, book)):
        _refuse_first_bad_row(rows, name, start)
    return Coded(list(map(clean, book)), codes)


def _refuse_first_bad_row(rows: Sequence[Any], name: str, start: int) -> NoReturn:
    for row, value in enumerate(rows, start):
        if is_missing(value):
            raise missing_error(name, row, value)
        if not isinstance(value, Hashable):
            break
    raise InputError(
        f"{name} holds {quote(value)} at row {row}, which cannot be a label. Give "
        "one hashable value per row, such as a number or text."
    )
