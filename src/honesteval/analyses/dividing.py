"""Rows divided into segments by a column that comes later than their labels."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice, pairwise
from math import inf, isfinite, nan
from typing import Any, NamedTuple

from .._assessment.evidence import Evidence
from .._inputs.arguments import to_number
from .._inputs.classes import check_spelling, in_order
from .._inputs.columns import Column, as_column, is_missing
from .._inputs.containers import declared_order, index_keys, is_array, is_reordered, shape_of
from .._inputs.frames import take_rows
from .._inputs.labels import Coded, Label, TooManyLabels, clean, is_fraction, read_labels, recode
from .._inputs.times import read_times
from ..errors import InputError
from ..scores.columns import table_width
from ..scores.scored_rows import SampledSegment

MAX_SEGMENTS = 1000
# Up to so many distinct fractions, such as doses or rates, each stay a segment of `by`.
_MOST_FRACTIONS = 36
# Rounding a quartile may move this share of the rows into the next band.
_MOVED_BY_ROUNDING = 0.005
# How the first, a middle and the last band are named.
_OF_NUMBERS = "under {}", "{} to under {}", "{} or more"
_OF_DATES = "before {}", "{} to before {}", "{} or later"


class Division(NamedTuple):
    """Each judged row's segment, fold after fold, and the order in which to show the segments."""

    rows: Coded
    order: Sequence[Label]

    def members(self, evidence: Evidence) -> dict[Label, list[list[int]]]:
        """Each segment's rows in each fold."""
        if evidence.parts[0].sampling:
            return self._of_sample(evidence.parts[0].positions)
        folds, codes = [], iter(self.rows.codes)
        for part in evidence.parts:
            by_code: list[list[int]] = [[] for _ in self.rows.values]
            for row, code in enumerate(islice(codes, len(part))):
                by_code[code].append(row)
            folds.append(by_code)
        members = {label: rows for label, *rows in zip(self.rows.values, *folds) if any(rows)}
        return {label: members[label] for label in self.order if label in members}

    def _of_sample(self, labelled: Sequence[int]) -> dict[Label, list[list[int]]]:
        """Here `rows` covers the unlabelled rows too, which a segment's intervals allow for."""
        segments = [SampledSegment([[]]) for _ in self.rows.values]
        positions: list[list[int]] = [[] for _ in segments]
        for position, code in enumerate(self.rows.codes):
            positions[code].append(position)
        for row, position in enumerate(labelled):
            segments[self.rows.codes[position]][0].append(row)
        for segment, held in zip(segments, positions):
            segment.positions = held
        members = {label: rows for label, rows in zip(self.rows.values, segments) if rows[0]}
        return {label: members[label] for label in self.order if label in members}


def divide_rows(evidence: Evidence, column: Any) -> dict[Label, list[list[int]]]:
    """Each segment's rows in each fold. A column of many fractions is cut at its quartiles."""
    check_holds_rows(evidence, "by", ", or count each segment on its own")
    if table_width(column) > 1 and shape_of(column):
        raise InputError(
            "column is a table. Pass one column; to cross two, pass list(zip(first, second)). "
            "To search every column, use weak_spots."
        )
    first, cells = evidence.parts[0], as_column(column, "column")
    check_same_rows(column, "column", len(cells), length=first.length, index=first.any_index)
    cells = judged_cells(evidence, cells)
    if not is_array(cells) and tuple in set(map(type, cells)):
        cells = list(map(_crossed, cells))
    division = by_values(cells, MAX_SEGMENTS, declared_order(column))
    if division:
        check_spelling(division.rows.values, "column", "If they are two segments, rename one.")
    if not division or len(division.rows.values) > _MOST_FRACTIONS:
        values = (division or Division(_coded(cells, inf), ())).rows.values
        if sum(map(is_fraction, filter(isfinite, map(_as_number, values)))) > _MOST_FRACTIONS:
            division = by_quartiles(cells, _MOST_FRACTIONS) or division
    if not division:
        raise InputError(
            f"column has more than {MAX_SEGMENTS:,} distinct values. Bin it first, as "
            "into age bands."
        )
    return division.members(evidence)


def name_of_column(column: Any) -> str:
    """The name that a Series carries, or else nothing."""
    name = getattr(column, "name", None)
    return name if isinstance(name, str) else ""


def judged_cells(evidence: Evidence, cells: Column) -> Column:
    """The cells of the rows that were judged, fold after fold."""
    if evidence.parts[0].sampling:
        return cells
    positions = [part.positions for part in evidence.parts]
    return cells if positions == [range(len(cells))] else take_rows(cells, [*chain(*positions)])


def by_values(cells: Column, limit: int, declared: Sequence[Label] | None) -> Division | None:
    """A segment for each value, unless there are more than `limit`."""
    try:
        coded = _coded(cells, limit)
    except TooManyLabels:
        return None
    order = *map(clean, declared or ()), *in_order({*coded.values} - {None}), None
    return Division(coded, order)


