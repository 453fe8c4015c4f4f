"""For whom does the model work? A report on each segment, and which really differ."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from numbers import Number
from operator import sub
from typing import Any, Generic, NamedTuple, TypeVar

from .._assessment.assess import Assessment, assess
from .._assessment.estimates import Estimates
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
from .._assessment.task import task_of, value_of
from .._figures import counted, fraction, listed, percent, ratio, span, tally
from .._inputs.arguments import quote, quote_all
from .._inputs.labels import Label, clean
from .._stats.formulas import divide
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..counts import ConfusionCounts, Counts
from ..errors import InputError, UnknownName
from ..findings import Finding, inherited, note, paragraphs
from ..intervals import Estimate, estimate
from ..result import Key, Result, flat_estimate, jsonable
from ..scores.scored_rows import Subsets
from .segment_tests import (
    Contrast,
    differing,
    divide_rows,
    gap_of,
    has_exact_test,
    rests_of,
    youden_within,
)

_Report = TypeVar("_Report")


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Segments(Result, Generic[_Report]):
    """What `by` returns. `segments["north"]` is a `Report`, and iterating gives the labels.

    They are sorted, or in an ordered Categorical's order. Rows with no value are the segment
    `None`. Each report keeps a goal such as `MinRecall`, but not the budget of `MaxFlagged`.

    Attributes:
        differs: The (segment, metric) pairs that are shown to differ, the surest first.
        p_values: For each pair that was tested, with Holm's correction.
        against: The segment that the others were set against, or None for the rest of the rows.
        findings: Notes on the differences, and the warnings of the result that it came from.
    """

    differs: tuple[tuple[Label, str], ...]
    findings: tuple[Finding, ...]
    _view: View
    _make_report: Callable[..., _Report]

    def __getitem__(self, segment: Label) -> _Report:
        label = _read_segment(segment, self._view.segments)
        own, name = self._view.segments[label], name_of(label)
        noted = inherited(self.findings)
        assessed = assess(own.evidence, own.settings, name, noted, is_segment=True)
        return self._make_report(**vars(assessed))

    def __iter__(self) -> Iterator[Label]:
        return iter(self._view.segments)

    def __len__(self) -> int:
        return len(self._view.segments)

    def keys(self) -> list[Label]:
        """The segments' labels.

        Returns:
            A list, in order, with any `None` last.

        >>> import honesteval as he
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> found.keys()
        ['a', 'b']
        """
        return list(self)

    def items(self) -> list[tuple[Label, _Report]]:
        """Every segment's report.

        Returns:
            A list of (label, `Report`), in order.

        >>> import honesteval as he
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> [(label, own["recall"].value) for label, own in found.items()]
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
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> found.get("c") is None
        True
        """
        try:
            return self[segment]
        except UnknownName:
            return default

    @property
    def p_values(self) -> dict[tuple[Label, str], float]:
        """For each (segment, metric) that was tested, with Holm's correction."""
        return dict(self._view.p_values)

    def gap(self, name: str | Metric) -> Estimate:
        """A metric's highest value less its lowest. The interval allows for picking those.

        Args:
            name: The metric's name or object.

        Returns:
            An `Estimate`, which is nan unless two segments have the metric.

        >>> import honesteval as he
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> found.gap("recall").value
        1.0
        """
        whole, segments = self._view.whole, list(self._view.segments.values())
        value, limits = gap_of(whole.metric(name), segments, whole.settings.level)
        return estimate(value, limits, whole.settings.level, "all pairs of segments together")

    def _methods(self) -> list[str]:
        view, whole = self._view, self._view.whole
        rows = describe_rows(whole.evidence.counts)
        sentences = [
            f"The {rows} were divided into {counted(len(self), 'segment')} with honesteval.",
            *interval_sentences(whole, view.shown),
        ]
        exact = [metric.title for metric in view.tested if has_exact_test(metric)]
        others = [metric.title for metric in view.tested if not has_exact_test(metric)]
        tests = [f"on {listed(exact)} by Fisher's exact test (1935)"] if exact else []
        if others:
            tests.append(f"on {listed(others)} by Zou and Donner's sum of margins (2008)")
        sentences.append(
            f"Each segment was set against {view.rival_name} {' and '.join(tests)}, "
            "two-sided, with Holm's correction (1979) over all those tests."
        )
        if exact and (whole.evidence.counts.is_weighted or whole.evidence.is_grouped):
            sentences.append("We adapt Fisher's test by taking each count as a Gamma.")
        if others and self.against is None and len(self) > 2:
            sentences.append(
                "In the sum of margins, a segment of up to a tenth of the rows was set against "
                "all of them."
            )
        return sentences

    @property
    def against(self) -> Label:
        return self._view.contrast.against

    def to_flat(self, prefix: str = "") -> dict[str, float]:
        """Every figure as a float, for an experiment tracker.

        Args:
            prefix: Put before every name.

        Returns:
            `<segment>_<metric>` with its `_low` and `_high`, and each segment's counts.

        >>> import honesteval as he
        >>> he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by("a a b b".split()).to_flat()["a_recall"]
        1.0
        """
        shown: list[tuple[Key, Estimate]] = []
        counts: list[tuple[Key, float]] = []
        for label, segment in self._view.segments.items():
            name = name_of(label)
            shown += [((name, metric.name), segment.measure(metric)) for metric in self._view.shown]
            counts += [
                ((name, cell), n) for cell, n in flat_counts(segment.evidence.counts).items()
            ]
        return self._output().flat(shown, counts, prefix)

    def to_records(self) -> list[dict[str, Any]]:
        """Every segment, for a data frame or a CSV file.

        Returns:
            One flat dict for each segment and metric, with its estimate, p-value and counts.

        >>> import honesteval as he
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> [own["value"] for own in found.to_records() if own["metric"] == "recall"]
        [1.0, 0.0]
        """
        metrics, p_values = {metric.name: metric for metric in self._view.shown}, self.p_values
        return [
            {
                "segment": label if isinstance(label, (int, float, type(None))) else str(label),
                "metric": name,
            }
            | flat_estimate(own.measure(metric))
            | {"p_value": p_values.get((label, name)), "differs": (label, name) in self.differs}
            | flat_counts(own.evidence.counts)
            for label, own in self._view.segments.items()
            for name, metric in metrics.items()
        ]

    def to_dict(self) -> dict[str, Any]:
        """Every figure, as strict JSON.

        Returns:
            The records and the findings.

        >>> import honesteval as he
        >>> found = he.evaluate([1, 0, 1, 0], [1, 0, 0, 0]).by(["a", "a", "b", "b"])
        >>> list(found.to_dict())
        ['kind', 'segments', 'findings']
        """
        data: dict[str, Any] = {"kind": "segments", "segments": self.to_records()}
        data |= {} if self.against is None else {"against": name_of(self.against)}
        return dict(jsonable(data | {"findings": list(map(asdict, self.findings))}))

    def _bad_news(self) -> Iterator[str]:
        if self.differs:
            yield "The model is shown to do better in some segments than in others."

    def _key(self) -> tuple[object, ...]:
        return (repr(self.to_dict()),)

    def _blocks(self) -> list[Block]:
        return blocks(self._view, self.findings)

    def _charts(self) -> list[Chart]:
        return charts(self._view)


