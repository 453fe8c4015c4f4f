"""What a calibration measured."""

from __future__ import annotations

from dataclasses import dataclass

from .._inference.forecasts import ClassGap
from .._numerics.reliability import Stretch
from ..counts.confusion import ConfusionCounts
from ..intervals import Estimate


@dataclass(frozen=True, kw_only=True)
class Bin:
    """Rows whose scores are close together.

    Attributes:
        lowest: Their lowest score. The bin runs up to the next one's.
        rows: How many they are.
        positives: How many of them are positive; of many classes, how many are right.
        predicted: Their mean score.
        observed: The share that is positive, as an `Estimate`.
    """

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
    class_gap: ClassGap | None
    isotonic: tuple[tuple[float, float], ...] = ()

    @property
    def baseline(self) -> dict[str, float]:
        """The losses of always saying the class shares."""
        return {"brier": self.baseline_brier, "log_loss": self.baseline_log_loss}
