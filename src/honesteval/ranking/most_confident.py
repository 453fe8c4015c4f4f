"""Accuracy on the rows that the model is surest of, so that a person can take the others."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, chain, compress, count, repeat
from typing import Any, overload

from .._inference.estimates import Estimates
from .._inference.segment_tests import Subsets
from .._inputs.float_widths import step_below_one
from .._numerics.equality import Value
from .._numerics.vectors import as_list
from .._render.blocks import MODEL, Block, Chart, Heading, Paragraph, Plot, Series, Table
from .._render.figures import percent, ratio, span
from .._render.shown import Shown
from .._sampling.evidence import Evidence, Settings
from .._sampling.predictions import Predictions
from .._tasks.registry import task_of
from .._tasks.tables import (
    counts_cells,
    counts_header,
    describe_rows,
    describe_weights,
    flat_counts,
)
from ..counts import ConfusionMatrix, Counts
from ..counts.confusion import ConfusionCounts
from ..errors import InputError
from ..findings import Finding, paragraphs
from ..intervals import Estimate
from .gains import read_shares

CONFIDENT_SHARES = (0.25, 0.5, 0.75, 0.9, 1.0)


@dataclass(frozen=True, eq=False, kw_only=True)
class ConfidentRows(Value):
    """The rows on which the model gave its answer a probability of at least `threshold`.

    Attributes:
        asked: The share that was asked for.
        share: The share that they are. It is more where rows tie at the threshold.
        threshold: The lowest probability among them.
        accuracy: The `Estimate` of accuracy on such rows.
        baseline: The accuracy of giving all of them their commonest class.
        counts: Their confusion counts.
    """

    asked: float
    share: float
    threshold: float
    accuracy: Estimate
    baseline: float
    counts: ConfusionCounts


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class MostConfident(Shown, Value, Sequence[ConfidentRows]):
    """What `most_confident` returns: a sequence of `ConfidentRows`, one for each share.

    Attributes:
        counts: The confusion counts of all the rows.
        findings: The warnings of the result that it came from.
        name: What `plot` calls the model.
    """

    counts: ConfusionCounts
    findings: tuple[Finding, ...] = ()
    name: str = field(default=MODEL, compare=False)
    _lines: tuple[ConfidentRows, ...]

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, index: int) -> ConfidentRows: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[ConfidentRows]: ...
    def __getitem__(self, index: int | slice) -> ConfidentRows | Sequence[ConfidentRows]:
        return self._lines[index]

    def to_records(self) -> list[dict[str, Any]]:
        """The table, for a data frame or a CSV file.

        Returns:
            One flat dict for each share, with its threshold, accuracy, limits and counts.

        >>> import honesteval as he
        >>> report = he.evaluate([1, 0, 1, 0], scores=[0.9, 0.2, 0.4, 0.45])
        >>> report.most_confident([0.5]).to_records()[0]["accuracy"]
        1.0
        """
        return [
            {"asked": own.asked, "share": own.share, "threshold": own.threshold}
            | {"accuracy": own.accuracy.value, "accuracy_low": own.accuracy.low}
            | {"accuracy_high": own.accuracy.high, "baseline": own.baseline}
            | flat_counts(own.counts)
            for own in self
        ]

    def _blocks(self) -> list[Block]:
        accuracy = task_of(self.counts)["accuracy"]
        rows = [
            [
                percent(own.asked),
                f"{own.share:.1%}",
                ratio(own.threshold),
                ratio(own.accuracy.value),
                *counts_cells(accuracy, own.counts, self.counts),
                span(own.accuracy.low, own.accuracy.high),
                ratio(own.baseline),
            ]
            for own in self
        ]
        interval = f"{percent(self[0].accuracy.level)} interval"
        header = ["asked", "kept", "threshold", "accuracy", *counts_header(self.counts)]
        remark = (
            "A row is kept if the model gave its answer a probability of at least the threshold, "
            "and each interval is for that rule. Tied rows are kept together. The baseline gives "
            "all the kept rows their commonest class."
        )
        return [
            Heading(f"The surest rows: {describe_rows(self.counts)}"),
            *paragraphs(self.findings),
            Table([*header, interval, "baseline"], rows),
            Paragraph(" ".join([remark, *describe_weights(self.counts)])),
        ]

    def _charts(self) -> list[Chart]:
        lines = sorted(self, key=lambda own: own.share)
        # Errors, as accuracies near 1 would be hard to tell apart on an axis from 0.
        points = [(own.share, 1 - own.accuracy.value) for own in lines]
        bars = [(1 - own.accuracy.high, 1 - own.accuracy.low) for own in lines]
        series = [
            Series("commonest class", [(own.share, 1 - own.baseline) for own in lines], True),
            Series("model, with intervals", points, bars=bars),
        ]
        title, about = "Errors on the surest rows", f"Of {describe_rows(self.counts)}."
        axes = "share of rows kept", "share wrong"
        return [Plot(title, about, *axes, series, name="most_confident")]


def most_confident_of(evidence: Evidence, shares: Iterable[float], level: float) -> MostConfident:
    for part in evidence.parts:
        part.classes.check_one_label("most_confident")
    if not isinstance(evidence.counts, Counts | ConfusionMatrix):
        raise InputError(
            "most_confident needs one answer a row, with its probability. Evaluate one label at "
            "a time, with its scores."
        )
    evidence.check_probabilities("most_confident")
    if not evidence.parts:
        raise InputError(
            "most_confident needs the rows, and a report from a Ranking holds none. Use evaluate."
        )
    asked, subsets = read_shares(shares, "shares", (1,)), Subsets(evidence)
    by_fold = list(map(_confidence, evidence.parts))
    confidence = list(chain.from_iterable(by_fold))
    weights = list(chain.from_iterable(p.weights or repeat(1, len(p)) for p in subsets.parts))
    order = sorted(range(len(confidence)), key=confidence.__getitem__, reverse=True)
    running, task = list(accumulate(map(weights.__getitem__, order))), task_of(evidence.counts)
    # In floats, 1 - 0.07 is not 0.93. Each is rounded, by half and a quarter of a step at most.
    slack = 0.75 * step_below_one(evidence.parts[0].float_width) if evidence.ranks else 0.0
    lines = []
    for share in asked:
        last = bisect_left(running, share * running[-1] * (1 - 1e-12))
        threshold = confidence[order[-1 if share == 1 else last]]
        kept = [list(compress(count(), map((threshold - slack).__le__, own))) for own in by_fold]
        threshold = confidence[order[sum(map(len, kept)) - 1]]
        own = evidence if sum(map(len, kept)) == len(order) else subsets.take(kept)
        lines.append(
            ConfidentRows(
                asked=share,
                share=running[sum(map(len, kept)) - 1] / running[-1],
                threshold=threshold,
                accuracy=Estimates(own, Settings(level=level))["accuracy"],
                baseline=1 - task.best_constant_loss(own.counts, None) / own.counts.total,
                counts=own.counts,
            )
        )
    return MostConfident(counts=evidence.counts, _lines=tuple(lines))


def _confidence(part: Predictions) -> list[float]:
    """The probability that each row's scores give to its answer. An invalid answer has none."""
    answers = part.predicted or ()
    if part.classes.is_binary:
        found = [p if is_flagged else 1 - p for p, is_flagged in zip(as_list(part.scores), answers)]
    else:
        last = len(part.classes.labels) - 1
        found = list(part.class_scores.scores_in([min(answer, last) for answer in answers]))
    invalid = part.invalid or repeat(0)
    return [0.0 if is_invalid else float(p) for p, is_invalid in zip(found, invalid)]