def segments_of(
    result: Assessment,
    column: Any,
    make_report: Callable[..., _Report],
    metrics: Iterable[str | Metric] | None,
    against: Label,
) -> Segments[_Report]:
    whole, members = result.estimates, divide_rows(result.estimates.evidence, column)
    shown, tested = _read_metrics(metrics, whole)
    against = against if against is None else _read_segment(against, members)
    settings, subsets = whole.settings, Subsets(whole.evidence)
    settings = settings._replace(goal=settings.goal and settings.goal.for_segment())
    segments = {label: Estimates(subsets.take(own), settings) for label, own in members.items()}
    needs_rests = against is None and not all(map(has_exact_test, tested))
    rests = rests_of(subsets, members) if needs_rests else {}
    contrast = Contrast(
        whole, segments, against, {label: Estimates(own, settings) for label, own in rests.items()}
    )
    p_values = differing(contrast, tested)
    differs = sorted(
        (key for key, p in p_values.items() if p <= 1 - result.level), key=p_values.__getitem__
    )
    view = View(result.name, contrast, shown, tested, p_values, differs)
    found = [*inherited(result.findings), *([gap_finding(view)] if differs else [])]
    if result.verdict.has_skill and isinstance(result.counts, Counts):
        overall = value_of("youden", result.counts)
        within, most = youden_within([*segments.values()], result.level)
        found += [skill_finding(overall, within, most)] if most < overall / 2 else []
    return Segments(
        differs=tuple(differs), findings=tuple(found), _view=view, _make_report=make_report
    )


def _read_metrics(metrics: Any, whole: Estimates) -> tuple[list[Metric], list[Metric]]:
    """Those to show, and those to test."""
    if metrics is None:
        shown = [*whole.task.shown_by_segment, *(["cost"] if whole.settings.costs else [])]
        tested = whole.task.tested_by_segment
        return list(map(whole.metric, shown)), list(map(whole.metric, tested))
    names = [metrics] if isinstance(metrics, str) or not isinstance(metrics, Iterable) else metrics
    if not (chosen := list({own.name: own for own in map(whole.metric, names)}.values())):
        raise InputError("metrics is empty. Name at least one, such as ['recall'].")
    return chosen, chosen


