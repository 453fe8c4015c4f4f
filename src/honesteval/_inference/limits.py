"""Each kind of interval, for rows as they were weighted and grouped."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from math import inf, isnan, nan

from .._metrics.metric import Interval, Metric
from .._numerics.auc import AUC_METHODS, auc_limits, pool_placements
from .._numerics.formulas import Pair, at_share, bounded
from .._numerics.matched_limits import effect_limits
from .._numerics.precision import precision_limits
from .._numerics.proportions import (
    Tilted,
    cell_limits,
    f1_limits,
    share_limits,
    tilted_draws,
    tilted_limits,
)
from .._numerics.weights import WeightMoments
from .._sampling.evidence import Evidence, Settings
from ..counts import ConfusionMatrix, Counts
from ..counts.confusion import weighted_table, weighted_tables
from .influence import cell_effects, influence_of, jackknife_of


class Limits:
    def __init__(self, evidence: Evidence, settings: Settings) -> None:
        self._evidence, self._settings, self._level = evidence, settings, settings.level
        # The latest draws, by their design effect. Several metrics can share them.
        self._draws: dict[float, Tilted | None] = {}
        self._effects: dict[str, float] = {}

    def __reduce__(self) -> tuple[object, ...]:
        return Limits, (self._evidence, self._settings)

    def method(self, metric: Metric) -> str:
        if self.is_drawn(metric):
            return "tilted Dirichlet"
        if metric.interval is Interval.PLACEMENTS:
            return AUC_METHODS[self._settings.method]
        return {
            Interval.JACKKNIFE: "jackknife Beta",
            Interval.BRIER: "Beta with a pseudo-row",
            Interval.LOG_LOSS: "Gamma with a pseudo-row",
        }.get(metric.interval, "Clopper-Pearson")

    def of(self, metric: Metric, value: float) -> Pair:
        if metric.of_scores and value == inf:
            return nan, nan
        confusion, effect = self._evidence.counts, self.design_effect(metric, value)
        if metric.of_scores:
            limits = self._of_scores(metric, value, effect * self._evidence.fold_effect)
        elif isinstance(confusion, Counts):
            limits = self._of_two_classes(metric, confusion, effect)
        else:
            limits = self._of_many_classes(metric, confusion, effect)
        # DeLong's interval is kept as published, even where it has no width.
        is_delong = metric.interval is Interval.PLACEMENTS and self._settings.method == "delong"
        return limits if is_delong else bounded(value, limits, metric.bounds)

    def design_effect(self, metric: Metric, value: float) -> float:
        if not self._evidence.is_grouped:
            return 1
        if metric.name not in self._effects:
            self._effects[metric.name] = self.cost_of_groups(metric, value)(1)
        return self._effects[metric.name]

    def cost_of_groups(self, metric: Metric, value: float) -> Callable[[float], float]:
        """The design effect, for any multiple of these groups."""
        evidence, confusion = self._evidence, self._evidence.counts
        if not (metric.ratio and isinstance(confusion, Counts)):
            influence = influence_of(metric, evidence, value)
            return partial(evidence.design.effect, self._level, influence, None)
        table = weighted_table(confusion.sample)
        ratio = at_share(metric.ratio, None if metric.sole_class() else confusion.prevalence)
        effects = cell_effects(ratio, table)
        return partial(evidence.clusters[-1].design_effect, table, *effects, self._level)

    def is_drawn(self, metric: Metric) -> bool:
        """At a fixed prevalence, only a share within one class is still binomial."""
        is_reweighted = self._evidence.prevalence and metric.ratio and not metric.sole_class()
        return metric.interval is Interval.DIRICHLET or bool(is_reweighted)

    def _of_two_classes(self, metric: Metric, counts: Counts, effect: float) -> Pair:
        assert metric.ratio
        table = weighted_table(counts.sample).with_design_effect(effect)
        if self.is_drawn(metric):
            if effect not in self._draws:
                self._draws = {effect: tilted_draws(table, self._level)}
            ratio = at_share(metric.ratio, counts.prevalence)
            return tilted_limits(ratio, self._draws[effect], self._level, metric.lower_is_better)
        if metric.interval is Interval.F1:
            return f1_limits(table, self._level)
        return cell_limits(table, *metric.hits_and_misses(), self._level)

    def _of_many_classes(self, metric: Metric, matrix: ConfusionMatrix, effect: float) -> Pair:
        if metric.interval is Interval.JACKKNIFE:
            jackknife = jackknife_of(metric, matrix, effect)
            variance = jackknife.variance(*matrix.squares.confusions, effect)
            return jackknife.limits(variance, metric.bounds, self._level)
        classes = [table.with_design_effect(effect) for table in weighted_tables(matrix)]
        hits, misses = (
            WeightMoments.of_all(c.moments([cell]) for c in classes) for cell in ("tp", "fn")
        )
        heaviest = max(table.moments(["tp", "fn"]).typical for table in classes)
        pseudo = max(hits.typical, heaviest), max(misses.typical, heaviest)
        return share_limits(hits, misses, pseudo, self._level)

    def _of_scores(self, metric: Metric, value: float, design_effect: float) -> Pair:
        assert metric.of_scores
        if metric.losses:
            return self._of_losses(metric, value, design_effect)
        if not self._evidence.ranks:  # the mean over many classes
            influence = influence_of(metric, self._evidence, value)
            new_row, variance = (
                influence.largest[0] * design_effect,
                influence.variances()[0] * design_effect,
            )
            new_rows = new_row * value, new_row * (1 - value)
            return effect_limits(value, variance, new_rows, metric.bounds, self._level)
        folds = [ranks for ranks in self._evidence.ranks if not isnan(metric.of_scores(ranks))]
        if metric.interval is Interval.PRECISIONS:
            return precision_limits(value, folds, design_effect, self._level)
        classes = pool_placements([(ranks.sample or ranks).placements(value) for ranks in folds])
        spreads = [own.spread(design_effect) for own in classes]
        return auc_limits(value, spreads, self._level, self._settings.method)

    def _of_losses(self, metric: Metric, value: float, design_effect: float) -> Pair:
        """The imagined row has no loss, or the worst that is likely."""
        assert metric.losses
        losses, worst = self._evidence.losses(metric.losses), metric.bounds[1]
        if metric.interval is Interval.LOG_LOSS:
            worst = max(losses.worst, self._evidence.surprise)
        classes = weighted_tables(self._evidence.counts)
        row = max(table.moments(["tp", "fn"]).typical for table in classes) * design_effect
        share = row / (losses.weight + row)
        new_rows = value * share, (worst - value) * share
        return effect_limits(
            value, losses.variance(value) * design_effect, new_rows, metric.bounds, self._level
        )
