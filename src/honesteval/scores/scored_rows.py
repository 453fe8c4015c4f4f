"""What scores and columns of prices add to checked rows, and to the evidence that they form."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import repeat
from math import inf
from operator import eq, gt, mul, sub
from statistics import median_low
from typing import Any

from .._assessment.evidence import Evidence, of_rows
from .._assessment.rows import Classes, Predictions, TwoClasses
from .._inputs.columns import Column
from .._inputs.containers import is_array, plain
from .._inputs.labels import Coded, Label, recode
from .._inputs.shapes import table_error
from .._stats.vectors import Vector, as_list, combined, flagged_rows, joined, pair_codes
from .._values import kept, settle
from ..costs import Costs, Pricing
from ..counts import BINARY_PAIRS, per_class, pool
from ..errors import InputError
from .class_scores import ClassScores, are_shares, column_of, is_distribution, top_columns
from .columns import (
    at_width,
    column_classes,
    read_scores,
    read_table,
    table_width,
    widened,
    width_of_floats,
)
from .prices import gives_class_away, price_columns, without_rows, worth_flagging
from .ranks import Ranks, counts_at, from_weighted, merge_ranks, rank_scores
from .vectors import Searchable, linear, searchable, total


def read_tables(
    scored: dict[str, Any], declared: tuple[Label, ...] | None, true_labels: Sequence[Label]
) -> tuple[list[str], tuple[Label, ...] | None]:
    """Read in place the scores that have a column for each class. Give their names and classes."""
    wide = [name for name, scores in scored.items() if table_width(scores) > 1]
    tables = {name: column_classes(scored[name], name, declared, true_labels) for name in wide}
    for name, columns in tables.items():
        if columns is None:  # two unnamed columns, of which either could be the positive class's
            raise table_error(scored[name], name)
        declared = declared or columns
        if set(columns) != set(declared):
            raise InputError(
                f"{name} has columns for other classes than the first model's. Pass labels=."
            )
        scored[name] = read_table(scored[name], name, list(map(columns.index, declared)))
    return wide, declared


def answers_of_table(table: Any, classes: Classes, name: str) -> tuple[Coded, Any]:
    """Each row's highest column, and the scores as they are judged."""
    answers = Coded(list(classes.labels), top_columns(table))
    if not classes.is_binary:
        return answers, table
    return answers, _of_positive(table, classes.labels.index(classes.positive), name)


def with_price_columns(rows: Predictions, costs: Pricing) -> tuple[Predictions, Costs]:
    assert isinstance(costs, Costs)
    miss, alarm = price_columns(costs, rows.length, rows.any_index)
    return replace(rows, miss_prices=miss, alarm_prices=alarm), without_rows(costs)


def cut_at(rows: Predictions, threshold: float, above: float = inf) -> Predictions:
    """The same rows, flagged where the score reaches the threshold but not `above`."""
    flags = flags_at(rows.scores, at_width(threshold, rows.float_width))
    if above < inf:
        flags = bytes(map(gt, flags, flags_at(rows.scores, at_width(above, rows.float_width))))
    return with_answers(rows, flags)


def with_answers(rows: Predictions, answers: Sequence[int]) -> Predictions:
    answered = replace(rows, predicted=answers, invalid=None)
    if "ranks" in vars(rows):  # sorting is the slow step
        vars(answered)["ranks"] = rows.ranks
    return answered


@kept
def scores_by_stratum(rows: Predictions) -> list[Searchable]:
    return [searchable(flagged_rows(rows.scores, flags)) for flags in rows.strata]


def class_scores_of(rows: Predictions) -> ClassScores:
    assert isinstance(rows.table_scores, ClassScores)
    return rows.table_scores


def scored_of(rows: Predictions) -> Ranks | ClassScores:
    return rows.ranks if rows.classes.is_binary else class_scores_of(rows)


def _as_two_classes(rows: Predictions, truth: Sequence[int], scores: Vector) -> Predictions:
    classes = TwoClasses(labels=(0, 1), positive=1, negative=0)
    return replace(rows, classes=classes, truth=truth, predicted=None, invalid=None, scores=scores)


def against_rest_of(rows: Predictions, index: int) -> Predictions:
    return _as_two_classes(
        rows, rows.classes.flags(rows.truth, index), column_of(rows.scores, index)
    )