def _read_segment(segment: Label, labels: Collection[Label]) -> Label:
    """A month or a date may also be given as it prints."""
    if (label := clean(segment)) in labels:
        return label
    for known in labels:
        if known is not None and label in (str(known), str(known).removesuffix(" 00:00:00")):
            return known
    raise UnknownName(f"There is no segment {quote(segment)}; choose from {quote_all(labels)}.")


_MOST_SHOWN, _MOST_IN_ORDER, _MOST_NAMED, _FEW_ROWS = 12, 36, 4, 30
# How dates, months, weeks and quarters begin, as in 2026-01, 2026-W05 and 2026Q1.
_ISO_PERIOD = re.compile(r"\d{4}(-\d\d|-?[WQ]\d|$)")


class View(NamedTuple):
    name: str
    contrast: Contrast
    shown: Sequence[Metric]
    tested: Sequence[Metric]
    p_values: Mapping[tuple[Label, str], float]
    # The surest first.
    differs: Sequence[tuple[Label, str]]

    @property
    def whole(self) -> Estimates:
        return self.contrast.whole

    @property
    def segments(self) -> Mapping[Label, Estimates]:
        return self.contrast.segments

    @property
    def rival_name(self) -> str:
        return "the rest" if self.contrast.against is None else name_of(self.contrast.against)


def capitalised(title: str) -> str:
    return title[0].upper() + title[1:]


def name_of(label: Label) -> str:
    return "(missing)" if label is None else str(label)


def gap_finding(view: View) -> Finding:
    # Of two segments, each is the other's rest, so one sentence tells both.
    tested = Counter(name for _, name in view.p_values if view.contrast.against is None)
    gaps: dict[object, tuple[Label, str]] = {}
    for label, name in view.differs:
        gaps.setdefault(name if tested[name] == 2 else (label, name), (label, name))
    named, metrics = [], {metric.name: metric for metric in view.tested}
    for label, name in list(gaps.values())[:_MOST_NAMED]:
        metric, own = metrics[name], view.segments[label]
        named.append(
            f"{metric.title} in {name_of(label)} is {_figure(metric, own)} against "
            f"{_rival_figure(view, metric, label)}"
        )
    more = len(gaps) - len(named)
    tail = f"; and {more:,} more in .differs" if more else ""
    return note(
        "segment-gap", f"Beyond chance, and beside {view.rival_name}: {'; '.join(named)}{tail}."
    )


def _figure(metric: Metric, own: Estimates) -> str:
    return f"{ratio(own.value(metric))} ({describe_counts(metric, own.evidence.counts)})"


def _rival_figure(view: View, metric: Metric, label: Label) -> str:
    if view.contrast.against is not None or not has_exact_test(metric):
        rival = view.contrast.rival(label)
        return _figure(metric, rival) + (" in all rows" if rival is view.whole else "")
    whole, own = view.whole.evidence.counts, view.segments[label].evidence.counts
    rest = list(map(sub, metric.fraction(whole), metric.fraction(own)))
    rows = fraction(*map(sub, metric.fraction(whole.rows), metric.fraction(own.rows)))
    behind = f"{fraction(*rest)} by weight, {rows} unweighted" if whole.is_weighted else rows
    return f"{ratio(divide(*rest))} ({behind})"


def skill_finding(overall: float, within: float, most: float) -> Finding:
    return note(
        "skill-from-segments",
        f"Recall + specificity - 1 is {ratio(overall)} overall, but {ratio(within)} within "
        f"segments (at most {ratio(most)}). Most of the skill lies in telling the segments apart.",
    )


def _shown(view: View) -> list[Label]:
    """A series whole. Otherwise those that differ, then the largest, in their own order."""
    labels = list(view.segments)
    is_series = all(c is None or isinstance(c, Number) or _ISO_PERIOD.match(str(c)) for c in labels)
    if is_series and len(labels) <= _MOST_IN_ORDER:
        return labels
    by_size = sorted(labels, key=lambda c: -view.segments[c].evidence.counts.rows.total)
    first = [] if view.contrast.against is None else [view.contrast.against]
    ranked = [*first, *(label for label, _ in view.differs), *by_size]
    chosen = list(dict.fromkeys(ranked))[:_MOST_SHOWN]
    return [label for label in labels if label in chosen]


