"""The result of a cross-validation: each fold, and all of them pooled."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import fsum, isnan, nan, sqrt
from typing import Any

from .. import _figures as figures
from .. import report as sections
from .._assessment.evidence import Evidence, of_rows
from .._assessment.metric import Metric
from .._assessment.rows import Predictions
from .._assessment.tables import estimate_table, flat_counts, flat_record, scoreboard
from .._assessment.task import task_of
from .._inputs.containers import plain
from .._inputs.labels import Label
from .._storage import dump
from .._text import Block, Chart, Paragraph, Range, Ranges, Table
from .._values import Value
from ..analyses.segments import Segments, segments_of
from ..counts import ConfusionCounts
from ..report import Evaluation, Report
from ..result import defined
from ..scores.goals import Goal, as_objective
from ..scores.score_metrics import AVERAGE_PRECISION
from ..scores.scored_rows import scored_of
from ..scores.vectors import mean_of

_MOST_FOLDS = 25


@dataclass(frozen=True, eq=False, kw_only=True)
class Fold(Value):
    """One fit of a cross-validation.

    Attributes:
        train: Its confusion counts on its training rows.
        test: Those on its test rows.
        threshold: The threshold that it tuned, or None.
        positions: Where its test rows stand in X and y.
        predictions: Its label for each of them.
        scores: Its scores for each of them, or None.
        roc_auc, average_precision: On those rows, or nan where undefined.
    """

    rows: Predictions
    train: ConfusionCounts
    threshold: float | None

    @property
    def test(self) -> ConfusionCounts:
        return self.rows.counts

    @property
    def positions(self) -> list[int]:
        return list(self.rows.positions)

    @property
    def predictions(self) -> list[Label]:
        return self.rows.labels_of(self.rows.predicted)

    @property
    def scores(self) -> list[Any] | None:
        return None if self.rows.scores is None else list(plain(self.rows.scores))

    @property
    def roc_auc(self) -> float:
        return nan if self.rows.scores is None else scored_of(self.rows).roc_auc

    @property
    def average_precision(self) -> float:
        return AVERAGE_PRECISION.value(of_rows(self.rows))

    def _key(self) -> tuple[object, ...]:
        columns = self.positions, self.predictions, map(repr, self.scores or ())
        return self.train, self.test, self.threshold, *map(tuple, columns)

    def __repr__(self) -> str:
        return f"Fold(test={flat_counts(self.test)}, threshold={self.threshold})"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CrossValidation(Evaluation):
    """What `cross_validate` returns. `cv["f1"]` is an `Estimate` from the pooled counts.

    Attributes:
        name: The model's name.
        folds: Each `Fold`.
        repeats: How often a row was tested. The pooled counts are divided by it.
        goal: What each fold tuned its threshold for, or None.
        counts, train: The pooled confusion counts, and the mean of the folds' training counts.
        verdict, findings, baselines, per_class, positive, costs, level, prevalence, invalid: As a
            `Report` has them.
    """

    folds: tuple[Fold, ...]
    repeats: float
    goal: Goal | None

    def mean(self, name: str | Metric) -> float:
        """A metric's mean over the folds where it is defined.

        Args:
            name: The metric's name or object.

        Returns:
            The mean, or nan if no fold has it.

        >>> import honesteval as he
        >>> cv = he.cross_validate(he.baselines.OneRule(), [[0], [1]] * 10, [0, 1] * 10)
        >>> cv.mean("recall")
        1.0
        """
        return mean_of(self._values(name))

    def std(self, name: str | Metric) -> float:
        """A metric's spread over the folds. They are related, so this is no standard error.

        Args:
            name: The metric's name or object.

        Returns:
            The sample standard deviation, or nan unless two folds have the metric.

        >>> import honesteval as he
        >>> cv = he.cross_validate(he.baselines.OneRule(), [[0], [1]] * 10, [0, 1] * 10)
        >>> cv.std("recall")
        0.0
        """
        centre = self.mean(name)
        squares = [(v - centre) ** 2 for v in self._values(name) if not isnan(v)]
        return sqrt(fsum(squares) / (len(squares) - 1)) if len(squares) > 1 else nan

    def by(
        self, column: Any, *, metrics: Iterable[str | Metric] | None = None, against: Label = None
    ) -> Segments[Report]:
        """The pooled result for each value of a column, such as a region.

        Args:
            column: Each row's segment, as long as y.
            metrics: The metrics to show and test. By default, the main ones and any cost are
                shown, and only those that do not move with the class shares are tested.
            against: The segment that each other is set against. By default, the rest of the rows.

        Returns:
            `Segments`, which holds a `Report` for each and says which differ beyond chance.

        >>> import honesteval as he
        >>> cv = he.cross_validate(he.baselines.OneRule(), [[0], [1]] * 10, [0, 1] * 10)
        >>> cv.by(["north"] * 10 + ["south"] * 10)["south"]["recall"].value
        1.0
        """
        return segments_of(self, column, Report, metrics, against)

    @cached_property
    def _each_fold(self) -> list[Evidence]:
        return self.estimates.evidence.folds()

    def _values(self, name: str | Metric) -> list[float]:
        return list(map(self.estimates.metric(name).value, self._each_fold))

    def to_records(self) -> list[dict[str, Any]]:
        """The folds, for a data frame or a CSV file.

        Returns:
            One flat dict for each fold, with its threshold, counts and metrics.

        >>> import honesteval as he
        >>> cv = he.cross_validate(he.baselines.OneRule(), [[0], [1]] * 10, [0, 1] * 10)
        >>> [own["tp"] for own in cv.to_records()]
        [2, 2, 2, 2, 2]
        """
        of_scores = [
            metric for metric in task_of(self.counts).score_metrics() if metric.name in self
        ]
        return [
            {
                "fold": number,
                "threshold": fold.threshold,
                **flat_record(fold.test, self.costs),
                **{metric.name: defined(metric.value(of_rows(fold.rows))) for metric in of_scores},
                **{f"train_{key}": rows for key, rows in flat_counts(fold.train).items()},
            }
            for number, fold in enumerate(self.folds, 1)
        ]

    def to_dict(self) -> dict[str, Any]:
        """The pooled result and each fold's counts, as strict JSON.

        Returns:
            What a report stores, with "repeats" and "folds". It holds no rows.

        >>> import honesteval as he
        >>> cv = he.cross_validate(he.baselines.OneRule(), [[0], [1]] * 10, [0, 1] * 10)
        >>> len(cv.to_dict()["folds"])
        5
        """
        return dump(self, "cross_validation", repeats=self.repeats, folds=self.to_records())

    def _setting(self) -> list[str]:
        setting = super()._setting()
        if self.goal is not None and self.folds[0].threshold is not None:
            aim = (
                "the lowest cost" if self.goal == self.costs else as_objective(self.goal).describe()
            )
            setting.append(
                f"Each fold tuned its threshold for {aim}, on a slice of its training rows."
            )
        elif self.goal is not None:
            setting.append("No threshold was tuned: the model is taken at its predictions.")
        return setting

    def _blocks(self) -> list[Block]:
        setting = [
            *self._setting(),
            "The train row below is the mean of the folds' training counts.",
        ]
        return [
            *sections.opening(self, setting),
            *self._metric_blocks(),
            *self._fold_blocks(),
            *sections.closing(self),
        ]

    def _metric_blocks(self) -> list[Block]:
        metrics = sections.printed_metrics(self)
        table = estimate_table([(metric, self[metric.name]) for metric in metrics], self.counts)
        rows = []
        for metric, cells in zip(metrics, table.rows):
            spread = map(figures.ratio, (self.mean(metric.name), self.std(metric.name)))
            rows.append([*cells, *spread])
        remark = (
            "Mean and sd are over folds. The intervals are approximate, and are for these fits: "
            "a model trained on other rows can fall outside them."
        )
        if means := [metric.title for metric in metrics if metric.uses_scores]:
            remark += (
                f" For {figures.listed(means)}, the value is the mean over the folds, as each fit "
                "scores on its own scale."
            )
        undefined = {m.title: sum(map(isnan, self._values(m.name))) for m in metrics}
        if any(undefined.values()):
            listed = ", ".join(f"{name} in {folds}" for name, folds in undefined.items() if folds)
            remark += f" Undefined, and left out of the mean: {listed} of {len(self.folds)} folds."
        return [Table([*table.header, "mean", "sd"], rows), Paragraph(remark)]

    def _fold_blocks(self) -> list[Block]:
        shown = self.folds[:_MOST_FOLDS]
        rules = [(f"fold {number}", fold.test) for number, fold in enumerate(shown, 1)]
        blocks: list[Block] = [scoreboard(rules, self.costs)]
        if len(shown) < len(self.folds):
            blocks.append(
                Paragraph(f"These are the first {len(shown)} folds; to_records() has all.")
            )
        if cuts := [fold.threshold for fold in self.folds if fold.threshold is not None]:
            low, high = map(figures.threshold, (min(cuts), max(cuts)))
            extent = f"are all {low}" if low == high else f"run from {low} to {high}"
            blocks.append(Paragraph(f"The folds' thresholds {extent}."))
        return blocks

    def _charts(self) -> list[Chart]:
        task, rows = task_of(self.counts), []
        for name in task.charted:
            pooled = self[name]
            caption = f"mean {figures.ratio(self.mean(name))}, sd {figures.ratio(self.std(name))}"
            folds = [("one fold", value) for value in self._values(name)[:200]]
            rows.append(
                Range(task[name].title, caption, pooled.value, pooled.low, pooled.high, folds)
            )
        description = "; ".join(f"{row.label} {row.caption}" for row in rows)
        spread = Ranges(
            "Spread over folds", description, "value", "pooled, with its interval", rows
        )
        from ..formats.drawing import baseline_charts

        return [spread, *baseline_charts(self), *task_of(self.counts).charts(self.counts)]
