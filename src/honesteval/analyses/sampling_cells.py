"""What is known of every row: the cells that it makes, and a check of the labelled sample."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from itertools import count
from math import prod, sqrt
from operator import mul, xor
from typing import Any

from .._assessment.rows import Predictions
from .._inputs.containers import plain
from .._inputs.labels import recode
from .._stats.assignment import stream
from .._stats.distributions import hypergeometric_moments, hypergeometric_tail, normal_tail
from .._stats.vectors import dot
from ..findings import Finding, warning
from .two_phase import Example, GroupCells, Sampling

# A row's stratum, then its code in each other column.
Kind = tuple[int, ...]
# A cell with fewer labelled rows joins a neighbour in its stratum.
_LEAST_LABELLED = 2
# Cutting by many classes into cells smaller than this would add more noise than it removes.
_LEAST_OF_A_CLASS = 10
# The chance of a needless warning.
_RISK = 0.005
# So many unlabelled rows stand for all of them, where scores are compared.
_MOST_SCORES = 10_000


class Kinds:
    """How many rows, and how many labelled ones, there are of each kind."""

    def __init__(
        self, columns: Sequence[Sequence[int]], codes: int, positions: Sequence[int]
    ) -> None:
        """No column has more than so many `codes`."""
        self._columns, self.positions = columns, positions
        self._of_labelled = list(zip(*(map(column.__getitem__, positions) for column in columns)))
        self.labelled = Counter(self._of_labelled)
        self.sizes, self._last_rows = _count_kinds(columns, codes)
        self._cell_of: dict[Kind, int] = {}
        # Above 1, labels were given a group at a time, and tell less than their number.
        self.clustering = 1.0

    def cells(
        self, cuts: Callable[[Kind], Kind], groups: Sequence[int] | None
    ) -> tuple[Sampling, list[int]]:
        """The sampling, and each labelled row's cell. `cuts` says what to divide a stratum by."""
        keys = {kind: (kind[0], *cuts(kind)) for kind in sorted(self.sizes)}
        cells = self._divided(list(keys), keys, 0)
        self._cell_of = number = {kind: n for n, cell in enumerate(cells) for kind in cell}
        sizes = [sum(map(self.sizes.__getitem__, cell)) for cell in cells]
        sampling = Sampling(sizes, list(map(self._labelled_in, cells)))
        if groups is not None:
            pairs = Counter(zip(groups, map(number.__getitem__, zip(*self._columns))))
            by_group = GroupCells(*zip(*pairs), list(pairs.values()))  # type: ignore[call-arg]
            sampling = Sampling(sampling.sizes, sampling.labelled, by_group)
            self.clustering = _clustering(sampling, [groups[row] for row in self.positions])
        return sampling, list(map(number.__getitem__, self._of_labelled))

    def examples(self, among: Sequence[int] | None = None) -> list[Example]:
        """One of each kind, of all the rows or of some. `cells` must have been called."""
        sizes, last_rows = self.sizes, self._last_rows
        if among is not None:
            kinds = list(zip(*(map(column.__getitem__, among) for column in self._columns)))
            sizes, last_rows = Counter(kinds), dict(zip(kinds, among))
        return [Example(last_rows[kind], self._cell_of[kind], sizes[kind]) for kind in sizes]

    def _labelled_in(self, kinds: Iterable[Kind]) -> int:
        return sum(map(self.labelled.__getitem__, kinds))

    def _divided(
        self, kinds: list[Kind], keys: Mapping[Kind, Kind], depth: int
    ) -> list[list[Kind]]:
        """Cut by one column after another. Parts with too few labels are pooled, except strata."""
        if len(kinds) == 1 or depth == len(keys[kinds[0]]):
            return [kinds]
        parts: dict[int, list[Kind]] = defaultdict(list)
        for kind in kinds:
            parts[keys[kind][depth]].append(kind)
        large, pooled = [], []
        least = _LEAST_LABELLED if len(parts) <= 3 else _LEAST_OF_A_CLASS
        for part in sorted(parts.values(), key=self._labelled_in):
            if depth and self._labelled_in(part) < least:
                pooled += part
            else:
                large.append(part)
        if large and self._labelled_in(pooled) < least:
            large[0], pooled = large[0] + pooled, []
        cells = [cell for part in large for cell in self._divided(part, keys, depth + 1)]
        return [*cells, pooled] if pooled else cells


