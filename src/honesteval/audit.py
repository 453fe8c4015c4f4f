"""What each column achieves alone: the baseline that a model must beat, and where leaks show."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from ._metrics.catalogue import kind_of
from ._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ._render.figures import ratio, tally
from ._render.shown import Shown
from ._tasks.records import flat_record, raw_counts
from .counts.confusion import ConfusionCounts
from .findings import Finding, paragraphs

__all__ = ["Audit", "AuditedColumn"]

MOST_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class AuditedColumn:
    """A column's best `rule`, a "cut" or a "look-up", on rows that it was not fitted on."""

    name: Hashable
    rule: str
    roc_auc: float
    counts: ConfusionCounts


@dataclass(frozen=True, repr=False, kw_only=True)
class Audit(Shown):
    """`columns` are in order of ROC AUC, the best first. What is no table has none."""

    columns: tuple[AuditedColumn, ...]
    findings: tuple[Finding, ...]
    remarks: tuple[str, ...]

    def to_records(self) -> list[dict[str, Any]]:
        """One flat row for each column."""
        return [
            {"column": c.name, "rule": c.rule, "roc_auc": c.roc_auc, **flat_record(c.counts, None)}
            for c in self.columns
        ]

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [Heading("Audit: what each column achieves alone")]
        blocks += paragraphs(self.findings)
        if shown := self.columns[:MOST_SHOWN]:
            rows = [
                [str(c.name), c.rule, ratio(c.roc_auc), *map(tally, raw_counts(c.counts))]
                for c in shown
            ]
            blocks.append(
                Table(["", "rule", "ROC AUC", *kind_of(shown[0].counts).cell_names], rows)
            )
        return [*blocks, *map(Paragraph, self.remarks)]

    def _charts(self) -> list[Chart]:
        rows = [
            Range(str(c.name), ratio(auc := c.roc_auc), auc, auc, auc, [("chance", 0.5)])
            for c in self.columns[:MOST_SHOWN]
        ]
        description = "; ".join(f"{row.label} {row.caption}" for row in rows)
        return [Ranges("Each column alone", description, "ROC AUC", "column", rows)] if rows else []
