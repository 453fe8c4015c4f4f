"""The counts of a benchmark that records only right or wrong."""

from __future__ import annotations

from dataclasses import dataclass

from .two_classes import Counts


@dataclass(frozen=True, repr=False)
class RightWrong:
    """How many answers were right, as the `counts` of `evaluate_correct` has them.

    Attributes:
        right: The right answers, or their weight.
        wrong: The wrong ones.
        total: The sum of both.
        chance: The trivial rule's accuracy, or None.
        is_weighted: Whether the counts are sums of weights.
        rows: The `RightWrong` of raw rows, whatever they weigh.
        squares: The `RightWrong` of squared weights, which intervals need.

    >>> import honesteval as he
    >>> he.evaluate_correct([1, 1, 0]).counts
    RightWrong(right=2, wrong=1)
    """

    # Every row is a positive, and a right answer is a hit.
    as_one_class: Counts
    chance: float | None = None

    @property
    def right(self) -> float:
        return self.as_one_class.tp

    @property
    def wrong(self) -> float:
        return self.as_one_class.fn

    @property
    def total(self) -> float:
        return self.as_one_class.total

    @property
    def is_weighted(self) -> bool:
        return self.as_one_class.is_weighted

    @property
    def rows(self) -> RightWrong:
        return RightWrong(self.as_one_class.rows, self.chance)

    @property
    def squares(self) -> RightWrong:
        return RightWrong(self.as_one_class.squares, self.chance)

    def __repr__(self) -> str:
        rows = f", rows={self.rows}" if self.is_weighted else ""
        return f"RightWrong(right={self.right!r}, wrong={self.wrong!r}{rows})"
