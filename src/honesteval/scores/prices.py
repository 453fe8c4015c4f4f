"""Prices for each row, and for each pair of classes."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from math import fsum, isclose
from operator import eq, gt, mul, neg
from types import MappingProxyType
from typing import Any, ClassVar

from .._figures import listed
from .._inputs.arguments import MAX_COUNT, quote, quote_all, to_number
from .._inputs.classes import in_order, read_declared
from .._inputs.containers import frame_names, index_keys, is_reordered
from .._inputs.labels import Label, clean
from .._stats.distributions import hypergeometric_tail
from .._stats.vectors import Vector, as_list, combined
from .._values import settle
from ..costs import Costs, Pricing
from ..errors import InputError
from ..result import jsonable
from .class_scores import is_distribution
from .columns import column_classes, read_prices, read_scores, read_table
from .vectors import flags_where, largest, linear, total

# A filler that chance would put in a column this seldom was put there from the labels.
_HARDLY = 1e-3


@dataclass(frozen=True, eq=False)
class PriceColumn:
    """A price for each row. What outlives the rows, such as JSON, keeps only the mean."""

    is_price_column = True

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


def read_price_column(value: Any, name: str) -> PriceColumn:
    if isinstance(value, PriceColumn):
        return value
    prices = read_prices(value, f"The cost {name}")
    if not largest(prices):
        raise InputError(f"The cost {name} has no price above 0. Give each row its error's price.")
    return PriceColumn(total(prices) / len(prices), prices, index_keys(value))


def price_columns(costs: Costs, rows: int, index: Any, beside: str = "the labels") -> list[Vector]:
    """Each row's price of a miss and of a false alarm, checked against the rows."""
    prices = {"fn": costs.fn, "fp": costs.fp}
    columns = {name: price for name, price in prices.items() if isinstance(price, PriceColumn)}
    for name, price in columns.items():
        if price.values is None:
            raise InputError(
                f"These costs come from a result, which keeps only the mean of the column {name}. "
                f"Give Costs({name}=...) the prices of these rows."
            )
        if len(price.values) != rows:
            raise InputError(
                f"The cost {name} has {len(price.values):,} prices, for the {rows:,} rows of "
                f"{beside}. Give the prices of just the rows that you pass. For a part of a split, "
                f"such as study.train, cut them with {name}=split.take(prices, parts.train)."
            )
        if is_reordered(index, price.index):
            raise InputError(
                f"The cost {name} has the index keys of the other columns in another order. Align "
                "it, as in prices.loc[y.index]."
            )
        index = price.index if index is None else index
    like = next((price.values for price in columns.values()), [0.0] * (rows * (not columns)))
    return [
        columns[n].values if n in columns else linear(like, 0, price) for n, price in prices.items()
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


# Of more classes, a matrix is too long for a message.
_MOST_RESTATED = 8


@dataclass(frozen=True, init=False)
class CostMatrix(Pricing):
    """What each kind of error costs, among any number of classes. A right answer costs nothing.

    Args:
        prices: From (true, predicted) labels to a price of 0 or more.
        other: The price of every error that is not listed, and of an invalid answer. Without
            it every error must be listed, and an invalid answer costs the most of its class.
            Of two classes, an invalid answer counts and costs as the other class does.

    Attributes:
        prices: The listed prices.
        other: The price of any other error, or None.

    >>> CostMatrix({("legal", "billing"): 20}, other=1).price("billing", "legal")
    1
    """

    _items: tuple[tuple[tuple[Label, Label], float], ...]
    other: float | None

    is_fixed: ClassVar[bool] = False
    is_by_row: ClassVar[bool] = False

    def __init__(
        self, prices: Mapping[tuple[Label, Label], float], *, other: float | None = None
    ) -> None:
        if not (hasattr(prices, "items") and all(_is_pair(key) for key, _ in prices.items())):
            raise InputError(
                f"prices is {quote(prices)}; give a dict from (true, predicted) labels to prices, "
                "such as {('legal', 'billing'): 20}."
            )
        given = {(clean(key[0]), clean(key[1])): price for key, price in prices.items()}
        if priced := [p for p, price in given.items() if p[0] == p[1] and to_number(price) != 0]:
            raise InputError(
                f"The price of {priced[0]!r} is {quote(given[priced[0]])}, but a right answer "
                f"costs nothing. {_restated_as_costs(given, other)}"
            )
        errors = {
            pair: read_entry(price, f"The price of {pair!r}")
            for pair, price in given.items()
            if pair[0] != pair[1]
        }
        other = None if other is None else read_entry(other, "other")
        if not (other or any(errors.values())):
            raise InputError("Every error costs 0 here. Give at least one a price above 0.")
        settle(self, _items=tuple((pair, errors[pair]) for pair in in_order(errors)), other=other)

    @cached_property
    def _by_pair(self) -> dict[tuple[Label, Label], float]:
        return dict(self._items)

    @property
    def prices(self) -> Mapping[tuple[Label, Label], float]:
        return MappingProxyType(self._by_pair)

    def __repr__(self) -> str:
        return f"CostMatrix({self._by_pair!r}, other={self.other!r})"

    def __str__(self) -> str:
        dearest = sorted(self._items, key=lambda item: -item[1])
        named = [f"taking {t} for {p} costs {price:,.10g}" for (t, p), price in dearest[:3]]
        if more := [price for _, price in dearest[3:]]:
            named.append(f"{len(more):,} more listed errors cost at most {more[0]:,.10g}")
        if self.other is not None:
            named.append(f"any {'other ' * bool(named)}error costs {self.other:,.10g}")
        return listed(named)

    def price(self, true: Label, predicted: Label) -> float:
        """Look up what one answer costs.

        Args:
            true: The row's class.
            predicted: The answer, or None for an invalid one.

        Returns:
            Its price, which is 0 if it is right.
        """
        if true == predicted:
            return 0
        if (price := self._by_pair.get((true, predicted), self.other)) is not None:
            return price
        of_class = [cost for (label, _), cost in self._items if label == true]
        if predicted is not None or not of_class:
            raise InputError(
                f"costs has no price for {quote((true, predicted))}. List it, or give other=."
            )
        return max(of_class)

    def of_each_answer(self, sizes: Mapping[Label, float]) -> dict[Label, float]:
        """What giving each label would cost, on rows of these classes."""
        # A huge `other` magnifies any rounding in the rows that pay it, so their sum is exact.
        all_rows: list[float] = []
        while abs(rest := fsum([*sizes.values(), *map(neg, all_rows)])) > 0:
            all_rows.append(rest)
        unlisted = {label: [*all_rows, -size] for label, size in sizes.items()}
        totals = dict.fromkeys(sizes, 0.0)
        for (true, predicted), price in self._items:
            totals[predicted] += price * sizes[true]
            unlisted[predicted].append(-sizes[true])
        return {c: cost + (self.other or 0) * fsum(unlisted[c]) for c, cost in totals.items()}

    def cheapest(self, probabilities: Any, *, labels: Iterable[Label] | None = None) -> list[Label]:
        """Give each row the answer of least expected cost.

        Args:
            probabilities: One column a class, with rows that sum to 1. They should be calibrated.
            labels: The classes, in the order of the columns, such as a model's `classes_`. A
                frame whose columns are named after the classes needs none.

        Returns:
            One label for each row. Of equals, it is the first in `labels`.

        >>> costs = CostMatrix({("legal", "billing"): 20}, other=1)
        >>> costs.cheapest([[0.9, 0.1], [0.99, 0.01]], labels=["billing", "legal"])
        ['legal', 'billing']
        """
        declared = read_declared(labels) or tuple(frame_names(probabilities) or ())
        named = declared and column_classes(probabilities, "probabilities", declared, declared)
        if not named:
            raise InputError("Pass labels= with the class of each column, such as model.classes_.")
        _check_classes(self, declared)
        table = read_table(probabilities, "probabilities", list(map(named.index, declared)))
        if len(table) and not is_distribution(table):
            raise InputError(
                "probabilities has rows that do not sum to 1. If they are logits, apply the "
                "softmax first."
            )
        return list(map(declared.__getitem__, cheapest_columns(self, table, declared)))

    def for_classes(self, labels: Sequence[Label]) -> Costs | CostMatrix:
        """These prices, checked against the classes. Of two, the positive one is the second."""
        _check_classes(self, [label for label in labels if label is not None])
        if len(labels) > 2:
            return self
        miss, alarm = (labels[1], labels[0]), (labels[0], labels[1])
        if free := [pair for pair in (miss, alarm) if not self.price(*pair)]:
            raise InputError(
                f"The price of {quote(free[0])} is 0, so of two classes one fixed answer would "
                "cost nothing. Give both errors a price above 0."
            )
        return Costs(fn=self.price(*miss), fp=self.price(*alarm))

    def labels_of_totals(self, positive: Label) -> tuple[Label, Label]:
        """The two labels to read the prices by, as `Counts` hold none."""
        if positive is None:
            raise InputError(
                "costs is a CostMatrix, and Counts do not say which label is the positive one. "
                "Name it with positive=, or give Costs(fn=..., fp=...)."
            )
        others = (label for pair in self.prices for label in pair if label != clean(positive))
        return next(others, None), clean(positive)

    def stored(self) -> dict[str, Any]:
        stored = {tuple(map(jsonable, pair)): price for pair, price in self.prices.items()}
        cells = [{"true": t, "predicted": p, "price": stored[t, p]} for t, p in in_order(stored)]
        return {"prices": cells, "other": self.other}


def _is_pair(key: object) -> bool:
    return isinstance(key, tuple) and len(key) == 2


def _restated_as_costs(given: Mapping[tuple[Label, Label], object], other: object) -> str:
    """Advice for a matrix in which right answers gain something, or cost something."""
    advice = "Give each error what it loses against the right answer for the same true class"
    values = {pair: to_number(value) for pair, value in given.items()}
    labels, unlisted = in_order({label for pair in given for label in pair}), to_number(other or 0)
    if len(labels) > _MOST_RESTATED:
        return f"{advice}."
    for sign in (1, -1):  # the numbers are costs, or else gains
        costs = {
            (true, said): sign * (values.get((true, said), unlisted) - values.get((true, true), 0))
            for true, said in permutations(labels, 2)
        }
        if any(costs.values()) and all(price >= 0 for price in costs.values()):
            cells = ", ".join(f"{pair!r}: {abs(price):.10g}" for pair, price in costs.items())
            is_partial = other is None and not costs.keys() <= values.keys()
            assumed = ", if those not listed are 0" if is_partial else ""
            return f"{advice}. Among these classes that is CostMatrix({{{cells}}}){assumed}."
    return f"{advice}."


def read_entry(value: object, name: str) -> float:
    if not 0 <= (price := to_number(value)) <= MAX_COUNT:
        raise InputError(f"{name} is {quote(value)}; give a finite number of at least 0.")
    return price


def _check_classes(costs: CostMatrix, labels: Collection[Label]) -> None:
    known = set(labels)
    for pair in costs.prices:
        if strays := [label for label in pair if label not in known]:
            raise InputError(
                f"costs has a price for {quote(pair)}, but {quote(strays[0])} is none of the "
                f"classes ({quote_all(labels)}). Correct it, or declare the classes with labels=."
            )
    if costs.other is None and len(costs.prices) < len(known) * (len(known) - 1):
        pair = next(error for error in permutations(labels, 2) if error not in costs.prices)
        raise InputError(f"costs has no price for {quote(pair)}. List it, or give other=.")


def cheapest_labels(costs: Costs, probabilities: Any, labels: Iterable[Label]) -> list[Label]:
    pair, chances = read_declared(labels) or (), read_scores(probabilities, "probabilities")
    if len(pair) != 2:
        raise InputError(f"labels is [{quote_all(pair)}]; give the negative and the positive one.")
    if not are_probabilities(chances):
        raise InputError(
            "probabilities do not all lie from 0 to 1. If they are logits, apply the sigmoid first."
        )
    miss, alarm = price_columns(costs, len(chances), index_keys(probabilities), "probabilities")
    return list(map(pair.__getitem__, worth_flagging(chances, miss, alarm)))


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


def load_costs(data: Mapping[str, Any]) -> Pricing:
    if "prices" in data:
        prices = {(cell["true"], cell["predicted"]): cell["price"] for cell in data["prices"]}
        return CostMatrix(prices, other=data["other"])
    fn, fp = (
        PriceColumn(read_entry(p["mean"], "mean")) if isinstance(p, dict) else p
        for p in (data["fn"], data["fp"])
    )
    return Costs(fn=fn, fp=fp)


def cheapest_columns(costs: CostMatrix, scores: Any, labels: Sequence[Label]) -> Sequence[int]:
    """For each row of a checked table, the column whose label is expected to cost the least."""
    rows = map(as_list, scores)
    expected = (list(costs.of_each_answer(dict(zip(labels, row))).values()) for row in rows)
    return [totals.index(min(totals)) for totals in expected]
