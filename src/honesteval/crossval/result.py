"""The result of a cross-validation: each fold, and all of them pooled."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import fsum, isnan, nan, sqrt
from typing import Any

from .._core.metric import Costs, divide, title_of, value_of
from .._core.trivial import (
    defined,
    estimate_table,
    flat_counts,
    flat_record,
    scoreboard,
    standing_of,
)
from .._core.value import Value
from .._inputs.arguments import read_choice
from .._inputs.labels import Label
from .._render import figures
from .._render.blocks import Block, Chart, Paragraph, Range, Ranges, Table
from ..counts import ConfusionMatrix, Counts, Outcome, four, make_counts, matrix_charts
from ..goals import Goal, describe_goal
from ..report import layout, storage
from ..report.result import Result

RANK_METRICS = ("roc_auc", "average_precision")
_MOST_FOLDS = 25


@dataclass(frozen=True, eq=False)
class Fold(Value):
    """One fit: its counts in training and testing, and its answer for each test row."""

    train: Outcome
    test: Outcome
    positions: list[int]
    predictions: list[Label]
    scores: list[float] | None
    threshold: float | None
    roc_auc: float
    average_precision: float

    def _value(self, name: str, costs: Costs | None = None) -> float:
        if name in RANK_METRICS:
            return float(getattr(self, name))
        return value_of(name, self.test, costs)

    def __repr__(self) -> str:
        return f"Fold(test={flat_counts(self.test)}, threshold={self.threshold})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CrossValidation(Result):
    """`cv["f1"]` is the `Estimate` from the pooled counts, averaged over repeats."""

    folds: tuple[Fold, ...]
    repeats: float
    goal: Goal | None

    def mean(self, name: str) -> float:
        """A metric's mean over the folds where it is defined."""
        return mean_of(self._values(name))

    def std(self, name: str) -> float:
        """Its sample standard deviation. Folds are related: this is no standard error."""
        centre = self.mean(name)
        squares = [(v - centre) ** 2 for v in self._values(name) if not isnan(v)]
        return sqrt(fsum(squares) / (len(squares) - 1)) if len(squares) > 1 else nan

    def _values(self, name: str) -> list[float]:
        read_choice(name, "The metric's name", list(self))
        return [fold._value(name, self.costs) for fold in self.folds]

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each fold."""
        return [
            {
                "fold": number,
                "threshold": fold.threshold,
                **flat_record(fold.test, self.costs),
                **{name: defined(fold._value(name)) for name in RANK_METRICS if name in self},
                **{f"train_{key}": rows for key, rows in flat_counts(fold.train).items()},
            }
            for number, fold in enumerate(self.folds, 1)
        ]

    def to_dict(self) -> dict[str, Any]:
        """The pooled result and each fold's counts, as strict JSON."""
        return storage.dump(self, "cross_validation", repeats=self.repeats, folds=self.to_records())

    def _blocks(self) -> list[Block]:
        divided = f" and divided by {figures.amount(self.repeats)} repeats" * (self.repeats != 1)
        setting = [f"Counts are summed over {figures.counted(len(self.folds), 'fold')}{divided}."]
        if self.goal is not None and self.folds[0].threshold is not None:
            aim = "the lowest cost" if self.goal == self.costs else describe_goal(self.goal)
            setting.append(
                f"Each fold tuned its threshold for {aim}, on a slice of its training rows."
            )
        elif self.goal is not None:
            setting.append("No threshold was tuned: the model is taken at its predictions.")
        setting.append("The train row below is the mean of the folds' training counts.")
        return [
            *layout.opening(self, setting),
            *self._metric_blocks(),
            *self._fold_blocks(),
            *layout.closing(self),
        ]

    def _metric_blocks(self) -> list[Block]:
        names = layout.printed_metrics(self)
        table = estimate_table({name: self[name] for name in names}, self.counts)
        rows = []
        for name, (*cells, interval) in zip(names, table.rows):
            spread = map(figures.ratio, (self.mean(name), self.std(name)))
            rows.append([*cells, "" if name in RANK_METRICS else interval, *spread])
        remark = (
            "Mean and sd are over folds. The intervals are approximate, and are for these fits: "
            "a model trained on other rows can fall outside them."
        )
        if "roc_auc" in self:
            remark += " Scores of different fits do not pool, so their metrics have no interval."
        undefined = {title_of(name): sum(map(isnan, self._values(name))) for name in names}
        if any(undefined.values()):
            listed = ", ".join(f"{name} in {folds}" for name, folds in undefined.items() if folds)
            remark += f" Undefined, and left out of the mean: {listed} of {len(self.folds)} folds."
        return [Table([*table.header, "mean", "sd"], rows), Paragraph(remark)]

    def _fold_blocks(self) -> list[Block]:
        shown = self.folds[:_MOST_FOLDS]
        rules = [(f"fold {number}", standing_of(fold.test)) for number, fold in enumerate(shown, 1)]
        blocks: list[Block] = [scoreboard(rules, self.costs)]
        if len(shown) < len(self.folds):
            blocks.append(
                Paragraph(f"These are the first {len(shown)} folds; to_records() has all.")
            )
        if cuts := [fold.threshold for fold in self.folds if fold.threshold is not None]:
            blocks.append(
                Paragraph(f"The folds' thresholds run from {min(cuts):.4g} to {max(cuts):.4g}.")
            )
        return blocks

    def _charts(self) -> list[Chart]:
        is_binary = isinstance(self.counts, Counts)
        names = ["precision", "recall", "f1"] if is_binary else ["accuracy", "macro_f1"]
        rows = []
        for name in (*names, "balanced_accuracy"):
            pooled = self[name]
            caption = f"mean {figures.ratio(self.mean(name))}, sd {figures.ratio(self.std(name))}"
            folds = [("one fold", value) for value in self._values(name)[:200]]
            rows.append(
                Range(title_of(name), caption, pooled.value, pooled.low, pooled.high, folds)
            )
        description = "; ".join(f"{row.label} {row.caption}" for row in rows)
        spread = Ranges(
            "Spread over folds", description, "value", "pooled, with its interval", rows
        )
        return [spread, layout.baseline_chart(self), *matrix_charts(self.counts)]


def mean_of(values: Iterable[float]) -> float:
    """The mean of those that are defined."""
    known = [value for value in values if not isnan(value)]
    return divide(fsum(known), len(known))


def pool(outcomes: Sequence[Outcome], divisor: float) -> Outcome:
    """The sum of some counts, divided."""
    if isinstance(outcomes[0], Counts):
        tables = (four(counts) for counts in outcomes if isinstance(counts, Counts))
        return make_counts(sum(cell) / divisor for cell in zip(*tables))
    cells: Counter[tuple[Label, Label]] = Counter()
    for matrix in outcomes:
        cells.update(matrix.cells if isinstance(matrix, ConfusionMatrix) else ())
    return ConfusionMatrix(
        {pair: rows / divisor for pair, rows in cells.items()}, labels=outcomes[0].labels
    )
