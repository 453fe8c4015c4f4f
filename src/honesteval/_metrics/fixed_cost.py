"""Cost per row and the saving over the trivial rules, with two fixed prices."""

from __future__ import annotations

from functools import partial

from .._numerics.formulas import Pair
from .._sampling.evidence import Evidence, Settings
from ..costs import Costs
from .count_ratios import CountRatio
from .metric import RuleCounts


class _TwoPrices(CountRatio):
    is_money = True

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)


class FixedCost(_TwoPrices):
    def __init__(self, costs: Costs) -> None:
        ratio, most = partial(_cost, costs.fn, costs.fp), max(costs.fn, costs.fp)
        super().__init__("cost", "cost per row", ratio, bounds=(0.0, most), lower_is_better=True)


class FixedSaving(_TwoPrices):
    def __init__(self, costs: Costs) -> None:
        ratio, most = partial(_saving, costs.fn, costs.fp), max(costs.fn, costs.fp)
        super().__init__("saving", "saving per row", ratio, bounds=(-most, most))
        self._over_each = [partial(own, costs.fn, costs.fp) for own in (_over_none, _over_all)]

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        """The rule that looks cheapest may not be, so each limit is the least against either."""
        each = (CountRatio(self.name, self.title, r, bounds=self.bounds) for r in self._over_each)
        low, high = zip(*(saving.interval(evidence, settings, design_effect) for saving in each))
        return min(low), min(high)


def _cost(miss: float, alarm: float, tp: float, fp: float, fn: float, tn: float) -> Pair:
    return fn * miss + fp * alarm, tp + fp + fn + tn


def _over_none(miss: float, alarm: float, tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp * miss - fp * alarm, tp + fp + fn + tn


def _over_all(miss: float, alarm: float, tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tn * alarm - fn * miss, tp + fp + fn + tn


def _saving(*prices_and_cells: float) -> Pair:
    savings = _over_none(*prices_and_cells), _over_all(*prices_and_cells)
    return min(savings, key=lambda saving: saving[0].real)
