"""Do scores between 0 and 1 match how often rows are positive? A test, bins and a fit."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import accumulate, count, groupby, pairwise, takewhile
from math import floor, fsum, inf, log, log1p, nan, pi, sqrt
from operator import attrgetter, mul, sub
from typing import NamedTuple

from .distributions import beta_kernel, logistic, normal_tail
from .formulas import Pair
from .logistic_fit import fit_logistic, log_loss
from .ranks import Ranks
from .sorted_scores import Scores, steps
from .tallies import dot

_FINE_BINS = 1000
_SCORE = attrgetter("score")


class Strand(NamedTuple):
    """Rows of one class whose scores are equal, or so near that their mean stands for all."""

    label: int
    score: float
    weight: float
    squares: float
    lowest: float


def strands_of(ranks: Ranks, cuts: Sequence[float] = ()) -> list[Strand]:
    """None straddles one of the `cuts`. Up to 1,000 distinct scores a class, nothing is merged."""
    strands = []
    for label, scores in ((1, ranks.positives), (0, ranks.negatives)):
        values, size = scores.values, len(scores.values)
        edges = {*range(0, size, size // _FINE_BINS + 1), size, bisect_right(values, 0)}
        if size >= _FINE_BINS:
            edges.update(bisect_left(values, cut) for cut in (*cuts, *_logit_grid(), 1))
        for start, end in pairwise(sorted(edges)):
            weight, squares = (own[end] - own[start] for own in (scores.below, scores.squares))
            if weight:
                mean = min(
                    max(score_sum(scores, start, end) / weight, values[start]), values[end - 1]
                )
                strands.append(Strand(label, mean, weight, squares, values[start]))
    return strands


def _logit_grid() -> list[float]:
    far = takewhile((745.0).__gt__, (10 * 1.005**step for step in count()))
    near = (step / 20 for step in range(200))
    return [logistic(sign * x) for x in (*near, *far) for sign in (1, -1)]


def score_sum(scores: Scores, start: int = 0, end: int | None = None) -> float:
    """The positives that some scores expect."""
    if isinstance(scores.below, range):
        return sum(scores.values[start:end])
    return dot(scores.values[start:end], steps(scores.below[start : end and end + 1]))


def bin_edges(ranks: Ranks, bins: int) -> list[float]:
    """Each bin's lowest score, from the highest bin. They hold about equal numbers of rows."""
    total, edges, taken = ranks.rows_flagged(-inf), [], 0.0
    for left in range(bins, 0, -1):
        if taken < total:
            wanted = taken + (total - taken) / left
            fitting, exceeding = ranks.thresholds_around(ranks.rows_flagged, wanted)
            short = wanted - ranks.rows_flagged(fitting)
            over = ranks.rows_flagged(exceeding) - wanted
            is_nearer = short <= abs(over) and ranks.rows_flagged(fitting) > taken
            edges.append(fitting if is_nearer else exceeding)
            taken = ranks.rows_flagged(edges[-1])
    return edges


def residual_range(ranks: Ranks) -> float:
    """The range of the running sum of (outcome - score), in order of score, read between ties."""
    positives, negatives = ranks.positives, ranks.negatives
    gains = map(mul, positives.sizes(), map((1.0).__sub__, positives.values))
    losses = (
        negatives.values
        if isinstance(negatives.below, range)
        else list(map(mul, negatives.sizes(), negatives.values))
    )
    gained, (below, at_most) = list(accumulate(gains, initial=0.0)), ranks.located
    # The sum only falls between positives, so its extremes lie just before and after them.
    *before, lost = _sums_up_to([*below, len(losses)], losses)
    after = before if below == at_most else _sums_up_to(at_most, losses)
    sums = [0.0, gained[-1] - lost, *map(sub, gained, before), *map(sub, gained[1:], after)]
    return max(sums) - min(sums)


def _sums_up_to(ends: Sequence[int], terms: Sequence[float]) -> list[float]:
    return list(accumulate([sum(terms[start:end]) for start, end in pairwise([0, *ends])]))


class Stretch(NamedTuple):
    """A range of scores, with the positives that it expects and holds."""

    lowest: float
    highest: float
    expected: float
    observed: float


def worst_stretch(strands: Sequence[Strand], repeats: float) -> Stretch:
    """Where the running sum of residuals goes from one of its extremes to the other."""
    by_score = [list(own) for _, own in groupby(sorted(strands, key=_SCORE), _SCORE)]
    sums = [
        *accumulate(
            (sum(s.weight * (s.label - s.score) for s in own) for own in by_score), initial=0.0
        )
    ]
    start, end = sorted((sums.index(min(sums)), sums.index(max(sums))))
    within = [strand for own in by_score[start:end] or by_score for strand in own]
    expected = fsum(s.weight * s.score for s in within)
    observed = fsum(s.weight * s.label for s in within)
    return Stretch(within[0].lowest, within[-1].score, expected / repeats, observed / repeats)


