"""The result of a comparison, and the release check that it can answer."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from math import inf
from typing import Any

from .._inputs.arguments import quote, read_choice
from .._metrics.metric import read_margin
from .._numerics.equality import Value
from .._render.blocks import Block, Chart, Paragraph, Table
from .._render.flat import Path, count_of_warnings, flattened
from .._render.shown import Shown, jsonable
from .._tasks.registry import task_of
from .._tasks.tables import defined, describe_rows, flat_counts
from ..errors import InputError
from ..intervals import HasMethods
from ..verdict import ReleaseCheck
from . import wording
from .standings import Standings

_OF_THESE_FITS = "This compares these fitted models only. If training is random, use over_seeds."


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Comparison(Shown, Value, Standings, HasMethods):
    """Several models on the same rows, by one metric.

    Attributes:
        metric: The metric's name.
        winner: The model that is shown to beat all the others, or None.
        contenders: The models that are not ruled out as the best.
        reference: The model named by `against=`; else the second of two, or the leader of more.
        differences: Each other model minus the reference, as `Estimate`s that hold together.
        difference: Of two models, the first minus the second.
        p_value: Of two models, two-sided. It is at most 1 - level just when there is a winner.
        estimates: Each model's own `Estimate`. Among three or more contenders, the limit on the
            worse side is moved out, so that it holds for whichever of them leads.
        counts: Each model's confusion counts, unless only scores were given.
        findings: Each model's warnings and notes.
        costs: The costs that were given, or None.
        over_limit: The models that break the limit of a goal such as `MinSpecificity`, where the
            metric is what that goal leaves to gain. There is then no winner.
    """

    is_planned: bool
    interval_methods: tuple[str, ...]
    threshold_methods: tuple[str, ...] = field(default=(), compare=False)

    def no_worse(self, name: str, by: float = 0.0) -> ReleaseCheck:
        """Test whether a model may replace the reference (non-inferiority).

        Args:
            name: The challenger.
            by: The largest loss that you can bear, on the metric's own scale.

        Returns:
            A `ReleaseCheck`, which is true only if the model is shown to be at most `by` worse.

        >>> import honesteval as he
        >>> y, scores = [0, 1] * 20, [0.2, 0.7, 0.6, 0.5] * 10
        >>> bool(he.compare(y, scores={"new": scores, "old": scores}).no_worse("new", by=0.01))
        True
        """
        name, margin = read_choice(str(name), "name", self.estimates), read_margin(by, self.measure)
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
        most, least = (
            (inf, -inf) if wording.obstacle(self, (name, self.reference)) else (most, least)
        )
        words = wording.release(self, name, margin, (least, most))
        return ReleaseCheck(
            is_no_worse=most <= margin, is_worse=least > margin, difference=gap, sentence=words
        )

    def method_sentences(self) -> list[str]:
        opening = f"{len(self.entries)} models were compared with honesteval, row by row"
        return [
            f"{opening}, on {describe_rows(self.sizes)}.",
            *self.threshold_methods,
            *self.interval_methods,
            *self.difference_methods,
        ]

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """Every figure as a float, for an experiment tracker.

        Args:
            prefix: Put before every name.

        Returns:
            `<model>_<metric>` and `<model>_difference`, each with `_low` and `_high`; then
            `<model>_is_winner`, the rows, and the p-value of two models.

        >>> import honesteval as he
        >>> he.compare([1, 0], {"a": [1, 0], "b": [1, 1]}).to_flat()["a_f1"]
        1.0
        """
        named = [((name, self.metric), found) for name, found in self.estimates.items()]
        named += [((name, "difference"), found) for name, found in self.differences.items()]
        figures: list[tuple[Path, float]] = [
            ((name, "is_winner"), name == self.winner) for name in self.estimates
        ]
        figures += [] if self.p_value is None else [(("p_value",), self.p_value)]
        figures += count_of_warnings(self)
        return flattened(named, [*figures, (("rows",), self.sizes.rows.total)], prefix)

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each model, then one for each difference."""
        sizes, counts = task_of(self.sizes).sizes(self.sizes), self.counts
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
            "finding_models": list(self.finding_models),
            "title": self.measure.title,
        }
        return dict(jsonable(data))

    def _blocks(self) -> list[Block]:
        blocks = wording.blocks(self)
        if self.winner is not None and not self.is_folds:
            first_table = next(n for n, block in enumerate(blocks) if isinstance(block, Table))
            blocks.insert(first_table, Paragraph(_OF_THESE_FITS))
        return blocks

    def _charts(self) -> list[Chart]:
        return [wording.chart(self)]
