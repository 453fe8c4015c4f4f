"""Each metric's value and interval, by the method that its record names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import cached_property
from math import isnan, nan

from .._stats.auc import AUC_METHODS, auc_limits, pooled_spreads
from .._stats.formulas import Pair, bounded, mean_of
from .._stats.many_classes import jackknife_limits
from .._stats.two_classes import Tilted, clopper_pearson, f1_limits, tilted_draws, tilted_limits
from ..counts import ConfusionMatrix, Counts, Outcome, cells_of
from ..intervals import Estimate
from .catalogue import find, kind_of
from .evidence import Evidence, Settings
from .metric import Beside, Interval, Metric

# Folds share training rows, so their scores hold about half as much evidence.
_FOLD_DESIGN_EFFECT = 2


class Estimates(Mapping[str, Estimate]):
    """The metrics of some evidence by name, each computed when first asked for."""

    def __init__(
        self, evidence: Evidence, settings: Settings, stored: Mapping[str, Estimate] | None = None
    ) -> None:
        self.evidence, self.settings = evidence, settings
        self._known = dict(stored or {})
        kind = kind_of(evidence.outcome)
        self._names = tuple(
            stored or (m.name for m in kind.metrics(settings.costs, scores=bool(evidence.ranks)))
        )

    def metric(self, name: object) -> Metric:
        metrics = kind_of(self.evidence.outcome).metrics(self.settings.costs, scores=True)
        return find(name, [m for m in metrics if not m.of_scores or m.name in self._names])

    def __getitem__(self, name: str) -> Estimate:
        metric = self.metric(name)
        if metric.name not in self._known:
            self._known[metric.name] = self._estimate(metric)
        return self._known[metric.name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {estimate}" for name, estimate in self.items())

    def __getstate__(self) -> dict[str, object]:
        return {key: item for key, item in vars(self).items() if key != "_draws"}

    def of(self, outcome: Outcome) -> Estimates:
        """The estimates of other counts, at the same level."""
        evidence = Evidence(outcome=outcome, is_folds=self.evidence.is_folds)
        return Estimates(evidence, Settings(level=self.settings.level))

    @cached_property
    def _draws(self) -> Tilted:
        assert isinstance(self.evidence.outcome, Counts)
        return tilted_draws(cells_of(self.evidence.outcome), self.settings.level)

    def _estimate(self, metric: Metric) -> Estimate:
        evidence, outcome = self.evidence, self.evidence.outcome
        if metric.of_scores:
            value = mean_of(map(metric.of_scores, evidence.ranks))
        else:
            value = metric.value(outcome)
        limits = (nan, nan) if isnan(value) else self._limits(metric, value)
        low, high = limits if self._is_delong(metric) else bounded(value, limits, metric.bounds)
        top, bottom = metric.fraction(outcome) if metric.beside is Beside.FRACTION else (None, None)
        return Estimate(
            value=value,
            low=low,
            high=high,
            numerator=top,
            denominator=bottom,
            level=self.settings.level,
            method=self._method(metric) + (", approximate" if evidence.is_folds else ""),
        )

    def _is_delong(self, metric: Metric) -> bool:
        return metric.interval is Interval.PLACEMENTS and self.settings.method == "delong"

    def _method(self, metric: Metric) -> str:
        return {
            Interval.DIRICHLET: "tilted Dirichlet",
            Interval.JACKKNIFE: "jackknife Beta",
            Interval.PLACEMENTS: AUC_METHODS[self.settings.method],
        }.get(metric.interval, "Clopper-Pearson")

    def _limits(self, metric: Metric, value: float) -> Pair:
        evidence, outcome, level = self.evidence, self.evidence.outcome, self.settings.level
        shrink = evidence.repeats * (_FOLD_DESIGN_EFFECT if len(evidence.ranks) > 1 else 1)
        if metric.interval is Interval.PLACEMENTS:
            folds = [ranks.spreads(value) for ranks in evidence.ranks if not isnan(ranks.roc_auc)]
            return auc_limits(value, pooled_spreads(folds, shrink), level, self.settings.method)
        if metric.interval is Interval.PRECISIONS:
            positives = sum(ranks.positives.total for ranks in evidence.ranks) / shrink
            return clopper_pearson(value * positives, positives, level)
        if metric.interval is Interval.SHARE:
            return clopper_pearson(*metric.fraction(outcome), level)
        if isinstance(outcome, ConfusionMatrix):
            assert metric.summed
            classes = {label: cells_of(outcome.one_vs_rest(label)) for label in outcome.labels}
            return jackknife_limits(metric.summed, classes, outcome.cells, metric.bounds, level)
        if metric.interval is Interval.F1:
            return f1_limits(cells_of(outcome), level)
        assert metric.ratio
        return tilted_limits(metric.ratio, self._draws, level, metric.lower_is_better)
