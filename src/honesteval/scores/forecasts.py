"""Do scores between 0 and 1 match how often rows are positive? A logistic fit, bins and tests."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, count, groupby, pairwise, takewhile
from math import ceil, exp, floor, fsum, inf, isclose, log, log1p, nan, pi, sqrt
from operator import attrgetter, mul, sub
from typing import NamedTuple

from .._assessment.evidence import Evidence
from .._inputs.labels import Label
from .._stats.distributions import (
    beta_kernel,
    binomial_tail,
    logistic,
    normal_quantile,
    normal_tail,
    poisson_tail,
)
from .._stats.formulas import Pair, divide
from .._stats.influence import Cells, Influence, Pull
from .._stats.vectors import as_list, dot
from ..counts import per_class, weighted_table
from ..intervals import Estimate, estimate
from .class_scores import column_of
from .ranks import Ranks, Scores, counts_at, steps
from .scored_rows import class_scores_of, pooled_ranks

_MOST_STEPS = 200
# In log odds: a step that ends the search, and the most that one moves a typical row.
_SETTLED, _LONGEST_STEP = 1e-7, 20
# A column is dropped where the others leave only this share of its sum of squares.
_COLLINEAR = 1e-24
# Probabilities of 0 and 1 are this far from their ends, so that they have log odds.
_CLIP = 1e-6


class Fit(NamedTuple):
    """Where a line parts the classes, no fit is best and the search does not converge."""

    log_odds: Sequence[float]
    loss: float
    has_converged: bool


def clipped_log_odds(chance: float) -> float:
    return log((chance + _CLIP) / (1 - chance + _CLIP))


def log_loss(share: float, log_odds: float) -> float:
    """Of a unit of weight, of which this share is positive."""
    wrong_side = (1 - share) * log_odds if log_odds > 0 else -share * log_odds
    return wrong_side + log1p(exp(-abs(log_odds)))


def fit_logistic(
    columns: Sequence[Sequence[float]],
    shares: Sequence[float],
    weights: Sequence[float],
    start: Sequence[float],
) -> Fit:
    """By Newton's method, add to `start` the best intercept and multiple of each column."""

    def loss(log_odds: Sequence[float]) -> float:
        return fsum(map(mul, weights, map(log_loss, shares, log_odds)))

    log_odds, columns = start, [[1.0] * len(start), *columns]
    for _ in range(_MOST_STEPS):
        chances = list(map(logistic, log_odds))
        curvature = _curvature(weights, chances)
        residuals = [weight * (share - p) for weight, share, p in zip(weights, shares, chances)]
        if not (information := fsum(curvature)):
            break
        step = _newton_step(columns, curvature, residuals)
        if (reach := max(map(abs, step))) < _SETTLED:
            return Fit(log_odds, loss(log_odds), True)
        if not reach < inf:
            break
        part = min(1, _LONGEST_STEP / (abs(fsum(residuals)) / information or 1))
        # A step that moves no log odds by as much as 1 is sure to lower the loss.
        before = loss(log_odds) if reach > 1 else inf
        while part * reach > 1 and loss(_moved(log_odds, step, part)) > before:
            part /= 2
        log_odds = _moved(log_odds, step, part)
    return Fit(log_odds, loss(log_odds), False)


def _newton_step(
    columns: Sequence[Sequence[float]], curvature: Sequence[float], residuals: Sequence[float]
) -> Sequence[float]:
    """Each row's move. The columns are made orthogonal, so that each takes its step alone."""
    step = [0.0] * len(curvature)
    earlier: list[tuple[Sequence[float], Sequence[float], float]] = []
    for column in columns:
        size = dot(curvature, map(mul, column, column))
        for other, weighted, spread in earlier:
            column = _moved(column, other, -dot(weighted, column) / spread)
        weighted = list(map(mul, curvature, column))
        if (spread := dot(weighted, column)) > size * _COLLINEAR:
            earlier.append((column, weighted, spread))
            step = _moved(step, column, dot(residuals, column) / spread)
    return step


def _moved(values: Sequence[float], direction: Sequence[float], length: float) -> list[float]:
    return [value + length * move for value, move in zip(values, direction)]


def _curvature(weights: Iterable[float], chances: Iterable[float]) -> list[float]:
    return [weight * p * (1 - p) for weight, p in zip(weights, chances)]


def _centred(column: Sequence[float], weights: Sequence[float]) -> list[float]:
    centre = dot(weights, column) / fsum(weights)
    return [value - centre for value in column]


_FINE_BINS = 1000
_SCORE = attrgetter("score")


class Strand(NamedTuple):
    """Rows of one class whose scores are equal, or so near that their mean stands for all."""

    label: int
    score: float
    weight: float
    squares: float
    lowest: float

    @property
    def residual(self) -> float:
        return self.weight * (self.label - self.score)


