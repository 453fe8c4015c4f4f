"""What a threshold or a model is chosen for."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil, log
from typing import ClassVar

from ._inputs.arguments import read_share
from ._numerics.equality import settle
from ._numerics.weights import chance_behind
from .costs import Pricing
from .counts import Counts
from .counts.confusion import weighted_table

__all__ = ["MaxFlagged", "MinPrecision", "MinRecall", "MinSpecificity"]

# Sums of weights that differ by this share are equal but for rounding.
_ROUNDING = 1e-12


@dataclass(frozen=True)
class MinRecall:
    """Catch at least this share of the positives, with the fewest false alarms.

    With a `confidence`, recall's one-sided lower bound must reach the target.
    """

    bound: ClassVar[str] = "recall"
    target: float
    confidence: float | None = None

    def __post_init__(self) -> None:
        if self.confidence is not None:
            settle(self, confidence=read_share(self.confidence, "confidence", 0.95))
        ends = () if self.confidence else (1,)
        settle(self, target=read_share(self.target, "The target recall", 0.9, ends))

    def is_sure(self, counts: Counts, design_effect: float = 1) -> bool:
        """Whether recall, or its lower bound at the confidence, reaches the target."""
        if self.confidence is None or not counts.tp:
            return counts.tp >= self.target * counts.positives * (1 - _ROUNDING)
        table = weighted_table(counts.sample).with_design_effect(design_effect)
        caught, missed = table.moments(["tp"]), table.moments(["fn"], with_pseudo=True)
        odds = self.target / (1 - self.target)
        return chance_behind(caught, missed, odds) <= (1 - self.confidence) * (1 + _ROUNDING)

    def least_positives(self) -> int:
        return ceil(log(1 - self.confidence) / log(self.target)) if self.confidence else 1


@dataclass(frozen=True)
class MinPrecision:
    """Catch the most positives while precision is at least this."""

    bound: ClassVar[str] = "precision"
    target: float

    def __post_init__(self) -> None:
        settle(self, target=read_share(self.target, "The target precision", 0.5, (1,)))


@dataclass(frozen=True)
class MinSpecificity:
    """Catch the most positives while specificity is at least this."""

    bound: ClassVar[str] = "specificity"
    target: float

    def __post_init__(self) -> None:
        settle(self, target=read_share(self.target, "The target specificity", 0.95, (1,)))


@dataclass(frozen=True)
class MaxFlagged:
    """Catch the most positives while flagging at most this share of the rows."""

    bound: ClassVar[str] = "the share flagged"
    share: float

    def __post_init__(self) -> None:
        settle(self, share=read_share(self.share, "The share flagged", 0.05, (0, 1)))


Constraint = MinRecall | MinPrecision | MinSpecificity | MaxFlagged
Goal = Pricing | str | Constraint