def _cells(view: View, label: Label, own: Estimates, metric: Metric) -> list[str]:
    found, confusion = own.measure(metric), own.evidence.counts
    mark = "*" if own is not view.whole and (label, metric.name) in view.differs else ""
    behind = counts_cells(metric, confusion, view.whole.evidence.counts)
    return [mark + ratio(found.value), *behind, span(found.low, found.high)]


def blocks(view: View, findings: Sequence[Finding]) -> list[Block]:
    confusion, shown = view.whole.evidence.counts, _shown(view)
    level = percent(view.whole.settings.level)
    lines = [*((name_of(c), c, view.segments[c]) for c in shown), ("all rows", None, view.whole)]
    sizes = [[name, *_sizes_shown(own.evidence.counts).values()] for name, _, own in lines]
    size_header = ["", *_sizes_shown(confusion)]
    tables: list[Table] = []
    for metric in view.shown:
        lead = sizes if not tables else [row[:1] for row in sizes]
        rows = [
            [*first, *_cells(view, label, own, metric)]
            for first, (_, label, own) in zip(lead, lines)
        ]
        header = [*size_header[: len(lead[0])], metric.title]
        header += [f"its {name}" if name in header else name for name in counts_header(confusion)]
        tables.append(Table([*header, f"{level} interval"], rows))
    titles = [metric.title for metric in view.tested]
    tested = " or ".join(filter(None, [", ".join(titles[:-1]), titles[-1]]))
    opening = (
        f"No segment is shown to differ from {view.rival_name} on {tested}. That does not make "
        "them equal: see the intervals."
    )
    if view.differs:
        count = len({label for label, _ in view.differs})
        opening = (
            f"{count:,} of {len(view.segments):,} segments {'differs' if count == 1 else 'differ'} "
            f"from {view.rival_name} on {tested}, where marked *."
        )
    return [
        Heading(
            f"{view.name} in {counted(len(view.segments), 'segment')}: {describe_rows(confusion)}"
        ),
        Paragraph(opening),
        *paragraphs(findings),
        *tables,
        *(Paragraph(remark) for remark in [" ".join(_remarks(view, shown))] if remark),
    ]


def _remarks(view: View, shown: Sequence[Label]) -> list[str]:
    confusion = view.whole.evidence.counts
    task, remarks = task_of(confusion), describe_weights(confusion)
    if len(shown) < len(view.segments):
        remarks.append(
            f"Result are the {len(shown)} segments that differ most surely, or are largest; "
            "to_records() has all."
        )
    tested = {metric.name for metric in view.tested}
    if untested := [metric.title for metric in view.shown if metric.name not in tested]:
        move, they = ("moves", "it is") if len(untested) == 1 else ("move", "they are")
        remarks.append(
            f"{capitalised(listed(untested))} {move} with the class shares, so {they} not tested."
        )
    if tested - {*task.tested_by_segment, "balanced_accuracy", "roc_auc"}:
        remarks.append("A segment can differ just because its mix of classes does.")
    for metric in filter(has_exact_test, view.tested):
        sizes = {c: metric.fraction(view.segments[c].evidence.counts.rows)[1] for c in shown}
        if small := [name_of(label) for label in shown if sizes[label] < _FEW_ROWS]:
            remarks.append(
                f"{capitalised(metric.title)} rests on under {_FEW_ROWS} rows, so read only its "
                f"interval, for: {', '.join(small)}."
            )
    return remarks


def charts(view: View) -> list[Chart]:
    drawn, against = list[Chart](), view.contrast.against
    costs = [metric for metric in view.shown if metric.name == "cost"]
    for metric in {metric.name: metric for metric in (*view.tested, *costs)}.values():
        rows, overall = [], [("all rows", view.whole.value(metric))]
        if against is not None:
            overall = [(view.rival_name, view.segments[against].value(metric))]
        for label in _shown(view):
            own = view.segments[label]
            found, (value, counts, *_) = own.measure(metric), _cells(view, label, own, metric)
            if weights := weights_beside(metric, own.evidence.counts):
                counts = f"{weights} by weight"
            rows.append(
                Range(
                    name_of(label),
                    f"{value} ({counts})",
                    found.value,
                    found.low,
                    found.high,
                    overall,
                )
            )
        description = "; ".join(f"{row.label} {row.caption}" for row in rows)
        drawn.append(
            Ranges(
                f"{capitalised(metric.title)} by segment",
                description,
                metric.title,
                "segment, with its interval",
                rows,
            )
        )
    return drawn


def _sizes_shown(counts: ConfusionCounts) -> dict[str, str]:
    """The columns that say how large a segment is."""
    sizes = {"rows": tally(counts.rows.total)}
    if isinstance(counts, Counts):
        sizes["positive"] = tally(counts.rows.positives)
        sizes["share"] = ratio(counts.positives / counts.total)
    return sizes
