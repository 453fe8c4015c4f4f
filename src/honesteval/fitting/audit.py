"""What each column achieves alone: the baseline that a model must beat, and where leaks show."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, groupby
from math import inf
from operator import eq
from typing import Any, Literal

from .._assessment.evidence import Evidence
from .._assessment.rows import Classes, Predictions
from .._assessment.tables import flat_record, raw_counts
from .._assessment.task import task_of, value_of
from .._figures import counted, listed, ratio, tally
from .._inputs.arguments import quote, quote_all
from .._inputs.frames import take_rows
from .._inputs.labels import pack
from .._inputs.tables import read_column
from .._stats.assignment import stream
from .._text import Block, Chart, Heading, Paragraph, Range, Ranges, Table
from ..counts import ConfusionCounts
from ..findings import Finding, note, paragraphs, warning
from ..result import Result
from ..scores.scored_rows import scored_of
from ..scores.vectors import mean_of
from .one_column import ColumnTrial, Sample, as_number, audited_columns
from .samples import for_reading, holds_images, out_of, sample
from .setup import Setup
from .texts import MOST_COMPARED, NearCopies, read_texts, text_columns

_MOST_SHOWN = 10
_LEAKY_AUC, _TOO_GOOD_AUC = 0.995, 0.999
# The rows that every class needs for a warning on a column, and for a note on a flawless model.
_LEAST_ROWS, _TOO_GOOD_ROWS = 20, 30
# The quick search for suspect columns reads about this many rows.
_SCREENED_ROWS = 300
_LEAST_TIES = 3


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


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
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
        if shown := self.columns[:_MOST_SHOWN]:
            best, task = shown[0], task_of(shown[0].counts)
            answer = (
                f"The best column alone is {quote(best.name)}: {task.achieves(best.counts)} "
                f"(ROC AUC {ratio(best.roc_auc)}, where guessing gets 0.5)."
            )
            blocks += [] if self.findings else [Paragraph(answer)]
            rows = [
                [str(c.name), c.rule, ratio(c.roc_auc), *map(tally, raw_counts(c.counts))]
                for c in shown
            ]
            blocks.append(Table(["", "rule", "ROC AUC", *task.cell_names], rows))
        return [*blocks, *map(Paragraph, self.remarks)]

    def _charts(self) -> list[Chart]:
        rows = [
            Range(str(c.name), ratio(auc := c.roc_auc), auc, auc, auc, [("guessing", 0.5)])
            for c in self.columns[:_MOST_SHOWN]
        ]
        description = "; ".join(f"{row.label} {row.caption}" for row in rows)
        return [Ranges("Each column alone", description, "ROC AUC", "column", rows)] if rows else []


def audit_rows(setup: Setup, rows: Sequence[int], models: Mapping[str, Predictions]) -> Audit:
    """Audit these ascending rows. `models` holds each model's validation predictions."""
    truth = setup.rows.truth
    sample = Sample(setup.X, truth, rows, setup.rows.groups)
    attempts = sample.best_trials()
    trials = [trial for trial in attempts if not trial.obstacle]
    remarks = []
    if trials:
        read = counted(len(sample.rows), "row")
        if len(sample.rows) < len(rows):
            read += f", sampled evenly by class from {len(rows):,}"
        remarks.append(
            "A cut divides a column's numbers, and a look-up gives each value a class. Each rule "
            f"is judged on rows that it was not fitted on, over {read}."
        )
        if len(trials) > _MOST_SHOWN:
            remarks.append(f"These are the best of {len(trials):,} columns; to_records() has all.")
        remarks += _against_models(sample, trials[0], models, setup.classes)
    remarks += _on_untried(attempts, len(sample.names))
    remarks += _on_texts(setup.X, rows, is_table=bool(sample.names))
    sizes = Counter(sample.truth)
    runs = zip(range(len(sizes) + 1), groupby(map(truth.__getitem__, rows)))
    if min(sizes.values()) >= 5 and len(list(runs)) == len(sizes):
        remarks.append(
            "The rows are sorted by class, so a row number or an id given in order would give "
            "the label away. Keep such columns out, and never split by position."
        )
    columns = tuple(
        AuditedColumn(
            name=t.name,
            rule=t.learner.kind,
            roc_auc=t.roc_auc,
            counts=_confusion(t.pairs, setup.classes),
        )
        for t in trials
    )
    tried = {trial.position for trial in trials}
    return Audit(
        columns=columns,
        findings=_leaky_column(trials) if _has_enough(sizes.values()) else (),
        remarks=tuple(remarks),
        untried=tuple(name for position, name in enumerate(sample.names) if position not in tried),
    )


