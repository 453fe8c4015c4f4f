"""The result of a comparison, and the release check that it can answer."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from math import inf
from typing import Any

from .._inputs.arguments import quote, read_choice, to_number
from .._numerics.equality import Value
from .._render.blocks import Block, Chart
from .._render.shown import Shown, jsonable
from .._tasks.records import defined, flat_counts
from ..counts import Counts
from ..errors import InputError
from ..intervals import Estimate
from . import wording
from .standings import Standings


@dataclass(frozen=True, kw_only=True)
class ReleaseCheck:
    """True only if the model is shown to be within the margin. It prints as its sentence."""

    is_no_worse: bool
    is_worse: bool
    difference: Estimate
    sentence: str

    def __bool__(self) -> bool:
        return self.is_no_worse

    def __repr__(self) -> str:
        return self.sentence


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Shown, Value, Standings):
    """`winner` is shown to beat all the others, or is None. `contenders` are not ruled out."""

    is_planned: bool

    def no_worse(self, name: str, by: float = 0.0) -> ReleaseCheck:
        """Is this model shown to be at most `by` worse than the reference?"""
        name, margin = read_choice(str(name), "name", self.estimates), to_number(by)
        if not 0 <= margin < inf:
            raise InputError(f"by is {quote(by)}; give the loss that you can bear, such as 0.01.")
        lowest, highest = self.measure.bounds
        if margin >= highest - lowest:
            raise InputError(
                f"by is {quote(by)}, but {self.measure.title} runs from {lowest:g} to {highest:g}, "
                "so every model would pass. Give the margin on that scale, such as 0.01."
            )
        if not self.is_planned:
            raise InputError(
                "Among more than two models, the reference was picked by these rows. Name the "
                "model to beat when you compare them, with against=."
            )
        if name == self.reference:
            raise InputError(
                f"{quote(name)} is the reference itself. Name another model, or pass "
                "against= to compare."
            )
        gap = self.differences[name]
        most, least = (gap.high, gap.low) if self.measure.lower_is_better else (-gap.low, -gap.high)
        most, least = (inf, -inf) if self.over_limit else (most, least)
        words = wording.release(self, name, margin, (least, most))
        return ReleaseCheck(
            is_no_worse=most <= margin, is_worse=least > margin, difference=gap, sentence=words
        )

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each model, then one for each difference."""
        rows, counts = self.sizes.rows, self.counts
        sizes = (
            {"positives": rows.positives, "negatives": rows.negatives}
            if isinstance(rows, Counts)
            else {"rows": rows.total}
        )
        blank = dict.fromkeys(flat_counts(self.sizes))
        return [
            {"model": name, "metric": self.metric}
            | {end: defined(getattr(estimate, end)) for end in ("value", "low", "high")}
            | sizes
            | (flat_counts(counts[name]) if name in counts else blank)
            for name, estimate in (*self.estimates.items(), *self.lines())
        ]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as strict JSON."""
        data = {
            "kind": "comparison",
            "sentence": wording.sentence(self),
            **{name: getattr(self, name) for name in ("metric", "winner", "reference", "p_value")},
            "contenders": list(self.contenders),
            "over_limit": list(self.over_limit),
            "estimates": {name: asdict(own) for name, own in self.estimates.items()},
            "differences": {name: asdict(own) for name, own in self.differences.items()},
            "counts": {name: flat_counts(own) for name, own in self.counts.items()},
            "findings": list(map(asdict, self.findings)),
        }
        return dict(jsonable(data))

    def _blocks(self) -> list[Block]:
        return wording.blocks(self)

    def _charts(self) -> list[Chart]:
        return [wording.chart(self)]
