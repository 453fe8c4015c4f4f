"""Arithmetic on columns of numbers and of small codes. A NumPy array is left to its own loops."""

from __future__ import annotations

from array import array
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, compress, repeat
from math import fsum, hypot
from operator import add, eq, floordiv, mod, mul, sub
from typing import Any

# A list of floats, or a flat array of them.
Vector = Any


def has_dtype(column: Any) -> bool:
    return hasattr(column, "dtype")


def array_like(model: Any, numbers: Sequence[float]) -> Any:
    """Some numbers as floats, in the kind of array that `model` is."""
    held = (
        numbers if isinstance(numbers, array) and numbers.typecode == "d" else array("d", numbers)
    )
    return type(model)((len(held),), "d", held)


def flagged_rows(column: Any, flags: bytes) -> Any:
    """A new column of the flagged rows."""
    if has_dtype(column):
        return column.compress(memoryview(flags).cast("?"))
    return list(compress(column, flags))


def as_list(column: Vector) -> Sequence[float]:
    values: Sequence[float] = column.tolist() if has_dtype(column) else column
    return values


def combined(operation: Callable[[Any, Any], Any], first: Vector, second: Vector) -> Vector:
    """An operator such as `sub`, row by row."""
    model = first if has_dtype(first) else second
    if not has_dtype(model):
        return list(map(operation, first, second))
    return operation(*(c if has_dtype(c) else array_like(model, c) for c in (first, second)))


def joined(columns: Sequence[Vector]) -> Vector:
    return columns[0] if len(columns) == 1 else list(chain.from_iterable(map(as_list, columns)))


def sum_of_squares(column: Vector) -> float:
    return float((column * column).sum()) if has_dtype(column) else hypot(*column) ** 2


def tally_pairs(
    truth: Sequence[int],
    predicted: Sequence[int],
    weights: Sequence[float] | None = None,
    names: tuple[Sequence[Any], Sequence[Any]] = ((0, 1), (0, 1)),
) -> list[dict[tuple[Any, Any], float]]:
    """Dicts keyed by (true, predicted): [rows], or with weights [weight, rows, squared weight].

    `names` says what the codes of each column stand for.
    """
    classes = max(map(len, names))

    def named(codes: Iterable[int]) -> Iterable[tuple[Any, Any]]:
        halves = (map(half, codes, repeat(classes)) for half in (floordiv, mod))
        return zip(*(map(labels.__getitem__, half) for labels, half in zip(names, halves)))

    if weights is None:
        counted = _count(truth, predicted, classes)
        return [
            dict(zip(named([*compress(counted, counted.values())]), filter(None, counted.values())))
        ]
    buckets: dict[int, list[float]] = defaultdict(list)
    codes = pair_codes(truth, predicted, classes)
    # A deque of no length runs the appends without a Python loop.
    deque(map(list.append, map(buckets.__getitem__, codes), weights), maxlen=0)
    held = {pair: bucket for pair, bucket in zip(named(buckets), buckets.values()) if any(bucket)}
    return [
        {pair: fsum(bucket) for pair, bucket in held.items()},
        {pair: len(bucket) - bucket.count(0.0) for pair, bucket in held.items()},
        {pair: dot(bucket, bucket) for pair, bucket in held.items()},
    ]


def dot(first: Iterable[float], second: Iterable[float]) -> float:
    total: float = sum(map(mul, first, second))
    return total


def pair_codes(first: Sequence[int], second: Sequence[int], classes: int) -> Iterable[int]:
    """`first * classes + second` for each row."""
    if classes > 16:
        return map(add, map(mul, first, repeat(classes)), second)
    # With a byte per row, a column is one big integer, and no byte carries over.
    high, low = (int.from_bytes(codes, "little") for codes in (first, second))
    return (high * classes + low).to_bytes(len(first), "little")


def _count(truth: Sequence[int], predicted: Sequence[int], classes: int) -> Mapping[int, int]:
    if classes == 2:
        true, flagged = (int.from_bytes(codes, "little") for codes in (truth, predicted))
        tp = (true & flagged).bit_count()
        fn, fp = true.bit_count() - tp, flagged.bit_count() - tp
        return dict(enumerate((len(truth) - tp - fn - fp, fp, fn, tp)))
    if hasattr(truth, "array") and hasattr(predicted, "array"):  # codes that came from arrays
        pairs = truth.array * classes + predicted.array
        pairs.sort()
        ends = [*(pairs[1:] != pairs[:-1]).nonzero()[0].tolist(), len(pairs) - 1]
        return dict(zip(pairs.take(ends).tolist(), map(sub, ends, [-1, *ends])))
    codes = pair_codes(truth, predicted, classes)
    if not isinstance(codes, bytes):
        return Counter(codes)
    # Most rows are right, and a scan for one byte is far quicker than a Counter.
    diagonal = bytes(range(0, classes * classes, classes + 1))
    return {**Counter(codes.translate(None, diagonal)), **{c: codes.count(c) for c in diagonal}}


def equal_flags(first: Sequence[int], second: Sequence[int]) -> bytes:
    """One byte for each row: 1 where two columns of codes agree."""
    if not (isinstance(first, bytes) and isinstance(second, bytes)):
        return bytes(map(eq, first, second))
    differing = int.from_bytes(first, "little") ^ int.from_bytes(second, "little")
    return differing.to_bytes(len(first), "little").translate(b"\1".ljust(256, b"\0"))


def flags_among(flags: bytes, kept: bytes) -> bytes:
    """The flags of the rows that are kept."""
    # Codes 0 and 1 are the rows that are not kept, and are deleted. 2 and 3 become 0 and 1.
    return bytes(pair_codes(kept, flags, 2)).translate(b"\0\0\0\1".ljust(256, b"\0"), b"\0\1")


def flipped(flags: bytes) -> bytes:
    return flags.translate(b"\1".ljust(256, b"\0"))


def count_groups(groups: Sequence[int]) -> int:
    """How many groups there are. They must be numbered from 0, with no number left out."""
    return int(groups.array.max() if hasattr(groups, "array") else max(groups, default=-1)) + 1
