"""What reviewing the highest scores would find, for each budget."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import accumulate, chain, compress, count, repeat
from math import hypot, inf, isnan
from typing import Any, overload

from .. import _figures as figures
from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings, of_rows
from .._assessment.rows import Predictions
from .._assessment.tables import (
    counts_cells,
    counts_header,
    describe_rows,
    describe_weights,
    flat_counts,
)
from .._assessment.task import task_of, value_of
from .._figures import fraction, percent, ratio, span
from .._inputs.arguments import read_share, read_whole
from .._inputs.columns import as_column
from .._inputs.containers import plain
from .._inputs.labels import pack
from .._stats.formulas import divide
from .._stats.vectors import as_list
from .._text import MODEL, Block, Chart, Heading, Paragraph, Plot, Series, Table
from .._values import Value
from ..counts import ConfusionCounts, ConfusionMatrix, Counts
from ..errors import InputError
from ..findings import Finding, paragraphs
from ..intervals import Estimate, estimate
from ..metrics import FLAGGED_SHARE
from ..result import Result, defined
from .class_scores import top_columns
from .columns import step_below_one
from .ranks import Ranks, counts_at
from .scored_rows import Subsets, band, check_probabilities, class_scores_of, sole_ranks

SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


@dataclass(frozen=True, kw_only=True)
class Gain:
    """The most rows that fit a budget without dividing a tie.

    Attributes:
        budget: The share of the rows that can be reviewed.
        share: The share that these rows are.
        threshold: Their lowest score, or inf if no row fits.
        counts: The confusion counts when they are flagged.
        precision: The `Estimate` of the share of them that is positive.
        recall: That of the share of the positives that they hold.
        lift: That of recall over `share`. A random pick has 1.
    """

    budget: float
    share: float
    threshold: float
    counts: Counts
    precision: Estimate
    recall: Estimate
    lift: Estimate


@dataclass(frozen=True, eq=False, repr=False)
class Gains(Result, Sequence[Gain]):
    """What reviewing the highest scores would find: a sequence with a `Gain` for each budget.

    Attributes:
        findings: The warnings of the result that it came from.
        name: What `plot` calls the model.
    """

    _rows: tuple[Gain, ...]
    findings: tuple[Finding, ...] = ()
    name: str = field(default=MODEL, compare=False)

    def __len__(self) -> int:
        return len(self._rows)

    @overload
    def __getitem__(self, index: int) -> Gain: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Gain]: ...
    def __getitem__(self, index: int | slice) -> Gain | Sequence[Gain]:
        return self._rows[index]

    def to_records(self) -> list[dict[str, Any]]:
        """The table, for a data frame or a CSV file.

        Returns:
            One flat dict for each budget, with its counts, estimates and limits.

        >>> import honesteval as he
        >>> ranking = he.rank([0, 0, 1, 1], [0.1, 0.6, 0.4, 0.8])
        >>> ranking.gains([0.25]).to_records()[0]["lift"]
        2.0
        """
        return [
            {"budget": row.budget, "share": row.share, "threshold": row.threshold}
            | flat_counts(row.counts)
            | {
                name + suffix: defined(getattr(getattr(row, name), end))
                for name in ("precision", "recall", "lift")
                for suffix, end in (("", "value"), ("_low", "low"), ("_high", "high"))
            }
            for row in self
        ]

    def _blocks(self) -> list[Block]:
        rows = []
        for row in self:
            raw, caught = row.counts.rows, [f"{row.precision:.3f}", f"{row.recall:.3f}"]
            found = [f"{row.share:.1%}", fraction(raw.tp, raw.tp + raw.fp)]
            rows.append(
                [
                    percent(row.budget),
                    *found,
                    *caught,
                    span(row.recall.low, row.recall.high),
                    f"{row.lift:.1f}",
                ]
            )
        interval, sizes = f"{percent(self[0].recall.level)} interval", self[0].counts
        header = ["budget", "flagged", "tp/rows", "precision", "recall", f"its {interval}", "lift"]
        remark = (
            "Lift is recall over the share flagged: a random pick has 1. Tied scores are never "
            "divided, so a budget may not be used up."
        )
        return [
            Heading(f"Gains: {describe_rows(sizes)}"),
            *paragraphs(self.findings),
            Table(header, rows),
            Paragraph(" ".join([remark, *describe_weights(sizes)])),
        ]

    def _charts(self) -> list[Chart]:
        rows = sorted(self, key=lambda row: row.share)
        points, reach = [(row.share, row.recall.value) for row in rows], rows[-1].budget
        model = Series(
            "model, with intervals", points, bars=[(r.recall.low, r.recall.high) for r in rows]
        )
        chance = Series("a random pick", [(0, 0), (reach, reach)], True)
        description = f"Recall by the share reviewed, on {describe_rows(rows[0].counts)}."
        return [Plot("Gains", description, "share of rows reviewed", "recall", [chance, model])]


def gains_of(evidence: Evidence, shares: Iterable[float], level: float) -> Gains:
    ranks, rows, total = sole_ranks(evidence, "gains"), [], evidence.counts.total
    for budget in read_shares(shares, "shares", (1,)):
        reach = budget * total * (1 + 1e-12)
        threshold, _ = ranks.thresholds_around(ranks.weight_flagged, reach)
        flagged = Estimates(band(evidence, threshold, inf), Settings(level=level))
        counts = flagged.evidence.counts
        assert isinstance(counts, Counts)
        nearby = _nearby_cuts(flagged, counts, ranks, reach) if budget < 1 else []
        precision, recall = (_within_budget(n, flagged, nearby) for n in ("precision", "recall"))
        share = (counts.tp + counts.fp) / total
        limits = (recall.low / share, recall.high / share) if share else None
        lift = estimate(divide(recall.value, share), limits, level, recall.method)
        rows.append(
            Gain(
                budget=budget,
                share=share,
                threshold=threshold,
                counts=counts,
                precision=precision,
                recall=recall,
                lift=lift,
            )
        )
    return Gains(tuple(rows))


def _nearby_cuts(flagged: Estimates, counts: Counts, ranks: Ranks, reach: float) -> list[Counts]:
    """Other rows would put the cut elsewhere. These are the counts at its two likely ends."""
    if counts.prevalence is None:
        share = flagged.measure(FLAGGED_SHARE)
        moves = [(end - share.value) * counts.total for end in (share.low, share.high)]
    else:
        (less, more), (more_alarms, less_alarms) = (
            [(end - own.value) * size for end in (own.low, own.high)]
            for own, size in (
                (flagged["recall"], counts.positives),
                (flagged["specificity"], counts.negatives),
            )
        )
        moves = [-hypot(less, less_alarms), hypot(more, more_alarms)]
    cuts = (ranks.thresholds_around(ranks.weight_flagged, reach + move)[0] for move in moves)
    return [counts_at(ranks, cut) for cut in cuts]


def _within_budget(name: str, flagged: Estimates, nearby: Sequence[Counts]) -> Estimate:
    """The interval at a fixed cut, widened by how far the value moves with the cut."""
    found = flagged[name]
    moves = [move for own in nearby if not isnan(move := value_of(name, own) - found.value)]
    low = found.value - hypot(found.value - found.low, min([0, *moves]))
    high = found.value + hypot(found.high - found.value, max([0, *moves]))
    return replace(found, low=max(low, 0.0), high=min(high, 1.0))


def read_shares(values: Iterable[float], name: str, ends: tuple[int, ...]) -> tuple[float, ...]:
    given = [values] if isinstance(values, (int, float)) else plain(as_column(values, name))
    if not given:
        raise InputError(f"{name} is empty. Give at least one, such as [0.1].")
    return tuple(read_share(value, f"One of {name}", 0.1, ends) for value in given)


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
class MostConfident(Result, Sequence[ConfidentRows]):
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
    check_probabilities(evidence, "most_confident")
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
        found = list(class_scores_of(part).scores_in([min(answer, last) for answer in answers]))
    invalid = part.invalid or repeat(0)
    return [0.0 if is_invalid else float(p) for p, is_invalid in zip(found, invalid)]


def top_k_of(estimates: Estimates, train: ConfusionCounts, k: int) -> TopK:
    evidence, k = estimates.evidence, read_whole(k, "k", 1)
    test = evidence.counts
    for part in evidence.parts:
        part.classes.check_one_label("top_k")
    if not (
        evidence.scored and isinstance(test, ConfusionMatrix) and isinstance(train, ConfusionMatrix)
    ):
        raise InputError(
            "top_k needs a score for each of three or more classes, and this result holds none. "
            "Pass scores= with one column a class; a report opened from JSON has no scores."
        )
    if k >= len(test.labels):
        raise InputError(
            f"k is {k}, which takes in all {len(test.labels)} classes. Give a smaller k."
        )
    parts = []
    for part in evidence.parts:
        rows = zip(part.truth, class_scores_of(part).places, top_columns(part.scores))
        answers = pack(
            (true if place < k else top for true, place, top in rows), len(test.labels) + 1
        )
        parts.append(replace(part, predicted=answers, invalid=None, scores=None))
    accuracy = Estimates(of_rows(*parts, is_folds=evidence.is_folds), estimates.settings)[
        "accuracy"
    ]
    common = sorted(train.labels, key=lambda label: -train.one_vs_rest(label).positives)[:k]
    caught = sum(test.one_vs_rest(label).positives for label in common if label in test.labels)
    return TopK(**asdict(accuracy), k=k, baseline=caught / test.total)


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
