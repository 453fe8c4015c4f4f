"""Phrases for the sentences that are read alone, without the table under them."""

from __future__ import annotations

from math import fsum

from .._render.figures import percent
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


def right_among_cases(counts: ConfusionCounts) -> str:
    errors = fsum(own.fn for own in per_class(counts))
    right, wrong = in_whole_cases(rows_right(counts), errors, 1000)
    return f"Of 1,000 cases like these,{aside(counts)} it gets {right} right and {wrong} wrong."


def in_whole_cases(first: float, second: float, cases: int) -> tuple[str, str]:
    """Two parts of some cases. Rounding never claims none, or all, where that is not so."""
    whole = round(cases * first / (first + second or 1))
    if first and second and whole in (0, cases):
        few, most = "fewer than 1", "nearly all"
        return (most, few) if whole else (few, most)
    return f"{whole:,}", f"{cases - whole:,}"
