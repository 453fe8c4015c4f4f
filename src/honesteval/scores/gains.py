"""What reviewing the highest scores would find, for each budget."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import accumulate, chain, compress, count, repeat
from math import hypot, inf, isnan
from typing import Any, TypeVar, overload

from .. import _figures as figures
from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence, Settings, of_rows
from .._assessment.metric import as_counts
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
from .._inputs.arguments import read_whole
from .._inputs.labels import pack
from .._stats.formulas import Pair, divide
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
from .columns import read_shares, step_below_one
from .ranks import Ranks, counts_at
from .scored_rows import (
    Subsets,
    band,
    check_one_label,
    check_probabilities,
    class_scores_of,
    sole_ranks,
)

SHARES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)
_Line = TypeVar("_Line")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class _ByShare(Result, Sequence[_Line]):
    """A table with a line for each share of the rows."""

    _lines: tuple[_Line, ...]
    findings: tuple[Finding, ...] = ()
    name: str = field(default=MODEL, compare=False)

    def __len__(self) -> int:
        return len(self._lines)

    @overload
    def __getitem__(self, index: int) -> _Line: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[_Line]: ...
    def __getitem__(self, index: int | slice) -> _Line | Sequence[_Line]:
        return self._lines[index]

    def _page(self, title: str, sizes: ConfusionCounts, table: Table, remark: str) -> list[Block]:
        closing = Paragraph(" ".join([remark, *describe_weights(sizes)]))
        heading = Heading(f"{title}: {describe_rows(sizes)}")
        return [heading, *paragraphs(self.findings), table, closing]


def _with_limits(**estimates: Estimate) -> dict[str, float | None]:
    return {
        name + suffix: defined(figure)
        for name, e in estimates.items()
        for suffix, figure in (("", e.value), ("_low", e.low), ("_high", e.high))
    }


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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Gains(_ByShare[Gain]):
    """What reviewing the highest scores would find: a sequence with a `Gain` for each budget.

    Attributes:
        findings: The warnings of the result that it came from.
        name: What `plot` calls the model.
    """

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
            | _with_limits(precision=row.precision, recall=row.recall, lift=row.lift)
            for row in self
        ]

    def _blocks(self) -> list[Block]:
        rows = []
        for row in self:
            raw, recall = row.counts.rows, row.recall
            flagged = [percent(row.budget), f"{row.share:.1%}", fraction(raw.tp, raw.tp + raw.fp)]
            caught = [f"{row.precision:.3f}", f"{recall:.3f}", span(recall.low, recall.high)]
            rows.append([*flagged, *caught, f"{row.lift:.1f}"])
        interval, sizes = f"{percent(self[0].recall.level)} interval", self[0].counts
        header = ["budget", "flagged", "tp/rows", "precision", "recall", f"its {interval}", "lift"]
        remark = (
            "A budget is the share of rows that you can review, highest scores first. A lift of 2 "
            "catches twice as many positives as a random pick. Tied scores are never "
            "divided, so a budget may not be used up."
        )
        return self._page("Gains", sizes, Table(header, rows), remark)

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
    ranks, budgets = sole_ranks(evidence, "gains"), read_shares(shares, "shares", (1,))
    return Gains(_lines=tuple(_gain(evidence, ranks, budget, level) for budget in budgets))


def _gain(evidence: Evidence, ranks: Ranks, budget: float, level: float) -> Gain:
    reach = budget * evidence.counts.total * (1 + 1e-12)
    threshold, _ = ranks.thresholds_around(ranks.weight_flagged, reach)
    flagged = Estimates(band(evidence, threshold, inf), Settings(level=level))
    counts = as_counts(flagged.evidence.counts)
    nearby = _nearby_cuts(flagged, counts, ranks, reach) if budget < 1 else []
    recall = _within_budget("recall", flagged, nearby)
    share = (counts.tp + counts.fp) / evidence.counts.total
    limits = (recall.low / share, recall.high / share) if share else None
    return Gain(
        budget=budget,
        share=share,
        threshold=threshold,
        counts=counts,
        precision=_within_budget("precision", flagged, nearby),
        recall=recall,
        lift=estimate(divide(recall.value, share), limits, level, recall.method),
    )


def _nearby_cuts(flagged: Estimates, counts: Counts, ranks: Ranks, reach: float) -> list[Counts]:
    """Other rows would put the cut elsewhere. These are the counts at its two likely ends."""

    def margins(share: Estimate, size: float) -> Pair:
        return (share.value - share.low) * size, (share.high - share.value) * size

    if counts.prevalence is None:
        fewer, more = margins(flagged.measure(FLAGGED_SHARE), counts.total)
    else:
        fewer_caught, more_caught = margins(flagged["recall"], counts.positives)
        more_alarms, fewer_alarms = margins(flagged["specificity"], counts.negatives)
        fewer, more = hypot(fewer_caught, fewer_alarms), hypot(more_caught, more_alarms)
    ends = reach - fewer, reach + more
    return [counts_at(ranks, ranks.thresholds_around(ranks.weight_flagged, end)[0]) for end in ends]


def _within_budget(name: str, flagged: Estimates, nearby: Sequence[Counts]) -> Estimate:
    """The interval at a fixed cut, widened by how far the value moves with the cut."""
    fixed = flagged[name]
    moves = [move for counts in nearby if not isnan(move := value_of(name, counts) - fixed.value)]
    low = fixed.value - hypot(fixed.value - fixed.low, min([0, *moves]))
    high = fixed.value + hypot(fixed.high - fixed.value, max([0, *moves]))
    return replace(fixed, low=max(low, 0.0), high=min(high, 1.0))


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
class MostConfident(_ByShare[ConfidentRows]):
    """What `most_confident` returns: a sequence of `ConfidentRows`, one for each share.

    Attributes:
        counts: The confusion counts of all the rows.
        findings: The warnings of the result that it came from.
        name: What `plot` calls the model.
    """

    counts: ConfusionCounts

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
            {"asked": line.asked, "share": line.share, "threshold": line.threshold}
            | {"accuracy": line.accuracy.value, "accuracy_low": line.accuracy.low}
            | {"accuracy_high": line.accuracy.high, "baseline": line.baseline}
            | flat_counts(line.counts)
            for line in self
        ]

    def _blocks(self) -> list[Block]:
        accuracy = task_of(self.counts)["accuracy"]
        rows = [
            [
                percent(line.asked),
                f"{line.share:.1%}",
                ratio(line.threshold),
                ratio(line.accuracy.value),
                *counts_cells(accuracy, line.counts, self.counts),
                span(line.accuracy.low, line.accuracy.high),
                ratio(line.baseline),
            ]
            for line in self
        ]
        interval = f"{percent(self[0].accuracy.level)} interval"
        header = ["asked", "kept", "threshold", "accuracy", *counts_header(self.counts)]
        remark = (
            "A row is kept if the model gave its answer a probability of at least the threshold, "
            "and each interval is for that rule. Tied rows are kept together. The baseline gives "
            "all the kept rows their commonest class."
        )
        table = Table([*header, interval, "baseline"], rows)
        return self._page("The surest rows", self.counts, table, remark)

    def _charts(self) -> list[Chart]:
        lines = sorted(self, key=lambda line: line.share)
        # Errors, as accuracies near 1 would be hard to tell apart on an axis from 0.
        points = [(line.share, 1 - line.accuracy.value) for line in lines]
        bars = [(1 - line.accuracy.high, 1 - line.accuracy.low) for line in lines]
        series = [
            Series("commonest class", [(line.share, 1 - line.baseline) for line in lines], True),
            Series("model, with intervals", points, bars=bars),
        ]
        title, about = "Errors on the surest rows", f"Of {describe_rows(self.counts)}."
        axes = "share of rows kept", "share wrong"
        return [Plot(title, about, *axes, series, name="most_confident")]


def most_confident_of(evidence: Evidence, shares: Iterable[float], level: float) -> MostConfident:
    check_one_label(evidence, "most_confident")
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
        kept = [list(compress(count(), map((threshold - slack).__le__, fold))) for fold in by_fold]
        rows = sum(map(len, kept))
        surest = evidence if rows == len(order) else subsets.take(kept)
        line = ConfidentRows(
            asked=share,
            share=running[rows - 1] / running[-1],
            threshold=confidence[order[rows - 1]],
            accuracy=Estimates(surest, Settings(level=level))["accuracy"],
            baseline=1 - task.best_constant_loss(surest.counts, None) / surest.counts.total,
            counts=surest.counts,
        )
        lines.append(line)
    return MostConfident(counts=evidence.counts, _lines=tuple(lines))


def _confidence(part: Predictions) -> list[float]:
    """The probability that each row's scores give to its answer. An invalid answer has none."""
    answers = part.predicted or ()
    if part.classes.is_binary:
        chances = [
            p if is_flagged else 1 - p for p, is_flagged in zip(as_list(part.scores), answers)
        ]
    else:
        last = len(part.classes.labels) - 1
        chances = list(class_scores_of(part).scores_in([min(answer, last) for answer in answers]))
    invalid = part.invalid or repeat(0)
    return [0.0 if is_invalid else float(p) for p, is_invalid in zip(chances, invalid)]


def top_k_of(estimates: Estimates, train: ConfusionCounts, k: int) -> TopK:
    evidence, k = estimates.evidence, read_whole(k, "k", 1)
    test = evidence.counts
    check_one_label(evidence, "top_k")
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
        answers = (true if place < k else top for true, place, top in rows)
        packed = pack(answers, len(test.labels) + 1)
        parts.append(replace(part, predicted=packed, invalid=None, scores=None))
    within_k = Estimates(of_rows(*parts, is_folds=evidence.is_folds), estimates.settings)
    common = sorted(train.labels, key=lambda label: -train.one_vs_rest(label).positives)[:k]
    caught = sum(test.one_vs_rest(label).positives for label in common if label in test.labels)
    return TopK(**asdict(within_k["accuracy"]), k=k, baseline=caught / test.total)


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
