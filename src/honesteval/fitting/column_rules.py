"""Rules that predict the class from one column: a cut of numbers, or a look-up table."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Hashable, Sequence
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import accumulate, pairwise
from math import inf, nextafter
from numbers import Real
from typing import Any, Literal

# A column's cells, by class number.
RuleCells = dict[int, list[Any]]
# Where a cut ranks the cells that hold no number.
Missing = Literal["below", "above", "between"]


def as_number(cell: Any) -> float | None:
    """A cell's place on the number line, if it has one. Durations and times are in days."""
    if cell is None or isinstance(cell, (int, float)):
        return cell
    if isinstance(cell, timedelta):
        return cell / timedelta(days=1)
    if isinstance(cell, time):
        return (cell.hour * 3600 + cell.minute * 60 + cell.second + cell.microsecond / 1e6) / 86400
    if isinstance(cell, str):
        return _parse(cell)
    return float(cell) if isinstance(cell, Real) else None


def _parse(text: str) -> float | None:
    """One "n/a" in a file makes text of a whole column of numbers or dates."""
    with suppress(ValueError):
        # `plain` gives a duration that is too fine for Python as text, which NumPy may cut short.
        count, _, unit = text.partition(" ")
        if unit and "nanoseconds".startswith(unit):
            return int(count) / 86400e9
        number = float(text)
        return number if number == number else None
    with suppress(ValueError):
        moment = datetime.fromisoformat(text.strip().removesuffix("Z")).replace(tzinfo=None)
        return (moment - datetime.min) / timedelta(days=1) + 1
    return None


class Cut:
    """Each class gets a stretch of the number line."""

    def __init__(self, cells: RuleCells, missing: Missing) -> None:
        present = {c: [v for v in values if v is not None] for c, values in cells.items()}
        self._is_between = missing == "between" and all(present.values()) and len(cells) > 1
        self._end = inf if missing == "above" else -inf
        placed = present if self._is_between else cells
        known = {c: sorted(_filled(values, self._end)) for c, values in placed.items()}
        everyone = sorted(value for values in known.values() for value in values)
        self._order = sorted(known, key=lambda c: chance_above(known[c], everyone))
        edges = (_best_edge(known[low], known[high]) for low, high in pairwise(self._order))
        self._edges = list(accumulate(edges, max))
        # For each edge, the stretch below it in which no row was seen.
        self._gaps = [(everyone[max(bisect_left(everyone, e) - 1, 0)], e) for e in self._edges]
        self._most_missing = min(cells, key=lambda c: len(present[c]) / len(cells[c]))

    def predict(self, values: list[Any]) -> list[int]:
        found = [self._order[bisect_right(self._edges, v)] for v in _filled(values, self._end)]
        if not self._is_between:
            return found
        return [self._most_missing if v is None else c for v, c in zip(values, found)]

    def scores(self, values: list[Any], of: int) -> list[float]:
        if of not in (self._order[0], self._order[-1]):
            return self._inner_scores(values, self._order.index(of))
        is_highest, missing = of == self._order[-1], self._end
        if self._is_between:
            missing = nextafter(self._edges[-1 if is_highest else 0], -inf)
        numbers = _filled(values, missing)
        return numbers if is_highest else [-number for number in numbers]

    def _inner_scores(self, values: list[Any], place: int) -> list[float]:
        """1 inside a class's stretch and 0 outside. The gaps at its ends slope between the two."""
        lower, upper = self._gaps[place - 1 : place + 1]
        inside = (
            _way_across(v, *lower) - _way_across(v, *upper) for v in _filled(values, self._end)
        )
        return [0.5 if v is None and self._is_between else s for v, s in zip(values, inside)]


class LookUp:
    """Each value gets the class of which it holds the largest share."""

    def __init__(self, cells: RuleCells) -> None:
        self._counts = {c: Counter(values) for c, values in cells.items()}
        self._totals: Counter[Hashable] = Counter()
        for values in cells.values():
            self._totals.update(values)
        self._shares = {c: len(values) / self._totals.total() for c, values in cells.items()}
        self._commonest = max(self._shares, key=self._shares.__getitem__)
        held = [(n / len(cells[c]), c, v) for c in cells for v, n in self._counts[c].items()]
        self._table = {value: c for _, c, value in sorted(held, key=lambda item: item[0])}

    def predict(self, values: list[Any]) -> list[int]:
        return [self._table.get(value, self._commonest) for value in values]

    def scores(self, values: list[Any], of: int) -> list[float]:
        # One pseudo-observation at the class's share ranks the values that were never seen.
        count, total, share = self._counts[of].get, self._totals.get, self._shares[of]
        return [(count(value, 0) + share) / (total(value, 0) + 1) for value in values]


def chance_above(values: Sequence[float], ordered: Sequence[float]) -> float:
    """ROC AUC of the values against sorted others."""
    doubled = sum(bisect_left(ordered, v) + bisect_right(ordered, v) for v in values)
    return doubled / (2 * len(values) * len(ordered))


def _way_across(value: float, start: float, end: float) -> float:
    if not start < value < end:
        return value >= end
    return (value - start) / (end - start) if -inf < start and end < inf else 0.5


def _filled(values: list[Any], missing: float) -> list[float]:
    return [missing if value is None else value for value in values]


def _best_edge(low: list[float], high: list[float]) -> float:
    """Where balanced accuracy is highest between two sorted classes."""
    gains = [bisect_left(low, v) / len(low) - row / len(high) for row, v in enumerate(high)]
    return high[gains.index(max(gains))]
