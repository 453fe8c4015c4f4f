"""With a price for each row: how dear an error could a sample have missed, and on which rows?"""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate, starmap
from math import log
from operator import add, mul
from random import Random
from typing import NamedTuple
from weakref import WeakKeyDictionary

from .._assessment.evidence import Evidence
from .._stats.distributions import logistic
from .._stats.influence import Variance
from .._stats.vectors import Vector, combined, dot, flagged_rows, flipped, has_dtype, sum_of_squares
from ..counts import Counts, weighted_table
from .logistic_fit import clipped_log_odds, fit_logistic
from .scored_rows import prices_reveal_class, row_prices, unpaid_prices
from .vectors import largest, linear, masked, total

# The strata, and the error that each can suffer.
MISS, ALARM = 0, 1
# Of each class, the fewest rows that a fit needs, and the most that it reads.
_FEWEST_ROWS, _MOST_ROWS = 10, 1000
# Rows of each class that are spread over all the others, so that no line parts the classes.
_FLATTENING = 0.01

# By error and then by stratum, flags for some rows.
Exposures = list[list[bytes]]


class Danger(NamedTuple):
    """The errors that a sample may lack. Amounts are prices times weights."""

    # The amount of the pseudo-error.
    amount: float = 0
    # By how much the errors' expected sum of squares exceeds the one that was seen.
    excess: float = 0


class _Sampled(NamedTuple):
    """Some rows of one stratum, each with the weight of all that it stands for."""

    rows: Sequence[int]
    weights: Sequence[float]


class Stakes:
    """One model's rows by stratum, each with the prices of both errors."""

    def __init__(self, evidence: Evidence) -> None:
        design, parts, counts = evidence.design, evidence.parts, evidence.counts
        assert isinstance(counts, Counts)
        self._design, self._parts = design, parts
        self._paid, self._reveal_class = row_prices(evidence), prices_reveal_class(evidence)
        self._unpaid, self._right = unpaid_prices(evidence), evidence.right_rows
        # By trivial rule. The verdict and the intervals both need them.
        self.dangers: dict[object, tuple[Danger, Danger]] = {}
        self.variances: dict[object, Variance] = {}
        self._is_weighted, pseudo = counts.is_weighted, weighted_table(counts).pseudo
        self._error_weights = pseudo.fn, pseudo.fp
        self.has_chances = (
            bool(evidence.ranks)
            and all(ranks.is_probability() for ranks in evidence.ranks)
            and min(map(len, self._paid)) >= _FEWEST_ROWS * evidence.repeats
            and not self._reveal_class
        )

    @cached_property
    def _prices(self) -> list[list[Vector]]:
        """By error, and then by stratum."""
        return [[self._paid[MISS], self._unpaid[MISS]], [self._unpaid[ALARM], self._paid[ALARM]]]

    @cached_property
    def _weights(self) -> list[Vector] | None:
        return self._design.by_stratum(self._design.fold_weights()) if self._is_weighted else None

    @cached_property
    def dearest(self) -> list[float]:
        """Each error at the largest price in its class, or at all rows' mean price by price.

        The second is the larger where a class is too small to have shown a dear row.
        """
        found = []
        for paid, strata, weight in zip(self._paid, self._prices, self._error_weights):
            typical = sum(map(sum_of_squares, strata)) / (sum(map(total, strata)) or 1)
            found.append(max(largest(paid), typical) * weight)
        return found

    @cached_property
    def average(self) -> list[float]:
        """Each error at the mean price in its class."""
        strata = zip(self._paid, self._error_weights)
        return [total(paid) / (len(paid) or 1) * weight for paid, weight in strata]

    @cached_property
    def typical(self) -> list[float]:
        """For one model's cost: each error's mean amount by amount, as expected or as seen."""
        if not self.has_chances:
            return self.dearest
        found = []
        for error, exposed in enumerate(exposed_rows(self._right)):
            (amounts, squares), seen = self.expected(error, exposed), self.seen(error, exposed)
            found.append(max(squares / (amounts or 1), sum_of_squares(seen) / (total(seen) or 1)))
        # Where an error cannot happen on these rows, it still might on others.
        return list(map(max, found, self.average))

    def at_worst(self, error: int, exposed: Sequence[bytes]) -> float:
        """Without chances: the dearest exposed row, if its class has shown such a price."""
        if self._reveal_class:  # the other class's prices say nothing
            return self.dearest[error]
        price = max(map(largest, map(masked, self._prices[error], exposed)))
        return min(price * self._error_weights[error], self.dearest[error])

    def seen(self, error: int, exposed: Sequence[bytes]) -> Vector:
        """The amounts of the errors that happened on the exposed rows."""
        prices = flagged_rows(self._paid[error], exposed[error])
        if self._weights is None:
            return prices
        return combined(mul, prices, flagged_rows(self._weights[error], exposed[error]))

    def expected(self, error: int, exposed: Sequence[bytes]) -> tuple[float, float]:
        """The sum of the errors' amounts on the exposed rows, and of their squares."""
        amount = squares = 0.0
        for sampled, flags, terms in zip(self._sample, exposed, self._terms[error]):
            chosen = bytes(map(flags.__getitem__, sampled.rows))
            amounts, prices = (flagged_rows(column, chosen) for column in terms)
            amount, squares = amount + sum(amounts), squares + dot(amounts, prices)
        return amount, squares * self._error_weights[error]

    @cached_property
    def _sample(self) -> list[_Sampled]:
        """It goes by the prices alone, and favours the dear rows, which decide a variance."""
        strata = zip(*self._prices, self._weights or (None, None))
        return [_sample_by_price(*stratum) for stratum in strata]

    def _sampled(self, strata: Sequence[Vector]) -> list[list[float]]:
        return [[float(column[row]) for row in s.rows] for column, s in zip(strata, self._sample)]

    @cached_property
    def _terms(self) -> list[list[tuple[list[float], list[float]]]]:
        """By error and stratum: each sampled row's expected amount, and its price."""
        prices = list(map(self._sampled, self._prices))
        scores = self._sampled(self._design.by_stratum([part.scores for part in self._parts]))
        positives, negatives = (sampled.weights for sampled in self._sample)
        weights, split = [*positives, *negatives], len(positives)
        flattening = [_FLATTENING * weight / sum(weights) for weight in self._error_weights]
        log_odds = _fitted_log_odds(
            add(*scores), [add(*strata) for strata in prices], weights, split, flattening
        )
        terms = []
        for sign, strata in zip((1, -1), prices):
            rows = zip(weights, log_odds, add(*strata))
            amounts = [weight * logistic(sign * odds) * price for weight, odds, price in rows]
            terms.append(list(zip((amounts[:split], amounts[split:]), strata)))
        return terms


