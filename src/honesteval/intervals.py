"""A measured value with its interval."""

from __future__ import annotations

from dataclasses import dataclass
from math import isnan, nan
from typing import NamedTuple, NoReturn

from . import _figures as figures
from ._values import Value


@dataclass(frozen=True, eq=False)
class Estimate(Value):
    """A metric, its interval at `level`, and the counts behind a plain ratio.

    Attributes:
        value: The figure on these rows, or nan if it is undefined.
        low, high: The limits of its two-sided interval, or nan if it has none.
        numerator, denominator: The totals behind a plain ratio, or None.
        level: The interval's confidence level.
        method: The name of the method that made the interval.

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


class Method(NamedTuple):
    """How an interval or a test was made. A result's `methods()` collects these."""

    # As `Estimate.method` gives it.
    name: str
    # What a referee can look up, with its source.
    published: str
    # What this library adds to that, if anything.
    allowance: str = ""

    def after(self, opening: str) -> str:
        """Its sentences, of which the first begins with `opening`."""
        ours = f" Our own small-sample allowance: {self.allowance}." if self.allowance else ""
        return f"{opening} {self.published}.{ours}"
