"""Try each column alone, and set the models against the best one."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any

from .._assessment.rows import Classes, Predictions
from .._assessment.task import value_of
from .._figures import counted, fraction, ratio
from .._inputs.arguments import quote, quote_all
from .._inputs.frames import take_rows
from .._inputs.labels import pack
from ..counts import ConfusionCounts
from ..findings import Finding, warning
from ..scores.scored_rows import scored_of
from .audit import MOST_SHOWN, Audit, AuditedColumn
from .near_copies import MOST_COMPARED, NearCopies
from .one_column import ColumnTrial, Sample
from .setup import Setup
from .suspects import suspect_columns
from .texts import read_texts, text_columns

_LEAKY_AUC = 0.995
_LEAST_ROWS = 20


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
        remarks.append(f"Each rule is judged on rows that it was not fitted on, over {read}.")
        if len(trials) > MOST_SHOWN:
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


def leaky_columns(setup: Setup, rows: Sequence[int]) -> tuple[Finding, ...]:
    """The findings of an audit of these rows, at the cost of trying the suspect columns only."""
    by_class = setup.by_class(rows)
    has_enough = _has_enough(list(map(len, by_class.values())))
    if not (suspects := has_enough and set(suspect_columns(setup.X, by_class))):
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
    remarks = [f"Not tried, as {why}: {quote_all(own)}." for why, own in names.items()]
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
        f"for near-copies: {fraction(copied, len(rows))} rows copy or nearly copy the text of "
        "another. The test report says whether such copies flatter the model."
    ]


def _confusion(pairs: Counter[tuple[int, int]], classes: Classes) -> ConfusionCounts:
    rows = list(pairs.elements())
    truth, predicted = (pack((row[n] for row in rows), len(classes.labels) + 1) for n in (0, 1))
    return replace(classes, is_declared=True).tally(truth, predicted, None)


def _leaky_column(trials: Sequence[ColumnTrial]) -> tuple[Finding, ...]:
    leaky = [trial for trial in trials if trial.roc_auc >= _LEAKY_AUC and not trial.obstacle]
    if not leaky:
        return ()
    others = ", ".join(quote(column.name) for column in leaky[1:MOST_SHOWN])
    message = (
        f"The column {quote(leaky[0].name)} alone has ROC AUC {ratio(leaky[0].roc_auc)}"
        f"{f' (and {_LEAKY_AUC} or more: {others})' if others else ''}. If it is made from the "
        "label, or known only after the outcome, drop it. If not, it needs no model."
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
    remarks, which = [], "validation" if sum(fold) == len(place) else "sampled validation"
    for name, predictions in models.items():
        shared = predictions.take([place[row] for row in sample.rows if row in place])
        shared = replace(shared, weights=None, prevalence=None)  # as the column is judged
        if shared.scores is None:
            title, confusions = "balanced accuracy", (shared.counts, _confusion(pairs, classes))
            model, column = (value_of("balanced_accuracy", confusion) for confusion in confusions)
        else:
            title, model, column = "ROC AUC", scored_of(shared).roc_auc, auc
        verb = "is ahead of" if round(model, 3) > round(column, 3) else "does not beat"
        remarks.append(
            f"On the {which} rows, {name} {verb} "
            f"the column {quote(best.name)} alone: {title} {ratio(model)} against {ratio(column)}."
        )
    return remarks
