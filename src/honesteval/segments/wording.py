"""Segments in words, tables and charts. Of many, only those that matter are shown."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from .._inference.estimates import Estimates
from .._inputs.labels import Label
from .._metrics.catalogue import kind_of
from .._metrics.metric import Metric
from .._numerics.formulas import divide
from .._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from .._render.figures import counted, fraction, percent, ratio, span, tally
from .._tasks.tables import counts_behind, describe_rows, describe_weights
from ..counts import Counts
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
        metric, own = view.whole.metric(name), view.segments[label].evidence.counts
        whole = view.whole.evidence.counts
        rest = divide(*(a - b for a, b in zip(metric.fraction(whole), metric.fraction(own))))
        rest_rows = (a - b for a, b in zip(metric.fraction(whole.rows), metric.fraction(own.rows)))
        named.append(
            f"{metric.title} in {name_of(label)} is {ratio(metric.value(own))} "
            f"({counts_behind(metric, own)}) against {ratio(rest)} ({fraction(*rest_rows)})"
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
    return [
        mark + ratio(found.value),
        counts_behind(metric, confusion),
        span(found.low, found.high),
    ]


def blocks(view: View, findings: Sequence[Finding]) -> list[Block]:
    confusion, shown = view.whole.evidence.counts, _shown(view)
    kind, level = kind_of(confusion), percent(view.whole.settings.level)
    lines = [*((name_of(c), c, view.segments[c]) for c in shown), ("all rows", None, view.whole)]
    sizes = []
    for name, _, own in lines:
        counts, raw = own.evidence.counts, own.evidence.counts.rows
        shares = (
            [tally(raw.positives), ratio(counts.positives / counts.total)]
            if isinstance(counts, Counts) and isinstance(raw, Counts)
            else []
        )
        sizes.append([name, tally(raw.total), *shares])
    size_header = ["", "rows", *(["positive", "share"] if isinstance(confusion, Counts) else [])]
    tables: list[Table] = []
    for metric in map(kind.__getitem__, kind.shown_by_segment):
        lead = sizes if not tables else [row[:1] for row in sizes]
        rows = [
            [*first, *_cells(view, label, own, metric)]
            for first, (_, label, own) in zip(lead, lines)
        ]
        tables.append(
            Table([*size_header[: len(lead[0])], metric.title, "counts", f"{level} interval"], rows)
        )
    tested = " or ".join(kind[name].title for name in kind.tested_by_segment)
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
    kind, remarks = kind_of(confusion), describe_weights(confusion)
    if len(shown) < len(view.segments):
        remarks.append(
            f"Shown are the {len(shown)} segments that differ most surely, or are largest; "
            "to_records() has all."
        )
    if isinstance(confusion, Counts):
        remarks.append(
            "Precision and accuracy move with the share of positives, so they are not tested."
        )
    for metric in map(kind.__getitem__, kind.tested_by_segment):
        sizes = {c: metric.fraction(view.segments[c].evidence.counts.rows)[1] for c in shown}
        if small := [name_of(label) for label in shown if sizes[label] < _FEW_ROWS]:
            remarks.append(
                f"{metric.title.capitalize()} rests on under {_FEW_ROWS} rows, so read only its "
                f"interval, for: {', '.join(small)}."
            )
    return remarks


def charts(view: View) -> list[Chart]:
    kind, drawn = kind_of(view.whole.evidence.counts), list[Chart]()
    for metric in map(kind.__getitem__, kind.tested_by_segment):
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
