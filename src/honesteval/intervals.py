"""A measured value with its interval."""

from __future__ import annotations

from dataclasses import dataclass
from math import isnan, nan
from typing import NoReturn

from ._numerics.equality import Value
from ._render import figures

__all__ = ["Estimate"]


@dataclass(frozen=True, eq=False)
class Estimate(Value):
    """A metric, its interval at `level`, and the counts behind a plain ratio.

    >>> print(Estimate(0.8, 0.708, 0.873, 80, 100, 0.95, "Clopper-Pearson"))
    0.800 (80/100; 95% interval 0.708 to 0.873)
    """

    value: float
    low: float
    high: float
    numerator: float | None
    denominator: float | None
    level: float
    method: str

    def __float__(self) -> float:
        return self.value

    def __lt__(self, other: object) -> NoReturn:
        raise TypeError(
            "An Estimate is a value with an interval, so say which you mean: .low >= 0.8 asks "
            "whether that much is shown, and .value >= 0.8 whether it was seen."
        )

    __le__ = __gt__ = __ge__ = __lt__

    def __round__(self, digits: int | None = None) -> float:
        return round(self.value, digits)

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        return figures.UNDEFINED if isnan(self.value) else format(self.value, spec)

    def __str__(self) -> str:
        details = []
        if self.numerator is not None and self.denominator is not None:
            details.append(figures.fraction(self.numerator, self.denominator))
        if not isnan(self.value):
            interval = figures.span(self.low, self.high)
            details.append(f"{figures.percent(self.level)} interval {interval}")
        value = figures.ratio(self.value)
        return f"{value} ({'; '.join(details)})" if details else value


def estimate(
    value: float,
    limits: tuple[float, float] | None,
    level: float,
    method: str,
    fraction: tuple[float, float] | None = None,
) -> Estimate:
    (low, high), (top, bottom) = limits or (nan, nan), fraction or (None, None)
    return Estimate(
        value=value,
        low=low,
        high=high,
        numerator=top,
        denominator=bottom,
        level=level,
        method=method,
    )


@dataclass(frozen=True, eq=False)
class TopK(Estimate):
    """The share of rows whose class is among the k highest. `baseline` is for the k most common."""

    k: int
    baseline: float

    def __str__(self) -> str:
        rule = (
            f"the {self.k} most common classes get" if self.k > 1 else "the most common class gets"
        )
        return f"{super().__str__()}, where {rule} {figures.ratio(self.baseline)}"
