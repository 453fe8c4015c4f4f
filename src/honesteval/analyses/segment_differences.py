"""Where does one model beat another? Their difference in each segment of the rows."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._assessment.estimates import Estimates
from .._assessment.metric import Metric
from .._assessment.tables import counts_cells, counts_header, describe_rows, describe_weights
from .._figures import counted, listed, percent, ratio, span, tally
from .._inputs.labels import Label
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..counts import ConfusionCounts
from ..findings import Finding, only_warnings, paragraphs
from ..intervals import Estimate
from ..result import Key, Result, defined, flat_estimate
from ..scores.differences import Difference, Rival, difference, judging_sentences
from ..scores.paired_variance import holm
from ..scores.scored_rows import Subsets
from .dividing import divide_rows, name_of_column
from .segments import name_of, read_segment

_MOST_NAMED, _MOST_SHOWN = 4, 36


class _Segment(NamedTuple):
    # The challenger's, and the reference's.
    values: Sequence[float]
    counts: Sequence[ConfusionCounts]
    gap: Estimate
    # None where there is no interval.
    p_value: float | None

    @property
    def rows(self) -> float:
        return self.counts[0].rows.total


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SegmentDifferences(Result):
    """What `Comparison.by` returns. It holds no rows.

    `result["north"]` is the challenger minus the reference there, as an `Estimate`, and iterating
    gives the labels. Rows with no value are the segment `None`.

    Attributes:
        challenger: The model that is measured.
        reference: The model that it is measured from.
        metric: The metric's name.
        differences: Each segment's difference. Each interval holds on its own.
        p_values: Two-sided, for each segment that could be tested, with Holm's correction.
        better: The segments in which the challenger is shown to be better, the surest first.
        worse: Those in which it is shown to be worse.
        findings: The warnings of the two models.

    `to_flat()` gives `<segment>_difference` with its `_low` and `_high`, and `<segment>_rows`.
    """

    _kind = "segment_differences"

    challenger: str
    reference: str
    findings: tuple[Finding, ...]
    _measure: Metric
    _segments: Mapping[Label, _Segment]
    _whole: _Segment
    _column: str
    _sentences: Sequence[str]

    def __getitem__(self, segment: Label) -> Estimate:
        return self._segments[read_segment(segment, self._segments)].gap

    def __iter__(self) -> Iterator[Label]:
        return iter(self._segments)

    def __len__(self) -> int:
        return len(self._segments)

    @property
    def metric(self) -> str:
        return self._measure.name

    @property
    def differences(self) -> dict[Label, Estimate]:
        return {label: segment.gap for label, segment in self._segments.items()}

    @property
    def p_values(self) -> dict[Label, float]:
        segments = self._segments.items()
        return {label: p for label, segment in segments if (p := segment.p_value) is not None}

    @property
    def better(self) -> tuple[Label, ...]:
        return self._shown_to_be(is_higher=not self._measure.lower_is_better)

    @property
    def worse(self) -> tuple[Label, ...]:
        return self._shown_to_be(is_higher=self._measure.lower_is_better)

    @property
    def _row_noun(self) -> str:
        return "labelled row" if self._whole.counts[0].is_estimated else "row"

    def _shown_to_be(self, is_higher: bool) -> tuple[Label, ...]:
        p_values, error = self.p_values, 1 - self._whole.gap.level
        shown = sorted((c for c, p in p_values.items() if p <= error), key=p_values.__getitem__)
        return tuple(label for label in shown if (self._segments[label].gap.value > 0) == is_higher)

    def _verdicts(self) -> dict[Label, str]:
        return dict.fromkeys(self.better, "better") | dict.fromkeys(self.worse, "worse")

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each segment: the difference, each model's value, and the verdict."""
        verdicts = self._verdicts()
        return [
            {"segment": label if isinstance(label, int | float | None) else str(label)}
            | {"metric": self.metric, **flat_estimate(segment.gap)}
            | dict(zip(("challenger_value", "reference_value"), map(defined, segment.values)))
            | {"p_value": segment.p_value, "shown": verdicts.get(label), "rows": segment.rows}
            for label, segment in self._segments.items()
        ]

    def _stored(self) -> dict[str, Any]:
        models = {"challenger": self.challenger, "reference": self.reference}
        return {**models, "column": self._column or None, "segments": self.to_records()}

    def _key(self) -> tuple[object, ...]:
        return (repr(self.to_dict()),)

    def _keyed_estimates(self) -> list[tuple[Key, Estimate]]:
        return [((name_of(label), "difference"), gap) for label, gap in self.differences.items()]

    def _keyed_figures(self) -> list[tuple[Key, float]]:
        return [((name_of(label), "rows"), part.rows) for label, part in self._segments.items()]

    def _methods(self) -> list[str]:
        return [
            f"{self.challenger} was compared with {self.reference} with honesteval, row by row, in "
            f"each of {counted(len(self), 'segment')}.",
            *self._sentences,
            f"Each segment has its own {percent(self._whole.gap.level)} interval, and the p-values "
            "have Holm's correction (1979) over the segments.",
        ]

    def _bad_news(self) -> Iterator[str]:
        if self.worse:
            yield self._claim("worse", self.worse)

    def _claim(self, verdict: str, labels: Sequence[Label]) -> str:
        named = []
        for label in labels[:_MOST_NAMED]:
            segment = self._segments[label]
            values = " against ".join(map(ratio, segment.values))
            named.append(f"{name_of(label)} ({values}, on {counted(segment.rows, self._row_noun)})")
        named += [f"{len(labels) - _MOST_NAMED:,} more"] * (len(labels) > _MOST_NAMED)
        return (
            f"Beyond luck, {self.challenger} is {verdict} than {self.reference} on "
            f"{self._measure.title} in {listed(named)}."
        )

    def _answer(self) -> str:
        claims = {"worse": self.worse, "better": self.better}
        sentences = [self._claim(verdict, labels) for verdict, labels in claims.items() if labels]
        if not sentences:
            return (
                f"In no segment is {self.challenger} shown to be better or worse than "
                f"{self.reference} on {self._measure.title}: each difference could be luck."
            )
        if len(self._verdicts()) < len(self):
            sentences.append("Elsewhere the difference could be luck.")
        return " ".join(sentences)

    def _printed(self) -> dict[Label, _Segment]:
        """Those with a verdict and then the largest, in their own order."""
        by_size = sorted(self._segments, key=lambda label: -self._segments[label].rows)
        kept = list(dict.fromkeys([*self.worse, *self.better, *by_size]))[:_MOST_SHOWN]
        return {label: segment for label, segment in self._segments.items() if label in kept}

    def _tables(self) -> list[Table]:
        """The differences, and then each model's value with its counts."""
        verdicts, gaps, values = self._verdicts(), [], []
        lines = [(name_of(c), part, verdicts.get(c, "")) for c, part in self._printed().items()]
        for name, segment, verdict in (*lines, ("all rows", self._whole, "")):
            gap, row = segment.gap, [name]
            limits = span(gap.low, gap.high)
            gaps.append([name, tally(segment.rows), ratio(gap.value), limits, verdict])
            for value, counts in zip(segment.values, segment.counts):
                row += [ratio(value), *counts_cells(self._measure, counts, counts)]
            values.append(row)
        difference = f"{self.challenger} minus {self.reference}"
        interval = f"{percent(self._whole.gap.level)} interval"
        beside = counts_header(self._whole.counts[0])
        return [
            Table([self._column, f"{self._row_noun}s", difference, interval, "shown"], gaps),
            Table([self._column, self.challenger, *beside, self.reference, *beside], values),
        ]

    def _blocks(self) -> list[Block]:
        counts, printed = self._whole.counts[0], self._printed()
        direction = ", where lower is better" if self._measure.lower_is_better else ""
        remarks = [
            f"The figures are {self._measure.title}{direction}. Among many segments, an interval "
            'can leave out 0 by luck; the column "shown" allows for that.',
            *describe_weights(counts),
        ]
        if len(printed) < len(self):
            remarks.append(f"These are {len(printed)} of the segments; to_records() has all.")
        scope = f"{counted(len(self), 'segment')}: {describe_rows(counts)}"
        return [
            Heading(f"{self.challenger} against {self.reference} in {scope}"),
            Paragraph(self._answer()),
            *paragraphs(self.findings),
            *self._tables(),
            Paragraph(" ".join(remarks)),
        ]

    def _charts(self) -> list[Chart]:
        marks = [("no difference", 0.0), ("all rows", self._whole.gap.value)]
        rows = [
            Range(name_of(label), ratio(gap.value), gap.value, gap.low, gap.high, marks)
            for label, (_, _, gap, _) in self._printed().items()
        ]
        axis = f"{self.challenger} minus {self.reference} on {self._measure.title}"
        title = "The difference by segment"
        return [Ranges(title, self._answer(), axis, "difference", rows, name="difference")]


