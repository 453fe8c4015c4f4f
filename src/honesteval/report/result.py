"""What a report and a cross-validation both hold."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from .._inference.assess import Assessment
from .._inference.estimates import Estimates
from .._inference.top_k import top_k_of
from .._inputs.labels import Label
from .._numerics.equality import Value
from .._render.blocks import Block, Paragraph
from .._render.figures import amount, counted
from .._render.shown import Shown
from .._tasks.records import flat_counts
from ..calibration import Calibration
from ..calibration.calibration import calibrate
from ..counts import Counts
from ..findings import inherited
from ..intervals import Estimate, TopK
from . import prose
from .selection import Selection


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

    def select(self, *names: str) -> Selection:
        """A table of just these metrics, in every format."""
        for name in names or [None]:
            self.estimates.metric(name)
        return Selection(self, names)

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """Names to floats, for an experiment tracker: each metric, its limits, and the counts."""
        ends = {"": "value", "_low": "low", "_high": "high"}
        flat = {n + suffix: getattr(self[n], end) for n in self for suffix, end in ends.items()}
        flat |= {"rows": self.counts.rows.total, **flat_counts(self.counts)}
        flat |= {"has_skill": self.verdict.has_skill, "beats_baselines": bool(self.verdict)}
        return {f"{prefix}{name}": float(value) for name, value in flat.items()}

    def methods(self) -> str:
        """A paragraph for a paper: what was measured and how, with sources."""
        return prose.methods(self, self._setting())

    def _setting(self) -> list[str]:
        """Sentences on how the rows were answered."""
        evidence = self.estimates.evidence
        pooled = f"Counts are summed over {counted(len(evidence.parts), 'fold')}"
        if evidence.repeats != 1:
            pooled += f" and divided by {amount(evidence.repeats)} repeats"
        return [f"{pooled}."] if evidence.is_folds else []

    def _lead(self) -> list[Block]:
        return list(map(Paragraph, prose.plain_answer(self)))

    def calibration(self) -> Calibration:
        """Can the scores be read as probabilities?"""
        found = calibrate(self.estimates.evidence, self.level)
        return replace(found, findings=inherited(self.findings))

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
