"""Each metric's value and interval, by the method that its record names."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from math import isnan
from typing import Any

from .._metrics.catalogue import find, kind_of
from .._metrics.metric import Beside, Metric
from .._numerics.formulas import mean_of
from .._sampling.evidence import Evidence, Settings
from ..counts.confusion import ConfusionCounts, per_class
from ..errors import InputError
from ..intervals import Estimate, estimate
from .limits import Limits


class Estimates(Mapping[str, Estimate]):
    """The metrics of some evidence by name, each computed when first asked for."""

    def __init__(
        self, evidence: Evidence, settings: Settings, stored: Mapping[str, Estimate] | None = None
    ) -> None:
        self.evidence, self.settings = evidence, settings
        self._known, self.limits = dict(stored or {}), Limits(evidence, settings)
        # A stored report of grouped rows has no groups to work out further limits from.
        self.lacks_groups = False
        self.stored_classes: list[Estimates] = []
        kind = kind_of(evidence.counts)
        self._names = tuple(
            stored or (m.name for m in kind.metrics(settings.costs, scores=bool(evidence.scored)))
        )

    def metric(self, name: object) -> Metric:
        metrics = kind_of(self.evidence.counts).metrics(self.settings.costs, scores=True)
        return find(name, [m for m in metrics if not m.of_scores or m.name in self._names])

    def __getitem__(self, name: str) -> Estimate:
        return self.measure(self.metric(name))

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {estimate}" for name, estimate in self.items())

    def get(self, name: str, default: Any = None) -> Any:
        try:
            self.metric(name)
        except InputError:
            return default
        return self[name]

    def of(self, confusion: ConfusionCounts) -> Estimates:
        """The estimates of other counts, at the same level."""
        evidence = Evidence(counts=confusion, is_folds=self.evidence.is_folds)
        return Estimates(evidence, Settings(level=self.settings.level))

    def knowing(self, stored: Mapping[str, Estimate]) -> Estimates:
        self._known.update(stored)
        return self

    def of_classes(self) -> list[Estimates]:
        """Those of each of many classes against the rest."""
        if self.stored_classes:
            return self.stored_classes
        classes = list(map(self.of, per_class(self.evidence.counts)))
        if not self.evidence.is_grouped:
            return classes
        return [
            Estimates(replace(own.evidence, own_clusters=clusters), own.settings)
            for own, clusters in zip(classes, self.evidence.clusters)
        ]

    def value(self, metric: Metric) -> float:
        if metric.losses:
            return self.evidence.losses(metric.losses).mean
        if metric.of_scores:
            return mean_of(map(metric.of_scores, self.evidence.scored))
        return metric.value(self.evidence.counts)

    def measure(self, metric: Metric) -> Estimate:
        """Of any metric, also one that a report does not list."""
        if metric.name not in self._known:
            evidence, value = self.evidence, self.value(metric)
            self._known[metric.name] = estimate(
                value,
                None if isnan(value) or self.lacks_groups else self.limits.of(metric, value),
                self.settings.level,
                self.limits.method(metric) + (", approximate" if evidence.is_folds else ""),
                metric.fraction(evidence.counts) if metric.beside is Beside.FRACTION else None,
            )
        return self._known[metric.name]
