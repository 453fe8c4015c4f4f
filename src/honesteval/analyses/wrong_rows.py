"""Which rows are wrong? The one result that lists rows."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, count, repeat
from math import fsum, inf, isfinite
from operator import ne, sub
from typing import TYPE_CHECKING, Any, NamedTuple, overload

from .._assessment.assess import Assessment
from .._assessment.rows import Predictions
from .._figures import amount, counted, listed, tally
from .._inputs.containers import plain
from .._inputs.labels import Label
from .._text import Block, Heading, Paragraph, Table, to_text
from ..costs import Costs, Pricing
from ..findings import Finding, inherited, paragraphs
from ..result import Result
from ..scores.class_scores import ClassScores
from ..scores.prices import CostMatrix
from .dividing import check_holds_rows

if TYPE_CHECKING:
    from ..formats.saving import Output

_MOST_ROWS, _MOST_CONFUSIONS = 20, 5


class WrongRow(NamedTuple):
    """One row that the model got wrong.

    Attributes:
        position: Where it stands in the y that was given, from 0. In pandas, use `iloc`.
        truth: Its true label, or its set of labels. None if it was only marked wrong.
        prediction: The model's answer. None if that was no class, or was only marked wrong.
        score: The positive class's score, or above two classes that of the answer; or None.
        cost: The price of this error, before any weight. None without prices.
        weight: Its weight, or how many rows it stands for in a labelled sample; or None.
    """

    position: int
    truth: Label
    prediction: Label
    score: float | None
    cost: float | None
    weight: float | None


class _Columns(NamedTuple):
    """The fields of `WrongRow` as columns. A tuple a row would keep the garbage collector busy."""

    positions: Sequence[int]
    truth: Sequence[Label]
    predictions: Sequence[Label]
    scores: Sequence[Any]
    costs: Sequence[Any]
    weights: Sequence[Any]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Errors(Result, Sequence[WrongRow]):
    """What `errors` returns: a sequence of `WrongRow`, the dearest or the most confident first.

    It is the one result that lists rows. So it has no JSON, and a document shows only its totals.
    A row that was wrong in several repeats of a cross-validation is listed once, at its worst.

    Attributes:
        positions: Each wrong row's position, in the same order.
        confusions: How many of them have each (truth, prediction), the commonest first.
        findings: The warnings of the result that it came from.
    """

    findings: tuple[Finding, ...]
    _columns: _Columns
    _name: str
    _positive: Label
    # How many distinct rows were judged, and whether any of them was judged more than once.
    _judged: int
    _has_repeats: bool
    _total_weight: float
    _lists_rows: bool = field(default=False, compare=False)

    @overload
    def __getitem__(self, place: int) -> WrongRow: ...
    @overload
    def __getitem__(self, place: slice) -> Sequence[WrongRow]: ...
    def __getitem__(self, place: int | slice) -> WrongRow | Sequence[WrongRow]:
        fields: list[Any] = [column[place] for column in self._columns]
        return tuple(map(WrongRow, *fields)) if isinstance(place, slice) else WrongRow(*fields)

    def __iter__(self) -> Iterator[WrongRow]:
        return map(WrongRow, *self._columns)

    def __len__(self) -> int:
        return len(self._columns.positions)

    @property
    def positions(self) -> list[int]:
        return list(self._columns.positions)

    @property
    def confusions(self) -> dict[tuple[Label, Label], int]:
        return dict(Counter(zip(self._columns.truth, self._columns.predictions)).most_common())

    def to_records(self) -> list[dict[str, Any]]:
        """Every wrong row, for a data frame or a CSV file.

        Returns:
            One flat dict for each, with the fields of a `WrongRow`. A set of labels is text.

        >>> import honesteval as he
        >>> he.evaluate([1, 0, 1], [1, 0, 0]).errors().to_records()[0]["position"]
        2
        """
        return [
            {**row._asdict(), "truth": _flat(row.truth), "prediction": _flat(row.prediction)}
            for row in self
        ]

    # A document takes the blocks as they are, without rows. Only this result's own formats ask.
    def __repr__(self) -> str:
        return to_text(replace(self, _lists_rows=True)._blocks())

    def _output(self) -> Output:
        return Result._output(replace(self, _lists_rows=True))

    def _blocks(self) -> list[Block]:
        judged = counted(self._judged, "row")
        blocks: list[Block] = [Heading(f"Errors of {self._name}: {tally(len(self))} of {judged}")]
        if not self:
            return [*blocks, Paragraph("No row is wrong."), *paragraphs(self.findings)]
        blocks += [Paragraph(" ".join(self._summary())), *paragraphs(self.findings)]
        if self._positive is None and self[0].truth is not None:
            commonest = list(self.confusions.items())[:_MOST_CONFUSIONS]
            rows = [[_text(truth), _text(said), tally(n)] for (truth, said), n in commonest]
            blocks.append(Table(["commonest: truth", "prediction", "rows"], rows))
        return blocks + (self._listing() if self._lists_rows else [])

    def _summary(self) -> Iterator[str]:
        wrong = counted(len(self), "row")
        if self._positive is not None:
            misses = self._columns.truth.count(self._positive)
            alarms = counted(len(self) - misses, "false alarm")
            wrong += f": {counted(misses, 'miss', 'misses')} and {alarms}"
        yield f"It is wrong{' in at least one repeat' * self._has_repeats} on {wrong}."
        if self[0].weight is not None:
            weight = fsum(self._columns.weights)
            yield f"By weight, they stand for {amount(weight)} of {amount(self._total_weight)}."
        if self[0].cost is not None:
            total, dearest = amount(fsum(self._columns.costs)), amount(self._columns.costs[0])
            before = " before weights" * (self[0].weight is not None)
            if len(self) == 1:
                yield f"That error costs {total}{before}."
            else:
                yield f"These errors cost {total} in all{before}. The dearest one costs {dearest}."

    def _listing(self) -> list[Block]:
        shown = self[:_MOST_ROWS]
        columns = {
            name: [write(getattr(row, name)) for row in shown]
            for name, write in _WRITERS.items()
            if any(getattr(row, name) is not None for row in shown)
        }
        orders = {"cost": "the dearest", "score": "the most confident"}
        first = " and then ".join(order for name, order in orders.items() if name in columns)
        which = f"The first {len(shown)} rows" if len(shown) < len(self) else "The rows"
        return [
            Paragraph(f"{which}{f', {first} first' if first else ''}:"),
            Table(list(columns), list(zip(*columns.values()))),
            Paragraph(
                "Unlike other results, this one lists your rows, so share it as you would them. "
                "Positions count from 0 in the y that was given."
            ),
        ]


def _text(label: Label) -> str:
    if isinstance(label, frozenset):
        return listed(sorted(map(str, label))) or "(none)"
    return "(none)" if label is None else str(label)


def _flat(label: Label) -> Any:
    return label if isinstance(label, int | float | None) else _text(label)


def _score(score: float | None) -> str:
    """Scores near 1 keep the digits that tell them apart."""
    return "" if score is None else f"{score:.{6 if 0.999 < score < 1 else 4}g}"


_WRITERS: dict[str, Any] = {
    "position": str,
    "truth": _text,
    "prediction": _text,
    "score": _score,
    "cost": amount,
    "weight": amount,
}


def errors_of(result: Assessment, threshold: float | None) -> Errors:
    evidence = result.estimates.evidence
    check_holds_rows(evidence, "errors")
    gathered: list[list[Any]] = [[] for _ in _Columns._fields]
    confidences: list[float] = []
    for part, weights in zip(evidence.parts, evidence.design.fold_weights()):
        places = list(compress(count(), map(ne, part.truth, part.predicted or ())))
        if not places:
            continue
        wrong = replace(part, weights=weights).take(places)
        truth, said = _labels(wrong)
        scores, confidence = _scores(part, wrong, threshold)
        costs = _prices(wrong, result.costs, truth, said)
        weighed = wrong.weights or repeat(None, len(wrong))
        fields: list[Iterable[Any]] = [wrong.positions, truth, said, scores, costs, weighed]
        for column, cells in zip(gathered, fields):
            column += cells
        confidences += confidence
    columns = _Columns(*gathered)
    order = _worst_first(columns, confidences)
    if evidence.repeats > 1:
        worst: dict[int, int] = {}
        for row in order:
            worst.setdefault(columns.positions[row], row)
        order = list(worst.values())
    tested = [part.positions for part in evidence.parts]
    return Errors(
        findings=inherited(result.findings),
        _columns=_Columns(*(tuple(map(column.__getitem__, order)) for column in columns)),
        _name=result.name,
        _positive=evidence.positive,
        _judged=len(set().union(*tested) if evidence.repeats > 1 else range(sum(map(len, tested)))),
        _has_repeats=evidence.repeats > 1,
        _total_weight=evidence.counts.total,
    )


def _worst_first(columns: _Columns, confidences: list[float]) -> list[int]:
    """By cost, confidence and position. Stable sorts of plain numbers beat one sort of tuples."""
    order = sorted(range(len(confidences)), key=columns.positions.__getitem__)
    order.sort(key=confidences.__getitem__, reverse=True)
    if None not in columns.costs:
        order.sort(key=columns.costs.__getitem__, reverse=True)
    return order


def _labels(wrong: Predictions) -> tuple[list[Label], list[Label]]:
    """Each row's truth and the model's answer."""
    if not wrong.classes.has_truth:
        return [None] * len(wrong), [None] * len(wrong)
    invalid = wrong.invalid or bytes(len(wrong))
    # An answer that is no class has no name, so the truth's number holds its place.
    rows = zip(wrong.truth, wrong.predicted or (), invalid)
    said = wrong.labels_of([true if is_invalid else answer for true, answer, is_invalid in rows])
    answers = [None if is_invalid else label for label, is_invalid in zip(said, invalid)]
    return wrong.labels_of(wrong.truth), answers


def _prices(
    wrong: Predictions, costs: Pricing | None, truth: Sequence[Label], said: Sequence[Label]
) -> Sequence[float | None]:
    if isinstance(costs, CostMatrix):
        return list(map(costs.price, truth, said))
    if not isinstance(costs, Costs):
        return [None] * len(wrong)
    prices = repeat(costs.fp), repeat(costs.fn)
    if wrong.miss_prices is not None:
        prices = plain(wrong.alarm_prices), plain(wrong.miss_prices)
    return [miss if true else alarm for true, alarm, miss in zip(wrong.truth, *prices)]


def _scores(
    part: Predictions, wrong: Predictions, threshold: float | None
) -> tuple[Sequence[float | None], Sequence[float]]:
    """Each wrong row's score, and the model's confidence in its answer.

    That is the answer's probability, or else its lead over the threshold or the true class.
    """
    if part.scores is not None and part.classes.is_binary:
        scores, is_probability = plain(wrong.scores), part.ranks.is_probability()
        cut = 0.5 if is_probability else _cut(part, threshold)
        return scores, [cut - s if true else s - cut for s, true in zip(scores, wrong.truth)]
    if part.scores is None or not isinstance(part.table_scores, ClassScores):
        return [None] * len(wrong), [0] * len(wrong)
    table, invalid = wrong.table_scores, wrong.invalid or bytes(len(wrong))
    assert isinstance(table, ClassScores)
    scores = table.scores_in([0 if bad else n for n, bad in zip(wrong.predicted or (), invalid)])
    leads = scores
    if not part.table_scores.is_probability():
        leads = list(map(sub, scores, table.scores_in(wrong.truth)))
    return (
        [None if bad else score for score, bad in zip(scores, invalid)],
        [-inf if bad else lead for lead, bad in zip(leads, invalid)],
    )


def _cut(part: Predictions, threshold: float | None) -> float:
    """The threshold, or else the score that would flag as many rows as the model does."""
    if threshold is not None and isfinite(threshold):
        return threshold
    unflagged = (part.predicted or b"").count(0)
    return float(sorted(plain(part.scores))[min(unflagged, len(part) - 1)])
