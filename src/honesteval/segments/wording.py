"""Segments in words, tables and charts. Of many, only those that matter are shown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .._inference.estimates import Estimates
from .._inputs.labels import Label
from .._metrics.metric import Metric
from .._numerics.formulas import divide
from .._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from .._render.figures import counted, fraction, listed, percent, ratio, span
from .._tasks.registry import task_of
from .._tasks.tables import describe_rows, describe_weights
from ..findings import Finding, note, paragraphs

_MOST_SHOWN, _MOST_NAMED, _FEW_ROWS = 12, 4, 30


class View(NamedTuple):
    name: str
    whole: Estimates
    segments: Mapping[Label, Estimates]
    p_values: Mapping[tuple[Label, str], float]
    # The surest first.
    differs: Sequence[tuple[Label, str]]


def name_of(label: Label) -> str:
    return "(missing)" if label is None else str(label)


def gap_finding(view: View) -> Finding:
    # Of two segments, each is the other's rest, so one sentence tells both.
    tested = Counter(name for _, name in view.p_values)
    gaps: dict[object, tuple[Label, str]] = {}
    for label, name in view.differs:
        gaps.setdefault(name if tested[name] == 2 else (label, name), (label, name))
    named = []
    for label, name in list(gaps.values())[:_MOST_NAMED]:
        metric, own = view.whole.task[name], view.segments[label].evidence.counts
        whole = view.whole.evidence.counts
        rest = divide(*(a - b for a, b in zip(metric.fraction(whole), metric.fraction(own))))
        rest_rows = (a - b for a, b in zip(metric.fraction(whole.rows), metric.fraction(own.rows)))
        named.append(
            f"{metric.title} in {name_of(label)} is {ratio(metric.of_counts(own))} "
            f"({metric.counts_beside(own)}) against {ratio(rest)} ({fraction(*rest_rows)})"
        )
    more = len(gaps) - len(named)
    tail = f"; and {more:,} more in .differs" if more else ""
    return note("segment-gap", f"Beyond chance, and beside the rest: {'; '.join(named)}{tail}.")


def skill_finding(overall: float, within: float, most: float) -> Finding:
    return note(
        "skill-from-segments",
        f"Recall + specificity - 1 is {ratio(overall)} overall, but {ratio(within)} within "
        f"segments (at most {ratio(most)}). Most of the skill lies in telling the segments apart.",
    )


def _shown(view: View) -> list[Label]:
    """Those that differ, then the largest, in the segments' own order."""
    by_size = sorted(view.segments, key=lambda c: -view.segments[c].evidence.counts.rows.total)
    chosen = list(dict.fromkeys([*(label for label, _ in view.differs), *by_size]))[:_MOST_SHOWN]
    return [label for label in view.segments if label in chosen]


def _cells(view: View, label: Label, own: Estimates, metric: Metric) -> list[str]:
    found, confusion = own.measure(metric), own.evidence.counts
    mark = "*" if own is not view.whole and (label, metric.name) in view.differs else ""
    return [mark + ratio(found.value), metric.counts_beside(confusion), span(found.low, found.high)]


def blocks(view: View, findings: Sequence[Finding]) -> list[Block]:
    confusion, shown = view.whole.evidence.counts, _shown(view)
    task, level = task_of(confusion), percent(view.whole.settings.level)
    lines = [*((name_of(c), c, view.segments[c]) for c in shown), ("all rows", None, view.whole)]
    sizes = [[name, *task.segment_sizes(own.evidence.counts).values()] for name, _, own in lines]
    size_header = ["", *task.segment_sizes(confusion)]
    tables: list[Table] = []
    for metric in map(task.__getitem__, task.shown_by_segment):
        lead = sizes if not tables else [row[:1] for row in sizes]
        rows = [
            [*first, *_cells(view, label, own, metric)]
            for first, (_, label, own) in zip(lead, lines)
        ]
        tables.append(
            Table([*size_header[: len(lead[0])], metric.title, "counts", f"{level} interval"], rows)
        )
    tested = " or ".join(task[name].title for name in task.tested_by_segment)
    opening = (
        f"No segment is shown to differ from the rest on {tested}. That does not make them "
        f"equal: see the intervals."
    )
    if view.differs:
        count = len({label for label, _ in view.differs})
        opening = (
            f"{count:,} of {len(view.segments):,} segments {'differs' if count == 1 else 'differ'} "
            f"from the rest on {tested}, where marked *."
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
    if untested := [
        task[n].title for n in task.shown_by_segment if n not in task.tested_by_segment
    ]:
        names = listed(untested).capitalize()
        remarks.append(f"{names} move with the share of positives, so they are not tested.")
    for metric in map(task.__getitem__, task.tested_by_segment):
        sizes = {c: metric.fraction(view.segments[c].evidence.counts.rows)[1] for c in shown}
        if small := [name_of(label) for label in shown if sizes[label] < _FEW_ROWS]:
            remarks.append(
                f"{metric.title.capitalize()} rests on under {_FEW_ROWS} rows, so read only its "
                f"interval, for: {', '.join(small)}."
            )
    return remarks


def charts(view: View) -> list[Chart]:
    task, drawn = task_of(view.whole.evidence.counts), list[Chart]()
    for metric in map(task.__getitem__, task.tested_by_segment):
        rows, overall = [], [("all rows", view.whole.value(metric))]
        for label in _shown(view):
            own = view.segments[label]
            found, (value, counts, _) = own.measure(metric), _cells(view, label, own, metric)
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
                f"{metric.title.capitalize()} by segment",
                description,
                metric.title,
                "segment, with its interval",
                rows,
            )
        )
    return drawn
