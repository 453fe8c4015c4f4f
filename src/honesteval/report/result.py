"""What a report and a cross-validation both hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._core.assess import Assessment
from .._core.estimates import Estimates
from .._core.top_k import top_k_of
from .._core.value import Value
from .._inputs.labels import Label
from .._render import Shown
from ..calibration import Calibration, calibrate
from ..counts import Counts
from ..intervals.estimate import Estimate, TopK


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Shown, Value, Assessment):
    """Index it by a metric's name for an `Estimate`; iterate it for the names."""

    # The format that it was opened from, if it was.
    stored_format: int | None = None

    def __getitem__(self, name: str) -> Estimate:
        return self.estimates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.estimates)

    def keys(self) -> list[str]:
        """The metrics' names, so that `dict(result)` maps each to its `Estimate`."""
        return list(self)

    def get(self, name: str, default: Any = None) -> Any:
        return self.estimates.get(name, default)

    def calibration(self) -> Calibration:
        """Can the scores be read as probabilities?"""
        return calibrate(self.estimates.evidence, self.level)

    def top_k(self, k: int) -> TopK:
        """How often the true class is among a row's k highest scores."""
        return top_k_of(self.estimates, self.train or self.counts, k)

    @property
    def prevalence(self) -> float | None:
        return self.estimates.evidence.prevalence

    @property
    def per_class(self) -> Mapping[Label, Mapping[str, Estimate]]:
        """Above two classes, each label's own metrics against the rest."""
        return dict(self._per_class)

    @cached_property
    def _per_class(self) -> dict[Label, Estimates]:
        matrix = self.counts
        if isinstance(matrix, Counts):
            return {}
        return dict(zip(matrix.labels, self.estimates.of_classes()))

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def _key(self) -> tuple[object, ...]:
        return (repr(self.to_dict()),)