def too_good(
    evidence: Evidence, setup: Setup, rows: Sequence[int], *, is_kernel: bool
) -> list[Finding]:
    """The warnings of an audit of `rows`, and a note if the model is all but flawless.

    The columns of a kernel are no features, and are not audited.
    """
    auc = mean_of(fold.roc_auc for fold in evidence.scored)
    is_flawless = all(all(map(eq, part.truth, part.predicted or ())) for part in evidence.parts)
    if not ((auc >= _TOO_GOOD_AUC or is_flawless) and _has_enough_test_rows(evidence)):
        return [] if is_kernel else list(_screened_findings(setup, rows))
    audited = None if is_kernel else audit_rows(setup, rows, {})
    opening = "The model makes no error"
    if not is_flawless:
        opening = f"The model ranks the rows almost perfectly (ROC AUC {ratio(auc)})"
    if audited and audited.findings:
        return [*audited.findings, note("too-good", f"{opening}, as the leaky column would allow.")]
    result = "X has no columns to audit."
    if audited and audited.columns:
        best = audited.columns[0]
        result = f"The best column alone is {quote(best.name)} (ROC AUC {ratio(best.roc_auc)})."
    message = (
        f"{opening}, which can mean a leak. {result} Check that all of X is known before the "
        "outcome."
    )
    return [note("too-good", message)]


def _has_enough_test_rows(evidence: Evidence) -> bool:
    sizes = Counter(chain.from_iterable(part.truth for part in evidence.parts))
    return len(sizes) > 1 and min(sizes.values()) >= _TOO_GOOD_ROWS * evidence.repeats


def _screened_findings(setup: Setup, rows: Sequence[int]) -> tuple[Finding, ...]:
    """The findings of an audit of these rows, at the cost of trying the suspect columns only."""
    by_class = setup.by_class(rows)
    has_enough = _has_enough(list(map(len, by_class.values())))
    if not (suspects := has_enough and set(_suspect_columns(setup.X, by_class))):
        return ()
    sample = Sample(setup.X, setup.rows.truth, rows, setup.rows.groups)
    return _leaky_column(sample.best_trials(suspects))


def _has_enough(class_sizes: Collection[int]) -> bool:
    return len(class_sizes) > 1 and min(class_sizes) >= _LEAST_ROWS


def _on_untried(attempts: Sequence[ColumnTrial], columns: int) -> list[str]:
    names = defaultdict(list)
    for trial in sorted(attempts, key=lambda trial: trial.position):
        if trial.obstacle:
            names[trial.obstacle].append(trial.name)
    remarks = [f"Not tried, as {why}: {quote_all(untried)}." for why, untried in names.items()]
    if len(attempts) < columns:
        remarks.append(f"Of {columns:,} columns, only the {len(attempts)} fullest are tried.")
    return remarks


def _on_texts(X: Any, rows: Sequence[int], *, is_table: bool) -> list[str]:
    columns = text_columns(X)
    if not columns:
        return [] if is_table else ["X is no table, so it has no columns to try."]
    texts = read_texts(take_rows(X, rows), columns)
    copied = NearCopies(texts, most=MOST_COMPARED).count_copied()
    opening = "X is texts and no table, so it has no columns to try."
    if is_table:
        opening = f"There is free text in {quote_all([name for _, name in columns])}."
    return [
        f"{opening} The audit does not look for words that give the label away, but it searches "
        f"for near-copies: {out_of(copied, len(rows))} rows copy or nearly copy the text of "
        "another. The test report says whether such copies make the figures too good."
    ]


def _confusion(pairs: Counter[tuple[int, int]], classes: Classes) -> ConfusionCounts:
    rows = list(pairs.elements())
    truth, predicted = (pack((row[n] for row in rows), len(classes.labels) + 1) for n in (0, 1))
    return replace(classes, is_declared=True).tally(truth, predicted, None)