def by_quartiles(cells: Column, fewest: int) -> Division | None:
    """Bands of over `fewest` distinct numbers or dates. A few other values stay as they are."""
    if is_array(cells) or set(map(type, cells)) <= {int, float}:
        return _bands_of_numbers(cells, fewest)
    coded = _coded(cells, inf)
    numbers = list(map(_as_number, coded.values))
    if sum(number != number for number in numbers) > fewest:
        return _bands_of_times(coded, fewest)
    if not (bands := _bands_of_numbers(list(map(numbers.__getitem__, coded.codes)), fewest)):
        return None
    # Such as "unknown" among ages. Each takes a code after those of the bands.
    others = [value for value, number in zip(coded.values, numbers) if number != number]
    labels = [*bands.order[:-1], *in_order({*others} - {None}), None]
    other_codes = {value: labels.index(value) for value in others}
    table = [other_codes.get(value, 0) for value in coded.values]
    rows = zip(recode(coded.codes, table), bands.rows.codes)
    return Division(Coded(labels, bytes(other or band for other, band in rows)), labels)


def _bands_of_numbers(numbers: Column, fewest: int) -> Division | None:
    if is_array(numbers):
        ordered = numbers[numbers == numbers]
        ordered.sort()
    else:
        ordered = sorted(number for number in numbers if number == number)
    if not (quartiles := _quartiles(ordered, fewest)):
        return None
    edges = sorted({_rounded(ordered, to_number(quartile)) for quartile in quartiles})
    labels = _band_names(list(map(clean, edges)))
    if is_array(numbers):
        bands = sum((numbers >= edge).astype("B") for edge in edges)
        codes = (bands + (numbers != numbers).astype("B") * (len(labels) - 1)).tobytes()
    else:
        missing = len(labels) - 1
        codes = bytes(bisect_right(edges, x) if x == x else missing for x in numbers)
    return Division(Coded(labels, codes), labels)


def _bands_of_times(coded: Coded, fewest: int) -> Division | None:
    held = [value for value in coded.values if value is not None]
    try:
        times = read_times(held)
    except InputError:  # text, or times that have no sure order
        return None
    rank_of, time_at = dict(zip(held, times.ranks)), dict(zip(times.ranks, held))
    ranks = [rank_of.get(value, -1) for value in coded.values]
    ordered = sorted(rank for rank in map(ranks.__getitem__, coded.codes) if rank >= 0)
    if not (edges := _quartiles(ordered, fewest)):
        return None
    names = [str(time_at[edge]).removesuffix(" 00:00:00") for edge in edges]
    labels = _band_names(names, _OF_NUMBERS if times.kind == "duration" else _OF_DATES)
    table = [bisect_right(edges, rank) if rank >= 0 else len(labels) - 1 for rank in ranks]
    return Division(Coded(labels, recode(coded.codes, table)), labels)


def _quartiles(ordered: Column, fewest: int) -> list[Any]:
    """Where each band but the first begins, if there are over `fewest` distinct values."""
    past, start = partial(bisect_right, ordered), 0
    for _ in range(fewest):
        start = past(ordered[start]) if start < len(ordered) else start
    if start == len(ordered):
        return []
    edges, previous = [], ordered[0]
    for quarter in (1, 2, 3):
        quartile = ordered[quarter * len(ordered) // 4]
        # A value that fills a whole quarter, as 0 often does, gets a band of its own.
        start = past(quartile) if quartile == previous else bisect_left(ordered, quartile)
        edges += list(ordered[start : start + 1])
        previous = quartile
    return list(dict.fromkeys(edges))


def _rounded(ordered: Column, edge: float) -> float:
    """A short number that cuts nearly where `edge` does, so that a band's name is exact."""
    start = bisect_left(ordered, edge)
    for digits in range(3, 17) if isfinite(edge) and edge % 1 else ():
        short = float(f"{edge:.{digits}g}")
        if abs(bisect_left(ordered, short) - start) <= _MOVED_BY_ROUNDING * len(ordered):
            return short
    return edge


def _band_names(edges: Sequence[object], forms: Sequence[str] = _OF_NUMBERS) -> list[Label]:
    """With None last, for the missing cells."""
    first, middle, last = forms
    between = (middle.format(*pair) for pair in pairwise(edges))
    return [first.format(edges[0]), *between, last.format(edges[-1]), None]


def _coded(cells: Column, limit: float) -> Coded:
    return read_labels(cells, "column", limit=limit, keep_missing=True)


def _as_number(value: Label) -> float:
    """Also from text, which is what a CSV reader gives. It is nan for anything else."""
    if isinstance(value, str):
        with suppress(ValueError):
            return float(value)
        return nan
    return to_number(value)


def check_holds_rows(evidence: Evidence, call: str, other_way: str = "") -> None:
    if not evidence.parts:
        raise InputError(
            f"{call} needs the rows, and a result from totals or from JSON holds none. Evaluate "
            f"the rows again{other_way}."
        )


def _crossed(cell: Any) -> Any:
    """Where one of two crossed columns has no value, the other still tells segments apart."""
    if not isinstance(cell, tuple):
        return cell
    return tuple(None if is_missing(part) else part for part in cell)


def check_same_rows(values: Any, name: str, rows: int, *, length: int, index: Any) -> None:
    """Refuse a column of `rows` rows that does not match the labels that were read earlier."""
    if rows != length:
        raise InputError(
            f"{name} has {rows:,} rows, but the labels had {length:,}. Pass it whole, also after "
            "a study or cross-validation, which picks out the tested rows itself."
        )
    if is_reordered(index, index_keys(values)):
        raise InputError(
            f"{name} has the other columns' index keys in another order. Align it, as in "
            f"{name}.loc[y.index]."
        )
