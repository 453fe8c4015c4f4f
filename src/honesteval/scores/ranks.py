"""Each class's scores, sorted once and stored without repeats, and all that is read off them.

A column is a list or a NumPy array. An array is left to its own loops.
"""

from __future__ import annotations

from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate, chain, compress, count, groupby, islice, repeat
from math import fsum, hypot, inf, log, log1p, nan
from operator import add, eq, mul, ne, sub, truediv
from sys import float_info
from typing import Any, NamedTuple, TypeVar

from .._stats.formulas import Pair, TwoByTwo, class_factors, divide
from .._stats.influence import Cells
from .._stats.vectors import Vector, array_like, combined, dot, flagged_rows, flipped, has_dtype
from .._stats.weights import WeightMoments
from ..counts import Counts, at_prevalence, cells_of, make_counts, of_groups, with_prices
from .columns import at_width
from .vectors import linear


@dataclass(frozen=True, eq=False)
class Scores:
    """Distinct scores in ascending order. Under `values[i]` lies the weight `below[i]`.

    So do `rows[i]` rows, with the squared weight `squares[i]`. Each of the three ends with
    its total. Without weights they are one object, and a mere range where nothing ties.
    """

    values: array[float]
    below: Sequence[float]
    rows: Sequence[float]
    squares: Sequence[float]

    @property
    def total(self) -> float:
        return self.below[-1]

    @property
    def is_weighted(self) -> bool:
        return self.below is not self.rows

    @property
    def moments(self) -> WeightMoments:
        return WeightMoments(self.total, self.squares[-1])

    def of_rows(self, rows: Iterable[float]) -> list[float]:
        """The scores of some rows, which are counted from the lowest."""
        return [self.values[bisect_right(self.rows, row) - 1] for row in rows]

    def sizes(self) -> Iterator[float]:
        """The weight at each value."""
        return steps(self.below)

    def first_flagged(self, threshold: float) -> int:
        return len(self.values) if threshold == inf else bisect_left(self.values, threshold)

    def scaled(self, factor: float) -> Scores:
        below = array("d", map(mul, self.below, repeat(factor)))
        squares = array("d", map(mul, self.squares, repeat(factor * factor)))
        return Scores(self.values, below, self.rows, squares)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Scores) or self.as_bytes() != other.as_bytes():
            return False
        return list(self.below) == list(other.below) if self.is_weighted else not other.is_weighted

    def __hash__(self) -> int:
        return hash(self.as_bytes())

    def as_bytes(self) -> tuple[bytes, ...]:
        """The scores and their ties, without the weights."""
        ties = array("d", self.rows if self.rows[-1] > len(self.values) else ())
        return self.values.tobytes(), ties.tobytes()


def steps(running: Sequence[float]) -> Iterator[float]:
    """The terms of a running sum."""
    return map(sub, islice(running, 1, None), running)


def from_column(scores: Any) -> Scores:
    """Sorts the column in place, so give it a copy."""
    scores.sort()
    rows = len(scores)
    below: Sequence[int] = range(rows + 1)
    if has_dtype(scores):
        differs = scores[1:] != scores[:-1]
        if not differs.all():
            ends = differs.nonzero()[0]
            later = array("q", (ends + 1).astype("q").tobytes())
            below = array("q", [0]) + later + array("q", [rows])
            scores = scores.take(below[:-1])
        values = array("d", scores.tobytes())
    else:
        values = array("d", scores)
        if any(map(eq, values, islice(values, 1, None))):
            starts = _starts(values)
            values, below = array("d", map(values.__getitem__, starts)), array("q", [*starts, rows])
    return Scores(_without_minus_zero(values), below, below, below)


def from_weighted(scores: Any, weights: Sequence[float]) -> Scores:
    if not (has_dtype(scores) and len(scores)):
        return from_entries(scores, [weights, [1] * len(weights), list(map(mul, weights, weights))])
    ordered, plain = array_like(scores, weights)[scores.argsort()], from_column(scores)
    lasts = array_like(scores, plain.rows[1:]).astype("q") - 1
    below, squares = (
        array("d", [0]) + array("d", column.cumsum()[lasts].tobytes())
        for column in (ordered, ordered * ordered)
    )
    return Scores(plain.values, below, plain.rows, squares)


