"""A result told in whole cases, as in of 1,000 cases like these."""

from __future__ import annotations

from collections.abc import Sequence
from math import fsum

from .._assessment.task import holds_one_class, weighting
from .._figures import tally
from .._inputs.arguments import quote
from .._inputs.labels import Label
from ..counts import ConfusionCounts, ConfusionMatrix, Counts, per_class, rows_right
from ..metrics import RECALL

_MOST_CASES = 10**12


def among_cases(counts: ConfusionCounts, labels: Sequence[Label]) -> str:
    """`labels` are the negative and the positive one, if known."""
    if isinstance(counts, Counts):
        return _of_two_classes(counts, labels)
    if isinstance(counts, ConfusionMatrix):
        return _of_many_classes(counts)
    return counts.task.among_cases(counts)


def _of_two_classes(counts: Counts, labels: Sequence[Label]) -> str:
    negative, positive = labels
    if holds_one_class(counts):
        return right_among_cases(counts)
    cases = 1000
    rarer = min(counts.positives, counts.negatives) / counts.total
    while cases * rarer < 5 and cases < _MOST_CASES:  # too rare to round
        cases *= 10
    positives = round(cases * counts.positives / counts.total)
    negatives = cases - positives
    caught, missed = in_whole_cases(counts.tp, counts.fn, positives)
    flagged, _ = in_whole_cases(counts.fp, counts.tn, negatives)
    name, others = "positive", f"the other {negatives:,}"
    if positive not in (None, 1):  # 1 and True say no more than "positive" does
        name = quote(positive)
        others = others if negative is None else f"the {negatives:,} that are {quote(negative)}"
    return (
        f"Of {cases:,} cases like these,{aside(counts)} {positives:,} are {name}. It catches "
        f"{caught} of them and misses {missed}, and it wrongly flags {flagged} of {others}."
    )


def _of_many_classes(counts: ConfusionMatrix) -> str:
    held = {label: own for label, own in counts.task.classes(counts).items() if own.positives}
    label = min(held, key=lambda name: RECALL.of_counts(held[name]))
    if len(held) < 2 or not (worst := held[label]).fn:
        return right_among_cases(counts)
    result = f"{tally(worst.rows.tp)} right of the {tally(worst.rows.positives)} tested"
    if counts.is_weighted:
        result = f"{in_whole_cases(worst.tp, worst.fn, 100)[0]} of 100 right by weight ({result})"
    return f"{right_among_cases(counts)} It does worst on {quote(label)}, with {result}."


def aside(counts: ConfusionCounts) -> str:
    """The same, to follow a comma."""
    return f" {weighting(counts)}," if counts.is_weighted else ""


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
