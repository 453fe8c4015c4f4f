"""Leaks that lie in the rows themselves: test rows that the training rows give away."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from operator import eq

from .._inputs.arguments import quote
from .._numerics.distributions import hypergeometric_tail
from .._render.figures import fraction
from .._sampling.evidence import Evidence
from ..findings import Finding, note, warning
from .copies import Copies
from .setup import Setup

_FLATTERING_GAP = 0.05


_FLATTERING_P = 0.001


_FEW_COPIES = 0.2


_LEAST_COPIES = 10


class RowLeaks:
    """Searches one table once, for all the splits that are made of it."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self._copies = setup, Copies(setup.X)
        self._copied: list[bytes] = []

    def note_split(self, train: Sequence[int], test: Sequence[int]) -> None:
        self._copied.append(self._copies.flags(train, self._setup.judged(test)))

    def findings(self, evidence: Evidence) -> list[Finding]:
        """`evidence` has one part for each split that was noted."""
        return _duplicates(evidence, self._copied, self._copies, self._setup.rows.truth)


def _duplicates(
    evidence: Evidence, copied: Sequence[bytes], effective_size: Copies, truth: Sequence[int]
) -> list[Finding]:
    """`copied` flags each part's rows that stand in its train. `truth` is of the whole table."""
    if not any(map(any, copied)):
        return []
    ids = effective_size.ids
    seen: Counter[tuple[int, int, bool]] = Counter()
    for part, flags in zip(evidence.parts, copied):
        seen.update(zip(part.truth, flags, map(eq, part.truth, part.predicted or ())))
    # For each class: copies right and wrong, then the other rows right and wrong.
    tables = {
        true: [
            seen[true, copy, right] / evidence.repeats for copy in (1, 0) for right in (True, False)
        ]
        for true in sorted({true for true, _, _ in seen})
    }
    right, wrong, other_right, other_wrong = map(sum, zip(*tables.values()))
    copies, others = right + wrong, other_right + other_wrong
    opening = (
        f"{fraction(copies, copies + others)} test rows have the same features as a training row"
        f"{f', but for the column {ids}' if ids else ''}."
    )
    flattered = [true for true, table in tables.items() if _does_better(table, len(tables))]
    # Oversampling can make the rare class the larger, so every class is tried.
    for true, table in tables.items():
        rare_copies, rare_rows = sum(table[:2]), sum(table)
        is_most = rare_copies > rare_rows / 2 and rare_copies >= _LEAST_COPIES
        if is_most and copies - rare_copies < _FEW_COPIES * (copies + others - rare_rows):
            flattered.append(true)
    if not flattered or effective_size.come_by_chance(truth):
        advice = (
            "With few, coarse features that can be chance; if they are the same cases, drop the "
            "copies or pass groups=."
        )
        # Rows that differ in an id are no copies, unless they show it by flattering.
        return [] if ids else [note("duplicates", f"{opening} {advice}")]
    label = evidence.parts[0].classes.numbered[flattered[0]]
    hit, miss, other_hit, other_miss = tables[flattered[0]]
    rest = (
        f"{fraction(other_hit, other_hit + other_miss)} other rows"
        if other_hit + other_miss
        else "meets no other row"
    )
    message = (
        f"{opening} They flatter: in the class {quote(label)}, the model is right on "
        f"{fraction(hit, hit + miss)} copies and {rest}. In all classes, it is right on "
        f"{fraction(other_right, others)} other rows. Oversample only inside fit; if they are the "
        "same cases, drop the copies or pass groups=."
    )
    return [warning("duplicates", message)]


def _does_better(table: Sequence[float], classes: int) -> bool:
    right, wrong, other_right, other_wrong = table
    if not (right + wrong and other_right + other_wrong):
        return False
    gap = right / (right + wrong) - other_right / (other_right + other_wrong)
    p = hypergeometric_tail(*map(round, table))
    return gap > _FLATTERING_GAP and p < _FLATTERING_P / classes