def from_entries(scores: Sequence[float], layers: Sequence[Sequence[float]]) -> Scores:
    """From scores in any order, with each one's rows; or its weight, rows and squared weight."""
    order = sorted(range(len(scores)), key=scores.__getitem__)
    ordered = list(map(scores.__getitem__, order))
    starts = _starts(ordered) if ordered else []
    sums: list[Sequence[float]] = []
    for layer in layers:
        running = list(accumulate(map(layer.__getitem__, order), initial=0))
        kind = "q" if isinstance(running[-1], int) else "d"
        sums.append(array(kind, [*map(running.__getitem__, starts), running[-1]]))
    values = _without_minus_zero(array("d", map(ordered.__getitem__, starts)))
    if len(sums) == 1:
        below = sums[0] if sums[0][-1] > len(values) else range(len(values) + 1)
        sums = [below, below, below]
    return Scores(values, *sums)


def merge(parts: Sequence[Scores]) -> Scores:
    scores = list(chain.from_iterable(part.values for part in parts))
    if all(isinstance(part.below, range) for part in parts):
        return from_column(scores)
    is_weighted = any(part.is_weighted for part in parts)
    layers = zip(*((p.below, p.rows, p.squares) if is_weighted else (p.rows,) for p in parts))
    return from_entries(scores, [list(chain.from_iterable(map(steps, layer))) for layer in layers])


def _starts(ordered: Sequence[float]) -> list[int]:
    return [0, *compress(count(1), map(ne, ordered, islice(ordered, 1, None)))]


def _without_minus_zero(values: array[float]) -> array[float]:
    zero = bisect_left(values, 0)
    if zero < len(values) and values[zero] == 0:
        values[zero] = 0.0  # not -0.0, whose bytes differ
    return values


def locate(scores: Scores, among: Scores, like: Any = None) -> tuple[array[int], array[int]]:
    """For each distinct score, how many of `among`'s lie below it, and at most at it."""
    if has_dtype(like) and scores.values and among.values:
        sought, others = array_like(like, scores.values), array_like(like, among.values)
        left, right = (others.searchsorted(sought, side).astype("q") for side in ("left", "right"))
        return array("q", left.tobytes()), array("q", right.tobytes())
    # NaN ends the walk, and equals nothing.
    values, others = scores.values, among.values + array("d", [nan])
    if 10 * len(values) < len(others):
        firsts = [bisect_left(among.values, value) for value in values]
    else:
        firsts, index = [], 0
        for value in values:
            while others[index] < value:
                index += 1
            firsts.append(index)
    lasts = [index + (others[index] == value) for index, value in zip(firsts, values)]
    return array("q", firsts), array("q", lasts)


def pick(running: Sequence[float], indexes: Sequence[int]) -> Sequence[float]:
    return indexes if isinstance(running, range) else list(map(running.__getitem__, indexes))


def read_off(scores: Any, among: Scores, heights: Sequence[float], at_ties: float) -> Any:
    """A step function at each score. `heights[i]` holds just under `among.values[i]`.

    A score equal to one of those values gets the share `at_ties` of the step there.
    """
    if has_dtype(scores):
        values = array_like(scores, among.values + array("d", [nan]))
        index = _search(values, scores)
        is_tied = values[index] == scores
        if heights == range(len(values)):  # no weights and no ties, so the index is the height
            return index + is_tied * float(at_ties)
        table = array_like(scores, heights)
        under = table[index]
        return under + (table[index + is_tied] - under) * at_ties
    values, table = [*among.values, nan], list(heights)
    return [
        table[i] + (table[i + 1] - table[i]) * at_ties if values[i] == score else table[i]
        for score, i in zip(scores, map(bisect_left, repeat(values[:-1]), scores))
    ]


def as_threshold(score: float) -> float:
    """The threshold that flags a score and all above it; `inf` would flag nobody."""
    return float_info.max if score == inf else score


