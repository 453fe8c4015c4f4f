"""The influence of a row on a sum over classes, in time linear in the cells that hold rows.

It is the jackknife's: the change when the row is left out, which also shows the metric's bias.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from itertools import repeat
from math import fsum, isnan
from operator import add
from typing import NamedTuple

from .formulas import Pair, Summed
from .influence import Pull
from .limits import Cells
from .weights import WeightedTable

# A class that the truth lacks may be missing by luck only if another is nearly as rare.
_RARE_ROWS = 10


class _Response(NamedTuple):
    """How the metric answers to one of a class's three counts."""

    of_weight: float
    of_new_row: float
    bias: float


_NONE = _Response(0.0, 0.0, 0.0)


class Jackknife:
    """The influence on a metric of each class's hits, false alarms and misses."""

    def __init__(
        self, metric: Summed, classes: Mapping[Hashable, WeightedTable], labels_a_row: float = 0
    ) -> None:
        """Where a row may have several labels, `labels_a_row` is how many a typical one touches."""
        self._labels_a_row = labels_a_row
        self._metric, self._sums = metric, metric.sums([c.weights for c in classes.values()])
        self._classes = {key: c for key, c in classes.items() if any(c.weights[:3])}
        self._hit, self._alarm, self._miss = (
            {
                key: _response(metric, self._sums, table, cell)
                for key, table in self._classes.items()
            }
            for cell in ("tp", "fp", "fn")
        )
        self._sizes = {
            key: c.moments(["tp", "fn"]).effective_size for key, c in self._classes.items()
        }

    def derivative(self, true: Hashable, predicted: Hashable) -> float:
        """Of a unit of weight in one cell. A class that the metric leaves out adds nothing."""
        if true == predicted:
            return self._hit.get(true, _NONE).of_weight
        return self._miss.get(true, _NONE).of_weight + self._alarm.get(predicted, _NONE).of_weight

    def derivatives(self, key: Hashable) -> list[float]:
        """Of a unit of weight in one class's hits, its false alarms and its misses."""
        return [own.get(key, _NONE).of_weight for own in (self._hit, self._alarm, self._miss)]

    def pseudo_moves(self) -> Pair:
        """How far the most harmful row that could be added moves it, and the most helpful."""
        may_lack_one = min(filter(None, self._sizes.values()), default=0) < _RARE_ROWS - 1e-6
        true = [
            key for key, rows in self._sizes.items() if rows or (may_lack_one and key is not None)
        ]
        worst = min(self._miss[key].of_new_row for key in true)
        worst += min(own.of_new_row for own in self._alarm.values())
        best = max(self._hit[key].of_new_row for key in true)
        if not self._labels_a_row:
            return worst, best
        hit, alarm, miss = (
            fsum(own[key].of_new_row for key in true) * min(self._labels_a_row / len(true), 1)
            for own in (self._hit, self._alarm, self._miss)
        )
        return min(worst, alarm, miss), max(best, hit)

    def cells(
        self,
        true: Sequence[Hashable],
        predicted: Sequence[Hashable],
        squares: Sequence[float],
        design_effect: float,
    ) -> list[Cells]:
        """The wrong cells come as columns. The classes' tables lose their design effect."""
        miss, alarm = (
            {key: response.of_weight for key, response in responses.items()}
            for responses in (self._miss, self._alarm)
        )
        wrong = map(add, map(miss.get, true, repeat(0.0)), map(alarm.get, predicted, repeat(0.0)))
        right = [response.of_weight for response in self._hit.values()]
        hits = [table.squares.tp for table in self._classes.values()]
        return [Cells(right, hits, 0, design_effect**-0.5), Cells(wrong, squares)]

    def bias(self) -> Pair:
        """How far the metric runs high, and how far low."""
        responses = (self._hit, self._alarm, self._miss)
        seen = fsum(response.bias for each in responses for response in each.values())
        hidden = _small_class_bias(self._metric, [*self._classes.values()])
        return max(seen, 0), max(-seen, 0) + hidden

    def pulls(self, bounds: Pair) -> tuple[Pull, Pull]:
        """The most harmful row and the most helpful. Each counts at least as in a share."""
        (lowest, highest), (worst, best) = bounds, self.pseudo_moves()
        value, table = self._metric.finish(*self._sums), next(iter(self._classes.values()))
        one_row = 1 / (table.moments(table.weights._fields).effective_size + 1)
        place = (value - lowest) / (highest - lowest)
        down, up = max(-worst, one_row * place), max(best, one_row * (1 - place))
        return Pull(down), Pull(up)


def _response(metric: Summed, sums: Sequence[float], table: WeightedTable, cell: str) -> _Response:
    own = {"tp": table.weights.tp, "fp": table.weights.fp, "fn": table.weights.fn}
    rest = [total - term for total, term in zip(sums, metric.terms(*own.values()))]
    held, pseudo = table.moments([cell]), getattr(table.pseudo, cell)

    def value_with(change: float) -> float:
        weight = held.weight + change
        own[cell] = weight if weight > held.weight * 1e-9 else 0
        value = metric.finish(*map(add, rest, metric.terms(*own.values())))
        # Without its last row, a class drops out of a mean.
        return metric.finish(*rest) if isnan(value) and metric.is_mean else value

    # Among millions of rows, the influence of one would drown in rounding.
    rows, value = max(1, (held.effective_size + 1e-6) // 10_000), value_with(0)
    step = rows * (held.typical or pseudo)
    up = (value_with(step) - value) / step
    down = (value - value_with(-step)) / step if held.effective_size > 1 - 1e-9 else up
    if isnan(down):
        down = up
    new_row = up * pseudo if step == rows * pseudo else (value_with(rows * pseudo) - value) / rows
    return _Response(down, new_row, held.weight * (up - down) / rows / 2)


def _small_class_bias(metric: Summed, classes: Sequence[WeightedTable]) -> float:
    """F1 of a class with a row or two is too low by more than its counts can show."""
    if not metric.is_biased_low:
        return 0
    sizes = (table.moments(["tp", "tp", "fp", "fn"]).effective_size for table in classes)
    shares = [metric.terms(*table.weights[:3])[1] for table in classes]
    return fsum(share * (size + 1) ** -2 for share, size in zip(shares, sizes)) / sum(shares) / 2
