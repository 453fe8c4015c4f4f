"""What follows from prices: the cost, the saving and the trivial rules."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from typing import TYPE_CHECKING

from .._inputs.labels import Label
from .._stats.formulas import Pair
from ..costs import Costs
from ..counts import ConfusionCounts
from ..findings import Finding
from ..metrics import cost_ratio
from .evidence import Evidence, Settings
from .metric import CountMetric, CountRatio, RuleCounts

if TYPE_CHECKING:
    from .estimates import Estimates


class Prices:
    """Each kind of prices has a subclass, so that no caller asks which kind it has."""

    cost: CountMetric
    saving: CountMetric
    # The saving over each trivial rule, where those are ratios of counts.
    savings_by_rule: Sequence[CountMetric] = ()
    # How the lead over the trivial rules is tested, after "over".
    lead_test = (
        "always giving one class by a binomial test on the rows in dispute, at the share that the "
        "costs give"
    )

    def of_each_answer(self, counts: ConfusionCounts) -> dict[Label, float]:
        """What always giving each class would cost. Of two classes, the positive one is 1."""
        raise NotImplementedError

    def lead_p(self, evidence: Evidence, level: float) -> float | None:
        """One-sided, that the model beats every trivial rule; or None, if a sign test can tell."""
        return None

    def rules(self, evidence: Evidence) -> dict[str, ConfusionCounts]:
        """Further trivial rules, which know the prices."""
        return {}

    def findings(self, estimates: Estimates, *, is_segment: bool) -> Iterator[Finding]:
        return iter(())

    def restated(self, settings: Settings, evidence: Evidence) -> Settings:
        """The settings as a report on these rows states them."""
        return settings


def two_prices(costs: Costs) -> Prices:
    return _fixed_prices(costs.fn, costs.fp)


class _FixedPrices(Prices):
    def __init__(self, miss: float, alarm: float) -> None:
        self._miss, self._alarm, dearer = miss, alarm, max(miss, alarm)
        ratio = partial(cost_ratio, miss, alarm)
        self.cost = _Money(
            "cost", "cost per row", ratio, bounds=(0.0, dearer), lower_is_better=True
        )
        self.saving = saving = _Saving(miss, alarm)
        self.savings_by_rule = saving.over_each

    def of_each_answer(self, counts: ConfusionCounts) -> dict[Label, float]:
        negatives, positives = (table.positives for table in counts.by_label)
        return {0: positives * self._miss, 1: negatives * self._alarm}


_fixed_prices = lru_cache(32, typed=True)(_FixedPrices)


class _Money(CountRatio):
    is_money = True

    def plain_fraction(self, counts: RuleCounts) -> Pair | None:
        return self.fraction(counts)


class _Saving(_Money):
    """What the cheaper of flagging nobody and flagging everybody costs, less the model's cost."""

    def __init__(self, miss: float, alarm: float) -> None:
        name, title, bounds = "saving", "saving per row", (-max(miss, alarm), max(miss, alarm))
        super().__init__(name, title, partial(_over_the_cheaper, miss, alarm), bounds=bounds)
        ratios = (partial(ratio, miss, alarm) for ratio in (_over_nobody, _over_everybody))
        self.over_each = [CountRatio(name, title, ratio, bounds=bounds) for ratio in ratios]

    def interval(
        self, evidence: Evidence, settings: Settings, design_effect: float | None = None
    ) -> Pair:
        """The rule that looks cheaper may not be, so each limit is the least against either."""
        low, high = zip(*(m.interval(evidence, settings, design_effect) for m in self.over_each))
        return min(low), min(high)


def _over_nobody(miss: float, alarm: float, tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tp * miss - fp * alarm, tp + fp + fn + tn


def _over_everybody(miss: float, alarm: float, tp: float, fp: float, fn: float, tn: float) -> Pair:
    return tn * alarm - fn * miss, tp + fp + fn + tn


def _over_the_cheaper(*prices_and_cells: float) -> Pair:
    savings = _over_nobody(*prices_and_cells), _over_everybody(*prices_and_cells)
    return min(savings, key=lambda saving: saving[0].real)
