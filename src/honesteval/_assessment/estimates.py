"""Each metric's value and interval, and how they were made."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from math import inf, isfinite, isnan

from .._inputs.labels import Label
from .._stats.design import Design
from .._stats.formulas import Pair
from ..counts import ConfusionCounts
from ..errors import InputError, UnknownName
from ..intervals import Estimate, Method, estimate
from .evidence import Evidence, Settings, of_rows
from .metric import Metric
from .task import Task, task_of


class LazyEstimates(Mapping[str, Estimate]):
    """A mapping that lists some metrics, and also holds any other that `metric` accepts."""

    @property
    def _names(self) -> Sequence[str]:
        raise NotImplementedError

    def metric(self, name: object) -> Metric:
        raise NotImplementedError

    def __getitem__(self, name: str | Metric) -> Estimate:
        raise NotImplementedError

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        with suppress(UnknownName):
            return bool(self.metric(name))
        return False


class Estimates(LazyEstimates):
    """The metrics of some evidence by name, each computed when first asked for."""

    def __init__(
        self, evidence: Evidence, settings: Settings, stored: Mapping[str, Estimate] | None = None
    ) -> None:
        self.evidence, self.settings, self._known = evidence, settings, dict(stored or {})
        self._effects: dict[str, float] = {}
        self.is_stored = stored is not None
        # A stored report of grouped rows has no groups to work out further limits from.
        self.lacks_groups = False
        self.stored_groups: float | None = None
        self.stored_biases: dict[str, Pair] = {}
        self.stored_classes: list[Estimates] = []
        listed = self.task.metrics(settings.costs, scores=bool(evidence.scored))
        listed += self.task.rates_of_classes * evidence.counts.is_estimated
        self._listed = tuple(stored or (metric.name for metric in listed))

    @property
    def _names(self) -> Sequence[str]:
        return self._listed

    @property
    def task(self) -> Task:
        return task_of(self.evidence.counts)

    def find(self, name: object, argument: str = "The metric's name") -> Metric:
        """The metric that a name or an object stands for among these classes."""
        task, costs = self.task, self.settings.costs
        if not isinstance(name, Metric):
            return task.find(name, costs, argument)
        try:
            return name.resolved(self.evidence, task.by_name(costs))
        except InputError as error:
            raise UnknownName(str(error)) from None

    def metric(self, name: object) -> Metric:
        """The named metric, if this evidence can give it, whether it is listed or not."""
        metric = self.find(name)
        if metric.name not in self._names:
            try:
                metric.check(self.evidence)
            except InputError as error:
                raise UnknownName(str(error)) from None
            if self.lacks_groups:
                raise UnknownName(
                    f"{metric.title} needs the groups, which a report from JSON does not hold. "
                    "Evaluate the rows again."
                )
        return metric

    def __getitem__(self, name: str | Metric) -> Estimate:
        return self.measure(self.metric(name))

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {estimate}" for name, estimate in self.items())

    def of(self, counts: ConfusionCounts, design: Design | None = None) -> Estimates:
        """The estimates of other counts, at the same level."""
        evidence = Evidence(counts=counts, is_folds=self.evidence.is_folds, given_design=design)
        return Estimates(evidence, Settings(level=self.settings.level))

    def knowing(self, stored: Mapping[str, Estimate]) -> Estimates:
        self._known.update(stored)
        return self

    def of_classes(self) -> dict[Label, Estimates]:
        """The estimates of each class against the rest."""
        classes = self.task.classes(self.evidence.counts)
        each = (_ClassEstimates(self, n, counts) for n, counts in enumerate(classes.values()))
        return dict(zip(classes, self.stored_classes or each))

    def value(self, metric: Metric) -> float:
        return metric.value(self.evidence)

    def design_effect(self, metric: Metric) -> float:
        if metric.name not in self._effects:
            self._effects[metric.name] = metric.design_effect(self.evidence, self.settings.level)
        return self._effects[metric.name]

    def bias(self, metric: Metric) -> Pair:
        """How far the metric runs high and how far low, which its limits allow for."""
        if self.is_stored or not isfinite(self.value(metric)):
            return self.stored_biases.get(metric.name, (0.0, 0.0))
        if not metric.is_biased:
            return 0.0, 0.0
        return metric.influence(self.evidence, self.design_effect(metric)).bias

    def method(self, metric: Metric) -> Method:
        of_design = None if metric.goes_by_weights else self.evidence.design.method
        return of_design or metric.method(self.evidence, self.settings)

    def measure(self, metric: Metric) -> Estimate:
        if metric.name not in self._known:
            evidence, value, limits = self.evidence, self.value(metric), None
            is_unbounded = metric.uses_scores and value == inf
            if not (isnan(value) or is_unbounded or self.lacks_groups):
                limits = metric.interval(evidence, self.settings)
                limits = min(limits[0], value), max(limits[1], value)  # even after rounding
            method = self.method(metric).name
            if evidence.is_folds:
                method = method.removesuffix(", approximate") + ", approximate"
            fraction = metric.plain_fraction(evidence.counts)
            self._known[metric.name] = estimate(
                value, limits, self.settings.level, method, fraction
            )
        return self._known[metric.name]


class _ClassEstimates(Estimates):
    """The estimates of one class against the rest. Only a metric of scores reads the rows."""

    def __init__(self, whole: Estimates, index: int, counts: ConfusionCounts) -> None:
        design = whole.evidence.design.against_rest(index, counts)
        plain = whole.of(counts, design)
        super().__init__(plain.evidence, plain.settings)
        self._parts, self._index = whole.evidence.parts, index

    @cached_property
    def _scored(self) -> Estimates:
        from ..scores.scored_rows import against_rest_of

        parts = [against_rest_of(part, self._index) for part in self._parts]
        return Estimates(of_rows(*parts, is_folds=self.evidence.is_folds), self.settings)

    def _needs_rows(self, metric: Metric) -> bool:
        return metric.uses_scores and any(part.scores is not None for part in self._parts)

    def metric(self, name: object) -> Metric:
        if self._needs_rows(self.find(name)):
            return self._scored.metric(name)
        return super().metric(name)

    def measure(self, metric: Metric) -> Estimate:
        if self._needs_rows(metric):
            return self._scored.measure(metric)
        return super().measure(metric)