def _by_top_answer(rows: Predictions) -> Predictions:
    """Many classes as two: is the top answer right, and how sure was it?"""
    top = top_columns(rows.scores)
    right = bytes(map(eq, top, rows.truth))
    return _as_two_classes(rows, right, class_scores_of(rows).scores_in(top))


def _weighted_prices(rows: Predictions) -> list[Vector]:
    prices = rows.miss_prices, rows.alarm_prices
    return [
        column if rows.weights is None else combined(mul, column, rows.weights) for column in prices
    ]


def priced_cells(rows: Predictions) -> list[float]:
    miss, alarm = _weighted_prices(rows)
    codes = bytes(pair_codes(rows.truth, rows.predicted or bytes(len(rows)), 2))
    cells = (recode(codes, [c == 2 * t + p for c in range(4)]) for t, p in BINARY_PAIRS)
    return [total(flagged_rows(prices, cell)) for prices, cell in zip((miss, alarm) * 2, cells)]


def ranked(rows: Predictions) -> Ranks:
    ranks = rank_scores(bytes(rows.truth), rows.scores, rows.weights, rows.float_width)
    settle(ranks, rows_per_group=len(rows) / rows.group_count)
    if rows.miss_prices is not None:
        classes = zip(_weighted_prices(rows), rows.strata)
        priced = (
            from_weighted(flagged_rows(rows.scores, f), as_list(flagged_rows(p, f)))
            for p, f in classes
        )
        vars(ranks)["priced"] = Ranks(next(priced), next(priced))
    return ranks.at_prevalence(rows.prevalence)


def flags_at(scores: Column, threshold: float) -> bytes:
    """One byte a row: 1 where it is flagged. The threshold `inf` flags nobody."""
    if threshold == inf:
        return bytes(len(scores))
    threshold = at_width(threshold, width_of_floats(scores))
    if is_array(scores):
        return bytes((scores >= threshold).tobytes())
    return bytes(map(threshold.__le__, scores))


def column_or_table(values: Any, name: str, start: int) -> Any:
    """A checked column of scores. A table is left as it is until its classes are known."""
    values = list(values) if isinstance(values, Iterator) else values
    return values if table_width(values) > 1 else read_scores(values, name, start)


def _of_positive(table: Any, positive: int, name: str) -> Column:
    """One score from two columns: the positive class's probability, or the logits' difference."""
    of_positive, of_negative = column_of(table, positive), column_of(table, 1 - positive)
    if is_distribution(table):
        return widened(of_positive, width_of_floats(table))
    if are_shares(table):
        raise InputError(
            f"{name} has two columns from 0 to 1 whose rows do not all sum to 1, so they could be "
            "probabilities or logits. Pass the positive class's probabilities alone, or the "
            "difference of the logits."
        )
    return read_scores(list(map(sub, plain(of_positive), plain(of_negative))))


_NO_SCORES = (
    "this result holds none. Pass scores= to evaluate, or use a model with predict_proba. "
    "A report that was opened from JSON has no scores."
)


@kept
def pooled_ranks(evidence: Evidence) -> Ranks:
    """Probabilities mean the same in every fold, so they can be judged together."""
    if len(evidence.ranks) == 1:
        return evidence.ranks[0]
    samples = [ranks.sample or ranks for ranks in evidence.ranks]
    return merge_ranks(samples).at_prevalence(evidence.prevalence)


def surprise(evidence: Evidence) -> float:
    """The log loss that a typical row would have, if its likelier answer were wrong."""
    folds: Sequence[Ranks | ClassScores] = evidence.ranks
    folds = folds or [class_scores_of(part) for part in evidence.parts]
    return median_low(loss for fold in folds for loss in fold.surprises())


def check_one_label(evidence: Evidence, purpose: str) -> None:
    for part in evidence.parts:
        part.classes.check_one_label(purpose)


def check_scores(evidence: Evidence, purpose: str) -> None:
    check_one_label(evidence, purpose)
    if not (evidence.scored and evidence.counts.total):
        raise InputError(f"{purpose} needs scores, and {_NO_SCORES}")


