"""Scores read as probabilities of two classes, allowing for weights, groups and folds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from math import ceil, exp, inf, isclose, nan, sqrt
from typing import NamedTuple

from .._inputs.labels import Label
from .._numerics.class_scores import column_of
from .._numerics.distributions import binomial_tail, normal_quantile, poisson_tail
from .._numerics.formulas import divide
from .._numerics.influence import Influence, Pull
from .._numerics.limits import Cells
from .._numerics.reliability import (
    Noise,
    Strand,
    bin_edges,
    brownian_range_tail,
    cox_statistic,
    logistic_fit,
    residual_range,
    score_sum,
    strands_of,
)
from .._numerics.vectors import as_list
from .._sampling.evidence import Evidence
from ..counts.confusion import per_class, weighted_table
from ..counts.two_classes import counts_at
from ..intervals import Estimate, estimate

_MOST_BINS, _ROWS_A_BIN = 10, 20


class Forecasts:
    def __init__(self, evidence: Evidence, level: float) -> None:
        self.evidence, self.level = evidence, level
        self.ranks = evidence.pooled_ranks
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
            influence = Influence(
                0, rows, [e * size.typical for e, size in zip(ends, design.strata)]
            )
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
            positive = max(
                self.noise.positive, weighted_table(counts_at(self.ranks, inf)).pseudo.fn
            )
            residuals = [strand.label - value * strand.score for strand in self.strands]
            cells = [Cells(residuals, [s.squares for s in self.strands], 0, 1 / self.expected)]
            pulls = Pull(value * share), Pull(positive * self.residual_effect / self.expected)
            limits = self.evidence.design.limits(
                Influence(value, list, (), pulls, cells=lambda: cells),
                (0, inf),
                self.level,
                self.residual_effect,
            )
        fraction = self.observed / self.evidence.repeats, self.expected / self.evidence.repeats
        return estimate(value, limits, self.level, "matched Gamma ratio", fraction)

    def fitted(self, *, has_slope: bool) -> Estimate:
        """Undefined where a score is 0 or 1, or the classes do not overlap."""
        positives, negatives = self.ranks.positives.values, self.ranks.negatives.values
        value = variance = nan
        overlap = (
            positives
            and negatives
            and positives[0] < negatives[-1]
            and negatives[0] < positives[-1]
        )
        if overlap and all(0 < score < 1 for score in self.ranks.ends()):
            value, variance = logistic_fit(self.strands, self.noise, has_slope=has_slope)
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
    folds, design = [part.class_scores for part in evidence.parts], evidence.design
    sums = [list(map(sum, zip(*own))) for own in zip(*(fold.expected() for fold in folds))]
    seen = [own.positives * evidence.repeats for own in per_class(evidence.counts)]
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
    expected, observed = (own[best] / evidence.repeats for own in (sums[0], seen))
    label = evidence.parts[0].classes.numbered[best]
    return ClassGap(label, expected, observed, min(smallest * len(seen), 1.0))
