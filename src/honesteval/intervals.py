"""A measured value with its interval."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan, nan
from typing import Any, NamedTuple, NoReturn

from ._numerics.equality import Value
from ._render import figures
from ._render.flat import count_of_warnings, flattened

__all__ = ["Estimate"]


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


@dataclass(frozen=True, eq=False)
class TopK(Estimate):
    """An `Estimate` of the share of rows whose true class is among the k highest scores.

    Attributes:
        k: How many answers a row may have.
        baseline: What always giving the k most common classes would get.
    """

    k: int
    baseline: float

    def __str__(self) -> str:
        rule = (
            f"the {self.k} most common classes get" if self.k > 1 else "the most common class gets"
        )
        return f"{super().__str__()}, where {rule} {figures.ratio(self.baseline)}"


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


class EstimateMapping(Mapping[str, Estimate]):
    """What every result that holds estimates has in common."""

    def get(self, name: Any, default: Any = None) -> Any:
        """Look up a metric that may be missing.

        Args:
            name: A metric's name, other name or object.
            default: What to give in its place.

        Returns:
            The `Estimate`, or `default` if this result cannot give one.

        >>> import honesteval as he
        >>> he.evaluate([1, 0], [1, 0]).get("roc_auc", "no scores")
        'no scores'
        """
        return self[name] if name in self else default  # noqa: SIM401

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """Every figure as a float, for an experiment tracker.

        An undefined figure is `nan`, and a likelihood ratio, a log loss or a threshold can be
        `inf`. MLflow stores that as 1.8e308.

        Args:
            prefix: Put before every name, such as "test_".

        Returns:
            Each metric by name, its limits as `<name>_low` and `<name>_high`, and the counts.

        >>> import honesteval as he
        >>> he.evaluate([1, 1, 0], [1, 0, 0]).to_flat("test_")["test_recall"]
        0.5
        """
        estimates = [((name,), found) for name, found in self.items()]
        further = {(name,): figure for name, figure in self._further_figures().items()}
        return flattened(
            estimates, dict([*further.items(), *count_of_warnings(self)]).items(), prefix
        )

    def _further_figures(self) -> dict[str, float]:
        return {}


class HasMethods:
    def method_sentences(self) -> list[str]:
        """The parts of `methods()`, so that a document can join several without repeats.

        Returns:
            A list of sentences.

        >>> import honesteval as he
        >>> "Intervals are two-sided, at 95%." in he.evaluate([1, 0], [1, 0]).method_sentences()
        True
        """
        raise NotImplementedError

    def methods(self) -> str:
        """Describe what was measured and how, for a paper.

        Returns:
            One paragraph. It names each published method with its source, and then says what
            this library adds to it for small samples.

        >>> import honesteval as he
        >>> "Clopper and Pearson" in he.evaluate([1, 1, 0], [1, 0, 0]).methods()
        True
        """
        return " ".join(dict.fromkeys(self.method_sentences()))
