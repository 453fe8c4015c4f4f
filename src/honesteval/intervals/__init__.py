"""One interval for each metric, found by the metric's name."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from math import isnan, nan

from .._core.metric import PLAIN_RATIOS, Costs, Pair, metric_names, range_of, ratio_of, value_of
from .._inputs.arguments import read_choice
from .._stats.many_classes import jackknife_limits
from .._stats.two_classes import Columns, clopper_pearson, f1_limits, tilted_draws, tilted_limits
from ..counts import ConfusionMatrix, Outcome, four, rows_right
from .estimate import Estimate, bounded

__all__ = ["Estimate"]

# An estimate, or how to make it.
Supplied = Mapping[str, Estimate | Callable[[], Estimate]]


class Estimates(Mapping[str, Estimate]):
    """The metrics of some counts by name, each computed when first asked for."""

    def __init__(
        self,
        outcome: Outcome,
        level: float,
        costs: Costs | None = None,
        supplied: Supplied | None = None,
        remark: str = "",
    ) -> None:
        self._outcome, self.level, self._costs = outcome, level, costs
        self._known, self._remark = dict(supplied or {}), remark
        self._names = tuple(dict.fromkeys([*metric_names(outcome, costs), *self._known]))

    def __getitem__(self, name: str) -> Estimate:
        known = self._known.get(read_choice(name, "The metric's name", self._names))
        if not isinstance(known, Estimate):
            known = self._known[name] = known() if known else self._estimate(name)
        return known

    def __iter__(self) -> Iterator[str]:
        return iter(self._names)

    def __len__(self) -> int:
        return len(self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __repr__(self) -> str:
        return "\n".join(f"{name}: {estimate}" for name, estimate in self.items())

    def __getstate__(self) -> dict[str, object]:
        return {key: item for key, item in vars(self).items() if key != "_draws"}

    def of(self, outcome: Outcome) -> Estimates:
        """The estimates of other counts, at the same level."""
        return Estimates(outcome, self.level, remark=self._remark)

    @cached_property
    def _draws(self) -> tuple[Columns, Columns]:
        assert not isinstance(self._outcome, ConfusionMatrix)
        return tilted_draws(self._outcome, self.level)

    def _estimate(self, name: str) -> Estimate:
        outcome, level, costs = self._outcome, self.level, self._costs
        value = value_of(name, outcome, costs)
        limits: Pair = (nan, nan)
        fraction: Pair | tuple[None, None] = (None, None)
        method = "Clopper-Pearson"
        if isinstance(outcome, ConfusionMatrix):
            if name == "accuracy":
                fraction = rows_right(outcome), outcome.total
                limits = clopper_pearson(*fraction, level)
            else:
                method = "jackknife Beta"
                limits = limits if isnan(value) else jackknife_limits(name, outcome, level)
        elif name in PLAIN_RATIOS:
            fraction = PLAIN_RATIOS[name](*four(outcome))
            limits = (
                f1_limits(outcome, level) if name == "f1" else clopper_pearson(*fraction, level)
            )
        else:
            method, ratio = "tilted Dirichlet", ratio_of(name, costs)
            if name == "cost":  # where more errors mean a higher value
                fraction = ratio(*four(outcome))
                limits = tilted_limits(ratio, self._draws[1], self._draws[0], level)
            elif not isnan(value):
                limits = tilted_limits(ratio, *self._draws, level)
        interval = bounded(value, limits, range_of(name, costs))
        return Estimate(*interval, fraction[0], fraction[1], level, method + self._remark)