def segment_differences(
    models: Mapping[str, Estimates], metric: Metric, column: Any, findings: Iterable[Finding]
) -> SegmentDifferences:
    """`models` are the challenger and then the reference."""
    (name, challenger), (reference_name, _) = models.items()
    level, members = challenger.settings.level, divide_rows(challenger.evidence, column)
    subsets = [(Subsets(model.evidence), model.settings) for model in models.values()]

    def compared(sides: Iterable[Estimates]) -> tuple[_Segment, Difference]:
        new, old = (Rival(side, metric) for side in sides)
        pair, counts = difference(new, old), (new.evidence.counts, old.evidence.counts)
        p_value = pair.p_value if pair.parts else None
        return _Segment((new.value, old.value), counts, pair.estimate(level), p_value), pair

    segments = {
        label: compared(Estimates(rows_of.take(rows), settings) for rows_of, settings in subsets)[0]
        for label, rows in members.items()
    }
    tested = {label: p for label, segment in segments.items() if (p := segment.p_value) is not None}
    for label, p_value in zip(tested, holm(list(tested.values()))):
        segments[label] = segments[label]._replace(p_value=p_value)
    whole, overall = compared(models.values())
    return SegmentDifferences(
        challenger=name,
        reference=reference_name,
        findings=only_warnings(findings),
        _measure=metric,
        _segments=segments,
        _whole=whole,
        _column=name_of_column(column),
        _sentences=judging_sentences([overall], challenger.evidence),
    )
