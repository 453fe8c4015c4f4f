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
    """Catch at least a share of the positives, with the fewest false alarms.

    Args:
        target: The lowest recall that will do.
        confidence: With it, recall's one-sided lower limit at this level must reach the target.
            Without it, the target holds on the tuning rows only.

    Attributes:
        target, confidence: As above.

    >>> MinRecall(0.9, confidence=0.95).least_positives()
    29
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
        """Whether recall, or its lower limit at the confidence, reaches the target.

        Args:
            counts: A rule's confusion counts.
            design_effect: The factor by which groups divide the evidence.

        Returns:
            True if the goal is met.

        >>> MinRecall(0.9, confidence=0.95).is_sure(Counts(tp=19, fp=5, fn=1, tn=75))
        False
        """
        if self.confidence is None or not counts.tp:
            return counts.tp >= self.target * counts.positives * (1 - _ROUNDING)
        table = weighted_table(counts.sample).with_design_effect(design_effect)
        caught, missed = table.moments(["tp"]), table.moments(["fn"], with_pseudo=True)
        odds = self.target / (1 - self.target)
        return chance_behind(caught, missed, odds) <= (1 - self.confidence) * (1 + _ROUNDING)

    def least_positives(self) -> int:
        """How many positives the tuning rows need.

        Returns:
            The fewest that can meet the goal, if every one of them is caught.

        >>> MinRecall(0.99, confidence=0.95).least_positives()
        299
        """
        return ceil(log(1 - self.confidence) / log(self.target)) if self.confidence else 1


@dataclass(frozen=True, repr=False)
class _Floor:
    """The most recall, while a share stays at or above a target."""

    bound: ClassVar[str]
    _example: ClassVar[float]
    target: float
    confidence: float | None = None

    def __post_init__(self) -> None:
        if self.confidence is not None:
            settle(self, confidence=read_share(self.confidence, "confidence", 0.95))
        name, ends = f"The target {self.bound}", () if self.confidence else (1,)
        settle(self, target=read_share(self.target, name, self._example, ends))

    def __repr__(self) -> str:
        sure = f", confidence={self.confidence!r}" if self.confidence else ""
        return f"{type(self).__name__}(target={self.target!r}{sure})"


@dataclass(frozen=True, repr=False)
class MinPrecision(_Floor):
    """Catch the most positives while precision is at least a target.

    Args:
        target: The lowest precision that will do.
        confidence: Without it, the target holds on the tuning rows, and is missed on new ones
            about half the time. With it, the chance of picking a threshold whose true precision
            is under the target is at most 1 - confidence. That costs some recall.

    Attributes:
        target, confidence: As above.

    >>> MinPrecision(0.8, confidence=0.95)
    MinPrecision(target=0.8, confidence=0.95)
    """

    bound: ClassVar[str] = "precision"
    _example: ClassVar[float] = 0.5


@dataclass(frozen=True, repr=False)
class MinSpecificity(_Floor):
    """Catch the most positives while specificity is at least a target.

    Args:
        target: The lowest specificity that will do.
        confidence: With it, the chance of picking a threshold whose true specificity is under the
            target is at most 1 - confidence. Without it, the target holds on the tuning rows only.

    Attributes:
        target, confidence: As above.

    >>> MinSpecificity(0.95)
    MinSpecificity(target=0.95)
    """

    bound: ClassVar[str] = "specificity"
    _example: ClassVar[float] = 0.95


@dataclass(frozen=True)
class MaxFlagged:
    """Catch the most positives while flagging at most a share of the rows.

    Args:
        share: The share of the rows that can be reviewed, from 0 to 1.

    Attributes:
        share: As above.

    >>> MaxFlagged(0.05)
    MaxFlagged(share=0.05)
    """

    bound: ClassVar[str] = "the share flagged"
    share: float

    def __post_init__(self) -> None:
        settle(self, share=read_share(self.share, "The share flagged", 0.05, (0, 1)))


Constraint = MinRecall | MinPrecision | MinSpecificity | MaxFlagged
Goal = Pricing | str | Constraint
