"""The price of each kind of error."""

from __future__ import annotations

from dataclasses import dataclass

from ._inputs.arguments import quote, read_positive_number
from ._numerics.equality import settle
from .errors import InputError


@dataclass(frozen=True, kw_only=True)
class Costs:
    """What one miss (`fn`) and one false alarm (`fp`) cost, in any one unit.

    >>> Costs(fn=10, fp=1)
    Costs(fn=10, fp=1)
    """

    fn: float
    fp: float

    def __post_init__(self) -> None:
        miss = read_positive_number(self.fn, "The cost fn")
        settle(self, fn=miss, fp=read_positive_number(self.fp, "The cost fp"))

    def __str__(self) -> str:
        return f"a miss costs {self.fn:,.10g} and a false alarm {self.fp:,.10g}"


def read_costs(costs: object, classes: int = 2) -> Costs | None:
    """The `costs=` argument."""
    if costs is None:
        return None
    if not isinstance(costs, Costs):
        raise InputError(f"costs is {quote(costs)}; give Costs(fn=..., fp=...).")
    if classes > 2:
        raise InputError(
            f"costs price misses and false alarms, which need two classes, but there "
            f"are {classes}. Leave costs out, or take one class against the rest."
        )
    return costs
