"""Prices of any kind, from an argument or from JSON."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from .._inputs.arguments import quote
from .._inputs.labels import Label
from ..errors import InputError
from .column import PriceColumn
from .matrix import CostMatrix, read_entry
from .two_prices import Costs

Pricing = Costs | CostMatrix


def read_costs(
    costs: object, labels: Sequence[Label] = (0, 1), *, has_rows: bool = False
) -> Pricing | None:
    """The `costs=` argument. Of two `labels`, the positive one is the second."""
    if costs is None:
        return None
    if not isinstance(costs, Pricing):
        raise InputError(f"costs is {quote(costs)}; give Costs(fn=..., fp=...) or a CostMatrix.")
    checked = costs.for_classes(labels)
    if costs.is_by_row and not has_rows:
        raise InputError(
            "costs has a price for each row, and these totals cannot tell the rows apart. Pass the "
            "rows to evaluate or choose_threshold, or give one price for each kind of error."
        )
    return checked


def dump_costs(costs: Pricing) -> dict[str, Any]:
    return costs.stored()


def load_costs(data: Mapping[str, Any]) -> Pricing:
    if "prices" in data:
        prices = {(cell["true"], cell["predicted"]): cell["price"] for cell in data["prices"]}
        return CostMatrix(prices, other=data["other"])
    fn, fp = (
        PriceColumn(read_entry(p["mean"], "mean")) if isinstance(p, dict) else p
        for p in (data["fn"], data["fp"])
    )
    return Costs(fn=fn, fp=fp)