_KNOWN: WeakKeyDictionary[Evidence, Stakes] = WeakKeyDictionary()


def stakes_of(evidence: Evidence) -> Stakes:
    """One fit serves a model's cost, its saving and all its comparisons."""
    if evidence not in _KNOWN:
        _KNOWN[evidence] = Stakes(evidence)
    return _KNOWN[evidence]


def exposed_rows(right: Sequence[bytes], rival: Sequence[bytes] = ()) -> Exposures:
    """The rows where a side's answer risks each error, and any rival's does not.

    Where only one side risks a miss, only the other risks a false alarm. So the reverse of the
    list is the rival's.
    """
    strata = zip(right, rival or map(flipped, right))
    (lost_positives, won_positives), (lost_negatives, won_negatives) = starmap(_disputed, strata)
    return [[lost_positives, won_negatives], [won_positives, lost_negatives]]


def _disputed(right: bytes, rival: bytes) -> tuple[bytes, bytes]:
    """Flags the rows that only the rival got right, and those that only this side did."""
    first, second = int.from_bytes(right, "big"), int.from_bytes(rival, "big")
    differing, rows = first ^ second, len(right)
    return (differing & second).to_bytes(rows, "big"), (differing & first).to_bytes(rows, "big")


def _sample_by_price(miss: Vector, alarm: Vector, weights: Vector | None) -> _Sampled:
    """A seeded sample, with chances in proportion to weight times price."""
    rows = len(miss)
    if rows <= _MOST_ROWS:
        return _Sampled(range(rows), [1.0] * rows if weights is None else weights)
    shares = (linear(prices, 1 / (total(prices) or 1), 0.1 / rows) for prices in (miss, alarm))
    sizes = combined(add, *shares)
    sizes = sizes if weights is None else combined(mul, sizes, weights)
    ends = sizes.cumsum() if has_dtype(sizes) else list(accumulate(sizes))
    stride, draw = float(ends[-1]) / _MOST_ROWS, Random(0).random
    # One draw in each stretch, so that no pattern in the rows' order can keep step with them.
    points = ((stretch + draw()) * stride for stretch in range(_MOST_ROWS))
    hits = Counter(min(bisect_right(ends, point), rows - 1) for point in points)
    return _Sampled(
        list(hits),
        [
            times * stride / float(sizes[row]) * (1 if weights is None else weights[row])
            for row, times in hits.items()
        ],
    )


def _fitted_log_odds(
    scores: Sequence[float],
    prices: Sequence[Sequence[float]],
    weights: Sequence[float],
    positives: int,
    flattening: Sequence[float],
) -> Sequence[float]:
    """From the score's log odds and their square, each log price, and its product with the odds.

    The square sees a blind spot, and the product a model that is worse on dear rows.
    The positives stand first. `flattening` is the share of each class that is added to each row.
    """
    odds = list(map(clipped_log_odds, scores))
    columns = [odds, list(map(mul, odds, odds))]
    for column in prices:
        if max(column) > min(column):
            least = min(filter(None, column))  # a price of 0 has no logarithm
            logs = [log(max(price, least)) for price in column]
            columns += [logs, list(map(mul, logs, odds))]
    whole = 1 + sum(flattening)
    shares = [((row < positives) + flattening[MISS]) / whole for row in range(len(odds))]
    start = clipped_log_odds(dot(shares, weights) / sum(weights))
    return fit_logistic(columns, shares, weights, [start] * len(odds)).log_odds


def danger(stakes: Stakes, exposures: Exposures) -> Danger:
    """The errors that a side could make and its rival not."""
    # Sides that agree on every row here may yet differ on another.
    amount, excess = min(filter(None, stakes.average), default=0), 0.0
    for error, (exposed, opposite) in enumerate(zip(exposures, reversed(exposures))):
        if not any(1 in flags for flags in exposed):
            continue
        if not stakes.has_chances:
            if stakes.dearest[error] > amount:
                amount = max(amount, stakes.at_worst(error, exposed))
            continue
        made, spared = stakes.seen(error, exposed), stakes.seen(error, opposite)
        mean = (total(made) + total(spared)) / (len(made) + len(spared) or 1)
        amount = max(amount, mean or stakes.average[error])
        excess += max(stakes.expected(error, exposed)[1] - sum_of_squares(made), 0)
    return Danger(amount, excess)
