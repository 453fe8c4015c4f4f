"""Scores read as probabilities of two outcomes, allowing for weights, groups and folds."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cached_property
from math import ceil, fsum, inf, nan, sqrt

from .._inputs.columns import plain
from .._numerics.distributions import normal_quantile, poisson_tail
from .._numerics.formulas import bounded, divide
from .._numerics.matched_limits import effect_limits
from .._numerics.reliability import (
    Noise,
    Strand,
    bin_edges,
    brownian_range_tail,
    logistic_fit,
    residual_range,
    score_sum,
    strands_of,
)
from .._sampling.evidence import Evidence
from ..counts.confusion import weighted_table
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

    def design_effect(self, effect: Callable[[int, float], float]) -> float:
        """By how much groups and folds divide the evidence on a sum, of each row's `effect`."""
        evidence = self.evidence
        if not evidence.is_grouped:
            return evidence.fold_effect
        design, scores = evidence.design, [plain(part.scores) for part in evidence.parts]
        slopes = [[effect(1 - i, s) for s in evidence.stratum(i, scores)] for i in range(2)]
        ends = [max(abs(effect(1 - i, s)) for s in self.ranks.ends()) for i in range(2)]
        largest = [end * stratum.typical for end, stratum in zip(ends, design.strata)]
        return evidence.fold_effect * design.effect(self.level, design.influence(slopes, largest))

    @cached_property
    def residual_shrink(self) -> float:
        """The larger of those on the residuals' level and on their trend."""
        mean = self.expected / self.total
        return max(
            self.design_effect(lambda y, p: y - p),
            self.design_effect(lambda y, p: (y - p) * (p - mean)),
        )

    def null_variance(self, strands: Sequence[Strand]) -> float:
        return self.noise.variance((s, s.score, 1) for s in strands) * self.residual_shrink

    def p_value(self) -> float:
        """Of Kuiper's test, which needs no bins."""
        reach, error = residual_range(self.ranks), sqrt(self.null_variance(self.strands))
        p = brownian_range_tail(reach / error) if error else float(not reach)
        row = self.noise.positive * self.residual_shrink
        if self.noise.is_even and 0 < error < row:
            # Less than one surprise is expected, and those come in whole rows.
            p = max(p, poisson_tail(ceil(reach / row - 1e-9), (error / row) ** 2))
        return p

    def observed_over_expected(self) -> Estimate:
        value = divide(self.observed, self.expected)
        limits = nan, nan
        design_effect = self.residual_shrink
        if self.expected > self.total * 1e-100:  # else the ratio's square overflows
            deviations = fsum(s.squares * (s.label - value * s.score) ** 2 for s in self.strands)
            # A new negative would score as the positives do, at worst.
            typical = divide(score_sum(self.ranks.positives), self.observed) if self.observed else 0
            down = min(
                value * typical * self.noise.negative * design_effect / self.expected, value / 2
            )
            pseudo = weighted_table(counts_at(self.ranks, inf)).pseudo.fn
            new_rows = down, max(self.noise.positive, pseudo) * design_effect / self.expected
            variance = deviations * design_effect / self.expected / self.expected
            limits = bounded(
                value, effect_limits(value, variance, new_rows, (0, inf), self.level), (0, inf)
            )
        fraction = self.observed / self.evidence.repeats, self.expected / self.evidence.repeats
        return estimate(value, limits, self.level, "Gamma with a pseudo-row", fraction)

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
        margin = -normal_quantile((1 - self.level) / 2) * sqrt(variance * self.residual_shrink)
        return estimate(value, (value - margin, value + margin), self.level, "Wald")