def _search(values: Any, scores: Any) -> Any:
    """A class's own sorted scores, where none tie, stand at 0, 1, 2 and so on."""
    if len(scores) == len(values) - 1 and (is_same := scores == values[:-1]).all():
        return is_same.cumsum() - 1
    return values.searchsorted(scores)


class Losses(NamedTuple):
    """Sums over some rows, each with the weight w and the loss l."""

    weight: float
    squares: float
    total: float  # of w l
    first: float  # of w^2 l
    second: float  # of w^2 l^2
    worst: float

    @property
    def mean(self) -> float:
        return divide(self.total, self.weight)

    def cells(self) -> list[Cells]:
        """Two cells that have the rows' sums: one with no loss, and one with a typical loss."""
        typical = self.second / self.first if self.first else 0.0
        lossy = self.first / typical if typical else 0.0
        squares = max(self.squares - lossy, 0), lossy
        return [Cells((0, typical), squares, self.mean, 1 / self.weight)]


def sum_losses(
    losses: Sequence[float],
    weights: Sequence[float] | None,
    squares: Sequence[float] | None,
    *,
    is_sorted: bool = False,
) -> Losses:
    worst = max((*losses[:1], *losses[-1:]) if is_sorted else losses, default=0.0)
    if weights is None or squares is None:
        total = sum(losses)
        return Losses(len(losses), len(losses), total, total, hypot(*losses) ** 2, worst)
    total = inf if worst == inf else dot(weights, losses)
    second = dot(squares, map(mul, losses, losses))
    return Losses(sum(weights), sum(squares), total, dot(squares, losses), second, worst)


def pool_losses(parts: Iterable[Losses]) -> Losses:
    *sums, worst = zip(*parts)
    weight, squares, total, first, second = map(sum, sums)
    return Losses(weight, squares, total, first, second, max(worst))


def brier_losses(scores: Sequence[float], is_positive: bool) -> list[float]:
    errors = [1 - score for score in scores] if is_positive else scores
    return [error * error for error in errors]


def log_losses(scores: Sequence[float], is_positive: bool) -> list[float]:
    """Never clipped: an outcome that was given no chance costs infinity."""
    if is_positive:
        return [-log(score) if score > 0.0 else inf for score in scores]
    with suppress(ValueError):  # quicker than asking of each score whether it is 1
        return [-log1p(-score) for score in scores]
    return [-log1p(-score) if score < 1.0 else inf for score in scores]


# Scores this near 0 or 1 are hard labels but for rounding.
_SATURATED = 1e-12
# So many losses at a time stay in the processor's cache.
_BLOCK = 4096

_Result = TypeVar("_Result")


