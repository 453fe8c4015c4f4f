"""Segments in words, tables and charts. Of many, only those that matter are shown."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from numbers import Number
from operator import sub
from typing import NamedTuple

from .._inference.estimates import Estimates
from .._inference.segment_tests import Contrast, has_exact_test
from .._inputs.labels import Label
from .._metrics.metric import Metric
from .._numerics.formulas import divide
from .._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from .._render.figures import counted, fraction, listed, percent, ratio, span
from .._tasks.registry import task_of
from .._tasks.tables import (
    counts_cells,
    counts_header,
    describe_counts,
    describe_rows,
    describe_weights,
    weights_beside,
)
from ..findings import Finding, note, paragraphs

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
    task, level = task_of(confusion), percent(view.whole.settings.level)
    lines = [*((name_of(c), c, view.segments[c]) for c in shown), ("all rows", None, view.whole)]
    sizes = [[name, *task.segment_sizes(own.evidence.counts).values()] for name, _, own in lines]
    size_header = ["", *task.segment_sizes(confusion)]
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
            f"Shown are the {len(shown)} segments that differ most surely, or are largest; "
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