def _leaky_column(trials: Sequence[ColumnTrial]) -> tuple[Finding, ...]:
    leaky = [trial for trial in trials if trial.roc_auc >= _LEAKY_AUC and not trial.obstacle]
    if not leaky:
        return ()
    others = ", ".join(quote(column.name) for column in leaky[1:_MOST_SHOWN])
    pairs = leaky[0].pairs
    right = sum(rows for (true, predicted), rows in pairs.items() if true == predicted)
    message = (
        f"The column {quote(leaky[0].name)} gives the label away: alone, it gets "
        f"{out_of(right, pairs.total())} rows right (ROC AUC {ratio(leaky[0].roc_auc)}"
        f"{f'; {_LEAKY_AUC} or more for {others} too' if others else ''}). If it is made from the "
        "label, or known only after the outcome, drop it. If not, you need no model."
    )
    return (warning("leaky-column", message),)


def _against_models(
    sample: Sample, best: ColumnTrial, models: Mapping[str, Predictions], classes: Classes
) -> list[str]:
    """Set each model against the best column, on the same validation rows."""
    if not models:
        return []
    place = {row: n for n, row in enumerate(next(iter(models.values())).positions)}
    fold = [row in place for row in sample.rows]
    auc, pairs = sample.held_out(best.learner, sample.column(best.position), [fold])
    if auc is None:
        return []
    by_verb, which = (
        defaultdict(list),
        "validation" if sum(fold) == len(place) else "sampled validation",
    )
    for name, predictions in models.items():
        shared = predictions.take([place[row] for row in sample.rows if row in place])
        shared = replace(shared, weights=None, prevalence=None)  # as the column is judged
        if shared.scores is None:
            title, confusions = "balanced accuracy", (shared.counts, _confusion(pairs, classes))
            model, column = (value_of("balanced_accuracy", confusion) for confusion in confusions)
        else:
            title, model, column = "ROC AUC", scored_of(shared).roc_auc, auc
        verb = "is beaten" if round(model, 3) > round(column, 3) else "is not beaten"
        by_verb[verb].append(f"{name} ({title} {ratio(model)} against {ratio(column)})")
    return [
        f"On the {which} rows, the column {quote(best.name)} alone {verb} by {listed(names)}."
        for verb, names in by_verb.items()
    ]


def _suspect_columns(X: Any, by_class: Mapping[int, Sequence[int]]) -> list[Hashable]:
    """The columns worth a trial: in a few rows, equal or adjacent values mostly share a class."""
    if holds_images(X):
        return []
    draw, size = stream("suspects"), max(_SCREENED_ROWS // len(by_class), _LEAST_ROWS)
    drawn = ([(row, true) for row in sample(rows, size, draw)] for true, rows in by_class.items())
    # Shuffled, so that rows with equal values do not stand together by class.
    rows, truth = zip(*sorted(chain.from_iterable(drawn), key=lambda _: draw()))
    some = for_reading(X, list(rows))
    # Chance gives 1 in k. With many classes, a high ROC AUC still allows much confusion.
    bar = min(0.7, 3 / len(by_class))
    return [
        name
        for position, name in audited_columns(some)
        if _agreement(read_column(some, position, name), truth) >= bar
    ]


def _agreement(cells: list[Any], truth: Sequence[int]) -> float:
    """How often a row has the class of the next in order of value, or of the last equal one."""
    numbers = [-inf if number is None else number for number in map(as_number, cells)]
    in_order = [truth[row] for row in sorted(range(len(cells)), key=numbers.__getitem__)]
    adjacent = _share_equal(in_order[:-1], in_order[1:])
    if len(cells) - len(set(cells)) < _LEAST_TIES:
        return adjacent
    last: dict[Hashable, int] = {}
    ties = []
    for cell, true in zip(cells, truth):
        if cell in last:
            ties.append((true, last[cell]))
        last[cell] = true
    return max(adjacent, _share_equal(*zip(*ties)))


def _share_equal(classes: Sequence[int], others: Iterable[int]) -> float:
    """The mean over the classes, so that a large one does not agree by its size alone."""
    sizes, equal = Counter(classes), Counter(compress(classes, map(eq, classes, others)))
    return sum(equal[true] / rows for true, rows in sizes.items()) / len(sizes)
