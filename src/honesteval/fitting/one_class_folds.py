"""The finding that some folds' test rows hold one class only."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from .._assessment.evidence import Evidence
from .._assessment.metric import as_counts
from .._assessment.task import holds_one_class
from .._figures import fraction
from ..counts import ConfusionCounts, pool
from ..findings import Finding, note

# Folds whose share of positives is so many times that of all rows flatter average precision.
_MUCH_RICHER = 1.5


def one_class_folds(evidence: Evidence) -> Iterator[Finding]:
    folds = evidence.fold_counts
    mixed = [fold for fold in folds if not holds_one_class(fold)]
    if len(mixed) == len(folds) or holds_one_class(evidence.counts):
        return
    text = [f"In {len(folds) - len(mixed):,} of {len(folds):,} folds, the rows hold one class."]
    flattery = _flattery(evidence, mixed) if mixed else ""
    if evidence.scored:
        means = f"means over the other {len(mixed):,}" if mixed else "undefined"
        text += [f"Nothing can be ranked there, so rank statistics are {means}.", flattery]
    text += [
        _why_baselines_fall(evidence),
        "Put every class in each fold: use fewer folds, as from split.kfold.",
    ]
    yield note("one-class-folds", " ".join(filter(None, text)), is_warning=bool(flattery))


def _why_baselines_fall(evidence: Evidence) -> str:
    if not evidence.trained or evidence.prevalence:
        return ""
    counts, folds = evidence.counts, list(zip(evidence.trained, evidence.fold_counts))
    errors = evidence.counts.task.loss(
        evidence.counts.task.baselines(folds, evidence.repeats).standings()[0][1]
    )
    if errors <= (fewest := evidence.counts.task.best_constant_loss(counts, None)) * (1 + 1e-9):
        return ""
    right, best = (fraction(counts.total - own, counts.total) for own in (errors, fewest))
    return (
        "Holding out such a fold makes its class rarer in training, so the majority rule gets "
        f"{right} right, where always giving one class gets {best}. A model that learns the "
        "class shares falls too."
    )


def _flattery(evidence: Evidence, mixed: Sequence[ConfusionCounts]) -> str:
    if not evidence.ranks:
        return ""
    whole, kept = (
        own.positives / own.total for own in map(as_counts, (evidence.counts, pool(mixed, 1)))
    )
    if kept < _MUCH_RICHER * whole:
        return ""
    return (
        f"Positives are {kept:.1%} of those folds and {whole:.1%} of all, so average "
        "precision runs high."
    )
