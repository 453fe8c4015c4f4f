"""Which rows are worth labelling: strata, Neyman's allocation (1934), and a draw within each.

A seed's result is promised to users: change none of it.
"""

from __future__ import annotations

import re
from bisect import bisect_left, bisect_right, insort
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from heapq import heapify, heappop, heappush
from itertools import accumulate, pairwise
from math import floor, fsum, sqrt
from typing import Any, NamedTuple

from .._figures import counted, tally
from .._inputs.arguments import quote_all, read_whole
from .._inputs.classes import in_order
from .._inputs.columns import as_column, check_has_rows
from .._inputs.containers import plain, shape_of
from .._inputs.labels import Label, is_fraction, read_labels
from .._inputs.shapes import check_no_saved_index
from .._stats.assignment import Draw, stream
from .._text import Block, Heading, Paragraph, Table
from ..errors import InputError
from ..result import Result
from ..scores.class_scores import column_of, is_distribution
from ..scores.columns import read_scores, read_table, table_width

_NAME = "scores_or_strata"
_BANDS, _LABELS_A_BAND = 5, 10
# More whole numbers than these could as well be scores as strata.
_MOST_NUMBERED_STRATA = 11
# Cuts are tried at so many steps through the rows, and as many through each class.
_STEPS = 200
# Scores that are no probabilities: the row this far from the top is given an even chance.
_EVEN_CHANCE_AT = 0.01
_MOST_SHOWN = 30


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class RowsToLabel(Result):
    """The rows to label, from `split.to_label`. Keep it: the report needs its strata.

    `save("sample.csv")` writes every row's stratum, and whether to label it.

    Attributes:
        rows: The positions to label, ascending and counted from 0.
        strata: Each row's stratum, for all the rows. Pass it to `evaluate` as `strata=`. Bands
            of scores are numbered from 1, lowest scores first.
    """

    rows: list[int]
    strata: list[Label]
    # The lowest and highest score of each band, if the strata are bands.
    _ranges: Sequence[tuple[float, float]] = field(compare=False)

    def _key(self) -> tuple[object, ...]:
        return tuple(self.rows), tuple(self.strata)

    def to_records(self) -> list[dict[str, Any]]:
        """The sample as a table.

        Returns:
            A dict for each of all the rows, with its "row", its "stratum", and "to_label".
        """
        chosen = set(self.rows)
        return [
            {"row": row, "stratum": stratum, "to_label": row in chosen}
            for row, stratum in enumerate(self.strata)
        ]

    def _blocks(self) -> list[Block]:
        sizes, chosen = Counter(self.strata), Counter(map(self.strata.__getitem__, self.rows))
        header = ["stratum", "rows", "to label", "share"]
        lines = [
            [
                str(name),
                tally(sizes[name]),
                tally(chosen[name]),
                f"{chosen[name] / sizes[name]:.1%}",
            ]
            for name in in_order(sizes)[:_MOST_SHOWN]
        ]
        for line, (low, high) in zip(lines, self._ranges):
            line[0] += f": scores {low:.3g} to {high:.3g}"
        shown = f" The first {len(lines)} of {len(sizes):,} strata are shown."
        return [
            Heading(f"Label {len(self.rows):,} of {counted(len(self.strata), 'row')}"),
            Table(header, lines),
            Paragraph(
                "Label the rows in .rows. Keep .strata, and pass it to evaluate as strata=: "
                "without it, these labels may mislead, as some kinds of row were likelier to be "
                f"chosen.{shown if len(lines) < len(sizes) else ''}"
            ),
        ]

    def _methods(self) -> list[str]:
        drawn = (
            f"Of {counted(len(self.strata), 'row')}, {len(self.rows):,} were drawn for labelling"
        )
        strata, rule = "strata", "in proportion to the strata's sizes"
        if self._ranges:
            strata, rule = "bands of the model's scores", "by Neyman's rule (1934)"
        return [
            f"{drawn}, at random within {strata}, of which there were {len(set(self.strata)):,}.",
            f"Labels were allocated {rule}, to which we add a floor for each stratum: two labels, "
            "half of its proportional share, and a third of an equal share.",
        ]


class _Strata(NamedTuple):
    of_rows: list[Label]
    # For each stratum, the standard deviation that its labels are expected to have.
    spreads: dict[Label, float]
    ranges: Sequence[tuple[float, float]] = ()


