"""Findings that take the features, the model or the ledger, which only the protocol has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from operator import eq

from .._core.evidence import Evidence
from .._inputs.arguments import quote
from .._inputs.probabilities import MAX_CELLS
from .._render.figures import fraction, ratio
from .._stats.distributions import hypergeometric_tail
from .._stats.formulas import mean_of
from ..audit import Audit
from ..findings import Finding, note, warning
from .copies import Copies

_TOO_GOOD_AUC = 0.999
_TOO_GOOD_ROWS = 30
_FLATTERING_GAP = 0.05
_FLATTERING_P = 0.001
_FEW_COPIES = 0.2
_LEAST_COPIES = 10


def reused_rows(looks: int) -> list[Finding]:
    message = (
        f"There have been {looks} different looks at test rows in this study. If any "
        "guided a choice, these figures flatter: confirm them on new rows."
    )
    return [warning("reused-rows", message)] if looks > 1 else []


def unread_scores(is_unread: bool) -> list[Finding]:
    message = (
        "The model is judged by its predictions alone, with no ROC AUC. Its predict_proba must "
        "give one number for each of the classes, in the order of its classes_, and at most "
        f"{MAX_CELLS:,} in all."
    )
    return [note("unread-scores", message)] if is_unread else []


def prefitted(kept: Iterable[str], *, is_declared: bool = False) -> list[Finding]:
    if is_declared:
        message = (
            "The model was added with fitted=True. These figures hold only if it learnt from "
            "no validation or test row."
        )
        return [note("prefitted", message)]
    names = ", ".join(dict.fromkeys(kept))
    message = (
        f"The model keeps what it learnt before this fit, in {names}. If that came from any of "
        "the test rows, these figures flatter. Build every part anew and unfitted; for a model "
        "fitted on study.train alone, use study.add(..., fitted=True)."
    )
    return [warning("prefitted", message)] if names else []


def too_good(evidence: Evidence, audit: Callable[[], Audit] | None) -> list[Finding]:
    """`audit` is None where X's columns are no features, as in a kernel."""
    auc = mean_of(fold.roc_auc for fold in evidence.scored)
    is_flawless = all(all(map(eq, part.truth, part.answers or ())) for part in evidence.parts)
    if not (auc >= _TOO_GOOD_AUC or is_flawless):
        return []
    sizes = Counter(true for part in evidence.parts for true in part.truth)
    if len(sizes) < 2 or min(sizes.values()) < _TOO_GOOD_ROWS * evidence.repeats:
        return []
    audited = audit() if audit else None
    found, result = audited.findings if audited else (), "X has no columns to audit."
    if audited and audited.columns:
        best = audited.columns[0]
        result = f"The best column alone, {quote(best.name)}, has ROC AUC {ratio(best.roc_auc)}."
    message = (
        f"{'The model makes no error' if is_flawless else f'ROC AUC is {ratio(auc)}'}, which can "
        f"mean a leak. {result} Check that all of X is known before the outcome."
    )
    return [*found, note("too-good", message)]


def duplicates(
    evidence: Evidence, copied: Sequence[bytes], equal_rows: Copies, truth: Sequence[int]
) -> list[Finding]:
    """`copied` flags each part's rows that stand in its train. `truth` is of the whole table."""
    if not any(map(any, copied)):
        return []
    ids = equal_rows.ids
    seen: Counter[tuple[int, int, bool]] = Counter()
    for part, flags in zip(evidence.parts, copied):
        seen.update(zip(part.truth, flags, map(eq, part.truth, part.answers or ())))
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
    if not flattered or equal_rows.come_by_chance(truth):
        advice = (
            "With few, coarse features that can be chance; if they are the same cases, drop the "
            "copies or pass groups=."
        )
        # Rows that differ in an id are no copies, unless they show it by flattering.
        return [] if ids else [note("duplicates", f"{opening} {advice}")]
    label = evidence.parts[0].task.classes[flattered[0]]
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
