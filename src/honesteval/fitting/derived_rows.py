"""Rows that were made from other rows, which gives test rows away if it is done before the split.

Overlapping windows of a recording are much like their neighbours. Rows that SMOTE or its kin made
lie on the straight line between two rows of their class.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import accumulate, chain, compress, count, groupby, islice, pairwise
from math import hypot, isfinite, sqrt
from operator import gt, itemgetter, lt, mul
from statistics import median_low
from typing import Any, NamedTuple

from .._assessment.evidence import Evidence
from .._figures import ratio
from .._inputs.containers import by_rows, shape_of
from .._inputs.tables import column_names, is_whole_or_text, read_column
from .._stats.assignment import stream
from ..findings import Finding, warning
from ..split import TrainTest
from .samples import SampleColumn, for_reading, glimpse, out_of, sample
from .setup import Setup

_MOST_CLASSES, _MOST_COLUMNS, _LEAST_CLASS_ROWS = 10, 30, 30

# The search for neighbours
_STRETCH_ROWS = 500
_LEAST_ALIKE_COLUMNS = 2
_LEAST_VALUES = 20
_MOST_ONE_WAY = 0.85
_ALIKE = 0.8
# The flanked rows are fewer than all, so their correlation is given room for chance.
_STILL_ALIKE = 0.7
_LEAST_FLANKED, _LEAST_FLANKED_SHARE = 10, 0.05


# The search for interpolated rows
_SAMPLE_ROWS, _SAMPLE_COLUMNS = 200, 200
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


class Neighbours:
    """A stretch of consecutive rows from each class, read once for all the splits of a table."""

    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        largest = sorted(setup.members.values(), key=len, reverse=True)[:_MOST_CLASSES]
        stretches = [_middle(rows) for rows in largest if len(rows) >= _LEAST_CLASS_ROWS]
        self._rows = list(chain.from_iterable(stretches))
        ends = [0, *accumulate(map(len, stretches))]
        self._spans = [range(start, end) for start, end in pairwise(ends)]
        self._columns = self._alike_columns(setup.X) if stretches else []

    def _alike_columns(self, X: Any) -> list[list[float]]:
        """The columns without their trends, or none unless the median one follows its last row."""
        columns = glimpse(X, _LEAST_CLASS_ROWS, _MOST_COLUMNS)[1]
        if len(columns) < _LEAST_ALIKE_COLUMNS:
            return []
        taken = for_reading(X, self._rows)
        if not column_names(taken):  # the glimpse missed that a list's rows differ in length
            return []
        detrended, unlike = [], 0
        for column in columns:
            cells = read_column(taken, *column)
            parts = [_detrended(cells[span.start : span.stop]) for span in self._spans]
            if any(residuals := list(chain.from_iterable(parts))):
                detrended.append(residuals)
                unlike += _correlation(residuals[:-1], residuals[1:]) <= _ALIKE
            if 2 * unlike >= len(columns):
                break
        are_alike = len(detrended) >= _LEAST_ALIKE_COLUMNS and 2 * unlike < len(detrended)
        return detrended if are_alike else []

    def _tested_and_flanked(self, splits: Iterable[TrainTest]) -> tuple[int, list[int]]:
        """How many of the rows are tested, and the places of those between two training rows.

        Groups and cuts in time leave a training row on one side of a test row at most.
        """
        rows, tested, flanked = self._rows, set(), set()
        for train, test in splits:
            in_train, in_test = set(train), set(self._setup.judged(test))
            for place in chain.from_iterable(span[1:-1] for span in self._spans):
                if rows[place] in in_test:
                    tested.add(place)
                    if rows[place - 1] in in_train and rows[place + 1] in in_train:
                        flanked.add(place)
        return len(tested), sorted(flanked)

    def findings(self, splits: Iterable[TrainTest]) -> list[Finding]:
        """A warning, if the splits put many test rows between their like."""
        tested, places = self._tested_and_flanked(splits if self._columns else ())
        if len(places) < max(_LEAST_FLANKED, _LEAST_FLANKED_SHARE * tested):
            return []
        beside = [place + step for step in (-1, 1) for place in places]
        correlation = median_low(
            _correlation([column[p] for p in places * 2], [column[p] for p in beside])
            for column in self._columns
        )
        message = (
            f"The figures may be too good: {out_of(len(places), tested)} sampled test rows stand "
            "between two training rows of their class that are much like them (correlation "
            f"{ratio(correlation, 2)} in the median column). Overlapping windows of a recording "
            "look like this, and if they are split at random, even noise beats guessing. Pass each "
            "row's recording or subject as groups=, or split by time with split.by_time or "
            "split.time_folds and a gap."
        )
        return [warning("neighbouring-rows", message)] if correlation > _STILL_ALIKE else []


def _middle(rows: Sequence[int]) -> Sequence[int]:
    start = max(len(rows) - _STRETCH_ROWS, 0) // 2
    return rows[start : start + _STRETCH_ROWS]


def _detrended(cells: list[Any]) -> list[float]:
    """Ranks less their moving average over a fifth of the rows, or zeros if they tell nothing.

    A sorted table has a trend in every column that goes with its key. The keys themselves, and
    columns that have few values or mostly stand still, would look smooth even without it.
    """
    numbers = [cell for cell in cells if isinstance(cell, (int, float))]
    rises, falls = (sum(map(moves, numbers, numbers[1:])) for moves in (lt, gt))
    is_coarse = len(set(numbers)) < _LEAST_VALUES or rises + falls < len(cells) / 2
    if is_coarse or max(rises, falls) > _MOST_ONE_WAY * (rises + falls):
        return [0.0] * len(cells)
    rank = {number: place for place, number in enumerate(sorted(numbers))}
    ranks = [rank.get(cell, len(numbers) // 2) for cell in cells]
    sums, width = [0, *accumulate(ranks)], len(ranks) // 10 * 2 + 1
    means = [(after - before) / width for before, after in zip(sums, sums[width:])]
    # The rows at either end have no full window, and are left at 0.
    edge = [0.0] * (width // 2)
    return [*edge, *(value - mean for value, mean in zip(ranks[width // 2 :], means)), *edge]


def _correlation(first: Sequence[float], second: Sequence[float]) -> float:
    """Of two columns whose means are taken as 0."""
    spread = sqrt(sum(map(mul, first, first)) * sum(map(mul, second, second)))
    return sum(map(mul, first, second)) / spread if spread else 0.0


class Interpolated(NamedTuple):
    """A class in which `hits` of the `probes` lie on a line, and a `control` with no such row."""

    true: int
    hits: int
    probes: int
    control: int


def synthetic_rows(setup: Setup, evidence: Evidence) -> list[Finding]:
    tested = bytearray(len(setup.truth))
    for part in evidence.parts:
        for row in part.positions:
            tested[row] = 1
    if (lines := find_interpolated(setup.X, setup.members, bytes(tested))) is None:
        return []
    message = (
        f"The figures may be too good: in the class {setup.label(lines.true)}, "
        f"{out_of(lines.hits, lines.probes)} sampled test rows look made up by SMOTE or its kin "
        "(each lies on a straight line with two other rows of that class; in the class "
        f"{setup.label(lines.control)}, none does). Rows that are made before the split give the "
        "test rows away, so even noise beats guessing. Pass the original rows and oversample only "
        "inside fit, as imbalanced-learn's Pipeline does."
    )
    return [warning("synthetic-rows", message)]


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
        hits = list(islice(outcomes, _PROBES_WITHOUT_HIT))
        if any(hits):
            hits += outcomes
        if sum(hits) < _LEAST_HITS:
            continue
        for control in controls:
            if not any(pool(control).probe()):
                return Interpolated(true, sum(hits), len(hits), control)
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
    """The rows of one class that are searched for a line through a test row, the probe."""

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