@dataclass(frozen=True)
class Ranks:
    positives: Scores
    negatives: Scores
    # Where the classes were reweighted: to what share of positives, and from what.
    prevalence: float | None = None
    sample: Ranks | None = None
    # The same scores, with each row weighted by the price of its error.
    priced: Ranks | None = None
    # The `struct` letter of the floats that the scores came as.
    float_width: str = field(default="d", compare=False)
    rows_per_group: float = field(default=1, compare=False)

    @property
    def is_weighted(self) -> bool:
        return self.positives.is_weighted or self.negatives.is_weighted

    @property
    def classes(self) -> tuple[Scores, Scores]:
        return self.positives, self.negatives

    @cached_property
    def located(self) -> tuple[Sequence[int], Sequence[int]]:
        """For each distinct positive score, the distinct negative ones below it and at most it."""
        return self.sample.located if self.sample else locate(self.positives, self.negatives)

    @cached_property
    def _negatives_under(self) -> list[Sequence[float]]:
        return [pick(self.negatives.below, indexes) for indexes in self.located]

    def at_prevalence(self, prevalence: float | None) -> Ranks:
        if prevalence is None:
            return self
        factors = class_factors(self.positives.total, self.negatives.total, prevalence)

        def scaled(ranks: Ranks) -> tuple[Scores, Scores]:
            return ranks.positives.scaled(factors[0]), ranks.negatives.scaled(factors[1])

        return Ranks(*scaled(self), prevalence, self, self.priced and Ranks(*scaled(self.priced)))

    def thresholds(self) -> array[float]:
        """One for each distinct score, from the highest."""
        merged = sorted(chain(self.positives.values, self.negatives.values), reverse=True)
        return array("d", (as_threshold(score) for score, _ in groupby(merged)))

    def some_thresholds(self, per_class: int) -> list[float]:
        """The scores at even steps through each class's rows, from the highest."""
        chosen: set[float] = set()
        for scores in self.classes:
            rows = (step * (scores.rows[-1] - 1) // (per_class - 1) for step in range(per_class))
            chosen.update(scores.of_rows(rows) if len(scores.values) > per_class else scores.values)
        return list(map(as_threshold, sorted(chosen, reverse=True)))

    def at(self, threshold: float) -> list[TwoByTwo]:
        """The rows; or, with weights, the weight, the rows and the squared weight."""
        fn, tn = (scores.first_flagged(threshold) for scores in self.classes)
        layers = [(s.below, s.rows, s.squares) for s in self.classes]
        tables = [TwoByTwo(p[-1] - p[fn], n[-1] - n[tn], p[fn], n[tn]) for p, n in zip(*layers)]
        return tables if self.is_weighted else tables[:1]

    def flagged_at(self, indexes: Sequence[int]) -> tuple[list[float], list[float]]:
        """tp and fp with the threshold at some of the positives' distinct scores."""
        missed, (cleared, _) = self.positives.below, self._negatives_under
        positives, negatives = self.positives.total, self.negatives.total
        return [positives - missed[i] for i in indexes], [negatives - cleared[i] for i in indexes]

    @cached_property
    def roc_auc(self) -> float:
        doubled = sum(map(mul, self.positives.sizes(), map(add, *self._negatives_under)))
        return min(divide(doubled, 2 * self.positives.total * self.negatives.total), 1.0)

    @cached_property
    def average_precision(self) -> float:
        return self.precision_with(self.false_alarms())

    def false_alarms(self) -> list[float]:
        """At each of the positives' distinct scores."""
        negatives = self.negatives.total
        return [negatives - cleared for cleared in self._negatives_under[0]]

    def precision_with(self, false_alarms: Iterable[float]) -> float:
        """Average precision, given the false alarms at each of the positives' distinct scores."""
        positives = self.positives.total
        cuts = zip(self.positives.sizes(), self.positives.below, false_alarms)
        precisions = [n * (tp := positives - fn) / (tp + fp) for n, fn, fp in cuts if n]
        return min(divide(fsum(precisions), positives), 1.0)

    def placements(self, auc: float, weights: Pair) -> list[list[Cells]]:
        """DeLong's placements of the positives and of the negatives, as their influence on an AUC.

        `weights` are the classes' totals over all the folds that the AUC is a mean of.
        """
        positives, negatives = self.positives, self.negatives
        below, at_most = (pick(negatives.squares, indexes) for indexes in self.located)

        def cells(doubled: Iterable[float], squares: Iterable[float], side: int) -> Cells:
            pairs = 2 * (negatives, positives)[side].total
            return Cells(doubled, squares, auc * pairs, 1 / pairs / weights[side])

        # Negatives between two neighbouring positive scores share one placement.
        between = map(sub, chain(below, negatives.squares[-1:]), chain([0], at_most))
        above = list(map(sub, repeat(positives.total), positives.below))
        return [
            [cells(map(add, *self._negatives_under), steps(positives.squares), 0)],
            [
                cells(map(add, above, above), between, 1),
                cells(map(add, above, above[1:]), map(sub, at_most, below), 1),
            ],
        ]

    def outscored(self, scores: Any, is_positive: bool) -> Any:
        """For scores of one class, the other class's weight below each, with ties as half."""
        other = self.negatives if is_positive else self.positives
        return read_off(scores, other, other.below, at_ties=0.5)

    def auc_influence(self, scores: Vector, is_positive: bool) -> Vector:
        """Of a unit of one class's weight at each score: its placement less the AUC, scaled."""
        positives, negatives = self.positives.total, self.negatives.total
        under, pairs = self.outscored(scores, is_positive), positives * negatives
        if is_positive:
            return linear(under, 1 / pairs, -self.roc_auc / positives)
        return linear(under, -1 / pairs, (1 - self.roc_auc) / negatives)

    def _precision_steps(self, is_positive: bool, added: float = 0) -> list[float]:
        """Of a unit of one class's weight on average precision, as a step function of its score.

        It has one value under the positives' lowest score, and one from each of their scores on.
        """
        total = self.positives.total
        caught = [total - missed for missed in self.positives.below]
        cuts = list(zip(self.positives.sizes(), caught, self.false_alarms()))
        moves = [
            n and n * (fp if is_positive else -tp) / ((tp + fp) * (tp + fp + added))
            for n, tp, fp in cuts
        ]
        return [move / total for move in accumulate(moves, initial=0.0)]

    def precision_influence(self, scores: Vector, is_positive: bool, added: float = 0) -> Vector:
        """For each unit of weight, when `added` comes at one of these scores."""
        heights = self._precision_steps(is_positive, added)
        moves = read_off(scores, self.positives, heights, at_ties=1)
        if not is_positive:
            return moves
        # A positive also brings a precision of its own.
        tp, fp = (
            linear(read_off(scores, among, among.below, at_ties=0), -1, among.total)
            for among in self.classes
        )
        typical = self.positives.squares[-1] / self.positives.total
        tp = linear(tp, 1, added or typical * 1e-12)  # above every score, it has a precision of 1
        precision = combined(truediv, tp, combined(add, tp, fp))
        total = self.positives.total
        return combined(add, moves, linear(precision, 1 / total, -self.average_precision / total))

    def precision_cells(self, scale: float) -> list[Cells]:
        """The rows' influence on average precision, times `scale`."""
        positives, negatives = self.positives, self.negatives
        total, value = positives.total, self.average_precision
        cuts = zip(self._precision_steps(True)[1:], positives.below, self.false_alarms())
        of_positives = [
            move + ((tp := total - fn) / (tp + fp or 1) - value) / total for move, fn, fp in cuts
        ]
        # Negatives between two neighbouring positive scores share one influence value.
        weights, squares = (
            list(steps([0, *pick(running, self.located[0]), running[-1]]))
            for running in (negatives.below, negatives.squares)
        )
        classes = (
            (of_positives, positives.sizes(), steps(positives.squares), total),
            (self._precision_steps(False), weights, squares, negatives.total),
        )
        # At a prevalence each class's total is fixed, so only differences within it count.
        return [
            Cells(values, squared, dot(values, sizes) / weight if self.prevalence else 0, scale)
            for values, sizes, squared, weight in classes
        ]

    def precision_bias(self, design_effect: float) -> float:
        """How far average precision runs high because each positive counts itself as a hit.

        For a positive that outscores every other row, the value itself stands in.
        """
        positives, value = self.positives, self.average_precision
        total, bias = positives.total, 0.0
        row = positives.squares[-1] / total * design_effect
        for size, missed, fp in zip(positives.sizes(), positives.below, self.false_alarms()):
            if size:
                tp = total - missed
                others = tp - min(row, size * design_effect, tp)
                without = others / (others + fp) if others + fp > row * 1e-9 else value
                bias += size * (tp / (tp + fp) - without)
        return max(bias / total, 0)

    def rows_flagged(self, threshold: float) -> float:
        return sum(s.rows[-1] - s.rows[s.first_flagged(threshold)] for s in self.classes)

    def weight_flagged(self, threshold: float) -> float:
        return sum(s.total - s.below[s.first_flagged(threshold)] for s in self.classes)

    def thresholds_around(self, flagged: Callable[[float], float], most: float) -> Pair:
        """The lowest threshold that flags at most so much, and the next one down, if any."""
        fitting, exceeding = inf, -inf
        for values in (self.positives.values, self.negatives.values):
            first = bisect_left(values, True, key=lambda s: flagged(as_threshold(s)) <= most)
            fitting = min([fitting, *map(as_threshold, values[first : first + 1])])
            exceeding = max([exceeding, *map(as_threshold, values[max(first - 1, 0) : first])])
        return fitting, fitting if exceeding == -inf else exceeding

    @cached_property
    def _kept(self) -> dict[object, Any]:
        return {}

    def once(self, key: object, work_out: Callable[[], _Result]) -> _Result:
        """Work something out from these ranks the first time that its key is asked for."""
        if key not in self._kept:
            self._kept[key] = work_out()
        result: _Result = self._kept[key]
        return result

    def losses(self, loss: Callable[[Sequence[float], bool], list[float]]) -> Losses:
        return self.once(loss, lambda: self._summed(loss))

    def _summed(self, loss: Callable[[Sequence[float], bool], list[float]]) -> Losses:
        blocks = []
        for is_positive, scores in ((True, self.positives), (False, self.negatives)):
            is_plain = isinstance(scores.below, range)
            for start in range(0, len(scores.values) or 1, _BLOCK):
                end = start + _BLOCK
                weights, squares = (
                    None if is_plain else [*steps(running[start : end + 1])]
                    for running in (scores.below, scores.squares)
                )
                # A loss grows as a score moves from its class, so sorted scores sort the losses.
                losses = loss(scores.values[start:end], is_positive)
                blocks.append(sum_losses(losses, weights, squares, is_sorted=True))
        return pool_losses(blocks)

    def surprises(self) -> list[float]:
        """For rows at even steps, the log loss if the less likely class were true."""
        step = int(self.rows_flagged(-inf)) // 1000 + 1
        scores = chain(*(s.of_rows(range(0, int(s.rows[-1]), step)) for s in self.classes))
        return log_losses([min(score, 1 - score) for score in scores], is_positive=True)

    def ends(self) -> list[float]:
        """Each class's lowest and highest score."""
        return [s.values[i] for s in self.classes if s.values for i in (0, -1)]

    def is_probability(self) -> bool:
        return all(0 <= score <= 1 for score in self.ends())

    def is_hard_labels(self) -> bool:
        """Whether every score is all but 0 or 1, and most of them tie."""
        if any(abs(end - 0.5) > 0.5 + _SATURATED for end in self.ends()):
            return False
        if self.rows_flagged(_SATURATED) > self.rows_flagged(1 - _SATURATED):
            return False
        distinct = {*self.positives.values, *self.negatives.values}
        return distinct <= {0, 1} or 2 * len(distinct) < self.rows_flagged(-inf)


def rank_scores(
    is_positive: bytes, scores: Any, weights: Sequence[float] | None = None, float_width: str = "d"
) -> Ranks:
    classes = is_positive, flipped(is_positive)
    positives, negatives = (
        from_column(flagged_rows(scores, flags))
        if weights is None
        else from_weighted(flagged_rows(scores, flags), flagged_rows(weights, flags))
        for flags in classes
    )
    ranks = Ranks(positives, negatives, float_width=float_width)
    if has_dtype(scores):  # while the array is at hand
        vars(ranks)["located"] = locate(ranks.positives, ranks.negatives, scores)
    return ranks


def merge_ranks(parts: Sequence[Ranks]) -> Ranks:
    positives, negatives = merge([p.positives for p in parts]), merge([p.negatives for p in parts])
    widths = {part.float_width for part in parts if distinct_scores(part)}
    return Ranks(positives, negatives, float_width=widths.pop() if len(widths) == 1 else "d")


def distinct_scores(ranks: Ranks) -> int:
    return len(ranks.positives.values) + len(ranks.negatives.values)


def counts_at(ranks: Ranks, threshold: float, above: float = inf) -> Counts:
    """The counts when rows with `threshold <= score < above` are flagged."""
    sample = ranks.sample or ranks
    threshold, above = at_width(threshold, sample.float_width), at_width(above, sample.float_width)
    layers = sample.at(threshold)
    if above < inf:
        beyond = zip(layers, sample.at(above))
        layers = [TwoByTwo(a.tp - b.tp, a.fp - b.fp, a.fn + b.tp, a.tn + b.fp) for a, b in beyond]
    priced = sample.priced
    totals = cells_of(counts_at(priced, threshold, above)) if priced else None
    counts = of_groups(with_prices(make_counts(*layers), totals), sample.rows_per_group)
    return at_prevalence(counts, ranks.prevalence)
