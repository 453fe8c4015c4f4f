"""The price of a miss and of a false alarm."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import gt, mul
from typing import Any

from .._inputs.arguments import quote_all, read_positive_number
from .._inputs.classes import read_declared
from .._inputs.containers import index_keys, is_ordered
from .._inputs.labels import Label
from .._inputs.scores import read_scores
from .._numerics.equality import settle
from .._numerics.vectors import Vector, combined, flags_where, largest, linear
from .._render.figures import amount
from ..errors import InputError
from .column import PriceColumn, aligned_columns, read_column


@dataclass(frozen=True, kw_only=True)
class Costs:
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
            if isinstance(price, PriceColumn)
            else f"{price:,.10g}"
            for price in (self.fn, self.fp)
        )
        return f"a miss costs {miss} and a false alarm {alarm}"

    @property
    def is_by_row(self) -> bool:
        """Whether either price is a column."""
        return isinstance(self.fn, PriceColumn) or isinstance(self.fp, PriceColumn)

    @property
    def kind(self) -> str:
        """The form that the prices take: "fixed" or "column"."""
        return "column" if self.is_by_row else "fixed"

    @property
    def is_fixed(self) -> bool:
        """Whether one threshold gives the cheapest answers."""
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
        pair, chances = read_declared(labels) or (), read_scores(probabilities, "probabilities")
        if len(pair) != 2:
            raise InputError(
                f"labels is [{quote_all(pair)}]; give the negative and the positive one."
            )
        if not are_probabilities(chances):
            raise InputError(
                "probabilities do not all lie from 0 to 1. If they are logits, apply the sigmoid "
                "first."
            )
        miss, alarm = price_columns(self, len(chances), index_keys(probabilities), "probabilities")
        return list(map(pair.__getitem__, worth_flagging(chances, miss, alarm)))

    def cheapest_numbers(
        self, scores: Any, labels: Sequence[Label], columns: Sequence[Vector]
    ) -> Sequence[int]:
        """The same as class numbers, for checked rows with their `columns` of prices."""
        if self.is_fixed:
            columns = [linear(scores, 0, price) for price in (self.fn, self.fp)]
        return worth_flagging(scores, *columns)

    def terms_per_row(self, classes: int) -> int:
        """The work of finding one row's cheapest answer."""
        return 1

    def for_classes(self, labels: Sequence[Label]) -> Costs:
        """These prices, checked against the classes."""
        if len(labels) > 2:
            raise InputError(
                f"costs price misses and false alarms, which need two classes, but there are "
                f"{len(labels)}. Give a CostMatrix, or take one class against the rest."
            )
        return self

    def labels_of_totals(self, positive: Label) -> tuple[Label, Label]:
        """The two labels to read the prices by, as `Counts` hold none."""
        return 0, 1

    def stored(self) -> dict[str, Any]:
        prices = {"fn": self.fn, "fp": self.fp}.items()
        return {name: {"mean": p.mean} if isinstance(p, PriceColumn) else p for name, p in prices}


def _read_price(value: Any, name: str) -> float | PriceColumn:
    if isinstance(value, PriceColumn):
        return value
    if not is_ordered(value):
        return read_positive_number(value, f"The cost {name}")
    return read_column(value, name)


def price_columns(costs: Costs, rows: int, index: Any, beside: str = "the labels") -> list[Vector]:
    """Each row's price of a miss, and of a false alarm."""
    return aligned_columns({"fn": costs.fn, "fp": costs.fp}, rows, index, beside)


def are_probabilities(scores: Vector) -> bool:
    return not len(scores) or (largest(scores) <= 1 and largest(linear(scores, -1, 0)) <= 0)


def worth_flagging(chances: Vector, miss: Vector, alarm: Vector) -> bytes:
    """Flags the rows where a miss is expected to cost more than a false alarm."""
    of_alarm = combined(mul, linear(chances, -1, 1), alarm)
    return flags_where(gt, combined(mul, chances, miss), of_alarm)


def without_rows(costs: Costs, means: Sequence[float] = ()) -> Costs:
    """With only the mean of any column. `means` are those of a miss and a false alarm, if new."""
    fn, fp = (
        PriceColumn(means[kind] if means else price.mean)
        if isinstance(price, PriceColumn)
        else price
        for kind, price in enumerate((costs.fn, costs.fp))
    )
    return Costs(fn=fn, fp=fp)