def choose_rows(scores_or_strata: Any, n: int, seed: int) -> RowsToLabel:
    n, draw = read_whole(n, "n", 2), stream("to_label", read_whole(seed, "seed"))
    strata = _read_strata(scores_or_strata, bands=max(min(n // _LABELS_A_BAND, _BANDS), 1))
    if n > len(strata.of_rows):
        raise InputError(
            f"n is {n:,}, but there are only {counted(len(strata.of_rows), 'row')} to label. Ask "
            "for fewer, or label them all and pass them to evaluate without strata=."
        )
    members: dict[Label, list[int]] = {name: [] for name in strata.spreads}
    for row, name in enumerate(strata.of_rows):
        members[name].append(row)
    allocation = _allocate(n, list(map(len, members.values())), list(strata.spreads.values()))
    rows = [row for pair in zip(members.values(), allocation) for row in _sample(*pair, draw)]
    return RowsToLabel(rows=sorted(rows), strata=strata.of_rows, _ranges=strata.ranges)


def _read_strata(given: Any, bands: int) -> _Strata:
    """Fractions are scores. Text, flags, tuples and a few whole numbers are strata."""
    given = list(given) if isinstance(given, Iterator) else given
    if table_width(given) > 1 and not _crosses_columns(given):
        return _cut_bands(_scores_of_table(given), bands)
    cells = plain(as_column(given, _NAME))
    check_has_rows(len(cells), _NAME)
    if any(is_fraction(cell) and cell == cell for cell in cells):
        return _cut_bands(plain(read_scores(cells, _NAME)), bands)
    strata = read_labels(cells, _NAME, limit=float("inf"))
    if len(strata.values) > _MOST_NUMBERED_STRATA:
        is_decimal = partial(re.fullmatch, r"\s*-?\d*\.\d+\s*")
        is_whole = all(isinstance(name, int) for name in strata.values)
        is_text = any(isinstance(name, str) and is_decimal(name) for name in strata.values)
        if is_text or (is_whole and isinstance(plain(cells[0]), float)):
            return _cut_bands(plain(read_scores(cells, _NAME)), bands)  # which refuses text
        if is_whole:
            raise InputError(
                f"{_NAME} holds {len(strata.values):,} different whole numbers "
                f"({quote_all(strata.values, 3)}), which could be scores or strata. For scores, "
                "pass [float(s) for s in column]. For strata, pass [str(s) for s in column]."
            )
    return _Strata(strata.rows(), dict.fromkeys(strata.values, 1.0))


def _crosses_columns(rows: Any) -> bool:
    """Whether these are tuples such as ("north", True), and so strata."""
    if shape_of(rows) is not None or not isinstance(rows[0], tuple):
        return False
    return not any(is_fraction(cell) for row in rows if isinstance(row, tuple) for cell in row)


def _scores_of_table(given: Any) -> Sequence[float]:
    """Of two classes, the second one's probability. Of more, that of the likeliest class."""
    check_no_saved_index(given, _NAME)
    width = table_width(given)
    way_out = (
        "For logits, pass their softmax, or one score a row. For strata from several columns, "
        "pass list(zip(first, second))."
    )
    try:
        table = read_table(given, _NAME, range(width))
    except InputError as error:
        raise InputError(f"{error} {way_out}") from None
    check_has_rows(len(table), _NAME)
    if not is_distribution(table):
        raise InputError(
            f"{_NAME} is a table, but its rows are not class probabilities that sum to 1. {way_out}"
        )
    scores: Sequence[float] = (
        plain(column_of(table, 1)) if width == 2 else [*map(max, plain(table))]
    )
    return scores


def _cut_bands(scores: Sequence[float], bands: int) -> _Strata:
    """Make each cut where it most lowers the variance under Neyman's rule. Ties stay together."""
    ordered, rows = sorted(scores), len(scores)
    chances = ordered
    if not 0 <= ordered[0] <= ordered[-1] <= 1:
        even = _EVEN_CHANCE_AT * rows
        chances = [even / (even + higher) for higher in range(rows, 0, -1)]
    # The positives and the negatives that are expected among the lowest rows.
    positives = list(accumulate(chances, initial=0.0))
    negatives = [below - expected for below, expected in enumerate(positives)]

    def spread(start: int, end: int) -> float:
        chance = (positives[end] - positives[start]) / (end - start)
        return sqrt(max(chance * (1 - chance), 1e-12))

    def error_with(cut: int) -> float:
        bounds = pairwise(sorted([*edges, cut]))
        return fsum((end - start) * spread(start, end) for start, end in bounds)

    steps = {
        ordered[bisect_left(totals, totals[-1] * step / _STEPS, 1, rows) - 1]
        for totals in (range(rows + 1), positives, negatives)
        for step in range(_STEPS)
    }
    cuts = {side(ordered, score) for score in steps for side in (bisect_left, bisect_right)}
    edges = [0, rows]
    while len(edges) <= bands and (open_cuts := sorted(cuts.difference(edges))):
        insort(edges, min(open_cuts, key=error_with))
    ranges = [(ordered[start], ordered[end - 1]) for start, end in pairwise(edges)]
    band_of = partial(bisect_right, [low for low, _ in ranges])
    spreads = {band: spread(*bounds) for band, bounds in enumerate(pairwise(edges), 1)}
    return _Strata(list(map(band_of, scores)), spreads, ranges)


def _allocate(n: int, sizes: Sequence[int], spreads: Sequence[float]) -> list[int]:
    """Each stratum's labels. Each next one goes where it most lowers the variance.

    The floors come first, and ignore the scores. With half of its proportional share in every
    stratum, no estimate has much over twice the variance of a plain sample's.
    """
    taken, rows = [min(size, 2) for size in sizes], sum(sizes)
    if sum(taken) > n:
        raise InputError(
            f"n is {n:,}, too few to label two rows in each of {len(sizes):,} strata. Label at "
            f"least {sum(taken):,} rows, or merge some strata."
        )
    floors = [max(n * size / rows / 2, n / len(sizes) / 3) for size in sizes]

    def claim(stratum: int) -> tuple[bool, float, int]:
        labels = taken[stratum]
        gain = sizes[stratum] * spreads[stratum] / sqrt(labels * (labels + 1))
        return labels >= floors[stratum], -gain, stratum

    claims = [claim(stratum) for stratum, size in enumerate(sizes) if taken[stratum] < size]
    heapify(claims)
    for _ in range(n - sum(taken)):
        stratum = heappop(claims)[-1]
        taken[stratum] += 1
        if taken[stratum] < sizes[stratum]:
            heappush(claims, claim(stratum))
    return taken


def _sample(rows: list[int], size: int, draw: Draw) -> list[int]:
    """The first steps of a Fisher-Yates shuffle, as `random.sample` may change with Python."""
    for place in range(size):
        other = place + floor(draw() * (len(rows) - place))
        rows[place], rows[other] = rows[other], rows[place]
    return rows[:size]
