"""Rows that SMOTE or its kin made: each lies on the straight line between two rows of its class.

A probe is a test row. Its pool is the rows of its class that are searched for a line through it.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import compress, count, groupby, islice, pairwise
from math import hypot, isfinite
from operator import itemgetter, mul
from statistics import median_low
from typing import Any, NamedTuple

from .._inputs.containers import by_rows, shape_of
from .._inputs.tables import column_names, is_whole_or_text, read_column
from .._stats.assignment import stream
from .samples import SampleColumn, for_reading, glimpse, sample

_SAMPLE_ROWS, _SAMPLE_COLUMNS = 200, 200
_MOST_COLUMNS = 30
_MOST_CLASSES = 10
_LEAST_CLASS_ROWS = 30
_LEAST_POOL, _MOST_POOL = 2000, 20_000

_PROBES = 50
_PROBES_WITHOUT_HIT = 15
_LEAST_HITS = 5
# Any two columns hold lines by chance.
_LEAST_COLUMNS = 3
# Loose enough for rows that were once float32.
_TOLERANCE = 2e-5
# A column is independent if the earlier ones leave this share of its spread unexplained.
_LEAST_RESIDUAL = 0.1
_MOST_ON_A_LINE = 0.06

_Row = tuple[float, ...]


class Interpolated(NamedTuple):
    """A class in which `hits` of the `probes` lie on a line, and a `control` with no such row."""

    true: int
    hits: int
    probes: int
    control: int


def find_interpolated(
    X: Any, members: Mapping[int, Sequence[int]], tested: bytes
) -> Interpolated | None:
    """`tested` flags the test rows. Oversampling the training rows alone is sound."""
    X = by_rows(X)
    columns = _varied_columns(X)
    # The sample may have missed that a list's rows differ in length.
    if len(columns) < _LEAST_COLUMNS or not (shape_of(X) or column_names(X)):
        return None
    classes = [true for true, rows in members.items() if len(rows) >= _LEAST_CLASS_ROWS]
    classes.sort(key=lambda true: -len(members[true]))
    heights = read_column(X, *columns[0])

    @cache
    def pool(true: int) -> _Pool:
        rows = _highest(members[true], heights)
        taken = for_reading(X, rows)
        return _Pool([read_column(taken, *c) for c in columns], [tested[row] for row in rows])

    for true in classes[:_MOST_CLASSES]:
        # Lines in every class come from how the features are defined, so another must have none.
        controls = [c for c in classes if c != true and 2 * len(members[c]) >= len(members[true])]
        if not controls:
            continue
        outcomes = pool(true).probe()
        found = list(islice(outcomes, _PROBES_WITHOUT_HIT))
        if any(found):
            found += outcomes
        if sum(found) < _LEAST_HITS:
            continue
        for control in controls:
            if not any(pool(control).probe()):
                return Interpolated(true, sum(found), len(found), control)
    return None


def _varied_columns(X: Any) -> list[SampleColumn]:
    """The columns of numbers with most distinct values. Whole numbers go last: they may be ids."""
    some, columns = glimpse(X, _SAMPLE_ROWS, _SAMPLE_COLUMNS)
    variety = {}
    for column in columns:
        cells = read_column(some, *column)
        if _are_numbers(cells) and len(distinct := set(cells)) > 2:
            variety[column] = not is_whole_or_text(cells), len(distinct)
    return sorted(variety, key=variety.__getitem__, reverse=True)[:_MOST_COLUMNS]


def _are_numbers(cells: Sequence[Any]) -> bool:
    try:
        return isfinite(sum(cells))
    except (TypeError, OverflowError):
        return False


def _highest(rows: Sequence[int], heights: Sequence[Any]) -> list[int]:
    """Rows that are high in one column. Unlike a random sample, they keep their neighbours."""
    size = min(max(_LEAST_POOL, len(rows) // 25), _MOST_POOL)
    if len(rows) <= size:
        return list(rows)
    if not _are_numbers(heights):
        rows = [row for row in rows if isinstance(heights[row], (int, float))]
    # A bar taken from a sample spares sorting the whole class.
    step = max(size // 200, 1)
    bar = min(sorted(map(heights.__getitem__, rows[::step]))[-size // step :], default=0)
    high = [row for row in rows if heights[row] >= bar]
    return sorted(high, key=heights.__getitem__)[-size:]


class _Pool:
    def __init__(self, columns: list[list[Any]], tested: Sequence[int]) -> None:
        columns = _independent(list(filter(_are_numbers, columns)))
        rows = list(zip(*columns))
        self._rows: list[_Row] = list(dict.fromkeys(rows))
        self._tested = list(dict.fromkeys(compress(rows, tested)))
        self._columns = list(zip(*self._rows))
        self._counts = list(map(Counter, self._columns))
        self._origin = list(map(self._zero, self._counts))
        # Tighter in a large pool, so that lines by chance stay as rare.
        self._tolerance = _TOLERANCE * _LEAST_POOL / max(len(self._rows), _LEAST_POOL)

    def _zero(self, counts: Counter[float]) -> float:
        """A value that many rows share stands for 0, which scaling may have moved."""
        value, times = counts.most_common(1)[0]
        return value if times > max(len(self._rows) / 10, 2) else 0

    def probe(self) -> Iterator[bool]:
        """For each of a few test rows, whether it lies on a line with two other rows."""
        draw = stream("synthetic probes")
        rows = sample(self._tested, 10 * _PROBES, draw)
        probes = ((row, self._telling_columns(row)) for row in rows)
        usable = (probe for probe in probes if len(probe[1]) >= _LEAST_COLUMNS)
        for row, telling in islice(usable, _PROBES):
            triples = self._triples_in_line(row, *sample(telling, 2, draw))
            yield any(self._is_interpolated(triple, telling) for triple in triples)

    def _telling_columns(self, row: _Row) -> list[int]:
        """Those in which no other row has its value. Whole numbers may have been truncated."""
        unique = [n for n, value in enumerate(row) if self._counts[n][value] == 1]
        fractional = [n for n in unique if row[n] % 1]
        return fractional if len(fractional) >= _LEAST_COLUMNS else unique

    def _triples_in_line(self, probe: _Row, across: int, up: int) -> Iterator[list[_Row]]:
        """The probe and two rows of equal slope from it in two columns, in order along the line."""
        x0, y0, tolerance = probe[across], probe[up], self._tolerance
        points = zip(self._columns[across], self._columns[up])
        slopes = [(y - y0) / (x - x0 or 1) for x, y in points]
        order = sorted(range(len(slopes)), key=slopes.__getitem__)
        slopes = list(map(slopes.__getitem__, order))
        are_equal = [b - a < tolerance * abs(a) for a, b in pairwise(slopes)]
        for run in _runs(compress(count(), are_equal)):
            # SMOTE spreads its rows over many lines. One that holds much of a class is a formula.
            if len(run) > max(len(order) * _MOST_ON_A_LINE, 3):
                continue
            for place in run:
                first, second = self._rows[order[place]], self._rows[order[place + 1]]
                if first[across] != second[across]:
                    yield sorted((probe, first, second), key=itemgetter(across))

    def _is_interpolated(self, triple: Sequence[_Row], telling: Sequence[int]) -> bool:
        """Whether the middle row is the same share of the way along in most of these columns."""
        start, middle, end = triple

        def share(row: Sequence[float], n: int) -> float:
            return (row[n] - start[n]) / (end[n] - start[n])

        shares = {n: share(middle, n) for n in telling if start[n] != end[n]}
        way = median_low(shares.values())
        agreeing = [n for n in shares if abs(shares[n] - way) < self._tolerance]
        if len(agreeing) < max(_LEAST_COLUMNS, len(telling) / 2) or not 0.02 < way < 0.98:
            return False
        # Columns that reach 0 at the same point of the line are multiples of each other here, as
        # in normalised counts, and count as one.
        zeros = sorted(share(self._origin, n) for n in agreeing)
        distinct = 1 + sum(b - a > 1e-3 * (1 + abs(a)) for a, b in pairwise(zeros))
        return distinct >= _LEAST_COLUMNS and not _is_simple_fraction(way)


def _runs(places: Iterable[int]) -> Iterator[list[int]]:
    """Ascending numbers, grouped where they are consecutive."""
    for _, run in groupby(enumerate(places), key=lambda pair: pair[1] - pair[0]):
        yield [place for _, place in run]


def _is_simple_fraction(share: float) -> bool:
    """Rounded values, and gaps filled in even steps, line up at such shares."""
    return any(abs(share - round(share * parts) / parts) < 5e-5 for parts in range(2, 25))


def _independent(columns: list[list[float]]) -> list[list[float]]:
    """Those that are not nearly linear in the earlier ones, by Gram-Schmidt on some rows."""
    kept: list[list[float]] = []
    basis: list[list[float]] = []
    for column in filter(None, columns):
        values = column[:: len(column) // 100 + 1]
        mean = sum(values) / len(values)
        residual = [value - mean for value in values]
        spread = hypot(*residual)
        for unit in basis:
            along = sum(map(mul, residual, unit))
            residual = [value - along * part for value, part in zip(residual, unit)]
        if (left := hypot(*residual)) > _LEAST_RESIDUAL * spread:
            kept.append(column)
            basis.append([value / left for value in residual])
    return kept