def check_probabilities(evidence: Evidence, purpose: str) -> None:
    check_scores(evidence, purpose)
    if not all(fold.is_probability() for fold in evidence.scored):
        fault = "do not all lie from 0 to 1."
        if not evidence.ranks:
            fault = "have rows that do not sum to 1. If they were rounded, divide each by its sum."
        raise InputError(
            f"{purpose} needs probabilities, but these scores {fault} If they are logits, "
            "apply the sigmoid or softmax first."
        )


def sole_ranks(evidence: Evidence, purpose: str) -> Ranks:
    check_one_label(evidence, purpose)
    if len(evidence.ranks) > 1:
        raise InputError(
            f"{purpose} needs the scores of one model, and those of {len(evidence.ranks):,} folds "
            "do not pool. Use a Study, or evaluate one fold's scores."
        )
    if not (evidence.ranks and evidence.counts.total):
        raise InputError(f"{purpose} needs the scores of two classes, and {_NO_SCORES}")
    return evidence.ranks[0]


def of_top_answers(evidence: Evidence) -> Evidence:
    """This evidence as two classes. Many classes become a right or a wrong top answer."""
    if evidence.ranks:
        return evidence
    return of_rows(*map(_by_top_answer, evidence.parts), is_folds=evidence.is_folds)


def band(evidence: Evidence, lowest: float, above: float) -> Evidence:
    """The evidence of the rule that flags the scores from `lowest` up to `above`."""
    needs_rows = evidence.is_grouped or evidence.counts.is_estimated
    parts = [cut_at(part, lowest, above) for part in evidence.parts] if needs_rows else []
    counts = pool([counts_at(ranks, lowest, above) for ranks in evidence.ranks], evidence.repeats)
    return Evidence(
        counts=counts, parts=parts, is_folds=evidence.is_folds, repeats=evidence.repeats
    )


def _prices_on(evidence: Evidence, miss_stratum: int, alarm_stratum: int) -> list[Vector]:
    return [
        joined([flagged_rows(p.miss_prices, p.strata[miss_stratum]) for p in evidence.parts]),
        joined([flagged_rows(p.alarm_prices, p.strata[alarm_stratum]) for p in evidence.parts]),
    ]


@kept
def row_prices(evidence: Evidence) -> list[Vector]:
    """The price of missing each positive and of flagging each negative, if those vary."""
    return _prices_on(evidence, 0, 1)


@kept
def unpaid_prices(evidence: Evidence) -> list[Vector]:
    """The price of a miss on each negative and of a false alarm on each positive."""
    return _prices_on(evidence, 1, 0)


@kept
def prices_reveal_class(evidence: Evidence) -> bool:
    """Whether the prices were filled in from the labels, which any rule by price then sees."""
    if not evidence.parts or evidence.parts[0].miss_prices is None:
        return False
    return any(map(gives_class_away, unpaid_prices(evidence), row_prices(evidence)))


@kept
def by_price(evidence: Evidence) -> Evidence:
    """The evidence of the rule that knows only each row's prices and the class shares."""
    parts = []
    for part, known in zip(evidence.parts, evidence.trained or repeat(evidence.counts)):
        share = evidence.prevalence or per_class(known)[1].positives / known.total
        chances = linear(part.miss_prices, 0, share)
        flags = worth_flagging(chances, part.miss_prices, part.alarm_prices)
        parts.append(replace(part, predicted=flags, invalid=None, scores=None))
    return of_rows(*parts)


class SampledSegment(list[list[int]]):
    """A segment's labelled rows, in the one fold, and the positions of all its rows."""

    positions: Sequence[int]


class Subsets:
    """Some of the rows as evidence of their own. Each row keeps its weight in the whole."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence = evidence
        # A class that some rows lack is still a class.
        classes = replace(evidence.parts[0].classes, is_declared=True)
        self.parts = [
            replace(part, classes=classes, weights=weights, prevalence=None)
            for part, weights in zip(evidence.parts, evidence.design.fold_weights())
        ]

    def take(self, by_fold: Iterable[Sequence[int]]) -> Evidence:
        parts = [part.take(rows) for part, rows in zip(self.parts, by_fold) if rows]
        if isinstance(by_fold, SampledSegment) and parts[0].sampling:
            parts = [parts[0].sampling.with_unseen(parts[0], by_fold.positions)]
        subset = of_rows(*parts, is_folds=self._evidence.is_folds)
        return replace(subset, test_over_train=self._evidence.test_over_train)
