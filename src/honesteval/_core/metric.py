"""What a metric is. The catalogue lists them, and no other code tests a metric's name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from .._stats.formulas import Pair, Ratio, Summed, divide
from ..counts import ConfusionMatrix, Counts, Outcome, cells_of, per_class

# Two classes, a matrix, or each of many classes against the rest.
Standing = Outcome | Sequence[Counts]


class Interval(Enum):
    """How a metric's limits are found."""

    SHARE = auto()
    F1 = auto()
    DIRICHLET = auto()
    JACKKNIFE = auto()
    PLACEMENTS = auto()
    PRECISIONS = auto()


class Beside(Enum):
    """The counts that are shown beside a metric."""

    FRACTION = auto()
    EACH_CLASS = auto()
    RIGHT_AND_WRONG = auto()
    CLASS_SIZES = auto()


@dataclass(frozen=True, kw_only=True)
class Metric:
    """It has one formula: a `ratio` of two classes, `summed` over many, or `of_scores`."""

    name: str
    title: str
    interval: Interval
    beside: Beside
    ratio: Ratio | None = None
    summed: Summed | None = None
    of_scores: Callable[..., float] | None = None
    aliases: tuple[str, ...] = ()
    bounds: Pair = (0.0, 1.0)
    lower_is_better: bool = False
    has_mcnemar: bool = False

    def value(self, standing: Standing) -> float:
        """The metric of some counts."""
        if self.summed is None:
            return divide(*self.fraction(standing))
        value = self.summed.finish(*self.summed.sums(list(map(cells_of, classes_of(standing)))))
        return min(max(value, self.bounds[0]), self.bounds[1])

    def fraction(self, standing: Standing) -> Pair:
        """Its numerator and denominator."""
        if self.summed is not None:
            top, bottom = self.summed.sums(list(map(cells_of, classes_of(standing))))
            return top, bottom
        assert self.ratio is not None and isinstance(standing, Counts)
        return self.ratio(*cells_of(standing))


def classes_of(standing: Standing) -> Sequence[Counts]:
    return per_class(standing) if isinstance(standing, (Counts, ConfusionMatrix)) else standing