def brownian_range_tail(x: float) -> float:
    """P[the range of Brownian motion over one unit of time >= x] (Feller, 1951)."""
    if x < 0.3:
        return 1.0
    return min(8 * fsum((-1) ** (k - 1) * k * normal_tail(k * x) for k in range(1, 40)), 1.0)


class Noise:
    """The variance of sums of weighted residuals, where the chances are right."""

    def __init__(self, ranks: Ranks) -> None:
        classes = ranks.positives, ranks.negatives
        typical = [s.squares[-1] / s.total if s.total else 0 for s in classes]
        self.positive, self.negative = (own or max(typical) for own in typical)
        weight, rows = sum(s.total for s in classes), sum(s.rows[-1] for s in classes)
        self.is_even = weight**2 >= rows * sum(s.squares[-1] for s in classes) * (1 - 1e-9)

    def variance(
        self, terms: Iterable[tuple[Strand, float, float]], *, or_seen: bool = False
    ) -> float:
        """Each strand comes with its chance, and with the factor on its residuals.

        With unequal weights, or if asked, it is at least what the residuals themselves show.
        """
        expected = seen = 0.0
        for strand, chance, factor in terms:
            sampled = self.positive * (1 - chance) + self.negative * chance
            expected += strand.weight * chance * (1 - chance) * sampled * factor**2
            seen += strand.squares * ((strand.label - chance) * factor) ** 2
        return max(expected, seen) if or_seen or not self.is_even else expected


def mean_deviation(share: float, variance: float) -> float:
    """The mean distance of a binomial share from its chance (de Moivre), at this variance."""
    if not (0 < share < 1 and variance > 0):
        return 0.0
    share = min(share, 1 - share)  # the same distance, with its digits kept
    rows = share * (1 - share) / variance
    if rows * share > 1e9:  # as good as normal
        return sqrt(2 * variance / pi)
    least = floor(rows * share) + 1
    return 2 * beta_kernel(share, 1 - share, least, rows - least + 1) / rows


def logit(chance: float) -> float:
    return log(chance) - log1p(-chance)


def logistic_fit(strands: Sequence[Strand], noise: Noise, *, has_slope: bool) -> Pair:
    """The slope on the logit, or the intercept with the slope held at 1; and its variance."""
    xs, labels = [logit(s.score) for s in strands], [s.label for s in strands]
    weights = [s.weight for s in strands]
    start = [logit(dot(weights, labels) / fsum(weights))] * len(xs) if has_slope else xs
    fit = fit_logistic([xs] if has_slope else [], labels, weights, start)
    if not fit.has_converged:
        return nan, nan
    chances = list(map(logistic, fit.log_odds))
    curvature = [weight * p * (1 - p) for weight, p in zip(weights, chances)]
    centre = dot(curvature, xs) / fsum(curvature)
    direction = [x - centre if has_slope else 1.0 for x in xs]
    if not (spread := dot(curvature, map(mul, direction, direction))):
        return nan, nan
    # The coefficient is read back from how far the log odds moved in its direction.
    factors = [x / spread for x in direction]
    value = dot(map(mul, curvature, factors), map(sub, fit.log_odds, start))
    return value, noise.variance(zip(strands, chances, factors), or_seen=True)


def cox_statistic(strands: Sequence[Strand], noise: Noise) -> float:
    """Chi-squared on two degrees of freedom, for an intercept of 0 and a slope of 1 together.

    It is the score statistic, cut back to the likelihood ratio where few events make it too bold.
    """
    inner = [s for s in strands if 0 < s.score < 1]
    xs, curvature = (
        [logit(s.score) for s in inner],
        [s.weight * s.score * (1 - s.score) for s in inner],
    )
    if not (information := fsum(curvature)):
        return 0.0
    centre, residuals = (
        dot(curvature, xs) / information,
        [s.weight * (s.label - s.score) for s in inner],
    )
    directions = [[1.0] * len(xs)]
    if max(xs) - min(xs) > 1e-6:
        directions.append([x - centre for x in xs])
    robust = plain = 0.0
    step = [0.0] * len(xs)
    for direction in directions:
        score, spread = dot(residuals, direction), dot(curvature, map(mul, direction, direction))
        variance = noise.variance(zip(inner, map(_SCORE, inner), direction))
        if spread and variance:
            robust, plain = robust + score * (score / variance), plain + score * (score / spread)
            step = [own + score / spread * x for own, x in zip(step, direction)]

    def gain(share: float) -> float:
        """In log likelihood, from moving the log odds by a share of Newton's step."""
        rows = zip(inner, xs, step)
        return fsum(
            s.weight * (log_loss(s.label, x) - log_loss(s.label, x + share * move))
            for s, x, move in rows
        )

    share = min(1, 30 / (max(map(abs, step)) or 1))
    best = max(gain(share * 2**power) for power in (-3, -2, -1, -0.5, 0, 0.5))
    return robust * min(max(2 * best / plain, 0), 1) if 0 < plain < inf else 0.0
