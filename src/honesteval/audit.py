"""What each column achieves alone: the baseline that a model must beat, and where leaks show."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Any

from ._core.catalogue import kind_of, value_of
from ._core.predictions import Predictions
from ._core.records import flat_record, raw_counts
from ._core.task import Task
from ._inputs.arguments import quote
from ._protocol.one_column import Sample, Trial
from ._protocol.setup import Setup
from ._render import Shown
from ._render.blocks import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ._render.figures import counted, ratio, tally
from .counts import ConfusionMatrix, Counts, Outcome
from .findings import Finding, paragraphs, warning

__all__ = ["Audit", "AuditedColumn"]

_LEAKY_AUC = 0.995
_LEAST_ROWS = 20
_MOST_SHOWN = 10


@dataclass(frozen=True, kw_only=True)
class AuditedColumn:
    """A column's best `rule`, a "cut" or a "look-up", on rows that it was not fitted on."""

    name: Hashable
    rule: str
    roc_auc: float
    counts: Outcome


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
        if shown := self.columns[:_MOST_SHOWN]:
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
            for c in self.columns[:_MOST_SHOWN]
        ]
        description = "; ".join(f"{row.label} {row.caption}" for row in rows)
        return [Ranges("Each column alone", description, "ROC AUC", "column", rows)] if rows else []


def audit_rows(setup: Setup, rows: Sequence[int], models: Mapping[str, Predictions]) -> Audit:
    """Audit these ascending rows. `models` holds each model's answers on the validation rows."""
    truth = setup.rows.truth
    sample = Sample(setup.X, truth, rows, setup.rows.groups)
    trials = sample.best_trials()
    remarks = ["X is no table of numbers or text, so it has no columns to try."]
    if trials:
        read = counted(len(sample.rows), "row")
        if len(sample.rows) < len(rows):
            read += f", sampled evenly by class from {len(rows):,}"
        remarks = [f"Each rule is judged on rows that it was not fitted on, over {read}."]
        if len(trials) < len(sample.names):
            remarks.append(
                f"Of {len(sample.names):,} columns, the {len(trials)} fullest are tried."
            )
        if len(trials) > _MOST_SHOWN:
            remarks.append(f"These are the best of {len(trials):,} columns; to_records() has all.")
        remarks += _against_models(sample, trials[0], models, setup.task)
    sizes = Counter(sample.truth)
    has_enough = len(sizes) > 1 and min(sizes.values()) >= _LEAST_ROWS
    runs = zip(range(len(sizes) + 1), groupby(map(truth.__getitem__, rows)))
    if min(sizes.values()) >= 5 and len(list(runs)) == len(sizes):
        remarks.append(
            "The rows are sorted by class, so a row number or an id given in order would give "
            "the label away. Keep such columns out, and never split by position."
        )
    columns = tuple(
        AuditedColumn(
            name=t.name, rule=t.kind, roc_auc=t.roc_auc, counts=_outcome(t.pairs, setup.task)
        )
        for t in trials
    )
    leaky = [column for column in columns if column.roc_auc >= _LEAKY_AUC and has_enough]
    return Audit(columns=columns, findings=_leaky_column(leaky), remarks=tuple(remarks))


def _outcome(pairs: Counter[tuple[int, int]], task: Task) -> Outcome:
    if task.is_binary:
        return Counts(tp=pairs[1, 1], fp=pairs[0, 1], fn=pairs[1, 0], tn=pairs[0, 0])
    cells = {(task.classes[true], task.classes[said]): n for (true, said), n in pairs.items()}
    return ConfusionMatrix(cells, labels=task.classes)


def _leaky_column(leaky: Sequence[AuditedColumn]) -> tuple[Finding, ...]:
    if not leaky:
        return ()
    others = ", ".join(quote(column.name) for column in leaky[1:_MOST_SHOWN])
    message = (
        f"The column {quote(leaky[0].name)} alone has ROC AUC {ratio(leaky[0].roc_auc)}"
        f"{f' (and {_LEAKY_AUC} or more: {others})' if others else ''}. If it is made from the "
        "label, or known only after the outcome, drop it. If not, it needs no model."
    )
    return (warning("leaky-column", message),)


def _against_models(
    sample: Sample, best: Trial, models: Mapping[str, Predictions], task: Task
) -> list[str]:
    """Set each model against the best column, on the same validation rows."""
    if not models:
        return []
    place = {row: n for n, row in enumerate(next(iter(models.values())).positions)}
    fold = [row in place for row in sample.rows]
    auc, pairs = sample.held_out(best.learn, sample.column(best.position), [fold])
    if len({true for true, _ in pairs}) < 2:
        return []
    remarks, which = [], "validation" if sum(fold) == len(place) else "sampled validation"
    for name, answered in models.items():
        shared = answered.take([place[row] for row in sample.rows if row in place])
        shared = replace(shared, weights=None, prevalence=None)  # as the column is judged
        if shared.scores is None:
            title, outcomes = "balanced accuracy", (shared.outcome, _outcome(pairs, task))
            model, column = (value_of("balanced_accuracy", outcome) for outcome in outcomes)
        else:
            title, model, column = "ROC AUC", shared.scored.roc_auc, auc
        verb = "is ahead of" if round(model, 3) > round(column, 3) else "does not beat"
        remarks.append(
            f"On the {which} rows, {name} {verb} "
            f"the column {quote(best.name)} alone: {title} {ratio(model)} against {ratio(column)}."
        )
    return remarks