def _count_kinds(
    columns: Sequence[Sequence[int]], codes: int
) -> tuple[Counter[Kind], dict[Kind, int]]:
    """Each kind's number of rows, and its last row."""
    if codes <= 8 and all(isinstance(column, bytes) for column in columns):
        widths = [max(filter(column.__contains__, range(codes))) + 1 for column in columns]
        if prod(widths) <= 64:
            every_row = int.from_bytes(b"\1" * len(columns[0]), "little")
            masks = list(map(_masks, columns, widths))
            held = [(k, m.bit_count(), m.bit_length() // 8) for k, m in _crossed(every_row, masks)]
            return Counter({k: size for k, size, _ in held}), {k: row for k, _, row in held}
    return Counter(zip(*columns)), dict(zip(zip(*columns), count()))


def _masks(column: Any, width: int) -> list[int]:
    """For each code but 0, a big integer with a byte a row: 1 where the row has that code."""
    flags = (recode(column, [*bytes(code), 1]) for code in range(1, width))
    return [int.from_bytes(held, "little") for held in ([column] if width == 2 else flags)]


def _crossed(rows: int, masks: Sequence[Sequence[int]]) -> Iterator[tuple[Kind, int]]:
    """Each kind among some rows, with its own rows. `masks` has those of each column."""
    if not masks:
        yield (), rows
        return
    parts = [rows & mask for mask in masks[0]]
    for code, part in enumerate([reduce(xor, parts, rows), *parts]):
        if part:
            yield from (((code, *kind), held) for kind, held in _crossed(part, masks[1:]))


def _clustering(sampling: Sampling, labelled_groups: Sequence[int]) -> float:
    """One, plus the labelled rows that each has in its group beyond those of a random sample."""
    assert sampling.by_group
    groups, cells, rows = sampling.by_group
    chances = [1 / sampling.weights[cell] for cell in cells]
    expected: dict[int, float] = defaultdict(float)
    for group, share in zip(groups, map(mul, chances, rows)):
        expected[group] += share
    by_chance = dot(expected.values(), expected.values()) - dot(map(mul, chances, chances), rows)
    seen = sum(n * (n - 1) for n in Counter(labelled_groups).values())
    return max(1 + (seen - by_chance) / len(labelled_groups), 1)


# In one stratum: the labelled rows with some trait and without, then the unlabelled ones.
_Table = tuple[float, float, float, float]


def unrepresentative_labels(
    kinds: Kinds, names: Sequence[str], scored: Mapping[str, Predictions], strata: Sequence[int]
) -> Iterator[Finding]:
    """Do the labelled rows differ from the others of their stratum? `names` are the columns'."""
    traits = [
        (name, tables)
        for column, name in enumerate(names, 1)
        for tables in _traits(kinds.labelled, kinds.sizes - kinds.labelled, column)
    ]
    for name, rows in scored.items():
        if rows.scores is not None:
            bands = _score_bands(rows, strata, kinds.positions)
            traits += [(name, tables) for n in (1, 2, 3, 4) for tables in _traits(*bands, n)]
    # Half of the risk goes to the strata taken together, and half to each on its own.
    singles = sum(len(tables) for _, tables in traits)
    for name, tables in traits:
        thinned = [(a / kinds.clustering, b / kinds.clustering, c, d) for a, b, c, d in tables]
        alone = min(map(_exact_p, thinned)) * singles
        if min(alone, _pooled_p(thinned) * len(traits)) <= _RISK / 2:
            a, b, c, d = min(tables, key=_exact_p)
            yield warning(
                "unrepresentative-labels",
                f"The labelled rows do not look like a random sample: their {name} differ from "
                f"those of the other rows (one kind is {a / (a + b):.0%} of {a + b:,} labelled "
                f"rows, and {c / (c + d):.0%} of the rest of their stratum). Every figure may be "
                "biased. Pass the strata= that they were picked by, or label a random sample.",
            )
            return


def _traits(labelled: Counter[Kind], others: Counter[Kind], column: int) -> Iterator[list[_Table]]:
    """For each value of a column, a table in each stratum where it varies."""
    holding: dict[int, dict[int, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    totals: dict[int, list[int]] = defaultdict(lambda: [0, 0])
    for side, kinds in enumerate((labelled, others)):
        for kind, rows in kinds.items():
            holding[kind[column]][kind[0]][side] += rows
            totals[kind[0]][side] += rows
    # Of two values, either tells all.
    for by_stratum in list(holding.values())[len(holding) == 2 :]:
        tables = [(a, totals[s][0] - a, c, totals[s][1] - c) for s, (a, c) in by_stratum.items()]
        if varying := [table for table in tables if hypergeometric_moments(*table)[1]]:
            yield list(varying)


def _score_bands(
    rows: Predictions, strata: Sequence[int], positions: Sequence[int]
) -> tuple[Counter[Kind], Counter[Kind]]:
    """The labelled rows and some others, by whether they pass each quartile of their stratum."""
    draw, size = stream("unlabelled rows", 0), len(rows)
    some = (
        range(size) if size <= _MOST_SCORES else (int(draw() * size) for _ in range(_MOST_SCORES))
    )
    both = [*positions, *sorted(set(some).difference(positions))]
    scores = plain(rows.take(both).scores)
    scores = scores if rows.classes.is_binary else list(map(max, scores))
    ranked: dict[int, list[float]] = defaultdict(list)
    for row, score in zip(both, scores):
        ranked[strata[row]].append(score)
    cuts = {
        stratum: [sorted(held)[len(held) * n // 4] for n in (1, 2, 3)]
        for stratum, held in ranked.items()
    }
    bands = [(strata[row], bisect_left(cuts[strata[row]], s)) for row, s in zip(both, scores)]
    found = [(s, band > 0, band > 1, band > 2, 0 < band < 3) for s, band in bands]
    return Counter(found[: len(positions)]), Counter(found[len(positions) :])


def _exact_p(table: _Table) -> float:
    """Fisher's, with the smaller tail doubled."""
    a, b, c, d = map(round, table)
    return 2 * min(hypergeometric_tail(a, b, c, d), hypergeometric_tail(b, a, d, c))


def _pooled_p(tables: Sequence[_Table]) -> float:
    """Cochran, Mantel and Haenszel's. Its far tail holds only where the variance is large."""
    if len(tables) == 1:
        return _exact_p(tables[0])
    excess, variance = map(sum, zip(*(hypergeometric_moments(*table) for table in tables)))
    return 2 * normal_tail((abs(excess) - 0.5) / sqrt(variance)) if variance >= 10 else 1.0
