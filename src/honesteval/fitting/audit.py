"""What each column achieves alone: the baseline that a model must beat, and where leaks show."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any, Literal

from .._assessment.tables import flat_record, raw_counts
from .._assessment.task import task_of
from .._figures import ratio, tally
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..counts import ConfusionCounts
from ..findings import Finding, paragraphs
from ..result import Result

MOST_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class AuditedColumn:
    """One column's best rule, judged on rows that the rule was not fitted on.

    Attributes:
        name: The column's name, or its position where columns have no names.
        rule: "cut" for thresholds on numbers, dates or durations, or "look-up" for a table
            from each value to a class.
        roc_auc: The rule's ROC AUC over five folds; above two classes, the mean over the classes.
        counts: The rule's confusion counts on those rows.

    >>> from honesteval import Study
    >>> rows = [{"status": status} for status in ["open", "closed"] * 50]
    >>> column = Study(rows, [0, 1] * 50).audit().columns[0]
    >>> column.name, column.rule, column.roc_auc
    ('status', 'look-up', 1.0)
    """

    name: Hashable
    rule: Literal["cut", "look-up"]
    roc_auc: float
    counts: ConfusionCounts


@dataclass(frozen=True, repr=False, kw_only=True)
class Audit(Result):
    """What each column achieves alone, as `Study.audit` returns it.

    Attributes:
        columns: The columns that were tried, the highest ROC AUC first. X that is no table,
            such as texts or images, has none.
        findings: A `leaky-column` warning if one column alone nearly gives the label.
        remarks: The sentences printed under the table.
        untried: The names of the columns that have no figure: free text, ids that are not
            numbers, empty columns, and all but the 300 fullest of a sparse matrix.

    >>> from honesteval import Study
    >>> rows = [{"fee": n % 2 * 9.5, "id": f"c{n}"} for n in range(100)]
    >>> audit = Study(rows, [0, 1] * 50).audit()
    >>> audit.columns[0].name, audit.findings[0].code, audit.untried
    ('fee', 'leaky-column', ('id',))
    """

    columns: tuple[AuditedColumn, ...]
    findings: tuple[Finding, ...]
    remarks: tuple[str, ...]
    untried: tuple[Hashable, ...] = ()

    def to_records(self) -> list[dict[str, Any]]:
        """The table as plain data.

        Returns:
            One dict for each column that was tried: its name, rule, ROC AUC and counts.

        >>> from honesteval import Study
        >>> Study([[0], [1]] * 50, [0, 1] * 50).audit().to_records()[0]["roc_auc"]
        1.0
        """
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
                Table(["", "rule", "ROC AUC", *task_of(shown[0].counts).cell_names], rows)
            )
        return [*blocks, *map(Paragraph, self.remarks)]

    def _charts(self) -> list[Chart]:
        rows = [
            Range(str(c.name), ratio(auc := c.roc_auc), auc, auc, auc, [("chance", 0.5)])
            for c in self.columns[:MOST_SHOWN]
        ]
        description = "; ".join(f"{row.label} {row.caption}" for row in rows)
        return [Ranges("Each column alone", description, "ROC AUC", "column", rows)] if rows else []