def tied_strands(strands: Iterable[Strand]) -> list[list[Strand]]:
    """Those that share each score, from the lowest."""
    return [list(tied) for _, tied in groupby(sorted(strands, key=_SCORE), _SCORE)]


def strands_of(ranks: Ranks, cuts: Sequence[float] = ()) -> list[Strand]:
    """None straddles one of the `cuts`. Up to 1,000 distinct scores a class, nothing is merged."""
    strands = []
    for label, scores in ((1, ranks.positives), (0, ranks.negatives)):
        values, size = scores.values, len(scores.values)
        edges = {*range(0, size, size // _FINE_BINS + 1), size, bisect_right(values, 0)}
        if size >= _FINE_BINS:
            edges.update(bisect_left(values, cut) for cut in (*cuts, *_logit_grid(), 1))
        for start, end in pairwise(sorted(edges)):
            weight, squares = (
                running[end] - running[start] for running in (scores.below, scores.squares)
            )
            if weight:
                mean = score_sum(scores, start, end) / weight
                mean = min(max(mean, values[start]), values[end - 1])  # rounding can leave them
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
    by_score = tied_strands(strands)
    sums = list(accumulate((sum(s.residual for s in tied) for tied in by_score), initial=0.0))
    start, end = sorted((sums.index(min(sums)), sums.index(max(sums))))
    within = [strand for tied in by_score[start:end] or by_score for strand in tied]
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
        classes = ranks.classes
        typical = [s.squares[-1] / s.total if s.total else 0 for s in classes]
        self.positive, self.negative = (weight or max(typical) for weight in typical)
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


def _coefficient(strands: Sequence[Strand], noise: Noise, *, has_slope: bool) -> Pair:
    """The slope on the logit, or the intercept with the slope held at 1; and its variance."""
    xs, labels = [logit(s.score) for s in strands], [s.label for s in strands]
    weights = [s.weight for s in strands]
    start = [logit(dot(weights, labels) / fsum(weights))] * len(xs) if has_slope else xs
    fit = fit_logistic([xs] if has_slope else [], labels, weights, start)
    if not fit.has_converged:
        return nan, nan
    chances = list(map(logistic, fit.log_odds))
    curvature = _curvature(weights, chances)
    direction = _centred(xs, curvature) if has_slope else [1.0] * len(xs)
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
    xs, residuals = [logit(s.score) for s in inner], [s.residual for s in inner]
    curvature = _curvature([s.weight for s in inner], map(_SCORE, inner))
    if not fsum(curvature):
        return 0.0
    directions = [[1.0] * len(xs)]
    if max(xs) - min(xs) > 1e-6:
        directions.append(_centred(xs, curvature))
    robust = plain = 0.0
    step = [0.0] * len(xs)
    for direction in directions:
        score, spread = dot(residuals, direction), dot(curvature, map(mul, direction, direction))
        variance = noise.variance(zip(inner, map(_SCORE, inner), direction))
        if spread and variance:
            robust, plain = robust + score * (score / variance), plain + score * (score / spread)
            step = _moved(step, direction, score / spread)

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


_MOST_BINS, _ROWS_A_BIN = 10, 20


class Forecasts:
    """Two classes' scores read as probabilities, with all the folds pooled."""

    def __init__(self, evidence: Evidence, level: float) -> None:
        self.evidence, self.level = evidence, level
        self.ranks = pooled_ranks(evidence)
        self.observed = self.ranks.positives.total
        self.total = self.observed + self.ranks.negatives.total
        self.expected = score_sum(self.ranks.positives) + score_sum(self.ranks.negatives)
        self.noise = Noise(self.ranks)

    @cached_property
    def edges(self) -> list[float]:
        rows = self.ranks.rows_flagged(-inf) / self.evidence.repeats
        return bin_edges(self.ranks, int(min(max(rows // _ROWS_A_BIN, 2), _MOST_BINS)))

    @cached_property
    def strands(self) -> list[Strand]:
        return strands_of(self.ranks, self.edges)

    def design_effect(self, term: Callable[[int, float], float]) -> float:
        """The design effect on a sum of one term for each row's label and score."""
        design = self.evidence.design

        def rows() -> list[list[float]]:
            scores = design.by_stratum([part.scores for part in self.evidence.parts])
            return [[term(1 - c, s) for s in as_list(column)] for c, column in enumerate(scores)]

        influence = None
        if design.is_grouped:
            ends = [max(abs(term(1 - c, s)) for s in self.ranks.ends()) for c in range(2)]
            influence = Influence(0, rows, [e * s.typical for e, s in zip(ends, design.strata)])
        return design.effect(influence, self.level, of_scores=True)

    @cached_property
    def residual_effect(self) -> float:
        """The larger of those on the residuals' level and on their trend."""
        mean = self.expected / self.total
        return max(
            self.design_effect(lambda y, p: y - p),
            self.design_effect(lambda y, p: (y - p) * (p - mean)),
        )

    def null_variance(self, strands: Sequence[Strand]) -> float:
        return self.noise.variance((s, s.score, 1) for s in strands) * self.residual_effect

    def cox_p(self) -> float:
        """The p-value of Cox's test, which is strong against a wrong level or slope."""
        return exp(-cox_statistic(self.strands, self.noise) / self.residual_effect / 2)

    def kuiper_p(self) -> float:
        """The p-value of Kuiper's test, which sees a fault of any shape and needs no bins."""
        reach, error = residual_range(self.ranks), sqrt(self.null_variance(self.strands))
        p = brownian_range_tail(reach / error) if error else float(not reach)
        row = self.noise.positive * self.residual_effect
        if self.noise.is_even and 0 < error < row:
            # Less than one surprise is expected, and those come in whole rows.
            p = max(p, poisson_tail(ceil(reach / row - 1e-9), (error / row) ** 2))
        return p

    def observed_over_expected(self) -> Estimate:
        value, limits = divide(self.observed, self.expected), (nan, nan)
        if self.expected > self.total * 1e-100:  # else the ratio's square overflows
            # A new negative would score as the positives do, at worst.
            typical = divide(score_sum(self.ranks.positives), self.observed) if self.observed else 0
            negative = typical * self.noise.negative * self.residual_effect
            share = negative / (self.expected + negative)
            pseudo = weighted_table(counts_at(self.ranks, inf)).pseudo
            positive = max(self.noise.positive, pseudo.fn)
            residuals = [strand.label - value * strand.score for strand in self.strands]
            cells = [Cells(residuals, [s.squares for s in self.strands], 0, 1 / self.expected)]
            pulls = Pull(value * share), Pull(positive * self.residual_effect / self.expected)
            influence = Influence(value, list, (), pulls, cells=lambda: cells)
            limits = self.evidence.design.limits(
                influence, (0, inf), self.level, self.residual_effect
            )
        fraction = self.observed / self.evidence.repeats, self.expected / self.evidence.repeats
        return estimate(value, limits, self.level, "matched Gamma ratio", fraction)

    def fitted(self, *, has_slope: bool) -> Estimate:
        """The slope or the intercept. Undefined where a score is 0 or 1, or the classes part."""
        value = variance = nan
        if len(ends := self.ranks.ends()) == 4 and all(0 < score < 1 for score in ends):
            lowest_positive, highest_positive, lowest_negative, highest_negative = ends
            if lowest_positive < highest_negative and lowest_negative < highest_positive:
                value, variance = _coefficient(self.strands, self.noise, has_slope=has_slope)
        margin = -normal_quantile((1 - self.level) / 2) * sqrt(variance * self.residual_effect)
        return estimate(value, (value - margin, value + margin), self.level, "Wald")


class ClassGap(NamedTuple):
    """The class whose rows lie furthest from what its probabilities expect."""

    label: Label
    expected: float
    observed: float
    # With Bonferroni's correction over the classes.
    p_value: float


def largest_class_gap(evidence: Evidence, level: float) -> ClassGap | None:
    """The class whose probabilities fit its count worst, which the top answer can hide."""
    if evidence.ranks:
        return None
    folds, design = [class_scores_of(part) for part in evidence.parts], evidence.design
    sums = [
        list(map(sum, zip(*by_class))) for by_class in zip(*(fold.expected() for fold in folds))
    ]
    seen = [by_class.positives * evidence.repeats for by_class in per_class(evidence.counts)]
    whole = design.strata[0]

    def p_value(index: int, effect: float) -> float:
        """A binomial test, on the number of rows that would give this variance."""
        share, observed = sums[0][index] / whole.weight, seen[index] / whole.weight
        if not (0 < share < 1 and sums[1][index] > 0):
            return float(isclose(share, observed))
        rows = share * (1 - share) * whole.weight**2 / (sums[1][index] * effect)
        hits, misses = rows * observed, rows * max(1 - observed, 0)
        return 2 * min(binomial_tail(hits, misses, share), binomial_tail(misses, hits, 1 - share))

    def influence(index: int) -> Influence:
        columns = ((fold.truth, as_list(column_of(fold.table, index))) for fold in folds)
        rows = ((true == index) - p for column in columns for true, p in zip(*column))
        return Influence(0, lambda: [list(rows)], [whole.typical])

    # A design effect only raises a p-value, so most classes need none.
    best, smallest = 0, inf
    for least, index in sorted((p_value(index, 1), index) for index in range(len(seen))):
        if least >= smallest:
            break
        p = p_value(index, design.effect(influence(index), level, of_scores=True))
        best, smallest = (index, p) if p < smallest else (best, smallest)
    expected, observed = (by_class[best] / evidence.repeats for by_class in (sums[0], seen))
    label = evidence.parts[0].classes.numbered[best]
    return ClassGap(label, expected, observed, min(smallest * len(seen), 1.0))
