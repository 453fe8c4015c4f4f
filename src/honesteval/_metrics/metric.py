"""What a metric is. The catalogue lists them, and no other code tests a metric's name."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from .._numerics.formulas import Pair, Ratio, Summed, divide
from .._numerics.losses import Losses
from ..counts import ConfusionMatrix, Counts
from ..counts.confusion import ConfusionCounts, per_class
from ..counts.two_classes import CELL_NAMES, cells_of

# Two classes, a matrix, or each of many classes against the rest.
RuleCounts = ConfusionCounts | Sequence[Counts]


class Interval(Enum):
    """How a metric's limits are found."""

    SHARE = auto()
    F1 = auto()
    DIRICHLET = auto()
    JACKKNIFE = auto()
    PLACEMENTS = auto()
    PRECISIONS = auto()
    BRIER = auto()
    LOG_LOSS = auto()


class Beside(Enum):
    """The counts that are shown beside a metric."""

    FRACTION = auto()
    EACH_CLASS = auto()
    RIGHT_AND_WRONG = auto()
    CLASS_SIZES = auto()


class Metric(NamedTuple):
    """It has one formula: a `ratio` of two classes, `summed` over many, or `of_scores`."""

    name: str
    title: str
    interval: Interval
    beside: Beside
    ratio: Ratio | None = None
    summed: Summed | None = None
    of_scores: Callable[..., float] | None = None
    # Of a loss, the sums that pool over folds. Other metrics of scores are means over them.
    losses: Callable[..., Losses] | None = None
    aliases: tuple[str, ...] = ()
    bounds: Pair = (0.0, 1.0)
    lower_is_better: bool = False
    has_mcnemar: bool = False

    def value(self, standing: RuleCounts) -> float:
        """The metric of some counts."""
        if self.summed is None:
            return divide(*self.fraction(standing))
        value = self.summed.finish(*self._sums(self.summed, standing))
        return min(max(value, self.bounds[0]), self.bounds[1])

    def fraction(self, standing: RuleCounts) -> Pair:
        """Its numerator and denominator."""
        if self.summed is not None:
            top, bottom = self._sums(self.summed, standing)
            return top, bottom
        assert self.ratio is not None and isinstance(standing, Counts)
        return self.ratio(*cells_of(standing))

    def _sums(self, summed: Summed, standing: RuleCounts) -> list[float]:
        classes = list(classes_of(standing))
        # Invalid answers are a column of the matrix, but no class to average over.
        if isinstance(standing, ConfusionMatrix) and not summed.is_mean:
            classes.append(standing.one_vs_rest(None))
        return summed.sums(list(map(cells_of, classes)))

    def hits_and_misses(self) -> tuple[list[str], list[str]]:
        """Of a share, the cells that it counts, and the others in its denominator."""
        assert self.ratio
        alone = {name: self.ratio(*(name == cell for cell in CELL_NAMES)) for name in CELL_NAMES}
        hits = [name for name, (top, _) in alone.items() if top]
        return hits, [name for name, (top, bottom) in alone.items() if bottom and not top]

    def sole_class(self) -> str | None:
        """The cell of hits, if this is a share within one true class."""
        if self.interval is not Interval.SHARE or self.ratio is None:
            return None
        hits, misses = self.hits_and_misses()
        return hits[0] if {*hits, *misses} in ({"tp", "fn"}, {"tn", "fp"}) else None


def classes_of(standing: RuleCounts) -> Sequence[Counts]:
    return per_class(standing) if isinstance(standing, (Counts, ConfusionMatrix)) else standing
