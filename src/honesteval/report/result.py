"""What a report and a cross-validation both hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from .._core.assess import Assessment
from .._core.estimates import Estimates
from .._core.value import Value
from .._inputs.labels import Label
from .._render import Shown
from ..counts import Counts
from ..intervals import Estimate


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Result(Shown, Value, Assessment):
    """Index it by a metric's name for an `Estimate`; iterate it for the names."""

    def __getitem__(self, name: str) -> Estimate:
        return self.estimates[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.estimates)

    @property
    def per_class(self) -> Mapping[Label, Mapping[str, Estimate]]:
        """Above two classes, each label's own metrics against the rest."""
        return dict(self._per_class)

    @cached_property
    def _per_class(self) -> dict[Label, Estimates]:
        matrix = self.counts
        if isinstance(matrix, Counts):
            return {}
        return {c: self.estimates.of(matrix.one_vs_rest(c)) for c in matrix.labels}

    def to_dict(self) -> dict[str, Any]:
        raise NotImplementedError

    def _key(self) -> tuple[object, ...]:
        return (repr(self.to_dict()),)
