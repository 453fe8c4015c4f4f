"""Phrases for the sentences that are read alone, without the table under them."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum

from .._metrics.metric import CountMetric
from .._render.figures import percent, ratio
from ..counts.confusion import ConfusionCounts, per_class, rows_right
from ..counts.two_classes import Counts


def weighting(counts: ConfusionCounts) -> str:
    """As in "by weight". It is empty for unweighted rows."""
    if not (isinstance(counts, Counts) and counts.prevalence):
        return "by weight" if counts.is_weighted else ""
    at_prevalence = f"at a prevalence of {percent(counts.prevalence)}"
    return f"by weight and {at_prevalence}" if counts.sample.is_weighted else at_prevalence


def aside(counts: ConfusionCounts) -> str:
    """The same, to follow a comma."""
    return f" {weighting(counts)}," if counts.is_weighted else ""


def weighted_first(counts: ConfusionCounts, metrics: Sequence[CountMetric], in_rows: str) -> str:
    """Raw rows mislead where they are weighted, so the weighted figures go before them."""
    if not counts.is_weighted:
        return in_rows
    first, *others = ((metric.title, ratio(metric.of_counts(counts))) for metric in metrics)
    figures = " and ".join([" is ".join(first), *map(" ".join, others)])
    return f"{weighting(counts)}, {figures} (in rows, {in_rows})"


def right_among_cases(counts: ConfusionCounts) -> str:
    errors = fsum(own.fn for own in per_class(counts))
    return right_and_wrong_cases(counts, rows_right(counts), errors)


def right_and_wrong_cases(counts: ConfusionCounts, hits: float, errors: float) -> str:
    right, wrong = in_whole_cases(hits, errors, 1000)
    return f"Of 1,000 cases like these,{aside(counts)} it gets {right} right and {wrong} wrong."


def in_whole_cases(first: float, second: float, cases: int) -> tuple[str, str]:
    """Two parts of some cases. Rounding never claims none, or all, where that is not so."""
    whole = round(cases * first / (first + second or 1))
    if first and second and whole in (0, cases):
        few, most = "fewer than 1", "nearly all"
        return (most, few) if whole else (few, most)
    return f"{whole:,}", f"{cases - whole:,}"
