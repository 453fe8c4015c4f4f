"""What a calibration measured."""

from __future__ import annotations

from dataclasses import dataclass

from .._numerics.reliability import Stretch
from ..counts.confusion import ConfusionCounts
from ..intervals import Estimate


@dataclass(frozen=True, kw_only=True)
class Bin:
    """Rows that score from `lowest` up to the next bin, with their mean score and their outcome."""

    lowest: float
    rows: float
    positives: float
    predicted: float
    observed: Estimate


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Figures:
    sizes: ConfusionCounts
    measured: tuple[tuple[str, Estimate], ...]
    baseline_brier: float
    baseline_log_loss: float
    beats_baseline: bool
    p_value: float
    is_miscalibrated: bool
    bins: tuple[Bin, ...]
    # The ECE that perfectly calibrated scores would get on these rows, on average.
    ece_by_chance: float
    impossible_rows: float
    worst: Stretch

    @property
    def baseline(self) -> dict[str, float]:
        """The losses of always saying the class shares."""
        return {"brier": self.baseline_brier, "log_loss": self.baseline_log_loss}
