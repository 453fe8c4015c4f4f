"""Cost per row and the saving over the trivial rules, for every form that prices take."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from ..costs import Pricing
from .column_cost import ColumnCost
from .fixed_cost import FixedCost, FixedSaving
from .matrix_cost import ExpectedCounts as ExpectedCounts
from .matrix_cost import MatrixCost as MatrixCost
from .mean_cost import Saving as Saving
from .metric import CountMetric

_BY_KIND: dict[str, Callable[[Any], tuple[CountMetric, CountMetric]]] = {
    "fixed": lambda costs: (FixedCost(costs), FixedSaving(costs)),
    "column": lambda _: (ColumnCost(), Saving(ColumnCost())),
    "matrix": lambda costs: (MatrixCost(costs), Saving(MatrixCost(costs))),
}


def cost_metrics(costs: Pricing) -> tuple[CountMetric, CountMetric]:
    """Cost per row, and the saving."""
    return _BY_KIND[costs.kind](costs)


def cost_per_row(costs: Pricing) -> CountMetric:
    return cost_metrics(costs)[0]
