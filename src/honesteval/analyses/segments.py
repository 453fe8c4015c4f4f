"""For whom does the model work? A report on each segment, and which really differ."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Number
from typing import Any, Generic, TypeVar

from .._assessment.assess import Assessment, assess
from .._assessment.estimates import Estimates
from .._assessment.evidence import Evidence
from .._assessment.methods import interval_sentences
from .._assessment.metric import Metric
from .._assessment.tables import (
    counts_cells,
    counts_header,
    describe_counts,
    describe_rows,
    describe_weights,
    flat_counts,
    weights_beside,
)
from .._assessment.task import value_of
from .._figures import counted, fraction, listed, opened, percent, ratio, span, tally
from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label, clean
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..counts import ConfusionCounts, Counts
from ..errors import InputError, UnknownName
from ..findings import Finding, inherited, note, paragraphs
from ..intervals import Estimate, estimate
from ..result import Key, Result, flat_estimate
from ..scores.scored_rows import SampledSegment
from .dividing import divide_rows, name_of_column
from .segment_tests import (
    Contrast,
    contrast_of,
    corrected,
    describe_tests,
    gap_of,
    has_exact_test,
    segment_ps,
    youden_within,
)

_Report = TypeVar("_Report")

_MOST_SHOWN, _MOST_IN_ORDER, _MOST_NAMED, _FEW_ROWS = 12, 36, 4, 30
# How dates, months, weeks and quarters begin, as in 2026-01, 2026-W05 and 2026Q1.
_ISO_PERIOD = re.compile(r"\d{4}(-\d\d|-?[WQ]\d|$)")
_ERRS = {
    "recall": "misses {} positives",
    "specificity": "raises a false alarm on {} negatives",
    "accuracy": "is wrong on {} rows",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segments(Result, Generic[_Report]):
    """What `by` returns. `segments["north"]` is a `Report`, and iterating gives the labels.

    They are sorted, or in an ordered Categorical's order. Rows with no value are the segment
    `None`. Each report keeps a goal such as `MinRecall`, but not the budget of `MaxFlagged`.
    A column of over 36 distinct fractions is cut at its quartiles, into labels like "under 0.25".
    `to_flat()` gives `<segment>_<metric>` with its `_low` and `_high`, and each segment's counts.
    `to_dict()` holds the records, as "segments", and the findings.

    Attributes:
        differs: The (segment, metric) pairs that are shown to differ, the surest first.
        p_values: For each pair that was tested, with Holm's correction.
        against: The segment that the others were set against, or None for the rest of the rows.
        findings: Notes on the differences, and the warnings of the result that it came from.
    """

    _kind = "segments"

    differs: tuple[tuple[Label, str], ...]
    p_values: dict[tuple[Label, str], float]
    findings: tuple[Finding, ...]
    _name: str
    _column: str
    _contrast: Contrast
    _shown: Sequence[Metric]
    _tested: Sequence[Metric]
    _make_report: Callable[..., _Report]

    @property
    def against(self) -> Label:
        return self._contrast.against

    def __getitem__(self, segment: Label) -> _Report:
        label = read_segment(segment, self._contrast.segments)
        evidence, settings = self._evidence_of(label), self._contrast.segments[label].settings
        warnings = inherited(self.findings)
        assessed = assess(evidence, settings, self._name_of(label), warnings, is_segment=True)
        return self._make_report(**vars(assessed))

    def _evidence_of(self, label: Label) -> Evidence:
        return self._contrast.segments[label].evidence

    def _name_of(self, label: Label) -> str:
        return name_of(label)

    def __iter__(self) -> Iterator[Label]:
        return iter(self._contrast.segments)

    def __len__(self) -> int:
        return len(self._contrast.segments)

    def keys(self) -> list[Label]:
        """The segments' labels.

        Returns:
            A list, in order, with any `None` last.

        >>> import honesteval as he
        >>> segments = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> segments.keys()
        ['a', 'b']
        """
        return list(self)

    def items(self) -> list[tuple[Label, _Report]]:
        """Every segment's report.

        Returns:
            A list of (label, `Report`), in order.

        >>> import honesteval as he
        >>> segments = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> [(label, report["recall"].value) for label, report in segments.items()]
        [('a', 1.0), ('b', 0.0)]
        """
        return [(label, self[label]) for label in self]

    def get(self, segment: Label, default: Any = None) -> Any:
        """Look up a segment that may be missing.

        Args:
            segment: Its label.
            default: What to give in its place.

        Returns:
            Its `Report`, or `default`.

        >>> import honesteval as he
        >>> segments = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> segments.get("c") is None
        True
        """
        try:
            return self[segment]
        except UnknownName:
            return default

    def gap(self, name: str | Metric) -> Estimate:
        """A metric's highest value less its lowest. The interval allows for picking those.

        Args:
            name: The metric's name or object.

        Returns:
            An `Estimate`, which is nan unless two segments have the metric.

        >>> import honesteval as he
        >>> segments = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> segments.gap("recall").value
        1.0
        """
        whole, segments = self._contrast.whole, list(self._contrast.segments.values())
        value, limits = gap_of(whole.metric(name), segments, whole.settings.level)
        return estimate(value, limits, whole.settings.level, "all pairs of segments together")

    def to_records(self) -> list[dict[str, Any]]:
        """Every segment, for a data frame or a CSV file.

        Returns:
            One flat dict for each segment and metric, with its estimate, p-value and counts.

        >>> import honesteval as he
        >>> segments = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> [row["value"] for row in segments.to_records() if row["metric"] == "recall"]
        [1.0, 0.0]
        """
        return [
            {
                **self._identity(label),
                "metric": metric.name,
                **flat_estimate(segment.measure(metric)),
                "p_value": self.p_values.get((label, metric.name)),
                "differs": (label, metric.name) in self.differs,
                **flat_counts(segment.evidence.counts),
            }
            for label, segment in self._contrast.segments.items()
            for metric in self._shown
        ]

    def _identity(self, label: Label) -> dict[str, Any]:
        """The cells of a record that say which segment it is."""
        return {"segment": label if isinstance(label, int | float | None) else str(label)}

    def _stored(self) -> dict[str, Any]:
        against = {} if self.against is None else {"against": name_of(self.against)}
        column = {"column": self._column} if self._column else {}
        return {"segments": self.to_records(), **against, **column}

    def _key(self) -> tuple[object, ...]:
        return (repr(self.to_dict()),)

    def _keyed_estimates(self) -> Iterator[tuple[Key, Estimate]]:
        for label, segment in self._contrast.segments.items():
            for metric in self._shown:
                yield (self._name_of(label), metric.name), segment.measure(metric)

    def _keyed_figures(self) -> Iterator[tuple[Key, float]]:
        for label, segment in self._contrast.segments.items():
            for cell, count in flat_counts(segment.evidence.counts).items():
                yield (self._name_of(label), cell), count

    def _bad_news(self) -> Iterator[str]:
        if self.differs:
            yield "The model is shown to do better in some segments than in others."

    def _methods(self) -> list[str]:
        whole = self._contrast.whole
        rows = describe_rows(whole.evidence.counts)
        return [
            f"The {rows} were divided into {self._divided()} with honesteval.",
            *interval_sentences(whole, self._shown),
            *describe_tests(self._contrast, self._tested, _rival_name(self._contrast)),
        ]

    def _divided(self) -> str:
        return counted(len(self), "segment") + (f" by {self._column}" if self._column else "")

    def _printed(self) -> dict[Label, Estimates]:
        """A series whole. Otherwise those that differ, then the largest, in their own order."""
        segments = self._contrast.segments
        if len(segments) <= _MOST_IN_ORDER and all(map(_is_in_series, segments)):
            return dict(segments)
        by_size = sorted(segments, key=lambda label: -segments[label].evidence.counts.rows.total)
        first = [] if self.against is None else [self.against]
        ranked = dict.fromkeys([*first, *(label for label, _ in self.differs), *by_size])
        chosen = list(ranked)[:_MOST_SHOWN]
        return {label: segment for label, segment in segments.items() if label in chosen}

    def _blocks(self) -> list[Block]:
        counts, printed = self._contrast.whole.evidence.counts, self._printed()
        remarks = " ".join([*describe_weights(counts), *self._remarks(printed)])
        return [
            Heading(f"{self._name} in {self._divided()}: {describe_rows(counts)}"),
            Paragraph(self._answer()),
            *paragraphs(self.findings),
            *(self._table(metric, printed) for metric in self._shown),
            *([Paragraph(remarks)] if remarks else []),
        ]

    def _answer(self) -> str:
        *others, last = (metric.title for metric in self._tested)
        tested = f"{', '.join(others)} or {last}" if others else last
        rival = _rival_name(self._contrast)
        if not (count := len({label for label, _ in self.differs})):
            return (
                f"No segment is shown to differ from {rival} on {tested}: the gaps could be luck. "
                "That does not make them equal, so see the intervals."
            )
        differ = "differs" if count == 1 else "differ"
        return (
            f"{count:,} of {len(self):,} segments {differ} from {rival} on {tested}, by too much "
            "to be luck (marked *)."
        )

    def _mark(self, label: Label, metric: Metric) -> str:
        return "*" if (label, metric.name) in self.differs else ""

    def _table(self, metric: Metric, printed: Mapping[Label, Estimates]) -> Table:
        """The first table also says how large each segment is."""
        whole = self._contrast.whole
        counts = whole.evidence.counts
        sizes = list(_sizes(counts)) if metric is self._shown[0] else []

        def row(name: str, segment: Estimates, mark: str = "") -> list[str]:
            figure, cells = segment.measure(metric), _sizes(segment.evidence.counts)
            behind = counts_cells(metric, segment.evidence.counts, counts)
            interval = span(figure.low, figure.high)
            return [name, *(cells[s] for s in sizes), mark + ratio(figure.value), *behind, interval]

        rows = [
            row(name_of(label), segment, self._mark(label, metric))
            for label, segment in printed.items()
        ]
        behind = [f"its {name}" if name in sizes else name for name in counts_header(counts)]
        level = percent(whole.settings.level)
        header = [self._column, *sizes, metric.title, *behind, f"{level} interval"]
        return Table(header, [*rows, row("all rows", whole)])

    def _remarks(self, printed: Mapping[Label, Estimates]) -> Iterator[str]:
        if len(printed) < len(self):
            yield (
                f"Shown are the {len(printed)} segments that differ most surely, or are largest; "
                "to_records() has all."
            )
        tested = {metric.name for metric in self._tested}
        if untested := [metric.title for metric in self._shown if metric.name not in tested]:
            move, they = ("moves", "it is") if len(untested) == 1 else ("move", "they are")
            yield (
                f"{opened(listed(untested))} {move} with a segment's mix of classes, so "
                f"{they} not tested."
            )
        if tested - {*self._contrast.whole.task.tested_by_segment, "balanced_accuracy", "roc_auc"}:
            yield "A segment can differ just because its mix of classes does."
        for metric in filter(has_exact_test, self._tested):
            small = [
                name_of(label)
                for label, segment in printed.items()
                if metric.fraction(segment.evidence.counts.rows)[1] < _FEW_ROWS
            ]
            if small:
                yield (
                    f"{opened(metric.title)} rests on under {_FEW_ROWS} rows in these, so "
                    f"read only its interval: {'; '.join(small)}."
                )

    def _charts(self) -> list[Chart]:
        tested = {metric.name for metric in self._tested}
        drawn = (metric for metric in self._shown if metric.name in {*tested, "cost"})
        return [self._chart(metric, self._printed()) for metric in drawn]

    def _chart(self, metric: Metric, printed: Mapping[Label, Estimates]) -> Ranges:
        whole, segments, against, _ = self._contrast
        name, rival = (
            ("all rows", whole) if against is None else (name_of(against), segments[against])
        )
        rows, beside = [], [(name, rival.value(metric))]
        for label, segment in printed.items():
            figure, counts = segment.measure(metric), segment.evidence.counts
            weights = weights_beside(metric, counts)
            behind = f"{weights} by weight" if weights else metric.counts_beside(counts)
            caption = f"{self._mark(label, metric)}{ratio(figure.value)} ({behind})"
            rows.append(
                Range(self._name_of(label), caption, figure.value, figure.low, figure.high, beside)
            )
        title = f"{opened(metric.title)} by {self._column or 'segment'}"
        description = "; ".join(f"{row.label} {row.caption}" for row in rows)
        return Ranges(title, description, metric.title, "segment, with its interval", rows)


def segments_of(
    result: Assessment,
    column: Any,
    make_report: Callable[..., _Report],
    metrics: Iterable[str | Metric] | None,
    against: Label,
) -> Segments[_Report]:
    whole, members = result.estimates, divide_rows(result.estimates.evidence, column)
    shown, tested = _read_metrics(metrics, whole)
    against = None if against is None else read_segment(against, members)
    contrast = contrast_of(whole, members, tested, against)
    p_values = corrected(segment_ps(contrast, tested, len(contrast.challengers)), whole)
    surest_first = sorted(p_values, key=p_values.__getitem__)
    differs = tuple(test for test in surest_first if p_values[test] <= 1 - result.level)
    column_name = name_of_column(column)
    findings = (
        *inherited(result.findings),
        *_on_gaps(contrast, column_name, tested, p_values, differs),
        *_on_skill(result, contrast),
        *_on_unlabelled(whole.evidence.parts[0].length, members.values()),
    )
    return Segments(
        differs=differs,
        p_values=p_values,
        findings=findings,
        _name=result.name,
        _column=column_name,
        _contrast=contrast,
        _shown=shown,
        _tested=tested,
        _make_report=make_report,
    )


def _on_unlabelled(rows: int, members: Iterable[object]) -> Iterator[Finding]:
    held = sum(len(segment.positions) for segment in members if isinstance(segment, SampledSegment))
    if 0 < held < rows:
        yield note(
            "sampled-labels",
            f"Segments with no labelled row are left out. They hold {counted(rows - held, 'row')}.",
        )


def _read_metrics(metrics: Any, whole: Estimates) -> tuple[list[Metric], list[Metric]]:
    """Those to show, and those to test."""
    if metrics is None:
        shown = [*whole.task.shown_by_segment, *(["cost"] if whole.settings.costs else [])]
        return list(map(whole.metric, shown)), list(map(whole.metric, whole.task.tested_by_segment))
    names = [metrics] if isinstance(metrics, str) or not isinstance(metrics, Iterable) else metrics
    if not (chosen := list({metric.name: metric for metric in map(whole.metric, names)}.values())):
        raise InputError("metrics is empty. Name at least one, such as ['recall'].")
    return chosen, chosen


def read_segment(segment: Label, labels: Collection[Label]) -> Label:
    """A month or a date may also be given as it prints."""
    if (label := clean(segment)) in labels:
        return label
    for known in labels:
        if known is not None and label in (str(known), str(known).removesuffix(" 00:00:00")):
            return known
    raise UnknownName(f"There is no segment {quote(segment)}; choose from {quote_all(labels)}.")


def name_of(label: Label) -> str:
    return "(missing)" if label is None else str(label)


def _is_in_series(label: Label) -> bool:
    return label is None or isinstance(label, Number) or bool(_ISO_PERIOD.match(str(label)))


def _rival_name(contrast: Contrast) -> str:
    return "the rest" if contrast.against is None else name_of(contrast.against)


def _sizes(counts: ConfusionCounts) -> dict[str, str]:
    """The columns that say how large a segment is."""
    sizes = {"rows": tally(counts.rows.total)}
    if isinstance(counts, Counts):
        sizes["positive"] = tally(counts.rows.positives)
        sizes["share"] = ratio(counts.positives / counts.total)
    return sizes


def _on_gaps(
    contrast: Contrast,
    column: str,
    metrics: Sequence[Metric],
    tests: Iterable[tuple[Label, str]],
    differs: Sequence[tuple[Label, str]],
) -> Iterator[Finding]:
    # Of two segments, each is the other's rest, so one sentence tells both.
    tested = Counter(name for _, name in tests if contrast.against is None)
    gaps: dict[object, tuple[Label, str]] = {}
    for label, name in differs:
        gaps.setdefault(name if tested[name] == 2 else (label, name), (label, name))
    by_name = {metric.name: metric for metric in metrics}
    sentences = [
        describe_gap(contrast, label, by_name[name], f"{column} {name_of(label)}".lstrip())
        for label, name in list(gaps.values())[:_MOST_NAMED]
    ]
    if len(gaps) > _MOST_NAMED:
        sentences.append(f"See .differs for {len(gaps) - _MOST_NAMED:,} more.")
    if sentences:
        yield note("segment-gap", " ".join(sentences))


def describe_gap(contrast: Contrast, label: Label, metric: Metric, where: str) -> str:
    """One sentence that sets a segment beside its rival."""
    segment, rival = contrast.segments[label], contrast.rival(label)
    counts, rival_name = segment.evidence.counts, _rival_name(contrast)
    value, rival_value = ratio(segment.value(metric)), ratio(contrast.rival_value(label, metric))
    if not has_exact_test(metric):
        behind = describe_counts(metric, rival.evidence.counts)
        rival_name = "all rows" if rival is contrast.whole else rival_name
    else:
        rival_rows = contrast.rival_fraction(label, metric, unweighted=True)
        behind = fraction(*rival_rows)
        if contrast.whole.evidence.counts.is_weighted:
            weights = fraction(*contrast.rival_fraction(label, metric))
            behind = f"{weights} by weight, {behind} unweighted"
        elif metric.name in _ERRS:
            errors, rival_errors = (
                f"{tally(rows - hits)} of {tally(rows)}"
                for hits, rows in (metric.fraction(counts), rival_rows)
            )
            return (
                f"For {where}, it {_ERRS[metric.name].format(errors)}, against {rival_errors} for "
                f"{rival_name} ({metric.title} {value} against {rival_value})."
            )
    return (
        f"For {where}, {metric.title} is {value} ({describe_counts(metric, counts)}), against "
        f"{rival_value} ({behind}) for {rival_name}."
    )


def _on_skill(result: Assessment, contrast: Contrast) -> Iterator[Finding]:
    if not (result.verdict.has_skill and isinstance(result.counts, Counts)):
        return
    overall = value_of("youden", result.counts)
    within, most = youden_within(list(contrast.segments.values()), result.level)
    if most < overall / 2:
        yield note(
            "skill-from-segments",
            "Most of its lead over guessing comes from telling the segments apart, and not the "
            f"rows within one (recall + specificity - 1 is {ratio(overall)} overall, but "
            f"{ratio(within)} within segments, and at most {ratio(most)}).",
        )
