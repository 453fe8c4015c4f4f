"""Findings that take the features, the model or the ledger, which only fitting has."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from operator import eq

from .._assessment.evidence import Evidence
from .._figures import counted, ratio
from .._inputs.arguments import quote
from ..findings import Finding, note, warning
from ..scores.columns import MAX_CELLS
from ..scores.vectors import mean_of
from .auditing import audit_rows, leaky_columns
from .prefitted import Kept
from .setup import Setup

_TOO_GOOD_AUC = 0.999
_TOO_GOOD_ROWS = 30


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


def fitted_on_test_rows(held: Mapping[str, int]) -> list[Finding]:
    """`held` has the number of test rows in each of `fit_params` that holds any."""
    places = " and ".join(
        f"fit_params[{name!r}] holds {counted(rows, 'test row')}" for name, rows in held.items()
    )
    message = (
        f"{places}. If they stop the training or choose its best round, these figures flatter. "
        "Use study.validation there, or have the model set aside some of its own training rows."
    )
    return [warning("reused-rows", message)] if held else []


def added_fitted() -> list[Finding]:
    message = (
        "The model was added with fitted=True. These figures hold only if it learnt from "
        "no validation or test row."
    )
    return [note("prefitted", message)]


def prefitted(kept: Iterable[Kept], shared: Iterable[str] = ()) -> list[Finding]:
    """`kept` has an item for each fit. `shared` names the parts that several folds trained."""
    undeclared, declared = (
        ", ".join(dict.fromkeys(chain.from_iterable(names))) for names in zip(*kept)
    )
    if names := ", ".join(dict.fromkeys(shared)):
        message = (
            f"The folds train one and the same {names}, so a fold can learn from another's "
            "training rows, which are its own test rows. Build every part anew for each model."
        )
        return [warning("prefitted", message)]
    if undeclared:
        message = (
            f"The model keeps what it learnt before this fit, in {undeclared}. If that came from "
            "any of the test rows, these figures flatter. Build every part anew and unfitted, "
            "or pass a part that learnt from other data as pretrained=[part]. For a model "
            "fitted on study.train alone, use study.add(..., fitted=True)."
        )
        return [warning("prefitted", message)]
    message = (
        f"Declared as pretrained: {declared}. These figures hold only if that training used no "
        "validation or test row."
    )
    return [note("prefitted", message)] if declared else []


def too_good(
    evidence: Evidence, setup: Setup, rows: Sequence[int], *, is_kernel: bool
) -> list[Finding]:
    """The warnings of an audit of `rows`, and a note if the model is all but flawless.

    The columns of a kernel are no features, and are not audited.
    """
    auc = mean_of(fold.roc_auc for fold in evidence.scored)
    is_flawless = all(all(map(eq, part.truth, part.predicted or ())) for part in evidence.parts)
    if not ((auc >= _TOO_GOOD_AUC or is_flawless) and _has_enough_test_rows(evidence)):
        return [] if is_kernel else list(leaky_columns(setup, rows))
    audited = None if is_kernel else audit_rows(setup, rows, {})
    result = "X has no columns to audit."
    if audited and audited.columns:
        best = audited.columns[0]
        result = f"The best column alone, {quote(best.name)}, has ROC AUC {ratio(best.roc_auc)}."
    message = (
        f"{'The model makes no error' if is_flawless else f'ROC AUC is {ratio(auc)}'}, which can "
        f"mean a leak. {result} Check that all of X is known before the outcome."
    )
    return [*(audited.findings if audited else ()), note("too-good", message)]


def _has_enough_test_rows(evidence: Evidence) -> bool:
    sizes = Counter(chain.from_iterable(part.truth for part in evidence.parts))
    return len(sizes) > 1 and min(sizes.values()) >= _TOO_GOOD_ROWS * evidence.repeats
