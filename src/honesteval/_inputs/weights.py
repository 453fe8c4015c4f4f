"""Weights, which say how many rows each one stands for, and the prices of errors."""

from __future__ import annotations

from contextlib import suppress
from typing import Any

from ..errors import InputError
from .arguments import quote, read_share, to_number
from .columns import Column, as_column
from .containers import is_array, plain

# Within these, products of four sums of weights stay in the range of a float.
_LEAST, _MOST = 1e-30, 1e20


def read_prices(values: Any, name: str) -> Column:
    """A new column of finite prices of at least 0. An array stays an array."""
    column = as_column(values, name)
    if is_array(column) and len(column) and column.min() >= 0 and float(column.max()) <= _MOST:
        return column.astype("d")
    rows = plain(column)
    prices = (
        rows if set(map(type, rows)) <= {float, int} else list(map(to_number, map(plain, rows)))
    )
    for row, price in enumerate(prices):
        if not 0 <= price <= _MOST:
            way_out = "Convert the text first" if isinstance(rows[row], str) else "Correct it"
            raise InputError(
                f"{name} holds {quote(plain(rows[row]))} at row {row}, but a price is a finite "
                f"number from 0 to {_MOST:g}. {way_out}, or give 0 where an error costs nothing."
            )
    return list(map(float, prices))


def read_weights(values: Any, name: str = "weights", start: int = 0) -> list[float]:
    """A new list of finite weights of at least 0, from a column that begins at row `start`."""
    column = as_column(values, name)
    if is_array(column) and len(column) and column.min() >= 0 and float(column.max()) <= _MOST:
        return list(column.astype("d", copy=False).tolist())
    rows = plain(column)
    if set(map(type, rows)) <= {float, int, bool}:
        with suppress(OverflowError):
            weights = list(map(float, rows))
            # `min` can miss a NaN, but the sum cannot.
            if min(weights, default=0) >= 0 and sum(weights) <= _MOST:
                return weights
    return [_read_weight(plain(value), row) for row, value in enumerate(rows, start)]


def _read_weight(value: object, row: int) -> float:
    weight = value if isinstance(value, bool) else to_number(value)
    if not 0 <= weight <= _MOST:
        way_out = "Convert the text first." if isinstance(value, str) else "Correct it."
        raise InputError(
            f"weights holds {quote(value)} at row {row}, but a weight is a finite number from 0 "
            f"to {_MOST:g}. {way_out} A weight of 0 leaves its row out."
        )
    return float(weight)


def first_weight(weights: list[float]) -> float:
    """The first weight that is large enough to count, or else 0."""
    return next(filter(_LEAST.__le__, weights), 0.0)


def check_some_weight(heaviest: float, rows: str = "") -> None:
    if heaviest < _LEAST:
        raise InputError(
            f"weights are all 0{rows}, or under {_LEAST:g}, so no row is left to judge. Give some "
            "rows a weight; multiplying them all by one number changes no result."
        )


def read_prevalence(value: object, is_binary: bool = True) -> float | None:
    if value is not None and not is_binary:
        raise InputError(
            "prevalence is the positives' share, which needs two classes. For more, give each "
            "row its class's real share over its share here, as weights=."
        )
    return None if value is None else read_share(value, "prevalence", 0.01)
