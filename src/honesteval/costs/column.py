"""A price for each row."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isclose
from operator import eq
from typing import Any

from .._inputs.containers import index_keys, is_reordered
from .._inputs.weights import read_prices
from .._numerics.distributions import hypergeometric_tail
from .._numerics.vectors import Vector, as_list, flags_where, largest, linear, total
from ..errors import InputError

_HARDLY = 1e-3


@dataclass(frozen=True, eq=False)
class PriceColumn:
    """A price for each row. What outlives the rows, such as JSON, keeps only the mean."""

    mean: float
    values: Vector | None = None
    # The pandas index, to notice the same rows in another order.
    index: Any = None

    def __repr__(self) -> str:
        return f"<a price for each row, {self.mean:.4g} on average>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, PriceColumn) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self.mean)

    def _key(self) -> tuple[float, Sequence[float]]:
        return self.mean, () if self.values is None else as_list(self.values)


def read_column(value: Any, name: str) -> PriceColumn:
    prices = read_prices(value, f"The cost {name}")
    if not largest(prices):
        raise InputError(f"The cost {name} has no price above 0. Give each row its error's price.")
    return PriceColumn(total(prices) / len(prices), prices, index_keys(value))


def aligned_columns(prices: Mapping[str, Any], rows: int, index: Any, beside: str) -> list[Vector]:
    """Each of the named prices as a column, checked against the rows that it is for."""
    columns = {name: own for name, own in prices.items() if isinstance(own, PriceColumn)}
    for name, own in columns.items():
        if own.values is None:
            raise InputError(
                f"These costs come from a result, which keeps only the mean of the column {name}. "
                f"Give Costs({name}=...) the prices of these rows."
            )
        if len(own.values) != rows:
            raise InputError(
                f"The cost {name} has {len(own.values):,} prices, for the {rows:,} rows of "
                f"{beside}. Give the prices of just the rows that you pass. For a part of a split, "
                f"such as study.train, cut them with {name}=split.take(prices, parts.train)."
            )
        if is_reordered(index, own.index):
            raise InputError(
                f"The cost {name} has the index keys of the other columns in another order. Align "
                "it, as in prices.loc[y.index]."
            )
        index = own.index if index is None else index
    like = next((own.values for own in columns.values()), [0.0] * (rows * (not columns)))
    return [
        columns[n].values if n in columns else linear(like, 0, own) for n, own in prices.items()
    ]


def gives_class_away(unpaid: Vector, paid: Vector) -> bool:
    """Whether a column of prices was filled in from the labels, as `amount * y` is.

    `paid` holds the prices of the class that can make this error, and `unpaid` the other's.
    The mark of such a column is one filler on all of those: 0, or a value that chance would
    hardly have put there.
    """
    filler = largest(unpaid)
    if not (len(unpaid) and isclose(total(unpaid), filler * len(unpaid), rel_tol=1e-12)):
        return False
    alike = flags_where(eq, paid, linear(paid, 0, filler)).count(1)
    if alike == len(paid) or not filler:
        return alike < len(paid)
    by_chance = hypergeometric_tail(len(unpaid), 0, alike, len(paid) - alike)
    return len(unpaid) > 1 and by_chance < _HARDLY
