"""Whether a model does better on test rows that copy training rows than on the others."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from math import sqrt
from operator import eq
from typing import NamedTuple

from .._assessment.evidence import Evidence
from .._stats.distributions import hypergeometric_tail, normal_tail

_LEAST_GAP = 0.05
_MOST_P = 0.001
_FEW_COPIES = 0.2
_LEAST_COPIES = 10
# The flag of a row that was not searched for, and so counts on neither side.
UNSEARCHED = 2


class Tally(NamedTuple):
    """Right and wrong predictions on the copies, then on the other rows."""

    right: float
    wrong: float
    other_right: float
    other_wrong: float

    @property
    def copies(self) -> float:
        return self.right + self.wrong

    @property
    def others(self) -> float:
        return self.other_right + self.other_wrong

    @property
    def rows(self) -> float:
        return self.copies + self.others

    @property
    def accuracy(self) -> float:
        return (self.right + self.other_right) / self.rows

    @property
    def other_accuracy(self) -> float:
        return self.other_right / self.others

    @property
    def gap(self) -> float:
        """Accuracy on the copies less that on the others, or 0 if either kind is absent."""
        return self.right / self.copies - self.other_accuracy if self.copies and self.others else 0

    @property
    def gain(self) -> float:
        """What accuracy loses when the copies are left out."""
        return self.gap * self.copies / self.rows


class Flattery:
    """`copied` flags the copies among the rows of each part of the evidence."""

    def __init__(self, evidence: Evidence, copied: Sequence[bytes]) -> None:
        seen: Counter[tuple[int, int, bool]] = Counter()
        for part, flags in zip(evidence.parts, copied):
            seen.update(zip(part.truth, flags, map(eq, part.truth, part.predicted or ())))
        cells = [(is_copy, is_right) for is_copy in (1, 0) for is_right in (True, False)]
        self.by_class = {
            true: Tally(*(seen[true, copy, right] / evidence.repeats for copy, right in cells))
            for true in sorted({true for true, _, _ in seen})
        }
        self.total = Tally(*map(sum, zip(*self.by_class.values())))

    def flattered_classes(self) -> list[int]:
        """Those whose copies are easier than their other rows, then those that look oversampled."""
        tests = (self._has_easier_copies, self._is_mostly_copies)
        return [true for test in tests for true, own in self.by_class.items() if test(own)]

    def _has_easier_copies(self, own: Tally) -> bool:
        most_p = _MOST_P / len(self.by_class)
        return own.gap > _LEAST_GAP and hypergeometric_tail(*map(round, own)) < most_p

    def _is_mostly_copies(self, own: Tally) -> bool:
        is_most = own.copies > own.rows / 2 and own.copies >= _LEAST_COPIES
        elsewhere = self.total.copies - own.copies
        return is_most and elsewhere < _FEW_COPIES * (self.total.rows - own.rows)

    def flatters_overall(self) -> bool:
        """The Mantel-Haenszel test over the classes, each of which may be too small to show it."""
        excess = weight = variance = 0.0
        for own in self.by_class.values():
            if own.rows > 1:
                own_weight = own.copies * own.others / own.rows
                weight += own_weight
                excess += own_weight * own.gap
                spread = own.accuracy * (1 - own.accuracy) * own.rows / (own.rows - 1)
                variance += own_weight * spread
        if not variance or excess <= _LEAST_GAP * weight:
            return False
        return normal_tail((excess - 0.5) / sqrt(variance)) < _MOST_P
