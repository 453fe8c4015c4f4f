"""What a miss and a false alarm cost, in any one unit."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ._figures import amount
from ._folders import needs
from ._inputs.arguments import quote, read_positive_number
from ._inputs.containers import is_ordered
from ._inputs.labels import Label
from ._values import settle
from .errors import InputError

if TYPE_CHECKING:
    from ._assessment.prices import Prices
    from .scores.prices import PriceColumn


class Pricing:
    """Prices of any kind: `Costs` or a `CostMatrix`. `prices_of` gives what follows from them."""

    # Whether a price is a column, and whether one threshold gives the cheapest answers.
    if TYPE_CHECKING:

        @property
        def is_by_row(self) -> bool: ...
        @property
        def is_fixed(self) -> bool: ...

    def for_classes(self, labels: Sequence[Label]) -> Pricing:
        """These prices, checked against the classes."""
        raise NotImplementedError

    def cheapest(self, probabilities: Any, *, labels: Iterable[Label]) -> list[Label]:
        raise NotImplementedError

    def labels_of_totals(self, positive: Label) -> tuple[Label, Label]:
        """The two labels to read the prices by, as `Counts` hold none."""
        return 0, 1

    def stored(self) -> dict[str, Any]:
        raise NotImplementedError


@dataclass(frozen=True, kw_only=True)
class Costs(Pricing):
    """What a miss and a false alarm cost, in any one unit.

    A price enters the cost and nothing else: precision and recall stay shares of rows.

    Attributes:
        fn: The price of a miss: a number above 0, or a column with a price of 0 or more for each
            row. A column is as long as the labels, and is cut with them in folds and segments.
        fp: The price of a false alarm, in the same way.

    >>> Costs(fn=10, fp=1)
    Costs(fn=10, fp=1)
    >>> print(Costs(fn=[40, 0, 260], fp=8))
    a miss costs each row's own price (100 on average) and a false alarm 8
    """

    fn: Any
    fp: Any

    def __post_init__(self) -> None:
        settle(self, fn=_read_price(self.fn, "fn"), fp=_read_price(self.fp, "fp"))

    def __str__(self) -> str:
        miss, alarm = (
            f"each row's own price ({amount(price.mean)} on average)"
            if _is_column(price)
            else f"{price:,.10g}"
            for price in (self.fn, self.fp)
        )
        return f"a miss costs {miss} and a false alarm {alarm}"

    @property
    def is_by_row(self) -> bool:
        """Whether either price is a column."""
        return _is_column(self.fn) or _is_column(self.fp)

    @property
    def is_fixed(self) -> bool:
        return not self.is_by_row

    def cheapest(self, probabilities: Any, *, labels: Iterable[Label] = (0, 1)) -> list[Label]:
        """Give each row the answer of least expected cost, which needs no tuning.

        The prices must be known before the outcome is. `amount * y` would leak the labels.

        Args:
            probabilities: Each row's chance of being positive. They should be calibrated.
            labels: The negative label, then the positive one.

        Returns:
            The positive label where a miss is expected to cost more than a false alarm.

        >>> Costs(fn=[500, 20, 20], fp=8).cheapest([0.05, 0.05, 0.6])
        [1, 0, 1]
        """
        needs("scores")
        from .scores.prices import cheapest_labels

        return cheapest_labels(self, probabilities, labels)

    def for_classes(self, labels: Sequence[Label]) -> Costs:
        """These prices, checked against the classes."""
        if len(labels) > 2:
            raise InputError(
                f"costs price misses and false alarms, which need two classes, but there are "
                f"{len(labels)}. Give a CostMatrix, or take one class against the rest."
            )
        return self

    def stored(self) -> dict[str, Any]:
        prices = {"fn": self.fn, "fp": self.fp}.items()
        return {name: {"mean": p.mean} if _is_column(p) else p for name, p in prices}


def _is_column(price: object) -> bool:
    return not isinstance(price, int | float)


def _read_price(value: Any, name: str) -> float | PriceColumn:
    if not (is_ordered(value) or hasattr(type(value), "is_price_column")):
        return read_positive_number(value, f"The cost {name}")
    needs("scores")
    from .scores.prices import read_price_column

    return read_price_column(value, name)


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


def prices_of(costs: Pricing) -> Prices:
    """What follows from these prices: the cost, the saving and the trivial rules."""
    if isinstance(costs, Costs) and costs.is_fixed:
        from ._assessment.prices import two_prices

        return two_prices(costs)
    from .scores.cheapest import varying_prices

    return varying_prices(costs)
